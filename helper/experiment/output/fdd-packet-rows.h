// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PACKET_ROWS_H
#define FDD_PACKET_ROWS_H

#include "ns3/fdd-packet-sweep.h"

namespace ns3::fddmimo
{

/// @return A row with every column of `experiment`, and no measured value.
ResultRow MakeEmptyRow(const PacketExperiment& experiment);

/**
 * Add the rows of one point: a single row, or one per run, interval and user as its flags select.
 *
 * @param experiment Configuration of the point.
 * @param records Run records of the point; at least one.
 * @param baselineRecords Run records of its baseline; empty if it has none.
 * @param results Receives the rows, and notes on missing intervals.
 */
void AddPointRows(const PacketExperiment& experiment,
                  std::span<const RunRecord> records,
                  std::span<const RunRecord> baselineRecords,
                  Results& results);

/**
 * @return The panels and table columns of `customPresentation`, or else the default ones, followed
 *     by those that the traffic and --baseline of `flags` require. `hasDrops` is true if any packet
 *     was lost.
 */
Presentation MakePresentation(const std::optional<Presentation>& customPresentation,
                              const PacketFlags& flags,
                              bool hasDrops);

} // namespace ns3::fddmimo

#endif // FDD_PACKET_ROWS_H
