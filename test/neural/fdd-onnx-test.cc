// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-test.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-channel-export.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-onnx-feedback.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

#include <filesystem>

namespace ns3::fddmimo::test
{

namespace
{

#ifdef FDD_MIMO_HAS_ONNX

Suite g_suite("fdd-mimo-onnx");

// The functions below build minimal ONNX models in the Protocol Buffers wire format, with the field
// numbers of onnx.proto.

std::string
EncodeVarint(uint64_t value)
{
    return value < 128 ? std::string(1, static_cast<char>(value))
                       : static_cast<char>(value | 128) + EncodeVarint(value >> 7);
}

std::string
EncodeField(uint64_t fieldNumber, uint64_t value)
{
    return EncodeVarint(fieldNumber << 3) + EncodeVarint(value);
}

std::string
EncodeField(uint64_t fieldNumber, const std::string& bytes)
{
    return EncodeVarint(fieldNumber << 3 | 2) + EncodeVarint(bytes.size()) + bytes;
}

/// An ONNX operator with its inputs and its output. Each tensor name is one letter.
struct Operation
{
    std::string type;
    std::string inputs;
    char output;
};

/// @return A serialised float model whose inputs all have `shape`. A size of 0 is a dynamic axis.
std::string
MakeGraph(const std::string& inputs,
          const std::vector<Operation>& operations,
          const std::string& outputs,
          const std::vector<uint64_t>& shape)
{
    std::string axes;
    for (const uint64_t size : shape)
    {
        axes += EncodeField(1, size > 0 ? EncodeField(1, size) : EncodeField(2, "batch"));
    }
    std::string graph = EncodeField(2, "tiny");
    for (const auto& [type, operands, result] : operations)
    {
        std::string node = EncodeField(2, std::string{result}) + EncodeField(4, type);
        for (const char name : operands)
        {
            node += EncodeField(1, std::string{name});
        }
        graph += EncodeField(1, node);
    }
    for (const char name : inputs)
    {
        graph += EncodeField(
            11,
            EncodeField(1, std::string{name}) +
                EncodeField(2, EncodeField(1, EncodeField(1, 1) + EncodeField(2, axes))));
    }
    for (const char name : outputs)
    {
        graph += EncodeField(12,
                             EncodeField(1, std::string{name}) +
                                 EncodeField(2, EncodeField(1, EncodeField(1, 1))));
    }
    return EncodeField(1, 8) + EncodeField(8, EncodeField(2, 17)) + EncodeField(7, graph);
}

/// @return A serialised model with the single operator `operation`.
std::string
MakeModel(const std::string& operation, const std::vector<uint64_t>& shape)
{
    return MakeGraph("x", {{operation, "x", 'y'}}, "y", shape);
}

/// @return A serialised metadata entry, to be appended to a model.
std::string
EncodeMetadata(const std::string& key, const std::string& value)
{
    return EncodeField(14, EncodeField(1, key) + EncodeField(2, value));
}

/// Write the models `encoder` and `decoder` to `directory`. @return `directory`.
std::string
WriteModelPair(const std::string& directory, const std::string& encoder, const std::string& decoder)
{
    std::filesystem::create_directories(directory);
    WriteFile(directory + "/encoder.onnx", {encoder});
    WriteFile(directory + "/decoder.onnx", {decoder});
    return directory;
}

/**
 * @return The output of a Tanh encoder and a Sinh decoder for `input`, with 2 bits per latent entry
 *     (levels -1, -1/3, 1/3 and 1).
 */
ComplexMatrix
ComputeExpectedOutput(const ComplexMatrix& input)
{
    const auto transformEntry = [](double x) {
        return std::sinh(std::copysign(std::abs(std::tanh(x)) > 2.0 / 3 ? 1 : 1.0 / 3, x));
    };
    return input.unaryExpr(
        [&](Complex x) { return Complex(transformEntry(x.real()), transformEntry(x.imag())); });
}

CellScenario
MakeScenario()
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(3));
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
    scenario.cell.SetReportAttribute("Delay", TimeValue(Time()));
    // An export contains every report, so the uplink must not lose a report in a fade.
    scenario.cell.SetUserAttribute("TxPower", DoubleValue(50));
    scenario.cell.SetMediumAttribute("UplinkP0", DoubleValue(-40));
    scenario.droppedUsers = 4;
    scenario.snrDb = 0;
    scenario.speedKmh = 30;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(100);
    return scenario;
}

