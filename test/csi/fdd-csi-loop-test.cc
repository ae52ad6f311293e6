// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-radio-fixtures.h"
#include "fdd-test.h"

#include "ns3/fdd-csi-collector.h"
#include "ns3/fdd-csi-reporter.h"
#include "ns3/fdd-ideal-csi.h"
#include "ns3/fdd-limit-feedback.h"
#include "ns3/fdd-medium.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-csi-loop");

static_assert(!std::is_constructible_v<ChannelOracle, const LinkBudget&> &&
                  !std::is_constructible_v<ChannelOracle, LinkBudget> &&
                  !std::is_default_constructible_v<ChannelOracle>,
              "only the friends of ChannelOracle may construct one");

constexpr uint32_t ANTENNA_COUNT = 2;
constexpr uint32_t PAYLOAD_BITS = 12;

/// One call of an encoder or of a decoder.
struct CodecCall
{
    Time time;                    ///< Simulation time of the call
    ReportStamp stamp;            ///< Stamp of the report
    std::optional<Report> report; ///< The encoded or received report; empty for Miss()
    uint64_t configurationId;     ///< FeedbackContext::linkSeed of the encoder or the decoder
    std::vector<ReportAck> acks;  ///< Acknowledgements passed to an encoder
};

/// Feedback scheme that sends random bits, and records the calls of its encoders and decoders.
struct RecordingFeedback : FeedbackScheme
{
    struct Codec : FeedbackEncoder, FeedbackDecoder
    {
        Codec(RecordingFeedback& feedback, const FeedbackContext& context)
            : scheme(feedback),
              configurationId(context.linkSeed)
        {
        }

        std::optional<Report> Encode(const PilotObservation& observation) override
        {
            Report report;
            report.bits.Append(scheme.random.Below(1U << PAYLOAD_BITS), PAYLOAD_BITS);
            report.quality = static_cast<uint8_t>(scheme.random.Below(1U << QUALITY_BITS));
            scheme.encoderCalls.emplace_back(
                Simulator::Now(),
                observation.stamp,
                report,
                configurationId,
                std::vector(observation.acks.begin(), observation.acks.end()));
            return report;
        }

        void Decode(const Report& report, const ReportStamp& stamp) override
        {
            scheme.decoderCalls.push_back({Simulator::Now(), stamp, report, configurationId, {}});
        }

        void Miss(const ReportStamp& stamp) override
        {
            scheme.decoderCalls.push_back({Simulator::Now(), stamp, {}, configurationId, {}});
        }

        const ChannelEstimate& GetEstimate(Time /*time*/) override
        {
            return estimate;
        }

        void Follow(const FeedbackContext& context, const ComplexMatrix& /*portTransform*/) override
        {
            configurationId = context.linkSeed;
        }

        RecordingFeedback& scheme;
        uint64_t configurationId;
        ChannelEstimate estimate{{ComplexMatrix::Ones(1, ANTENNA_COUNT)}};
    };

    explicit RecordingFeedback(double bitCount)
        : nominalBitCount(bitCount)
    {
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override
    {
        return std::make_unique<Codec>(*this, context);
    }

    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override
    {
        return std::make_unique<Codec>(*this, context);
    }

    double GetNominalBits() const override
    {
        return nominalBitCount;
    }

    bool ServesSubbands() const override
    {
        return true;
    }

    bool Follows() const override
    {
        return retainsState;
    }

    double nominalBitCount;
    bool retainsState{false};
    Random random{1};
    std::vector<CodecCall> encoderCalls;
    std::vector<CodecCall> decoderCalls;
};

/// Error model whose error probability is independent of the SINR.
struct ConstantErrorModel : BlockErrorModel
{
    double GetErrorProbability(double /*sinr*/,
                               const Mcs& /*mcs*/,
                               double /*bitCount*/) const override
    {
        return errorProbability;
    }

    double errorProbability{0};
};

/// Both ends of one CSI loop, on a medium with 1 ms slots.
struct CsiLoop : SlotListener
{
    CsiLoop(double periodMs, double delayMs, double nominalBitCount = PAYLOAD_BITS)
        : scheme(CreateObject<RecordingFeedback>(nominalBitCount))
    {
        settings->period = MicroSeconds(std::lround(1000 * periodMs));
        settings->delay = MicroSeconds(std::lround(1000 * delayMs));
        traces.report.ConnectWithoutContext(Callback<void, const ReportRecord&>(
            [this](const ReportRecord& record) { ++eventCounts[record.event]; }));
        settings->Initialize();
        collector.AddLink(link);
        baseStationPhy.AddListener(*this,
                                   {SlotPhase::SIGNAL,
                                    SlotPhase::REPORT,
                                    SlotPhase::GRANT,
                                    SlotPhase::SEND,
                                    SlotPhase::SCHEDULE});
    }

