// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-calibration.h"
#include "ns3/fdd-channel-samples.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-three-gpp-link.h"
#include "ns3/fdd-units.h"
#include "ns3/three-gpp-propagation-loss-model.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-three-gpp");

constexpr double WAVELENGTH = SPEED_OF_LIGHT / 2e9;

Eigen::Vector3d
ComputeUnitVector(double zenith, double azimuth)
{
    return {std::sin(zenith) * std::cos(azimuth),
            std::sin(zenith) * std::sin(azimuth),
            std::cos(zenith)};
}

/**
 * @return The complex field of one antenna, summed over its elements (TR 38.901, eq. 7.1-7, 7.1-8,
 *     7.1-11 and 7.1-15).
 */
Eigen::Vector2cd
ComputeReferenceField(const PlanarArray& array, Index antennaIndex, double theta, double phi)
{
    using std::cos;
    using std::sin;
    const auto [a, b, c] = array.orientation;
    const double zenith =
        std::acos(cos(b) * cos(c) * cos(theta) +
                  (sin(b) * cos(c) * cos(phi - a) - sin(c) * sin(phi - a)) * sin(theta));
    const double azimuth =
        std::atan2(cos(b) * sin(c) * cos(theta) +
                       (sin(b) * sin(c) * cos(phi - a) + cos(c) * sin(phi - a)) * sin(theta),
                   cos(b) * sin(theta) * cos(phi - a) - sin(b) * cos(theta));
    const double psi =
        std::atan2(sin(c) * cos(phi - a) + sin(b) * cos(c) * sin(phi - a),
                   sin(c) * cos(theta) * sin(phi - a) +
                       cos(c) * (cos(b) * sin(theta) - sin(b) * cos(theta) * cos(phi - a)));
    const double attenuationDb = std::min(12 * std::pow((ToDegrees(zenith) - 90) / 65, 2), 30.0) +
                                 std::min(12 * std::pow(ToDegrees(azimuth) / 65, 2), 30.0);
    const double amplitude =
        array.isDirectional ? std::sqrt(FromDb(8 - std::min(attenuationDb, 30.0))) : 1;

    const Eigen::Vector3d localDirection = ComputeUnitVector(zenith, azimuth);
    const auto [height, width] = array.subarraySize;
    const Index row = antennaIndex / array.columnCount % array.rowCount;
    Complex arrayFactor;
    for (uint32_t element = 0; element < height * width; ++element)
    {
        const uint32_t elementRow = element / width;
        const double verticalOffset = array.elementSpacing[0] * (elementRow - (height - 1) / 2.0);
        const double z =
            verticalOffset + array.elementSpacing[0] * height * static_cast<double>(row);
        const double y = array.elementSpacing[1] *
                         (element % width - (width - 1) / 2.0 +
                          width * static_cast<double>(antennaIndex % array.columnCount));
        arrayFactor += std::polar(1 / std::sqrt(height * width),
                                  2 * PI *
                                      (y * localDirection.y() + z * localDirection.z() -
                                       verticalOffset * cos(PI / 2 + array.electricalTilt)));
    }
    const double slant = array.slantAngles.at(antennaIndex / array.columnCount / array.rowCount);
    return amplitude * arrayFactor * Eigen::Vector2cd(cos(psi + slant), sin(psi + slant));
}

/// @return The term of ray `m` in TR 38.901, eq. 7.5-22, 7.5-28 or 7.5-29.
ComplexMatrix
ComputeReferenceRay(const LinkAntennas& antennas,
                    const Rays& rays,
                    Index m,
                    const Eigen::Matrix2cd& polarisation)
{
    return ComplexMatrix::NullaryExpr(
        antennas.rxArray.GetAntennaCount(),
        antennas.txArray.GetAntennaCount(),
        [&](Index u, Index s) -> Complex {
            return ComputeReferenceField(antennas.rxArray, u, rays.zoa[m], rays.aoa[m])
                       .transpose() *
                   polarisation *
                   ComputeReferenceField(antennas.txArray, s, rays.zod[m], rays.aod[m]);
        });
}

