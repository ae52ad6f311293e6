// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NET_DEVICE_H
#define FDD_NET_DEVICE_H

#include "fdd-device-queue.h"
#include "fdd-subnet.h"

#include "ns3/fdd-link-traces.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-rlc.h"
#include "ns3/fdd-slot.h"
#include "ns3/mobility-model.h"
#include "ns3/net-device-queue-interface.h"
#include "ns3/net-device.h"
#include "ns3/node.h"

#include <deque>

namespace ns3::fddmimo
{

class Medium;
class RadioOwner;
class UserMac;
struct CellComponents;
struct UserStack;

/**
 * Base class of the module's devices: Ethernet-like addressing, RLC for each peer, flow control and
 * traces.
 */
class FddNetDevice : public NetDevice, protected SlotListener
{
  public:
    /// A device that this one exchanges frames with.
    struct Peer
    {
        Ptr<FddNetDevice> device; ///< The remote device
        uint32_t reverseIndex;    ///< Index of this device among the remote device's peers
        RlcSender sender{};       ///< RLC sender of the frames to the peer
        RlcReceiver receiver{};   ///< RLC receiver of the frames from the peer
    };

    /// @return The type's TypeId.
    static TypeId GetTypeId();

    FddNetDevice();
    ~FddNetDevice() override;

    /// Allocate a MAC address, and add the device to `node` and `subnet`.
    void AttachToNode(Ptr<Node> node, Ptr<Subnet> subnet);

    /// Make this device and `otherDevice` peers of each other.
    void PairWith(Ptr<FddNetDevice> otherDevice);

    /**
     * Expose the queues to traffic control, with queues for `reservedPeerCount` later peers. Call
     * it once.
     */
    void AggregateQueueInterface(size_t reservedPeerCount = 0);

    /**
     * Start `radio`, which is this device's, and a user MAC for the first peer, with `components`.
     * @return The new layers, which this device owns.
     */
    UserStack StartUserStack(RadioOwner& radio, const CellComponents& components, Random& seeds);

    /// @return The device's link-level trace sources.
    LinkTraces GetLinkTraces() const;

    /**
     * @return The number of bytes that the queue of `peer` accepts before it stops traffic control.
     */
    uint64_t GetFreeQueueBytes(uint32_t peer) const;

    /// @return The number of packets for `peer` that are queued or in flight.
    size_t CountUndeliveredPackets(uint32_t peer) const;

    /// @return The number of packets in this device: queued, incomplete, or awaiting delivery.
    size_t GetBufferedPacketCount() const;

    /// @return The node's mobility model; throws if the node has none.
    Ptr<MobilityModel> GetMobility() const;

    /// @return The device address as a Mac48Address.
    Mac48Address GetMacAddress() const
    {
        return m_address;
    }

    /// Signature of the trace Drop: the packet, the reason, and the intended next hop.
    using DropCallback = void (*)(Ptr<const Packet>, DropReason, Mac48Address);
    using SinrCallback = void (*)(const StreamRecord&);   ///< Signature of the trace Sinr
    using BlockCallback = void (*)(const BlockRecord&);   ///< Signature of the trace Block
    using ReportCallback = void (*)(const ReportRecord&); ///< Signature of the trace Report
    using PilotsCallback = void (*)(const PilotRecord&);  ///< Signature of the trace Pilots
    using CsiCallback = void (*)(const CsiRecord&);       ///< Signature of the trace Csi

    bool Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol) override;
    bool SendFrom(Ptr<Packet> packet,
                  const Address& source,
                  const Address& destination,
                  uint16_t protocol) override;
    void SetIfIndex(const uint32_t index) override;
    uint32_t GetIfIndex() const override;
    Ptr<Channel> GetChannel() const override;
    void SetAddress(Address address) override;
    Address GetAddress() const override;
    bool SetMtu(const uint16_t mtu) override;
    uint16_t GetMtu() const override;
    bool IsLinkUp() const override;
    void AddLinkChangeCallback(Callback<void> callback) override;
    bool IsBroadcast() const override;
    Address GetBroadcast() const override;
    bool IsMulticast() const override;
    Address GetMulticast(Ipv4Address group) const override;
    Address GetMulticast(Ipv6Address group) const override;
    bool IsBridge() const override;
    bool IsPointToPoint() const override;
    Ptr<Node> GetNode() const override;
    void SetNode(Ptr<Node> node) override;
    bool NeedsArp() const override;
    void SetReceiveCallback(ReceiveCallback callback) override;
    void SetPromiscReceiveCallback(PromiscReceiveCallback callback) override;
    bool SupportsSendFrom() const override;

  protected:
    void DoDispose() override;

    /// Process the frames that RLC has completed, and wake traffic control to refill the queues.
    void RunPhase(SlotPhase phase, uint64_t slot) override;

    /// Size the queues for `maxBlockBytes`, and deliver packets after each slot of `medium`.
    void StartQueues(Ptr<Medium> medium, uint64_t maxBlockBytes);

    /// Call RunPhase() in `phase` of every slot of `medium`, until the device is disposed.
    void ListenToPhase(Ptr<Medium> medium, SlotPhase phase);

