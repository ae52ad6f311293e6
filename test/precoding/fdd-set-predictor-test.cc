// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-beam-planner.h"
#include "ns3/fdd-cell-designer.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random-arrays.h"

#include <algorithm>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-set-predictor");

constexpr uint32_t USER_COUNT = 20;

/// @return The statistics of USER_COUNT users of a 32-antenna array, in `groupCount` labelled
/// groups.
std::vector<UserStatistics>
CreateUserStatistics(uint32_t groupCount)
{
    std::vector<UserStatistics> users;
    for (uint32_t user = 0; user < USER_COUNT; ++user)
    {
        const uint32_t group = user % groupCount;
        const AngularSector sector{groupCount > 1 ? 1.3 * group - 0.8 + 0.01 * user
                                                  : 0.04 * user - 0.4,
                                   groupCount > 1 ? 0.5 : 1.2};
        users.push_back(
            {std::make_shared<ComplexMatrix>(ComputeOneRingFactor({32}, sector)), 30, group});
    }
    return users;
}

/// A design, with random CSI for users of 1, 2 or 4 antennas.
struct RandomCell
{
    /// Every `statisticalInterval`-th user has no estimate, and the others have `errorVariance`.
    RandomCell(uint32_t groupCount, double errorVariance, uint32_t statisticalInterval)
    {
        design = designer.ComputeDesign(CreateUserStatistics(groupCount), 0);
        for (uint32_t user = 0; user < USER_COUNT; ++user)
        {
            static constexpr std::array RECEIVE_GAINS{2.0, 1.2, 0.6, 0.2};
            const size_t antennaCount = size_t{1} << (user % 3);
            const auto rank =
                static_cast<uint32_t>(1 + random.Below(std::min<size_t>(antennaCount, 3)));
            const Index portCount = design.precoders[design.users[user].groupIndex].cols();
            estimates[user] = {{GaussianMatrix(random, rank, portCount)}, errorVariance};
            csi.push_back(
                {.estimate = (user + 1) % statisticalInterval == 0 ? nullptr : &estimates[user],
                 .snr = std::pow(10, 3 * random.Uniform()),
                 .receiveGains =
                     std::span(RECEIVE_GAINS).first(antennaCount > 1 ? antennaCount : 0)});
            links.push_back({user, rank});
        }
    }

    /// @return The first users of a random permutation, with at most `maxLayerCount` layers.
    std::vector<ScheduledLink> DrawSet(uint32_t maxLayerCount)
    {
        std::vector<ScheduledLink> set;
        for (uint32_t layerCount = 0, k = 0; k < USER_COUNT; ++k)
        {
            const ScheduledLink link = links[random.Below(USER_COUNT)];
            if (!std::ranges::contains(set, link) && layerCount + link.layerCount <= maxLayerCount)
            {
                layerCount += link.layerCount;
                set.push_back(link);
            }
        }
        return set;
    }

    Ptr<UserGrouper> grouper{CreateObject<GivenGrouper>()};
    Ptr<OuterPrecoder> outerPrecoder{CreateObject<BlockDiagonalPrecoder>()};
    Ptr<DimensionSelector> selector{CreateObject<FullRankSelector>()};
    CellDesigner designer{*grouper, *outerPrecoder, *selector, {}, {}, {32}};
    Random random{7};
    CellDesign design;
    std::array<ChannelEstimate, USER_COUNT> estimates;
    std::vector<UserCsi> csi;
    std::vector<ScheduledLink> links;
};

/// Regularised zero forcing whose loading does not depend on the set size.
class FixedLoadingPrecoder : public RegularisedPrecoder
{
    std::optional<double> GetLoading(size_t /*userCount*/, double impairment) const override
    {
        return 6 * impairment;
    }
};

