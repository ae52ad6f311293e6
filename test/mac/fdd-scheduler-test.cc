// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-scheduler-fixtures.h"
#include "fdd-test.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-scheduler");

FDD_TEST(ProportionalFairGivesEqualTimeAtConstantRates)
{
    // The sum of log(time fraction x rate) is maximal at equal fractions, for any rates.
    const std::vector<double> userRates{1, 2, 4, 8, 16};
    for (const uint32_t shortlistSize : {64, 2})
    {
        const auto scheduler =
            CreateObjectWithAttributes<ProportionalFairScheduler>("Streams",
                                                                  UintegerValue(1),
                                                                  "Shortlist",
                                                                  UintegerValue(shortlistSize));
        const SchedulingProblem problem = MakeProblem(userRates, 5);
        RunSlots(*scheduler, problem, 500);
        for (const int slotCount : RunSlots(*scheduler, problem, 500))
        {
            ExpectNear(slotCount, 100, 1, "slot count of a user");
        }
    }
}

FDD_TEST(ProportionalFairAttainsMultiUserDiversityGain)
{
    // With exponential rates, the scheduler selects the maximum of K rates, each normalised to its
    // mean. That maximum has the mean sum(1 / k) and the variance sum(1 / k^2).
    constexpr int WARM_UP_SLOTS = 2000;
    constexpr int SLOT_COUNT = 5000;
    constexpr double EXPECTED_GAIN = 1 + 1 / 2.0 + 1 / 3.0 + 1 / 4.0;
    constexpr double GAIN_VARIANCE = 1 + 1 / 4.0 + 1 / 9.0 + 1 / 16.0;
    const std::vector<double> meanRates{1, 3, 9, 27};
    std::vector<double> userRates = meanRates;
    const SchedulingProblem problem = MakeProblem(userRates, 1);
    const auto scheduler =
        CreateObjectWithAttributes<ProportionalFairScheduler>("Window", DoubleValue(500));
    Random random(1);
    double gain = 0;
    for (int slot = -WARM_UP_SLOTS; slot < SLOT_COUNT; ++slot)
    {
        for (size_t user = 0; user < userRates.size(); ++user)
        {
            userRates[user] = -meanRates[user] * std::log1p(-random.Uniform());
        }
        const std::vector<int> slotCounts = RunSlots(*scheduler, problem, 1);
        for (size_t user = 0; slot >= 0 && user < userRates.size(); ++user)
        {
            gain += slotCounts[user] * userRates[user] / meanRates[user] / SLOT_COUNT;
        }
    }
    ExpectNear(gain,
               EXPECTED_GAIN,
               TOLERANCE_SIGMAS * std::sqrt(GAIN_VARIANCE / SLOT_COUNT),
               "mean normalised rate of the scheduled user");
}

FDD_TEST(ProportionalFairMatchesExhaustiveSearchForOrthogonalUsers)
{
    // With additive rates and one layer per user, the valid sets form a matroid, on which a greedy
    // search is optimal.
    Random random(2);
    for (int trial = 0; trial < 200; ++trial)
    {
        std::vector<double> userRates;
        SchedulingProblem problem = DrawProblem(random, 1, userRates);
        std::vector<double> averageRates;
        for (SchedulingProblem::User& user : problem.users)
        {
            user.isRetransmission = user.demand > 0 && random.Below(4) == 0;
            averageRates.push_back(1 + 3 * random.Uniform());
        }
        const auto computeUtility = [&](const UserSet& userSet) {
            double utility = 0;
            for (const uint32_t userIndex : userSet)
            {
                const SchedulingProblem::User& user = problem.users[userIndex];
                const double maxRate = user.isRetransmission ? FULL_BUFFER : user.demand;
                utility += std::min(userRates[userIndex], maxRate) / averageRates[userIndex];
            }
            return utility;
        };

        // With a Window of 1, the average rates equal those of the previous slot.
        const auto scheduler =
            CreateObjectWithAttributes<ProportionalFairScheduler>("Window", DoubleValue(1));
        SelectUsers(*scheduler, problem);
        scheduler->EndSlot(averageRates);
        const UserSet userSet = SelectUsers(*scheduler, problem);
        ExpectTrue(IsValidSet(problem, userSet), "the set is valid");
        ExpectNear(computeUtility(userSet),
                   computeUtility(std::ranges::max(ListValidSets(problem), {}, computeUtility)),
                   1e-9,
                   "weighted sum rate");
    }
}

FDD_TEST(ProportionalFairRespectsLimitsWithSeveralLayersPerUser)
{
    Random random(3);
    for (int trial = 0; trial < 200; ++trial)
    {
        std::vector<double> userRates;
        const SchedulingProblem problem = DrawProblem(random, 3, userRates);
        const UserSet userSet = SelectUsers(*CreateObject<ProportionalFairScheduler>(), problem);
        ExpectTrue(IsValidSet(problem, userSet), "the set is valid");
        for (uint32_t user = 0; user < problem.users.size(); ++user)
        {
            UserSet extendedSet = userSet;
            extendedSet.push_back(user);
            ExpectTrue(problem.users[user].demand > 0 ? !IsValidSet(problem, extendedSet)
                                                      : !std::ranges::contains(userSet, user),
                       "no further user with data fits, and no idle user is scheduled");
        }
    }
}

