// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sweep-fixtures.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-ser-estimate.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-ser-interval");

constexpr double PROBE_COUNT = 5000; ///< Number of probe symbols per run

/// @return A Poisson variate with the mean `mean`, generated from exponential inter-arrival times.
double
DrawPoisson(Random& random, double mean)
{
    double count = -1;
    for (double time = 0; time <= mean; ++count)
    {
        time -= std::log(1 - random.Uniform());
    }
    return count;
}

/**
 * @return `runCount` runs with an SNR drawn from Gamma(`branchCount`, `scale`) and the closed-form
 *     SER exp(-SNR). The true SER is `factor` exp(-SNR), and its mean is `factor` (1 +
 *     scale)^-branchCount.
 */
std::vector<ErrorCount>
DrawRuns(Random& random, size_t runCount, int branchCount, double scale, double factor)
{
    std::vector<ErrorCount> runs(runCount);
    for (ErrorCount& run : runs)
    {
        double expectedErrorCount = PROBE_COUNT;
        for (int branch = 0; branch < branchCount; ++branch)
        {
            expectedErrorCount *= std::pow(1 - random.Uniform(), scale);
        }
        run = {PROBE_COUNT, DrawPoisson(random, factor * expectedErrorCount), expectedErrorCount};
    }
    return runs;
}

FDD_TEST(SerIntervalCoversMeanForSmallAndLargeRunVariance)
{
    constexpr int TRIAL_COUNT = 400;
    Random random(1);
    // The logarithm of the per-run SER has a standard deviation of 0.4, 1.7 and 4 in the three
    // cases.
    for (const auto& [branchCount, scale] : {std::pair{150, 0.033}, {20, 0.38}, {16, 1.0}})
    {
        for (const auto& [runCount, factor] : {std::pair{3, 1.0}, {5, 0.7}, {10, 1.3}})
        {
            const double expectedSer = factor * std::pow(1 + scale, -branchCount);
            double missCount = 0;
            std::vector<double> boundRatios;
            for (int trial = 0; trial < TRIAL_COUNT; ++trial)
            {
                const auto [lowerBound, upperBound] =
                    EstimateSer(DrawRuns(random, runCount, branchCount, scale, factor))
                        .interval.value();
                missCount += lowerBound > expectedSer || upperBound < expectedSer ? 1 : 0;
                boundRatios.push_back(upperBound / lowerBound);
            }
            const std::string description = Concatenate(runCount, " runs, scale ", scale);
            ExpectWithin(missCount / TRIAL_COUNT,
                         0,
                         0.05 + TOLERANCE_SIGMAS * std::sqrt(0.05 * 0.95 / TRIAL_COUNT),
                         "miss rate with " + description);
            ExpectTrue(scale > 0.1 || runCount < 5 || ComputeQuantile(boundRatios, 0.5) < 5,
                       "a narrow interval with " + description);
        }
    }
}

FDD_TEST(ClosedFormReducesSerErrorOnlyIfCountAgrees)
{
    Random random(1);
    double squaredError = 0;
    double countSquaredError = 0;
    for (int trial = 0; trial < 1000; ++trial)
    {
        const ErrorCount run{1e6, DrawPoisson(random, 5), 5};
        squaredError += std::pow(1e6 * EstimateSer({&run, 1}).mean - 5, 2);
        countSquaredError += std::pow(run.errorCount - 5, 2);
    }
    ExpectWithin(squaredError / countSquaredError,
                 0,
                 0.1,
                 "squared error of the estimate / squared error of the raw count");
    for (const ErrorCount& run :
         {ErrorCount{1e6, 20, 1}, {1e6, 0, 50}, {1e6, 7, 0}, {1e6, 5e3, 5.1e3}})
    {
        ExpectEqual(EstimateSer({&run, 1}).mean,
                    run.errorCount / 1e6,
                    "estimate when the closed form is not used");
    }
    const auto [mean, interval] = EstimateSer(std::vector(3, ErrorCount{1e3, 0, 1e-60}));
    ExpectTrue(mean == 0 && interval.value().lowerBound == 0,
               "the estimate is 0 if the closed-form SER is negligible");
    ExpectNear(std::exp(-3e3 * interval.value().upperBound),
               0.025,
               1e-9,
               "Poisson probability of zero errors at the upper bound");
}

FDD_TEST(PlotAndTableShowBoundsAndMarkMissingInterval)
{
    std::vector<ResultRow> rows;
    for (const auto& [feedback, interval] :
         {std::pair{"genie", std::optional(ConfidenceInterval{0.002, 0.07})}, {"perfect", {}}})
    {
        rows.push_back(ResultRow()
                           .SettingWord("feedback", feedback)
                           .ResultWithInterval("ser", "ser_ci", Estimate{0.01, INFINITY})
                           .AddIntervalBounds("ser", interval));
    }
    const std::vector<Panel> panels{{"ser", "SER", "ser_ci", true}};
    const std::string script = MakePlotScript("", rows, panels);
    for (const char* expectedText :
         {" 0.01 0.002 0.07\n", "No 95% interval", "upper bound", "delayed"})
    {
        ExpectTrue(script.contains(expectedText), expectedText);
    }
    ExpectTrue(!MakePlotScript("", {rows[0]}, panels).contains("No 95%"),
               "the missing-interval marker is absent if all rows have an interval");
    std::ostringstream table;
    PrintTable(table, rows, {"ser", "ser_low", "ser_high"});
    ExpectTrue(table.str().ends_with("0.01        ?         ?\n"), table.str());
}

} // namespace

} // namespace ns3::fddmimo::test