FDD_TEST(OnnxFeedbackTransmitsOnlyQuantisedLatent)
{
    const std::string directory = WriteModelPair(CreateTempDirFilename("a model"),
                                                 MakeModel("Tanh", {0, 2, 8, 3}),
                                                 MakeModel("Sinh", {1, 2, 8, 3}));
    const auto scheme = CreateObjectWithAttributes<OnnxFeedback>("Weights",
                                                                 StringValue(directory),
                                                                 "Bits",
                                                                 UintegerValue(100));
    Random random(1);
    const ComplexMatrix channel = GaussianMatrix(random, 8, 3) * 1e-3;
    const BitVector bits = scheme->GetCodec({4, 1, 2}, 3)->Encode(channel);
    ExpectEqual(bits.GetSize(), 2 * 48, "bits");
    ExpectNear((scheme->GetCodec({4, 1, 2}, 3)->Decode(bits) -
                ComputeExpectedOutput(channel * std::sqrt(24) / channel.norm()))
                   .norm(),
               0,
               1e-5,
               "error of the decoded channel");
}

FDD_TEST(OnnxMetadataSetsInputFormatAndLatentSizes)
{
    const std::string identityModel = MakeModel("Identity", {1, 2, 8, 3});
    const std::string directory =
        WriteModelPair(CreateTempDirFilename("sized"),
                       identityModel + EncodeMetadata("fdd_mimo.input", "Eigenvectors") +
                           EncodeMetadata("fdd_mimo.bits_per_entry", "16") +
                           EncodeMetadata("fdd_mimo.latent_sizes", "48,24"),
                       identityModel);
    const auto createScheme = [&](const std::string& name, const std::string& value) {
        return CreateObjectWithAttributes<OnnxFeedback>("Weights",
                                                        StringValue(directory),
                                                        name,
                                                        StringValue(value));
    };
    Random random(2);
    const ComplexMatrix channel = GaussianMatrix(random, 8, 3);
    ExpectEqual(createScheme("Bits", "0")->GetCodec({4, 1, 2}, 3)->Encode(channel).GetSize(),
                48 * 16,
                "report size with the first latent size");
    const auto codec = createScheme("Bits", "500")->GetCodec({4, 1, 2}, 3);
    ExpectEqual(codec->Encode(channel).GetSize(),
                24 * 16,
                "report size with the nearest latent size");
    // The transmitted half of the latent contains the real parts of the eigenvectors.
    const ComplexVector eigenvector =
        channel.col(1).normalized() * std::abs(channel(0, 1)) / channel(0, 1);
    ExpectNear((codec->Decode(codec->Encode(channel)).col(1) - eigenvector.real()).norm(),
               0,
               1e-4,
               "error of the transmitted real parts");
    ExpectTrue(createScheme("Bits", "0")->ListSizes() == std::vector<uint32_t>{384, 768},
               "available report sizes");
    ExpectThrow("declares the input Eigenvectors",
                [&] { createScheme("Input", "Channel")->GetCodec({4, 1, 2}, 3); });
    ExpectThrow("must be Channel,", [&] { createScheme("Input", "raw")->GetCodec({4, 1, 2}, 3); });
    ExpectThrow("trained for 16",
                [&] { createScheme("BitsPerEntry", "3")->GetCodec({4, 1, 2}, 3); });
}

