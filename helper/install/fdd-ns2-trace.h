// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NS2_TRACE_H
#define FDD_NS2_TRACE_H

#include "ns3/waypoint.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/**
 * Read the trajectory of one node from an ns-2 mobility trace, as written by SUMO's traceExporter.
 *
 * Unlike Ns2MobilityHelper, this function rejects lines that it cannot parse, and positions that
 * are inconsistent with the speeds, such as geographic degrees. A height of 0 is replaced by 1.5 m.
 *
 * @param path Path of the file, of at most 1 GiB.
 * @param nodeId ID of the node in the file; the default is the smallest ID.
 * @return Waypoints for a WaypointMobilityModel, starting at time 0.
 */
std::vector<Waypoint> ReadNs2Trace(const std::string& path, std::optional<uint64_t> nodeId = {});

/// One node of an ns-2 mobility trace.
struct Ns2Vehicle
{
    uint64_t nodeId;                 ///< ID of the node in the file
    std::vector<Waypoint> waypoints; ///< Trajectory, as returned by ReadNs2Trace()
    Time enters;                     ///< Time of the first timed record; 0 if there is none
    /**
     * Time of the last record, or the end of the movement if all records have the same time. It is
     * empty if the node does not move in that case.
     */
    std::optional<Time> leaves;
};

/// @return All nodes of the trace at `path`, in ascending order of ID.
std::vector<Ns2Vehicle> ReadNs2Vehicles(const std::string& path);

} // namespace ns3::fddmimo

#endif // FDD_NS2_TRACE_H
