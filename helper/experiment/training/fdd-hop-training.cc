// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-hop-training.h"

#include "ns3/fdd-codebook.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"

#include <numeric>

namespace ns3::fddmimo
{

namespace
{

using Weights = Eigen::Map<FloatMatrix>;

/// Factor applied to the scores before the softmax, so that its output is one-hot.
constexpr float SOFTMAX_INVERSE_TEMPERATURE = 0x1p17F;

Weights
GetLayerWeights(Network& network, size_t layerIndex)
{
    const Layer& layer = network.GetLayers()[layerIndex];
    return {network.parameters.data() + layer.parameterOffset, layer.outputCount, layer.inputCount};
}

/// @return The bits of each code as +-1, one column per code.
FloatMatrix
MakeCodeTable(uint32_t bits)
{
    return FloatMatrix::NullaryExpr(bits, Index{1} << bits, [](Index bit, Index code) {
        return (code >> bit) % 2 == 1 ? 1.0F : -1.0F;
    });
}

std::vector<double>
ComputeKnots(const std::array<double, 2>& snrDb)
{
    std::vector<double> knots(1 + std::lround(std::ceil((snrDb[1] - snrDb[0]) / 7.5)), snrDb[0]);
    for (size_t i = 1; i < knots.size(); ++i)
    {
        knots[i] = std::lerp(snrDb[0],
                             snrDb[1],
                             static_cast<double>(i) / static_cast<double>(knots.size() - 1));
    }
    return knots;
}

HopNetworks
MakeNetworks(const FeedbackContext& context, const FeedbackTraining& training)
{
    const HopShape shape = HopShape::Of(context, training.bits);
    const PilotFeatures features{ComputeKnots(training.snrDb)};
    const Index codeCount = Index{1} << shape.bits;
    RequireInRange("the encoder's number of weights (pilots^2 x 2^bits)",
                   static_cast<double>(features.GetFeatureCount(shape) * codeCount),
                   0,
                   2e7);
    HopNetworks hop{
        shape,
        features,
        false,
        Network(Concatenate(features.GetFeatureCount(shape),
                            " dense:",
                            codeCount,
                            " softmax dense:",
                            shape.bits,
                            " binarise")),
        Network(
            Concatenate(shape.bits, " dense:", codeCount, " softmax dense:", 2 * shape.portCount)),
        ComputeOuterProduct(context.statistics->GetModes().ComputeFactor()),
        training.snrDb};
    GetLayerWeights(hop.encoder, 2) = MakeCodeTable(shape.bits);
    GetLayerWeights(hop.decoder, 0) = 16 * MakeCodeTable(shape.bits).transpose();
    hop.encoder.inputScale.setConstant(SOFTMAX_INVERSE_TEMPERATURE);
    return hop;
}

/// Trains the non-fixed layers: the score layer, and the beams as a layer on one-hot codes.
class HopTrainer
{
  public:
    HopTrainer(const FeedbackContext& context,
               const FeedbackTraining& training,
               const HopNetworks& hop)
        : scoreNetwork(Concatenate(hop.encoder.GetInputCount(), " dense:", 1 << training.bits)),
          beamNetwork(Concatenate(1 << training.bits, " dense:", 2 * hop.shape.portCount)),
          m_context(context),
          m_training(training),
          m_features(hop.features),
          m_gainScale(1 / (context.receiveAntennas * context.statistics->GetModes().values[0]))
    {
    }

    /// Normalise the beams and build their codebook for a step of `shardCount` shards.
    void PrepareStep(size_t shardCount)
    {
        auto weights = GetLayerWeights(beamNetwork, 0);
        weights.colwise().normalize();
        const Index portCount = weights.rows() / 2;
        m_codebook.emplace(weights.topRows(portCount).cast<Complex>() +
                           Complex(0, 1) * weights.bottomRows(portCount).cast<Complex>());
        m_workspaces.resize(shardCount, {ChannelSampler(m_context)});
    }

    /// Compute the gradients of both networks. @return The shard's summed squared score error.
    double ComputeShardGradients(const Optimiser::Shard& shard)
    {
        ShardWorkspace& workspace = m_workspaces[shard.index];
        workspace.channels.resize(shard.sampleCount);
        workspace.inputs.resize(scoreNetwork.GetInputCount(), shard.sampleCount);
        workspace.gains.resize(scoreNetwork.GetOutputCount(), shard.sampleCount);
        for (Index i = 0; i < shard.sampleCount; ++i)
        {
            const double noiseVariance = m_training.DrawNoiseVariance(shard.random);
            workspace.sampler.Draw(shard.random, workspace.channels[i]);
            workspace.sampler.Observe(workspace.channels[i],
                                      noiseVariance,
                                      shard.random,
                                      workspace.pilots);
            m_features.ComputeFeatures(workspace.pilots, noiseVariance, workspace.inputs.col(i));
            const std::vector<Lanes> gains =
                m_codebook->ComputeGains(workspace.channels[i].adjoint());
            workspace.gains.col(i) =
                Eigen::Map<const FloatVector>(gains[0].data(), workspace.gains.rows()) *
                m_gainScale;
            workspace.gains.col(i).array() -=
                workspace.gains.col(i).mean(); // Only gain differences matter
        }
        const FloatMatrix& predictedScores =
            shard.passes[0].RunForward(workspace.inputs, shard.random);

        const auto weights = GetLayerWeights(beamNetwork, 0);
        shard.passes[1].gradient.setZero();
        Weights beamGradients(shard.passes[1].gradient.data(), weights.rows(), weights.cols());
        FloatVector gainGradient(weights.rows());
        workspace.gainSum = 0;
        for (Index i = 0; i < shard.sampleCount; ++i)
        {
            Index code = 0;
            predictedScores.col(i).maxCoeff(&code);
            workspace.gainSum +=
                ComputeGainGradient(workspace.channels[i], weights.col(code), gainGradient);
            beamGradients.col(code) -= gainGradient * m_gainScale;
        }
        workspace.gains = predictedScores - workspace.gains;
        shard.passes[0].RunBackward(workspace.gains);
        return workspace.gains.squaredNorm() / static_cast<double>(workspace.gains.rows());
    }

