// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-drive-scenario.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-relay-cell-scenario.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/ns2-mobility-helper.h"
#include "ns3/uinteger.h"
#include "ns3/waypoint-mobility-model.h"

#include <boost/algorithm/string.hpp>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-relay-placement");

constexpr const char* NS2_TRACE = R"trace($node_(0) set X_ 10.0
$node_(0) set Y_ 20.0
$node_(0) set Z_ 0
$node_(4) set X_ 7
$node_(4) set Y_ 8
$node_(4) set Z_ 3
$ns_ at 0.0 "$node_(0) setdest 10.0 20.0 0.00"
$ns_ at 1.0 "$node_(0) setdest 40.0 60.0 25.0"
$ns_ at 4.0 "$node_(0) setdest 140.0 60.0 10.0"
$ns_ at 5.0 "$node_(0) setdest 50.0 0.0 20.0"
$ns_ at 6.0 "$node_(0) setdest 0.0 0.0 0.0"
$ns_ at 7.0 "$node_(0) setdest 80.0 0.0 50.0"
)trace";

FDD_TEST(FarUserReceivesTcpOnlyViaRelay)
{
    RaiseTcpDefaults();
    RelayCellScenario scenario;
    scenario.nearUsers = 3;
    scenario.traffic.transport = Transport::TCP;
    scenario.backhaul = MilliSeconds(5);
    scenario.warmUp = scenario.duration = Seconds(1);
    for (const bool useRelays : {false, true})
    {
        scenario.usesRelays = useRelays;
        const Ptr<StatsCollector> stats = scenario.Run();
        for (uint32_t user = 0; user < 5; ++user)
        {
            const bool isReachable = useRelays || user < 3;
            // A user has one layer, and a half-duplex relay halves its rate.
            const double maxGoodputMbps = MAX_LAYER_GOODPUT_MBPS / (user < 3 ? 1 : 2);
            ExpectWithin(
                stats->GetMetrics({user}).goodputMbps.mean,
                isReachable ? 2 : 0,
                isReachable ? maxGoodputMbps : 0,
                Concatenate("user ", user, useRelays ? " with relays" : " without relays"));
        }
    }
}

FDD_TEST(CellRelayOperatesHalfDuplexAndForwardsNoise)
{
    RelayCellScenario scenario;
    scenario.nearUsers = 0;
    scenario.farUsers = 1;
    scenario.cell.SetRelayAttribute("Antennas", UintegerValue(1));
    scenario.duration = MilliSeconds(100);
    std::vector<RadioId> senders;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        const Ptr<Medium> medium = GetBaseStation(devices)->GetMedium();
        const auto firstHopSnr = std::make_shared<double>();
        ConnectTrace<const Transmission&>(
            medium,
            "Transmission",
            [&senders, firstHopSnr, medium = PeekPointer(medium)](
                const Transmission& transmission) {
                senders.push_back(transmission.radio);
                if (transmission.radio == 0)
                {
                    *firstHopSnr =
                        medium->GetLinks().GetMeanSnr(0, Direction::DOWNLINK) *
                        ComputeProduct(medium->GetLinks().GetChannels(0, Direction::DOWNLINK)[0],
                                       transmission.allocations[0].beams)
                            .squaredNorm();
                }
            });
        ConnectTrace<const StreamRecord&>(
            devices.Get(0),
            "Sinr",
            [this, firstHopSnr, medium = PeekPointer(medium)](const StreamRecord& record) {
                const double secondHopSnr =
                    medium->GetLinks().GetMeanSnr(1, Direction::DOWNLINK) *
                    medium->GetLinks().GetChannels(1, Direction::DOWNLINK)[0].squaredNorm();
                ExpectNear(record.reception.terms.GetSinr() * (*firstHopSnr + secondHopSnr + 1) /
                               (*firstHopSnr * secondHopSnr),
                           1,
                           2e-6,
                           "SINR / (g1 g2 / (g1 + g2 + 1)), in single precision");
            });
    };
    scenario.Run();
    ExpectTrue(senders.size() > 250 && std::ranges::adjacent_find(senders) == senders.end(),
               "the base station and the relay transmit alternately");
}

