// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-fixtures.h"

#include "ns3/channel-condition-model.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-three-gpp-motion");

FDD_TEST(ThreeGppChannelIsContinuousAlongTrajectory)
{
    // The trajectory is a rising circle of 400 m length that passes the site and the back of the
    // array. Each 10 cm interval is bisected up to ten times towards its steeper half, which
    // converges on any discontinuity of the mean power.
    for (const char* scenario : {"UMa", "UMi", "RMa"})
    {
        const Ptr<ThreeGppFading> fading = CreateThreeGppFading(scenario);
        fading->SetAttribute("Subbands", UintegerValue(2));
        const Ptr<PropagationLossModel> lossModel = fading->Start(2e9, 3);
        const auto getPosition = [](double arcLength) {
            return Vector(45 - 65 * std::cos(arcLength / 65),
                          65 * std::sin(arcLength / 65),
                          1.5 + arcLength / 50);
        };
        const LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                              CreateNodeMobility(getPosition(0)),
                              {8},
                              1,
                              2e9,
                              {},
                              5};
        const auto link = fading->CreateLink(setup);
        const auto measurePowerDb = [&](double arcLength) {
            setup.userEnd->SetPosition(getPosition(arcLength));
            return lossModel->CalcRxPower(0, setup.arrayEnd, setup.userEnd) +
                   ToDb(fading->GetMeanGain(setup));
        };
        double maxStepDb = 0;
        double maxFadingChange = 0;
        for (int step = 0; step < 4000; ++step)
        {
            std::array intervalBounds{0.1 * step, 0.1 * (step + 1)};
            std::array powersDb{measurePowerDb(intervalBounds[0]),
                                measurePowerDb(intervalBounds[1])};
            for (int iteration = 0; iteration < 10 && std::abs(powersDb[1] - powersDb[0]) > 0.02;
                 ++iteration)
            {
                const double midpoint = (intervalBounds[0] + intervalBounds[1]) / 2;
                const double midpointPowerDb = measurePowerDb(midpoint);
                const size_t replacedIndex = std::abs(midpointPowerDb - powersDb[0]) <
                                                     std::abs(midpointPowerDb - powersDb[1])
                                                 ? 0
                                                 : 1;
                intervalBounds.at(replacedIndex) = midpoint;
                powersDb.at(replacedIndex) = midpointPowerDb;
            }
            maxStepDb = std::max(maxStepDb, std::abs(powersDb[1] - powersDb[0]));

            setup.userEnd->SetPosition(getPosition(0.1 * step));
            const double gain = fading->GetMeanGain(setup);
            const ComplexMatrix previousChannel = EvaluateChannels(*link)[0];
            setup.userEnd->SetPosition(getPosition(0.1 * step + 0.001));
            maxFadingChange = std::max(maxFadingChange,
                                       (EvaluateChannels(*link)[0] - previousChannel).norm() /
                                           std::sqrt(8 * gain));
        }
        ExpectWithin(maxStepDb, 0.001, 0.02, "maximum step of the mean power, in dB");
        // The phase of a ray changes by at most 0.042 rad per mm, and the peak amplitude is at most
        // 3 times the mean.
        ExpectWithin(maxFadingChange,
                     0.01,
                     0.13,
                     "maximum relative change of the channel over 1 mm");
    }
}

