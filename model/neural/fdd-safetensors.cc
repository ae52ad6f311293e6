// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-safetensors.h"

#include "ns3/fdd-matrix.h"
#include "ns3/fdd-require.h"

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>
#include <cstring>
#include <nlohmann/json.hpp>

namespace ns3::fddmimo
{

static_assert(std::endian::native == std::endian::little, "safetensors and npy are little-endian");

namespace
{

using Json = nlohmann::json;

constexpr uint64_t MAX_HEADER_BYTES = 4 << 20;

uint32_t
ComputeCrc32(std::string_view bytes)
{
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

template <typename Stored>
std::vector<float>
DecodeValues(std::string_view bytes)
{
    std::vector<float> values(bytes.size() / sizeof(Stored));
    for (size_t i = 0; i < values.size(); ++i)
    {
        Stored value;
        std::memcpy(static_cast<void*>(&value), bytes.data() + i * sizeof(Stored), sizeof(Stored));
        values[i] = static_cast<float>(value);
    }
    return values;
}

template <typename Stored>
void
AppendValues(const std::string& name, const std::vector<float>& values, std::string& bytes)
{
    for (const float value : values)
    {
        const auto storedValue = static_cast<Stored>(value);
        Require(std::isfinite(static_cast<float>(storedValue)),
                "tensor ",
                name,
                " contains ",
                value,
                ", which cannot be stored in ",
                8 * sizeof(Stored),
                " bits");
        bytes.append(reinterpret_cast<const char*>(&storedValue), sizeof(Stored));
    }
}

Tensor
ParseTensor(const std::string& name, const Json& entry, std::string_view bytes)
{
    using Reader = std::pair<size_t, std::vector<float> (*)(std::string_view)>;
    static const std::map<std::string, Reader> TYPES{{"F16", {2, DecodeValues<Eigen::half>}},
                                                     {"BF16", {2, DecodeValues<Eigen::bfloat16>}},
                                                     {"F32", {4, DecodeValues<float>}},
                                                     {"F64", {8, DecodeValues<double>}},
                                                     {"I64", {8, DecodeValues<int64_t>}}};
    const auto type = entry.at("dtype").get<std::string>();
    Require(TYPES.contains(type),
            "tensor ",
            name,
            " has the type ",
            type,
            ", but must be F16, BF16, F32, F64 or I64");
    const auto& [elementBytes, decodeValues] = TYPES.at(type);

    Tensor tensor;
    auto expectedBytes = static_cast<double>(elementBytes);
    for (const Json& size : entry.at("shape"))
    {
        Require(size.is_number_unsigned(),
                "tensor ",
                name,
                " has a size that is not a non-negative integer");
        expectedBytes *= static_cast<double>(tensor.shape.emplace_back(size.get<int64_t>()));
    }
    Require(expectedBytes == static_cast<double>(bytes.size()),
            "tensor ",
            name,
            " has ",
            bytes.size(),
            " bytes, but its shape needs ",
            expectedBytes);
    tensor.values = decodeValues(bytes);
    Require(std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); }),
            "tensor ",
            name,
            " contains NaN or infinity");
    Require(!entry.contains("crc32") || entry["crc32"] == ComputeCrc32(bytes),
            "tensor ",
            name,
            " is corrupt: its checksum is wrong");
    return tensor;
}

Safetensors
ParseHeader(const Json& header, std::string_view data)
{
    Require(header.is_object(), "its header is not a JSON object");
    Safetensors file;
    std::vector<std::tuple<uint64_t, uint64_t, std::string>> byteRanges;
    for (const auto& item : header.items())
    {
        if (item.key() == "__metadata__")
        {
            item.value().get_to(file.metadata);
            continue;
        }
        const Json& offsets = item.value().at("data_offsets");
        Require(offsets.at(0).is_number_unsigned() && offsets.at(1).is_number_unsigned(),
                "tensor ",
                item.key(),
                " has offsets that are not non-negative integers");
        byteRanges.emplace_back(offsets[0], offsets[1], item.key());
    }
    std::ranges::sort(byteRanges);
    uint64_t coveredBytes = 0;
    for (const auto& [begin, end, name] : byteRanges)
    {
        Require(begin == coveredBytes && end >= begin,
                "tensor ",
                name,
                " overlaps another, or leaves a gap");
        Require(end <= data.size(),
                "it is truncated: tensor ",
                name,
                " ends at byte ",
                end,
                " of ",
                data.size());
        file.tensors[name] = ParseTensor(name, header[name], data.substr(begin, end - begin));
        coveredBytes = end;
    }
    Require(coveredBytes == data.size(),
            "it has ",
            data.size() - coveredBytes,
            " bytes after its last tensor");
    return file;
}

} // namespace

Safetensors
Safetensors::Parse(std::string_view bytes)
{
    uint64_t headerLength = 0;
    Require(bytes.size() > sizeof(headerLength),
            "it is truncated: it has only ",
            bytes.size(),
            " bytes");
    std::memcpy(&headerLength, bytes.data(), sizeof(headerLength));
    bytes.remove_prefix(sizeof(headerLength));
    Require(bytes[0] == '{' && headerLength <= MAX_HEADER_BYTES,
            "it is not a safetensors file, or its header is corrupt or larger than 4 MiB");
    Require(headerLength <= bytes.size(),
            "it is truncated: its header needs ",
            headerLength,
            " bytes of ",
            bytes.size());
    try
    {
        const auto checkDepth = [](int depth, Json::parse_event_t, Json&) {
            Require(depth < 8, "its header is nested too deeply");
            return true;
        };
        return ParseHeader(Json::parse(bytes.substr(0, headerLength), checkDepth),
                           bytes.substr(headerLength));
    }
    catch (const Json::exception& error)
    {
        ThrowInvalidSetting("its header is corrupt: ",
                            std::string_view(error.what()).substr(0, 200));
    }
}

std::string
Safetensors::Serialise(Precision precision) const
{
    const bool isFloat16 = precision == Precision::FLOAT16;
    Json header{{"__metadata__", metadata}};
    std::string data;
    for (const auto& [name, tensor] : tensors)
    {
        const size_t begin = data.size();
        (isFloat16 ? AppendValues<Eigen::half> : AppendValues<float>)(name, tensor.values, data);
        header[name] = {{"dtype", isFloat16 ? "F16" : "F32"},
                        {"shape", tensor.shape},
                        {"data_offsets", {begin, data.size()}},
                        {"crc32", ComputeCrc32(std::string_view(data).substr(begin))}};
    }
    std::string headerText = header.dump(-1, ' ', false, Json::error_handler_t::replace);
    headerText.resize((headerText.size() + 7) / 8 * 8, ' ');
    const uint64_t headerLength = headerText.size();
    return std::string(reinterpret_cast<const char*>(&headerLength), sizeof(headerLength)) +
           headerText + data;
}

} // namespace ns3::fddmimo
