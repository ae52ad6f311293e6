// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-tables.h"

#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

// clang-format off
constexpr ClusterTable UMA_LOS{12, 2.5, 3, {8, 4}, {5, 11, 7}, {1.146, 1.104}, 40,
    {37, 12, 30, 18, 15, 15, 15},
    {0, -0.4, -0.4, -0.5, 0, 0.4, -0.5, -0.2, 0.8, 0, 0, 0, -0.2, 0.5, -0.3, -0.8, 0, 0, 0, 0.4, 0}};
constexpr ClusterTable UMA_NLOS{20, 2.3, 3, {7, 3}, {2, 15, 7}, {1.289, 1.178}, 50,
    {50, 1, 40, 50, 50, 50, 50},
    {0, -0.4, 0, -0.6, 0, 0.4, 0, 0, 0.6, 0.4, 0, 0, -0.5, 0.5, 0, -0.4, 0, 0, -0.1, 0, 0}};
constexpr ClusterTable URBAN_O2I{12, 2.2, 4, {9, 5}, {5, 8, 3}, {1.146, 1.104}, 15,
    {7, 1, 10, 11, 17, 25, 25},
    {0, -0.5, 0, 0.2, 0, 0.4, 0, 0, 0.4, 0, 0, 0, -0.6, -0.2, 0, 0, 0, -0.2, 0, 0.5, 0.5}};
constexpr ClusterTable UMI_LOS{12, 3, 3, {9, 3}, {3, 17, 7}, {1.146, 1.104}, 12,
    {10, 15, 7, 8, 8, 12, 12},
    {0.5, -0.4, -0.7, -0.5, -0.2, 0.5, -0.4, -0.3, 0.8, 0.4, 0, 0, 0, 0.5, 0, 0, 0, 0.2, 0.3, 0, 0}};
constexpr ClusterTable UMI_NLOS{19, 2.1, 3, {8, 3}, {10, 22, 7}, {1.273, 1.184}, 15,
    {13, 1, 10, 10, 9, 10, 10},
    {0, -0.7, 0, 0, 0, 0, -0.4, 0, 0.4, 0, 0, 0, -0.5, 0.5, 0, 0, 0, 0, 0.5, 0.2, 0}};
constexpr ClusterTable RMA_LOS{11, 3.8, 3, {12, 4}, {2, 3, 3}, {1.123, 1.031}, 50,
    {37, 40, 50, 25, 35, 15, 15},
    {0, -0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0.01, 0, -0.05, 0.73, -0.2, -0.17, -0.02, 0.27, -0.14, 0.24, -0.07}};
constexpr ClusterTable RMA_NLOS{10, 1.7, 3, {7, 3}, {2, 3, 3}, {1.09, 0.957}, 60,
    {120, 1, 36, 30, 40, 50, 50},
    {0, -0.5, 0, 0.6, 0, -0.4, 0, 0, 0, 0, -0.04, 0, -0.1, 0.42, -0.18, -0.25, 0, -0.4, -0.27, 0.26, -0.27}};
constexpr ClusterTable RMA_O2I{10, 1.7, 3, {7, 3}, {2, 3, 3}, {1.09, 0.957}, 15,
    {120, 1, 36, 30, 40, 50, 50},
    {0, 0, 0, 0, 0, 0, 0, 0, 0, -0.7, 0, 0, 0, 0.66, -0.55, 0, 0, 0, 0.47, -0.22, 0}};
// clang-format on

/// The outdoor distributions of UMa. Frequencies below 6 GHz use the 6 GHz values.
LargeScaleDistribution
GetUmaDistribution(bool isLos, double frequencyGhz, const LinkGeometry& geometry)
{
    const double f = std::log10(std::max(frequencyGhz, 6.0));
    const double userHeightOffset = std::min(geometry.userHeight, 22.5) - 1.5;
    const double zsd =
        std::max(-0.5,
                 -2.1e-3 * geometry.distance - 0.01 * userHeightOffset + (isLos ? 0.75 : 0.9));
    const double clusterDelaySpread = 1e-9 * std::max(0.25, 6.5622 - 3.4084 * f);
    if (isLos)
    {
        return {{0, 9, -6.955 - 0.0963 * f, 1.06 + 0.1114 * f, 1.81, zsd, 0.95},
                {0, 3.5, 0.66, 0.28, 0.2, 0.4, 0.16},
                0,
                clusterDelaySpread};
    }
    const double exponent = (0.208 * f - 0.782) * std::log10(std::max(25.0, geometry.distance)) -
                            0.13 * f + 2.03 - 0.07 * userHeightOffset;
    return {{0, 0, -6.28 - 0.204 * f, 1.5 - 0.1144 * f, 2.08 - 0.27 * f, zsd, 1.512 - 0.3236 * f},
            {0, 0, 0.39, 0.28, 0.11, 0.49, 0.16},
            7.66 * f - 5.96 - std::pow(10, exponent),
            clusterDelaySpread};
}