FDD_TEST(ChannelStatisticsAreIndependentOfStartPosition)
{
    constexpr int RUN_COUNT = 400;
    for (const Vector& destination : {Vector(1000, 0, 1.5), Vector(-150, 40, 1.5)})
    {
        // For each start position: the received power in dB, and the power fraction of the
        // strongest covariance eigenmode.
        std::array<std::array<RunningMean, 2>, 2> statistics;
        for (uint64_t run = 0; run < uint64_t{2} * RUN_COUNT; ++run)
        {
            const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
            const Ptr<PropagationLossModel> lossModel = fading->Start(2e9, run);
            const LinkSetup setup{
                CreateNodeMobility({0, 0, 25}),
                CreateNodeMobility(run % 2 == 0 ? destination
                                                : Vector(30, 0.01 * static_cast<double>(run), 1.5)),
                {16},
                1,
                2e9,
                {},
                run};
            const auto link = fading->CreateLink(setup);
            link->GetCovariance();
            setup.userEnd->SetPosition(destination);
            const RealVector eigenvalues =
                ComputeEigenmodesFromFactor(*link->GetCovariance(), 0).values;
            statistics.at(run % 2)[0].Add(lossModel->CalcRxPower(0, setup.arrayEnd, setup.userEnd) +
                                          ToDb(eigenvalues.sum()));
            statistics.at(run % 2)[1].Add(eigenvalues[0] / eigenvalues.sum());
        }
        for (const size_t k : {0, 1})
        {
            ExpectNear(statistics[1][k].GetEstimate().mean,
                       statistics[0][k].GetEstimate().mean,
                       TOLERANCE_SIGMAS * std::sqrt((statistics[0][k].GetVariance() +
                                                     statistics[1][k].GetVariance()) /
                                                    RUN_COUNT),
                       "mean for a user that moved to the destination");
        }
    }
}

FDD_TEST(ChannelInterpolationIsAccurateAndIndependentOfCallHistory)
{
    for (const double speedKmh : {0.3, 3.0, 20.0})
    {
        const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
        fading->Start(2e9, 1);
        const auto userMobility = CreateNodeMobility({120, 30, 1.5}, {speedKmh * KMH, 0, 0});
        const LinkSetup
            movingSetup{CreateNodeMobility({0, 0, 25}), userMobility, {16}, 1, 2e9, {}, 5};
        LinkSetup staticSetup = movingSetup;
        staticSetup.userEnd = CreateNodeMobility({120, 30, 1.5});
        const auto interpolatedLink = fading->CreateLink(movingSetup);
        const auto exactLink = fading->CreateLink(staticSetup);
        double errorPower = 0;
        double power = 0;
        for (int step = 0; step < 1500; ++step)
        {
            // The 6 m trajectory includes a transition between two spatial tiles and a 90-degree
            // turn.
            RunFor(MilliSeconds(std::lround(4 / KMH / speedKmh)) + MicroSeconds(137));
            userMobility->SetVelocity(step < 1000 ? Vector(speedKmh * KMH, 0, 0)
                                                  : Vector(0, speedKmh * KMH, 0));
            staticSetup.userEnd->SetPosition(userMobility->GetPosition());
            const ComplexMatrix exactChannel = EvaluateChannels(*exactLink)[0];
            errorPower += (EvaluateChannels(*interpolatedLink)[0] - exactChannel).squaredNorm();
            power += exactChannel.squaredNorm();
        }
        ExpectWithin(ToDb(errorPower / power), -140, -55, "interpolation error in dB");
        ExpectTrue(EvaluateChannels(*interpolatedLink) ==
                       EvaluateChannels(*fading->CreateLink(movingSetup)),
                   "a new link returns the same channel");
        Simulator::Destroy();
    }
}

FDD_TEST(InterferenceFastPathMatchesFullEvaluation)
{
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
    fading->Start(2e9, 1);
    for (const uint32_t antennaCount : {1, 2, 3})
    {
        LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                        CreateNodeMobility({120, 30, 1.5}, {3, 0, 0}),
                        {12},
                        antennaCount,
                        2e9,
                        {},
                        antennaCount};
        LinkSetup staticSetup = setup;
        staticSetup.userEnd = CreateNodeMobility({120, 30, 1.5});
        const auto staticLink = fading->CreateLink(staticSetup);
        setup.isInterferenceOnly = true;
        const auto link = fading->CreateLink(setup);
        RunFor(MilliSeconds(31));
        const SubbandChannels subbandChannels = EvaluateChannels(*link);

        // The channel is held while the user moves by a quarter wavelength. The reference is a
        // stationary user at the position where the current hold interval began.
        const Time holdTime = MicroSeconds(static_cast<int64_t>(1e6 * 299792458 / 2e9 / 4 / 3));
        staticSetup.userEnd->SetPosition(
            setup.userEnd->GetPosition() -
            Vector(3 * Rem(Simulator::Now(), holdTime).GetSeconds(), 0, 0));
        const SubbandChannels staticChannels = EvaluateChannels(*staticLink);
        Eigen::MatrixXcf columns;
        ExpectTrue(link->EvaluatePacked(Simulator::Now(), columns) &&
                       columns.cols() == std::ssize(subbandChannels),
                   "EvaluatePacked() returns one column per sub-band");
        for (Index subband = 0; subband < columns.cols(); ++subband)
        {
            ExpectTrue(columns.col(subband).cast<Complex>() ==
                           subbandChannels[subband].transpose().reshaped(),
                       "the column equals the vectorised H^T");
            ExpectTrue(subbandChannels[subband].isApprox(staticChannels.at(subband), 1e-4),
                       "the channel equals that of the stationary user");
        }
    }
}

