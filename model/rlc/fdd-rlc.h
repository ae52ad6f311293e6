// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RLC_H
#define FDD_RLC_H

#include "ns3/mac48-address.h"
#include "ns3/packet.h"

#include <list>
#include <optional>
#include <vector>

namespace ns3::fddmimo
{

/// A packet with its link-layer header.
struct Frame
{
    Ptr<const Packet> packet; ///< The packet, with its tags and UID
    Mac48Address source;      ///< Address of the original sender, which may be behind a bridge
    Mac48Address destination; ///< Address of the final receiver, or a group address
    uint16_t protocol{0};     ///< EtherType
};

constexpr uint32_t FRAME_HEADER_BYTES = 16; ///< Size of the addresses, EtherType and length

/**
 * A frame with its byte offsets in a link's stream. It is passed with the block that contains its
 * last byte.
 */
struct RlcFrame
{
    /// The delivery status of a frame.
    enum DeliveryStatus : uint8_t
    {
        PENDING,   ///< Delivery is not complete
        DELIVERED, ///< All bytes were decoded
        LOST,      ///< HARQ discarded some bytes after MaxTransmissions
        DISCARDED, ///< The user left the cell
    };

    Frame frame;                    ///< Packet and link-layer header
    uint64_t begin;                 ///< Offset of the first byte
    uint64_t end;                   ///< Offset one past the last byte
    DeliveryStatus status{PENDING}; ///< Current delivery status
};

/**
 * A list of frames. Frames are spliced and never copied, because cells on different threads may
 * share a packet.
 */
using RlcFrames = std::list<RlcFrame>;

/// The ordered frames of one RLC entity. The device removes those that are no longer pending.
class RlcBuffer
{
  public:
    /// @return The number of frames in the buffer.
    size_t GetFrameCount() const
    {
        return m_frames.size();
    }

    /**
     * Remove the oldest frame if it is no longer pending.
     * @return That frame, if any.
     */
    std::optional<RlcFrame> TakeCompletedFrame();

  protected:
    /// Mark all pending frames as discarded.
    void DiscardPendingFrames();

    RlcFrames m_frames; ///< Frames in order; completed frames precede pending ones
};

/// The RLC sender. It concatenates frames into a byte stream, which is segmented into blocks.
class RlcSender : public RlcBuffer
{
  public:
    /// Add a frame to the stream.
    void EnqueueFrame(Frame frame);

    /// @return The number of bytes not yet assigned to a block.
    uint64_t GetUnsentBytes() const
    {
        return m_queuedEnd - m_sentEnd;
    }

    /// @return The bytes that have been enqueued in this stream.
    uint64_t GetQueuedEnd() const
    {
        return m_queuedEnd;
    }

    /**
     * Dequeue `byteCount` bytes, and move the frames that end in them to `frames`.
     * @return The offset of the first byte.
     */
    uint64_t DequeueSegment(uint64_t byteCount, RlcFrames& frames);

    /// Discard all frames, and start a new stream.
    void ResetStream();

    /// @return The number of bytes dequeued or discarded since the last call.
    uint64_t TakeDequeuedBytes();

  private:
    uint64_t m_queuedEnd{0};     ///< Offset one past the last enqueued byte
    uint64_t m_sentEnd{0};       ///< Offset one past the last dequeued byte
    uint64_t m_dequeuedBytes{0}; ///< Bytes dequeued or discarded since TakeDequeuedBytes()
};

/// The RLC receiver. It delivers complete frames, exactly once and in order.
class RlcReceiver : public RlcBuffer
{
  public:
    /// Take ownership of the `frames` of a block that is in flight and not yet decoded.
    void AddPendingFrames(RlcFrames& frames);

    /// Record that HARQ has decoded or discarded the bytes from `begin` up to `end`.
    void CompleteRange(uint64_t begin, uint64_t end, bool isDecoded);

    /// Discard all frames, and start a new stream.
    void ResetStream();

  private:
    /// A byte range that HARQ has completed.
    struct ByteRange
    {
        uint64_t begin; ///< Offset of the first byte
        uint64_t end;   ///< Offset one past the last byte
        bool isDecoded; ///< True if HARQ decoded the range; false if it discarded it
    };

    std::vector<ByteRange> m_outOfOrderRanges; ///< Completed ranges that follow a gap in the stream
    uint64_t m_completedEnd{0}; ///< Offset of the first byte that HARQ has not completed
    uint64_t m_lostEnd{0};      ///< End offset of the last discarded range before `m_completedEnd`
};

} // namespace ns3::fddmimo

#endif // FDD_RLC_H
