// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_SCENARIO_H
#define FDD_RELAY_SCENARIO_H

#include "fdd-scenario.h"

#include "ns3/fdd-relay-helper.h"

namespace ns3::fddmimo
{

/**
 * Scenario with a stationary relay 200 m from a source and a destination. Both end nodes move, so
 * both hops have channel ageing.
 */
class RelayScenario : public Scenario
{
  public:
    RelayHelper link; ///< Schemes and attributes of the link; `snrDb` pins its SNR

  private:
    std::vector<NetDeviceContainer> Install() const override;
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_SCENARIO_H
