// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-sweep-fixtures.h"

#include "ns3/mobility-model.h"
#include "ns3/pointer.h"
#include "ns3/queue-disc.h"
#include "ns3/traffic-control-layer.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-traffic-metrics");

FDD_TEST(FullBufferHasNoLatencyInEitherDirection)
{
    const ReferenceRow fullBufferRow = GetSweepRows("--direction=both").at(0);
    const ReferenceRow finiteLoadRow = GetSweepRows("--direction=both --load=5").at(0);
    // At this load, a downlink packet waits at most one slot and is transmitted in the next. The
    // uplink adds GrantDelay, sounding and K2, which are 6 slots. A retransmission adds AckDelay,
    // which is 4 slots.
    for (const auto& [column, maxLatencyMs] : {std::pair{"latency_ms", 2 + 4},
                                               {"latency_p50_ms", 2},
                                               {"latency_p99_ms", 2 + 2 * 4},
                                               {"uplink_latency_ms", 2 + 6 + 4}})
    {
        ExpectEqual(fullBufferRow.cells.at(column), "", column);
        ExpectWithin(finiteLoadRow.GetNumber(column), 1, maxLatencyMs, column);
    }
    ExpectNear(fullBufferRow.GetNumber("rx_packets") * 1400 * 8e-6 / 0.1,
               fullBufferRow.GetNumber("goodput_mbps"),
               0.01,
               "goodput computed from rx_packets");
    ExpectTrue(!RunCellSweep("--runs=1").contains("latency"), "no latency column in the table");
}

FDD_TEST(StartUpBacklogIsNotMeasured)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(32));
    scenario.groups = {{-40, 5, 1}, {0, 5, 1}, {40, 5, 1}};
    scenario.warmUp = Seconds(1);
    scenario.duration = MilliSeconds(300);
    // All flows have the same rate, so the user with the minimum goodput limits the load.

    const double loadMbps = 0.8 * 3 * scenario.Run()->GetMetrics().userMbps.front();
    scenario.traffic.loadMbps = loadMbps;

    // Limiting the scheduler to one stream for the first 700 ms creates a backlog that persists
    // after the warm-up.
    for (const auto& [milliseconds, streamCount] : {std::pair{1, 1U}, {700, 0U}})
    {
        ScheduleAction(scenario,
                       MilliSeconds(milliseconds),
                       [=](const NetDeviceContainer& devices) {
                           PointerValue scheduler;
                           devices.Get(0)->GetAttribute("Scheduler", scheduler);
                           scheduler.GetObject()->SetAttribute("Streams",
                                                               UintegerValue(streamCount));
                       });
    }
    RaiseTcpDefaults();
    for (const Transport transport : {Transport::UDP, Transport::TCP})
    {
        scenario.traffic.transport = transport;
        scenario.traffic.startUpEnd.reset();
        const Metrics metrics = scenario.Run()->GetMetrics();
        ExpectNear(metrics.goodputMbps.mean, loadMbps, 0.03 * loadMbps, "goodput");
        ExpectWithin(metrics.latencyP99Ms.value_or(1e9), 1, 40, "99th percentile of latency");
        scenario.traffic.startUpEnd = Time();
        ExpectWithin(scenario.Run()->GetMetrics().goodputMbps.mean / loadMbps,
                     1.05,
                     2,
                     "goodput / load if the start-up backlog is not discarded");
    }
}

FDD_TEST(UsersWithoutTrafficAreNotInOutage)
{
    // Each user receives one packet every 560 ms, so most intervals have users without traffic.
    const std::string output = RunCellSweep("--csv=- --load=0.06 --duration=1s --interval=100ms");
    size_t activeIntervalCount = 0;
    for (const ReferenceRow& row : ParseCsvRows(output))
    {
        const bool hasTraffic = row.GetNumber("rx_packets") > 0;
        activeIntervalCount += hasTraffic ? 1 : 0;
        ExpectEqual(row.cells.at("outage"), hasTraffic ? "0" : "", "outage");
        ExpectTrue(!hasTraffic || row.GetNumber("goodput_p5_mbps") > 0, "5th percentile above 0");
    }
    ExpectWithin(static_cast<double>(activeIntervalCount), 1, 3, "intervals with traffic");
    ExpectTrue(!output.contains("received nothing"), output);
}

