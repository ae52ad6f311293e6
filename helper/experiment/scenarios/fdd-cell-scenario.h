// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_SCENARIO_H
#define FDD_CELL_SCENARIO_H

#include "fdd-scenario.h"

#include "ns3/fdd-cell-helper.h"

namespace ns3::fddmimo
{

/// Scenario with a stationary base station and mobile users.
class CellScenario : public Scenario
{
  public:
    /// Schemes and attributes of the cell. `groups` and `snrDb` pin its user groups and SNR.
    CellHelper cell;

    /// User groups with fixed angles. Each user moves in a straight line in a random direction.
    std::vector<PinnedGroup> groups{{-45, 14, 5}, {0, 14, 5}, {45, 14, 5}};

    /**
     * If positive, the number of users that replace `groups`. They follow random waypoints 50 to
     * 350 m in front of the array.
     */
    uint32_t droppedUsers{0};

    double baseStationHeight{25}; ///< Height of the base station antenna, in m

    /**
     * If positive, the number of base stations of a FileFading channel with `droppedUsers` users.
     * All nodes are then stationary, and each user attaches to its strongest base station.
     */
    uint32_t replayedStations{0};

    /**
     * Whether handover between the base stations of a channel file is enabled. The cells then form
     * one network, whose devices and statistics list the users in file order.
     */
    bool isHandoverEnabled{false};

  private:
    std::vector<NetDeviceContainer> Install() const override;
    bool SupportsFtpModel1() const override;

    /// Install the nodes of a FileFading channel, whose positions have no effect.
    std::vector<NetDeviceContainer> InstallFromChannelFile(const CellHelper& helper) const;
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_SCENARIO_H
