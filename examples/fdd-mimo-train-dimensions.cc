// SPDX-License-Identifier: GPL-2.0-only

// Labels cells and trains the networks that select the outer precoder's dimensions.

#include "ns3/fdd-neural-selector.h"
#include "ns3/fdd-npy.h"
#include "ns3/fdd-paper-selector.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-progress.h"
#include "ns3/fdd-random-cells.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-results.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <iostream>
#include <utility>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/**
 * @return The samples of the shard files in `pathList`, concatenated in sample order. The shards
 *     must not overlap.
 */
FloatMatrix
LoadShards(const std::string& pathList)
{
    std::vector<std::string> paths;
    boost::split(paths, pathList, boost::is_any_of(","));
    std::map<float, FloatMatrix> shards;
    Index sampleCount = 0;
    for (std::string& path : paths)
    {
        boost::trim(path);
        FloatMatrix shard = LoadNpy(path, PaperSample::SIZE);
        Require(shard.cols() > 0, "'", path, "' has no samples");
        sampleCount += shard.cols();
        const float firstSampleIndex = shard(PaperSample::NUMBER, 0);
        Require(shards.emplace(firstSampleIndex, std::move(shard)).second,
                "'",
                path,
                "' starts at the same sample as another file of --data");
    }
    FloatMatrix samples(PaperSample::SIZE, sampleCount);
    Index nextColumn = 0;
    for (auto& [firstSampleIndex, shard] : shards)
    {
        Require(nextColumn == 0 || firstSampleIndex > samples(PaperSample::NUMBER, nextColumn - 1),
                "the files of --data overlap at sample ",
                firstSampleIndex);
        samples.middleCols(nextColumn, shard.cols()) = shard;
        nextColumn += shard.cols();
        shard.resize(0, 0);
    }
    return samples;
}

FloatMatrix
LabelPaperShard(const Point& point, uint64_t seed, uint32_t threadCount, Progress& progress)
{
    const std::string shardText = point.GetText("shard");
    const size_t slashIndex = shardText.find('/');
    Require(slashIndex != std::string::npos,
            "--shard is '",
            shardText,
            "', but must be I/N, such as 2/8");
    const uint64_t sampleCount = point.GetCount("samples", 1, 4e6);
    const uint64_t shardCount = ParseCount("N of --shard=I/N",
                                           shardText.substr(slashIndex + 1),
                                           static_cast<double>(sampleCount));
    const uint64_t shardIndex = ParseCount("I of --shard=I/N",
                                           shardText.substr(0, slashIndex),
                                           static_cast<double>(shardCount));
    Require(shardIndex > 0,
            "--shard is '",
            shardText,
            "', but the shard index I must be at least 1");
    const uint64_t firstSampleIndex = sampleCount * (shardIndex - 1) / shardCount;
    return LabelPaperCells({.first = firstSampleIndex,
                            .samples = sampleCount * shardIndex / shardCount - firstSampleIndex,
                            .draws = static_cast<uint32_t>(point.GetCount("draws", 1, 1e8)),
                            .seed = seed,
                            .threads = threadCount,
                            .progress = [&](double fraction) { progress.Update(fraction); }});
}

void
AddFlags(Flags& flags)
{
    flags.Add("network",
              "Selector to train: neural-paper (three networks for the paper's cell) or neural "
              "(one network for any cell)",
              "neural-paper");
    flags.AddNumber("samples", "Number of labelled samples", "400000");
    flags.AddFile("output", "Output weight file", FileUse::WRITE_EACH);
    flags.Add("precision", "Precision of the stored weights: float32 or float16", "float32");
    flags.AddNumber("epochs", "Maximum number of training epochs; overrides the recipe");
    flags.AddNumber(
        "validate-steps",
        "Validation interval, in training steps; 0 uses the recipe's interval in epochs",
        "0");
    flags.AddNumber("stop-at", "Validation accuracy at which training stops, 0.01 to 1");
    flags.AddNumber("threads",
                    "Number of threads, or 0 for all cores; does not affect the results",
                    "0");
    flags.Add("recipe",
              "Training recipe: default, or paper (Section 5.2.4); neural-paper only",
              "default");
    flags.AddNumber("draws", "Number of channel draws per label; neural-paper only", "2048");
    flags.AddFile("export",
                  "Output .npy file for the labelled samples; training then runs only if --output "
                  "is set; neural-paper only",
                  FileUse::WRITE_EACH);
    flags.Add("shard",
              "Shard of the samples to label, as I/N (shard I of N); neural-paper only",
              "1/1");
    flags.AddFile(
        "data",
        "Comma-separated list of .npy files with labelled samples to train on; neural-paper only",
        FileUse::READ);
    Results::AddFlags(flags);
}

