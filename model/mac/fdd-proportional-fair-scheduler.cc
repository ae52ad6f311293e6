// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-proportional-fair-scheduler.h"

#include "ns3/double.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <array>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(ProportionalFairScheduler);

TypeId
ProportionalFairScheduler::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ProportionalFairScheduler")
            .SetParent<UserScheduler>()
            .SetGroupName("FddMimo")
            .AddConstructor<ProportionalFairScheduler>()
            .AddAttribute("Window",
                          "The time constant of the average rates, in slots.",
                          DoubleValue(100),
                          MakeDoubleAccessor(&ProportionalFairScheduler::m_windowSlots),
                          MakeDoubleChecker<double>(1, 1e6))
            .AddAttribute("Shortlist",
                          "Number of candidate users for a resource-block group, selected by "
                          "weighted single-user rate.",
                          UintegerValue(64),
                          MakeUintegerAccessor(&ProportionalFairScheduler::m_shortlistSize),
                          MakeUintegerChecker<uint32_t>(1, MAX_USERS))
            .AddAttribute("Streams",
                          "Maximum number of users scheduled on one resource block; 0 for no "
                          "limit, and 1 for single-user MIMO.",
                          UintegerValue(0),
                          MakeUintegerAccessor(&ProportionalFairScheduler::m_maxUserCount),
                          MakeUintegerChecker<uint32_t>(0, MAX_USERS));
    return tid;
}

void
ProportionalFairScheduler::Schedule(const SchedulingProblem& problem,
                                    std::vector<uint32_t>& scheduledUsers)
{
    m_averageRates.resize(problem.users.size());
    m_waitSlotCounts.resize(problem.users.size());
    m_singleUserRates.resize(problem.users.size());
    m_hasDemand.resize(problem.users.size());
    m_slotRates.resize(problem.users.size());
    m_weights.resize(problem.users.size());
    m_subbandCount = std::max(m_subbandCount, problem.subband + 1);
    m_freeLayerCounts = problem.dimensions;
    BuildShortlist(problem);

    // A noise-limited user loses more from power sharing than the next user gains, so the sum can
    // decrease temporarily while that user dominates it. The rates of a large set are less
    // accurate, so a set found after a decrease must be better by a margin.
    constexpr double DOMINANCE_THRESHOLD = 0.6;
    constexpr double MIN_GAIN_AFTER_DECREASE = 1.5;
    double weightedSum = 0;
    double bestSum = 0;
    size_t bestSetSize = 0;
    bool hasDominantUser = false;
    uint32_t freeLayerCount = problem.maxLayers;
    while (freeLayerCount > 0 && !m_candidates.empty() &&
           (m_maxUserCount == 0 || scheduledUsers.size() < m_maxUserCount))
    {
        std::iter_swap(std::ranges::max_element(m_candidates,
                                                {},
                                                [](const Candidate& candidate) {
                                                    return std::pair(candidate.gain,
                                                                     candidate.user);
                                                }),
                       m_candidates.end() - 1);
        Candidate& bestCandidate = m_candidates.back();
        uint32_t& freeGroupLayerCount = m_freeLayerCounts[problem.users[bestCandidate.user].group];
        const uint32_t layerCount = problem.users[bestCandidate.user].layers;
        if (layerCount > std::min(freeGroupLayerCount, freeLayerCount))
        {
            m_candidates.pop_back();
        }
        else if (bestCandidate.setSize != scheduledUsers.size())
        {
            UpdateGains(problem, scheduledUsers, weightedSum);
        }
        else if (bestCandidate.gain > 0 || hasDominantUser)
        {
            scheduledUsers.push_back(bestCandidate.user);
            weightedSum += bestCandidate.gain;
            hasDominantUser = bestCandidate.maxTerm > DOMINANCE_THRESHOLD * weightedSum;
            if (weightedSum >
                (bestSetSize + 1 == scheduledUsers.size() ? 1 : MIN_GAIN_AFTER_DECREASE) * bestSum)
            {
                bestSetSize = scheduledUsers.size();
                bestSum = weightedSum;
            }
            freeGroupLayerCount -= layerCount;
            freeLayerCount -= layerCount;
            m_candidates.pop_back();
        }
        else
        {
            break;
        }
    }
    scheduledUsers.resize(bestSetSize);

    // If all subbands have equal expected rates, one set would get the entire slot. Including the
    // rate already allocated spreads a user's block over several sets, whose prediction errors
    // average out.
    if (m_subbandCount > 1 && !scheduledUsers.empty())
    {
        problem.expectedRates(scheduledUsers, m_rates);
        for (size_t position = 0; position < scheduledUsers.size(); ++position)
        {
            m_slotRates[scheduledUsers[position]] +=
                std::min(m_rates[position], problem.users[scheduledUsers[position]].demand);
        }
    }
}

