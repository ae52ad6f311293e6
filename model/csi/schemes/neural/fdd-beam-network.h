// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BEAM_NETWORK_H
#define FDD_BEAM_NETWORK_H

#include "ns3/fdd-codebook-feedback.h"

namespace ns3::fddmimo
{

/// Maximum number of bits that ComputeConditionedBeams() supports.
constexpr uint32_t MAX_CONDITIONED_BITS = 12;

/**
 * Compute the 2^B beams that the built-in network generates for a link, without link-specific
 * training.
 *
 * In the eigenbasis of the LMMSE estimate, entry j of beam i is r_j (exp(a_j) t_ij + b_j t_ij /
 * (|t_ij| sqrt(k))), before the beam is normalised. r_j is the amplitude of eigenmode j, and t is a
 * learned table over k eigenmodes. A small network computes a_j and b_j from the eigenmode
 * variances, the pilot noise, B and the number of receive antennas. utils/train_beam_network.py
 * trains the table and the network.
 *
 * @param context The link's feedback context.
 * @param bits B, from 1 to MAX_CONDITIONED_BITS.
 * @return The beams, which are identical at the encoder and the decoder.
 */
CodebookFeedback::CodebookMapping ComputeConditionedBeams(const FeedbackContext& context,
                                                          uint32_t bits);

} // namespace ns3::fddmimo

#endif // FDD_BEAM_NETWORK_H
