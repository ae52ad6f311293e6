// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LAYERS_H
#define FDD_LAYERS_H

#include "fdd-network.h"

namespace ns3::fddmimo
{

/// A non-owning view of a matrix of features x samples.
using Activations = Eigen::Map<FloatMatrix>;

/// @return A view of the entire `matrix`.
inline Activations
MapActivations(FloatMatrix& matrix)
{
    return {matrix.data(), matrix.rows(), matrix.cols()};
}

/**
 * Apply the input scaling of `network`. It throws InvalidSetting if `inputs` has the wrong number
 * of features.
 */
void ScaleInputs(const Network& network, const FloatView& inputs, Activations scaledInputs);

/**
 * Write the batch means and variances of `input` to the batch norm layer's segment of `statistics`.
 */
void ComputeBatchStatistics(const Layer& layer, const Activations& input, FloatVector& statistics);

/// Compute the output of `layer`. Binarisation is the deterministic sign function here.
void RunLayer(const Layer& layer,
              const FloatVector& parameters,
              const FloatVector& statistics,
              const Activations& input,
              Activations output);

/// The values that the backward pass of one layer needs.
struct LayerBackwardData
{
    const FloatMatrix& input;          ///< Input of the layer
    const FloatMatrix& output;         ///< Output of the layer
    const FloatMatrix& outputGradient; ///< Gradient of the loss with respect to the output
};

/**
 * Write the gradient with respect to the layer's parameters and, if `inputGradient` is not null,
 * with respect to its input.
 */
void ComputeLayerGradients(const Layer& layer,
                           const FloatVector& parameters,
                           const FloatVector& statistics,
                           const LayerBackwardData& backwardData,
                           FloatVector& gradient,
                           FloatMatrix* inputGradient);

} // namespace ns3::fddmimo

#endif // FDD_LAYERS_H
