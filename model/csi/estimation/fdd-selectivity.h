// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SELECTIVITY_H
#define FDD_SELECTIVITY_H

#include "ns3/fdd-matrix.h"

namespace ns3::fddmimo
{

/**
 * Estimates from soundings how much the channel direction varies within a sub-band. The uplink and
 * the downlink have the same path delays, so the uplink estimate applies to the downlink.
 *
 * With an exponential delay profile, the squared correlation over one frequency step is 1 / (1 +
 * x^2). The mean squared correlation between the centre of m steps and all of the steps is atan(y)
 * / y, with y = m x / 2.
 */
class SelectivityEstimator
{
  public:
    /**
     * Add a `sounding` with one row per frequency step and noise of variance `noiseVariance` in
     * each entry.
     */
    void AddSounding(const ComplexMatrix& sounding, double noiseVariance);

    /**
     * @return The fraction of the channel power over `stepCount` frequency steps that is orthogonal
     *     to the channel at their centre; 0 before the first sounding.
     */
    double GetResidualFraction(double stepCount) const;

  private:
    /// Running sum of |h^H h'|^2 for adjacent frequency steps, with the noise subtracted
    double m_correlationSum{0};
    double m_powerProductSum{0}; ///< Running sum of |h|^2 |h'|^2 for adjacent frequency steps
};

} // namespace ns3::fddmimo

#endif // FDD_SELECTIVITY_H
