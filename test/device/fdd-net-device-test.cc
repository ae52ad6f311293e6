// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/double.h"
#include "ns3/fdd-medium.h"
#include "ns3/flow-id-tag.h"
#include "ns3/inet6-socket-address.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv6-address-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/pcap-file.h"
#include "ns3/simulator.h"
#include "ns3/udp-client-server-helper.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-net-device");

constexpr uint16_t PROTOCOL = 0x88b5;

/**
 * @return The devices of a cell with its base station at `x`, and `userCount` stationary users at
 *     `x` + 100 m.
 */
NetDeviceContainer
InstallCell(const CellHelper& helper, uint32_t userCount, double x = 0)
{
    const auto positions = CreateObject<ListPositionAllocator>();
    positions->Add(Vector(x, 0, 25));
    for (uint32_t k = 0; k < userCount; ++k)
    {
        positions->Add(Vector(x + 100, 40.0 * (k % 5) - 80, 1.5));
    }
    const NodeContainer baseStation(1);
    const NodeContainer userNodes(userCount);
    MobilityHelper mobility;
    mobility.SetPositionAllocator(positions);
    mobility.Install(NodeContainer(baseStation, userNodes));
    return helper.Install(baseStation.Get(0), userNodes);
}

/**
 * Call `onFrame` for every frame of type PROTOCOL that `device` passes to its node, in promiscuous
 * mode.
 */
void
CaptureFrames(
    Ptr<NetDevice> device,
    const std::function<void(Ptr<const Packet>, const Address&, NetDevice::PacketType)>& onFrame)
{
    const auto handler = [onFrame](Ptr<NetDevice>,
                                   Ptr<const Packet> packet,
                                   uint16_t,
                                   const Address& sourceAddress,
                                   const Address&,
                                   NetDevice::PacketType type) {
        onFrame(packet, sourceAddress, type);
    };
    device->GetNode()->RegisterProtocolHandler(Node::ProtocolHandler(handler),
                                               PROTOCOL,
                                               device,
                                               true);
}

FDD_TEST(EveryPacketIsDeliveredOnceDroppedWithReasonOrQueued)
{
    CellHelper helper;
    helper.PinSnr(5);
    helper.SetLinkControlAttribute("MaxTransmissions", UintegerValue(1));
    helper.SetBaseStationAttribute("QueueLimit", UintegerValue(20000));
    const NetDeviceContainer devices = InstallCell(helper, 5);

    std::map<uint64_t, int> outcomeCounts;
    std::map<DropReason, int> dropCounts;
    std::map<std::pair<Address, uint32_t>, uint64_t> minNextUids;
    for (uint32_t i = 0; i < devices.GetN(); ++i)
    {
        ConnectTrace<Ptr<const Packet>, DropReason, Mac48Address>(
            devices.Get(i),
            "Drop",
            [&](Ptr<const Packet> packet, DropReason reason, Mac48Address) {
                ++outcomeCounts.at(packet->GetUid());
                ++dropCounts[reason];
            });
        const auto receivePacket = [&, i](Ptr<NetDevice> device,
                                          Ptr<const Packet> packet,
                                          uint16_t,
                                          const Address& sourceAddress) {
            ++outcomeCounts.at(packet->GetUid());
            FlowIdTag tag;
            ExpectTrue(packet->PeekPacketTag(tag) && tag.GetFlowId() == packet->GetSize(),
                       "the packet keeps its size and its tag");
            ExpectTrue(std::exchange(minNextUids[{sourceAddress, i}], packet->GetUid() + 1) <=
                           packet->GetUid(),
                       "packets arrive in order");
            ExpectEqual(Simulator::GetContext(), device->GetNode()->GetId(), "simulator context");
            return true;
        };
        devices.Get(i)->SetReceiveCallback(NetDevice::ReceiveCallback(receivePacket));
    }
    Random random(1);
    for (int n = 0; n < 20000; ++n)
    {
        Simulator::Schedule(MicroSeconds(20 * n), [&] {
            const uint32_t sourceIndex = random.Below(4) > 0 ? 0 : random.Below(6);
            const uint32_t destinationIndex = (sourceIndex + 1 + random.Below(5)) % 6;
            const auto packet = Create<Packet>(random.Below(1550));
            packet->AddPacketTag(FlowIdTag(packet->GetSize()));
            outcomeCounts[packet->GetUid()] = 0;
            devices.Get(sourceIndex)
                ->Send(packet,
                       random.Below(100) > 0 ? devices.Get(destinationIndex)->GetAddress()
                                             : Mac48Address("02:00:00:00:00:99"),
                       PROTOCOL);
        });
    }
    RunFor(MilliSeconds(400));

    size_t queuedCount = 0;
    for (uint32_t i = 0; i < devices.GetN(); ++i)
    {
        queuedCount += DynamicCast<FddNetDevice>(devices.Get(i))->GetBufferedPacketCount();
    }
    std::map<int, size_t> packetsByOutcomeCount;
    for (const auto& [uid, count] : outcomeCounts)
    {
        ++packetsByOutcomeCount[count];
    }
    ExpectTrue(queuedCount > 0 && minNextUids.size() == 30,
               "packets remain queued, and all 30 device pairs delivered packets");
    ExpectEqual(packetsByOutcomeCount[0], queuedCount, "packets neither delivered nor dropped");
    ExpectEqual(packetsByOutcomeCount[1],
                outcomeCounts.size() - queuedCount,
                "packets delivered or dropped exactly once");
    ExpectEqual(dropCounts.size(), 4, "distinct drop reasons");
}

