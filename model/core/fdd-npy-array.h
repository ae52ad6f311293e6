// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NPY_ARRAY_H
#define FDD_NPY_ARRAY_H

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/**
 * A memory-mapped NumPy .npy file of real or complex floating-point numbers.
 *
 * Single and double precision, both byte orders, and C and Fortran order are supported. For any
 * other file, the constructor throws InvalidSetting with the path and the cause.
 */
class NpyArray
{
  public:
    /// Map the file at `path`, and validate its header against the file size.
    explicit NpyArray(const std::string& path);

    /// @return The length of each axis.
    const std::vector<int64_t>& GetShape() const;

    /// @return The stride of each axis, in entries.
    const std::vector<int64_t>& GetStrides() const;

    /// @return The number of entries.
    int64_t GetEntryCount() const;

    /// @return Whether the entries are complex.
    bool IsComplex() const;

    /// @return The entry at `offset`, which is the sum over all axes of index times stride.
    std::complex<double> GetEntry(int64_t offset) const;

    /// Release the resident pages of the mapping. The next access reloads them from the file.
    void ReleasePages() const;

    /// @return The path, entry type and shape of the array, as a prefix for messages.
    std::string GetDescription() const;

  private:
    /// Parse the entry type, shape and storage order from the dictionary in `header`.
    void ParseHeader(const std::string& header);

    std::string m_path;                    ///< Path of the file
    std::shared_ptr<const char> m_mapping; ///< Memory mapping of the entire file
    uint64_t m_fileSize{0};                ///< File size, in bytes
    const char* m_entries{nullptr};        ///< Address of the first entry, after the header
    std::vector<int64_t> m_shape;          ///< Length of each axis
    std::vector<int64_t> m_strides;        ///< Stride of each axis, in entries
    bool m_isComplex{false};               ///< Whether entries are complex rather than real
    bool m_isDoublePrecision{false}; ///< Whether entries have double rather than single precision
    bool m_isByteSwapped{false};     ///< Whether the file's byte order differs from the host's
};

} // namespace ns3::fddmimo

#endif // FDD_NPY_ARRAY_H
