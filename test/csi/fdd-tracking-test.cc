// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-test.h"

#include "ns3/boolean.h"
#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/double.h"
#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-mode-basis.h"
#include "ns3/fdd-predictive-feedback.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

#include <deque>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-tracking");

CellScenario
CreateDroppedUserScenario(uint32_t userCount, double speedKmh = 3)
{
    CellScenario scenario;
    scenario.droppedUsers = userCount;
    scenario.snrDb.reset();
    scenario.speedKmh = speedKmh;
    scenario.warmUp = MilliSeconds(500);
    scenario.duration = MilliSeconds(500);
    return scenario;
}

double
MeasureGoodput(const CellScenario& scenario)
{
    return scenario.Run()->GetMetrics().goodputMbps.mean;
}

/**
 * @return Eigenmodes in a random unitary basis, whose eigenvalues decay geometrically by
 *     `decayFactor` and have a mean of 1.
 */
Eigenmodes
DrawModes(Random& random, Index size, double decayFactor)
{
    const RealVector values =
        RealVector::NullaryExpr(size, [&](Index n) { return std::pow(decayFactor, n); });
    return {values / values.mean(), ComputeUnitaryFactor(GaussianMatrix(random, size, size))};
}

FeedbackContext
DrawContext(Random& random, Index portCount, uint32_t subbandCount)
{
    return {.statistics = std::make_shared<PortStatistics>(DrawModes(random, portCount, 0.7)),
            .subbands = subbandCount,
            .period = MilliSeconds(5),
            .delayModes = std::make_shared<Eigenmodes>(DrawModes(random, subbandCount, 0.6))};
}

FDD_TEST(BasisMappingPreservesChannelForCompleteBases)
{
    Random random(1);
    const ModeBasis oldBasis(DrawContext(random, 4, 3), 100);
    const ModeBasis newBasis(DrawContext(random, 4, 3), 100);
    const ComplexMatrix portTransform = ComputeUnitaryFactor(GaussianMatrix(random, 4, 4));
    const ComplexMatrix coefficients = GaussianMatrix(random, 12, 1);
    SubbandChannels originalChannels;
    SubbandChannels mappedChannels;
    oldBasis.SynthesiseChannels(coefficients, originalChannels);
    newBasis.SynthesiseChannels(
        ComputeProduct(newBasis.ComputeMapFrom(oldBasis, portTransform).weights, coefficients),
        mappedChannels);
    for (size_t k = 0; k < 3; ++k)
    {
        ExpectNear(
            (mappedChannels[k] - ComputeProduct(originalChannels[k], portTransform.adjoint()))
                .norm(),
            0,
            1e-12,
            "error of the mapped channel");
    }
}

FDD_TEST(PredictiveCodecStaysSynchronisedAfterBasisUpdatesAndLosses)
{
    // The estimate of a static channel converges to any accuracy, but only if the encoder's copy of
    // the decoder state is correct.
    Random random(2);
    FeedbackContext context = DrawContext(random, 6, 4);
    const auto scheme = CreateObject<PredictiveFeedback>();
    const auto encoder = scheme->CreateEncoder(context);
    const auto decoder = scheme->CreateDecoder(context);
    SubbandChannels channel;
    ModeBasis(context, 100).SynthesiseChannels(GaussianMatrix(random, 24, 1), channel);
    std::deque<ReportAck> inFlightAcks;
    double maxNmse = 0;
    for (uint32_t n = 0; n < 200; ++n)
    {
        if (n % 20 == 19)
        {
            // The same channel is expressed in a new port basis, and the eigenmodes rotate by about
            // 0.1 rad.
            const ComplexMatrix portTransform = ComputeUnitaryFactor(GaussianMatrix(random, 6, 6));
            Eigenmodes modes = context.statistics->GetModes();
            modes.vectors = ComputeProduct(
                portTransform,
                ComputeUnitaryFactor(modes.vectors + 0.04 * GaussianMatrix(random, 6, 6)));
            context.statistics = std::make_shared<PortStatistics>(modes);
            encoder->Follow(context, portTransform);
            decoder->Follow(context, portTransform);
            for (ComplexMatrix& subband : channel)
            {
                subband = ComputeProduct(subband, portTransform.adjoint());
            }
        }
        std::vector<ReportAck> acks;
        for (; inFlightAcks.size() > 2; inFlightAcks.pop_front())
        {
            acks.push_back(inFlightAcks.front());
        }
        const ReportStamp stamp{n,
                                n * context.period,
                                0,
                                n - static_cast<uint32_t>(inFlightAcks.size()),
                                0.1};
        const Report report = encoder->Encode({channel, stamp, acks}).value();
        ExpectEqual(report.bits.GetSize() + QUALITY_BITS, 4 * 14, "report size in bits");
        const bool isLost = random.Uniform() < 0.3;
        isLost ? decoder->Miss(stamp) : decoder->Decode(report, stamp);
        inFlightAcks.push_back({n, isLost ? std::nullopt : std::optional(report)});
        maxNmse =
            n < 60 ? 0
                   : std::max(
                         maxNmse,
                         MeasureAccuracy(decoder->GetEstimate(stamp.time).channels, channel).nmse);
    }
    ExpectWithin(ToDb(maxNmse), -100, -25, "maximum NMSE in dB");
}

