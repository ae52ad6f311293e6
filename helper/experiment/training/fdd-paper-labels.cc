// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-paper-labels.h"

#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-outer-precoder.h"
#include "ns3/fdd-parallel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-tuple-search.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

namespace
{

/// @return The rates of a single-group cell, summed over draws (candidates x SNRs).
Eigen::ArrayXXd
ComputeSumRates(const CellStatistics& singleGroupCell,
                const std::vector<uint32_t>& candidates,
                double bits,
                const std::vector<double>& snrs,
                uint32_t drawCount,
                Random& random)
{
    const SinrSampler sampler(singleGroupCell, {bits}, {candidates});
    SinrSampler::Scratch scratch;
    SinrSampler::Terms terms;
    Eigen::ArrayXXd rates = Eigen::ArrayXXd::Zero(std::ssize(candidates), std::ssize(snrs));
    CandidateIndices choice(1);
    for (uint32_t drawOffset = 0; drawOffset < drawCount; drawOffset += LANE_COUNT)
    {
        sampler.SampleBatch(random.Bits(), scratch, terms);
        for (choice[0] = 0; choice[0] < candidates.size(); ++choice[0])
        {
            for (Index i = 0; i < rates.cols(); ++i)
            {
                rates(choice[0], i) += sampler.GetSumRate(terms, choice, snrs[i]).sum();
            }
        }
    }
    return rates;
}

/// @return The optimal dimension of a single-group cell at each SNR.
Dimensions
FindBestDimensions(const CellStatistics& singleGroupCell,
                   double bits,
                   const std::vector<double>& snrs,
                   uint32_t drawCount,
                   Random& random)
{
    // A coarse pass discards candidates that are more than 3%, about five standard errors, below
    // the maximum at every SNR.
    const std::vector<uint32_t> allCandidates = ListAllCandidates(singleGroupCell)[0];
    const Eigen::ArrayXXd coarseRates =
        ComputeSumRates(singleGroupCell, allCandidates, bits, snrs, 256, random);
    std::vector<uint32_t> retainedCandidates;
    for (Index i = 0; i < coarseRates.rows(); ++i)
    {
        if ((coarseRates.row(i) >= 0.97 * coarseRates.colwise().maxCoeff()).any())
        {
            retainedCandidates.push_back(allCandidates[i]);
        }
    }
    const Eigen::ArrayXXd rates =
        ComputeSumRates(singleGroupCell, retainedCandidates, bits, snrs, drawCount, random);
    Dimensions bestDimensions;
    for (const auto& ratesAtSnr : rates.colwise())
    {
        Index bestIndex = 0;
        ratesAtSnr.maxCoeff(&bestIndex);
        bestDimensions.push_back(retainedCandidates[bestIndex]);
    }
    return bestDimensions;
}

/// @return All the samples of one cell.
FloatMatrix
LabelCell(const LabellingPlan& plan, uint64_t cellIndex)
{
    Random random(DeriveSeed(plan.seed, cellIndex));
    const std::vector<PinnedGroup> groups = PaperCell::DrawGroups(random);
    const CellStatistics cell = DiagonaliseOneRing({PaperCell::ANTENNAS}, groups);
    const double bits =
        PaperCell::BITS[0] + random.Below(PaperCell::BITS[1] - PaperCell::BITS[0] + 1);

    FloatMatrix samples(PaperSample::SIZE, plan.samplesPerCell);
    std::vector<double> groupSnrs;
    for (Index i = 0; i < samples.cols(); ++i)
    {
        const double snrDb =
            std::lerp(PaperCell::SNR_DB[0],
                      PaperCell::SNR_DB[1],
                      (static_cast<double>(i) + random.Uniform()) / plan.samplesPerCell);
        groupSnrs.push_back(FromDb(snrDb) / PaperCell::GROUPS);
        samples(PaperSample::NUMBER, i) = static_cast<float>(cellIndex * plan.samplesPerCell + i);
        samples(PaperSample::SNR_DB, i) = static_cast<float>(snrDb);
        samples.col(i).segment(PaperSample::INPUT, PaperCell::INPUT_COUNT) =
            PaperCell::ComputeInput(cell, bits, FromDb(snrDb));
    }
    for (uint32_t g = 0; g < PaperCell::GROUPS; ++g)
    {
        samples.row(PaperSample::SPREADS + g).setConstant(static_cast<float>(groups[g].spreadDeg));
        const Dimensions bestDimensions =
            FindBestDimensions({{cell.groups[g]}, {cell.outerBeams[g]}},
                               bits,
                               groupSnrs,
                               plan.draws,
                               random);
        std::ranges::copy(bestDimensions, samples.row(PaperSample::LABELS + g).begin());
    }
    return samples;
}

} // namespace

FloatMatrix
LabelPaperCells(const LabellingPlan& plan)
{
    RequireInRange("the number of samples", static_cast<double>(plan.first + plan.samples), 1, 4e6);
    RequireInRange("the number of draws", plan.draws, 1, 1e8);
    RequireInRange("the number of samples per cell", plan.samplesPerCell, 1, 1000);
    const uint64_t endSampleIndex = plan.first + plan.samples;
    const uint64_t firstCellIndex = plan.first / plan.samplesPerCell;
    const uint64_t cellCount =
        (endSampleIndex + plan.samplesPerCell - 1) / plan.samplesPerCell - firstCellIndex;
    FloatMatrix samples(PaperSample::SIZE, plan.samples);
    ParallelFor(cellCount, plan.threads, [&](size_t task, uint32_t worker) {
        const FloatMatrix cellSamples = LabelCell(plan, firstCellIndex + task);
        for (const auto& sample : cellSamples.colwise())
        {
            if (const auto sampleIndex = static_cast<uint64_t>(sample[PaperSample::NUMBER]);
                sampleIndex >= plan.first && sampleIndex < endSampleIndex)
            {
                samples.col(static_cast<Index>(sampleIndex - plan.first)) = sample;
            }
        }
        if (worker == 0 && plan.progress)
        {
            plan.progress(static_cast<double>(task) / static_cast<double>(cellCount));
        }
    });
    return samples;
}

} // namespace ns3::fddmimo
