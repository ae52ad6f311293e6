// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/mobility-model.h"
#include "ns3/node.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-cell-traffic");

using ScenarioModifier = std::function<void(CellScenario&)>;

/**
 * @return A modifier that sets user 0 to `position`, and derives angles and SNRs from the
 *     positions.
 */
ScenarioModifier
SetFirstUserPosition(const Vector& position)
{
    return [position](CellScenario& scenario) {
        scenario.droppedUsers = 6;
        scenario.snrDb.reset();
        scenario.speedKmh = 0;
        scenario.beforeRun = [position](const NetDeviceContainer& devices) {
            devices.Get(1)->GetNode()->GetObject<MobilityModel>()->SetPosition(position);
        };
    };
}

FDD_TEST(DefaultCellMeetsBlerTargetWithoutOutage)
{
    const Ptr<StatsCollector> stats = CellScenario().Run();
    const Metrics metrics = stats->GetMetrics();
    ExpectNear(metrics.firstFailures.value(),
               0.1,
               ComputeBlerTolerance(stats->GetRecord()),
               "BLER of first transmissions");
    ExpectEqual(metrics.outage, 0, "outage fraction");
    ExpectWithin(metrics.fairness.value(), 0.9, 1, "fairness");
    // The sum rate is the capacity of each of 15,264 resource elements per slot. Pilots, block
    // errors and the code's gap to capacity each cost at most 20%.
    ExpectWithin(metrics.goodputMbps.mean / (15.264 * metrics.sumRate.mean),
                 0.8 * 0.8 * 0.8,
                 1,
                 "goodput / capacity");
    ExpectNear(metrics.goodputMbps.mean,
               metrics.rxPackets * 1400 * 8e-6 / 2,
               1e-6,
               "goodput equals the received payload rate");
}

FDD_TEST(CellDeliversLightLoadWithLowLatency)
{
    CellScenario scenario;
    scenario.traffic.loadMbps = 20;
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectNear(metrics.goodputMbps.mean, 20, 0.1, "goodput");
    ExpectWithin(metrics.latencyP50Ms.value(),
                 1,
                 2.1,
                 "median latency in ms (slot alignment plus one slot)");
}

FDD_TEST(TcpGoodputApproachesUdpGoodput)
{
    CellScenario scenario;
    scenario.warmUp = Seconds(1);
    const double udpGoodput = scenario.Run()->GetMetrics().goodputMbps.mean;
    RaiseTcpDefaults();
    scenario.traffic.transport = Transport::TCP;
    const Metrics tcpMetrics = scenario.Run()->GetMetrics();
    ExpectWithin(tcpMetrics.goodputMbps.mean / udpGoodput,
                 0.8,
                 1.05,
                 "ratio of TCP to UDP goodput");
    ExpectEqual(tcpMetrics.outage, 0, "outage fraction");
}

FDD_TEST(CellDeliversToAllUsersInEdgeCases)
{
    const std::vector<std::pair<std::string, ScenarioModifier>> edgeCases{
        {"identical codewords",
         [](CellScenario& config) {
             config.cell.SetFeedback("ns3::fddmimo::RvqFeedback", "Bits", UintegerValue(1));
             config.speedKmh = 30;
         }},
        {"more users than dimensions",
         [](CellScenario& config) {
             config.cell.SetSelector("ns3::fddmimo::FixedSelector", "Dimension", UintegerValue(2));
         }},
        {"more users than antennas",
         [](CellScenario& config) {
             config.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
         }},
        {"one antenna",
         [](CellScenario& config) {
             config.cell.SetBaseStationAttribute("Antennas", UintegerValue(1));
         }},
        {"overlapping groups",
         [](CellScenario& config) { config.groups = {{-10, 14, 3}, {0, 14, 3}, {10, 14, 3}}; }},
        {"identical groups",
         [](CellScenario& config) { config.groups = {{0, 14, 3}, {0, 14, 3}}; }},
        {"one user", [](CellScenario& config) { config.groups = {{0, 14, 1}}; }},
        {"an empty group", [](CellScenario& config) { config.groups[1].userCount = 0; }},
        {"zero spread",
         [](CellScenario& config) { config.groups = {{-45, 0, 5}, {0, 0, 5}, {0, 0, 1}}; }},
        {"at the base station", SetFirstUserPosition({0, 0, 25})},
        {"behind the array", SetFirstUserPosition({-100, 30, 1.5})},
    };
    for (const bool usePaperPreset : {false, true})
    {
        for (const auto& [name, modify] : edgeCases)
        {
            CellScenario scenario;
            if (usePaperPreset)
            {
                scenario.cell.UsePaperPreset();
            }
            scenario.duration = MilliSeconds(400);
            modify(scenario);
            const Metrics metrics = scenario.Run()->GetMetrics();
            const std::string description = name + (usePaperPreset ? " (paper)" : "");
            ExpectEqual(metrics.outage, 0, description);
            ExpectAtLeast(15.264 * metrics.sumRate.mean,
                          metrics.goodputMbps.mean,
                          description + ": capacity in Mbit/s");
        }
    }
}

