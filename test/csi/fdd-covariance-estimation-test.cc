// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-test.h"

#include "ns3/double.h"
#include "ns3/fdd-link-table.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-one-ring-fading.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-statistics-estimator.h"
#include "ns3/fdd-system-level-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-statistics");

/**
 * @return The fraction of the power of the covariance factor `factor` in the `modeCount` strongest
 *     eigenmodes of `estimate`.
 */
double
ComputeCapturedPowerFraction(const ComplexMatrix& factor,
                             const ComplexMatrix& estimate,
                             Index modeCount)
{
    const Eigenmodes eigenmodes = ComputeEigenmodesFromFactor(estimate, 1e-6);
    return ComputeBeamPowers(
               eigenmodes.vectors.leftCols(std::min(modeCount, eigenmodes.values.size())),
               factor)
               .sum() /
           factor.squaredNorm();
}

/**
 * @return The statistics estimated from `soundingCount` independent soundings with the covariance
 *     factor `uplinkFactor`.
 */
LinkStatistics
EstimateStatistics(const SoundedLink& link,
                   const ComplexMatrix& uplinkFactor,
                   int soundingCount,
                   double noiseVariance,
                   Random& random)
{
    const auto estimator = CreateObject<MeasuredStatistics>()->CreateEstimator(link);
    for (int slot = 0; slot < soundingCount; ++slot)
    {
        ComplexMatrix row =
            ComputeProduct(uplinkFactor, GaussianMatrix(random, uplinkFactor.cols(), 1)).adjoint();
        AddGaussian(random, noiseVariance, row);
        estimator->Add({row, 1, noiseVariance, static_cast<uint64_t>(slot)});
    }
    return estimator->Estimate();
}

FDD_TEST(CovarianceEstimatorTransformsUplinkAnglesToDownlink)
{
    Random random(1);
    for (int trial = 0; trial < 12; ++trial)
    {
        const uint32_t antennaCount = 32U << random.Below(4);
        const double angleSign = random.Uniform() < 0.5 ? -1 : 1;
        const AngularSector sector{angleSign * Radians(40 + 15 * random.Uniform()),
                                   Radians(3 + 8 * random.Uniform())};
        const ComplexMatrix downlinkFactor = ComputeOneRingFactor({antennaCount, 0.5}, sector);
        const ComplexMatrix uplinkFactor = ComputeOneRingFactor({antennaCount, 0.45}, sector);
        const Index rank = ComputeEigenmodesFromFactor(downlinkFactor, 1e-3).values.size();
        const ComplexMatrix estimatedFactor =
            *EstimateStatistics({{antennaCount}, 1 / 0.9}, uplinkFactor, 40, 1e-3, random)
                 .covariance;
        ExpectWithin(ComputeCapturedPowerFraction(downlinkFactor, estimatedFactor, rank),
                     0.98,
                     1.0001,
                     "power fraction in the estimated eigenmodes");
        ExpectWithin(ComputeCapturedPowerFraction(downlinkFactor, uplinkFactor, rank),
                     0,
                     0.97,
                     "power fraction in the untransformed uplink eigenmodes");

        // The mean power of 24 soundings of n eigenmodes has the standard deviation 1 / sqrt(24 n).
        const auto modeCount =
            static_cast<double>(ComputeEigenmodesFromFactor(downlinkFactor, 0.3).values.size());
        ExpectNear(estimatedFactor.squaredNorm() / antennaCount,
                   1,
                   TOLERANCE_SIGMAS / std::sqrt(24 * modeCount),
                   "estimated power per antenna");
    }
}

FDD_TEST(DelayModesMatchSoundings)
{
    // The phase of the single path advances by 1 rad per sub-band.
    Random random(2);
    const ComplexVector phaseRamp = ComplexVector::NullaryExpr(8, [](Index k) {
        return std::polar(1.0, static_cast<double>(k));
    });
    const auto estimator = CreateObject<MeasuredStatistics>()->CreateEstimator({{4}, 1, 0, 8});
    const ComplexMatrix sounding = ComputeProduct(phaseRamp, GaussianMatrix(random, 1, 4));
    estimator->Add({sounding, 8, 0, 0});
    const Eigenmodes delayModes = *estimator->Estimate().delayModes;
    ExpectNear(std::norm(delayModes.vectors.col(0).dot(phaseRamp.conjugate())),
               8,
               1e-9,
               "projection of the path on the first delay eigenmode");
    ExpectNear(delayModes.values[0], 8, 0.03, "first delay eigenvalue");
}

