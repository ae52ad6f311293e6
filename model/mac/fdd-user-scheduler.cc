// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-user-scheduler.h"

#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(UserScheduler);
NS_OBJECT_ENSURE_REGISTERED(RoundRobinScheduler);
NS_OBJECT_ENSURE_REGISTERED(AllUsersScheduler);

namespace
{

/**
 * Schedule up to `maxUsersPerGroup` users of each JSDM group, starting at its entry of
 * `nextUserIndices`.
 */
void
ScheduleRoundRobin(const SchedulingProblem& problem,
                   uint32_t maxUsersPerGroup,
                   bool includeIdleUsers,
                   std::vector<uint32_t>& nextUserIndices,
                   std::vector<uint32_t>& scheduledUsers)
{
    nextUserIndices.resize(problem.dimensions.size());
    const size_t userCount = problem.users.size();
    for (uint32_t group = 0; group < nextUserIndices.size(); ++group)
    {
        uint32_t freeLayerCount = problem.dimensions[group];
        const size_t maxSetSize = scheduledUsers.size() + maxUsersPerGroup;
        const size_t firstUserIndex = nextUserIndices[group];
        for (size_t step = 0;
             step < userCount && freeLayerCount > 0 && scheduledUsers.size() < maxSetSize;
             ++step)
        {
            const auto userIndex = static_cast<uint32_t>((firstUserIndex + step) % userCount);
            const SchedulingProblem::User& user = problem.users[userIndex];
            if (user.group == group && user.layers <= freeLayerCount &&
                (includeIdleUsers ? user.available : user.demand > 0))
            {
                scheduledUsers.push_back(userIndex);
                nextUserIndices[group] = userIndex + 1;
                freeLayerCount -= user.layers;
            }
        }
    }
}

} // namespace

void
SchedulingProblem::ComputeCandidateRates(std::span<const uint32_t> set,
                                         std::span<const uint32_t> candidates,
                                         std::vector<BlockLanes>& rates) const
{
    if (candidateRates && !candidates.empty())
    {
        candidateRates(set, candidates, rates);
        return;
    }
    thread_local std::vector<uint32_t> extendedSet;
    thread_local std::vector<double> setRates;
    extendedSet.assign(set.begin(), set.end());
    extendedSet.emplace_back();
    rates.assign(CountBlocks(candidates.size()) * extendedSet.size(), BlockLanes::Zero());
    for (size_t index = 0; index < candidates.size(); ++index)
    {
        if (std::ranges::contains(set, candidates[index]))
        {
            continue;
        }
        extendedSet.back() = candidates[index];
        expectedRates(extendedSet, setRates);
        for (size_t k = 0; k < extendedSet.size(); ++k)
        {
            rates[index / BLOCK_SIZE * extendedSet.size() + k][index % BLOCK_SIZE] =
                static_cast<float>(setRates[k]);
        }
    }
}

TypeId
UserScheduler::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::UserScheduler").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

void
UserScheduler::EndSlot(std::span<const double> /*rates*/)
{
}

void
UserScheduler::Forget(uint32_t /*user*/)
{
}

uint32_t
UserScheduler::GetMostUsers(uint32_t /*groups*/) const
{
    return MAX_USERS;
}

TypeId
RoundRobinScheduler::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::RoundRobinScheduler")
            .SetParent<UserScheduler>()
            .SetGroupName("FddMimo")
            .AddConstructor<RoundRobinScheduler>()
            .AddAttribute(
                "UsersPerGroup",
                "Maximum number of users of a JSDM group that are scheduled simultaneously.",
                UintegerValue(1),
                MakeUintegerAccessor(&RoundRobinScheduler::m_usersPerGroup),
                MakeUintegerChecker<uint32_t>(1, MAX_USERS));
    return tid;
}

void
RoundRobinScheduler::Schedule(const SchedulingProblem& problem,
                              std::vector<uint32_t>& scheduledUsers)
{
    ScheduleRoundRobin(problem, m_usersPerGroup, false, m_nextUserIndices, scheduledUsers);
}

uint32_t
RoundRobinScheduler::GetMostUsers(uint32_t groupCount) const
{
    return groupCount * m_usersPerGroup;
}

TypeId
AllUsersScheduler::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::AllUsersScheduler")
                            .SetParent<UserScheduler>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<AllUsersScheduler>();
    return tid;
}

void
AllUsersScheduler::Schedule(const SchedulingProblem& problem, std::vector<uint32_t>& scheduledUsers)
{
    ScheduleRoundRobin(problem, MAX_USERS, true, m_nextUserIndices, scheduledUsers);
}

} // namespace ns3::fddmimo
