// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/double.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-one-ring-fading.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-statistics.h"
#include "ns3/fdd-units.h"

#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-channel");

constexpr double WAVELENGTH = SPEED_OF_LIGHT / 2e9;

/// @return The one-ring covariance (eq. 3), integrated by Simpson's rule.
ComplexMatrix
IntegrateCovariance(const AntennaArray& array, const AngularSector& sector)
{
    constexpr int STEP_COUNT = 20000;
    ComplexVector lagCorrelations = ComplexVector::Zero(array.antennas);
    for (int step = 0; step <= STEP_COUNT; ++step)
    {
        const double weight = step == 0 || step == STEP_COUNT ? 1 : 2 + 2 * (step % 2);
        const double sine = std::sin(sector.centre + sector.spread * (2.0 * step / STEP_COUNT - 1));
        for (int lag = 0; lag < lagCorrelations.size(); ++lag)
        {
            lagCorrelations[lag] +=
                std::polar(weight / (3 * STEP_COUNT), -2 * PI * array.spacing * lag * sine);
        }
    }
    return ComplexMatrix::NullaryExpr(array.antennas, array.antennas, [&](Index p, Index q) {
        return p >= q ? lagCorrelations[p - q] : std::conj(lagCorrelations[q - p]);
    });
}

/// One-ring fading link with a configurable user position.
struct TestLink
{
    TestLink(std::optional<AngularSector> pinnedSector,
             uint64_t seed,
             double surroundingsDoppler = 0)
    {
        const auto model =
            CreateObjectWithAttributes<OneRingFading>("SurroundingsDoppler",
                                                      DoubleValue(surroundingsDoppler));
        link = model->CreateLink({baseStation, user, {64}, 1, 2e9, pinnedSector, seed});
    }

    /// @return The channel h = H^H with the user at (`x`, `y`) at time `now`.
    ComplexVector EvaluateAt(double x, double y, Time now = {}) const
    {
        user->SetPosition({x, y, 0});
        SubbandChannels channels;
        link->Evaluate(now, channels);
        return channels[0].adjoint();
    }

    Ptr<MobilityModel> baseStation{CreateObject<ConstantPositionMobilityModel>()};
    Ptr<MobilityModel> user{CreateObject<ConstantPositionMobilityModel>()};
    std::unique_ptr<FadingLink> link;
};

FDD_TEST(OneRingCovarianceMatchesNaiveIntegration)
{
    Random random(1);
    for (int trial = 0; trial < 12; ++trial)
    {
        const AntennaArray array{1 + random.Below(100), 0.2 + random.Uniform() / 2};
        const AngularSector sector{2 * PI * random.Uniform() - PI,
                                   trial == 0 ? 0 : PI * std::pow(random.Uniform(), 2)};
        ExpectNear((ComputeOuterProduct(ComputeOneRingFactor(array, sector)) -
                    IntegrateCovariance(array, sector))
                       .cwiseAbs()
                       .maxCoeff(),
                   0,
                   1e-7,
                   "maximum error relative to eq. 3");
    }
}

FDD_TEST(EffectiveRanksSpanRangesOfPaper)
{
    for (const auto& [centreDeg, minRank, maxRank] :
         {std::tuple{-45, 10U, 20U}, {0, 13U, 27U}, {45, 10U, 20U}})
    {
        std::set<uint32_t> ranks;
        for (int step = 0; step <= 48; ++step)
        {
            ranks.insert(EffectiveRank(ComputeEigenmodesFromFactor(
                ComputeOneRingFactor({64}, {Radians(centreDeg), Radians(8 + step / 4.0)}),
                EIGENVALUE_THRESHOLD)));
        }
        ExpectEqual(*ranks.begin(), minRank, "minimum rank");
        ExpectEqual(*ranks.rbegin(), maxRank, "maximum rank");
        ExpectEqual(ranks.size(), maxRank - minRank + 1, "number of distinct ranks");
    }
}

FDD_TEST(OneRingFadingHasCovarianceOfEquation3)
{
    // The sector is first pinned, and then derived from a position with the same angles: atan(30 /
    // 120) = 14.04 degrees.
    constexpr int LINK_COUNT = 4000;
    const AngularSector sector{Radians(30), std::atan(0.25)};
    for (const auto& pinnedSector : {std::optional(sector), std::optional<AngularSector>()})
    {
        ComplexMatrix samples(64, LINK_COUNT);
        for (int seed = 0; seed < LINK_COUNT; ++seed)
        {
            samples.col(seed) =
                TestLink(pinnedSector, seed).EvaluateAt(120 * std::cos(sector.centre), 60);
        }
        const ComplexMatrix error =
            ComputeOuterProduct(samples) / LINK_COUNT - IntegrateCovariance({64}, sector);
        ExpectNear(error.cwiseAbs().maxCoeff(),
                   0,
                   TOLERANCE_SIGMAS / std::sqrt(LINK_COUNT),
                   "maximum covariance error");
    }
}

