// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PILOTS_H
#define FDD_PILOTS_H

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

class Random;

/**
 * @return DFT pilots (antennaCount x length) with unit-norm columns: the leading rows and columns
 *     of a DFT matrix of size max(antennaCount, length).
 */
ComplexMatrix CreateDftPilots(uint32_t antennaCount, uint32_t length);

/**
 * @return The pilots P (ports x length) of `context`, or the identity if `context.pilots` is empty.
 */
ComplexMatrix GetPilots(const FeedbackContext& context);

/// @return A cache key that identifies the channel statistics and the pilots of `context`.
std::vector<double> ComputeCacheKey(const FeedbackContext& context);

/**
 * LMMSE estimation from the pilots Y = H P + noise.
 *
 * Each row of H is (L w)^H, where L is the factor of the port covariance and w is white. The
 * estimator computes E[M w | Y] for a caller-supplied matrix M; M = L estimates the channel itself.
 */
class PilotEstimator
{
  public:
    /// Construct an estimator for `context`. `outputMatrix` is M, with one column per eigenmode.
    PilotEstimator(const FeedbackContext& context, const ComplexMatrix& outputMatrix);

    /**
     * Set the pilot noise variance, which may be 0.
     * @return Whether the value changed.
     */
    bool SetNoiseVariance(double variance);

    /// Set `estimates` to E[M w | Y], with one column per receive antenna.
    void ComputeEstimates(const ComplexMatrix& pilots, ComplexMatrix& estimates) const;

    /// @return A factor of the covariance of an estimate.
    ComplexMatrix GetEstimateFactor() const;

    /// @return A factor of the covariance of the estimation error.
    ComplexMatrix GetErrorFactor() const;

  private:
    // With B = L^H P and B B^H = V diag(d) V^H: E[w | y] = V diag(1 / (d + noise)) V^H B y^H.
    RealVector m_pilotPowers;     ///< d: pilot power on each column of V
    ComplexMatrix m_outputMatrix; ///< M V
    ComplexMatrix m_inputMatrix;  ///< V^H B
    double m_noiseVariance{-1};   ///< Current pilot noise variance
    RealVector m_inversePowers;   ///< 1 / (d + noise)
    /// Precomputed M V diag(1 / (d + noise)) V^H B; empty if V^H B is large
    ComplexMatrix m_filter;
};

/**
 * Draws channels from the samples of a context or, without samples, from its statistics, and
 * generates their noisy pilots.
 */
class ChannelSampler
{
  public:
    /// Construct a sampler for `context`.
    explicit ChannelSampler(const FeedbackContext& context);

    /// Set `channel` to a new H (receive antennas x ports).
    void Draw(Random& random, ComplexMatrix& channel);

    /// Set `pilots` to H P + noise.
    void Observe(const ComplexMatrix& channel,
                 double noiseVariance,
                 Random& random,
                 ComplexMatrix& pilots) const;

  private:
    /// Channels to draw from; null for Gaussian channels
    std::shared_ptr<const ChannelSamples> m_samples;
    ComplexMatrix m_colouringMatrix; ///< L^H (eigenmodes x ports)
    ComplexMatrix m_pilots;          ///< Pilot matrix P (ports x length)
    /// Scratch buffer for the white channel (receive antennas x eigenmodes)
    ComplexMatrix m_whiteChannel;
};

} // namespace ns3::fddmimo

#endif // FDD_PILOTS_H