    /// @return The gain summed over the latest step's samples.
    double GetGainSum() const
    {
        return std::accumulate(
            m_workspaces.begin(),
            m_workspaces.end(),
            0.0,
            [](double sum, const ShardWorkspace& workspace) { return sum + workspace.gainSum; });
    }

    Network scoreNetwork;
    Network beamNetwork;

  private:
    struct ShardWorkspace
    {
        ChannelSampler sampler;
        std::vector<ComplexMatrix> channels{};
        ComplexMatrix pilots{};
        FloatMatrix inputs{};
        FloatMatrix gains{};
        double gainSum{0};
    };

    const FeedbackContext& m_context;
    const FeedbackTraining& m_training;
    PilotFeatures m_features;
    double m_gainScale; ///< Factor that normalises the gains to about 1
    std::optional<Codebook> m_codebook;
    std::vector<ShardWorkspace> m_workspaces;
};

} // namespace

void
FeedbackTraining::Check(uint32_t maxBits) const
{
    RequireInRange("the networks' number of bits (Bits)", bits, 1, maxBits);
    RequireInRange("the minimum training SNR", snrDb[0], -100, 100, " dB");
    RequireInRange("the maximum training SNR", snrDb[1], snrDb[0], 100, " dB");
}

double
FeedbackTraining::DrawNoiseVariance(Random& random) const
{
    return FromDb(-std::lerp(snrDb[0], snrDb[1], random.Uniform()));
}

double
ComputeGainGradient(const ComplexMatrix& channel,
                    const Eigen::Ref<const FloatVector>& output,
                    Eigen::Ref<FloatVector> gradient)
{
    // d|H c|^2 / d(output) = 2 (H^H H c - |H c|^2 c) / |output|
    thread_local ComplexVector beam;
    thread_local ComplexVector effectiveChannel;
    const double norm = ConvertToBeam(output, beam);
    effectiveChannel = channel.lazyProduct(beam);
    const double gain = effectiveChannel.squaredNorm();
    beam = (channel.adjoint().lazyProduct(effectiveChannel) - gain * beam) * (2 / norm);
    gradient << beam.real().cast<float>(), beam.imag().cast<float>();
    return gain;
}

HopNetworks
TrainHop(const FeedbackContext& context,
         const FeedbackTraining& training,
         const HopNetworks* initialNetworks)
{
    training.Check(MOST_SCORED_BITS);
    HopNetworks hop = MakeNetworks(context, training);
    HopTrainer trainer(context, training, hop);
    if (initialNetworks)
    {
        Require(initialNetworks->encoder.GetArchitecture() == hop.encoder.GetArchitecture() &&
                    initialNetworks->decoder.GetArchitecture() == hop.decoder.GetArchitecture(),
                "training can start only from networks of the same recipe and width of SNR range: "
                "the initial architecture is '",
                initialNetworks->encoder.GetArchitecture(),
                "', not '",
                hop.encoder.GetArchitecture(),
                "'");
        HopNetworks initialCopy = *initialNetworks;
        GetLayerWeights(trainer.scoreNetwork, 0) = GetLayerWeights(initialCopy.encoder, 0);
        GetLayerWeights(trainer.beamNetwork, 0) = GetLayerWeights(initialCopy.decoder, 2);
    }
    else
    {
        Random random(training.seed);
        const ComplexMatrix factor = context.statistics->GetModes().ComputeFactor();
        const ComplexMatrix initialBeams = ComputeProduct(
            factor,
            GaussianMatrix(random, factor.cols(), trainer.beamNetwork.GetInputCount()));
        GetLayerWeights(trainer.beamNetwork, 0) << initialBeams.real().cast<float>(),
            initialBeams.imag().cast<float>();
    }

    const uint32_t iterationCount =
        training.iterations > 0 ? training.iterations : DEFAULT_FEEDBACK_ITERATIONS;
    const OptimiserSettings settings{.batchSize = training.batchSize > 0 ? training.batchSize : 512,
                                     .learningRate = 0.02,
                                     .beta2 = 0.99};
    Optimiser optimiser({&trainer.scoreNetwork, &trainer.beamNetwork},
                        settings,
                        DeriveSeed(training.seed, 1),
                        training.threadCount);
    for (uint32_t step = 0; step < iterationCount; ++step)
    {
        trainer.PrepareStep(optimiser.GetShardCount());
        const double loss =
            optimiser.RunStep(1.0 * step / iterationCount, [&](const Optimiser::Shard& shard) {
                return trainer.ComputeShardGradients(shard);
            });
        trainer.scoreNetwork.parameters.tail(trainer.scoreNetwork.GetOutputCount())
            .setZero(); // The inputs include a constant 1, so no bias is needed
        trainer.beamNetwork.parameters.tail(trainer.beamNetwork.GetOutputCount()).setZero();
        if (training.observe)
        {
            training.observe(step + 1,
                             iterationCount,
                             loss,
                             trainer.GetGainSum() / settings.batchSize);
        }
    }
    GetLayerWeights(hop.encoder, 0) = GetLayerWeights(trainer.scoreNetwork, 0);
    GetLayerWeights(hop.decoder, 2) =
        GetLayerWeights(trainer.beamNetwork, 0).colwise().normalized();
    return hop;
}

} // namespace ns3::fddmimo
