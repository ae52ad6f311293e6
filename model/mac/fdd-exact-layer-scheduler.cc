// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-exact-layer-scheduler.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ns3::fddmimo
{

ExactLayerScheduler::ExactLayerScheduler(Ptr<UserScheduler> innerScheduler)
    : m_innerScheduler(innerScheduler)
{
}

void
ExactLayerScheduler::Schedule(const SchedulingProblem& problem,
                              std::vector<uint32_t>& scheduledUsers)
{
    std::vector<uint32_t> preferredUsers;
    m_innerScheduler->Schedule(problem, preferredUsers);
    uint32_t freeLayerCount = problem.maxLayers;
    std::vector<uint32_t> freeBeamCounts = problem.dimensions;
    const auto canAdd = [&](uint32_t userIndex) {
        const SchedulingProblem::User& user = problem.users.at(userIndex);
        return user.available &&
               user.layers <= std::min(freeLayerCount, freeBeamCounts[user.group]) &&
               std::ranges::none_of(scheduledUsers, [&](uint32_t otherIndex) {
                   return otherIndex == userIndex ||
                          (user.relay && problem.users[otherIndex].relay == user.relay);
               });
    };
    const auto addUser = [&](uint32_t userIndex) {
        scheduledUsers.push_back(userIndex);
        freeLayerCount -= problem.users[userIndex].layers;
        freeBeamCounts[problem.users[userIndex].group] -= problem.users[userIndex].layers;
    };
    for (size_t step = 0; step < preferredUsers.size(); ++step)
    {
        if (const uint32_t userIndex = preferredUsers[(m_rotation + step) % preferredUsers.size()];
            canAdd(userIndex))
        {
            addUser(userIndex);
        }
    }
    m_rotation += scheduledUsers.size() < preferredUsers.size() ? scheduledUsers.size() : 0;

    while (!scheduledUsers.empty() && freeLayerCount > 0)
    {
        std::optional<std::tuple<bool, double, uint32_t>> bestCandidate;
        for (uint32_t userIndex = 0; userIndex < problem.users.size(); ++userIndex)
        {
            if (!canAdd(userIndex))
            {
                continue;
            }
            scheduledUsers.push_back(userIndex);
            problem.expectedRates(scheduledUsers, m_rates);
            scheduledUsers.pop_back();
            double utility = 0;
            for (const double rate : m_rates)
            {
                utility += std::log(rate + 1e-3);
            }
            bestCandidate = std::max(
                bestCandidate,
                std::optional(std::tuple(problem.users[userIndex].demand > 0, utility, userIndex)));
        }
        if (!bestCandidate)
        {
            scheduledUsers.clear();
            return;
        }
        addUser(std::get<2>(*bestCandidate));
    }
}

void
ExactLayerScheduler::EndSlot(std::span<const double> rates)
{
    m_innerScheduler->EndSlot(rates);
}

void
ExactLayerScheduler::Forget(uint32_t user)
{
    m_innerScheduler->Forget(user);
}

uint32_t
ExactLayerScheduler::GetMostUsers(uint32_t groupCount) const
{
    return m_innerScheduler->GetMostUsers(groupCount);
}

} // namespace ns3::fddmimo
