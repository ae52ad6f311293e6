// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-csi-reporter.h"

#include "fdd-ideal-csi.h"

#include "ns3/fdd-eigen-rows.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-split-feedback.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-workers.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <numeric>
#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddCsiReporter");

namespace
{

constexpr uint32_t ROW_GAIN_BITS = 6;

/// @return The linear `gains`, each rounded to one of 64 levels from -30 dB in steps of 0.75 dB.
std::vector<double>
QuantiseRowGains(const RealVector& gains)
{
    constexpr double MIN_DB = -30;
    constexpr double STEP_DB = 0.75;
    std::vector<double> quantisedGains;
    for (const double gain : gains)
    {
        const double level = std::round((ToDb(gain) - MIN_DB) / STEP_DB);
        quantisedGains.push_back(
            FromDb(MIN_DB + STEP_DB * std::clamp(level, 0.0, (1 << ROW_GAIN_BITS) - 1.0)));
    }
    return quantisedGains;
}

/// Reduce `cqi` to `subbandCount` means of consecutive entries, if it has more entries.
void
AverageCqi(size_t subbandCount, std::vector<double>& cqi)
{
    const auto prgsPerSubband = static_cast<ptrdiff_t>(cqi.size() / subbandCount);
    if (prgsPerSubband > 1)
    {
        auto firstPrg = cqi.begin();
        for (size_t subband = 0; subband < subbandCount; ++subband, firstPrg += prgsPerSubband)
        {
            cqi[subband] = std::reduce(firstPrg, firstPrg + prgsPerSubband) /
                           static_cast<double>(prgsPerSubband);
        }
        cqi.resize(subbandCount);
    }
}

} // namespace

CsiReporter::CsiReporter(Phy& phy,
                         std::shared_ptr<CsiLink> link,
                         CsiComponents components,
                         RelayedSnrSource getRelayedSnrs)
    : m_phy(phy),
      m_link(std::move(link)),
      m_control(m_link->control.GetRxEnd()),
      m_components(std::move(components)),
      m_isIdeal(m_components.feedback->IsIdeal()),
      m_getRelayedSnrs(std::move(getRelayedSnrs))
{
}

CsiReporter::~CsiReporter()
{
    m_measurementEvent.Cancel();
    if (m_pendingReport)
    {
        m_control.Send(Uci{std::move(*m_pendingReport)});
    }
}

void
CsiReporter::RunSlot()
{
    if (CsiReconfiguration message; m_control.ReceiveLatest(message))
    {
        ApplyConfiguration(std::move(message.configuration));
    }
    if (!m_control.ReceiveLatest(m_request))
    {
        return;
    }
    if (const Time delay = m_request.csiRsTime - Simulator::Now(); delay.IsZero())
    {
        MeasureCsiRs();
    }
    else
    {
        InOrder([this, delay] {
            m_measurementEvent = Simulator::Schedule(delay, &CsiReporter::MeasureCsiRs, this);
        });
    }
}

void
CsiReporter::ApplyConfiguration(std::shared_ptr<const CsiConfiguration> configuration)
{
    const auto previousConfiguration = std::exchange(m_configuration, std::move(configuration));
    m_deferredPilots.clear();
    if (!m_configuration)
    {
        m_encoder.reset();
        return;
    }
    const auto& [context,
                 ports,
                 pilotResourceElementCount,
                 maxRank,
                 isReportingEnabled,
                 doppler,
                 generation,
                 portTransform] = *m_configuration;
    if (!m_cqiMeter)
    {
        m_cqiMeter.emplace(m_link->phyLink.rxAntennaCount,
                           context.subbands,
                           maxRank > 0 ? m_link->phyLink.budget.GetFullLoadInterference() : 0);
    }
    if (previousConfiguration && previousConfiguration->generation == generation)
    {
        m_encoder->Follow(context, portTransform);
        return;
    }
    m_stamp = {.noiseVariance = context.noiseVariance, .doppler = doppler};
    m_encoder.reset();
    if (FeedbackScheme& scheme = *m_components.feedback; isReportingEnabled)
    {
        m_encoder = CreateSplitEncoder(scheme, context, std::max(maxRank, 1U));
        m_reportsChannel = scheme.ScalesReports() || (scheme.IsInstantaneous() && maxRank > 1);
        m_localDecoder = scheme.ServesLayers() ? scheme.CreateDecoder(context) : nullptr;
        if (const std::vector<Time> horizons = scheme.GetPredictionHorizons(context);
            !horizons.empty())
        {
            m_predictor.emplace(horizons, context.period);
        }
        if (portTransform.size() == 0)
        {
            m_layerExtractor = std::make_shared<LayerExtractor>(
                context.subbands,
                maxRank,
                m_reportsChannel || scheme.HasMemory() ? LayerExtractor::SMOOTH
                : scheme.GetDedicatedPortCount() > 0   ? LayerExtractor::WIDEBAND
                                                       : LayerExtractor::EIGENVECTORS);
            m_link->tracer.SetLayerExtractor(m_layerExtractor);
        }
    }
}

