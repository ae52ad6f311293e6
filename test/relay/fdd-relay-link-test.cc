// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-chain-training.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-relay-ser.h"
#include "ns3/fdd-units.h"
#include "ns3/node.h"
#include "ns3/pcap-file.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-relay-link");

RelayScenario
CreateScenario(const std::string& feedback, double speedKmh)
{
    RelayScenario scenario;
    scenario.link.SetFeedback("ns3::fddmimo::" + feedback + "Feedback", "Bits", UintegerValue(6));
    scenario.snrDb = 4;
    scenario.speedKmh = speedKmh;
    return scenario;
}

Metrics
ComputeMeanMetrics(const RelayScenario& scenario, uint32_t runCount)
{
    std::vector<RunRecord> records;
    records.reserve(runCount);
    for (uint32_t run = 0; run < runCount; ++run)
    {
        records.push_back(scenario.Run(run)->GetRecord());
    }
    return Summarise(records);
}

FDD_TEST(HopSgcsIsMeasuredAgainstOptimalBeam)
{
    // On an uncorrelated channel, the optimal beam for one receive antenna is the channel
    // direction. A random codebook of N codewords then has the mean quantisation error N B(N, M /
    // (M - 1)) (Jindal, 2006).
    RelayScenario scenario = CreateScenario("Rvq", 60);
    scenario.link.SetStatistics("ns3::fddmimo::IdealStatistics");
    scenario.link.SetFading("ns3::fddmimo::ExponentialFading", "Correlation", DoubleValue(0));
    scenario.link.SetDestinationAttribute("Antennas", UintegerValue(1));
    scenario.link.SetReportAttribute("NoiselessPilots", BooleanValue(true));
    std::array<RunningMean, 2> sgcsByHop;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const CsiRecord&>(devices.Get(0), "Csi", [&](const CsiRecord& record) {
            if (record.moment == CsiMoment::MADE)
            {
                sgcsByHop.at(record.hop).Add(record.sgcs);
            }
        });
    };
    const Metrics rvqMetrics = scenario.Run()->GetMetrics();
    const double expectedQuantisationError =
        64 * std::tgamma(64) * std::tgamma(4.0 / 3) / std::tgamma(64 + 4.0 / 3);
    ExpectNear(sgcsByHop[1].GetEstimate().mean,
               1 - expectedQuantisationError,
               TOLERANCE_SIGMAS * std::sqrt(sgcsByHop[1].GetVariance() / 400),
               "SGCS of the second hop at report generation");
    ExpectWithin(rvqMetrics.sgcsUsed.value_or(0),
                 0.2,
                 0.45,
                 "SGCS at the time of use (a random beam has 1 / 4)");

    sgcsByHop = {};
    scenario.link.SetFeedback("ns3::fddmimo::PerfectFeedback");
    scenario.Run();
    ExpectNear(sgcsByHop[0].GetEstimate().mean,
               1,
               1e-6,
               "SGCS of perfect reports with four receive antennas");
}

