// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-chain-training.h"
#include "ns3/fdd-exponential-fading.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-line-packing.h"
#include "ns3/fdd-neural-feedback.h"
#include "ns3/fdd-relay-ser.h"
#include "ns3/fdd-units.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <boost/math/quadrature/exp_sinh.hpp>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-relay-ser");

/// Weight file of format version 1, trained for 4 antennas and the correlation |t| = 0.9.
constexpr const char* RELEASED_WEIGHT_FILE = "reference/feedback-4-0.9.safetensors";

Ptr<FeedbackScheme>
CreateScheme(const std::string& schemeName, uint32_t bitCount = 6)
{
    const auto scheme =
        ObjectFactory("ns3::fddmimo::" + schemeName + "Feedback").Create<FeedbackScheme>();
    scheme->SetAttributeFailSafe("Bits", UintegerValue(bitCount));
    return scheme;
}

RelayLinkModel
CreateLinkModel(uint32_t antennaCount, double correlation, double snrDb)
{
    return {.antennas = {antennaCount, antennaCount, antennaCount},
            .correlation = correlation,
            .snr = FromDb(snrDb)};
}

FeedbackContext
CreateContext(uint32_t antennaCount, double correlation, double snrDb)
{
    return HopSetup{antennaCount, antennaCount}.MakeContext(
        ExponentialCovariance(antennaCount, correlation),
        FromDb(-snrDb),
        false);
}

double
MeasureGainDb(const std::vector<HopNetworks>& hops, const RelayLinkModel& link)
{
    const auto scheme = StaticCast<NeuralFeedback>(CreateScheme("Neural", hops[0].shape.bits));
    scheme->SetNetworks(ToWeightFile(hops, ""));
    return ToDb(SimulateRelay(link, *scheme, {20000, 1}).gain);
}

FDD_TEST(SimulatedSerMatchesReferenceAndClosedForm)
{
    const std::vector<ReferenceRow> rows = ReadReference("relay-ser.csv");
    for (size_t rowIndex = 0; rowIndex < rows.size(); rowIndex += 3)
    {
        const ReferenceRow& row = rows[rowIndex];
        const RelayLinkModel link = CreateLinkModel(row.GetNumber("antennas"),
                                                    row.GetNumber("correlation"),
                                                    row.GetNumber("snr_db"));
        for (const auto& [column, schemeName] : {std::pair{"grassmannian", "Grassmannian"},
                                                 {"lloyd", "Lloyd"},
                                                 {"lloyd", "Neural"},
                                                 {"unquantized", "Unquantised"},
                                                 {"perfect", "Perfect"}})
        {
            if (std::string(column) == "grassmannian" && row.GetNumber("correlation") > 0)
            {
                continue;
            }
            constexpr uint64_t REALISATION_COUNT = 16000;
            constexpr uint32_t SYMBOL_COUNT = 64;
            const RelaySer result = SimulateRelay(link,
                                                  *CreateScheme(schemeName),
                                                  {REALISATION_COUNT, SYMBOL_COUNT, rowIndex, 0});
            const double expectedSer = row.GetNumber(column);
            const std::string description = Concatenate(schemeName, " in row ", rowIndex);
            ExpectNear(result.ser.mean,
                       expectedSer,
                       0.03 * expectedSer + TOLERANCE_SIGMAS * result.ser.halfWidth / 2,
                       description);
            ExpectNear(result.ser.mean,
                       result.theory.value_or(-1),
                       TOLERANCE_SIGMAS *
                           std::sqrt(result.ser.mean / (REALISATION_COUNT * SYMBOL_COUNT)),
                       description + ", closed form");
        }
    }
}

