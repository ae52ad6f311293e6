// SPDX-License-Identifier: GPL-2.0-only

// Trains the networks that encode a relay link's pilots into bits, and decode the bits into beams.

#include "ns3/constant-position-mobility-model.h"
#include "ns3/fdd-chain-training.h"
#include "ns3/fdd-channel-samples.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-hexagonal-layout.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-relay-flags.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/fdd-two-hop.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <iostream>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/**
 * @return Channel samples of a 3GPP scenario, normalised to unit mean power, for users distributed
 *     over a sector.
 */
ChannelSamples
SampleThreeGppChannels(bool isUrbanMacro, const HopSetup& hop, size_t sampleCount)
{
    constexpr size_t SAMPLES_PER_USER = 14;
    const auto fading =
        CreateObjectWithAttributes<ThreeGppFading>("Scenario",
                                                   StringValue(isUrbanMacro ? "UMa" : "UMi"));
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(2);
    fading->Start(2e9, random->GetInteger(0, 1 << 30));
    const auto layout = HexagonalLayout::Of(isUrbanMacro ? "UMa" : "UMi", 1);
    const Sector sector = layout.CreateSectors()[0];
    ChannelSamples samples;
    while (samples.size() < sampleCount)
    {
        const auto user = CreateObject<ConstantPositionMobilityModel>();
        user->SetPosition(layout.DrawPosition(0, *random));

        const LinkSetup setup{sector.node->GetObject<MobilityModel>(),
                              user,
                              {hop.transmitAntennas, 0.5, Radians(sector.bearingDeg)},
                              hop.receiveAntennas,
                              2e9,
                              {},
                              random->GetInteger(0, 1 << 30)};
        samples.append_range(SampleFading(*fading, setup, SAMPLES_PER_USER));
    }
    Simulator::Destroy();
    const double scale = std::sqrt(hop.transmitAntennas / SampleCovariance(samples).trace().real());
    for (ComplexMatrix& sample : samples)
    {
        sample *= scale;
    }
    return samples;
}

/// @return The feedback context of `hop` on the channel that --channel or --data selects.
FeedbackContext
MakeContext(const Point& point, const RelayFlags& relayFlags, const HopSetup& hop)
{
    const std::string channel = point.GetWord("channel", {"exponential", "3gpp-uma", "3gpp-umi"});
    const bool isThreeGppChannel = channel != "exponential";
    Require(!isThreeGppChannel || !point.IsGiven("data"),
            "--data is not allowed with --channel=",
            channel,
            ", because both supply the training channels");
    Require(isThreeGppChannel || !point.IsGiven("export"),
            "--export needs --channel=3gpp-uma or 3gpp-umi");
    if (!isThreeGppChannel && !point.IsGiven("data"))
    {
        return hop.MakeContext(
            ExponentialCovariance(hop.transmitAntennas,
                                  MakeCorrelation(relayFlags.correlation, relayFlags.phaseDeg)),
            0,
            false);
    }
    const auto samples = std::make_shared<ChannelSamples>(
        isThreeGppChannel
            ? SampleThreeGppChannels(channel == "3gpp-uma", hop, point.GetCount("samples", 1, 1e6))
            : LoadSamples(point.GetText("data"), hop.receiveAntennas, hop.transmitAntennas));
    if (point.IsGiven("export"))
    {
        Require(std::ranges::count(relayFlags.antennas, hop.transmitAntennas) == 3,
                "--export needs equal antenna counts at the source, relay and destination");
        SaveSamples(point.GetText("export"), *samples);
    }
    FeedbackContext context = hop.MakeContext(SampleCovariance(*samples), 0, false);
    context.samples = samples;
    return context;
}

