// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-limit-feedback.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-report-settings.h"
#include "ns3/fdd-rvq-feedback.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <bit>
#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-cell-feedback");

using EventCounts = std::map<ReportEvent, double>;

EventCounts
CountReports(CellScenario scenario)
{
    EventCounts counts;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const ReportRecord&>(
            devices.Get(0),
            "Report",
            [&](const ReportRecord& record) { ++counts[record.event]; });
    };
    scenario.Run();
    return counts;
}

FDD_TEST(BeamsStayConstantAfterReportsStop)
{
    CellScenario scenario = MakeShortScenario(true);
    scenario.speedKmh = 10;
    scenario.duration = Seconds(1);
    const Time stopTime = MilliSeconds(300);
    std::array<RunningMean, 2> signalFractions;
    std::array<int, 2> beamChangeCounts{};
    ComplexMatrix previousBeams;
    Time maxCsiAge;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        const auto baseStation = GetBaseStation(devices);
        Simulator::Schedule(stopTime, [baseStation] {
            baseStation->GetReportSettings()->SetAttribute("LossRate", DoubleValue(1));
        });
        ConnectTrace<const Transmission&>(
            baseStation->GetMedium(),
            "Transmission",
            [&](const Transmission& transmission) {
                beamChangeCounts[Simulator::Now() > stopTime + MilliSeconds(5)] +=
                    previousBeams.size() > 0 &&
                    !previousBeams.isApprox(transmission.allocations[0].beams, 1e-6);
                previousBeams = transmission.allocations[0].beams;
            });
        ConnectTrace<const StreamRecord&>(baseStation, "Sinr", [&](const StreamRecord& record) {
            const SinrTerms& terms = record.reception.terms;
            signalFractions[Simulator::Now() > stopTime].Add(terms.signal /
                                                             (terms.sameGroup + terms.signal));
            maxCsiAge = Max(maxCsiAge, record.csiAge.value_or(Time()));
        });
    };
    scenario.Run();
    ExpectWithin(beamChangeCounts[0], 59, 61, "beam changes while reports arrive");
    ExpectEqual(beamChangeCounts[1], 0, "beam changes after reports stop");
    ExpectWithin(signalFractions[0].GetEstimate().mean,
                 0.45,
                 0.7,
                 "desired fraction of the received power while reports arrive");
    ExpectNear(signalFractions[1].GetEstimate().mean,
               0.2,
               0.05,
               "desired fraction after reports stop (one of five streams)");
    ExpectWithin(maxCsiAge.GetMilliSeconds(), 715, 725, "maximum CSI age in ms");
}

FDD_TEST(CsiAgeFollowsReportPeriodAndDelay)
{
    using AgeSet = std::set<int64_t>;
    const std::vector<std::tuple<int, int, AgeSet>> testCases{{1000, 0, {0}},
                                                              {1000, 5000, {5000}},
                                                              {1000, 2500, {2500}},
                                                              {1000, 300, {300}},
                                                              {3000, 5000, {5000, 6000, 7000}},
                                                              {1500, 1000, {1000, 1500, 2000}}};
    for (const auto& [periodUs, delayUs, expectedAges] : testCases)
    {
        CellScenario scenario = MakeShortScenario(true);
        scenario.duration = MilliSeconds(20);
        scenario.cell.SetReportAttribute("Period", TimeValue(MicroSeconds(periodUs)));
        scenario.cell.SetReportAttribute("Delay", TimeValue(MicroSeconds(delayUs)));
        AgeSet ages;
        const Time minCsiAge = MicroSeconds(delayUs);
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const StreamRecord&>(
                devices.Get(0),
                "Sinr",
                [&](const StreamRecord& record) {
                    ExpectTrue(record.csiAge || Simulator::Now() < minCsiAge + MilliSeconds(1),
                               "CSI is available after the report delay");
                    ages.insert(record.csiAge.value_or(minCsiAge).GetMicroSeconds());
                });
        };
        scenario.Run();
        ExpectTrue(ages == expectedAges,
                   Concatenate("CSI ages with period ", periodUs, " and delay ", delayUs, " us"));
    }
}

