// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TWO_HOP_H
#define FDD_TWO_HOP_H

#include "ns3/fdd-amplify.h"
#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

class Random;

/// The antennas and pilots of one hop.
struct HopSetup
{
    uint32_t transmitAntennas{4}; ///< Number of transmit antennas
    uint32_t receiveAntennas{4};  ///< Number of receive antennas
    uint32_t pilotCount{0};       ///< Number of DFT pilots; 0 for one per transmit antenna

    /**
     * @param covariance Transmit covariance of the hop.
     * @param noiseVariance Noise variance of a received pilot.
     * @param isIdeal Whether the scheme has UNLIMITED_BITS, and therefore observes the true
     *     channel.
     * @return The feedback context of the hop, with timing and seeds unset.
     */
    FeedbackContext MakeContext(const ComplexMatrix& covariance,
                                double noiseVariance,
                                bool isIdeal) const;
};

/**
 * Compute the unit-norm beam that maximises the gain on a channel estimate.
 *
 * @param estimate Channel estimate of the hop. If it is null, zero or an unreliable prediction, the
 *     beam is the dominant eigenmode of the covariance.
 * @param context Feedback context of the hop.
 * @param beam Output: the beam c.
 * @param subband Index of the sub-band of `estimate`.
 * @return The expected gain |H c|^2.
 */
double ComputeDominantBeam(const ChannelEstimate* estimate,
                           const FeedbackContext& context,
                           ComplexVector& beam,
                           uint32_t subband = 0);

} // namespace ns3::fddmimo

#endif // FDD_TWO_HOP_H