/// @return The training recipe of `point`, after validating its numeric flags.
Recipe
ReadRecipe(const Point& point, bool isPaperCell)
{
    point.GetCount("samples", 1, isPaperCell ? 4e6 : 2e7);
    point.GetCount("draws", 1, 1e8);
    point.GetCount("threads", 0, 1024);
    for (const char* flag : {"recipe", "draws", "export", "shard", "data"})
    {
        Require(isPaperCell || !point.IsGiven(flag), "--", flag, " needs --network=neural-paper");
    }
    Recipe recipe = !isPaperCell ? RATE_RECIPE
                    : point.GetWord("recipe", {"default", "paper"}) == "paper"
                        ? PAPER_DIMENSION_RECIPE
                        : DEFAULT_DIMENSION_RECIPE;
    recipe.epochs = point.IsGiven("epochs") ? point.GetCount("epochs", 1, 1e6) : recipe.epochs;
    recipe.validateSteps = point.GetCount("validate-steps", 0, 1e9);
    if (point.IsGiven("stop-at"))
    {
        recipe.enoughAccuracy = point.GetNumber("stop-at");
        RequireInRange("--stop-at", recipe.enoughAccuracy, 0.01, 1);
    }
    return recipe;
}

/// Label samples and train for one point. @return False if the samples were only exported.
bool
TrainSelector(const Point& point, bool isPaperCell, const std::string& command, Results& results)
{
    const Recipe recipe = ReadRecipe(point, isPaperCell);
    const auto precision = point.GetWord("precision", {"float32", "float16"}) == "float16"
                               ? Precision::FLOAT16
                               : Precision::FLOAT32;
    const auto threadCount = static_cast<uint32_t>(point.GetCount("threads", 0, 1024));

    SeedSource seeds;
    seeds.AssignStreams(0);
    const uint64_t dataSeed = seeds.Next();
    Progress labellingProgress("labelling", 1);
    const FloatMatrix samples =
        !isPaperCell
            ? LabelRandomCells(point.GetCount("samples", 1, 2e7),
                               dataSeed,
                               threadCount,
                               [&](double fraction) { labellingProgress.Update(fraction); })
        : point.IsGiven("data") ? LoadShards(point.GetText("data"))
                                : LabelPaperShard(point, dataSeed, threadCount, labellingProgress);
    std::cerr << samples.cols() << " samples after " << std::lround(labellingProgress.GetSeconds())
              << " s\n";
    if (point.IsGiven("export"))
    {
        SaveNpy(point.GetText("export"), samples);
        if (!point.IsGiven("output"))
        {
            return false;
        }
    }

    Progress trainingProgress("training", isPaperCell ? PaperCell::GROUPS : 1);
    uint32_t groupIndex = 0;
    double previousEpoch = 0;
    const auto recordEpoch = [&](const EpochReport& report) {
        if (std::exchange(previousEpoch, report.epoch) >= report.epoch)
        {
            ++groupIndex;
            trainingProgress.Advance();
        }
        trainingProgress.Update(report.epoch / recipe.epochs);
        const auto getAccuracy = [&](const Score& score) {
            return isPaperCell ? std::optional(score.accuracy) : std::nullopt;
        };
        results.Add(point.Label(
            ResultRow()
                .SettingWord("network",
                             isPaperCell ? Concatenate("group ", groupIndex + 1) : "neural")
                .Setting("epoch", report.epoch)
                .Result("steps", static_cast<double>(report.steps))
                .Result("seconds", report.seconds, "s")
                .Result("training_loss", report.training.loss)
                .Result("validation_loss", report.validation.loss)
                .Result("training_accuracy", getAccuracy(report.training))
                .Result("validation_accuracy", getAccuracy(report.validation))));
    };
    const WeightFile file = (isPaperCell ? TrainPaperSelector : TrainNeuralSelector)(
        samples,
        recipe,
        {seeds.Next(), threadCount, recordEpoch},
        command);
    const std::string outputPath =
        point.IsGiven("output") ? point.GetText("output") : FreshName("dimensions", ".safetensors");
    file.Save(outputPath, precision);
    std::cerr << "wrote " << outputPath << "\n";

    return true;
}

void
RunSweep(int argc, char** argv)
{
    Flags flags(__FILE__,
                "Labels cells and trains the networks of a dimension selector. --plot reproduces "
                "the paper's Figure 5.");
    AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);
    const bool isPaperCell =
        points[0].GetWord("network", {"neural-paper", "neural"}) == "neural-paper";
    for (const Point& point : points)
    {
        ReadRecipe(point, isPaperCell);
    }
    Results results(points[0]);
    bool hasTrained = false;
    for (const Point& point : points)
    {
        hasTrained =
            TrainSelector(point,
                          isPaperCell,
                          flags.GetCommand(point, {"output", "export", "csv", "plot", "threads"}),
                          results);
    }
    if (!hasTrained)
    {
        return;
    }
    std::vector<Panel> panels{{"training_loss", "training loss"},
                              {"validation_loss", "validation loss"}};
    if (isPaperCell)
    {
        panels.insert(panels.end(),
                      {{"training_accuracy", "training accuracy"},
                       {"validation_accuracy", "validation accuracy"}});
    }
    results.Finish(panels);
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
