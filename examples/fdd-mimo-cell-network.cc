// SPDX-License-Identifier: GPL-2.0-only

// A complete scenario to use as a template: pedestrian users on 3GPP UMa download by TCP from a
// server behind a backhaul link.
//
//   server --- 10 Gbit/s, 5 ms --- base station ))) 6 users

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-stats-helper.h"
#include "ns3/fdd-traffic.h"
#include "ns3/flow-monitor-module.h"
#include "ns3/internet-module.h"
#include "ns3/mobility-module.h"
#include "ns3/point-to-point-module.h"

using namespace ns3;

int
main(int argc, char* argv[])
{
    Time duration = Seconds(2);
    fddmimo::RaiseTcpDefaults();
    CommandLine commandLine(__FILE__);
    commandLine.AddValue("duration", "Simulation duration", duration);
    commandLine.Parse(argc, argv);

    const auto server = CreateObject<Node>();
    const auto baseStation = CreateObject<Node>();
    const NodeContainer users(6);
    MobilityHelper mobility;
    mobility.Install(baseStation);
    baseStation->GetObject<MobilityModel>()->SetPosition({0, 0, 25});
    mobility.SetPositionAllocator("ns3::UniformDiscPositionAllocator",
                                  "X",
                                  DoubleValue(200),
                                  "Z",
                                  DoubleValue(1.5),
                                  "rho",
                                  DoubleValue(150));
    mobility.SetMobilityModel("ns3::RandomWalk2dMobilityModel",
                              "Speed",
                              StringValue("ns3::ConstantRandomVariable[Constant=1]"),
                              "Bounds",
                              RectangleValue({0, 400, -200, 200}));
    mobility.Install(users);

    fddmimo::CellHelper cell;
    cell.SetFading("ns3::fddmimo::ThreeGppFading");
    cell.SetFeedback("ns3::fddmimo::TypeTwoFeedback");
    const NetDeviceContainer devices = cell.Install(baseStation, users);

    PointToPointHelper backhaul;
    backhaul.SetDeviceAttribute("DataRate", StringValue("10Gbps"));
    backhaul.SetChannelAttribute("Delay", StringValue("5ms"));
    const NetDeviceContainer backhaulDevices = backhaul.Install(server, baseStation);

    InternetStackHelper().Install(NodeContainer(NodeContainer(server, baseStation), users));
    Ipv4AddressHelper("10.0.0.0", "/30").Assign(backhaulDevices);
    const Ipv4InterfaceContainer radioInterfaces =
        Ipv4AddressHelper("10.1.0.0", "/16").Assign(devices);
    Ipv4GlobalRoutingHelper::PopulateRoutingTables();
    NeighborCacheHelper().PopulateNeighborCache();

    PacketSinkHelper("ns3::TcpSocketFactory", InetSocketAddress(Ipv4Address::GetAny(), 80))
        .Install(users);
    for (uint32_t user = 1; user < radioInterfaces.GetN(); ++user)
    {
        BulkSendHelper("ns3::TcpSocketFactory",
                       InetSocketAddress(radioInterfaces.GetAddress(user), 80))
            .Install(server);
    }

    FlowMonitorHelper flowMonitorHelper;
    const Ptr<FlowMonitor> monitor = flowMonitorHelper.InstallAll();
    const auto stats = fddmimo::StatsHelper().Install(devices);
    Simulator::Stop(duration);
    Simulator::Run();

    stats->Print(std::cout);
    const auto classifier = DynamicCast<Ipv4FlowClassifier>(flowMonitorHelper.GetClassifier());
    for (const auto& [id, flow] : monitor->GetFlowStats())
    {
        const Ipv4FlowClassifier::FiveTuple fiveTuple = classifier->FindFlow(id);
        std::cout << fiveTuple.sourceAddress << " to " << fiveTuple.destinationAddress << ": "
                  << flow.rxPackets << " of " << flow.txPackets << " packets, in "
                  << (flow.delaySum / std::max(flow.rxPackets, 1U)).As(Time::MS) << " on average\n";
    }
    Simulator::Destroy();
    return 0;
}
