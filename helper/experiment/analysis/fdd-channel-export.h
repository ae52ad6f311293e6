// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHANNEL_EXPORT_H
#define FDD_CHANNEL_EXPORT_H

#include "ns3/fdd-cell-scenario.h"
#include "ns3/fdd-model-input.h"

namespace ns3::fddmimo
{

/// Input tensors of an ONNX encoder, of shape [samples, 2, ports, sub-bands or delay taps].
struct ExportedChannels
{
    Tensor inputs;            ///< Channel estimates, including pilot noise
    Tensor noiselessChannels; ///< The same channels without pilot noise
};

/// Representation of the exported samples.
struct ExportFormat
{
    ModelInput input{ModelInput::CHANNEL}; ///< Input type, as in OnnxFeedback::Input
    DelayTaps taps{};                      ///< Delay taps of the angle-delay representation
};

/**
 * Record the channel measurements of the users of an idle cell, ordered by time and then by user.
 *
 * The pilots are identical to those that OnnxFeedback receives with the same input type, scenario
 * and run. The scenario is repeated with new users until `sampleCount` is reached.
 *
 * @param scenario Scenario with any fading model. Its outer precoder, if set, must be an
 *     IdentityPrecoder.
 * @param sampleCount Number of samples to record after the warm-up; at most 2 GiB in total.
 * @param progress Optional callback that receives the number of recorded samples after each
 *     repetition.
 * @param format Representation of the samples. A multi-antenna user contributes its strongest
 *     layer.
 * @return The recorded samples.
 */
ExportedChannels ExportChannels(CellScenario scenario,
                                uint64_t sampleCount,
                                const std::function<void(uint64_t)>& progress = {},
                                const ExportFormat& format = {});

/// Validate the arguments of ExportChannels(), and throw InvalidSetting where it would.
void CheckExport(const CellScenario& scenario,
                 uint64_t sampleCount,
                 const ExportFormat& format = {});

} // namespace ns3::fddmimo

#endif // FDD_CHANNEL_EXPORT_H
