// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-downlink-scheduler.h"

#include "fdd-exact-layer-scheduler.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <numeric>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddDownlinkScheduler");

namespace
{

/// @return The total number of layers of `links`.
uint32_t
CountLayers(std::span<const ScheduledLink> links)
{
    return std::transform_reduce(links.begin(),
                                 links.end(),
                                 0U,
                                 std::plus(),
                                 std::mem_fn(&ScheduledLink::layerCount));
}

} // namespace

DownlinkScheduler::DownlinkScheduler(Phy& phy,
                                     std::vector<UserContext>& users,
                                     std::deque<CsiTracker>& trackers,
                                     Beamformer& beamformer,
                                     Ptr<UserScheduler> scheduler,
                                     Ptr<const LinkControl> linkControl)
    : m_phy(phy),
      m_users(users),
      m_trackers(trackers),
      m_beamformer(beamformer),
      m_scheduler(scheduler),
      m_linkControl(linkControl),
      m_allocator(phy.GetFormat().exactLayerCount > 0
                      ? Ptr<UserScheduler>(CreateObject<ExactLayerScheduler>(scheduler))
                      : scheduler,
                  std::bind_front(&DownlinkScheduler::ComputeExpectedRates, this)),
      m_problem(m_allocator.GetProblem()),
      m_rankAllocator(scheduler, phy.GetFormat().exactLayerCount),
      m_transmission{phy.GetId(), {}}
{
    if (beamformer.PredictsCandidates())
    {
        m_problem.candidateRates = std::bind_front(&DownlinkScheduler::ComputeCandidateRates, this);
    }
}

void
DownlinkScheduler::AddUser(uint32_t user)
{
    m_allocator.AddUser(user);
    m_rankAllocator.AddUser(user);
    m_demands.resize(m_users.size());
    m_pendingGrants.resize(m_users.size());
    const uint32_t rbgCount = m_phy.GetFormat().rbgCount;
    for (auto rbg = static_cast<uint32_t>(m_subbandByRbg.size()); rbg < rbgCount; ++rbg)
    {
        m_subbandByRbg.push_back((2 * rbg + 1) * m_users[user].GetPhyLink().subbandCount /
                                 (2 * rbgCount));
    }
}

ResourceRecord
DownlinkScheduler::RunSlot(uint64_t slot, double resourceElementCount)
{
    const SlotFormat& format = m_phy.GetFormat();
    m_resourceElementCount = resourceElementCount;
    m_problem.dimensions = m_beamformer.GetPlan().dimensions;
    m_problem.maxLayers = format.GetMaxLayerCount(resourceElementCount);
    m_dataFractions.resize(m_problem.maxLayers + 1);
    for (size_t layerCount = 0; layerCount < m_dataFractions.size(); ++layerCount)
    {
        m_dataFractions[layerCount] =
            static_cast<float>(format.GetDataFraction(layerCount, resourceElementCount));
    }
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        UpdateUserState(user, slot);
    }
    AllocateRanks();

    const auto rbgAllocations = m_allocator.AllocateRbgs(
        m_demands,
        m_subbandByRbg,
        (resourceElementCount - format.CountDmrsResourceElements(1)) / format.rbgCount);
    ResourceRecord usage{.overhead = 1 - resourceElementCount / format.resourceElementCount};
    for (const uint32_t user : m_scheduledUsers)
    {
        m_pendingGrants[user].resourceElementCount = 0;
        m_pendingGrants[user].sinr = {};
        m_pendingGrants[user].allocationIndices.clear();
    }
    m_scheduledUsers.clear();
    m_transmission.allocations.resize(rbgAllocations.size());
    for (size_t k = 0; k < rbgAllocations.size(); ++k)
    {
        FormBeams(rbgAllocations[k], k);
        const Transmission::Allocation& allocation = m_transmission.allocations[k];
        const double bandFraction = allocation.part.GetWidth();
        usage.used += bandFraction;
        usage.layers += bandFraction * static_cast<double>(allocation.streams.size());
        usage.overhead += bandFraction *
                          format.CountDmrsResourceElements(allocation.streams.size()) /
                          format.resourceElementCount;
    }
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        NS_LOG_LOGIC("slot " << slot << ": user " << user << " "
                             << (m_pendingGrants[user].resourceElementCount > 0
                                     ? "is scheduled"
                                     : DescribeUnscheduledReason(user)));
    }
    for (const uint32_t user : m_scheduledUsers)
    {
        SendDci(user, slot);
    }
    if (!rbgAllocations.empty())
    {
        m_phy.StartTransmission(m_transmission);
    }
    return usage;
}

