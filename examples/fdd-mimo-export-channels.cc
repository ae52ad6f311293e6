// SPDX-License-Identifier: GPL-2.0-only

// Exports the input tensors of an ONNX encoder, for offline training.

#include "ns3/core-module.h"
#include "ns3/fdd-attribute-usage.h"
#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-channel-export.h"
#include "ns3/fdd-npy.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-require.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

CellScenario
ReadScenario(const Point& point)
{
    CellScenario scenario;
    const ChannelFlags channel(point);

    scenario.cell.SetBaseStationAttribute(
        "Antennas",
        UintegerValue(point.GetCount("antennas", 1, MAX_ANTENNAS)));
    scenario.cell.SetReportAttribute("Period", TimeValue(point.GetTime("period")));
    scenario.droppedUsers = point.GetCount("drop", 1, MAX_USERS);
    scenario.snrDb = point.IsGiven("snr") ? std::optional(point.GetNumber("snr")) : std::nullopt;
    scenario.speedKmh = point.GetNumber("speed");
    scenario.warmUp = Time();
    scenario.duration = point.GetTime("duration");
    channel.Configure(scenario.cell);
    RadioFlags(point).ConfigureHelper(scenario.cell);
    channel.Place(scenario);
    scenario.isHandoverEnabled = false;
    return scenario;
}

ExportFormat
ReadFormat(const Point& point)
{
    const std::string inputType =
        point.GetWord("input", {"channel", "eigenvectors", "angle-delay"});
    Require(inputType == "angle-delay" || (!point.IsGiven("delays") && !point.IsGiven("first-tap")),
            "--delays and --first-tap need --input=angle-delay");
    return {inputType == "channel"        ? ModelInput::CHANNEL
            : inputType == "eigenvectors" ? ModelInput::EIGENVECTORS
                                          : ModelInput::ANGLE_DELAY,
            {static_cast<uint32_t>(point.GetCount("delays", 1, 4096)),
             static_cast<uint32_t>(point.GetCount("first-tap", 0, 4095))}};
}

void
RunExport(int argc, char** argv)
{
    Flags flags(__FILE__,
                "Exports the channel estimates of randomly placed users as a float32 NumPy array "
                "of shape [samples, 2, ports, sub-bands]. Each --RngRun value yields an "
                "independent shard with different users.");
    ChannelFlags::AddTo(flags, "3gpp-uma");
    RadioFlags::AddTo(flags);
    flags.Withdraw("layers");
    flags.AddNumber("samples", "Number of samples to export", "10000");
    flags.Add("input",
              "Input representation of the model: channel, eigenvectors or angle-delay",
              "channel");
    flags.Forbid("ns3::fddmimo::OnnxFeedback::Input", "use --input instead");
    flags.AddNumber(
        "delays",
        "Number of delay taps of the angle-delay representation, which replace the sub-band axis",
        "32");
    flags.AddNumber(
        "first-tap",
        "Index of the delay tap that contains the first path in the angle-delay representation",
        "0");
    flags.Forbid("ns3::fddmimo::OnnxFeedback::FirstTap", "use --first-tap instead");
    flags.AddFile(
        "output",
        "Output .npy file; default: channels-RUN.npy, with a numeric suffix if that file exists",
        FileUse::WRITE_EACH);
    flags.AddFile("truth",
                  "Output .npy file for the same channels without pilot noise",
                  FileUse::WRITE_EACH);
    flags.AddNumber("antennas", "Number of base station antennas", "64");
    flags.Follow("antennas", "ns3::fddmimo::BaseStationNetDevice::Antennas");
    flags.AddNumber("drop", "Number of randomly placed users per drop", "30");
    flags.AddNumber("duration",
                    "Simulated duration of each drop, after which new users are placed",
                    "1s",
                    "s");
    flags.AddNumber("period", "Sampling period of each user", "100ms", "ms");
    flags.Follow("period", "ns3::fddmimo::ReportSettings::Period");
    flags.AddNumber("speed", "User speed, in km/h", "3", "kmh");
    flags.AddNumber(
        "snr",
        "SNR in dB: total transmit power over noise power; default: derived from the path loss",
        "",
        "db");
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    for (const Point& point : points)
    {
        CheckExport(ReadScenario(point), point.GetCount("samples", 1, 1e9), ReadFormat(point));
    }
    RequireAttributesUsed();

    Results results(points[0]);
    Progress progress("fdd-mimo-export-channels", static_cast<double>(points.size()));
    const uint64_t run = RngSeedManager::GetRun();
    for (const Point& point : points)
    {
        const uint64_t sampleCount = point.GetCount("samples", 1, 1e9);
        const auto [inputs, noiselessChannels] = ExportChannels(
            ReadScenario(point),
            sampleCount,
            [&](uint64_t recordedCount) {
                progress.Update(static_cast<double>(recordedCount) /
                                static_cast<double>(sampleCount));
            },
            ReadFormat(point));
        const std::string outputPath = point.IsGiven("output")
                                           ? point.GetText("output")
                                           : FreshName(Concatenate("channels-", run), ".npy");
        SaveNpy(outputPath, inputs.shape, inputs.values);
        if (point.IsGiven("truth"))
        {
            SaveNpy(point.GetText("truth"), noiselessChannels.shape, noiselessChannels.values);
        }
        results.Add(point.Label(
            ResultRow()
                .Setting("run", static_cast<double>(run))
                .Result("samples", inputs.shape[0])
                .Result("ports", inputs.shape[2])
                .Result(ReadFormat(point).input == ModelInput::ANGLE_DELAY ? "delays" : "subbands",
                        inputs.shape[3])
                .ResultWord("file", outputPath)));
        progress.Advance();
    }
    results.Finish({{"samples", "samples"}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunExport(argc, argv); });
}
