// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-ergodic-rate.h"

#include "fdd-scheme-precoding.h"

#include "ns3/fdd-parallel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

struct RateSums
{
    RunningMean rate;
    Eigen::Array3d powers{Eigen::Array3d::Zero()};
};

/// Add the first `drawCount` lanes of a batch to `sums`.
void
AccumulateBatch(const SinrSampler& sampler,
                const SinrSampler::Terms& terms,
                const CandidateIndices& choice,
                double snr,
                Index drawCount,
                RateSums& sums)
{
    const Lanes rates = sampler.GetSumRate(terms, choice, snr);
    const auto validRates = rates.head(drawCount).cast<double>();
    const double mean = validRates.mean();
    sums.rate.Add(drawCount, mean, (validRates - mean).square().sum());
    for (size_t stream = 0; stream < sampler.GetStreamCount(); ++stream)
    {
        const auto powers = sampler.GetPowers(terms, choice, stream, snr);
        sums.powers += Eigen::Array3d(powers.signal.head(drawCount).sum(),
                                      powers.sameGroup.head(drawCount).sum(),
                                      powers.interGroup.head(drawCount).sum());
    }
}

} // namespace

ErgodicRate
EvaluateErgodicRate(const CellStatistics& cell,
                    const Dimensions& dimensions,
                    const CsiModel& csi,
                    double snr,
                    const MonteCarlo& monteCarlo,
                    FeedbackScheme* scheme)
{
    cell.ValidateDimensions(dimensions);
    RequireInRange("the SNR (snr)", ToDb(snr), -100, 100, " dB");
    RequireInRange("the number of draws", static_cast<double>(monteCarlo.draws), 2, 1e10);
    Candidates candidates;
    for (const uint32_t s : dimensions)
    {
        candidates.push_back({s});
    }
    const SinrSampler sampler(cell, csi, candidates);
    const CandidateIndices choice(dimensions.size(), 0);

    // Each task has a fixed subset of the batches, and tasks are merged in order, so the sums do
    // not depend on the thread count.
    const uint64_t batchCount = (monteCarlo.draws + LANE_COUNT - 1) / LANE_COUNT;
    std::vector<RateSums> taskSums(std::min<uint64_t>(batchCount, 256));
    std::vector<std::pair<SinrSampler::Scratch, SinrSampler::Terms>> workspaces(
        ResolveThreadCount(monteCarlo.threads));
    for (size_t worker = 0; scheme && worker < workspaces.size(); ++worker)
    {
        workspaces[worker].first.precoding =
            MakeSchemePrecoding(cell, dimensions, *scheme, monteCarlo.seed);
    }
    ParallelFor(taskSums.size(), monteCarlo.threads, [&](size_t task, uint32_t worker) {
        auto& [scratch, terms] = workspaces[worker];
        RateSums sums;
        for (uint64_t batch = task; batch < batchCount; batch += taskSums.size())
        {
            sampler.SampleBatch(DeriveSeed(monteCarlo.seed, batch), scratch, terms);
            const auto drawCount = static_cast<Index>(
                std::min<uint64_t>(LANE_COUNT, monteCarlo.draws - batch * LANE_COUNT));
            AccumulateBatch(sampler, terms, choice, snr, drawCount, sums);
        }
        taskSums[task] = sums;
        if (worker == 0 && monteCarlo.progress)
        {
            monteCarlo.progress(static_cast<double>(task) / static_cast<double>(taskSums.size()));
        }
    });

    RateSums total;
    for (const RateSums& taskSum : taskSums)
    {
        total.rate.MergeSamples(taskSum.rate);
        total.powers += taskSum.powers;
    }
    total.powers /= static_cast<double>(monteCarlo.draws * sampler.GetStreamCount());
    return {total.rate.GetEstimate(),
            total.powers[0],
            total.powers[1],
            total.powers[2],
            static_cast<uint32_t>(sampler.GetStreamCount())};
}

} // namespace ns3::fddmimo
