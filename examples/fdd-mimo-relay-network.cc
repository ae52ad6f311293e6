// SPDX-License-Identifier: GPL-2.0-only

// A complete scenario to use as a template: through a relay, a vehicle downloads by TCP and uploads
// a video stream by UDP.
//
//   server --- 10 Gbit/s, 5 ms --- source ))) relay ))) vehicle

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/fdd-relay-helper.h"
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
    const auto source = CreateObject<Node>();
    const auto relay = CreateObject<Node>();
    const auto vehicle = CreateObject<Node>();
    MobilityHelper mobility;
    mobility.SetMobilityModel("ns3::ConstantVelocityMobilityModel");
    mobility.Install(NodeContainer(source, relay, vehicle));
    source->GetObject<MobilityModel>()->SetPosition({0, 0, 30});
    relay->GetObject<MobilityModel>()->SetPosition({500, 30, 10});
    vehicle->GetObject<MobilityModel>()->SetPosition({700, 0, 1.5});
    vehicle->GetObject<ConstantVelocityMobilityModel>()->SetVelocity({10, 0, 0});

    fddmimo::RelayHelper link;
    link.SetRelayAttribute("Mode", StringValue("af"));
    const NetDeviceContainer devices = link.Install(source, relay, vehicle);

    PointToPointHelper backhaul;
    backhaul.SetDeviceAttribute("DataRate", StringValue("10Gbps"));
    backhaul.SetChannelAttribute("Delay", StringValue("5ms"));
    const NetDeviceContainer backhaulDevices = backhaul.Install(server, source);

    InternetStackHelper().Install(NodeContainer(server, source, vehicle));
    const Ipv4InterfaceContainer backhaulInterfaces =
        Ipv4AddressHelper("10.0.0.0", "/30").Assign(backhaulDevices);
    const Ipv4InterfaceContainer radioInterfaces =
        Ipv4AddressHelper("10.1.0.0", "/16").Assign(devices);
    Ipv4GlobalRoutingHelper::PopulateRoutingTables();
    NeighborCacheHelper().PopulateNeighborCache();

    const InetSocketAddress sinkAddress(Ipv4Address::GetAny(), 80);
    PacketSinkHelper("ns3::TcpSocketFactory", sinkAddress).Install(vehicle);
    BulkSendHelper("ns3::TcpSocketFactory", InetSocketAddress(radioInterfaces.GetAddress(1), 80))
        .Install(server);
    PacketSinkHelper("ns3::UdpSocketFactory", sinkAddress).Install(server);
    OnOffHelper videoSource("ns3::UdpSocketFactory",
                            InetSocketAddress(backhaulInterfaces.GetAddress(0), 80));
    videoSource.SetConstantRate(DataRate("2Mbps"), 1200);
    videoSource.Install(vehicle);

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
