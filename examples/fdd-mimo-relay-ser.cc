// SPDX-License-Identifier: GPL-2.0-only

// The symbol error rate of a two-hop relay link with limited feedback, in the relay paper's model.

#include "ns3/fdd-attribute-usage.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-relay-flags.h"
#include "ns3/fdd-relay-ser.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-ser-estimate.h"
#include "ns3/fdd-units.h"
#include "ns3/rng-seed-manager.h"

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// One point of the sweep.
struct Experiment
{
    explicit Experiment(const Point& point)
        : feedback(ReadFeedback(point))
    {
        RelayFlags relayFlags(point);
        relayFlags.bits = feedback.GetBits().value_or(relayFlags.bits);
        const std::string mode = point.GetWord("mode", {"af", "df", "direct"});
        const double snrDb = point.GetNumber("snr");
        const double speedKmh = point.GetNumber("speed");
        const double delaySeconds = point.GetTime("delay").GetSeconds();
        const double frequency = point.GetNumber("frequency");
        RequireInRange("--snr", snrDb, -100, 100, " dB");
        RequireInRange("--speed", speedKmh, 0, 2000, " km/h");
        RequireInRange("--frequency", frequency, 1e6, 1e12, " Hz");
        const std::vector<std::string> modulations{"qpsk", "16qam", "64qam", "256qam"};
        const auto modulationIndex =
            std::ranges::find(modulations, point.GetWord("modulation", modulations)) -
            modulations.begin();
        model = {.antennas = relayFlags.antennas,
                 .correlation = MakeCorrelation(relayFlags.correlation, relayFlags.phaseDeg),
                 .pilots = relayFlags.pilots,
                 .snr = FromDb(snrDb),
                 .mode = mode == "af"   ? RelayMode::AMPLIFY
                         : mode == "df" ? RelayMode::DECODE
                                        : RelayMode::DIRECT,
                 .gain = point.GetWord("gain", {"variable", "fixed"}) == "fixed"
                             ? RelayGain::FIXED
                             : RelayGain::VARIABLE,
                 .modulation = static_cast<Modulation>(2 * modulationIndex + 2),
                 .directShare = point.IsGiven("direct") ? FromDb(point.GetNumber("direct")) : 0,
                 .referenceSymbols = static_cast<uint32_t>(point.GetCount("references", 0, 1e6)),
                 .ageing = {ClarkeCorrelation(speedKmh * KMH * delaySeconds, frequency),
                            ClarkeCorrelation(2 * speedKmh * KMH * delaySeconds, frequency)}};

        relayFlags.Describe(row.SettingWord("feedback", feedback.name).SettingWord("mode", mode));
        row.Setting("snr_db", snrDb, "dB")
            .Setting("speed_kmh", speedKmh, "km/h")
            .Setting("delay_ms", delaySeconds * 1e3, "ms")
            .Setting("run", static_cast<double>(RngSeedManager::GetRun()));
        row = point.Label(row);
        run = {.draws = point.GetCount("draws", 2, 1e10),
               .symbols = static_cast<uint32_t>(point.GetCount("symbols", 1, 1e7)),
               .threads = static_cast<uint32_t>(point.GetCount("threads", 0, 1024))};
    }

    NamedScheme feedback;
    RelayLinkModel model;
    SymbolRun run;
    ResultRow row;
};

