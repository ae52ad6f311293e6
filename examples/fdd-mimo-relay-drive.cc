// SPDX-License-Identifier: GPL-2.0-only

// A vehicle drives away from a source and past a relay, with distance-dependent path loss.

#include "ns3/fdd-drive-scenario.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-relay-link-flags.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// Overwrite the leading coordinates of `position` with the one to three values of `flag`.
void
ReadPosition(const Point& point, const std::string& flag, Vector& position)
{
    const std::vector<std::string> items = point.GetItems(flag);
    const std::array coordinates{&position.x, &position.y, &position.z};
    Require(items.size() <= coordinates.size(),
            "--",
            flag,
            " is '",
            point.GetText(flag),
            "', but must be x, x,y or x,y,z");
    for (size_t axis = 0; axis < items.size(); ++axis)
    {
        *coordinates[axis] = ParseNumber("--" + flag, items[axis]);
    }
    RequireInRange("the height of --" + flag, position.z, 1, 1000, " m");
}

PacketExperiment
CreateExperiment(const Point& point)
{
    RelayLinkFlags flags(point);
    const auto scenario = std::make_shared<DriveScenario>();
    ReadPosition(point, "source-at", scenario->source);
    ReadPosition(point, "relay-at", scenario->relay);
    Require(point.IsGiven("mobility") || !point.IsGiven("node"), "--node needs --mobility");
    Require(!point.IsGiven("mobility") || !point.IsGiven("speed"),
            "--speed is not allowed with --mobility, whose trace determines the speed");
    if (point.IsGiven("mobility"))
    {
        scenario->waypoints = ReadNs2Trace(
            point.GetText("mobility"),
            point.IsGiven("node") ? std::optional(point.GetCount("node", 0, 1e9)) : std::nullopt);
        flags.packets.speedKmh.reset();
        if (const Time remainingTime = scenario->waypoints.back().time - flags.packets.warmUp;
            !point.IsGiven("duration") && remainingTime > Seconds(1))
        {
            flags.packets.duration = remainingTime;
        }
    }
    flags.Configure(scenario->link);
    return {flags.packets, scenario, flags.Describe()};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Simulates a flow to a vehicle over the direct link, through a relay, or over "
                    "the better of the two routes.");
        RelayLinkFlags::AddTo(flags,
                              {.speed = "60", .duration = "80s", .interval = "8s"},
                              "direct,af,best");
        flags.AddFile("mobility",
                      "Mobility trace of the vehicle in ns-2 format, simulated to its end; "
                      "default: the vehicle drives along the x axis from x = 600 m",
                      FileUse::READ);
        flags.AddNumber("node",
                        "Node ID of the vehicle in the --mobility trace; default: the lowest ID");
        flags.Add("source-at", "Source position, as x or x,y or x,y,z, in m", "0,0,30");
        flags.Add("relay-at", "Relay position, as x or x,y or x,y,z, in m", "1400,30,10");
        const std::vector<Point> points = flags.Parse(argc, argv);
        RelayLinkFlags::CheckSweep(points);
        RunPacketSweep("fdd-mimo-relay-drive", points, CreateExperiment);
    });
}
