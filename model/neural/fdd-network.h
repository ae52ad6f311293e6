// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NETWORK_H
#define FDD_NETWORK_H

#include "ns3/fdd-matrix.h"

#include <cstdint>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

class Random;

using FloatMatrix = Eigen::MatrixXf;             ///< A matrix of features x samples
using FloatVector = Eigen::VectorXf;             ///< A column vector
using FloatView = Eigen::Ref<const FloatMatrix>; ///< A read-only view of any block of samples

/// The operation of a layer.
enum class LayerKind : uint8_t
{
    DENSE,      ///< W x + b
    BATCH_NORM, ///< scale (x - mean) / sqrt(variance + 1e-5) + shift
    TANH,       ///< Element-wise tanh(x)
    RELU,       ///< Element-wise max(x, 0)
    SIGMOID,    ///< Element-wise 1 / (1 + exp(-x))
    SOFTMAX,    ///< Softmax over the features of each sample
    BINARISE,   ///< Sign; in training, +1 with probability (1 + x) / 2, and a gradient of 1
};

/// One layer, and the offsets of its values in the network's vectors.
struct Layer
{
    LayerKind kind;         ///< Operation of the layer
    Index inputCount;       ///< Number of input features
    Index outputCount;      ///< Number of output features
    Index parameterOffset;  ///< Offset of W (column-major) and b, or of scale and shift
    Index statisticsOffset; ///< Offset of the running mean and variance
};

/// Layers in sequence, like PyTorch's nn.Sequential, after a fixed scaling of the input.
class Network
{
  public:
    /**
     * Create a network whose weights are 0.
     *
     * @param architecture The number of inputs followed by the layers, such as "4 dense:16
     *     batchnorm relu dense:2 softmax". The other layer types are tanh, sigmoid and binarise.
     */
    explicit Network(const std::string& architecture);

    /// Draw the dense weights from the Glorot uniform distribution.
    void InitialiseWeights(Random& random);

    /// Set the input scaling so that `samples` have zero mean and approximately unit variance.
    void FitInputScaling(const FloatView& samples);

    /// @return The architecture string, in canonical form.
    const std::string& GetArchitecture() const;

    /// @return The layers.
    const std::vector<Layer>& GetLayers() const;

    /// @return The number of input features.
    Index GetInputCount() const;

    /// @return The number of output features.
    Index GetOutputCount() const;

    /// @return The number of multiplications and additions of the dense layers, per sample.
    Index CountOperations() const;

    FloatVector parameters; ///< All trainable parameters
    FloatVector statistics; ///< Running means and variances of the batch norm layers
    /// Offset per feature; the first layer's input is (input - offset) x scale
    FloatVector inputOffset;
    FloatVector inputScale; ///< Scale per feature, applied after the offset

  private:
    std::string m_architecture;  ///< Architecture string, in the constructor's format
    std::vector<Layer> m_layers; ///< Layers, from input to output
};

/**
 * Runs a network on one thread. It allocates memory only when a call needs larger buffers than any
 * earlier call.
 */
class Inference
{
  public:
    /// @return The outputs, one column per sample; valid until the next call.
    FloatView Run(const Network& network, const FloatView& inputs);

  private:
    FloatVector m_inputBuffer;  ///< Input of the current layer
    FloatVector m_outputBuffer; ///< Output of the current layer
};

/**
 * The forward and backward training passes of one thread. Batch norm uses the statistics of this
 * pass's samples.
 */
class TrainingPass
{
  public:
    /// The network must outlive the pass.
    explicit TrainingPass(const Network& network);

    /// @return The outputs, valid until the next call. Stochastic binarisation draws from `random`.
    const FloatMatrix& RunForward(const FloatView& inputs, Random& random);

    /**
     * Compute `gradient` for the latest RunForward().
     *
     * @param outputGradient Gradient of the loss with respect to the outputs.
     * @param inputGradient If not null, it is set to the gradient with respect to the inputs.
     */
    void RunBackward(const FloatView& outputGradient, FloatMatrix* inputGradient = nullptr);

    FloatVector gradient; ///< Gradient of the loss with respect to Network::parameters
    /// Batch means and variances, in the layout of Network::statistics
    FloatVector statistics;

  private:
    const Network* m_network; ///< Network being trained
    /// Input of each layer, followed by the last layer's output
    std::vector<FloatMatrix> m_activations;
    /// Gradient of the loss with respect to each activation
    std::vector<FloatMatrix> m_gradients;
};

} // namespace ns3::fddmimo

#endif // FDD_NETWORK_H
