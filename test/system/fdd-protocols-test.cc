// SPDX-License-Identifier: GPL-2.0-only

// Tests the cell and the relay link with ns-3's protocols, for each row of the NetDevice contract.

#ifdef FDD_MIMO_HAS_PARTNERS

#include "fdd-cell-fixtures.h"

#include "ns3/bridge-helper.h"
#include "ns3/building.h"
#include "ns3/buildings-helper.h"
#include "ns3/config-store.h"
#include "ns3/config.h"
#include "ns3/csma-helper.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/fdd-three-gpp-scatterers.h"
#include "ns3/flow-monitor-helper.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-global-routing-helper.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/olsr-helper.h"
#include "ns3/on-off-helper.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/packet-socket-address.h"
#include "ns3/packet-socket-helper.h"
#include "ns3/ping-helper.h"
#include "ns3/ping.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo::test
{
namespace
{

Suite g_suite("fdd-mimo-protocols");

/// A cell with two users, or a relay link, that connects `localNode` and `remoteNode`.
struct TestNetwork
{
    explicit TestNetwork(bool isCell)
        : label(isCell ? "cell: " : "relay link: ")
    {
        MobilityHelper mobility;
        mobility.SetPositionAllocator("ns3::GridPositionAllocator",
                                      "DeltaX",
                                      StringValue("150"),
                                      "Z",
                                      StringValue("2"));
        const NodeContainer allNodes(3);
        mobility.Install(allNodes);
        devices = isCell ? CellHelper().Install(allNodes.Get(0), {allNodes.Get(2), allNodes.Get(1)})
                         : RelayHelper().Install(allNodes.Get(0), allNodes.Get(1), allNodes.Get(2));
        nodes = isCell ? allNodes : NodeContainer(allNodes.Get(0), allNodes.Get(2));
        localNode = allNodes.Get(0);
        remoteNode = allNodes.Get(2);
    }

    /// Install the internet stack on the nodes and assign IPv4 addresses.
    Ipv4InterfaceContainer AssignAddresses() const
    {
        InternetStackHelper().Install(nodes);
        return Ipv4AddressHelper("10.1.0.0", "/24").Assign(devices);
    }

    std::string label;
    /// Devices of localNode, remoteNode and, in a cell, the second user
    NetDeviceContainer devices;
    NodeContainer nodes; ///< Nodes that have a device
    Ptr<Node> localNode;
    Ptr<Node> remoteNode;
};

/// Call `runCheck` for a cell and then for a relay link, in separate simulations.
void
RunOnCellAndRelayLink(const std::function<void(const TestNetwork&)>& runCheck)
{
    for (const bool isCell : {true, false})
    {
        runCheck(TestNetwork(isCell));
        Simulator::Destroy();
    }
}

/**
 * @return The number of replies to five echo requests, the first of which is sent after
 *     `startTime`.
 */
int
CountPingReplies(Ptr<Node> sourceNode, const Address& destination, Time startTime = Seconds(2))
{
    PingHelper helper(destination);
    helper.SetAttribute("Count", UintegerValue(5));
    helper.SetAttribute("Interval", TimeValue(MilliSeconds(200)));
    helper.SetAttribute("VerboseMode", StringValue("Silent"));
    ApplicationContainer ping = helper.Install(sourceNode);
    ping.Start(startTime);
    const auto replyCount = std::make_shared<int>(0);
    ConnectTrace<uint16_t, Time>(ping.Get(0), "Rtt", [replyCount](uint16_t, Time) {
        ++*replyCount;
    });
    RunFor(startTime + Seconds(1.5));
    return *replyCount;
}

/// Start a flow of 1,000-byte packets at 0.5 s. @return The packet sink on `receiver`.
Ptr<PacketSink>
StartFlow(const std::string& socketFactory,
          Ptr<Node> sourceNode,
          const Address& destination,
          Ptr<Node> receiver,
          const Address& sinkAddress,
          double rateMbps)
{
    OnOffHelper flow(socketFactory, destination);
    flow.SetConstantRate(DataRate(static_cast<uint64_t>(rateMbps * 1e6)), 1000);
    flow.Install(sourceNode).Start(Seconds(0.5));
    return DynamicCast<PacketSink>(
        PacketSinkHelper(socketFactory, sinkAddress).Install(receiver).Get(0));
}

Ptr<PacketSink>
StartUdpFlow(Ptr<Node> sourceNode, Ipv4Address destination, Ptr<Node> receiver, double rateMbps)
{
    return StartFlow("ns3::UdpSocketFactory",
                     sourceNode,
                     InetSocketAddress(destination, 9),
                     receiver,
                     InetSocketAddress(Ipv4Address::GetAny(), 9),
                     rateMbps);
}

FDD_TEST(ArpResolvesPeersInBothDirections)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        const Ipv4InterfaceContainer interfaces = network.AssignAddresses();
        ExpectEqual(CountPingReplies(network.localNode, interfaces.GetAddress(1)),
                    5,
                    network.label + "downlink ping replies");
        ExpectEqual(CountPingReplies(network.devices.Get(interfaces.GetN() - 1)->GetNode(),
                                     interfaces.GetAddress(interfaces.GetN() - 2)),
                    5,
                    network.label + "uplink ping replies");
    });
}

