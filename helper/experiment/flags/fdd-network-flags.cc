// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-flags.h"

#include "fdd-scheme-flags.h"

#include "ns3/double.h"
#include "ns3/fdd-amplify.h"
#include "ns3/fdd-require.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo
{

void
AddHandoverFlags(Flags& flags, bool allowDisabling)
{
    flags.AddSweep("handover",
                   std::string("Handover algorithm: a3 (event A3), none (cell change only after a "
                               "radio link failure)") +
                       (allowDisabling ? ", off (no cell change)" : ""),
                   "a3");
    flags.AddNumber("hysteresis", "Hysteresis of event A3, in dB", "2", "db");
    flags.Follow("hysteresis", "ns3::fddmimo::A3Handover::Hysteresis");
    flags.AddNumber("time-to-trigger", "Time-to-trigger of event A3", "40ms", "ms");
    flags.Follow("time-to-trigger", "ns3::fddmimo::A3Handover::TimeToTrigger");
    flags.AddNumber("interruption",
                    "Handover interruption time, during which the user has no serving cell",
                    "40ms",
                    "ms");
    flags.Follow("interruption", "ns3::fddmimo::HandoverSettings::InterruptionTime");
}

bool
ConfigureHandover(const Point& point, bool allowDisabling, CellHelper& cell, ResultRow& row)
{
    const std::string algorithmName = allowDisabling
                                          ? point.GetWord("handover", {"a3", "none", "off"})
                                          : point.GetWord("handover", {"a3", "none"});
    row.SettingWord("handover", algorithmName);
    if (algorithmName == "a3")
    {
        cell.SetHandoverAlgorithm("ns3::fddmimo::A3Handover",
                                  "Hysteresis",
                                  DoubleValue(point.GetNumber("hysteresis")),
                                  "TimeToTrigger",
                                  TimeValue(point.GetTime("time-to-trigger")));
        cell.SetHandoverAttribute("InterruptionTime", TimeValue(point.GetTime("interruption")));
        return true;
    }
    for (const char* flag : {"hysteresis", "time-to-trigger", "interruption"})
    {
        Require(!point.IsGiven(flag), "--", flag, " needs --handover=a3");
    }
    cell.SetHandoverAlgorithm("ns3::fddmimo::NoHandover");
    return algorithmName != "off";
}

void
AddCellRelayFlags(Flags& flags, const std::string& maxGainDb, const std::string& isolationDb)
{
    flags.AddSweep("mode",
                   "Relay mode: af (amplify and forward) or df (decode and forward), both half "
                   "duplex, or repeater",
                   "af");
    flags.Follow("mode", "ns3::fddmimo::RelayStation::Mode");
    flags.AddNumber("relay-antennas", "Number of antennas per relay", "4");
    flags.Follow("relay-antennas", "ns3::fddmimo::RelayStation::Antennas");
    flags.AddSweep("relay-feedback",
                   "CSI feedback scheme between a half-duplex relay and its users; default: the "
                   "value of --feedback");
    flags.AddNumber("max-gain", "Maximum gain of a repeater, in dB", maxGainDb, "db");
    flags.Follow("max-gain", "ns3::fddmimo::RelayStation::MaxGain");
    flags.AddNumber("isolation",
                    "Isolation between a repeater's output and input, in dB",
                    isolationDb,
                    "db");
    flags.Follow("isolation", "ns3::fddmimo::RelayStation::Isolation");
}

void
ConfigureCellRelays(const Point& point, CellHelper& cell, ResultRow& row)
{
    const std::string mode = point.GetWord("mode", {"af", "df", "repeater"});
    row.SettingWord("mode", mode);
    cell.SetRelayAttribute("Mode", StringValue(mode));
    cell.SetRelayAttribute("Antennas",
                           UintegerValue(point.GetCount("relay-antennas", 1, MAX_RELAY_ANTENNAS)));
    cell.SetRelayAttribute("MaxGain", DoubleValue(point.GetNumber("max-gain")));
    cell.SetRelayAttribute("Isolation", DoubleValue(point.GetNumber("isolation")));
    if (point.IsGiven("relay-feedback"))
    {
        Require(
            mode != "repeater",
            "--relay-feedback needs --mode=af or df, because a repeater has no CSI feedback link");
        const NamedScheme scheme =
            ReadFeedback(point.With("feedback", point.GetText("relay-feedback")));
        row.SettingWord("relay_feedback", scheme.name);
        scheme.InvokeSetter([&](const auto&... arguments) { cell.SetRelayFeedback(arguments...); });
    }
}

void
CheckCellRelayFlags(const std::vector<Point>& points, bool hasRelays)
{
    for (const char* flag : {"mode", "relay-antennas", "relay-feedback"})
    {
        Require(hasRelays || !points[0].IsGiven(flag),
                "--",
                flag,
                " is set, but no row has a relay; set --relays");
    }
    const bool hasRepeaters =
        hasRelays && std::ranges::any_of(points, [](const Point& point) {
            return point.GetWord("mode", {"af", "df", "repeater"}) == "repeater";
        });
    for (const char* flag : {"max-gain", "isolation"})
    {
        Require(hasRepeaters || !points[0].IsGiven(flag),
                "--",
                flag,
                " is set, but no row has a repeater; set --mode=repeater");
    }
}

} // namespace ns3::fddmimo
