// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-user-mac.h"

#include <ranges>
#include <utility>

namespace ns3::fddmimo
{

UserMac::UserMac(Phy& phy,

                 RlcSender& rlcSender,
                 RlcReceiver& rlcReceiver,
                 const MacComponents& components,
                 uint64_t seed)
    : m_phy(phy),
      m_grantControl(m_connection.grants.GetRxEnd()),

      m_harqReceiver(rlcReceiver, m_connection.downlinkHarq, components.linkControl, seed),
      m_rlcSender(rlcSender),
      m_grantDelaySlots(components.linkControl->GetSettings().grantDelaySlots),
      m_puschSlotOffset(GetPuschSlotOffset(phy.GetFormat().duration))
{
    if (components.hasUplink)
    {
        m_harqSender.emplace(rlcSender, m_connection.uplinkHarq, components.linkControl);
    }
    phy.AddListener(*this, {SlotPhase::REPORT, SlotPhase::SEND, SlotPhase::RECEIVE});
}

void
UserMac::SetRoutes(std::array<LastHop, 2> lastHops)
{
    m_lastHops = std::move(lastHops);
    for (auto&& [hop, reporter] : std::views::zip(m_lastHops, m_reporters))
    {
        reporter.reset();
        if (hop.link)
        {
            reporter.emplace(m_phy, hop.link, hop.components);
        }
    }
    if (m_lastHops[std::to_underlying(Route::RELAYED)].link && !std::exchange(m_hasUsedRelay, true))
    {
        m_phy.AddListener(*this, {SlotPhase::SEND_TO_RELAY});
    }
    m_harqReceiver.ReestablishEntity();
    if (m_harqSender)
    {
        m_harqSender->ReestablishEntity();
    }
}

void
UserMac::RunPhase(SlotPhase phase, uint64_t slot)
{
    if (phase == SlotPhase::REPORT)
    {
        RunReportPhase(slot);
    }
    else if (phase == SlotPhase::SEND_TO_RELAY)
    {
        SendReports();
    }
    else if (phase == SlotPhase::SEND)
    {
        SendReports();
        SendBlock(slot);
    }
    else
    {
        m_harqReceiver.TakeFrames();
        for (auto&& [hop, reporter] : std::views::zip(m_lastHops, m_reporters))
        {
            if (reporter)
            {
                const std::optional<DownlinkDci> dci = hop.control.Receive<DownlinkDci>();
                reporter->MeasureInterference(dci.has_value());
                if (dci)
                {
                    ReceiveDownlink(*dci, hop.link->tracer, slot);
                }
            }
        }
    }
}

std::optional<RadioId>
UserMac::GetCell(SlotPhase phase) const
{
    // A relay's components may belong to another cell. The phase SEND is too short to benefit from
    // threads.
    const auto& [directHop, relayedHop] = m_lastHops;
    return directHop.link && !relayedHop.link && phase != SlotPhase::SEND
               ? std::optional(directHop.link->phyLink.sender)
               : std::nullopt;
}

void
UserMac::SendReports()
{
    const bool isPowerShared =
        m_bufferStatus.bufferedBytes > 0 || (m_reporters[0] && m_reporters[1]);
    for (std::optional<CsiReporter>& reporter : m_reporters)
    {
        m_powerBudget -= reporter ? reporter->SendReport(isPowerShared ? 0.5 : 1) : 0;
    }
}

void
UserMac::SendBlock(uint64_t slot)
{
    const std::optional<UplinkDci> dci = m_grantControl.Receive<UplinkDci>();
    if (const auto block = dci ? m_harqSender.value().SendBlock(dci->grant) : std::nullopt)
    {
        const LastHop& hop = m_lastHops[std::to_underlying(dci->grant.route)];
        m_phy.SendUplink(hop.link->phyLink, dci->frequencyRanges, m_powerBudget, m_transmission);
        hop.control.Send(Pusch{*block, &m_transmission});
        m_pendingBsrs.emplace_back(slot + 1 + m_puschSlotOffset, m_rlcSender.GetUnsentBytes() > 0);
    }
}

void
UserMac::RunReportPhase(uint64_t slot)
{
    if (m_harqSender)
    {
        SendBufferStatusReport(slot);
    }
    for (std::optional<CsiReporter>& reporter : m_reporters)
    {
        if (reporter)
        {
            reporter->RunSlot();
        }
    }
    m_powerBudget = 1;
}

void
UserMac::SendBufferStatusReport(uint64_t slot)
{
    if (!m_isConnected)
    {
        m_harqSender->ResetEntity();
        m_harqReceiver.ResetEntity();
        m_pendingSchedulingRequests.clear();
        m_reportedQueueEnd = 0;
        m_pendingBsrs.clear();
        m_bsrShowsData = false;
    }
    while (slot >= m_puschSlotOffset && m_harqSender->TakeFeedback(slot - m_puschSlotOffset))
    {
        // The base station runs OLLA, so feedback here only frees a process or marks it for
        // retransmission.
    }
    if (m_rlcSender.GetQueuedEnd() > (m_pendingSchedulingRequests.empty()
                                          ? m_reportedQueueEnd
                                          : m_pendingSchedulingRequests.back().second))
    {
        m_pendingSchedulingRequests.emplace_back(slot + m_grantDelaySlots + m_puschSlotOffset,
                                                 m_rlcSender.GetQueuedEnd());
    }
    for (;
         !m_pendingSchedulingRequests.empty() && m_pendingSchedulingRequests.front().first <= slot;
         m_pendingSchedulingRequests.pop_front())
    {
        m_reportedQueueEnd =
            std::max(m_reportedQueueEnd, m_pendingSchedulingRequests.front().second);
    }

    for (; !m_pendingBsrs.empty() && m_pendingBsrs.front().first <= slot; m_pendingBsrs.pop_front())
    {
        m_bsrShowsData = m_pendingBsrs.front().second;
    }

    // RLC holds about one block, and the remaining backlog is queued in upper layers. Grants
    // therefore continue until a buffer status report is zero; only then does new data need a
    // scheduling request.
    const uint64_t sentEnd = m_rlcSender.GetQueuedEnd() - m_rlcSender.GetUnsentBytes();
    const uint64_t requestedBytes = m_reportedQueueEnd - std::min(m_reportedQueueEnd, sentEnd);
    m_bufferStatus.retransmissionResourceElements = m_harqSender->GetRetransmissionSize();
    m_bufferStatus.bufferedBytes =
        m_bsrShowsData || m_bufferStatus.retransmissionResourceElements > 0
            ? m_harqSender->GetDemand()
            : std::min(m_harqSender->GetDemand(), requestedBytes);
    m_bufferStatus.needsSrs =
        m_bufferStatus.bufferedBytes > 0 ||
        (!m_pendingSchedulingRequests.empty() &&
         m_pendingSchedulingRequests.front().first <= slot + m_puschSlotOffset &&
         sentEnd < m_pendingSchedulingRequests.front().second);
    if (m_reporters[0] || m_reporters[1])
    {
        m_grantControl.Send(m_bufferStatus);
    }
}

void
UserMac::ReceiveDownlink(const DownlinkDci& dci, const LinkTracer& tracer, uint64_t slot)
{
    std::span<const LayerReception> receptions = m_phy.ReceiveDownlink(*dci.transmission);
    if (dci.addEarlierErrors)
    {
        m_receptions.assign(receptions.begin(), receptions.end());
        dci.addEarlierErrors(m_receptions);
        receptions = m_receptions;
    }
    tracer.TraceSinr(dci.traceFields, receptions);
    if (dci.block)
    {
        tracer.TraceBlock(MakeBlockRecord(
            m_harqReceiver
                .ReceiveBlock(dci.grant, *dci.block, ComputeWeightedSinrs(receptions), slot),
            Direction::DOWNLINK));
    }
}

} // namespace ns3::fddmimo