FDD_TEST(BroadcastAndMulticastFramesReachOtherDevicesOnce)
{
    const NetDeviceContainer devices = InstallCell({}, 3);
    std::multiset<std::pair<uint32_t, NetDevice::PacketType>> receptions;
    for (uint32_t i = 0; i < devices.GetN(); ++i)
    {
        CaptureFrames(devices.Get(i),
                      [&, i](Ptr<const Packet>, const Address&, NetDevice::PacketType type) {
                          receptions.emplace(i, type);
                      });
    }
    devices.Get(0)->Send(Create<Packet>(100), devices.Get(0)->GetBroadcast(), PROTOCOL);
    devices.Get(2)->Send(Create<Packet>(100),
                         devices.Get(2)->GetMulticast(Ipv4Address("224.0.0.9")),
                         PROTOCOL);
    RunFor(MilliSeconds(100));
    using enum NetDevice::PacketType;
    ExpectTrue(receptions == decltype(receptions){{1, PACKET_BROADCAST},
                                                  {2, PACKET_BROADCAST},
                                                  {3, PACKET_BROADCAST},
                                                  {0, PACKET_MULTICAST},
                                                  {1, PACKET_MULTICAST},
                                                  {3, PACKET_MULTICAST}},
               "receivers and packet types");
}

FDD_TEST(BaseStationLearnsMacAddressesBridgedByUser)
{
    const NetDeviceContainer devices = InstallCell({}, 2);
    const Mac48Address hostAddress("02:00:00:00:00:42");
    int replyCount = 0;
    CaptureFrames(devices.Get(0),
                  [&](Ptr<const Packet>, const Address& sourceAddress, NetDevice::PacketType) {
                      devices.Get(0)->Send(Create<Packet>(50), sourceAddress, PROTOCOL);
                  });
    CaptureFrames(devices.Get(2),
                  [&](Ptr<const Packet>, const Address&, NetDevice::PacketType type) {
                      replyCount += type == NetDevice::PACKET_OTHERHOST;
                  });
    devices.Get(2)->SendFrom(Create<Packet>(50),
                             hostAddress,
                             devices.Get(0)->GetAddress(),
                             PROTOCOL);
    RunFor(MilliSeconds(100));
    ExpectEqual(replyCount, 1, "replies to the bridged host");
}

