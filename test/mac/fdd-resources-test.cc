// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-medium.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-system-level-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-resources");

CellScenario
CreateUmaScenario(uint32_t userCount, const std::string& feedback)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetFeedback("ns3::fddmimo::" + feedback + "Feedback");
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(32));
    scenario.droppedUsers = userCount;
    scenario.snrDb.reset();
    scenario.duration = MilliSeconds(300);
    return scenario;
}

FDD_TEST(OverheadAndLayerCountMatchConfiguredLimits)
{
    // The paper's 15 users need 36 CSI-RS ports. Each port occupies one resource element per
    // resource block every 5 slots.
    for (const auto& [maxLayers, dmrsPortCount, dmrsSymbolCount] :
         {std::tuple{24, 12, 2}, {12, 12, 1}, {12, 6, 2}, {15, 6, 3}})
    {
        CellScenario scenario = MakeShortScenario(true);
        scenario.cell.SetMediumAttribute("MaxLayers", UintegerValue(maxLayers));
        scenario.cell.SetMediumAttribute("DmrsPorts", UintegerValue(dmrsPortCount));
        const Metrics metrics = scenario.Run()->GetMetrics();
        ExpectNear(metrics.overhead,
                   (24 + 36.0 / 5 + 12 * dmrsSymbolCount) / 168,
                   1e-9,
                   "the overhead");
        ExpectNear(metrics.layers.value_or(0), std::min(maxLayers, 15), 1e-9, "layer count");
        ExpectNear(metrics.resourceUse, 1, 1e-9, "resource utilisation");
        ExpectEqual(metrics.outage, 0, "outage (users that were never scheduled)");
    }
}

FDD_TEST(OverheadIsIndependentOfFrequencyResolution)
{
    // By default, an RBG of this band has three frequency samples.
    std::vector<Metrics> results;
    // The first pair has a fixed layer count, because in some drops a small change of the SINRs
    // changes the scheduler's choice.
    for (const auto& [subbandCount, frequencySampleCount, layerCount] :
         {std::tuple{7, 0, 3}, {7, 6, 3}, {7, 0, 0}, {28, 0, 0}})
    {
        CellScenario scenario = CreateUmaScenario(8, "Perfect");
        scenario.cell.UseAntennaPorts();
        scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading",
                                "Subbands",
                                UintegerValue(subbandCount));
        scenario.cell.SetMediumAttribute("FrequencySamples", UintegerValue(frequencySampleCount));
        scenario.cell.SetMediumAttribute("Layers", UintegerValue(layerCount));
        results.push_back(scenario.Run()->GetMetrics());
        ExpectNear(results.back().overhead, (24 + 32.0 / 5 + 12) / 168, 1e-9, "the overhead");
    }
    // The two runs draw different block errors, so their ratio has a standard deviation of 1.1%.
    ExpectNear(results[1].goodputMbps.mean / results[0].goodputMbps.mean,
               1,
               TOLERANCE_SIGMAS * 0.011,
               "goodput ratio with twice the frequency samples");
    ExpectAtLeast(results[3].goodputMbps.mean / results[2].goodputMbps.mean,
                  1.1,
                  "goodput ratio with perfect reports on narrower sub-bands");
}

FDD_TEST(SchedulerMultiplexesSmallPacketsInOneSlot)
{
    // Each of 150 users receives a 66-byte packet every 20 ms. Scheduling one user per slot would
    // carry about one eighth of the packets.
    CellScenario scenario = CreateUmaScenario(150, "TypeOne");
    scenario.cell.SetScheduler("ns3::fddmimo::ProportionalFairScheduler",
                               "Streams",
                               UintegerValue(1));
    scenario.snrDb = 20;
    scenario.traffic = {Transport::UDP, 150 * 66 * 8 / 20e3, 66};
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectWithin(metrics.latencyP99Ms.value_or(1e9), 0, 10, "99th percentile of the latency in ms");
    ExpectNear(metrics.resourceUse, 7.5 / 27, 0.04, "resource utilisation with one RBG per packet");
}

