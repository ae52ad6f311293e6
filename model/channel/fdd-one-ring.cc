// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-one-ring.h"

#include "ns3/fdd-units.h"

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/bessel.hpp>

namespace ns3::fddmimo
{

namespace
{

/// @return exp(-j 2 pi spacing p sin(angle)) for each antenna p.
ComplexVector
ComputeSteeringVector(const AntennaArray& array, double angle)
{
    const Complex stepPhasor = std::polar(1.0, -2 * PI * array.spacing * std::sin(angle));
    ComplexVector steering(array.antennas);
    Complex phasor = 1;
    for (auto& entry : steering)
    {
        entry = phasor;
        phasor *= stepPhasor;
    }
    return steering;
}

} // namespace

ComplexMatrix
ComputeOneRingFactor(const AntennaArray& array, const AngularSector& sector)
{
    array.Validate();
    sector.Validate();
    if (sector.spread == 0)
    {
        return ComputeSteeringVector(array, sector.centre);
    }

    // Twenty nodes integrate exp(j k x) over [-1, 1] to 1e-13 while k is at most 14.
    constexpr int NODE_COUNT = 20;
    using QuadratureRule = boost::math::quadrature::gauss<double, NODE_COUNT>;
    const double phasePerRadian = 2 * PI * array.spacing * (array.antennas - 1);
    const auto panelCount =
        static_cast<Index>(std::ceil(sector.spread * (phasePerRadian / 14 + 1)));
    const double halfWidth = sector.spread / static_cast<double>(panelCount);

    ComplexMatrix factor(array.antennas, panelCount * NODE_COUNT);
    Index column = 0;
    for (Index panel = 0; panel < panelCount; ++panel)
    {
        const double panelCentre =
            sector.centre + static_cast<double>(2 * panel + 1 - panelCount) * halfWidth;
        for (size_t node = 0; node < QuadratureRule::abscissa().size(); ++node)
        {
            const double offset = QuadratureRule::abscissa()[node] * halfWidth;
            const double amplitude =
                std::sqrt(QuadratureRule::weights()[node] / static_cast<double>(2 * panelCount));
            factor.col(column++) = amplitude * ComputeSteeringVector(array, panelCentre - offset);
            factor.col(column++) = amplitude * ComputeSteeringVector(array, panelCentre + offset);
        }
    }
    return factor;
}

uint32_t
EffectiveRank(const Eigenmodes& covariance)
{
    return static_cast<uint32_t>(covariance.CountValuesAbove(1e-4));
}

double
ClarkeCorrelation(double distance, double frequencyHz)
{
    return boost::math::cyl_bessel_j(0, 2 * PI * distance * frequencyHz / SPEED_OF_LIGHT);
}

} // namespace ns3::fddmimo
