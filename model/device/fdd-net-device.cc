// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-net-device.h"

#include "fdd-cell-components.h"
#include "fdd-radio-owner.h"

#include "ns3/ethernet-header.h"
#include "ns3/fdd-stacks.h"
#include "ns3/log.h"
#include "ns3/pointer.h"
#include "ns3/queue-item.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddNetDevice");
NS_OBJECT_ENSURE_REGISTERED(FddNetDevice);

namespace
{

constexpr size_t MAX_TX_QUEUES = 256; ///< QueueDiscItem stores the queue index in one byte
constexpr const char* PACKET_CALLBACK = "ns3::Packet::TracedCallback";

} // namespace

TypeId
FddNetDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::FddNetDevice")
            .SetParent<NetDevice>()
            .SetGroupName("FddMimo")
            .AddAttribute("Mtu",
                          "Maximum packet size, in bytes.",
                          UintegerValue(1500),
                          MakeUintegerAccessor(&FddNetDevice::SetMtu, &FddNetDevice::GetMtu),
                          MakeUintegerChecker<uint16_t>(1))
            .AddAttribute("QueueThreshold",
                          "Number of unsent bytes for one peer at which traffic control is "
                          "stopped; 0 for the maximum block size of a slot.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&FddNetDevice::m_queueThreshold),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("QueueLimit",
                          "Number of unsent bytes for one peer above which packets are dropped.",
                          UintegerValue(1000000),
                          MakeUintegerAccessor(&FddNetDevice::m_queueLimit),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("TxQueue",
                          "The object that holds the MaxSize of each peer's queue and the Drop "
                          "trace for FlowMonitor.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&FddNetDevice::GetQueue),
                          MakePointerChecker<DeviceQueue>())
            .AddTraceSource("Drop",
                            "An outgoing packet was dropped; gives the reason and the next hop.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_dropTrace),
                            "ns3::fddmimo::FddNetDevice::DropCallback")
            .AddTraceSource("MacTx",
                            "The device received a packet from the upper layer for transmission.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_macTxTrace),
                            PACKET_CALLBACK)
            .AddTraceSource("MacTxDrop",
                            "The device dropped a packet before transmission.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_macTxDropTrace),
                            PACKET_CALLBACK)
            .AddTraceSource("MacRx",
                            "The device delivers a packet to the upper layer.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_macRxTrace),
                            PACKET_CALLBACK)
            .AddTraceSource(
                "PhyRxDrop",
                "A packet for this device was lost because HARQ reached MaxTransmissions.",
                MakeTraceSourceAccessor(&FddNetDevice::m_phyRxDropTrace),
                PACKET_CALLBACK)
            .AddTraceSource("Sniffer",
                            "A frame from or for this device, with an Ethernet header.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_snifferTrace),
                            PACKET_CALLBACK)
            .AddTraceSource("PromiscSniffer",
                            "A frame from or for this device, or received for another host, with "
                            "an Ethernet header.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_promiscSnifferTrace),
                            PACKET_CALLBACK)
            .AddTraceSource("Sinr",
                            "A user received a downlink stream; gives the SINR terms, symbol "
                            "errors and CSI age.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_sinrTrace),
                            "ns3::fddmimo::FddNetDevice::SinrCallback")
            .AddTraceSource("Block",
                            "A transport block was transmitted; gives its MCS and decoding result.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_blockTrace),
                            "ns3::fddmimo::FddNetDevice::BlockCallback")
            .AddTraceSource("Report",
                            "A CSI report was created, applied or lost.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_reportTrace),
                            "ns3::fddmimo::FddNetDevice::ReportCallback")
            .AddTraceSource("Pilots",
                            "A user measured CSI-RS; gives the encoder input and the true channel.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_pilotTrace),
                            "ns3::fddmimo::FddNetDevice::PilotsCallback")
            .AddTraceSource("Csi",
                            "The SGCS and NMSE of a CSI estimate, when its report is received or "
                            "when it is used.",
                            MakeTraceSourceAccessor(&FddNetDevice::m_csiTrace),
                            "ns3::fddmimo::FddNetDevice::CsiCallback");
    return tid;
}

