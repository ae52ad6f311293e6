// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SAFETENSORS_H
#define FDD_SAFETENSORS_H

#include "fdd-tensor.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::fddmimo
{

/// Maximum size of a weight file, in bytes.
constexpr uint64_t MAX_WEIGHT_FILE_BYTES = uint64_t{256} << 20;

/// The storage format of tensor values.
enum class Precision : uint8_t
{
    FLOAT32,
    FLOAT16,
};

/**
 * The contents of a safetensors file.
 *
 * The parser supports F16, BF16, F32, F64 and I64. The writer adds a crc32 field to each tensor's
 * header entry, which other readers ignore and other writers drop.
 */
struct Safetensors
{
    std::map<std::string, std::string> metadata; ///< Metadata strings, keyed by name
    std::map<std::string, Tensor> tensors;       ///< Tensors, keyed by name; all values are finite

    /// @return The contents parsed from `bytes`. Invalid data throws InvalidSetting with the cause.
    static Safetensors Parse(std::string_view bytes);

    /// @return The bytes of the file.
    std::string Serialise(Precision precision) const;
};

} // namespace ns3::fddmimo

#endif // FDD_SAFETENSORS_H