FDD_TEST(ThreeGppLinkMatchesReferenceRaySum)
{
    for (const auto& [scenario, losCondition] :
         {std::pair{"UMa", "NeverLos"}, {"UMi", "AlwaysLos"}, {"RMa", "AlwaysLos"}})
    {
        const Ptr<ThreeGppFading> fading = CreateThreeGppFading(scenario, losCondition);
        for (const auto& [name, value] : {std::pair{"Rows", "2"},
                                          {"SubarrayRows", "3"},
                                          {"SubarrayColumns", "2"},
                                          {"VerticalSpacing", "0.8"},
                                          {"ElectricalTilt", "9"},
                                          {"UserDualPolarised", "true"},
                                          {"UserRows", "2"}})
        {
            fading->SetAttribute(name, StringValue(value));
        }
        fading->Start(2e9, 1);
        LinkSetup setup{CreateNodeMobility({10, 5, 25}),
                        CreateNodeMobility({200, 130, 1.5}),
                        {40, 0.45, 0.3},
                        8,
                        2e9,
                        {},
                        5};
        setup.offsetsHz = {-7e6, 0.1e6, 3e6};
        setup.userEnd->AggregateObject(CreateObjectWithAttributes<ThreeGppUser>("Bearing",
                                                                                DoubleValue(70),
                                                                                "Downtilt",
                                                                                DoubleValue(20),
                                                                                "Slant",
                                                                                DoubleValue(-35)));
        const auto link = fading->CreateLink(setup);
        const Eigen::Vector3d displacement(0.3, -0.2, 0.1);
        setup.userEnd->SetPosition(
            {200 + displacement.x(), 130 + displacement.y(), 1.5 + displacement.z()});

        const ThreeGppScatterers scatterers = fading->GetScatterers(setup);
        const LinkAntennas antennas = fading->GetAntennas(setup);
        const auto [drop, powerFraction] =
            scatterers.ListDrops(scatterers.GetSiteUserLink().GetPositions()).at(0);
        ExpectEqual(powerFraction, 1, "power fraction of the single drop");
        const auto [rays, directPower] = scatterers.GenerateClusters(drop);
        const Eigen::ArrayX4cd phases =
            dynamic_cast<ThreeGppLink&>(*link).DrawPhases(drop, rays.power.size()).cast<Complex>();
        const double distance = setup.userEnd->GetDistanceFrom(setup.arrayEnd);
        SubbandChannels expectedChannels(
            3,
            std::polar(std::sqrt(directPower), -2 * PI * distance / WAVELENGTH) *
                ComputeReferenceRay(antennas,
                                    ComputeLosRay(scatterers.GetSiteUserLink().GetPositions()),
                                    0,
                                    Eigen::Vector2cd(1, -1).asDiagonal()));
        for (const auto& [firstRayIndex, rayCount, delay] : rays.taps)
        {
            for (Index m = firstRayIndex; m < firstRayIndex + rayCount; ++m)
            {
                const double crossPolarAmplitude = std::sqrt(rays.crossPower[m]);
                const Eigen::Matrix2cd polarisation{
                    {phases(m, 0), crossPolarAmplitude * phases(m, 1)},
                    {crossPolarAmplitude * phases(m, 2), phases(m, 3)}};
                const ComplexMatrix ray =
                    ComputeReferenceRay(antennas, rays, m, polarisation) *
                    std::polar<double>(
                        std::sqrt(rays.power[m]),
                        2 * PI * ComputeUnitVector(rays.zoa[m], rays.aoa[m]).dot(displacement) /
                            WAVELENGTH);
                for (size_t k = 0; k < 3; ++k)
                {
                    expectedChannels[k] +=
                        ray * std::polar(1.0, -2 * PI * setup.offsetsHz[k] * delay);
                }
            }
        }
        ExpectNear(rays.power.sum() + directPower, 1, 0.02, "total ray power");
        ExpectEqual(rays.taps.size(),
                    rays.power.size() / 20 + 4,
                    "tap count (two clusters have three sub-clusters each)");
        for (size_t k = 0; k < 3; ++k)
        {
            ExpectNear((EvaluateChannels(*link).at(k) - expectedChannels[k]).norm() /
                           expectedChannels[k].norm(),
                       0,
                       2e-4,
                       scenario);
        }
    }
}

