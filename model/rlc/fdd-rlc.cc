// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rlc.h"

#include <algorithm>
#include <utility>

namespace ns3::fddmimo
{

std::optional<RlcFrame>
RlcBuffer::TakeCompletedFrame()
{
    std::optional<RlcFrame> completedFrame;
    if (!m_frames.empty() && m_frames.front().status != RlcFrame::PENDING)
    {
        completedFrame = std::move(m_frames.front());
        m_frames.pop_front();
    }
    return completedFrame;
}

void
RlcBuffer::DiscardPendingFrames()
{
    for (RlcFrame& frame : m_frames)
    {
        frame.status = frame.status == RlcFrame::PENDING ? RlcFrame::DISCARDED : frame.status;
    }
}

void
RlcSender::EnqueueFrame(Frame frame)
{
    const uint64_t begin = m_queuedEnd;
    m_queuedEnd += FRAME_HEADER_BYTES + frame.packet->GetSize();
    m_frames.push_back({std::move(frame), begin, m_queuedEnd});
}

uint64_t
RlcSender::DequeueSegment(uint64_t byteCount, RlcFrames& frames)
{
    m_dequeuedBytes += byteCount;
    while (!m_frames.empty() && m_frames.front().end <= m_sentEnd + byteCount)
    {
        frames.splice(frames.end(), m_frames, m_frames.begin());
    }
    return std::exchange(m_sentEnd, m_sentEnd + byteCount);
}

void
RlcSender::ResetStream()
{
    DiscardPendingFrames();
    m_dequeuedBytes += GetUnsentBytes();
    m_queuedEnd = m_sentEnd = 0;
}

uint64_t
RlcSender::TakeDequeuedBytes()
{
    return std::exchange(m_dequeuedBytes, 0);
}

void
RlcReceiver::AddPendingFrames(RlcFrames& frames)
{
    m_frames.splice(m_frames.end(), frames);
}

void
RlcReceiver::CompleteRange(uint64_t begin, uint64_t end, bool isDecoded)
{
    m_outOfOrderRanges.insert(
        std::ranges::upper_bound(m_outOfOrderRanges, begin, {}, &ByteRange::begin),
        {begin, end, isDecoded});
    auto frame = std::ranges::find(m_frames, RlcFrame::PENDING, &RlcFrame::status);
    auto range = m_outOfOrderRanges.begin();
    for (; range != m_outOfOrderRanges.end() && range->begin == m_completedEnd; ++range)
    {
        m_completedEnd = range->end;
        m_lostEnd = range->isDecoded ? m_lostEnd : range->end;
        for (; frame != m_frames.end() && frame->end <= m_completedEnd; ++frame)
        {
            frame->status = frame->begin < m_lostEnd ? RlcFrame::LOST : RlcFrame::DELIVERED;
        }
    }
    m_outOfOrderRanges.erase(m_outOfOrderRanges.begin(), range);
}

void
RlcReceiver::ResetStream()
{
    DiscardPendingFrames();
    m_outOfOrderRanges.clear();
    m_completedEnd = m_lostEnd = 0;
}

} // namespace ns3::fddmimo
