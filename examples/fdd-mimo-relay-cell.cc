// SPDX-License-Identifier: GPL-2.0-only

// A JSDM cell extends its coverage through relays, with TCP traffic from a remote host.

#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-network-flags.h"
#include "ns3/fdd-relay-cell-scenario.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

PacketExperiment
CreateExperiment(const Point& point)
{
    CellFlags flags(point);

    flags.packets.perUser |= !point.IsGiven("per-user");
    const auto scenario = std::make_shared<RelayCellScenario>();
    flags.Configure(scenario->cell);
    scenario->nearUsers = point.GetCount("near", 0, MAX_USERS);
    scenario->usersPerRelay = point.GetCount("users-per-relay", 1, 64);
    scenario->farUsers =
        point.IsGiven("far") ? point.GetCount("far", 0, MAX_USERS) : 2 * scenario->usersPerRelay;
    scenario->onVehicles = point.GetSwitch("vehicle");
    scenario->farDistance = point.IsGiven("far-distance") ? point.GetNumber("far-distance")
                            : scenario->onVehicles        ? 3000
                                                          : 6000;
    scenario->backhaul = point.GetTime("backhaul");
    const std::string relaySelection = point.GetWord("relays", {"off", "on", "tied"});
    scenario->usesRelays = relaySelection != "off";
    scenario->choosesRelays = relaySelection == "on";
    ResultRow row = flags.Describe().SettingWord("relays", relaySelection);
    ConfigureCellRelays(point, scenario->cell, row);
    return {flags.packets, scenario, row};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Simulates a cell with near users, and far users behind relays. The output has "
                    "one row per user unless --per-user=false; the far users are last.");
        CellFlags::AddTo(flags, {.traffic = "tcp"}, "one-ring", ChannelFlags::MODELS);
        flags.AddSweep("relays",
                       "Relay use: off (no relays), on (each user selects its route by "
                       "measurement) or tied (each far user has a fixed relay)",
                       "off,on");

        // The two hops to a far user have over 240 dB of path loss, which the default maximum gain
        // of 90 dB cannot compensate.
        AddCellRelayFlags(flags, "110", "130");
        flags.AddNumber("near", "Number of near users, within the base station's coverage", "6");
        flags.AddNumber("far",
                        "Number of far users, outside the base station's coverage and about 100 m "
                        "from a relay; default: twice --users-per-relay");
        flags.AddNumber("users-per-relay", "Number of far users per relay", "1");
        flags.AddNumber("far-distance",
                        "Distance of the far users from the base station, in m; default: 6000, or "
                        "3000 with --vehicle",
                        "",
                        "m");
        flags.Add("vehicle",
                  "Mount each relay at a height of 4 m on a vehicle that moves with its users");
        flags.Forbid("ns3::fddmimo::RelayStation::Bearing",
                     "the scenario points each relay at its users");
        flags.AddNumber("backhaul",
                        "Backhaul delay between the remote host and the base station",
                        "5ms",
                        "ms");
        const std::vector<Point> points = flags.Parse(argc, argv);
        JsdmFlags::CheckSweep(points);
        CheckCellRelayFlags(points, std::ranges::any_of(points, [](const Point& point) {
                                return point.GetWord("relays", {"off", "on", "tied"}) != "off";
                            }));
        RunPacketSweep("fdd-mimo-relay-cell", points, CreateExperiment);
    });
}
