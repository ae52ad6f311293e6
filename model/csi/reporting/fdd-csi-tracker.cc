// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-csi-tracker.h"

#include "fdd-signalling.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-split-feedback.h"
#include "ns3/fdd-units.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <numeric>
#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddCsiTracker");

namespace
{

/**
 * @return The number of bits needed to signal the statistics of `context` to a user. For a diagonal
 *     covariance, only the variances are sent.
 */
double
CountStatisticsBits(const FeedbackContext& context)
{
    const PortStatistics& statistics = *context.statistics;
    return (statistics.IsUncorrelated() ? 8 * static_cast<double>(statistics.GetPorts())
                                        : CountModeBits(statistics.GetModes())) +
           (context.delayModes ? CountModeBits(*context.delayModes) : 0);
}

} // namespace

CsiTracker::CsiTracker(Phy& phy,
                       std::shared_ptr<CsiLink> link,
                       CsiComponents components,
                       uint64_t seed)
    : m_phy(phy),
      m_link(std::move(link)),
      m_control(m_link->control.GetTxEnd()),
      m_components(std::move(components)),
      m_uciReceiver(phy, m_components.errorModel, seed),
      m_sounding(phy, m_link->phyLink, m_components.statistics)
{
}

void
CsiTracker::StopReporting()
{
    if (GetConfiguration())
    {
        m_control.Send(CsiReconfiguration{});
    }
    m_decoder.reset();
    m_estimate = nullptr;
    m_configurations.clear();
    m_noiseVariance.reset();
    m_pendingResourceElementCount = 0;
    m_status.pilotTime.reset();
    m_status.relayedSnrs.clear();
}

void
CsiTracker::SetConfiguration(CsiConfiguration configuration)
{
    auto& [context,
           ports,
           pilotResourceElementCount,
           maxRank,
           isReportingEnabled,
           doppler,
           generation,
           portTransform] = configuration;
    const LinkBudget& budget = m_link->phyLink.budget;
    const double sinr = budget.GetMeanSnr(Direction::DOWNLINK) /
                        (1 + (maxRank > 0 ? budget.GetFullLoadInterference() : 0));
    if (!m_cqi && sinr < budget.GetMeanSnr(Direction::DOWNLINK))
    {
        // A user's connection request includes the RSRPs of the neighbour cells.
        m_cqi = {sinr};
    }
    FeedbackScheme& scheme = *m_components.feedback;
    isReportingEnabled = isReportingEnabled && scheme.SendsReports();
    context.noiseVariance = EstimateNoiseVariance(configuration);
    context.period = m_components.reportSettings->period;
    context.delay = m_components.GetReportDelay();
    doppler = m_sounding.GetDoppler();
    const auto portCount = static_cast<uint32_t>(context.statistics->GetPorts());
    maxRank = std::min({maxRank,
                        m_link->phyLink.rxAntennaCount,
                        portCount,
                        isReportingEnabled ? scheme.GetMaxRank(context) : MAX_RANK});
    m_status.rank = std::clamp(maxRank, 1U, m_status.rank);

    // If a user has stopped reporting, only the latest configuration is retained once this limit is
    // reached.
    constexpr size_t MAX_PENDING_CONFIGURATIONS = 16;
    const std::shared_ptr<const CsiConfiguration> previousConfiguration =
        m_configurations.empty() ? nullptr : m_configurations.back();
    const bool isContinuation = previousConfiguration &&
                                previousConfiguration->isReportingEnabled && isReportingEnabled &&
                                previousConfiguration->maxRank == maxRank &&
                                m_configurations.size() < MAX_PENDING_CONFIGURATIONS;
    if (isContinuation)
    {
        // The estimate of a relay hop is over its antennas, regardless of the pilots.
        portTransform = maxRank > 0 && ports != previousConfiguration->ports
                            ? ComputeAdjointProduct(*ports, *previousConfiguration->ports)
                            : ComplexMatrix::Identity(portCount, portCount);
    }
    else
    {
        StopReporting();
        m_decoder = isReportingEnabled ? CreateSplitDecoder(scheme, context, std::max(maxRank, 1U))
                                       : nullptr;
    }
    const bool keepsState = isContinuation && scheme.Follows();
    generation = m_generation += keepsState ? 0 : 1;
    m_needsInitialStatistics = !isContinuation || IsAwaitingStatistics();
    m_pendingResourceElementCount = m_needsInitialStatistics ? 0 : m_pendingResourceElementCount;
    if (isReportingEnabled && scheme.SharesStatistics() && !m_components.statistics->IsIdeal())
    {
        // After a port change, the encoder also needs the inner products of its old and new
        // eigenmodes.
        const RealVector& variances = context.statistics->GetModes().values;
        const Index overlapCount =
            keepsState && ports != previousConfiguration->ports
                ? variances.size() *
                      previousConfiguration->context.statistics->GetModes().values.size()
                : 0;
        m_pendingResourceElementCount +=
            (CountStatisticsBits(context) + 16 * static_cast<double>(overlapCount)) /
            GetSignallingEfficiency(GetSinr() * variances.maxCoeff());
    }
    NS_LOG_INFO("radio " << m_link->phyLink.receiver
                         << (isContinuation ? " is reconfigured" : " is initialised") << " with "
                         << portCount << " ports");
    m_configurations.push_back(std::make_shared<CsiConfiguration>(std::move(configuration)));
    m_control.Send(CsiReconfiguration{m_configurations.back()});
    UpdatePortTransform();
}

