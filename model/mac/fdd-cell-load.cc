// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-load.h"

#include <algorithm>

namespace ns3::fddmimo
{

void
CellLoad::AddSlot(const ResourceRecord& usage, double currentActiveCount)
{
    // The window is long compared with a relay change, which itself changes the load.
    constexpr double AVERAGING_WINDOW_SLOTS = 500;
    const double weight = 1 / std::min(++slotCount + 50, AVERAGING_WINDOW_SLOTS);
    usedFraction += weight * (usage.used - usedFraction);
    meanLayerCount += weight * (usage.layers - meanLayerCount);
    activeUserCount += weight * (currentActiveCount - activeUserCount);
}

double
CellLoad::GetLayersPerUsedBlock() const
{
    return std::max(meanLayerCount / (usedFraction + 1e-9), 1.0);
}

} // namespace ns3::fddmimo