void
DownlinkScheduler::FormBeams(const BandAllocator::RbgAllocation& rbgAllocation,
                             uint32_t allocationIndex)
{
    Transmission::Allocation& allocation = m_transmission.allocations[allocationIndex];
    const SlotFormat& format = m_phy.GetFormat();
    allocation.part = {1.0 * rbgAllocation.rbgs.begin / format.rbgCount,
                       1.0 * rbgAllocation.rbgs.end / format.rbgCount};
    m_beamformer.ComputeBeams(FindLinks(rbgAllocation.users, m_links),
                              rbgAllocation.subband,
                              allocation,
                              m_sinrs);
    const auto layerCount = static_cast<uint32_t>(allocation.beams.cols());
    allocation.streams.clear();
    for (size_t k = 0; k < rbgAllocation.users.size(); ++k)
    {
        const uint32_t user = rbgAllocation.users[k];
        const SchedulingProblem::User& state = m_problem.users[user];
        allocation.streams.insert(allocation.streams.end(),
                                  state.layers,
                                  {m_users[user].GetPhyLink().receiver,
                                   state.group,
                                   m_phy.GetPower() / layerCount,
                                   m_users[user].tracer->HasSinrSink()});
        PendingGrant& pendingGrant = m_pendingGrants[user];
        if (pendingGrant.resourceElementCount == 0)
        {
            m_scheduledUsers.push_back(user);
            pendingGrant.usesCsiEstimate = m_beamformer.RecordUse(m_links[k].linkIndex);
        }
        pendingGrant.allocationIndices.push_back(allocationIndex);
        pendingGrant.resourceElementCount +=
            state.layers * allocation.part.GetWidth() *
            (m_resourceElementCount - format.CountDmrsResourceElements(layerCount));
        for (uint32_t rbg = rbgAllocation.rbgs.begin; rbg < rbgAllocation.rbgs.end; ++rbg)
        {
            pendingGrant.sinr.AddSinr(m_sinrs[k]);
        }
    }
}

void
DownlinkScheduler::SendDci(uint32_t user, uint64_t slot)
{
    UserContext& context = m_users[user];
    const PendingGrant& pendingGrant = m_pendingGrants[user];
    Grant grant{context.radioId,
                context.route,
                m_problem.users[user].layers,
                pendingGrant.resourceElementCount};
    context.GetRoute().downlinkOlla.SetGrantMcs(
        grant,
        ComputeSinrAtUser(context, pendingGrant.sinr.GetSinr()),
        *m_linkControl);
    m_rankAllocator.AddGrant(user,
                             grant.resourceElementCount *
                                 m_linkControl->GetMcs(grant.mcs).Efficiency());
    const std::optional<TransportBlock> block =
        context.harq->sender.GetDemand() > 0 ? context.harq->sender.SendBlock(grant) : std::nullopt;
    FirstHop& hop = context.GetFirstHop();
    hop.nextDownlinkSlot = block ? slot + grant.CountHops() : hop.nextDownlinkSlot;
    StreamRecord traceFields{.group = m_problem.users[user].group, .reception = {}};
    if (const std::optional<Time> pilotTime = m_trackers[hop.linkIndex].GetStatus().pilotTime;
        pilotTime && pendingGrant.usesCsiEstimate)
    {
        traceFields.csiAge = Simulator::Now() - *pilotTime;
    }
    context.GetRoute().control.Send(
        DownlinkDci{grant, block, &m_transmission, pendingGrant.allocationIndices, traceFields});
}

void
DownlinkScheduler::UpdateUserState(uint32_t user, uint64_t slot)
{
    UserContext& context = m_users[user];
    if (!context.isConnected || slot < context.GetFirstHop().nextDownlinkSlot)
    {
        m_problem.users[user] = {.available = false};
        m_demands[user] = {};
        return;
    }
    while (const std::optional<HarqFeedback> harqFeedback = context.harq->sender.TakeFeedback(slot))
    {
        context.routes[std::to_underlying(harqFeedback->grant.route)].downlinkOlla.UpdateOffset(
            *harqFeedback,
            m_linkControl->GetSettings());
    }
    for (RouteContext& route : context.routes)
    {
        // An OLLA correction for CSI-based beams is not valid for statistical beams, and vice
        // versa.
        const bool isReporting =
            route.firstHop && m_trackers[route.firstHop->linkIndex].IsReporting();
        if (isReporting != std::exchange(route.wasReporting, isReporting))
        {
            route.downlinkOlla = {};
        }
    }
    m_demands[user] = {8 * static_cast<double>(context.harq->sender.GetDemand()),
                       context.harq->sender.GetRetransmissionSize()};
    if (m_demands[user].bitCount > 0 && context.routes[0].firstHop && context.routes[1].firstHop)
    {
        SelectRoute(context);
    }
    m_problem.users[user] = {m_beamformer.GetPlan().groupIndices[context.GetFirstHop().linkIndex]};
    if (context.route == Route::RELAYED)
    {
        m_problem.users[user].relay = context.GetFirstHop().linkIndex;
    }
}

