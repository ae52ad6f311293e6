// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-layer-extractor.h"
#include "ns3/fdd-layer-sinr.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/uinteger.h"

#include <format>
#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-rank");

/// @return A short scenario of the default cell with the scheme named `feedback`.
CellScenario
CreateScenario(const std::string& feedback, uint32_t userAntennaCount, double speedKmh)
{
    CellScenario scenario;
    scenario.cell.SetFeedback("ns3::fddmimo::" + feedback + "Feedback");
    scenario.cell.SetUserAttribute("Antennas", UintegerValue(userAntennaCount));
    scenario.speedKmh = speedKmh;
    scenario.warmUp = MilliSeconds(400);
    scenario.duration = MilliSeconds(200);
    return scenario;
}

/// @return A short scenario with one user at 30 dB SNR on UMa, and 4 base station antennas.
CellScenario
CreateSingleUserScenario(const std::string& feedback, uint32_t userAntennaCount, double speedKmh)
{
    CellScenario scenario = CreateScenario(feedback, userAntennaCount, speedKmh);
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
    scenario.droppedUsers = 1;
    scenario.snrDb = 30;
    return scenario;
}

/// @return The sum of the goodputs of `runCount` runs, in Mbit/s.
double
SumGoodput(const CellScenario& scenario, uint32_t runCount)
{
    double sum = 0;
    for (uint32_t run = 0; run < runCount; ++run)
    {
        sum += scenario.Run(run)->GetMetrics().goodputMbps.mean;
    }
    return sum;
}

FDD_TEST(ReceiveGainsMatchCorrelationEigenvaluesForLargeArray)
{
    // The correlation matrix of two antennas with correlation c has the eigenvalues 1 + c and 1 -
    // c.
    constexpr double CORRELATION = 0.8;
    constexpr double NOISE_VARIANCE = 0.5;
    constexpr Index FREQUENCY_SAMPLE_COUNT = 3;
    constexpr Index ANTENNA_COUNT = 256;
    constexpr int SOUNDING_COUNT = 10;
    Random random(2);
    ReceiveGainEstimator estimator;
    for (int index = 0; index < SOUNDING_COUNT; ++index)
    {
        ComplexMatrix sounding = GaussianMatrix(random, 2 * FREQUENCY_SAMPLE_COUNT, ANTENNA_COUNT);
        sounding.bottomRows(FREQUENCY_SAMPLE_COUNT) =
            CORRELATION * sounding.topRows(FREQUENCY_SAMPLE_COUNT) +
            std::sqrt(1 - CORRELATION * CORRELATION) * sounding.bottomRows(FREQUENCY_SAMPLE_COUNT);
        AddGaussian(random, NOISE_VARIANCE, sounding);
        estimator.AddSounding(sounding, 2, NOISE_VARIANCE);
    }
    const double tolerance = TOLERANCE_SIGMAS * (1 + NOISE_VARIANCE) /
                             std::sqrt(FREQUENCY_SAMPLE_COUNT * ANTENNA_COUNT * SOUNDING_COUNT);
    ExpectNear(estimator.GetGains()[0], 1 + CORRELATION, tolerance, "the first gain");
    ExpectNear(estimator.GetGains()[1], 1 - CORRELATION, tolerance, "the second gain");
}

FDD_TEST(ExcessAntennasCancelOneInterferingLayerEach)
{
    // The SINR is noise-limited if the receiver has more antennas than interfering layers, and
    // interference-limited otherwise.
    const std::vector<double> receiveGains(4, 1);
    const UserCsi csi{.receiveGains = receiveGains};
    Layer layer{};
    layer.csi = &csi;
    layer.isStatistical = true;
    layer.errorFraction = layer.sinr = 1;
    LayerLanes lanes;
    lanes.SetAllLanes(layer, 1);
    const auto getSinrRatio = [&](float otherLayerCount) {
        LayerGains gains{BlockLanes::Ones(),
                         BlockLanes::Zero(),
                         BlockLanes::Ones(),
                         BlockLanes::Constant(otherLayerCount),
                         BlockLanes::Constant(otherLayerCount),
                         BlockLanes::Constant(1e-6F)};
        gains.noisePower[0] = 1e-7F;
        const BlockLanes sinrs = PredictLayerSinrs(lanes, gains);
        return sinrs[0] / sinrs[1];
    };
    ExpectNear(getSinrRatio(2), 10, 0.01, "2 interferers on 4 antennas");
    ExpectNear(getSinrRatio(5), 1, 0.01, "5 interferers on 4 antennas");
}

FDD_TEST(GoodputDoesNotDecreaseWithUserAntennaCount)
{
    for (const double speedKmh : {3, 10, 60})
    {
        double previousGoodput = 0;
        for (const uint32_t antennaCount : {1, 2, 4})
        {
            const double goodput =
                SumGoodput(CreateScenario("Predictive", antennaCount, speedKmh), 1);
            ExpectWithin(goodput,
                         0.97 * previousGoodput,
                         2400,
                         std::format("{} antennas at {} km/h", antennaCount, speedKmh));
            previousGoodput = goodput;
        }
    }
}

