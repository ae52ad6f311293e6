// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HARQ_H
#define FDD_HARQ_H

#include "fdd-grant.h"
#include "fdd-link-control.h"

#include "ns3/fdd-control-channel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-records.h"
#include "ns3/fdd-rlc.h"

#include <map>

namespace ns3::fddmimo
{

/**
 * The channel from a HarqSender to its HarqReceiver. It carries the frames that end in each new
 * block, and returns the ACKs and NACKs.
 */
using HarqChannel = ControlChannel<Messages<RlcFrames>, Messages<HarqFeedback>>;

/// The HARQ sender. It segments the RLC byte stream into blocks and retransmits blocks that fail.
class HarqSender
{
  public:
    /// `rlc` must outlive this object.
    HarqSender(RlcSender& rlc, const HarqChannel& channel, Ptr<const LinkControl> linkControl);

    /**
     * Process the next ACK or NACK that is due by `slot`.
     * @return That feedback, if any.
     */
    std::optional<HarqFeedback> TakeFeedback(uint64_t slot);

    /// @return The number of bytes available for the next block; 0 without data or a free process.
    uint64_t GetDemand() const;

    /**
     * @return The resource element count of the oldest pending retransmission, or 0 if there is
     *     none.
     */
    double GetRetransmissionSize() const;

    /**
     * Send the oldest pending retransmission, or otherwise a new block. GetDemand() must be
     * positive.
     *
     * A new block uses the grant's MCS, or a lower one if that still empties the queue. A block
     * that has used half of its transmissions and exceeds the grant's capacity is resegmented. A
     * block that has failed six times is resegmented with at most half its MCS index.
     *
     * @return The block; empty if the grant is too small for one byte.
     */
    std::optional<TransportBlock> SendBlock(const Grant& grant);

    /// Drop all processes, and reset RLC.
    void ResetEntity();

    /**
     * Re-establish HARQ in another cell. The receiver's status report acknowledges the decoded
     * blocks, and all other blocks are marked for resegmentation.
     */
    void ReestablishEntity();

  private:
    /// @return The payload size in bytes of a block with `mcs` on `resourceElementCount` elements.
    uint64_t GetPayloadBytes(uint32_t mcs, double resourceElementCount) const;

    /// A HARQ process: a block that is neither acknowledged nor discarded.
    struct Process
    {
        TransportBlock block;                ///< The block as last transmitted
        bool isRetransmissionPending{false}; ///< Whether the block awaits retransmission
    };

    RlcSender& m_rlc;                     ///< RLC entity that supplies the bytes
    HarqChannel::TxEnd m_channel;         ///< Channel to the receiver
    Ptr<const LinkControl> m_linkControl; ///< HARQ settings and MCS table
    std::vector<Process> m_processes;     ///< Active processes, in order of byte offset
};

/// The HARQ receiver. It sums the SINRs of a block's transmissions (Chase combining).
class HarqReceiver
{
  public:
    /// `rlc` must outlive this object. `seed` seeds the block errors.
    HarqReceiver(RlcReceiver& rlc,
                 const HarqChannel& channel,
                 Ptr<const LinkControl> linkControl,
                 uint64_t seed);

    /// Pass to RLC the frames of a block sent in this slot, even if the block arrives later.
    void TakeFrames();

    /**
     * Attempt to decode `block`, received on `grant` with `sinrs`.
     * @return The HARQ feedback that is sent.
     */
    HarqFeedback ReceiveBlock(const Grant& grant,
                              const TransportBlock& block,
                              std::span<const WeightedSinr> sinrs,
                              uint64_t slot);

    /// Drop all soft buffers, and reset RLC.
    void ResetEntity();

    /// Re-establish HARQ in another cell, discarding the soft buffers.
    void ReestablishEntity()
    {
        m_softBuffers.clear();
    }

  private:
    RlcReceiver& m_rlc;                   ///< RLC entity that receives the bytes
    HarqChannel::RxEnd m_channel;         ///< Channel from the sender
    Ptr<const LinkControl> m_linkControl; ///< HARQ settings and error model
    Random m_random;                      ///< Generator of the block errors
    /// Accumulated linear SINR of each failed block, keyed by its first byte offset
    std::map<uint64_t, double> m_softBuffers;
};

/// @return The record of the trace Block for `harqFeedback`, with the user index left at 0.
BlockRecord MakeBlockRecord(const HarqFeedback& harqFeedback, Direction direction);

} // namespace ns3::fddmimo

#endif // FDD_HARQ_H