FddNetDevice::FddNetDevice()
    : m_queue(CreateObject<DeviceQueue>())
{
}

FddNetDevice::~FddNetDevice() = default;

void
FddNetDevice::DoDispose()
{
    m_userMac.reset();
    for (const auto& [medium, phase] : std::exchange(m_phases, {}))
    {
        medium->RemoveListener(*this, phase);
    }
    m_node = nullptr;
    m_subnet = nullptr;
    m_peers.clear();
    m_txQueues.clear();
    m_receivedFrames.clear();
    m_receiveCallback.Nullify();
    m_promiscReceiveCallback.Nullify();
    m_linkChangeCallbacks = {};
    NetDevice::DoDispose();
}

void
FddNetDevice::AttachToNode(Ptr<Node> node, Ptr<Subnet> subnet)
{
    m_address = Mac48Address::Allocate();
    m_subnet = subnet;
    subnet->AddDevice(this);
    node->AddDevice(this);
}

void
FddNetDevice::PairWith(Ptr<FddNetDevice> otherDevice)
{
    m_peers.push_back({otherDevice, static_cast<uint32_t>(otherDevice->m_peers.size())});
    otherDevice->m_peers.push_back({this, static_cast<uint32_t>(m_peers.size() - 1)});
}

void
FddNetDevice::AggregateQueueInterface(size_t reservedPeerCount)
{
    const size_t peerCount = m_peers.size() + reservedPeerCount;
    const size_t queueCount = peerCount == 1 ? 1 : std::min(peerCount + 1, MAX_TX_QUEUES);
    auto queueInterface =
        CreateObjectWithAttributes<NetDeviceQueueInterface>("NTxQueues", UintegerValue(queueCount));
    for (size_t i = 0; i < queueCount; ++i)
    {
        m_txQueues.push_back(queueInterface->GetTxQueue(i));
    }
    queueInterface->SetSelectQueueCallback([this](Ptr<QueueItem> item) -> size_t {
        const auto destination =
            Mac48Address::ConvertFrom(StaticCast<QueueDiscItem>(item)->GetAddress());
        const auto peer = destination.IsGroup() ? std::nullopt : FindPeer(destination);
        return peer ? GetTxQueueIndex(*peer) : 0;
    });
    AggregateObject(queueInterface);
}

void
FddNetDevice::ListenToPhase(Ptr<Medium> medium, SlotPhase phase)
{
    medium->AddListener(*this, phase);
    m_phases.emplace_back(medium, phase);
}

void
FddNetDevice::StartQueues(Ptr<Medium> medium, uint64_t maxBlockBytes)
{
    ListenToPhase(medium, SlotPhase::DELIVER);
    m_maxBlockBytes = maxBlockBytes;
    m_slotDuration = medium->GetFormat().duration;
}

UserStack
FddNetDevice::StartUserStack(RadioOwner& radio, const CellComponents& components, Random& seeds)
{
    Phy& phy = radio.CreatePhy(*m_node, components.medium, seeds.Bits());
    StartQueues(components.medium, components.linkControl->GetSettings().maxBlockBytes);
    const uint64_t tracerSeed = seeds.Bits();
    m_userMac = std::make_unique<UserMac>(phy,
                                          m_peers[0].sender,
                                          m_peers[0].receiver,
                                          components,
                                          seeds.Bits());

    // The traces of a relay link's endpoint belong to the direction in which it transmits.
    return {phy,
            *m_userMac,
            m_isLinkUp,
            components.hasUplink ? std::optional(GetLinkTraces()) : std::nullopt,
            tracerSeed,
            {}};
}

Ptr<MobilityModel>
FddNetDevice::GetMobility() const
{
    return GetRequiredMobility(*m_node);
}

