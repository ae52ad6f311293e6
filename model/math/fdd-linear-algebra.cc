// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-linear-algebra.h"

#include "fdd-cholesky.h"
#include "fdd-small-products.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <numbers>

namespace ns3::fddmimo
{

Index
Eigenmodes::CountValuesAbove(double relativeThreshold) const
{
    return values.size() == 0 ? 0 : (values.array() > relativeThreshold * values[0]).count();
}

void
Eigenmodes::TruncateModes(Index modeCount)
{
    values.conservativeResize(modeCount);
    vectors.conservativeResize(Eigen::NoChange, modeCount);
}

ComplexMatrix
Eigenmodes::ComputeFactor() const
{
    return vectors * values.cwiseSqrt().asDiagonal();
}

Eigenmodes
ComputeEigenmodes(const ComplexMatrix& covariance)
{
    const Eigen::SelfAdjointEigenSolver<ComplexMatrix> solver(covariance);
    return {solver.eigenvalues().reverse().cwiseMax(0.0),
            solver.eigenvectors().rowwise().reverse()};
}

void
InvertPositiveDefinite(ComplexMatrix& matrix)
{
    // Closed-form inverses lose too much precision for matrices larger than 2 x 2.
    if (matrix.rows() == 1)
    {
        matrix(0) = 1 / matrix(0).real();
    }
    else if (matrix.rows() == 2)
    {
        std::swap(matrix(0, 0), matrix(1, 1));
        matrix(1, 0) = -matrix(1, 0);
        matrix(0, 1) = std::conj(matrix(1, 0));
        matrix *= 1 / (matrix(0, 0).real() * matrix(1, 1).real() - std::norm(matrix(1, 0)));
    }
    else
    {
        // With N = L^-1, which is lower triangular too, the inverse is N^H N.
        FactorizeCholesky(matrix);
        const Index size = matrix.rows();
        thread_local ComplexMatrix adjoint;
        thread_local ComplexMatrix inverse;
        adjoint.setZero(size, size);
        for (Index j = 0; j < size; ++j)
        {
            auto column = adjoint.col(j);
            column[j] = 1 / matrix(j, j).real();
            for (Index k = 0; k < j; ++k)
            {
                column.head(k + 1) -=
                    adjoint.col(k).head(k + 1) * (std::conj(matrix(j, k)) * column[j].real());
            }
        }
        inverse = adjoint.adjoint();
        Multiply(adjoint, inverse, matrix);
    }
}

Eigenmodes
ComputeEigenmodesFromFactor(const ComplexMatrix& factor, double relativeThreshold)
{
    // L^H L has the same nonzero eigenvalues as L L^H, so decompose the smaller matrix.
    const bool isTall = factor.cols() < factor.rows();
    Eigenmodes modes = ComputeEigenmodes(isTall ? ComputeAdjointProduct(factor, factor)
                                                : ComputeOuterProduct(factor));
    modes.TruncateModes(modes.CountValuesAbove(relativeThreshold));
    if (isTall)
    {
        modes.vectors = ComputeProduct(factor, modes.vectors);
        modes.vectors.colwise().normalize();
    }
    return modes;
}

namespace
{

/**
 * Pivoted Cholesky factorisation, whose pivot is the largest entry of `residualDiagonal`.
 * `subtractColumn(pivot, vector)` subtracts column `pivot` of the covariance from the vector.
 */
template <typename SubtractColumn>
ComplexMatrix
FactorizePivotedCholesky(RealVector residualDiagonal,
                         double relativeTolerance,
                         const SubtractColumn& subtractColumn)
{
    const Index size = residualDiagonal.size();
    const double minPivot = relativeTolerance * residualDiagonal.maxCoeff();
    ComplexMatrix factor(size, size);
    ComplexVector nextColumn(size);
    Index rank = 0;
    for (Index pivot = 0; rank < size && residualDiagonal.maxCoeff(&pivot) > minPivot; ++rank)
    {
        Multiply(factor.leftCols(rank), factor.row(pivot).head(rank).adjoint(), nextColumn);
        subtractColumn(pivot, nextColumn);
        factor.col(rank) = nextColumn * (-1 / std::sqrt(residualDiagonal[pivot]));
        residualDiagonal -= factor.col(rank).cwiseAbs2();
    }
    return factor.leftCols(rank);
}

} // namespace

ComplexMatrix
FactorizeCovariance(const ComplexMatrix& covariance, double relativeTolerance)
{
    return FactorizePivotedCholesky(
        covariance.diagonal().real(),
        relativeTolerance,
        [&](Index pivot, ComplexVector& nextColumn) { nextColumn -= covariance.col(pivot); });
}

ComplexMatrix
FactorizeToeplitz(const ComplexVector& firstColumn)
{
    const Index size = firstColumn.size();
    return FactorizePivotedCholesky(RealVector::Constant(size, firstColumn[0].real()),
                                    1e-11,
                                    [&](Index pivot, ComplexVector& nextColumn) {
                                        nextColumn.head(pivot) -=
                                            firstColumn.segment(1, pivot).reverse().conjugate();
                                        nextColumn.tail(size - pivot) -=
                                            firstColumn.head(size - pivot);
                                    });
}

RealMatrix
ComputeCovarianceOverlaps(const std::vector<ComplexMatrix>& factors)
{
    // The trace is the Frobenius inner product of the covariances, accumulated over blocks of
    // columns. Entries below the diagonal block are weighted to include their Hermitian
    // counterparts.
    constexpr Index BLOCK_COLUMN_COUNT = 16;
    const Index size = factors.at(0).rows();
    Eigen::MatrixXf innerProducts = Eigen::MatrixXf::Zero(std::ssize(factors), std::ssize(factors));
    for (Index firstColumn = 0; firstColumn < size; firstColumn += BLOCK_COLUMN_COUNT)
    {
        ComplexMatrix block(size - firstColumn, std::min(BLOCK_COLUMN_COUNT, size - firstColumn));
        Eigen::MatrixXf entries(2 * block.size(), innerProducts.cols());
        for (Index n = 0; n < innerProducts.cols(); ++n)
        {
            const ComplexMatrix factor = factors[n].bottomRows(block.rows()) / factors[n].norm();
            Multiply(factor, factor.topRows(block.cols()).adjoint(), block);
            block.bottomRows(block.rows() - block.cols()) *= std::numbers::sqrt2;
            entries.col(n) << ViewAsColumn(block).real().cast<float>(),
                ViewAsColumn(block).imag().cast<float>();
        }
        // Flush entries below 1e-12 to zero: their products would be subnormal, which is slow.
        entries = (entries.array().abs() > 1e-12F).select(entries, 0);
        innerProducts.noalias() += entries.transpose() * entries;
    }
    const RealVector powers = RealVector::NullaryExpr(innerProducts.cols(), [&](Index n) {
        return factors[n].squaredNorm();
    });
    return powers.asDiagonal() * innerProducts.cast<double>().cwiseMax(0) * powers.asDiagonal();
}

ComplexMatrix
ComputeOrthogonalComplement(const ComplexMatrix& columns)
{
    if (columns.cols() == 0)
    {
        return ComplexMatrix::Identity(columns.rows(), columns.rows());
    }
    Eigen::ColPivHouseholderQR<ComplexMatrix> qr(columns);
    qr.setThreshold(1e-11);
    const ComplexMatrix q = qr.householderQ();
    return q.rightCols(columns.rows() - qr.rank());
}

ComplexMatrix
ComputeUnitaryFactor(const ComplexMatrix& columns)
{
    const Eigen::HouseholderQR<ComplexMatrix> qr(columns);
    ComplexMatrix q = qr.householderQ();
    for (Index i = 0; i < qr.matrixQR().diagonalSize(); ++i)
    {
        q.col(i) *= std::polar(1.0, std::arg(qr.matrixQR()(i, i)));
    }
    return q;
}

ComplexMatrix
ComputeProduct(const ComplexMatrix& a, const ComplexMatrix& b)
{
    // Multiply by blocks of rows of a, so that each block stays in the CPU cache while b is read.
    constexpr Index BLOCK_ROW_COUNT = 32;
    ComplexMatrix product(a.rows(), b.cols());
    if (a.rows() <= BLOCK_ROW_COUNT)
    {
        Multiply(a, b, product);
        return product;
    }
    ComplexMatrix rowBlock;
    for (Index row = 0; row < a.rows(); row += BLOCK_ROW_COUNT)
    {
        rowBlock = a.middleRows(row, std::min(BLOCK_ROW_COUNT, a.rows() - row));
        Multiply(rowBlock, b, product.middleRows(row, rowBlock.rows()));
    }
    return product;
}

ComplexMatrix
ComputeAdjointProduct(const ComplexMatrix& a, const ComplexMatrix& b)
{
    return ComputeProduct(a.adjoint(), b);
}

ComplexMatrix
ComputeOuterProduct(const ComplexMatrix& factor)
{
    return ComputeProduct(factor, factor.adjoint());
}

RealVector
ComputeBeamPowers(const ComplexMatrix& beams, const ComplexMatrix& factor)
{
    return ComputeAdjointProduct(beams, factor).rowwise().squaredNorm();
}

} // namespace ns3::fddmimo