void
ProportionalFairScheduler::EndSlot(std::span<const double> rates)
{
    ++m_slotCount;
    for (size_t user = 0; user < m_averageRates.size(); ++user)
    {
        m_averageRates[user] += (rates[user] - m_averageRates[user]) / m_windowSlots;
        m_waitSlotCounts[user] =
            rates[user] > 0 ? 0 : m_waitSlotCounts[user] + (m_hasDemand[user] ? 1 : 0);
    }
    m_hasDemand.assign(m_hasDemand.size(), false);
    m_slotRates.assign(m_slotRates.size(), 0);
}

uint32_t
ProportionalFairScheduler::GetMostUsers(uint32_t /*groups*/) const
{
    return m_maxUserCount == 0 ? MAX_USERS : m_maxUserCount;
}

void
ProportionalFairScheduler::Forget(uint32_t user)
{
    if (user < m_averageRates.size())
    {
        m_averageRates[user] = m_waitSlotCounts[user] = 0;
        m_singleUserRates[user].reset();
    }
}

void
ProportionalFairScheduler::BuildShortlist(const SchedulingProblem& problem)
{
    // With more users than the shortlist size, cached single-user rates select the candidates. The
    // cached rates are refreshed in round-robin order, so that none becomes stale.
    constexpr uint32_t RATE_REFRESH_SLOTS = 32;

    m_candidates.clear();
    for (uint32_t user = 0; user < problem.users.size(); ++user)
    {
        if (problem.users[user].demand > 0)
        {
            m_candidates.push_back({0, user, 0, 0});
            m_hasDemand[user] = true;
            m_weights[user] = ComputeWeight(user, problem.users.size());
        }
    }
    if (m_candidates.size() > m_shortlistSize)
    {
        m_shortlist.clear();
        for (const Candidate& candidate : m_candidates)
        {
            if (!m_singleUserRates[candidate.user] ||
                (candidate.user + m_slotCount) % RATE_REFRESH_SLOTS == 0)
            {
                m_shortlist.push_back(candidate.user);
            }
        }
        UpdateSingleUserRates(problem);
        for (Candidate& candidate : m_candidates)
        {
            candidate.gain =
                ComputeWeightedRate(problem, candidate.user, *m_singleUserRates[candidate.user]);
        }
        std::ranges::nth_element(m_candidates,
                                 m_candidates.begin() + m_shortlistSize,
                                 std::greater());
        m_candidates.resize(m_shortlistSize);
    }
    m_shortlist.clear();
    for (Candidate& candidate : m_candidates)
    {
        candidate.index = m_shortlist.size();
        m_shortlist.push_back(candidate.user);
    }
    UpdateSingleUserRates(problem);
    for (Candidate& candidate : m_candidates)
    {
        candidate.gain = candidate.maxTerm =
            ComputeWeightedRate(problem, candidate.user, *m_singleUserRates[candidate.user]);
    }
    std::erase_if(m_candidates, [](const Candidate& candidate) { return candidate.gain <= 0; });
}

