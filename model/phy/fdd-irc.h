// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_IRC_H
#define FDD_IRC_H

#include "ns3/fdd-random-arrays.h"

namespace ns3::fddmimo
{

/**
 * Compute a user's MMSE-IRC combiners from DMRS estimates: W = (R' + G' G'^H)^-1 G'.
 *
 * G' is G plus Gaussian errors with covariance R / M. R' is the sample covariance of M samples of
 * the impairment, so it is Wishart distributed (as in TR 36.829). M is raised to at least twice the
 * antenna count.
 *
 * @param desiredChannel G^T, the effective channels of the user's layers (layers x antennas). A
 *     lane with fewer layers has rows of zeros.
 * @param covariance The lower triangle of R, the covariance of the interference and noise. It is
 *     overwritten.
 * @param referenceSampleCounts M; 0 in all lanes for the true G and R.
 * @param seeds Seeds of the estimation errors.
 * @param combiners Set to W^T, with one unit-norm row per layer.
 */
void ComputeUserMmseCombiners(const DoubleBatch& desiredChannel,
                              DoubleBatch& covariance,
                              const DoubleLanes& referenceSampleCounts,
                              const LaneSeeds& seeds,
                              DoubleBatch& combiners);

/// Add y y^H to the lower triangle of `covariance`, for each row y^T of `rows`.
void AddOuterProducts(const DoubleBatch& rows, DoubleBatch& covariance);

/**
 * Compute an array's MMSE-IRC combiners. The array has too many antennas for a sample covariance,
 * so it estimates the channel of each strong stream instead: W = G' (G'^H G' + noisePower I)^-1,
 * with error variance noisePower / M.
 *
 * @param streamChannels G (antennas x streams), with the desired streams first.
 * @param desiredCount Number of desired streams.
 * @param noisePower Power of the noise and the remaining interference at one antenna.
 * @param referenceSampleCount M; 0 for the true G.
 * @param random Generator of the estimation errors.
 * @return One unit-norm column per desired stream.
 */
ComplexMatrix ComputeArrayMmseCombiners(ComplexMatrix streamChannels,
                                        Index desiredCount,
                                        double noisePower,
                                        double referenceSampleCount,
                                        Random& random);

} // namespace ns3::fddmimo

#endif // FDD_IRC_H