FDD_TEST(ThreeGppPathLossMatchesNs3Models)
{
    Random random(1);
    for (const auto& [scenario, modelName, height] :
         {std::tuple{ThreeGppScenario::UMA, "Uma", 25},
          {ThreeGppScenario::UMI, "UmiStreetCanyon", 10},
          {ThreeGppScenario::RMA, "Rma", 35}})
    {
        for (int trial = 0; trial < 40; ++trial)
        {
            const bool isLos = trial % 2 == 0;
            const double frequency = 0.7e9 + 5e9 * random.Uniform();
            const LinkGeometry geometry{30 * std::pow(150, random.Uniform()),
                                        1.0 * height,
                                        1.5 + 6 * random.Uniform()};
            const auto ns3Model =
                ObjectFactory(Concatenate("ns3::ThreeGpp", modelName, "PropagationLossModel"),
                              "Frequency",
                              DoubleValue(frequency),
                              "ShadowingEnabled",
                              BooleanValue(false),
                              "ChannelConditionModel",
                              StringValue(isLos ? "ns3::AlwaysLosChannelConditionModel"
                                                : "ns3::NeverLosChannelConditionModel"))
                    .Create<PropagationLossModel>();
            ExpectNear(GetPathLoss(scenario, isLos, frequency, geometry),
                       -ns3Model->CalcRxPower(
                           0,
                           CreateNodeMobility({0, 0, geometry.siteHeight}),
                           CreateNodeMobility({geometry.distance, 0, geometry.userHeight})),
                       0.05,
                       modelName);
        }
    }
}

FDD_TEST(LargeScaleParametersMatchTr38901Table)
{
    constexpr int SITE_COUNT = 1500;
    RunningMean losProbability;
    RunningMean shadowingVariance;
    RunningMean delaySpreadCorrelation;
    RunningMean spatialCorrelation;
    const EndpointVectors positions{{0, 0, 25}, {100, 0, 1.5}};
    const LinkSetup setup{CreateNodeMobility(positions.site),
                          CreateNodeMobility(positions.user),
                          {2},
                          1,
                          2e9,
                          {}};
    for (int site = 0; site < SITE_COUNT; ++site)
    {
        const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
        fading->Start(2e9, site);
        SiteUserLink& siteToUser = fading->GetScatterers(setup).GetSiteUserLink();
        const LargeScaleValues largeScale =
            siteToUser.GetLargeScaleParameters(false, positions).first;
        losProbability.Add(siteToUser.GetSoftLos(positions) > 0.5 ? 1 : 0);
        shadowingVariance.Add(largeScale[SF] * largeScale[SF] / 36);
        delaySpreadCorrelation.Add(largeScale[SF] / 6 *
                                   (std::log10(largeScale[DS]) + 6.28 + 0.204 * std::log10(6)) /
                                   0.39);
        spatialCorrelation.Add(
            largeScale[SF] *
            siteToUser.GetLargeScaleParameters(false, {positions.site, {100, 50, 1.5}}).first[SF] /
            36);
    }
    for (const auto& [moment, expected] :
         {std::pair{losProbability, 0.18 + 0.82 * std::exp(-100 / 63.0)},
          {shadowingVariance, 1},
          {delaySpreadCorrelation, -0.4},
          {spatialCorrelation, std::exp(-1)}})
    {
        ExpectNear(moment.GetEstimate().mean,
                   expected,
                   TOLERANCE_SIGMAS * std::sqrt(moment.GetVariance() / SITE_COUNT),
                   "moment of the large-scale parameters");
    }
}

FDD_TEST(CalibrationCdfsMatchThreeGppResults)
{
    // With 1,710 users, a percentile of the coupling gain has an error of about 0.5 dB, so the
    // fraction of agreeing points is below the 95% of a full run.
    for (const char* scenario : {"UMa", "UMi"})
    {
        RunningMean agreement;
        for (const char* setting : {"large-scale", "config1", "config2"})
        {
            for (const CalibrationPoint& point : Calibrate(scenario, setting, 1710))
            {
                if (point.metric != "asa_deg" && point.metric != "zsa_deg")
                {
                    agreement.Add(point.Agrees() ? 1 : 0);
                }
            }
        }
        ExpectWithin(agreement.GetEstimate().mean, 0.9, 1, scenario);
    }
}

