// SPDX-License-Identifier: GPL-2.0-only

// Table 2 of the relay paper: the computational cost of one CSI report on one hop, from pilots to
// beam.

#include "ns3/fdd-chain-training.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-neural-feedback.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-scheme-flags.h"
#include "ns3/fdd-two-hop.h"
#include "ns3/uinteger.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

constexpr uint32_t REPORT_BITS = 6;

/// @return The mean time to encode and decode one report, in microseconds.
double
MeasureReportTime(FeedbackScheme& scheme, const FeedbackContext& context)
{
    constexpr int REPORT_COUNT = 5000;
    const auto encoder = scheme.CreateEncoder(context);
    const auto decoder = scheme.CreateDecoder(context);
    Random random;
    ChannelSampler sampler(context);
    ComplexMatrix channel;
    std::vector<SubbandChannels> pilots(REPORT_COUNT, SubbandChannels(1));
    for (SubbandChannels& receivedPilots : pilots)
    {
        sampler.Draw(random, channel);
        sampler.Observe(channel, context.noiseVariance, random, receivedPilots[0]);
    }
    const ReportStamp stamp{.noiseVariance = context.noiseVariance};
    const Progress timer("", 1);
    for (const SubbandChannels& receivedPilots : pilots)
    {
        decoder->Decode(encoder->Encode({receivedPilots, stamp}).value(), stamp);
    }
    return 1e6 * timer.GetSeconds() / REPORT_COUNT;
}

/// @return The mean time to create an encoder and a decoder for a new covariance, in microseconds.
double
MeasureSetupTime(FeedbackScheme& scheme, uint32_t antennaCount)
{
    const Progress timer("", 1);
    double setupSeconds = 0;
    int linkCount = 0;
    for (; linkCount < 1000 && setupSeconds < 0.1; ++linkCount)
    {
        const FeedbackContext context = HopSetup{antennaCount, antennaCount}.MakeContext(
            ExponentialCovariance(antennaCount, 0.5 + 1e-5 * linkCount),
            0.5,
            false);
        const double start = timer.GetSeconds();
        scheme.CreateEncoder(context);
        scheme.CreateDecoder(context);
        setupSeconds += timer.GetSeconds() - start;
    }
    return 1e6 * setupSeconds / linkCount;
}

ResultRow
MeasureSchemeCost(const std::string& name, uint32_t antennaCount)
{
    const FeedbackContext context =
        HopSetup{antennaCount, antennaCount}.MakeContext(ExponentialCovariance(antennaCount, 0.6),
                                                         0.5,
                                                         false);
    const double n = antennaCount;
    // A complex multiply-accumulate is 8 real operations, and a complex number is 8 bytes.
    double operationCount = 8 * n * n * (n + (1 << REPORT_BITS));
    double memoryBytes = 8 * n * (n + (1 << REPORT_BITS));
    const std::string classPrefix = name == "lloyd"          ? "Lloyd"
                                    : name == "grassmannian" ? "Grassmannian"
                                                             : "Neural";
    const auto scheme = ObjectFactory("ns3::fddmimo::" + classPrefix + "Feedback",
                                      "Bits",
                                      UintegerValue(REPORT_BITS))
                            .Create<FeedbackScheme>();
    // The built-in network runs once per link; each report then only searches the resulting
    // codebook.
    if (name == "neural-link" || name == "neural-paper")
    {
        const HopNetworks hop = name == "neural-link"
                                    ? TrainHop(context, {.iterations = 1})
                                    : TrainPaperFeedback({&context, 1}, {.iterations = 1})[0];
        StaticCast<NeuralFeedback>(scheme)->SetNetworks(ToWeightFile({&hop, 1}, ""));
        operationCount =
            static_cast<double>(hop.encoder.CountOperations() + hop.decoder.CountOperations()) +
            (hop.features.knotsDb.empty() ? 0 : 4 * n * n * (n + 1));
        memoryBytes =
            4 * static_cast<double>(hop.encoder.parameters.size() + hop.encoder.statistics.size() +
                                    hop.decoder.parameters.size() + hop.decoder.statistics.size());
    }
    return ResultRow()
        .SettingWord("scheme", name)
        .Setting("antennas", antennaCount)
        .Setting("bits", REPORT_BITS)
        .Result("operations", operationCount)
        .Result("memory_bytes", memoryBytes)
        .Result("time_us", MeasureReportTime(*scheme, context), "us")
        .Result("setup_us",
                name == "lloyd" || name == "neural"
                    ? std::optional(MeasureSetupTime(*scheme, antennaCount))
                    : std::nullopt,
                "us");
}

void
RunSweep(int argc, char** argv)
{
    Flags flags(
        __FILE__,
        "Reports the real operation count, memory size and single-core time of one CSI report.");
    flags.AddSweep("antennas",
                   "Number of antennas at the transmitter and at the receiver of the hop",
                   "2,4,8");
    flags.AddSweep("scheme",
                   "CSI feedback scheme: grassmannian, lloyd, neural, neural-link (networks "
                   "trained for the link) or neural-paper (the paper's networks)",
                   "grassmannian,lloyd,neural,neural-link,neural-paper");
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    std::vector<std::pair<std::string, uint32_t>> hops;
    for (const Point& point : points)
    {
        hops.emplace_back(
            point.GetWord("scheme",
                          {"grassmannian", "lloyd", "neural", "neural-link", "neural-paper"}),
            point.GetCount("antennas", 1, MAX_RELAY_ANTENNAS));
    }
    Results results(points[0]);
    for (const auto& [scheme, antennaCount] : hops)
    {
        results.Add(MeasureSchemeCost(scheme, antennaCount));
    }
    results.Finish({{"operations", "real operations", "", true},
                    {"memory_bytes", "memory (bytes)", "", true},
                    {"time_us", "time (µs)", "", true}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
