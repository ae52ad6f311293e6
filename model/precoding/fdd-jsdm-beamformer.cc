// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-jsdm-beamformer.h"

#include "fdd-design-update.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-signalling.h"
#include "ns3/fdd-workers.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <numeric>
#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddJsdmBeamformer");

JsdmBeamformer::JsdmBeamformer(CsiCollector& collector, Settings settings, uint64_t seed)
    : m_collector(collector),
      m_settings(std::move(settings)),
      m_random(seed),
      m_seed(m_random.Bits())
{
    if (m_settings.csi.feedback->ServesPrgs())
    {
        collector.EnablePrgEstimates();
    }
}

void
JsdmBeamformer::UpdatePlan(uint64_t slot)
{
    m_slot = slot;
    if (m_collector.ApplySettingsChange())
    {
        m_design = {};
        m_job.reset();
    }

    bool hasNewUser = false;
    bool hasRemovedUser = false;
    auto&& trackers = m_collector.GetTrackers();
    const bool hasNewLink = m_design.users.size() != trackers.size();
    m_design.users.resize(trackers.size());
    for (size_t linkIndex = 0; linkIndex < trackers.size(); ++linkIndex)
    {
        CsiTracker& tracker = trackers[linkIndex];
        if (m_design.users[linkIndex].portStatistics &&
            !(tracker.IsConnected() && tracker.GetConfiguration()))
        {
            tracker.StopReporting();
            m_design.users[linkIndex] = {};
            hasRemovedUser = true;
        }
        hasNewUser |= tracker.IsConnected() && !m_design.users[linkIndex].portStatistics;
    }
    m_plan.groupIndices.resize(trackers.size());
    m_plan.statisticalGains.resize(trackers.size());

    // Delay the next check until the signalling of statistics has used at most 3% of the elapsed
    // time.
    const SlotFormat& format = trackers.empty() ? SlotFormat() : trackers[0].GetFormat();
    if (const double signalledResourceElements = m_collector.GetSignallingResourceElementCount();
        signalledResourceElements > 0)
    {
        m_earliestRefreshTime =
            Max(m_earliestRefreshTime, Simulator::Now()) +
            format.duration * (signalledResourceElements / format.resourceElementCount /
                               MEAN_SIGNALLING_FRACTION);
    }
    // The first Doppler estimates are available after one SRS cycle.
    const bool isRefreshDue = Simulator::Now() >= Max(m_nextRefreshTime, m_earliestRefreshTime) ||
                              slot == DopplerEstimator::LAGS.back() + 1;
    constexpr uint64_t REPORT_CHECK_SLOTS = 100;
    if (hasNewLink || hasNewUser || hasRemovedUser)
    {
        m_job.reset();
    }
    if (hasNewUser)
    {
        // A new user is scheduled in this slot, so its design cannot be spread over later ones.
        RunAllSteps(UpdateDesign(isRefreshDue));
    }
    else if (!m_job && !trackers.empty() && isRefreshDue)
    {
        m_job.emplace(UpdateDesign(true));
    }
    else if (!m_job && m_planner && slot % REPORT_CHECK_SLOTS == 0 && AreReportsObsolete())
    {
        // A design without reports signals no statistics, so the signalling budget cannot delay it.
        m_job.emplace(ReplaceDesign({}));
    }

    // A cell of a few tens of users finishes within one slot.
    if (m_job && m_job->RunSteps(std::max(8.0, 2048.0 / m_settings.arrayLayout.GetAntennaCount())))
    {
        m_job.reset();
    }
    if (hasRemovedUser)
    {
        ApplyDesign();
    }
    if (m_planner)
    {
        m_planner->InvalidateCsi();
    }
}

bool
JsdmBeamformer::AreReportsObsolete() const
{
    std::vector<UserStatistics> users;
    RunAllSteps(CollectUserStatistics(false, users));
    return MakeDesigner().AreReportsObsolete(m_design, users);
}

