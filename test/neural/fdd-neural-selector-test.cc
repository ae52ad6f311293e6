// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-jsdm-fixtures.h"

#include "ns3/fdd-ergodic-rate.h"
#include "ns3/fdd-neural-selector.h"
#include "ns3/fdd-paper-selector.h"
#include "ns3/fdd-random-cells.h"
#include "ns3/fdd-search-selectors.h"
#include "ns3/fdd-selector-training.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-neural-selectors");

/**
 * @return The sum rate of `dimensions` divided by that of SearchSelector's result, on the same
 *     channel draws.
 */
double
ComputeRateRatioToSearch(const DimensionProblem& problem, const Dimensions& dimensions)
{
    const auto evaluateSumRate = [&](const Dimensions& candidate) {
        return EvaluateErgodicRate(problem.cell, candidate, problem.csi, problem.snr, {1000, 77})
            .sumRate.mean;
    };
    return evaluateSumRate(dimensions) /
           evaluateSumRate(CreateObject<SearchSelector>()->Select(problem));
}

FDD_TEST(LabelShardsConcatenateToFullDataset)
{
    const auto labelSamples = [](uint64_t firstIndex, uint64_t sampleCount, uint32_t threadCount) {
        return LabelPaperCells({.first = firstIndex,
                                .samples = sampleCount,
                                .draws = 64,
                                .seed = 1,
                                .threads = threadCount});
    };
    const FloatMatrix fullDataset = labelSamples(0, 70, 2);
    ExpectTrue(labelSamples(0, 33, 1) == fullDataset.leftCols(33) &&
                   labelSamples(33, 37, 3) == fullDataset.rightCols(37),
               "shards that split a cell equal the full dataset");
}

FDD_TEST(LabelsAndPaperNetworksApproachSearchRate)
{
    const FloatMatrix samples = LabelPaperCells({.samples = 12, .samplesPerCell = 1, .seed = 2});
    const auto selector = CreateObject<PaperNeuralSelector>();
    for (const auto& sample : samples.colwise())
    {
        const auto spreads = sample.segment(PaperSample::SPREADS, 3);
        const CellStatistics cell = MakeCell(64, MakePaperGroups({spreads.begin(), spreads.end()}));
        const DimensionProblem problem{cell,
                                       {sample[PaperSample::INPUT]},
                                       FromDb(sample[PaperSample::SNR_DB])};
        const Eigen::Vector3i labels = sample.tail(3).cast<int>();
        ExpectWithin(ComputeRateRatioToSearch(problem, {labels.begin(), labels.end()}),
                     0.99,
                     1.01,
                     "rate ratio of the label");
        ExpectWithin(ComputeRateRatioToSearch(problem, selector->Select(problem)),
                     0.99,
                     1.01,
                     "rate ratio of PaperNeuralSelector");
    }
}

FDD_TEST(PaperNeuralSelectorRejectsUnsupportedCells)
{
    const auto expectRejection = [this](const std::string& expectedMessage,
                                        uint32_t antennaCount,
                                        const std::vector<PinnedGroup>& groups,
                                        CsiModel csi,
                                        double snrDb) {
        ExpectThrow(expectedMessage, [&] {
            CreateObject<PaperNeuralSelector>()->Select(
                {MakeCell(antennaCount, groups), csi, FromDb(snrDb)});
        });
    };
    const std::vector<PinnedGroup> paperGroups = MakePaperGroups({14, 14, 14});
    expectRejection("not 32 and 3", 32, paperGroups, {10}, 20);
    expectRejection("bits from 4 to 12, not 14", 64, paperGroups, {14}, 20);
    expectRejection("snr_db from -10 to 30, not 35", 64, paperGroups, {10}, 35);
    expectRejection("CSI without delay", 64, paperGroups, {10, 0.9}, 20);
    expectRejection("group 1 differs", 64, MakePaperGroups({14, 5, 14}), {10}, 20);
    expectRejection("group 2 differs", 64, {{-45, 14, 5}, {0, 14, 5}, {50, 14, 5}}, {10}, 20);
    expectRejection("group 0 has 4", 64, {{-45, 14, 4}, {0, 14, 5}, {45, 14, 5}}, {10}, 20);
}

FDD_TEST(NeuralSelectorHandlesRandomCellsAndFallsBackToSearch)
{
    const auto selector = CreateObject<NeuralSelector>();
    std::vector<std::string> fallbackReasons;
    ConnectTrace<const std::string&>(selector, "LeftToSearch", [&](const std::string& reason) {
        fallbackReasons.push_back(reason);
    });
    Random random(3);
    RunningMean rateRatios;
    for (int trial = 0; trial < 25; ++trial)
    {
        const CellStatistics cell = DrawCell({32, 96}, random);
        const DimensionProblem problem{cell,
                                       {4.0 + random.Below(9)},
                                       FromDb(40 * random.Uniform() - 10)};
        rateRatios.Add(ComputeRateRatioToSearch(problem, selector->Select(problem)));
    }
    ExpectWithin(rateRatios.GetEstimate().mean, 0.995, 1.005, "mean rate relative to the search");
    ExpectEqual(fallbackReasons.size(), 0, "fallbacks to the search");

    const CellStatistics cell = MakeCell(64, MakePaperGroups({14, 14, 14}));
    const DimensionProblem outOfRangeProblem{cell, {30}};
    ExpectTrue(selector->Select(outOfRangeProblem) ==
                   CreateObject<SearchSelector>()->Select(outOfRangeProblem),
               "the result for 30 bits equals that of the search");
    ExpectTrue(fallbackReasons.size() == 1 &&
                   fallbackReasons[0].starts_with("the number of bits is 30"),
               "the trace reports the fallback reason");
}

FDD_TEST(NeuralSelectorsMatchSearchInCellSimulation)
{
    const auto measureSumRate = [](const std::string& selector) {
        CellScenario scenario = MakeShortScenario(true);
        scenario.cell.SetSelector("ns3::fddmimo::" + selector);
        scenario.speedKmh = 10;
        scenario.duration = Seconds(1);
        return scenario.Run()->GetMetrics().sumRate.mean;
    };
    const double searchRate = measureSumRate("SearchSelector");
    ExpectWithin(measureSumRate("NeuralSelector") / searchRate,
                 0.96,
                 1.04,
                 "rate ratio of NeuralSelector");
    ExpectWithin(measureSumRate("PaperNeuralSelector") / searchRate,
                 0.96,
                 1.04,
                 "rate ratio of PaperNeuralSelector");
}

} // namespace

} // namespace ns3::fddmimo::test
