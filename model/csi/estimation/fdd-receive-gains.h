// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RECEIVE_GAINS_H
#define FDD_RECEIVE_GAINS_H

#include "ns3/fdd-matrix.h"

#include <span>
#include <vector>

namespace ns3::fddmimo
{

/**
 * Estimates from soundings the distribution of a user's channel power over its receive dimensions.
 * Antenna correlation at either end of the link attenuates all dimensions but the first.
 */
class ReceiveGainEstimator
{
  public:
    /**
     * Add a sounding to the running sums.
     *
     * @param sounding Received SRS, with one row per user antenna and frequency sample
     *     (antenna-major).
     * @param antennaCount Number of user antennas.
     * @param noiseVariance Noise variance of each entry.
     */
    void AddSounding(const ComplexMatrix& sounding, Index antennaCount, double noiseVariance);

    /// @return The mean eigenvalues of H H^H, in descending order and scaled to a
    /// mean of 1. Empty for one antenna, or before the first sounding.
    std::span<const double> GetGains() const
    {
        return m_gains;
    }

  private:
    /// Running sums of the eigenvalues of H H^H, with the noise subtracted
    RealVector m_eigenvalueSums;
    std::vector<double> m_gains; ///< Normalised eigenvalues returned by GetGains()
};

} // namespace ns3::fddmimo

#endif // FDD_RECEIVE_GAINS_H
