// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-cqi.h"
#include "ns3/fdd-layer-extractor.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-predictive-feedback.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-selectivity.h"
#include "ns3/fdd-split-feedback.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-layers");

/**
 * @return One stationary user with `antennaCount` antennas and the scheme `feedback`, in rich
 *     scattering.
 */
CellScenario
MakeSingleUserScenario(uint32_t antennaCount, const std::string& feedback)
{
    CellScenario scenario;
    scenario.groups = {{0, 60, 1}};
    scenario.speedKmh = 0;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
    scenario.cell.SetUserAttribute("Antennas", UintegerValue(antennaCount));
    scenario.cell.SetFeedback("ns3::fddmimo::" + feedback + "Feedback");
    scenario.cell.UseAntennaPorts();
    scenario.duration = MilliSeconds(200);
    return scenario;
}

FDD_TEST(SingleUserRateEqualsSumOverEigenmodes)
{
    for (const auto& [antennaCount, snrDb, maxRank] :
         {std::tuple{2U, 25, 4U}, {4, 25, 4}, {4, 25, 3}, {4, -20, 4}})
    {
        CellScenario scenario = MakeSingleUserScenario(antennaCount, "Perfect");
        scenario.snrDb = snrDb;
        scenario.cell.SetUserAttribute("TxPower", DoubleValue(50));
        scenario.cell.SetReportAttribute("MaxRank", UintegerValue(maxRank));
        scenario.cell.SetMediumAttribute("ReferenceSymbols", UintegerValue(0));
        RealVector eigenvalues;
        ScheduleAction(scenario, MilliSeconds(1), [&](const NetDeviceContainer& devices) {
            eigenvalues =
                ComputeEigenmodes(ComputeOuterProduct(
                                      GetBaseStation(devices)->GetMedium()->GetLinks().GetChannels(
                                          0,
                                          Direction::DOWNLINK)[0]))
                    .values;
        });
        const Metrics metrics = scenario.Run()->GetMetrics();
        const uint32_t rank = snrDb < 0 ? 1 : std::min(antennaCount, maxRank);
        ExpectEqual(metrics.rank.value_or(0), rank, "rank");
        ExpectNear(metrics.sumRate.mean / metrics.resourceUse,
                   (1 + eigenvalues.head(rank).array() * FromDb(snrDb) / rank).log2().sum(),
                   1e-4,
                   "rate per used resource element");
    }
}

FDD_TEST(SingleUserSchedulersAssignFullRank)
{
    for (const auto& [schedulerName, attribute] :
         {std::pair{"ProportionalFair", "Streams"}, {"RoundRobin", "UsersPerGroup"}})
    {
        CellScenario scenario = MakeSingleUserScenario(2, "Perfect");
        scenario.groups = {{0, 60, 12}};
        scenario.snrDb = 35;
        scenario.cell.SetUserAttribute("TxPower", DoubleValue(50));
        scenario.cell.SetScheduler(Concatenate("ns3::fddmimo::", schedulerName, "Scheduler"),
                                   attribute,
                                   UintegerValue(1));
        ExpectNear(scenario.Run()->GetMetrics().rank.value_or(0), 2, 1e-9, schedulerName);
    }
}

FDD_TEST(GoodputIncreasesWithLayersForEveryScheme)
{
    for (const char* feedback : {"Predictive", "Rvq", "TypeOne", "TypeTwo"})
    {
        for (const uint32_t antennaCount : {1, 2, 4})
        {
            CellScenario scenario = MakeSingleUserScenario(antennaCount, feedback);
            scenario.snrDb = 45;
            scenario.speedKmh = 3;
            const Metrics metrics = scenario.Run()->GetMetrics();
            // At 45 dB, each antenna receives one layer at the maximum MCS, with a BLER of at most
            // 0.1 and a CSI-RS overhead of at most 2%.
            ExpectWithin(metrics.goodputMbps.mean / (antennaCount * MAX_LAYER_GOODPUT_MBPS),
                         0.9 * 0.98,
                         1,
                         Concatenate(feedback, " on ", antennaCount, " antennas"));
        }
    }
}

FDD_TEST(LayersMatchEigenvectorsOfEachSubband)
{
    Random random(1);
    SubbandChannels frequencySamples;
    for (int subband = 0; subband < 3; ++subband)
    {
        const ComplexMatrix centre =
            RealVector::LinSpaced(4, 4, 1).asDiagonal() * GaussianMatrix(random, 4, 32);
        const ComplexMatrix slope = 0.4 * GaussianMatrix(random, 4, 32);
        frequencySamples.insert(frequencySamples.end(), {centre - slope, centre + slope});
    }
    SubbandChannels layerChannels;
    LayerExtractor(3, 2, LayerExtractor::EIGENVECTORS)
        .ExtractLayers(frequencySamples, layerChannels);
    for (size_t subband = 0; subband < 3; ++subband)
    {
        const Eigenmodes modes = ComputeEigenmodes(
            ComputeAdjointProduct(frequencySamples[2 * subband], frequencySamples[2 * subband]) +
            ComputeAdjointProduct(frequencySamples[2 * subband + 1],
                                  frequencySamples[2 * subband + 1]));
        for (const Index layer : {0, 1})
        {
            ExpectNear(std::norm(modes.vectors.col(layer).dot(
                           layerChannels[subband].row(layer).adjoint().normalized())),
                       1,
                       2e-3,
                       "squared cosine between the layer and the eigenvector");
        }
    }
}

