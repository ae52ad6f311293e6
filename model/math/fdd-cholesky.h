// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHOLESKY_H
#define FDD_CHOLESKY_H

#include "fdd-matrix.h"

#include <algorithm>
#include <cmath>

namespace ns3::fddmimo
{

// Eigen's LLT also computes a matrix norm and uses complex division, which dominate its run time
// for matrices of a few antennas.

/**
 * Replace the positive definite `matrix` R by its lower triangular Cholesky factor L, with R = L
 * L^H. Only the lower triangle of R is read.
 */
template <typename SquareMatrix>
void
FactorizeCholesky(SquareMatrix& matrix)
{
    const Index size = matrix.rows();
    for (Index j = 0; j < size; ++j)
    {
        for (Index k = 0; k < j; ++k)
        {
            const Complex weight = std::conj(matrix(j, k));
            for (Index i = j; i < size; ++i)
            {
                matrix(i, j) -= matrix(i, k) * weight;
            }
            matrix(k, j) = 0;
        }
        const double diagonalEntry = std::sqrt(std::max(matrix(j, j).real(), 1e-300));
        matrix(j, j) = diagonalEntry;
        for (Index i = j + 1; i < size; ++i)
        {
            matrix(i, j) *= 1 / diagonalEntry;
        }
    }
}

/// Replace the vector x at `column` by R^-1 x, where `factor` is the L from FactorizeCholesky().
template <typename SquareMatrix>
void
SolveCholesky(const SquareMatrix& factor, Complex* column)
{
    const Index size = factor.rows();
    for (Index j = 0; j < size; ++j)
    {
        const Complex solutionEntry = column[j] *= 1 / factor(j, j).real();
        for (Index i = j + 1; i < size; ++i)
        {
            column[i] -= factor(i, j) * solutionEntry;
        }
    }
    for (Index j = size - 1; j >= 0; --j)
    {
        Complex residual = column[j];
        for (Index i = j + 1; i < size; ++i)
        {
            residual -= std::conj(factor(i, j)) * column[i];
        }
        column[j] = residual * (1 / factor(j, j).real());
    }
}

} // namespace ns3::fddmimo

#endif // FDD_CHOLESKY_H
