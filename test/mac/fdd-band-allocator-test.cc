// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-scheduler-fixtures.h"
#include "fdd-test.h"

#include "ns3/fdd-band-allocator.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-band-allocator");

BandAllocator
MakeAllocator(Ptr<UserScheduler> scheduler, const SchedulingProblem& problem)
{
    BandAllocator allocator(scheduler, problem.expectedRates);
    allocator.GetProblem() = problem;
    return allocator;
}

/// @return The RBG indices of each of `userCount` users, in the order of `allocations`.
std::vector<std::vector<uint32_t>>
ListUserRbgs(std::span<const BandAllocator::RbgAllocation> allocations, size_t userCount)
{
    std::vector<std::vector<uint32_t>> userRbgs(userCount);
    for (const BandAllocator::RbgAllocation& allocation : allocations)
    {
        for (const uint32_t user : allocation.users)
        {
            for (uint32_t rbg = allocation.rbgs.begin; rbg < allocation.rbgs.end; ++rbg)
            {
                userRbgs.at(user).push_back(rbg);
            }
        }
    }
    return userRbgs;
}

/// @return For each user, three times the bits that its demand in `problem` specifies for one RBG.
std::vector<BandAllocator::UserDemand>
MakeDemands(const SchedulingProblem& problem)
{
    std::vector<BandAllocator::UserDemand> demands;
    for (const SchedulingProblem::User& user : problem.users)
    {
        demands.push_back({.bitCount = 3 * user.demand * RBG_RESOURCE_ELEMENTS});
    }
    return demands;
}

FDD_TEST(BandAllocatorSizesGrantsByDemand)
{
    // New data needs 1.15 x (bits + 40 header bits) / (100 x rate) RBGs: 3.1 for user 0, which
    // would need 3 without the margin or the header, and 0.4 for user 1. The retransmission of user
    // 2 needs 450 / (100 x 2 layers) / 1.15 = 1.96 RBGs at any rate.
    const std::vector<double> userRates{2, 4, 0.1};
    SchedulingProblem problem = MakeProblem(userRates, 2);
    problem.users[2].layers = 2;
    for (const bool isContiguous : {false, true})
    {
        BandAllocator allocator = MakeAllocator(CreateObject<RoundRobinScheduler>(), problem);
        std::vector<BandAllocator::UserDemand> demands{{500}, {100}, {900, 450}};
        const std::vector<uint32_t> subbandByRbg(10);
        const auto allocations =
            isContiguous ? allocator.AllocateContiguous(demands, 10, RBG_RESOURCE_ELEMENTS)
                         : allocator.AllocateRbgs(demands, subbandByRbg, RBG_RESOURCE_ELEMENTS);
        ExpectTrue(ListUserRbgs(allocations, 3) ==
                       std::vector<std::vector<uint32_t>>{{0, 1, 2, 3}, {4}, {5, 6}},
                   "RBGs of each user");
        for (const BandAllocator::UserDemand& demand : demands)
        {
            ExpectEqual(demand.bitCount, 0, "remaining bits");
        }
    }
}

FDD_TEST(DownlinkAllocationFollowsStrongestUserOfEachSubband)
{
    BandAllocator allocator(CreateObject<ProportionalFairScheduler>(), {});
    const std::vector<double> userRates(3);
    SchedulingProblem& problem = allocator.GetProblem() = MakeProblem(userRates, 1);
    problem.expectedRates = [&](std::span<const uint32_t> userSet, std::vector<double>& rates) {
        rates.assign(1, userSet[0] == (problem.subband + 1) % 3 ? 4 : 1);
    };
    std::vector<BandAllocator::UserDemand> demands(3, {FULL_BUFFER});
    const std::vector<uint32_t> subbandByRbg{0, 0, 1, 1, 1, 2};
    ExpectTrue(ListUserRbgs(allocator.AllocateRbgs(demands, subbandByRbg, RBG_RESOURCE_ELEMENTS),
                            3) == std::vector<std::vector<uint32_t>>{{5}, {0, 1}, {2, 3, 4}},
               "RBGs of each user");
}

FDD_TEST(DownlinkAllocationIsValidAndWorkConserving)
{
    Random random(5);
    const std::vector<uint32_t> subbandByRbg{0, 0, 0, 1, 1, 1, 2, 2, 2, 2};
    for (uint32_t trial = 0; trial < 300; ++trial)
    {
        std::vector<double> userRates;
        SchedulingProblem problem = DrawProblem(random, 2, userRates);
        DrawRelays(random, problem);
        BandAllocator allocator = MakeAllocator(CreateScheduler(trial), problem);
        const std::vector<BandAllocator::UserDemand> initialDemands = MakeDemands(problem);
        std::vector<BandAllocator::UserDemand> demands = initialDemands;
        const auto allocations =
            allocator.AllocateRbgs(demands, subbandByRbg, RBG_RESOURCE_ELEMENTS);
        uint32_t usedRbgCount = 0;
        for (const auto& [rbgs, subband, users] : allocations)
        {
            ExpectTrue(rbgs.begin == usedRbgCount && rbgs.end > rbgs.begin,
                       "allocations are consecutive and not empty");
            ExpectTrue(subbandByRbg.at(rbgs.begin) == subband &&
                           subbandByRbg.at(rbgs.end - 1) == subband,
                       "the allocation lies in its subband");
            ExpectTrue(!users.empty() && IsValidSet(problem, users), "the set is valid");
            usedRbgCount = rbgs.end;
        }
        const auto userRbgs = ListUserRbgs(allocations, demands.size());
        for (size_t user = 0; user < demands.size(); ++user)
        {
            ExpectWithin(initialDemands[user].bitCount - demands[user].bitCount,
                         0,
                         userRbgs[user].size() * RBG_RESOURCE_ELEMENTS * userRates[user],
                         "bits subtracted from the demand, against the capacity of the grant");
            ExpectTrue(demands[user].bitCount == 0 || usedRbgCount == subbandByRbg.size(),
                       "no RBG is unused while a user has data");
        }
    }
}

