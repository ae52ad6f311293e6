// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TENSOR_H
#define FDD_TENSOR_H

#include <cstdint>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/// A dense tensor of float32 values in row-major order.
struct Tensor
{
    std::vector<int64_t> shape; ///< Size of each axis, as in PyTorch
    std::vector<float> values;  ///< Values; their number is the product of `shape`
};

/// @return A string such as [1, 2, 32, 7], with "any" for a negative size, which is a dynamic axis.
inline std::string
DescribeShape(const std::vector<int64_t>& shape)
{
    std::string text;
    for (const int64_t size : shape)
    {
        text += (text.empty() ? "" : ", ") + (size < 0 ? "any" : std::to_string(size));
    }
    return "[" + text + "]";
}

} // namespace ns3::fddmimo

#endif // FDD_TENSOR_H
