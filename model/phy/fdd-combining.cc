// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-combining.h"

#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

double
ComputeMrcGain(const ComplexMatrix& effectiveChannel,
               double errorVariance,
               Random& random,
               ComplexMatrix& combiner)
{
    combiner = effectiveChannel;
    AddGaussian(random, errorVariance, combiner);
    combiner *= 1 / std::sqrt(combiner.squaredNorm() + 1e-300);
    return std::norm(combiner.col(0).dot(effectiveChannel.col(0)));
}

double
EffectiveSinr::GetSinr() const
{
    // Schedulers typically combine one or two subbands, which needs no logarithm.
    if (m_logSum == 0 && m_subbandCount <= 2)
    {
        return m_subbandCount == 1 ? m_productMinusOne
                                   : m_productMinusOne / (1 + std::sqrt(1 + m_productMinusOne));
    }
    return std::expm1((std::log1p(m_productMinusOne) + m_logSum) / m_subbandCount);
}

ComplexMatrix
MakeRelayBeams(Index antennaCount)
{
    const auto arraySize = static_cast<double>(antennaCount);
    ComplexMatrix grid =
        ComplexMatrix::Identity(antennaCount, antennaCount > 1 ? 2 * antennaCount + 1 : 1);
    for (Index beam = 1; beam < grid.cols(); ++beam)
    {
        for (Index antenna = 0; antenna < antennaCount; ++antenna)
        {
            grid(antenna, beam) = std::polar(1 / std::sqrt(arraySize),
                                             PI * static_cast<double>(antenna * beam) / arraySize);
        }
    }
    return grid;
}

} // namespace ns3::fddmimo
