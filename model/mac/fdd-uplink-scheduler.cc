// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-uplink-scheduler.h"

#include "ns3/fdd-small-products.h"
#include "ns3/log.h"

#include <algorithm>
#include <utility>

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddUplinkScheduler");

namespace
{

constexpr uint64_t SRS_PERIOD_SLOTS = 5; ///< SRS period while a user has data
/// Age after which a user must send a new SRS before it gets a grant
constexpr uint64_t SRS_VALIDITY_SLOTS = 20;
constexpr double RESOURCE_BLOCKS_PER_RBG = 4; ///< Granularity of the uplink allocation
/// Linear SINR below which additional bandwidth barely increases a user's rate
constexpr double MIN_USEFUL_SINR = 1;
/// Maximum number of frequency samples at which a set is evaluated
constexpr uint32_t MAX_RATE_SAMPLES = 8;

} // namespace

UplinkScheduler::UplinkScheduler(Phy& phy,
                                 std::vector<UserContext>& users,
                                 Ptr<UserScheduler> scheduler,
                                 Ptr<const LinkControl> linkControl)
    : m_phy(phy),
      m_users(users),
      m_linkControl(linkControl),
      m_allocator(scheduler, std::bind_front(&UplinkScheduler::ComputeExpectedRates, this)),
      m_puschSlotOffset(GetPuschSlotOffset(phy.GetFormat().duration))
{
}

void
UplinkScheduler::AddUser(uint32_t user)
{
    m_allocator.AddUser(user);
    m_demands.resize(m_users.size());
    m_soundings.resize(m_users.size());
}

void
UplinkScheduler::RemoveUser(uint32_t user)
{
    m_soundings[user] = {};
    std::erase_if(m_pendingSrs, [user](const auto& srs) { return srs.user == user; });
    std::erase_if(m_pendingOutcomes, [user](const auto& outcome) { return outcome.user == user; });
}

void
UplinkScheduler::ApplyMeasurements(uint64_t slot)
{
    const auto isDue = [&](const auto& queue) {
        return !queue.empty() && queue.front().slot + m_puschSlotOffset < slot;
    };
    for (; isDue(m_pendingSrs); m_pendingSrs.pop_front())
    {
        const PendingSrs& srs = m_pendingSrs.front();
        RelayRoute* relayRoute = m_users[srs.user].GetFirstHop().relayRoute.get();
        relayRoute ? relayRoute->SelectUplinkBeam(srs.samples, srs.noiseVariance)
                   : EstimateChannel(srs);
    }
    for (; isDue(m_pendingOutcomes); m_pendingOutcomes.pop_front())
    {
        // The mean of 30 logarithms of a Rayleigh interferer's power is within about 1 dB.
        constexpr double AVERAGING_WINDOW_BLOCKS = 30;
        const PendingOutcome& outcome = m_pendingOutcomes.front();
        m_users[outcome.user].uplinkOlla.UpdateOffset(outcome.feedback,
                                                      m_linkControl->GetSettings());
        m_noiseRise += (outcome.noiseRise - m_noiseRise) / AVERAGING_WINDOW_BLOCKS;
    }
}

void
UplinkScheduler::ScheduleSlot(uint64_t slot, BandPart freeRange, double resourceElementCount)
{
    ApplyMeasurements(slot);
    m_resourceElementCount = resourceElementCount;
    m_grants.clear();
    m_activeUsers.clear();
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        UserContext& context = m_users[user];
        if (context.harq && context.control.ReceiveLatest(context.bufferStatus) &&
            context.bufferStatus.bufferedBytes > 0)
        {
            m_activeUsers.push_back(user);
        }
    }
    if (m_activeUsers.empty())
    {
        return;
    }

    // Direct users form group 0. Relayed users form group 1, and share no resource block.
    SchedulingProblem& problem = m_allocator.GetProblem();
    problem.dimensions = {m_phy.GetAntennaCount(), 1};
    problem.maxLayers = m_phy.GetFormat().GetMaxLayerCount(resourceElementCount);
    for (const uint32_t user : m_activeUsers)
    {
        problem.users[user].group = m_users[user].route == Route::DIRECT ? 0 : 1;
    }
    ScheduleRelayed(freeRange);
    ScheduleDirect(slot, freeRange);
    for (const UserGrant& userGrant : m_grants)
    {
        m_users[userGrant.user].control.Send(userGrant.dci);
    }
    m_allocator.EndContiguousSlot(resourceElementCount -
                                  m_phy.GetFormat().CountDmrsResourceElements(1));
}

