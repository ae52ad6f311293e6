// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-layer-detector.h"

#include "fdd-irc.h"

#include "ns3/fdd-split-mix.h"

#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// Set one lane of the lower triangle of `batch` to that of `matrix`.
void
WriteLowerTriangle(const ComplexMatrix& matrix, size_t lane, DoubleBatch& batch)
{
    for (Index i = 0; i < matrix.rows(); ++i)
    {
        for (Index j = 0; j <= i; ++j)
        {
            WriteLane(batch[i][j], lane, matrix(i, j));
        }
    }
}

/// @return w^H R w, where `covariance` is the lower triangle of R.
DoubleLanes
ComputeOutputPower(const DoubleBatch& covariance, const SplitComplex<DoubleLanes>* w)
{
    DoubleLanes power = DoubleLanes::Zero();
    for (size_t i = 0; i < covariance.GetRowCount(); ++i)
    {
        SplitComplex<DoubleLanes> sum = w[i].MultiplyByReal(DoubleLanes(covariance[i][i].re / 2));
        for (size_t j = 0; j < i; ++j)
        {
            sum.AddProduct(covariance[i][j], w[j]);
        }
        power += w[i].re * sum.re + w[i].im * sum.im;
    }
    return 2 * power;
}

/// Increase the row count of `batch` to at least `rowCount`, with rows of zeros.
void
ExtendRows(DoubleBatch& batch, size_t rowCount)
{
    if (const size_t oldCount = batch.GetRowCount(); rowCount > oldCount)
    {
        batch.SetShape(rowCount, batch.GetColumnCount());
        std::fill(batch[oldCount], batch[rowCount], SplitComplex<DoubleLanes>());
    }
}

} // namespace

void
LayerDetector::BeginSlot(Modulation modulation,
                         uint32_t probeSymbolCount,
                         uint32_t maxStreamCount,
                         uint64_t seed)
{
    m_probeSymbolCount = probeSymbolCount;
    m_maxStreamCount = maxStreamCount;
    m_probes.GenerateSymbols(modulation, 2 * maxStreamCount, probeSymbolCount, seed);
}

void
LayerDetector::AddSample(const Sample& sample,
                         const Eigen::Ref<const Eigen::MatrixXcf>& amplitudes,
                         const ComplexMatrix& interference,
                         const ComplexMatrix& repeaterNoise)
{
    const auto antennaCount = static_cast<size_t>(amplitudes.cols());
    if (m_samples.empty() || antennaCount != m_desiredChannel.GetColumnCount())
    {
        FinishBatch();
        m_desiredChannel.SetShape(0, antennaCount);
        m_otherChannel.SetShape(0, antennaCount);
        m_interference.SetZero(antennaCount, antennaCount);
        m_hasRepeaterNoise = false;
    }
    const size_t lane = m_samples.size();
    m_samples.push_back(sample);
    WriteLowerTriangle(interference, lane, m_interference);
    if (repeaterNoise.size() > 0 && !std::exchange(m_hasRepeaterNoise, true))
    {
        m_repeaterNoise.SetZero(antennaCount, antennaCount);
    }
    WriteLowerTriangle(repeaterNoise, lane, m_repeaterNoise);

    const auto [firstLayer, endLayer] = sample.layers;
    ExtendRows(m_desiredChannel, endLayer - firstLayer);
    ExtendRows(m_otherChannel, sample.streams.size() - (endLayer - firstLayer));
    m_sameGroupFlags.resize(std::max(m_sameGroupFlags.size(), m_otherChannel.GetRowCount()),
                            DoubleLanes::Zero());
    for (uint32_t stream = 0, otherIndex = 0; stream < sample.streams.size(); ++stream)
    {
        const bool isDesired = stream >= firstLayer && stream < endLayer;
        SplitComplex<DoubleLanes>* row =
            isDesired ? m_desiredChannel[stream - firstLayer] : m_otherChannel[otherIndex];
        for (Index antenna = 0; antenna < amplitudes.cols(); ++antenna)
        {
            WriteLane(row[antenna], lane, amplitudes(stream, antenna));
        }
        if (!isDesired)
        {
            GetLane(m_sameGroupFlags[otherIndex++], lane) =
                sample.streams[stream].group == sample.streams[firstLayer].group ? 1 : 0;
        }
    }
    if (m_samples.size() == DOUBLE_LANE_COUNT)
    {
        FinishBatch();
    }
}

void
LayerDetector::FinishBatch()
{
    if (m_samples.empty())
    {
        return;
    }
    ComputeCombiners();
    for (uint32_t layer = 0; layer < m_desiredChannel.GetRowCount(); ++layer)
    {
        DetectLayer(layer);
    }
    m_samples.clear();
}

