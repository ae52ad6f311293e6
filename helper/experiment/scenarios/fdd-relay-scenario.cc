// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-scenario.h"

namespace ns3::fddmimo
{

std::vector<NetDeviceContainer>
RelayScenario::Install() const
{
    RelayHelper helper = link;
    if (snrDb)
    {
        helper.PinSnr(*snrDb);
    }
    const NodeContainer endNodes = CreateMovingNodes({{0, 0, 1.5}, {400, 0, 1.5}});
    return {helper.Install(endNodes.Get(0), CreateStationaryNode({200, 0, 10}), endNodes.Get(1))};
}

} // namespace ns3::fddmimo
