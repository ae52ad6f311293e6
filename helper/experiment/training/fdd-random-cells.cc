// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-random-cells.h"

#include "ns3/fdd-outer-precoder.h"
#include "ns3/fdd-parallel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-rate-features.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <numbers>
#include <set>

namespace ns3::fddmimo
{

namespace
{

constexpr Index SAMPLES_PER_CELL = 256;
/// Target number of user channel draws in the smallest group, limited by MAX_BATCH_COUNT.
constexpr size_t USER_DRAW_COUNT = 6000;
constexpr size_t MAX_BATCH_COUNT = 48;

/// @return Up to 8 dimensions per group, most of them near the knee of its eigenvalue spectrum.
Candidates
DrawCandidates(const CellStatistics& cell, Random& random)
{
    Candidates candidates;
    for (size_t g = 0; g < cell.groups.size(); ++g)
    {
        const auto [minDimension, maxDimension] = cell.GetRange(g);
        const RealVector& eigenvalues = cell.outerBeams[g].eigenvalues;
        const Index kneeDimension = (eigenvalues.array() > 0.2 * eigenvalues[0]).count();
        std::set<uint32_t> dimensions;
        for (int i = 0; i < 3; ++i)
        {
            dimensions.insert(minDimension +
                              static_cast<uint32_t>(std::pow(random.Uniform(), 2) *
                                                    (maxDimension - minDimension + 1)));
        }
        for (int i = 0; i < 5; ++i)
        {
            dimensions.insert(
                std::clamp<Index>(kneeDimension + random.Below(9) - 4, minDimension, maxDimension));
        }
        candidates.emplace_back(dimensions.begin(), dimensions.end());
    }
    return candidates;
}

void
LabelCell(Random& random, Eigen::Ref<FloatMatrix> samples)
{
    using Range = RateTrainingRange;
    const CellStatistics cell = DrawCell(Range::CELLS, random);
    const Candidates candidates = DrawCandidates(cell, random);
    const double bits = Range::BITS[0] + random.Below(Range::BITS[1] - Range::BITS[0] + 1);
    const CellRateApproximation approximation(cell, bits, candidates);
    const SinrSampler sampler(cell, {bits}, candidates);

    std::vector<size_t> firstStream{0};
    size_t batchCount = 1;
    for (size_t g = 0; g < candidates.size(); ++g)
    {
        firstStream.push_back(firstStream.back() + approximation.GetStreamCount(g));
        batchCount = std::clamp(USER_DRAW_COUNT / (LANE_COUNT * approximation.GetStreamCount(g)),
                                batchCount,
                                MAX_BATCH_COUNT);
    }
    std::vector<SinrSampler::Terms> batchTerms(batchCount);
    SinrSampler::Scratch scratch;
    for (auto& terms : batchTerms)
    {
        sampler.SampleBatch(random.Bits(), scratch, terms);
    }

    CandidateIndices choice(candidates.size());
    for (auto sample : samples.colwise())
    {
        for (size_t g = 0; g < choice.size(); ++g)
        {
            choice[g] = random.Below(candidates[g].size());
        }
        const size_t group = random.Below(choice.size());
        const double snr =
            FromDb(std::lerp(Range::GAMMA_DB[0], Range::GAMMA_DB[1], random.Uniform())) *
            static_cast<double>(sampler.GetStreamCount());
        double rate = 0;
        for (const auto& terms : batchTerms)
        {
            for (size_t stream = firstStream[group]; stream < firstStream[group + 1]; ++stream)
            {
                rate += sampler.GetPowers(terms, choice, stream, snr).GetRate().mean();
            }
        }
        rate /= static_cast<double>(batchCount * approximation.GetStreamCount(group));
        const double approximateRate = approximation.ComputeRateAndFeatures(
            group,
            choice,
            snr,
            sample.head(GroupRateApproximation::FEATURE_COUNT));
        sample[GroupRateApproximation::FEATURE_COUNT] =
            static_cast<float>(std::log(rate / approximateRate));
    }
}

} // namespace

CellStatistics
DrawCell(const CellRange& range, Random& random)
{
    const auto antennaCount = static_cast<uint32_t>(std::lround(
        range.minAntennaCount *
        std::pow(1.0 * range.maxAntennaCount / range.minAntennaCount, random.Uniform())));
    std::vector<PinnedGroup> groups(1 + random.Below(range.maxGroupCount));
    const bool mayOverlap = random.Below(2) == 0;
    const double sectorWidthDeg = 140.0 / static_cast<double>(groups.size());
    const double maxSpreadDeg = random.Below(10) == 0 ? 60
                                : mayOverlap          ? 25
                                                      : std::min(25.0, sectorWidthDeg / 2);
    for (size_t g = 0; g < groups.size(); ++g)
    {
        const double centreOffsetDeg =
            mayOverlap ? 140 * random.Uniform()
                       : sectorWidthDeg * (static_cast<double>(g) + 0.3 + 0.4 * random.Uniform());
        groups[g] = {centreOffsetDeg - 70,
                     std::lerp(1.0, maxSpreadDeg, random.Uniform()),
                     1 + random.Below(range.maxUserCount)};
    }
    return DiagonaliseOneRing({antennaCount}, groups);
}

FloatMatrix
LabelRandomCells(uint64_t sampleCount,
                 uint64_t seed,
                 uint32_t threadCount,
                 const std::function<void(double)>& progress)
{
    RequireInRange("the number of samples", static_cast<double>(sampleCount), 1, 2e7);
    const size_t cellCount = (sampleCount + SAMPLES_PER_CELL - 1) / SAMPLES_PER_CELL;
    FloatMatrix labelledSamples(GroupRateApproximation::FEATURE_COUNT + 1,
                                cellCount * SAMPLES_PER_CELL);
    ParallelFor(cellCount, threadCount, [&](size_t task, uint32_t worker) {
        Random random(DeriveSeed(seed, task));
        LabelCell(random,
                  labelledSamples.middleCols(static_cast<Index>(task) * SAMPLES_PER_CELL,
                                             SAMPLES_PER_CELL));
        if (worker == 0 && progress)
        {
            progress(static_cast<double>(task) / static_cast<double>(cellCount));
        }
    });
    return labelledSamples;
}

} // namespace ns3::fddmimo