/**
 * @return The fraction of the channel power in the span of the initial space-frequency signatures
 *     of its taps.
 */
double
MeasureSignaturePowerFraction(const ThreeGppFading& fading,
                              const LinkSetup& setup,
                              ThreeGppLink& link)
{
    const ThreeGppScatterers scatterers = fading.GetScatterers(setup);
    const auto drop =
        scatterers.ListDrops(scatterers.GetSiteUserLink().GetInitialPositions())[0].first;
    Rays rays = scatterers.GenerateClusters(drop).scatteredRays;
    const Eigen::ArrayX4cf phases = link.DrawPhases(drop, rays.power.size());
    const LinkAntennas antennas = fading.GetAntennas(setup);
    const auto stackChannels = [](const SubbandChannels& channels) {
        return ComplexVector(
            ComplexVector::NullaryExpr(7 * 64, [&](Index i) { return channels[i / 64](i % 64); }));
    };

    // Orthogonalise the signatures (Gram-Schmidt), and subtract the projection on each from the
    // current channel.
    const ComplexVector stackedChannel = stackChannels(EvaluateChannels(link));
    ComplexVector residual = stackedChannel;
    std::vector<ComplexVector> basis;
    for (const Rays::Tap& tap : std::vector(rays.taps))
    {
        rays.taps = {tap};
        PackedChannel packedChannel = PackedChannel::Zero(64, 7);
        RayChannel(rays, phases, antennas)
            .AddToChannel(packedChannel, 1, Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero());
        ComplexVector signature = packedChannel.reshaped().cast<Complex>();
        for (const ComplexVector& basisVector : basis)
        {
            signature -= basisVector * basisVector.dot(signature);
        }
        residual -=
            basis.emplace_back(signature.normalized()) * signature.normalized().dot(residual);
    }
    return 1 - residual.squaredNorm() / stackedChannel.squaredNorm();
}

FDD_TEST(ChannelDecorrelationMatchesSionna)
{
    constexpr int LINK_COUNT = 500;
    const std::vector<ReferenceRow> rows = ReadReference("uma-decorrelation.csv");
    std::vector<RunningMean> means(rows.size());
    Random random(1);
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading("UMa", "NeverLos");
    fading->SetAttribute("Rows", UintegerValue(8));
    for (uint64_t seed = 0; seed < LINK_COUNT; ++seed)
    {
        fading->Start(2e9, seed);
        const Complex startPosition =
            std::polar(50 + 250 * random.Uniform(), Radians(120 * random.Uniform() - 60));
        const Complex heading = std::polar(WAVELENGTH, 2 * PI * random.Uniform());
        const LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                              CreateNodeMobility({startPosition.real(), startPosition.imag(), 1.5}),
                              {64},
                              1,
                              2e9,
                              {},
                              seed};
        const auto link = fading->CreateLink(setup);
        const SubbandChannels initialChannels = EvaluateChannels(*link);
        for (size_t row = 0; row < rows.size(); ++row)
        {
            const double offset = rows[row].GetNumber("offset");
            const std::string& quantity = rows[row].cells.at("quantity");
            const Complex position =
                startPosition + (quantity == "sgcs_over_frequency" ? 0 : offset) * heading;
            setup.userEnd->SetPosition({position.real(), position.imag(), 1.5});
            LinkSetup shiftedSetup = setup;
            shiftedSetup.offsetsHz = {1e6 * offset};
            means[row].Add(
                quantity == "sgcs_over_distance"
                    ? MeasureAccuracy({EvaluateChannels(*link)[3]}, {initialChannels[3]}).sgcs
                : quantity == "sgcs_over_frequency"
                    ? MeasureAccuracy(EvaluateChannels(*fading->CreateLink(shiftedSetup)),
                                      {initialChannels[3]})
                          .sgcs
                    : MeasureSignaturePowerFraction(*fading,
                                                    setup,
                                                    dynamic_cast<ThreeGppLink&>(*link)));
        }
    }
    for (size_t row = 0; row < rows.size(); ++row)
    {
        const auto [mean, halfWidth] = means[row].GetEstimate();
        ExpectNear(mean,
                   rows[row].GetNumber("mean"),
                   TOLERANCE_SIGMAS * std::hypot(halfWidth, rows[row].GetNumber("half_width")) / 2,
                   rows[row].cells.at("quantity"));
    }
}