double
CsiTracker::SignalStatistics(double maxResourceElementCount)
{
    const double resourceElementCount =
        std::min(maxResourceElementCount, m_pendingResourceElementCount);
    m_pendingResourceElementCount -= resourceElementCount;
    return resourceElementCount;
}

double
CsiTracker::EstimateNoiseVariance(const CsiConfiguration& configuration) const
{
    return m_noiseVariance.value_or(m_components.reportSettings->GetPilotNoiseVariance(
        configuration.pilotResourceElementCount / configuration.context.subbands,
        GetSinr(),
        m_components.feedback->IsIdeal()));
}

void
CsiTracker::UpdatePortTransform()
{
    m_estimate = nullptr;
    m_portTransform.resize(0, 0);
    for (size_t index = 1; index < m_configurations.size(); ++index)
    {
        const ComplexMatrix stepTransform = m_configurations[index]->portTransform.adjoint();
        m_portTransform =
            index == 1 ? stepTransform : ComputeProduct(m_portTransform, stepTransform);
    }
}

bool
CsiTracker::AdvanceDecoderConfiguration(const CsiReport& csiReport)
{
    if (!std::ranges::contains(m_configurations, csiReport.configuration))
    {
        return false;
    }
    while (m_configurations.front() != csiReport.configuration)
    {
        const uint32_t generation = m_configurations.front()->generation;
        m_configurations.pop_front();
        const CsiConfiguration& nextConfiguration = *m_configurations.front();
        if (nextConfiguration.generation == generation)
        {
            m_decoder->Follow(nextConfiguration.context, nextConfiguration.portTransform);
        }
        else
        {
            m_decoder = CreateSplitDecoder(*m_components.feedback,
                                           nextConfiguration.context,
                                           std::max(nextConfiguration.maxRank, 1U));
            m_status.pilotTime.reset();
        }
        UpdatePortTransform();
    }
    return true;
}

void
CsiTracker::SendCsiRequest(Time csiRsTime)
{
    m_request.csiRsTime = csiRsTime;
    m_control.Send(m_request);
}

bool
CsiTracker::ReceiveReportRequest()
{
    ReportRequest request;
    return m_control.ReceiveLatest(request) && !std::exchange(m_pendingRequest, request);
}

void
CsiTracker::SendReportGrant(double upperEdge)
{
    m_control.Send(ReportGrant{{std::max(upperEdge - GetRequestedFraction(), 0.0), upperEdge}});
    m_pendingRequest.reset();
}

void
CsiTracker::ReceiveReports()
{
    while (std::optional<Uci> uci = m_control.Receive<Uci>())
    {
        const Time creationTime = uci->report.creationTime;
        auto& [report, arrivalTime, lossEvent] =
            m_inFlightReports.emplace_back(InFlightReport{std::move(uci->report), creationTime});
        if (uci->isSuperseded)
        {
            arrivalTime += m_components.GetReportDelay();
            lossEvent = ReportEvent::SUPERSEDED;
        }
        else if (uci->transmission)
        {
            const SlotFormat& format = m_phy.GetFormat();
            const UciReceiver::Result result =
                m_uciReceiver.ReceiveUci(*uci->transmission,
                                         report.mcs,
                                         report.codedBitCount,
                                         m_components.reportSettings->lossRate);
            arrivalTime += m_components.GetReportDelay() +
                           format.duration * Div(Simulator::Now() - creationTime, format.duration);
            lossEvent = result.lossEvent;
            m_status.reportBandFraction = report.GetBandFraction(format);
            m_reportAdaptation.AddSinr(result.sinr);
            m_request.reportFormat = m_reportAdaptation.SelectFormat();
        }
    }
}

