// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-modem.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ns3::fddmimo
{

Constellation::Constellation(Modulation modulation)
    : m_bitsPerAxis(GetBitsPerSymbol(modulation) / 2),
      m_levelCount(1U << m_bitsPerAxis),
      m_levelSpacing(std::sqrt(6.0 / (GetSize() - 1)))
{
}

uint32_t
Constellation::GetSize() const
{
    return m_levelCount * m_levelCount;
}

std::complex<double>
Constellation::MapSymbol(uint32_t symbol) const
{
    const double centreLevel = (m_levelCount - 1) / 2.0;
    return {m_levelSpacing * ((symbol & (m_levelCount - 1)) - centreLevel),
            m_levelSpacing * ((symbol >> m_bitsPerAxis) - centreLevel)};
}

uint32_t
Constellation::DetectSymbol(std::complex<double> sample) const
{
    const auto detectLevel = [this, scale = 1 / m_levelSpacing](double value) {
        return static_cast<uint32_t>(
            std::clamp(value * scale + m_levelCount / 2.0, 0.0, m_levelCount - 1.0));
    };
    return detectLevel(sample.real()) | (detectLevel(sample.imag()) << m_bitsPerAxis);
}

double
Constellation::ComputeSymbolErrorRate(double snr) const
{
    const double axisErrorRate =
        2 * (1 - 1.0 / m_levelCount) * ComputeGaussianTail(m_levelSpacing * std::sqrt(snr / 2));
    return axisErrorRate * (2 - axisErrorRate);
}

double
ComputeGaussianTail(double x)
{
    return std::erfc(x / std::numbers::sqrt2) / 2;
}

} // namespace ns3::fddmimo
