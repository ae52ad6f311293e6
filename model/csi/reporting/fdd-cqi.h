// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CQI_H
#define FDD_CQI_H

#include "ns3/fdd-matrix-batch.h"
#include "ns3/fdd-packed-channel.h"

#include <span>

namespace ns3::fddmimo
{

/**
 * Quantise the sub-band CQIs to the report format: 6 bits for their mean in steps of 2 dB and, if
 * there are several sub-bands, 2 bits per sub-band for an offset of +-1 or +-3 dB.
 *
 * @param snrs Linear SINR of each sub-band; quantised in place.
 * @return The number of bits that the CQIs occupy in the report.
 */
uint32_t QuantiseCqi(std::span<double> snrs);

/**
 * User-side estimator of the interference covariance on a link, and of the spectral efficiency of
 * candidate precoders.
 */
class CqiMeter
{
  public:
    /// Initialise with spatially white interference of `interferenceToNoise` times the noise power.
    CqiMeter(uint32_t antennaCount, uint32_t subbandCount, double interferenceToNoise);

    /**
     * Update the running mean with CSI-IM `covariances`, one per RBG, normalised to the noise
     * power.
     */
    void AddInterferenceMeasurement(const std::vector<ComplexMatrix>& covariances);

    /**
     * Decay the interference estimate after a period without a measurement, so that a stale value
     * does not prevent the user from being scheduled.
     */
    void DecayInterference();

    /// @return 1 + interference / noise, averaged over the antennas and the band.
    double GetNoiseRise() const
    {
        return m_noiseRise;
    }

    /**
     * Set `cqi` to the mean post-IRC SINR of a unit-gain channel in each sub-band, at the linear
     * SNR `snr`. `cqi` is empty if there is no interference.
     */
    void ComputeInterferenceCqi(double snr, std::vector<double>& cqi) const;

    /**
     * Estimate the spectral efficiency of single-user transmission with equal layer powers,
     * MMSE-IRC and one codeword for all layers.
     *
     * @param frequencySamples Channel at each frequency sample (antennas x ports).
     * @param snr Total transmit power divided by the noise power, without fading; linear.
     * @param precoderRows One matrix per sub-band, or one for the band. The precoders are the
     *     conjugates of its rows, which may have any power.
     * @param rank Number of leading rows to use.
     * @param cqi Set to the per-layer SINR of each sub-band, multiplied by `rank` and divided by
     *     the mean row power.
     * @return The expected spectral efficiency, in bits per resource element.
     */
    double EstimateSpectralEfficiency(const PackedSamples& frequencySamples,
                                      double snr,
                                      const SubbandChannels& precoderRows,
                                      uint32_t rank,
                                      std::vector<double>& cqi) const;

  private:
    /// Recompute `m_factors` and `m_noiseRise` from `m_interference`.
    void UpdateFactors();

    /// Multiply the interference covariances by `weight`.
    void ScaleInterference(double weight);

    uint32_t m_subbandCount; ///< Number of sub-bands
    /**
     * Lower triangle of the interference covariance, normalised to the noise power, with one
     * sub-band in each lane
     */
    std::vector<DoubleBatch> m_interference;
    /// Cholesky factor of the interference-plus-noise covariance of each sub-band
    std::vector<DoubleBatch> m_factors;
    double m_noiseRise{1}; ///< Mean of 1 + interference / noise, linear
};

} // namespace ns3::fddmimo

#endif // FDD_CQI_H
