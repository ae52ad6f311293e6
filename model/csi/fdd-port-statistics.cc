// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-port-statistics.h"

#include "ns3/fdd-small-products.h"

#include <utility>

namespace ns3::fddmimo
{

namespace
{
/// Lower bound of the variances, so that whitening is defined for a port with zero power.
constexpr double MIN_VARIANCE = 1e-20;
} // namespace

PortStatistics::PortStatistics(const RealVector& variances)
    : m_modes{variances.cwiseMax(MIN_VARIANCE),
              ComplexMatrix::Identity(variances.size(), variances.size())},
      m_isUncorrelated(true)
{
}

PortStatistics::PortStatistics(Eigenmodes modes)
    : m_modes(std::move(modes)),
      m_isUncorrelated(false)
{
    if (m_modes.values.size() == 0)
    {
        m_modes = {RealVector::Zero(1), ComplexMatrix::Identity(GetPorts(), 1)};
    }
    m_modes.values = m_modes.values.cwiseMax(MIN_VARIANCE);
}

Index
PortStatistics::GetPorts() const
{
    return m_modes.vectors.rows();
}

const Eigenmodes&
PortStatistics::GetModes() const
{
    return m_modes;
}

double
PortStatistics::GetBeamPower(const Eigen::Ref<const ComplexVector>& beam) const
{
    if (m_isUncorrelated)
    {
        return m_modes.values.dot(beam.cwiseAbs2());
    }
    thread_local ComplexVector buffer;
    buffer.resize(std::max(buffer.size(), m_modes.values.size()));
    auto amplitudes = buffer.head(m_modes.values.size());
    MultiplyAdjoint(m_modes.vectors, beam, amplitudes);
    return m_modes.values.dot(amplitudes.cwiseAbs2());
}

bool
PortStatistics::IsUncorrelated() const
{
    return m_isUncorrelated;
}

double
PortStatistics::GetEstimationError(double noiseVariance) const
{
    const auto variances = m_modes.values.array();
    return (variances * noiseVariance / (variances + noiseVariance)).sum() / variances.sum();
}

} // namespace ns3::fddmimo
