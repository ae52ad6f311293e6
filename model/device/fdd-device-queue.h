// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DEVICE_QUEUE_H
#define FDD_DEVICE_QUEUE_H

#include "ns3/object.h"
#include "ns3/packet.h"
#include "ns3/queue-size.h"
#include "ns3/traced-callback.h"

namespace ns3::fddmimo
{

/**
 * The object behind a device's attribute TxQueue, where ns-3 expects a queue's MaxSize attribute
 * and Drop trace.
 */
class DeviceQueue : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * @return Whether adding a packet of `newPacketBytes` to a peer's queue of `packetCount`
     *     packets and `byteCount` bytes would exceed MaxSize.
     */
    bool WouldOverflow(size_t packetCount, uint64_t byteCount, uint32_t newPacketBytes) const;

    /// Fire the trace Drop.
    void NotifyDrop(Ptr<const Packet> packet) const
    {
        m_dropTrace(packet);
    }

  private:
    QueueSize m_maxSize;                           ///< Attribute MaxSize
    TracedCallback<Ptr<const Packet>> m_dropTrace; ///< Trace Drop
};

} // namespace ns3::fddmimo

#endif // FDD_DEVICE_QUEUE_H