FDD_TEST(ArpAndNdpResolveAddressesInEveryDirection)
{
    // The 300 users share the 255 transmit queues of traffic control.
    CellHelper helper;
    helper.SetReportAttribute("Period", TimeValue(MilliSeconds(100)));
    helper.PinGroups({{-30, 10, 150}, {30, 10, 150}});
    const NetDeviceContainer devices = InstallCell(helper, 300);
    NetDeviceContainer ipDevices;
    for (const uint32_t i : {0, 1, 256})
    {
        ipDevices.Add(devices.Get(i));
        InternetStackHelper().Install(devices.Get(i)->GetNode());
    }
    const auto ipv4Interfaces = Ipv4AddressHelper("10.1.0.0", "255.255.0.0").Assign(ipDevices);
    const auto ipv6Interfaces = Ipv6AddressHelper("2001:db8::", 64).Assign(ipDevices);
    // ns-3's NDP drops the pending packet when two nodes solicit each other simultaneously, so the
    // start times are staggered.
    ApplicationContainer servers;
    for (uint32_t destinationIndex = 0; destinationIndex < 3; ++destinationIndex)
    {
        servers.Add(UdpServerHelper(9).Install(ipDevices.Get(destinationIndex)->GetNode()));
        for (const Address& address : {Address(ipv4Interfaces.GetAddress(destinationIndex)),
                                       Address(ipv6Interfaces.GetAddress(destinationIndex, 1))})
        {
            UdpClientHelper client(address, 9);
            client.SetAttribute("MaxPackets", UintegerValue(5));
            client.SetAttribute("Interval", TimeValue(MilliSeconds(50)));
            client.SetAttribute("PacketSize", UintegerValue(1000));
            client
                .Install(NodeContainer(ipDevices.Get((destinationIndex + 1) % 3)->GetNode(),
                                       ipDevices.Get((destinationIndex + 2) % 3)->GetNode()))
                .Start(MilliSeconds(2100 + 100 * destinationIndex));
        }
    }

    StatsHelper statsHelper;
    statsHelper.SetWarmUp(MilliSeconds(200));
    const auto stats = statsHelper.Install(devices);
    RunFor(MilliSeconds(2700));
    for (uint32_t destinationIndex = 0; destinationIndex < 3; ++destinationIndex)
    {
        ExpectEqual(DynamicCast<UdpServer>(servers.Get(destinationIndex))->GetReceived(),
                    20,
                    "packets over IPv4 and IPv6");
    }
    ExpectEqual(stats->GetMetrics({.user = 255}).rxPackets,
                20,
                "packets counted by the StatsCollector");
    ExpectTrue(stats->DescribeOutages().at(0).find(
                   "user 1 received nothing: its node has no application") == 0,
               "diagnostic for a user without an application");
}

FDD_TEST(PcapContainsEthernetFrames)
{
    const std::string path = CreateTempDirFilename("user.pcap");
    {
        CellHelper helper;
        const NetDeviceContainer devices = InstallCell(helper, 1);
        helper.EnablePcap(path, devices.Get(1), false, true);
        devices.Get(0)->Send(Create<Packet>(100), devices.Get(1)->GetAddress(), PROTOCOL);
        RunFor(MilliSeconds(50));
        Simulator::Destroy();
    }
    PcapFile file;
    file.Open(path, std::ios::in);
    std::array<uint8_t, 200> data{};
    std::array<uint32_t, 5> recordHeader{};
    file.Read(data.data(),
              data.size(),
              recordHeader[0],
              recordHeader[1],
              recordHeader[2],
              recordHeader[3],
              recordHeader[4]);
    ExpectEqual(file.GetDataLinkType(), 1, "data link type (Ethernet)");
    ExpectEqual(recordHeader[3], 114, "frame length");
    ExpectEqual(data[12] * 256 + data[13], PROTOCOL, "EtherType");
}

FDD_TEST(CellsInterfereOnlyOnSharedMedium)
{
    for (const bool isMediumShared : {false, true})
    {
        CellHelper helper;
        helper.UsePaperPreset();
        if (isMediumShared)
        {
            helper.SetMedium(helper.CreateMedium());
        }
        const NetDeviceContainer firstCell = InstallCell(helper, 2);
        InstallCell(helper, 2, 200);
        double interCellPower = 0;
        ConnectTrace<const StreamRecord&>(firstCell.Get(0),
                                          "Sinr",
                                          [&](const StreamRecord& record) {
                                              interCellPower += record.reception.terms.otherCell;
                                          });
        RunFor(MilliSeconds(10));
        ExpectEqual(interCellPower > 0, isMediumShared, "presence of inter-cell interference");
        Simulator::Destroy();
    }
}

FDD_TEST(PathLossModelDeterminesMeanSnr)
{
    CellHelper helper;
    helper.SetPathLoss("ns3::FixedRssLossModel", "Rss", DoubleValue(-70));
    const NetDeviceContainer devices = InstallCell(helper, 1);
    RunFor(MilliSeconds(1));
    ExpectNear(10 * std::log10(GetBaseStation(devices)->GetMeanSnr(0)),
               -70 + 174 - 73.0103 - 9,
               1e-4,
               "SNR");
}

} // namespace

} // namespace ns3::fddmimo::test
