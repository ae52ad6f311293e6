// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MATRIX_BATCH_H
#define FDD_MATRIX_BATCH_H

#include "fdd-lanes.h"

#include <algorithm>

namespace ns3::fddmimo
{

/// Number of lanes of DoubleLanes: one AVX-512 register
constexpr int DOUBLE_LANE_COUNT = 8;

/// SIMD array for problems whose condition number is too large for single precision.
using DoubleLanes = Eigen::Array<double, DOUBLE_LANE_COUNT, 1>;

/// @return A reference to lane `lane` of `value`.
template <typename Real>
auto&
GetLane(Real& value, size_t lane)
{
    return value[static_cast<Index>(lane)];
}

/// @return Lane `lane` of `value`, in double precision.
template <typename Real>
Complex
ReadLane(const SplitComplex<Real>& value, size_t lane)
{
    return {GetLane(value.re, lane), GetLane(value.im, lane)};
}

/// Set lane `lane` of `value` to `entry`.
template <typename Real>
void
WriteLane(SplitComplex<Real>& value, size_t lane, Complex entry)
{
    GetLane(value.re, lane) = entry.real();
    GetLane(value.im, lane) = entry.imag();
}

/**
 * Complex matrices of equal shape, one in each lane of Real: BlockLanes or DoubleLanes. The lane
 * is the innermost index, and each row is contiguous.
 */
template <typename Real>
class MatrixBatch
{
  public:
    /// Set the shape. The entries are unspecified unless they exist already at the same offset.
    void SetShape(size_t rowCount, size_t columnCount)
    {
        m_rowCount = rowCount;
        m_columnCount = columnCount;
        m_entries.resize(std::max(m_entries.size(), rowCount * columnCount));
    }

    /// Set the shape, and set all entries to zero.
    void SetZero(size_t rowCount, size_t columnCount)
    {
        SetShape(rowCount, columnCount);
        std::fill_n(m_entries.begin(), rowCount * columnCount, SplitComplex<Real>());
    }

    /// @return The number of rows.
    size_t GetRowCount() const
    {
        return m_rowCount;
    }

    /// @return The number of columns.
    size_t GetColumnCount() const
    {
        return m_columnCount;
    }

    /// @return The first entry of `row`.
    SplitComplex<Real>* operator[](size_t row)
    {
        return m_entries.data() + row * m_columnCount;
    }

    /// @return The first entry of `row`, read-only.
    const SplitComplex<Real>* operator[](size_t row) const
    {
        return m_entries.data() + row * m_columnCount;
    }

  private:
    size_t m_rowCount{0};                      ///< Number of rows
    size_t m_columnCount{0};                   ///< Number of columns
    std::vector<SplitComplex<Real>> m_entries; ///< Entries in row-major order, and spare capacity
};

using FloatBatch = MatrixBatch<BlockLanes>;   ///< BLOCK_SIZE single-precision matrices
using DoubleBatch = MatrixBatch<DoubleLanes>; ///< DOUBLE_LANE_COUNT double-precision matrices

/**
 * Set lane k of `batch` to `scale` times column k of `columns`, which holds a row-major matrix of
 * the batch's shape. Lanes beyond the last column repeat it.
 */
void LoadBatch(const Eigen::Ref<const Eigen::MatrixXcf>& columns, float scale, FloatBatch& batch);

/// Set column k of `columns` to the leading entries of lane k of `batch`, in row-major order.
void StoreBatch(const FloatBatch& batch, Eigen::Ref<Eigen::MatrixXcf> columns);

/**
 * Rotate the rows of each matrix H into its eigenmodes: orthogonal rows with the same H^H H.
 *
 * @param rows H (receive dimensions x ports), with entries of about unit magnitude. Replaced by
 *     W^H H, strongest row first.
 * @param rotation Set to the unitary W^T, so that each row is one left singular vector of H.
 */
void DiagonaliseRows(FloatBatch& rows, FloatBatch& rotation);

/**
 * Replace the lower triangle of the positive definite `matrix` by its Cholesky factor L. The
 * imaginary part of each diagonal entry is set to the reciprocal of its real part.
 */
void FactorizeBatch(DoubleBatch& matrix);

/// Replace `vector` by L^-1 `vector`, where `factor` is the L of FactorizeBatch().
void WhitenBatch(const DoubleBatch& factor, SplitComplex<DoubleLanes>* vector);

/// Replace `vector` by R^-1 `vector`, where `factor` is the result of FactorizeBatch() for R.
void SolveBatch(const DoubleBatch& factor, SplitComplex<DoubleLanes>* vector);

/// @return Entry (`index`, `index`) of R^-1, where `factor` is the result of FactorizeBatch() for
/// R.
DoubleLanes ComputeInverseDiagonal(const DoubleBatch& factor, size_t index);

} // namespace ns3::fddmimo

#endif // FDD_MATRIX_BATCH_H