void
CsiReporter::MeasureInterference(bool isScheduled)
{
    if (m_isInterferenceMeasurementPending && m_configuration &&
        (isScheduled || m_configuration->maxRank > 0))
    {
        thread_local std::vector<ComplexMatrix> covariances;
        m_phy.MeasureInterference(m_link->phyLink, covariances);
        m_cqiMeter->AddInterferenceMeasurement(covariances);
        m_isInterferenceMeasurementPending = false;
    }
}

double
CsiReporter::ReceivePilots(double sinr)
{
    // Data transmissions of other cells also interfere with CSI-RS.
    const ComplexMatrix* ports = m_configuration->ports.get();
    const double resourceElementsPerSample =
        m_configuration->pilotResourceElementCount / m_link->phyLink.frequencySampleCount;
    const double noiseVariance =
        m_components.reportSettings->GetPilotNoiseVariance(resourceElementsPerSample,
                                                           sinr,
                                                           m_isIdeal);
    if (const auto oracle = IdealCsi::GetOracle(*m_components.feedback, m_link->phyLink.budget))
    {
        oracle->ReadPortChannels(ports, m_frequencySamples);
    }
    else
    {
        m_phy.ReceiveCsiRs(m_link->phyLink,
                           ports,
                           noiseVariance,
                           resourceElementsPerSample,
                           m_frequencySamples);
    }
    return noiseVariance;
}

void
CsiReporter::ReportWithoutPrecoder(double sinr)
{
    const bool measuresRank = m_configuration->maxRank > 1 &&
                              m_configuration->pilotResourceElementCount > 0 &&
                              m_periodCount++ % m_request.rankOnlyInterval == 0;
    if (measuresRank)
    {
        ReceivePilots(sinr);
        SelectLongTermRank({});
    }
    if (measuresRank || m_cqiMeter->GetNoiseRise() > 1)
    {
        m_stamp.time = Simulator::Now();
        m_cqi.assign(m_cqiMeter->GetNoiseRise() > 1 ? 1 : 0, sinr);
        EnqueueReport({});
    }
}

uint32_t
CsiReporter::GetMaxRank() const
{
    return std::min(m_configuration->maxRank, m_request.rankLimit);
}

void
CsiReporter::SelectLongTermRank(const SubbandChannels& pilots)
{
    const ComplexMatrix& beams = m_configuration->context.statistics->GetModes().vectors;
    const auto maxRank = std::min(GetMaxRank(), static_cast<uint32_t>(beams.cols()));
    if (m_rankSelector.IsMeasurementDue(maxRank) || (pilots.empty() && maxRank > 1))
    {
        SubbandChannels scaledRows;
        for (const ComplexMatrix& rows : pilots)
        {
            scaledRows.emplace_back(
                m_layerExtractor->GetRowGains().head(maxRank).cwiseSqrt().asDiagonal() *
                rows.topRows(maxRank));
        }
        SubbandChannels eigenRows;
        if (!pilots.empty())
        {
            PackedChannel packedRows(scaledRows[0].size(), std::ssize(pilots));
            ComputeEigenRows(scaledRows, maxRank, packedRows);
            UnpackChannels(packedRows, maxRank, eigenRows);
        }
        m_rankSelector.MeasureRates(*m_cqiMeter,
                                    {m_frequencySamples,
                                     m_link->phyLink.budget.GetMeanSnr(Direction::DOWNLINK),
                                     eigenRows,
                                     beams},
                                    maxRank);
    }
    m_rankIndicator =
        std::max(m_rankSelector.SelectRank(pilots.empty() ? 1 : m_request.errorVariance, maxRank),
                 std::min(m_request.minRank, GetMaxRank()));
}

