// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NETWORK_FLAGS_H
#define FDD_NETWORK_FLAGS_H

#include "fdd-flags.h"

#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-result-row.h"

namespace ns3::fddmimo
{

/**
 * Add the handover algorithm flags. If `allowDisabling` is true, --handover also accepts off, which
 * keeps each user in its initial cell.
 */
void AddHandoverFlags(Flags& flags, bool allowDisabling);

/**
 * Apply the handover flags to `cell`, and add the column handover to `row`. @return Whether users
 * can change cells.
 */
bool ConfigureHandover(const Point& point, bool allowDisabling, CellHelper& cell, ResultRow& row);

/// Add the relay flags of a cell, with default values for a repeater's maximum gain and isolation.
void AddCellRelayFlags(Flags& flags,
                       const std::string& maxGainDb = "90",
                       const std::string& isolationDb = "115");

/// Apply the relay flags to `cell`, and add their columns to `row`.
void ConfigureCellRelays(const Point& point, CellHelper& cell, ResultRow& row);

/// Throw InvalidSetting if a relay flag is set but none of `points` has a relay that uses it.
void CheckCellRelayFlags(const std::vector<Point>& points, bool hasRelays);

} // namespace ns3::fddmimo

#endif // FDD_NETWORK_FLAGS_H