FDD_TEST(Ipv6DiscoversNeighboursAndDetectsDuplicateAddresses)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        InternetStackHelper().Install(network.nodes);
        const Ipv6InterfaceContainer interfaces =
            Ipv6AddressHelper("2001:db8::", 64).Assign(network.devices);
        ExpectEqual(CountPingReplies(network.localNode, interfaces.GetAddress(1, 1)),
                    5,
                    network.label + "ping replies");
        const auto [ipv6, index] = interfaces.Get(1);
        ExpectTrue(ipv6->GetAddress(index, 1).GetState() == Ipv6InterfaceAddress::PREFERRED,
                   network.label + "a unique address is in state PREFERRED");
        for (const uint32_t device : {0, 1})
        {
            interfaces.Get(device).first->AddAddress(
                interfaces.Get(device).second,
                Ipv6InterfaceAddress("2001:db8::99", Ipv6Prefix(64)));
            RunFor(Seconds(device == 0 ? 2 : 0.5));
        }
        ExpectTrue(ipv6->GetAddress(index, 2).GetState() == Ipv6InterfaceAddress::INVALID,
                   network.label + "a duplicate address is in state INVALID");
    });
}

FDD_TEST(MulticastReachesEveryPeer)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        network.AssignAddresses();
        Ipv4StaticRoutingHelper().SetDefaultMulticastRoute(network.localNode,
                                                           network.devices.Get(0));
        const Ptr<PacketSink> sink =
            StartUdpFlow(network.localNode, "225.1.2.3", network.remoteNode, 0.8);
        RunFor(Seconds(1.5));
        ExpectNear(sink->GetTotalRx(), 99e3, 1e3, network.label + "received bytes");
    });
}

FDD_TEST(GlobalRoutingAndOlsrRouteOverRadioLink)
{
    for (const bool useOlsr : {false, true})
    {
        RunOnCellAndRelayLink([&](const TestNetwork& network) {
            const NodeContainer hosts(2);
            InternetStackHelper internet;
            if (useOlsr)
            {
                internet.SetRoutingHelper(OlsrHelper());
            }
            internet.Install(NodeContainer(network.nodes, hosts));
            Ipv4AddressHelper("10.1.0.0", "/24").Assign(network.devices);
            Ipv4AddressHelper("10.2.0.0", "/24")
                .Assign(CsmaHelper().Install(NodeContainer(hosts.Get(0), network.localNode)));
            const Ipv4InterfaceContainer remoteInterfaces =
                Ipv4AddressHelper("10.3.0.0", "/24")
                    .Assign(CsmaHelper().Install(NodeContainer(hosts.Get(1), network.remoteNode)));
            if (!useOlsr)
            {
                Ipv4GlobalRoutingHelper::PopulateRoutingTables();
            }
            ExpectEqual(CountPingReplies(hosts.Get(0),
                                         remoteInterfaces.GetAddress(0),
                                         Seconds(useOlsr ? 20 : 1)),
                        5,
                        network.label + (useOlsr ? "OLSR" : "global routing"));
        });
    }
}

