// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-addressing.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/node-list.h"
#include "ns3/packet-sink.h"
#include "ns3/seq-ts-header.h"
#include "ns3/udp-client-server-helper.h"
#include "ns3/udp-socket-factory.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-uplink-traffic");

/// @return A cell of 4 antennas and 3 users, measured for 300 ms from the start.
CellScenario
CreateSmallCellScenario(Transport transport,
                        std::optional<double> loadMbps,
                        TrafficDirection direction)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
    scenario.droppedUsers = 3;
    scenario.snrDb = 30;
    scenario.traffic = {transport, loadMbps, 1400, direction};
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(300);
    return scenario;
}

/// The PacketSink applications of a run, on user nodes and on all other nodes.
struct PacketSinkRegistry
{
    /// Set the beforeRun callback of `scenario` to collect the sinks of its next run.
    explicit PacketSinkRegistry(Scenario& scenario)
    {
        scenario.beforeRun = [this](const NetDeviceContainer& devices) {
            for (uint32_t user = 1; user < devices.GetN(); ++user)
            {
                userNodeIds.insert(devices.Get(user)->GetNode()->GetId());
            }
            for (auto node = NodeList::Begin(); node != NodeList::End(); ++node)
            {
                for (uint32_t i = 0; i < (*node)->GetNApplications(); ++i)
                {
                    if (const auto sink = DynamicCast<PacketSink>((*node)->GetApplication(i)))
                    {
                        nodeIdBySink[sink] = (*node)->GetId();
                    }
                }
            }
        };
    }

    /**
     * @return The goodput over 300 ms, in Mbit/s, of the sinks on user nodes if `onUserNodes` is
     *     true, and of the other sinks otherwise.
     */
    double GetGoodputMbps(bool onUserNodes) const
    {
        double bytes = 0;
        for (const auto& [sink, nodeId] : nodeIdBySink)
        {
            bytes += userNodeIds.contains(nodeId) == onUserNodes
                         ? static_cast<double>(sink->GetTotalRx())
                         : 0;
        }
        return 8e-6 * bytes / 0.3;
    }

    std::set<uint32_t> userNodeIds;                   ///< Node IDs of the users
    std::map<Ptr<PacketSink>, uint32_t> nodeIdBySink; ///< Node ID of each sink
};

/// A cell with 4 antennas, 2 users and the internet stack, built directly with the public helpers.
struct TwoUserCell
{
    TwoUserCell()
        : nodes(3)
    {
        MobilityHelper().Install(nodes);
        CellHelper helper;
        helper.SetBaseStationAttribute("Antennas", UintegerValue(4));
        helper.SetLinkControlAttribute("MaxTransmissions", UintegerValue(8));
        helper.PinSnr(30);
        devices = helper.Install(nodes.Get(0), NodeContainer(nodes.Get(1), nodes.Get(2)));
        InternetStackHelper().Install(nodes);
    }

    /// Send `packetCount` packets of 1,024 bytes from `user`, at intervals of 10 ms.
    void SendPackets(uint32_t user,
                     const Address& address,
                     uint16_t port,
                     uint32_t packetCount,
                     Time startTime) const
    {
        UdpClientHelper client(address, port);
        client.SetAttribute("MaxPackets", UintegerValue(packetCount));
        client.SetAttribute("Interval", StringValue("10ms"));
        client.Install(nodes.Get(user + 1)).Start(startTime);
    }

    NodeContainer nodes;        ///< Base station node, followed by the user nodes
    NetDeviceContainer devices; ///< Devices, in the order of `nodes`
};

FDD_TEST(GoodputMatchesSinkBytesInEachDirection)
{
    using enum TrafficDirection;
    for (const Transport transport : {Transport::UDP, Transport::TCP})
    {
        for (const TrafficDirection direction : {DOWNLINK, UPLINK, BOTH})
        {
            for (const std::optional<double> loadMbps : {std::optional<double>(), {3}})
            {
                CellScenario scenario = CreateSmallCellScenario(transport, loadMbps, direction);
                scenario.backhaul =
                    direction == BOTH ? std::optional(MilliSeconds(2)) : std::nullopt;
                const PacketSinkRegistry sinks(scenario);
                const Ptr<StatsCollector> stats = scenario.Run();
                const Metrics metrics = stats->GetMetrics();
                ExpectNear(metrics.uplinkMbps.mean,
                           sinks.GetGoodputMbps(false),
                           1e-9,
                           "uplink goodput");
                ExpectNear(metrics.goodputMbps.mean,
                           sinks.GetGoodputMbps(true),
                           1e-9,
                           "downlink goodput");
                ExpectEqual(metrics.uplinkMbps.mean > 0,
                            direction != DOWNLINK,
                            "whether the uplink carries data");
                ExpectEqual(metrics.goodputMbps.mean > 0,
                            direction != UPLINK,
                            "whether the downlink carries data");
                std::ostringstream text;
                stats->Print(text);
                ExpectEqual(text.str().contains("uplink"),
                            direction != DOWNLINK,
                            "whether 'uplink' appears in " + text.str());
                ExpectTrue(stats->DescribeOutages().empty(),
                           "no user is reported in outage in " + text.str());
            }
        }
    }
}

