// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINEAR_ALGEBRA_H
#define FDD_LINEAR_ALGEBRA_H

#include "fdd-matrix.h"

namespace ns3::fddmimo
{

/// The eigenmodes of a covariance matrix, in descending order of eigenvalue.
struct Eigenmodes
{
    RealVector values;     ///< Non-negative eigenvalues, in descending order
    ComplexMatrix vectors; ///< Unit-norm eigenvectors, one column per eigenvalue

    /// @return The number of eigenvalues above `relativeThreshold` times the largest eigenvalue.
    Index CountValuesAbove(double relativeThreshold) const;

    /// Discard all but the `modeCount` eigenmodes with the largest eigenvalues.
    void TruncateModes(Index modeCount);

    /// @return L = U diag(values)^(1/2), so that the covariance is L L^H.
    ComplexMatrix ComputeFactor() const;
};

/// @return All eigenmodes of a Hermitian, positive semi-definite matrix.
Eigenmodes ComputeEigenmodes(const ComplexMatrix& covariance);

/**
 * @return The eigenmodes of L L^H, for L = `factor`, whose eigenvalues exceed `relativeThreshold`
 *     times the largest eigenvalue.
 */
Eigenmodes ComputeEigenmodesFromFactor(const ComplexMatrix& factor, double relativeThreshold);

/**
 * @return A low-rank factor L such that L L^H matches `covariance` within `relativeTolerance` times
 *     its largest entry.
 */
ComplexMatrix FactorizeCovariance(const ComplexMatrix& covariance, double relativeTolerance);

/**
 * @return A low-rank factor of the Hermitian Toeplitz covariance defined by `firstColumn`, with a
 *     relative tolerance of 1e-11.
 */
ComplexMatrix FactorizeToeplitz(const ComplexVector& firstColumn);

/**
 * @return tr(L_i L_i^H L_j L_j^H) for each pair of `factors`, in single precision. All factors must
 *     have the same row count.
 */
RealMatrix ComputeCovarianceOverlaps(const std::vector<ComplexMatrix>& factors);

/**
 * @return An orthonormal basis of the orthogonal complement of `columns`, which may be linearly
 *     dependent.
 */
ComplexMatrix ComputeOrthogonalComplement(const ComplexMatrix& columns);

/// @return The square unitary Q of `columns` = Q R, where R has a non-negative diagonal.
ComplexMatrix ComputeUnitaryFactor(const ComplexMatrix& columns);

/// Invert a positive definite matrix in place.
void InvertPositiveDefinite(ComplexMatrix& matrix);

/// @return The matrix product a b, for any size. It is not inline, so it is compiled only once.
ComplexMatrix ComputeProduct(const ComplexMatrix& a, const ComplexMatrix& b);

/// @return The matrix product a^H b.
ComplexMatrix ComputeAdjointProduct(const ComplexMatrix& a, const ComplexMatrix& b);

/// @return The matrix product L L^H, for L = `factor`.
ComplexMatrix ComputeOuterProduct(const ComplexMatrix& factor);

/**
 * @return The mean received power t^H L L^H t for each column t of `beams`, on a channel with
 *     covariance factor L = `factor`.
 */
RealVector ComputeBeamPowers(const ComplexMatrix& beams, const ComplexMatrix& factor);

} // namespace ns3::fddmimo

#endif // FDD_LINEAR_ALGEBRA_H