FDD_TEST(RelaySerMatchesMonteCarloWithJ0Correlation)
{
    // At 40 km/h, J0 is near its first zero after 5 ms and at its minimum after 8 ms.
    std::vector<double> sers;
    for (const int delayMs : {0, 2, 5, 8})
    {
        RelayScenario scenario = CreateScenario("Lloyd", 40);
        scenario.link.SetStatistics("ns3::fddmimo::IdealStatistics");
        scenario.link.SetReportAttribute("PilotSymbols", UintegerValue(1));
        scenario.link.SetMediumAttribute("ReferenceSymbols", UintegerValue(0));
        scenario.link.SetMediumAttribute("ProbeSymbols", UintegerValue(64));
        scenario.link.SetReportAttribute("Period", TimeValue(MilliSeconds(1)));
        scenario.link.SetReportAttribute("Delay", TimeValue(MilliSeconds(delayMs)));
        scenario.link.SetFading("ns3::fddmimo::ExponentialFading", "Correlation", DoubleValue(0));
        scenario.snrDb = 0;
        RunningMean serMean;
        for (uint32_t run = 0; run < 10; ++run)
        {
            serMean.Add(scenario.Run(run)->GetMetrics().ser.value_or(Estimate()).mean);
        }
        const Estimate simulatedSer = serMean.GetEstimate();

        const double temporalCorrelation = ClarkeCorrelation(40 * KMH * delayMs * 1e-3, 2e9);
        const auto lloydScheme =
            ObjectFactory("ns3::fddmimo::LloydFeedback", "Bits", UintegerValue(6))
                .Create<FeedbackScheme>();
        const double expectedSer =
            SimulateRelay({.correlation = 0, .ageing = {temporalCorrelation, temporalCorrelation}},
                          *lloydScheme,
                          {100000, 16})
                .ser.mean;
        ExpectNear(simulatedSer.mean,
                   expectedSer,
                   0.01 * expectedSer + TOLERANCE_SIGMAS * simulatedSer.halfWidth / 2,
                   Concatenate(delayMs, " ms"));
        ExpectWithin(simulatedSer.halfWidth / expectedSer,
                     0,
                     0.04,
                     "relative half-width of the confidence interval");
        sers.push_back(simulatedSer.mean);
    }
    ExpectTrue(sers[0] < sers[1] && sers[1] < sers[2] && sers[3] < sers[2],
               "the SER increases up to the first zero of J0 and then decreases");
}

FDD_TEST(PredictiveFeedbackOutperformsLloydAt10Kmh)
{
    const Metrics lloydMetrics = ComputeMeanMetrics(CreateScenario("Lloyd", 10), 4);
    const Metrics predictiveMetrics = ComputeMeanMetrics(CreateScenario("Predictive", 10), 4);
    ExpectEqual(predictiveMetrics.feedbackBps, lloydMetrics.feedbackBps, "feedback rate in bit/s");
    // Over 12 drops, the ratio has a mean of 0.57 and a standard deviation of 0.04 per drop.
    ExpectWithin(predictiveMetrics.serTheory.value_or(1) / lloydMetrics.serTheory.value_or(0),
                 0,
                 0.57 + TOLERANCE_SIGMAS * 0.04 / std::sqrt(4),
                 "predictive SER / Lloyd SER");
}

FDD_TEST(PredictiveFeedbackMatchesStatisticalBeamsAtHighSpeed)
{
    for (const double speedKmh : {60, 120})
    {
        RelayScenario scenario = CreateScenario("Predictive", speedKmh);
        const double predictiveSer = ComputeMeanMetrics(scenario, 2).serTheory.value_or(1);
        scenario.link.SetFeedback("ns3::fddmimo::NoFeedback");
        // The runs are paired, and outdated reports give no gain, so the expected ratio is 1.
        ExpectNear(predictiveSer / ComputeMeanMetrics(scenario, 2).serTheory.value_or(0),
                   1,
                   0.1,
                   Concatenate(speedKmh, " km/h"));
    }
}

FDD_TEST(RelayGoodputReachesHalfDuplexLimitWithUdpAndTcp)
{
    RelayScenario scenario = CreateScenario("Predictive", 3);
    scenario.snrDb = 40;
    scenario.warmUp = Seconds(1);
    const double udpGoodputMbps = scenario.Run()->GetMetrics().goodputMbps.mean;
    // Every second slot carries 13992 resource elements at 7.41 bit each, minus 2/5 of the 64 pilot
    // and 46 report resource elements.
    ExpectNear(udpGoodputMbps,
               (13992 - 0.4 * 110) * 7.40625 / 2000 * 1400 / 1444,
               0.1,
               "UDP goodput in Mbit/s");
    RaiseTcpDefaults();
    scenario.traffic.transport = Transport::TCP;
    ExpectWithin(scenario.Run()->GetMetrics().goodputMbps.mean / udpGoodputMbps,
                 0.9,
                 1,
                 "TCP goodput / UDP goodput");
}

