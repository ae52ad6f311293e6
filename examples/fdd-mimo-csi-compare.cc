// SPDX-License-Identifier: GPL-2.0-only

// Compares CSI feedback schemes on the 3GPP channel: NR codebooks, the default schemes and a
// user-supplied ONNX model.

#include "ns3/core-module.h"
#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-cell-scenario.h"
#include "ns3/fdd-onnx-feedback.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// @return One point per default scheme, or only `point` if --feedback is set.
std::vector<Point>
ExpandSchemes(const Point& point)
{
    if (point.IsGiven("feedback"))
    {
        return {point};
    }
    std::vector<Point> points;
    if (!point.IsGiven("streams") && !point.IsGiven("scheduler"))
    {
        points.push_back(point.With("feedback", "type1").With("streams", "1"));
    }
    points.push_back(point.With("feedback", "type1"));
    points.push_back(point.With("feedback", "etype2"));
    if (point.IsGiven("weights"))
    {
        points.push_back(point.With("feedback", "onnx"));
    }

    points.push_back(point.With("feedback", "predictive"));
    return points;
}

/// @return One point per report size of the scheme if --curve is set; otherwise only `point`.
std::vector<Point>
ExpandReportSizes(const Point& point)
{
    static const std::map<std::string, std::pair<std::string, std::vector<uint32_t>>> REPORT_SIZES{
        {"etype2", {"combination", {1, 2, 3, 4, 5, 7, 6, 8}}},
        {"onnx", {"latent-bits", {1, 2, 3, 4, 6}}},
        {"predictive", {"bits", {1, 2, 3, 5, 10, 16, 24}}},
        {"rvq", {"bits", {2, 4, 6, 8, 10}}},
    };
    if (!point.GetSwitch("curve"))
    {
        return {point};
    }
    for (const char* flag : {"bits", "combination", "latent-bits"})
    {
        Require(!point.IsGiven(flag),
                "--curve sweeps the report size, so --",
                flag,
                " is not allowed");
    }
    const NamedScheme scheme = ReadFeedback(point);
    if (!REPORT_SIZES.contains(scheme.name))
    {
        return {point};
    }
    auto [flag, sizes] = REPORT_SIZES.at(scheme.name);
    if (scheme.name == "etype2" &&
        !(point.HasValue("subbands") && point.GetNumber("subbands") <= 19))
    {
        // NR allows the combinations 7 and 8 only with R = 1, and so up to 19 sub-bands.
        std::erase_if(sizes, [](uint32_t combination) { return combination > 6; });
    }
    if (const auto model = DynamicCast<OnnxFeedback>(scheme.Create());
        model && (model->HasOwnQuantiser() || !model->ListSizes().empty()))
    {
        flag = "bits";
        sizes = model->ListSizes();
    }
    std::vector<Point> points;
    for (const uint32_t size : sizes)
    {
        points.push_back(point.With(flag, std::to_string(size)));
    }
    return points.empty() ? std::vector{point} : points;
}

PacketExperiment
CreateExperiment(const Point& point)
{
    const CellFlags flags(point);
    const auto scenario = std::make_shared<CellScenario>();
    flags.Configure(scenario->cell);

    scenario->droppedUsers = point.GetCount("drop", 1, MAX_USERS);
    const auto readOptionalNumber = [&](const char* flag) {
        return point.IsGiven(flag) ? std::optional(point.GetNumber(flag)) : std::nullopt;
    };
    scenario->snrDb = readOptionalNumber("snr");
    flags.channel.Place(*scenario);
    return {flags.packets,
            scenario,
            flags.Describe()
                .Setting("combination", readOptionalNumber("combination"))
                .Setting("latent_bits", readOptionalNumber("latent-bits"))
                .Setting("streams", readOptionalNumber("streams"))

                .Setting("snr_db", scenario->snrDb, "dB")};
}

void
CompareSchemes(int argc, char** argv)
{
    Flags flags(__FILE__,
                "Compares CSI feedback schemes on identical users and channels. Without "
                "--feedback, the schemes are single-user type1, multi-user type1, etype2, "
                "predictive and, with --weights, onnx.");
    CellFlags::AddTo(flags, {.duration = "1s"}, "3gpp-uma");
    flags.AddNumber("drop", "Number of randomly placed users", "30");
    flags.AddSweep(
        "snr",
        "SNR in dB: total transmit power over noise power; default: derived from the path loss");
    flags.AddSweep("streams", "Maximum number of users scheduled in one slot; default: no limit");
    flags.AddSweep("combination", "Parameter combination of etype2, 1 to 8; excludes --bits");
    flags.AddSweep("latent-bits",
                   "Quantisation bits per latent element of the onnx model; excludes --bits");

    flags.Add("curve",
              "Sweep the report size of etype2, onnx, predictive and rvq, with one row per size");

    std::vector<Point> points;
    for (const Point& point : flags.Parse(argc, argv))
    {
        for (const Point& scheme : ExpandSchemes(point))
        {
            points.append_range(ExpandReportSizes(scheme));
        }
    }
    JsdmFlags::CheckSweep(points);
    for (const auto& [flag, name] : {std::pair{"combination", "etype2"}, {"latent-bits", "onnx"}})
    {
        const auto usesScheme = [name = name](const Point& point) {
            return JsdmFlags(point).feedback.name == name;
        };
        Require(!points[0].IsGiven(flag) || std::ranges::any_of(points, usesScheme),
                "--",
                flag,
                " has no effect, because no row has --feedback=",
                name,
                "; remove it");
    }

    const auto makePanel = [](const char* column, const char* label, const char* halfWidthColumn) {
        return Panel{column,
                     label,
                     halfWidthColumn,
                     false,
                     "speed_kmh",
                     "report_bits",
                     {"bits", "combination", "latent_bits", "selector"}};
    };
    RunPacketSweep("fdd-mimo-csi-compare",
                   points,
                   CreateExperiment,
                   Presentation{{makePanel("goodput_mbps", "goodput (Mbit/s)", "goodput_ci"),
                                 makePanel("sgcs_used", "SGCS when used", "")},
                                {"report_bits",
                                 "sgcs",
                                 "sgcs_used",
                                 "nmse_db",
                                 "nmse_used_db",
                                 "goodput_mbps",
                                 "goodput_ci",
                                 "latency_p99_ms",
                                 "fairness"}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { CompareSchemes(argc, argv); });
}