void
DownlinkScheduler::AllocateRanks()
{
    m_rankInputs.clear();
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        const UserContext& context = m_users[user];
        const bool isDirect = m_problem.users[user].available && context.route == Route::DIRECT;
        const CsiTracker& tracker = m_trackers[context.GetFirstHop().linkIndex];
        const CsiConfiguration* configuration = tracker.GetConfiguration();
        const uint32_t maxRank = isDirect && configuration ? std::max(configuration->maxRank, 1U)
                                 : context.isConnected     ? 1
                                                           : 0;
        m_rankInputs.push_back({m_demands[user].bitCount > 0,
                                isDirect,
                                isDirect ? tracker.GetStatus().rank : 1,
                                maxRank});
    }
    m_rankAllocator.AllocateRanks(m_rankInputs, m_subbandByRbg.back() + 1, m_problem);
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        if (const uint32_t rankLimit = m_rankAllocator.GetRankLimit(); m_rankInputs[user].isDirect)
        {
            m_trackers[m_users[user].GetFirstHop().linkIndex].SetRankRange(
                m_phy.GetFormat().exactLayerCount > 0 ? rankLimit : 1,
                rankLimit);
        }
    }
}

void
DownlinkScheduler::SelectRoute(UserContext& user)
{
    const auto computeRouteRate = [&](Route route) {
        user.route = route;
        const ScheduledLink singleLink{user.GetFirstHop().linkIndex};
        EffectiveSinr sinr;
        for (uint32_t subband = 0; subband <= m_subbandByRbg.back(); ++subband)
        {
            m_beamformer.PredictSinrs({&singleLink, 1}, subband, m_sinrs);
            sinr.AddSinr(m_sinrs[0]);
        }
        return m_linkControl->GetExpectedEfficiency(ComputeSinrAtUser(user, sinr.GetSinr()) *
                                                    user.GetRoute().downlinkOlla.GetCorrection()) /
               Grant{.route = route}.CountHops();
    };
    const double directRate = computeRouteRate(Route::DIRECT);
    user.route = directRate > computeRouteRate(Route::RELAYED) ? Route::DIRECT : Route::RELAYED;
    user.routes[1 - std::to_underlying(user.route)].downlinkOlla.DriftTowards(
        user.GetRoute().downlinkOlla);
}

std::span<const ScheduledLink>
DownlinkScheduler::FindLinks(std::span<const uint32_t> users,
                             std::vector<ScheduledLink>& links) const
{
    links.resize(users.size());
    for (size_t k = 0; k < users.size(); ++k)
    {
        links[k] = {m_users[users[k]].GetFirstHop().linkIndex, m_problem.users[users[k]].layers};
    }
    return links;
}

DownlinkScheduler::RateTerms
DownlinkScheduler::GatherRateTerms(std::span<const uint32_t> users, BlockLanes& sinrs) const
{
    RateTerms terms{BlockLanes::Ones(), BlockLanes::Zero()};
    for (Index lane = 0; lane < std::ssize(users); ++lane)
    {
        const UserContext& user = m_users[users[lane]];
        const SchedulingProblem::User& state = m_problem.users[users[lane]];
        terms.corrections[lane] = static_cast<float>(user.GetRoute().downlinkOlla.GetCorrection());
        terms.layerCounts[lane] = static_cast<float>(state.layers);
        if (state.relay)
        {
            sinrs[lane] = static_cast<float>(ComputeSinrAtUser(user, sinrs[lane]));
        }
    }
    return terms;
}

[[gnu::flatten]] BlockLanes
DownlinkScheduler::ComputeRates(const BlockLanes& sinrs, const RateTerms& terms) const
{
    // The range check excludes OLLA, which is not updated while a user is not scheduled.
    return ComputeStep(sinrs - static_cast<float>(m_linkControl->GetMinDecodableSinr())) *
           terms.layerCounts *
           m_linkControl->GetExpectedEfficiency<BlockLanes>(sinrs * terms.corrections);
}