void
FddNetDevice::SetLinkUp(bool isUp)
{
    if (std::exchange(m_isLinkUp, isUp) != isUp)
    {
        m_linkChangeCallbacks();
    }
}

LinkTraces
FddNetDevice::GetLinkTraces() const
{
    return {m_sinrTrace, m_blockTrace, m_reportTrace, m_pilotTrace, m_csiTrace};
}

bool
FddNetDevice::Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol)
{
    return SendFrom(packet, m_address, destination, protocol);
}

bool
FddNetDevice::SendFrom(Ptr<Packet> packet,
                       const Address& source,
                       const Address& destination,
                       uint16_t protocol)
{
    const Frame frame{packet,
                      Mac48Address::ConvertFrom(source),
                      Mac48Address::ConvertFrom(destination),
                      protocol};
    ++m_offeredPacketCount;
    m_macTxTrace(frame.packet);
    if (packet->GetSize() > m_mtu)
    {
        DropFrame(frame, DropReason::LARGER_THAN_MTU, frame.destination);
        return false;
    }
    const bool isQueued = DispatchFrame(frame);
    if (isQueued)
    {
        NotifySniffers(frame, true);
    }
    return isQueued;
}

bool
FddNetDevice::DispatchFrame(const Frame& frame, std::optional<uint32_t> excludedPeer)
{
    if (frame.destination.IsGroup())
    {
        // Each peer gets a copy with its own beam and HARQ, so group frames have the same coverage
        // as unicast frames.
        bool isQueued = false;
        for (uint32_t peer = 0; peer < m_peers.size(); ++peer)
        {
            isQueued |= peer != excludedPeer && m_peers[peer].device->m_isLinkUp &&
                        EnqueueFrame(peer, frame);
        }
        return isQueued;
    }
    const auto peer = FindPeer(frame.destination);
    if (!peer)
    {
        DropFrame(frame, DropReason::UNKNOWN_DESTINATION, frame.destination);
        return false;
    }
    return EnqueueFrame(*peer, frame);
}

std::optional<uint32_t>
FddNetDevice::FindPeer(Mac48Address /*destination*/)
{
    return 0;
}

bool
FddNetDevice::EnqueueFrame(uint32_t peer, const Frame& frame)
{
    auto& [device, reverseIndex, sender, receiver] = m_peers[peer];
    const uint32_t packetBytes = frame.packet->GetSize();
    const bool areBothLinksUp = m_isLinkUp && device->m_isLinkUp;
    if (!areBothLinksUp || sender.GetUnsentBytes() + packetBytes > m_queueLimit ||
        m_queue->WouldOverflow(sender.GetFrameCount(), sender.GetUnsentBytes(), packetBytes))
    {
        DropFrame(frame,
                  areBothLinksUp ? DropReason::QUEUE_FULL : DropReason::LINK_DOWN,
                  device->m_address);
        return false;
    }
    sender.EnqueueFrame(frame);
    NetDeviceQueue& txQueue = *m_txQueues[GetTxQueueIndex(peer)];
    txQueue.NotifyQueuedBytes(FRAME_HEADER_BYTES + packetBytes);
    if (IsBlocked(peer))
    {
        txQueue.Stop();
    }
    return true;
}

size_t
FddNetDevice::GetTxQueueIndex(uint32_t peer) const
{
    return m_txQueues.size() == 1 ? 0 : 1 + peer % (m_txQueues.size() - 1);
}

bool
FddNetDevice::IsBlocked(uint32_t peer) const
{
    const size_t stride = std::max<size_t>(m_txQueues.size() - 1, 1);
    for (size_t peerIndex = peer % stride; peerIndex < m_peers.size(); peerIndex += stride)
    {
        if (GetFreeQueueBytes(peerIndex) > 0)
        {
            return false;
        }
    }
    return true;
}

