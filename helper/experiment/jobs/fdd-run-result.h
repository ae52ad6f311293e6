// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RUN_RESULT_H
#define FDD_RUN_RESULT_H

#include "ns3/fdd-metrics.h"

#include <string>

namespace ns3::fddmimo
{

/// The data that a sweep stores for one run.
struct RunResult
{
    RunRecord record;                        ///< Combined record of all cells
    std::vector<std::string> outageMessages; ///< One diagnostic for each user that received no data

    /// @return The lossless binary encoding, for another process of the same executable.
    std::string Serialize() const;

    /// @return The result that Serialize() encoded as `bytes`.
    static RunResult Deserialize(const std::string& bytes);
};

} // namespace ns3::fddmimo

#endif // FDD_RUN_RESULT_H
