// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-fixtures.h"

#include "ns3/double.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-relay-cell-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo::test
{
namespace
{

Suite g_suite("fdd-mimo-shared-relay");

/**
 * Install the internet stack, addresses and flows on `devices`. @return Their statistics collector,
 * with an interval of 1 s.
 */
Ptr<StatsCollector>
InstallTrafficAndStats(const NetDeviceContainer& devices, const Traffic& traffic)
{
    for (uint32_t i = 0; i < devices.GetN(); ++i)
    {
        InternetStackHelper().Install(devices.Get(i)->GetNode());
    }
    InstallTraffic(traffic, devices, AddressCell(devices, 0), devices.Get(0)->GetNode());
    StatsHelper stats;
    stats.SetWarmUp(Time());
    stats.SetInterval(Seconds(1));
    return stats.Install(devices);
}

FDD_TEST(SharedRelayMultiplexesUsersAndTracesCsiOfBothHops)
{
    for (const char* mode : {"af", "df"})
    {
        RelayCellScenario scenario;
        scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
        scenario.cell.SetFeedback("ns3::fddmimo::TypeTwoFeedback");
        scenario.cell.SetRelayFeedback("ns3::fddmimo::PerfectFeedback");
        scenario.cell.SetRelayAttribute("Mode", StringValue(mode));
        scenario.nearUsers = 0;
        scenario.farUsers = scenario.usersPerRelay = 3;
        scenario.farDistance = 4000;
        scenario.traffic = {.loadMbps = 6, .packetBytes = 300, .direction = TrafficDirection::BOTH};
        scenario.duration = MilliSeconds(500);
        std::array<RunningMean, 2> sgcs;
        std::map<Time, std::set<RadioId>> senders;
        size_t maxUserCount = 0;
        std::set<Time> csiAges;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const CsiRecord&>(devices.Get(0), "Csi", [&](const CsiRecord& record) {
                if (record.moment == CsiMoment::MADE)
                {
                    sgcs.at(record.hop).Add(record.sgcs);
                }
            });
            ConnectTrace<const StreamRecord&>(devices.Get(0),
                                              "Sinr",
                                              [&](const StreamRecord& record) {
                                                  if (record.relayCsiAge)
                                                  {
                                                      csiAges.insert(*record.relayCsiAge);
                                                  }
                                              });
            ConnectTrace<const Transmission&>(
                GetBaseStation(devices)->GetMedium(),
                "Transmission",
                [&](const Transmission& transmission) {
                    senders[Simulator::Now()].insert(transmission.radio);
                    std::set<RadioId> users;
                    double previousRangeEnd = 0;
                    for (const Transmission::Allocation& allocation : transmission.allocations)
                    {
                        ExpectTrue(
                            allocation.streams.size() == 1 &&
                                allocation.part.begin >= previousRangeEnd,
                            "each frequency range has one stream and overlaps no other range");
                        previousRangeEnd = allocation.part.end;
                        users.insert(allocation.streams[0].receiver);
                    }
                    maxUserCount = std::max(maxUserCount, users.size());
                });
        };
        const Ptr<StatsCollector> stats = scenario.Run();
        for (uint32_t user = 0; user < 3; ++user)
        {
            ExpectNear(stats->GetMetrics({user}).goodputMbps.mean,
                       2,
                       0.1,
                       Concatenate(mode, " downlink"));
            ExpectNear(stats->GetMetrics({user}).uplinkMbps.mean,
                       2,
                       0.1,
                       Concatenate(mode, " uplink"));
        }
        ExpectEqual(maxUserCount, 3, "maximum number of users in one relay slot");
        ExpectTrue(
            std::ranges::all_of(senders, [](const auto& slot) { return slot.second.size() == 1; }),
            "only one radio transmits per slot (half duplex)");
        // A line-of-sight channel is quantised almost exactly, so the upper bound only excludes
        // the perfect reports of the second hop, with 100 times their tolerance.
        ExpectWithin(sgcs[0].GetEstimate().mean,
                     0.5,
                     1 - 1e-4,
                     "SGCS of eType II on the first hop");
        ExpectNear(sgcs[1].GetEstimate().mean,
                   1,
                   1e-6,
                   "SGCS of perfect reports on the second hop");
        ExpectTrue(!csiAges.empty() && *csiAges.begin() == MilliSeconds(5),
                   "the minimum CSI age equals the report delay");
    }
}

/**
 * @return A UMa scenario with one relayed user. The relay has `relayAntennaCount` antennas, and the
 *     other nodes have one. `losCondition` is NeverLos or AlwaysLos.
 */
RelayCellScenario
CreateRelayedUserScenario(uint32_t relayAntennaCount, const std::string& losCondition)
{
    RelayCellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading",
                            "DualPolarised",
                            StringValue("false"),
                            "ChannelConditionModel",
                            StringValue("ns3::" + losCondition + "ChannelConditionModel"));
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(1));
    scenario.cell.SetRelayAttribute("Antennas", UintegerValue(relayAntennaCount));
    scenario.nearUsers = 0;
    scenario.farUsers = 1;
    scenario.farDistance = 1000;
    scenario.onVehicles = true;
    scenario.speedKmh = 30;
    scenario.warmUp = MilliSeconds(50);
    scenario.duration = MilliSeconds(200);
    return scenario;
}

