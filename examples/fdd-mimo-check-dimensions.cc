// SPDX-License-Identifier: GPL-2.0-only

// Evaluates a neural dimension selector on random test cells, against the simulated optimum.

#include "ns3/fdd-ergodic-rate.h"
#include "ns3/fdd-neural-selector.h"
#include "ns3/fdd-outer-precoder.h"
#include "ns3/fdd-paper-selector.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-random-cells.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-search-selectors.h"
#include "ns3/fdd-units.h"
#include "ns3/object-factory.h"
#include "ns3/string.h"

#include <algorithm>
#include <numeric>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// Evaluation parameters from the command line.
struct EvaluationConfig
{
    uint32_t cellCount;
    uint32_t drawCount;
    uint32_t threadCount;
    uint64_t seed;
    std::string weightsPath;
};

/**
 * @return The sum rate of `selectedDimensions` over that of `optimalDimensions`, at most 1. Both
 *     use the same channel draws, which are independent of the selection.
 */
double
ComputeRateRatio(const DimensionProblem& problem,
                 const Dimensions& selectedDimensions,
                 const Dimensions& optimalDimensions,
                 const EvaluationConfig& config)
{
    const auto computeRate = [&](const Dimensions& dimensions) {
        return EvaluateErgodicRate(
                   problem.cell,
                   dimensions,
                   problem.csi,
                   problem.snr,
                   {config.drawCount / 10 + 2, DeriveSeed(problem.seed, ~0ULL), config.threadCount})
            .sumRate.mean;
    };
    return selectedDimensions == optimalDimensions
               ? 1
               : std::min(1.0, computeRate(selectedDimensions) / computeRate(optimalDimensions));
}

void
AddRateRatioColumns(std::vector<double> rateRatios, ResultRow& row)
{
    std::ranges::sort(rateRatios);
    row.Result("share_mean",
               std::accumulate(rateRatios.begin(), rateRatios.end(), 0.0) /
                   static_cast<double>(rateRatios.size()))
        .Result("share_p1", rateRatios[rateRatios.size() / 100])
        .Result("share_least", rateRatios[0]);
}

void
EvaluatePaperSelector(const EvaluationConfig& config, ResultRow& row)
{
    Progress progress("fdd-mimo-check-dimensions", 1);
    const auto selector =
        CreateObjectWithAttributes<PaperNeuralSelector>("Weights", StringValue(config.weightsPath));
    const FloatMatrix samples =
        LabelPaperCells({0,
                         config.cellCount,
                         1,
                         config.drawCount,
                         config.seed,
                         config.threadCount,
                         [&](double fraction) { progress.Update(0.9 * fraction); }});
    std::array<double, PaperCell::GROUPS> correctCounts{};
    std::vector<double> rateRatios;
    for (const auto& sample : samples.colwise())
    {
        std::vector<PinnedGroup> groups;
        Dimensions optimalDimensions;
        for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
        {
            groups.push_back(
                {PaperCell::CENTRES[g], sample[PaperSample::SPREADS + g], PaperCell::USERS});
            optimalDimensions.push_back(std::lround(sample[PaperSample::LABELS + g]));
        }
        const CellStatistics cell = DiagonaliseOneRing({PaperCell::ANTENNAS}, groups);
        const DimensionProblem problem{cell,
                                       {sample[PaperSample::INPUT]},
                                       FromDb(sample[PaperSample::SNR_DB]),
                                       rateRatios.size()};
        const Dimensions selectedDimensions = selector->Select(problem);
        for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
        {
            correctCounts[g] += selectedDimensions[g] == optimalDimensions[g] ? 1 : 0;
        }
        rateRatios.push_back(
            ComputeRateRatio(problem, selectedDimensions, optimalDimensions, config));
    }
    AddRateRatioColumns(rateRatios, row);
    for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
    {
        row.Result(Concatenate("accuracy_", g + 1), correctCounts[g] / config.cellCount);
    }
}

