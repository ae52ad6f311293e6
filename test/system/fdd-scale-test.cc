// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-test.h"

#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-ray-sum.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-scale");

FDD_TEST(RaysFromOneAngleFormPlaneWaveOnAnyArray)
{
    const RaySum rays(64, 1);
    for (const uint32_t antennaCount : {2, 3, 15, 16, 17, 33, 47, 64, 1024})
    {
        ComplexMatrix channel(2, antennaCount);
        for (const Index row : {0, 1})
        {
            rays.EvaluateChannel({antennaCount}, {0.4, 0}, {.rxX = 3}, channel, row);
        }
        ExpectTrue(channel.row(0) == channel.row(1),
                   "cached steering vectors give the same channel");
        for (Index antenna = 0; antenna < antennaCount; ++antenna)
        {
            const Complex expected =
                channel(0, 0) * std::polar(1.0, PI * std::sin(0.4) * static_cast<double>(antenna));
            ExpectNear(std::abs(channel(0, antenna) - expected),
                       0,
                       1e-3 * std::abs(expected),
                       Concatenate(antenna, " of ", antennaCount));
        }
    }
}

FDD_TEST(WeakInterfererApproximationPreservesSumRate)
{
    std::vector<double> sumRates;
    for (const double weakInterfererFraction : {0.0, 0.05})
    {
        MultiCellScenario scenario;
        scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(1));
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
        scenario.cell.SetMediumAttribute("FaintShare", DoubleValue(weakInterfererFraction));
        // With statistical beams and round-robin scheduling, both runs have the same transmissions,
        // and only the interference differs.
        scenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
        scenario.cell.SetScheduler("ns3::fddmimo::RoundRobinScheduler");
        scenario.layout.cells = 15;
        scenario.usersPerCell = 3;
        scenario.duration = MilliSeconds(200);
        sumRates.push_back(0);
        for (const auto& cell : scenario.RunAll())
        {
            sumRates.back() += cell->GetMetrics().sumRate.mean;
        }
    }
    ExpectTrue(sumRates[0] != sumRates[1], "the approximation applies to at least one interferer");
    ExpectNear(sumRates[1] / sumRates[0], 1, 0.015, "approximate sum rate / exact sum rate");
}

FDD_TEST(CandidateLimitPreservesFairnessAndGoodput)
{
    std::vector<Metrics> metrics;
    for (const uint32_t candidateCount : {60, 20})
    {
        CellScenario scenario;
        scenario.groups = {{-30, 10, 30}, {30, 10, 30}};
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(32));
        scenario.cell.SetScheduler("ns3::fddmimo::ProportionalFairScheduler",
                                   "Shortlist",
                                   UintegerValue(candidateCount));
        scenario.duration = MilliSeconds(300);
        metrics.push_back(scenario.Run()->GetMetrics());
    }
    ExpectWithin(metrics[1].fairness.value_or(0), 0.95, 1, "fairness");
    ExpectWithin(metrics[1].goodputMbps.mean / metrics[0].goodputMbps.mean,
                 0.8,
                 1.02,
                 "goodput with 20 candidates / goodput with 60");
}

FDD_TEST(SimulationsAreIndependentWithinOneProcess)
{
    CellScenario pinnedScenario;
    pinnedScenario.traffic.transport = Transport::TCP;
    CellScenario codebookScenario;
    codebookScenario.droppedUsers = 5;
    codebookScenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    codebookScenario.cell.SetFeedback("ns3::fddmimo::TypeTwoFeedback");
    RelayScenario relayScenario;
    relayScenario.speedKmh = 20;
    std::map<const Scenario*, std::array<double, 3>> firstResults;
    for (Scenario* scenario : std::vector<Scenario*>{&pinnedScenario,
                                                     &codebookScenario,
                                                     &relayScenario,
                                                     &codebookScenario,
                                                     &pinnedScenario,
                                                     &relayScenario})
    {
        scenario->duration = MilliSeconds(100);
        const Metrics metrics = scenario->Run()->GetMetrics();
        const std::array results{metrics.sumRate.mean,
                                 metrics.goodputMbps.mean,
                                 metrics.latencyMs.value_or(0)};
        ExpectTrue(results[1] > 0 &&
                       firstResults.try_emplace(scenario, results).first->second == results,
                   "a repeated scenario gives identical metrics");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
