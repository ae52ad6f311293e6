// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-layer-extractor.h"

#include "fdd-eigen-rows.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

namespace
{

/**
 * Move the orthonormal `columns` towards the dominant eigenvectors of `covariance` by one damped
 * step of subspace iteration. The update is continuous even where two eigenvalues cross.
 */
void
StepSubspaceIteration(const ComplexMatrix& covariance, double stepSize, ComplexMatrix& columns)
{
    columns +=
        ComputeProduct(covariance, columns) * (stepSize / (covariance.trace().real() + 1e-300));
    for (Index column = 0; column < columns.cols(); ++column)
    {
        for (Index previousColumn = 0; previousColumn < column; ++previousColumn)
        {
            columns.col(column) -=
                columns.col(previousColumn) * columns.col(previousColumn).dot(columns.col(column));
        }
        const double norm = std::sqrt(ComputePower(columns.col(column)));
        columns.col(column) *= norm > 1e-150 ? 1 / norm : 0;
    }
}

/**
 * Add the Gram matrix of the columns of `columns` to the Hermitian `sum`: entry (i, j) is
 * column i^H column j.
 */
void
AddGramMatrix(const Eigen::Ref<const Eigen::MatrixXcf>& columns, ComplexMatrix& sum)
{
    thread_local Eigen::VectorXcf buffer;
    auto products = MapScratch(buffer, columns.cols(), 1).col(0);
    for (Index j = 0; j < columns.cols(); ++j)
    {
        const Index count = columns.cols() - j;
        MultiplyAdjointFloats(columns.rightCols(count), columns.col(j), products.head(count));
        sum(j, j) += products[0].real();
        for (Index k = 1; k < count; ++k)
        {
            sum(j + k, j) += products[k];
            sum(j, j + k) = std::conj(sum(j + k, j));
        }
    }
}

} // namespace

LayerExtractor::LayerExtractor(uint32_t subbandCount,
                               uint32_t layerCount,
                               CombinerType combinerType)
    : m_subbandCount(subbandCount),
      m_layerCount(layerCount),
      m_combinerType(combinerType)
{
}

void
LayerExtractor::UpdateWeights(const PackedSamples& frequencySamples)
{
    if (m_combinerType == EIGENVECTORS && m_layerCount > 0)
    {
        return;
    }
    if (frequencySamples.entries.cols() > m_subbandCount)
    {
        UpdateFrequencyWeights(frequencySamples);
    }
    if (m_layerCount > 0 && frequencySamples.antennaCount > 1)
    {
        UpdateCombiners(frequencySamples);
    }
}

void
LayerExtractor::UpdateFrequencyWeights(const PackedSamples& frequencySamples)
{
    // With an averaging window of 50 reports, the weights change too slowly to disturb a predictor.
    constexpr double FORGETTING_FACTOR = 0.98;
    constexpr double STEP_SIZE = 4;
    const Index samplesPerSubband = frequencySamples.entries.cols() / m_subbandCount;
    if (m_frequencyCovariance.size() == 0)
    {
        m_frequencyCovariance.setZero(samplesPerSubband, samplesPerSubband);
    }
    m_frequencyCovariance *= FORGETTING_FACTOR;
    for (Index subband = 0; subband < m_subbandCount; ++subband)
    {
        AddGramMatrix(
            frequencySamples.entries.middleCols(subband * samplesPerSubband, samplesPerSubband),
            m_frequencyCovariance);
    }
    if (m_frequencyWeights.size() == 0)
    {
        m_frequencyWeights = ComputeEigenmodes(m_frequencyCovariance).vectors.col(0);
    }
    StepSubspaceIteration(m_frequencyCovariance, STEP_SIZE, m_frequencyWeights);
}