FDD_TEST(CovarianceEstimatorHandlesTiltedPanel)
{
    // The panel's rows are 3.2 wavelengths apart, so the uplink alone does not determine their
    // downlink phase.
    SystemLevelScenario scenario;
    scenario.layout.cells = 1;
    scenario.usersPerCell = 20;
    scenario.speedKmh = 30;
    scenario.traffic.loadMbps = 0;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(2);
    RunningMean capturedFractions;
    ScheduleAction(scenario, MilliSeconds(1), [&](const NetDeviceContainer& devices) {
        const Ptr<Medium> medium = GetBaseStation(devices)->GetMedium();
        const auto [followsCarrier, rowPhase] = medium->GetFading()->GetCalibration({32});
        for (LinkId link = 0; link < 20; ++link)
        {
            const SubbandChannels& frequencySamples =
                medium->GetLinks().GetChannels(link, Direction::UPLINK);
            const ComplexMatrix sounding =
                ComplexMatrix::NullaryExpr(4 * 13, 32, [&](Index row, Index antenna) {
                    return frequencySamples[row % 13](row / 13, antenna);
                });
            const auto estimator = CreateObject<MeasuredStatistics>()->CreateEstimator(
                {{8, 2, 2}, 1 / 0.9, rowPhase, 13});
            estimator->Add({sounding, 13, 0, 0});
            const ComplexMatrix trueFactor = *medium->GetLinks().GetCovariance(link);
            capturedFractions.Add(
                ComputeCapturedPowerFraction(trueFactor, *estimator->Estimate().covariance, 8) /
                ComputeCapturedPowerFraction(trueFactor, trueFactor, 8));
        }
    });
    scenario.Run();
    ExpectWithin(capturedFractions.GetEstimate().mean,
                 0.93,
                 1,
                 "captured power / power in the 8 strongest true eigenmodes");
}

/**
 * One-ring fading that is scaled by `scale` and, if `isWhite` is set, independent between slots.
 * GetCovariance() returns an incorrect covariance or null.
 */
class ScaledOneRingFading : public OneRingFading
{
  public:
    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override
    {
        auto link = std::make_unique<Link>();
        link->wrappedLink = OneRingFading::CreateLink(setup);
        link->model = this;
        link->seed = setup.seed;
        return link;
    }

    double scale{1};
    bool isWhite{false};
    CovarianceFactor covariance;

  private:
    struct Link : FadingLink
    {
        void Evaluate(Time now, SubbandChannels& channels) override
        {
            wrappedLink->Evaluate(now, channels);
            if (model->isWhite)
            {
                Random random(DeriveSeed(seed, now.GetTimeStep()));
                const CovarianceFactor factor = wrappedLink->GetCovariance();
                channels[0] =
                    ComputeProduct(*factor, GaussianMatrix(random, factor->cols(), 1)).adjoint();
            }
            channels[0] *= model->scale;
        }

        CovarianceFactor GetCovariance() override
        {
            return model->covariance;
        }

        std::unique_ptr<FadingLink> wrappedLink;
        const ScaledOneRingFading* model{nullptr};
        uint64_t seed{0};
    };
};

FDD_TEST(MeasuredStatisticsIgnoreModelCovarianceAndScale)
{
    CellScenario scenario;
    scenario.duration = MilliSeconds(200);
    const double baselineRate = scenario.Run()->GetMetrics().sumRate.mean;

    const auto measureSumRate = [&](const CovarianceFactor& covariance, double scale) {
        const auto model = CreateObject<ScaledOneRingFading>();
        model->covariance = covariance;
        model->scale = scale;
        scenario.cell.SetMediumAttribute("Fading", PointerValue(model));
        scenario.snrDb = 20 - 2 * ToDb(scale);
        return scenario.Run()->GetMetrics().sumRate.mean;
    };
    ExpectEqual(measureSumRate(nullptr, 1), baselineRate, "sum rate without a model covariance");
    ExpectEqual(
        measureSumRate(std::make_shared<ComplexMatrix>(ComputeOneRingFactor({64}, {1, 0.01})), 1),
        baselineRate,
        "sum rate with an incorrect model covariance");
    for (const double scale : {1e-4, 0.1, 1e3})
    {
        ExpectNear(measureSumRate(nullptr, scale) / baselineRate,
                   1,
                   0.03,
                   Concatenate("at a scale of ", scale));
    }
    scenario.cell.SetStatistics("ns3::fddmimo::IdealStatistics");
    ExpectThrow("for ideal statistics", [&] { measureSumRate(nullptr, 1); });
}

