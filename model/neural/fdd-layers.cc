// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-layers.h"

#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

namespace
{

constexpr float BATCH_NORM_EPSILON = 1e-5F; ///< PyTorch's eps

/// @return Segment 0 (mean or scale) or 1 (variance or shift) of a batch norm layer in `vector`.
template <typename Vector>
auto
GetBatchNormSegment(Vector& vector, Index offset, const Layer& layer, Index segmentIndex)
{
    return vector.segment(offset + segmentIndex * layer.outputCount, layer.outputCount).array();
}

template <typename Vector>
auto
GetDenseWeights(Vector& vector, const Layer& layer)
{
    using Matrix = std::conditional_t<std::is_const_v<Vector>, const FloatMatrix, FloatMatrix>;
    return Eigen::Map<Matrix>(vector.data() + layer.parameterOffset,
                              layer.outputCount,
                              layer.inputCount);
}

template <typename Vector>
auto
GetDenseBias(Vector& vector, const Layer& layer)
{
    return vector.segment(layer.parameterOffset + layer.inputCount * layer.outputCount,
                          layer.outputCount);
}

/// @return The sum of the columns. This loop is vectorised, whereas Eigen's row-wise sum is not.
template <typename Expression>
FloatVector
SumSamples(const Expression& samples)
{
    FloatVector sum = FloatVector::Zero(samples.rows());
    for (Index sample = 0; sample < samples.cols(); ++sample)
    {
        sum += samples.col(sample).matrix();
    }
    return sum;
}

void
ComputeBatchNormGradients(const Layer& layer,
                          const FloatVector& parameters,
                          const FloatVector& statistics,
                          const LayerBackwardData& backwardData,
                          FloatVector& gradient,
                          FloatMatrix* inputGradient)
{
    const Eigen::ArrayXf inverseDeviation =
        (GetBatchNormSegment(statistics, layer.statisticsOffset, layer, 1) + BATCH_NORM_EPSILON)
            .rsqrt();
    const auto normalisedInput = (backwardData.input.array().colwise() -
                                  GetBatchNormSegment(statistics, layer.statisticsOffset, layer, 0))
                                     .colwise() *
                                 inverseDeviation;
    auto scaleGradient = GetBatchNormSegment(gradient, layer.parameterOffset, layer, 0);
    auto shiftGradient = GetBatchNormSegment(gradient, layer.parameterOffset, layer, 1);
    scaleGradient = SumSamples(backwardData.outputGradient.array() * normalisedInput);
    shiftGradient = SumSamples(backwardData.outputGradient);
    if (!inputGradient)
    {
        return;
    }
    const float inverseSampleCount = 1.0F / static_cast<float>(backwardData.input.cols());
    const Eigen::ArrayXf gain =
        inverseDeviation * GetBatchNormSegment(parameters, layer.parameterOffset, layer, 0);
    inputGradient->resizeLike(backwardData.input);
    for (Index sample = 0; sample < backwardData.input.cols(); ++sample)
    {
        inputGradient->col(sample) =
            gain *
            (backwardData.outputGradient.col(sample).array() -
             inverseSampleCount * (shiftGradient + scaleGradient * normalisedInput.col(sample)));
    }
}

} // namespace

void
ScaleInputs(const Network& network, const FloatView& inputs, Activations scaledInputs)
{
    Require(inputs.rows() == network.GetInputCount(),
            "the network takes ",
            network.GetInputCount(),
            " inputs, but was given ",
            inputs.rows());
    for (Index sample = 0; sample < inputs.cols(); ++sample)
    {
        scaledInputs.col(sample) =
            (inputs.col(sample) - network.inputOffset).cwiseProduct(network.inputScale);
    }
}

void
ComputeBatchStatistics(const Layer& layer, const Activations& input, FloatVector& statistics)
{
    const auto sampleCount = static_cast<float>(input.cols());
    auto mean = GetBatchNormSegment(statistics, layer.statisticsOffset, layer, 0);
    mean = SumSamples(input) / sampleCount;
    GetBatchNormSegment(statistics, layer.statisticsOffset, layer, 1) =
        SumSamples((input.array().colwise() - mean).square()) / sampleCount;
}