FDD_TEST(ContiguousAllocationGivesEachUserOneRangeWithinItsPowerLimit)
{
    constexpr uint32_t RBG_COUNT = 12;
    Random random(6);
    for (uint32_t trial = 0; trial < 300; ++trial)
    {
        std::vector<double> userRates;
        SchedulingProblem problem = DrawProblem(random, 2, userRates);
        DrawRelays(random, problem);
        BandAllocator allocator = MakeAllocator(CreateScheduler(trial), problem);
        std::vector<BandAllocator::UserDemand> demands = MakeDemands(problem);
        std::vector<uint32_t> maxRbgCounts;
        for (BandAllocator::UserDemand& demand : demands)
        {
            demand.maxRbgCount = 1 + random.Below(RBG_COUNT);
            maxRbgCounts.push_back(demand.bitCount > 0 ? demand.maxRbgCount : 0);
        }
        const auto allocations =
            allocator.AllocateContiguous(demands, RBG_COUNT, RBG_RESOURCE_ELEMENTS);
        ExpectEqual(allocations.empty(),
                    std::ranges::max(maxRbgCounts) == 0,
                    "whether the band is unused");
        uint32_t previousEnd = 0;
        for (const auto& [rbgs, subband, users] : allocations)
        {
            ExpectTrue(rbgs.begin >= previousEnd && rbgs.end > rbgs.begin && rbgs.end <= RBG_COUNT,
                       "allocations are disjoint, ascending and within the band");
            ExpectTrue(IsValidSet(problem, users), "the set is valid");
            previousEnd = rbgs.end;
        }
        const auto userRbgs = ListUserRbgs(allocations, demands.size());
        for (size_t user = 0; user < demands.size(); ++user)
        {
            const std::vector<uint32_t>& rbgs = userRbgs[user];
            ExpectWithin(rbgs.size(), 0, maxRbgCounts[user], "RBG count of a user");
            ExpectTrue(rbgs.empty() || rbgs.back() - rbgs.front() + 1 == rbgs.size(),
                       "the RBGs of a user are contiguous");
        }
    }
}

FDD_TEST(BandAllocatorPassesBandAverageRatesToScheduler)
{
    // User 0 fills the band at rate 2. User 1 has 300 bits for the band's 1000 resource elements.
    const std::vector<double> userRates{2, 4, 8};
    for (const bool isContiguous : {false, true})
    {
        const auto scheduler = CreateObject<FixedScheduler>();
        scheduler->selectedUsers = {0, 1};
        BandAllocator allocator = MakeAllocator(scheduler, MakeProblem(userRates, 3));
        std::vector<BandAllocator::UserDemand> demands{{FULL_BUFFER}, {300}, {FULL_BUFFER}};
        if (isContiguous)
        {
            allocator.AllocateContiguous(demands, 10, RBG_RESOURCE_ELEMENTS);
            allocator.EndContiguousSlot(10 * RBG_RESOURCE_ELEMENTS);
        }
        else
        {
            allocator.AllocateRbgs(demands, std::vector<uint32_t>(10), RBG_RESOURCE_ELEMENTS);
        }
        ExpectNear(scheduler->slotRates.at(0), 2, 1e-12, "rate of the full-buffer user");
        ExpectNear(scheduler->slotRates.at(1), 0.3, 1e-12, "rate of the demand-limited user");
        ExpectEqual(scheduler->slotRates.at(2), 0, "rate of the unscheduled user");
    }
}

FDD_TEST(BandAllocatorRotatesExcessUsersAndRejectsInvalidUsers)
{
    const std::vector<double> userRates(3, 1);
    const auto scheduler = CreateObject<FixedScheduler>();
    BandAllocator allocator = MakeAllocator(scheduler, MakeProblem(userRates, 2));
    std::vector<BandAllocator::UserDemand> demands(3, {FULL_BUFFER});
    const std::vector<uint32_t> subbandByRbg{0, 1, 2};
    const auto allocateRbgs = [&] {
        return allocator.AllocateRbgs(demands, subbandByRbg, RBG_RESOURCE_ELEMENTS);
    };
    scheduler->selectedUsers = {0, 1, 2};
    for (const std::vector<uint32_t>& rbgs : ListUserRbgs(allocateRbgs(), 3))
    {
        ExpectEqual(rbgs.size(), 2, "RBG count of each of 3 users on 3 RBGs with 2 beams");
    }
    scheduler->selectedUsers = {3};
    ExpectThrow("user 3, which is not in the cell", allocateRbgs);
    allocator.GetProblem().users[1].available = false;
    scheduler->selectedUsers = {1};
    ExpectThrow("user 1, which is not available", allocateRbgs);

    allocator.AddUser(3);
    allocator.AddUser(1);
    ExpectEqual(allocator.GetProblem().users.size(), 4, "user count");
    ExpectTrue(scheduler->resetUsers == UserSet{1}, "only a reused index is reset");
}

} // namespace

} // namespace ns3::fddmimo::test
