// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MEDIUM_H
#define FDD_MEDIUM_H

#include "fdd-band-occupancy.h"
#include "fdd-modem.h"
#include "fdd-slot.h"

#include "ns3/fdd-link-table.h"
#include "ns3/fdd-random.h"
#include "ns3/node.h"
#include "ns3/traced-callback.h"

#include <map>

namespace ns3::fddmimo
{

class DownlinkReceiver;
class PhaseRunner;
class Repeater;
class WorkerPool;
struct LayerReception;

/**
 * The radio channel shared by a set of interfering radios: their slot clock, links and
 * transmissions.
 *
 * The slot clock runs indefinitely, so a simulation needs Simulator::Stop().
 */
class Medium : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Medium();
    ~Medium() override;

    /**
     * Assign the random streams of fading, probe symbols and path loss.
     * @return The number of streams assigned.
     */
    int64_t AssignStreams(int64_t stream);

    /**
     * Enable wrap-around, so that each user receives from the nearest image of each site. Call it
     * before Start().
     */
    void SetWrapAround(const WrapAround& shifts);

    /// Record the MPI rank of `node`. Throws if another node on this medium has a different rank.
    void RegisterNode(const Node& node);

    /// Create the default models and start the slot clock, unless the medium has already started.
    void Start();

    /// @return A medium with the two carriers swapped, for the reverse direction of relay links.
    Ptr<Medium> GetReverseMedium();

    /// @return The attribute Fading, which is set once the medium has started.
    const Ptr<FadingModel>& GetFading() const
    {
        return m_fading;
    }

    /// @return The time-frequency resources of a slot.
    SlotFormat GetFormat() const;

    /// @return The carrier frequency of `direction`, in Hz.
    double GetFrequency(Direction direction) const;

    /// @return The true channels between the radios. The medium must have started.
    LinkTable& GetLinks() const;

    /// @return The list of repeaters; each Repeater registers itself in it.
    std::vector<Repeater*>& GetRepeaters()
    {
        return m_repeaters;
    }

    /// Call `listener` in `phase` of every slot.
    void AddListener(SlotListener& listener, SlotPhase phase);

    /// Stop calling `listener` in `phase`.
    void RemoveListener(SlotListener& listener, SlotPhase phase);

    /// Add a transmission to its band. It must remain unchanged until the slot ends.
    void AddTransmission(const Transmission& transmission);

    /// @return The downlink receiver, whose results are valid in the phase RECEIVE.
    DownlinkReceiver& GetDownlinkReceiver() const
    {
        return *m_downlinkReceiver;
    }

    /**
     * Set `receptions` to the result of receiving `desiredTransmissions` at their array; they must
     * have been passed to AddTransmission(). `random` generates the DMRS noise.
     */
    void ReceiveUplink(std::span<const Transmission* const> desiredTransmissions,
                       Random& random,
                       std::vector<LayerReception>& receptions);

    /**
     * @return The transmit power over the entire band, in W, that fractional power control (TS
     *     38.213, clause 7.1.1) sets for a linear `pathGain`.
     */
    double GetControlledPower(double pathGain) const;

    /// Signature of the traces Transmission and UplinkTransmission.
    using TransmissionCallback = void (*)(const Transmission&);

  private:
    /// @return The number of report sub-bands, from the attributes and the fading model.
    uint32_t CountSubbands() const;

    /// @return The number of downlink frequency samples in each RBG of `format`.
    uint32_t CountSamplesPerRbg(const SlotFormat& format) const;

    /// Run one slot, and schedule the next.
    void RunSlot();

    double m_frequency{0};                          ///< Attribute Frequency
    double m_uplinkFrequency{0};                    ///< Attribute UplinkFrequency
    double m_bandwidth{0};                          ///< Attribute Bandwidth
    Time m_slotDuration;                            ///< Attribute SlotDuration
    double m_controlFraction{0};                    ///< Attribute ControlShare
    uint32_t m_maxLayers{0};                        ///< Attribute MaxLayers
    uint32_t m_dmrsPortCount{0};                    ///< Attribute DmrsPorts
    uint32_t m_exactLayerCount{0};                  ///< Attribute Layers
    uint32_t m_subbandCount{0};                     ///< Attribute Subbands
    uint32_t m_precodersPerSubband{0};              ///< Attribute PrecodersPerSubband
    uint32_t m_prgSize{0};                          ///< Attribute PrgSize
    uint32_t m_frequencySamplesPerRbg{0};           ///< Attribute FrequencySamples
    double m_uplinkP0{0};                           ///< Attribute UplinkP0
    double m_uplinkAlpha{0};                        ///< Attribute UplinkAlpha
    uint32_t m_threadCount{0};                      ///< Attribute Threads
    uint32_t m_pathLossSlots{0};                    ///< Attribute PathLossSlots
    double m_weakInterferenceFraction{0};           ///< Attribute FaintShare
    uint32_t m_probeSymbolCount{0};                 ///< Attribute ProbeSymbols
    uint32_t m_referenceSymbolCount{0};             ///< Attribute ReferenceSymbols
    Modulation m_probeModulation{Modulation::QPSK}; ///< Attribute ProbeModulation
    Ptr<FadingModel> m_fading;                      ///< Attribute Fading
    Ptr<PropagationLossModel> m_pathLoss;           ///< Attribute PathLoss

    std::optional<WrapAround> m_wrapAround; ///< Site shifts from SetWrapAround()
    SeedSource m_fadingSeeds;               ///< Seed source of the links' fading
    SeedSource m_probeSeeds;                ///< Seed source of the downlink receiver
    std::optional<uint32_t> m_mpiRank;      ///< MPI rank of the registered nodes
    Ptr<Medium> m_reverseMedium;            ///< Medium created by the first GetReverseMedium()
    std::unique_ptr<LinkTable> m_links;     ///< True channels; created by Start()
    SlotFormat m_format;                    ///< Slot format; set by Start()
    std::unique_ptr<DownlinkReceiver> m_downlinkReceiver; ///< Downlink receiver; created by Start()
    std::unique_ptr<WorkerPool> m_workers;      ///< Thread pool; created in the first slot
    std::unique_ptr<PhaseRunner> m_phaseRunner; ///< Runs a phase on several threads
    /// Listeners of each phase, in order of registration
    std::map<SlotPhase, std::vector<SlotListener*>> m_listeners;
    std::vector<Repeater*> m_repeaters;   ///< Registered repeaters
    uint64_t m_slot{0};                   ///< Index of the current slot
    std::array<BandOccupancy, 2> m_bands; ///< Transmissions of this slot, indexed by Direction
    TracedCallback<const Transmission&> m_downlinkTrace; ///< Trace Transmission
    TracedCallback<const Transmission&> m_uplinkTrace;   ///< Trace UplinkTransmission
};

} // namespace ns3::fddmimo

#endif // FDD_MEDIUM_H