void
RunLayer(const Layer& layer,
         const FloatVector& parameters,
         const FloatVector& statistics,
         const Activations& input,
         Activations output)
{
    switch (layer.kind)
    {
    case LayerKind::DENSE:
        output.colwise() = GetDenseBias(parameters, layer);
        output.noalias() += GetDenseWeights(parameters, layer) * input;
        break;
    case LayerKind::BATCH_NORM:
        for (Index sample = 0; sample < input.cols(); ++sample)
        {
            output.col(sample) =
                (input.col(sample).array() -
                 GetBatchNormSegment(statistics, layer.statisticsOffset, layer, 0)) *
                    (GetBatchNormSegment(statistics, layer.statisticsOffset, layer, 1) +
                     BATCH_NORM_EPSILON)
                        .rsqrt() *
                    GetBatchNormSegment(parameters, layer.parameterOffset, layer, 0) +
                GetBatchNormSegment(parameters, layer.parameterOffset, layer, 1);
        }
        break;
    case LayerKind::TANH:
        output = input.array().tanh();
        break;
    case LayerKind::RELU:
        output = input.cwiseMax(0.0F);
        break;
    case LayerKind::SIGMOID:
        output = (0.5F * input.array()).tanh() * 0.5F + 0.5F;
        break;
    case LayerKind::SOFTMAX:
        // The lower limit prevents slow subnormal numbers in the outputs and their gradients.
        for (Index sample = 0; sample < input.cols(); ++sample)
        {
            output.col(sample) =
                (input.col(sample).array() - input.col(sample).maxCoeff()).max(-40.0F).exp();
            output.col(sample) *= 1 / output.col(sample).sum();
        }
        break;
    case LayerKind::BINARISE:
        output = 2 * (input.array() >= 0).cast<float>() - 1;
        break;
    }
}

void
ComputeLayerGradients(const Layer& layer,
                      const FloatVector& parameters,
                      const FloatVector& statistics,
                      const LayerBackwardData& backwardData,
                      FloatVector& gradient,
                      FloatMatrix* inputGradient)
{
    const auto& [input, output, outputGradient] = backwardData;
    if (layer.kind == LayerKind::BATCH_NORM)
    {
        ComputeBatchNormGradients(layer,
                                  parameters,
                                  statistics,
                                  backwardData,
                                  gradient,
                                  inputGradient);
    }
    if (layer.kind == LayerKind::DENSE)
    {
        GetDenseWeights(gradient, layer).noalias() = outputGradient * input.transpose();
        GetDenseBias(gradient, layer) = SumSamples(outputGradient);
    }
    if (!inputGradient)
    {
        return;
    }
    switch (layer.kind)
    {
    case LayerKind::DENSE:
        inputGradient->noalias() = GetDenseWeights(parameters, layer).transpose() * outputGradient;
        break;
    case LayerKind::BATCH_NORM:
        break;
    case LayerKind::TANH:
        *inputGradient = outputGradient.array() * (1 - output.array().square());
        break;
    case LayerKind::RELU:
        *inputGradient = outputGradient.binaryExpr(output, [](float upstreamGradient, float value) {
            return value > 0 ? upstreamGradient : 0.0F;
        });
        break;
    case LayerKind::SIGMOID:
        *inputGradient = outputGradient.array() * output.array() * (1 - output.array());
        break;
    case LayerKind::SOFTMAX:
        inputGradient->resizeLike(input);
        for (Index sample = 0; sample < input.cols(); ++sample)
        {
            inputGradient->col(sample) =
                output.col(sample).array() * (outputGradient.col(sample).array() -
                                              outputGradient.col(sample).dot(output.col(sample)));
        }
        break;
    case LayerKind::BINARISE:
        *inputGradient = outputGradient;
        break;
    }
}

} // namespace ns3::fddmimo