void
DownlinkScheduler::ComputeExpectedRates(std::span<const uint32_t> users, std::vector<double>& rates)
{
    if (!m_allocator.IsFeasible(users))
    {
        rates.assign(users.size(), 0);
        return;
    }
    m_beamformer.PredictSinrs(FindLinks(users, m_links), m_problem.subband, rates);
    const float dataFraction = m_dataFractions[CountLayers(m_links)];
    for (size_t first = 0; first < users.size(); first += BLOCK_SIZE)
    {
        const size_t laneCount = std::min<size_t>(BLOCK_SIZE, users.size() - first);
        BlockLanes values = BlockLanes::Zero();
        std::copy_n(&rates[first], laneCount, values.data());
        const RateTerms terms = GatherRateTerms(users.subspan(first, laneCount), values);
        values = dataFraction * ComputeRates(values, terms);
        std::copy_n(values.data(), laneCount, &rates[first]);
    }
}

void
DownlinkScheduler::ComputeCandidateRates(std::span<const uint32_t> set,
                                         std::span<const uint32_t> candidates,
                                         std::vector<BlockLanes>& rates)
{
    const size_t stride = set.size() + 1;
    if (!m_allocator.IsFeasible(set))
    {
        rates.assign(CountBlocks(candidates.size()) * stride, BlockLanes::Zero());
        return;
    }
    const uint32_t setLayerCount = CountLayers(FindLinks(set, m_links));
    thread_local std::vector<BlockLanes> dataFractions;
    dataFractions.assign(CountBlocks(candidates.size()), BlockLanes::Zero());
    for (size_t index = 0; index < candidates.size(); ++index)
    {
        if (const uint32_t user = candidates[index]; m_allocator.CanAddUser(set, user))
        {
            dataFractions[index / BLOCK_SIZE][index % BLOCK_SIZE] =
                m_dataFractions[setLayerCount + m_problem.users[user].layers];
        }
    }
    m_beamformer.PredictCandidateSinrs(m_links,
                                       FindLinks(candidates, m_candidateLinks),
                                       m_problem.subband,
                                       rates);
    for (size_t block = 0; block < dataFractions.size(); ++block)
    {
        const auto values = std::span(rates).subspan(block * stride, stride);
        for (size_t k = 0; k < set.size(); ++k)
        {
            const UserContext& user = m_users[set[k]];
            if (m_problem.users[set[k]].relay)
            {
                for (float& sinr : values[k])
                {
                    sinr = static_cast<float>(ComputeSinrAtUser(user, sinr));
                }
            }
            const auto correction =
                static_cast<float>(user.GetRoute().downlinkOlla.GetCorrection());
            values[k] =
                dataFractions[block] *
                ComputeRates(values[k],
                             {BlockLanes::Constant(correction),
                              BlockLanes::Constant(static_cast<float>(m_links[k].layerCount))});
        }
        const auto blockUsers = candidates.subspan(block * BLOCK_SIZE);
        const RateTerms terms =
            GatherRateTerms(blockUsers.first(std::min<size_t>(BLOCK_SIZE, blockUsers.size())),
                            values.back());
        values.back() = dataFractions[block] * ComputeRates(values.back(), terms);
    }
}

double
DownlinkScheduler::ComputeSinrAtUser(const UserContext& user, double sinr) const
{
    const FirstHop& hop = user.GetFirstHop();
    return hop.relayRoute ? hop.relayRoute->PredictDownlinkSinr(
                                user.radioId,
                                sinr,
                                m_trackers[hop.linkIndex].GetStatus().relayedSnrs)
                          : sinr;
}

bool
DownlinkScheduler::IsInRange(uint32_t user, bool withInterference) const
{
    const UserContext& context = m_users[user];
    const uint32_t link = context.GetFirstHop().linkIndex;
    if (link >= m_beamformer.GetPlan().statisticalGains.size())
    {
        return true;
    }
    const double sinr = withInterference
                            ? m_trackers[link].GetSinr()
                            : context.GetPhyLink().budget.GetMeanSnr(Direction::DOWNLINK);
    return m_linkControl->IsDecodable(
        ComputeSinrAtUser(context, m_beamformer.GetPlan().statisticalGains.at(link) * sinr));
}

std::string
DownlinkScheduler::DescribeUnscheduledReason(uint32_t user) const
{
    const UserContext& context = m_users[user];
    if (!m_problem.users[user].available)
    {
        return context.isConnected ? "waits while its relay forwards" : "is not attached";
    }
    if (context.harq->sender.GetDemand() == 0)
    {
        return "has no data, or no free HARQ process";
    }
    return IsInRange(user, true)
               ? Concatenate("is not selected by ",
                             m_scheduler->GetInstanceTypeId().GetName(),
                             ", at a correction of ",
                             std::lround(ToDb(context.GetRoute().downlinkOlla.GetCorrection())),
                             " dB by OLLA")
           : IsInRange(user) ? "is limited by other-cell interference"
                             : "is out of range";
}

} // namespace ns3::fddmimo