FDD_TEST(SingleAntennaSerMatchesRayleighIntegrals)
{
    constexpr double SNR = 10;
    const Constellation qpsk(Modulation::QPSK);
    const auto averageOverFading = [](const std::function<double(double)>& function) {
        return boost::math::quadrature::exp_sinh<double>().integrate(
            [&](double x) { return x < 50 ? std::exp(-x) * function(SNR * x) : 0; },
            1e-4);
    };
    const auto computeTwoHopSer = [&](const std::function<double(double, double)>& computeSinr) {
        return averageOverFading([&](double a) {
            return averageOverFading(
                [&](double b) { return qpsk.ComputeSymbolErrorRate(computeSinr(a, b)); });
        });
    };
    const auto checkSer =
        [&](RelayMode mode, RelayGain gain, double expectedSer, const char* description) {
            const Estimate ser =
                SimulateRelay({.antennas = {1, 1, 1}, .snr = SNR, .mode = mode, .gain = gain},
                              *CreateScheme("Perfect"),
                              {60000, 8})
                    .ser;
            ExpectNear(ser.mean,
                       expectedSer,
                       0.005 * expectedSer + TOLERANCE_SIGMAS * ser.halfWidth / 2,
                       description);
        };
    checkSer(RelayMode::AMPLIFY,
             RelayGain::VARIABLE,
             computeTwoHopSer([](double a, double b) { return a * b / (a + b + 1); }),
             "variable gain");
    checkSer(RelayMode::AMPLIFY,
             RelayGain::FIXED,
             computeTwoHopSer([](double a, double b) { return a * b / (b + SNR + 1); }),
             "fixed gain");
    checkSer(RelayMode::DIRECT,
             RelayGain::VARIABLE,
             averageOverFading([&](double a) { return qpsk.ComputeSymbolErrorRate(a); }),
             "no relay");

    // Each of the two bits of a symbol is received correctly if both hops or neither hop inverts
    // it.
    const auto computeBitErrorRate = [](double snr) { return std::erfc(std::sqrt(snr / 2)) / 2; };
    const double correctProbability = averageOverFading([&](double a) {
        return averageOverFading([&](double b) {
            return std::pow((1 - computeBitErrorRate(a)) * (1 - computeBitErrorRate(b)) +
                                computeBitErrorRate(a) * computeBitErrorRate(b),
                            2);
        });
    });
    checkSer(RelayMode::DECODE, RelayGain::VARIABLE, 1 - correctProbability, "decode and forward");
}

FDD_TEST(RelaySerIsIndependentOfThreadCount)
{
    const auto simulateSer = [](uint32_t threadCount) {
        return SimulateRelay({}, *CreateScheme("Rvq"), {5000, 10, 1, threadCount}).ser.mean;
    };
    ExpectEqual(simulateSer(3), simulateSer(1), "SER");
}

FDD_TEST(LinePackingCoherenceIsWithinOnePercentOfBestKnown)
{
    std::vector<std::array<double, 3>> packings{{2, 64, 0.9742}, {3, 64, 0.8241}, {8, 64, 0.368}};
    for (const ReferenceRow& row : ReadReference("grassmannian-coherence.csv"))
    {
        packings.push_back({row.GetNumber("dimension"),
                            row.GetNumber("codewords"),
                            row.GetNumber("best_known_coherence")});
    }
    for (const auto& [dimension, codewordCount, bestKnownCoherence] : packings)
    {
        const ComplexMatrix codebook = PackLines(dimension, codewordCount).colwise().normalized();
        const ComplexMatrix overlaps = ComputeAdjointProduct(codebook, codebook) -
                                       ComplexMatrix::Identity(codebook.cols(), codebook.cols());
        ExpectWithin(overlaps.cwiseAbs().maxCoeff() / bestKnownCoherence,
                     0.9,
                     1.01,
                     Concatenate(codewordCount, " lines in ", dimension, " dimensions"));
    }
}

FDD_TEST(BuiltInNetworkMatchesLloydGain)
{
    for (const uint32_t antennaCount : {2, 3, 4, 8})
    {
        for (const double correlation : {0.0, 0.3, 0.6, 0.9})
        {
            const RelayLinkModel link =
                CreateLinkModel(antennaCount, correlation, 14 - 5.5 * std::log2(antennaCount));
            ExpectNear(ToDb(SimulateRelay(link, *CreateScheme("Neural"), {20000, 1}).gain),
                       ToDb(SimulateRelay(link, *CreateScheme("Lloyd"), {20000, 1}).gain),
                       0.06,
                       Concatenate(antennaCount, " antennas at correlation ", correlation));
        }
    }
}

