// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rank-allocator.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ns3::fddmimo
{

RankAllocator::RankAllocator(Ptr<const UserScheduler> scheduler, uint32_t exactLayerCount)
    : m_scheduler(scheduler),
      m_exactLayerCount(exactLayerCount)
{
}

void
RankAllocator::AddUser(uint32_t userIndex)
{
    m_history.resize(std::max<size_t>(m_history.size(), userIndex + 1));
    m_history[userIndex] = {};
}

void
RankAllocator::AddGrant(uint32_t userIndex, double bitCount)
{
    m_history[userIndex].meanBits += bitCount;
}

void
RankAllocator::AllocateRanks(std::span<const User> users,
                             uint32_t subbandCount,
                             SchedulingProblem& problem)
{
    constexpr double ACTIVE_WINDOW_SLOTS = 30;
    const auto activeCount = static_cast<double>(std::ranges::count(users, true, &User::hasData));
    m_meanActiveUserCount += (activeCount - m_meanActiveUserCount) / ACTIVE_WINDOW_SLOTS;
    if (m_exactLayerCount > 0)
    {
        DistributeExactLayers(users, problem);
        return;
    }

    // A user's first layer has the highest rate, so additional layers use only the dimensions that
    // other users leave free.
    const double availableLayerCount =
        std::min(problem.maxLayers,
                 std::reduce(problem.dimensions.begin(), problem.dimensions.end()));
    const double maxSetSize = std::max(m_scheduler->GetMostUsers(problem.dimensions.size()), 1U);
    const auto getFairRank = [&](double userCount) {
        // The running mean of the user count approaches an integer from below.
        constexpr double TOLERANCE = 0.01;
        const double rank =
            std::ceil(availableLayerCount / std::clamp(userCount, 1.0, maxSetSize) - TOLERANCE);
        return std::clamp(static_cast<uint32_t>(rank), 1U, problem.maxLayers);
    };
    m_rankLimit = getFairRank(m_meanActiveUserCount);
    const uint32_t fairRank = getFairRank(activeCount);
    bool hasChoice = false;
    for (size_t userIndex = 0; userIndex < users.size(); ++userIndex)
    {
        constexpr double FORGETTING_FACTOR = 0.99;
        m_history[userIndex].meanBits *= FORGETTING_FACTOR;
        SchedulingProblem::User& state = problem.users[userIndex];
        if (users[userIndex].isDirect)
        {
            state.layers = std::min(
                {users[userIndex].rankIndicator, fairRank, problem.dimensions[state.group]});
            hasChoice |= users[userIndex].hasData && state.layers > 1;
        }
    }
    if (!hasChoice || std::min(activeCount, maxSetSize) < 2)
    {
        return;
    }

    constexpr uint64_t SLOTS_PER_SEARCH = 7;
    if (m_slotCount++ % SLOTS_PER_SEARCH == 0)
    {
        problem.subband = m_slotCount / SLOTS_PER_SEARCH % subbandCount;
        SearchRanks(users, problem);
    }
    for (size_t userIndex = 0; userIndex < users.size(); ++userIndex)
    {
        uint32_t& layerCount = problem.users[userIndex].layers;
        layerCount =
            std::min(layerCount, static_cast<uint32_t>(std::lround(m_history[userIndex].meanRank)));
    }
}

void
RankAllocator::DistributeExactLayers(std::span<const User> users, SchedulingProblem& problem)
{
    const uint32_t maxSetSize = m_scheduler->GetMostUsers(problem.dimensions.size());
    uint32_t userCount = 0;
    uint32_t maxLayerCount = 0;
    uint32_t maxRank = 1;
    for (const User& user : users)
    {
        userCount += user.maxRank > 0 ? 1 : 0;
        maxLayerCount += user.maxRank;
        maxRank = std::max(maxRank, user.maxRank);
    }
    const uint32_t beamCount = std::reduce(problem.dimensions.begin(), problem.dimensions.end());
    Require(userCount == 0 ||
                m_exactLayerCount <=
                    std::min({maxLayerCount, maxSetSize * maxRank, beamCount, problem.maxLayers}),
            "Medium::Layers (layers) is ",
            m_exactLayerCount,
            ", but a cell has ",
            beamCount,
            " beams, DMRS for ",
            problem.maxLayers,
            " layers, and serves at most ",
            std::min(userCount, maxSetSize),
            " users at once with up to ",
            maxRank,
            " layers each; lower Medium::Layers, or raise the user count, the user antenna count "
            "or the array size");
    problem.maxLayers = m_exactLayerCount;

    // All users get the same base rank. The first users of a set may get one additional layer.
    const uint32_t setSize = std::clamp(userCount, 1U, std::min(maxSetSize, m_exactLayerCount));
    m_rankLimit = (m_exactLayerCount + setSize - 1) / setSize;
    uint32_t extraCount = m_exactLayerCount % setSize;
    for (size_t step = 0; step < users.size(); ++step)
    {
        const size_t userIndex = (step + m_slotCount) % users.size();
        if (users[userIndex].isDirect)
        {
            const bool hasExtra = extraCount > 0 && users[userIndex].maxRank >= m_rankLimit;
            extraCount -= hasExtra ? 1 : 0;
            problem.users[userIndex].layers =
                std::min(m_exactLayerCount / setSize + (hasExtra ? 1 : 0),
                         users[userIndex].maxRank);
        }
    }
    ++m_slotCount;
}

double
RankAllocator::ComputeWeight(uint32_t userIndex) const
{
    return 1 / std::max(m_history[userIndex].meanBits, m_minMeanBits);
}

double
RankAllocator::ComputeUtility(const SchedulingProblem& problem, std::span<const uint32_t> userSet)
{
    problem.expectedRates(userSet, m_rates);
    double utility = 0;
    for (size_t position = 0; position < userSet.size(); ++position)
    {
        utility += m_rates[position] * ComputeWeight(userSet[position]);
    }
    return utility;
}

void
RankAllocator::SearchRanks(std::span<const User> users, SchedulingProblem& problem)
{
    // The lower bound gives a finite weight to a user that has not been scheduled.
    m_minMeanBits = 1 + 0.1 * std::ranges::max(m_history, {}, &UserHistory::meanBits).meanBits;
    const std::vector<SchedulingProblem::User> originalUsers = problem.users;
    std::vector<uint32_t> candidates;
    for (uint32_t userIndex = 0; userIndex < users.size(); ++userIndex)
    {
        problem.users[userIndex].layers = 1;
        if (users[userIndex].hasData)
        {
            candidates.push_back(userIndex);
        }
    }

    // The set starts with the next user in round-robin order, so that every user's rank is tested.
    const auto next = std::ranges::lower_bound(candidates, m_nextUserIndex);
    const auto seed = next == candidates.end() ? candidates.begin() : next;
    std::vector<uint32_t> userSet{*seed};
    m_nextUserIndex = *seed + 1;
    candidates.erase(seed);
    double utility = ComputeUtility(problem, userSet);
    const uint32_t maxSetSize = m_scheduler->GetMostUsers(problem.dimensions.size());
    std::vector<BlockLanes> rates;
    std::vector<bool> isSelected(candidates.size());
    while (userSet.size() < maxSetSize)
    {
        problem.ComputeCandidateRates(userSet, candidates, rates);
        std::optional<size_t> bestIndex;
        const size_t stride = userSet.size() + 1;
        for (size_t first = 0; first < candidates.size(); first += BLOCK_SIZE)
        {
            const auto blockRates = std::span(rates).subspan(first / BLOCK_SIZE * stride, stride);
            BlockLanes setUtilities = BlockLanes::Zero();
            for (size_t k = 0; k < userSet.size(); ++k)
            {
                setUtilities += static_cast<float>(ComputeWeight(userSet[k])) * blockRates[k];
            }
            for (size_t index = first; index < std::min(first + BLOCK_SIZE, candidates.size());
                 ++index)
            {
                const Index lane = index % BLOCK_SIZE;
                const double trialUtility =
                    setUtilities[lane] + ComputeWeight(candidates[index]) * blockRates.back()[lane];
                if (!isSelected[index] && trialUtility > utility)
                {
                    utility = trialUtility;
                    bestIndex = index;
                }
            }
        }
        if (!bestIndex)
        {
            break;
        }
        userSet.push_back(candidates[*bestIndex]);
        isSelected[*bestIndex] = true;
    }
    utility = ComputeUtility(problem, userSet);

    for (uint32_t rank = 2; rank <= MAX_RANK; ++rank)
    {
        for (const uint32_t userIndex : userSet)
        {
            if (uint32_t& layerCount = problem.users[userIndex].layers;
                layerCount + 1 == rank && rank <= originalUsers[userIndex].layers)
            {
                ++layerCount;
                const double trialUtility = ComputeUtility(problem, userSet);
                layerCount -= trialUtility > utility ? 0 : 1;
                utility = std::max(utility, trialUtility);
            }
        }
    }

    for (const uint32_t userIndex : userSet)
    {
        // A search that was capped by the rank indicator does not rule out a higher rank.
        constexpr double WINDOW_SEARCHES = 8;
        UserHistory& history = m_history[userIndex];
        const double rank = problem.users[userIndex].layers;
        const bool isCapped = rank == originalUsers[userIndex].layers && history.searchCount > 0;
        history.meanRank = std::lerp(history.meanRank,
                                     isCapped ? std::max(rank, history.meanRank) : rank,
                                     1 / std::min(++history.searchCount, WINDOW_SEARCHES));
    }
    problem.users = originalUsers;
}

} // namespace ns3::fddmimo
