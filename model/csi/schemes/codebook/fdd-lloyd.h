// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LLOYD_H
#define FDD_LLOYD_H

#include "fdd-codebook.h"

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

/**
 * Lloyd's algorithm for the codebook that maximises the mean of max over c of E[|H c|^2 | Y].
 *
 * Each iteration assigns newly drawn samples to their best codewords, and moves each codeword
 * towards the dominant eigenvector of its samples. The sample count is bounded, so a codebook of
 * more than about 4,000 codewords stays close to its random initialisation.
 *
 * @param estimateFactor Factor of the covariance of one receive antenna's estimate.
 * @param errorFactor Factor of the covariance of the estimation error.
 * @param receiveAntennaCount Number of independent estimates in a sample.
 * @param bitCount Number of index bits B; the codebook has 2^B codewords.
 * @param trainingSamples If not null, the estimates are drawn from these channels, and
 *     `estimateFactor` must be a factor of their covariance.
 * @return The codebook. The result is deterministic.
 */
Codebook TrainLloyd(const ComplexMatrix& estimateFactor,
                    const ComplexMatrix& errorFactor,
                    uint32_t receiveAntennaCount,
                    uint32_t bitCount,
                    const ChannelSamples* trainingSamples = nullptr);

} // namespace ns3::fddmimo

#endif // FDD_LLOYD_H
