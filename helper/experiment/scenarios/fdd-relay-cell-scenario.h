// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_CELL_SCENARIO_H
#define FDD_RELAY_CELL_SCENARIO_H

#include "fdd-scenario.h"

#include "ns3/fdd-cell-helper.h"

namespace ns3::fddmimo
{

/**
 * Scenario of one cell with Hata path loss, near users up to 1 km away, and far users outside its
 * coverage.
 *
 * Each far user is about 100 m from a relay, whose antenna height of 10 m reduces the path loss
 * from the base station by 25 dB. The far users have the highest indices. The SNR is never pinned.
 */
class RelayCellScenario : public Scenario
{
  public:
    CellHelper cell;          ///< Schemes and attributes of the cell
    uint32_t nearUsers{6};    ///< Number of near users, at distances from 400 m to 1 km
    uint32_t farUsers{2};     ///< Number of far users, distributed in azimuth
    double farDistance{6000}; ///< Distance of the far users from the base station, in m
    /// Whether relays are installed; if false, far users connect directly
    bool usesRelays{true};

    uint32_t usersPerRelay{1}; ///< Number of far users per relay, spaced 20 m apart
    /**
     * If true, every user selects its route by measurement; if false, each far user has a fixed
     * relay
     */
    bool choosesRelays{false};
    /// Whether each relay is 4 m high and moves with its users, which are 10 m away and 2 m apart
    bool onVehicles{false};

  private:
    std::vector<NetDeviceContainer> Install() const override;
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_CELL_SCENARIO_H
