// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-losses.h"

namespace ns3::fddmimo
{

double
ComputeSquaredError(const FloatView& outputs, const FloatView& targets, FloatMatrix& gradient)
{
    gradient = 2 * (outputs - targets);
    return gradient.squaredNorm() / 4;
}

double
ComputeAbsoluteError(const FloatView& outputs, const FloatView& targets, FloatMatrix& gradient)
{
    const auto error = (outputs - targets).array();
    const auto smoothedMagnitude = (error.square() + 1e-4F).sqrt();
    gradient = error / smoothedMagnitude;
    return smoothedMagnitude.sum();
}

double
ComputeCrossEntropy(const FloatView& outputs, const FloatView& targets, FloatMatrix& gradient)
{
    const auto clampedOutputs = outputs.array().max(1e-20F);
    gradient = -targets.array() / clampedOutputs;
    return -(targets.array() * clampedOutputs.log()).sum();
}

double
ComputeBinaryCrossEntropy(const FloatView& outputs, const FloatView& targets, FloatMatrix& gradient)
{
    const double loss = ComputeCrossEntropy(outputs, targets, gradient);
    const auto complement = (1 - outputs.array()).max(1e-6F);
    gradient.array() += (1 - targets.array()) / complement;
    return loss - ((1 - targets.array()) * complement.log()).sum();
}

} // namespace ns3::fddmimo
