// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/fdd-three-gpp-scatterers.h"
#include "ns3/fdd-units.h"

#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-soft-los");

FDD_TEST(SoftLosFollowsEquation7618)
{
    // Inverting equation 7.6-18 of TR 38.901 gives G + F(d), where G is standard normal.
    constexpr int SITE_COUNT = 1000;
    for (const double frequencyHz : {7e8, 28e9})
    {
        const EndpointVectors positions{{0, 0, 25}, {100, 0, 1.5}};
        const LinkSetup setup{CreateNodeMobility(positions.site),
                              CreateNodeMobility(positions.user),
                              {2},
                              1,
                              frequencyHz,
                              {}};
        RunningMean latentVariable;
        for (int site = 0; site < SITE_COUNT; ++site)
        {
            const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
            fading->Start(frequencyHz, site);
            const double softLos =
                fading->GetScatterers(setup).GetSiteUserLink().GetSoftLos(positions);
            latentVariable.Add(std::tan(PI * (softLos - 0.5)) / std::sqrt(20 * frequencyHz / 3e8));
        }

        // The LOS probability at 100 m is 0.3477, the normal CDF at -0.3916.
        ExpectNear(latentVariable.GetEstimate().mean,
                   -0.3916,
                   TOLERANCE_SIGMAS / std::sqrt(SITE_COUNT),
                   "F(d)");
        ExpectNear(latentVariable.GetVariance(),
                   1,
                   TOLERANCE_SIGMAS * std::sqrt(2.0 / SITE_COUNT),
                   "the variance of G");
    }
}

FDD_TEST(MeanPowerFollowsEquation7619)
{
    // The three models use the same seed, so they have the same shadowing and clusters in each LOS
    // state.
    const std::array fadingModels{CreateThreeGppFading(),
                                  CreateThreeGppFading("UMa", "AlwaysLos"),
                                  CreateThreeGppFading("UMa", "NeverLos")};
    const std::array lossModels{fadingModels[0]->Start(2e9, 7),
                                fadingModels[1]->Start(2e9, 7),
                                fadingModels[2]->Start(2e9, 7)};
    const LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                          CreateNodeMobility({90, -150, 1.5}),
                          {2},
                          1,
                          2e9,
                          {},
                          5};
    int mixedCount = 0;
    for (int step = 0; step < 150; ++step)
    {
        setup.userEnd->SetPosition({90, 2.0 * step - 150, 1.5});
        SiteUserLink& siteToUser = fadingModels[0]->GetScatterers(setup).GetSiteUserLink();
        const double losWeight = std::pow(siteToUser.GetSoftLos(siteToUser.GetPositions()), 2);
        std::array<double, 3> pathGains{};
        std::array<double, 3> couplingGains{};
        for (size_t k = 0; k < 3; ++k)
        {
            pathGains.at(k) =
                FromDb(lossModels.at(k)->CalcRxPower(0, setup.arrayEnd, setup.userEnd));
            couplingGains.at(k) = pathGains.at(k) * fadingModels.at(k)->GetMeanGain(setup);
        }
        ExpectNear(pathGains[0] / std::lerp(pathGains[2], pathGains[1], losWeight),
                   1,
                   1e-9,
                   "path gain / interpolated path gain");

        // At most 1% of the power is reassigned between the LOS and NLOS states.
        const double tolerance =
            0.0101 * pathGains[0] *
            std::abs(couplingGains[1] / pathGains[1] - couplingGains[2] / pathGains[2]);
        ExpectNear(couplingGains[0],
                   std::lerp(couplingGains[2], couplingGains[1], losWeight),
                   tolerance + 1e-5 * couplingGains[0],
                   "coupling gain including the antenna gain");
        mixedCount += losWeight > 0.01 && losWeight < 0.9 ? 1 : 0;
    }
    ExpectTrue(mixedCount >= 5, "the trajectory crosses a LOS/NLOS transition");
}

FDD_TEST(DropBasedLosStateIsBinary)
{
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
    fading->SetAttribute("DropBased", BooleanValue(true));
    fading->Start(2e9, 7);
    std::set<double> losStates;
    for (int step = 0; step < 150; ++step)
    {
        const LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                              CreateNodeMobility({90, 2.0 * step - 150, 1.5}),
                              {2},
                              1,
                              2e9,
                              {}};
        SiteUserLink& siteToUser = fading->GetScatterers(setup).GetSiteUserLink();
        losStates.insert(siteToUser.GetSoftLos(siteToUser.GetPositions()));
    }
    ExpectTrue(losStates == std::set{0.0, 1.0}, "the states are 0 and 1");
}

FDD_TEST(FixedBuildingLossFollowsScenario)
{
    // ITU-R M.2412, Table A1-7, specifies a wall loss plus 0.5 dB/m over a uniformly distributed
    // indoor distance.
    for (const auto& [scenario, wallLossDb, maxDistance] :
         {std::tuple{"RMa", 10, 10}, {"UMa", 20, 25}})
    {
        constexpr int USER_COUNT = 400;
        const auto site = CreateNodeMobility({0, 0, 30});
        const Ptr<ThreeGppFading> fading = CreateThreeGppFading(scenario, "NeverLos");
        fading->SetAttribute("Buildings", StringValue("fixed"));
        fading->Start(2e9, 1);
        RunningMean normalisedDistance;
        for (int k = 0; k < USER_COUNT; ++k)
        {
            const auto user = CreateNodeMobility({300, 1.0 * k, 1.5});
            user->AggregateObject(
                CreateObjectWithAttributes<ThreeGppUser>("Location", StringValue("indoors")));
            SiteUserLink& siteToUser =
                fading->GetScatterers({site, user, {2}, 1, 2e9, {}}).GetSiteUserLink();
            const EndpointVectors positions = siteToUser.GetPositions();
            const double outdoorLossDb =
                GetPathLoss(siteToUser.GetSettings().scenario,
                            false,
                            2e9,
                            positions.GetGeometry()) -
                siteToUser.GetLargeScaleParameters(false, positions).first[SF];
            const double indoorDistance = (siteToUser.GetLoss() - outdoorLossDb - wallLossDb) / 0.5;
            ExpectWithin(indoorDistance, 0, maxDistance, scenario);
            normalisedDistance.Add(indoorDistance / maxDistance);
        }
        ExpectNear(normalisedDistance.GetEstimate().mean,
                   0.5,
                   TOLERANCE_SIGMAS / std::sqrt(12 * USER_COUNT),
                   scenario);
    }
}

} // namespace

} // namespace ns3::fddmimo::test