FDD_TEST(OnnxInputMatchesExportForEachFormat)
{
    // The model quantises each entry to 2 bits, so its SGCS is sensitive to any difference in its
    // input.
    constexpr size_t REPORT_COUNT = 80;
    for (const ModelInput input : {ModelInput::EIGENVECTORS, ModelInput::ANGLE_DELAY})
    {
        const bool isAngleDelay = input == ModelInput::ANGLE_DELAY;
        CellScenario scenario = MakeScenario();
        scenario.cell.SetUserAttribute("Antennas", UintegerValue(2));
        scenario.cell.SetReportAttribute("MaxRank", UintegerValue(1));
        auto [inputs, trueChannels] = ExportChannels(scenario, REPORT_COUNT, {}, {input, {5}});
        const float latentMin = isAngleDelay ? 0 : -1;
        const float step = (1 - latentMin) / 3;
        for (float& value : inputs.values)
        {
            value = latentMin + step * std::round((value - latentMin) / step);
        }
        const auto extractSubband =
            [&](const Tensor& samples, size_t sample, int k) -> ComplexVector {
            const ComplexMatrix modelInput = ExtractChannel(samples, sample);
            const ComplexVector dftPhasors = Eigen::Vector3cd(1,
                                                              std::polar(1.0, -2 * PI * k / 3),
                                                              std::polar(1.0, -4 * PI * k / 3));
            return isAngleDelay
                       ? ComplexVector(
                             (modelInput.leftCols(3).array() - Complex(0.5, 0.5)).matrix() *
                             dftPhasors)
                             .normalized()
                       : modelInput.col(k).normalized();
        };
        double expected = 0;
        for (size_t index = 0; index < 3 * REPORT_COUNT; ++index)
        {
            const auto k = static_cast<int>(index % 3);
            expected += std::norm(extractSubband(inputs, index / 3, k)
                                      .dot(extractSubband(trueChannels, index / 3, k))) /
                        3 / REPORT_COUNT;
        }
        const std::string identityModel = MakeModel("Identity", {1, 2, 8, isAngleDelay ? 5U : 3U});
        scenario.cell.SetFeedback(
            "ns3::fddmimo::OnnxFeedback",
            "Input",
            StringValue(isAngleDelay ? "AngleDelay" : "Eigenvectors"),
            "BitsPerEntry",
            UintegerValue(2),
            "LatentMin",
            DoubleValue(latentMin),
            "Weights",
            StringValue(
                WriteModelPair(CreateTempDirFilename("pass"), identityModel, identityModel)));
        ExpectNear(scenario.Run()->GetMetrics().sgcs.value_or(0), expected, 1e-5, "SGCS");
    }
}

/// @return The context of a link with 8 ports and 3 subbands.
FeedbackContext
MakeContext()
{
    return {.statistics = std::make_shared<PortStatistics>(RealVector::Ones(8)),
            .subbands = 3,
            .layout = ArrayLayout{4, 1, 2}};
}

/// @return `channel` (ports x subbands) as one row of pilots per subband.
SubbandChannels
ToPilots(const ComplexMatrix& channel)
{
    return {channel.col(0).transpose(), channel.col(1).transpose(), channel.col(2).transpose()};
}

/**
 * Write models that transmit the difference between the input and the decoder's accumulated state.
 * Any mismatch between the encoder's and the decoder's state would cause a permanent error.
 * @return `directory`.
 */
std::string
WriteDifferentialModels(const std::string& directory, bool usesDecoderState)
{
    const std::vector<Operation> encoder{{"Sub", "xs", 'd'},
                                         {"Tanh", "d", 'z'},
                                         {"Add", "sz", 't'}};
    return WriteModelPair(
        directory,
        MakeGraph("xs", encoder, usesDecoderState ? "z" : "zt", {1, 2, 8, 3}),
        MakeGraph("zs", {{"Add", "sz", 'y'}, {"Identity", "y", 't'}}, "yt", {1, 2, 8, 3}));
}

FDD_TEST(OnnxStateStaysSynchronisedAfterLossesAndBitErrors)
{
    constexpr uint32_t ACK_DELAY_REPORTS = 3;
    for (const bool usesDecoderState : {false, true})
    {
        const auto scheme = CreateObjectWithAttributes<OnnxFeedback>(
            "Weights",
            StringValue(WriteDifferentialModels(CreateTempDirFilename("sum"), usesDecoderState)),
            "BitsPerEntry",
            UintegerValue(16));
        const auto encoder = scheme->CreateEncoder(MakeContext());
        const auto decoder = scheme->CreateDecoder(MakeContext());
        Random random(3);
        SubbandChannels pilots;
        std::vector<ReportAck> acks;
        for (uint32_t sequence = 0; sequence < 160; ++sequence)
        {
            const bool isImpaired = sequence < 100;
            pilots = isImpaired ? ToPilots(GaussianMatrix(random, 8, 3)) : pilots;
            const uint32_t acknowledgedCount =
                std::max(sequence, ACK_DELAY_REPORTS) - ACK_DELAY_REPORTS;
            const ReportStamp stamp{.sequence = sequence, .acknowledgedCount = acknowledgedCount};
            std::optional<Report> report = encoder->Encode(
                {pilots,
                 stamp,
                 std::span(acks).first(acknowledgedCount).last(std::min(acknowledgedCount, 1U))});
            if (isImpaired && usesDecoderState)
            {
                report.value().bits.FlipBit(size_t{16} * random.Below(48));
            }
            if (isImpaired && random.Uniform() < 0.4)
            {
                report.reset();
            }
            report ? decoder->Decode(*report, stamp) : decoder->Miss(stamp);
            acks.push_back({sequence, report});
        }
        ExpectNear(MeasureAccuracy(decoder->GetEstimate(Time()).channels, pilots).sgcs,
                   1,
                   1e-6,
                   "SGCS of a static channel");
    }
}

