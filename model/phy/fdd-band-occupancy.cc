// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-band-occupancy.h"

#include <algorithm>

namespace ns3::fddmimo
{

void
BandOccupancy::BeginSlot(uint32_t rbgCount)
{
    m_entries.resize(rbgCount);
    for (size_t rbg = 0; !m_transmissions.empty() && rbg < rbgCount; ++rbg)
    {
        m_entries[rbg].clear();
    }
    m_transmissions.clear();
    m_changeFlags.assign(rbgCount + 1, 0);
    m_allocationCount = 0;
}

void
BandOccupancy::AddTransmission(const Transmission& transmission)
{
    const auto transmissionIndex = static_cast<uint32_t>(m_transmissions.size());
    m_transmissions.push_back(&transmission);
    for (const Transmission::Allocation& allocation : transmission.allocations)
    {
        Entry entry{&transmission, &allocation, transmissionIndex, m_allocationCount++, 0};
        for (const Transmission::Stream& stream : allocation.streams)
        {
            entry.power += stream.power;
        }
        const auto [begin, end] = FindRbgs(allocation.part);
        for (uint32_t rbg = begin; rbg < end; ++rbg)
        {
            m_entries[rbg].push_back(entry);
        }

        // An RBG that the allocation covers only partially differs from both adjacent RBGs.
        m_changeFlags[begin] = m_changeFlags[end] = 1;
        m_changeFlags[begin + 1] |= allocation.part.begin * GetRbgCount() > begin + 1e-9 ? 1 : 0;
        m_changeFlags[end - 1] |= allocation.part.end * GetRbgCount() < end - 1e-9 ? 1 : 0;
    }
}

IndexRange
BandOccupancy::FindRbgs(const BandPart& frequencyRange) const
{
    const auto begin = std::min(static_cast<uint32_t>(frequencyRange.begin * GetRbgCount() + 1e-9),
                                GetRbgCount() - 1);
    const auto end = static_cast<uint32_t>(std::ceil(frequencyRange.end * GetRbgCount() - 1e-9));
    return {begin, std::clamp(end, begin + 1, GetRbgCount())};
}

IndexRange
BandOccupancy::FindEqualRbgs(IndexRange rbgs, bool isFlat) const
{
    uint32_t end = rbgs.begin + 1;
    while (isFlat && end < rbgs.end && m_changeFlags[end] == 0)
    {
        ++end;
    }
    return {rbgs.begin, end};
}

} // namespace ns3::fddmimo
