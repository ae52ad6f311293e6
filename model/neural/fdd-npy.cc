// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-npy.h"

#include "fdd-tensor.h"

#include "ns3/fdd-files.h"
#include "ns3/fdd-npy-array.h"
#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

namespace
{

using namespace std::string_view_literals;

constexpr std::string_view MAGIC = "\x93NUMPY\x01\x00"sv;
constexpr size_t PREAMBLE_BYTES = MAGIC.size() + sizeof(uint16_t);

/// @return The header dictionary in the format of numpy.save().
std::string
FormatHeaderDictionary(const std::vector<int64_t>& shape)
{
    const std::string shapeText = DescribeShape(shape);
    return "{'descr': '<f4', 'fortran_order': False, 'shape': (" +
           shapeText.substr(1, shapeText.size() - 2) + "), }";
}

} // namespace

void
SaveNpy(const std::string& path, const FloatMatrix& samples)
{
    SaveNpy(path, {samples.cols(), samples.rows()}, std::span(samples.data(), samples.size()));
}

void
SaveNpy(const std::string& path, const std::vector<int64_t>& shape, std::span<const float> values)
{
    std::string header = FormatHeaderDictionary(shape);
    header.resize((PREAMBLE_BYTES + header.size()) / 64 * 64 + 63 - PREAMBLE_BYTES, ' ');
    header += '\n';
    const auto headerLength = static_cast<uint16_t>(header.size());
    WriteFile(path,
              {MAGIC,
               {reinterpret_cast<const char*>(&headerLength), sizeof(headerLength)},
               header,
               {reinterpret_cast<const char*>(values.data()), values.size_bytes()}});
}

FloatMatrix
LoadNpy(const std::string& path, Index featureCount)
{
    const NpyArray array(path);
    const std::vector<int64_t>& shape = array.GetShape();
    Require(!array.IsComplex() && shape.size() == 2 && shape[1] == featureCount,
            array.GetDescription(),
            " must be real, with ",
            featureCount,
            " columns");
    RequireInRange("the number of entries of '" + path + "'",
                   static_cast<double>(array.GetEntryCount()),
                   1,
                   0x1p30);
    const std::vector<int64_t>& strides = array.GetStrides();
    FloatMatrix samples =
        FloatMatrix::NullaryExpr(featureCount, shape[0], [&](Index feature, Index sample) {
            return static_cast<float>(
                array.GetEntry(sample * strides[0] + feature * strides[1]).real());
        });
    Require(samples.allFinite(), "'", path, "' contains NaN or infinity");
    return samples;
}

} // namespace ns3::fddmimo
