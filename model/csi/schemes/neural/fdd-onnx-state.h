// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONNX_STATE_H
#define FDD_ONNX_STATE_H

#include "fdd-onnx-codec.h"

#include "ns3/fdd-feedback-scheme.h"

#include <functional>

namespace ns3::fddmimo
{

// The encoder and decoder of one layer, for models with state. A report starts from the state after
// the latest report that was acknowledged to the user, or from zeros if there is none. The base
// station can identify that report, so a lost report does not desynchronise the two states. The
// user runs the decoder on the bits as received, so bit errors do not desynchronise them either.

/// Callback that receives the codec, with a report's state, and the channel that it encodes.
using CodecObserver = std::function<void(const OnnxCodec&, const ComplexMatrix&)>;

/// @return The user's encoder. Without state, it supports any number of layers.
std::unique_ptr<FeedbackEncoder> MakeOnnxEncoder(const OnnxCodec& codec,
                                                 const FeedbackContext& context,
                                                 CodecObserver observer);

/// @return The base station's decoder, for models with state.
std::unique_ptr<FeedbackDecoder> MakeOnnxDecoder(const OnnxCodec& codec,
                                                 const FeedbackContext& context);

} // namespace ns3::fddmimo

#endif // FDD_ONNX_STATE_H