void
CsiTracker::DeliverReports()
{
    for (; HasReportsInFlight() && m_inFlightReports.front().arrivalTime <= Simulator::Now();
         m_inFlightReports.pop_front())
    {
        auto& [csiReport, arrivalTime, lossEvent] = m_inFlightReports.front();
        m_estimate = nullptr;
        m_deliveryTime = Simulator::Now();
        const bool isConfigurationValid = AdvanceDecoderConfiguration(csiReport);
        const bool isApplied = isConfigurationValid && !lossEvent;
        ReportEvent event = lossEvent.value_or(ReportEvent::OUTDATED);
        const double bitErrorRatio = isApplied && m_decoder ? ApplyBitErrors(csiReport.report) : 0;
        if (isApplied)
        {
            event = bitErrorRatio > 0 ? ReportEvent::CORRUPTED : ReportEvent::APPLIED;
            m_cqi = std::move(csiReport.cqi);
            m_status.rank = csiReport.rankIndicator;
            m_noiseVariance = csiReport.noiseVariance ? csiReport.noiseVariance : m_noiseVariance;
        }
        if (isConfigurationValid && m_decoder)
        {
            DecodeAndAcknowledge(csiReport, !isApplied, bitErrorRatio);
        }
        NS_LOG_LOGIC("report " << csiReport.stamp.sequence << " of radio "
                               << m_link->phyLink.receiver << " is " << event);
        m_status.lastResolvedPilotTime = csiReport.stamp.time;
        m_link->tracer.TraceReport(
            {0, event, csiReport.bitCount, csiReport.stamp.time, 0, csiReport.cqiBitCount});
        m_link->tracer.TraceReportAccuracy(csiReport.stamp.time,
                                           isApplied ? m_decoder.get() : nullptr);
    }
}

void
CsiTracker::DecodeAndAcknowledge(CsiReport& csiReport, bool isLost, double bitErrorRatio)
{
    ReportAck ack{csiReport.stamp.sequence, {}};
    if (isLost)
    {
        m_decoder->Miss(csiReport.stamp);
    }
    else
    {
        m_decoder->Decode(csiReport.report, csiReport.stamp);
        m_status.highBitErrorRateExpiry =
            csiReport.hasHighBitErrorRate ? Simulator::Now() + Seconds(10) : Time();
        m_status.pilotTime = csiReport.stamp.time;
        m_rowGains = csiReport.rowGains;
        m_status.reportBits = csiReport.report.bits;
        m_status.relayedSnrs = csiReport.relayedSnrs;
        ack.receivedReport = std::move(csiReport.report);
    }
    m_control.Send(CsiAckMessage{Simulator::Now() + m_components.GetReportDelay(),
                                 std::move(ack),
                                 m_sounding.GetDoppler(),
                                 EstimateNoiseVariance(*csiReport.configuration),
                                 csiReport.configuration->generation,
                                 bitErrorRatio});
}

double
CsiTracker::ApplyBitErrors(Report& report)
{
    const size_t bitCount = QUALITY_BITS + report.bits.GetSize();
    const std::vector<size_t> errorIndices = m_uciReceiver.DrawBitErrors(
        bitCount,
        m_components.feedback->IsIdeal() ? 0 : m_components.reportSettings->bitErrorRate);
    for (const size_t bit : errorIndices)
    {
        if (bit < QUALITY_BITS)
        {
            report.quality ^= 1U << bit;
        }
        else
        {
            report.bits.FlipBit(bit - QUALITY_BITS);
        }
    }
    return static_cast<double>(errorIndices.size()) / static_cast<double>(bitCount);
}

double
CsiTracker::GetSinr() const
{
    return m_cqi && !m_cqi->empty()
               ? std::reduce(m_cqi->begin(), m_cqi->end()) / static_cast<double>(m_cqi->size())
               : m_link->phyLink.budget.GetMeanSnr(Direction::DOWNLINK);
}

void
CsiTracker::TraceUsedCsiAccuracy(const ComplexMatrix* ports, const UserCsi& csi) const
{
    if (csi.estimate)
    {
        m_link->tracer.TraceUsedCsiAccuracy(ports,
                                            *csi.estimate,
                                            csi.correlation,
                                            Simulator::Now() - m_status.pilotTime.value());
    }
}