FDD_TEST(OnnxStateImprovesSgcsOfEachLayerUnderReportLoss)
{
    const auto measureMetrics = [](const std::string& directory) {
        CellScenario scenario = MakeScenario();
        scenario.speedKmh = 0;
        scenario.snrDb = 50;
        scenario.warmUp = MilliSeconds(200);
        scenario.cell.SetUserAttribute("Antennas", UintegerValue(2));
        scenario.cell.SetReportAttribute("Delay", TimeValue(MilliSeconds(5)));
        scenario.cell.SetReportAttribute("LossRate", DoubleValue(0.3));
        scenario.cell.SetScheduler("ns3::fddmimo::ProportionalFairScheduler",
                                   "Streams",
                                   UintegerValue(1));
        scenario.cell.SetFeedback("ns3::fddmimo::OnnxFeedback",
                                  "BitsPerEntry",
                                  UintegerValue(6),
                                  "Weights",
                                  StringValue(directory));
        return scenario.Run()->GetMetrics();
    };
    const Metrics statefulMetrics =
        measureMetrics(WriteDifferentialModels(CreateTempDirFilename("sum"), true));
    const Metrics statelessMetrics =
        measureMetrics(WriteModelPair(CreateTempDirFilename("once"),
                                      MakeModel("Tanh", {1, 2, 8, 3}),
                                      MakeModel("Identity", {1, 2, 8, 3})));
    ExpectWithin(statefulMetrics.rank.value_or(0), 1.1, 2, "rank");
    // A quantisation step of 2 / 63 gives a relative error power of 2e-4; the distortion of tanh
    // without state is much larger.
    ExpectWithin(statefulMetrics.sgcs.value_or(0), 0.999, 1, "SGCS with state");
    ExpectWithin(statelessMetrics.sgcs.value_or(0), 0.5, 0.99, "SGCS without state");
}

FDD_TEST(InaccurateOnnxModelEmitsOneWarningWithCause)
{
    const auto collectWarnings = [&](const std::vector<Operation>& encoder,
                                     const std::string& decoder,
                                     const std::string& name,
                                     const std::string& value) {
        const std::string directory = WriteModelPair(CreateTempDirFilename("poor"),
                                                     MakeGraph("x", encoder, "y", {1, 2, 8, 3}),
                                                     MakeModel(decoder, {1, 2, 8, 3}));
        const auto scheme = CreateObjectWithAttributes<OnnxFeedback>("Weights",
                                                                     StringValue(directory),
                                                                     "BitsPerEntry",
                                                                     UintegerValue(8),
                                                                     "Clip",
                                                                     BooleanValue(true),
                                                                     name,
                                                                     StringValue(value));
        std::string warnings;
        ConnectTrace<const std::string&>(scheme, "Warning", [&](const std::string& warning) {
            warnings += warning + "\n";
        });
        const auto userEncoder = scheme->CreateEncoder(MakeContext());
        Random random(4);
        for (int report = 0; report < 120; ++report)
        {
            userEncoder->Encode({ToPilots(GaussianMatrix(random, 8, 3))});
        }
        ExpectWithin(static_cast<double>(std::ranges::count(warnings, '\n')),
                     0,
                     1,
                     "warning count");
        return warnings;
    };
    const auto expectCause = [&](const std::string& warnings, const std::string& cause) {
        ExpectTrue(warnings.contains(cause), "'" + warnings + "' names " + cause);
    };
    // This model preserves only a non-negative input, such as an angle-delay image.
    const std::vector<Operation> absEncoder{{"Abs", "x", 'y'}};
    expectCause(collectWarnings(absEncoder, "Identity", "Input", ""),
                "Input=AngleDelay, its unquantised SGCS is 1.00");
    ExpectEqual(collectWarnings(absEncoder, "Identity", "Input", "AngleDelay"),
                "",
                "warnings with the matching input format");
    expectCause(collectWarnings({{"Tanh", "x", 'y'}}, "Identity", "LatentMin", "0.99"),
                "LatentMin");
    expectCause(collectWarnings({{"Sub", "xx", 'y'}}, "Cos", "Input", ""),
                "trained on other channels");
}

