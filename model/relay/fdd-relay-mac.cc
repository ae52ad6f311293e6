// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-mac.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddRelayMac");

RelayMac::RelayMac(Phy& phy,
                   const ForwardingSettings& forwarding,
                   const MacComponents& components,
                   const BeamformerFactory& makeBeamformer,
                   uint64_t seed)
    : m_phy(phy),
      m_components(components),
      m_forwarding(forwarding),
      m_collector(phy, components, seed),
      m_beamformer(makeBeamformer(m_collector)),
      m_transmission{phy.GetId(), {}}
{
    phy.AddListener(*this,
                    {SlotPhase::SIGNAL,
                     SlotPhase::RELAY_GRANT,
                     SlotPhase::RELAY_REPORT,
                     SlotPhase::SEND,
                     SlotPhase::RELAY_UPLINK,
                     SlotPhase::SCHEDULE,
                     SlotPhase::RECEIVE});
}

void
RelayMac::ConnectDonor(std::shared_ptr<CsiLink> link,
                       RelayControl::RxEnd control,
                       const CsiComponents& components)
{
    m_donorLink = std::move(link);
    m_control = std::move(control);
    m_reporter.emplace(m_phy,
                       m_donorLink,
                       components,
                       std::bind_front(&RelayMac::ComputeExpectedSinrs, this));
    m_meanGain = m_donorLink->phyLink.rxAntennaCount;
    m_gainSampleCount = 1;
}

void
RelayMac::ReleaseDonor()
{
    m_reporter.reset();
    m_donorLink.reset();
}

void
RelayMac::AddUser(std::shared_ptr<CsiLink> link,
                  HopControl::RxEnd firstHop,
                  HopControl::TxEnd secondHop)
{
    const RadioId radio = link->phyLink.receiver;
    const uint32_t linkIndex = m_collector.AddLink(std::move(link));
    m_users.push_back({radio,
                       m_collector.GetTrackers()[linkIndex],
                       linkIndex,
                       std::move(firstHop),
                       std::move(secondHop)});
}

std::list<RelayMac::User>::iterator
RelayMac::FindUser(RadioId radio)
{
    return std::ranges::find(m_users, radio, &User::radio);
}

void
RelayMac::RemoveUser(RadioId radio)
{
    m_collector.RemoveLink(FindUser(radio)->linkIndex);
    m_users.erase(FindUser(radio));
}

void
RelayMac::SetConnected(RadioId radio, bool isConnected)
{
    FindUser(radio)->tracker.SetConnected(isConnected);
}

void
RelayMac::RunPhase(SlotPhase phase, uint64_t slot)
{
    if (phase == SlotPhase::RELAY_REPORT)
    {
        m_collector.CollectReports();
    }
    if (!m_donorLink)
    {
        return;
    }
    if (phase == SlotPhase::SIGNAL)
    {
        m_beamformer->UpdatePlan(slot);
        m_collector.ProcessSlotSignalling(slot);
    }
    else if (phase == SlotPhase::RELAY_GRANT)
    {
        m_grantedReportFraction = m_collector.GrantReportResources(CsiCollector::BandEdge::UPPER);
    }
    else if (phase == SlotPhase::RELAY_REPORT)
    {
        CreateReport();
        SendStatus();
    }
    else if (phase == SlotPhase::SEND)
    {
        SendUplink();
    }
    else if (phase == SlotPhase::RELAY_UPLINK)
    {
        std::ranges::for_each(m_users, std::bind_front(&RelayMac::ReceiveUplink, this));
    }
    else if (phase == SlotPhase::SCHEDULE)
    {
        ForwardDownlink();
    }
    else
    {
        bool isScheduled = false;
        for (User& user : m_users)
        {
            const std::optional<DownlinkDci> dci = user.firstHop.Receive<DownlinkDci>();
            isScheduled |= dci.has_value();
            if (dci && dci->block)
            {
                ReceiveDownlink(user, *dci, slot);
            }
        }
        m_reporter->MeasureInterference(isScheduled);
    }
}

std::map<RadioId, double>
RelayMac::ComputeExpectedSinrs()
{
    std::map<RadioId, double> sinrs;
    for (const User& user : m_users)
    {
        if (user.tracker.GetConfiguration())
        {
            const ScheduledLink singleLink{user.linkIndex};
            EffectiveSinr sinr;
            for (uint32_t subband = 0; subband < user.tracker.GetPhyLink().subbandCount; ++subband)
            {
                m_beamformer->PredictSinrs({&singleLink, 1}, subband, m_snrs);
                sinr.AddSinr(m_snrs[0]);
            }
            sinrs[user.radio] = sinr.GetSinr();
        }
    }
    return sinrs;
}

void
RelayMac::CreateReport()
{
    // Only the encoder of a relay link depends on the second hop's report, and such a relay has one
    // user.
    const CsiTracker::Status& secondHop = m_users.front().tracker.GetStatus();
    m_reporter->RunSlot();
    m_reporter->EncodeDeferredPilots(secondHop.lastResolvedPilotTime,
                                     secondHop.pilotTime ? &secondHop.reportBits : nullptr);
}

void
RelayMac::SendStatus()
{
    m_forwarding.meanInputPower =
        m_meanGain * m_donorLink->phyLink.budget.GetMeanSnr(Direction::DOWNLINK) + 1;
    const Beamformer::Plan& plan = m_beamformer->GetPlan();
    RelayStatus status{m_forwarding,
                       {plan.pilotResourceElements,
                        m_collector.GetSignallingResourceElementCount(),
                        m_grantedReportFraction,
                        m_collector.SumReportFractions()}};
    for (const User& user : m_users)
    {
        const PhyLink& link = user.tracker.GetPhyLink();
        status.users.push_back({user.radio,
                                plan.statisticalGains[user.linkIndex] * user.tracker.GetSinr(),
                                link.txAntennaCount * link.budget.GetMeanSnr(Direction::UPLINK),
                                link.txAntennaCount * m_phy.GetUplinkSnr(link, 0)});
    }
    m_control.Send(std::move(status));
}

