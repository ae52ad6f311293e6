// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-channel-samples.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-npy.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-weight-file.h"

#include <csignal>
#include <filesystem>
#include <sys/resource.h>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-weight-file");

constexpr uint64_t MAX_READ_BYTES = 1 << 20;

Network
CreateTestNetwork()
{
    Network network("3 dense:5 batchnorm relu dense:2");
    Random random(1);
    network.InitialiseWeights(random);
    network.inputOffset << 1, -2, 0.1F;
    network.inputScale << 0.3F, 4, 1e-3F;
    return network;
}

WeightFile
CreateTestWeightFile()
{
    WeightFile file("test", "a command");
    file.AddNetwork("net", CreateTestNetwork());
    return file;
}

FDD_TEST(WeightFileRoundTripsNetworks)
{
    const std::string path = CreateTempDirFilename("saved.safetensors");
    const Network savedNetwork = CreateTestNetwork();
    for (const Precision precision : {Precision::FLOAT32, Precision::FLOAT16})
    {
        CreateTestWeightFile().Save(path, precision);
        const WeightFile file = WeightFile::Load(path);
        const Network loadedNetwork = file.GetNetwork("net", 3, 2);
        ExpectNear((loadedNetwork.parameters - savedNetwork.parameters).cwiseAbs().maxCoeff(),
                   0,
                   precision == Precision::FLOAT32 ? 0 : 0x1p-11,
                   "maximum weight error");
        ExpectTrue(loadedNetwork.statistics == savedNetwork.statistics &&
                       loadedNetwork.inputOffset == savedNetwork.inputOffset &&
                       loadedNetwork.inputScale == savedNetwork.inputScale,
                   "batch normalisation statistics and input scaling are equal");
        ExpectEqual(file.GetMetadata("command"), "a command", "metadata");
    }
}

FDD_TEST(PyTorchNetworkReproducesReferenceOutputs)
{
    SetDataDir(NS_TEST_SOURCEDIR);
    const std::string path = CreateDataDirFilename("reference/torch-network.safetensors");
    const Safetensors contents = Safetensors::Parse(ReadFile(path, MAX_READ_BYTES));
    const auto getTensor = [&](const std::string& name) {
        const Tensor& tensor = contents.tensors.at(name);
        return Eigen::Map<const FloatMatrix>(tensor.values.data(),
                                             tensor.shape[1],
                                             tensor.shape[0]);
    };
    const FloatMatrix outputs =
        Inference().Run(WeightFile::Load(path).GetNetwork("net"), getTensor("inputs"));
    ExpectNear((outputs - getTensor("outputs")).cwiseAbs().maxCoeff(),
               0,
               1e-5,
               "maximum output error");
}

FDD_TEST(SafetensorsRejectsTruncatedOrCorruptedData)
{
    const std::string path = CreateTempDirFilename("damaged.safetensors");
    CreateTestWeightFile().Save(path);
    const std::string bytes = ReadFile(path, MAX_READ_BYTES);
    for (size_t size = 0; size < bytes.size(); ++size)
    {
        ExpectThrow("truncated", [&] { Safetensors::Parse(bytes.substr(0, size)); });
    }
    const size_t dataByteCount =
        4 * (CreateTestNetwork().parameters.size() + CreateTestNetwork().statistics.size());
    for (size_t byteIndex = bytes.size() - dataByteCount; byteIndex < bytes.size(); ++byteIndex)
    {
        std::string corruptedBytes = bytes;
        corruptedBytes[byteIndex] = static_cast<char>(corruptedBytes[byteIndex] ^ 1);
        ExpectThrow("checksum", [&] { Safetensors::Parse(corruptedBytes); });
    }
}

FDD_TEST(WeightFileErrorsNamePathAndCause)
{
    const std::string path = CreateTempDirFilename("bad.safetensors");
    CreateTestWeightFile().Save(path);
    const std::string validBytes = ReadFile(path, MAX_READ_BYTES);
    const auto serialiseEdited = [&](const std::function<void(Safetensors&)>& edit) {
        Safetensors contents = Safetensors::Parse(validBytes);
        edit(contents);
        return contents.Serialise(Precision::FLOAT32);
    };
    const std::vector<std::pair<std::string, std::string>> invalidFiles{
        {"truncated", validBytes.substr(0, validBytes.size() - 1)},
        {"after its last tensor", validBytes + "x"},
        {"not a safetensors file", "PK, as torch.save writes it"},
        {"header is corrupt", validBytes.substr(0, 9) + '?' + validBytes.substr(10)},
        {"contains NaN", validBytes.substr(0, validBytes.size() - 4) + "\xff\xff\xff\x7f"},
        {"format_version is 2",
         serialiseEdited([](Safetensors& s) { s.metadata["format_version"] = '2'; })},
        {"no entry net.architecture",
         serialiseEdited([](Safetensors& s) { s.metadata.erase("net.architecture"); })},
        {"net.0.bias is missing",
         serialiseEdited([](Safetensors& s) { s.tensors.erase("net.0.bias"); })},
        {"shape [3, 5], but the architecture needs [5, 3]",
         serialiseEdited([](Safetensors& s) { s.tensors["net.0.weight"].shape = {3, 5}; })},
        {"net.9.bias is not used by the architecture",
         serialiseEdited([](Safetensors& s) { s.tensors["net.9.bias"] = {{1}, {0}}; })},
        {"negative variance",
         serialiseEdited([](Safetensors& s) { s.tensors["net.1.running_var"].values[0] = -1; })},
        {"but needs 3 and 7", validBytes},
    };
    for (const auto& [expectedCause, bytes] : invalidFiles)
    {
        WriteFile(path, {bytes});
        for (const std::string& expectedMessage : {path, expectedCause})
        {
            ExpectThrow(expectedMessage, [&] { WeightFile::Load(path).GetNetwork("net", 3, 7); });
        }
    }
    std::filesystem::resize_file(path, MAX_WEIGHT_FILE_BYTES + 1);
    ExpectThrow("the limit is 256 MiB", [&] { WeightFile::Load(path); });
    std::filesystem::remove(path);
    ExpectThrow("cannot be read", [&] { WeightFile::Load(path); });
}

