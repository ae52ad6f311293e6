// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BAND_MATRIX_H
#define FDD_BAND_MATRIX_H

#include "ns3/fdd-lanes.h"

namespace ns3::fddmimo
{

using ComplexFloat = SplitComplex<float>; ///< Single-precision complex scalar

/// @return `value` in single precision.
inline ComplexFloat
ConvertToFloat(Complex value)
{
    return {static_cast<float>(value.real()), static_cast<float>(value.imag())};
}

/**
 * Single-precision complex matrix for the codebook searches, with its columns in zero-padded
 * blocks.
 */
class BandMatrix
{
  public:
    /// Construct a zero matrix of `rowCount` rows and `blockCount` blocks.
    explicit BandMatrix(uint32_t rowCount = 0, uint32_t blockCount = 0);

    /**
     * Copy conj(matrix) diag(scales) to the blocks starting at `firstBlock`. `matrix` must have the
     * same number of rows as this matrix.
     */
    void SetConjugate(const ComplexMatrix& matrix,
                      const RealVector& scales,
                      uint32_t firstBlock = 0);

    /// Set every entry to zero.
    void SetZero();

    /// @return The number of blocks.
    uint32_t GetBlockCount() const
    {
        return m_blockCount;
    }

    /// @return A pointer to the contiguous rows of `block`.
    ComplexBlockLanes* operator[](uint32_t block)
    {
        return m_entries.data() + block * m_rowCount;
    }

    /// @return A read-only pointer to the contiguous rows of `block`.
    const ComplexBlockLanes* operator[](uint32_t block) const
    {
        return m_entries.data() + block * m_rowCount;
    }

    /// @return The entry at `row` and `column`, where the column index runs over all blocks.
    ComplexFloat GetEntry(uint32_t row, uint32_t column) const
    {
        const ComplexBlockLanes& lanes = (*this)[column / BLOCK_SIZE][row];
        return {lanes.re[column % BLOCK_SIZE], lanes.im[column % BLOCK_SIZE]};
    }

  private:
    uint32_t m_rowCount;                      ///< Number of rows of each block
    uint32_t m_blockCount;                    ///< Number of blocks
    std::vector<ComplexBlockLanes> m_entries; ///< Entries, at index block x m_rowCount + row
};

/**
 * @return The power of each column of `layer`. Throws InvalidSetting if it is not portCount x
 *     subbandCount or its power is not finite.
 */
RealVector ComputeSubbandPowers(const ComplexMatrix& layer,
                                uint32_t portCount,
                                uint32_t subbandCount);

} // namespace ns3::fddmimo

#endif // FDD_BAND_MATRIX_H