void
ProportionalFairScheduler::UpdateSingleUserRates(const SchedulingProblem& problem)
{
    problem.ComputeCandidateRates({}, m_shortlist, m_candidateRates);
    for (size_t index = 0; index < m_shortlist.size(); ++index)
    {
        m_singleUserRates[m_shortlist[index]] =
            m_candidateRates[index / BLOCK_SIZE][index % BLOCK_SIZE];
    }
}

double
ProportionalFairScheduler::ComputeWeight(uint32_t user, size_t userCount) const
{
    // Without a lower bound on the average rate, a user at the coverage limit would get an equal
    // fraction of the resources. The bound decreases while a user waits, to prevent starvation. In
    // three cells 1 km apart, having no bound costs 10% of the goodput, and a constant bound
    // doubles the number of users that receive nothing in 300 ms.
    constexpr double STARVATION_TIME_CONSTANT_SLOTS = 20;
    const double minAverageRate = 0.3 / static_cast<double>(userCount);
    const double normalisedWaitTime = m_waitSlotCounts[user] * (1 / STARVATION_TIME_CONSTANT_SLOTS);
    const double averageRate =
        m_averageRates[user] + m_slotRates[user] / (m_windowSlots * m_subbandCount);
    return 1 /
           std::max(averageRate, minAverageRate / (1 + normalisedWaitTime * normalisedWaitTime));
}

double
ProportionalFairScheduler::ComputeWeightedRate(const SchedulingProblem& problem,
                                               uint32_t user,
                                               double rate) const
{
    // A pending retransmission blocks the delivery of all later data, so its rate is not limited by
    // its size.
    const SchedulingProblem::User& state = problem.users[user];
    return m_weights[user] * (state.isRetransmission ? rate : std::min(rate, state.demand));
}

void
ProportionalFairScheduler::UpdateGains(const SchedulingProblem& problem,
                                       std::span<const uint32_t> userSet,
                                       double weightedSum)
{
    const bool isBatched = static_cast<bool>(problem.candidateRates);
    const auto candidates = std::span(m_candidates).last(isBatched ? m_candidates.size() : 1);
    problem.ComputeCandidateRates(userSet,
                                  isBatched ? m_shortlist : std::span(&candidates[0].user, 1),
                                  m_candidateRates);

    const size_t stride = userSet.size() + 1;
    thread_local std::vector<std::array<BlockLanes, 2>> sumsAndMaxima;
    sumsAndMaxima.assign(m_candidateRates.size() / stride,
                         {BlockLanes::Zero(), BlockLanes::Zero()});
    for (size_t k = 0; k < userSet.size(); ++k)
    {
        const auto weight = static_cast<float>(m_weights[userSet[k]]);
        const auto maxTerm = static_cast<float>(ComputeWeightedRate(problem, userSet[k], 1e9));
        for (size_t block = 0; block < sumsAndMaxima.size(); ++block)
        {
            auto& [sums, maxima] = sumsAndMaxima[block];
            const BlockLanes terms = (weight * m_candidateRates[block * stride + k]).min(maxTerm);
            sums += terms;
            maxima = maxima.max(terms);
        }
    }
    for (Candidate& candidate : candidates)
    {
        const size_t block = isBatched ? candidate.index / BLOCK_SIZE : 0;
        const Index lane = isBatched ? candidate.index % BLOCK_SIZE : 0;
        const auto& [sums, maxima] = sumsAndMaxima[block];
        const double term = ComputeWeightedRate(problem,
                                                candidate.user,
                                                m_candidateRates[(block + 1) * stride - 1][lane]);
        candidate.gain = sums[lane] + term - weightedSum;
        candidate.maxTerm = std::max<double>(maxima[lane], term);
        candidate.setSize = userSet.size();
    }
}

} // namespace ns3::fddmimo