/// The outdoor distributions of UMi. Frequencies below 2 GHz use the 2 GHz values.
LargeScaleDistribution
GetUmiDistribution(bool isLos, double frequencyGhz, const LinkGeometry& geometry)
{
    const double f = std::log10(1 + std::max(frequencyGhz, 2.0));
    const double heightDifference = std::min(geometry.userHeight, 22.5) - geometry.siteHeight;
    if (isLos)
    {
        const double zsd =
            std::max(-0.21,
                     -14.8e-3 * geometry.distance + 0.01 * std::abs(heightDifference) + 0.83);
        return {{0, 9, -7.14 - 0.24 * f, 1.21 - 0.05 * f, 1.73 - 0.08 * f, zsd, 0.73 - 0.1 * f},
                {0, 5, 0.38, 0.41, 0.28 + 0.014 * f, 0.35, 0.34 - 0.04 * f},
                0,
                5e-9};
    }
    const double zsd =
        std::max(-0.5, -3.1e-3 * geometry.distance + 0.01 * std::max(heightDifference, 0.0) + 0.2);
    return {{0, 0, -6.83 - 0.24 * f, 1.53 - 0.23 * f, 1.81 - 0.08 * f, zsd, 0.92 - 0.04 * f},
            {0, 0, 0.28 + 0.16 * f, 0.33 + 0.11 * f, 0.3 + 0.05 * f, 0.35, 0.41 - 0.07 * f},
            -std::pow(10, 3.3 - 1.5 * std::log10(std::max(10.0, geometry.distance))),
            11e-9};
}

LargeScaleDistribution
GetRmaDistribution(bool isIndoor, bool isLos, const LinkGeometry& geometry)
{
    constexpr double CLUSTER_DELAY_SPREAD = 3.91e-9;
    const double userHeightOffset = std::min(geometry.userHeight, 10.0) - 1.5;
    if (isLos && !isIndoor)
    {
        const double zsd =
            std::max(-1.0, -0.17e-3 * geometry.distance - 0.01 * userHeightOffset + 0.22);
        return {{0, 7, -7.49, 0.9, 1.52, zsd, 0.47},
                {0, 4, 0.55, 0.38, 0.24, 0.34, 0.4},
                0,
                CLUSTER_DELAY_SPREAD};
    }
    const double zsd =
        std::max(-1.0, -0.19e-3 * geometry.distance - 0.01 * userHeightOffset + 0.28);
    const double zodOffset = ToDegrees(std::atan2(35 - 3.5, geometry.distance) -
                                       std::atan2(35 - 1.5, geometry.distance));
    if (isIndoor)
    {
        return {{0, 0, -7.47, 0.67, 1.66, zsd, 0.93},
                {0, 0, 0.24, 0.18, 0.21, 0.3, 0.22},
                zodOffset,
                CLUSTER_DELAY_SPREAD};
    }
    return {{0, 0, -7.43, 0.95, 1.52, zsd, 0.58},
            {0, 0, 0.48, 0.45, 0.13, 0.3, 0.37},
            zodOffset,
            CLUSTER_DELAY_SPREAD};
}

} // namespace

const ClusterTable&
GetClusterTable(ThreeGppScenario scenario, Propagation propagation)
{
    static constexpr std::array TABLES{std::array{UMA_LOS, UMA_NLOS, URBAN_O2I},
                                       std::array{UMI_LOS, UMI_NLOS, URBAN_O2I},
                                       std::array{RMA_LOS, RMA_NLOS, RMA_O2I}};
    return TABLES.at(static_cast<size_t>(scenario)).at(static_cast<size_t>(propagation));
}

LargeScaleDistribution
GetLargeScaleDistribution(ThreeGppScenario scenario,
                          bool isIndoor,
                          bool isLos,
                          double frequencyHz,
                          const LinkGeometry& geometry)
{
    if (scenario == ThreeGppScenario::RMA)
    {
        return GetRmaDistribution(isIndoor, isLos, geometry);
    }
    const LargeScaleDistribution outdoorDistribution =
        (scenario == ThreeGppScenario::UMA
             ? GetUmaDistribution
             : GetUmiDistribution)(isLos, frequencyHz / 1e9, geometry);
    if (!isIndoor)
    {
        return outdoorDistribution;
    }
    // The zenith of departure parameters are those of the outdoor path to the building.
    return {{0, 0, -6.62, 1.25, 1.76, outdoorDistribution.means[ZSD], 1.01},
            {0, 0, 0.32, 0.42, 0.16, outdoorDistribution.stdDevs[ZSD], 0.43},
            outdoorDistribution.zodOffset,
            11e-9};
}

} // namespace ns3::fddmimo
