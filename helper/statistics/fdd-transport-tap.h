// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TRANSPORT_TAP_H
#define FDD_TRANSPORT_TAP_H

#include "ns3/node.h"
#include "ns3/packet.h"
#include "ns3/socket.h"
#include "ns3/tcp-rx-buffer.h"

#include <functional>
#include <map>

namespace ns3::fddmimo
{

/**
 * @return Whether an outgoing IP packet is a UDP datagram, a TCP segment with payload, or a TCP
 *     connection request. It is false for a pure acknowledgement.
 */
bool CarriesData(const Packet& packet, uint8_t protocol);

/**
 * Captures the unicast payload that UDP and TCP deliver to a node's sockets, for applications
 * without a receive trace.
 */
class TransportTap : public SimpleRefCount<TransportTap>
{
  public:
    /// Callback that receives a payload, with its tags, and the sender's IP address.
    using Sink = std::function<void(Ptr<const Packet>, const Address&)>;

    /// Connect to the IP layers of `node`. `sink` is called with each payload, in order.
    TransportTap(Ptr<Node> node, Sink sink);

    /// Discard the latest payload, because an application's trace has already reported it.
    void DiscardPendingPayload()
    {
        m_pendingPayload = nullptr;
    }

  private:
    /// Process a packet that IP delivers to the transport protocol `protocol`.
    void OnLocalDeliver(const Address& source, uint8_t protocol, const Packet& packet);

    /// @return Whether a UDP socket is bound to `port`.
    bool IsPortOpen(uint16_t port);

    /// Pass the pending payload, if any, to the sink.
    void FlushPendingPayload();

    Node* m_node;                                  ///< Node whose sockets are monitored
    Sink m_sink;                                   ///< Callback that receives the payloads
    Ptr<Packet> m_pendingPayload;                  ///< Payload of the latest delivery, or null
    Address m_pendingSource;                       ///< Source address of the pending payload
    std::map<uint16_t, Ptr<Socket>> m_socketCache; ///< UDP socket last found on each port
    /**
     * Reordering buffer of each TCP connection, keyed by source address, source port and
     * destination port.
     */
    std::map<std::tuple<Address, uint16_t, uint16_t>, Ptr<TcpRxBuffer>> m_tcpRxBuffers;
};

} // namespace ns3::fddmimo

#endif // FDD_TRANSPORT_TAP_H