    /**
     * Attach to or detach from the cell, and invoke the link change callbacks. Fading does not
     * change the link state.
     */
    void SetLinkUp(bool isUp);

    /**
     * @return The index of the next-hop peer for a unicast `destination`. The default
     *     implementation returns the first peer.
     */
    virtual std::optional<uint32_t> FindPeer(Mac48Address destination);

    /// Called for each frame from `peer` before local delivery, so that a subclass can forward it.
    virtual void ForwardFrame(const Frame& frame, uint32_t peer);

    /**
     * Enqueue `frame` for its destination or, for a group address, for all peers except
     * `excludedPeer`.
     */
    bool DispatchFrame(const Frame& frame, std::optional<uint32_t> excludedPeer = {});

    /// @return Whether a promiscuous receive callback is set, for example by a bridge.
    bool IsPromiscuous() const
    {
        return !m_promiscReceiveCallback.IsNull();
    }

    std::deque<Peer> m_peers; ///< Peers, in pairing order

  private:
    /**
     * Add `frame` to the queue of `peer`, or drop it.
     * @return Whether the frame was queued.
     */
    bool EnqueueFrame(uint32_t peer, const Frame& frame);

    /**
     * @return The index of the traffic control queue of `peer`. With several queues, index 0 is
     *     reserved for group addresses.
     */
    size_t GetTxQueueIndex(uint32_t peer) const;

    /// @return Whether the queues of all peers that share the transmit queue of `peer` are full.
    bool IsBlocked(uint32_t peer) const;

    /**
     * Notify traffic control that `dequeuedBytes` have left the queue of `peer`, and wake it to
     * refill the queue.
     */
    void RefillQueue(uint32_t peer, uint64_t dequeuedBytes);

    /// Fire the drop traces.
    void DropFrame(const Frame& frame, DropReason reason, Mac48Address nextHop);

    /// Deliver the frames decoded in the slot that has just ended to the upper layer.
    void ForwardUp();

    /// Fire the sniffer traces, with an Ethernet header. The trace Sniffer fires only if `isLocal`.
    void NotifySniffers(const Frame& frame, bool isLocal);

    /// @return The attribute TxQueue.
    Ptr<DeviceQueue> GetQueue() const
    {
        return m_queue;
    }

    Ptr<Node> m_node;                       ///< Node that owns the device
    Ptr<Subnet> m_subnet;                   ///< Subnet returned by GetChannel()
    uint32_t m_ifIndex{0};                  ///< Index among the node's devices
    Mac48Address m_address;                 ///< MAC address of the device
    uint16_t m_mtu{0};                      ///< Attribute Mtu
    uint32_t m_queueThreshold{0};           ///< Attribute QueueThreshold
    uint32_t m_queueLimit{0};               ///< Attribute QueueLimit
    Ptr<DeviceQueue> m_queue;               ///< Attribute TxQueue
    uint64_t m_offeredPacketCount{0};       ///< Number of packets passed to SendFrom()
    bool m_isLinkUp{true};                  ///< Link state from SetLinkUp()
    TracedCallback<> m_linkChangeCallbacks; ///< Callbacks from AddLinkChangeCallback()
    uint64_t m_maxBlockBytes{1};            ///< Size of the largest transport block
    Time m_slotDuration;                    ///< Transmission time of a block
    std::unique_ptr<UserMac> m_userMac;     ///< MAC created by StartUserStack()
    /// Registrations made by ListenToPhase()
    std::vector<std::pair<Ptr<Medium>, SlotPhase>> m_phases;
    /// Transmit queues exposed to traffic control
    std::vector<Ptr<NetDeviceQueue>> m_txQueues;
    /// Frames decoded in this slot, with their peer indices
    std::vector<std::pair<Frame, uint32_t>> m_receivedFrames;
    ReceiveCallback m_receiveCallback;               ///< Receive callback of the node
    PromiscReceiveCallback m_promiscReceiveCallback; ///< Promiscuous receive callback of the node

    TracedCallback<Ptr<const Packet>, DropReason, Mac48Address> m_dropTrace; ///< Trace Drop
    TracedCallback<Ptr<const Packet>> m_macTxTrace;                          ///< Trace MacTx
    TracedCallback<Ptr<const Packet>> m_macTxDropTrace;                      ///< Trace MacTxDrop
    TracedCallback<Ptr<const Packet>> m_macRxTrace;                          ///< Trace MacRx
    TracedCallback<Ptr<const Packet>> m_phyRxDropTrace;                      ///< Trace PhyRxDrop
    TracedCallback<Ptr<const Packet>> m_snifferTrace;                        ///< Trace Sniffer
    TracedCallback<Ptr<const Packet>> m_promiscSnifferTrace; ///< Trace PromiscSniffer
    TracedCallback<const StreamRecord&> m_sinrTrace;         ///< Trace Sinr
    TracedCallback<const BlockRecord&> m_blockTrace;         ///< Trace Block
    TracedCallback<const ReportRecord&> m_reportTrace;       ///< Trace Report
    TracedCallback<const PilotRecord&> m_pilotTrace;         ///< Trace Pilots
    TracedCallback<const CsiRecord&> m_csiTrace;             ///< Trace Csi
};

} // namespace ns3::fddmimo

#endif // FDD_NET_DEVICE_H