FDD_TEST(ReportsAreLostAndCorruptedAtConfiguredRates)
{
    CellScenario scenario = MakeShortScenario(true);
    scenario.duration = Seconds(2);
    scenario.cell.SetReportAttribute("LossRate", DoubleValue(0.2));
    scenario.cell.SetReportAttribute("BitErrorRate", DoubleValue(0.03));
    EventCounts counts = CountReports(scenario);
    const double reportCount = counts[ReportEvent::MADE];
    const double tolerance = TOLERANCE_SIGMAS * std::sqrt(0.25 / reportCount);
    ExpectNear(counts[ReportEvent::LOST] / reportCount, 0.2, tolerance, "fraction of lost reports");
    ExpectNear(counts[ReportEvent::CORRUPTED] / reportCount,
               0.8 * (1 - std::pow(0.97, 14)),
               tolerance,
               "fraction of corrupted reports");
    ExpectEqual(reportCount - counts[ReportEvent::LOST] - counts[ReportEvent::CORRUPTED] -
                    counts[ReportEvent::APPLIED],
                15,
                "reports in flight");
    ExpectNear(scenario.Run()->GetMetrics().feedbackBps, 14 / 5e-3, 1e-6, "feedback rate in bit/s");
}

FDD_TEST(ReportsRequireUplinkSinrAndCapacity)
{
    CellScenario weakUplinkScenario = MakeShortScenario(true);
    weakUplinkScenario.cell.SetUserAttribute("TxPower", DoubleValue(-40));
    EventCounts counts = CountReports(weakUplinkScenario);
    ExpectTrue(counts[ReportEvent::UNDECODABLE] > 600 && counts[ReportEvent::APPLIED] == 0,
               "all reports are undecodable at a user TxPower of -40 dBm");

    // Control and DMRS leave 13992 resource elements, half of which carry 166 reports of 42
    // resource elements. The low uplink SINR keeps each report at that size.
    CellScenario overloadedScenario = MakeShortScenario(true);
    overloadedScenario.groups = {{-45, 14, 100}, {0, 14, 100}, {45, 14, 100}};
    overloadedScenario.cell.SetReportAttribute("Period", TimeValue(MilliSeconds(1)));
    overloadedScenario.cell.SetReportAttribute("Delay", TimeValue(Time()));
    overloadedScenario.duration = MilliSeconds(10);
    overloadedScenario.cell.SetUserAttribute("TxPower", DoubleValue(-40));
    counts = CountReports(overloadedScenario);
    ExpectEqual(counts[ReportEvent::APPLIED] + counts[ReportEvent::UNDECODABLE],
                166 * 30,
                "reports that fit in the uplink");
    ExpectWithin(counts[ReportEvent::SUPERSEDED], 134 * 28, 134 * 29, "superseded reports");
}

FDD_TEST(NoisyPilotsReduceRateAndConsumeResourceElements)
{
    CellScenario scenario = MakeShortScenario(true);
    scenario.snrDb = -13;
    scenario.cell.SetUserAttribute("TxPower", DoubleValue(31));
    scenario.duration = MilliSeconds(500);
    const double noiselessRate = scenario.Run()->GetMetrics().sumRate.mean;
    scenario.cell.SetReportAttribute("NoiselessPilots", BooleanValue(false));
    scenario.cell.SetReportAttribute("PilotSymbols", UintegerValue(1));
    ExpectWithin(scenario.Run()->GetMetrics().sumRate.mean / noiselessRate,
                 0.5,
                 0.85,
                 "sum rate ratio with one noisy pilot per 16 resource blocks");

    // At MaxMcs, the transport block size is proportional to the number of data resource elements:
    // 17808 x 11/14 - 36 x 80 x 106 / 16 / 5.
    scenario = MakeShortScenario(false);
    scenario.snrDb = 40;
    scenario.cell.SetReportAttribute("PilotSymbols", UintegerValue(80));
    scenario.cell.SetScheduler("ns3::fddmimo::ProportionalFairScheduler",
                               "Streams",
                               UintegerValue(1));
    scenario.cell.SetLinkControlAttribute("MaxMcs", UintegerValue(4));
    uint32_t maxBlockBytes = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord& record) {
            maxBlockBytes = std::max(maxBlockBytes, record.bytes);
        });
    };
    scenario.Run();
    ExpectEqual(maxBlockBytes,
                (13992 - 3816) * 2 * 602 / 1024 / 8 - 5,
                "transport block size in bytes");
}

/**
 * Feedback scheme whose encoder and decoder count violations of the guarantees of the
 * FeedbackScheme interface.
 */