void
UplinkScheduler::ScheduleDirect(uint64_t slot, const BandPart& freeRange)
{
    const SlotFormat& format = m_phy.GetFormat();
    const double resourceBlockCount = std::min(format.resourceBlockCount, 275U);
    const auto rbgCount = static_cast<uint32_t>(std::round(
        freeRange.GetWidth() * std::max(resourceBlockCount / RESOURCE_BLOCKS_PER_RBG, 2.0)));
    if (rbgCount == 0)
    {
        return;
    }
    const double rbgWidth = freeRange.GetWidth() / rbgCount;
    std::ranges::fill(m_demands, BandAllocator::UserDemand());
    double frequencySampleCount = 1;
    for (const uint32_t user : m_activeUsers)
    {
        UpdateUserDemand(user, slot, rbgWidth);
        frequencySampleCount =
            std::max<double>(frequencySampleCount, m_soundings[user].gains.size());
    }
    m_sampleByRbg.clear();
    for (uint32_t rbg = 0; rbg < rbgCount; ++rbg)
    {
        m_sampleByRbg.push_back(static_cast<uint32_t>((freeRange.begin + (rbg + 0.5) * rbgWidth) *
                                                      frequencySampleCount));
    }
    m_inverses.resize(static_cast<size_t>(frequencySampleCount));
    for (CachedInverse& cachedInverse : m_inverses)
    {
        cachedInverse.users.clear();
    }
    IssueGrants(m_allocator.AllocateContiguous(
                    m_demands,
                    rbgCount,
                    rbgWidth * (m_resourceElementCount - format.CountDmrsResourceElements(1))),
                freeRange);
}

double
UplinkScheduler::PredictRelayedSinr(const UserContext& user, double bandFraction) const
{
    return user.GetFirstHop().relayRoute->PredictUplinkSinr(user.radioId,
                                                            bandFraction,
                                                            std::exp(m_noiseRise));
}

void
UplinkScheduler::ScheduleRelayed(BandPart& freeRange)
{
    const double dataResourceElements =
        m_resourceElementCount - m_phy.GetFormat().CountDmrsResourceElements(1);
    const double minFraction = MIN_BLOCK_RESOURCE_ELEMENTS / dataResourceElements;
    m_relayedFraction =
        std::max(freeRange.GetWidth() / static_cast<double>(m_activeUsers.size()) / 2, minFraction);
    std::ranges::fill(m_demands, BandAllocator::UserDemand());
    for (const uint32_t user : m_activeUsers)
    {
        if (const UserContext& context = m_users[user]; context.route == Route::RELAYED)
        {
            m_demands[user] = {8 * static_cast<double>(context.bufferStatus.bufferedBytes),
                               context.bufferStatus.retransmissionResourceElements,
                               1};
        }
    }

    // The scheduler decides which users get one of the equal ranges that fit into the band.
    const auto rangeCount =
        static_cast<uint32_t>((freeRange.GetWidth() + 1e-9) / (2 * m_relayedFraction));
    for (const BandAllocator::RbgAllocation& range :
         m_allocator.AllocateContiguous(m_demands,
                                        rangeCount,
                                        m_relayedFraction * dataResourceElements))
    {
        const UserContext& context = m_users[range.users[0]];
        const BufferStatusReport& bufferStatus = context.bufferStatus;
        const double sinr =
            context.uplinkOlla.GetCorrection() * PredictRelayedSinr(context, m_relayedFraction);
        const double bitCount =
            8 * static_cast<double>(bufferStatus.bufferedBytes + BLOCK_HEADER_BYTES + 1);
        const double requiredResourceElements =
            bufferStatus.retransmissionResourceElements > 0
                ? bufferStatus.retransmissionResourceElements
                : bitCount / m_linkControl->GetMcs(m_linkControl->SelectMcs(sinr)).Efficiency();
        const double bandFraction =
            std::clamp(std::min(requiredResourceElements / dataResourceElements,
                                m_relayedFraction * sinr / m_linkControl->GetThreshold(0)),
                       minFraction,
                       m_relayedFraction);
        Grant grant{context.radioId, context.route, 1, bandFraction * dataResourceElements};
        context.uplinkOlla.SetGrantMcs(grant,
                                       PredictRelayedSinr(context, bandFraction),
                                       *m_linkControl);
        m_grants.push_back({range.users[0], {grant, {}}});
    }

    // The users' ranges precede the relays' ranges, so that each relay's range is also contiguous.
    std::ranges::stable_sort(m_grants, {}, [this](const UserGrant& userGrant) {
        return m_users[userGrant.user].GetPhyLink().receiver;
    });
    const auto allocateRange = [&](const Grant& grant) {
        const double end =
            std::min(freeRange.begin + grant.resourceElementCount / dataResourceElements,
                     freeRange.end);
        return BandPart{std::exchange(freeRange.begin, end), end};
    };
    for (UserGrant& userGrant : m_grants)
    {
        userGrant.dci.frequencyRanges = {allocateRange(userGrant.dci.grant)};
    }
    for (const auto& [user, dci, pusch] : m_grants)
    {
        m_users[user].GetFirstHop().relayRoute->SendForwardingGrant(dci.grant.userRadio,
                                                                    allocateRange(dci.grant));
    }
}