    ~CsiLoop() override
    {
        Simulator::Destroy();
    }

    void RunPhase(SlotPhase phase, uint64_t slot) override
    {
        switch (phase)
        {
        case SlotPhase::SIGNAL:
            if (collector.ApplySettingsChange())
            {
                ConfigureLink();
            }
            collector.ProcessSlotSignalling(slot);
            break;
        case SlotPhase::REPORT:
            reporter.RunSlot();
            break;
        case SlotPhase::GRANT:
            if (slot >= firstGrantSlot)
            {
                collector.GrantReportResources(CsiCollector::BandEdge::LOWER);
            }
            break;
        case SlotPhase::SEND:
            reporter.SendReport(1);
            break;
        default:
            collector.CollectReports();
        }
    }

    /// Apply a new configuration, whose ID is the number of earlier configurations.
    void ConfigureLink()
    {
        CsiConfiguration configuration;
        configuration.context.statistics =
            std::make_shared<PortStatistics>(RealVector(RealVector::Ones(ANTENNA_COUNT)));
        configuration.context.subbands = link->phyLink.subbandCount;
        configuration.context.linkSeed = configurationCount++;
        configuration.pilotResourceElementCount = 100;
        configuration.maxRank = 1;
        GetTracker().SetConfiguration(std::move(configuration));
    }

    CsiTracker& GetTracker()
    {
        return collector.GetTrackers().front();
    }

    std::shared_ptr<CsiLink> CreateLink()
    {
        const PhyLink phyLink = baseStationPhy.CreateLink(userPhy, {});

        return std::make_shared<CsiLink>(
            phyLink,
            LinkTracer({{traces.GetReferences()}, 0, 0, 1}, phyLink.budget, 1));
    }

