// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RAY_SUM_H
#define FDD_RAY_SUM_H

#include "ns3/fdd-geometry.h"
#include "ns3/fdd-lanes.h"

#include <vector>

namespace ns3::fddmimo
{

/**
 * A fading field between an array and one antenna, as a sum of rays of equal power.
 *
 * H[p] = N^(-1/2) sum over n of exp(j 2 pi (spacing p sin(theta_n) + phase_n(position))). The
 * departure angles theta_n are stratified over the sector. The arrival angles are stratified over
 * the circle in an independent order, which gives every eigenmode Clarke's correlation. A third
 * stratified angle gives the same correlation over height. The channel is a continuous function of
 * only the sector and the position.
 */
class RaySum
{
  public:
    /// Draw at least `minRayCount` rays from `seed`.
    RaySum(uint32_t minRayCount, uint64_t seed);

    /// Write the channel, with unit mean power per antenna, to row `row` of `channel`.
    void EvaluateChannel(const AntennaArray& array,
                         const AngularSector& sector,
                         const FieldPosition& position,
                         ComplexMatrix& channel,
                         Index row) const;

    /// @return The channel between two single antennas.
    Complex EvaluateChannel(const FieldPosition& position) const;

  private:
    /// One phase per ray, in cycles. Single precision would lose the phase beyond 100 m
    using PhaseLanes = Eigen::Array<double, LANE_COUNT, 1>;

    /// The parameters of LANE_COUNT rays.
    struct RayBlock
    {
        /// Departure angle relative to the sector centre, divided by the spread, in [-1, 1]
        Lanes departureOffset;
        PhaseLanes initialPhase; ///< Phase at the origin, in cycles
        PhaseLanes rxPhaseRateX; ///< Phase change per wavelength of user motion along x, in cycles
        PhaseLanes rxPhaseRateY; ///< Phase change per wavelength of user motion along y, in cycles
        PhaseLanes rxPhaseRateZ; ///< Phase change per wavelength of user motion along z, in cycles
        PhaseLanes txPhaseRateX; ///< Phase change per wavelength of array motion along x, in cycles
        PhaseLanes txPhaseRateY; ///< Phase change per wavelength of array motion along y, in cycles
        PhaseLanes txPhaseRateZ; ///< Phase change per wavelength of array motion along z, in cycles
        /// Phase change per cycle of FieldPosition::dopplerPhase, in cycles
        PhaseLanes dopplerPhaseRate;

        /// @return Each ray's phase at a position, in [0, 2 pi].
        Lanes GetPhases(const FieldPosition& position) const;
    };

    static constexpr size_t BLOCKS_PER_BATCH = 4; ///< Number of ray blocks that are summed together
    /// One value per ray of a batch
    using BatchArray = Eigen::Array<float, BLOCKS_PER_BATCH * LANE_COUNT, 1>;

    /// The phase increment of each ray of a batch between adjacent antennas.
    struct Steering
    {
        BatchArray phaseSteps;                ///< Phase increment of each ray, in rad
        SplitComplex<BatchArray> stepPhasors; ///< exp(j phaseSteps) for each ray
    };

    std::vector<RayBlock> m_rayBlocks;    ///< All rays, in blocks of LANE_COUNT
    mutable AntennaArray m_cachedArray;   ///< Array for which m_cachedSteering was computed
    mutable AngularSector m_cachedSector; ///< Sector for which m_cachedSteering was computed
    mutable std::vector<Steering> m_cachedSteering; ///< Cached phase increments of each batch
};

} // namespace ns3::fddmimo

#endif // FDD_RAY_SUM_H
