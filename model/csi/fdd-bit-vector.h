// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BIT_VECTOR_H
#define FDD_BIT_VECTOR_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ns3::fddmimo
{

/// A bit string of arbitrary length, packed most significant bit first.
class BitVector
{
  public:
    /// @return The number of bits.
    size_t GetSize() const
    {
        return m_bitCount;
    }

    /// Append the `width` least significant bits of `value`. `width` must be at most 64.
    void Append(uint64_t value, uint32_t width);

    /// Append `bitCount` bits of `source`, starting at bit `offset`.
    void Append(const BitVector& source, size_t offset, size_t bitCount);

    /**
     * @return The `width` bits (at most 64) starting at bit `offset`. Throws InvalidSetting if they
     *     extend past the end.
     */
    uint64_t Read(size_t offset, uint32_t width) const;

    /// Invert the bit at `offset`.
    void FlipBit(size_t offset);

    /// @return Whether both vectors contain the same bits.
    bool operator==(const BitVector&) const = default;

  private:
    std::vector<uint8_t> m_bytes; ///< Packed bits, padded with zeros
    size_t m_bitCount{0};         ///< Number of valid bits in m_bytes
};

/**
 * Sequential reader of the fields of a BitVector. A field that extends past the end, which bit
 * errors can cause, reads as 0.
 */
class BitReader
{
  public:
    /// Start reading at the first bit. `bits` must outlive the reader.
    explicit BitReader(const BitVector& bits);

    /// @return The next field of `width` bits (at most 64).
    uint64_t Next(uint32_t width);

  private:
    const BitVector& m_bits; ///< Bit string being read
    size_t m_offset{0};      ///< Bit offset of the next field
};

/// @return ceil(log2(valueCount)): the width of an index into `valueCount` >= 1 values.
uint32_t CountIndexBits(uint64_t valueCount);

} // namespace ns3::fddmimo

#endif // FDD_BIT_VECTOR_H
