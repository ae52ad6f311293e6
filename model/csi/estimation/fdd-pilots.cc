// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-pilots.h"

#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

ComplexMatrix
CreateDftPilots(uint32_t antennaCount, uint32_t length)
{
    RequireInRange("the number of pilots (Pilots)", length, 1, MAX_ANTENNAS);
    const double dftSize = std::max(antennaCount, length);
    return ComplexMatrix::NullaryExpr(antennaCount, length, [=](Index p, Index q) {
        return std::polar(1 / std::sqrt(antennaCount),
                          -2 * PI * static_cast<double>(p * q) / dftSize);
    });
}

ComplexMatrix
GetPilots(const FeedbackContext& context)
{
    const Index portCount = context.statistics->GetPorts();
    return context.pilots.size() > 0 ? context.pilots
                                     : ComplexMatrix::Identity(portCount, portCount);
}

std::vector<double>
ComputeCacheKey(const FeedbackContext& context)
{
    // The entries are rounded, so that equal covariances from different computations have the same
    // key.
    const ComplexMatrix factor = context.statistics->GetModes().ComputeFactor();
    std::vector<double> key{static_cast<double>(context.receiveAntennas),
                            static_cast<double>(factor.rows()),
                            static_cast<double>(factor.cols())};
    for (const ComplexMatrix* matrix : {&factor, &context.pilots})
    {
        for (const Complex& entry : matrix->reshaped())
        {
            key.insert(key.end(), {std::round(entry.real() * 1e9), std::round(entry.imag() * 1e9)});
        }
    }
    return key;
}

PilotEstimator::PilotEstimator(const FeedbackContext& context, const ComplexMatrix& outputMatrix)
    : m_pilotPowers(context.statistics->GetModes().values),
      m_outputMatrix(outputMatrix),
      m_inputMatrix(context.statistics->GetModes().ComputeFactor().adjoint())
{
    if (context.pilots.size() > 0)
    {
        const ComplexMatrix modePilots = ComputeProduct(m_inputMatrix, context.pilots);
        const Eigenmodes modes = ComputeEigenmodes(ComputeOuterProduct(modePilots));
        m_pilotPowers = (modes.values.array() > 1e-13 * modes.values[0]).select(modes.values, 0);
        m_outputMatrix = ComputeProduct(outputMatrix, modes.vectors);
        m_inputMatrix = ComputeAdjointProduct(modes.vectors, modePilots);
    }
    SetNoiseVariance(context.noiseVariance);
}

bool
PilotEstimator::SetNoiseVariance(double variance)
{
    if (variance == m_noiseVariance)
    {
        return false;
    }
    m_noiseVariance = variance;
    m_inversePowers =
        (m_pilotPowers.array() > 0).select((m_pilotPowers.array() + variance).inverse(), 0);
    // The noise variance of a moving user changes with every report, so precomputing the filter
    // saves time only if it is small.
    constexpr Index MAX_PRECOMPUTED_SIZE = 256;
    if (m_inputMatrix.size() <= MAX_PRECOMPUTED_SIZE)
    {
        m_filter = ComputeProduct(m_outputMatrix * m_inversePowers.asDiagonal(), m_inputMatrix);
    }
    return true;
}

void
PilotEstimator::ComputeEstimates(const ComplexMatrix& pilots, ComplexMatrix& estimates) const
{
    Require(pilots.cols() == m_inputMatrix.cols(),
            "PilotEstimator received ",
            pilots.cols(),
            " pilots, but the pilot length of its context is ",
            m_inputMatrix.cols());
    thread_local ComplexMatrix columns;
    columns = pilots.adjoint();
    estimates.resize(m_outputMatrix.rows(), columns.cols());
    if (m_filter.size() > 0)
    {
        Multiply(m_filter, columns, estimates);
        return;
    }
    ComplexMatrix projections(m_inputMatrix.rows(), columns.cols());
    Multiply(m_inputMatrix, columns, projections);
    Multiply(m_outputMatrix, m_inversePowers.asDiagonal() * projections, estimates);
}

ComplexMatrix
PilotEstimator::GetEstimateFactor() const
{
    return m_outputMatrix * m_pilotPowers.cwiseProduct(m_inversePowers).cwiseSqrt().asDiagonal();
}

ComplexMatrix
PilotEstimator::GetErrorFactor() const
{
    return m_outputMatrix * (1 - m_pilotPowers.array() * m_inversePowers.array())
                                .max(0)
                                .sqrt()
                                .matrix()
                                .asDiagonal();
}

ChannelSampler::ChannelSampler(const FeedbackContext& context)
    : m_samples(context.samples),
      m_colouringMatrix(context.statistics->GetModes().ComputeFactor().adjoint()),
      m_pilots(GetPilots(context)),
      m_whiteChannel(context.receiveAntennas, m_colouringMatrix.rows())
{
}

void
ChannelSampler::Draw(Random& random, ComplexMatrix& channel)
{
    if (m_samples)
    {
        channel = (*m_samples)[random.Below(m_samples->size())];
        return;
    }
    m_whiteChannel.setZero();
    AddGaussian(random, 1, m_whiteChannel);
    channel = m_whiteChannel.lazyProduct(m_colouringMatrix);
}

void
ChannelSampler::Observe(const ComplexMatrix& channel,
                        double noiseVariance,
                        Random& random,
                        ComplexMatrix& pilots) const
{
    pilots = channel.lazyProduct(m_pilots);
    AddGaussian(random, noiseVariance, pilots);
}

} // namespace ns3::fddmimo