FDD_TEST(CandidateSinrsMatchThoseOfComputedBeams)
{
    // With exact estimates, the prediction has no approximation. With errors and statistical beams,
    // a candidate must get the same prediction as the last member of a set.
    for (const auto& [groupCount, isExact] :
         {std::pair{1U, true}, {2U, true}, {1U, false}, {2U, false}})
    {
        RandomCell cell(groupCount, isExact ? 0 : 0.3, isExact ? USER_COUNT + 1 : 3);
        const auto precoder = CreateObject<FixedLoadingPrecoder>();
        const auto getCsi = [&](uint32_t user) { return cell.csi[user]; };
        BeamPlanner planner(cell.design, precoder, {}, getCsi);
        BeamPlanner referencePlanner(cell.design, precoder, {}, getCsi);
        for (int trial = 0; trial < 10; ++trial)
        {
            // The set grows by one user per call, as in a greedy search.
            const std::vector<ScheduledLink> finalSet = cell.DrawSet(groupCount > 1 ? 6 : 18);
            for (size_t size = 0; size <= finalSet.size(); ++size)
            {
                std::vector<ScheduledLink> set(finalSet.begin(),
                                               finalSet.begin() + static_cast<ptrdiff_t>(size));
                std::vector<BlockLanes> sinrs;
                planner.PredictCandidateSinrs(set, cell.links, 0, sinrs);
                const size_t index = cell.random.Below(USER_COUNT);
                if (std::ranges::contains(set, cell.links[index]))
                {
                    continue;
                }
                set.push_back(cell.links[index]);
                std::vector<double> expectedSinrs;
                Transmission::Allocation allocation;
                isExact ? referencePlanner.ComputeBeams(set, 0, allocation, expectedSinrs)
                        : referencePlanner.PredictSinrs(set, 0, expectedSinrs);
                for (size_t k = 0; k < set.size(); ++k)
                {
                    // The condition number of the loaded Gram matrix is up to 1e4.
                    ExpectNear(sinrs[index / BLOCK_SIZE * set.size() + k][index % BLOCK_SIZE] /
                                   expectedSinrs[k],
                               1,
                               1e4 * 1e-6,
                               Concatenate("SINR ratio with ",
                                           groupCount,
                                           " groups, exact CSI ",
                                           isExact));
                }
            }
        }
    }
}

FDD_TEST(PredictionIsFiniteForExtremeSnrsAndEqualDirections)
{
    for (const double snr : {1e-40, 1e-10, 1.0, 1e10, 1e30})
    {
        RandomCell cell(1, 0, USER_COUNT + 1);
        cell.estimates[3] = cell.estimates[0];
        for (UserCsi& csi : cell.csi)
        {
            csi.snr = snr;
        }
        BeamPlanner planner(cell.design,
                            CreateObject<RegularisedPrecoder>(),
                            {},
                            [&](uint32_t user) { return cell.csi[user]; });
        std::vector<BlockLanes> sinrs;
        planner.PredictCandidateSinrs(std::span(cell.links).first(3), cell.links, 0, sinrs);
        for (const BlockLanes& lanes : sinrs)
        {
            ExpectTrue(lanes.allFinite() && lanes.minCoeff() >= 0,
                       Concatenate("SINRs at an SNR of ", snr));
        }
        ExpectWithin(sinrs[0][3],
                     0,
                     1.001,
                     "SINR of a user whose direction equals the candidate's");
    }
}

FDD_TEST(DesignInStepsEqualsDesignAtOnce)
{
    RandomCell cell(2, 0, 1);
    const std::vector<UserStatistics> users = CreateUserStatistics(2);
    CellDesign design;
    DesignJob job(cell.designer.ComputeDesignInSteps(users, 0, design));
    int callCount = 1;
    while (!job.RunSteps(1))
    {
        ++callCount;
    }
    ExpectAtLeast(callCount, USER_COUNT * USER_STEP_WORK, "number of calls");
    ExpectTrue(design.precoders == cell.design.precoders && design.overlaps == cell.design.overlaps,
               "the outer precoders and the overlaps are equal");
}

} // namespace

} // namespace ns3::fddmimo::test
