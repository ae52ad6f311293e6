// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_FLAGS_H
#define FDD_RELAY_FLAGS_H

#include "fdd-scheme-flags.h"

#include "ns3/fdd-result-row.h"

#include <array>

namespace ns3::fddmimo
{

/// The flag values that describe a relay link at one point of a sweep.
struct RelayFlags
{
    /// Add the antenna, correlation, pilot, feedback size and weight file flags to `flags`.
    static void AddTo(Flags& flags);

    /// Parse and validate the relay flags of `point`.
    explicit RelayFlags(const Point& point);

    /// Add the columns antennas, correlation and bits to `row`.
    void Describe(ResultRow& row) const;

    std::array<uint32_t, 3> antennas; ///< Antenna counts of the source, relay and destination
    double correlation;               ///< Value of --correlation
    double phaseDeg;                  ///< Value of --phase, in degrees
    uint32_t pilots;                  ///< Value of --pilots; 0 for one per transmit antenna
    uint32_t bits;                    ///< Value of --bits
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_FLAGS_H
