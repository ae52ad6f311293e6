// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LOSSES_H
#define FDD_LOSSES_H

#include "ns3/fdd-network.h"

namespace ns3::fddmimo
{

/**
 * A function that returns the loss summed over samples, and sets `gradient` to its gradient with
 * respect to `outputs`.
 */
using LossFunction = double (*)(const FloatView& outputs,
                                const FloatView& targets,
                                FloatMatrix& gradient);

/// @return The sum of (output - target)^2.
double ComputeSquaredError(const FloatView& outputs,
                           const FloatView& targets,
                           FloatMatrix& gradient);

/// @return The sum of sqrt((output - target)^2 + 0.01^2), which is robust to outliers.
double ComputeAbsoluteError(const FloatView& outputs,
                            const FloatView& targets,
                            FloatMatrix& gradient);

/// @return The sum of -target ln(output), for outputs that are probabilities.
double ComputeCrossEntropy(const FloatView& outputs,
                           const FloatView& targets,
                           FloatMatrix& gradient);

/// @return The sum of -target ln(output) - (1 - target) ln(1 - output): eq. 35 of Kang et al.
double ComputeBinaryCrossEntropy(const FloatView& outputs,
                                 const FloatView& targets,
                                 FloatMatrix& gradient);

} // namespace ns3::fddmimo

#endif // FDD_LOSSES_H
