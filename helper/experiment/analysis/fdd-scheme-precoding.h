// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SCHEME_PRECODING_H
#define FDD_SCHEME_PRECODING_H

#include "ns3/fdd-sinr-sampler.h"

namespace ns3::fddmimo
{

class FeedbackScheme;

/**
 * Create a SinrSampler precoder that applies zero forcing to the CSI that `scheme` reports from
 * noiseless pilots.
 *
 * The scheme must be memoryless, because the draws are independent. Each returned function must be
 * used by one thread only. Functions created from the same `seed` give equal results.
 */
SinrSampler::Precoding MakeSchemePrecoding(const CellStatistics& cell,
                                           const Dimensions& dimensions,
                                           FeedbackScheme& scheme,
                                           uint64_t seed);

} // namespace ns3::fddmimo

#endif // FDD_SCHEME_PRECODING_H
