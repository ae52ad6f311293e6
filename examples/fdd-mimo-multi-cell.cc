// SPDX-License-Identifier: GPL-2.0-only

// Interfering cells on a hexagonal grid, on the 3GPP channel.

#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-network-flags.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

PacketExperiment
CreateExperiment(const Point& point)
{
    const CellFlags flags(point);

    if (flags.channel.file)
    {
        for (const char* flag : {"motion", "relays", "wrap-around"})
        {
            Require(!point.IsGiven(flag),
                    "a channel file determines the positions and mobility, so --",
                    flag,
                    " is not allowed");
        }
        const auto fileScenario = std::make_shared<CellScenario>();
        flags.Configure(fileScenario->cell);
        flags.channel.Place(*fileScenario);
        fileScenario->snrDb.reset();
        ResultRow row = flags.Describe().Setting("cells", fileScenario->replayedStations);
        for (const char* flag : {"handover", "hysteresis", "time-to-trigger", "interruption"})
        {
            Require(fileScenario->replayedStations > 1 || !point.IsGiven(flag),
                    "--",
                    flag,
                    " needs a channel file with several base stations");
        }
        ConfigureHandover(point, false, fileScenario->cell, row);
        return {flags.packets, fileScenario, row};
    }
    const auto scenario = std::make_shared<MultiCellScenario>();
    flags.Configure(scenario->cell);
    HexagonalLayout& layout = scenario->layout =
        flags.channel.GetLayout(point.GetCount("cells", 1, 1e6));
    if (point.IsGiven("site-distance"))
    {
        layout.siteDistance = point.GetNumber("site-distance");
        layout.leastDistance = std::min(*layout.leastDistance, layout.siteDistance / 5);
    }
    Require(flags.channel.name.starts_with("3gpp") ||
                !(point.IsGiven("indoor") || point.IsGiven("in-car")),
            "--indoor and --in-car need a 3GPP channel");
    layout.indoorShare = point.IsGiven("indoor")                  ? point.GetNumber("indoor")
                         : flags.channel.name.starts_with("3gpp") ? layout.indoorShare
                                                                  : 0;
    layout.carShare = point.GetNumber("in-car");
    layout.wrapsAround = !point.IsGiven("wrap-around") || point.GetSwitch("wrap-around");
    Require(!point.GetSwitch("wrap-around") || layout.GetWrapAround(),
            "--wrap-around needs complete rings of sites, so --cells must be 21, 57 or 111");
    scenario->usersPerCell = point.GetCount("drop", 1, 1e6);
    scenario->followsWaypoints = point.GetWord("motion", {"straight", "waypoints"}) == "waypoints";
    scenario->relaysPerCell = point.GetCount("relays", 0, 64);
    ResultRow row = flags.Describe().Setting("cells", scenario->layout.cells);

    // In drop-based mode each user keeps its initial path loss, so no handover would be triggered.
    const bool isDropBased = GetChangedDefault("ns3::fddmimo::ThreeGppFading::DropBased") == "true";
    scenario->handsOver = ConfigureHandover(
        isDropBased && !point.IsGiven("handover") ? point.With("handover", "off") : point,
        true,
        scenario->cell,
        row);
    if (point.IsGiven("relays"))
    {
        ConfigureCellRelays(point, scenario->cell, row.Setting("relays", scenario->relaysPerCell));
    }
    return {flags.packets, scenario, row};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Simulates co-channel cells with handover. The sum rate and the goodput are "
                    "totals over all cells.");
        CellFlags::AddTo(flags, {.duration = "500ms"}, "3gpp-uma");
        flags.AddSweep("cells", "Number of cells, three per site", "6");
        flags.AddNumber("drop", "Number of randomly placed users per cell", "6");
        flags.AddNumber(
            "site-distance",
            "Inter-site distance, in m; default: 500, or 200 on 3gpp-umi and 1732 on 3gpp-rma",
            "",
            "m");
        flags.AddNumber("indoor",
                        "Fraction of users that are indoors; default: 0.8, or 0.5 on 3gpp-rma");
        flags.AddNumber("in-car", "Fraction of outdoor users that are in cars", "0");
        flags.Add("wrap-around",
                  "Enable wrap-around of the layout; default: true with 21, 57 or 111 cells");
        flags.Add("motion",
                  "User mobility model: straight (constant velocity) or waypoints (random "
                  "waypoints within the layout)",
                  "straight");
        AddHandoverFlags(flags, true);
        flags.AddSweep("relays",
                       "Number of relays per cell, near the cell edge; each user selects the "
                       "direct route or the best relay",
                       "0");
        AddCellRelayFlags(flags);
        flags.Forbid("ns3::fddmimo::RelayStation::Bearing",
                     "the layout determines the bearing of each relay");
        flags.Forbid("ns3::fddmimo::BaseStationNetDevice::Bearing",
                     "the layout determines the bearing of each sector");
        const std::vector<Point> points = flags.Parse(argc, argv);
        JsdmFlags::CheckSweep(points);
        CheckCellRelayFlags(points, std::ranges::any_of(points, [](const Point& point) {
                                return point.GetCount("relays", 0, 64) > 0;
                            }));
        RunPacketSweep("fdd-mimo-multi-cell", points, CreateExperiment);
    });
}