void
EvaluateNeuralSelector(const EvaluationConfig& config, ResultRow& row)
{
    Progress progress("fdd-mimo-check-dimensions", config.cellCount);
    const auto selector =
        CreateObjectWithAttributes<NeuralSelector>("Weights", StringValue(config.weightsPath));
    const auto searchSelector = CreateObject<SearchSelector>();
    double fallbackCount = 0;
    selector->TraceConnectWithoutContext(
        "LeftToSearch",
        Callback<void, const std::string&>([&](const std::string&) { ++fallbackCount; }));
    Random random(config.seed);
    std::vector<double> rateRatios;
    double networkSeconds = 0;
    double searchSeconds = 0;
    while (rateRatios.size() < config.cellCount)
    {
        const CellStatistics cell = DrawCell({}, random);
        const DimensionProblem problem{cell,
                                       {4.0 + random.Below(9)},
                                       FromDb(40 * random.Uniform() - 10),
                                       random.Bits()};
        bool isFeasible = true;
        for (size_t g = 0; g < cell.groups.size(); ++g)
        {
            isFeasible = isFeasible && cell.groups[g].users <= cell.GetRange(g).most;
        }
        if (!isFeasible)
        {
            continue;
        }
        const double networkStartSeconds = progress.GetSeconds();
        const Dimensions selectedDimensions = selector->Select(problem);
        const double searchStartSeconds = progress.GetSeconds();
        const Dimensions optimalDimensions = searchSelector->Select(problem);
        networkSeconds += searchStartSeconds - networkStartSeconds;
        searchSeconds += progress.GetSeconds() - searchStartSeconds;
        rateRatios.push_back(
            ComputeRateRatio(problem, selectedDimensions, optimalDimensions, config));
        progress.Advance();
    }
    AddRateRatioColumns(rateRatios, row);
    row.Result("left_to_search", fallbackCount / config.cellCount)
        .Result("network_ms", 1e3 * networkSeconds / config.cellCount, "ms")
        .Result("search_ms", 1e3 * searchSeconds / config.cellCount, "ms");
}

void
RunEvaluation(int argc, char** argv)
{
    Flags flags(__FILE__,
                "Measures the fraction of the optimal sum rate that a neural dimension selector "
                "achieves on random test cells.");
    flags.Add("selector",
              "Selector to evaluate: neural (compared with the search selector) or neural-paper "
              "(compared with newly generated labels)",
              "neural");
    flags.AddFile("weights",
                  "Weight file of the selector, replacing the built-in weights",
                  FileUse::READ);
    flags.AddNumber("cells",
                    "Number of random test cells, each with a random report size and SNR",
                    "40");
    flags.AddNumber(
        "draws",
        "Number of channel draws per label; a rate comparison uses a tenth of this number",
        "20000");
    flags.AddNumber("threads",
                    "Number of threads, or 0 for all cores; does not affect the results",
                    "0");
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    const std::string selector = points[0].GetWord("selector", {"neural", "neural-paper"});
    SeedSource seeds;
    seeds.AssignStreams(1); // Training uses stream 0
    const uint64_t seed = seeds.Next();
    std::vector<EvaluationConfig> configs;
    for (const Point& point : points)
    {
        configs.push_back({static_cast<uint32_t>(point.GetCount("cells", 1, 1e6)),
                           static_cast<uint32_t>(point.GetCount("draws", 1, 1e8)),
                           static_cast<uint32_t>(point.GetCount("threads", 0, 1024)),
                           seed,
                           point.GetText("weights")});
    }
    Results results(points[0]);
    for (size_t index = 0; index < points.size(); ++index)
    {
        ResultRow row;
        row.SettingWord("selector", selector).Setting("cells", configs[index].cellCount);
        (selector == "neural" ? EvaluateNeuralSelector : EvaluatePaperSelector)(configs[index],
                                                                                row);
        results.Add(points[index].Label(row));
    }
    results.Finish({{"share_mean", "fraction of the optimal rate"}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunEvaluation(argc, argv); });
}
