// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_LOAD_H
#define FDD_CELL_LOAD_H

#include "ns3/fdd-records.h"

namespace ns3::fddmimo
{

/// Running means of a cell's downlink load. The initial values represent full load.
struct CellLoad
{
    double usedFraction{1};    ///< Fraction of the band in use
    double meanLayerCount{1};  ///< Number of layers, averaged over the entire band
    double activeUserCount{1}; ///< Number of users with data
    double slotCount{0};       ///< Number of slots added to the means

    /// Update the means with one slot's resource `usage` and number of users with data.
    void AddSlot(const ResourceRecord& usage, double currentActiveCount);

    /// @return The mean number of layers that share the power of a used resource block.
    double GetLayersPerUsedBlock() const;
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_LOAD_H