FDD_TEST(FeedbackGivesNoGainOnTemporallyWhiteChannel)
{
    const auto measureGoodput = [](const std::string& feedback) {
        const auto model = CreateObject<ScaledOneRingFading>();
        model->isWhite = true;
        CellScenario scenario;
        scenario.groups = {{-45, 14, 2}, {0, 14, 2}, {45, 14, 2}};
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(32));
        scenario.cell.SetMediumAttribute("Fading", PointerValue(model));
        scenario.cell.SetFeedback("ns3::fddmimo::" + feedback + "Feedback");
        return scenario.Run()->GetMetrics().goodputMbps.mean;
    };
    // 6,000 transport blocks with a BLER of 10% give a standard deviation of 0.4%, and OLLA adds
    // another 0.4%.
    const double baselineGoodput = measureGoodput("No");
    // No scheme may exceed the baseline, and all but the NR codebooks must also reach it.
    const double tolerance = TOLERANCE_SIGMAS * 0.008;
    for (const auto& [feedback, minRatio] : {std::pair{"Predictive", 1 - tolerance},
                                             {"Rvq", 1 - tolerance},
                                             {"Perfect", 1 - tolerance},
                                             {"TypeTwo", 0.5},
                                             {"PredictedTypeTwo", 0.5},
                                             {"PortSelection", 0.5}})
    {
        ExpectWithin(measureGoodput(feedback) / baselineGoodput, minRatio, 1 + tolerance, feedback);
    }
}

FDD_TEST(MeasuredStatisticsAddOverheadAndApproachIdealGoodput)
{
    std::vector<Metrics> firstSlotMetrics;
    std::vector<Metrics> steadyStateMetrics;
    for (const char* statistics :
         {"ns3::fddmimo::IdealStatistics", "ns3::fddmimo::MeasuredStatistics"})
    {
        CellScenario scenario;
        scenario.cell.SetStatistics(statistics);
        scenario.warmUp = MilliSeconds(500);
        scenario.duration = MilliSeconds(500);
        steadyStateMetrics.push_back(scenario.Run()->GetMetrics());

        // Without data, the overhead consists of control, the CSI-RS of 32 ports, and the
        // acquisition of statistics.
        scenario.cell.UseAntennaPorts();
        scenario.traffic.loadMbps = 0;
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(1);
        firstSlotMetrics.push_back(scenario.Run()->GetMetrics());
    }
    ExpectWithin(steadyStateMetrics[1].goodputMbps.mean / steadyStateMetrics[0].goodputMbps.mean,
                 0.9,
                 1.05,
                 "goodput with measured statistics / goodput with ideal statistics");
    ExpectNear(firstSlotMetrics[0].overhead,
               (24 + 32.0 / 5) / 168,
               1e-9,
               "overhead with ideal statistics");
    ExpectNear(firstSlotMetrics[1].overhead - firstSlotMetrics[0].overhead,
               12.0 / 14 / 5,
               1e-9,
               "additional overhead of measured statistics in the first slot");
}

FDD_TEST(PortSelectionAddsCsiRsOverheadPerUser)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Clusters", StringValue("false"));
    scenario.cell.SetFeedback("ns3::fddmimo::PortSelectionFeedback", "Ports", UintegerValue(8));
    scenario.droppedUsers = 5;
    scenario.traffic.loadMbps = 0;
    scenario.duration = MilliSeconds(50);
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectNear(metrics.overhead, (24 + 5 * 8 / 2.0 / 5) / 168, 1e-9, "the overhead");
    ExpectWithin(metrics.sgcs.value_or(0), 0.97, 1, "the SGCS of one ray");
}

FDD_TEST(UserSidePredictionReducesTypeTwoAgeing)
{
    // At 15 km/h, J0^2 is 0.4 after 7 ms.
    CellScenario scenario;
    scenario.groups = {{0, 3, 4}};
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(32));
    scenario.cell.SetScheduler("ns3::fddmimo::RoundRobinScheduler");
    scenario.cell.SetBaseStationAttribute("CsiSampling", UintegerValue(1));
    scenario.speedKmh = 15;
    scenario.duration = MilliSeconds(500);
    scenario.cell.SetFeedback("ns3::fddmimo::TypeTwoFeedback");
    const Metrics baselineMetrics = scenario.Run()->GetMetrics();
    const double initialSgcs = baselineMetrics.sgcs.value_or(0);
    ExpectWithin(baselineMetrics.sgcsUsed.value_or(0) / initialSgcs,
                 0.4,
                 0.75,
                 "SGCS at use / initial SGCS, without prediction");
    for (const uint32_t instantCount : {1, 4})
    {
        scenario.cell.SetFeedback("ns3::fddmimo::PredictedTypeTwoFeedback",
                                  "Instants",
                                  UintegerValue(instantCount));
        ExpectWithin(scenario.Run()->GetMetrics().sgcsUsed.value_or(0) / initialSgcs,
                     0.85,
                     1.02,
                     "SGCS at use / initial SGCS, with prediction");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