void
UplinkScheduler::UpdateUserDemand(uint32_t user, uint64_t slot, double rbgWidth)
{
    const UserContext& context = m_users[user];
    SoundingState& sounding = m_soundings[user];
    if (context.route == Route::RELAYED || !sounding.slot ||
        slot > *sounding.slot + SRS_VALIDITY_SLOTS + m_puschSlotOffset)
    {
        return;
    }
    const PhyLink& phyLink = context.GetPhyLink();
    const double gain =
        sounding.gains.mean() * context.uplinkOlla.GetCorrection() * std::exp(-m_noiseRise);
    const double powerLimitedFraction =
        gain * phyLink.budget.GetMeanSnr(Direction::UPLINK) / MIN_USEFUL_SINR;
    const auto maxRbgCount =
        static_cast<uint32_t>(std::clamp(std::min(powerLimitedFraction, 1.0) / rbgWidth, 1.0, 1e6));
    const double bitCount = 8 * static_cast<double>(context.bufferStatus.bufferedBytes);
    m_demands[user] = {bitCount, context.bufferStatus.retransmissionResourceElements, maxRbgCount};

    // A user at maximum power spreads it over its grant, whose width can only be estimated here.
    const double maxFraction = std::min(maxRbgCount * rbgWidth, 1.0);
    const double requiredFraction =
        bitCount / m_resourceElementCount /
        m_linkControl->GetExpectedEfficiency(gain * m_phy.GetUplinkSnr(phyLink, maxFraction));
    const double fraction = std::min(std::max(requiredFraction, rbgWidth), maxFraction);
    sounding.snr = m_phy.GetUplinkSnr(phyLink, fraction);
    sounding.rbgCount = static_cast<uint32_t>(std::ceil(fraction / rbgWidth));
}

void
UplinkScheduler::PredictSinrs(std::span<const uint32_t> userSet,
                              uint32_t frequencySample,
                              std::vector<double>& sinrs)
{
    auto& [loadedInverse, users] = m_inverses[frequencySample];
    const size_t commonPrefixSize = std::ranges::mismatch(users, userSet).in1 - users.begin();
    users.assign(userSet.begin(), userSet.end());
    loadedInverse.TruncateColumns(static_cast<Index>(commonPrefixSize));
    for (const uint32_t user : userSet.subspan(commonPrefixSize))
    {
        const SoundingState& sounding = m_soundings[user];
        loadedInverse.AppendColumn(sounding.directions.col(frequencySample),
                                   std::exp(m_noiseRise) /
                                       (sounding.snr * sounding.gains[frequencySample]));
    }

    sinrs.resize(userSet.size());
    for (Index k = 0; k < std::ssize(userSet); ++k)
    {
        sinrs[k] = loadedInverse.ComputeSinr(k);
    }
}