FDD_TEST(PredictiveGoodputLiesBetweenTypeOneAndGenie)
{
    constexpr uint32_t RUN_COUNT = 3;
    // Both schemes lose a random 10% of the 200 transport blocks of each run.
    const double tolerance = TOLERANCE_SIGMAS * std::sqrt(2 * 0.09 / (200 * RUN_COUNT));
    for (const double speedKmh : {0, 60})
    {
        ExpectWithin(SumGoodput(CreateSingleUserScenario("Predictive", 4, speedKmh), RUN_COUNT),
                     0.97 * SumGoodput(CreateSingleUserScenario("TypeOne", 4, speedKmh), RUN_COUNT),
                     (1 + tolerance) *
                         SumGoodput(CreateSingleUserScenario("Genie", 4, speedKmh), RUN_COUNT),
                     std::format("at {} km/h", speedKmh));
    }
}

FDD_TEST(PredictiveMatchesNoFeedbackWhenCsiIsOutdated)
{
    // With 16 antennas for 15 users, a second layer is allowed, but costs the user its IRC.
    constexpr uint32_t RUN_COUNT = 8;
    std::vector<double> goodputs;
    for (const char* scheme : {"Predictive", "No"})
    {
        CellScenario scenario = CreateScenario(scheme, 2, 30);
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
        scenario.droppedUsers = 15;
        scenario.snrDb.reset();
        goodputs.push_back(SumGoodput(scenario, RUN_COUNT));
    }
    // A loss of 3% is allowed in the mean. The ratio of one drop has a standard deviation of 5.7%.
    ExpectAtLeast(goodputs[0] / goodputs[1],
                  0.97 - 3 * 0.057 / std::sqrt(RUN_COUNT),
                  "goodput relative to no feedback");
}

FDD_TEST(GenieHasNoDelayNoOverheadAndNoReportBits)
{
    CellScenario scenario = CreateScenario("Genie", 1, 120);
    scenario.warmUp = MilliSeconds(30);
    scenario.duration = MilliSeconds(50);
    scenario.cell.SetMediumAttribute("Layers", UintegerValue(4));
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectNear(metrics.sgcsUsed.value_or(0), 1, 1e-6, "the SGCS of the estimates in use");
    ExpectNear(metrics.overhead, 3.0 / 14, 1e-9, "the overhead of control and DMRS");
    ExpectEqual(metrics.feedbackBps, 0, "the feedback rate");
}

FDD_TEST(AllocatedRbgsHaveConfiguredLayerCount)
{
    struct Setting
    {
        const char* feedback;
        const char* scheduler;
        uint32_t userCount;
        uint32_t userAntennaCount;
        uint32_t layerCount;
        std::optional<double> loadMbps;
    };

    for (const auto& [feedback, scheduler, userCount, userAntennaCount, layerCount, loadMbps] :
         {Setting{"Predictive", "ProportionalFair", 15, 1, 8, {}},
          {"Predictive", "ProportionalFair", 15, 2, 5, 2},
          {"Predictive", "ProportionalFair", 2, 4, 5, {}},
          {"Rvq", "AllUsers", 15, 1, 4, {}},
          {"TypeOne", "ProportionalFair", 1, 4, 3, {}},
          {"No", "ProportionalFair", 3, 2, 4, {}}})
    {
        CellScenario scenario = CreateScenario(feedback, userAntennaCount, 60);
        scenario.warmUp = MilliSeconds(1);
        scenario.droppedUsers = userCount;
        scenario.traffic.loadMbps = loadMbps;
        scenario.cell.SetScheduler(std::format("ns3::fddmimo::{}Scheduler", scheduler));
        scenario.cell.SetMediumAttribute("Layers", UintegerValue(layerCount));
        std::set<size_t> layerCounts;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const Transmission&>(GetBaseStation(devices)->GetMedium(),
                                              "Transmission",
                                              [&](const Transmission& transmission) {
                                                  for (const Transmission::Allocation& allocation :
                                                       transmission.allocations)
                                                  {
                                                      layerCounts.insert(allocation.streams.size());
                                                  }
                                              });
        };
        scenario.Run();
        ExpectTrue(layerCounts == std::set<size_t>{layerCount},
                   std::format("{} layers with {}", layerCount, feedback));
    }

    CellScenario scenario = CreateScenario("Predictive", 1, 3);
    scenario.cell.SetMediumAttribute("Layers", UintegerValue(16));
    ExpectThrow("(layers) is 16", [&] { scenario.Check(); });
}

} // namespace

} // namespace ns3::fddmimo::test
