// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_TABLES_H
#define FDD_THREE_GPP_TABLES_H

#include <array>
#include <cstdint>

namespace ns3::fddmimo
{

// The parameter tables of 3GPP TR 38.901, versions 14.1 to 16.

/// A scenario of clause 7.2.
enum class ThreeGppScenario : uint8_t
{
    UMA, ///< Urban macro
    UMI, ///< Urban micro, street canyon
    RMA, ///< Rural macro
};

/// A column of Table 7.5-6.
enum class Propagation : uint8_t
{
    LOS,  ///< Outdoors, with a line of sight
    NLOS, ///< Outdoors, without a line of sight
    O2I,  ///< Outdoor-to-indoor
};

/// The large-scale parameters, in the order of step 4 of clause 7.5.
enum LargeScaleParameter : uint8_t
{
    SF,  ///< Shadow fading in dB; positive for more power
    KF,  ///< Ricean K-factor in dB
    DS,  ///< Delay spread in s
    ASD, ///< Azimuth spread of departure in degrees
    ASA, ///< Azimuth spread of arrival in degrees
    ZSD, ///< Zenith spread of departure in degrees
    ZSA, ///< Zenith spread of arrival in degrees
};

using LargeScaleValues = std::array<double, 7>; ///< One value per LargeScaleParameter

/// The geometry of the link between a site and a user.
struct LinkGeometry
{
    double distance{0};   ///< Horizontal distance d_2D, in m
    double siteHeight{0}; ///< Site antenna height h_BS, in m
    double userHeight{0}; ///< User antenna height h_UT, in m
};

/// The frequency-independent entries of Table 7.5-6 for one scenario and propagation condition.
struct ClusterTable
{
    uint32_t clusterCount;   ///< Number of clusters, N
    double delayScaling;     ///< Delay scaling parameter r_tau
    double clusterShadowing; ///< Standard deviation zeta of the per-cluster shadowing, in dB
    /// Mean and standard deviation of the cross-polarisation ratio, in dB
    std::array<double, 2> xpr;
    /// Cluster angular spreads c_ASD, c_ASA and c_ZSA, in degrees
    std::array<double, 3> clusterSpreads;
    /// Scaling factors C_phi and C_theta (Tables 7.5-2 and 7.5-4)
    std::array<double, 2> angleScaling;
    /// Correlation distance of the cluster parameters, in m (Table 7.6.3.1-2)
    double clusterCorrelationDistance;
    /// Correlation distance of each large-scale parameter, in m
    LargeScaleValues correlationDistances;
    /**
     * Cross-correlations of the large-scale parameters: the strict lower triangle, in row-major
     * order
     */
    std::array<double, 21> correlations;
};

/// The distributions of the large-scale parameters at one frequency and position.
struct LargeScaleDistribution
{
    /// Means of SF and KF in dB, and of the log10 of the other parameters. The SF mean is 0
    LargeScaleValues means;
    /// Standard deviations, in the units of `means`. GetShadowingStdDev() provides the SF entry
    LargeScaleValues stdDevs;
    double zodOffset;          ///< Mean ZOD offset mu_offset,ZOD, in degrees
    double clusterDelaySpread; ///< Cluster delay spread c_DS, in s
};

/// @return The column of Table 7.5-6 for `scenario` and `propagation`.
const ClusterTable& GetClusterTable(ThreeGppScenario scenario, Propagation propagation);

/**
 * @return The distributions of Tables 7.5-6 to 7.5-9. For an indoor user, `isLos` is the state of
 *     the outdoor path to the building.
 */
LargeScaleDistribution GetLargeScaleDistribution(ThreeGppScenario scenario,
                                                 bool isIndoor,
                                                 bool isLos,
                                                 double frequencyHz,
                                                 const LinkGeometry& geometry);

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_TABLES_H