FDD_TEST(CovarianceAndMeanGainMatchPhaseAverages)
{
    for (const char* losCondition : {"NeverLos", "AlwaysLos"})
    {
        const Ptr<ThreeGppFading> fading = CreateThreeGppFading("UMa", losCondition);
        fading->SetAttribute("UserDualPolarised", BooleanValue(true));
        fading->Start(2e9, 1);
        const LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                              CreateNodeMobility({300, 100, 1.5}),
                              {16},
                              2,
                              2e9,
                              {},
                              5,
                              20e6,
                              9};
        constexpr int REALISATION_COUNT = 2000;
        const ComplexMatrix sampleCovariance =
            SampleCovariance(SampleFading(*fading, setup, size_t{7} * REALISATION_COUNT));
        const ComplexMatrix covariance =
            ComputeOuterProduct(*fading->CreateLink(setup)->GetCovariance());
        ExpectWithin((sampleCovariance - covariance).norm() / covariance.norm(),
                     0,
                     TOLERANCE_SIGMAS / std::sqrt(REALISATION_COUNT),
                     losCondition);
        ExpectNear(fading->GetMeanGain(setup) / covariance(0, 0).real(),
                   1,
                   1e-3,
                   "mean gain / covariance diagonal");
    }
}

FDD_TEST(BandsAndSectorsHaveCommonRaysAndIndependentPhases)
{
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading("UMa", "NeverLos");
    fading->Start(2e9, 1);
    const LinkSetup downlinkSetup{CreateNodeMobility({0, 0, 25}),
                                  CreateNodeMobility({300, 100, 1.5}),
                                  {64},
                                  1,
                                  2e9,
                                  {},
                                  5,
                                  20e6,
                                  9};
    LinkSetup otherSetup = downlinkSetup;
    otherSetup.seed = 6;
    ExpectWithin(MeasureAccuracy(EvaluateChannels(*fading->CreateLink(otherSetup)),
                                 EvaluateChannels(*fading->CreateLink(downlinkSetup)))
                     .sgcs,
                 0,
                 0.7,
                 "SGCS between links with different seeds");
    otherSetup.frequencyHz = 1.8e9;
    otherSetup.array.bearing = 2;
    const EndpointVectors positions{{0, 0, 25}, {300, 100, 1.5}};
    const Rays downlinkRays = fading->GetScatterers(downlinkSetup).GetRays(positions).at(0);
    const Rays otherRays = fading->GetScatterers(otherSetup).GetRays(positions).at(0);
    ExpectTrue((downlinkRays.aod == otherRays.aod).all() &&
                   (downlinkRays.power == otherRays.power).all() &&
                   downlinkRays.taps[3].delay == otherRays.taps[3].delay,
               "departure angles, powers and delays are equal");
}

FDD_TEST(ThreeGppFadingRejectsInvalidLinks)
{
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
    fading->Start(2e9, 1);
    LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                    CreateNodeMobility({300, 0, 0}),
                    {16},
                    1,
                    2e9,
                    {}};
    ExpectThrow("height of 0 m", [&] { fading->CreateLink(setup); });
    setup.userEnd = CreateNodeMobility({0, 0, 25});
    ExpectTrue(EvaluateChannels(*fading->CreateLink(setup))[0].allFinite(),
               "the channel is finite for a user at the array position");
    setup.array.antennas = 5;
    ExpectThrow("5 antennas do not fill", [&] { fading->CreateLink(setup); });
    setup.pinnedSector = AngularSector();
    ExpectThrow("cannot be pinned", [&] { fading->CreateLink(setup); });
    ExpectThrow("must be UMa, UMi or RMa", [] { CreateThreeGppFading("InH")->Start(2e9, 1); });
}

} // namespace

} // namespace ns3::fddmimo::test