/// @return The distinct training jobs: pairs of hops if `isEndToEnd` is true, or else single hops.
std::vector<std::vector<FeedbackContext>>
ListTrainingJobs(const Point& point, const RelayFlags& relayFlags, bool isEndToEnd)
{
    const auto [sourceAntennaCount, relayAntennaCount, destinationAntennaCount] =
        relayFlags.antennas;
    using Path = std::vector<uint32_t>;
    std::vector<Path> paths =
        isEndToEnd
            ? std::vector<Path>{{sourceAntennaCount, relayAntennaCount, destinationAntennaCount},
                                {destinationAntennaCount, relayAntennaCount, sourceAntennaCount}}
            : std::vector<Path>{{sourceAntennaCount, relayAntennaCount},
                                {relayAntennaCount, destinationAntennaCount},
                                {destinationAntennaCount, relayAntennaCount},
                                {relayAntennaCount, sourceAntennaCount}};
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    std::vector<std::vector<FeedbackContext>> jobs;
    for (const Path& path : paths)
    {
        auto& contexts = jobs.emplace_back();
        for (size_t node = 0; node + 1 < path.size(); ++node)
        {
            contexts.push_back(
                MakeContext(point, relayFlags, {path[node], path[node + 1], relayFlags.pilots}));
        }
    }
    return jobs;
}

/// @return The networks in the --weights file that match `contexts`; empty if the flag is unset.
std::vector<HopNetworks>
LoadInitialNetworks(const Point& point, const std::vector<FeedbackContext>& contexts, uint32_t bits)
{
    std::vector<HopNetworks> initialNetworks;
    if (point.IsGiven("weights"))
    {
        const WeightFile file = WeightFile::Load(point.GetText("weights"));
        const std::vector<HopNetworks> hops = ReadHops(file);
        for (const FeedbackContext& context : contexts)
        {
            initialNetworks.push_back(FindHop(hops,
                                              HopShape::Of(context, bits),
                                              initialNetworks.size() + 1 < contexts.size(),
                                              file));
        }
    }
    return initialNetworks;
}

FeedbackTraining
ReadTrainingConfig(const Point& point, uint32_t bits)
{
    const std::vector<std::string> snrRange = point.GetItems("snr");
    Require(snrRange.size() <= 2,
            "--snr is '",
            point.GetText("snr"),
            "', but must be one SNR, or a minimum and a maximum");
    SeedSource seeds;
    seeds.AssignStreams(1); // Evaluation uses stream 0
    return {bits,
            {ParseNumber("--snr", snrRange.front()), ParseNumber("--snr", snrRange.back())},
            static_cast<uint32_t>(point.IsGiven("iterations") ? point.GetCount("iterations", 1, 1e8)
                                                              : 0),
            static_cast<uint32_t>(point.IsGiven("batch") ? point.GetCount("batch", 4, 65536) : 0),
            seeds.Next(),
            static_cast<uint32_t>(point.GetCount("threads", 0, 1024))};
}