FDD_TEST(UplinkMultiplexesUsersUnderChannelAgeing)
{
    const auto runAtSpeed = [](double speedKmh) {
        CellScenario scenario;
        scenario.droppedUsers = 10;
        scenario.snrDb.reset();
        scenario.speedKmh = speedKmh;
        scenario.traffic.direction = TrafficDirection::UPLINK;
        scenario.cell.SetMediumAttribute("UplinkP0", DoubleValue(-105));
        scenario.duration = MilliSeconds(500);
        return scenario.Run()->GetMetrics();
    };
    const Metrics lowSpeedMetrics = runAtSpeed(0.5);
    const Metrics highSpeedMetrics = runAtSpeed(120);

    // One layer carries at most 7.4 bits on each of the 13,992 resource elements of a slot.
    ExpectWithin(highSpeedMetrics.uplinkMbps.mean,
                 2 * 104,
                 0.95 * lowSpeedMetrics.uplinkMbps.mean,
                 "uplink goodput at 120 km/h");
    ExpectNear(highSpeedMetrics.uplinkFirstFailures.value_or(0),
               0.1,
               TOLERANCE_SIGMAS * std::sqrt(0.09 / 4000),
               "BLER of initial transmissions");
}

FDD_TEST(UplinkLatencyIncludesGrantDelay)
{
    for (const uint32_t grantDelay : {0, 4, 9})
    {
        CellScenario scenario = MakeShortScenario(false);
        scenario.cell.SetLinkControlAttribute("GrantDelay", UintegerValue(grantDelay));
        scenario.traffic = {Transport::UDP, 0.1, 100};
        scenario.traffic.direction = TrafficDirection::UPLINK;
        scenario.snrDb = 40;

        // In addition to GrantDelay, the latency includes the time to the next slot boundary, one
        // slot for sounding, K2 = 1 slot after the grant, and one slot for the transmission.
        ExpectWithin(scenario.Run()->GetMetrics().uplinkLatencyMs.value_or(0),
                     grantDelay + 3,
                     grantDelay + 4.5,
                     "uplink latency in ms");
    }
}

FDD_TEST(UplinkPowerControlRespectsMaxPower)
{
    MultiCellScenario scenario;
    scenario.layout.siteDistance = 1500;
    scenario.usersPerCell = 5;
    scenario.traffic.direction = TrafficDirection::UPLINK;
    scenario.duration = MilliSeconds(50);
    std::map<std::pair<Time, RadioId>, double> txPowers;
    std::array<int, 2> powerLimitCounts{};
    scenario.beforeRun = [&, isFirstCell = true](const NetDeviceContainer& devices) mutable {
        if (!std::exchange(isFirstCell, false))
        {
            return;
        }
        Medium* medium = PeekPointer(GetBaseStation(devices)->GetMedium());
        ConnectTrace<const Transmission&>(
            medium,
            "UplinkTransmission",
            [&, medium](const Transmission& transmission) {
                for (const auto& [frequencyRange, streams, beams, forwardedNoise, prgBeams] :
                     transmission.allocations)
                {
                    const double lossDb = -ToDb(medium->GetLinks().GetRsrpGain(
                        medium->GetLinks()
                            .GetLinkGain(streams[0].receiver, transmission.radio)
                            .id));
                    const double targetPower = 106 * FromDbm(-86 + 0.9 * lossDb);
                    ExpectWithin(streams[0].power / targetPower,
                                 0,
                                 1 + 1e-9,
                                 "power density / open-loop target");
                    ++powerLimitCounts.at(streams[0].power < 0.999 * targetPower ? 1 : 0);
                    ExpectWithin(txPowers[{Simulator::Now(), transmission.radio}] +=
                                 streams[0].power * frequencyRange.GetWidth(),
                                 0,
                                 FromDbm(23.001),
                                 "total transmit power in W");
                }
            });
    };
    scenario.RunAll();
    ExpectTrue(powerLimitCounts[0] > 100 && powerLimitCounts[1] > 100,
               "near users transmit at the open-loop target, and far users are power-limited");
}

FDD_TEST(DenseUrbanRanksSchemesAndMeetsBlerTarget)
{
    double previousGoodput = 0;
    for (const char* feedback : {"TypeOne", "TypeTwo", "Perfect"})
    {
        SystemLevelScenario scenario(Environment::Of("dense-urban"));
        scenario.layout.cells = 3;
        scenario.cell.SetFeedback(Concatenate("ns3::fddmimo::", feedback, "Feedback"));
        scenario.cell.UseAntennaPorts();
        scenario.duration = MilliSeconds(200);
        const Metrics metrics = Summarise(std::array{MergeCellRecords(scenario.RunAll())});
        ExpectAtLeast(metrics.goodputMbps.mean, 1.1 * previousGoodput, feedback);
        ExpectNear(metrics.firstFailures.value_or(0),
                   0.1,
                   TOLERANCE_SIGMAS * std::sqrt(0.09 / 2000),
                   "BLER of initial transmissions");
        previousGoodput = metrics.goodputMbps.mean;
    }
}

} // namespace

} // namespace ns3::fddmimo::test
