// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sinr-sampler.h"

#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-rvq-distribution.h"
#include "ns3/fdd-zero-forcing.h"

namespace ns3::fddmimo
{

namespace
{

/// @return The conjugated entries of `matrix`, in row-major order.
std::vector<SplitComplex<float>>
FlattenConjugate(const ComplexMatrix& matrix)
{
    std::vector<SplitComplex<float>> entries;
    for (const Complex& entry : matrix.reshaped<Eigen::RowMajor>())
    {
        entries.push_back({static_cast<float>(entry.real()), static_cast<float>(-entry.imag())});
    }
    return entries;
}

} // namespace

SinrSampler::SinrSampler(const CellStatistics& cell, const CsiModel& csi, Candidates candidates)
    : m_csi(csi),
      m_groups(cell.groups.size())
{
    RequireInRange("the correlation of the CSI", csi.correlation, -1, 1);
    Require(csi.bits >= 0, "the number of bits is ", csi.bits, ", but must not be negative");
    size_t maxCandidateCount = 0;
    for (uint32_t g = 0; g < m_groups.size(); ++g)
    {
        Group& group = m_groups[g];
        group.streamCount = std::min(cell.groups[g].users, candidates[g].front());
        group.firstStreamIndex = m_groupIndexByStream.size();
        group.firstTermIndex = m_interferenceTermCount;
        group.gain = cell.groups[g].gain;
        group.candidates = candidates[g];
        m_groupIndexByStream.resize(m_groupIndexByStream.size() + group.streamCount, g);
        m_interferenceTermCount += group.candidates.size();
        maxCandidateCount = std::max(maxCandidateCount, group.candidates.size());
        if (group.streamCount == 0)
        {
            continue;
        }

        const RealVector& eigenvalues = cell.outerBeams[g].eigenvalues;
        for (const double eigenvalue : eigenvalues)
        {
            group.amplitudes.push_back(static_cast<float>(
                std::sqrt(std::max({eigenvalue, EIGENVALUE_THRESHOLD * eigenvalues[0], 1e-16}))));
        }
        // h = L e. With L rotated so that T_g^H L is diagonal, e begins with the w of eq. 14.
        const ComplexMatrix factor = cell.groups[g].covariance.ComputeFactor();
        const ComplexMatrix rotatedFactor = ComputeProduct(
            factor,
            ComputeUnitaryFactor(ComputeAdjointProduct(factor, cell.outerBeams[g].beams)));
        group.modeCount = rotatedFactor.cols();
        m_maxModeCount = std::max({m_maxModeCount, group.modeCount, group.amplitudes.size()});
        for (size_t c = 0; c < m_groups.size(); ++c)
        {
            const Index beamCount = c == g ? 0 : candidates[c].back();
            group.beamProjections.push_back(
                FlattenConjugate(ComputeAdjointProduct(cell.outerBeams[c].beams.leftCols(beamCount),
                                                       rotatedFactor)));
        }
    }
    m_rowLength = m_interferenceTermCount + maxCandidateCount;
}

void
SinrSampler::SampleBatch(uint64_t seed, Scratch& scratch, Terms& terms) const
{
    Random random(seed);
    scratch.fading.resize(GetStreamCount() * m_maxModeCount);
    for (size_t streamIndex = 0; streamIndex < GetStreamCount(); ++streamIndex)
    {
        const Group& group = m_groups[m_groupIndexByStream[streamIndex]];
        FillGaussian(random,
                     std::span(scratch.fading)
                         .subspan(streamIndex * m_maxModeCount,
                                  std::max(group.modeCount, group.amplitudes.size())));
    }

    terms.assign(GetStreamCount() * m_rowLength, Lanes::Zero());
    for (size_t g = 0; g < m_groups.size(); ++g)
    {
        const Group& group = m_groups[g];
        if (group.streamCount == 0)
        {
            continue;
        }
        ProjectChannels(g, scratch);
        SampleMeasurements(group, random.Bits(), scratch);
        for (size_t candidateIndex = 0; candidateIndex < group.candidates.size(); ++candidateIndex)
        {
            const size_t dimension = group.candidates[candidateIndex];
            scratch.beams.resize(scratch.reportedChannels.size());
            if (scratch.precoding)
            {
                scratch.precoding(g, scratch.reportedChannels.data(), scratch.beams.data());
            }
            else
            {
                ComputeInnerBeams(group, dimension, scratch);
            }
            for (size_t streamIndex = 0; streamIndex < GetStreamCount(); ++streamIndex)
            {
                const ComplexLanes* channel =
                    &scratch.effectiveChannels[streamIndex * group.candidates.back()];
                Lanes* row = &terms[streamIndex * m_rowLength];
                for (size_t k = 0; k < group.streamCount; ++k)
                {
                    const bool isDesired = streamIndex == group.firstStreamIndex + k;
                    row[(isDesired ? m_interferenceTermCount : group.firstTermIndex) +
                        candidateIndex] +=
                        ComputeInnerProduct(channel, &scratch.beams[k * dimension], dimension)
                            .GetSquaredMagnitude();
                }
            }
        }
    }
}

void
SinrSampler::ProjectChannels(size_t groupIndex, Scratch& scratch) const
{
    const size_t beamCount = m_groups[groupIndex].candidates.back();
    scratch.effectiveChannels.resize(
        std::max(scratch.effectiveChannels.size(), GetStreamCount() * beamCount));
    for (size_t streamIndex = 0; streamIndex < GetStreamCount(); ++streamIndex)
    {
        const Group& streamGroup = m_groups[m_groupIndexByStream[streamIndex]];
        const ComplexLanes* fading = &scratch.fading[streamIndex * m_maxModeCount];
        ComplexLanes* channel = &scratch.effectiveChannels[streamIndex * beamCount];
        for (size_t i = 0; i < beamCount; ++i)
        {
            if (m_groupIndexByStream[streamIndex] == groupIndex)
            {
                channel[i] = fading[i].MultiplyByReal(streamGroup.amplitudes[i]);
            }
            else
            {
                // (row e) = conj(e^H conj(row))
                const ComplexLanes conjugate = ComputeInnerProduct(
                    fading,
                    &streamGroup.beamProjections[groupIndex][i * streamGroup.modeCount],
                    streamGroup.modeCount);
                channel[i] = {conjugate.re, -conjugate.im};
            }
        }
    }
}

void
SinrSampler::SampleMeasurements(const Group& group, uint64_t seed, Scratch& scratch) const
{
    // Random numbers are drawn in beam order, so that a beam's values do not depend on the number
    // of later beams.
    Random random(seed);
    const size_t beamCount = group.candidates.back();
    const bool isQuantised = m_csi.bits > 0 && std::isfinite(m_csi.bits);
    const auto correlation = static_cast<float>(m_csi.correlation);
    const float innovationWeight = std::sqrt(1 - correlation * correlation);
    scratch.reportedChannels.resize(
        std::max(scratch.reportedChannels.size(), group.streamCount * beamCount));
    scratch.errorDirections.resize(scratch.reportedChannels.size());
    scratch.logErrors.clear();
    for (size_t k = 0; isQuantised && k < group.streamCount; ++k)
    {
        scratch.logErrors.push_back(SampleRvqLogError(DrawUniformLanes(random), m_csi.bits));
    }
    for (size_t i = 0; i < beamCount; ++i)
    {
        for (size_t k = 0; k < group.streamCount; ++k)
        {
            const ComplexLanes& currentChannel =
                scratch.fading[(group.firstStreamIndex + k) * m_maxModeCount + i];
            ComplexLanes& reportedChannel = scratch.reportedChannels[k * beamCount + i];
            if (innovationWeight > 0)
            {
                FillGaussian(random, {&reportedChannel, 1});
                reportedChannel = {
                    correlation * currentChannel.re + innovationWeight * reportedChannel.re,
                    correlation * currentChannel.im + innovationWeight * reportedChannel.im};
            }
            else
            {
                reportedChannel = currentChannel;
            }
            if (isQuantised)
            {
                FillGaussian(random, {&scratch.errorDirections[k * beamCount + i], 1});
            }
        }
    }
}

void
SinrSampler::ComputeInnerBeams(const Group& group, size_t dimension, Scratch& scratch) const
{
    const size_t beamCount = group.candidates.back();
    scratch.directions.resize(scratch.reportedChannels.size());
    for (size_t k = 0; k < group.streamCount; ++k)
    {
        ComplexLanes* direction = &scratch.directions[k * dimension];
        const auto reportedChannel =
            std::span(scratch.reportedChannels).subspan(k * beamCount, dimension);
        if (m_csi.bits == 0)
        {
            std::fill_n(direction, dimension, ComplexLanes{});
            direction[k].re.setOnes();
        }
        else if (std::isfinite(m_csi.bits))
        {
            SampleRvqCodeword(reportedChannel,
                              &scratch.errorDirections[k * beamCount],
                              scratch.logErrors[k],
                              direction);
        }
        else
        {
            std::ranges::copy(reportedChannel, direction);
        }
        for (size_t i = 0; i < dimension; ++i)
        {
            direction[i] =
                direction[i].MultiplyByReal(group.amplitudes[i] / group.amplitudes[0]); // eq. 19
        }
    }
    ComputeZeroForcingBeams(scratch.directions.data(),
                            scratch.beams.data(),
                            dimension,
                            group.streamCount);
    for (size_t k = 0; k < group.streamCount; ++k)
    {
        NormaliseVector(&scratch.beams[k * dimension], dimension);
    }
}

SinrSampler::Powers
SinrSampler::GetPowers(const Terms& terms,
                       const CandidateIndices& choice,
                       size_t streamIndex,
                       double snr) const
{
    const Lanes* row = &terms[streamIndex * m_rowLength];
    const size_t streamGroupIndex = m_groupIndexByStream[streamIndex];
    Lanes interGroup = Lanes::Zero();
    for (size_t c = 0; c < m_groups.size(); ++c)
    {
        if (c != streamGroupIndex)
        {
            interGroup += row[m_groups[c].firstTermIndex + choice[c]];
        }
    }
    const auto gamma = static_cast<float>(snr * m_groups[streamGroupIndex].gain /
                                          static_cast<double>(GetStreamCount()));
    return {gamma * row[m_interferenceTermCount + choice[streamGroupIndex]],
            gamma * row[m_groups[streamGroupIndex].firstTermIndex + choice[streamGroupIndex]],
            gamma * interGroup};
}

Lanes
SinrSampler::GetSumRate(const Terms& terms, const CandidateIndices& choice, double snr) const
{
    Lanes sum = Lanes::Zero();
    for (size_t streamIndex = 0; streamIndex < GetStreamCount(); ++streamIndex)
    {
        sum += GetPowers(terms, choice, streamIndex, snr).GetRate();
    }
    return sum;
}

size_t
SinrSampler::GetStreamCount() const
{
    return m_groupIndexByStream.size();
}

} // namespace ns3::fddmimo
