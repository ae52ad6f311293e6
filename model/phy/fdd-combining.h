// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_COMBINING_H
#define FDD_COMBINING_H

#include "ns3/fdd-matrix.h"

#include <cmath>
#include <type_traits>
#include <utility>

namespace ns3::fddmimo
{

class Random;

/**
 * Maximum-ratio combining on an estimate of the effective channel.
 *
 * The scalar gain after the combiner is assumed known, because the data's reference signals provide
 * it.
 *
 * @param effectiveChannel H c (receive antennas x 1).
 * @param errorVariance Estimation error variance of each entry; 0 for the true channel.
 * @param random Generator of the estimation error.
 * @param combiner Set to the unit-norm column l.
 * @return |l^H H c|^2.
 */
double ComputeMrcGain(const ComplexMatrix& effectiveChannel,
                      double errorVariance,
                      Random& random,
                      ComplexMatrix& combiner);

/**
 * @return The beam codebook of a relay, one column per beam: the first antenna alone as a wide
 *     beam, followed by a DFT grid with oversampling factor 2.
 */
ComplexMatrix MakeRelayBeams(Index antennaCount);

/// Accumulates the effective SINR of equally wide subbands: 2^(mean log2(1 + SINR)) - 1.
class EffectiveSinr
{
  public:
    /// Add the linear SINR of one subband.
    void AddSinr(double sinr)
    {
        // 1 + m_productMinusOne is the product of all 1 + SINR; this form preserves the precision
        // of small SINRs.
        m_productMinusOne += sinr + m_productMinusOne * sinr;
        ++m_subbandCount;
        if (m_productMinusOne > 1e150) [[unlikely]]
        {
            m_logSum += std::log(std::exchange(m_productMinusOne, 0));
        }
    }

    /// @return The linear effective SINR. At least one subband must have been added.
    double GetSinr() const;

  private:
    double m_productMinusOne{0}; ///< Product of all 1 + SINR, minus 1
    /// Sum of the logarithms of the factors removed from the product to prevent overflow
    double m_logSum{0};
    double m_subbandCount{0}; ///< Number of subbands added
};

/**
 * Approximate the 10th percentile of |a + e|^2, for a known amplitude a and a Gaussian error e
 * (Rice distribution).
 *
 * @param estimatePower |a|^2.
 * @param errorVariance Variance of e.
 * @return A power from 0.105 x errorVariance, if a is 0, to estimatePower, if e is 0.
 */
template <typename Real>
Real
ComputeTenthPercentilePower(const std::type_identity_t<Real>& estimatePower,
                            const Real& errorVariance)
{
    return (estimatePower + errorVariance) * ((0.105 * errorVariance + 0.075 * estimatePower) /
                                              (errorVariance + 0.075 * estimatePower + 1e-37));
}

} // namespace ns3::fddmimo

#endif // FDD_COMBINING_H
