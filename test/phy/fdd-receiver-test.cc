// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/fdd-irc.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-uplink-receiver.h"
#include "ns3/uinteger.h"

#include <Eigen/LU>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-receiver");

/// @return A scenario of three cells on UMa with perfect CSI at the receivers.
MultiCellScenario
CreateThreeCellScenario(uint32_t userAntennaCount, const std::string& feedback = "TypeTwoFeedback")
{
    MultiCellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetFeedback("ns3::fddmimo::" + feedback);
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
    scenario.cell.SetUserAttribute("Antennas", UintegerValue(userAntennaCount));
    scenario.cell.SetMediumAttribute("ReferenceSymbols", UintegerValue(0));
    scenario.usersPerCell = 3;
    scenario.speedKmh = 10;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(30);
    return scenario;
}

/**
 * @return g^H R^-1 g, where g is column `desiredIndex` of `channels` and R is the covariance of the
 *     other columns plus unit noise.
 */
double
ComputeReferenceMmseSinr(const ComplexMatrix& channels, Index desiredIndex)
{
    ComplexMatrix interferers = channels;
    interferers.col(desiredIndex).setZero();
    const ComplexMatrix covariance = ComputeOuterProduct(interferers) +
                                     ComplexMatrix::Identity(channels.rows(), channels.rows());
    return ComputeAdjointProduct(channels.col(desiredIndex),
                                 ComputeProduct(covariance.inverse(), channels.col(desiredIndex)))(
               0)
        .real();
}

/// Append `column` to `matrix`.
void
AppendColumn(ComplexMatrix& matrix, const ComplexMatrix& column)
{
    matrix.conservativeResize(column.rows(), matrix.cols() + 1);
    matrix.rightCols(1) = column;
}

/// @return The channel of a link at the position `bandFraction` (0 to 1) in the band.
const ComplexMatrix&
GetChannelAt(LinkTable& links,
             RadioId baseStation,
             RadioId user,
             Direction direction,
             double bandFraction)
{
    const SubbandChannels& frequencySamples =
        links.GetChannels(links.GetLinkGain(baseStation, user).id, direction);
    return frequencySamples.at(
        static_cast<size_t>(bandFraction * static_cast<double>(frequencySamples.size())));
}

/**
 * @return The SINR of one layer of the first cell, computed from all transmissions of the slot.
 *     `floorFraction` of the other cells' interference power is added as white noise.
 */
double
ComputeReferenceDownlinkSinr(LinkTable& links,
                             const std::vector<Transmission>& transmissions,
                             const StreamRecord& record,
                             double floorFraction)
{
    // The first cell's base station is radio 0, and its users have the subsequent radio IDs.
    const RadioId user = 1 + record.user;
    const double bandFraction = (record.subband + 0.5) / record.subbands;
    ComplexMatrix channels;
    std::vector<Index> desiredColumns;
    double noisePower = 1;
    for (const Transmission& transmission : transmissions)
    {
        for (const auto& [frequencyRange, streams, centralBeams, forwardedNoise, prgBeams] :
             transmission.allocations)
        {
            // Other cells interfere with their beams at the centre of each of 14 RBGs.
            const double frequency =
                transmission.radio == 0 ? bandFraction : (std::floor(14 * bandFraction) + 0.5) / 14;
            const double position = (frequency - frequencyRange.begin) / frequencyRange.GetWidth();
            const ComplexMatrix& beams =
                !prgBeams.empty() && position > 0 && position < 1
                    ? prgBeams[static_cast<size_t>(position * static_cast<double>(prgBeams.size()) +
                                                   1e-9)]
                    : centralBeams;
            for (Index j = 0; frequencyRange.begin < bandFraction &&
                              bandFraction < frequencyRange.end && j < beams.cols();
                 ++j)
            {
                if (streams[j].receiver == user)
                {
                    desiredColumns.push_back(channels.cols());
                }
                const double snr = streams[j].power *
                                   links.GetLinkGain(transmission.radio, user).pathGain /
                                   links.GetRadioState(user).noisePower;
                AppendColumn(channels,
                             std::sqrt(snr) * ComputeProduct(GetChannelAt(links,
                                                                          transmission.radio,
                                                                          user,
                                                                          Direction::DOWNLINK,
                                                                          bandFraction),
                                                             beams.col(j)));
                noisePower += transmission.radio == 0
                                  ? 0
                                  : floorFraction * channels.rightCols(1).squaredNorm();
            }
        }
    }
    return ComputeReferenceMmseSinr(channels / std::sqrt(noisePower),
                                    desiredColumns.at(record.layer));
}