FDD_TEST(BridgesConnectTwoCsmaSegments)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        const NodeContainer hosts(2);
        NetDeviceContainer hostDevices;
        for (const uint32_t side : {0, 1})
        {
            const Ptr<NetDevice> radio = network.devices.Get(side);
            const NetDeviceContainer csmaDevices =
                CsmaHelper().Install(NodeContainer(hosts.Get(side), radio->GetNode()));
            BridgeHelper().Install(radio->GetNode(), NetDeviceContainer(radio, csmaDevices.Get(1)));
            hostDevices.Add(csmaDevices.Get(0));
        }
        InternetStackHelper().Install(hosts);
        const Ipv4InterfaceContainer interfaces =
            Ipv4AddressHelper("10.1.0.0", "/24").Assign(hostDevices);
        ExpectEqual(CountPingReplies(hosts.Get(0), interfaces.GetAddress(1)),
                    5,
                    network.label + "downlink ping replies");
        ExpectEqual(CountPingReplies(hosts.Get(1), interfaces.GetAddress(0)),
                    5,
                    network.label + "uplink ping replies");
    });
}

FDD_TEST(PacketSocketsDeliverWithoutIpStack)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        PacketSocketHelper().Install(network.nodes);
        PacketSocketAddress address;
        address.SetSingleDevice(0);
        address.SetPhysicalAddress(network.devices.Get(1)->GetAddress());
        address.SetProtocol(0x88b5);
        const Ptr<PacketSink> sink = StartFlow("ns3::PacketSocketFactory",
                                               network.localNode,
                                               address,
                                               network.remoteNode,
                                               address,
                                               0.8);
        RunFor(Seconds(1.5));
        ExpectNear(sink->GetTotalRx(), 99e3, 1e3, network.label + "received bytes");
    });
}

FDD_TEST(FlowMonitorCountsPacketsAndDrops)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        const Ptr<PacketSink> sink = StartUdpFlow(network.localNode,
                                                  network.AssignAddresses().GetAddress(1),
                                                  network.remoteNode,
                                                  8);
        uint32_t dropCount = 0;
        ConnectTrace<Ptr<const Packet>, DropReason, Mac48Address>(
            network.devices.Get(0),
            "Drop",
            [&](Ptr<const Packet>, DropReason, Mac48Address) { ++dropCount; });
        Simulator::Schedule(Seconds(1), [&] {
            network.devices.Get(0)->SetAttribute("QueueLimit", UintegerValue(100));
        });
        FlowMonitorHelper helper;
        const Ptr<FlowMonitor> monitor = helper.Install(network.nodes);
        RunFor(Seconds(1.1));
        const FlowMonitor::FlowStats flow = monitor->GetFlowStats().at(1);
        ExpectEqual(flow.rxPackets, sink->GetTotalRx() / 1000, network.label + "received packets");
        ExpectWithin(flow.rxPackets,
                     480,
                     500,
                     network.label + "packets received before QueueLimit is reduced");
        ExpectWithin(flow.delaySum.GetSeconds() * 1e3 / flow.rxPackets,
                     1,
                     6,
                     network.label + "delay in ms");
        ExpectTrue(dropCount >= 99 && flow.lostPackets >= dropCount,
                   network.label + "FlowMonitor counts device drops as lost packets");
    });
}

// ASCII tracing must be enabled before the process sends any packet, so it has a separate suite.
namespace ascii
{

Suite g_suite("fdd-mimo-ascii-traces");

FDD_TEST(AsciiTracesRecordTxAndRxEvents)
{
    RunOnCellAndRelayLink([this](const TestNetwork& network) {
        std::ostringstream text;
        CellHelper().EnableAscii(Create<OutputStreamWrapper>(&text), network.devices);
        ExpectEqual(CountPingReplies(network.localNode, network.AssignAddresses().GetAddress(1)),
                    5,
                    network.label + "ping replies");
        std::multiset<char> eventTypes;
        std::istringstream lines(text.str());
        for (std::string line; std::getline(lines, line);)
        {
            eventTypes.insert(line.find("/MacTx ") < line.size()   ? line[0]
                              : line.find("/MacRx ") < line.size() ? line[0]
                                                                   : '?');
        }
        ExpectTrue(
            eventTypes.count('+') >= 12 && eventTypes.count('r') >= 12 && !eventTypes.contains('?'),
            network.label +
                "the trace has MacTx and MacRx events for ARP, echo requests and echo replies");
    });
}

} // namespace ascii