FDD_TEST(ProportionalFairResetsAverageRateOfReassignedIndex)
{
    const std::vector<double> userRates{1, 1};
    const SchedulingProblem problem = MakeProblem(userRates, 1);
    const auto scheduler =
        CreateObjectWithAttributes<ProportionalFairScheduler>("Window", DoubleValue(1));
    SelectUsers(*scheduler, problem);
    scheduler->EndSlot(std::vector{2.0, 1.0});
    ExpectTrue(SelectUsers(*scheduler, problem) == UserSet{1}, "the lower average has priority");
    scheduler->Forget(0);
    ExpectTrue(SelectUsers(*scheduler, problem) == UserSet{0}, "the new user has priority");
}

FDD_TEST(RoundRobinCyclesThroughUsersWithDataInEachGroup)
{
    const std::vector<double> userRates(6, 1);
    SchedulingProblem problem = MakeProblem(userRates, 0);
    problem.dimensions = {4, 1};
    problem.users[1].demand = 0;
    problem.users[4].group = problem.users[5].group = 1;
    const auto scheduler =
        CreateObjectWithAttributes<RoundRobinScheduler>("UsersPerGroup", UintegerValue(2));
    for (const UserSet& expectedSet : {UserSet{0, 2, 4}, {3, 0, 5}, {2, 3, 4}, {0, 2, 5}})
    {
        ExpectTrue(SelectUsers(*scheduler, problem) == expectedSet, "round-robin order");
    }
    ExpectEqual(scheduler->GetMostUsers(3), 6, "maximum set size in 3 groups");
}

FDD_TEST(AllUsersSchedulerIncludesIdleUsersButNotUnavailableUsers)
{
    const std::vector<double> userRates(4, 1);
    SchedulingProblem problem = MakeProblem(userRates, 4);
    problem.users[1].demand = 0;
    problem.users[2].available = false;
    ExpectTrue(RunSlots(*CreateObject<AllUsersScheduler>(), problem, 30) ==
                   std::vector{30, 30, 0, 30},
               "slot counts with one layer per user");
    for (SchedulingProblem::User& user : problem.users)
    {
        user.layers = 2;
    }
    ExpectTrue(RunSlots(*CreateObject<AllUsersScheduler>(), problem, 30) ==
                   std::vector{20, 20, 0, 20},
               "slot counts if the beams suffice for two of three users");
}

FDD_TEST(ExactLayerSchedulerFillsAllLayersOrNone)
{
    Random random(4);
    for (uint32_t trial = 0; trial < 300; ++trial)
    {
        const uint32_t maxRank = 1 + trial % 2;
        std::vector<double> userRates;
        SchedulingProblem problem = DrawProblem(random, maxRank, userRates);
        if (maxRank > 1)
        {
            DrawRelays(random, problem);
        }
        const auto hasAllLayers = [&](const UserSet& userSet) {
            return CountLayers(problem, userSet) == problem.maxLayers;
        };
        const UserSet userSet =
            SelectUsers(*CreateObject<ExactLayerScheduler>(CreateScheduler(trial)), problem);
        ExpectTrue(IsValidSet(problem, userSet), "the set is valid");
        ExpectTrue(userSet.empty() || hasAllLayers(userSet), "the set has 0 or maxLayers layers");
        if (maxRank == 1)
        {
            ExpectEqual(!userSet.empty(),
                        !SelectUsers(*CreateScheduler(trial), problem).empty() &&
                            std::ranges::any_of(ListValidSets(problem), hasAllLayers),
                        "whether the RBG is used");
        }
    }
}

FDD_TEST(ExactLayerSchedulerAddsUsersWithDataFirstAndThenByRate)
{
    const std::vector<double> userRates{1, 3, 9, 2, 7, 8};
    SchedulingProblem problem = MakeProblem(userRates, 6);
    problem.users[2].demand = problem.users[4].demand = problem.users[5].demand = 0;
    problem.users[2].available = false;
    problem.maxLayers = 4;
    const auto innerScheduler = CreateObject<FixedScheduler>();
    innerScheduler->selectedUsers = {0};
    const auto scheduler = CreateObject<ExactLayerScheduler>(innerScheduler);
    ExpectTrue(SelectUsers(*scheduler, problem) == UserSet{0, 1, 3, 5}, "order of the added users");

    innerScheduler->selectedUsers = {0, 1, 3, 4, 5};
    ExpectTrue(RunSlots(*scheduler, problem, 10) == std::vector{8, 8, 0, 8, 8, 8},
               "slot counts if the inner scheduler selects five users for four layers");
    ExpectEqual(innerScheduler->slotRates.size(), 6, "rate count passed to the inner scheduler");
    scheduler->Forget(3);
    ExpectTrue(innerScheduler->resetUsers == UserSet{3}, "Forget() reaches the inner scheduler");
}

} // namespace

} // namespace ns3::fddmimo::test