FDD_TEST(UnreachableUserIsInOutageInEveryInterval)
{
    for (const Traffic& traffic : {Traffic{Transport::UDP}, {Transport::UDP, 1}, {Transport::TCP}})
    {
        CellScenario scenario;
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
        scenario.droppedUsers = 2;
        scenario.snrDb.reset();
        scenario.speedKmh = 0;
        scenario.traffic = traffic;
        scenario.traffic.direction = TrafficDirection::BOTH;
        scenario.duration = MilliSeconds(200);
        scenario.interval = MilliSeconds(100);
        scenario.beforeRun = [](const NetDeviceContainer& devices) {
            devices.Get(1)->GetNode()->GetObject<MobilityModel>()->SetPosition({9e4, 0, 1.5});
        };
        const Ptr<StatsCollector> stats = scenario.Run();
        for (const Selection& selection : {Selection{}, {{}, 0}, {{}, 1}})
        {
            ExpectEqual(stats->GetMetrics(selection).outage, 0.5, "downlink outage");
            ExpectEqual(stats->GetMetrics(selection).uplinkOutage, 0.5, "uplink outage");
        }
    }
}

FDD_TEST(UplinkSweepHasUplinkCdfAndEmptyDownlinkColumns)
{
    const std::string cdfPath = CreateTempDirFilename("uplink-cdf.csv");
    std::vector<double> expectedGoodputs;
    for (const ReferenceRow& row : GetSweepRows("--direction=uplink --per-user --cdf=" + cdfPath))
    {
        expectedGoodputs.push_back(row.GetNumber("uplink_mbps"));
        ExpectEqual(row.GetNumber("uplink_outage"), 0, "uplink outage");
        for (const char* column : {"goodput_mbps", "goodput_p5_mbps", "outage", "drops", "ser"})
        {
            ExpectEqual(row.cells.at(column), "", column);
        }
    }
    std::ranges::sort(expectedGoodputs);
    std::vector<double> samples;
    for (const ReferenceRow& row : ParseCsvRows(ReadTextFile(cdfPath)))
    {
        ExpectEqual(row.cells.at("metric"), "uplink_mbps", "metric");
        samples.push_back(row.GetNumber("value"));
    }
    ExpectTrue(samples.size() == 3 && samples == expectedGoodputs,
               "the CDF has the users' uplink goodputs");
    ExpectNear(GetSweepRows("--direction=uplink").at(0).GetNumber("uplink_p5_mbps"),
               0.9 * expectedGoodputs.at(0) + 0.1 * expectedGoodputs.at(1),
               0.01,
               "5th percentile");
}

FDD_TEST(UplinkDropsMatchQueueDiscDrops)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
    scenario.droppedUsers = 2;
    scenario.traffic = {.loadMbps = 500, .direction = TrafficDirection::UPLINK};
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(300);
    double expectedDrops = 0;
    ScheduleAction(scenario,
                   scenario.duration - TimeStep(1),
                   [&](const NetDeviceContainer& devices) {
                       for (uint32_t user = 1; user < devices.GetN(); ++user)
                       {
                           expectedDrops += devices.Get(user)
                                                ->GetNode()
                                                ->GetObject<TrafficControlLayer>()
                                                ->GetRootQueueDiscOnDevice(devices.Get(user))
                                                ->GetStats()
                                                .nTotalDroppedPackets;
                       }
                   });
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectTrue(expectedDrops > 0, "the queue discs drop packets");
    ExpectEqual(metrics.uplinkDrops, expectedDrops, "uplink drops");
    ExpectEqual(metrics.drops, 0, "downlink drops");
}

FDD_TEST(PacketSizeSetsTcpSegmentSize)
{
    const auto getMaxPacketBytes = [](const std::string& arguments) {
        uint32_t maxBytes = 0;
        RunCellSweep("--traffic=tcp " + arguments, [&](const NetDeviceContainer& devices) {
            for (uint32_t index = 0; index < devices.GetN(); ++index)
            {
                ConnectTrace<Ptr<const Packet>>(devices.Get(index),
                                                "MacTx",
                                                [&](Ptr<const Packet> packet) {
                                                    maxBytes =
                                                        std::max(maxBytes, packet->GetSize());
                                                });
            }
        });
        return maxBytes;
    };
    constexpr uint32_t HEADER_BYTES = 52; // IPv4 header and TCP header with timestamps
    ExpectEqual(getMaxPacketBytes("--packet-size=100"), 100 + HEADER_BYTES, "downlink");
    ExpectEqual(getMaxPacketBytes("--packet-size=700 --direction=uplink --load=50"),
                700 + HEADER_BYTES,
                "uplink with a load");
    ExpectEqual(getMaxPacketBytes("--runs=1"), 1448 + HEADER_BYTES, "the default is restored");
}

} // namespace

} // namespace ns3::fddmimo::test
