// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-weight-file.h"

#include "ns3/fdd-files.h"
#include "ns3/fdd-parse.h"

#include <boost/algorithm/string/trim.hpp>
#include <iomanip>

namespace ns3::fddmimo
{

namespace
{

constexpr const char* FORMAT_VERSION = "1";

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The location of a tensor in a network's parameter or statistics vector.
struct TensorLocation
{
    std::string name;
    std::vector<int64_t> shape;
    bool isStatistic; ///< Whether the tensor is a statistic instead of a parameter
    Index offset;

    Index GetRowCount() const
    {
        return shape[0];
    }

    Index GetColumnCount() const
    {
        return shape.size() > 1 ? shape[1] : 1;
    }
};

std::string
GetTensorPrefix(const std::string& name)
{
    return name.empty() ? "" : name + ".";
}

std::vector<TensorLocation>
ListTensorLocations(const std::string& prefix, const Network& network)
{
    std::vector<TensorLocation> locations;
    for (size_t i = 0; i < network.GetLayers().size(); ++i)
    {
        const auto& [kind, inputCount, outputCount, parameterOffset, statisticsOffset] =
            network.GetLayers()[i];
        const std::string layerPrefix = Concatenate(prefix, i, ".");
        if (kind == LayerKind::DENSE)
        {
            locations.push_back(
                {layerPrefix + "weight", {outputCount, inputCount}, false, parameterOffset});
            locations.push_back({layerPrefix + "bias",
                                 {outputCount},
                                 false,
                                 parameterOffset + outputCount * inputCount});
        }
        else if (kind == LayerKind::BATCH_NORM)
        {
            locations.push_back({layerPrefix + "weight", {outputCount}, false, parameterOffset});
            locations.push_back(
                {layerPrefix + "bias", {outputCount}, false, parameterOffset + outputCount});
            locations.push_back(
                {layerPrefix + "running_mean", {outputCount}, true, statisticsOffset});
            locations.push_back(
                {layerPrefix + "running_var", {outputCount}, true, statisticsOffset + outputCount});
        }
    }
    return locations;
}

} // namespace

template <typename Action>
auto
WeightFile::RunWithFileContext(const Action& action) const
{
    try
    {
        return action();
    }
    catch (const InvalidSetting& exception)
    {
        ThrowInvalidSetting("weight file '", m_name, "': ", exception.what());
    }
}

WeightFile::WeightFile(const std::string& purpose, const std::string& command)
    : m_name("new"),
      m_contents{{{"format_version", FORMAT_VERSION}, {"purpose", purpose}, {"command", command}},
                 {}}
{
}

WeightFile::WeightFile(std::string_view bytes, std::string name, int)
    : m_name(std::move(name)),
      m_contents(RunWithFileContext([&] { return Safetensors::Parse(bytes); }))
{
    RequireMetadata("format_version", FORMAT_VERSION);
}

WeightFile
WeightFile::Load(const std::string& path)
{
    return {ReadFile(path, MAX_WEIGHT_FILE_BYTES), path, 0};
}

WeightFile
WeightFile::Load(const std::string& path, const std::string& builtInName)
{
    if (!path.empty())
    {
        return Load(path);
    }
    const std::string_view bytes = FindEmbeddedFile(builtInName);
    Require(!bytes.empty(), "there is no built-in weight file ", builtInName);
    return {bytes, "built-in " + builtInName, 0};
}

void
WeightFile::Save(const std::string& path, Precision precision) const
{
    const std::string bytes = m_contents.Serialise(precision);
    Require(bytes.size() <= MAX_WEIGHT_FILE_BYTES,
            "'",
            path,
            "' would have ",
            bytes.size(),
            " bytes, but the limit is 256 MiB");
    WriteFile(path, {bytes});
}

void
WeightFile::AddNetwork(const std::string& name, const Network& network)
{
    const std::string prefix = GetTensorPrefix(name);
    SetMetadata(prefix + "architecture", network.GetArchitecture());
    SetMetadataNumbers(prefix + "input_offset",
                       {network.inputOffset.begin(), network.inputOffset.end()});
    SetMetadataNumbers(prefix + "input_scale",
                       {network.inputScale.begin(), network.inputScale.end()});
    for (const TensorLocation& location : ListTensorLocations(prefix, network))
    {
        const float* source =
            (location.isStatistic ? network.statistics : network.parameters).data() +
            location.offset;
        const RowMajor rows = Eigen::Map<const FloatMatrix>(source,
                                                            location.GetRowCount(),
                                                            location.GetColumnCount());
        m_contents.tensors[location.name] = {location.shape,
                                             {rows.data(), rows.data() + rows.size()}};
    }
}

Network
WeightFile::GetNetwork(const std::string& name) const
{
    const std::string prefix = GetTensorPrefix(name);
    const std::string& architecture = GetMetadata(prefix + "architecture");
    Network network = RunWithFileContext([&] { return Network(architecture); });
    const std::vector<TensorLocation> locations = ListTensorLocations(prefix, network);
    for (const TensorLocation& location : locations)
    {
        const auto tensorIt = m_contents.tensors.find(location.name);
        RequireValid(tensorIt != m_contents.tensors.end(), "tensor ", location.name, " is missing");
        const Tensor& tensor = tensorIt->second;
        RequireValid(tensor.shape == location.shape,
                     "tensor ",
                     location.name,
                     " has the shape ",
                     DescribeShape(tensor.shape),
                     ", but the architecture needs ",
                     DescribeShape(location.shape));
        const Eigen::Map<const RowMajor> rows(tensor.values.data(),
                                              location.GetRowCount(),
                                              location.GetColumnCount());
        RequireValid(!location.name.ends_with("running_var") || rows.minCoeff() >= 0,
                     "tensor ",
                     location.name,
                     " contains a negative variance");
        Eigen::Map<FloatMatrix>(
            (location.isStatistic ? network.statistics : network.parameters).data() +
                location.offset,
            location.GetRowCount(),
            location.GetColumnCount()) = rows;
    }
    for (const auto& [tensorName, contents] : m_contents.tensors)
    {
        const bool isUsed = std::ranges::contains(locations, tensorName, &TensorLocation::name) ||
                            tensorName.ends_with(".num_batches_tracked");
        RequireValid(isUsed || !tensorName.starts_with(prefix),
                     "tensor ",
                     tensorName,
                     " is not used by the architecture");
    }
    for (const auto& [key, vector] :
         {std::pair{"input_offset", &network.inputOffset}, {"input_scale", &network.inputScale}})
    {
        if (m_contents.metadata.contains(prefix + key))
        {
            *vector = Eigen::Map<const RealVector>(
                          GetMetadataNumbers(prefix + key, vector->size()).data(),
                          vector->size())
                          .cast<float>();
            RequireValid(vector->allFinite(), prefix, key, " is too large");
        }
    }
    return network;
}

Network
WeightFile::GetNetwork(const std::string& name, Index inputCount, Index outputCount) const
{
    Network network = GetNetwork(name);
    RequireValid(network.GetInputCount() == inputCount && network.GetOutputCount() == outputCount,
                 "the network ",
                 name,
                 " has ",
                 network.GetInputCount(),
                 " inputs and ",
                 network.GetOutputCount(),
                 " outputs, but needs ",
                 inputCount,
                 " and ",
                 outputCount);
    return network;
}

void
WeightFile::SetMetadata(const std::string& key, const std::string& text)
{
    m_contents.metadata[key] = text;
}

void
WeightFile::SetMetadataNumbers(const std::string& key, const std::vector<double>& numbers)
{
    std::string text;
    for (const double number : numbers)
    {
        text += Concatenate(text.empty() ? "" : ", ", std::setprecision(9), number);
    }
    SetMetadata(key, "[" + text + "]");
}

const std::string&
WeightFile::GetMetadata(const std::string& key) const
{
    RequireValid(m_contents.metadata.contains(key), "its metadata has no entry ", key);
    return m_contents.metadata.at(key);
}

std::vector<double>
WeightFile::GetMetadataNumbers(const std::string& key, size_t expectedCount) const
{
    const std::string listText = boost::trim_copy_if(GetMetadata(key), boost::is_any_of("[] "));
    std::vector<double> numbers;
    for (const std::string& item : RunWithFileContext([&] { return SplitList(key, listText); }))
    {
        numbers.push_back(RunWithFileContext([&] { return ParseNumber(key, item); }));
    }
    RequireValid(numbers.size() == expectedCount,
                 key,
                 " has ",
                 numbers.size(),
                 " numbers, but needs ",
                 expectedCount);
    return numbers;
}

void
WeightFile::RequireMetadata(const std::string& key, const std::string& expectedText) const
{
    RequireValid(GetMetadata(key) == expectedText,
                 "its ",
                 key,
                 " is ",
                 GetMetadata(key),
                 ", but ",
                 expectedText,
                 " is needed");
}

} // namespace ns3::fddmimo