FDD_TEST(DownlinkSinrMatchesReferenceMmseReceiver)
{
    for (const uint32_t antennaCount : {1, 2, 3, 4})
    {
        // With three antennas, each allocation has beams for up to four PRGs.
        MultiCellScenario scenario =
            CreateThreeCellScenario(antennaCount,
                                    antennaCount == 3 ? "GenieFeedback" : "TypeTwoFeedback");
        scenario.cell.SetMediumAttribute("Subbands", UintegerValue(antennaCount == 3 ? 7 : 0));
        std::vector<Transmission> transmissions;
        std::array<int, MAX_RANK> checkCounts{};
        bool isFirstCell = true;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            if (!std::exchange(isFirstCell, false))
            {
                return;
            }
            Medium* medium = PeekPointer(GetBaseStation(devices)->GetMedium());
            ConnectTrace<uint64_t>(devices.Get(0), "Slot", [&](uint64_t) {
                transmissions.clear();
            });
            ConnectTrace<const Transmission&>(
                medium,
                "Transmission",
                [&](const Transmission& transmission) { transmissions.push_back(transmission); });
            ConnectTrace<const StreamRecord&>(
                devices.Get(0),
                "Sinr",
                [&, medium](const StreamRecord& record) {
                    const auto computeSinr = [&](double floorFraction) {
                        return ComputeReferenceDownlinkSinr(medium->GetLinks(),
                                                            transmissions,
                                                            record,
                                                            floorFraction);
                    };
                    ExpectWithin(record.reception.terms.GetSinr(),
                                 (1 - 1e-4) * computeSinr(MAX_INTERFERENCE_FLOOR),
                                 (1 + 1e-4) * computeSinr(0),
                                 "SINR");
                    ++checkCounts.at(record.layer);
                });
        };
        // In about one drop of ten, no user of the first cell has a second layer.
        const int& checkCount = checkCounts[std::min(antennaCount, 2U) - 1];
        for (uint32_t repetition = 0; repetition < 5 && checkCount < 100; ++repetition)
        {
            isFirstCell = true;
            scenario.RunAll(repetition);
        }
        ExpectAtLeast(checkCount, 100, "number of checked layers");
    }
}

FDD_TEST(UplinkSinrMatchesReferenceMmseReceiver)
{
    // Two users occupy the same frequency range, and a user of another cell overlaps half of it.
    const auto medium = CreateObject<Medium>();
    medium->Start();
    LinkTable& links = medium->GetLinks();
    const auto addRadio = [&](const Vector& position, uint32_t antennaCount) {
        const auto mobility = CreateObject<ConstantPositionMobilityModel>();
        mobility->SetPosition(position);
        return links.AddRadio({mobility, {antennaCount}, 23, 5});
    };
    const std::array baseStations{addRadio({0, 0, 0}, 8), addRadio({900, 0, 0}, 8)};
    std::vector<Transmission> transmissions;
    for (const uint32_t user : {0, 1, 2})
    {
        const RadioId radio = addRadio({300.0 + 100 * user, 20.0 * user, 0}, 2);
        links.ConnectLink(baseStations.at(user / 2), radio, {});
        transmissions.push_back(
            {radio,
             {{{user < 2 ? 0 : 0.25, 0.5}, {{baseStations.at(user / 2), 0, 0.1 + user}}}},
             Direction::UPLINK});
    }
    RunFor(MicroSeconds(10));
    BandOccupancy band;
    band.BeginSlot(medium->GetFormat().rbgCount);
    ComplexMatrix channels;
    for (const Transmission& transmission : transmissions)
    {
        band.AddTransmission(transmission);
        const LinkTable::LinkGain& link = links.GetLinkGain(0, transmission.radio);
        const double snr = transmission.allocations[0].streams[0].power * link.pathGain /
                           links.GetRadioState(0).noisePower;
        AppendColumn(channels,
                     std::sqrt(snr) * GetChannelAt(links,
                                                   0,
                                                   transmission.radio,
                                                   link.isInterferenceOnly ? Direction::DOWNLINK
                                                                           : Direction::UPLINK,
                                                   0)
                                          .row(0)
                                          .transpose());
    }
    Random random;
    std::vector<LayerReception> receptions;
    UplinkReceiver(links, band, medium->GetRepeaters(), medium->GetFormat())
        .ReceiveTransmissions(band.GetTransmissions().first(2), 0, random, receptions);

    // Of the 14 RBGs, the interfering user overlaps three allocated RBGs not at all, one by half,
    // and three fully.
    ExpectEqual(receptions.size(), 6, "reception count");
    for (size_t k = 0; k < receptions.size(); ++k)
    {
        const size_t segmentIndex = k / 2;
        ComplexMatrix receivedChannels = channels;
        receivedChannels.col(2) *= std::sqrt(0.5 * static_cast<double>(segmentIndex));
        ExpectNear(receptions[k].share, (segmentIndex == 1 ? 1 : 3) / 14.0, 1e-9, "band fraction");
        ExpectNear(receptions[k].reception.terms.GetSinr() /
                       ComputeReferenceMmseSinr(receivedChannels, receptions[k].source),
                   1,
                   1e-5,
                   "SINR / reference SINR");
    }
}

