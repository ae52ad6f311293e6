// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LAYER_DETECTOR_H
#define FDD_LAYER_DETECTOR_H

#include "fdd-probe-symbols.h"
#include "fdd-records.h"
#include "fdd-slot.h"
#include "fdd-transmission.h"

namespace ns3::fddmimo
{

/**
 * Computes the SINR terms and symbol errors of downlink layers after MMSE-IRC. It processes
 * DOUBLE_LANE_COUNT frequency samples at a time, which may belong to different receivers. A result
 * does not depend on the other samples of its batch.
 */
class LayerDetector
{
  public:
    /// One frequency sample of one receiver. Amplitudes and covariances are relative to the noise.
    struct Sample
    {
        /// The receptions of the receiver, which must not be cleared before FinishBatch()
        std::vector<LayerReception>* receptions;
        size_t firstReceptionIndex; ///< Index in `receptions` of the result of the first layer
        std::span<const Transmission::Stream> streams; ///< Streams of the serving transmitter
        IndexRange layers;           ///< Indices of the receiver's streams in `streams`
        ForwardedSignal forwarded;   ///< Output of the transmitter, if it is a relay
        double noisePower;           ///< Noise power of the receiver, in W
        double evm;                  ///< Error vector magnitude of the transmitter
        double referenceSampleCount; ///< Number of DMRS samples; 0 for the true channel
        uint64_t seed;               ///< Seed of the noise on DMRS and probe symbols
    };

    /**
     * Start a slot with at most `maxStreamCount` streams per allocation, and `probeSymbolCount`
     * symbols per stream that are determined by `seed`.
     */
    void BeginSlot(Modulation modulation,
                   uint32_t probeSymbolCount,
                   uint32_t maxStreamCount,
                   uint64_t seed);

    /**
     * Add a sample to the batch, and finish the batch if it is full.
     *
     * @param sample Receiver and streams.
     * @param amplitudes Effective channel (at least the streams x antennas).
     * @param interference Covariance of the other transmitters (antennas x antennas).
     * @param repeaterNoise Covariance of the noise that repeaters forward; may be empty.
     */
    void AddSample(const Sample& sample,
                   const Eigen::Ref<const Eigen::MatrixXcf>& amplitudes,
                   const ComplexMatrix& interference,
                   const ComplexMatrix& repeaterNoise);

    /// Write the Reception of each layer of the samples added so far.
    void FinishBatch();

  private:
    /// Compute `m_combiners`.
    void ComputeCombiners();

    /// Write the Reception of `layer` for each sample that has that layer.
    void DetectLayer(uint32_t layer);

    ProbeSymbols m_probes;          ///< Probe symbols of this slot
    uint32_t m_probeSymbolCount{0}; ///< Number of probe symbols per stream
    uint32_t m_maxStreamCount{0};   ///< Index of the first probe stream of other users' layers
    std::vector<Sample> m_samples;  ///< Samples of the batch, by lane
    bool m_hasRepeaterNoise{false}; ///< Whether any sample has a nonzero `m_repeaterNoise`

    // Rows beyond the streams of a sample, and unused lanes, are zero.
    DoubleBatch m_desiredChannel; ///< The receiver's streams x antennas
    DoubleBatch m_otherChannel;   ///< The transmitter's other streams x antennas
    /// For each row of `m_otherChannel`, 1 if it is in the receiver's JSDM group
    std::vector<DoubleLanes> m_sameGroupFlags;
    DoubleBatch m_interference;  ///< Lower triangle of the other cells' covariance
    DoubleBatch m_repeaterNoise; ///< Lower triangle of the repeaters' noise covariance
    DoubleBatch m_covariance;    ///< Scratch buffer: covariance of all impairments
    DoubleBatch m_combiners;     ///< Receive combiners (layers x antennas)
    /// Scratch buffer: amplitudes of the desired and then the other streams, after one combiner
    DoubleBatch m_amplitudes;
};

} // namespace ns3::fddmimo

#endif // FDD_LAYER_DETECTOR_H
