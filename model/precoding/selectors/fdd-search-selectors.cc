// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-search-selectors.h"

#include "fdd-tuple-search.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-parallel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(SearchSelector);
NS_OBJECT_ENSURE_REGISTERED(ExhaustiveSelector);

namespace
{

/// Evaluates the sum rate of any tuple of candidates on one fixed set of draws.
class SampledSumRate
{
  public:
    SampledSumRate(const DimensionProblem& problem,
                   const Candidates& candidates,
                   uint32_t sampleCount)
        : m_sampler(problem.cell, problem.csi, candidates),
          m_batches(1 + sampleCount / (LANE_COUNT * m_sampler.GetStreamCount())),
          m_snr(problem.snr)
    {
        std::vector<SinrSampler::Scratch> scratch(ResolveThreadCount(problem.threads));
        ParallelFor(m_batches.size(), problem.threads, [&](size_t batch, uint32_t worker) {
            m_sampler.SampleBatch(DeriveSeed(problem.seed, batch),
                                  scratch[worker],
                                  m_batches[batch]);
        });
    }

    double operator()(const CandidateIndices& choice) const
    {
        double sum = 0;
        for (const auto& terms : m_batches)
        {
            sum += m_sampler.GetSumRate(terms, choice, m_snr).sum();
        }
        return sum;
    }

  private:
    SinrSampler m_sampler;
    std::vector<SinrSampler::Terms> m_batches;
    double m_snr;
};

/// Update `bestDimensions` by coordinate ascent within `radius` steps of it in each group.
void
SearchNeighbourhood(const DimensionProblem& problem,
                    const std::vector<int>& stepSizes,
                    int radius,
                    uint32_t sampleCount,
                    Dimensions& bestDimensions)
{
    Candidates candidates(bestDimensions.size());
    CandidateIndices initialChoice;
    for (size_t g = 0; g < bestDimensions.size(); ++g)
    {
        const DimensionRange range = problem.cell.GetRange(g);
        auto& grid = candidates[g];
        for (int offset = -radius; offset <= radius; ++offset)
        {
            grid.push_back(
                std::clamp<int64_t>(int64_t{bestDimensions[g]} + int64_t{offset} * stepSizes[g],
                                    range.minDimension,
                                    range.most));
        }
        grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
        initialChoice.push_back(std::ranges::find(grid, bestDimensions[g]) - grid.begin());
    }
    const SampledSumRate rate(problem, candidates, sampleCount);
    bestDimensions =
        ToDimensions(candidates, RunCoordinateAscent(candidates, initialChoice, std::cref(rate)));
}

} // namespace

TypeId
SearchSelector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::SearchSelector")
            .SetParent<DimensionSelector>()
            .SetGroupName("FddMimo")
            .AddConstructor<SearchSelector>()
            .AddAttribute("Samples",
                          "Number of samples (draws x scheduled users) in the last search stage.",
                          UintegerValue(40000),
                          Fixed(MakeUintegerAccessor(&SearchSelector::m_sampleCount)),
                          MakeUintegerChecker<uint32_t>(100, 2000000));
    return tid;
}

Dimensions
SearchSelector::Select(const DimensionProblem& problem)
{
    constexpr int COARSE_RADIUS = 8;
    constexpr int FINE_RADIUS = 2;
    Dimensions bestDimensions;
    std::vector<int> stepSizes;
    const Candidates allCandidates = ListAllCandidates(problem.cell);
    for (const auto& dimensions : allCandidates)
    {
        bestDimensions.push_back(dimensions[dimensions.size() / 2]);
        stepSizes.push_back(std::max(1,
                                     (static_cast<int>(dimensions.size()) / 2 + COARSE_RADIUS - 1) /
                                         COARSE_RADIUS));
    }
    if (CountTuples(allCandidates) == 1)
    {
        return bestDimensions;
    }

    SearchNeighbourhood(problem, stepSizes, COARSE_RADIUS, m_sampleCount / 8, bestDimensions);
    for (bool isLastStage = false; !isLastStage;)
    {
        for (int& stepSize : stepSizes)
        {
            stepSize = (stepSize + 1) / 2;
        }
        isLastStage = std::ranges::max(stepSizes) == 1;
        SearchNeighbourhood(problem,
                            stepSizes,
                            FINE_RADIUS,
                            isLastStage ? m_sampleCount : m_sampleCount / 4,
                            bestDimensions);
    }
    return bestDimensions;
}

TypeId
ExhaustiveSelector::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ExhaustiveSelector")
            .SetParent<DimensionSelector>()
            .SetGroupName("FddMimo")
            .AddConstructor<ExhaustiveSelector>()
            .AddAttribute("Samples",
                          "Number of samples (draws x scheduled users) per tuple.",
                          UintegerValue(150000),
                          Fixed(MakeUintegerAccessor(&ExhaustiveSelector::m_sampleCount)),
                          MakeUintegerChecker<uint32_t>(100, 2000000));
    return tid;
}

Dimensions
ExhaustiveSelector::Select(const DimensionProblem& problem)
{
    const Candidates candidates = ListAllCandidates(problem.cell);
    Require(CountTuples(candidates) <= 1e6,
            "the selector exhaustive would evaluate ",
            CountTuples(candidates),
            " tuples, but supports at most 1e6; use search");
    const SampledSumRate rate(problem, candidates, m_sampleCount);
    return ToDimensions(candidates, FindBestTuple(candidates, std::cref(rate)));
}

} // namespace ns3::fddmimo