FDD_TEST(BuildingBlocksLineOfSight)
{
    CreateObject<Building>()->SetBoundaries(Box(80, 120, -20, 20, 0, 40));
    const NodeContainer nodes(4);
    MobilityHelper().Install(nodes);
    const std::array<Vector, 4> positions{
        {{0, 0, 25}, {150, 0, 1.5}, {0, 150, 1.5}, {100, 0, 1.5}}};
    for (uint32_t i = 0; i < 4; ++i)
    {
        nodes.Get(i)->GetObject<MobilityModel>()->SetPosition(positions.at(i));
    }
    BuildingsHelper::Install(nodes);
    CellHelper cell;
    cell.SetFading("ns3::fddmimo::ThreeGppFading",
                   "ChannelConditionModel",
                   StringValue("ns3::BuildingsChannelConditionModel"));
    const auto baseStation = DynamicCast<ServingNetDevice>(
        cell.Install(nodes.Get(0), NodeContainer(nodes.Get(1), nodes.Get(2), nodes.Get(3))).Get(0));
    RunFor(MilliSeconds(10));
    const auto fading = DynamicCast<ThreeGppFading>(baseStation->GetMedium()->GetFading());
    const auto getSiteToUser = [&](uint32_t user) -> SiteUserLink& {
        return fading
            ->GetScatterers({baseStation->GetMobility(),
                             nodes.Get(user)->GetObject<MobilityModel>(),
                             {},
                             1,
                             2e9,
                             {}})
            .GetSiteUserLink();
    };
    ExpectTrue(getSiteToUser(1).GetExternalLosFraction() == 0 && !getSiteToUser(1).IsIndoor(),
               "the user behind the building is outdoor and NLOS");
    ExpectTrue(getSiteToUser(2).GetExternalLosFraction() == 1,
               "the user with an unobstructed path is LOS");
    ExpectTrue(getSiteToUser(3).IsIndoor(), "the user inside the building is indoor");
}

FDD_TEST(ConfigStoreRoundTripsAllDefaults)
{
    const auto runConfigStore = [this](const std::string& mode, const std::string& fileName) {
        const std::string path = CreateTempDirFilename(fileName);
        Config::SetDefault("ns3::ConfigStore::Filename", StringValue(path));
        Config::SetDefault("ns3::ConfigStore::Mode", StringValue(mode));
        ConfigStore().ConfigureDefaults();
        return path;
    };
    const auto readModuleDefaults = [](const std::string& path) {
        std::set<std::string> lines;
        std::istringstream text(ReadFile(path, 1 << 24));
        for (std::string line; std::getline(text, line);)
        {
            lines.insert(line.starts_with("default ns3::fddmimo::") ? line : "");
        }
        return lines;
    };
    const auto measureGoodputs = [] {
        RelayScenario relay;
        relay.duration = MilliSeconds(100);
        return std::pair(MakeShortScenario(false).Run()->GetMetrics().goodputMbps.mean,
                         relay.Run()->GetMetrics().goodputMbps.mean);
    };
    Config::SetDefault("ns3::fddmimo::ReportSettings::Delay", StringValue("7ms"));
    const auto expectedGoodputs = measureGoodputs();
    const auto savedDefaults = readModuleDefaults(runConfigStore("Save", "first.txt"));
    Config::Reset();
    runConfigStore("Load", "first.txt");
    ExpectTrue(savedDefaults.size() > 60 &&
                   readModuleDefaults(runConfigStore("Save", "second.txt")) == savedDefaults,
               "the saved defaults are equal after a reload");
    ExpectTrue(measureGoodputs() == expectedGoodputs, "the goodputs are equal after a reload");
}

