// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-hop-beamformer.h"

#include "fdd-two-hop.h"

#include "ns3/simulator.h"

namespace ns3::fddmimo
{

HopBeamformer::HopBeamformer(CsiCollector& collector,
                             CsiComponents components,

                             Time refreshPeriod,
                             uint64_t seed)
    : m_collector(collector),
      m_components(std::move(components)),

      m_refreshPeriod(refreshPeriod),
      m_seed(seed)
{
    m_plan.dimensions = {1};
}

void
HopBeamformer::UpdatePlan(uint64_t slot)
{
    m_collector.ApplySettingsChange();
    m_covariances.resize(m_collector.GetTrackers().size());
    m_plan.groupIndices.resize(m_covariances.size());
    m_plan.statisticalGains.resize(m_covariances.size());
    const bool isRefreshDue = Simulator::Now() >= m_nextRefreshTime;
    m_nextRefreshTime = isRefreshDue ? Simulator::Now() + m_refreshPeriod : m_nextRefreshTime;
    const ReportSettings& settings = *m_components.reportSettings;
    m_plan.pilotResourceElements = 0;
    for (uint32_t linkIndex = 0; linkIndex < m_covariances.size(); ++linkIndex)
    {
        CsiTracker& tracker = m_collector.GetTrackers()[linkIndex];
        if (!tracker.IsConnected())
        {
            tracker.StopReporting();
            continue;
        }
        if (isRefreshDue || !tracker.GetConfiguration())
        {
            ReconfigureIfChanged(linkIndex, slot);
        }
        const double pilotCount =
            settings.pilotCount > 0 ? settings.pilotCount : tracker.GetPhyLink().txAntennaCount;
        m_plan.pilotResourceElements +=
            m_components.feedback->SendsReports() && !m_components.feedback->IsInstantaneous()
                ? pilotCount * tracker.GetConfiguration()->pilotResourceElementCount
                : 0;
    }
}

void
HopBeamformer::ReconfigureIfChanged(uint32_t linkIndex, uint64_t slot)
{
    CsiTracker& tracker = m_collector.GetTrackers()[linkIndex];
    const PhyLink& phyLink = tracker.GetPhyLink();
    const ComplexMatrix covariance =
        ComputeOuterProduct(*tracker.GetSounding().GetStatistics(slot).covariance);
    ComplexMatrix& previousCovariance = m_covariances[linkIndex];
    if (tracker.GetConfiguration() &&
        (covariance - previousCovariance).norm() < previousCovariance.norm() / 3)
    {
        return;
    }
    previousCovariance = covariance;
    const HopSetup setup{phyLink.txAntennaCount,
                         phyLink.rxAntennaCount,
                         m_components.reportSettings->pilotCount};
    FeedbackContext context = setup.MakeContext(covariance, 0, m_components.feedback->IsIdeal());
    context.commonSeed = context.linkSeed = DeriveSeed(m_seed, phyLink.id);
    context.hasDownstream = tracker.EndsAtRelay();
    context.subbands = phyLink.subbandCount;
    m_plan.statisticalGains[linkIndex] = ComputeDominantBeam(nullptr, context, m_beam);
    const auto ports =
        context.pilots.size() > 0 ? std::make_shared<ComplexMatrix>(context.pilots) : nullptr;
    tracker.SetConfiguration(
        {std::move(context),
         ports,
         1.0 * m_components.reportSettings->pilotSymbols * phyLink.subbandCount});
}

void
HopBeamformer::PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                            uint32_t subband,
                            std::vector<double>& sinrs)
{
    CsiTracker& tracker = m_collector.GetTrackers()[scheduledLinks.front().linkIndex];
    const FeedbackContext& context = tracker.GetConfiguration()->context;
    const UserCsi csi = tracker.GetCsi();

    // With H = rho H_old + sqrt(1 - rho^2) innovation, the gain tends to the beam's mean gain.
    double gain = ComputeDominantBeam(csi.estimate, context, m_beam, subband);
    if (const double squaredCorrelation = csi.correlation * csi.correlation; squaredCorrelation < 1)
    {
        gain = std::lerp(context.receiveAntennas * context.statistics->GetBeamPower(m_beam),
                         gain,
                         squaredCorrelation);
    }
    sinrs.assign(1, gain * csi.GetSinr(subband));
}

void
HopBeamformer::ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                            uint32_t subband,
                            Transmission::Allocation& allocation,
                            std::vector<double>& sinrs)
{
    PredictSinrs(scheduledLinks, subband, sinrs);
    allocation.beams = m_beam;
}

bool
HopBeamformer::RecordUse(uint32_t linkIndex)
{
    CsiTracker& tracker = m_collector.GetTrackers()[linkIndex];
    tracker.TraceUsedCsiAccuracy(nullptr, tracker.GetCsi());
    return true;
}

} // namespace ns3::fddmimo
