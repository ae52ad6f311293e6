// SPDX-License-Identifier: GPL-2.0-only

// Average and cell-edge spectral efficiency of a network in a test environment of TR 37.910.

#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-system-level-scenario.h"
#include "ns3/uinteger.h"

#include <map>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// @return `point` with the environment's defaults for the flags that have no value.
Point
ApplyEnvironmentDefaults(const Point& point)
{
    const Environment environment =
        Environment::Of(point.GetWord("environment", Environment::ListNames()));
    return point.WithFallback("channel", "3gpp-" + environment.scenario)
        .WithFallback("antennas", std::to_string(environment.antennas))
        .WithFallback("user-antennas", std::to_string(environment.userAntennas));
}

/// @return One point per report size of the scheme if --curve is set; otherwise only `point`.
std::vector<Point>
ExpandReportSizes(const Point& point)
{
    static const std::map<std::string, std::pair<std::string, std::vector<uint32_t>>> REPORT_SIZES{
        {"etype2", {"combination", {1, 4, 6}}},
        {"predictive", {"bits", {2, 6, 15}}},
    };
    if (!point.GetSwitch("curve"))
    {
        return {point};
    }
    Require(!point.IsGiven("bits") && !point.IsGiven("combination"),
            "--curve sweeps the report size, so --bits and --combination are not allowed");
    const auto sizesIt = REPORT_SIZES.find(ReadFeedback(point).name);
    if (sizesIt == REPORT_SIZES.end())
    {
        return {point};
    }
    std::vector<Point> points;
    for (const uint32_t size : sizesIt->second.second)
    {
        points.push_back(point.With(sizesIt->second.first, std::to_string(size)));
    }
    return points;
}

/// @return The plot panels and table columns. If `isCurve` is true, the x axis is the report size.
Presentation
CreatePresentation(bool isCurve)
{
    const auto makePanel = [&](const char* column, const char* label, const char* halfWidthColumn) {
        return isCurve ? Panel{column,
                               label,
                               halfWidthColumn,
                               false,
                               "speed_kmh",
                               "report_bits",
                               {"bits", "combination", "selector"}}
                       : Panel{column, label, halfWidthColumn};
    };
    return {{makePanel("spectral_efficiency",
                       "spectral efficiency (bit/s/Hz a cell)",
                       "spectral_efficiency_ci"),
             makePanel("edge_efficiency", "5th percentile of users (bit/s/Hz)", "")},
            {"spectral_efficiency",
             "spectral_efficiency_ci",
             "edge_efficiency",
             "goodput_mbps",
             "first_bler",
             "layers",
             "rank",
             "overhead",
             "resource_use",
             "report_bits",
             "sgcs_used"}};
}

/// @return Whether the scheme of `flags` reports on antenna ports instead of JSDM beams.
bool
UsesPorts(const CellFlags& flags)
{
    return flags.jsdm.selector.name == "ports" || flags.jsdm.feedback.name == "perfect";
}

/// Throw InvalidSetting if a scheme-specific flag is set that none of `points` uses.
void
RequireFlagsUsed(const std::vector<Point>& points)
{
    const auto requireFlagUsed = [&](const char* flag, const char* reason, const auto& usesFlag) {
        const auto isUsedAtPoint = [&](const Point& point) { return usesFlag(CellFlags(point)); };
        Require(!points[0].IsGiven(flag) || std::ranges::any_of(points, isUsedAtPoint),
                "--",
                flag,
                " has no effect, because ",
                reason);
    };
    requireFlagUsed("combination", "no row uses a Type II codebook", [](const CellFlags& flags) {
        return IsTypeTwo(flags.jsdm.feedback.name);
    });
    requireFlagUsed("selector", "every row reports on antenna ports", std::not_fn(UsesPorts));
}

/// Override the fields of `layout` whose flags are set.
void
ReadLayout(const Point& point, HexagonalLayout& layout)
{
    const auto readNumber = [&](const char* flag, double defaultValue) {
        return point.IsGiven(flag) ? point.GetNumber(flag) : defaultValue;
    };
    layout.cells = point.GetCount("cells", 1, 1e6);
    layout.siteDistance = readNumber("site-distance", layout.siteDistance);
    layout.mastHeight = readNumber("mast-height", layout.mastHeight);
    layout.leastDistance = readNumber("least-distance", layout.leastDistance.value_or(0));
    layout.indoorShare = readNumber("indoor", layout.indoorShare);
    layout.carShare = readNumber("in-car", layout.carShare);
    RequireInRange("--mast-height", layout.mastHeight, 10, 150, " m");
}

