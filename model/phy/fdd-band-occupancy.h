// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BAND_OCCUPANCY_H
#define FDD_BAND_OCCUPANCY_H

#include "fdd-slot.h"
#include "fdd-transmission.h"

#include <span>

namespace ns3::fddmimo
{

/// The transmissions on one band in one slot, indexed by resource-block group (RBG).
class BandOccupancy
{
  public:
    /// One allocation that overlaps an RBG.
    struct Entry
    {
        const Transmission* transmission;           ///< Transmission that contains the allocation
        const Transmission::Allocation* allocation; ///< The allocation's streams and beams
        uint32_t transmissionIndex; ///< Index of the transmission in GetTransmissions()
        uint32_t allocationIndex;   ///< Index among all allocations of the slot
        double power;               ///< Total power of the allocation's streams, in W
    };

    /// Start an empty slot with `rbgCount` RBGs.
    void BeginSlot(uint32_t rbgCount);

    /// Add a transmission, which must remain unchanged until the slot ends.
    void AddTransmission(const Transmission& transmission);

    /// @return The transmissions added in this slot.
    std::span<const Transmission* const> GetTransmissions() const
    {
        return m_transmissions;
    }

    /// @return The allocations that overlap the RBG with index `rbg`.
    std::span<const Entry> GetEntries(uint32_t rbg) const
    {
        return m_entries[rbg];
    }

    /// @return The number of RBGs in the band.
    uint32_t GetRbgCount() const
    {
        return m_entries.size();
    }

    /// @return The RBGs that `frequencyRange` overlaps.
    IndexRange FindRbgs(const BandPart& frequencyRange) const;

    /**
     * @return The first RBG of `rbgs` and, if the channel `isFlat`, the consecutive RBGs that have
     *     the same allocations.
     */
    IndexRange FindEqualRbgs(IndexRange rbgs, bool isFlat) const;

  private:
    /// Transmissions of this slot, in order of addition
    std::vector<const Transmission*> m_transmissions;
    std::vector<std::vector<Entry>> m_entries; ///< Overlapping allocations, indexed by RBG
    /// For each RBG, 1 if its allocations differ from those of the previous RBG
    std::vector<uint8_t> m_changeFlags;
    uint32_t m_allocationCount{0}; ///< Number of allocations added in this slot
};

} // namespace ns3::fddmimo

#endif // FDD_BAND_OCCUPANCY_H