DesignSteps
JsdmBeamformer::CollectUserStatistics(bool isRefreshDue, std::vector<UserStatistics>& users) const
{
    constexpr double MAX_MEMORY_GIB = 2;
    double byteCount = 0;
    for (size_t linkIndex = 0; linkIndex < m_design.users.size(); ++linkIndex)
    {
        CsiTracker& tracker = m_collector.GetTrackers()[linkIndex];
        const LinkBudget& budget = tracker.GetPhyLink().budget;
        const CellDesign::UserEntry& userEntry = m_design.users[linkIndex];
        const auto [covariance, delays] =
            tracker.IsConnected() && (isRefreshDue || !userEntry.portStatistics)
                ? tracker.GetSounding().GetStatistics(m_slot)
                : LinkStatistics{userEntry.covariance, userEntry.delayModes};
        if (covariance && (users.empty() || covariance != users.back().covariance))
        {
            byteCount += static_cast<double>(covariance->size() * sizeof(Complex));
            Require(byteCount <= MAX_MEMORY_GIB * 0x1p30,
                    "the covariances of ",
                    m_design.users.size(),
                    " users on ",
                    covariance->rows(),
                    " antennas need more than the limit of ",
                    MAX_MEMORY_GIB,
                    " GiB");
        }
        users.push_back({covariance,
                         budget.GetMeanSnr(Direction::DOWNLINK),
                         linkIndex < m_settings.groupLabels.size()
                             ? m_settings.groupLabels[linkIndex]
                             : std::nullopt,
                         tracker.GetSounding().GetDoppler().value_or(0),
                         delays,
                         covariance ? budget.GetFullLoadInterference() : 0,
                         tracker.GetSounding().GetSelectivity(),
                         Simulator::Now() < tracker.GetStatus().highBitErrorRateExpiry,
                         GetMaxRank(tracker.GetPhyLink())});
        co_yield covariance == userEntry.covariance ? 0 : 1;
    }
}

CellDesigner
JsdmBeamformer::MakeDesigner() const
{
    const FeedbackScheme& scheme = *m_settings.csi.feedback;
    const ReportSettings& reportSettings = *m_settings.csi.reportSettings;
    const CsiTracker& firstTracker = m_collector.GetTrackers()[0];
    const uint32_t subbandCount = firstTracker.GetPhyLink().precoderCount;
    const uint32_t prgsPerSubband = subbandCount / firstTracker.GetPhyLink().subbandCount;
    const double resourceElementsPerPort =
        reportSettings.GetResourceElementsPerPort(m_settings.resourceBlockCount);
    const auto predictError = [&scheme,
                               &reportSettings,
                               subbandCount,
                               prgsPerSubband,
                               resourceElementsPerPort](const UserGroup& group,
                                                        const RealVector& variances) {
        const bool supportsSubbands = scheme.ServesSubbands();
        return scheme.GetExpectedError({.statistics = std::make_shared<PortStatistics>(variances),
                                        .subbands = supportsSubbands ? subbandCount : 1,
                                        .noiseVariance = reportSettings.GetPilotNoiseVariance(
                                            resourceElementsPerPort / subbandCount,
                                            group.gain,
                                            scheme.IsIdeal()),
                                        .period = reportSettings.period,
                                        .delay = reportSettings.delay,
                                        .delayModes = supportsSubbands ? group.delayModes : nullptr,
                                        .prgsPerSubband = supportsSubbands ? prgsPerSubband : 1},
                                       group.doppler);
    };
    const JsdmComponents& jsdm = m_settings.jsdm;
    const SlotFormat& format = firstTracker.GetFormat();
    CellDesigner designer{*jsdm.grouper,
                          *jsdm.outerPrecoder,
                          *jsdm.selector,
                          {scheme.GetNominalBits()},
                          predictError,
                          m_settings.arrayLayout,
                          scheme.Follows(),
                          resourceElementsPerPort / format.usableResourceElements *
                              format.duration.GetDouble() / reportSettings.period.GetDouble(),
                          m_design.apertureSize};
    if (scheme.SharesStatistics() && !m_settings.csi.statistics->IsIdeal())
    {
        // A user cannot report until it has received its statistics, so limit the time to signal
        // them to all users.
        constexpr double MAX_SIGNALLING_SLOTS =
            400; // Maximum time to signal the statistics of all users
        designer.signallingBudget =
            MAX_SIGNALLING_SLOTS * MAX_SIGNALLING_FRACTION * format.usableResourceElements;
    }
    designer.fixedLayerCount = format.exactLayerCount;
    return designer;
}

