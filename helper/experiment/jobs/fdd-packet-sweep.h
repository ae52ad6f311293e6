// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PACKET_SWEEP_H
#define FDD_PACKET_SWEEP_H

#include "ns3/fdd-packet-flags.h"
#include "ns3/fdd-results.h"

namespace ns3::fddmimo
{

/// One point of a packet-level sweep, ready to run.
struct PacketExperiment
{
    PacketFlags flags;                  ///< Speed, traffic, timing and output options
    std::shared_ptr<Scenario> scenario; ///< Scenario, configured except for `flags`
    ResultRow settings;                 ///< Setting columns that start each row

    /// Optional callback that adds program-specific result columns to each row.
    std::function<void(const Metrics&, ResultRow&)> addResults{};
};

/// Program-specific plot panels and table columns, which replace the defaults.
struct Presentation
{
    std::vector<Panel> panels; ///< Panels of the plot
    /// Result columns of the table, which precede the FTP and uplink columns.
    std::vector<std::string> columns;
};

/**
 * Create and validate the experiment of every point, so that an invalid one throws InvalidSetting
 * before any run. Then run each experiment and report its results.
 *
 * The runs execute in parallel in forked processes, and their output is identical to that of
 * sequential execution. They execute in the calling process with --jobs=1, with --pcap, or if a
 * scenario has a beforeRun callback.
 */
void RunPacketSweep(const std::string& programName,
                    const std::vector<Point>& points,
                    const std::function<PacketExperiment(const Point&)>& createExperiment,
                    const std::optional<Presentation>& presentation = {});

} // namespace ns3::fddmimo

#endif // FDD_PACKET_SWEEP_H
