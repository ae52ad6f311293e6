// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-chain-training.h"

#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random.h"

namespace ns3::fddmimo
{

namespace
{

HopNetworks
MakeNetworks(const FeedbackContext& context,
             const FeedbackTraining& training,
             bool isChained,
             Random& random)
{
    const HopShape shape = HopShape::Of(context, training.bits);
    const auto describeHiddenLayers = [&](std::initializer_list<uint32_t> widths) {
        std::string layers;
        for (const uint32_t width : widths)
        {
            layers += Concatenate(" dense:", width * shape.portCount, " batchnorm relu");
        }
        return layers;
    };
    HopNetworks hop{
        shape,
        {},
        isChained,
        Network(Concatenate(PilotFeatures().GetFeatureCount(shape) + (isChained ? shape.bits : 0),
                            describeHiddenLayers({50, 30, 20}),
                            " dense:",
                            shape.bits,
                            " tanh binarise")),
        Network(Concatenate(shape.bits,
                            describeHiddenLayers({20, 30, 50}),
                            " dense:",
                            2 * shape.portCount)),
        ComputeOuterProduct(context.statistics->GetModes().ComputeFactor()),
        training.snrDb};
    hop.encoder.InitialiseWeights(random);
    hop.decoder.InitialiseWeights(random);
    return hop;
}

/// The working memory of one hop in one shard.
struct HopWorkspace
{
    ChannelSampler sampler;
    ComplexMatrix channel{};
    ComplexMatrix pilots{};
    std::vector<ComplexMatrix> channels{};
    FloatMatrix inputs{};
    FloatMatrix outputGradients{}; ///< Gradient of the gain with respect to the decoder outputs
    FloatVector gains{};
    FloatMatrix bitGradients{};
    FloatMatrix inputGradients{};
};

/// Run the encoder and decoder of one hop on new samples. @return The encoder's output bits.
const FloatMatrix&
RunForwardPass(const HopNetworks& hop,
               const FloatVector& noiseVariances,
               const FloatMatrix* downstreamBits,
               std::span<TrainingPass> passes,
               Random& random,
               HopWorkspace& workspace)
{
    const Index sampleCount = noiseVariances.size();
    workspace.channels.resize(sampleCount);
    workspace.inputs.resize(hop.encoder.GetInputCount(), sampleCount);
    for (Index i = 0; i < sampleCount; ++i)
    {
        workspace.sampler.Draw(random, workspace.channels[i]);
        workspace.sampler.Observe(workspace.channels[i],
                                  noiseVariances[i],
                                  random,
                                  workspace.pilots);
        hop.features.ComputeFeatures(workspace.pilots, noiseVariances[i], workspace.inputs.col(i));
    }
    if (downstreamBits)
    {
        workspace.inputs.bottomRows(downstreamBits->rows()) = *downstreamBits;
    }
    const FloatMatrix& bits = passes[0].RunForward(workspace.inputs, random);
    const FloatMatrix& outputs = passes[1].RunForward(bits, random);
    workspace.outputGradients.resizeLike(outputs);
    workspace.gains.resize(sampleCount);
    for (Index i = 0; i < sampleCount; ++i)
    {
        workspace.gains[i] =
            static_cast<float>(ComputeGainGradient(workspace.channels[i],
                                                   outputs.col(i),
                                                   workspace.outputGradients.col(i)));
    }
    return bits;
}

/**
 * Compute the gradients of `shard`.
 *
 * @return The loss: the negative product of the hops' gains, summed over the shard.
 */
double
ComputeShardGradients(const std::vector<HopNetworks>& hops,
                      const FeedbackTraining& training,
                      const Optimiser::Shard& shard,
                      std::vector<HopWorkspace>& workspaces)
{
    const FloatVector noiseVariances = FloatVector::NullaryExpr(shard.sampleCount, [&] {
        return static_cast<float>(training.DrawNoiseVariance(shard.random));
    });
    const FloatMatrix* downstreamBits = nullptr;
    for (size_t hopIndex = hops.size(); hopIndex-- > 0;)
    {
        downstreamBits = &RunForwardPass(hops[hopIndex],
                                         noiseVariances,
                                         downstreamBits,
                                         shard.passes.subspan(2 * hopIndex, 2),
                                         shard.random,
                                         workspaces[hopIndex]);
    }
    const bool isChain = hops.size() == 2;
    for (size_t hopIndex = 0; hopIndex < hops.size(); ++hopIndex)
    {
        HopWorkspace& workspace = workspaces[hopIndex];
        if (isChain)
        {
            workspace.outputGradients =
                workspace.outputGradients * workspaces[1 - hopIndex].gains.asDiagonal();
        }
        workspace.outputGradients = -workspace.outputGradients;
        shard.passes[2 * hopIndex + 1].RunBackward(workspace.outputGradients,
                                                   &workspace.bitGradients);
        if (hopIndex > 0)
        {
            workspace.bitGradients +=
                workspaces[0].inputGradients.bottomRows(workspace.bitGradients.rows());
        }
        shard.passes[2 * hopIndex].RunBackward(workspace.bitGradients,
                                               hops[hopIndex].isChained ? &workspace.inputGradients
                                                                        : nullptr);
    }
    return -(isChain ? workspaces[0].gains.dot(workspaces[1].gains) : workspaces[0].gains.sum());
}

} // namespace

std::vector<HopNetworks>
TrainPaperFeedback(std::span<const FeedbackContext> contexts,
                   const FeedbackTraining& training,
                   std::span<const HopNetworks> initialNetworks)
{
    training.Check(64);
    RequireInRange("the number of hops", static_cast<double>(contexts.size()), 1, 2);
    Random random(training.seed);
    std::vector<HopNetworks> hops;
    std::vector<HopWorkspace> shardWorkspaces;
    for (const FeedbackContext& context : contexts)
    {
        hops.push_back(MakeNetworks(context, training, hops.size() + 1 < contexts.size(), random));
        shardWorkspaces.push_back({ChannelSampler(context)});
    }
    std::vector<Network*> networks;
    for (size_t hopIndex = 0; hopIndex < hops.size(); ++hopIndex)
    {
        if (hopIndex < initialNetworks.size())
        {
            Require(initialNetworks[hopIndex].encoder.GetArchitecture() ==
                        hops[hopIndex].encoder.GetArchitecture(),
                    "training can start only from networks of the same recipe and objective: the "
                    "initial architecture is '",
                    initialNetworks[hopIndex].encoder.GetArchitecture(),
                    "', not '",
                    hops[hopIndex].encoder.GetArchitecture(),
                    "'");
            hops[hopIndex].encoder = initialNetworks[hopIndex].encoder;
            hops[hopIndex].decoder = initialNetworks[hopIndex].decoder;
        }
        networks.insert(networks.end(), {&hops[hopIndex].encoder, &hops[hopIndex].decoder});
    }

    const uint32_t iterationCount = training.iterations > 0 ? training.iterations : 10000;
    const OptimiserSettings settings{.batchSize =
                                         training.batchSize > 0 ? training.batchSize : 2000,
                                     .learningRate = 3e-3};
    Optimiser optimiser(networks, settings, random.Bits(), training.threadCount);
    std::vector<std::vector<HopWorkspace>> allWorkspaces(optimiser.GetShardCount(),
                                                         shardWorkspaces);
    for (uint32_t step = 0; step < iterationCount; ++step)
    {
        const double loss =
            optimiser.RunStep(1.0 * step / iterationCount, [&](const Optimiser::Shard& shard) {
                return ComputeShardGradients(hops, training, shard, allWorkspaces[shard.index]);
            });
        double gainSum = 0;
        for (const auto& shard : allWorkspaces)
        {
            gainSum += (shard.front().gains.sum() + shard.back().gains.sum()) / 2;
        }
        if (training.observe)
        {
            training.observe(step + 1, iterationCount, loss, gainSum / settings.batchSize);
        }
    }
    return hops;
}

} // namespace ns3::fddmimo
