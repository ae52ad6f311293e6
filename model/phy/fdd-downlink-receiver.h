// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DOWNLINK_RECEIVER_H
#define FDD_DOWNLINK_RECEIVER_H

#include "fdd-interference.h"
#include "fdd-layer-detector.h"
#include "fdd-repeated-paths.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-workers.h"

#include <map>

namespace ns3::fddmimo
{

/// Computes the SINR of the downlink layers of each user and relay in a slot, after MMSE-IRC.
class DownlinkReceiver
{
  public:
    /// The Medium attributes that the receiver uses.
    struct Settings
    {
        Modulation modulation{Modulation::QPSK}; ///< Attribute Medium::ProbeModulation
        uint32_t probeSymbolCount{0};            ///< Attribute Medium::ProbeSymbols
        uint32_t referenceSymbolCount{0};        ///< Attribute Medium::ReferenceSymbols
        bool isFadingThreadSafe{false};          ///< Whether worker threads may evaluate the fading
    };

    /**
     * `links`, `band` and `repeaters` must outlive this object. `seed` seeds the probe symbols and
     * the DMRS noise.
     */
    DownlinkReceiver(LinkTable& links,
                     const BandOccupancy& band,
                     const std::vector<Repeater*>& repeaters,
                     const SlotFormat& format,
                     uint64_t seed);

    /// Receive all transmissions of the current slot.
    void RunSlot(const Settings& settings, WorkerPool& workers);

    /**
     * @return The receptions of the layers from `sender` to `receiver`, in ascending frequency. The
     *     receiver must have at least one layer in this slot.
     */
    std::span<const LayerReception> GetReceptions(RadioId sender, RadioId receiver) const;

    /**
     * Set `covariances` to the interference covariance at `receiver` in each RBG, from all
     * transmitters except `sender`, normalised to the noise power.
     */
    void MeasureInterference(RadioId sender,
                             RadioId receiver,
                             std::vector<ComplexMatrix>& covariances);

  private:
    /// State of one pair of sender and receiver.
    struct ReceiverState
    {
        RadioId sender;         ///< Transmitting radio
        RadioId receiver;       ///< Receiving radio
        uint64_t seed;          ///< Base seed of the noise on DMRS and probe symbols
        uint64_t slotNumber{0}; ///< Latest slot in which the receiver had a layer
        const Transmission* transmission{nullptr}; ///< Desired transmission of that slot
        /// BandOccupancy::Entry::allocationIndex of that transmission's first allocation
        uint32_t firstAllocationIndex{0};

        const PackedChannel* channel{nullptr};       ///< Desired channel in that slot
        std::vector<Interference::Source> sources{}; ///< Interference sources of that slot
        RepeatedPaths repeatedPaths{};               ///< Paths through repeaters in that slot
        std::vector<LayerReception> receptions{};    ///< Layer receptions of that slot
    };

    /// Scratch buffers of one worker thread.
    struct Scratch
    {
        LayerDetector detector; ///< Detector of the samples that this thread receives
        /// Covariance of the other-cell interference (antennas x antennas)
        ComplexMatrix interferenceCovariance;
        /// Covariance of the noise that repeaters forward; empty without repeaters
        ComplexMatrix repeaterNoiseCovariance;
        /// (H B)^T over the noise amplitude, for each frequency sample of an RBG, and spare
        /// capacity
        Eigen::MatrixXcf amplitudes;

        ComplexMatrix repeatedAmplitudes; ///< Amplitudes through repeaters (streams x antennas)
    };

    /// @return The state of `sender` and `receiver`, which is created on first use.
    ReceiverState& GetOrCreateState(RadioId sender, RadioId receiver);

    /// Evaluate the fading of the desired, interfering and repeated paths of `state`.
    void EvaluateChannels(ReceiverState& state);

    /**
     * Pass all frequency samples of the states of one task to the detector, allocation by
     * allocation, so that the interferers' beams stay in the CPU cache. Any worker thread may call
     * this function.
     */
    void RunTask(size_t taskIndex, Scratch& scratch);

    /// Pass the frequency samples of the `layers` of one allocation to the detector.
    void ReceiveLayers(ReceiverState& state,
                       uint32_t allocationIndex,
                       IndexRange layers,
                       Scratch& scratch) const;

    /// Append `state` to the active states, and assign it to a task.
    void AddActiveState(ReceiverState& state);

    /**
     * Pass the frequency samples of the equal `rbgs` of one allocation to the detector.
     * `forwardedIndex` counts the samples of that allocation.
     */
    void ReceiveRbgs(ReceiverState& state,
                     uint32_t allocationIndex,
                     IndexRange layers,
                     IndexRange rbgs,
                     size_t& forwardedIndex,
                     Scratch& scratch) const;

    LinkTable& m_links;                        ///< True channels of the medium
    const BandOccupancy& m_band;               ///< Downlink transmissions of this slot
    const std::vector<Repeater*>& m_repeaters; ///< Repeaters of the medium
    SlotFormat m_format;                       ///< Slot format of the medium
    Interference m_interference;               ///< Other-cell interference of this slot
    uint64_t m_seed;                           ///< Base seed of the receiver states

    Settings m_settings;      ///< Settings of this slot
    uint64_t m_slotNumber{0}; ///< Number of RunSlot() calls
    /// Receiver states, indexed by receiver and then by sender
    std::vector<std::map<RadioId, ReceiverState>> m_states;
    std::vector<ReceiverState*> m_activeStates; ///< States that have a layer in this slot
    std::vector<IndexRange> m_tasks;            ///< Ranges of `m_activeStates` with the same sender
    std::vector<Scratch> m_scratchBuffers;      ///< Scratch buffers, indexed by worker thread
};

} // namespace ns3::fddmimo

#endif // FDD_DOWNLINK_RECEIVER_H
