// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_EXPONENTIAL_FADING_H
#define FDD_EXPONENTIAL_FADING_H

#include "fdd-fading-model.h"

namespace ns3::fddmimo
{

/// @return R[u,v] = t^(v-u) for v >= u, and Hermitian: eq. 18 of the relay paper, over N_rx.
ComplexMatrix ExponentialCovariance(uint32_t antennaCount, Complex t);

/// @return The correlation coefficient t, after validating `magnitude` and `phaseDeg` (degrees).
Complex MakeCorrelation(double magnitude, double phaseDeg);

/**
 * Flat fading H = E R^(1/2), with ExponentialCovariance() at the transmitter. The entries of E are
 * independent, and have Clarke's correlation over the distance that each node moves.
 */
class ExponentialFading : public FadingModel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    ArrayCalibration GetCalibration(const AntennaArray& array) const override;
    bool IsThreadSafe() const override;
    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override;

  private:
    /// Attribute Correlation: |t| between adjacent transmit antennas
    double m_correlation{0};
    double m_phaseDeg{0};   ///< Attribute Phase: argument of t, in degrees
    uint32_t m_rayCount{0}; ///< Attribute Rays: number of rays per antenna pair
    /// Attribute SurroundingsDoppler: maximum Doppler shift from moving scatterers, in Hz
    double m_environmentDopplerHz{0};
};

} // namespace ns3::fddmimo

#endif // FDD_EXPONENTIAL_FADING_H