FDD_TEST(GoodputIsStableAtPedestrianSpeed)
{
    // At 6 km/h, these users cross several beams in 8 s.
    CellScenario scenario = CreateDroppedUserScenario(8, 6);
    scenario.duration = Seconds(8);
    scenario.interval = Seconds(1);
    const auto stats = scenario.Run();
    const double meanGoodput = stats->GetMetrics().goodputMbps.mean;
    for (uint32_t intervalIndex = 0; intervalIndex < 8; ++intervalIndex)
    {
        ExpectNear(stats->GetMetrics({.interval = intervalIndex}).goodputMbps.mean / meanGoodput,
                   1,
                   0.08,
                   "goodput in a 1 s interval / mean goodput");
    }
}

FDD_TEST(GoodputDoesNotDecreaseWithBaseStationAntennaCount)
{
    CellScenario scenario = CreateDroppedUserScenario(15);
    const double baselineGoodput = MeasureGoodput(scenario);
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(256));
    ExpectWithin(MeasureGoodput(scenario) / baselineGoodput,
                 0.96,
                 1.2,
                 "goodput with 256 antennas / goodput with 64");
}

FDD_TEST(StatisticsOf200UsersAreAcquiredDuringWarmUp)
{
    CellScenario scenario = CreateDroppedUserScenario(200);
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(96));
    scenario.cell.SetMediumAttribute("Bandwidth", DoubleValue(5e6));
    scenario.traffic.loadMbps = 0;
    scenario.duration = MilliSeconds(20);
    const auto stats = scenario.Run();
    for (uint32_t user = 0; user < 200; ++user)
    {
        ExpectTrue(stats->GetMetrics({.user = user}).feedbackBps > 0,
                   Concatenate("user ", user, " sends CSI reports"));
    }
}

FDD_TEST(AttachAndDetachPreserveCellGoodput)
{
    CellScenario scenario = CreateDroppedUserScenario(30);
    const double baselineGoodput = MeasureGoodput(scenario);
    for (int changeIndex = 0; changeIndex < 10; ++changeIndex)
    {
        ScheduleAction(scenario,
                       MilliSeconds(500 + 50 * changeIndex),
                       [changeIndex](const NetDeviceContainer& devices) {
                           devices.Get(1 + changeIndex / 2)
                               ->SetAttribute("Attached", BooleanValue(changeIndex % 2 == 1));
                       });
    }
    ExpectWithin(MeasureGoodput(scenario) / baselineGoodput,
                 0.95,
                 1.05,
                 "goodput with 10 attachment changes / baseline goodput");
}

FDD_TEST(PredictiveFeedbackMatchesNoFeedbackWhenCsiIsUnusable)
{
    for (const auto& [speedKmh, bitErrorRate] :
         {std::pair{60.0, 0.0}, {120, 0}, {3, 0.1}, {3, 0.5}})
    {
        CellScenario scenario = CreateDroppedUserScenario(15, speedKmh);
        scenario.duration = Seconds(1);
        scenario.cell.SetReportAttribute("BitErrorRate", DoubleValue(bitErrorRate));
        // When both schemes use statistical beams, the goodput ratio of one drop has a standard
        // deviation of 2.5%. At 3 km/h, a run averages over fewer fades, and it is 6.5%.
        const double standardDeviation = speedKmh > 3 ? 0.025 : 0.065;
        constexpr uint32_t RUN_COUNT = 6;
        const auto sumGoodput = [&] {
            double sum = 0;
            for (uint32_t run = 0; run < RUN_COUNT; ++run)
            {
                sum += scenario.Run(run)->GetMetrics().goodputMbps.mean;
            }
            return sum;
        };
        const double predictiveGoodput = sumGoodput();
        scenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
        ExpectAtLeast(predictiveGoodput / sumGoodput(),
                      1 - 3 * standardDeviation / std::sqrt(RUN_COUNT),
                      Concatenate(speedKmh, " km/h and bit error rate ", bitErrorRate));
    }
}

FDD_TEST(GoodputRecoversWithin500MsAfterUsersStop)
{
    CellScenario scenario;
    scenario.speedKmh = 30;
    scenario.warmUp = MilliSeconds(1500);
    scenario.duration = Seconds(1);
    scenario.interval = MilliSeconds(100);
    ScheduleAction(scenario, Seconds(1), [](const NetDeviceContainer& devices) {
        for (uint32_t user = 1; user < devices.GetN(); ++user)
        {
            devices.Get(user)->GetNode()->GetObject<ConstantVelocityMobilityModel>()->SetVelocity(
                {});
        }
    });
    const double goodputAfterStop = scenario.Run()->GetMetrics({.interval = 0}).goodputMbps.mean;
    CellScenario stationaryScenario;
    stationaryScenario.speedKmh = 0;
    stationaryScenario.warmUp = Seconds(1);
    stationaryScenario.duration = MilliSeconds(200);
    ExpectWithin(goodputAfterStop / MeasureGoodput(stationaryScenario),
                 0.9,
                 1.1,
                 "goodput after stopping / goodput of stationary users");
}

} // namespace

} // namespace ns3::fddmimo::test
