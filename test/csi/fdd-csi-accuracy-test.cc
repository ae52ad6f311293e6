// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-test.h"

#include "ns3/double.h"
#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-channel-export.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-csi");

CellScenario
MakeUmaScenario(uint32_t userCount)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.droppedUsers = userCount;
    scenario.snrDb.reset();
    scenario.duration = MilliSeconds(200);
    return scenario;
}

FDD_TEST(CsiAccuracyIgnoresOnlyPhaseOfEachSubband)
{
    const SubbandChannels channel{Eigen::RowVector2cd(2, 0), Eigen::RowVector2cd(0, 1)};
    const SubbandChannels estimate{Eigen::RowVector2cd(1, 1) * Complex(0, 1),
                                   Eigen::RowVector2cd(0, -3)};
    ExpectNear(MeasureAccuracy(estimate, channel).sgcs, (0.5 + 1) / 2, 1e-12, "SGCS");
    ExpectNear(MeasureAccuracy(estimate, channel).nmse, (2 + 4) / 5.0, 1e-12, "NMSE");
    ExpectNear(MeasureAccuracy(estimate, channel, 0).nmse,
               1,
               1e-12,
               "NMSE with the estimate scaled by 0");
    ExpectEqual(MeasureAccuracy({Eigen::RowVector2cd(0, 0)}, {channel[0]}).sgcs,
                0,
                "SGCS of a zero estimate");
}

FDD_TEST(SharedEstimateAddsAtMostItsTolerance)
{
    // With every user in every slot, both runs have the same reports and the same sampled uses.
    const auto measureError = [](double tolerance) {
        CellScenario scenario = MakeShortScenario(false);
        scenario.cell.SetScheduler("ns3::fddmimo::AllUsersScheduler");
        scenario.cell.SetReportAttribute("EstimateTolerance", DoubleValue(tolerance));
        scenario.cell.SetBaseStationAttribute("CsiSampling", UintegerValue(1));
        scenario.warmUp = MilliSeconds(200);
        return FromDb(scenario.Run()->GetMetrics().nmseUsedDb.value());
    };
    const double exactError = measureError(0);
    for (const double tolerance : {0.02, 0.2})
    {
        ExpectWithin(measureError(tolerance) / exactError,
                     1 + 1e-4,
                     1 + tolerance,
                     "NMSE / NMSE with a prediction in every slot");
    }
}

FDD_TEST(PerfectReportIsExactAtMeasurementAndAgedAtUse)
{
    CellScenario scenario = MakeShortScenario(true);
    scenario.cell.SetFeedback("ns3::fddmimo::PerfectFeedback");
    scenario.cell.SetReportAttribute("Period", TimeValue(MilliSeconds(1)));
    scenario.cell.SetBaseStationAttribute("CsiSampling", UintegerValue(1));
    scenario.speedKmh = 10;
    scenario.warmUp = MilliSeconds(100);
    scenario.duration = Seconds(1);
    std::array<int, 2> recordCounts{};
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const CsiRecord&>(
            GetBaseStation(devices),
            "Csi",
            [&](const CsiRecord& record) {
                ++recordCounts.at(static_cast<size_t>(record.moment));
                ExpectTrue(record.age == MilliSeconds(record.moment == CsiMoment::USED ? 5 : 0),
                           "CSI age");
            });
    };
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectNear(metrics.sgcs.value_or(0), 1, 1e-9, "SGCS at measurement time");
    ExpectWithin(metrics.nmseDb.value_or(0), -151, -120, "NMSE at measurement time");
    ExpectNear(recordCounts[0], 15 * 1095, 100, "CSI records at measurement time");
    ExpectNear(recordCounts[1], 15 * 1095, 100, "CSI records at time of use");

    // In s dimensions, a common phase absorbs about 1 / (2 s) of the innovation, and normalising by
    // the power of each channel adds 1 / s.
    const double innovationFraction = 1 - std::pow(ClarkeCorrelation(10 * KMH * 5e-3, 2e9), 2);
    ExpectNear(FromDb(metrics.nmseUsedDb.value_or(0)) / innovationFraction,
               1.03,
               0.1,
               "NMSE at time of use");
    ExpectNear((1 - metrics.sgcsUsed.value_or(0)) / innovationFraction,
               1,
               0.1,
               "SGCS at time of use");
}

FDD_TEST(CsiAccuracyMeasurementLeavesSinrUnchanged)
{
    std::array<std::vector<double>, 2> sinrs;
    for (const bool measuresAccuracy : {false, true})
    {
        CellScenario scenario = MakeUmaScenario(4);
        scenario.measures = measuresAccuracy;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const StreamRecord&>(
                GetBaseStation(devices),
                "Sinr",
                [&](const StreamRecord& record) {
                    sinrs.at(measuresAccuracy).push_back(record.reception.terms.GetSinr());
                });
        };
        scenario.RunAll();
    }
    ExpectTrue(!sinrs[0].empty() && sinrs[0] == sinrs[1],
               "SINRs are identical with and without measurement");
}

