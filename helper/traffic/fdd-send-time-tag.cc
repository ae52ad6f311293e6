// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-send-time-tag.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(SendTimeTag);

TypeId
SendTimeTag::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::SendTimeTag")
                            .SetParent<Tag>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<SendTimeTag>();
    return tid;
}

TypeId
SendTimeTag::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
SendTimeTag::GetSerializedSize() const
{
    return 2 * sizeof(uint64_t) + 2 * sizeof(uint32_t) + sizeof(uint8_t);
}

void
SendTimeTag::Serialize(TagBuffer buffer) const
{
    buffer.WriteU64(sendTime.GetTimeStep());
    buffer.WriteU64(sequenceNumber);
    buffer.WriteU32(destinationNodeId);
    buffer.WriteU32(senderNodeId);
    buffer.WriteU8((isTrackedDatagram ? 1 : 0) | (hasData ? 2 : 0) | (isTcp ? 4 : 0) |
                   (isFullBuffer ? 8 : 0));
}

void
SendTimeTag::Deserialize(TagBuffer buffer)
{
    sendTime = TimeStep(buffer.ReadU64());
    sequenceNumber = buffer.ReadU64();
    destinationNodeId = buffer.ReadU32();
    senderNodeId = buffer.ReadU32();
    const uint8_t flagBits = buffer.ReadU8();
    isTrackedDatagram = (flagBits & 1) != 0;
    hasData = (flagBits & 2) != 0;
    isTcp = (flagBits & 4) != 0;
    isFullBuffer = (flagBits & 8) != 0;
}

void
SendTimeTag::Print(std::ostream& stream) const
{
    stream << "sent=" << sendTime;
}

} // namespace ns3::fddmimo
