// SPDX-License-Identifier: GPL-2.0-only

// Packet-level JSDM cell: sum rate, SER, goodput and latency versus speed, feedback delay and other
// parameters.

#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-cell-scenario.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

PacketExperiment
CreateExperiment(const Point& point)
{
    const CellFlags flags(point);
    const auto scenario = std::make_shared<CellScenario>();
    flags.Configure(scenario->cell);
    scenario->groups = flags.jsdm.groups;
    scenario->snrDb = flags.radio.txPowerDbm ? std::nullopt : std::optional(flags.jsdm.snrDb);

    if (point.IsGiven("drop") || flags.channel.name != "one-ring")
    {
        for (const char* flag : {"centres", "spreads", "users", "dims"})
        {
            Require(
                !point.IsGiven(flag),
                "users are placed at random with --drop or a --channel other than one-ring, so --",
                flag,
                " is not allowed");
        }
        scenario->droppedUsers = point.IsGiven("drop") ? point.GetCount("drop", 1, MAX_USERS) : 15;
        scenario->snrDb = point.IsGiven("snr") ? scenario->snrDb : std::nullopt;
    }
    flags.channel.Place(*scenario);
    return {flags.packets, scenario, flags.Describe().Setting("snr_db", scenario->snrDb, "dB")};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__, "Simulates a JSDM cell with one flow per mobile user.");
        CellFlags::AddTo(flags, {}, "one-ring");
        JsdmFlags::AddGeometryTo(flags);
        flags.AddNumber("drop",
                        "Number of randomly placed users, whose positions determine the angles "
                        "and, unless --snr is set, the SNR; default: 15 on a 3GPP channel");
        const std::vector<Point> points = flags.Parse(argc, argv);
        JsdmFlags::CheckSweep(points);
        RunPacketSweep("fdd-mimo-jsdm-cell", points, CreateExperiment);
    });
}
