// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-band-allocator.h"

#include "fdd-grant.h"

#include <algorithm>
#include <cmath>

namespace ns3::fddmimo
{

namespace
{

/**
 * Factor on the RBGs that the expected rate requires. A packet that does not quite fit into its
 * block is delayed by a full slot.
 */
constexpr double DEMAND_MARGIN = 1.15;

} // namespace

BandAllocator::BandAllocator(Ptr<UserScheduler> scheduler,
                             decltype(SchedulingProblem::expectedRates) computeRates)
    : m_scheduler(scheduler),
      m_problem{{}, {}, std::move(computeRates)}
{
}

void
BandAllocator::AddUser(uint32_t user)
{
    if (user < m_problem.users.size())
    {
        m_scheduler->Forget(user);
    }
    else
    {
        m_problem.users.emplace_back();
    }
}

bool
BandAllocator::CanAddUser(std::span<const uint32_t> userSet, uint32_t user) const
{
    Require(user < m_problem.users.size() && m_problem.users[user].available,
            "the UserScheduler selected user ",
            user,
            ", which is not ",
            user < m_problem.users.size() ? "available" : "in the cell");
    const SchedulingProblem::User& state = m_problem.users[user];
    const auto hasSameRelay = [&](uint32_t otherUser) {
        return otherUser != user && m_problem.users[otherUser].relay == state.relay;
    };
    return state.layers <= std::min(m_freeLayerCount, m_freeLayerCounts[state.group]) &&
           !(state.relay && std::ranges::any_of(userSet, hasSameRelay));
}

bool
BandAllocator::IsFeasible(std::span<const uint32_t> userSet)
{
    m_freeLayerCounts = m_problem.dimensions;
    m_freeLayerCount = m_problem.maxLayers;
    for (size_t k = 0; k < userSet.size(); ++k)
    {
        if (!CanAddUser(userSet.first(k), userSet[k]))
        {
            return false;
        }
        const SchedulingProblem::User& state = m_problem.users[userSet[k]];
        m_freeLayerCount -= state.layers;
        m_freeLayerCounts[state.group] -= state.layers;
    }
    return true;
}

bool
BandAllocator::UpdateDemands(std::span<const UserDemand> demands, double resourceElementsPerRbg)
{
    bool hasDemand = false;
    for (size_t user = 0; user < demands.size(); ++user)
    {
        m_problem.users[user].demand = demands[user].bitCount / resourceElementsPerRbg;
        m_problem.users[user].isRetransmission = demands[user].retransmissionResourceElements > 0;
        hasDemand |= demands[user].bitCount > 0;
    }
    return hasDemand;
}

void
BandAllocator::LimitLayers()
{
    if (IsFeasible(m_scheduledUsers))
    {
        return;
    }
    const std::vector<uint32_t> requestedUsers = std::exchange(m_scheduledUsers, {});
    for (size_t k = 0; k < requestedUsers.size(); ++k)
    {
        m_scheduledUsers.push_back(requestedUsers[(m_rotation + k) % requestedUsers.size()]);
        if (!IsFeasible(m_scheduledUsers))
        {
            m_scheduledUsers.pop_back();
        }
    }
    m_rotation += m_scheduledUsers.size();
}

uint32_t
BandAllocator::GrantRbgs(std::span<UserDemand> demands,
                         uint32_t maxRbgCount,
                         double resourceElementsPerRbg)
{
    m_problem.expectedRates(m_scheduledUsers, m_rates);
    const auto computeRequiredRbgs = [&](size_t k) {
        const UserDemand& demand = demands[m_scheduledUsers[k]];
        return demand.retransmissionResourceElements > 0
                   ? demand.retransmissionResourceElements /
                         (resourceElementsPerRbg * m_problem.users[m_scheduledUsers[k]].layers) /
                         DEMAND_MARGIN
                   : DEMAND_MARGIN * (demand.bitCount + 8 * BLOCK_HEADER_BYTES) /
                         (resourceElementsPerRbg * m_rates[k]);
    };
    double rbgCount = maxRbgCount;
    for (size_t k = 0; k < m_scheduledUsers.size(); ++k)
    {
        if (const UserDemand& demand = demands[m_scheduledUsers[k]]; demand.bitCount > 0)
        {
            rbgCount =
                std::min({rbgCount, std::ceil(computeRequiredRbgs(k)), 1.0 * demand.maxRbgCount});
        }
    }
    for (size_t k = 0; k < m_scheduledUsers.size(); ++k)
    {
        if (UserDemand& demand = demands[m_scheduledUsers[k]]; demand.bitCount > 0)
        {
            demand.maxRbgCount -= static_cast<uint32_t>(rbgCount);
            const double remainingFraction = std::max(1 - rbgCount / computeRequiredRbgs(k), 0.0);
            m_slotRates[m_scheduledUsers[k]] +=
                std::min(rbgCount * m_rates[k], demand.bitCount / resourceElementsPerRbg);
            demand.bitCount *= demand.maxRbgCount > 0 ? remainingFraction : 0;
            demand.retransmissionResourceElements *= remainingFraction;
        }
    }
    return static_cast<uint32_t>(rbgCount);
}

std::span<const BandAllocator::RbgAllocation>
BandAllocator::AllocateRbgs(std::span<UserDemand> demands,
                            std::span<const uint32_t> subbandByRbg,
                            double resourceElementsPerRbg)
{
    m_slotRates.assign(demands.size(), 0);
    size_t allocationCount = 0;
    for (uint32_t rbg = 0; rbg < subbandByRbg.size();)
    {
        const bool hasDemand = UpdateDemands(demands, resourceElementsPerRbg);
        m_problem.subband = subbandByRbg[rbg];
        m_scheduledUsers.clear();
        m_scheduler->Schedule(m_problem, m_scheduledUsers);
        LimitLayers();
        const auto subbandEnd = static_cast<uint32_t>(
            std::ranges::upper_bound(subbandByRbg, m_problem.subband) - subbandByRbg.begin());
        if (m_scheduledUsers.empty())
        {
            rbg = hasDemand ? subbandEnd : subbandByRbg.size();
            continue;
        }
        const uint32_t begin =
            std::exchange(rbg, rbg + GrantRbgs(demands, subbandEnd - rbg, resourceElementsPerRbg));
        if (allocationCount > 0 &&
            m_allocations[allocationCount - 1].subband == m_problem.subband &&
            m_allocations[allocationCount - 1].users == m_scheduledUsers)
        {
            m_allocations[allocationCount - 1].rbgs.end = rbg;
            continue;
        }
        m_allocations.resize(std::max(m_allocations.size(), allocationCount + 1));
        RbgAllocation& allocation = m_allocations[allocationCount++];
        allocation.rbgs = {begin, rbg};
        allocation.subband = m_problem.subband;
        allocation.users = m_scheduledUsers;
    }
    for (double& rate : m_slotRates)
    {
        rate /= static_cast<double>(std::max<size_t>(subbandByRbg.size(), 1));
    }
    m_scheduler->EndSlot(m_slotRates);
    return std::span(m_allocations).first(allocationCount);
}

std::span<const BandAllocator::RbgAllocation>
BandAllocator::AllocateContiguous(std::span<UserDemand> demands,
                                  uint32_t rbgCount,
                                  double resourceElementsPerRbg)
{
    m_slotRates.assign(demands.size(), 0);
    m_allocations.clear();
    const auto userCount = std::ranges::count_if(demands, [](const UserDemand& demand) {
        return demand.bitCount > 0;
    });
    m_rbgsPerUser = rbgCount / std::max(static_cast<double>(userCount), 1.0);
    for (m_currentRbg = 0;
         m_currentRbg < rbgCount && UpdateDemands(demands, resourceElementsPerRbg);)
    {
        for (SchedulingProblem::User& user : m_problem.users)
        {
            user.available = user.demand > 0;
        }

        // A selection that ignores the rates is independent of frequency, so it is not evaluated
        // again.
        bool usesRates = false;
        SchedulingProblem problem = m_problem;
        problem.expectedRates = [&](std::span<const uint32_t> userSet, std::vector<double>& rates) {
            usesRates = true;
            m_problem.expectedRates(userSet, rates);
        };
        m_scheduledUsers.clear();
        m_scheduler->Schedule(problem, m_scheduledUsers);

        // A user without data sends no padding on the uplink.
        std::erase_if(m_scheduledUsers, [&](uint32_t user) {
            return user < demands.size() && demands[user].bitCount == 0;
        });
        LimitLayers();
        for (const uint32_t user :
             m_allocations.empty() ? std::span<uint32_t>() : m_allocations.back().users)
        {
            demands[user].bitCount *= std::ranges::contains(m_scheduledUsers, user) ? 1 : 0;
        }
        if (m_scheduledUsers.empty())
        {
            ++m_currentRbg;
            continue;
        }
        const uint32_t maxLength =
            std::min(rbgCount - m_currentRbg,
                     usesRates ? GetMaxRunLength(m_scheduledUsers.size()) : rbgCount);
        const uint32_t end = m_currentRbg + GrantRbgs(demands, maxLength, resourceElementsPerRbg);
        m_allocations.push_back({{std::exchange(m_currentRbg, end), end}, 0, m_scheduledUsers});
    }
    m_slotBits.resize(demands.size());
    for (size_t user = 0; user < demands.size(); ++user)
    {
        m_slotBits[user] += m_slotRates[user] * resourceElementsPerRbg;
    }
    return m_allocations;
}

uint32_t
BandAllocator::GetMaxRunLength(size_t userCount) const
{
    return static_cast<uint32_t>(std::ceil(m_rbgsPerUser * static_cast<double>(userCount)));
}

void
BandAllocator::EndContiguousSlot(double bandResourceElements)
{
    m_slotBits.resize(m_problem.users.size());
    m_slotRates.clear();
    for (double& slotBits : m_slotBits)
    {
        m_slotRates.push_back(std::exchange(slotBits, 0) / bandResourceElements);
    }
    m_scheduler->EndSlot(m_slotRates);
}

} // namespace ns3::fddmimo
