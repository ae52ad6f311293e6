// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DOPPLER_H
#define FDD_DOPPLER_H

#include "ns3/fdd-matrix.h"
#include "ns3/nstime.h"

#include <array>
#include <optional>

namespace ns3::fddmimo
{

/**
 * Temporal correlation of a channel whose Doppler shift is only an estimate.
 *
 * The result is Clarke's ComputeBesselJ0(2 pi cycles), averaged over Doppler shifts within 15% of
 * the estimate.
 *
 * @param cycles Estimated maximum Doppler shift multiplied by the time lag.
 * @return The correlation coefficient.
 */
double ComputeExpectedCorrelation(double cycles);

/**
 * Estimates the maximum Doppler shift from noisy soundings of a channel.
 *
 * Over a lag t, E|h(t) - h(0)|^2 = 2 (1 - ComputeBesselJ0(2 pi f t)) E|h|^2. A long lag is more
 * accurate and a short lag avoids aliasing, so the estimator uses the longest lag that is
 * alias-free according to the shorter lags.
 */
class DopplerEstimator
{
  public:
    /// Slot offsets of the soundings in each cycle. The last entry is the cycle length.
    static constexpr std::array<uint32_t, 3> LAGS{1, 5, 20};

    /// @return Whether `slot` contains a sounding.
    static bool IsSoundingSlot(uint64_t slot);

    /**
     * Add the sounding of `slot`: the channel plus noise of variance `noiseVariance` in each entry.
     */
    void AddSounding(uint64_t slot, const ComplexMatrix& sounding, double noiseVariance);

    /**
     * @return The maximum Doppler shift in cycles per slot; empty until two soundings have been
     *     compared.
     */
    std::optional<double> GetCyclesPerSlot() const;

  private:
    /// Running means for one lag, with the noise contribution subtracted.
    struct LagStatistics
    {
        double differencePower{0}; ///< Running mean of |h(t) - h(0)|^2
        double power{0};           ///< Running mean of |h(t)|^2 + |h(0)|^2
        double pairCount{0};       ///< Number of sounding pairs since the last reset
        /// Number of consecutive pairs whose difference power was an outlier
        uint32_t outlierCount{0};
    };

    std::array<LagStatistics, LAGS.size()> m_lagStatistics; ///< Statistics for each entry of LAGS
    ComplexMatrix m_referenceSounding;                      ///< Sounding at the start of the cycle
    double m_referenceNoiseVariance{0}; ///< Noise variance of m_referenceSounding
    uint64_t m_referenceSlot{0};        ///< Slot index of m_referenceSounding
};

} // namespace ns3::fddmimo

#endif // FDD_DOPPLER_H
