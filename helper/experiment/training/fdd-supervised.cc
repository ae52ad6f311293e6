// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-supervised.h"

#include "ns3/fdd-parallel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"

#include <chrono>
#include <numeric>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

double
CountCorrect(const FloatView& outputs, const FloatView& targets)
{
    double correctCount = 0;
    for (Index sample = 0; sample < outputs.cols(); ++sample)
    {
        Index predictedIndex = 0;
        outputs.col(sample).maxCoeff(&predictedIndex);
        correctCount += targets(predictedIndex, sample) == targets.col(sample).maxCoeff() ? 1 : 0;
    }
    return correctCount;
}

void
CheckSampleShapes(const Network& network, const LabelledSet& samples)
{
    Require(samples.inputs.cols() > 0 && samples.inputs.cols() == samples.targets.cols() &&
                samples.targets.rows() == network.GetOutputCount(),
            "there are ",
            samples.inputs.cols(),
            " inputs and ",
            samples.targets.cols(),
            " targets of ",
            samples.targets.rows(),
            " entries, but the counts must be equal and positive, and each target must have ",
            network.GetOutputCount(),
            " entries");
}

/// The working memory of one shard.
struct ShardWorkspace
{
    FloatMatrix inputs;
    FloatMatrix targets;
    FloatMatrix gradient;
    double correctCount{0};
};

} // namespace

Score
EvaluateNetwork(const Network& network,
                const LabelledSet& samples,
                LossFunction loss,
                uint32_t threadCount)
{
    constexpr Index CHUNK_SIZE = 256;
    CheckSampleShapes(network, samples);
    const Index totalSampleCount = samples.inputs.cols();
    std::vector<Score> chunkScores((totalSampleCount + CHUNK_SIZE - 1) / CHUNK_SIZE);
    std::vector<std::pair<Inference, FloatMatrix>> workspaces(ResolveThreadCount(threadCount));
    ParallelFor(chunkScores.size(), threadCount, [&](size_t chunkIndex, uint32_t worker) {
        const Index firstSampleIndex = static_cast<Index>(chunkIndex) * CHUNK_SIZE;
        const Index sampleCount = std::min(CHUNK_SIZE, totalSampleCount - firstSampleIndex);
        const FloatView outputs =
            workspaces[worker].first.Run(network,
                                         samples.inputs.middleCols(firstSampleIndex, sampleCount));
        const FloatView targets = samples.targets.middleCols(firstSampleIndex, sampleCount);
        chunkScores[chunkIndex] = {loss(outputs, targets, workspaces[worker].second),
                                   CountCorrect(outputs, targets)};
    });
    Score score;
    for (const Score& chunkScore : chunkScores)
    {
        score.loss += chunkScore.loss / static_cast<double>(totalSampleCount);
        score.accuracy += chunkScore.accuracy / static_cast<double>(totalSampleCount);
    }
    return score;
}

void
TrainNetwork(Network& network,
             const LabelledSet& training,
             const LabelledSet& validation,
             const Recipe& recipe,
             const TrainingRun& run)
{
    CheckSampleShapes(network, training);
    CheckSampleShapes(network, validation);
    Require(recipe.epochs > 0, "Recipe::epochs is 0, but must be at least 1");
    Require(recipe.validationPeriodEpochs > 0,
            "Recipe::validationPeriodEpochs is 0, but must be at least 1");
    OptimiserSettings settings = recipe.optimiser;
    settings.batchSize = std::min<Index>(settings.batchSize, training.inputs.cols());
    Optimiser optimiser({&network}, settings, DeriveSeed(run.seed, 0), run.threadCount);
    const size_t batchCount = training.inputs.cols() / settings.batchSize;
    std::vector<Index> sampleOrder(training.inputs.cols());
    std::ranges::iota(sampleOrder, 0);
    Random random(DeriveSeed(run.seed, 1));

    std::vector<ShardWorkspace> workspaces(optimiser.GetShardCount());
    uint64_t stepCount = 0;
    const auto computeShardLoss = [&](const Optimiser::Shard& shard) {
        ShardWorkspace& workspace = workspaces[shard.index];
        workspace.inputs.resize(training.inputs.rows(), shard.sampleCount);
        workspace.targets.resize(training.targets.rows(), shard.sampleCount);
        for (Index i = 0; i < shard.sampleCount; ++i)
        {
            const Index sample = sampleOrder[stepCount % batchCount * settings.batchSize +
                                             shard.firstSampleIndex + i];
            workspace.inputs.col(i) = training.inputs.col(sample);
            workspace.targets.col(i) = training.targets.col(sample);
        }
        const FloatMatrix& outputs = shard.passes[0].RunForward(workspace.inputs, shard.random);
        const double loss = recipe.loss(outputs, workspace.targets, workspace.gradient);
        workspace.correctCount += CountCorrect(outputs, workspace.targets);
        shard.passes[0].RunBackward(workspace.gradient);
        return loss;
    };

    Network bestNetwork = network;
    double bestLoss = std::numeric_limits<double>::infinity();
    const uint64_t maxStepCount = batchCount * recipe.epochs;
    const uint64_t validationPeriodSteps = recipe.validateSteps > 0
                                               ? recipe.validateSteps
                                               : batchCount * recipe.validationPeriodEpochs;
    EpochReport report{};
    for (uint32_t nonImprovingCount = 0;
         stepCount < maxStepCount &&
         (recipe.maxValidationsWithoutImprovement == 0 ||
          nonImprovingCount < recipe.maxValidationsWithoutImprovement) &&
         report.validation.accuracy < recipe.enoughAccuracy;)
    {
        const auto startTime = std::chrono::steady_clock::now();
        const uint64_t periodStepCount = std::min(validationPeriodSteps, maxStepCount - stepCount);
        report.training = {};
        for (const uint64_t endStep = stepCount + periodStepCount; stepCount < endStep; ++stepCount)
        {
            for (uint32_t i = 1; stepCount % batchCount == 0 && i < sampleOrder.size(); ++i)
            {
                std::swap(sampleOrder[i], sampleOrder[random.Below(i + 1)]);
            }
            report.training.loss += optimiser.RunStep(static_cast<double>(stepCount) /
                                                          static_cast<double>(maxStepCount),
                                                      computeShardLoss) /
                                    static_cast<double>(periodStepCount);
        }
        for (ShardWorkspace& shard : workspaces)
        {
            report.training.accuracy += std::exchange(shard.correctCount, 0) /
                                        static_cast<double>(periodStepCount * settings.batchSize);
        }
        report.epoch = static_cast<double>(stepCount) / static_cast<double>(batchCount);
        report.steps = stepCount;
        report.seconds +=
            std::chrono::duration<double>(std::chrono::steady_clock::now() - startTime).count();
        report.validation = EvaluateNetwork(network, validation, recipe.loss, run.threadCount);
        nonImprovingCount = report.validation.loss < bestLoss ? 0 : nonImprovingCount + 1;
        if (nonImprovingCount == 0)
        {
            bestNetwork = network;
            bestLoss = report.validation.loss;
        }
        if (run.onValidation)
        {
            run.onValidation(report);
        }
    }
    network = bestNetwork;
}

} // namespace ns3::fddmimo
