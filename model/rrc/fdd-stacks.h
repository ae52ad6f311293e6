// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_STACKS_H
#define FDD_STACKS_H

#include "ns3/fdd-base-station-mac.h"
#include "ns3/fdd-relay-mac.h"
#include "ns3/fdd-repeater-control.h"
#include "ns3/fdd-user-mac.h"

namespace ns3::fddmimo
{

/// The layers of a base station, or of a relay link's source, that RRC configures.
struct CellStack
{
    Phy& phy;                        ///< Radio of the array
    BaseStationMac& mac;             ///< MAC of the array
    const MacComponents& components; ///< Models and settings of the cell
    LinkTraces traces;               ///< Trace sources of the array's device
    uint32_t csiSamplingInterval;    ///< Attribute CsiSampling
    Ptr<MobilityModel> mobility;     ///< Mobility model of the array's node
};

/// The layers of a relay that RRC configures. In the mode DIRECT, it has only a PHY.
struct RelayStack
{
    Phy& phy;                           ///< Radio of the relay
    RelayMode mode;                     ///< Attribute RelayStation::Mode
    Random tracerSeeds;                 ///< Generator of the seeds of the first hop's tracers
    RelayMac* mac{nullptr};             ///< MAC of a half-duplex relay
    RepeaterControl* repeater{nullptr}; ///< Control of a repeater
};

/// The layers of a user, or of a relay link's destination, that RRC configures.
struct UserStack
{
    Phy& phy;               ///< Radio of the user
    UserMac& mac;           ///< MAC of the user
    const bool& isAttached; ///< Whether the user currently requests to be in the network
    /// Trace sources of the user's device; empty if they belong to its own transmissions
    std::optional<LinkTraces> traces;
    uint64_t tracerSeed; ///< Seed of the last hop's tracers
    /// Called with the index of the user's relay, if any, when its path changes
    std::function<void(std::optional<uint32_t>)> notifyRelay;
};

} // namespace ns3::fddmimo

#endif // FDD_STACKS_H