void
CsiReporter::MeasureCsiRs()
{
    if (std::exchange(m_isInterferenceMeasurementPending, m_phy.HasInterferers(m_link->phyLink)))
    {
        m_cqiMeter->DecayInterference();
    }
    const double sinr =
        m_link->phyLink.budget.GetMeanSnr(Direction::DOWNLINK) / m_cqiMeter->GetNoiseRise();
    if (!m_encoder)
    {
        ReportWithoutPrecoder(sinr);
        return;
    }

    const ComplexMatrix* ports = m_configuration->ports.get();
    const double noiseVariance = ReceivePilots(sinr);
    m_noiseVariance =
        noiseVariance * m_link->phyLink.precoderCount / m_link->phyLink.frequencySampleCount;
    m_layerExtractor->UpdateWeights(m_frequencySamples);
    if (m_predictor)
    {
        // The rank and the CQI refer to the first prediction horizon.
        thread_local SubbandChannels samples;
        UnpackChannels(m_frequencySamples.entries, m_frequencySamples.antennaCount, samples);
        const std::span<const SubbandChannels> predictions =
            m_predictor->PredictPilots(samples, noiseVariance, m_stamp.doppler);
        m_predictedPilots.resize(predictions.size());
        for (size_t horizonIndex = 0; horizonIndex < predictions.size(); ++horizonIndex)
        {
            m_layerExtractor->ExtractLayers(predictions[horizonIndex],
                                            m_predictedPilots[horizonIndex]);
        }
        m_frequencySamples = predictions[0];
        m_pilots = m_predictedPilots[0];
    }
    else
    {
        m_layerExtractor->ExtractLayers(m_frequencySamples, m_pilots);
    }
    if (m_encoder->NeedsDownstreamBits())
    {
        m_deferredPilots.emplace_back(Simulator::Now(), m_pilots);
    }
    else
    {
        m_link->tracer.TracePilots(ports,
                                   m_pilots,
                                   CreateReport(m_pilots, Simulator::Now(), nullptr));
    }
}

void
CsiReporter::EncodeDeferredPilots(Time lastResolvedPilotTime, const BitVector* downstreamBits)
{
    for (; !m_deferredPilots.empty() && m_deferredPilots.front().first <= lastResolvedPilotTime;
         m_deferredPilots.pop_front())
    {
        CreateReport(m_deferredPilots.front().second,
                     m_deferredPilots.front().first,
                     downstreamBits);
    }
}

std::optional<Report>
CsiReporter::EncodePilots(const SubbandChannels& pilots, const BitVector* downstreamBits)
{
    const double snr = m_link->phyLink.budget.GetMeanSnr(Direction::DOWNLINK);
    const auto encodeAtRank = [&](uint32_t rank) {
        m_stamp.rank = rank;
        ReportStamp stamp = m_stamp;
        stamp.noiseVariance =
            m_components.feedback->HasMemory() ? stamp.noiseVariance : m_noiseVariance;
        return m_encoder->Encode({pilots, stamp, m_acks, downstreamBits, m_predictedPilots});
    };
    const FeedbackScheme& scheme = *m_components.feedback;
    m_stamp.sizeFraction = scheme.ScalesReports() ? m_request.reportFormat.GetSizeFraction() : 1;
    if (m_configuration->maxRank == 0 ||
        m_link->phyLink.frequencySampleCount * m_link->phyLink.rxAntennaCount == 1)
    {
        // The estimate includes the full channel gain, so the CQI reports only the interference.
        m_cqi.assign(m_cqiMeter->GetNoiseRise() > 1 ? 1 : 0, snr / m_cqiMeter->GetNoiseRise());
        return encodeAtRank(1);
    }
    if (m_reportsChannel)
    {
        // Rows beyond the preferred rank let the base station compute the eigenvectors of each
        // sub-band. All rows together use the bit budget of the preferred rank.
        m_cqiMeter->ComputeInterferenceCqi(snr, m_cqi);
        SelectLongTermRank(pilots);
        const uint32_t rowCount =
            scheme.IsInstantaneous() ? m_configuration->maxRank : GetMaxRank();
        m_stamp.sizeFraction *= 1.0 * m_rankIndicator / rowCount;
        return encodeAtRank(rowCount);
    }

    std::array<double, MAX_RANK + 1> rates{};
    std::vector<double> cqi;
    const uint32_t maxRank = GetMaxRank();
    const uint32_t minRank = std::min(m_request.minRank, maxRank);
    uint32_t bestRank = minRank;
    for (uint32_t rank = minRank; rank <= maxRank && (maxRank > 1 || !m_localDecoder); ++rank)
    {
        rates[rank] =
            m_cqiMeter->EstimateSpectralEfficiency(m_frequencySamples, snr, pilots, rank, cqi);
        if (rank == minRank || rates[rank] > rates[bestRank])
        {
            bestRank = rank;
            m_cqi = cqi;
        }
    }
    if (!m_localDecoder)
    {
        return encodeAtRank(m_rankIndicator = bestRank);
    }

    // The CQI is computed for the quantised precoders, for which a lower rank may have a higher
    // rate.
    std::optional<Report> bestReport;
    double bestRate = -1;
    for (uint32_t rank = bestRank; rank >= minRank && rates[rank] > bestRate; --rank)
    {
        std::optional<Report> report = encodeAtRank(rank);
        if (!report)
        {
            break;
        }
        m_localDecoder->Decode(*report, m_stamp);
        if (const double rate = m_cqiMeter->EstimateSpectralEfficiency(
                m_frequencySamples,
                snr,
                m_localDecoder->GetEstimate(m_stamp.time).channels,
                rank,
                cqi);
            rate > bestRate)
        {
            bestRate = rate;
            bestRank = rank;
            bestReport = std::move(report);
            m_cqi = cqi;
        }
    }
    m_stamp.rank = m_rankIndicator = bestRank;
    return bestReport;
}

