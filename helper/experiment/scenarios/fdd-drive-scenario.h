// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DRIVE_SCENARIO_H
#define FDD_DRIVE_SCENARIO_H

#include "fdd-scenario.h"

#include "ns3/fdd-ns2-trace.h"
#include "ns3/fdd-relay-helper.h"

namespace ns3::fddmimo
{

/// Scenario with a source at a height of 30 m, a relay at 10 m and a vehicle, with Hata path loss.
class DriveScenario : public Scenario
{
  public:
    RelayHelper link;           ///< Schemes and attributes of the link; the SNR is never pinned
    Vector source{0, 0, 30};    ///< Position of the stationary source, in m
    Vector relay{1400, 30, 10}; ///< Position of the stationary relay, in m
    /// Waypoints of the vehicle; if empty, it drives along the x axis from x = 600 m
    std::vector<Waypoint> waypoints;

  private:
    std::vector<NetDeviceContainer> Install() const override;
};

} // namespace ns3::fddmimo

#endif // FDD_DRIVE_SCENARIO_H
