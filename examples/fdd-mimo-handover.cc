// SPDX-License-Identifier: GPL-2.0-only

// Vehicles download by TCP from a remote host while they cross cells, on a road or following a
// trace.

#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-handover-scenario.h"
#include "ns3/fdd-network-flags.h"
#include "ns3/fdd-packet-sweep.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-require.h"

#include <boost/algorithm/string.hpp>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// @return The position and bearing of each cell in --masts.
std::vector<HandoverScenario::Mast>
ReadSites(const Point& point, double height)
{
    std::vector<HandoverScenario::Mast> sites;
    for (const std::string& item : point.GetItems("masts"))
    {
        std::vector<std::string> fields;
        boost::split(fields, item, boost::is_any_of(":"));
        Require(fields.size() == 2 || fields.size() == 3,
                "--masts has '",
                item,
                "', but each must be x:y or x:y:bearing");
        const Vector position(ParseNumber("--masts", fields[0]),
                              ParseNumber("--masts", fields[1]),
                              height);
        RequireInRange("the distance of a site of --masts from the origin",
                       position.GetLength(),
                       0,
                       1e8,
                       " m");
        for (const double bearing : fields.size() == 3
                                        ? std::vector{ParseNumber("--masts", fields[2])}
                                        : std::vector{30.0, 150.0, 270.0})
        {
            sites.push_back({position, bearing});
        }
    }
    return sites;
}

/**
 * Load the vehicles of --mobility, and place sites that cover them. @return The time until the last
 * vehicle exits.
 */
Time
ConfigureFromTrace(const Point& point, const HexagonalLayout& layout, HandoverScenario& scenario)
{
    Require(!point.IsGiven("speed") && !point.IsGiven("vehicles"),
            "--speed and --vehicles are not allowed with --mobility, whose trace determines both");
    Require(!point.IsGiven("cells") || !point.IsGiven("site-distance"),
            "--cells and --site-distance are mutually exclusive with --mobility, because --cells "
            "then determines the inter-site distance");
    scenario.vehicles = ReadNs2Vehicles(point.GetText("mobility"));
    scenario.start = point.IsGiven("start")
                         ? point.GetTime("start")
                         : std::ranges::min(scenario.vehicles, {}, &Ns2Vehicle::enters).enters;
    Time lastExitTime;
    for (const Ns2Vehicle& vehicle : scenario.vehicles)
    {
        lastExitTime = Max(lastExitTime, vehicle.leaves.value_or(Time()));
    }
    Require(lastExitTime > scenario.start || point.IsGiven("duration"),
            "no vehicle of '",
            point.GetText("mobility"),
            "' moves after ",
            scenario.start.GetSeconds(),
            " s, so --duration is required");
    double siteDistance =
        point.IsGiven("site-distance") ? point.GetNumber("site-distance") : layout.siteDistance;
    scenario.CoverVehicles(siteDistance, layout.mastHeight);
    while (point.IsGiven("cells") && scenario.masts.size() > point.GetCount("cells", 1, 1e6))
    {
        scenario.CoverVehicles(siteDistance *= 1.05, layout.mastHeight);
    }
    return lastExitTime - scenario.start;
}

PacketExperiment
CreateExperiment(const Point& point)
{
    CellFlags flags(point);
    PacketFlags& packets = flags.packets;
    const auto scenario = std::make_shared<HandoverScenario>();
    flags.Configure(scenario->cell);
    const HexagonalLayout layout = flags.channel.GetLayout(1);
    Time driveDuration;
    if (point.IsGiven("mobility"))
    {
        driveDuration = ConfigureFromTrace(point, layout, *scenario);
        packets.speedKmh.reset();
    }
    else
    {
        Require(!point.IsGiven("start"), "--start needs --mobility");
        scenario->speedKmh = packets.speedKmh.value();
        Require(scenario->speedKmh > 0 || point.IsGiven("duration"),
                "--duration is required at --speed=0, because the vehicles never reach the end of "
                "the road");
        driveDuration =
            scenario->LayRoad(point.GetCount("cells", 1, 1e6),
                              point.IsGiven("site-distance") ? point.GetNumber("site-distance")
                                                             : layout.siteDistance / 2,
                              layout.mastHeight,
                              point.GetCount("vehicles", 1, MAX_USERS));
    }
    if (point.IsGiven("masts"))
    {
        Require(!point.IsGiven("cells") && !point.IsGiven("site-distance"),
                "--cells and --site-distance are not allowed with --masts, which determines both");
        scenario->masts = ReadSites(point, layout.mastHeight);
    }
    if (!point.IsGiven("duration"))
    {
        // A final interval of only a few slots would appear as a spurious throughput drop.
        const Time durationStep = point.IsGiven("interval") && !point.IsGiven("mobility")
                                      ? packets.interval
                                      : MilliSeconds(100);
        packets.duration = durationStep * std::max<int64_t>(Div(driveDuration, durationStep), 1);
    }
    if (packets.traffic.transport != Transport::FTP)
    {
        scenario->backhaul = point.GetTime("backhaul");
    }
    ResultRow row = flags.Describe().Setting("cells", static_cast<double>(scenario->masts.size()));
    ConfigureHandover(point, false, scenario->cell, row);
    return {packets, scenario, row};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Simulates vehicles that download while driving through cells, along a road or "
                    "following a mobility trace. Each vehicle keeps its IP address and its flow "
                    "across handovers.");
        CellFlags::AddTo(flags,
                         {.speed = "60", .traffic = "tcp"},
                         "3gpp-uma",
                         ChannelFlags::MODELS);
        flags.Redefine(
            "duration",
            "Measurement duration of each run; default: until the end of the road or the trace",
            "2s");
        flags.AddSweep(
            "cells",
            "Number of cells along the road; with --mobility, the maximum number of cells",
            "6");
        flags.AddNumber("site-distance",
                        "Inter-site distance, in m; default: that of the channel's 3GPP scenario "
                        "with --mobility, and half of it along the road",
                        "",
                        "m");
        flags.AddNumber("vehicles", "Number of vehicles on the road", "1");
        flags.AddFile("mobility",
                      "Mobility trace in ns-2 format, as exported by SUMO; each vehicle is active "
                      "from its first record to its last",
                      FileUse::READ);
        flags.AddNumber(
            "start",
            "Trace time that corresponds to time_s = 0; default: the time of the first record",
            "",
            "s");
        flags.Add("masts",
                  "List of sites, each as x:y (three sectors) or x:y:bearing (one sector), in m "
                  "and degrees");
        flags.AddNumber("backhaul",
                        "Backhaul delay between the remote host and the gateway",
                        "5ms",
                        "ms");
        AddHandoverFlags(flags, false);
        flags.Forbid("ns3::fddmimo::BaseStationNetDevice::Bearing",
                     "the layout determines the bearing of each cell");
        const std::vector<Point> points = flags.Parse(argc, argv);
        JsdmFlags::CheckSweep(points);
        RunPacketSweep("fdd-mimo-handover",
                       points,
                       CreateExperiment,
                       Presentation{{{"goodput_mbps", "goodput (Mbit/s)", "goodput_ci"},
                                     {"handovers", "handovers"}},
                                    {"goodput_mbps",
                                     "goodput_ci",
                                     "latency_ms",
                                     "latency_p99_ms",
                                     "drops",
                                     "handovers",
                                     "ping_pongs",
                                     "link_failures",
                                     "cell",
                                     "distance_m"}});
    });
}
