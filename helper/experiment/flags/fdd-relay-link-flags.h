// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_LINK_FLAGS_H
#define FDD_RELAY_LINK_FLAGS_H

#include "fdd-radio-flags.h"
#include "fdd-relay-flags.h"

#include "ns3/fdd-packet-sweep.h"
#include "ns3/fdd-relay-helper.h"

namespace ns3::fddmimo
{

/// The flag values of a packet-level relay link at one point of a sweep.
struct RelayLinkFlags
{
    /// Add the relay link flags to `flags`, with `defaultModes` as the default of --mode.
    static void AddTo(Flags& flags,
                      const PacketFlags::Defaults& defaults,
                      const std::string& defaultModes);

    /// Parse and validate the relay link flags of `point`.
    explicit RelayLinkFlags(const Point& point);

    /// Throw InvalidSetting if a flag is set that none of `points` uses.
    static void CheckSweep(const std::vector<Point>& points);

    /// Apply the preset, feedback scheme and channel to `link`.
    void Configure(RelayHelper& link) const;

    /// @return The setting columns of the preset, the feedback scheme and the link.
    ResultRow Describe() const;

    PacketFlags packets;  ///< Flags common to all packet-level examples
    RadioFlags radio;     ///< Carrier, numerology and transmit power flags
    RelayFlags relay;     ///< Flags common to all relay examples
    NamedScheme feedback; ///< Scheme selected by --feedback
    std::string mode;     ///< Value of --mode
    std::string gainMode; ///< Value of --gain
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_LINK_FLAGS_H
