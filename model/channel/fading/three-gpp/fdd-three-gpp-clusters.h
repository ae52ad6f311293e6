// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_CLUSTERS_H
#define FDD_THREE_GPP_CLUSTERS_H

#include "fdd-three-gpp-propagation.h"

namespace ns3::fddmimo
{

/// Rays sorted by tap. Angles are in rad, in the global coordinate system.
struct Rays
{
    /// A contiguous range of rays with equal delay.
    struct Tap
    {
        Index firstRay; ///< Index of the tap's first ray
        Index rayCount; ///< Number of rays in the tap
        double delay;   ///< Delay of the tap, in s
    };

    Eigen::ArrayXf power; ///< Linear power of each ray
    /// Inverse cross-polarisation ratio 1 / kappa of each ray (eq. 7.5-21)
    Eigen::ArrayXf crossPower;
    Eigen::ArrayXf zod;    ///< Zenith of departure
    Eigen::ArrayXf aod;    ///< Azimuth of departure
    Eigen::ArrayXf zoa;    ///< Zenith of arrival
    Eigen::ArrayXf aoa;    ///< Azimuth of arrival
    std::vector<Tap> taps; ///< Delay taps, which together contain all rays

    /// Exchange departure and arrival.
    void SwapDepartureAndArrival();
};

/// The result of steps 5 to 9 of TR 38.901, clause 7.5, which both bands share.
struct Clusters
{
    /**
     * NLOS rays. Their powers sum to 1 / (K + 1), less the clusters removed for being 25 dB below
     * the strongest
     */
    Rays scatteredRays;
    /// Power of the LOS ray: K / (K + 1) in the LOS state, otherwise 0
    double losPower{0};
};

/**
 * Draw the clusters of one LOS state at the given positions.
 *
 * As in clause 7.6.3.1, the clusters' delays, shadowing and angular offsets are correlated between
 * nearby positions, while their signs and the rays' coupling and XPRs are independent of position.
 *
 * @param siteUserLink Large-scale state of the link between the site and the user.
 * @param isLos Whether to draw the LOS state rather than the NLOS state.
 * @param positions Positions of the site and the user.
 * @param seed Seed of the link's clusters.
 * @return The clusters.
 */
Clusters DrawClusters(const SiteUserLink& siteUserLink,
                      bool isLos,
                      const EndpointVectors& positions,
                      uint64_t seed);

/// @return The LOS ray between `positions`, with power 1 and delay 0.
Rays ComputeLosRay(const EndpointVectors& positions);

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_CLUSTERS_H
