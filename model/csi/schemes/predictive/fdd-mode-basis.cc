// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-mode-basis.h"

#include "ns3/fdd-small-products.h"

#include <algorithm>

namespace ns3::fddmimo
{

ModeBasis::ModeBasis(const FeedbackContext& context, Index maxPairCount)
    : m_portStatistics(context.statistics),
      m_delayModes(context.delayModes
                       ? *context.delayModes
                       : Eigenmodes{RealVector::Ones(context.subbands),
                                    ComplexMatrix::Identity(context.subbands, context.subbands)})
{
    const RealVector& lambda = m_portStatistics->GetModes().values;
    const auto getPairVariance = [&](const std::array<Index, 2>& pair) {
        return lambda[pair[0]] * m_delayModes.values[pair[1]];
    };
    for (Index pair = 0; pair < lambda.size() * m_delayModes.values.size(); ++pair)
    {
        m_pairs.push_back({pair % lambda.size(), pair / lambda.size()});
    }
    if (context.subbands > 1)
    {
        // The weakest pairs, whose total power is 30 dB below the channel power, would never be
        // allocated a bit.
        std::ranges::stable_sort(m_pairs, std::greater(), getPairVariance);
        double droppedVariance = getPairVariance(m_pairs.back());
        while (std::ssize(m_pairs) > maxPairCount ||
               droppedVariance < 1e-3 * lambda.sum() * m_delayModes.values.sum())
        {
            m_pairs.pop_back();
            droppedVariance += getPairVariance(m_pairs.back());
        }
    }
    m_variances = RealVector::NullaryExpr(std::ssize(m_pairs),
                                          [&](Index n) { return getPairVariance(m_pairs[n]); });
    m_amplitudes = m_variances.cwiseSqrt();
    m_delayModes.TruncateModes(
        1 + std::ranges::max(m_pairs, {}, [](const auto& pair) { return pair[1]; })[1]);
    m_delayToSubband = m_delayModes.vectors.transpose();
}

double
ModeBasis::GetCapturedPowerFraction() const
{
    return std::min(m_variances.sum() / m_portStatistics->GetModes().values.sum() /
                        static_cast<double>(m_delayToSubband.cols()),
                    1.0);
}

ComplexVector
ModeBasis::ComputeCoefficients(const ComplexMatrix& whitenedChannel) const
{
    if (whitenedChannel.cols() == 1)
    {
        return whitenedChannel;
    }
    const ComplexMatrix coefficients = ComputeProduct(whitenedChannel, m_delayToSubband.adjoint());
    return ComplexVector::NullaryExpr(m_variances.size(), [&](Index n) {
        const auto [i, j] = m_pairs[n];
        return coefficients(i, j) / std::sqrt(m_delayModes.values[j]);
    });
}

RealVector
ModeBasis::ComputeNoiseVariances(const RealVector& variances) const
{
    return RealVector::NullaryExpr(m_variances.size(), [&](Index n) {
        return variances[m_pairs[n][0]] / m_delayModes.values[m_pairs[n][1]];
    });
}

void
ModeBasis::SynthesiseChannels(const ComplexVector& x, SubbandChannels& channels) const
{
    const ComplexMatrix& u = m_portStatistics->GetModes().vectors;
    const Index subbandCount = m_delayToSubband.cols();
    thread_local ComplexVector buffer;
    buffer.resize(std::max(buffer.size(), 3 * u.rows() * subbandCount));
    const auto mapBuffer = [&](Index regionIndex, Index rowCount, Index columnCount) {
        return Eigen::Map<ComplexMatrix>(&buffer[regionIndex * u.rows() * subbandCount],
                                         rowCount,
                                         columnCount);
    };
    auto coefficients = mapBuffer(0, u.cols(), m_delayToSubband.rows());
    coefficients.setZero();
    for (Index n = 0; n < x.size(); ++n)
    {
        coefficients(m_pairs[n][0], m_pairs[n][1]) = x[n] * m_amplitudes[n];
    }
    auto modeChannels = mapBuffer(1, u.cols(), subbandCount);
    auto portChannels =
        mapBuffer(m_portStatistics->IsUncorrelated() ? 1 : 2, u.rows(), subbandCount);
    Multiply(coefficients, m_delayToSubband, modeChannels);
    if (!m_portStatistics->IsUncorrelated())
    {
        Multiply(u, modeChannels, portChannels);
    }
    channels.resize(portChannels.cols());
    for (Index k = 0; k < portChannels.cols(); ++k)
    {
        channels[k].resize(1, portChannels.rows());
        ViewAsColumn(channels[k]) = portChannels.col(k).conjugate();
    }
}

ModeMap
ModeBasis::ComputeMapFrom(const ModeBasis& previousBasis, const ComplexMatrix& portTransform) const
{
    const ComplexMatrix angleCosines = ComputeAdjointProduct(
        m_portStatistics->GetModes().vectors,
        ComputeProduct(portTransform, previousBasis.m_portStatistics->GetModes().vectors));
    const ComplexMatrix delayCosines =
        ComputeAdjointProduct(m_delayModes.vectors, previousBasis.m_delayModes.vectors);
    const ComplexMatrix cosines = ComplexMatrix::NullaryExpr(
        m_variances.size(),
        previousBasis.m_variances.size(),
        [&](Index n, Index previousIndex) {
            return angleCosines(m_pairs[n][0], previousBasis.m_pairs[previousIndex][0]) *
                   delayCosines(m_pairs[n][1], previousBasis.m_pairs[previousIndex][1]);
        });
    return {m_amplitudes.cwiseInverse().asDiagonal() * cosines *
                previousBasis.m_amplitudes.asDiagonal(),
            cosines.cwiseAbs2()};
}

} // namespace ns3::fddmimo