FDD_TEST(FastInterfererIsHeldForFourMilliseconds)
{
    // At 100 m/s, a quarter of a wavelength takes 0.37 ms.
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading();
    fading->Start(2e9, 1);
    LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                    CreateNodeMobility({120, 30, 1.5}, {100, 0, 0}),
                    {4},
                    1,
                    2e9,
                    {},
                    1};
    setup.isInterferenceOnly = true;
    ExpectEqual(fading->CreateLink(setup)->GetNextChangeTime(MilliSeconds(5)),
                MilliSeconds(8),
                "end of the hold interval");
}

FDD_TEST(InterferenceFastPathHasPowerOfCovarianceEigenmodes)
{
    // The covariance is computed from the rays' powers, without the ray sum that both Evaluate()
    // and EvaluatePacked() use. For its eigenvector v, E|H v|^2 per antenna is the
    // eigenvalue.
    constexpr int LINK_COUNT = 300;
    constexpr uint32_t TX_ANTENNAS = 12;
    constexpr uint32_t RX_ANTENNAS = 2;
    const Ptr<ThreeGppFading> fading = CreateThreeGppFading("UMa", "NeverLos");
    fading->Start(2e9, 1);
    std::array<RunningMean, 2> powerRatios;
    for (uint64_t seed = 0; seed < LINK_COUNT; ++seed)
    {
        LinkSetup setup{CreateNodeMobility({0, 0, 25}),
                        CreateNodeMobility({120, 30, 1.5}),
                        {TX_ANTENNAS},
                        RX_ANTENNAS,
                        2e9,
                        {},
                        seed};
        const Eigenmodes modes =
            ComputeEigenmodesFromFactor(*fading->CreateLink(setup)->GetCovariance(), 0);
        setup.isInterferenceOnly = true;
        Eigen::MatrixXcf columns;
        fading->CreateLink(setup)->EvaluatePacked(Simulator::Now(), columns);
        const ComplexMatrix rows =
            columns.cast<Complex>().reshaped(TX_ANTENNAS, RX_ANTENNAS * columns.cols()).transpose();
        for (Index mode = 0; mode < std::ssize(powerRatios); ++mode)
        {
            powerRatios.at(mode).Add((rows * modes.vectors.col(mode)).cwiseAbs2().mean() /
                                     modes.values[mode]);
        }
    }
    for (const RunningMean& powerRatio : powerRatios)
    {
        ExpectNear(powerRatio.GetEstimate().mean,
                   1,
                   TOLERANCE_SIGMAS * std::sqrt(powerRatio.GetVariance() / LINK_COUNT),
                   "power on an eigenvector / eigenvalue");
    }
}