DesignSteps
JsdmBeamformer::ReplaceDesign(std::vector<UserStatistics> users)
{
    if (users.empty())
    {
        co_yield std::ranges::elements_of(CollectUserStatistics(true, users));
    }
    const CellDesigner designer = MakeDesigner();
    CellDesign design;
    co_yield std::ranges::elements_of(
        designer.ComputeDesignInSteps(users, m_random.Bits(), design));
    m_design = std::move(design);
    constexpr uint64_t MAX_DESIGN_AGE_SLOTS = 4000;
    m_nextDesignSlot = m_settings.csi.feedback->IsQuickToRenew() || m_slot == 0
                           ? m_slot + std::min(2 * m_slot + 1, MAX_DESIGN_AGE_SLOTS)
                           : std::numeric_limits<uint64_t>::max();
    NS_LOG_INFO("a new design has " << m_design.precoders.size() << " groups on "
                                    << m_design.apertureSize << " antennas");
    InOrder([this] { m_settings.designTrace(m_design.GetDimensions()); });
    ApplyDesign();
}

DesignSteps
JsdmBeamformer::UpdateDesign(bool isRefreshDue)
{
    const CellDesigner designer = MakeDesigner();
    const bool supportsContextUpdate = designer.supportsContextUpdate;
    const bool useTightTolerance = m_settings.csi.feedback->IsQuickToRenew();
    const Time startTime = Simulator::Now();
    std::vector<UserStatistics> users;
    co_yield std::ranges::elements_of(CollectUserStatistics(isRefreshDue, users));

    // Measured statistics first converge and later drift in ways that no single test detects, so
    // the design expires periodically. Users that share one covariance are exempt: they have few
    // beams, which ValidateBeams() checks reliably, and new beams would only interrupt their
    // predictors.
    constexpr uint64_t CONVERGENCE_SLOTS = 500;
    const auto hasChanged = [this](const UserStatistics& user,
                                   const CellDesign::UserEntry& userEntry) {
        const bool hasConverged = m_slot > CONVERGENCE_SLOTS && userEntry.portStatistics &&
                                  userEntry.portStatistics->IsUncorrelated();
        return user.covariance != userEntry.covariance && !hasConverged;
    };
    const bool isExpired = isRefreshDue && m_slot >= m_nextDesignSlot && !m_design.layout &&
                           !std::ranges::equal(users, m_design.users, std::not_fn(hasChanged));
    const bool staysEmpty =
        m_planner && m_design.precoders.empty() &&
        std::ranges::count(users, nullptr, &UserStatistics::covariance) == std::ssize(users);
    bool isDesignValid = staysEmpty;
    if (!staysEmpty && !isExpired)
    {
        co_yield std::ranges::elements_of(
            ValidateBeams(m_design, users, useTightTolerance, isDesignValid));
    }
    bool hasDesignChanged = false;
    CellDesign design = m_design;
    if (isDesignValid)
    {
        co_yield std::ranges::elements_of(UpdateUserEntries(design,
                                                            users,
                                                            useTightTolerance,
                                                            supportsContextUpdate,
                                                            hasDesignChanged));
    }
    if (!isDesignValid ||
        (isRefreshDue && !m_design.layout && designer.selector.DependsOnDoppler() &&
         !design.AreDopplersUnchanged(users) &&
         (supportsContextUpdate || !designer.RevalidateDimensions(design, users, m_random.Bits()))))
    {
        users.resize(isRefreshDue ? users.size() : 0);
        co_yield std::ranges::elements_of(ReplaceDesign(std::move(users)));
    }
    else
    {
        m_design = std::move(design);
        if (hasDesignChanged)
        {
            ApplyDesign();
        }
    }
    m_nextRefreshTime = isRefreshDue ? startTime + m_settings.refreshPeriod : m_nextRefreshTime;
}