FDD_TEST(FailedWritePreservesExistingFile)
{
    const std::filesystem::path directory = CreateTempDirFilename("existing");
    std::filesystem::create_directories(directory);
    const std::string path = directory / "weights.safetensors";
    WriteFile(path, {"earlier"});

    // A file size limit (RLIMIT_FSIZE) simulates a full disk.
    rlimit originalLimit{};
    getrlimit(RLIMIT_FSIZE, &originalLimit);
    const rlimit reducedLimit{100, originalLimit.rlim_max};
    const auto previousHandler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &reducedLimit);
    ExpectThrow("cannot be written", [&] { CreateTestWeightFile().Save(path); });
    setrlimit(RLIMIT_FSIZE, &originalLimit);
    ExpectTrue(std::signal(SIGXFSZ, previousHandler) == SIG_IGN, "the handler is restored");

    ExpectEqual(ReadFile(path, MAX_READ_BYTES), "earlier", "file contents");
    ExpectEqual(std::distance(std::filesystem::directory_iterator(directory), {}),
                1,
                "file count in the directory");
}

FDD_TEST(LoadedSamplesAreIndependentOfTypeOrderAndScale)
{
    Random random(1);
    const ChannelSamples originalSamples{GaussianMatrix(random, 2, 3),
                                         GaussianMatrix(random, 2, 3)};
    const double rmsAmplitude =
        std::sqrt((originalSamples[0].squaredNorm() + originalSamples[1].squaredNorm()) / 12);
    const std::string path = CreateTempDirFilename("channels.npy");
    // Each layout consists of a data type, a Fortran-order flag, a shape, and the strides of
    // sample, row and port.
    const std::vector<std::tuple<std::string, std::string, std::string, std::array<Index, 3>>>
        layouts{{"<f8", "False", "2, 12", {6, 1, 2}},
                {"<c8", "False", "2, 6", {6, 1, 2}},
                {">c8", "True", "2, 6", {1, 2, 4}},
                {"<c16", "False", "2, 2, 3", {6, 3, 1}},
                {"<c16", "True", "2, 2, 3", {1, 2, 4}}};
    for (const auto& [dataType, fortranOrder, shape, strides] : layouts)
    {
        std::vector<Complex> entries(12);
        for (Index i = 0; i < 12; ++i)
        {
            entries[i / 6 * strides[0] + i % 2 * strides[1] + i % 6 / 2 * strides[2]] =
                1e-5 * originalSamples[i / 6](i % 6);
        }
        std::string data;
        for (const double value : std::span(reinterpret_cast<const double*>(entries.data()), 24))
        {
            const auto floatValue = static_cast<float>(value);
            std::string bytes = dataType.ends_with("c8")
                                    ? std::string(reinterpret_cast<const char*>(&floatValue), 4)
                                    : std::string(reinterpret_cast<const char*>(&value), 8);
            data += dataType[0] == '>' ? std::string(bytes.rbegin(), bytes.rend()) : bytes;
        }
        const std::string header = Concatenate("{'descr': '",
                                               dataType,
                                               "', 'fortran_order': ",
                                               fortranOrder,
                                               ", 'shape': (",
                                               shape,
                                               "), }\n");
        WriteFile(
            path,
            {"\x93NUMPY\x01", std::string{0, static_cast<char>(header.size()), 0}, header, data});
        ExpectNear((LoadSamples(path, 2, 3).at(1) - originalSamples[1] / rmsAmplitude).norm(),
                   0,
                   1e-6,
                   header);
        ExpectThrow("must be complex, of shape samples x 2 x 4", [&] { LoadSamples(path, 2, 4); });
    }

    ChannelSamples attenuatedSamples;
    for (int user = 0; user < 9; ++user)
    {
        attenuatedSamples.emplace_back(originalSamples[0] * std::pow(0.1, user));
    }
    SaveSamples(path, attenuatedSamples);
    ExpectNear(LoadSamples(path, 2, 3).back().squaredNorm(),
               6,
               1e-9,
               "power of a sample after its path loss is normalised");
}

FDD_TEST(SavedArraysConformToNpyFormat)
{
    const std::string path = CreateTempDirFilename("samples.npy");
    const FloatMatrix samples = FloatVector::LinSpaced(6, 0, 5).reshaped(3, 2);
    SaveNpy(path, samples);
    const std::string bytes = ReadFile(path, MAX_READ_BYTES);
    ExpectTrue(bytes.starts_with("\x93NUMPY\x01") && bytes.find("'shape': (2, 3)") < bytes.size(),
               "the file has the NPY magic string and the expected shape");
    ExpectEqual((bytes.size() - 24) % 64, 0, "header size modulo 64");
    ExpectTrue(LoadNpy(path, 3) == samples, "the loaded values equal the saved values");
    ExpectThrow(path, [&] { LoadNpy(path, 4); });
    WriteFile(path, {bytes.substr(0, bytes.size() - 1)});
    ExpectThrow(path, [&] { LoadNpy(path, 3); });
}

} // namespace

} // namespace ns3::fddmimo::test
