// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-matrix-batch.h"

namespace ns3::fddmimo
{

namespace
{

using BatchEntry = SplitComplex<DoubleLanes>;

/// Square block of floats, which Eigen transposes in SIMD registers.
using Tile = Eigen::Matrix<float, BLOCK_SIZE, BLOCK_SIZE>;

constexpr float EPSILON = 1e-7F; ///< Relative rounding error of single precision

/// Replace (x, y) by (c x + conj(w) y, c y - w x).
EIGEN_ALWAYS_INLINE void
RotatePair(ComplexBlockLanes& x,
           ComplexBlockLanes& y,
           const BlockLanes& c,
           const ComplexBlockLanes& w)
{
    const ComplexBlockLanes negatedX{-x.re, -x.im};
    x = x.MultiplyByReal(c);
    x.AddConjugateProduct(w, y);
    y = y.MultiplyByReal(c);
    y.AddProduct(w, negatedX);
}

/**
 * Apply the Jacobi rotation that sets entry (p, q) of the Hermitian `gram` to zero, and moves the
 * larger eigenvalue to (p, p). The same rotation is applied to the rows of `vectors`.
 */
void
ApplyJacobiRotation(FloatBatch& gram, FloatBatch& vectors, size_t p, size_t q)
{
    // The offset is below the rounding error. It prevents 0 / 0, and subnormal numbers.
    const ComplexBlockLanes offDiagonal{gram[p][q].re + 0.01F * EPSILON, gram[p][q].im};
    const BlockLanes power = offDiagonal.GetSquaredMagnitude() + 1e-37F;
    const BlockLanes magnitude = sqrt(power);
    const BlockLanes mean = (gram[p][p].re + gram[q][q].re) * 0.5F;
    const BlockLanes halfDifference = gram[p][p].re - mean;
    const BlockLanes radius = sqrt(halfDifference * halfDifference + power);
    const BlockLanes larger = sqrt(0.5F + 0.5F * abs(halfDifference) / radius);
    const BlockLanes smaller = 0.5F * magnitude / (radius * larger);
    const BlockLanes isSorted = ComputeStep(halfDifference);
    const BlockLanes cosine = isSorted * larger + (1.0F - isSorted) * smaller;
    const BlockLanes sine = isSorted * smaller + (1.0F - isSorted) * larger;
    const ComplexBlockLanes w = offDiagonal.MultiplyByReal(BlockLanes(sine / magnitude));
    for (size_t k = 0; k < gram.GetRowCount(); ++k)
    {
        RotatePair(vectors[p][k], vectors[q][k], cosine, w);
        if (k != p && k != q)
        {
            RotatePair(gram[k][p], gram[k][q], cosine, w);
            gram[p][k] = {gram[k][p].re, -gram[k][p].im};
            gram[q][k] = {gram[k][q].re, -gram[k][q].im};
        }
    }
    gram[p][p].re = mean + radius;
    gram[q][q].re = mean - radius;
    gram[p][q] = gram[q][p] = {};
}

/// Set the rows of `vectors` to the eigenvectors of the Hermitian `gram`, in descending order.
void
ComputeEigenvectors(FloatBatch& gram, FloatBatch& vectors)
{
    constexpr int MAX_SWEEP_COUNT = 30;
    const size_t size = gram.GetRowCount();
    vectors.SetZero(size, size);
    for (size_t k = 0; k < size; ++k)
    {
        vectors[k][k].re = BlockLanes::Ones();
    }

    // Convergence is quadratic, so a sweep that starts with an off-diagonal power of EPSILON is the
    // last. One rotation solves a 2 x 2 matrix.
    bool hasConverged = size == 1;
    for (int sweep = 0; sweep < MAX_SWEEP_COUNT && !hasConverged; ++sweep)
    {
        BlockLanes excessPower = BlockLanes::Zero();
        for (size_t p = 0; p < size; ++p)
        {
            for (size_t q = p + 1; q < size; ++q)
            {
                excessPower += gram[p][q].GetSquaredMagnitude();
                ApplyJacobiRotation(gram, vectors, p, q);
            }
        }
        excessPower -= EPSILON * gram[0][0].re * gram[0][0].re;
        hasConverged = size == 2 || excessPower.maxCoeff() <= EPSILON * EPSILON;
    }
}

} // namespace

void
LoadBatch(const Eigen::Ref<const Eigen::MatrixXcf>& columns, float scale, FloatBatch& batch)
{
    const Index componentCount = 2 * columns.rows();
    auto* target = reinterpret_cast<BlockLanes*>(batch[0]);
    Tile tile = Tile::Zero();
    for (Index first = 0; first < componentCount; first += BLOCK_SIZE)
    {
        const Index count = std::min<Index>(BLOCK_SIZE, componentCount - first);
        for (Index lane = 0; lane < BLOCK_SIZE; ++lane)
        {
            const float* source = reinterpret_cast<const float*>(
                                      columns.col(std::min(lane, columns.cols() - 1)).data()) +
                                  first;
            count == BLOCK_SIZE ? std::copy_n(source, BLOCK_SIZE, &tile(0, lane))
                                : std::copy_n(source, count, &tile(0, lane));
        }
        tile.transposeInPlace();
        for (Index k = 0; k < count; ++k)
        {
            target[first + k] = scale * tile.col(k);
        }
    }
}

void
StoreBatch(const FloatBatch& batch, Eigen::Ref<Eigen::MatrixXcf> columns)
{
    const Index componentCount = 2 * columns.rows();
    const auto* source = reinterpret_cast<const BlockLanes*>(batch[0]);
    Tile tile = Tile::Zero();
    for (Index first = 0; first < componentCount; first += BLOCK_SIZE)
    {
        const Index count = std::min<Index>(BLOCK_SIZE, componentCount - first);
        for (Index k = 0; k < count; ++k)
        {
            tile.col(k) = source[first + k];
        }
        tile.transposeInPlace();
        for (Index lane = 0; lane < columns.cols(); ++lane)
        {
            float* target = reinterpret_cast<float*>(columns.col(lane).data()) + first;
            count == BLOCK_SIZE ? std::copy_n(&tile(0, lane), BLOCK_SIZE, target)
                                : std::copy_n(&tile(0, lane), count, target);
        }
    }
}

void
DiagonaliseRows(FloatBatch& rows, FloatBatch& rotation)
{
    const size_t rowCount = rows.GetRowCount();
    const size_t columnCount = rows.GetColumnCount();
    thread_local FloatBatch gram;
    gram.SetShape(rowCount, rowCount);
    for (size_t p = 0; p < rowCount; ++p)
    {
        for (size_t q = p; q < rowCount; ++q)
        {
            gram[p][q] = ComputeInnerProduct(rows[q], rows[p], columnCount);
            gram[q][p] = {gram[p][q].re, -gram[p][q].im};
        }
    }
    ComputeEigenvectors(gram, rotation);
    ComplexBlockLanes* column = gram[0];
    for (size_t port = 0; port < columnCount; ++port)
    {
        for (size_t row = 0; row < rowCount; ++row)
        {
            column[row] = rows[row][port];
        }
        for (size_t row = 0; row < rowCount; ++row)
        {
            rows[row][port] = ComputeInnerProduct(rotation[row], column, rowCount);
        }
    }
}

void
FactorizeBatch(DoubleBatch& matrix)
{
    for (size_t i = 0; i < matrix.GetRowCount(); ++i)
    {
        for (size_t j = 0; j <= i; ++j)
        {
            const BatchEntry sum = ComputeInnerProduct(matrix[j], matrix[i], j);
            const BatchEntry residual{matrix[i][j].re - sum.re, matrix[i][j].im - sum.im};
            if (j < i)
            {
                matrix[i][j] = residual.MultiplyByReal(matrix[j][j].im);
                continue;
            }
            matrix[i][i].re = residual.re.max(1e-300).sqrt();
            matrix[i][i].im = matrix[i][i].re.inverse();
        }
    }
}

void
WhitenBatch(const DoubleBatch& factor, BatchEntry* vector)
{
    for (size_t i = 0; i < factor.GetRowCount(); ++i)
    {
        const BatchEntry sum = SumProducts<false>(factor[i], 1, vector, i);
        vector[i] = BatchEntry{vector[i].re - sum.re, vector[i].im - sum.im}.MultiplyByReal(
            factor[i][i].im);
    }
}

void
SolveBatch(const DoubleBatch& factor, BatchEntry* vector)
{
    WhitenBatch(factor, vector);
    const size_t size = factor.GetRowCount();
    for (size_t i = size; i-- > 0;)
    {
        BatchEntry sum;
        for (size_t j = i + 1; j < size; ++j)
        {
            sum.AddConjugateProduct(factor[j][i], vector[j]);
        }
        vector[i] = BatchEntry{vector[i].re - sum.re, vector[i].im - sum.im}.MultiplyByReal(
            factor[i][i].im);
    }
}

DoubleLanes
ComputeInverseDiagonal(const DoubleBatch& factor, size_t index)
{
    thread_local DoubleBatch column;
    column.SetZero(1, factor.GetRowCount());
    column[0][index].re.setOnes();
    WhitenBatch(factor, column[0]);
    return ComputeInnerProduct(column[0], column[0], factor.GetRowCount()).re;
}

} // namespace ns3::fddmimo