FDD_TEST(EveryEigenmodeHasClarkeCorrelation)
{
    constexpr int LINK_COUNT = 400;
    constexpr int POSITION_COUNT = 25;
    const AngularSector sector{Radians(45), Radians(14)};
    Eigenmodes modes = ComputeEigenmodes(IntegrateCovariance({64}, sector));
    modes.TruncateModes(EffectiveRank(modes));
    const ComplexMatrix whitening =
        modes.vectors * modes.values.cwiseSqrt().cwiseInverse().asDiagonal();
    for (const double distanceInWavelengths : {0.0, 0.1, 0.25, 0.383, 0.6, 1.1})
    {
        std::vector<RunningMean> correlations(modes.values.size());
        Random random(7);
        for (int seed = 0; seed < LINK_COUNT; ++seed)
        {
            const TestLink link(sector, seed);
            const Complex displacement =
                std::polar(distanceInWavelengths * WAVELENGTH, 2 * PI * random.Uniform());
            ComplexMatrix startChannels(64, POSITION_COUNT);
            ComplexMatrix endChannels(64, POSITION_COUNT);
            for (int positionIndex = 0; positionIndex < POSITION_COUNT; ++positionIndex)
            {
                const Complex start = 1000.0 * random.Gaussian();
                startChannels.col(positionIndex) = link.EvaluateAt(start.real(), start.imag());
                endChannels.col(positionIndex) =
                    link.EvaluateAt((start + displacement).real(), (start + displacement).imag());
            }
            const ComplexVector products =
                ComputeAdjointProduct(whitening, startChannels)
                    .cwiseProduct(ComputeAdjointProduct(whitening, endChannels).conjugate())
                    .rowwise()
                    .mean();
            for (Index mode = 0; mode < products.size(); ++mode)
            {
                correlations[mode].Add(products[mode].real());
            }
        }
        for (const RunningMean& correlation : correlations)
        {
            ExpectNear(correlation.GetEstimate().mean,
                       std::cyl_bessel_j(0, 2 * PI * distanceInWavelengths),
                       TOLERANCE_SIGMAS * std::sqrt(correlation.GetVariance() / LINK_COUNT),
                       Concatenate("J0 at ", distanceInWavelengths));
        }
    }
    ExpectNear(ClarkeCorrelation(0.25 * WAVELENGTH, 2e9), 0.472001, 1e-6, "J0(pi / 2)");
}

FDD_TEST(FadingDependsOnlyOnPosition)
{
    const TestLink steppedLink({}, 5);
    const TestLink directLink({}, 5);
    ComplexVector previousChannel = steppedLink.EvaluateAt(100, 0);
    for (int step = 1; step <= 400; ++step)
    {
        // The user moves in steps of d = 1 mm, with one right-angle turn. The phase of a ray
        // changes by at most 2 pi d / wavelength per step.
        const ComplexVector nextChannel = steppedLink.EvaluateAt(100 + std::min(step, 200) * 1e-3,
                                                                 std::max(step - 200, 0) * 1e-3,
                                                                 MilliSeconds(step));
        ExpectWithin((nextChannel - previousChannel).norm() / 8,
                     1e-3,
                     2 * 2 * PI * 1e-3 / WAVELENGTH,
                     "channel change per step");
        previousChannel = nextChannel;
    }
    ExpectTrue(previousChannel == directLink.EvaluateAt(100 + 200 * 1e-3, 200 * 1e-3, Seconds(9)),
               "equal positions give equal channels");
    ExpectTrue(directLink.EvaluateAt(0, 0).allFinite() && directLink.EvaluateAt(-50, 0).allFinite(),
               "the channel is finite at and behind the array");
}

FDD_TEST(FadingDecorrelatesWithVerticalMotion)
{
    constexpr int LINK_COUNT = 1000;
    for (const Ptr<FadingModel>& model :
         std::vector<Ptr<FadingModel>>{CreateObject<OneRingFading>(),
                                       CreateObject<ExponentialFading>()})
    {
        RunningMean correlation;
        for (int seed = 0; seed < LINK_COUNT; ++seed)
        {
            const std::array<Ptr<MobilityModel>, 2> mobilityModels{
                CreateObject<ConstantPositionMobilityModel>(),
                CreateObject<ConstantPositionMobilityModel>()};
            const auto link = model->CreateLink({mobilityModels[0],
                                                 mobilityModels[1],
                                                 {8},
                                                 1,
                                                 2e9,
                                                 {},
                                                 static_cast<uint64_t>(seed)});
            std::array<SubbandChannels, 2> channels;
            link->Evaluate({}, channels[0]);
            mobilityModels.at(seed % 2)->SetPosition({0, 0, WAVELENGTH / 4});
            link->Evaluate({}, channels[1]);
            correlation.Add(channels[0][0].row(0).dot(channels[1][0].row(0)).real() / 8);
        }
        ExpectNear(correlation.GetEstimate().mean,
                   0.472,
                   TOLERANCE_SIGMAS * std::sqrt(correlation.GetVariance() / LINK_COUNT),
                   "J0(pi / 2)");
    }
}

FDD_TEST(FadingDecorrelatesWithScattererAndArrayMotion)
{
    constexpr int LINK_COUNT = 1000;
    RunningMean temporalCorrelation;
    RunningMean spatialCorrelation;
    for (int seed = 0; seed < LINK_COUNT; ++seed)
    {
        const TestLink link(AngularSector{0, 0.3}, seed, 25);
        const ComplexVector initialChannel = link.EvaluateAt(100, 0);
        temporalCorrelation.Add(
            initialChannel.dot(link.EvaluateAt(100, 0, MilliSeconds(10))).real() / 64);
        link.baseStation->SetPosition({0, WAVELENGTH / 4, 0});
        spatialCorrelation.Add(initialChannel.dot(link.EvaluateAt(100, 0)).real() / 64);
    }
    for (const RunningMean& correlation : {temporalCorrelation, spatialCorrelation})
    {
        ExpectNear(correlation.GetEstimate().mean,
                   0.472,
                   TOLERANCE_SIGMAS * std::sqrt(correlation.GetVariance() / LINK_COUNT),
                   "J0(pi / 2)");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
