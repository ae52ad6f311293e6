// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-harq.h"

#include "ns3/log.h"

#include <algorithm>
#include <limits>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddHarq");

HarqSender::HarqSender(RlcSender& rlc,
                       const HarqChannel& channel,
                       Ptr<const LinkControl> linkControl)
    : m_rlc(rlc),
      m_channel(channel.GetTxEnd()),
      m_linkControl(linkControl)
{
}

std::optional<HarqFeedback>
HarqSender::TakeFeedback(uint64_t slot)
{
    const std::optional<HarqFeedback> harqFeedback = m_channel.Receive<HarqFeedback>(
        [slot](const HarqFeedback& message) { return message.dueSlot <= slot; });
    if (!harqFeedback)
    {
        return {};
    }
    const auto process =
        std::ranges::find(m_processes, harqFeedback->block.begin, [](const Process& activeProcess) {
            return activeProcess.block.begin;
        });
    process->isRetransmissionPending =
        !harqFeedback->isDecoded &&
        harqFeedback->block.transmissionCount < m_linkControl->GetSettings().maxTransmissions;
    if (!process->isRetransmissionPending)
    {
        m_processes.erase(process);
    }
    return harqFeedback;
}

uint64_t
HarqSender::GetDemand() const
{
    const auto retransmissionIt =
        std::ranges::find_if(m_processes, &Process::isRetransmissionPending);
    if (retransmissionIt != m_processes.end())
    {
        return retransmissionIt->block.end - retransmissionIt->block.begin;
    }
    return m_processes.size() < m_linkControl->GetSettings().harqProcessCount
               ? m_rlc.GetUnsentBytes()
               : 0;
}

double
HarqSender::GetRetransmissionSize() const
{
    const auto retransmissionIt =
        std::ranges::find_if(m_processes, &Process::isRetransmissionPending);
    return retransmissionIt != m_processes.end() ? retransmissionIt->block.resourceElementCount : 0;
}

uint64_t
HarqSender::GetPayloadBytes(uint32_t mcs, double resourceElementCount) const
{
    const auto byteCount =
        static_cast<uint64_t>(resourceElementCount * m_linkControl->GetMcs(mcs).Efficiency() / 8);
    return byteCount - std::min<uint64_t>(byteCount, BLOCK_HEADER_BYTES);
}

std::optional<TransportBlock>
HarqSender::SendBlock(const Grant& grant)
{
    const uint64_t demandBytes = GetDemand();
    auto process = std::ranges::find_if(m_processes, &Process::isRetransmissionPending);
    const bool isNew = process == m_processes.end();

    // Six transmissions give 8 dB of combining gain. If all fail, the channel is far worse than the
    // CSI indicates.
    constexpr uint32_t RESEGMENTATION_THRESHOLD = 6;
    const bool hasExceededThreshold =
        !isNew && process->block.transmissionCount >= RESEGMENTATION_THRESHOLD &&
        process->block.mcs > 0;
    const uint32_t maxMcs =
        hasExceededThreshold ? std::min(grant.mcs, process->block.mcs / 2) : grant.mcs;
    if (isNew || hasExceededThreshold || process->block.transmissionCount == 0 ||
        (2 * process->block.transmissionCount >= m_linkControl->GetSettings().maxTransmissions &&
         GetPayloadBytes(grant.mcs, grant.resourceElementCount) < demandBytes))
    {
        if (GetPayloadBytes(maxMcs, grant.resourceElementCount) == 0)
        {
            return std::nullopt;
        }
        uint32_t mcs = maxMcs;
        while (mcs > 0 && GetPayloadBytes(mcs - 1, grant.resourceElementCount) >= demandBytes)
        {
            --mcs;
        }
        const uint64_t byteCount =
            std::min(GetPayloadBytes(mcs, grant.resourceElementCount), demandBytes);
        RlcFrames frames;
        const uint64_t begin =
            isNew ? m_rlc.DequeueSegment(byteCount, frames) : process->block.begin;
        if (!frames.empty())
        {
            m_channel.Send(std::move(frames));
        }
        if (isNew || byteCount < demandBytes)
        {
            process = m_processes.insert(process, Process{});
        }
        if (!isNew && byteCount < demandBytes)
        {
            process[1].block = {begin + byteCount,
                                begin + demandBytes,
                                0,
                                grant.resourceElementCount *
                                    static_cast<double>(demandBytes - byteCount) /
                                    static_cast<double>(byteCount)};
        }
        process->block = {begin, begin + byteCount, mcs, grant.resourceElementCount};
    }
    process->isRetransmissionPending = false;
    ++process->block.transmissionCount;
    return process->block;
}