void
LayerDetector::ComputeCombiners()
{
    const size_t antennaCount = m_desiredChannel.GetColumnCount();
    const size_t layerCount = m_desiredChannel.GetRowCount();
    if (antennaCount == 1)
    {
        m_combiners.SetShape(layerCount, 1);
        std::fill_n(m_combiners[0], layerCount, SplitComplex<DoubleLanes>{DoubleLanes::Ones()});
        return;
    }
    m_covariance.SetShape(antennaCount, antennaCount);
    std::copy_n(m_interference[0], antennaCount * antennaCount, m_covariance[0]);
    if (m_hasRepeaterNoise)
    {
        AddScaledVector<DoubleLanes>(m_covariance[0],
                                     m_repeaterNoise[0],
                                     {DoubleLanes::Ones()},
                                     antennaCount * antennaCount);
    }
    AddOuterProducts(m_otherChannel, m_covariance);

    // The loading bounds the rounding error, so that the covariance stays positive definite.
    DoubleLanes totalPower = ComputeSquaredNorm(m_desiredChannel[0], layerCount * antennaCount);
    for (size_t i = 0; i < antennaCount; ++i)
    {
        totalPower += m_covariance[i][i].re;
    }
    for (size_t i = 0; i < antennaCount; ++i)
    {
        m_covariance[i][i].re += 1 + 1e-14 * totalPower;
    }
    DoubleLanes referenceSampleCounts = DoubleLanes::Zero();
    LaneSeeds seeds{};
    for (size_t lane = 0; lane < m_samples.size(); ++lane)
    {
        GetLane(referenceSampleCounts, lane) = m_samples[lane].referenceSampleCount;
        seeds[lane] = m_samples[lane].seed;
    }
    ComputeUserMmseCombiners(m_desiredChannel,
                             m_covariance,
                             referenceSampleCounts,
                             seeds,
                             m_combiners);
}

void
LayerDetector::DetectLayer(uint32_t layer)
{
    const size_t antennaCount = m_desiredChannel.GetColumnCount();
    const size_t layerCount = m_desiredChannel.GetRowCount();
    const size_t otherCount = m_otherChannel.GetRowCount();
    const SplitComplex<DoubleLanes>* combiner = m_combiners[layer];
    m_amplitudes.SetShape(1, layerCount + otherCount);
    const std::span desiredAmplitudes(m_amplitudes[0], layerCount);
    const std::span otherAmplitudes(m_amplitudes[0] + layerCount, otherCount);
    DoubleLanes sameGroup = DoubleLanes::Zero();
    DoubleLanes interGroup = DoubleLanes::Zero();
    for (size_t k = 0; k < layerCount; ++k)
    {
        desiredAmplitudes[k] = ComputeInnerProduct(combiner, m_desiredChannel[k], antennaCount);
        sameGroup += (k == layer ? 0.0 : 1.0) * desiredAmplitudes[k].GetSquaredMagnitude();
    }
    for (size_t k = 0; k < otherCount; ++k)
    {
        otherAmplitudes[k] = ComputeInnerProduct(combiner, m_otherChannel[k], antennaCount);
        const DoubleLanes power = otherAmplitudes[k].GetSquaredMagnitude();
        sameGroup += m_sameGroupFlags[k] * power;
        interGroup += (1 - m_sameGroupFlags[k]) * power;
    }
    const DoubleLanes received = desiredAmplitudes[layer].GetSquaredMagnitude();
    const DoubleLanes otherCell = ComputeOutputPower(m_interference, combiner);
    const DoubleLanes repeaterNoise =
        m_hasRepeaterNoise ? ComputeOutputPower(m_repeaterNoise, combiner) : DoubleLanes::Zero();

    // The serving cell's streams carry probe symbols. All other terms are modelled as Gaussian
    // noise.
    std::array<Reception*, DOUBLE_LANE_COUNT> probedReceptions{};
    DoubleLanes signalFractions = DoubleLanes::Ones();
    DoubleLanes gaussianPowers = DoubleLanes::Ones();
    LaneSeeds seeds{};
    for (Index lane = 0; lane < std::ssize(m_samples); ++lane)
    {
        const Sample& sample = m_samples[lane];
        if (sample.layers.begin + layer >= sample.layers.end)
        {
            continue;
        }
        // Amplifier distortion is precoded like the signal, so beamforming does not suppress it.
        const double distortion =
            sample.evm * sample.evm * (received[lane] + sameGroup[lane] + interGroup[lane]);
        const double relayed =
            received[lane] * sample.forwarded.impairmentFraction + repeaterNoise[lane];
        signalFractions[lane] = 1 - sample.forwarded.impairmentFraction;
        gaussianPowers[lane] = 1 + otherCell[lane] + relayed + distortion;
        seeds[lane] = MixSeed(~sample.seed, layer);
        const double noise = sample.noisePower;
        Reception& reception = (*sample.receptions)[sample.firstReceptionIndex + layer].reception;
        reception.terms = {noise * received[lane] * signalFractions[lane],
                           noise * sameGroup[lane],
                           noise * interGroup[lane],
                           noise * otherCell[lane],
                           noise * relayed,
                           noise,
                           noise * distortion};
        probedReceptions[lane] =
            sample.streams[sample.layers.begin].hasProbes ? &reception : nullptr;
    }
    if (std::ranges::count(probedReceptions, nullptr) == DOUBLE_LANE_COUNT)
    {
        return;
    }
    desiredAmplitudes[layer] =
        desiredAmplitudes[layer].MultiplyByReal(DoubleLanes(signalFractions.sqrt()));
    m_probes.AddReceivedStreams(0, desiredAmplitudes);
    m_probes.AddReceivedStreams(m_maxStreamCount, otherAmplitudes);
    const auto errorCounts =
        m_probes.CountErrors(layer, desiredAmplitudes[layer], gaussianPowers, seeds);
    for (size_t lane = 0; lane < m_samples.size(); ++lane)
    {
        if (Reception* reception = probedReceptions[lane])
        {
            reception->probes = m_probeSymbolCount;
            reception->symbolErrors = errorCounts[lane];
            reception->serTheory =
                m_probes.GetConstellation().ComputeSymbolErrorRate(reception->terms.GetSinr());
        }
    }
}

} // namespace ns3::fddmimo
