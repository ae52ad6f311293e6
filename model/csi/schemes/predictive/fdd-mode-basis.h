// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MODE_BASIS_H
#define FDD_MODE_BASIS_H

#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-mode-tracker.h"

namespace ns3::fddmimo
{

/**
 * The angle-delay eigenbasis of a link.
 *
 * The channel of sub-band k is the sum of x(i, j) sqrt(lambda_i mu_j) f_j(k) u_i. The u_i and
 * lambda_i are the port eigenmodes, the f_j and mu_j are the delay eigenmodes, and each coefficient
 * x has unit variance.
 */
class ModeBasis
{
  public:
    /**
     * Select the strongest pairs (i, j) of `context`: at most `maxPairCount`, or all pairs if there
     * is one sub-band.
     */
    ModeBasis(const FeedbackContext& context, Index maxPairCount);

    /// @return The variance lambda_i mu_j of each pair.
    const RealVector& GetVariances() const
    {
        return m_variances;
    }

    /// @return The fraction of the channel power that the selected pairs capture.
    double GetCapturedPowerFraction() const;

    /**
     * @return The coefficients x of `whitenedChannel`, whose entries are u_i^H h / sqrt(lambda_i),
     *     with one column per sub-band.
     */
    ComplexVector ComputeCoefficients(const ComplexMatrix& whitenedChannel) const;

    /**
     * @return The noise variance of each coefficient x, from the noise `variances` of the rows of a
     *     whitened channel.
     */
    RealVector ComputeNoiseVariances(const RealVector& variances) const;

    /// Set `channels` to the row h^H of each sub-band.
    void SynthesiseChannels(const ComplexVector& x, SubbandChannels& channels) const;

    /**
     * @return The map from `previousBasis` to this basis. `portTransform` maps the previous ports
     *     to the current ports.
     */
    ModeMap ComputeMapFrom(const ModeBasis& previousBasis,
                           const ComplexMatrix& portTransform) const;

  private:
    std::shared_ptr<const PortStatistics> m_portStatistics; ///< Port eigenmodes u and lambda
    /// Delay eigenmodes f and mu, truncated after the last one in any pair
    Eigenmodes m_delayModes;
    std::vector<std::array<Index, 2>> m_pairs; ///< Indices (i, j) of each selected pair
    RealVector m_variances;                    ///< Variance lambda_i mu_j of each pair
    RealVector m_amplitudes;                   ///< Square roots of m_variances
    ComplexMatrix m_delayToSubband;            ///< f^T (delay eigenmodes x sub-bands)
};

} // namespace ns3::fddmimo

#endif // FDD_MODE_BASIS_H
