// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MAC_MESSAGES_H
#define FDD_MAC_MESSAGES_H

#include "fdd-harq.h"

#include "ns3/fdd-transmission.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace ns3::fddmimo
{

/**
 * Get K2, the number of slots from an uplink grant to its PUSCH.
 *
 * The PDCCH ends after 2 OFDM symbols, and a user of capability 1 then needs N2 symbols (TS 38.214,
 * Table 6.4-1).
 *
 * @param slotDuration Selects the nearest numerology, from 15 to 120 kHz.
 * @return 1, 1, 2 or 3, for numerology 0 to 3.
 */
inline uint32_t
GetPuschSlotOffset(Time slotDuration)
{
    constexpr std::array<uint32_t, 4> N2{10, 12, 23, 36};
    const double numerology = std::round(-std::log2(1e3 * slotDuration.GetSeconds()));
    return (2 + N2.at(static_cast<size_t>(std::clamp(numerology, 0.0, 3.0))) + 13) / 14;
}

/// Downlink control information that schedules a PDSCH. Its references are valid for one slot.
struct DownlinkDci
{
    Grant grant;                         ///< Resources and MCS
    std::optional<TransportBlock> block; ///< Transport block; empty for padding
    const Transmission* transmission;    ///< Transmission that contains the PDSCH
    /// Indices of the allocations of `transmission` that contain the PDSCH
    std::span<const uint32_t> allocationIndices;
    /// The fields of the trace Sinr that the senders determine: the group and the CSI ages
    StreamRecord traceFields;
    /// If set, adds the errors of an earlier hop to the receptions of the last hop
    std::function<void(std::span<LayerReception>)> addEarlierErrors{};
};

/// Downlink control information that schedules a PUSCH.
struct UplinkDci
{
    Grant grant; ///< Resources and MCS
    /// Ranges on which the user transmits; adjacent and in ascending order
    std::vector<BandPart> frequencyRanges;
};

/// A transport block on the uplink. Its transmission is valid for one slot.
struct Pusch
{
    TransportBlock block;             ///< Transport block
    const Transmission* transmission; ///< Transmission that contains the block
    /// Upper limit on the block's linear SINR, from an earlier hop
    double maxSinr{std::numeric_limits<double>::infinity()};
};

/// The uplink demand of a user, as known to the base station K2 slots earlier.
struct BufferStatusReport
{
    uint64_t bufferedBytes{0};                ///< Reported bytes of HarqSender::GetDemand()
    double retransmissionResourceElements{0}; ///< Size of the pending retransmission, or 0
    bool needsSrs{false}; ///< Whether the user has reported data for a PUSCH within K2 slots
};

/// The channel for one user's blocks on one hop. Its tx end is nearer to the base station.
using HopControl = ControlChannel<Messages<DownlinkDci>, Messages<Pusch>>;

/// The channel for uplink scheduling, from a base station (tx end) to a user on any route.
using GrantControl = ControlChannel<Messages<UplinkDci>, Messages<BufferStatusReport>>;

/// The channels between a user and the network that persist across handovers.
struct Connection
{
    GrantControl grants;      ///< Uplink grants and buffer status reports
    HarqChannel downlinkHarq; ///< HARQ channel of the blocks to the user
    HarqChannel uplinkHarq;   ///< HARQ channel of the blocks from the user
};

} // namespace ns3::fddmimo

#endif // FDD_MAC_MESSAGES_H
