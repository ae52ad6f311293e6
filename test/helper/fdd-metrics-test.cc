// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-ser-estimate.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/queue-disc.h"
#include "ns3/traffic-control-layer.h"
#include "ns3/udp-client-server-helper.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-metrics");

/**
 * @return A 10 ms run with all users at x = `userX`, in which user k has `rates[k]` as both its
 *     rate in bit/s/Hz and its goodput in Mbit/s.
 */
RunRecord
MakeRun(const std::vector<double>& rates, double userX = 0)
{
    RunRecord run{MilliSeconds(1), {10, std::vector<UserCounters>(rates.size())}, {}, {}};
    for (size_t user = 0; user < rates.size(); ++user)
    {
        run.total.users[user].rateSum = 10 * rates[user];
        run.total.users[user].rxBytes = static_cast<uint64_t>(1250 * rates[user]);
        run.initialPositions.emplace_back(userX, 0, 0);
    }
    return run;
}

FDD_TEST(SummaryAveragesRunsAndOmitsIntervalForSingleRun)
{
    const std::vector runs{MakeRun({0, 4}), MakeRun({2, 4})};
    const Metrics summary = Summarise(runs);
    ExpectNear(summary.sumRate.mean, 5, 1e-12, "sum rate");
    ExpectNear(summary.goodputMbps.mean, 5, 1e-12, "goodput");
    ExpectNear(summary.goodputP5Mbps, 0.15 * 2, 1e-12, "5th percentile of 0, 2, 4 and 4");
    ExpectNear(summary.fairness.value_or(0), (0.5 + 0.9) / 2, 1e-12, "fairness");
    ExpectTrue(summary.outage == 0.25 && !summary.ser && !summary.latencyMs,
               "outage is 0.25, and SER and latency are absent");
    ExpectNear(Summarise(runs, {.user = 0}).sumRate.mean, 1, 1e-12, "rate of user 0");
    ExpectTrue(std::isinf(Summarise({runs.data(), 1}).sumRate.halfWidth),
               "a single run has no confidence interval");
}

FDD_TEST(SummaryRejectsPerUserAverageAcrossDrops)
{
    ExpectThrow("no user in common",
                [] { Summarise(std::vector{MakeRun({1}, 0), MakeRun({1}, 9)}, {.user = 0}); });
    for (const uint32_t randomUserCount : {0, 3})
    {
        CellScenario scenario;
        scenario.droppedUsers = randomUserCount;
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(1);
        const std::vector runs{scenario.Run(0)->GetRecord(), scenario.Run(1)->GetRecord()};
        ExpectEqual(HaveSameUsers(runs), randomUserCount == 0, "result of HaveSameUsers()");
    }
}

FDD_TEST(ConfidenceIntervalsCoverSkewedMeans)
{
    constexpr int TRIAL_COUNT = 2000;
    Random random(1);
    const auto drawExponential = [&] { return -std::log(1 - random.Uniform()); };
    for (const size_t runCount : {2, 3, 5, 10, 30})
    {
        std::array<double, 2> missRates{};
        for (int trial = 0; trial < TRIAL_COUNT; ++trial)
        {
            // A static link has one SNR per run. With four Rayleigh branches, exp(-SNR) has a mean
            // of 1/16.
            std::vector<double> rates;
            std::vector<ErrorCount> errorCounts;
            for (size_t run = 0; run < runCount; ++run)
            {
                rates.push_back(drawExponential());
                const double ser = std::exp(-drawExponential() - drawExponential() -
                                            drawExponential() - drawExponential());
                errorCounts.push_back({1e4, std::round(1e4 * ser), 1e4 * ser});
            }
            const auto countMiss = [](const Estimate& estimate, double trueMean) {
                return std::abs(estimate.mean - trueMean) > estimate.halfWidth ? 1.0 : 0.0;
            };
            missRates[0] += countMiss(EstimateSkewedMean(rates), 1) / TRIAL_COUNT;
            const auto [lowerBound, upperBound] =
                EstimateSer(errorCounts).interval.value_or(ConfidenceInterval{0, 1});
            missRates[1] +=
                (lowerBound > 1.0 / 16 || upperBound < 1.0 / 16 ? 1.0 : 0.0) / TRIAL_COUNT;
        }
        for (const double missRate : missRates)
        {
            ExpectWithin(missRate,
                         0,
                         0.05 + TOLERANCE_SIGMAS * std::sqrt(0.05 * 0.95 / TRIAL_COUNT),
                         Concatenate("miss rate with ", runCount, " runs"));
        }
    }
}