FDD_TEST(OutOfRangeUserIsDiagnosedAndRarelyScheduled)
{
    CellScenario scenario;
    scenario.duration = Seconds(1);
    SetFirstUserPosition({50000, 0, 1.5})(scenario);
    int scheduledSlotCount = 0;
    scenario.beforeRun = [&, setPosition = scenario.beforeRun](const NetDeviceContainer& devices) {
        setPosition(devices);
        ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
            scheduledSlotCount += record.user == 0;
        });
    };
    const std::vector<std::string> diagnostics = scenario.Run()->DescribeOutages();
    ExpectEqual(diagnostics.size(), 1, "users in outage");
    ExpectTrue(diagnostics.at(0).starts_with("user 0 received nothing") &&
                   diagnostics[0].ends_with("(mean SNR -57 dB)"),
               diagnostics[0]);
    ExpectWithin(scheduledSlotCount, 0, 20, "slots in which user 0 is scheduled");
}

FDD_TEST(OutOfRangeUserPreservesCellGoodputAndRecoversInRange)
{
    const auto runScenario = [](bool isAttached, uint32_t repetition) {
        CellScenario scenario;
        SetFirstUserPosition({8000, 0, 1.5})(scenario);
        scenario.speedKmh = 3;
        scenario.interval = Seconds(1);
        scenario.beforeRun = [isAttached,
                              setPosition = scenario.beforeRun](const NetDeviceContainer& devices) {
            devices.Get(1)->SetAttribute("Attached", BooleanValue(isAttached));
            Simulator::Schedule(MicroSeconds(1), [=] { setPosition(devices); });
            Simulator::Schedule(Seconds(1.2), [devices] {
                devices.Get(1)->GetNode()->GetObject<MobilityModel>()->SetPosition({200, 0, 1.5});
            });
        };
        return scenario.Run(repetition);
    };
    // At 8 km, a fading peak temporarily brings the user into range, so single runs differ by 4%.
    constexpr uint32_t RUN_COUNT = 6;
    double goodputRatio = 0;
    for (uint32_t repetition = 0; repetition < RUN_COUNT; ++repetition)
    {
        const Ptr<StatsCollector> stats = runScenario(true, repetition);
        goodputRatio +=
            stats->GetMetrics({.interval = 0}).goodputMbps.mean /
            runScenario(false, repetition)->GetMetrics({.interval = 0}).goodputMbps.mean /
            RUN_COUNT;
        ExpectWithin(stats->GetMetrics({0, 1}).goodputMbps.mean,
                     10,
                     MAX_LAYER_GOODPUT_MBPS,
                     "goodput of user 0 after it returns into range");
    }
    ExpectWithin(goodputRatio, 0.95, 1.05, "cell goodput relative to a cell without user 0");
}

