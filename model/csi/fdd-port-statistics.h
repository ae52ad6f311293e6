// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PORT_STATISTICS_H
#define FDD_PORT_STATISTICS_H

#include "ns3/fdd-linear-algebra.h"

namespace ns3::fddmimo
{

/**
 * Covariance R = E[h h^H] of a user's channel h over the pilot ports, available to both ends of the
 * link.
 *
 * A receive antenna's row of pilots is h^H. R = U diag(variances) U^H, and whitening is w =
 * diag(variances)^(-1/2) U^H h (Kang et al., eq. 14).
 */
class PortStatistics
{
  public:
    /**
     * Construct the statistics of uncorrelated ports (U = I), as for a user whose covariance equals
     * its group's.
     */
    explicit PortStatistics(const RealVector& variances);

    /// Construct the statistics of correlated ports from their dominant eigenmodes.
    explicit PortStatistics(Eigenmodes modes);

    /// @return The number of ports.
    Index GetPorts() const;

    /// @return U (ports x modes) and the variances, which are all above 0.
    const Eigenmodes& GetModes() const;

    /// @return v^H R v: the mean received power for the beam v.
    double GetBeamPower(const Eigen::Ref<const ComplexVector>& beam) const;

    /// @return Whether U = I.
    bool IsUncorrelated() const;

    /// @return The mean squared error of the LMMSE estimate, as a fraction of the channel power.
    double GetEstimationError(double noiseVariance) const;

  private:
    Eigenmodes m_modes;    ///< U and the variances
    bool m_isUncorrelated; ///< Whether U = I
};

} // namespace ns3::fddmimo

#endif // FDD_PORT_STATISTICS_H