FDD_TEST(ConditionModelIsUnmodifiedAndChannelIsIndependentOfScheme)
{
    std::vector<ComplexMatrix> channels;
    for (const char* scheme : {"ns3::fddmimo::NoFeedback", "ns3::fddmimo::PredictiveFeedback"})
    {
        const auto conditionModel = CreateObjectWithAttributes<ThreeGppUmaChannelConditionModel>(
            "UpdatePeriod",
            TimeValue(MilliSeconds(33)));
        conditionModel->AssignStreams(7);
        CellScenario scenario;
        scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading",
                                "ChannelConditionModel",
                                PointerValue(conditionModel));
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
        scenario.cell.SetFeedback(scheme);
        scenario.droppedUsers = 4;
        scenario.duration = MilliSeconds(200);
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            Simulator::Schedule(MilliSeconds(399), [&, devices] {
                ComplexMatrix& userChannels = channels.emplace_back(4, 8);
                for (LinkId link = 0; link < 4; ++link)
                {
                    userChannels.row(link) =
                        GetBaseStation(devices)->GetMedium()->GetLinks().GetChannels(
                            link,
                            Direction::DOWNLINK)[0];
                }
            });
        };
        scenario.Run();
        TimeValue period;
        conditionModel->GetAttribute("UpdatePeriod", period);
        ExpectEqual(period.Get(), MilliSeconds(33), "UpdatePeriod of the condition model");
    }
    ExpectTrue(channels.at(0).isApprox(channels.at(1), 1e-6),
               "both feedback schemes have the same channel");
}

FDD_TEST(PenetrationLossAppliesOnlyToConfiguredLocation)
{
    constexpr int USER_COUNT = 1500;
    for (const auto& [location, expectedLossDb] :
         {std::pair{"outdoors", 0.0}, {"car", 9.0}, {"indoors", 20 + 0.5 * 12.5}})
    {
        RunningMean excessLossDb;
        for (int user = 0; user < USER_COUNT; ++user)
        {
            const Ptr<ThreeGppFading> fading = CreateThreeGppFading("UMa", "NeverLos");
            fading->SetAttribute("Buildings", StringValue("fixed"));
            const auto mobility = CreateNodeMobility({200, 0, 1.5}, {60 * KMH, 0, 0});
            mobility->AggregateObject(
                CreateObjectWithAttributes<ThreeGppUser>("Location", StringValue(location)));
            excessLossDb.Add(
                -fading->Start(2e9, user)->CalcRxPower(0,
                                                       CreateNodeMobility({0, 0, 25}),
                                                       mobility) -
                (13.54 + 39.08 * std::log10(std::hypot(200, 23.5)) + 20 * std::log10(2)));
        }
        ExpectNear(excessLossDb.GetEstimate().mean,
                   expectedLossDb,
                   TOLERANCE_SIGMAS * std::sqrt(excessLossDb.GetVariance() / USER_COUNT),
                   location);
    }
}

FDD_TEST(UserConnectsToCellWithMaxCouplingGain)
{
    // The path loss model of ns-3 draws its shadowing twice.
    for (const bool useBuiltInPathLoss : {true, false})
    {
        MultiCellScenario scenario;
        scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(1));
        if (!useBuiltInPathLoss)
        {
            scenario.cell.SetPathLoss("ns3::ThreeGppUmaPropagationLossModel",
                                      "Frequency",
                                      DoubleValue(2e9));
        }
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
        scenario.layout.cells = 21;
        scenario.usersPerCell = 2;
        scenario.speedKmh = 0;
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(30);
        std::vector<NetDeviceContainer> cells;
        int checkedUserCount = 0;
        const auto checkAssociation = [&] {
            for (const NetDeviceContainer& servingCell : cells)
            {
                for (uint32_t user = 1; user < servingCell.GetN(); ++user, ++checkedUserCount)
                {
                    const auto computeCouplingGain = [&](const NetDeviceContainer& cell) {
                        DoubleValue bearing;
                        cell.Get(0)->GetAttribute("Bearing", bearing);
                        return GetBaseStation(cell)->GetMedium()->GetLinks().GetCouplingGain(
                            {GetBaseStation(cell)->GetMobility(), {4, 0.5, Radians(bearing.Get())}},
                            DynamicCast<UserNetDevice>(servingCell.Get(user))
                                ->GetRadioConfig(*servingCell.Get(user)->GetNode()));
                    };
                    ExpectTrue(
                        computeCouplingGain(servingCell) ==
                            computeCouplingGain(std::ranges::max(cells, {}, computeCouplingGain)),
                        "the serving cell has the maximum coupling gain");
                }
            }
        };
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            if (cells.empty())
            {
                Simulator::Schedule(MilliSeconds(25), checkAssociation);
            }
            cells.push_back(devices);
        };
        scenario.RunAll();
        ExpectEqual(checkedUserCount, 42, "number of checked users");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