FDD_TEST(SampleCovarianceLossMatchesReedMallettBrennan)
{
    // For a known channel, N antennas and M samples, the mean ratio of the SINR to the optimal SINR
    // is (M - N + 2) / (M + 1). At 60 dB above the impairment, the channel estimation error is
    // negligible.
    constexpr int TRIAL_COUNT = 4000;
    Random random(1);
    for (const auto& [antennaCount, sampleCount] :
         {std::pair{2, 12.0}, {4, 12.0}, {4, 48.0}, {6, 24.0}})
    {
        const ComplexMatrix impairment =
            ComputeOuterProduct(3 * GaussianMatrix(random, antennaCount, 2)) +
            ComplexMatrix::Identity(antennaCount, antennaCount);
        const ComplexMatrix desiredChannel = 1e3 * GaussianMatrix(random, antennaCount, 1);
        const double optimalSinr =
            ComputeAdjointProduct(desiredChannel,
                                  ComputeProduct(impairment.inverse(), desiredChannel))(0)
                .real();
        RunningMean sinrRatio;
        ComplexMatrix combiner;
        for (int trial = 0; trial < TRIAL_COUNT; ++trial)
        {
            // Each trial uses another lane.
            const size_t lane = trial % DOUBLE_LANE_COUNT;
            DoubleBatch channelBatch;
            DoubleBatch covarianceBatch;
            DoubleBatch combinerBatch;
            channelBatch.SetZero(1, antennaCount);
            covarianceBatch.SetZero(antennaCount, antennaCount);
            for (int i = 0; i < antennaCount; ++i)
            {
                WriteLane(channelBatch[0][i], lane, desiredChannel(i));
                for (int j = 0; j <= i; ++j)
                {
                    WriteLane(covarianceBatch[i][j], lane, impairment(i, j));
                }
            }
            LaneSeeds seeds{};
            seeds.at(lane) = random.Bits();
            ComputeUserMmseCombiners(channelBatch,
                                     covarianceBatch,
                                     DoubleLanes::Constant(sampleCount),
                                     seeds,
                                     combinerBatch);
            combiner = ComplexVector::NullaryExpr(antennaCount, [&](Index i) {
                return ReadLane(combinerBatch[0][i], lane);
            });
            sinrRatio.Add(
                std::norm(ComputeAdjointProduct(combiner, desiredChannel)(0)) /
                ComputeAdjointProduct(combiner, ComputeProduct(impairment, combiner))(0).real() /
                optimalSinr);
        }
        ExpectNear(sinrRatio.GetEstimate().mean,
                   (sampleCount - antennaCount + 2) / (sampleCount + 1),
                   TOLERANCE_SIGMAS * std::sqrt(sinrRatio.GetVariance() / TRIAL_COUNT),
                   "mean SINR / optimal SINR");
    }
}

FDD_TEST(ReceiverResultsAreIndependentOfThreadCount)
{
    std::array<std::vector<double>, 2> results;
    for (const uint32_t threadCount : {1, 2})
    {
        MultiCellScenario scenario = CreateThreeCellScenario(2);
        scenario.usersPerCell = 12;
        scenario.cell.SetMediumAttribute("ReferenceSymbols", UintegerValue(48));
        scenario.cell.SetMediumAttribute("Threads", UintegerValue(threadCount));
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const StreamRecord&>(devices.Get(0),
                                              "Sinr",
                                              [&](const StreamRecord& record) {
                                                  results.at(threadCount - 1)
                                                      .push_back(record.reception.terms.GetSinr() +
                                                                 record.reception.symbolErrors);
                                              });
        };
        scenario.RunAll();
    }
    ExpectTrue(!results[0].empty() && results[0] == results[1],
               "SINRs and symbol errors are equal for 1 and 2 threads");
}

FDD_TEST(EvmLimitsSinrAndPhaseDriftRotatesPilots)
{
    CellScenario scenario;
    scenario.groups = {{0, 10, 1}};
    scenario.snrDb = 70;
    scenario.speedKmh = 0;
    scenario.cell.SetFeedback("ns3::fddmimo::RvqFeedback");
    scenario.cell.SetBaseStationAttribute("Evm", DoubleValue(0.035));
    scenario.cell.SetBaseStationAttribute("PhaseDrift", DoubleValue(3));
    scenario.cell.SetUserAttribute("PhaseDrift", DoubleValue(4));
    scenario.traffic.loadMbps = 1;
    RunningMean squaredPhaseSteps;
    int pilotCount = 0;
    Complex previousRotation = 1;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const PilotRecord&>(devices.Get(0), "Pilots", [&](const PilotRecord& record) {
            const Complex phaseRotation =
                record.channels[0].row(0).normalized().dot(record.pilots[0].row(0).normalized());
            ExpectNear(std::abs(phaseRotation),
                       1,
                       1e-4,
                       "magnitude of the correlation between pilot and channel");
            squaredPhaseSteps.Add(std::pow(
                ToDegrees(std::arg(phaseRotation / std::exchange(previousRotation, phaseRotation))),
                2));
            ++pilotCount;
        });
        ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
            ExpectNear(record.reception.terms.GetSinr() * 0.035 * 0.035,
                       1,
                       1e-3,
                       "SINR times EVM^2");
        });
    };
    scenario.Run();
    ExpectNear(squaredPhaseSteps.GetEstimate().mean / (5 * (3 * 3 + 4 * 4)),
               1,
               TOLERANCE_SIGMAS * std::sqrt(2.0 / pilotCount),
               "phase variance over 5 ms / expected variance");
}

} // namespace

} // namespace ns3::fddmimo::test
