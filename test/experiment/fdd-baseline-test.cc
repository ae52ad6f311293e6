// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sweep-fixtures.h"

#include "ns3/fdd-baseline.h"
#include "ns3/fdd-random.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-baseline");

FDD_TEST(GainEqualsPairedStudentIntervalOfPerRunRows)
{
    for (const auto& [direction, column] :
         {std::pair{"downlink", "goodput_mbps"}, {"uplink", "uplink_mbps"}})
    {
        // The baseline is the last row, and differs in the bits and selector columns too.
        const std::string arguments =
            Concatenate("--feedback=rvq,type1 --baseline=feedback:type1 --runs=4 --direction=",
                        direction);
        const auto runs = GetSweepRows(arguments + " --per-run");
        const auto rows = GetSweepRows(arguments);
        ExpectEqual(runs.size(), 8, "row count with --per-run");
        double sum = 0;
        double baselineSum = 0;
        for (size_t run = 0; run < 4; ++run)
        {
            const double value = runs.at(run).GetNumber(column);
            const double baselineValue = runs.at(4 + run).GetNumber(column);
            sum += value;
            baselineSum += baselineValue;
            ExpectEqual(runs[run].GetNumber("repetition"), run + 1, "repetition");
            ExpectNear(runs[run].GetNumber("gain_percent"),
                       100 * (value / baselineValue - 1),
                       0.02,
                       "gain of one run");
        }
        double squareSum = 0;
        for (size_t run = 0; run < 4; ++run)
        {
            squareSum += std::pow(runs[run].GetNumber(column) -
                                      sum / baselineSum * runs[4 + run].GetNumber(column),
                                  2);
        }
        constexpr double STUDENT_QUANTILE =
            3.18245; // Student's t quantile at 97.5% with 3 degrees of freedom
        ExpectNear(rows.at(0).GetNumber("gain_percent"),
                   100 * (sum / baselineSum - 1),
                   0.02,
                   "gain");
        ExpectNear(rows[0].GetNumber("gain_ci"),
                   100 * STUDENT_QUANTILE * std::sqrt(squareSum / 3 / 4) / (baselineSum / 4),
                   0.05,
                   "half-width");
        const char* edgeColumn = column[0] == 'u' ? "uplink_p5_mbps" : "goodput_p5_mbps";
        ExpectNear(rows[0].GetNumber("edge_gain_percent"),
                   100 * (rows[0].GetNumber(edgeColumn) / rows.at(1).GetNumber(edgeColumn) - 1),
                   0.05,
                   "edge gain");
        ExpectEqual(rows[1].cells.at("gain_percent"), "", "gain of the baseline");
    }
}

FDD_TEST(RowUsesBaselineWithSameSettingsUserAndInterval)
{
    const auto rows = GetSweepRows("--speed=3,60 --feedback=type1,rvq --baseline=feedback:RVQ "
                                   "--per-user --interval=50ms --runs=2");
    constexpr size_t ROWS_PER_POINT = 12; // 2 runs x 2 intervals x 3 users
    ExpectEqual(rows.size(), 4 * ROWS_PER_POINT, "row count");
    for (const size_t firstRow : {size_t{0}, 2 * ROWS_PER_POINT})
    {
        for (size_t index = firstRow; index < firstRow + ROWS_PER_POINT; ++index)
        {
            ExpectEqual(rows.at(index).cells.at("edge_gain_percent"), "", "edge gain of one user");
            const double baselineMbps = rows.at(index + ROWS_PER_POINT).GetNumber("goodput_mbps");
            if (baselineMbps == 0)
            {
                ExpectEqual(rows[index].cells.at("gain_percent"), "", "gain over a goodput of 0");
                continue;
            }
            const double ratio = rows[index].GetNumber("goodput_mbps") / baselineMbps;
            ExpectNear(1 + rows[index].GetNumber("gain_percent") / 100,
                       ratio,
                       1e-3 * ratio,
                       "goodput ratio to the baseline");
        }
    }
}

FDD_TEST(InvalidBaselineThrowsBeforeFirstRun)
{
    const auto failOnRun = [&](const NetDeviceContainer&) {
        ExpectTrue(false, "no run starts with an invalid baseline");
    };
    for (const auto& [arguments, message] :
         {std::pair{"--feedback=rvq,dft --baseline=feedback:type1", "feedback (rvq, dft)"},
          {"--speed=3,30 --baseline=speed:3", "speed_kmh (3, 30)"},
          {"--feedback=rvq,dft --baseline=rvq", "COLUMN:VALUE"},
          {"--feedback=rvq --baseline=feedback:rvq", "no other row"}})
    {
        ExpectThrow(message, [&] { RunCellSweep(arguments, failOnRun); });
    }
}

FDD_TEST(PairedIntervalsCoverAndResolveSevenPercentGain)
{
    // The relative standard deviation is 25% between drops, 50% between users, and 5% between the
    // two schemes of one user. The true gain is 7%.
    constexpr int TRIAL_COUNT = 300;
    constexpr size_t RUN_COUNT = 5;
    Random random(1);
    const auto drawFactor = [&](double deviation) {
        return 1 + deviation * std::sqrt(3.0) * (2 * random.Uniform() - 1);
    };
    double missCount = 0;
    double edgeMissCount = 0;
    double resolvedCount = 0;
    for (int trial = 0; trial < TRIAL_COUNT; ++trial)
    {
        std::vector runs(RUN_COUNT,
                         RunRecord{MilliSeconds(1), {100, std::vector<UserCounters>(15)}, {}, {}});
        std::vector baselineRuns = runs;
        for (size_t run = 0; run < RUN_COUNT; ++run)
        {
            const double dropBytes = 1e6 * drawFactor(0.25);
            for (size_t user = 0; user < 15; ++user)
            {
                const double bytes = dropBytes * drawFactor(0.5);
                runs[run].total.users[user].rxBytes = std::lround(1.07 * bytes * drawFactor(0.035));
                baselineRuns[run].total.users[user].rxBytes =
                    std::lround(bytes * drawFactor(0.035));
            }
        }
        const PairedMetrics pairedMetrics(runs, baselineRuns, {});
        const Estimate gain = pairedMetrics
                                  .EstimateGainPercent([](const Metrics& metrics) {
                                      return metrics.goodputMbps.mean;
                                  })
                                  .value();
        const Estimate edgeGain =
            pairedMetrics.EstimateGainPercent(&Metrics::goodputP5Mbps).value();
        missCount += std::abs(gain.mean - 7) > gain.halfWidth ? 1 : 0;
        edgeMissCount += std::abs(edgeGain.mean - 7) > edgeGain.halfWidth ? 1 : 0;
        resolvedCount += gain.mean > gain.halfWidth ? 1 : 0;
    }
    const double maxMissRate = 0.05 + TOLERANCE_SIGMAS * std::sqrt(0.05 * 0.95 / TRIAL_COUNT);
    ExpectWithin(missCount / TRIAL_COUNT, 0, maxMissRate, "miss rate of the gain");
    ExpectWithin(edgeMissCount / TRIAL_COUNT, 0, maxMissRate, "miss rate of the edge gain");
    ExpectWithin(resolvedCount / TRIAL_COUNT, 0.95, 1, "fraction of intervals above 0");
}

} // namespace

} // namespace ns3::fddmimo::test
