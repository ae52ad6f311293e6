// SPDX-License-Identifier: GPL-2.0-only

// The program of doc/tutorial.rst: three cells with handover, moving users, a remote server, and
// traffic in both directions.
//
//   server --- backhaul --- gateway --- 3 cells ))) 12 users

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-stats-helper.h"
#include "ns3/fdd-traffic.h"
#include "ns3/internet-module.h"

using namespace ns3;

int
main(int argc, char* argv[])
{
    const Time warmUp = MilliSeconds(400);
    Time duration = Seconds(1);
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("duration", "Measurement duration after the warm-up", duration);
    commandLine.Parse(argc, argv);

    // 1. Nodes
    const auto layout = fddmimo::HexagonalLayout::Of("UMa", 3);
    const NodeContainer users = layout.CreateUsers(4, 3);
    const auto gateway = CreateObject<Node>();
    const auto server = CreateObject<Node>();

    // 2. Radios
    fddmimo::CellHelper helper;
    helper.SetFading("ns3::fddmimo::ThreeGppFading", "Scenario", StringValue("UMa"));
    helper.SetMediumAttribute("Bandwidth", DoubleValue(10e6));
    helper.SetBaseStationAttribute("Antennas", UintegerValue(32));
    helper.SetUserAttribute("Antennas", UintegerValue(2));
    const NetDeviceContainer devices =
        helper.InstallNetwork(gateway, layout.CreateSectors(), users);

    // 3. Internet
    InternetStackHelper().Install(NodeContainer(NodeContainer(server, gateway), users));
    const Ipv4InterfaceContainer interfaces = fddmimo::AddressCell(devices, 0);
    const Ipv4Address serverAddress =
        fddmimo::ConnectBackhaul(server, interfaces, 0, MilliSeconds(5));

    // 4. Traffic
    fddmimo::InstallTraffic({.loadMbps = 24}, devices, interfaces, server);
    const InetSocketAddress uplinkAddress(serverAddress, 5000);
    PacketSinkHelper("ns3::UdpSocketFactory", uplinkAddress).Install(server);
    OnOffHelper uplinkSource("ns3::UdpSocketFactory", uplinkAddress);
    uplinkSource.SetConstantRate(DataRate("200kbps"));
    uplinkSource.Install(users);

    // 5. Run
    fddmimo::StatsHelper statsHelper;
    statsHelper.SetWarmUp(warmUp);
    const auto stats = statsHelper.Install(devices);
    Simulator::Stop(warmUp + duration);
    Simulator::Run();

    // 6. Results
    const fddmimo::Metrics total = stats->GetMetrics();
    std::cout << "downlink " << total.goodputMbps.mean << " Mbit/s, uplink "
              << total.uplinkMbps.mean << " Mbit/s, " << total.handovers << " handovers\n";
    for (uint32_t userIndex = 0; userIndex < users.GetN(); ++userIndex)
    {
        const fddmimo::Metrics metrics = stats->GetMetrics({.user = userIndex});
        std::cout << "user " << userIndex << ": " << metrics.goodputMbps.mean << " Mbit/s\n";
    }
    Simulator::Destroy();
    return 0;
}