FDD_TEST(CellSgcsMatchesOnnxModelOnExportedSamples)
{
    constexpr size_t REPORT_COUNT = 80;
    const auto [inputs, trueChannels] = ExportChannels(MakeScenario(), REPORT_COUNT);
    double expected = 0;
    for (size_t sample = 0; sample < REPORT_COUNT; ++sample)
    {
        const ComplexMatrix decodedChannel = ComputeExpectedOutput(ExtractChannel(inputs, sample));
        for (Index k = 0; k < 3; ++k)
        {
            expected += std::norm(decodedChannel.col(k).normalized().dot(
                            ExtractChannel(trueChannels, sample).col(k).normalized())) /
                        3 / REPORT_COUNT;
        }
    }
    CellScenario scenario = MakeScenario();
    scenario.cell.SetFeedback("ns3::fddmimo::OnnxFeedback",
                              "BitsPerEntry",
                              UintegerValue(2),
                              "Weights",
                              StringValue(WriteModelPair(CreateTempDirFilename("tiny"),
                                                         MakeModel("Tanh", {1, 2, 8, 3}),
                                                         MakeModel("Sinh", {1, 2, 8, 3}))));
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectNear(metrics.sgcs.value_or(0), expected, 1e-5, "SGCS");
    ExpectNear(metrics.reportBits, 2 * 48 + 4, 0, "bits");
    ExpectTrue(metrics.goodputMbps.mean > 0, "the goodput is positive");
}

FDD_TEST(InstallRejectsInvalidOnnxModel)
{
    const std::string validModel = MakeModel("Tanh", {1, 2, 8, 3});
    const auto installModels =
        [&](const std::string& encoder, const std::string& decoder, bool isClipEnabled = false) {
            CellHelper cell = MakeScenario().cell;
            cell.SetFeedback(
                "ns3::fddmimo::OnnxFeedback",
                "Clip",
                BooleanValue(isClipEnabled),
                "Weights",
                StringValue(WriteModelPair(CreateTempDirFilename("bad"), encoder, decoder)));
            return cell.Install(CreateObject<Node>(), NodeContainer(1)).GetN();
        };
    ExpectThrow("encoder.onnx' has the shape [any, 2, 32, 7], but [1, 2, 8, 3] is expected",
                [&] { installModels(MakeModel("Tanh", {0, 2, 32, 7}), validModel); });
    ExpectThrow("decoder.onnx' has the shape [1, 16], but [1, 2, 8, 3] is expected",
                [&] { installModels(validModel, MakeModel("Tanh", {1, 16})); });
    ExpectThrow("decoder.onnx' has the shape [1, 48], but [1, 2, 8, 3] is expected",
                [&] { installModels(validModel, MakeModel("Flatten", {1, 2, 8, 3})); });
    ExpectThrow("decoder.onnx' is corrupt",
                [&] { installModels(validModel, validModel.substr(0, validModel.size() / 2)); });
    ExpectThrow("encoder.onnx' is corrupt", [&] { installModels("", validModel); });
    ExpectThrow("Input=AngleDelay",
                [&] { installModels(MakeModel("Tanh", {1, 2, 8, 32}), validModel); });
    ExpectThrow("both an input and an output", [&] {
        installModels(MakeGraph("xs", {{"Add", "xs", 'y'}}, "y", {1, 2, 8, 3}), validModel);
    });
    ExpectThrow("output 2 of", [&] {
        installModels(
            validModel,
            MakeGraph("xs", {{"Add", "xs", 'y'}, {"Flatten", "y", 't'}}, "yt", {1, 2, 8, 3}));
    });
    ExpectThrow("latent_sizes", [&] {
        installModels(validModel + EncodeMetadata("fdd_mimo.latent_sizes", "49"), validModel);
    });
    ExpectThrow("NaN", [&] { installModels(validModel, MakeModel("Log", {1, 2, 8, 3})); });
    ExpectThrow("must be from -1 to 1",
                [&] { installModels(MakeModel("Identity", {1, 2, 8, 3}), validModel); });
    ExpectThrow("cannot be read", [&] { OnnxModel(CreateTempDirFilename("none.onnx")); });
    ExpectEqual(installModels(MakeModel("Identity", {1, 2, 8, 3}), validModel, true),
                2,
                "device count with Clip enabled");
}

#else

Suite g_suite("fdd-mimo-without-onnx");

FDD_TEST(OnnxFeedbackNamesMissingPackageWithoutRuntime)
{
    CellHelper cell;
    cell.SetFeedback("ns3::fddmimo::OnnxFeedback");
    ExpectThrow("onnxruntime-cpp", [&] { cell.CheckPortFeedback(); });
}

#endif

} // namespace

} // namespace ns3::fddmimo::test