FDD_TEST(SingleHarqProcessLimitsGoodputToOneBlockPerAckDelay)
{
    CellScenario scenario = MakeShortScenario(false, "4");
    scenario.groups = {{0, 14, 1}};
    scenario.snrDb = 60;
    const double baselineGoodput = scenario.Run()->GetMetrics().goodputMbps.mean;
    scenario.cell.SetLinkControlAttribute("HarqProcesses", UintegerValue(1));
    ExpectNear(scenario.Run()->GetMetrics().goodputMbps.mean / baselineGoodput,
               0.25,
               0.01,
               "goodput ratio with one block per AckDelay");
}

FDD_TEST(BeamsTrackUsersCrossingCell)
{
    CellScenario scenario;
    scenario.droppedUsers = 4;
    scenario.snrDb.reset();
    scenario.speedKmh = 100;
    scenario.duration = Seconds(8);
    scenario.interval = Seconds(1);
    scenario.traffic.loadMbps = 20;
    const Ptr<StatsCollector> stats = scenario.Run();
    for (uint32_t interval = 0; interval < 8; ++interval)
    {
        ExpectNear(stats->GetMetrics({.interval = interval}).goodputMbps.mean, 20, 0.5, "goodput");
    }
}

FDD_TEST(CellScenarioRejectsInvalidSettingsByName)
{
    const auto setReportAttribute = [](const char* name, const char* value) -> ScenarioModifier {
        return
            [=](CellScenario& config) { config.cell.SetReportAttribute(name, StringValue(value)); };
    };
    const auto setMediumAttribute = [](const char* name, const char* value) -> ScenarioModifier {
        return
            [=](CellScenario& config) { config.cell.SetMediumAttribute(name, StringValue(value)); };
    };
    const std::vector<std::pair<std::string, ScenarioModifier>> invalidSettings{
        {"Antennas is 1025, but must be from 1 to 1024",
         [](CellScenario& config) {
             config.cell.SetBaseStationAttribute("Antennas", UintegerValue(1025));
         }},
        {"users is 4097, but must be from 1 to 4096",
         [](CellScenario& config) { config.groups = {{0, 14, 4097}}; }},
        {"users is 0", [](CellScenario& config) { config.groups = {{0, 14, 0}}; }},
        {"(spreads) is -1", [](CellScenario& config) { config.groups[0].spreadDeg = -1; }},
        {"Bits is 17, but must be from 1 to 16",
         [](CellScenario& config) {
             config.cell.SetFeedback("ns3::fddmimo::RvqFeedback", "Bits", UintegerValue(17));
         }},
        {"valid types are ns3::fddmimo::",
         [](CellScenario& config) { config.cell.SetScheduler("ns3::fddmimo::RvqFeedback"); }},
        {"(dims) of group 0 is 40",
         [](CellScenario& config) { config = MakeShortScenario(true, "40,8,8"); }},
        {"TargetBler is 1",
         [](CellScenario& config) {
             config.cell.SetLinkControlAttribute("TargetBler", DoubleValue(1));
         }},
        {"(snr) is nan", [](CellScenario& config) { config.snrDb = std::nan(""); }},
        {"speed is -3", [](CellScenario& config) { config.speedKmh = -3; }},
        {"interval is", [](CellScenario& config) { config.interval = MicroSeconds(1500); }},
        {"Period is 0ms, but must be from 0.01 ms to 100000 ms",
         setReportAttribute("Period", "0ms")},
        {"Delay is -1ms", setReportAttribute("Delay", "-1ms")},
        {"LossRate is 1.5", setReportAttribute("LossRate", "1.5")},
        {"lower ReportSettings::PilotSymbols", setReportAttribute("PilotSymbols", "10000")},
        {"Bandwidth is 0", setMediumAttribute("Bandwidth", "0")},
        {"SlotDuration is", setMediumAttribute("SlotDuration", "0ms")},
    };
    for (const auto& [message, modify] : invalidSettings)
    {
        ExpectThrow(message, [&modify = modify] {
            CellScenario scenario;
            modify(scenario);
            scenario.Run();
        });
    }
}

} // namespace

} // namespace ns3::fddmimo::test
