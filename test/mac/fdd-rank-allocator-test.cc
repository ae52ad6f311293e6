// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-scheduler-fixtures.h"
#include "fdd-test.h"

#include "ns3/fdd-rank-allocator.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-rank-allocator");

/// A RankAllocator and its inputs, for active direct users of one JSDM group.
struct RankFixture
{
    RankFixture(uint32_t userCount, uint32_t rank, uint32_t beamCount, uint32_t exactLayerCount = 0)
        : allocator(CreateObject<ProportionalFairScheduler>(), exactLayerCount),
          users(userCount, {true, true, rank, rank}),
          problem{std::vector<SchedulingProblem::User>(userCount), {beamCount}, {}}
    {
        for (uint32_t user = 0; user < userCount; ++user)
        {
            allocator.AddUser(user);
        }
        problem.expectedRates = [this](std::span<const uint32_t> userSet,
                                       std::vector<double>& rates) {
            rates.clear();
            for (const uint32_t user : userSet)
            {
                rates.push_back(computeRate(user, userSet.size()) *
                                std::pow(extraLayerGain, problem.users[user].layers - 1));
            }
        };
    }

    /// @return The layer count of each user after `slotCount` further slots.
    std::vector<uint32_t> AllocateRanks(int slotCount)
    {
        for (int slot = 0; slot < slotCount; ++slot)
        {
            allocator.AllocateRanks(users, 1, problem);
        }
        std::vector<uint32_t> layerCounts;
        for (const SchedulingProblem::User& user : problem.users)
        {
            layerCounts.push_back(user.layers);
        }
        return layerCounts;
    }

    RankAllocator allocator;
    std::vector<RankAllocator::User> users;
    SchedulingProblem problem;
    /// Single-layer rate, from the user index and the set size
    std::function<double(uint32_t, size_t)> computeRate{[](uint32_t, size_t) { return 1.0; }};
    double extraLayerGain{1.25}; ///< Factor on a user's rate for each layer after the first
};

FDD_TEST(RankSearchTestsWeakUsersAsWellAsStrongUsers)
{
    // Regression: the best set consists of the strong users 3 and 11, and the search once tested
    // the ranks of that set only. A change of the gain also requires that all users are retested.
    for (const std::vector<double>& gains : {std::vector{0.8, 1.25}, {1.25, 0.8}})
    {
        RankFixture fixture(15, 2, 24);
        fixture.computeRate = [](uint32_t user, size_t setSize) {
            return (user == 3 || user == 11 ? 100 : 1) * (setSize <= 2 ? 1 : 0.1);
        };
        for (const double gain : gains)
        {
            fixture.extraLayerGain = gain;
            for (const uint32_t layerCount : fixture.AllocateRanks(1000))
            {
                ExpectEqual(layerCount,
                            gain > 1 ? 2 : 1,
                            Concatenate("layer count if a second layer scales the rate by ", gain));
            }
        }
    }
}

FDD_TEST(RankIsLimitedByLoadAndRankIndicator)
{
    // Every layer increases the rate, so a user gets ceil(12 beams / user count) layers, up to 4.
    for (const auto& [userCount, expectedRank] : {std::pair{5U, 3U}, {7, 2}, {13, 1}})
    {
        RankFixture fixture(userCount, 4, 12);
        fixture.users[0].rankIndicator = 1;
        std::vector<uint32_t> expectedLayerCounts(userCount, expectedRank);
        expectedLayerCounts[0] = 1;
        ExpectTrue(fixture.AllocateRanks(1000) == expectedLayerCounts,
                   Concatenate("layer counts of ", userCount, " users"));
        ExpectEqual(fixture.allocator.GetRankLimit(), expectedRank, "rank limit");
    }

    RankFixture fixture(13, 4, 12);
    for (size_t user = 1; user < fixture.users.size(); ++user)
    {
        fixture.users[user].hasData = false;
    }
    ExpectEqual(fixture.AllocateRanks(1)[0], 4, "layer count of the only active user");
}

FDD_TEST(ExactLayersAreDistributedEquallyOverTime)
{
    RankFixture fixture(3, 4, 12, 7);
    std::vector<uint32_t> layerSums(3);
    for (int slot = 0; slot < 6; ++slot)
    {
        const std::vector<uint32_t> layerCounts = fixture.AllocateRanks(1);
        ExpectTrue(std::ranges::is_permutation(layerCounts, std::vector{2U, 2U, 3U}),
                   "7 layers are split into 2, 2 and 3");
        std::ranges::transform(layerSums, layerCounts, layerSums.begin(), std::plus());
    }
    ExpectTrue(layerSums == std::vector{14U, 14U, 14U}, "layers of each user in 6 slots");
    ExpectEqual(fixture.problem.maxLayers, 7, "maxLayers of the problem");
    ExpectThrow("Medium::Layers (layers) is 7", [] { RankFixture(3, 2, 12, 7).AllocateRanks(1); });
    ExpectThrow("a cell has 6 beams", [] { RankFixture(3, 4, 6, 7).AllocateRanks(1); });
}

FDD_TEST(RankLimitConvergesIfUserCountDividesBeamCount)
{
    // Regression: the running mean of the user count approaches its limit from below without
    // reaching it, so ceil(beams / mean) can remain too high by 1.
    for (const uint32_t userCount : {4, 12})
    {
        RankFixture fixture(userCount, 4, 12);
        fixture.AllocateRanks(3000);
        ExpectEqual(fixture.allocator.GetRankLimit(), 12 / userCount, "rank limit");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
