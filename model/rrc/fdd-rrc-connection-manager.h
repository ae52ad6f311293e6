// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RRC_CONNECTION_MANAGER_H
#define FDD_RRC_CONNECTION_MANAGER_H

#include "fdd-service-status.h"
#include "fdd-stacks.h"

#include <deque>

namespace ns3::fddmimo
{

/// The path between the network and a user.
struct ServingPath
{
    uint32_t cell{0};                ///< Index of the serving cell in the network
    std::optional<uint32_t> relay{}; ///< Index of the serving relay in the network, if any

    /// @return Whether both paths are equal.
    bool operator==(const ServingPath&) const = default;
};

/**
 * Establishes and releases the links of cells, networks and relay links. A user's RLC and HARQ
 * entities are preserved across path changes. All changes must precede the phase SIGNAL.
 */
class RrcConnectionManager
{
  public:
    /// The state of a relay or a repeater.
    struct Relay : RelayStack
    {
        /// Hop from the base station, while a half-duplex relay has users
        std::shared_ptr<FirstHop> firstHop{};
        std::vector<uint32_t> userIndices{}; ///< Indices of the users connected through the relay
    };

    /// The state of a user.
    struct User : UserStack
    {
        LinkPins overrides;                ///< Fixed channel parameters of the user's links
        std::shared_ptr<HarqEntity> harq;  ///< Network-side HARQ entity
        bool isConnected{true};            ///< Value from SetConnected()
        std::optional<ServingPath> path{}; ///< Current path; empty while the user has no link
        uint32_t macUserIndex{0}; ///< Index of this user in the serving cell's BaseStationMac
        /// Last hop of the most recent path: that from the relay, if there are two routes
        std::shared_ptr<CsiLink> lastHop{};
    };

    /// Manage `cells`. `gatewayTraces` are the traces of their gateway, if they have one.
    RrcConnectionManager(std::vector<CellStack> cells, std::optional<LinkTraces> gatewayTraces);

    /// Add the next relay.
    void AddRelay(const RelayStack& relay);

    /**
     * Add the next user, without a path.
     *
     * @param user Layers of the user.
     * @param rlcSender Network-side RLC sender of the user, which must outlive this object.
     * @param rlcReceiver Network-side RLC receiver of the user, which must outlive this object.
     * @param overrides Fixed channel parameters of the user's links.
     * @param seed Seed of the uplink block errors.
     */
    void AddUser(const UserStack& user,
                 RlcSender& rlcSender,
                 RlcReceiver& rlcReceiver,
                 const LinkPins& overrides,
                 uint64_t seed);

    /// Connect a user that has no path, over `path`.
    void ConnectUser(uint32_t userIndex, const ServingPath& path);

    /// Release the user's path, if it has one. The user's packets remain queued.
    void ReleaseUser(uint32_t userIndex);

    /**
     * Set whether a user is connected, on all its hops. The packets of a disconnected user are
     * dropped.
     */
    void SetConnected(uint32_t userIndex, bool isConnected);

    /// @return The service status of a user whose current or next path is `path`.
    ServiceStatus GetServiceStatus(uint32_t userIndex, const ServingPath& path) const;

    /// @return The cells.
    const std::vector<CellStack>& GetCells() const
    {
        return m_cells;
    }

    /// @return The relays.
    const std::deque<Relay>& GetRelays() const
    {
        return m_relays;
    }

    /// @return The users.
    const std::deque<User>& GetUsers() const
    {
        return m_users;
    }

  private:
    /// @return The tracer settings of hop `hopIndex` of a connected user.
    LinkTracer::Settings GetTracerSettings(uint32_t userIndex, uint32_t hopIndex) const;

    /// @return A CSI link over `phyLink`, traced as hop `hopIndex` of a connected user.
    std::shared_ptr<CsiLink> CreateCsiLink(const PhyLink& phyLink,
                                           uint32_t userIndex,
                                           uint32_t hopIndex,
                                           uint64_t seed) const;

    /**
     * Create the route of a user through a half-duplex `relay`, and set the base station's end in
     * `route`.
     * @return The user's end of the route.
     */
    UserMac::LastHop CreateRelayedRoute(uint32_t userIndex, Relay& relay, RouteContext& route);

    /**
     * Create the direct route of a user, which includes `relay` if that is a repeater, and set the
     * base station's end in `route`.
     * @return The user's end of the route.
     */
    UserMac::LastHop CreateDirectRoute(uint32_t userIndex, const Relay* relay, RouteContext& route);

    /// Trace a relay's first hop under the index of its first connected user.
    void UpdateFirstHopTracer(const Relay& relay) const;

    std::vector<CellStack> m_cells;            ///< Arrays of the cells, by cell index
    std::optional<LinkTraces> m_gatewayTraces; ///< Trace sources of the gateway, if there is one
    std::deque<Relay> m_relays;                ///< Relays, by relay index
    std::deque<User> m_users;                  ///< Users, by user index
};

} // namespace ns3::fddmimo

#endif // FDD_RRC_CONNECTION_MANAGER_H