uint32_t
JsdmBeamformer::GetMaxRank(const PhyLink& link) const
{
    // Without CSI reports, a user has more than one layer only if Medium::Layers is set.
    const bool hasRank = m_settings.csi.feedback->SendsReports() ||
                         m_collector.GetTrackers()[0].GetFormat().exactLayerCount > 0;
    return hasRank ? std::min(link.rxAntennaCount, m_settings.csi.reportSettings->maxRank) : 1;
}

CsiConfiguration
JsdmBeamformer::MakeConfiguration(uint32_t linkIndex) const
{
    const CellDesign::UserEntry& user = m_design.users[linkIndex];
    const PhyLink& link = m_collector.GetTrackers()[linkIndex].GetPhyLink();
    const FeedbackScheme& scheme = *m_settings.csi.feedback;
    const double resourceElementsPerPort =
        m_settings.csi.reportSettings->GetResourceElementsPerPort(m_settings.resourceBlockCount) /
        (scheme.GetDedicatedPortCount() > 0 ? 2 : 1);
    CsiConfiguration configuration{{.statistics = user.portStatistics,
                                    .subbands = link.precoderCount,
                                    .commonSeed = m_seed,
                                    .linkSeed = DeriveSeed(~m_seed, linkIndex),
                                    .layout = m_design.layout,
                                    .delayModes = user.delayModes,
                                    .prgsPerSubband = link.precoderCount / link.subbandCount},
                                   m_sharedPrecoders[user.groupIndex],
                                   scheme.SendsReports() ? resourceElementsPerPort : 0,
                                   GetMaxRank(link),
                                   m_design.usesReports[user.groupIndex] && scheme.SendsReports()};
    if (!configuration.isReportingEnabled && configuration.maxRank > 1)
    {
        // Non-PMI feedback (TS 38.214, clause 5.2.1.4.2): each port is one statistical beam.
        Eigenmodes modes = user.portStatistics->GetModes();
        modes.TruncateModes(std::min<Index>(configuration.maxRank, modes.values.size()));
        configuration.ports =
            std::make_shared<ComplexMatrix>(ComputeProduct(*configuration.ports, modes.vectors));
        configuration.context.statistics = std::make_shared<PortStatistics>(modes.values);
    }
    return configuration;
}

