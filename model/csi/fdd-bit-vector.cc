// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-bit-vector.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <bit>

namespace ns3::fddmimo
{

void
BitVector::Append(uint64_t value, uint32_t width)
{
    RequireInRange("the width of a BitVector field", width, 0, 64, " bits");
    m_bytes.resize((m_bitCount + width + 7) / 8);
    while (width > 0)
    {
        const uint32_t freeBitCount = 8 - m_bitCount % 8;
        const uint32_t chunkWidth = std::min(freeBitCount, width);
        width -= chunkWidth;
        m_bytes[m_bitCount / 8] |= ((value >> width) & ((1U << chunkWidth) - 1))
                                   << (freeBitCount - chunkWidth);
        m_bitCount += chunkWidth;
    }
}

void
BitVector::Append(const BitVector& source, size_t offset, size_t bitCount)
{
    for (size_t copiedBitCount = 0; copiedBitCount < bitCount; copiedBitCount += 64)
    {
        const auto width = static_cast<uint32_t>(std::min<size_t>(64, bitCount - copiedBitCount));
        Append(source.Read(offset + copiedBitCount, width), width);
    }
}

uint64_t
BitVector::Read(size_t offset, uint32_t width) const
{
    Require(width <= 64 && offset + width <= m_bitCount,
            "cannot read ",
            width,
            " bits at bit offset ",
            offset,
            " of a report of ",
            m_bitCount,
            " bits");
    uint64_t value = 0;
    while (width > 0)
    {
        const uint32_t unreadBitCount = 8 - offset % 8;
        const uint32_t chunkWidth = std::min(unreadBitCount, width);
        value = (value << chunkWidth) |
                ((m_bytes[offset / 8] >> (unreadBitCount - chunkWidth)) & ((1U << chunkWidth) - 1));
        offset += chunkWidth;
        width -= chunkWidth;
    }
    return value;
}

void
BitVector::FlipBit(size_t offset)
{
    Require(offset < m_bitCount,
            "cannot flip bit ",
            offset,
            " of a report of ",
            m_bitCount,
            " bits");
    m_bytes[offset / 8] ^= 0x80U >> (offset % 8);
}

BitReader::BitReader(const BitVector& bits)
    : m_bits(bits)
{
}

uint64_t
BitReader::Next(uint32_t width)
{
    m_offset += width;
    return m_offset <= m_bits.GetSize() ? m_bits.Read(m_offset - width, width) : 0;
}

uint32_t
CountIndexBits(uint64_t valueCount)
{
    return std::bit_width(valueCount - 1);
}

} // namespace ns3::fddmimo
