// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SEND_TIME_TAG_H
#define FDD_SEND_TIME_TAG_H

#include "ns3/nstime.h"
#include "ns3/tag.h"

namespace ns3::fddmimo
{

/// A byte tag with the time at which a packet left its sender's IP layer.
class SendTimeTag : public Tag
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    TypeId GetInstanceTypeId() const override;
    uint32_t GetSerializedSize() const override;
    void Serialize(TagBuffer buffer) const override;
    void Deserialize(TagBuffer buffer) override;
    void Print(std::ostream& stream) const override;

    Time sendTime;                       ///< Time at which the packet left the sender's IP layer
    uint64_t sequenceNumber{0};          ///< Sequence number of the packet within the simulation
    uint32_t destinationNodeId{NO_NODE}; ///< Destination node if it is tracked; otherwise NO_NODE
    bool isTrackedDatagram{false};  ///< Whether the packet is UDP and its destination is tracked
    uint32_t senderNodeId{NO_NODE}; ///< Sender node if it is tracked; otherwise NO_NODE
    /// Whether the packet is UDP, or TCP with a payload or an initial SYN
    bool hasData{false};
    bool isTcp{false}; ///< Whether the packet is a TCP segment
    /// Whether a full-buffer source created the packet, so that its latency is undefined
    bool isFullBuffer{false};

    static constexpr uint32_t NO_NODE = ~0U; ///< Node ID that denotes an untracked node
};

} // namespace ns3::fddmimo

#endif // FDD_SEND_TIME_TAG_H
