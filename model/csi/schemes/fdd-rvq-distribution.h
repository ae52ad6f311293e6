// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RVQ_DISTRIBUTION_H
#define FDD_RVQ_DISTRIBUTION_H

#include "ns3/fdd-lanes.h"

#include <cstdint>

namespace ns3::fddmimo
{

/**
 * The error Z = 1 - |w^H c|^2 of random vector quantisation, averaged over codebooks, has
 * P(Z > z) = (1 - z^(s-1))^(2^B) in s dimensions (Kang et al., eq. 17). With s = 1 it is 0.
 *
 * @return E[Z] = 2^B Beta(2^B, s / (s - 1)).
 */
double ComputeMeanRvqError(uint32_t dimensionCount, double bitCount);

/**
 * @return Samples of (s - 1) ln Z, whose distribution does not depend on s, from `uniformSamples`
 *     in (0, 1].
 */
Lanes SampleRvqLogError(const Lanes& uniformSamples, double bitCount);

/**
 * Sample, in O(s) operations, the codeword that a search of a new random codebook would select,
 * with its exact distribution.
 *
 * The codeword is sqrt(1 - Z) w / |w| + sqrt(Z) u, with u uniform among the unit vectors orthogonal
 * to w.
 *
 * @param w The whitened channel.
 * @param gaussianSamples Independent CN(0, 1) samples that determine u; at least as many as the
 *     entries of w.
 * @param logError Result of SampleRvqLogError().
 * @param codeword Set to the unit-norm codeword, of the same length as w.
 */
void SampleRvqCodeword(std::span<const ComplexLanes> w,
                       const ComplexLanes* gaussianSamples,
                       const Lanes& logError,
                       ComplexLanes* codeword);

} // namespace ns3::fddmimo

#endif // FDD_RVQ_DISTRIBUTION_H