FDD_TEST(UplinkDeliversLightLoadInEveryInterval)
{
    // Each user sends a packet every 10 ms, and up to two packets may cross the boundaries of an
    // interval.
    constexpr double PACKET_MBPS = 8e-6 * 1400 / 0.1;
    CellScenario scenario =
        CreateSmallCellScenario(Transport::UDP, 30 * PACKET_MBPS, TrafficDirection::UPLINK);
    scenario.warmUp = MilliSeconds(100);
    scenario.interval = MilliSeconds(100);
    const Ptr<StatsCollector> stats = scenario.Run();
    for (uint32_t user = 0; user < 3; ++user)
    {
        for (uint32_t interval = 0; interval < 3; ++interval)
        {
            ExpectNear(stats->GetMetrics({user, interval}).uplinkMbps.mean / PACKET_MBPS,
                       10,
                       2.001,
                       "packets per user and interval");
        }
    }
}

FDD_TEST(CositedSectorsCountOnlyConnectedUsers)
{
    for (const std::optional<Time>& backhaul : {std::optional<Time>(), {MilliSeconds(1)}})
    {
        MultiCellScenario scenario;
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
        scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
        scenario.layout.indoorShare = 0;
        scenario.usersPerCell = 2;
        scenario.traffic = {.loadMbps = 3, .direction = TrafficDirection::UPLINK};
        scenario.backhaul = backhaul;
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(300);
        const PacketSinkRegistry sinks(scenario);
        std::multiset<uint64_t> statsByteCounts;
        for (const Ptr<StatsCollector>& cellStats : scenario.RunAll())
        {
            statsByteCounts.insert(
                std::llround(cellStats->GetMetrics().uplinkMbps.mean * 0.3 / 8e-6));
        }
        std::multiset<uint64_t> sinkByteCounts;
        for (const auto& [sink, nodeId] : sinks.nodeIdBySink)
        {
            sinkByteCounts.insert(sink->GetTotalRx());
        }
        ExpectTrue(statsByteCounts.size() > 1 && *statsByteCounts.rbegin() > 0 &&
                       statsByteCounts == sinkByteCounts,
                   "the byte count of each cell equals that of its sink");
    }
}

FDD_TEST(UplinkInitialBlerMatchesBlockTrace)
{
    CellScenario cellScenario = CreateSmallCellScenario(Transport::UDP, {}, TrafficDirection::BOTH);
    RelayScenario relayScenario;
    relayScenario.traffic = cellScenario.traffic;
    relayScenario.snrDb = 4;
    for (Scenario* scenario : std::array<Scenario*, 2>{&cellScenario, &relayScenario})
    {
        scenario->speedKmh = 60;
        scenario->warmUp = Time();
        scenario->duration = MilliSeconds(300);
        const PacketSinkRegistry sinks(*scenario);
        double blockCount = 0;
        double failureCount = 0;
        scenario->beforeRun = [&,
                               findSinks = scenario->beforeRun](const NetDeviceContainer& devices) {
            findSinks(devices);
            // A user device traces its blocks of both directions, and a relay link device traces
            // the blocks that it transmits.
            for (uint32_t user = 1; user < devices.GetN(); ++user)
            {
                ConnectTrace<const BlockRecord&>(
                    devices.Get(user),
                    "Block",
                    [&](const BlockRecord& block) {
                        const bool isInitialUplinkTransmission =
                            block.transmission == 1 &&
                            (scenario == &relayScenario || block.direction == Direction::UPLINK);
                        blockCount += isInitialUplinkTransmission ? 1 : 0;
                        failureCount += isInitialUplinkTransmission && !block.decoded ? 1 : 0;
                    });
            }
        };
        const Metrics metrics = scenario->Run()->GetMetrics();
        ExpectTrue(failureCount > 0, "some blocks fail");
        ExpectNear(metrics.uplinkFirstFailures.value_or(-1),
                   failureCount / blockCount,
                   1e-12,
                   "BLER of initial transmissions");
        ExpectNear(metrics.uplinkMbps.mean, sinks.GetGoodputMbps(false), 1e-9, "uplink goodput");
    }
}