class InstrumentedFeedback : public FeedbackScheme
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::fddmimo::test::InstrumentedFeedback")
                                .SetParent<FeedbackScheme>()
                                .AddConstructor<InstrumentedFeedback>();
        return tid;
    }

    /// Number of decoded reports that were encoded in a different context
    static inline int contextMismatchCount = 0;
    static inline int decoderCount = 0;
    static inline int decodedCount = 0;
    static inline int acknowledgedCount = 0;
    static inline int earlyAckCount = 0;

  private:
    struct InstrumentedCodec : FeedbackEncoder, FeedbackDecoder
    {
        std::optional<Report> Encode(const PilotObservation& observation) override
        {
            for (const ReportAck& ack : observation.acks)
            {
                acknowledgedCount += ack.receivedReport.has_value();
                earlyAckCount +=
                    observation.stamp.time < reportTimes.at(ack.sequence) + 2 * context.delay;
            }
            reportTimes.push_back(observation.stamp.time);
            Report report;
            report.bits.Append(contextId, 40);
            return report;
        }

        void Decode(const Report& report, const ReportStamp& /*stamp*/) override
        {
            ++decodedCount;
            contextMismatchCount += report.bits.Read(0, 40) != contextId;
        }

        const ChannelEstimate& GetEstimate(Time /*time*/) override
        {
            estimate.channels.assign(1, ComplexMatrix::Zero(1, context.statistics->GetPorts()));
            return estimate;
        }

        FeedbackContext context;
        uint64_t contextId{0}; ///< Identifier derived from the context's eigenvalues
        std::vector<Time> reportTimes;
        ChannelEstimate estimate;
    };

    static std::unique_ptr<InstrumentedCodec> CreateCodec(const FeedbackContext& context)
    {
        auto codec = std::make_unique<InstrumentedCodec>();
        codec->context = context;
        codec->contextId =
            std::bit_cast<uint64_t>(context.statistics->GetModes().values.sum()) >> 24;
        return codec;
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override
    {
        return CreateCodec(context);
    }

    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override
    {
        ++decoderCount;
        return CreateCodec(context);
    }

    double GetNominalBits() const override
    {
        return 40;
    }
};

FDD_TEST(ReportReachesDecoderOfSameContext)
{
    CellScenario scenario;
    scenario.cell.SetFeedback(InstrumentedFeedback::GetTypeId().GetName());
    scenario.cell.SetReportAttribute("Delay", TimeValue(MilliSeconds(20)));
    scenario.droppedUsers = 4;
    scenario.speedKmh = 200;
    EventCounts counts = CountReports(scenario);
    ExpectAtLeast(InstrumentedFeedback::decoderCount,
                  4 * 4,
                  "decoder count (four contexts per user)");
    ExpectEqual(counts[ReportEvent::OUTDATED], 0, "reports outdated by a context change");
    ExpectEqual(InstrumentedFeedback::contextMismatchCount,
                0,
                "reports decoded in a different context");
    ExpectEqual(InstrumentedFeedback::decodedCount,
                counts[ReportEvent::APPLIED],
                "decoded reports");
    ExpectEqual(InstrumentedFeedback::earlyAckCount,
                0,
                "acknowledgements received before one round-trip time");
    // An encoder misses only the acknowledgements of its last round-trip time, which is 8 periods.
    ExpectWithin(InstrumentedFeedback::acknowledgedCount,
                 InstrumentedFeedback::decodedCount - 8 * InstrumentedFeedback::decoderCount,
                 InstrumentedFeedback::decodedCount,
                 "acknowledged reports");
}

FDD_TEST(ChannelIsIndependentOfSchemeAndTraces)
{
    const auto runAndSampleChannel = [](CellScenario scenario) {
        ComplexMatrix channel;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            Simulator::Schedule(MilliSeconds(100),
                                [&channel, medium = GetBaseStation(devices)->GetMedium()] {
                                    channel =
                                        medium->GetLinks().GetChannels(7, Direction::DOWNLINK)[0];
                                });
        };
        const double goodput = scenario.Run()->GetMetrics().goodputMbps.mean;
        return std::pair(channel, goodput);
    };
    CellScenario noFeedbackScenario = MakeShortScenario(false, "5,6,7");
    noFeedbackScenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
    const auto [channel, goodput] = runAndSampleChannel(MakeShortScenario(true));
    ExpectTrue(channel == runAndSampleChannel(noFeedbackScenario).first,
               "the channel is identical with a different scheme");
    ExpectEqual(MakeShortScenario(true).Run()->GetMetrics().goodputMbps.mean,
                goodput,
                "goodput with and without sampling the channel");
    ExpectTrue(MakeShortScenario(true).Run(1)->GetMetrics().goodputMbps.mean != goodput,
               "the goodput differs in a different run");
}

} // namespace

} // namespace ns3::fddmimo::test
