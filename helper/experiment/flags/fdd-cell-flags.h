// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_FLAGS_H
#define FDD_CELL_FLAGS_H

#include "fdd-channel-flags.h"
#include "fdd-jsdm-flags.h"
#include "fdd-radio-flags.h"

#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-packet-sweep.h"

namespace ns3::fddmimo
{

/// The flag values of a packet-level cell at one point of a sweep.
struct CellFlags
{
    /// Add the cell flags to `flags`, with `defaultChannel` as the default of --channel.
    static void AddTo(Flags& flags,
                      const PacketFlags::Defaults& defaults,
                      const std::string& defaultChannel,
                      ChannelFlags::ChannelTypes channelTypes = ChannelFlags::ANY);

    /// Parse and validate the cell flags of `point`.
    explicit CellFlags(const Point& point);

    /// Apply the preset, schemes and channel to `cell`. Incompatible settings throw InvalidSetting.
    void Configure(CellHelper& cell) const;

    /// @return The setting columns of the preset and the schemes.
    ResultRow Describe() const;

    PacketFlags packets;     ///< Flags common to all packet-level examples
    RadioFlags radio;        ///< Carrier, numerology, transmit power and layer flags
    JsdmFlags jsdm;          ///< Flags common to all JSDM examples
    std::string scheduler;   ///< Value of --scheduler, or empty if unset
    uint32_t maxStreamCount; ///< Value of --streams, or 0 if unset
    ChannelFlags channel;    ///< Fading model and antenna port flags
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_FLAGS_H