void
AddFlags(Flags& flags)
{
    RelayFlags::AddTo(flags);
    flags.AddSweep("feedback",
                   std::string("CSI feedback scheme: ") + FEEDBACK_HELP,
                   "grassmannian,neural,lloyd,perfect");
    flags.AddSweep("snr",
                   "SNR of each hop before array gain, for pilots and data, in dB",
                   "0,2,4,6");
    flags.AddSweep(
        "mode",
        "Relay mode: af (amplify and forward), df (decode and forward) or direct (no relay)",
        "af");
    flags.Add("gain", "Gain mode of an amplify-and-forward relay: variable or fixed", "variable");
    flags.AddNumber("direct",
                    "SNR of an additional direct path relative to that of a hop, in dB; default: "
                    "no direct path, or 0 with --mode=direct",
                    "",
                    "db");
    flags.AddNumber("references",
                    "Number of reference symbols from which a receiver estimates its combiner; 0 "
                    "for ideal estimation of the effective channel",
                    "0");
    flags.Add("modulation", "Modulation: qpsk, 16qam, 64qam or 256qam", "qpsk");
    flags.Follow("modulation", "ns3::fddmimo::Medium::ProbeModulation");
    flags.Follow("mode", "ns3::fddmimo::RelayStation::Mode");
    flags.Follow("gain", "ns3::fddmimo::RelayStation::Gain");
    flags.Follow("references", "ns3::fddmimo::Medium::ReferenceSymbols");
    flags.AddSweep("speed", "Speed of the source and the destination, in km/h", "0");
    flags.AddSweep("delay", "CSI feedback delay of each hop", "5ms");
    flags.Follow("delay", "ns3::fddmimo::ReportSettings::Delay");
    flags.AddNumber("frequency", "Carrier frequency, in Hz", "2e9", "hz");
    flags.Follow("frequency", "ns3::fddmimo::Medium::Frequency");
    flags.AddNumber("draws", "Number of Monte Carlo channel draws per row", "100000");
    flags.AddNumber("symbols", "Number of symbols transmitted per channel draw", "100");
    flags.AddNumber("threads",
                    "Number of threads, or 0 for all cores; does not affect the results",
                    "0");
    flags.Add("figure",
              "Figure of the paper to reproduce: 2 or 3; sets the defaults of other flags");
    flags.AddPreset(
        "figure",
        "2",
        {{"antennas", "2,3,4,8"}, {"snr", "-6,-4,-2,0,2,4,6,8,10"}, {"draws", "40000"}});
    flags.AddPreset(
        "figure",
        "3",
        {{"correlation", "0.3,0.6,0.9"}, {"snr", "-4,-2,0,2,4,6,8"}, {"draws", "40000"}});
    Results::AddFlags(flags);
}

void
RunSweep(int argc, char** argv)
{
    Flags flags(
        __FILE__,
        "Estimates the symbol error rate of a half-duplex relay link by Monte Carlo simulation.");
    AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    const Point& firstPoint = points[0];
    std::vector<Experiment> experiments(points.begin(), points.end());
    std::vector<NamedScheme> schemes;
    for (const Experiment& experiment : experiments)
    {
        schemes.push_back(experiment.feedback);
    }
    RequireWeightsUsed(firstPoint, schemes);
    RequireBitsUsed(firstPoint, schemes);
    const auto usesAmplifyAndForward = [](const Experiment& experiment) {
        return experiment.model.mode == RelayMode::AMPLIFY;
    };
    Require(!firstPoint.IsGiven("gain") || std::ranges::any_of(experiments, usesAmplifyAndForward),
            "--gain has no effect, because no row has --mode=af; remove it");
    Results results(firstPoint);

    // Every row uses the same channel draws.
    SeedSource seeds;
    seeds.AssignStreams(0);
    const uint64_t seed = seeds.Next();
    for (size_t row = 0; row < experiments.size(); ++row)
    {
        // Two draws suffice to detect any invalid setting of the row.
        SimulateRelay(experiments[row].model,
                      *experiments[row].feedback.Create()->GetObject<FeedbackScheme>(),
                      {.draws = 2, .symbols = 1});
    }
    RequireAttributesUsed();
    Progress progress("fdd-mimo-relay-ser", static_cast<double>(points.size()));
    for (auto& [feedback, model, run, row] : experiments)
    {
        run.seed = seed;
        run.progress = [&](double fraction) { progress.Update(fraction); };
        const RelaySer result =
            SimulateRelay(model, *feedback.Create()->GetObject<FeedbackScheme>(), run);
        results.Add(row.ResultWithInterval("ser", "ser_ci", result.ser)
                        .AddIntervalBounds("ser", ToLogScaleInterval(result.ser))
                        .Result("ser_theory", result.theory)
                        .Result("gain_db", ToDb(result.gain), "dB"));
        if (std::isinf(result.ser.halfWidth))
        {
            results.AddNote("A missing confidence interval means that too few draws have errors; "
                            "increase --draws.");
        }
        progress.Advance();
    }
    const std::string splitColumn = !firstPoint.IsGiven("figure") ? ""
                                    : firstPoint.GetWord("figure", {"2", "3"}) == "2"
                                        ? "antennas"
                                        : "correlation";
    results.Finish({{"ser", "symbol error rate", "ser_ci", true, splitColumn}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
