// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SPLIT_FEEDBACK_H
#define FDD_SPLIT_FEEDBACK_H

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

// A scheme for a single layer or a single sub-band gets one encoder and one decoder for each. Their
// subreports must have equal lengths and are concatenated into one report: the bits of the first
// subreport, then the quality field and the bits of each further subreport. A layer above the rank
// of a report treats that report as lost, so that its encoder and decoder stay synchronised.

/// @return An encoder of `scheme` for `layerCount` layers and the sub-bands of `context`.
std::unique_ptr<FeedbackEncoder> CreateSplitEncoder(FeedbackScheme& scheme,
                                                    const FeedbackContext& context,
                                                    uint32_t layerCount = 1);

/// @return The matching decoder. Its estimate has a row for each layer of the latest report.
std::unique_ptr<FeedbackDecoder> CreateSplitDecoder(FeedbackScheme& scheme,
                                                    const FeedbackContext& context,
                                                    uint32_t layerCount = 1);

} // namespace ns3::fddmimo

#endif // FDD_SPLIT_FEEDBACK_H
