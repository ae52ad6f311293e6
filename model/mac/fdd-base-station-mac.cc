// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-base-station-mac.h"

#include "ns3/fdd-require.h"
#include "ns3/log.h"

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddBaseStationMac");

BaseStationMac::BaseStationMac(Phy& phy,
                               const MacComponents& components,
                               Ptr<UserScheduler> scheduler,
                               Ptr<UserScheduler> uplinkScheduler,
                               const BeamformerFactory& makeBeamformer,
                               uint64_t seed)
    : m_phy(phy),
      m_format(phy.GetFormat()),
      m_components(components),
      m_collector(phy, components, seed),
      m_beamformer(makeBeamformer(m_collector)),
      m_downlinkScheduler(phy,
                          m_users,
                          m_collector.GetTrackers(),
                          *m_beamformer,
                          scheduler,
                          components.linkControl),
      m_uplinkScheduler(phy, m_users, uplinkScheduler, components.linkControl)
{
    phy.EnableReferenceSignals();
    phy.AddListener(*this, {SlotPhase::SIGNAL, SlotPhase::GRANT, SlotPhase::SCHEDULE});
}

bool
BaseStationMac::HasUser(const FirstHop& hop, bool requiresConnected) const
{
    return std::ranges::any_of(m_users, [&](const UserContext& user) {
        return (requiresConnected ? user.isConnected : user.harq != nullptr) &&
               (user.routes[0].firstHop.get() == &hop || user.routes[1].firstHop.get() == &hop);
    });
}

uint32_t
BaseStationMac::AddUser(UserContext user)
{
    NS_LOG_INFO("radio " << user.radioId << " connects to radio " << m_phy.GetId());
    for (const Route route : {Route::DIRECT, Route::RELAYED})
    {
        if (FirstHop* hop = user.routes[std::to_underlying(route)].firstHop.get())
        {
            user.route = route;
            hop->linkIndex = hop->relayRoute && HasUser(*hop, false)
                                 ? hop->linkIndex
                                 : m_collector.AddLink(hop->link);
            m_collector.GetTrackers()[hop->linkIndex].SetConnected(true);
        }
    }
    auto contextIt = std::ranges::find(m_users, user.radioId, &UserContext::radioId);
    const bool isReturning = contextIt != m_users.end();
    contextIt = isReturning ? contextIt : std::ranges::find(m_users, nullptr, &UserContext::harq);
    const auto userIndex = static_cast<uint32_t>(contextIt - m_users.begin());
    if (contextIt == m_users.end())
    {
        m_users.push_back(std::move(user));
    }
    else
    {
        *contextIt = std::move(user);
    }
    if (!isReturning)
    {
        m_downlinkScheduler.AddUser(userIndex);
        m_uplinkScheduler.AddUser(userIndex);
    }
    m_areCountsCurrent = false;
    return userIndex;
}

void
BaseStationMac::RemoveUser(uint32_t userIndex)
{
    UserContext& user = m_users[userIndex];
    NS_LOG_INFO("radio " << user.radioId << " disconnects from radio " << m_phy.GetId());
    SetConnected(userIndex, false);
    user.harq.reset();
    user.bufferStatus = {};
    for (const RouteContext& route : user.routes)
    {
        if (route.firstHop && !HasUser(*route.firstHop, false))
        {
            m_collector.RemoveLink(route.firstHop->linkIndex);
        }
    }
    m_uplinkScheduler.RemoveUser(userIndex);
    m_areCountsCurrent = false;
}

void
BaseStationMac::SetConnected(uint32_t userIndex, bool isConnected)
{
    m_users[userIndex].isConnected = isConnected;
    for (const RouteContext& route : m_users[userIndex].routes)
    {
        if (route.firstHop)
        {
            m_collector.GetTrackers()[route.firstHop->linkIndex].SetConnected(
                HasUser(*route.firstHop, true));
        }
    }
}

void
BaseStationMac::UpdateRelaysAndSrsPorts()
{
    m_relays.clear();
    m_periodicSrsPortCount = 0;
    m_csiImLink = nullptr;
    for (const UserContext& user : m_users)
    {
        const auto& hop = user.routes[std::to_underlying(Route::RELAYED)].firstHop;
        if (!user.harq || (hop && std::ranges::contains(m_relays, hop->relayRoute.get())))
        {
            continue;
        }
        if (hop)
        {
            m_relays.push_back(hop->relayRoute.get());
        }
        m_csiImLink = m_csiImLink && hop ? m_csiImLink : &user.GetPhyLink();
        m_periodicSrsPortCount += user.GetPhyLink().rxAntennaCount;
    }
}

