// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_USER_CONTEXT_H
#define FDD_USER_CONTEXT_H

#include "fdd-mac-messages.h"
#include "fdd-relay-route.h"

#include "ns3/fdd-csi-link.h"

namespace ns3::fddmimo
{

/// The network-side HARQ entity of a user. It is preserved across handovers.
struct HarqEntity
{
    HarqSender sender;     ///< Sender of downlink blocks
    HarqReceiver receiver; ///< Receiver of uplink blocks
};

/// The base station's state for one of its radio links. The users of a relay share it.
struct FirstHop
{
    std::shared_ptr<CsiLink> link;            ///< Link to a user or a relay
    std::unique_ptr<RelayRoute> relayRoute{}; ///< Routes through the relay; null for a user
    uint32_t linkIndex{0};                    ///< Index of the link among the array's links
    /// First slot in which the previous block has traversed all hops of its route
    uint64_t nextDownlinkSlot{0};
    std::optional<uint64_t> lastSrsSlot{}; ///< Slot of the latest SRS for uplink scheduling
};

/// The base station's state for one route to one user.
struct RouteContext
{
    std::shared_ptr<FirstHop> firstHop{}; ///< First hop; null if the route does not exist
    HopControl::TxEnd control{};          ///< Channel for the user's blocks on the first hop
    Olla downlinkOlla{};                  ///< Downlink OLLA state
    bool wasReporting{false}; ///< Whether `downlinkOlla` was adapted on beams from CSI reports
};

/// The base station's state for one user.
struct UserContext
{
    RadioId radioId;             ///< Radio ID of the user, as in Grant
    GrantControl::TxEnd control; ///< Channel for uplink grants and buffer status reports
    /// HARQ entity; null after the user is removed and its index is free
    std::shared_ptr<HarqEntity> harq;
    std::array<RouteContext, 2> routes{};       ///< Routes to the user, indexed by Route
    std::shared_ptr<const LinkTracer> tracer{}; ///< Tracer of the user's last hop
    bool isConnected{true};                     ///< Whether the user may be scheduled
    BufferStatusReport bufferStatus{};          ///< Latest buffer status report
    Olla uplinkOlla{};                          ///< OLLA state of the single uplink route
    Route route{Route::DIRECT};                 ///< Route used in this slot

    /// @return The state of the current route.
    RouteContext& GetRoute()
    {
        return routes[static_cast<size_t>(route)];
    }

    /// @return The state of the current route, read-only.
    const RouteContext& GetRoute() const
    {
        return routes[static_cast<size_t>(route)];
    }

    /// @return The first hop of the current route.
    FirstHop& GetFirstHop() const
    {
        return *GetRoute().firstHop;
    }

    /// @return The radio link of the current route's first hop.
    PhyLink& GetPhyLink() const
    {
        return GetFirstHop().link->phyLink;
    }
};

} // namespace ns3::fddmimo

#endif // FDD_USER_CONTEXT_H