void
UplinkScheduler::ComputeExpectedRates(std::span<const uint32_t> userSet, std::vector<double>& rates)
{
    rates.assign(userSet.size(), 0);
    if (userSet.empty() ||
        std::ranges::any_of(userSet,
                            [this](uint32_t user) { return m_demands.at(user).bitCount == 0; }) ||
        !m_allocator.IsFeasible(userSet))
    {
        return;
    }
    if (const UserContext& user = m_users[userSet[0]]; user.route == Route::RELAYED)
    {
        rates[0] = m_linkControl->GetExpectedEfficiency(
            user.uplinkOlla.GetCorrection() * PredictRelayedSinr(user, m_relayedFraction));
        return;
    }
    const auto getRbgCount = [this](uint32_t user) { return m_soundings[user].rbgCount; };
    const std::span sampleIndices = std::span(m_sampleByRbg).subspan(m_allocator.GetCurrentRbg());
    const size_t end = std::min<size_t>({sampleIndices.size(),
                                         getRbgCount(std::ranges::max(userSet, {}, getRbgCount)),
                                         m_allocator.GetMaxRunLength(userSet.size())});
    const size_t stride =
        m_inverses.size() > 1 ? (m_sampleByRbg.size() - 1) / MAX_RATE_SAMPLES + 1 : end;
    m_rangeSinrs.assign(userSet.size(), {});
    for (size_t offset = 0; offset < end; offset += stride)
    {
        PredictSinrs(userSet, sampleIndices[offset], m_sinrs);
        for (size_t k = 0; k < userSet.size(); ++k)
        {
            if (offset < getRbgCount(userSet[k]))
            {
                m_rangeSinrs[k].AddSinr(m_sinrs[k]);
            }
        }
    }
    const double dataFraction =
        m_phy.GetFormat().GetDataFraction(userSet.size(), m_resourceElementCount);
    for (size_t k = 0; k < userSet.size(); ++k)
    {
        rates[k] = dataFraction *
                   m_linkControl->GetExpectedEfficiency(
                       m_rangeSinrs[k].GetSinr() * m_users[userSet[k]].uplinkOlla.GetCorrection());
    }
}

void
UplinkScheduler::IssueGrants(std::span<const BandAllocator::RbgAllocation> rbgAllocations,
                             const BandPart& freeRange)
{
    const size_t relayedGrantCount = m_grants.size();
    const double rbgWidth = freeRange.GetWidth() / static_cast<double>(m_sampleByRbg.size());
    for (const auto& [rbgs, subband, users] : rbgAllocations)
    {
        const BandPart frequencyRange{freeRange.begin + rbgs.begin * rbgWidth,
                                      freeRange.begin + rbgs.end * rbgWidth};
        for (uint32_t rbg = rbgs.begin; rbg < rbgs.end; ++rbg)
        {
            PredictSinrs(users, m_sampleByRbg[rbg], m_sinrs);
            for (size_t k = 0; k < users.size(); ++k)
            {
                m_soundings[users[k]].sinr.AddSinr(m_sinrs[k]);
            }
        }
        for (const uint32_t user : users)
        {
            const auto grantIt = std::ranges::find(m_grants, user, &UserGrant::user);
            UplinkDci& dci =
                grantIt != m_grants.end()
                    ? grantIt->dci
                    : m_grants.emplace_back(UserGrant{user, {{m_users[user].radioId}, {}}}).dci;
            dci.frequencyRanges.push_back(frequencyRange);
            dci.grant.resourceElementCount +=
                frequencyRange.GetWidth() *
                (m_resourceElementCount -
                 m_phy.GetFormat().CountDmrsResourceElements(users.size()));
        }
    }
    for (auto& [user, dci, pusch] : std::span(m_grants).subspan(relayedGrantCount))
    {
        const UserContext& context = m_users[user];
        auto& [grant, frequencyRanges] = dci;
        double bandFraction = 0;
        for (const BandPart& frequencyRange : frequencyRanges)
        {
            bandFraction += frequencyRange.GetWidth();
        }
        SoundingState& sounding = m_soundings[user];
        const double sinr = std::exchange(sounding.sinr, {}).GetSinr() *
                            m_phy.GetUplinkSnr(context.GetPhyLink(), bandFraction) / sounding.snr;
        context.uplinkOlla.SetGrantMcs(grant, sinr, *m_linkControl);

        NS_LOG_LOGIC("user " << user << " gets " << grant.resourceElementCount
                             << " resource elements at MCS " << grant.mcs);
    }
}

