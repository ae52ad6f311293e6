// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_OUTAGE_DIAGNOSTICS_H
#define FDD_OUTAGE_DIAGNOSTICS_H

#include "ns3/fdd-records.h"

#include <array>
#include <map>
#include <string>

namespace ns3::fddmimo
{

/// The measurements of one user from which the cause of an outage is determined.
struct OutageDiagnostics
{
    bool hasApplication{false};    ///< Whether the user's node has an application
    SinrTerms sinrTermSums;        ///< SINR terms, summed over the user's streams
    uint64_t initialTxCount{0};    ///< Number of initial downlink transmissions
    uint64_t decodedBlockCount{0}; ///< Number of downlink blocks decoded at any HARQ transmission
    uint64_t measuredDecodedBlockCount{0}; ///< Number of downlink blocks decoded after the warm-up
    uint64_t uplinkTxCount{0};             ///< Number of uplink transmissions
    uint64_t uplinkDecodedBlockCount{0};   ///< Number of decoded uplink blocks
    /// Number of dropped downlink packets for each reason
    std::map<DropReason, uint64_t> dropCounts;

    /// Whether any data, excluding acknowledgements, was sent to the user
    bool hasDownlinkData{false};
    bool hasUplinkData{false}; ///< Whether the user has sent any data
    /// Whether a packet was sent to the user after the warm-up
    bool hasMeasuredDownlinkPacket{false};
    /// Whether any TCP data was sent, indexed by Direction.
    std::array<bool, 2> hasTcpData{};
    bool isTcpRetransmissionPending{false}; ///< Whether a segment was lost since TCP last sent data
    bool isAttached{true};     ///< Whether the user was attached at the last state sample
    bool hasQueuedData{false}; ///< Whether downlink data was queued at the last state sample
    /// Whether single-user transmission was feasible at the last state sample
    bool isInRange{true};
    /// Whether the reported interference makes single-user transmission infeasible
    bool isInterferenceLimited{false};
    double snr{0}; ///< Mean linear SNR at the last state sample

    /// @return A description of why the user received no data.
    std::string DescribeCause() const;

  private:
    /// @return The radio-level cause of the outage, or an empty string if there is none.
    std::string FindRadioCause() const;
};

} // namespace ns3::fddmimo

#endif // FDD_OUTAGE_DIAGNOSTICS_H
