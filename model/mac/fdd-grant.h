// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_GRANT_H
#define FDD_GRANT_H

#include "ns3/fdd-radio.h"

namespace ns3::fddmimo
{

/// The route between a base station and a user.
enum class Route : uint8_t
{
    DIRECT,  ///< One hop, without a relay
    RELAYED, ///< Two hops, through the user's relay
};

/// The resources of one transport block, as signalled in the DCI.
struct Grant
{
    RadioId userRadio{0}; ///< Radio ID of the user, which identifies it in all cells of the medium
    Route route{Route::DIRECT}; ///< Route of the block
    /// Layers on each resource block; the Transmission specifies the resource blocks
    uint32_t layerCount{1};
    double resourceElementCount{0}; ///< Data resource elements, summed over layers
    uint32_t mcs{0};                ///< Index of the highest MCS that the expected SINR supports
    /// Whether the expected SINR meets the target BLER at the lowest MCS
    bool meetsTargetBler{false};

    /// @return The number of hops that the block, or its acknowledgement, traverses.
    uint32_t CountHops() const
    {
        return route == Route::RELAYED ? 2 : 1;
    }
};

constexpr uint32_t BLOCK_HEADER_BYTES = 5; ///< Size of the sequence number and CRC
/// Minimum data resource elements in a slot: 10 bytes at the lowest MCS
constexpr uint32_t MIN_BLOCK_RESOURCE_ELEMENTS = 512;

/// One transmission of a transport block. The offset `begin` identifies its HARQ process.
struct TransportBlock
{
    uint64_t begin{0};              ///< Offset of the first byte in the link's byte stream
    uint64_t end{0};                ///< Offset one past the last byte
    uint32_t mcs{0};                ///< MCS index
    double resourceElementCount{0}; ///< Data resource elements of the initial transmission
    /// Number of transmissions including this one; 1 for the initial transmission
    uint32_t transmissionCount{0};
};

/// The ACK or NACK of a transmission.
struct HarqFeedback
{
    Grant grant;          ///< Grant of the transmission
    TransportBlock block; ///< Transmitted block
    bool isDecoded;   ///< Whether decoding succeeded, after combining with earlier transmissions
    uint64_t dueSlot; ///< Slot in which the feedback reaches the sender
};

} // namespace ns3::fddmimo

#endif // FDD_GRANT_H