FDD_TEST(RelayForwardsFadingPerFrequencySample)
{
    // Without line of sight, the fading is Rayleigh, whose log power has a variance of pi^2 / 6.
    RelayCellScenario scenario = CreateRelayedUserScenario(1, "NeverLos");
    std::map<Time, std::vector<double>> firstHopSnrs;
    RunningMean logSnrs;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        Medium* medium = PeekPointer(GetBaseStation(devices)->GetMedium());
        ConnectTrace<const Transmission&>(
            medium,
            "Transmission",
            [&, medium](const Transmission& transmission) {
                LinkTable& links = medium->GetLinks();
                const LinkId link =
                    links
                        .GetLinkGain(transmission.radio,
                                     transmission.allocations[0].streams[0].receiver)
                        .id;
                for (const ComplexMatrix& channel : links.GetChannels(link, Direction::DOWNLINK))
                {
                    firstHopSnrs[Simulator::Now()].push_back(
                        links.GetMeanSnr(link, Direction::DOWNLINK) * channel.squaredNorm());
                }
            });
        ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
            const double snr =
                firstHopSnrs.at(Simulator::Now() - MilliSeconds(1)).at(record.subband);
            const SinrTerms& terms = record.reception.terms;
            ExpectNear(terms.signal / terms.relayed / snr,
                       1,
                       1e-6,
                       "signal-to-relayed-noise ratio / first-hop SNR of the sub-band");
            logSnrs.Add(std::log(snr));
        });
    };
    scenario.Run();
    ExpectAtLeast(logSnrs.GetVariance(), PI * PI / 12, "variance of the first hop's log SNR");
}

FDD_TEST(RelayBeamformsUplinkTransmissions)
{
    // With line of sight, the gain does not depend on the random directions of the clusters.
    RelayCellScenario scenario = CreateRelayedUserScenario(4, "AlwaysLos");
    scenario.speedKmh = 3;
    scenario.traffic = {.loadMbps = 1, .direction = TrafficDirection::BOTH};
    double beamformedPower = 0;
    double singleAntennaPower = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        Medium* medium = PeekPointer(GetBaseStation(devices)->GetMedium());
        ConnectTrace<const Transmission&>(
            medium,
            "UplinkTransmission",
            [&, medium](const Transmission& transmission) {
                const Transmission::Allocation& allocation = transmission.allocations[0];
                LinkTable& links = medium->GetLinks();
                const LinkId link =
                    links.GetLinkGain(allocation.streams[0].receiver, transmission.radio).id;
                for (const ComplexMatrix& channel : links.GetChannels(link, Direction::UPLINK))
                {
                    beamformedPower += allocation.beams.rows() == 4
                                           ? (channel.transpose() * allocation.beams).squaredNorm()
                                           : 0;
                    singleAntennaPower +=
                        allocation.beams.rows() == 4 ? channel.squaredNorm() / 4 : 0;
                }
            });
    };
    ExpectNear(scenario.Run()->GetMetrics().uplinkMbps.mean, 1, 0.1, "uplink goodput in Mbit/s");
    // The gain is at most the antenna count, and the line-of-sight path has at least half of the
    // power.
    ExpectWithin(beamformedPower / singleAntennaPower,
                 2,
                 4,
                 "beamforming gain relative to one antenna");
}