FDD_TEST(BestModeMatchesBetterRouteAtEveryDistance)
{
    DriveScenario scenario;
    scenario.speedKmh = 20;
    scenario.duration = Seconds(3);
    int relayBetterCount = 0;
    for (const double x : {500, 1000, 1250, 1400, 1700, 2100})
    {
        scenario.waypoints = {{Time(), {x, 0, 1.5}}, {Seconds(4), {x + 22, 0, 1.5}}};
        std::map<std::string, double> goodputs;
        for (const std::string mode : {"direct", "af", "best"})
        {
            scenario.link.SetRelayAttribute("Mode", StringValue(mode));
            for (uint32_t run = 0; run < 4; ++run)
            {
                goodputs[mode] += scenario.Run(run)->GetMetrics().goodputMbps.mean;
            }
        }
        relayBetterCount += goodputs["af"] > goodputs["direct"] ? 1 : 0;
        ExpectWithin(goodputs["best"] / std::max(goodputs["af"], goodputs["direct"]),
                     0.95,
                     1.2,
                     Concatenate(x, " m"));
    }
    ExpectWithin(relayBetterCount,
                 2,
                 4,
                 "number of positions at which the relay has the higher goodput");
}

FDD_TEST(DecodeAndDirectModesHaveExpectedMeanSinr)
{
    // With one antenna and Rayleigh fading, the mean SNR is g on the direct path and g / 2 on the
    // weaker of two hops.
    const auto measureMeanSinr = [](const char* mode) {
        RelayScenario scenario;
        scenario.link.SetAntennaCount(1);
        scenario.link.SetRelayAttribute("Mode", StringValue(mode));
        scenario.snrDb = 10;
        scenario.speedKmh = 200;
        scenario.duration = Seconds(8);
        RunningMean sinr;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const StreamRecord&>(
                devices.Get(0),
                "Sinr",
                [&](const StreamRecord& record) { sinr.Add(record.reception.terms.GetSinr()); });
        };
        scenario.Run();
        return sinr.GetEstimate();
    };
    // The powers of two slots have the correlation J0^2, which increases the variance of their mean
    // over 8,000 slots.
    double varianceFactor = 1;
    for (int lag = 1; lag < 8000; ++lag)
    {
        varianceFactor +=
            2 * (1 - lag / 8000.0) * std::pow(ClarkeCorrelation(200 * KMH * lag * 1e-3, 2e9), 2);
    }
    for (const auto& [mode, expectedSinr] : {std::pair{"direct", 10}, {"df", 5}})
    {
        const Estimate sinr = measureMeanSinr(mode);
        ExpectNear(sinr.mean,
                   expectedSinr,
                   TOLERANCE_SIGMAS * std::sqrt(varianceFactor) * sinr.halfWidth / 2,
                   mode);
    }
}

FDD_TEST(Ns2TraceMatchesNs2MobilityHelperForAllTextFormats)
{
    const std::string path = CreateTempDirFilename("trace.tcl");
    WriteFile(path, {NS2_TRACE});
    const NodeContainer nodes(1);
    Ns2MobilityHelper(path).Install(nodes.Begin(), nodes.End());
    const std::vector<Waypoint> expectedWaypoints = ReadNs2Trace(path);
    const auto waypointModel = CreateObject<WaypointMobilityModel>();
    for (const Waypoint& waypoint : expectedWaypoints)
    {
        waypointModel->AddWaypoint(waypoint);
    }
    for (int step = 0; step < 30; ++step)
    {
        RunFor(MilliSeconds(330));
        const Vector expectedPosition =
            nodes.Get(0)->GetObject<MobilityModel>()->GetPosition() + Vector(0, 0, 1.5);
        ExpectNear(CalculateDistance(waypointModel->GetPosition(), expectedPosition),
                   0,
                   1e-6,
                   Concatenate("step ", step));
    }
    ExpectEqual(ReadNs2Trace(path, 4).at(0).position,
                Vector(7, 8, 3),
                "position of node 4, which has an explicit height");

    const std::string text = NS2_TRACE;
    for (const std::string& variant : {boost::replace_all_copy(text, "\n", "\r\n"),
                                       boost::replace_all_copy(text, "\n", " \r"),
                                       boost::replace_all_copy(text, " ", "\t "),
                                       boost::to_upper_copy(text),
                                       "\xef\xbb\xbf# A title\n\n$god_ set-dist 0 1 2\n" + text})
    {
        WriteFile(path, {variant});
        ExpectTrue(std::ranges::equal(ReadNs2Trace(path),
                                      expectedWaypoints,
                                      [](const Waypoint& a, const Waypoint& b) {
                                          return a.time == b.time && a.position == b.position;
                                      }),
                   variant);
    }
    for (const auto& [expectedMessage, invalidTrace] :
         {std::pair<std::string, std::string>{"line 13: expected", text + "go north"},
          {"line 1: a value", boost::replace_first_copy(text, "10.0", "10,5")},
          {"never sets Y_", "$node_(0) set X_ 1"},
          {"has no node", ""}})
    {
        WriteFile(path, {invalidTrace});
        ExpectThrow(expectedMessage, [&] { ReadNs2Trace(path); });
    }
}

} // namespace

} // namespace ns3::fddmimo::test
