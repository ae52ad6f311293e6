// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_WEIGHT_FILE_H
#define FDD_WEIGHT_FILE_H

#include "fdd-network.h"
#include "fdd-safetensors.h"

#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

/**
 * Networks in a safetensors file, with PyTorch's tensor names.
 *
 * A network named "decoder" has the tensors decoder.0.weight and so on, and the metadata
 * decoder.architecture, decoder.input_offset and decoder.input_scale. A network with an empty name
 * has no prefix. Every error message includes the file name.
 */
class WeightFile
{
  public:
    /**
     * Create an empty file whose metadata records the networks' `purpose` and the training
     * `command`.
     */
    WeightFile(const std::string& purpose, const std::string& command);

    /// @return The weight file at `path`.
    static WeightFile Load(const std::string& path);

    /// @return The weight file at `path` or, if `path` is empty, the built-in file `builtInName`.
    static WeightFile Load(const std::string& path, const std::string& builtInName);

    /// Write the file atomically.
    void Save(const std::string& path, Precision precision = Precision::FLOAT32) const;

    /// Add a network.
    void AddNetwork(const std::string& name, const Network& network);

    /// @return The network `name`. Its tensors must match its architecture exactly.
    Network GetNetwork(const std::string& name = "") const;

    /// @return The network `name`, which must have `inputCount` inputs and `outputCount` outputs.
    Network GetNetwork(const std::string& name, Index inputCount, Index outputCount) const;

    /// Set the metadata entry `key` to `text`.
    void SetMetadata(const std::string& key, const std::string& text);

    /// Set the metadata entry `key` to a list of numbers.
    void SetMetadataNumbers(const std::string& key, const std::vector<double>& numbers);

    /// @return The metadata entry `key`, which must exist.
    const std::string& GetMetadata(const std::string& key) const;

    /// @return The metadata entry `key`, which must be a list of `expectedCount` numbers.
    std::vector<double> GetMetadataNumbers(const std::string& key, size_t expectedCount) const;

    /// Throw InvalidSetting unless the metadata entry `key` equals `expectedText`.
    void RequireMetadata(const std::string& key, const std::string& expectedText) const;

    /// Throw InvalidSetting with the file name and `messageParts`, unless `condition` is true.
    template <typename... MessageParts>
    void RequireValid(bool condition, const MessageParts&... messageParts) const
    {
        Require(condition, "weight file '", m_name, "': ", messageParts...);
    }

  private:
    /// Parse and check the bytes of a file.
    WeightFile(std::string_view bytes, std::string name, int);

    /// @return The result of `action`. An InvalidSetting is rethrown with the file name prepended.
    template <typename Action>
    auto RunWithFileContext(const Action& action) const;

    std::string m_name;     ///< File name, for error messages
    Safetensors m_contents; ///< Tensors and metadata
};

} // namespace ns3::fddmimo

#endif // FDD_WEIGHT_FILE_H
