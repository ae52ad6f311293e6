// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/mobility-helper.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-multi-cell");

MultiCellScenario
MakeScenario(uint32_t cellCount)
{
    MultiCellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
    scenario.layout.cells = cellCount;
    scenario.usersPerCell = 3;
    scenario.duration = MilliSeconds(300);
    return scenario;
}

Vector
GetDevicePosition(Ptr<NetDevice> device)
{
    return device->GetNode()->GetObject<MobilityModel>()->GetPosition();
}

FDD_TEST(SitesFormHexagonalGrid)
{
    const HexagonalLayout layout{57, 500};
    std::map<int64_t, int> siteCountsByDistance;
    int neighbourPairCount = 0;
    for (uint32_t a = 0; a < 57; a += 3)
    {
        ++siteCountsByDistance[std::lround(
            std::hypot(layout.GetSitePosition(a).x, layout.GetSitePosition(a).y))];
        for (uint32_t b = 0; b < a; b += 3)
        {
            neighbourPairCount +=
                CalculateDistance(layout.GetSitePosition(a), layout.GetSitePosition(b)) < 501 ? 1
                                                                                              : 0;
        }
    }
    ExpectTrue(siteCountsByDistance ==
                   decltype(siteCountsByDistance){{0, 1}, {500, 6}, {866, 6}, {1000, 6}},
               "distances of 19 sites");
    ExpectEqual(neighbourPairCount, 42, "pairs of neighbours");
    ExpectNear(ToDegrees(std::atan2(layout.GetSitePosition(3).y, layout.GetSitePosition(3).x)),
               30,
               1e-9,
               "the first sector faces a neighbour");
}

FDD_TEST(WrapAroundGivesEverySiteCentralGeometry)
{
    const HexagonalLayout layout{57, 500};
    const std::vector<Sector> sectors = layout.CreateSectors();
    for (uint32_t user = 0; user < 57; user += 3)
    {
        std::map<int64_t, int> siteCountsByDistance;
        const auto userMobility = sectors[user].node->GetObject<MobilityModel>();
        for (uint32_t site = 0; site < 57; site += 3)
        {
            ++siteCountsByDistance[std::lround(
                CreateNearestImage(sectors[site].node->GetObject<MobilityModel>(),
                                   userMobility,
                                   layout.GetWrapAround().value())
                    ->GetDistanceFrom(userMobility))];
        }
        ExpectTrue(siteCountsByDistance ==
                       decltype(siteCountsByDistance){{0, 1}, {500, 6}, {866, 6}, {1000, 6}},
                   "distances of 19 sites");
    }
}

FDD_TEST(UsersSelectDropCellUnderDistanceBasedPathLoss)
{
    MultiCellScenario scenario = MakeScenario(21);
    scenario.speedKmh = 0;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(1);
    uint32_t cell = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ExpectEqual(devices.GetN(), 4, "device count");
        const Vector siteOffset =
            GetDevicePosition(devices.Get(1)) - scenario.layout.GetSitePosition(cell);
        ExpectTrue(siteOffset.GetLength() < 290 && std::cos(std::atan2(siteOffset.y, siteOffset.x) -
                                                            Radians(30 + 120 * cell++)) > 0.5,
                   "the user is within the sector of its cell");
    };
    ExpectEqual(scenario.RunAll().size(), 21, "cell count");
}

FDD_TEST(LinkAdaptationMeetsBlerTargetWithInterCellInterference)
{
    MultiCellScenario scenario = MakeScenario(6);
    scenario.layout.indoorShare = 0; // The penetration loss can put an indoor user out of range.
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(2));
    const std::vector<Ptr<StatsCollector>> cells = scenario.RunAll();
    RunRecord record = cells[0]->GetRecord();
    std::for_each(cells.begin() + 1, cells.end(), [&](const auto& cell) {
        record.AddUsers(cell->GetRecord());
    });
    const Metrics metrics = Summarise({&record, 1});
    ExpectEqual(record.total.users.size(), 18, "user count");
    ExpectEqual(metrics.outage, 0, "outage fraction");
    ExpectWithin(metrics.firstFailures.value_or(0), 0.05, 0.15, "BLER of first transmissions");
}

FDD_TEST(UserRecoversAfterColocationWithNeighbourSite)
{
    MultiCellScenario scenario = MakeScenario(4);
    scenario.cell.SetPathLoss("ns3::FriisPropagationLossModel");
    scenario.speedKmh = 0;
    scenario.interval = MilliSeconds(100);
    scenario.duration = MilliSeconds(600);
    const double baselineMbps = scenario.Run()->GetMetrics({0, 5}).goodputMbps.mean;
    ExpectWithin(baselineMbps, 1, 95, "baseline goodput (precondition: the link works)");
    scenario.beforeRun = [&, isFirstCell = true](const NetDeviceContainer& devices) mutable {
        const auto mobility = devices.Get(1)->GetNode()->GetObject<MobilityModel>();
        if (std::exchange(isFirstCell, false))
        {
            Simulator::Schedule(MilliSeconds(200),
                                &MobilityModel::SetPosition,
                                mobility,
                                scenario.layout.GetSitePosition(3));
            Simulator::Schedule(MilliSeconds(300),
                                &MobilityModel::SetPosition,
                                mobility,
                                mobility->GetPosition());
        }
    };
    const Ptr<StatsCollector> stats = scenario.Run();
    ExpectTrue(std::isfinite(stats->GetMetrics().sumRate.mean), "the sum rate is finite");

    // The baseline is the same run without the displacement. In each run, the goodput of the last
    // interval is binomial over 100 transport blocks at the BLER target of 0.1. The bound is
    // one-sided, because the beams and the interference of the two runs differ after the
    // displacement.
    const double relativeStandardError = std::sqrt(2 * 0.1 / (0.9 * 100));
    const double goodputMbps = stats->GetMetrics({0, 5}).goodputMbps.mean;
    ExpectAtLeast(goodputMbps / baselineMbps,
                  1 - TOLERANCE_SIGMAS * relativeStandardError,
                  "goodput of user 0 after it returns / baseline goodput");
}

FDD_TEST(MediumRejectsNodesOnDifferentMpiRanks)
{
    ExpectThrow("only point-to-point links can cross ranks",
                [] { CellHelper().Install(CreateObject<Node>(0), NodeContainer(1, 1)); });
}

} // namespace

} // namespace ns3::fddmimo::test