void
JsdmBeamformer::ApplyDesign()
{
    auto&& trackers = m_collector.GetTrackers();

    const auto areEqual = [](const ComplexMatrix& a, const ComplexMatrix& b) {
        return a.rows() == b.rows() && a.cols() == b.cols() && a.isApprox(b);
    };
    m_sharedPrecoders.resize(m_design.precoders.size());
    for (size_t g = 0; g < m_sharedPrecoders.size(); ++g)
    {
        m_sharedPrecoders[g] =
            m_sharedPrecoders[g] && areEqual(*m_sharedPrecoders[g], m_design.precoders[g])
                ? m_sharedPrecoders[g]
                : std::make_shared<ComplexMatrix>(m_design.precoders[g]);
    }
    const FeedbackScheme& scheme = *m_settings.csi.feedback;
    double rankOnlyResourceElements = 0;
    m_plan = {m_design.GetDimensions(), {}, {}};
    bool hasReportingLink = false;
    for (uint32_t linkIndex = 0; linkIndex < trackers.size(); ++linkIndex)
    {
        const CellDesign::UserEntry& user = m_design.users[linkIndex];
        m_plan.groupIndices.push_back(user.groupIndex);
        m_plan.statisticalGains.push_back(
            user.portStatistics
                ? ComputeTenthPercentilePower(0, user.portStatistics->GetModes().values[0])
                : 0);
        if (!user.portStatistics)
        {
            continue;
        }
        const CsiConfiguration* previousConfig = trackers[linkIndex].GetConfiguration();
        CsiConfiguration newConfig = MakeConfiguration(linkIndex);
        hasReportingLink |= previousConfig && previousConfig->isReportingEnabled;
        m_plan.pilotResourceElements +=
            scheme.GetDedicatedPortCount() * newConfig.pilotResourceElementCount;
        if (!newConfig.isReportingEnabled && newConfig.maxRank > 1)
        {
            rankOnlyResourceElements +=
                static_cast<double>(newConfig.ports->cols()) * newConfig.pilotResourceElementCount;
        }
        if (!previousConfig ||
            (previousConfig->ports != newConfig.ports &&
             (newConfig.isReportingEnabled ||
              !areEqual(*previousConfig->ports, *newConfig.ports))) ||
            previousConfig->isReportingEnabled != newConfig.isReportingEnabled ||
            previousConfig->context.delayModes != user.delayModes ||
            (previousConfig->context.statistics != newConfig.context.statistics &&
             !areEqual(previousConfig->context.statistics->GetModes().ComputeFactor(),
                       newConfig.context.statistics->GetModes().ComputeFactor())))
        {
            trackers[linkIndex].SetConfiguration(std::move(newConfig));
        }
    }

    // The rank changes slowly, so the CSI-RS for rank-only reports is sent at an interval that
    // limits its downlink overhead.
    constexpr double MAX_RANK_ONLY_OVERHEAD = 0.005;
    const SlotFormat& format = trackers[0].GetFormat();
    const double resourceElementsPerPeriod = format.usableResourceElements *
                                             m_settings.csi.reportSettings->period.GetDouble() /
                                             format.duration.GetDouble();
    const double rankOnlyInterval = std::max(
        std::ceil(rankOnlyResourceElements / resourceElementsPerPeriod / MAX_RANK_ONLY_OVERHEAD),
        1.0);
    m_plan.pilotResourceElements += rankOnlyResourceElements / rankOnlyInterval;
    for (CsiTracker& tracker : trackers)
    {
        tracker.SetRankOnlyInterval(static_cast<uint32_t>(rankOnlyInterval));
    }

    // Restart the report clock only if no link is reporting, because reports must be evenly spaced.
    if (!hasReportingLink)
    {
        m_collector.RestartCsiRsTimer();
    }
    const bool hasGroupPorts =
        scheme.GetDedicatedPortCount() == 0 && scheme.SendsReports() && !scheme.IsInstantaneous();
    const double resourceElementsPerPort =
        m_settings.csi.reportSettings->GetResourceElementsPerPort(m_settings.resourceBlockCount);
    for (size_t g = 0; hasGroupPorts && g < m_sharedPrecoders.size(); ++g)
    {
        m_plan.pilotResourceElements +=
            m_design.usesReports[g] ? m_plan.dimensions[g] * resourceElementsPerPort : 0;
    }
    const PhyLink& link = trackers[0].GetPhyLink();
    m_planner.emplace(
        m_design,
        m_settings.jsdm.innerPrecoder,
        LayerTable::Resolution{link.precoderCount, link.precoderCount / link.subbandCount},
        [this](uint32_t linkIndex) { return m_collector.GetTrackers()[linkIndex].GetCsi(); });
}

void
JsdmBeamformer::PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                             uint32_t subband,
                             std::vector<double>& sinrs)
{
    m_planner->PredictSinrs(scheduledLinks, subband, sinrs);
}

bool
JsdmBeamformer::PredictsCandidates() const
{
    return m_settings.jsdm.innerPrecoder->GetLoading(1, 1).has_value();
}

void
JsdmBeamformer::PredictCandidateSinrs(std::span<const ScheduledLink> set,
                                      std::span<const ScheduledLink> candidates,
                                      uint32_t subband,
                                      std::vector<BlockLanes>& sinrs)
{
    m_planner->PredictCandidateSinrs(set, candidates, subband, sinrs);
}

void
JsdmBeamformer::ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                             uint32_t subband,
                             Transmission::Allocation& allocation,
                             std::vector<double>& sinrs)
{
    m_planner->ComputeBeams(scheduledLinks, subband, allocation, sinrs);
}

bool
JsdmBeamformer::RecordUse(uint32_t linkIndex)
{
    const Layer& layer = m_planner->GetFirstLayer(linkIndex);
    m_collector.GetTrackers()[linkIndex].TraceUsedCsiAccuracy(
        &m_design.precoders[m_plan.groupIndices[linkIndex]],
        *layer.csi);
    return !layer.isStatistical;
}

} // namespace ns3::fddmimo
