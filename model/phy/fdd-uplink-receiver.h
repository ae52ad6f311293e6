// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_UPLINK_RECEIVER_H
#define FDD_UPLINK_RECEIVER_H

#include "fdd-band-occupancy.h"
#include "fdd-records.h"
#include "fdd-repeater.h"

#include "ns3/fdd-link-table.h"
#include "ns3/fdd-random.h"

namespace ns3::fddmimo
{

/**
 * Computes the SINR of the uplink streams at an array in a slot, after MMSE-IRC. It does not count
 * symbol errors.
 */
class UplinkReceiver
{
  public:
    /// `links`, `band` and `repeaters` must outlive this object.
    UplinkReceiver(LinkTable& links,
                   const BandOccupancy& band,
                   const std::vector<Repeater*>& repeaters,
                   const SlotFormat& format);

    /**
     * Receive transmissions jointly, including the interference of all others in the slot.
     *
     * @param desiredTransmissions Single-stream transmissions to one array. Frequency ranges that
     *     overlap must be equal.
     * @param referenceSymbolCount Attribute Medium::ReferenceSymbols.
     * @param random Generator of the DMRS noise.
     * @param receptions Set to the reception results.
     */
    void ReceiveTransmissions(std::span<const Transmission* const> desiredTransmissions,
                              uint32_t referenceSymbolCount,
                              Random& random,
                              std::vector<LayerReception>& receptions);

  private:
    /// A stream on the frequency range that is being received.
    struct ReceivedStream
    {
        const Transmission* transmission;           ///< Transmission that contains the stream
        const Transmission::Allocation* allocation; ///< Allocation whose only stream this is
        double snr;           ///< Linear SNR averaged over the frequency range, without fading
        uint32_t sourceIndex; ///< Index among the desired transmissions
    };

    /**
     * Add the strong interfering streams on `frequencyRange` of `rbg` to `m_streams`.
     * @return The power of the weak interferers, normalised to the noise power.
     */
    double AddInterferers(RadioId receiver, uint32_t rbg, const BandPart& frequencyRange);

    /// Set `m_channels` to the channels of `m_streams` in `rbg`, normalised to the noise amplitude.
    void ReadChannels(RadioId receiver, uint32_t rbg);

    /**
     * Set `channel` to the uplink fading of `link` in `rbg`, for the precoder `beam` or, if that is
     * empty, for the first transmit antenna.
     */
    void ReadChannel(const LinkTable::LinkGain& link,
                     const ComplexMatrix& beam,
                     uint32_t rbg,
                     Eigen::Ref<ComplexVector> channel);

    /**
     * Add to `m_channels` the paths through `repeater`, at a linear `gain`, on `frequencyRange` of
     * `rbg`, and append a column for the forwarded noise and interference.
     * @return For a weak repeater link, which gets no column, that forwarded power normalised to
     *     the noise power; otherwise 0.
     */
    double AddRepeatedPaths(const Repeater& repeater,
                            double gain,
                            RadioId receiver,
                            uint32_t rbg,
                            const BandPart& frequencyRange);

    /// Append the receptions of the first `desiredCount` entries of `m_streams`.
    void CombineStreams(Index desiredCount,
                        double weakInterferencePower,
                        uint32_t referenceSymbolCount,
                        Random& random,
                        std::vector<LayerReception>& receptions) const;

    LinkTable& m_links;                        ///< True channels of the medium
    const BandOccupancy& m_band;               ///< Uplink transmissions of this slot
    const std::vector<Repeater*>& m_repeaters; ///< Repeaters of the medium
    SlotFormat m_format;                       ///< Slot format of the medium
    /// Scratch buffer: distinct frequency ranges of the desired transmissions
    std::vector<BandPart> m_frequencyRanges;
    /// Scratch buffer: desired streams, followed by interferers in descending power
    std::vector<ReceivedStream> m_streams;
    std::vector<double> m_repeaterGains; ///< Scratch buffer: linear uplink gain of each repeater
    ComplexMatrix m_channels;            ///< Scratch buffer: stream channels (antennas x streams)
};

} // namespace ns3::fddmimo

#endif // FDD_UPLINK_RECEIVER_H