void
HarqSender::ResetEntity()
{
    ReestablishEntity();
    m_processes.clear();
    m_rlc.ResetStream();
}

void
HarqSender::ReestablishEntity()
{
    while (TakeFeedback(std::numeric_limits<uint64_t>::max()))
    {
        // Each feedback frees its process or marks it for retransmission.
    }
    for (Process& process : m_processes)
    {
        process.isRetransmissionPending = true;
        process.block.transmissionCount = 0;
    }
}

HarqReceiver::HarqReceiver(RlcReceiver& rlc,
                           const HarqChannel& channel,
                           Ptr<const LinkControl> linkControl,
                           uint64_t seed)
    : m_rlc(rlc),
      m_channel(channel.GetRxEnd()),
      m_linkControl(linkControl),
      m_random(seed)
{
}

void
HarqReceiver::TakeFrames()
{
    while (std::optional<RlcFrames> frames = m_channel.Receive<RlcFrames>())
    {
        m_rlc.AddPendingFrames(*frames);
    }
}

HarqFeedback
HarqReceiver::ReceiveBlock(const Grant& grant,
                           const TransportBlock& block,
                           std::span<const WeightedSinr> sinrs,
                           uint64_t slot)
{
    TakeFrames();
    const LinkControl::Settings& settings = m_linkControl->GetSettings();

    const Mcs& mcs = m_linkControl->GetMcs(block.mcs);
    double sinr = m_linkControl->GetErrorModel().GetEffectiveSinr(sinrs, mcs);
    if (block.transmissionCount > 1)
    {
        // A smaller grant retransmits a subset of the block's symbols, and a larger grant
        // retransmits some symbols twice.
        const double accumulatedSinr = m_softBuffers.at(block.begin);
        const double sizeRatio = grant.resourceElementCount / block.resourceElementCount;
        const std::array<WeightedSinr, 2> weightedSinrs{
            {{accumulatedSinr + sinr, sizeRatio}, {accumulatedSinr, 1 - sizeRatio}}};
        sinr = sizeRatio >= 1 ? accumulatedSinr + sizeRatio * sinr
                              : m_linkControl->GetErrorModel().GetEffectiveSinr(weightedSinrs, mcs);
    }
    const bool isDecoded =
        m_random.Uniform() >= m_linkControl->GetErrorModel().GetCheckedProbability(
                                  sinr,
                                  mcs,
                                  block.resourceElementCount * mcs.Efficiency());
    NS_LOG_LOGIC("slot " << slot << ": transmission " << block.transmissionCount << " of radio "
                         << grant.userRadio << "'s block at MCS " << block.mcs
                         << (isDecoded ? " is decoded" : " fails") << " at a summed SINR of "
                         << sinr);
    if (isDecoded || block.transmissionCount == settings.maxTransmissions)
    {
        m_softBuffers.erase(block.begin);
        m_rlc.CompleteRange(block.begin, block.end, isDecoded);
    }
    else
    {
        m_softBuffers[block.begin] = sinr;
    }
    const HarqFeedback harqFeedback{grant,
                                    block,
                                    isDecoded,
                                    slot + uint64_t{grant.CountHops()} * settings.ackDelaySlots};
    m_channel.Send(harqFeedback);
    return harqFeedback;
}

void
HarqReceiver::ResetEntity()
{
    m_softBuffers.clear();
    m_rlc.ResetStream();
}

BlockRecord
MakeBlockRecord(const HarqFeedback& harqFeedback, Direction direction)
{
    const TransportBlock& block = harqFeedback.block;
    return {0,
            direction,
            block.mcs,
            static_cast<uint32_t>(block.end - block.begin),
            block.transmissionCount,
            harqFeedback.isDecoded,
            harqFeedback.grant.layerCount};
}

} // namespace ns3::fddmimo
