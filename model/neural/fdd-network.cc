// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network.h"

#include "fdd-layers.h"

#include "ns3/fdd-parse.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

namespace ns3::fddmimo
{

namespace
{
constexpr double MAX_FEATURE_COUNT = 65536;
constexpr double MAX_PARAMETER_COUNT = 0x1p27;
constexpr double MAX_LAYER_COUNT = 1000;
} // namespace

Network::Network(const std::string& architecture)
{
    static const std::map<std::string, LayerKind> LAYER_KINDS{{"batchnorm", LayerKind::BATCH_NORM},
                                                              {"tanh", LayerKind::TANH},
                                                              {"relu", LayerKind::RELU},
                                                              {"sigmoid", LayerKind::SIGMOID},
                                                              {"softmax", LayerKind::SOFTMAX},
                                                              {"binarise", LayerKind::BINARISE}};
    const auto parseWidth = [](const std::string& text) {
        const auto width =
            static_cast<Index>(ParseCount("a width of the architecture", text, MAX_FEATURE_COUNT));
        Require(width > 0, "a width of the architecture is 0, but must be at least 1");
        return width;
    };
    const std::vector<std::string> tokens =
        SplitList("the architecture", boost::to_lower_copy(architecture));
    RequireInRange("the architecture's number of layers",
                   static_cast<double>(tokens.size() - 1),
                   1,
                   MAX_LAYER_COUNT);
    Layer nextLayer{LayerKind::DENSE, 0, parseWidth(tokens[0]), 0, 0};
    m_architecture = std::to_string(nextLayer.outputCount);
    for (size_t i = 1; i < tokens.size(); ++i)
    {
        const bool isDense = tokens[i].starts_with("dense:");
        Require(isDense || LAYER_KINDS.contains(tokens[i]),
                "the architecture has the layer '",
                tokens[i],
                "', but the valid layers are dense:N, batchnorm, tanh, relu, sigmoid, softmax and "
                "binarise");
        nextLayer.kind = isDense ? LayerKind::DENSE : LAYER_KINDS.at(tokens[i]);
        nextLayer.inputCount = nextLayer.outputCount;
        nextLayer.outputCount = isDense ? parseWidth(tokens[i].substr(6)) : nextLayer.inputCount;
        m_layers.push_back(nextLayer);
        m_architecture +=
            " " + (isDense ? Concatenate("dense:", nextLayer.outputCount) : tokens[i]);
        const Index batchNormSize =
            nextLayer.kind == LayerKind::BATCH_NORM ? 2 * nextLayer.outputCount : 0;
        nextLayer.parameterOffset +=
            isDense ? (nextLayer.inputCount + 1) * nextLayer.outputCount : batchNormSize;
        nextLayer.statisticsOffset += batchNormSize;
    }
    RequireInRange("the architecture's number of parameters",
                   static_cast<double>(nextLayer.parameterOffset),
                   0,
                   MAX_PARAMETER_COUNT);

    parameters.setZero(nextLayer.parameterOffset);
    statistics.setZero(nextLayer.statisticsOffset);
    inputOffset.setZero(GetInputCount());
    inputScale.setOnes(GetInputCount());
    for (const Layer& layer : m_layers)
    {
        if (layer.kind == LayerKind::BATCH_NORM)
        {
            parameters.segment(layer.parameterOffset, layer.outputCount).setOnes();
            statistics.segment(layer.statisticsOffset + layer.outputCount, layer.outputCount)
                .setOnes();
        }
    }
}

void
Network::InitialiseWeights(Random& random)
{
    for (const Layer& layer : m_layers)
    {
        const double limit =
            std::sqrt(6.0 / static_cast<double>(layer.inputCount + layer.outputCount));
        for (Index i = 0;
             layer.kind == LayerKind::DENSE && i < layer.inputCount * layer.outputCount;
             ++i)
        {
            parameters[layer.parameterOffset + i] =
                static_cast<float>(limit * (2 * random.Uniform() - 1));
        }
    }
}

void
Network::FitInputScaling(const FloatView& samples)
{
    // The lower limit prevents noise amplification in a nearly constant feature.
    constexpr double MIN_DEVIATION = 0.02;
    RealVector sums = RealVector::Zero(samples.rows());
    RealVector squareSums = sums;
    for (const auto& sample : samples.colwise())
    {
        sums += sample.cast<double>();
        squareSums += sample.cast<double>().cwiseAbs2();
    }
    const RealVector mean = sums / samples.cols();
    inputOffset = mean.cast<float>();
    inputScale = (squareSums / samples.cols() - mean.cwiseAbs2())
                     .cwiseMax(MIN_DEVIATION * MIN_DEVIATION)
                     .cwiseSqrt()
                     .cwiseInverse()
                     .cast<float>();
}

const std::string&
Network::GetArchitecture() const
{
    return m_architecture;
}

const std::vector<Layer>&
Network::GetLayers() const
{
    return m_layers;
}

Index
Network::GetInputCount() const
{
    return m_layers.front().inputCount;
}

Index
Network::GetOutputCount() const
{
    return m_layers.back().outputCount;
}

Index
Network::CountOperations() const
{
    Index operationCount = 0;
    for (const Layer& layer : m_layers)
    {
        operationCount +=
            layer.kind == LayerKind::DENSE ? 2 * layer.inputCount * layer.outputCount : 0;
    }
    return operationCount;
}

FloatView
Inference::Run(const Network& network, const FloatView& inputs)
{
    const Index sampleCount = inputs.cols();
    Index maxWidth = inputs.rows();
    for (const Layer& layer : network.GetLayers())
    {
        maxWidth = std::max(maxWidth, layer.outputCount);
    }
    if (m_inputBuffer.size() < maxWidth * sampleCount)
    {
        m_inputBuffer.resize(maxWidth * sampleCount);
        m_outputBuffer.resize(maxWidth * sampleCount);
    }
    ScaleInputs(network, inputs, {m_inputBuffer.data(), inputs.rows(), sampleCount});
    for (const Layer& layer : network.GetLayers())
    {
        RunLayer(layer,
                 network.parameters,
                 network.statistics,
                 {m_inputBuffer.data(), layer.inputCount, sampleCount},
                 {m_outputBuffer.data(), layer.outputCount, sampleCount});
        m_inputBuffer.swap(m_outputBuffer);
    }
    return Activations(m_inputBuffer.data(), network.GetOutputCount(), sampleCount);
}

TrainingPass::TrainingPass(const Network& network)
    : gradient(FloatVector::Zero(network.parameters.size())),
      statistics(network.statistics),
      m_network(&network),
      m_activations(network.GetLayers().size() + 1),
      m_gradients(m_activations.size())
{
}

const FloatMatrix&
TrainingPass::RunForward(const FloatView& inputs, Random& random)
{
    m_activations[0].resize(inputs.rows(), inputs.cols());
    ScaleInputs(*m_network, inputs, MapActivations(m_activations[0]));
    for (size_t i = 0; i < m_network->GetLayers().size(); ++i)
    {
        const Layer& layer = m_network->GetLayers()[i];
        const Activations input = MapActivations(m_activations[i]);
        m_activations[i + 1].resize(layer.outputCount, inputs.cols());
        if (layer.kind == LayerKind::BINARISE)
        {
            m_activations[i + 1] = input.unaryExpr(
                [&](float x) { return 2 * random.Uniform() - 1 < x ? 1.0F : -1.0F; });
            continue;
        }
        if (layer.kind == LayerKind::BATCH_NORM)
        {
            ComputeBatchStatistics(layer, input, statistics);
        }
        RunLayer(layer,
                 m_network->parameters,
                 statistics,
                 input,
                 MapActivations(m_activations[i + 1]));
    }
    return m_activations.back();
}

void
TrainingPass::RunBackward(const FloatView& outputGradient, FloatMatrix* inputGradient)
{
    m_gradients.back() = outputGradient;
    for (size_t i = m_network->GetLayers().size(); i-- > 0;)
    {
        const LayerBackwardData backwardData{m_activations[i],
                                             m_activations[i + 1],
                                             m_gradients[i + 1]};
        ComputeLayerGradients(m_network->GetLayers()[i],
                              m_network->parameters,
                              statistics,
                              backwardData,
                              gradient,
                              i > 0 || inputGradient ? &m_gradients[i] : nullptr);
    }
    if (inputGradient)
    {
        *inputGradient = m_network->inputScale.asDiagonal() * m_gradients[0];
    }
}

} // namespace ns3::fddmimo