/// Call `runCheck` for a small cell scenario and then for a relay link scenario.
void
RunOnCellAndRelayScenarios(const std::function<void(Scenario&, const std::string&)>& runCheck)
{
    CellScenario cell;
    cell.groups = {{-30, 14, 2}, {30, 14, 2}};
    cell.snrDb = 10;
    RelayScenario relay;
    relay.snrDb = 15;
    cell.warmUp = relay.warmUp = Seconds(2);
    runCheck(cell, "cell: ");
    runCheck(relay, "relay link: ");
}

FDD_TEST(CubicAndBbrApproachUdpGoodputWithBackhaulDelay)
{
    RaiseTcpDefaults();
    RunOnCellAndRelayScenarios([this](Scenario& scenario, const std::string& label) {
        scenario.backhaul = MilliSeconds(5);
        const double udpGoodputMbps = scenario.Run()->GetMetrics().goodputMbps.mean;
        scenario.traffic.transport = Transport::TCP;

        // BBR maintains a queue of one round-trip time, so CoDel's default target of 5 ms causes
        // continuous drops. ns-3's TCP detects a dropped retransmission only by timeout, and
        // delivers no data until the timeout expires.
        for (const auto& [variant, target] :
             {std::pair<std::string, const char*>{"TcpCubic", "5ms"}, {"TcpBbr", "100ms"}})
        {
            Config::SetDefault("ns3::TcpL4Protocol::SocketType", StringValue("ns3::" + variant));
            Config::SetDefault("ns3::FqCoDelQueueDisc::Target", StringValue(target));
            ExpectWithin(scenario.Run()->GetMetrics().goodputMbps.mean / udpGoodputMbps,
                         0.94,
                         1.02,
                         label + variant);
        }
    });
}

FDD_TEST(FqCoDelQueuesPacketsAndReducesLatency)
{
    RaiseTcpDefaults();
    RunOnCellAndRelayScenarios([this](Scenario& scenario, const std::string& label) {
        scenario.traffic.transport = Transport::TCP;
        std::map<std::string, double> latencies;
        for (const std::string type : {"ns3::FqCoDelQueueDisc", "ns3::FifoQueueDisc"})
        {
            uint32_t maxQueueLength = 0;
            scenario.beforeRun = [&](const NetDeviceContainer& devices) {
                // A base station has one queue per user and one for broadcast and multicast frames.
                const auto queueCount =
                    static_cast<uint16_t>(devices.GetN() > 2 ? devices.GetN() : 1);
                TrafficControlHelper trafficControl;
                trafficControl.Uninstall(devices.Get(0));
                const uint16_t root = trafficControl.SetRootQueueDisc("ns3::MqQueueDisc");
                trafficControl.AddChildQueueDiscs(
                    root,
                    trafficControl.AddQueueDiscClasses(root, queueCount, "ns3::QueueDiscClass"),
                    type,
                    "MaxSize",
                    StringValue("2000p"));
                ConnectTrace<uint32_t, uint32_t>(trafficControl.Install(devices.Get(0)).Get(0),
                                                 "PacketsInQueue",
                                                 [&](uint32_t, uint32_t queueLength) {
                                                     maxQueueLength =
                                                         std::max(maxQueueLength, queueLength);
                                                 });
            };
            latencies[type] = scenario.Run()->GetMetrics().latencyMs.value_or(0);
            ExpectAtLeast(maxQueueLength, 20, label + "maximum packet count in " + type);
        }
        ExpectWithin(latencies["ns3::FqCoDelQueueDisc"] / latencies["ns3::FifoQueueDisc"],
                     0.01,
                     0.5,
                     label + "FqCoDel latency / FIFO latency");
    });
}

} // namespace
} // namespace ns3::fddmimo::test

#else

#include "fdd-test.h"

namespace
{

// test.py lists this name instead of the suite. CMake reports which modules are missing.
ns3::fddmimo::test::Suite g_skipped("fdd-mimo-SKIPPED-protocols-for-missing-modules");

} // namespace

#endif
