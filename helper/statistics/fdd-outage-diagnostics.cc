// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-outage-diagnostics.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

std::string
OutageDiagnostics::FindRadioCause() const
{
    const bool hasBlockFailures =
        initialTxCount > 0 &&
        (decodedBlockCount == 0 || dropCounts.contains(DropReason::HARQ_EXHAUSTED));
    const double intraCellInterference = sinrTermSums.sameGroup + sinrTermSums.interGroup;
    if ((hasBlockFailures || hasQueuedData) && sinrTermSums.GetSinr() < 1 &&
        std::max(sinrTermSums.otherCell, intraCellInterference) >
            sinrTermSums.thermal + sinrTermSums.relayed &&
        isInRange)
    {
        return Concatenate("interference from ",
                           sinrTermSums.otherCell > intraCellInterference
                               ? "other cells"
                               : "other streams of the serving cell",
                           " is dominant, at a mean SINR of ",
                           std::lround(ToDb(sinrTermSums.GetSinr())),
                           " dB");
    }
    if ((hasBlockFailures || hasQueuedData) && !isInRange)
    {
        return "it is out of range";
    }
    if (hasQueuedData && isInterferenceLimited)
    {
        return "its CQI indicates that interference from other cells prevents transmission";
    }
    if (uplinkTxCount > 0 && uplinkDecodedBlockCount == 0)
    {
        return "no uplink block was decoded, so ARP replies and TCP acknowledgements are lost";
    }
    if (hasBlockFailures)
    {
        return Concatenate("its transport blocks fail to decode, at a mean SINR of ",
                           std::lround(ToDb(sinrTermSums.GetSinr())),
                           " dB");
    }
    if (measuredDecodedBlockCount > 0 && hasApplication &&
        (hasMeasuredDownlinkPacket || hasQueuedData))
    {
        return Concatenate(
            "it decoded ",
            measuredDecodedBlockCount,
            " transport blocks, but no data reached its applications: TCP is waiting for a lost "
            "segment, no packet is complete yet, or the port is closed");
    }
    if (hasQueuedData)
    {
        return initialTxCount == 0
                   ? "it was never scheduled, although it is in range and has queued packets"
                   : Concatenate("it was scheduled for only ",
                                 initialTxCount,
                                 " transport blocks, so its packets are still queued");
    }
    return "";
}

std::string
OutageDiagnostics::DescribeCause() const
{
    if (!isAttached)
    {
        return "it is not attached to the cell";
    }
    std::string cause = FindRadioCause();
    std::string dropDescription;
    for (const auto& [reason, count] : dropCounts)
    {
        dropDescription +=
            Concatenate(dropDescription.empty() ? "its packets were dropped, " : ", ",
                        count,
                        " with reason ",
                        reason);
    }
    cause += (cause.empty() || dropDescription.empty() ? "" : "; ") + dropDescription;
    if (cause.empty() && !hasApplication)
    {
        return "its node has no application, and no socket received data";
    }
    return Concatenate(cause.empty()
                           ? "no packet for its applications reached the sender after the warm-up"
                           : cause,
                       " (mean SNR ",
                       std::lround(ToDb(snr)),
                       " dB)");
}

} // namespace ns3::fddmimo