FDD_TEST(MovingUserSwitchesBetweenDirectAndRelayRoutes)
{
    for (const char* mode : {"af", "df", "repeater"})
    {
        CellHelper helper;
        helper.UseHataPathLoss();
        helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
        helper.SetRelayAttribute("Mode", StringValue(mode));
        helper.SetRelayAttribute("MaxGain", DoubleValue(105));

        // The user's position changes instantly to outside the cell's coverage, so HARQ
        // retransmissions must continue until the measurements select a relay.
        helper.SetLinkControlAttribute("MaxTransmissions", UintegerValue(64));
        const std::array relays{MakeNode({1700, 0, 15}), MakeNode({1700, 600, 15})};
        helper.AddRelay(relays[0]);
        helper.AddRelay(relays[1]);
        const Ptr<Node> user = MakeNode({}, {1, 0, 0});
        const NetDeviceContainer devices = helper.Install(MakeNode({0, 0, 30}), user);
        const Ptr<StatsCollector> stats =
            InstallTrafficAndStats(devices, {.loadMbps = 1, .direction = TrafficDirection::BOTH});
        PacketDeliveryLog downlinkPackets;
        PacketDeliveryLog uplinkPackets;
        downlinkPackets.ConnectDevices(devices.Get(0), devices.Get(1));
        uplinkPackets.ConnectDevices(devices.Get(1), devices.Get(0));
        for (const auto& [position, expectedRelay] :
             {std::pair<Vector, Ptr<Node>>{{200, 0, 1.5}, nullptr},
              {{1750, 0, 1.5}, relays[0]},
              {{1750, 600, 1.5}, relays[1]},
              {{200, 0, 1.5}, nullptr}})
        {
            user->GetObject<MobilityModel>()->SetPosition(position);
            RunFor(Seconds(1));
            PointerValue relay;
            devices.Get(1)->GetAttribute("Relay", relay);
            ExpectTrue((relay.GetObject() ? relay.Get<RelayStation>()->GetNode() : nullptr) ==
                           expectedRelay,
                       Concatenate(mode, " at ", position));
        }
        ExpectTrue(downlinkPackets.receivedUids.size() > 340 &&
                       downlinkPackets.IsLosslessAndOrdered(3) &&
                       uplinkPackets.IsLosslessAndOrdered(3),
                   Concatenate(mode,
                               ": packets are delivered once and in order: ",
                               downlinkPackets.receivedUids.size(),
                               " of ",
                               downlinkPackets.sentUids.size(),
                               " downlink, and ",
                               uplinkPackets.receivedUids.size(),
                               " of ",
                               uplinkPackets.sentUids.size(),
                               " uplink"));
        ExpectNear(stats->GetMetrics().relayed.value_or(0),
                   0.5,
                   0.05,
                   "fraction of time on a relay route");
        Simulator::Destroy();
    }
}

FDD_TEST(VehicleRelayHandsOverWithItsUsers)
{
    for (const char* mode : {"af", "repeater"})
    {
        CellHelper helper;
        helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
        helper.SetRelayAttribute("Mode", StringValue(mode));
        const Vector velocity(30, 0, 0);
        const Ptr<Node> vehicleRelay = MakeNode({120, 0, 4}, velocity);
        const NodeContainer users(MakeNode({115, 0, 1.5}, velocity),
                                  MakeNode({125, 0, 1.5}, velocity));
        helper.AddRelay(vehicleRelay, users.Get(0));
        helper.AddRelay(vehicleRelay, users.Get(1));
        const NetDeviceContainer devices =
            helper.InstallNetwork(CreateObject<Node>(),
                                  {{MakeNode({0, 30, 25}), 0}, {MakeNode({300, 30, 25}), 180}},
                                  users);
        const Ptr<StatsCollector> stats = InstallTrafficAndStats(devices, {.loadMbps = 4});
        RunFor(Seconds(3));
        for (uint32_t user = 0; user < 2; ++user)
        {
            const Metrics metrics = stats->GetMetrics({user});
            ExpectTrue(stats->GetMetrics({user, 0}).cell == 0 && metrics.cell == 1 &&
                           metrics.handovers == 1 && metrics.relayed == 1 && metrics.drops == 0,
                       mode);
            ExpectNear(metrics.goodputMbps.mean, 2, 0.03, mode);
        }
        Simulator::Destroy();
    }
}

FDD_TEST(CellHelperRejectsInvalidRelays)
{
    CellHelper helper;
    const Ptr<Node> relay = MakeNode({100, 0, 10});
    helper.AddRelay(relay);
    ExpectThrow("is already a relay", [&] { helper.AddRelay(relay); });
    ExpectThrow("cannot also be a user", [&] { helper.Install(MakeNode({}), relay); });
    helper.SetRelayAttribute("Mode", StringValue("best"));
    ExpectThrow("af, df or repeater", [&] { helper.Install(MakeNode({}), MakeNode({})); });
    helper.PinSnr(10);
    ExpectThrow("does not support PinSnr(10 dB)",
                [&] { helper.Install(MakeNode({}), MakeNode({})); });
}

} // namespace
} // namespace ns3::fddmimo::test
