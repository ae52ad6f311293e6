// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rrc-connection-manager.h"

#include "ns3/fdd-relay-donor.h"
#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

RrcConnectionManager::RrcConnectionManager(std::vector<CellStack> cells,
                                           std::optional<LinkTraces> gatewayTraces)
    : m_cells(std::move(cells)),
      m_gatewayTraces(gatewayTraces)
{
}

void
RrcConnectionManager::AddRelay(const RelayStack& relay)
{
    m_relays.push_back({relay});
    relay.phy.EnableReferenceSignals();
}

void
RrcConnectionManager::AddUser(const UserStack& user,
                              RlcSender& rlcSender,
                              RlcReceiver& rlcReceiver,
                              const LinkPins& overrides,
                              uint64_t seed)
{
    const Connection& connection = user.mac.GetConnection();
    const Ptr<LinkControl> linkControl = m_cells[0].components.linkControl;
    m_users.push_back({user,
                       overrides,
                       std::make_shared<HarqEntity>(
                           HarqEntity{{rlcSender, connection.downlinkHarq, linkControl},
                                      {rlcReceiver, connection.uplinkHarq, linkControl, seed}})});
}

LinkTracer::Settings
RrcConnectionManager::GetTracerSettings(uint32_t userIndex, uint32_t hopIndex) const
{
    const CellStack& cell = m_cells[m_users[userIndex].path.value().cell];
    LinkTracer::Settings settings{{cell.traces}, userIndex, hopIndex, cell.csiSamplingInterval};
    for (const std::optional<LinkTraces>& traces : {m_users[userIndex].traces, m_gatewayTraces})
    {
        if (traces)
        {
            settings.devices.push_back(*traces);
        }
    }
    return settings;
}

std::shared_ptr<CsiLink>
RrcConnectionManager::CreateCsiLink(const PhyLink& phyLink,
                                    uint32_t userIndex,
                                    uint32_t hopIndex,
                                    uint64_t seed) const
{
    return std::make_shared<CsiLink>(
        CsiLink{phyLink, {GetTracerSettings(userIndex, hopIndex), phyLink.budget, seed}});
}

UserMac::LastHop
RrcConnectionManager::CreateRelayedRoute(uint32_t userIndex, Relay& relay, RouteContext& route)
{
    const User& user = m_users[userIndex];
    const CellStack& cell = m_cells[user.path.value().cell];
    if (!relay.firstHop)
    {
        const auto link = CreateCsiLink(cell.phy.CreateLink(relay.phy, user.overrides),
                                        userIndex,
                                        0,
                                        relay.tracerSeeds.Bits());
        link->endsAtRelay = true;
        const RelayControl control;
        relay.firstHop = std::make_shared<FirstHop>(
            FirstHop{link,
                     std::make_unique<RelayDonor>(cell.phy, link->phyLink, control.GetTxEnd())});
        relay.mac->ConnectDonor(link, control.GetRxEnd(), cell.components);
    }
    const auto link = CreateCsiLink(relay.phy.CreateLink(user.phy, {{}, user.overrides.snrDb}),
                                    userIndex,
                                    1,
                                    user.tracerSeed);
    const HopControl firstHop;
    const HopControl secondHop;
    route = {relay.firstHop, firstHop.GetTxEnd()};
    relay.mac->AddUser(link, firstHop.GetRxEnd(), secondHop.GetTxEnd());
    return {link, secondHop.GetRxEnd(), relay.mac->GetComponents()};
}

UserMac::LastHop
RrcConnectionManager::CreateDirectRoute(uint32_t userIndex, const Relay* relay, RouteContext& route)
{
    const User& user = m_users[userIndex];
    const CellStack& cell = m_cells[user.path.value().cell];
    PhyLink phyLink = cell.phy.CreateLink(user.phy, user.overrides);
    if (relay && relay->repeater)
    {
        Require(!user.overrides.sector,
                "user ",
                userIndex,
                " has a configured group, but a repeater requires the angles from the node "
                "positions");
        Require(!user.overrides.snrDb,
                "user ",
                userIndex,
                " has a pinned SNR of ",
                user.overrides.snrDb.value_or(0),
                " dB, but a repeater requires the path loss from the node positions");
        relay->repeater->AddUser(phyLink);
    }
    const auto link =
        CreateCsiLink(phyLink, userIndex, relay && !relay->repeater ? 2 : 0, user.tracerSeed);
    const HopControl control;
    route = {std::make_shared<FirstHop>(FirstHop{link}), control.GetTxEnd()};
    return {link, control.GetRxEnd(), cell.components};
}