bool
CsiReporter::CreateReport(const SubbandChannels& pilots,
                          Time pilotTime,
                          const BitVector* downstreamBits)
{
    m_acks.clear();
    const auto isDue = [](const CsiAckMessage& message) {
        return message.arrivalTime <= Simulator::Now();
    };
    while (std::optional<CsiAckMessage> message = m_control.Receive<CsiAckMessage>(isDue))
    {
        if (message->generation == m_configuration->generation)
        {
            m_stamp.doppler = message->doppler;
            m_bitErrorRate +=
                message->ack.receivedReport ? 0.03 * (message->bitErrorRatio - m_bitErrorRate) : 0;
            m_acks.push_back(std::move(message->ack));
            m_stamp.noiseVariance = message->noiseVariance;
            ++m_stamp.acknowledgedCount;
        }
    }
    m_stamp.time = pilotTime;
    std::optional<Report> report = EncodePilots(pilots, downstreamBits);
    if (report)
    {
        RequireInRange("the quality field of the FeedbackEncoder's report",
                       report->quality,
                       0,
                       (1 << QUALITY_BITS) - 1);
        RequireInRange("the size of the FeedbackEncoder's report",
                       static_cast<double>(report->bits.GetSize()),
                       0,
                       1e8,
                       " bits");
        EnqueueReport(std::move(*report));
    }
    return report.has_value();
}

Mcs
CsiReporter::SelectReportMcs(uint32_t codedBitCount) const
{
    // A fixed-size report is sent at MIN_REPORT_MCS or above, and no report occupies more than half
    // of a slot.
    const SlotFormat& format = m_phy.GetFormat();
    const double maxResourceElements =
        std::floor((format.usableResourceElements - format.CountDmrsResourceElements(1)) / 2) - 1;
    const double minEfficiency = std::max(
        codedBitCount / maxResourceElements,
        m_encoder && !m_components.feedback->ScalesReports() ? MIN_REPORT_MCS.Efficiency() : 0);
    const Mcs maxMcs = GetMaxReportMcs();
    Require(minEfficiency <= maxMcs.Efficiency(),
            "a report of ",
            m_components.feedback->GetInstanceTypeId().GetName(),
            " has ",
            codedBitCount,
            " bits, but half of an uplink slot carries at most ",
            std::floor(maxResourceElements * maxMcs.Efficiency()),
            "; reduce --bits, --subbands (Medium::Subbands), --ports or --max-rank, or use "
            "--feedback=perfect, whose reports use no uplink resources");
    const Mcs& adaptedMcs = m_request.reportFormat.mcs;
    const Modulation modulation = minEfficiency < 1.2 ? Modulation::QPSK : maxMcs.modulation;
    return adaptedMcs.Efficiency() >= minEfficiency
               ? adaptedMcs
               : Mcs{modulation, 1024 * minEfficiency / GetBitsPerSymbol(modulation)};
}

