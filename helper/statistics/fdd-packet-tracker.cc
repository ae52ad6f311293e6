// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-packet-tracker.h"

#include "ns3/arp-cache.h"
#include "ns3/arp-l3-protocol.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/ipv6-l3-protocol.h"
#include "ns3/node-list.h"
#include "ns3/point-to-point-net-device.h"
#include "ns3/pointer.h"
#include "ns3/queue-disc.h"
#include "ns3/simulation-singleton.h"
#include "ns3/traffic-control-layer.h"

#include <netinet/in.h>

namespace ns3::fddmimo
{

PacketTracker&
PacketTracker::Get()
{
    return *SimulationSingleton<PacketTracker>::Get();
}

PacketTracker::NodeTraces&
PacketTracker::TrackNode(Ptr<Node> node)
{
    if (!std::exchange(m_isConnectScheduled, true))
    {
        Simulator::ScheduleNow(&PacketTracker::ConnectNewSources, this);
    }
    return m_nodeTraces[node->GetId()];
}

template <typename Sink>
void
PacketTracker::ConnectOnce(Ptr<Object> source, const std::string& traceName, const Sink& sink)
{
    if (source && m_connectedSources.emplace(PeekPointer(source), traceName).second)
    {
        source->TraceConnectWithoutContext(traceName, sink);
    }
}

template <typename Ip, typename IpAddress>
uint32_t
PacketTracker::FindNodeId(const IpAddress& address)
{
    if (const auto cacheIt = m_nodeIdCache.find(address); cacheIt != m_nodeIdCache.end())
    {
        return cacheIt->second;
    }
    // An address is looked up when it is first used, as IPv6 may configure it during the run.
    uint32_t matchingNodeId = SendTimeTag::NO_NODE;
    for (uint32_t nodeId = 0; nodeId < NodeList::GetNNodes(); ++nodeId)
    {
        // If separate networks use the same address, a tracked node takes precedence.
        const auto ip = NodeList::GetNode(nodeId)->template GetObject<Ip>();
        if (ip && ip->GetInterfaceForAddress(address) > 0 &&
            (m_nodeTraces.contains(nodeId) || !m_nodeTraces.contains(matchingNodeId)))
        {
            matchingNodeId = nodeId;
        }
    }
    return m_nodeIdCache[address] = matchingNodeId;
}

template <typename Protocol, typename IpHeader>
void
PacketTracker::ConnectIpTraces(Ptr<Node> node)
{
    constexpr bool IS_IPV4 = std::is_same_v<IpHeader, Ipv4Header>;
    using Ip = std::conditional_t<IS_IPV4, Ipv4, Ipv6>;
    const auto ip = node->GetObject<Protocol>();
    const auto onSend =
        [this, nodeId = node->GetId(), ipLayer = PeekPointer(ip)](const IpHeader& header,
                                                                  Ptr<const Packet> packet,
                                                                  uint32_t interface) {
            uint8_t protocol = 0;
            if constexpr (IS_IPV4)
            {
                protocol = header.GetProtocol();
            }
            else
            {
                protocol = header.GetNextHeader();
            }
            const uint32_t destinationNodeId = FindNodeId<Ip>(header.GetDestination());
            TagPacket(*packet,
                      nodeId,
                      m_nodeTraces.contains(destinationNodeId) ? destinationNodeId
                                                               : SendTimeTag::NO_NODE,
                      protocol);
            if (const auto tracesIt =
                    m_deviceTraces.find(PeekPointer(ipLayer->GetNetDevice(interface)));
                tracesIt != m_deviceTraces.end() && destinationNodeId != SendTimeTag::NO_NODE &&
                CarriesData(*packet, protocol))
            {
                TapPayload(tracesIt->second, header.GetSource(), destinationNodeId);
                tracesIt->second.dataSent(protocol);
            }
        };
    const auto onDrop = [this](const IpHeader&, Ptr<const Packet> packet, auto...) {
        OnDrop(packet);
    };
    ConnectOnce(ip,
                "SendOutgoing",
                Callback<void, const IpHeader&, Ptr<const Packet>, uint32_t>(onSend));
    ConnectOnce(ip,
                "Drop",
                Callback<void,
                         const IpHeader&,
                         Ptr<const Packet>,
                         typename Protocol::DropReason,
                         Ptr<Ip>,
                         uint32_t>(onDrop));
}

void
PacketTracker::TapPayload(DeviceTraces& traces, const Address& source, uint32_t destinationNodeId)
{
    m_tracesBySource[source] = &traces;
    if (Ptr<TransportTap>& tap = m_taps[destinationNodeId]; !tap)
    {
        const auto onReceive = [this](Ptr<const Packet> payload, const Address& sender) {
            if (const auto tracesIt = m_tracesBySource.find(sender);
                tracesIt != m_tracesBySource.end())
            {
                tracesIt->second->payloadReceived(payload);
            }
        };
        tap = Create<TransportTap>(NodeList::GetNode(destinationNodeId), onReceive);
    }
}

void
PacketTracker::ConnectNewSources()
{
    m_isConnectScheduled = false;
    m_nodeIdCache.clear();
    const auto onDrop = MakeCallback(&PacketTracker::OnDrop, this);
    const Callback<void, Ptr<const QueueDiscItem>> onQueueDiscDrop(
        [this](Ptr<const QueueDiscItem> item) { OnDrop(item->GetPacket()); });
    for (const Ptr<Node>& node : std::vector(NodeList::Begin(), NodeList::End()))
    {
        ConnectIpTraces<Ipv4L3Protocol, Ipv4Header>(node);
        ConnectIpTraces<Ipv6L3Protocol, Ipv6Header>(node);
        ConnectOnce(node->GetObject<ArpL3Protocol>(), "Drop", onDrop);
        const auto ipv4 = node->GetObject<Ipv4L3Protocol>();
        for (uint32_t i = 0; ipv4 && i < ipv4->GetNInterfaces(); ++i)
        {
            ConnectOnce(ipv4->GetInterface(i)->GetArpCache(), "Drop", onDrop);
        }
        const auto trafficControl = node->GetObject<TrafficControlLayer>();
        ConnectOnce(trafficControl, "TcDrop", onDrop);
        for (uint32_t i = 0; i < node->GetNDevices(); ++i)
        {
            // A root queue disc also reports the drops of its children.
            const Ptr<NetDevice> device = node->GetDevice(i);
            ConnectOnce(trafficControl ? trafficControl->GetRootQueueDiscOnDevice(device) : nullptr,
                        "Drop",
                        onQueueDiscDrop);
            ConnectOnce(DynamicCast<PointToPointNetDevice>(device), "PhyRxDrop", onDrop);
            if (PointerValue queue; device->GetAttributeFailSafe("TxQueue", queue))
            {
                ConnectOnce(queue.GetObject(), "Drop", onDrop);
            }
        }
    }
}

void
PacketTracker::TagPacket(const Packet& packet,
                         uint32_t senderNodeId,
                         uint32_t destinationNodeId,
                         uint8_t protocol)
{
    // A packet that passes through a second IP layer, as in a tunnel, retains its first tag.
    if (SendTimeTag tag; !packet.FindFirstMatchingByteTag(tag))
    {
        tag.sendTime = Simulator::Now();
        tag.sequenceNumber = m_taggedPacketCount++;
        tag.destinationNodeId = destinationNodeId;
        tag.isTrackedDatagram =
            destinationNodeId != SendTimeTag::NO_NODE && protocol == IPPROTO_UDP;
        tag.senderNodeId =
            m_nodeTraces.contains(senderNodeId) ? senderNodeId : SendTimeTag::NO_NODE;
        tag.hasData = CarriesData(packet, protocol);
        tag.isTcp = protocol == IPPROTO_TCP;
        tag.isFullBuffer = m_isFullBuffer;
        packet.AddByteTag(tag);
        if (destinationNodeId != SendTimeTag::NO_NODE)
        {
            m_nodeTraces[destinationNodeId].packetSent(tag);
        }
    }
}

void
PacketTracker::OnDrop(Ptr<const Packet> packet)
{
    if (SendTimeTag tag;
        packet->FindFirstMatchingByteTag(tag) &&
        (m_nodeTraces.contains(tag.destinationNodeId) || m_nodeTraces.contains(tag.senderNodeId)))
    {
        m_isPacketLost.resize(std::max<size_t>(m_isPacketLost.size(), tag.sequenceNumber + 1));
        if (!m_isPacketLost[tag.sequenceNumber])
        {
            m_isPacketLost[tag.sequenceNumber] = true;
            if (const auto tracesIt = m_nodeTraces.find(tag.destinationNodeId);
                tracesIt != m_nodeTraces.end())
            {
                tracesIt->second.packetLost(tag, *packet);
            }
            if (const auto tracesIt = m_nodeTraces.find(tag.senderNodeId);
                tracesIt != m_nodeTraces.end())
            {
                tracesIt->second.sourcedPacketLost(tag);
            }
        }
    }
}

} // namespace ns3::fddmimo