void
RrcConnectionManager::ConnectUser(uint32_t userIndex, const ServingPath& path)
{
    User& user = m_users[userIndex];
    const CellStack& cell = m_cells[path.cell];
    Relay* relay = path.relay ? &m_relays[*path.relay] : nullptr;
    if (relay && !cell.components.hasUplink)
    {
        // A relay link has all three links in every mode, so that all modes have the same channels.
        cell.phy.CreateLink(relay->phy, user.overrides);
        relay->phy.CreateLink(user.phy, user.overrides);
        cell.phy.CreateLink(user.phy, user.overrides);
    }

    user.path = path;
    UserContext context{user.phy.GetId(), user.mac.GetConnection().grants.GetTxEnd(), user.harq};
    auto& [directRoute, relayedRoute] = context.routes;
    UserMac::LastHop directHop;
    UserMac::LastHop relayedHop;
    if (relay && relay->mac)
    {
        relayedHop = CreateRelayedRoute(userIndex, *relay, relayedRoute);
    }
    if (!relay || !relay->mac || relay->mode == RelayMode::BEST)
    {
        directHop = CreateDirectRoute(userIndex, relay, directRoute);
    }
    user.lastHop = relayedHop.link ? relayedHop.link : directHop.link;
    context.tracer = {user.lastHop, &user.lastHop->tracer};
    user.mac.SetRoutes({directHop, relayedHop});
    user.macUserIndex = cell.mac.AddUser(std::move(context));
    user.notifyRelay(path.relay);
    if (relay)
    {
        relay->userIndices.push_back(userIndex);
        UpdateFirstHopTracer(*relay);
    }
}

void
RrcConnectionManager::ReleaseUser(uint32_t userIndex)
{
    User& user = m_users[userIndex];
    if (!user.path)
    {
        return;
    }
    const ServingPath path = std::exchange(user.path, {}).value();
    const CellStack& cell = m_cells[path.cell];
    user.mac.SetRoutes({});
    user.harq->sender.ReestablishEntity();
    user.harq->receiver.ReestablishEntity();
    user.phy.ReleaseLink(user.lastHop->phyLink);
    user.notifyRelay({});
    if (path.relay)
    {
        Relay& relay = m_relays[*path.relay];
        std::erase(relay.userIndices, userIndex);
        relay.repeater ? relay.repeater->RemoveUser(user.phy.GetId())
                       : relay.mac->RemoveUser(user.phy.GetId());
        if (relay.mac && relay.userIndices.empty())
        {
            relay.mac->ReleaseDonor();
            cell.phy.ReleaseLink(std::exchange(relay.firstHop, nullptr)->link->phyLink);
        }
        UpdateFirstHopTracer(relay);
    }
    cell.mac.RemoveUser(user.macUserIndex);
}

void
RrcConnectionManager::UpdateFirstHopTracer(const Relay& relay) const
{
    if (relay.firstHop)
    {
        const uint32_t userIndex = std::ranges::max(relay.userIndices, {}, [this](uint32_t index) {
            return m_users[index].isConnected;
        });
        relay.firstHop->link->tracer.SetSettings(GetTracerSettings(userIndex, 0));
    }
}

void
RrcConnectionManager::SetConnected(uint32_t userIndex, bool isConnected)
{
    User& user = m_users[userIndex];
    if (!isConnected)
    {
        user.harq->sender.ResetEntity();
        user.harq->receiver.ResetEntity();
    }
    user.mac.SetConnected(isConnected);
    if (std::exchange(user.isConnected, isConnected) == isConnected || !user.path)
    {
        return;
    }
    m_cells[user.path->cell].mac.SetConnected(user.macUserIndex, isConnected);
    if (const Relay* relay = user.path->relay ? &m_relays[*user.path->relay] : nullptr;
        relay && relay->mac)
    {
        relay->mac->SetConnected(user.phy.GetId(), isConnected);
        UpdateFirstHopTracer(*relay);
    }
}

ServiceStatus
RrcConnectionManager::GetServiceStatus(uint32_t userIndex, const ServingPath& path) const
{
    const User& user = m_users.at(userIndex);
    const CellStack& cell = m_cells[path.cell];
    ServiceStatus status{
        .snr = user.lastHop ? user.lastHop->phyLink.budget.GetMeanSnr(Direction::DOWNLINK) : 0,
        .isRelayed = path.relay && m_relays[*path.relay].mode != RelayMode::DIRECT,
        .cell = path.cell,
        .siteMobility = cell.mobility};
    if (user.path)
    {
        status.isInRange = cell.mac.IsInRange(user.macUserIndex, false);
        status.isInterferenceLimited = !cell.mac.IsInRange(user.macUserIndex, true);
        if (const auto firstHop = path.relay ? m_relays[*path.relay].firstHop : nullptr)
        {
            status.snr = std::min(status.snr,
                                  firstHop->link->phyLink.budget.GetMeanSnr(Direction::DOWNLINK));
            status.isRelayed = cell.mac.IsRelayed(user.macUserIndex);
        }
    }
    return status;
}

} // namespace ns3::fddmimo
