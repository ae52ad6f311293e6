// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-path-loss.h"

#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

constexpr double MAX_URBAN_USER_HEIGHT = 22.5; ///< Maximum user height in UMa and UMi, in m

/// @return C(d_2D, h_UT), which increases the LOS probability of a user above 13 m in UMa.
double
ComputeUserHeightTerm(const LinkGeometry& geometry)
{
    const double excessHeight = std::clamp(geometry.userHeight, 13.0, MAX_URBAN_USER_HEIGHT) - 13;
    const double d = geometry.distance;
    return d <= 18 || excessHeight == 0 ? 0
                                        : std::pow(excessHeight / 10, 1.5) * 1.25 *
                                              std::pow(d / 100, 3) * std::exp(-d / 150);
}

double
GetRuralBreakpoint(double frequencyHz, const LinkGeometry& geometry)
{
    return 2 * PI * geometry.siteHeight * geometry.userHeight * frequencyHz / 3e8;
}

double
GetRuralPathLoss(bool isLos, double frequencyHz, const LinkGeometry& geometry, double distance)
{
    constexpr double STREET_WIDTH = 20;
    constexpr double BUILDING_HEIGHT = 5;
    const double frequencyGhz = frequencyHz / 1e9;
    const double distanceUpToBreakpoint =
        std::min(distance, GetRuralBreakpoint(frequencyHz, geometry));
    const double buildingHeightTerm = std::pow(BUILDING_HEIGHT, 1.72);
    const double losPathLoss =
        20 * std::log10(40 * PI * distanceUpToBreakpoint * frequencyGhz / 3) +
        0.03 * buildingHeightTerm * std::log10(distanceUpToBreakpoint) -
        0.044 * buildingHeightTerm + 0.002 * std::log10(BUILDING_HEIGHT) * distanceUpToBreakpoint +
        40 * std::log10(distance / distanceUpToBreakpoint);
    if (isLos)
    {
        return losPathLoss;
    }
    const double siteHeight = std::clamp(geometry.siteHeight, 10.0, 150.0);
    const double userHeight = std::min(geometry.userHeight, 10.0);
    return std::max(losPathLoss,
                    161.04 - 7.1 * std::log10(STREET_WIDTH) + 7.5 * std::log10(BUILDING_HEIGHT) -
                        (24.37 - 3.7 * std::pow(BUILDING_HEIGHT / siteHeight, 2)) *
                            std::log10(siteHeight) +
                        (43.42 - 3.1 * std::log10(siteHeight)) * (std::log10(distance) - 3) +
                        20 * std::log10(frequencyGhz) -
                        (3.2 * std::pow(std::log10(11.75 * userHeight), 2) - 4.97));
}

} // namespace

double
GetLosProbability(ThreeGppScenario scenario, const LinkGeometry& geometry)
{
    if (scenario == ThreeGppScenario::RMA)
    {
        return std::exp(-std::max(geometry.distance - 10, 0.0) / 1000);
    }
    const bool isUma = scenario == ThreeGppScenario::UMA;
    const double d = std::max(geometry.distance, 18.0);
    return std::min(1.0,
                    (18 / d + std::exp(-d / (isUma ? 63 : 36)) * (1 - 18 / d)) *
                        (1 + (isUma ? ComputeUserHeightTerm(geometry) : 0)));
}

double
GetEnvironmentHeight(ThreeGppScenario scenario, const LinkGeometry& geometry, double uniformSample)
{
    const double minHeightProbability = 1 / (1 + ComputeUserHeightTerm(geometry));
    const double maxHeight = std::min(geometry.userHeight, geometry.siteHeight) - 1.5;
    if (scenario != ThreeGppScenario::UMA || uniformSample < minHeightProbability || maxHeight < 12)
    {
        return 1;
    }
    // Otherwise h_E is uniform over 12, 15, ..., h_UT - 1.5 m.
    return 12 + 3 * std::floor((uniformSample - minHeightProbability) / (1 - minHeightProbability) *
                               std::floor((maxHeight - 9) / 3));
}

double
GetPathLoss(ThreeGppScenario scenario,
            bool isLos,
            double frequencyHz,
            const LinkGeometry& geometry,
            double environmentHeight)
{
    const double heightDifference = geometry.siteHeight - geometry.userHeight;
    const double distance = std::max(std::hypot(geometry.distance, heightDifference), 1.0);
    if (scenario == ThreeGppScenario::RMA)
    {
        return GetRuralPathLoss(isLos, frequencyHz, geometry, distance);
    }

    // Beyond the breakpoint, the loss increases by 40 dB per decade (PL_2 in the table).
    const bool isUma = scenario == ThreeGppScenario::UMA;
    const double logFrequency = std::log10(frequencyHz / 1e9);
    const double breakpoint = 4 * std::max(geometry.siteHeight - environmentHeight, 0.1) *
                              std::max(geometry.userHeight - environmentHeight, 0.1) * frequencyHz /
                              3e8;
    const double distanceUpToBreakpoint =
        std::min(distance, std::hypot(breakpoint, heightDifference));
    const double losPathLoss = (isUma ? 28 + 22 * std::log10(distanceUpToBreakpoint)
                                      : 32.4 + 21 * std::log10(distanceUpToBreakpoint)) +
                               20 * logFrequency +
                               40 * std::log10(distance / distanceUpToBreakpoint);
    if (isLos)
    {
        return losPathLoss;
    }
    const double userHeightOffset = std::min(geometry.userHeight, MAX_URBAN_USER_HEIGHT) - 1.5;
    return std::max(
        losPathLoss,
        isUma ? 13.54 + 39.08 * std::log10(distance) + 20 * logFrequency - 0.6 * userHeightOffset
              : 22.4 + 35.3 * std::log10(distance) + 21.3 * logFrequency - 0.3 * userHeightOffset);
}

double
GetShadowingStdDev(ThreeGppScenario scenario,
                   Propagation propagation,
                   double frequencyHz,
                   const LinkGeometry& geometry)
{
    if (scenario == ThreeGppScenario::RMA)
    {
        // The table steps from 4 to 6 dB at the breakpoint; this model uses a linear ramp over 20
        // m.
        const double breakpointOffset =
            (geometry.distance - GetRuralBreakpoint(frequencyHz, geometry)) / 10;
        return propagation == Propagation::LOS ? 5 + std::clamp(breakpointOffset, -1.0, 1.0) : 8;
    }
    if (propagation == Propagation::NLOS)
    {
        return scenario == ThreeGppScenario::UMA ? 6 : 7.82;
    }
    return propagation == Propagation::LOS ? 4 : 7;
}

double
GetPenetrationLoss(ThreeGppScenario scenario,
                   BuildingModel model,
                   double frequencyHz,
                   double normalSample)
{
    const double frequencyGhz = frequencyHz / 1e9;
    const double concreteGain = FromDb(-5 - 4 * frequencyGhz);
    switch (model)
    {
    case BuildingModel::LOW:
        return 5 - ToDb(0.3 * FromDb(-2 - 0.2 * frequencyGhz) + 0.7 * concreteGain) +
               4.4 * normalSample;
    case BuildingModel::HIGH:
        return 5 - ToDb(0.7 * FromDb(-23 - 0.3 * frequencyGhz) + 0.3 * concreteGain) +
               6.5 * normalSample;
    default:
        return scenario == ThreeGppScenario::RMA ? 10 : 20;
    }
}

} // namespace ns3::fddmimo
