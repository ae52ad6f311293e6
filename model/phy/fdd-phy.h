// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PHY_H
#define FDD_PHY_H

#include "fdd-link-budget.h"
#include "fdd-records.h"
#include "fdd-slot.h"
#include "fdd-transmission.h"

#include "ns3/fdd-packed-channel.h"
#include "ns3/fdd-random.h"

#include <span>

namespace ns3::fddmimo
{

class Medium;

/// A link between two radios of one medium, as shared by both radios.
struct PhyLink
{
    LinkId id;               ///< ID of the link on the medium
    RadioId sender;          ///< Radio that transmits the downlink from its array
    RadioId receiver;        ///< Radio that receives the downlink
    uint32_t txAntennaCount; ///< Antenna count of `sender`
    uint32_t rxAntennaCount; ///< Antenna count of `receiver`
    uint32_t subbandCount;   ///< Number of CSI report subbands
    /// Number of frequency ranges with their own channel estimate: the subbands or the PRGs
    uint32_t precoderCount;
    uint32_t prgCount;             ///< Number of PRGs; `subbandCount` if each subband is flat
    uint32_t frequencySampleCount; ///< Number of frequency samples of the downlink channel
    LinkBudget budget;             ///< Mean SNR and interference of the link
    Random noiseRandom; ///< Generator of the CSI-RS and SRS noise, independent of other links
    double phase{0};    ///< Phase offset between the two oscillators, in rad
    Time phaseTime{};   ///< Time of the last update of `phase`
    /// Uplink precoder configured for `receiver`; empty for its first antenna
    ComplexMatrix uplinkBeam{};
};

/**
 * The PHY of one node's radio on one medium. It returns only quantities that a real receiver can
 * measure.
 */
class Phy
{
  public:
    /// Add `radio` to `medium` and start the medium. `seed` seeds the noise on the radio's links.
    Phy(Ptr<Medium> medium, const Radio& radio, uint64_t seed);
    Phy(const Phy&) = delete;
    Phy& operator=(const Phy&) = delete;
    ~Phy();

    /// Update the radio's powers or bearing.
    void UpdateRadioConfig(const Radio& radio);

    /// Call `listener` in the given `phases` of every slot, for the lifetime of this object.
    void AddListener(SlotListener& listener, std::initializer_list<SlotPhase> phases);

    /// @return A new link from this radio's array to `rxPhy`.
    PhyLink CreateLink(const Phy& rxPhy, const LinkPins& overrides);

    /// Release a link returned by CreateLink().
    void ReleaseLink(const PhyLink& link);

    /// Start transmitting reference signals, so that other radios measure this radio.
    void EnableReferenceSignals();

    /// Suspend reception until the radio next measures RSRPs or gets a link.
    void SuspendReception();

    /// Call LinkTable::MeasureRsrps() for this radio.
    void MeasureRsrps(double errorDb, std::vector<double>& powers);

    /// @return The noise power over the band at one antenna, in W.
    double GetNoisePower() const;

    /// @return The number of antennas.
    uint32_t GetAntennaCount() const;

    /// @return The ID of the radio on its medium.
    RadioId GetId() const
    {
        return m_id;
    }

    /// @return The time-frequency resources of a slot.
    const SlotFormat& GetFormat() const
    {
        return m_format;
    }

    /// @return The total transmit power, in W.
    double GetPower() const;

    /// @return The layout of the antenna array.
    ArrayLayout GetLayout() const;

    /// @return The array's calibration between the uplink and downlink bands.
    ArrayCalibration GetCalibration() const;

    /// @return The downlink carrier frequency divided by the uplink carrier frequency.
    double GetCarrierRatio() const;

    /// Transmit in this slot. `transmission` must remain unchanged until the slot ends.
    void StartTransmission(const Transmission& transmission);

    /**
     * @return The receptions of this radio's layers of `transmission`, including the interference
     *     of all other transmissions.
     */
    std::span<const LayerReception> ReceiveDownlink(const Transmission& transmission) const;

    /// @return Whether any other transmitter interferes at the receiver of `link`.
    bool HasInterferers(const PhyLink& link) const;

    /**
     * Set `covariances` to the interference covariance in each RBG, normalised to the noise power,
     * as measured on CSI-IM.
     */
    void MeasureInterference(const PhyLink& link, std::vector<ComplexMatrix>& covariances);

    /**
     * Receive CSI-RS, including the oscillators' phase drift and the sender's EVM.
     *
     * @param link Link whose receiver is this radio.
     * @param portBeams Beams of the ports, as in ChannelOracle::ReadPortChannels().
     * @param noiseVariance Noise variance of each channel entry.
     * @param resourceElementCount Number of resource elements averaged for each entry.
     * @param pilots Set to the channel over the ports, plus noise.
     */
    void ReceiveCsiRs(PhyLink& link,
                      const ComplexMatrix* portBeams,
                      double noiseVariance,
                      double resourceElementCount,
                      PackedSamples& pilots);

    /**
     * Set `sounding` to the SRS from the first `antennaCount` antennas of the link's receiver: one
     * row per antenna and frequency sample, in antenna-major order.
     * @return The noise variance of each entry.
     */
    double ReceiveSrs(PhyLink& link, uint32_t antennaCount, ComplexMatrix& sounding);

    /**
     * @return The linear uplink SNR at one antenna, without fading, when the link's receiver
     *     transmits on `bandFraction` of the band.
     */
    double GetUplinkSnr(const PhyLink& link, double bandFraction) const;

    /**
     * Transmit on the uplink in this slot, with power control.
     *
     * @param link Link whose receiver is this radio.
     * @param frequencyRanges Frequency ranges to transmit on.
     * @param powerBudget Maximum fraction of the radio's power to use.
     * @param transmission Set to the transmission. It must remain unchanged until the slot ends.
     * @return The fraction of the radio's power that is used.
     */
    double SendUplink(const PhyLink& link,
                      std::span<const BandPart> frequencyRanges,
                      double powerBudget,
                      Transmission& transmission);

    /**
     * Set `receptions` to the result of receiving `desiredTransmissions` at this array, including
     * the interference of all other transmissions.
     */
    void ReceiveUplink(std::span<const Transmission* const> desiredTransmissions,
                       std::vector<LayerReception>& receptions);

  private:
    /**
     * @return The uplink power of the link's receiver on `bandFraction` of the band, in the unit of
     *     Transmission::Stream::power.
     */
    double ComputeUplinkPower(const PhyLink& link, double bandFraction, double powerBudget) const;

    /**
     * Advance the phase drift between the link's oscillators to the current time.
     * @return The phasor of the phase offset.
     */
    Complex AdvancePhaseDrift(PhyLink& link) const;

    Ptr<Medium> m_medium; ///< Medium of the radio
    SlotFormat m_format;  ///< Slot format of the medium
    RadioId m_id;         ///< ID of the radio on the medium
    uint64_t m_seed;      ///< Base seed of the noise on the radio's links
    Random m_random;      ///< Generator of the noise on uplink DMRS
    /// Listeners registered by AddListener(), with their phases
    std::vector<std::pair<SlotListener*, SlotPhase>> m_listeners;
};

} // namespace ns3::fddmimo

#endif // FDD_PHY_H