void
LayerExtractor::UpdateCombiners(const PackedSamples& frequencySamples)
{
    const auto& [entries, antennaCount] = frequencySamples;
    thread_local ComplexMatrix covariance;
    covariance.setZero(antennaCount, antennaCount);
    for (Index sample = 0; sample < entries.cols(); ++sample)
    {
        AddGramMatrix(frequencySamples.GetSubband(sample, entries.cols()), covariance);
    }
    covariance = covariance.conjugate();
    if (m_combiners.size() == 0 || m_combinerType == WIDEBAND)
    {
        m_combiners = ComputeEigenmodes(covariance).vectors.leftCols(m_layerCount);
    }
    if (m_combinerType == WIDEBAND)
    {
        return;
    }

    // A combiner or gain that tracked the fast fading would widen the Doppler spectrum of its row
    // and degrade prediction. Both are therefore smoothed by two cascaded low-pass filters.
    constexpr double WINDOW_REPORTS = 400;
    constexpr double MIN_GAIN = 1e-3;
    const double weight = 1 / std::min(++m_pilotCount, WINDOW_REPORTS);
    if (m_pilotCount == 1)
    {
        m_antennaCovariance = covariance;
        m_rowGains.setOnes(m_layerCount);
    }
    m_antennaCovariance += weight * (covariance - m_antennaCovariance);
    const double stepSize = std::min(4 * weight, 1.0);
    StepSubspaceIteration(m_antennaCovariance, stepSize, m_combiners);
    const RealVector gains =
        ComputeAdjointProduct(m_combiners, ComputeProduct(m_antennaCovariance, m_combiners))
            .diagonal()
            .real() /
        (m_antennaCovariance.diagonal().real().mean() + 1e-300);
    m_rowGains += stepSize * (gains.cwiseMax(MIN_GAIN) - m_rowGains);
}

void
LayerExtractor::CombineSamples(const PackedSamples& frequencySamples,
                               Index rowCount,
                               Eigen::Ref<PackedChannel> rows) const
{
    const Index antennaCount = frequencySamples.antennaCount;
    const Index sampleCount = frequencySamples.entries.cols() / m_subbandCount;
    thread_local Eigen::VectorXcf buffer;
    auto weights = MapScratch(buffer, sampleCount * antennaCount, rowCount);
    for (Index sample = 0; sample < sampleCount; ++sample)
    {
        const Complex sampleWeight =
            m_frequencyWeights.size() == 0
                ? 1 / static_cast<double>(sampleCount)
                : m_frequencyWeights(sample, 0) / std::sqrt(static_cast<double>(sampleCount));
        auto sampleWeights = weights.middleRows(sample * antennaCount, antennaCount);
        if (m_combiners.size() > 0)
        {
            sampleWeights = (sampleWeight * m_combiners.conjugate()).cast<std::complex<float>>();
        }
        else
        {
            sampleWeights.setZero();
            sampleWeights.diagonal().setConstant(std::complex<float>(sampleWeight));
        }
    }
    for (Index subband = 0; subband < m_subbandCount; ++subband)
    {
        MultiplyFloats(frequencySamples.GetSubband(subband, m_subbandCount),
                       weights,
                       PackedChannel::Map(&rows(0, subband), rows.rows() / rowCount, rowCount));
    }
}

void
LayerExtractor::ExtractLayers(const PackedSamples& frequencySamples, SubbandChannels& rows) const
{
    const auto& [entries, antennaCount] = frequencySamples;
    const bool usesCombiners = antennaCount > 1 && m_layerCount > 0;
    if (!usesCombiners && entries.cols() == m_subbandCount)
    {
        UnpackChannels(entries, antennaCount, rows);
        return;
    }
    const Index rowCount = usesCombiners ? m_layerCount : antennaCount;
    const Index portCount = frequencySamples.GetPortCount();
    thread_local Eigen::VectorXcf buffer;
    auto packedRows = MapScratch(buffer, rowCount * portCount, m_subbandCount);
    if (m_combinerType == EIGENVECTORS && m_layerCount > 0)
    {
        ComputeEigenRows(frequencySamples, rowCount, packedRows);
    }
    else
    {
        CombineSamples(frequencySamples, rowCount, packedRows);
    }

    // Without a long-term gain, a row is scaled to the current mean power of one antenna.
    const double antennaPower =
        usesCombiners && m_combinerType != SMOOTH
            ? ComputeFloatPower(Eigen::VectorXcf::Map(entries.data(), entries.size())) *
                  static_cast<double>(m_subbandCount) /
                  static_cast<double>(antennaCount * entries.cols())
            : 0;
    for (Index row = 0; usesCombiners && row < rowCount; ++row)
    {
        auto rowEntries = packedRows.middleRows(row * portCount, portCount);
        double rowPower = 1e-300;
        for (Index subband = 0; m_combinerType != SMOOTH && subband < m_subbandCount; ++subband)
        {
            rowPower += ComputeFloatPower(rowEntries.col(subband));
        }
        const double gain = m_combinerType == SMOOTH ? m_rowGains[row] : rowPower / antennaPower;
        for (Index subband = 0; subband < m_subbandCount; ++subband)
        {
            ViewAsReals(&rowEntries(0, subband), portCount) *=
                static_cast<float>(std::min(1 / std::sqrt(gain), 1e15));
        }
    }
    UnpackChannels(packedRows, rowCount, rows);
}

} // namespace ns3::fddmimo
