// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PACKET_TRACKER_H
#define FDD_PACKET_TRACKER_H

#include "fdd-transport-tap.h"

#include "ns3/fdd-send-time-tag.h"
#include "ns3/node.h"
#include "ns3/traced-callback.h"

#include <map>
#include <set>

namespace ns3::fddmimo
{

/**
 * Tracks the IP packets of selected nodes, in both directions, from the sender to the point where
 * they are lost.
 *
 * It adds a SendTimeTag to each packet of the simulation, and connects to the drop traces of every
 * node: IP, ARP, traffic control, queue discs, device queues and point-to-point receivers. It taps
 * a node's sockets only when a tracked device first sends data to it.
 */
class PacketTracker
{
  public:
    /// The trace sources for the packets of one tracked node.
    struct NodeTraces
    {
        /// Fired when a packet for the node leaves its sender's IP layer.
        TracedCallback<const SendTimeTag&> packetSent;
        /// Fired when a packet for the node is lost; once per packet, even if it is fragmented.
        TracedCallback<const SendTimeTag&, const Packet&> packetLost;
        /// Fired when a packet that the node sent is lost; once per packet.
        TracedCallback<const SendTimeTag&> sourcedPacketLost;
    };

    /// The trace sources for the payload of one tracked device.
    struct DeviceTraces
    {
        /// Fired with the IP protocol number when the node sends data through the device
        TracedCallback<uint8_t> dataSent;
        /// Fired when a socket receives payload from the device
        TracedCallback<Ptr<const Packet>> payloadReceived;
    };

    /// @return The instance of the current simulation.
    static PacketTracker& Get();

    /**
     * Track the packets of `node` on all nodes and devices that exist when the simulator processes
     * its next events.
     */
    NodeTraces& TrackNode(Ptr<Node> node);

    /// Track the unicast payload that a tracked node sends through `device`.
    DeviceTraces& TrackDevice(const NetDevice& device)
    {
        return m_deviceTraces[&device];
    }

    /// Set whether the packets that IP sends from now on come from a full-buffer source.
    void SetFullBuffer(bool isFullBuffer)
    {
        m_isFullBuffer = isFullBuffer;
    }

  private:
    /// Connect to all trace sources that are not yet connected.
    void ConnectNewSources();

    /**
     * Connect `sink` to trace `traceName` of `source`, unless `source` is null or already
     * connected.
     */
    template <typename Sink>
    void ConnectOnce(Ptr<Object> source, const std::string& traceName, const Sink& sink);

    /// Connect to the traces of Ipv4L3Protocol or Ipv6L3Protocol.
    template <typename Protocol, typename IpHeader>
    void ConnectIpTraces(Ptr<Node> node);

    /// @return The ID of the node that has `address`, or SendTimeTag::NO_NODE.
    template <typename Ip, typename IpAddress>
    uint32_t FindNodeId(const IpAddress& address);

    /// Tap the sockets of node `destinationNodeId` for the payload from `source`, through `traces`.
    void TapPayload(DeviceTraces& traces, const Address& source, uint32_t destinationNodeId);

    /// Tag a packet that the IP layer of node `senderNodeId` sends to node `destinationNodeId`.
    void TagPacket(const Packet& packet,
                   uint32_t senderNodeId,
                   uint32_t destinationNodeId,
                   uint8_t protocol);

    /// Fire the loss traces for a dropped packet.
    void OnDrop(Ptr<const Packet> packet);

    /// Trace sources of each tracked node, keyed by node ID
    std::map<uint32_t, NodeTraces> m_nodeTraces;
    /// Trace sources of each tracked device
    std::map<const NetDevice*, DeviceTraces> m_deviceTraces;
    /// Trace sources of the device that last sent from each IP address
    std::map<Address, DeviceTraces*> m_tracesBySource;
    std::map<uint32_t, Ptr<TransportTap>> m_taps; ///< Transport taps, keyed by node ID
    std::map<Address, uint32_t> m_nodeIdCache; ///< Cached results of FindNodeId(), keyed by address
    /// Connected trace sources, as pairs of object and trace name
    std::set<std::pair<const Object*, std::string>> m_connectedSources;
    std::vector<bool> m_isPacketLost; ///< Whether a packet was lost, indexed by its sequence number
    uint64_t m_taggedPacketCount{0};  ///< Number of packets tagged
    bool m_isConnectScheduled{false}; ///< Whether ConnectNewSources() is scheduled
    bool m_isFullBuffer{false};       ///< See SetFullBuffer()
};

} // namespace ns3::fddmimo

#endif // FDD_PACKET_TRACKER_H
