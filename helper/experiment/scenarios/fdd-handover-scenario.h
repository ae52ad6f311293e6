// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HANDOVER_SCENARIO_H
#define FDD_HANDOVER_SCENARIO_H

#include "fdd-scenario.h"

#include "ns3/fdd-ns2-trace.h"

namespace ns3::fddmimo
{

/**
 * Scenario in which vehicles drive through a multi-cell network, along a road or following a
 * mobility trace. The SNR is never pinned.
 */
class HandoverScenario : public Scenario
{
  public:
    /// Position and orientation of a cell's antenna array.
    struct Mast
    {
        Vector position;      ///< Array position including its height, in m
        double bearingDeg{0}; ///< Broadside bearing, in degrees anticlockwise from the x axis
    };

    CellHelper cell; ///< Schemes and attributes of every cell
    /// One entry per cell; consecutive entries with equal positions share a node
    std::vector<Mast> masts;

    /// The users. Each is attached and has active flows from its entry time to its exit time.
    std::vector<Ns2Vehicle> vehicles;

    /**
     * Trace time at which the measurement starts. Vehicles that are present at that time are
     * stationary during the warm-up.
     */
    Time start;

    /**
     * Place `cellCount` cells `siteDistance` m apart, facing a road along the x axis from a fifth
     * of that distance. Vehicles start evenly spaced over the first half of the first cell, and
     * drive at `speedKmh`. @return The time until all vehicles have passed the last site.
     */
    Time LayRoad(uint32_t cellCount,
                 double siteDistance,
                 double baseStationHeight,
                 uint32_t vehicleCount);

    /**
     * Cover the vehicles' trajectories with a hexagonal grid of sites `siteDistance` m apart, and
     * keep each sector that a vehicle enters.
     */
    void CoverVehicles(double siteDistance, double baseStationHeight);

  private:
    std::vector<NetDeviceContainer> Install() const override;
    Traffic GetTraffic() const override;

    /// @return The entry and exit times of `vehicle`, in simulation time.
    std::pair<Time, Time> GetLifetime(const Ns2Vehicle& vehicle) const;
};

} // namespace ns3::fddmimo

#endif // FDD_HANDOVER_SCENARIO_H
