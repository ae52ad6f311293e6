// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SLOT_H
#define FDD_SLOT_H

#include "ns3/fdd-radio.h"
#include "ns3/nstime.h"

#include <optional>

namespace ns3::fddmimo
{

/// The phases of a slot. All radios of a medium complete one phase before the next begins.
enum class SlotPhase : uint8_t
{
    ADMIT,         ///< Users attach, detach, measure RSRP, and change their cell or relay
    SIGNAL,        ///< Arrays configure their links, receive SRS and schedule CSI-RS
    REPORT,        ///< Users measure CSI-RS, request a grant for their reports, and send a BSR
    RELAY_GRANT,   ///< Relays allocate the uplink to their users' CSI reports
    SEND_TO_RELAY, ///< Users transmit their CSI reports to their relays
    RELAY_REPORT,  ///< Relays receive their users' reports and encode the first-hop reports
    GRANT,         ///< Base stations allocate the uplink
    SEND,          ///< Users and relays transmit on the uplink
    RELAY_UPLINK,  ///< Relays receive the uplink signals that they forward
    SCHEDULE,      ///< Base stations receive the uplink and transmit the downlink; relays forward
    RECEIVE,       ///< Users and relays receive the downlink and measure interference
    DELIVER,       ///< Devices deliver packets to the upper layer and refill their queues
};

/// Interface of an object that a medium calls in every slot.
class SlotListener
{
  public:
    virtual ~SlotListener() = default;

    /// Run one of the phases for which the listener is registered.
    virtual void RunPhase(SlotPhase phase, uint64_t slot) = 0;

    /**
     * @return The base station of the only cell that the listener accesses in `phase`, except
     *     through InOrder() and LockShared(). Different cells may run in parallel. The default
     *     implementation returns no cell.
     */
    virtual std::optional<RadioId> GetCell(SlotPhase phase) const;
};

/// A half-open range of indices.
struct IndexRange
{
    uint32_t begin; ///< First index
    uint32_t end;   ///< One past the last index
};

/**
 * @return The indices, among `fineCount` equal intervals of a band, that lie in interval
 *     `coarseIndex` of `coarseCount`; if `fineCount` is not larger, the index at its centre.
 */
IndexRange MapToFineIndices(uint32_t coarseIndex, uint32_t coarseCount, uint32_t fineCount);

/// The time-frequency resources of one slot on one band.
struct SlotFormat
{
    /**
     * Create the format of the numerology, from 15 to 120 kHz, whose slot duration is nearest.
     *
     * @param bandwidth Bandwidth in Hz. An NR channel bandwidth gets NR's resource block count; any
     *     other is 95.4% occupied.
     * @param slotDuration Duration of a slot.
     * @param subbandCount Number of report subbands, each of which gets an integer number of RBGs.
     * @return A format in which all resource elements are usable.
     */
    static SlotFormat Of(double bandwidth, Time slotDuration, uint32_t subbandCount);

    /**
     * The PMI sub-bands of a band with the smaller sub-band size of TS 38.214, Table 5.2.1.4-2.
     *
     * @param precodersPerSubband R, the PMI sub-bands in one CQI sub-band: 1 or 2.
     * @return 1 below 24 resource blocks, where NR reports are wideband; at most 36.
     */
    uint32_t CountNrSubbands(uint32_t precodersPerSubband) const;

    /// @return The number of a slot's 14 OFDM symbols that DMRS occupies for `layerCount` layers.
    uint32_t CountDmrsSymbols(uint32_t layerCount) const
    {
        return (layerCount + dmrsPortCount - 1) / dmrsPortCount;
    }

    /// @return The number of DMRS resource elements over the entire band for `layerCount` layers.
    double CountDmrsResourceElements(uint32_t layerCount) const
    {
        return resourceElementCount / 14 * CountDmrsSymbols(layerCount);
    }

    /**
     * @return The data resource elements per layer with `layerCount` layers, as a fraction of those
     *     with one layer. The DMRS overhead is interpolated linearly, because a greedy scheduler
     *     would stop at its steps.
     */
    double GetDataFraction(size_t layerCount, double availableResourceElements) const;

    /**
     * @return The maximum layer count, up to `maxLayers`, whose DMRS leaves half of
     *     `availableResourceElements` for data.
     */
    uint32_t GetMaxLayerCount(double availableResourceElements) const;

    Time duration;                  ///< Slot duration
    uint32_t resourceBlockCount{1}; ///< Number of resource blocks in the band
    uint32_t rbgCount{1};           ///< Number of resource-block groups (RBGs), all of equal width
    uint32_t prgCount{1}; ///< Number of precoding resource-block groups; a multiple of rbgCount
    double resourceElementCount{0};   ///< Total number of resource elements
    double usableResourceElements{0}; ///< Number of resource elements outside the control region
    uint32_t maxLayers{1};            ///< Attribute Medium::MaxLayers
    uint32_t dmrsPortCount{1};        ///< Attribute Medium::DmrsPorts
    uint32_t subbandCount{1};         ///< Number of report subbands of a frequency-selective link
    uint32_t exactLayerCount{0};      ///< Attribute Medium::Layers
};

} // namespace ns3::fddmimo

#endif // FDD_SLOT_H
