// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-channel-samples.h"
#include "ns3/fdd-designed-codebooks.h"
#include "ns3/fdd-hop-training.h"
#include "ns3/fdd-neural-feedback.h"
#include "ns3/fdd-predictive-feedback.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-split-feedback.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-subbands");

FDD_TEST(FeedbackEncodesEachSubbandSeparately)
{
    const auto scheme = CreateObjectWithAttributes<PredictiveFeedback>("Bits", UintegerValue(61));
    FeedbackContext context{.statistics =
                                std::make_shared<PortStatistics>(RealVector(RealVector::Ones(4))),
                            .subbands = 3};
    Random random(2);
    const SubbandChannels pilots{GaussianMatrix(random, 1, 4),
                                 GaussianMatrix(random, 1, 4),
                                 GaussianMatrix(random, 1, 4)};
    const Report report = CreateSplitEncoder(*scheme, context)->Encode({pilots}).value_or(Report());
    ExpectEqual(report.bits.GetSize() + QUALITY_BITS, 3 * 65, "report size in bits");
    const auto decoder = CreateSplitDecoder(*scheme, context);
    decoder->Decode(report, {});
    for (size_t k = 0; k < 3; ++k)
    {
        ExpectWithin((decoder->GetEstimate({}).channels[k] - pilots[k]).norm(),
                     0,
                     0.2,
                     "channel estimation error");
    }
}

FDD_TEST(SampleTrainingOutperformsCovarianceTraining)
{
    // Each channel has one of 16 directions, so a 4-bit index identifies it exactly.
    Random random(3);
    const ComplexMatrix directions = GaussianMatrix(random, 16, 4).rowwise().normalized() * 2;
    const auto samples = std::make_shared<ChannelSamples>();
    for (int i = 0; i < 1600; ++i)
    {
        samples->emplace_back(directions.row(i % 16) * std::polar(1.0, 2 * PI * random.Uniform()));
    }
    FeedbackContext context{.statistics = std::make_shared<PortStatistics>(
                                ComputeEigenmodes(SampleCovariance(*samples))),
                            .noiseVariance = 1e-3};
    const auto measureSgcs = [&](FeedbackScheme& scheme) {
        const auto encoder = scheme.CreateEncoder(context);
        const auto decoder = scheme.CreateDecoder(context);
        double sum = 0;
        for (const auto& direction : directions.rowwise())
        {
            decoder->Decode(
                encoder->Encode({{direction}, {.noiseVariance = 1e-3}}).value_or(Report()),
                {});
            sum +=
                std::norm(decoder->GetEstimate({}).channels[0].row(0).normalized().dot(direction)) /
                4 / 16;
        }
        return sum;
    };
    const std::string path = CreateTempDirFilename("channels.npy");
    SaveSamples(path, *samples);
    ExpectWithin(measureSgcs(*CreateObjectWithAttributes<LloydFeedback>("Bits", UintegerValue(4))),
                 0.5,
                 0.82,
                 "SGCS of Lloyd trained on the covariance");
    ExpectWithin(measureSgcs(*CreateObjectWithAttributes<LloydFeedback>("Bits",
                                                                        UintegerValue(4),
                                                                        "Samples",
                                                                        StringValue(path))),
                 0.88,
                 1.001,
                 "SGCS of Lloyd trained on the samples");

    context.samples = samples;
    const auto neuralScheme = CreateObjectWithAttributes<NeuralFeedback>("Bits", UintegerValue(4));
    neuralScheme->SetNetworks(ToWeightFile(
        std::vector{TrainHop(context, {.bits = 4, .snrDb = {30, 30}, .iterations = 400})},
        ""));
    ExpectWithin(measureSgcs(*neuralScheme),
                 0.88,
                 1.001,
                 "SGCS of a network trained on the samples");
}

FDD_TEST(CellSchedulesAllUsersWithSubbandFeedback)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(32));
    scenario.droppedUsers = 6;
    scenario.snrDb = 15;
    scenario.duration = MilliSeconds(500);
    const Ptr<StatsCollector> stats = scenario.Run();
    const Metrics metrics = stats->GetMetrics();
    ExpectEqual(metrics.outage, 0, "outage (users that received no data)");
    // A user also sends 6 bits when its noise level changes by 2 dB, which occurs at most once in
    // this run.
    const double periodicFeedbackBps = 27 * (10 + 4) / 5e-3;
    ExpectWithin(metrics.feedbackBps,
                 periodicFeedbackBps - 1e-6,
                 periodicFeedbackBps + 6 / 0.5,
                 "feedback rate in bit/s");
    ExpectNear(metrics.firstFailures.value_or(0),
               0.1,
               ComputeBlerTolerance(stats->GetRecord()),
               "BLER of initial transmissions");
    ExpectWithin(metrics.goodputMbps.mean / (15.264 * metrics.sumRate.mean),
                 0.5,
                 1,
                 "goodput / capacity");
    scenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
    ExpectAtLeast(metrics.goodputMbps.mean / scenario.Run()->GetMetrics().goodputMbps.mean,
                  1.5,
                  "goodput / goodput with statistical beams");
}

} // namespace

} // namespace ns3::fddmimo::test
