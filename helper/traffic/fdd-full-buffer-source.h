// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FULL_BUFFER_SOURCE_H
#define FDD_FULL_BUFFER_SOURCE_H

#include "ns3/application.h"
#include "ns3/ipv4-route.h"
#include "ns3/udp-l4-protocol.h"

#include <vector>

namespace ns3::fddmimo
{

/**
 * Fills a device's per-peer queues with UDP packets once per slot, so that no packet is dropped by
 * a full queue. The supply of packets is unlimited unless a subclass limits it.
 */
class FullBufferSource : public Application
{
  public:
    /// The packet flow to one peer.
    struct Flow
    {
        /// Precomputed route, which avoids a route lookup for each packet
        Ptr<Ipv4Route> route;
        /// User device of the flow; the flow pauses while its link is down
        Ptr<NetDevice> user;
    };

    /// The configuration of the source.
    struct Settings
    {
        Ptr<NetDevice> device;   ///< An FddNetDevice of the application's node
        std::vector<Flow> flows; ///< Flow to each peer, indexed by peer
        uint16_t port;           ///< UDP source and destination port
        uint32_t packetBytes;    ///< UDP payload size, in bytes
        Time slotDuration;       ///< Slot duration of the device's medium
    };

    /// Store `settings`. Transmission begins when the application starts.
    explicit FullBufferSource(Settings settings);

    /// @return The settings.
    const Settings& GetSettings() const
    {
        return m_settings;
    }

  protected:
    /// @return Whether the supply of packets is unlimited, so that they have no arrival time.
    virtual bool IsFullBuffer() const;

    /// Fill the queue of every peer. It is called once per slot.
    virtual void FillAllQueues();

    void StartApplication() override;
    void DoDispose() override;

    /// @return The next payload for a peer whose queue is not full, or null if there is none.
    virtual Ptr<Packet> CreateNextPacket(uint32_t peerIndex);

    /// Send packets to peer `peerIndex` until its queue is full.
    void FillQueue(uint32_t peerIndex);

  private:
    /// Call FillAllQueues(), and schedule the next call one slot later.
    void OnSlot();

    Settings m_settings;      ///< Configuration passed to the constructor
    Ptr<UdpL4Protocol> m_udp; ///< UDP protocol instance of the node
};

} // namespace ns3::fddmimo

#endif // FDD_FULL_BUFFER_SOURCE_H