void
BaseStationMac::ReceiveRelayStatus()
{
    m_relayOverhead = {};
    for (RelayRoute* relay : m_relays)
    {
        const RelayRoute::Overhead& overhead = relay->ReceiveStatus();
        m_relayOverhead.pilotResourceElements += overhead.pilotResourceElements;
        m_relayOverhead.signalledResourceElements += overhead.signalledResourceElements;
        m_relayOverhead.reportFractionSum += overhead.reportFractionSum;
        m_relayOverhead.grantedReportFraction =
            std::max(m_relayOverhead.grantedReportFraction, overhead.grantedReportFraction);
    }
}

void
BaseStationMac::RunPhase(SlotPhase phase, uint64_t slot)
{
    if (m_users.empty())
    {
        m_resourceUsage.overhead =
            1 - m_format.usableResourceElements / m_format.resourceElementCount;
    }
    else if (phase == SlotPhase::SIGNAL)
    {
        if (!std::exchange(m_areCountsCurrent, true))
        {
            UpdateRelaysAndSrsPorts();
        }
        for (UserContext& user : m_users)
        {
            if (!user.isConnected)
            {
                user.routes[0].downlinkOlla = user.routes[1].downlinkOlla = user.uplinkOlla = {};
            }
        }
        m_beamformer->UpdatePlan(slot);
        m_collector.ProcessSlotSignalling(slot);
    }
    else if (phase == SlotPhase::GRANT)
    {
        ReceiveRelayStatus();
        GrantUplink(slot);
    }
    else
    {
        m_collector.CollectReports();
        m_uplinkScheduler.ReceiveSlot(slot);
        m_resourceUsage = m_downlinkScheduler.RunSlot(slot, CountDownlinkResourceElements());
        m_load.AddSlot(m_resourceUsage, m_downlinkScheduler.GetMeanActiveUserCount());
    }
}

std::optional<RadioId>
BaseStationMac::GetCell(SlotPhase /*phase*/) const
{
    return m_phy.GetId();
}

void
BaseStationMac::GrantUplink(uint64_t slot)
{
    // Reports to the base station occupy the lower edge of the band, and reports to relays the
    // upper edge.
    const BandPart freeRange{m_collector.GrantReportResources(CsiCollector::BandEdge::LOWER),
                             1 - m_relayOverhead.grantedReportFraction};
    if (!m_components.hasUplink)
    {
        return;
    }

    // An OFDM symbol of SRS has 4 combs of 12 cyclic shifts (TS 38.211, clause 6.4.1.4.2), and a
    // slot has at most 4 SRS symbols.
    const double periodicSrsPorts =
        m_periodicSrsPortCount * DopplerEstimator::LAGS.size() / DopplerEstimator::LAGS.back();
    const double srsResourceElements =
        std::min((periodicSrsPorts + m_uplinkScheduler.GetSrsPortCount()) / 48, 4.0) *
        m_format.resourceElementCount / 14;
    m_uplinkScheduler.ScheduleSlot(
        slot,
        freeRange,
        std::max(m_format.usableResourceElements - srsResourceElements,
                 m_format.CountDmrsResourceElements(1) + MIN_BLOCK_RESOURCE_ELEMENTS));
}

double
BaseStationMac::CountDownlinkResourceElements()
{
    // The CSI-RS of each array uses separate resource elements. CSI-IM uses 4 per resource block
    // (TS 38.214, clause 5.2.2.4).
    double periodicResourceElements =
        m_beamformer->GetPlan().pilotResourceElements + m_relayOverhead.pilotResourceElements;
    if (!m_components.hasUplink)
    {
        // The opposite direction's reports use this band. They are assumed to be as large as the
        // reports of this direction.
        periodicResourceElements +=
            (m_relayOverhead.reportFractionSum + m_collector.SumReportFractions()) *
            m_format.usableResourceElements;
    }
    else if (m_csiImLink && m_phy.HasInterferers(*m_csiImLink))
    {
        periodicResourceElements += 4.0 * m_format.resourceBlockCount;
    }
    const double signalledResourceElements =
        m_collector.GetSignallingResourceElementCount() + m_relayOverhead.signalledResourceElements;
    const double pilotResourceElements = periodicResourceElements * m_format.duration.GetDouble() /
                                         m_components.reportSettings->period.GetDouble();
    const double availableResourceElements =
        m_format.usableResourceElements - m_format.CountDmrsResourceElements(1);
    Require(availableResourceElements - pilotResourceElements >= MIN_BLOCK_RESOURCE_ELEMENTS,
            "pilots occupy ",
            pilotResourceElements,
            " of a slot's ",
            availableResourceElements,
            " resource elements, but must leave ",
            MIN_BLOCK_RESOURCE_ELEMENTS,
            "; lower ReportSettings::PilotSymbols or raise Period");
    return m_format.usableResourceElements - pilotResourceElements -
           std::min(signalledResourceElements,
                    availableResourceElements - pilotResourceElements -
                        MIN_BLOCK_RESOURCE_ELEMENTS);
}

} // namespace ns3::fddmimo