FDD_TEST(ReleasedWeightsWarnOnceOutsideTrainingConditions)
{
    SetDataDir(NS_TEST_SOURCEDIR);
    const Ptr<FeedbackScheme> scheme = CreateScheme("Neural");
    scheme->SetAttribute("Weights", StringValue(CreateDataDirFilename(RELEASED_WEIGHT_FILE)));
    int warningCount = 0;
    scheme->TraceConnectWithoutContext(
        "Warning",
        Callback<void, const std::string&>(
            [&](const std::string& /*warning*/) { ++warningCount; }));
    const RelayLinkModel link = CreateLinkModel(4, 0.9, 3);
    ExpectNear(ToDb(SimulateRelay(link, *scheme, {20000, 1}).gain),
               ToDb(SimulateRelay(link, *CreateScheme("Lloyd"), {20000, 1}).gain),
               0.06,
               "beamforming gain in dB");
    ExpectEqual(warningCount, 0, "warning count at the training correlation");
    for (const double correlation : {0.3, 0.5})
    {
        scheme->CreateEncoder(CreateContext(4, correlation, 3));
    }
    ExpectEqual(warningCount, 1, "warning count at other correlations");
}

FDD_TEST(RetrainingConvergesInQuarterOfIterations)
{
    SetDataDir(NS_TEST_SOURCEDIR);
    const std::vector<HopNetworks> originalNetworks =
        ReadHops(WeightFile::Load(CreateDataDirFilename(RELEASED_WEIGHT_FILE)));
    const RelayLinkModel link = CreateLinkModel(4, 0.3, 3);
    const double lloydGainDb = ToDb(SimulateRelay(link, *CreateScheme("Lloyd"), {20000, 1}).gain);
    const HopNetworks retrainedNetworks = TrainHop(CreateContext(4, 0.3, 3),
                                                   {.iterations = DEFAULT_FEEDBACK_ITERATIONS / 4},
                                                   originalNetworks.data());
    ExpectWithin(MeasureGainDb(originalNetworks, link) - lloydGainDb,
                 -3,
                 -0.1,
                 "gain relative to Lloyd before retraining, in dB");
    ExpectWithin(MeasureGainDb({retrainedNetworks}, link) - lloydGainDb,
                 -0.05,
                 0.05,
                 "gain relative to Lloyd after retraining, in dB");
}

FDD_TEST(ChainedNetworksTrainWithDownstreamBits)
{
    const FeedbackContext context = CreateContext(2, 0, 10);
    const std::vector<HopNetworks> hops =
        TrainPaperFeedback(std::array{context, context},
                           {.bits = 3, .snrDb = {10, 10}, .iterations = 500, .batchSize = 256});
    ExpectTrue(hops.at(0).isChained && !hops.at(1).isChained,
               "only the first hop's network has the downstream bits as input");
    // The mean gain is 2 without CSI and 3.5 with the optimal beam.
    ExpectWithin(FromDb(MeasureGainDb(hops, CreateLinkModel(2, 0, 10))),
                 2.8,
                 3.5,
                 "beamforming gain");
}

FDD_TEST(RelaySimulationRejectsMismatchedWeightsAndInvalidLinks)
{
    SetDataDir(NS_TEST_SOURCEDIR);
    const auto expectRejection =
        [this](const std::string& expectedMessage, uint32_t bitCount, const RelayLinkModel& link) {
            const auto scheme = StaticCast<NeuralFeedback>(CreateScheme("Neural", bitCount));
            scheme->SetNetworks(WeightFile::Load(CreateDataDirFilename(RELEASED_WEIGHT_FILE)));
            ExpectThrow(expectedMessage, [&] { SimulateRelay(link, *scheme, {100, 1}); });
        };
    expectRejection("feedback-4-0.9.safetensors': it has networks for 4 transmit antennas",
                    6,
                    CreateLinkModel(3, 0.6, 0));
    expectRejection("the link has 4 transmit antennas, 2 receive antennas",
                    6,
                    {.antennas = {4, 2, 4}});
    expectRejection("2 pilots and 6 bits", 6, {.pilots = 2});
    expectRejection("4 pilots and 5 bits", 5, {});
    expectRejection("|t| is 1.1", 6, CreateLinkModel(4, 1.1, 0));
    expectRejection("antennas is 0", 6, CreateLinkModel(0, 0, 0));
    ExpectThrow("purpose is dimensions-paper",
                [] { ReadHops(WeightFile::Load("", "dimensions-paper.safetensors")); });
}

} // namespace

} // namespace ns3::fddmimo::test