FDD_TEST(SubbandPowerIsIndependentOfPathDelay)
{
    // At one phase cycle per subband, the arithmetic mean of its six frequency samples is zero.
    Random random(1);
    for (const double cyclesPerSubband : {0.0, 0.4, 1.0, 2.0, 2.7})
    {
        for (const auto& [layerCount, finderMode] : {std::pair{1U, LayerExtractor::SMOOTH},
                                                     {1U, LayerExtractor::WIDEBAND},
                                                     {1U, LayerExtractor::EIGENVECTORS},
                                                     {0U, LayerExtractor::EIGENVECTORS}})
        {
            const ComplexMatrix pathGains = GaussianMatrix(random, 1, 8);
            SubbandChannels frequencySamples;
            for (int sampleIndex = 0; sampleIndex < 18; ++sampleIndex)
            {
                frequencySamples.emplace_back(
                    pathGains * std::polar(1.0, -2 * PI * cyclesPerSubband * sampleIndex / 6));
            }
            LayerExtractor finder(3, layerCount, finderMode);
            finder.UpdateWeights(frequencySamples);
            SubbandChannels layerChannels;
            finder.ExtractLayers(frequencySamples, layerChannels);
            for (const ComplexMatrix& row : layerChannels)
            {
                ExpectNear(std::abs(row.row(0).dot(pathGains.row(0))) / pathGains.squaredNorm(),
                           1,
                           1e-5,
                           Concatenate("amplitude at  ",
                                       cyclesPerSubband,
                                       " cycles per subband, mode ",
                                       +finderMode));
            }
        }
    }
}

FDD_TEST(LayerCodecsStaySynchronisedWhenRankVaries)
{
    const auto scheme = CreateObjectWithAttributes<PredictiveFeedback>("Bits", UintegerValue(12));
    const FeedbackContext context{
        .statistics = std::make_shared<PortStatistics>(RealVector(RealVector::Ones(4))),
        .subbands = 2,
        .period = MilliSeconds(5)};
    const auto encoder = CreateSplitEncoder(*scheme, context, 3);
    const auto decoder = CreateSplitDecoder(*scheme, context, 3);
    Random random(2);
    const SubbandChannels pilots{GaussianMatrix(random, 3, 4), GaussianMatrix(random, 3, 4)};
    std::vector<ReportAck> acks;
    ReportStamp stamp{.noiseVariance = 1e-4, .doppler = 0.1};
    for (; stamp.sequence < 60;
         stamp.acknowledgedCount = ++stamp.sequence, stamp.time += context.period)
    {
        stamp.rank = stamp.sequence < 59 ? 1 + random.Below(3) : 3;
        const Report report = encoder->Encode({pilots, stamp, acks}).value_or(Report());
        ExpectEqual(report.bits.GetSize() + QUALITY_BITS, stamp.rank * 2 * 16, "bits");
        const bool isLost = stamp.sequence % 7 == 0;
        isLost ? decoder->Miss(stamp) : decoder->Decode(report, stamp);
        acks = {{stamp.sequence, isLost ? std::nullopt : std::optional(report)}};
    }
    ExpectWithin((decoder->GetEstimate(stamp.time).channels[1] - pilots[1]).squaredNorm() /
                     pilots[1].squaredNorm(),
                 0,
                 0.01,
                 "NMSE of a static channel");
}

FDD_TEST(CqiIncludesInterferenceThatReceiverCannotReject)
{
    // The interferer arrives from the desired direction in subband 0, and from an orthogonal
    // direction in subband 1.
    CqiMeter meter(2, 2, 0);
    for (int report = 0; report < 100; ++report)
    {
        meter.AddInterferenceMeasurement(
            {Eigen::Vector2cd(9, 0).asDiagonal(), Eigen::Vector2cd(0, 9).asDiagonal()});
    }
    const ComplexMatrix channel = Eigen::Vector2cd(1, 0).asDiagonal();
    std::vector<double> cqi;
    meter.EstimateSpectralEfficiency(SubbandChannels{channel, channel},
                                     100,
                                     {channel, channel},
                                     1,
                                     cqi);
    ExpectNear(cqi[0], 10, 1e-6, "CQI with a collinear interferer");
    ExpectNear(cqi[1], 100, 1e-6, "CQI with an orthogonal interferer");
    ExpectEqual(QuantiseCqi(cqi), 6 + 2 * 2, "bits");
    ExpectNear(ToDb(cqi[1] / cqi[0]), 6, 1e-9, "maximum subband CQI difference in a report, in dB");
}

FDD_TEST(SelectivityEstimateIsIndependentOfSoundingNoise)
{
    // A correlation of 0.8 between adjacent frequency samples gives x = sqrt(1 / 0.8^2 - 1) = 0.75.
    Random random(3);
    for (const double noiseVariance : {0.0, 1.0})
    {
        SelectivityEstimator estimator;
        for (int sounding = 0; sounding < 40; ++sounding)
        {
            ComplexMatrix soundingSamples = GaussianMatrix(random, 14, 512);
            for (Index row = 1; row < soundingSamples.rows(); ++row)
            {
                soundingSamples.row(row) =
                    0.8 * soundingSamples.row(row - 1) + 0.6 * soundingSamples.row(row);
            }
            AddGaussian(random, noiseVariance, soundingSamples);
            estimator.AddSounding(soundingSamples, noiseVariance);
        }
        ExpectNear(estimator.GetResidualFraction(2),
                   1 - std::atan(0.75) / 0.75,
                   0.01,
                   "fraction of the power that is not captured");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
