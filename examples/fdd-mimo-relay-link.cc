// SPDX-License-Identifier: GPL-2.0-only

// Packet-level amplify-and-forward relay link: SER, goodput and latency versus speed and delay.

#include "ns3/fdd-relay-link-flags.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

PacketExperiment
CreateExperiment(const Point& point)
{
    const RelayLinkFlags flags(point);
    const auto scenario = std::make_shared<RelayScenario>();
    flags.Configure(scenario->link);
    RequireInRange("--snr", point.GetNumber("snr"), -100, 100, " dB");
    scenario->snrDb = flags.radio.txPowerDbm ? std::nullopt : std::optional(point.GetNumber("snr"));
    return {flags.packets, scenario, flags.Describe().Setting("snr_db", scenario->snrDb, "dB")};
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(
            __FILE__,
            "Simulates a flow from a mobile source through a relay to a mobile destination.");
        RelayLinkFlags::AddTo(flags, {}, "af");
        flags.AddSweep("snr",
                       "SNR of each hop and of the direct path, before array gain, in dB",
                       "4");
        const std::vector<Point> points = flags.Parse(argc, argv);
        RelayLinkFlags::CheckSweep(points);
        RunPacketSweep("fdd-mimo-relay-link", points, CreateExperiment);
    });
}