FDD_TEST(UplinkStatsCountCustomApplicationsOnAnyNode)
{
    const TwoUserCell network;
    const Ipv4InterfaceContainer interfaces = AddressCell(network.devices, 0);
    const NodeContainer host(1);
    InternetStackHelper().Install(host);
    ConnectBackhaul(host.Get(0), interfaces, 0, MilliSeconds(7));
    const Ipv4Address remoteAddress = host.Get(0)->GetObject<Ipv4>()->GetAddress(1, 0).GetLocal();

    // User 0 sends to a UdpServer. User 1 sends to a socket without an application, a closed port,
    // user 0 and its loopback address.
    RunningMean latencyMs;
    ConnectTrace<Ptr<const Packet>, const Address&, const Address&>(
        UdpServerHelper(9).Install(host).Get(0),
        "RxWithAddresses",
        [&](Ptr<const Packet> packet, const Address&, const Address&) {
            SeqTsHeader header;
            packet->PeekHeader(header);
            latencyMs.Add(1e3 * (Simulator::Now() - header.GetTs()).GetSeconds());
        });
    for (uint32_t node = 0; node < 3; ++node)
    {
        Socket::CreateSocket(network.nodes.Get(node), UdpSocketFactory::GetTypeId())
            ->Bind(InetSocketAddress(Ipv4Address::GetAny(), 9));
    }
    const Time startTime = MilliSeconds(210);
    network.SendPackets(0, remoteAddress, 9, 20, startTime);
    network.SendPackets(1, interfaces.GetAddress(0), 9, 7, startTime);
    network.SendPackets(1, remoteAddress, 10, 5, startTime);
    network.SendPackets(1, interfaces.GetAddress(1), 9, 3, startTime);
    network.SendPackets(1, Ipv4Address::GetLoopback(), 9, 2, startTime);
    const Ptr<StatsCollector> stats = StatsHelper().Install(network.devices);
    RunFor(MilliSeconds(600));
    const std::vector<UserCounters>& userCounters = stats->GetRecord().total.users;
    ExpectEqual(userCounters[0].uplinkBytes, 20 * 1024, "bytes of user 0");
    ExpectEqual(userCounters[1].uplinkBytes, (7 + 3) * 1024, "bytes of user 1");
    ExpectNear(stats->GetMetrics({0}).uplinkLatencyMs.value_or(0),
               latencyMs.GetEstimate().mean,
               1e-6,
               "latency");
}

FDD_TEST(UplinkStatsCountIpv6Packets)
{
    const TwoUserCell network;
    const Ipv6InterfaceContainer interfaces =
        Ipv6AddressHelper(Ipv6Address("2001:db8::"), Ipv6Prefix(64)).Assign(network.devices);
    const auto server =
        DynamicCast<UdpServer>(UdpServerHelper(9).Install(network.nodes.Get(0)).Get(0));
    // Duplicate address detection takes 1 s.
    network.SendPackets(1, interfaces.GetAddress(0, 1), 9, 10, MilliSeconds(1200));
    const Ptr<StatsCollector> stats = StatsHelper().Install(network.devices);
    RunFor(MilliSeconds(1500));
    ExpectTrue(server->GetReceived() > 0, "the server receives packets");
    ExpectEqual(stats->GetRecord().total.users[1].uplinkBytes,
                server->GetReceived() * 1024,
                "uplink bytes of user 1");
}

FDD_TEST(InstallTrafficRejectsHostWithoutRoute)
{
    const TwoUserCell network;
    const NodeContainer host(1);
    InternetStackHelper().Install(host);
    ExpectThrow("has no route to the users", [&] {
        InstallTraffic({.direction = TrafficDirection::UPLINK},
                       network.devices,
                       AddressCell(network.devices, 0),
                       host.Get(0));
    });
}

} // namespace

} // namespace ns3::fddmimo::test