void
CsiReporter::EnqueueReport(Report report)
{
    if (m_pendingReport)
    {
        m_control.Send(Uci{std::move(*m_pendingReport), nullptr, true});
    }
    std::map<RadioId, double> relayedSnrs =
        m_getRelayedSnrs ? m_getRelayedSnrs() : std::map<RadioId, double>();
    // The feedback bits of a relay include the CQI of its first user.
    const uint32_t qualityBitCount = (m_getRelayedSnrs ? 2 : 1) * QUALITY_BITS;
    const uint32_t furtherCqiBitCount =
        QUALITY_BITS * (std::max<size_t>(relayedSnrs.size(), 1) - 1);
    const auto payloadBitCount = static_cast<uint32_t>(report.bits.GetSize());
    const bool isInstantaneous = m_components.feedback->IsInstantaneous();
    const uint32_t bitCount = m_encoder && !isInstantaneous ? payloadBitCount + qualityBitCount : 0;

    // A decoder cannot detect bit errors. Above a bit error rate of 2%, predictive feedback
    // performs worse than statistical beams.
    const bool hasHighBitErrorRate =
        m_encoder && m_bitErrorRate > 0.02 && m_components.feedback->Follows();
    const bool reportsNoiseVariance = m_encoder && m_noiseVariance > 0 &&
                                      (m_predictor || m_components.feedback->HasMemory()) &&
                                      std::abs(ToDb(m_noiseVariance / m_stamp.noiseVariance)) > 2;
    std::vector<double> rowGains;
    if (m_encoder && m_reportsChannel && m_layerExtractor->GetRowGains().size() > 0)
    {
        rowGains = QuantiseRowGains(m_layerExtractor->GetRowGains().head(m_stamp.rank));
    }
    AverageCqi(m_link->phyLink.subbandCount, m_cqi);
    const uint32_t cqiBitCount =
        isInstantaneous ? 0
                        : (m_cqi.empty() ? 0 : QuantiseCqi(m_cqi)) +
                              CountIndexBits(std::max(m_configuration->maxRank, 1U)) +
                              ROW_GAIN_BITS * rowGains.size() + (hasHighBitErrorRate ? 1 : 0) +
                              (reportsNoiseVariance ? 6 : 0);
    const uint32_t codedBitCount = isInstantaneous
                                       ? 0
                                       : bitCount + cqiBitCount + furtherCqiBitCount +
                                             REPORT_CRC_BITS - (m_isIdeal ? payloadBitCount : 0);
    CsiReport& pendingReport = m_pendingReport.emplace(CsiReport{m_configuration,
                                                                 std::move(report),
                                                                 m_stamp,
                                                                 m_cqi,
                                                                 bitCount,
                                                                 cqiBitCount,
                                                                 codedBitCount,
                                                                 Simulator::Now()});
    pendingReport.hasHighBitErrorRate = hasHighBitErrorRate;
    pendingReport.noiseVariance =
        reportsNoiseVariance ? std::optional(FromDb(2 * std::round(ToDb(m_noiseVariance) / 2)))
                             : std::nullopt;
    pendingReport.mcs = SelectReportMcs(codedBitCount);
    pendingReport.rankIndicator = std::clamp(m_configuration->maxRank, 1U, m_rankIndicator);
    pendingReport.rowGains = std::move(rowGains);
    pendingReport.relayedSnrs = std::move(relayedSnrs);
    if (isInstantaneous)
    {
        m_control.Send(Uci{std::exchange(m_pendingReport, {}).value()});
    }
    else
    {
        m_control.Send(ReportRequest{pendingReport.GetBandFraction(m_phy.GetFormat())});
    }
    NS_LOG_LOGIC("radio " << m_phy.GetId() << " creates report " << m_stamp.sequence << " of "
                          << bitCount << " bits at rank " << m_stamp.rank);
    ++m_stamp.sequence;
    m_link->tracer.TraceReport(
        {.bits = bitCount, .measured = m_stamp.time, .cqiBits = cqiBitCount});
}

double
CsiReporter::SendReport(double maxPowerFraction)
{
    const std::optional<ReportGrant> grant = m_control.Receive<ReportGrant>();
    if (!grant)
    {
        return 0;
    }
    m_control.Send(Uci{std::exchange(m_pendingReport, {}).value(), &m_transmission});
    return m_phy.SendUplink(m_link->phyLink,
                            {&grant->frequencyRange, 1},
                            maxPowerFraction,
                            m_transmission);
}

} // namespace ns3::fddmimo