FDD_TEST(RelayPcapRecordsEveryPacket)
{
    RelayScenario scenario = CreateScenario("Lloyd", 3);
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(200);
    scenario.pcapPrefix = CreateTempDirFilename("relay");
    const double rxPacketCount = scenario.Run()->GetMetrics().rxPackets;

    PcapFile file;
    file.Open(scenario.pcapPrefix + "-1-0.pcap", std::ios::in);
    std::array<uint32_t, 5> fields{};
    std::array<uint8_t, 2000> bytes{};
    double frameCount = 0;
    while (file.Read(bytes.data(),
                     bytes.size(),
                     fields[0],
                     fields[1],
                     fields[2],
                     fields[3],
                     fields[4]),
           !file.Fail())
    {
        frameCount += fields[3] == 14 + 28 + 1400 ? 1 : 0;
    }
    ExpectAtLeast(rxPacketCount, 100, "received packets");
    ExpectEqual(frameCount, rxPacketCount, "frames at the destination");
}

FDD_TEST(NeuralFeedbackAdaptsAfterCorrelationChange)
{
    // The correlation |t| drops to 0.3 at 1 s. Both schemes then have the same channel, and the
    // measurement starts at 2 s.
    static constexpr uint32_t DROP_COUNT = 6;
    const auto measureSinrDb = [](const std::string& feedback,
                                  const std::string& statistics,
                                  double initialCorrelation) {
        RelayScenario scenario = CreateScenario(feedback, 3);
        const auto fading =
            CreateObjectWithAttributes<ExponentialFading>("Correlation",
                                                          DoubleValue(initialCorrelation));
        scenario.link.SetMediumAttribute("Fading", PointerValue(fading));
        scenario.link.SetStatistics("ns3::fddmimo::" + statistics + "Statistics");
        scenario.warmUp = Seconds(2);
        scenario.duration = Seconds(1);
        RunningMean sinr;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            Simulator::Schedule(Seconds(1),
                                [=] { fading->SetAttribute("Correlation", DoubleValue(0.3)); });
            ConnectTrace<const StreamRecord&>(devices.Get(0),
                                              "Sinr",
                                              [&](const StreamRecord& record) {
                                                  if (Simulator::Now() >= Seconds(2))
                                                  {
                                                      sinr.Add(record.reception.terms.GetSinr());
                                                  }
                                              });
        };
        for (uint32_t run = 0; run < DROP_COUNT; ++run)
        {
            fading->SetAttribute("Correlation", DoubleValue(initialCorrelation));
            scenario.Run(run);
        }
        return ToDb(sinr.GetEstimate().mean);
    };

    // The limit on the mean loss is 0.2 dB. The loss of one drop has a standard deviation of 0.073
    // dB.
    ExpectNear(measureSinrDb("Neural", "Measured", 0.9),
               measureSinrDb("Lloyd", "Ideal", 0.3),
               0.2 + 3 * 0.073 / std::sqrt(DROP_COUNT),
               "mean SINR in dB");
}

FDD_TEST(ChainedFeedbackDelaysFirstHopReport)
{
    const FeedbackContext context =
        HopSetup{2, 2}.MakeContext(ExponentialCovariance(2, 0.6), 0, false);
    const std::string path = CreateTempDirFilename("chain.safetensors");
    ToWeightFile(
        TrainPaperFeedback(std::array{context, context}, {.iterations = 2, .batchSize = 8}),
        "")
        .Save(path);
    for (const bool isChained : {false, true})
    {
        RelayScenario scenario = CreateScenario("Lloyd", 3);
        scenario.link.SetAntennaCount(2);
        scenario.link.SetFeedback("ns3::fddmimo::NeuralFeedback",
                                  "Weights",
                                  StringValue(isChained ? path : ""));
        scenario.link.SetReportAttribute("Period", TimeValue(MilliSeconds(1)));
        scenario.snrDb = 20;
        scenario.duration = MilliSeconds(20);
        std::set<std::pair<uint32_t, int64_t>> reportAges;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const ReportRecord&>(
                devices.Get(0),
                "Report",
                [&](const ReportRecord& record) {
                    if (record.event == ReportEvent::APPLIED)
                    {
                        reportAges.emplace(record.hop,
                                           (Simulator::Now() - record.measured).GetMilliSeconds());
                    }
                });
        };
        scenario.Run();
        ExpectTrue(reportAges == decltype(reportAges){{0, isChained ? 10 : 5}, {1, 5}},
                   isChained ? "report ages with chained feedback"
                             : "report ages with per-hop feedback");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