void
UplinkScheduler::EstimateChannel(const PendingSrs& srs)
{
    const PhyLink& phyLink = m_users[srs.user].GetPhyLink();
    SoundingState& sounding = m_soundings[srs.user];
    const double noisePower = srs.noiseVariance * phyLink.txAntennaCount;
    sounding.directions = srs.samples.transpose();
    sounding.gains.resize(sounding.directions.cols());
    for (Index frequencySample = 0; frequencySample < sounding.gains.size(); ++frequencySample)
    {
        const double power = ComputePower(sounding.directions.col(frequencySample)) + 1e-300;
        sounding.directions.col(frequencySample) /= std::sqrt(power);
        sounding.gains[frequencySample] =
            std::max(power - noisePower, 0.01 * std::min<double>(power, phyLink.txAntennaCount));
    }
    sounding.slot = srs.slot;
}

void
UplinkScheduler::ReceiveSlot(uint64_t slot)
{
    m_transmissions.clear();
    for (UserGrant& userGrant : m_grants)
    {
        userGrant.pusch = m_users[userGrant.user].GetRoute().control.Receive<Pusch>();
        if (userGrant.pusch)
        {
            m_transmissions.push_back(userGrant.pusch->transmission);
        }
    }
    std::erase_if(m_grants, [](const UserGrant& userGrant) { return !userGrant.pusch; });
    m_phy.ReceiveUplink(m_transmissions, m_receptions);
    std::ranges::stable_sort(m_receptions, {}, &LayerReception::source);
    for (uint32_t grantIndex = 0, firstReception = 0; grantIndex < m_grants.size(); ++grantIndex)
    {
        const UserGrant& userGrant = m_grants[grantIndex];
        const Pusch& pusch = userGrant.pusch.value();
        const UserContext& user = m_users[userGrant.user];
        const auto blockReceptions =
            std::span(m_receptions)
                .subspan(firstReception,
                         std::ranges::count(m_receptions, grantIndex, &LayerReception::source));
        firstReception += blockReceptions.size();
        const std::span<const WeightedSinr> weightedSinrs = ComputeWeightedSinrs(blockReceptions);
        m_weightedSinrs.assign(weightedSinrs.begin(), weightedSinrs.end());
        for (WeightedSinr& weightedSinr : m_weightedSinrs)
        {
            weightedSinr.sinr = std::min(weightedSinr.sinr, pusch.maxSinr);
        }
        const HarqFeedback harqFeedback = user.harq->receiver.ReceiveBlock(userGrant.dci.grant,
                                                                           pusch.block,
                                                                           m_weightedSinrs,
                                                                           slot);
        user.tracer->TraceBlock(MakeBlockRecord(harqFeedback, Direction::UPLINK));
        const SinrTerms& terms = blockReceptions[blockReceptions.size() / 2].reception.terms;
        m_pendingOutcomes.push_back(
            {slot, userGrant.user, harqFeedback, std::log1p(terms.otherCell / terms.thermal)});
    }

    ReceiveSoundings(slot);
}

void
UplinkScheduler::ReceiveSoundings(uint64_t slot)
{
    m_srsPortCount = 0;
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        FirstHop& hop = m_users[user].GetFirstHop();
        if (m_users[user].bufferStatus.needsSrs &&
            (!hop.lastSrsSlot || slot >= *hop.lastSrsSlot + SRS_PERIOD_SLOTS))
        {
            const uint32_t antennaCount = hop.relayRoute ? hop.link->phyLink.rxAntennaCount : 1;
            PendingSrs& srs = m_pendingSrs.emplace_back(PendingSrs{slot, user, {}, 0});
            srs.noiseVariance = m_phy.ReceiveSrs(hop.link->phyLink, antennaCount, srs.samples);
            m_srsPortCount += antennaCount;
            hop.lastSrsSlot = slot;
        }
    }
}

} // namespace ns3::fddmimo