PacketExperiment
CreateExperiment(const Point& point)
{
    CellFlags flags(point);
    const std::string name = point.GetWord("environment", Environment::ListNames());
    const auto scenario = std::make_shared<SystemLevelScenario>(Environment::Of(name));
    flags.Configure(scenario->cell);
    // The genie scheme already uses all antennas as ports.
    if (UsesPorts(flags) && flags.jsdm.feedback.name != "genie")
    {
        scenario->cell.UseAntennaPorts();
        flags.jsdm.selector.name = "ports";
    }
    if (point.IsGiven("threads"))
    {
        scenario->cell.SetMediumAttribute("Threads",
                                          UintegerValue(point.GetCount("threads", 0, 1e6)));
    }
    ReadLayout(point, scenario->layout);
    scenario->usersPerCell = point.GetCount("drop", 1, 1e6);

    PacketFlags& packets = flags.packets;
    if (packets.speedKmh)
    {
        scenario->carSpeedKmh.reset();
    }
    // A memoryless scheme needs only a few reports; the warm-up is for OLLA and the scheduler to
    // converge.
    if (!point.IsGiven("warm-up") && packets.traffic.transport == Transport::UDP &&
        flags.jsdm.feedback.name != "predictive")
    {
        packets.warmUp = GetSettlingTime(packets.period, packets.delay, 4);
    }

    const bool hasCombination = point.IsGiven("combination") && IsTypeTwo(flags.jsdm.feedback.name);
    return {
        packets,
        scenario,
        flags.Describe()
            .SettingWord("environment", name)
            .Setting("cells", scenario->layout.cells)
            .Setting("combination",
                     hasCombination ? std::optional(point.GetNumber("combination")) : std::nullopt),
        [scenario](const Metrics& metrics, ResultRow& row) {
            const auto [cellEfficiency, edgeEfficiency] = scenario->GetEfficiency(metrics);
            row.ResultWithInterval("spectral_efficiency",
                                   "spectral_efficiency_ci",
                                   cellEfficiency,
                                   "bit/s/Hz")
                .Result("edge_efficiency", edgeEfficiency, "bit/s/Hz");
        }};
}

void
AddFlags(Flags& flags)
{
    flags.AddSweep("environment",
                   "Test environment: dense-urban, dense-urban-2ghz or rural",
                   "dense-urban");
    CellFlags::AddTo(flags, {.duration = "400ms"}, "", ChannelFlags::MODELS);
    flags.Redefine(
        "speed",
        "Speed of all users, in km/h; default: 3 indoors, and 30 in cars (120 in rural)");
    flags.Redefine("delay",
                   "CSI feedback delay, from the pilots until their report is usable",
                   "4ms");
    flags.Redefine("warm-up",
                   "Warm-up time before the measurement; default: 200ms, or longer for predictive "
                   "feedback and TCP");
    flags.Redefine("antennas", "Number of antennas per base station; default: 32, or 8 in rural");
    flags.Redefine("user-antennas",
                   "Number of antennas per user: 1, 2 or 4; default: 4, or 2 in rural");
    flags.Redefine("max-rank", "Maximum number of layers per user, 1 to 4; default: 2");
    flags.Redefine("feedback",
                   std::string("CSI feedback scheme: ") + FEEDBACK_HELP + PORT_FEEDBACK_HELP,
                   "etype2");
    flags.AddSweep("combination", "Parameter combination of a Type II codebook; excludes --bits");
    flags.Add("curve", "Sweep three report sizes of etype2 and predictive, with one row per size");
    flags.AddSweep("cells",
                   "Number of cells, three per site; wrap-around applies with 21, 57 or 111",
                   "57");
    flags.AddNumber("drop", "Number of randomly placed users per cell", "10");
    flags.AddNumber("threads",
                    "Number of threads that process each slot; default: Medium::Threads");
    flags.AddNumber("site-distance",
                    "Inter-site distance, in m; default: 200, or 1732 in rural",
                    "",
                    "m");
    flags.AddNumber("mast-height",
                    "Base station antenna height, in m; default: 25, or 35 in rural",
                    "",
                    "m");
    flags.AddNumber("least-distance",
                    "Minimum distance between a site and a user, in m; default: 10",
                    "",
                    "m");
    flags.AddNumber("indoor", "Fraction of users that are indoors; default: 0.8, or 0.5 in rural");
    flags.AddNumber("in-car", "Fraction of outdoor users that are in cars; default: 1");
    flags.Forbid("ns3::fddmimo::BaseStationNetDevice::Bearing",
                 "the layout determines the bearing of each sector");
    flags.Forbid("ns3::fddmimo::ThreeGppUser::Bearing",
                 "the layout draws each user's bearing at random");
    flags.Forbid("ns3::fddmimo::ThreeGppUser::Location", "use --indoor and --in-car instead");
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] {
        Flags flags(__FILE__,
                    "Simulates a network in a test environment of TR 37.910. Flags and attributes "
                    "override the environment's values.");
        AddFlags(flags);
        std::vector<Point> points;
        for (const Point& point : flags.Parse(argc, argv))
        {
            points.append_range(ExpandReportSizes(ApplyEnvironmentDefaults(point)));
        }
        JsdmFlags::CheckSweep(points);
        RequireFlagsUsed(points);
        RunPacketSweep("fdd-mimo-system-level",
                       points,
                       CreateExperiment,
                       CreatePresentation(points[0].GetSwitch("curve")));
    });
}