    Ptr<RecordingFeedback> scheme;
    Ptr<ReportSettings> settings{CreateObject<ReportSettings>()};
    Ptr<ConstantErrorModel> errorModel{CreateObject<ConstantErrorModel>()};
    CsiComponents components{scheme, CreateObject<IdealStatistics>(), settings, errorModel};
    TraceSources traces;
    Ptr<Medium> medium{CreateObject<Medium>()};
    Phy baseStationPhy{medium, MakeRadio(0, ANTENNA_COUNT), 1};
    Phy userPhy{medium, MakeRadio(100, 1), 2};
    std::shared_ptr<CsiLink> link{CreateLink()};
    CsiReporter reporter{userPhy, link, components};
    CsiCollector collector{baseStationPhy, components, 3};
    uint64_t firstGrantSlot{0}; ///< Earlier slots have no uplink resources for reports
    uint64_t configurationCount{0};
    std::map<ReportEvent, int> eventCounts; ///< Number of calls of the trace Report
};

double
ToMilliseconds(Time time)
{
    return static_cast<double>(time.GetMicroSeconds()) / 1000;
}

/// @return The number of differing bits in the payloads and quality fields of two reports.
int
CountBitErrors(const Report& sent, const Report& received)
{
    return std::popcount(sent.bits.Read(0, PAYLOAD_BITS) ^ received.bits.Read(0, PAYLOAD_BITS)) +
           std::popcount(static_cast<uint32_t>(sent.quality ^ received.quality));
}

FDD_TEST(ReportsAndAcksFollowPeriodAndDelay)
{
    constexpr int DURATION_MS = 60;
    for (const auto& [periodMs, delayMs] :
         {std::pair{5.0, 5.0}, {1, 0}, {2, 7}, {10, 3}, {4, 2.25}, {2.5, 4}})
    {
        CsiLoop loop(periodMs, delayMs);
        RunUntil(DURATION_MS);

        // The first report arrives at a slot boundary; any other is used from the next boundary.
        std::vector<double> pilotTimesMs;
        std::vector<double> arrivalTimesMs;
        const double firstPilotMs = std::ceil(delayMs) - delayMs;
        for (int index = 0; firstPilotMs + index * periodMs < DURATION_MS; ++index)
        {
            pilotTimesMs.push_back(firstPilotMs + index * periodMs);
            if (const double arrivalMs = std::ceil(pilotTimesMs.back() + delayMs);
                arrivalMs < DURATION_MS)
            {
                arrivalTimesMs.push_back(arrivalMs);
            }
        }
        const std::vector<CodecCall>& encoderCalls = loop.scheme->encoderCalls;
        const std::vector<CodecCall>& decoderCalls = loop.scheme->decoderCalls;
        ExpectEqual(encoderCalls.size(), pilotTimesMs.size(), "number of encoded reports");
        ExpectEqual(decoderCalls.size(), arrivalTimesMs.size(), "number of decoded reports");
        for (size_t index = 0; index < encoderCalls.size(); ++index)
        {
            const double pilotMs = pilotTimesMs.at(index);
            const auto earlierArrivalsMs =
                std::span(arrivalTimesMs).first(std::min(index, arrivalTimesMs.size()));
            const auto ackCount = std::ranges::count_if(earlierArrivalsMs, [&](double arrivalMs) {
                return arrivalMs + delayMs <= pilotMs;
            });
            ExpectEqual(ToMilliseconds(encoderCalls[index].time), pilotMs, "encoding time in ms");
            ExpectEqual(encoderCalls[index].stamp.acknowledgedCount, ackCount, "ACK count");
        }
        for (size_t index = 0; index < decoderCalls.size(); ++index)
        {
            const CodecCall& call = decoderCalls[index];
            ExpectEqual(ToMilliseconds(call.time), arrivalTimesMs.at(index), "arrival in ms");
            ExpectEqual(ToMilliseconds(call.stamp.time), pilotTimesMs.at(index), "pilots in ms");
            ExpectEqual(call.stamp.sequence, index, "sequence number");
            ExpectEqual(CountBitErrors(encoderCalls.at(index).report.value(), call.report.value()),
                        0,
                        "bit errors");
        }
    }
}

FDD_TEST(EstimateIsFromLatestDeliveredReport)
{
    CsiLoop loop(5, 3);
    const auto getPilotTime = [&] { return loop.GetTracker().GetStatus().pilotTime; };
    RunUntil(3);
    ExpectTrue(!loop.GetTracker().GetCsi().estimate, "no estimate exists before the delay");
    RunUntil(4);
    ExpectTrue(loop.GetTracker().GetCsi().estimate != nullptr && getPilotTime() == Time(),
               "the first report is in use after the delay");
    loop.settings->lossRate = 1;
    RunUntil(14);
    ExpectTrue(loop.GetTracker().GetCsi().estimate != nullptr && getPilotTime() == Time(),
               "the first report remains in use while later reports are lost");
    ExpectEqual(loop.GetTracker().GetStatus().lastResolvedPilotTime,
                MilliSeconds(10),
                "pilot time of the latest lost report");
    loop.settings->lossRate = 0;
    RunUntil(19);
    ExpectTrue(getPilotTime() == MilliSeconds(15), "the next delivered report is in use");
}

FDD_TEST(LateGrantDelaysOrSupersedesReport)
{
    // The report of 0 ms has no grant by 5 ms, and the report of 5 ms waits for 2 slots.
    CsiLoop loop(5, 4);
    loop.firstGrantSlot = 7;
    RunUntil(15);
    const std::vector<CodecCall>& calls = loop.scheme->decoderCalls;
    ExpectEqual(calls.size(), 3, "number of decoder calls");
    ExpectEqual(loop.eventCounts[ReportEvent::SUPERSEDED], 1, "number of superseded reports");
    ExpectTrue(!calls.at(0).report && calls.at(1).report && calls.at(2).report,
               "the decoder misses only the first report");
    ExpectEqual(calls.at(1).time, MilliSeconds(5 + 2 + 4), "arrival of the delayed report");
    ExpectEqual(calls.at(2).time, MilliSeconds(10 + 4), "arrival of the next report");
}

FDD_TEST(LossesAndBitErrorsHaveConfiguredRatesAndAreAcknowledged)
{
    constexpr int REPORT_COUNT = 1500;
    constexpr int DELAY_MS = 2;
    constexpr double LOSS_RATE = 0.3;
    constexpr double BLOCK_ERROR_RATE = 0.2;
    constexpr double BIT_ERROR_RATE = 0.05;
    CsiLoop loop(1, DELAY_MS);
    loop.settings->lossRate = LOSS_RATE;
    loop.settings->bitErrorRate = BIT_ERROR_RATE;
    loop.errorModel->errorProbability = BLOCK_ERROR_RATE;
    RunUntil(REPORT_COUNT + DELAY_MS);
    const std::vector<CodecCall>& encoderCalls = loop.scheme->encoderCalls;
    const std::vector<CodecCall>& decoderCalls = loop.scheme->decoderCalls;
    ExpectEqual(decoderCalls.size(), REPORT_COUNT, "number of calls of Decode() or Miss()");

    int receivedCount = 0;
    int corruptedCount = 0;
    int bitErrorCount = 0;
    for (size_t index = 0; index < decoderCalls.size(); ++index)
    {
        ExpectEqual(decoderCalls[index].stamp.sequence, index, "sequence number");
        if (const std::optional<Report>& report = decoderCalls[index].report)
        {
            const int errorCount = CountBitErrors(encoderCalls.at(index).report.value(), *report);
            ++receivedCount;
            corruptedCount += errorCount > 0 ? 1 : 0;
            bitErrorCount += errorCount;
        }
    }
    const auto expectBinomial =
        [&](int count, int trialCount, double probability, const std::string& description) {
            ExpectNear(count,
                       trialCount * probability,
                       TOLERANCE_SIGMAS * std::sqrt(trialCount * probability * (1 - probability)),
                       description);
        };
    constexpr int REPORT_BITS = PAYLOAD_BITS + QUALITY_BITS;
    const int lostCount = loop.eventCounts[ReportEvent::LOST];
    const int undecodableCount = loop.eventCounts[ReportEvent::UNDECODABLE];
    expectBinomial(lostCount, REPORT_COUNT, LOSS_RATE, "lost reports");
    expectBinomial(undecodableCount, REPORT_COUNT - lostCount, BLOCK_ERROR_RATE, "block errors");
    expectBinomial(bitErrorCount, receivedCount * REPORT_BITS, BIT_ERROR_RATE, "bit errors");
    ExpectEqual(lostCount + undecodableCount, REPORT_COUNT - receivedCount, "missed reports");
    ExpectEqual(loop.eventCounts[ReportEvent::CORRUPTED], corruptedCount, "corrupted reports");
    ExpectEqual(loop.eventCounts[ReportEvent::APPLIED],
                receivedCount - corruptedCount,
                "error-free reports");

    uint32_t ackCount = 0;
    for (const CodecCall& call : encoderCalls)
    {
        for (const auto& [sequence, ackReport] : call.acks)
        {
            ExpectEqual(sequence, ackCount++, "sequence number of the ACK");
            const std::optional<Report>& report = decoderCalls.at(sequence).report;
            ExpectTrue(report ? ackReport && CountBitErrors(*report, *ackReport) == 0 : !ackReport,
                       "the ACK contains the report as the decoder received it");
        }
    }
    ExpectEqual(ackCount, REPORT_COUNT - DELAY_MS, "ACK count");
}

FDD_TEST(BitErrorsAffectPayloadAndQualityUnlessSchemeIsIdeal)
{
    for (const bool isIdeal : {false, true})
    {
        CsiLoop loop(5, 0, isIdeal ? UNLIMITED_BITS : PAYLOAD_BITS);
        loop.settings->bitErrorRate = 1;
        RunUntil(1);
        ExpectEqual(CountBitErrors(loop.scheme->encoderCalls.at(0).report.value(),
                                   loop.scheme->decoderCalls.at(0).report.value()),
                    isIdeal ? 0 : PAYLOAD_BITS + QUALITY_BITS,
                    "bit errors at a BitErrorRate of 1");
    }
}

FDD_TEST(InFlightReportsAreDecodedWithTheirOriginalConfiguration)
{
    // Reports 0 to 3 precede the reconfiguration at 7 ms, when 3 of them are in flight.
    constexpr size_t OLD_REPORT_COUNT = 4;
    for (const bool retainsState : {false, true})
    {
        CsiLoop loop(2, 5);
        loop.scheme->retainsState = retainsState;
        RunUntil(7);
        loop.ConfigureLink();
        RunUntil(30);
        ExpectEqual(loop.eventCounts[ReportEvent::APPLIED], 13, "number of applied reports");
        const size_t firstIndex = retainsState ? 0 : OLD_REPORT_COUNT;
        for (size_t index = 0; index < loop.scheme->decoderCalls.size(); ++index)
        {
            const bool isOld = index < OLD_REPORT_COUNT;
            const CodecCall& encoderCall = loop.scheme->encoderCalls.at(index);
            const CodecCall& decoderCall = loop.scheme->decoderCalls[index];
            ExpectEqual(encoderCall.configurationId, isOld ? 0 : 1, "encoder's configuration");
            ExpectEqual(decoderCall.configurationId, isOld ? 0 : 1, "decoder's configuration");
            ExpectEqual(decoderCall.stamp.sequence,
                        isOld ? index : index - firstIndex,
                        "sequence number");

            // The round trip takes 5 periods, and a new encoder gets no ACK for its predecessor.
            ExpectEqual(encoderCall.acks.size(), index >= firstIndex + 5 ? 1 : 0, "ACK count");
        }
    }
}

FDD_TEST(PeriodChangeDiscardsInFlightReportsAndRestartsTimer)
{
    CsiLoop loop(2, 5);
    RunUntil(7);
    ExpectTrue(loop.GetTracker().GetCsi().estimate != nullptr, "an estimate exists");
    loop.settings->SetAttribute("Period", TimeValue(MilliSeconds(10)));
    RunUntil(12);
    ExpectTrue(!loop.GetTracker().GetCsi().estimate, "the estimate is discarded");
    RunUntil(33);
    std::vector<double> pilotTimesMs;
    for (const CodecCall& call : loop.scheme->decoderCalls)
    {
        pilotTimesMs.push_back(ToMilliseconds(call.stamp.time));
    }
    ExpectTrue(pilotTimesMs == std::vector<double>{0, 7, 17, 27}, "pilots of the decoded reports");
    ExpectEqual(loop.eventCounts[ReportEvent::OUTDATED], 3, "number of outdated reports");
}

FDD_TEST(StopReportingStopsEncoderAndDiscardsInFlightReports)
{
    CsiLoop loop(2, 5);
    RunUntil(7);
    loop.GetTracker().StopReporting();
    RunUntil(30);
    ExpectTrue(loop.eventCounts == std::map<ReportEvent, int>{{ReportEvent::MADE, 4},
                                                              {ReportEvent::APPLIED, 1},
                                                              {ReportEvent::OUTDATED, 3}},
               "report events");
    ExpectTrue(!loop.GetTracker().GetCsi().estimate, "the estimate is discarded");
}

FDD_TEST(InterferenceEstimateForgetsBurstQuickly)
{
    // From 30 dB above the noise, 25 measurements with the weight 0.7 leave 1000 x 0.7^25 = 0.13.
    CqiMeter meter(1, 1, 1e10);
    for (int index = 0; index <= 25; ++index)
    {
        meter.AddInterferenceMeasurement({ComplexMatrix::Zero(1, 1)});
    }
    ExpectNear(meter.GetNoiseRise(), 1 + 1000 * std::pow(0.7, 25), 1e-3, "noise rise");
}

FDD_TEST(OnlyIdealComponentsGetChannelOracle)
{
    CsiLoop loop(5, 5);
    RunUntil(1);
    const PhyLink& phyLink = loop.link->phyLink;
    const auto getSchemeOracle = [&](const FeedbackScheme& scheme) {
        return IdealCsi::GetOracle(scheme, phyLink.budget);
    };
    const auto getEstimatorOracle = [&](const StatisticsEstimator& estimator) {
        return IdealCsi::GetOracle(estimator, phyLink.budget);
    };
    ExpectTrue(!getSchemeOracle(*loop.scheme), "a scheme with finite reports gets no oracle");
    ExpectTrue(!getSchemeOracle(*CreateObject<NoFeedback>()), "NoFeedback gets no oracle");
    ExpectTrue(!getEstimatorOracle(*CreateObject<MeasuredStatistics>()),
               "MeasuredStatistics gets no oracle");
    ExpectTrue(getEstimatorOracle(*CreateObject<IdealStatistics>()).has_value(),
               "IdealStatistics gets an oracle");

    PackedSamples channels;
    getSchemeOracle(*CreateObject<PerfectFeedback>()).value().ReadPortChannels(nullptr, channels);
    ExpectTrue(
        channels.entries ==
            PackedSamples(loop.medium->GetLinks().GetChannels(phyLink.id, Direction::DOWNLINK))
                .entries,
        "the oracle of PerfectFeedback returns the true downlink channel");
}

} // namespace

} // namespace ns3::fddmimo::test
