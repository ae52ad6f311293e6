// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RAY_CHANNEL_H
#define FDD_RAY_CHANNEL_H

#include "fdd-planar-array.h"
#include "fdd-three-gpp-clusters.h"

#include "ns3/fdd-packed-channel.h"

namespace ns3::fddmimo
{

/// The arrays and frequencies of one link on one band.
struct LinkAntennas
{
    PlanarArray txArray; ///< Transmit array, from which rays depart
    PlanarArray rxArray; ///< Receive array, at which rays arrive
    /// Frequency offsets from the carrier at which the channel is evaluated, in Hz
    std::vector<double> offsetsHz;
};

/// Step 11 of TR 38.901, clause 7.5: the sum of a set of rays between two moving arrays.
class RayChannel
{
  public:
    /**
     * Precompute all factors that are independent of motion.
     *
     * @param rays Powers, angles and taps of the rays.
     * @param phases One row per ray: exp(j Phi) for theta-theta, theta-phi, phi-theta and phi-phi.
     * @param antennas Arrays and frequencies of the link.
     */
    RayChannel(const Rays& rays, const Eigen::ArrayX4cf& phases, const LinkAntennas& antennas);

    /**
     * Add `weight` times the sum of eq. 7.5-28 over all rays to `channel` or, if it
     * `isUninitialised`, assign it. The displacements of the two arrays are in wavelengths.
     */
    void AddToChannel(PackedChannel& channel,
                      Complex weight,
                      const Eigen::Vector3d& txDisplacement,
                      const Eigen::Vector3d& rxDisplacement,
                      bool isUninitialised = false) const;

  private:
    /**
     * Set `phasors` to `weight` times each ray's phase rotation for the displacements, in
     * wavelengths.
     */
    void ComputeMotionPhasors(Complex weight,
                              const Eigen::Vector3d& txDisplacement,
                              const Eigen::Vector3d& rxDisplacement,
                              Eigen::Map<Eigen::ArrayXcf> phasors) const;

    std::vector<Rays::Tap> m_taps;         ///< Delay taps of the rays
    Eigen::ArrayX3f m_departureDirections; ///< Unit departure direction of each ray
    Eigen::ArrayX3f m_arrivalDirections;   ///< Unit arrival direction of each ray
    /// Steering phasors along a row of the transmit array, columns x rays
    Eigen::MatrixXcf m_columnSteering;
    /// Phasor between adjacent rows of the transmit array, one per ray
    Eigen::ArrayXcf m_rowStepPhasors;
    Index m_txRowCount; ///< Number of rows of the transmit array
    /// Product of all other factors, rays x (receive antennas x polarisations)
    Eigen::ArrayXXcf m_rayGains;
    /// Frequency response exp(-j 2 pi f tau) of each tap, taps x frequencies
    Eigen::MatrixXcf m_tapResponses;
};

/// @return The mean power of the first transmit antenna at a receive antenna, over random phases.
/// That is the RSRP of TR 36.873, eq. 8.1-1.
double ComputeMeanGain(const Rays& rays, const LinkAntennas& antennas);

/// @return E[H^H H] / receive antennas, over random phases.
ComplexMatrix ComputeCovariance(const Rays& rays, const LinkAntennas& antennas);

} // namespace ns3::fddmimo

#endif // FDD_RAY_CHANNEL_H