uint64_t
FddNetDevice::GetFreeQueueBytes(uint32_t peer) const
{
    const RlcSender& sender = m_peers[peer].sender;
    if (sender.GetFrameCount() > 0 &&
        m_queue->WouldOverflow(sender.GetFrameCount(), sender.GetUnsentBytes(), m_mtu))
    {
        return 0;
    }
    const uint64_t threshold = m_queueThreshold > 0 ? m_queueThreshold : m_maxBlockBytes;
    return threshold - std::min(threshold, sender.GetUnsentBytes());
}

void
FddNetDevice::RunPhase(SlotPhase /*phase*/, uint64_t /*slot*/)
{
    const bool isDeliveryScheduled = !m_receivedFrames.empty();
    for (uint32_t peer = 0; peer < m_peers.size(); ++peer)
    {
        auto& [device, reverseIndex, sender, receiver] = m_peers[peer];
        while (std::optional<RlcFrame> completedFrame = receiver.TakeCompletedFrame())
        {
            if (completedFrame->status == RlcFrame::DELIVERED)
            {
                m_receivedFrames.emplace_back(std::move(completedFrame->frame), peer);
                continue;
            }
            // The drop is traced on the sending device.
            const bool isLost = completedFrame->status == RlcFrame::LOST;
            if (isLost)
            {
                m_phyRxDropTrace(completedFrame->frame.packet);
            }
            device->DropFrame(completedFrame->frame,
                              isLost ? DropReason::HARQ_EXHAUSTED : DropReason::LINK_DOWN,
                              m_address);
        }
        if (const uint64_t dequeuedBytes = sender.TakeDequeuedBytes(); dequeuedBytes > 0)
        {
            while (const std::optional<RlcFrame> discardedFrame = sender.TakeCompletedFrame())
            {
                DropFrame(discardedFrame->frame, DropReason::LINK_DOWN, device->m_address);
            }
            RefillQueue(peer, dequeuedBytes);
        }
    }
    if (!isDeliveryScheduled && !m_receivedFrames.empty())
    {
        Simulator::ScheduleWithContext(m_node->GetId(),
                                       m_slotDuration,
                                       &FddNetDevice::ForwardUp,
                                       Ptr<FddNetDevice>(this));
    }
}

void
FddNetDevice::RefillQueue(uint32_t peer, uint64_t dequeuedBytes)
{
    // A queue disc dequeues at most its quota per wake-up, so it is woken until it sends no further
    // packet.
    NetDeviceQueue& txQueue = *m_txQueues[GetTxQueueIndex(peer)];
    bool shouldWake = txQueue.IsStopped();
    txQueue.NotifyTransmittedBytes(dequeuedBytes);
    while (shouldWake && !IsBlocked(peer))
    {
        const uint64_t previousOfferedCount = m_offeredPacketCount;
        txQueue.Stop();
        txQueue.Wake();
        shouldWake = m_offeredPacketCount != previousOfferedCount;
    }
}

void
FddNetDevice::ForwardUp()
{
    for (const auto& [frame, peer] : m_receivedFrames)
    {
        const Mac48Address& destination = frame.destination;
        const PacketType type = destination == m_address    ? PACKET_HOST
                                : destination.IsBroadcast() ? PACKET_BROADCAST
                                : destination.IsGroup()     ? PACKET_MULTICAST
                                                            : PACKET_OTHERHOST;
        NotifySniffers(frame, type != PACKET_OTHERHOST);
        ForwardFrame(frame, peer);
        if (IsPromiscuous())
        {
            m_promiscReceiveCallback(this,
                                     frame.packet,
                                     frame.protocol,
                                     frame.source,
                                     destination,
                                     type);
        }
        if (type != PACKET_OTHERHOST)
        {
            m_macRxTrace(frame.packet);
            m_receiveCallback(this, frame.packet, frame.protocol, frame.source);
        }
    }
    m_receivedFrames.clear();
}

void
FddNetDevice::ForwardFrame(const Frame& /*frame*/, uint32_t /*peer*/)
{
}