int64_t
CsiTracker::CountSharingSlots() const
{
    // A prediction for the centre of L slots adds a mean error variance of w^2 (L^2 - 1) / 24,
    // where w is the maximum Doppler shift in rad per slot.
    const Time slotDuration = GetFormat().duration;
    const ReportSettings& settings = *m_components.reportSettings;
    const std::optional<double> doppler = m_sounding.GetDoppler();
    if (!doppler || m_errorVariance == 0)
    {
        return 1;
    }
    const double phaseStep = 2 * PI * *doppler * slotDuration.GetSeconds() + 1e-6;
    const double tolerance =
        settings.estimateTolerance * (m_errorVariance + m_sounding.GetSelectivity());
    const auto maxSlotCount =
        static_cast<int64_t>(std::sqrt(1 + 24 * tolerance / (phaseStep * phaseStep)));

    // The slots until the next report are divided evenly.
    const int64_t remainingCount =
        std::max<int64_t>(Div(m_deliveryTime + settings.period - Simulator::Now(), slotDuration),
                          1);
    const int64_t partCount = (remainingCount + maxSlotCount - 1) / maxSlotCount;
    return (remainingCount + partCount - 1) / partCount;
}

void
CsiTracker::UpdateEstimate()
{
    if (m_estimate && Simulator::Now() < m_estimateExpiry)
    {
        return;
    }
    const bool isDecoderUnchanged = m_estimate != nullptr;
    const Time sharingTime = GetFormat().duration * (CountSharingSlots() - 1);
    m_estimate = &m_decoder->GetEstimate(Simulator::Now() + sharingTime / 2);
    m_estimateExpiry = Simulator::Now() + sharingTime + TimeStep(1);
    m_errorVariance = m_estimate->predicted ? std::clamp(m_estimate->errorVariance, 0.0, 1.0) : 0;

    // An unpredicted estimate is normally constant between reports, which one sub-band verifies.
    const SubbandChannels& channels = m_estimate->channels;
    const bool isConstant = !m_estimate->predicted && !channels.empty();
    if (!isDecoderUnchanged || !isConstant ||
        !std::ranges::equal(ViewAsColumn(channels[0]), ViewAsColumn(std::as_const(m_firstSubband))))
    {
        ++m_estimateVersion;
        m_firstSubband = isConstant ? channels[0] : m_firstSubband;
    }
    if (m_portTransform.size() > 0)
    {
        m_transformedEstimate = *m_estimate;
        for (ComplexMatrix& subband : m_transformedEstimate.channels)
        {
            Require(subband.cols() == m_portTransform.rows(),
                    "the FeedbackDecoder must return for each sub-band a matrix of ",
                    m_portTransform.rows(),
                    " columns");
            subband = ComputeProduct(subband, m_portTransform);
        }
        m_estimate = &m_transformedEstimate;
    }
}

UserCsi
CsiTracker::GetCsi()
{
    UserCsi csi{.snr = m_link->phyLink.budget.GetMeanSnr(Direction::DOWNLINK),
                .snrs = m_cqi ? *m_cqi : std::span<const double>(),
                .selectivity = m_sounding.GetSelectivity(),
                .receiveGains = m_sounding.GetReceiveGains(),
                .rowGains = m_rowGains,
                .rankIndicator = m_status.rank};
    if (m_status.pilotTime)
    {
        // An estimate that the scheme has not predicted is scaled in amplitude by J0(2 pi f age).
        UpdateEstimate();
        csi.estimate = m_estimate;
        csi.estimateVersion = m_estimateVersion;
        const double dopplerCycles =
            csi.estimate->predicted ? 0
                                    : m_sounding.GetDoppler().value_or(0) *
                                          (Simulator::Now() - *m_status.pilotTime).GetSeconds();
        csi.correlation = dopplerCycles > 0 ? ComputeExpectedCorrelation(dopplerCycles) : 1;
        constexpr double WINDOW_SLOTS = 20;
        const double explainedFraction =
            csi.correlation * csi.correlation * std::max(1 - csi.estimate->errorVariance, 0.0);
        m_request.errorVariance += (1 - explainedFraction - m_request.errorVariance) / WINDOW_SLOTS;
    }
    return csi;
}

} // namespace ns3::fddmimo
