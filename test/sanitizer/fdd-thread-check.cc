// SPDX-License-Identifier: GPL-2.0-only

// A short multithreaded simulation for ThreadSanitizer. It links only the model and the helpers
// that install it, so that the instrumented build is small enough for every CI run.

#include "ns3/double.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-hexagonal-layout.h"
#include "ns3/fdd-records.h"
#include "ns3/packet.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <iostream>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// @return Whether blocks are decoded in both directions of a network with two relays.
bool
SimulateNetwork(const std::string& feedback, const std::string& relayMode)
{
    const auto layout = HexagonalLayout::Of("UMa", 3);
    const NodeContainer users = layout.CreateUsers(3, 30);
    const NodeContainer relays = layout.CreateUsers(1, 0);
    CellHelper helper;
    helper.SetFading("ns3::fddmimo::ThreeGppFading");
    helper.SetFeedback("ns3::fddmimo::" + feedback);
    helper.SetMediumAttribute("Bandwidth", DoubleValue(5e6));
    helper.SetMediumAttribute("Threads", UintegerValue(3));
    helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
    helper.SetUserAttribute("Antennas", UintegerValue(2));
    helper.SetRelayAttribute("Mode", StringValue(relayMode));
    helper.AddRelay(relays.Get(0), users.Get(0));
    helper.AddRelay(relays.Get(1), users.Get(4));
    const NetDeviceContainer devices =
        helper.InstallNetwork(CreateObject<Node>(), layout.CreateSectors(), users);

    std::array<uint32_t, 2> decodedCounts{};
    const Ptr<NetDevice> gateway = devices.Get(0);
    gateway->TraceConnectWithoutContext(
        "Block",
        Callback<void, const BlockRecord&>([&](const BlockRecord& record) {
            decodedCounts.at(std::to_underlying(record.direction)) += record.decoded;
        }));
    gateway->TraceConnectWithoutContext(
        "Sinr",
        Callback<void, const StreamRecord&>([](const StreamRecord&) {}));
    gateway->TraceConnectWithoutContext("Csi",
                                        Callback<void, const CsiRecord&>([](const CsiRecord&) {}));
    for (uint32_t index = 0; index < 500; ++index)
    {
        // The users of all cells share each broadcast packet.
        gateway->Send(Create<Packet>(1400), gateway->GetBroadcast(), 0);
        devices.Get(1 + index % users.GetN())->Send(Create<Packet>(1400), gateway->GetAddress(), 0);
    }
    Simulator::Stop(MilliSeconds(120));
    Simulator::Run();
    Simulator::Destroy();
    std::cout << feedback << " with " << relayMode << ": " << decodedCounts[0] << " downlink and "
              << decodedCounts[1] << " uplink blocks decoded\n";
    return decodedCounts[0] > 0 && decodedCounts[1] > 0;
}

} // namespace

int
main()
{
    return SimulateNetwork("PredictiveFeedback", "af") &&
                   SimulateNetwork("TypeTwoFeedback", "repeater") &&
                   SimulateNetwork("PerfectFeedback", "df")
               ? 0
               : 1;
}