void
FddNetDevice::DropFrame(const Frame& frame, DropReason reason, Mac48Address nextHop)
{
    NS_LOG_INFO(m_address << " drops packet " << frame.packet->GetUid() << " for " << nextHop
                          << ": " << reason);
    if (reason != DropReason::HARQ_EXHAUSTED)
    {
        m_macTxDropTrace(frame.packet);
    }
    m_queue->NotifyDrop(frame.packet);
    m_dropTrace(frame.packet, reason, nextHop);
}

void
FddNetDevice::NotifySniffers(const Frame& frame, bool isLocal)
{
    if (m_snifferTrace.IsEmpty() && m_promiscSnifferTrace.IsEmpty())
    {
        return;
    }
    EthernetHeader header;
    header.SetSource(frame.source);
    header.SetDestination(frame.destination);
    header.SetLengthType(frame.protocol);
    Ptr<Packet> copy = frame.packet->Copy();
    copy->AddHeader(header);
    m_promiscSnifferTrace(copy);
    if (isLocal)
    {
        m_snifferTrace(copy);
    }
}

size_t
FddNetDevice::CountUndeliveredPackets(uint32_t peer) const
{
    const Peer& peerState = m_peers[peer];
    return peerState.sender.GetFrameCount() +
           peerState.device->m_peers[peerState.reverseIndex].receiver.GetFrameCount();
}

size_t
FddNetDevice::GetBufferedPacketCount() const
{
    size_t packetCount = m_receivedFrames.size();
    for (const Peer& peer : m_peers)
    {
        packetCount += peer.sender.GetFrameCount() + peer.receiver.GetFrameCount();
    }
    return packetCount;
}

void
FddNetDevice::SetIfIndex(const uint32_t index)
{
    m_ifIndex = index;
}

uint32_t
FddNetDevice::GetIfIndex() const
{
    return m_ifIndex;
}

Ptr<Channel>
FddNetDevice::GetChannel() const
{
    return m_subnet;
}

void
FddNetDevice::SetAddress(Address address)
{
    m_address = Mac48Address::ConvertFrom(address);
}

Address
FddNetDevice::GetAddress() const
{
    return m_address;
}

bool
FddNetDevice::SetMtu(const uint16_t mtu)
{
    m_mtu = mtu;
    return true;
}

uint16_t
FddNetDevice::GetMtu() const
{
    return m_mtu;
}

bool
FddNetDevice::IsLinkUp() const
{
    return m_isLinkUp;
}

void
FddNetDevice::AddLinkChangeCallback(Callback<void> callback)
{
    m_linkChangeCallbacks.ConnectWithoutContext(callback);
}

bool
FddNetDevice::IsBroadcast() const
{
    return true;
}

Address
FddNetDevice::GetBroadcast() const
{
    return Mac48Address::GetBroadcast();
}

bool
FddNetDevice::IsMulticast() const
{
    return true;
}

Address
FddNetDevice::GetMulticast(Ipv4Address group) const
{
    return Mac48Address::GetMulticast(group);
}

Address
FddNetDevice::GetMulticast(Ipv6Address group) const
{
    return Mac48Address::GetMulticast(group);
}

bool
FddNetDevice::IsBridge() const
{
    return false;
}

bool
FddNetDevice::IsPointToPoint() const
{
    return false;
}

Ptr<Node>
FddNetDevice::GetNode() const
{
    return m_node;
}

void
FddNetDevice::SetNode(Ptr<Node> node)
{
    m_node = node;
}

bool
FddNetDevice::NeedsArp() const
{
    return true;
}

void
FddNetDevice::SetReceiveCallback(ReceiveCallback callback)
{
    m_receiveCallback = callback;
}

void
FddNetDevice::SetPromiscReceiveCallback(PromiscReceiveCallback callback)
{
    m_promiscReceiveCallback = callback;
}

bool
FddNetDevice::SupportsSendFrom() const
{
    return true;
}

} // namespace ns3::fddmimo
