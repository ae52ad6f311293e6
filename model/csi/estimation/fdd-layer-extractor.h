// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LAYER_EXTRACTOR_H
#define FDD_LAYER_EXTRACTOR_H

#include "ns3/fdd-packed-channel.h"

namespace ns3::fddmimo
{

/**
 * Converts a user's channel at each frequency sample into one row per layer and sub-band.
 *
 * A row is u^H H for a combiner u, and the feedback scheme treats it as the channel of a single
 * antenna. With several antennas, each layer is scaled to the mean power of one antenna, and its
 * gain is reported through the CQI or GetRowGains().
 *
 * An unweighted mean over a sub-band cancels the paths whose delay is near the reciprocal of the
 * sub-band width. Therefore, unless the rows are eigenvectors, H is the weighted sum that retains
 * the maximum power.
 */
class LayerExtractor
{
  public:
    /// Method of computing the combiners.
    enum CombinerType : uint8_t
    {
        EIGENVECTORS, ///< The rows are each sub-band's eigenvectors
        WIDEBAND,     ///< One wideband combiner per layer, from the latest pilots
        /**
         * One wideband combiner per layer that tracks only the long-term covariance, so that the
         * rows are predictable
         */
        SMOOTH,
    };

    /**
     * @param subbandCount Number of sub-bands, each with the same number of frequency samples.
     * @param layerCount Number of layers; at most the number of antennas and of ports. With 0, each
     *     row is a receive antenna.
     * @param combinerType Method of computing the combiners.
     */
    LayerExtractor(uint32_t subbandCount, uint32_t layerCount, CombinerType combinerType);

    /// @return Whether each row is a receive antenna instead of a layer.
    bool HasAntennaRows() const
    {
        return m_layerCount == 0;
    }

    /**
     * Adapt the frequency weights and the wideband combiners towards the dominant eigenmodes of
     * `frequencySamples`.
     */
    void UpdateWeights(const PackedSamples& frequencySamples);

    /// Set `rows` to the layers of each sub-band, strongest first.
    void ExtractLayers(const PackedSamples& frequencySamples, SubbandChannels& rows) const;

    /**
     * @return The long-term output power of each combiner relative to one antenna, by which
     *     ExtractLayers() normalises its row. Empty unless the combiner type is SMOOTH and there
     *     are several antennas.
     */
    const RealVector& GetRowGains() const
    {
        return m_rowGains;
    }

  private:
    /// Update the weights of the frequency samples within a sub-band.
    void UpdateFrequencyWeights(const PackedSamples& frequencySamples);

    /// Update the wideband combiners.
    void UpdateCombiners(const PackedSamples& frequencySamples);

    /**
     * Set each column of `rows` to the combiners' outputs for the weighted sum of the
     * `frequencySamples` of one sub-band (`rowCount` x ports, row-major).
     */
    void CombineSamples(const PackedSamples& frequencySamples,
                        Index rowCount,
                        Eigen::Ref<PackedChannel> rows) const;

    uint32_t m_subbandCount;     ///< Number of sub-bands
    uint32_t m_layerCount;       ///< Number of layers; 0 for one row per antenna
    CombinerType m_combinerType; ///< Method of computing the combiners
    ComplexMatrix m_combiners;   ///< Wideband combiners (antennas x layers)
    /// Running mean of the covariance between the antennas, for SMOOTH
    ComplexMatrix m_antennaCovariance;
    double m_pilotCount{0}; ///< Number of CSI-RS occasions in m_antennaCovariance
    RealVector m_rowGains;  ///< Long-term gain of each combiner; see GetRowGains()
    /// Running sum of the covariance between the frequency samples of a sub-band
    ComplexMatrix m_frequencyCovariance;
    /// Dominant eigenvector of m_frequencyCovariance; empty for an unweighted mean
    ComplexMatrix m_frequencyWeights;
};

} // namespace ns3::fddmimo

#endif // FDD_LAYER_EXTRACTOR_H