/// Train the networks of one point. `rowNumber` is set if the sweep has several points.
void
TrainNetworks(const Point& point,
              std::optional<size_t> rowNumber,
              const std::string& command,
              Results& results)
{
    const RelayFlags relayFlags(point);
    const bool isPaperRecipe = point.GetWord("recipe", {"default", "paper"}) == "paper";
    const bool isEndToEnd = point.GetWord("objective", {"chain", "hop"}) == "chain" &&
                            (isPaperRecipe || point.IsGiven("objective"));
    Require(
        isPaperRecipe || !isEndToEnd,
        "--objective=chain needs --recipe=paper; the default recipe trains each hop separately");
    const auto precision = point.GetWord("precision", {"float32", "float16"}) == "float16"
                               ? Precision::FLOAT16
                               : Precision::FLOAT32;

    FeedbackTraining training = ReadTrainingConfig(point, relayFlags.bits);

    const auto jobs = ListTrainingJobs(point, relayFlags, isEndToEnd);
    Progress progress("fdd-mimo-train-feedback", static_cast<double>(jobs.size()));
    std::vector<HopNetworks> hops;
    for (const auto& contexts : jobs)
    {
        const std::string hopName =
            Concatenate(contexts[0].statistics->GetPorts(), " to ", contexts[0].receiveAntennas);
        training.observe = [&, sums = std::array<double, 3>{}](uint32_t step,
                                                               uint32_t stepCount,
                                                               double loss,
                                                               double gain) mutable {
            sums = {sums[0] + 1, sums[1] + loss, sums[2] + gain};
            progress.Update(1.0 * step / stepCount);
            if (step == stepCount || step % std::max(stepCount / 20, 1U) == 0)
            {
                ResultRow settings;
                if (rowNumber)
                {
                    relayFlags.Describe(settings.Setting("row", *rowNumber));
                }
                results.Add(point.Label(settings)
                                .SettingWord("hop", hopName)
                                .Setting("iteration", step)
                                .Result("seconds", progress.GetSeconds(), "s")
                                .Result("loss", sums[1] / sums[0])
                                .Result("gain_db", ToDb(sums[2] / sums[0]), "dB"));
                sums = {};
            }
        };
        const std::vector<HopNetworks> initialNetworks =
            LoadInitialNetworks(point, contexts, relayFlags.bits);
        const std::vector<HopNetworks> trainedNetworks =
            isPaperRecipe
                ? TrainPaperFeedback(contexts, training, initialNetworks)
                : std::vector{TrainHop(contexts[0],
                                       training,
                                       initialNetworks.empty() ? nullptr : initialNetworks.data())};
        hops.insert(hops.end(), trainedNetworks.begin(), trainedNetworks.end());
        progress.Advance();
    }
    const std::string outputPath =
        point.IsGiven("output") ? point.GetText("output") : FreshName("feedback", ".safetensors");
    ToWeightFile(hops, command).Save(outputPath, precision);
    std::cerr << "wrote " << outputPath << "\n";
}

void
RunSweep(int argc, char** argv)
{
    Flags flags(
        __FILE__,
        "Trains the feedback networks of a relay link. --weights sets the initial weights.");
    RelayFlags::AddTo(flags);
    flags.Follow("bits", "ns3::fddmimo::NeuralFeedback::Bits");
    flags.Add("snr", "Pilot SNR for training, in dB: one value, or a range as min,max", "-10,20");
    flags.Add("channel",
              "Channel model for training: exponential, 3gpp-uma or 3gpp-umi",
              "exponential");
    flags.AddNumber("samples", "Number of training samples of a 3GPP channel", "30000");
    flags.AddFile("export",
                  "Output .npy file for the 3GPP channel samples, for use with "
                  "LloydFeedback::Samples or --data",
                  FileUse::WRITE_EACH);
    flags.AddFile("data",
                  "Input .npy file with training channels from any fading model",
                  FileUse::READ);
    flags.Add("recipe",
              "Training recipe: default, or paper (the paper's networks, with 10,000 steps of "
              "2,000 samples)",
              "default");
    flags.Add("objective",
              "Training objective of --recipe=paper: chain (end to end, eq. 8) or hop (per hop, "
              "eq. 14-15)",
              "chain");
    flags.AddNumber("iterations", "Number of training steps; overrides the recipe");
    flags.AddNumber("batch", "Batch size, in samples per step; overrides the recipe");
    flags.AddNumber("threads",
                    "Number of threads, or 0 for all cores; does not affect the results",
                    "0");
    flags.AddFile("output", "Output weight file", FileUse::WRITE_EACH);
    flags.Add("precision", "Precision of the stored weights: float32 or float16", "float32");
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    for (const Point& point : points)
    {
        point.GetCount("samples", 1, 1e6);
        const bool isPaperRecipe = point.GetWord("recipe", {"default", "paper"}) == "paper";
        ReadTrainingConfig(point, RelayFlags(point).bits)
            .Check(isPaperRecipe ? 64 : MOST_SCORED_BITS);
    }
    Results results(points[0]);
    for (size_t row = 0; row < points.size(); ++row)
    {
        TrainNetworks(points[row],
                      points.size() > 1 ? std::optional(row + 1) : std::nullopt,
                      flags.GetCommand(points[row], {"output", "csv", "plot", "threads"}),
                      results);
    }
    results.Finish({{"loss", "loss"}, {"gain_db", "mean gain of a hop (dB)"}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