FDD_TEST(ChannelExportsAreNormalisedRepeatableAndRunDependent)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
    scenario.duration = MilliSeconds(10);
    const auto [inputs, trueChannels] = ExportChannels(scenario, 70);
    ExpectTrue(inputs.shape == std::vector<int64_t>{70, 2, 16, 1} &&
                   trueChannels.shape == inputs.shape,
               "tensor shape");
    std::vector<double> noisePowers;
    for (size_t sample = 0; sample < 70; ++sample)
    {
        ExpectNear(ExtractChannel(inputs, sample).squaredNorm(), 16, 1e-4, "sample power");
        noisePowers.push_back(
            (ExtractChannel(inputs, sample) - ExtractChannel(trueChannels, sample)).squaredNorm() /
            16);
    }
    // Each port has 106 pilots at an SNR of 20 dB. Normalisation divides the noise by the fading
    // gain, whose median over the 15 users is within 4 dB of its mean.
    std::ranges::sort(noisePowers);
    ExpectNear(ToDb(noisePowers[35]), -20 - ToDb(106), 4, "median noise power in dB");
    ExpectTrue(ExportChannels(scenario, 70).inputs.values == inputs.values,
               "the same run exports identical samples");
    RngSeedManager::SetRun(RngSeedManager::GetRun() + 1);
    const Tensor otherRunChannels = ExportChannels(scenario, 70).noiselessChannels;
    for (size_t pairIndex = 0; pairIndex < size_t{70} * 70; ++pairIndex)
    {
        ExpectTrue(!ExtractChannel(otherRunChannels, pairIndex / 70)
                        .isApprox(ExtractChannel(trueChannels, pairIndex % 70), 0.01),
                   "a different run exports no identical sample");
    }
    ExpectThrow("GiB", [&] { ExportChannels(scenario, 1000000000); });
}

FDD_TEST(PredictionStaysAccurateWhenStrongPathMasksFasterPaths)
{
    // The median NMSE detects a predictor with a wrong Doppler shift or no prediction horizon. The
    // 99th percentile detects a predictor that diverges, or subband averaging that cancels a user's
    // paths: either raises it by more than 3 dB at 10 km/h. Between sets of six drops, its standard
    // deviation is 0.7 dB at 10 km/h and 1 dB at 30 km/h, and each bound is about three standard
    // deviations above the mean.
    const auto measureNmseQuantiles = [](const char* scheme, double speedKmh) {
        CellScenario scenario = MakeUmaScenario(16);
        scenario.cell.SetFeedback(scheme);
        scenario.speedKmh = speedKmh;
        scenario.warmUp = MilliSeconds(300);
        std::vector<double> errors;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const CsiRecord&>(GetBaseStation(devices),
                                           "Csi",
                                           [&](const CsiRecord& record) {
                                               if (record.moment == CsiMoment::USED &&
                                                   Simulator::Now() >= scenario.warmUp)
                                               {
                                                   errors.push_back(record.nmse);
                                               }
                                           });
        };
        scenario.cell.SetBaseStationAttribute("CsiSampling", UintegerValue(1));
        for (uint32_t run = 0; run < 6; ++run)
        {
            scenario.Run(run);
        }
        std::ranges::sort(errors);
        return std::pair(errors.at(errors.size() / 2), errors.at(errors.size() * 99 / 100));
    };
    for (const auto& [speedKmh, minGainDb, maxP99Db] : {std::tuple{10, 2.5, -3.0}, {30, 1.0, 5.0}})
    {
        const auto [medianNmse, p99Nmse] =
            measureNmseQuantiles("ns3::fddmimo::PredictiveFeedback", speedKmh);
        const double perfectFeedbackNmse =
            measureNmseQuantiles("ns3::fddmimo::PerfectFeedback", speedKmh).first;
        const std::string description = Concatenate(" at ", speedKmh, " km/h");
        ExpectWithin(ToDb(perfectFeedbackNmse / medianNmse),
                     minGainDb,
                     10,
                     "median NMSE gain over PerfectFeedback" + description);
        ExpectWithin(ToDb(p99Nmse), -20, maxP99Db, "99th percentile of the NMSE" + description);
    }
}

FDD_TEST(TypeTwoMultiUserGoodputExceedsTypeOneSingleUser)
{
    const auto runScenario = [](const std::function<void(CellHelper&)>& configure) {
        CellScenario scenario = MakeUmaScenario(30);
        configure(scenario.cell);
        return scenario.Run()->GetMetrics();
    };
    const Metrics singleUserMetrics = runScenario([](CellHelper& cell) {
        cell.SetFeedback("ns3::fddmimo::TypeOneFeedback");
        cell.SetScheduler("ns3::fddmimo::ProportionalFairScheduler", "Streams", UintegerValue(1));
    });
    const Metrics typeTwoMetrics =
        runScenario([](CellHelper& cell) { cell.SetFeedback("ns3::fddmimo::TypeTwoFeedback"); });

    ExpectWithin(singleUserMetrics.goodputMbps.mean,
                 80,
                 MAX_LAYER_GOODPUT_MBPS,
                 "single-user Type I goodput");
    ExpectAtLeast(typeTwoMetrics.goodputMbps.mean / singleUserMetrics.goodputMbps.mean,
                  1.3,
                  "ratio of multi-user eType II to single-user Type I goodput");
}

} // namespace

} // namespace ns3::fddmimo::test
