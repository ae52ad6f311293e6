// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-csi-collector.h"

#include "fdd-signalling.h"

#include "ns3/fdd-require.h"
#include "ns3/simulator.h"

#include <memory>

namespace ns3::fddmimo
{

CsiCollector::CsiCollector(Phy& phy, const CsiComponents& components, uint64_t seed)
    : m_phy(phy),
      m_components(components),
      m_seed(seed),
      m_format(phy.GetFormat()),
      m_settings(components.reportSettings)
{
}

uint32_t
CsiCollector::AddLink(std::shared_ptr<CsiLink> link)
{
    PhyLink& phyLink = link->phyLink;
    phyLink.precoderCount = m_hasPrgEstimates ? phyLink.prgCount : phyLink.subbandCount;
    const uint64_t seed = DeriveSeed(m_seed, phyLink.id);
    const auto reusableIt = std::ranges::find_if(m_freeIndices, [this](uint32_t index) {
        return !m_trackers[index].HasReportsInFlight();
    });
    if (reusableIt == m_freeIndices.end())
    {
        m_trackers.emplace_back(m_phy, std::move(link), m_components, seed);
        return m_trackers.size() - 1;
    }
    const uint32_t index = *reusableIt;
    m_freeIndices.erase(reusableIt);
    std::destroy_at(&m_trackers[index]);
    std::construct_at(&m_trackers[index], m_phy, std::move(link), m_components, seed);
    return index;
}

void
CsiCollector::RemoveLink(uint32_t index)
{
    CsiTracker& tracker = m_trackers[index];
    tracker.SetConnected(false);
    tracker.StopReporting();
    tracker.ReceiveReports();
    tracker.ReceiveReportRequest();
    std::erase(m_pendingRequests, index);
    m_freeIndices.push_back(index);
}

bool
CsiCollector::ApplySettingsChange()
{
    if (m_appliedRevision == m_settings->GetRevision())
    {
        return false;
    }
    m_appliedRevision = m_settings->GetRevision();
    Require(m_settings->period >= m_format.duration,
            "ReportSettings::Period (period) is ",
            m_settings->period.GetSeconds() * 1e3,
            " ms, but must be at least a slot of ",
            m_format.duration.GetSeconds() * 1e3,
            " ms");
    std::ranges::for_each(m_trackers, &CsiTracker::StopReporting);
    RestartCsiRsTimer();
    return true;
}

void
CsiCollector::RestartCsiRsTimer()
{
    const Time slotDuration = m_format.duration;
    m_nextCsiRsTime =
        Simulator::Now() +
        Rem(slotDuration - Rem(m_components.GetReportDelay(), slotDuration), slotDuration);
}

void
CsiCollector::ProcessSlotSignalling(uint64_t slot)
{
    m_signallingResourceElementCount = 0;
    for (CsiTracker& tracker : m_trackers)
    {
        m_signallingResourceElementCount += tracker.SignalStatistics(
            std::max(MAX_SIGNALLING_FRACTION * m_format.usableResourceElements -
                         m_signallingResourceElementCount,
                     0.0));
    }
    const bool isSrsSlot = DopplerEstimator::IsSoundingSlot(slot);
    std::optional<Time> csiRsTime;
    if (m_nextCsiRsTime < Simulator::Now() + m_format.duration)
    {
        csiRsTime = std::exchange(m_nextCsiRsTime,
                                  m_nextCsiRsTime + (m_components.feedback->IsInstantaneous()
                                                         ? m_format.duration
                                                         : m_settings->period));
    }
    if (!isSrsSlot && !csiRsTime)
    {
        return;
    }
    for (CsiTracker& tracker : m_trackers)
    {
        if (csiRsTime && tracker.GetConfiguration() && !tracker.IsAwaitingStatistics())
        {
            tracker.SendCsiRequest(*csiRsTime);
        }
        if (isSrsSlot && tracker.GetConfiguration())
        {
            tracker.GetSounding().ReceiveSounding(slot);
        }
    }
}

double
CsiCollector::GrantReportResources(BandEdge edge)
{
    for (uint32_t linkIndex = 0; linkIndex < m_trackers.size(); ++linkIndex)
    {
        if (m_trackers[linkIndex].ReceiveReportRequest())
        {
            m_pendingRequests.push_back(linkIndex);
        }
    }
    double grantedFraction = 0;
    for (; !m_pendingRequests.empty(); m_pendingRequests.pop_front())
    {
        CsiTracker& tracker = m_trackers[m_pendingRequests.front()];
        const double totalFraction = grantedFraction + tracker.GetRequestedFraction();
        if (totalFraction > 0.5)
        {
            break;
        }
        tracker.SendReportGrant(edge == BandEdge::LOWER ? totalFraction : 1 - grantedFraction);
        grantedFraction = totalFraction;
    }
    return grantedFraction;
}

double
CsiCollector::SumReportFractions() const
{
    double bandFraction = 0;
    for (const CsiTracker& tracker : m_trackers)
    {
        bandFraction += tracker.GetStatus().reportBandFraction;
    }
    return bandFraction;
}

void
CsiCollector::CollectReports()
{
    for (CsiTracker& tracker : m_trackers)
    {
        tracker.ReceiveReports();
        tracker.DeliverReports();
    }
}

} // namespace ns3::fddmimo
