// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-device-queue.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(DeviceQueue);

TypeId
DeviceQueue::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::DeviceQueue")
            .SetParent<Object>()
            .SetGroupName("FddMimo")
            .AddAttribute(
                "MaxSize",
                "Maximum queue size for one peer. Further packets are queued in traffic control.",
                QueueSizeValue(QueueSize("1000000p")),
                MakeQueueSizeAccessor(&DeviceQueue::m_maxSize),
                MakeQueueSizeChecker())
            .AddTraceSource("Drop",
                            "The device dropped a packet.",
                            MakeTraceSourceAccessor(&DeviceQueue::m_dropTrace),
                            "ns3::Packet::TracedCallback");
    return tid;
}

bool
DeviceQueue::WouldOverflow(size_t packetCount, uint64_t byteCount, uint32_t newPacketBytes) const
{
    return (m_maxSize.GetUnit() == QueueSizeUnit::PACKETS
                ? packetCount + 1
                : byteCount + newPacketBytes) > m_maxSize.GetValue();
}

} // namespace ns3::fddmimo
