// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-transport-tap.h"

#include "ns3/inet-socket-address.h"
#include "ns3/inet6-socket-address.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/ipv6-l3-protocol.h"
#include "ns3/object-ptr-container.h"
#include "ns3/simulator.h"
#include "ns3/tcp-l4-protocol.h"
#include "ns3/udp-header.h"
#include "ns3/udp-l4-protocol.h"

#include <array>
#include <netinet/in.h>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// @return The port of a socket, or 0 if it is unbound or closed.
uint16_t
GetPort(const Socket& socket)
{
    Address localAddress;
    socket.GetSockName(localAddress);
    return InetSocketAddress::IsMatchingType(localAddress)
               ? InetSocketAddress::ConvertFrom(localAddress).GetPort()
               : Inet6SocketAddress::ConvertFrom(localAddress).GetPort();
}

} // namespace

bool
CarriesData(const Packet& packet, uint8_t protocol)
{
    if (protocol != IPPROTO_TCP)
    {
        return protocol == IPPROTO_UDP;
    }
    // Byte 12 has the header's length in words, and byte 13 the flags. A TcpHeader would also parse
    // the options of every acknowledgement.
    std::array<uint8_t, 14> headerBytes{};
    packet.CopyData(headerBytes.data(), headerBytes.size());
    return packet.GetSize() > 4U * (headerBytes[12] >> 4) ||
           (headerBytes[13] & (TcpHeader::SYN | TcpHeader::ACK)) == TcpHeader::SYN;
}

TransportTap::TransportTap(Ptr<Node> node, Sink sink)
    : m_node(PeekPointer(node)),
      m_sink(std::move(sink))
{
    if (const auto ip = node->GetObject<Ipv4L3Protocol>())
    {
        ip->TraceConnectWithoutContext(
            "LocalDeliver",
            Callback<void, const Ipv4Header&, Ptr<const Packet>, uint32_t>(
                [this, ipv4 = PeekPointer(ip)](const Ipv4Header& header,
                                               Ptr<const Packet> packet,
                                               uint32_t) {
                    if (ipv4->GetInterfaceForAddress(header.GetDestination()) > 0)
                    {
                        OnLocalDeliver(header.GetSource(), header.GetProtocol(), *packet);
                    }
                }));
    }
    if (const auto ip = node->GetObject<Ipv6L3Protocol>())
    {
        ip->TraceConnectWithoutContext(
            "LocalDeliver",
            Callback<void, const Ipv6Header&, Ptr<const Packet>, uint32_t>(
                [this](const Ipv6Header& header, Ptr<const Packet> packet, uint32_t interface) {
                    if (interface > 0 && !header.GetDestination().IsMulticast())
                    {
                        OnLocalDeliver(header.GetSource(), header.GetNextHeader(), *packet);
                    }
                }));
    }
}

void
TransportTap::OnLocalDeliver(const Address& source, uint8_t protocol, const Packet& packet)
{
    FlushPendingPayload();
    m_pendingSource = source;
    const Ptr<Packet> payload = packet.Copy();
    if (UdpHeader udpHeader; protocol == IPPROTO_UDP)
    {
        payload->RemoveHeader(udpHeader);
        m_pendingPayload = IsPortOpen(udpHeader.GetDestinationPort()) ? payload : nullptr;
    }
    else if (TcpHeader tcpHeader; protocol == IPPROTO_TCP)
    {
        payload->RemoveHeader(tcpHeader);
        const bool isSyn = (tcpHeader.GetFlags() & TcpHeader::SYN) != 0;
        Ptr<TcpRxBuffer>& buffer =
            m_tcpRxBuffers[{source, tcpHeader.GetSourcePort(), tcpHeader.GetDestinationPort()}];
        if (!buffer || isSyn)
        {
            buffer = CreateObject<TcpRxBuffer>(tcpHeader.GetSequenceNumber().GetValue() +
                                               (isSyn ? 1 : 0));
            buffer->SetMaxBufferSize(1U << 30);
        }
        buffer->Add(payload, tcpHeader);
        m_pendingPayload = buffer->Extract(buffer->Available());
    }
    // An application reads its socket before the current event ends.
    Simulator::ScheduleNow(&TransportTap::FlushPendingPayload, Ptr<TransportTap>(this));
}

bool
TransportTap::IsPortOpen(uint16_t port)
{
    // A server may have hundreds of sockets, so the cached socket is checked first.
    if (const auto cacheIt = m_socketCache.find(port);
        cacheIt != m_socketCache.end() && GetPort(*cacheIt->second) == port)
    {
        return true;
    }
    ObjectPtrContainerValue sockets;
    m_node->GetObject<UdpL4Protocol>()->GetAttribute("SocketList", sockets);
    for (auto socketIt = sockets.Begin(); socketIt != sockets.End(); ++socketIt)
    {
        if (const auto socket = socketIt->second->GetObject<Socket>(); GetPort(*socket) == port)
        {
            m_socketCache[port] = socket;
            return true;
        }
    }
    return false;
}

void
TransportTap::FlushPendingPayload()
{
    if (const Ptr<Packet> payload = std::exchange(m_pendingPayload, nullptr))
    {
        m_sink(payload, m_pendingSource);
    }
}

} // namespace ns3::fddmimo
