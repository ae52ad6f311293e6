// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MULTI_CELL_SCENARIO_H
#define FDD_MULTI_CELL_SCENARIO_H

#include "fdd-scenario.h"

#include "ns3/fdd-cell-helper.h"

namespace ns3::fddmimo
{

/// Scenario with interfering cells on a hexagonal grid and mobile users. The SNR is never pinned.
class MultiCellScenario : public Scenario
{
  public:
    CellHelper cell;        ///< Schemes and attributes of every cell
    HexagonalLayout layout; ///< Site and sector layout
    /// Users dropped per cell; each then attaches to its strongest cell
    uint32_t usersPerCell{10};
    /// If set, the speed of in-car users in km/h, overriding `speedKmh`
    std::optional<double> carSpeedKmh;

    /**
     * Whether handover is enabled. The cells then form one network, with one device container and
     * one statistics collector.
     */
    bool handsOver{false};
    /// Whether users follow random waypoints within the layout instead of straight lines
    bool followsWaypoints{false};
    /**
     * Number of relays per cell. They are 10 m high, face outwards, and lie on an arc at 40% of the
     * inter-site distance.
     */
    uint32_t relaysPerCell{0};

  private:
    std::vector<NetDeviceContainer> Install() const override;
    bool SupportsFtpModel1() const override;
    double GetSpeedKmh(const Node& node) const override;

    /// Move `user` towards a random waypoint, and schedule the next call for its arrival.
    void MoveToNextWaypoint(Ptr<Node> user, Ptr<UniformRandomVariable> random) const;
};

} // namespace ns3::fddmimo

#endif // FDD_MULTI_CELL_SCENARIO_H
