// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RANK_SELECTOR_H
#define FDD_RANK_SELECTOR_H

#include "fdd-cqi.h"

#include "ns3/fdd-require.h"

#include <array>

namespace ns3::fddmimo
{

/**
 * Selects the rank of a user that reports its channel instead of precoders, or that sends no
 * precoder reports.
 *
 * From its pilots, the user measures the single-user rate of each rank with two precoders: the
 * current eigenvectors and the statistical beams. The rate with the base station's precoder is
 * interpolated between the two according to the error variance of the base station's estimate.
 */
class RankSelector
{
  public:
    /// Measurement inputs of one CSI-RS occasion.
    struct Measurement
    {
        /// Channel at each frequency sample (antennas x ports)
        const PackedSamples& channels;
        /// Total transmit power divided by the noise power, without fading; linear
        double snr;
        /**
         * Eigenvector rows of each sub-band, as in CqiMeter::EstimateSpectralEfficiency(); may be
         * empty
         */
        const SubbandChannels& eigenRows;
        /// Statistical beams (ports x beams), strongest first
        const ComplexMatrix& statisticalBeams;
    };

    /**
     * @return Whether the ranks up to `maxRank` need a measurement at this CSI-RS occasion. Call
     *     this function once per occasion.
     */
    bool IsMeasurementDue(uint32_t maxRank);

    /// Update the rate statistics of the ranks up to `maxRank`.
    void MeasureRates(const CqiMeter& meter, const Measurement& measurement, uint32_t maxRank);

    /**
     * @return The rank up to `maxRank` with the highest expected rate, for an `errorVariance` from
     *     0 to 1.
     */
    uint32_t SelectRank(double errorVariance, uint32_t maxRank);

  private:
    /// Running statistics of the rates of one rank, in bits per resource element.
    struct RateStatistics
    {
        double sampleCount{0};               ///< Number of measurements
        double meanEigenRate{0};             ///< Mean rate with the current eigenvectors
        double meanStatisticalRate{0};       ///< Mean rate with the statistical beams
        double meanSquareStatisticalRate{0}; ///< Mean squared rate with the statistical beams
    };

    std::array<RateStatistics, MAX_RANK> m_rates; ///< Rate statistics, indexed by rank - 1
    uint64_t m_occasionCount{0}; ///< Number of IsMeasurementDue() calls with maxRank > 1
    uint32_t m_rank{1};          ///< Most recently selected rank
};

} // namespace ns3::fddmimo

#endif // FDD_RANK_SELECTOR_H