void
RelayMac::SendUplink()
{
    PhyLink& link = m_donorLink->phyLink;
    if (UplinkBeamIndication indication; m_control.ReceiveLatest(indication))
    {
        link.uplinkBeam = std::move(indication.beam);
    }
    std::vector<ForwardingGrant> grants;
    double totalFraction = 0;
    while (const std::optional<ForwardingGrant> grant = m_control.Receive<ForwardingGrant>())
    {
        totalFraction += grants.emplace_back(*grant).frequencyRange.GetWidth();
    }
    const double powerBudget = 1 - m_reporter->SendReport(grants.empty() ? 1 : 0.5);
    for (const auto& [radio, frequencyRange] : grants)
    {
        m_phy.SendUplink(link,
                         {&frequencyRange, 1},
                         powerBudget * frequencyRange.GetWidth() / totalFraction,
                         FindUser(radio)->uplinkTransmission);
    }
}

void
RelayMac::ReceiveUplink(User& user)
{
    // A user whose grant was too small has sent nothing, so the relay sends only noise.
    const std::optional<Pusch> received = user.secondHop.Receive<Pusch>();
    if (!received)
    {
        return;
    }
    m_phy.ReceiveUplink({&received->transmission, 1}, m_receptions);
    const SinrTerms terms = MergeReceptions(m_receptions);
    Pusch forwarded{received->block, &user.uplinkTransmission};
    if (m_forwarding.mode == RelayMode::DECODE)
    {
        forwarded.maxSinr = terms.GetSinr();
    }
    else
    {
        user.uplinkTransmission.allocations[0].forwarded = {AmplifyReception({}, terms)};
    }
    user.firstHop.Send(forwarded);
}

void
RelayMac::ReceiveDownlink(User& user, const DownlinkDci& dci, uint64_t slot)
{
    const std::span<const LayerReception> receptions = m_phy.ReceiveDownlink(*dci.transmission);
    m_receptions.clear();
    user.downlinkAllocations.clear();
    for (const uint32_t allocationIndex : dci.allocationIndices)
    {
        const auto allocationReceptions = receptions.subspan(
            std::ranges::find(receptions, allocationIndex, &LayerReception::source) -
                receptions.begin(),
            std::ranges::count(receptions, allocationIndex, &LayerReception::source));
        m_receptions.insert(m_receptions.end(),
                            allocationReceptions.begin(),
                            allocationReceptions.end());
        Transmission::Allocation& allocation = user.downlinkAllocations.emplace_back(
            Transmission::Allocation{dci.transmission->allocations[allocationIndex].part,
                                     {{user.radio, 0, m_phy.GetPower()}}});
        if (m_forwarding.mode != RelayMode::DECODE)
        {
            AmplifyAllocation(m_forwarding,
                              allocationReceptions,
                              m_phy.GetFormat().rbgCount,
                              allocation);
        }
    }
    NS_LOG_LOGIC("slot " << slot << ": radio " << m_phy.GetId()
                         << " receives a block at an SINR of "
                         << MergeReceptions(m_receptions).GetSinr());

    if (m_forwarding.gainMode == RelayGain::FIXED)
    {
        constexpr double GAIN_WINDOW_BLOCKS = 10000;
        const SinrTerms terms = MergeReceptions(m_receptions);
        const double gain = terms.signal / terms.thermal /
                            m_donorLink->phyLink.budget.GetMeanSnr(Direction::DOWNLINK);
        m_meanGain += (gain - m_meanGain) / std::min(++m_gainSampleCount, GAIN_WINDOW_BLOCKS);
    }
    user.receivedDci = {dci.grant, dci.block, &m_transmission, {}, dci.traceFields};
    if (m_forwarding.mode == RelayMode::DECODE)
    {
        user.receivedDci->addEarlierErrors = std::bind_front(AddDecodingErrors, m_receptions);
    }
}

void
RelayMac::ForwardDownlink()
{
    auto& allocations = m_transmission.allocations;
    allocations.clear();
    const uint32_t rbgCount = m_phy.GetFormat().rbgCount;
    for (User& user : m_users)
    {
        std::optional<DownlinkDci> dci = std::exchange(user.receivedDci, {});
        if (!dci || !user.tracker.IsConnected())
        {
            continue;
        }
        const ScheduledLink singleLink{user.linkIndex};
        for (const Transmission::Allocation& allocation : user.downlinkAllocations)
        {
            // The base station never allocates a range that spans two subbands.
            const auto rbg = static_cast<uint32_t>(std::lround(allocation.part.begin * rbgCount));
            m_beamformer->ComputeBeams({&singleLink, 1},
                                       (2 * rbg + 1) * user.tracker.GetPhyLink().subbandCount /
                                           (2 * rbgCount),
                                       allocations.emplace_back(allocation),
                                       m_snrs);
        }
        const bool usesCsiEstimate = m_beamformer->RecordUse(user.linkIndex);
        if (const auto pilotTime = user.tracker.GetStatus().pilotTime; pilotTime && usesCsiEstimate)
        {
            dci->traceFields.relayCsiAge = Simulator::Now() - *pilotTime;
        }
        user.secondHop.Send(std::move(*dci));
    }
    if (!allocations.empty())
    {
        std::ranges::sort(allocations, {}, [](const Transmission::Allocation& allocation) {
            return allocation.part.begin;
        });
        m_phy.StartTransmission(m_transmission);
    }
}

} // namespace ns3::fddmimo