FDD_TEST(EveryOfferedPacketIsDeliveredDroppedOrQueued)
{
    for (const uint32_t packetBytes : {1400, 4000})
    {
        RelayScenario scenario;
        scenario.traffic = {.loadMbps = 400, .packetBytes = packetBytes};
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(600);
        double queuedCount = 0;
        double queueDiscDropCount = 0;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            Simulator::Schedule(scenario.duration - TimeStep(1), [&, devices] {
                const Ptr<QueueDisc> queueDisc = devices.Get(0)
                                                     ->GetNode()
                                                     ->GetObject<TrafficControlLayer>()
                                                     ->GetRootQueueDiscOnDevice(devices.Get(0));
                queueDiscDropCount = queueDisc->GetStats().nTotalDroppedPackets;
                queuedCount = queueDisc->GetNPackets();
                for (const uint32_t deviceIndex : {0, 1})
                {
                    queuedCount +=
                        static_cast<double>(DynamicCast<FddNetDevice>(devices.Get(deviceIndex))
                                                ->GetBufferedPacketCount());
                }
            });
        };
        const Metrics metrics = scenario.Run()->GetMetrics();
        const double offeredCount = metrics.offered.value_or(0);
        ExpectNear(offeredCount, 400e6 * 0.6 / 8 / packetBytes, 1, "offered packets");
        ExpectEqual(metrics.rxPackets + metrics.drops + metrics.queued.value_or(0),
                    offeredCount,
                    "sum of delivered, dropped and queued packets");
        if (packetBytes == 1400)
        {
            ExpectWithin(queueDiscDropCount, 1000, offeredCount, "queue disc drops");
            ExpectEqual(metrics.drops, queueDiscDropCount, "drops");
            ExpectEqual(metrics.queued.value_or(0), queuedCount, "packets in the queues");
        }
        else
        {
            ExpectWithin(metrics.drops,
                         queueDiscDropCount / 3,
                         0.9 * queueDiscDropCount,
                         "drops, with a packet of three fragments counted once");
        }
    }
}

FDD_TEST(MetricsCountPacketsDroppedByArp)
{
    const NodeContainer nodes(2);
    MobilityHelper().Install(nodes);
    const NetDeviceContainer devices =
        CellHelper().Install(nodes.Get(0), NodeContainer(nodes.Get(1)));
    InternetStackHelper().Install(nodes);
    const Ipv4InterfaceContainer interfaces = Ipv4AddressHelper("10.1.0.0", "/16").Assign(devices);
    UdpServerHelper(9).Install(nodes.Get(1));
    UdpClientHelper client(interfaces.GetAddress(1), 9);
    client.SetAttribute("MaxPackets", UintegerValue(10));
    client.SetAttribute("Interval", TimeValue(MicroSeconds(1)));
    client.Install(nodes.Get(0)).Start(MilliSeconds(300));
    const Ptr<StatsCollector> stats = StatsHelper().Install(devices);
    RunFor(MilliSeconds(500));
    const Metrics metrics = stats->GetMetrics();
    ExpectTrue(metrics.offered == 10 && metrics.rxPackets == 3 && metrics.drops == 7 &&
                   metrics.queued == 0,
               "ARP queues three packets and drops the other seven");
}

FDD_TEST(DefaultWarmUpCoversInitialTransient)
{
    for (const Time& period : {MilliSeconds(5), MilliSeconds(40)})
    {
        CellScenario scenario;
        scenario.cell.SetReportAttribute("Period", TimeValue(period));
        scenario.speedKmh = 0;
        scenario.duration = MilliSeconds(300);
        scenario.warmUp = GetSettlingTime(period, MilliSeconds(5));
        const double defaultWarmUpRate = scenario.Run()->GetMetrics().sumRate.mean;
        scenario.warmUp = 2 * scenario.warmUp;
        ExpectNear(defaultWarmUpRate / scenario.Run()->GetMetrics().sumRate.mean,
                   1,
                   0.015,
                   "sum rate relative to a warm-up of twice the length");
    }
}

FDD_TEST(OutageDiagnosticsCanOmitUsersWithoutTraffic)
{
    CellScenario scenario = MakeShortScenario(false);
    scenario.traffic.loadMbps = 0;
    const Ptr<StatsCollector> stats = scenario.Run();
    ExpectEqual(stats->DescribeOutages(false).size(),
                0,
                "diagnostics excluding users without traffic");
    ExpectEqual(stats->DescribeOutages().size(), 15, "diagnostics including users without traffic");
}

FDD_TEST(SummaryOmitsIntervalForFewSimilarDrops)
{
    std::vector<RunRecord> runs(10);
    for (size_t run = 0; run < runs.size(); ++run)
    {
        runs[run].slotDuration = MilliSeconds(1);
        runs[run].initialPositions = {Vector(static_cast<double>(run), 0, 0)};
        runs[run].total = {100, std::vector<UserCounters>(1)};
        UserCounters& userCounters = runs[run].total.users[0];
        userCounters.rxBytes = 1000000 + run;
        userCounters.probeSymbolCount = 100000;
        userCounters.symbolErrorCount = 100 + run;
        userCounters.expectedSymbolErrors = 100;
    }
    for (const size_t dropCount : {3, 10})
    {
        const Metrics metrics = Summarise({runs.data(), dropCount});
        ExpectTrue(metrics.serInterval.has_value(), "the SER has a confidence interval");
        ExpectEqual(std::isinf(metrics.goodputMbps.halfWidth),
                    dropCount == 3,
                    "absence of a confidence interval for the goodput");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
