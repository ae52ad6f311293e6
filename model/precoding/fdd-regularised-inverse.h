// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REGULARISED_INVERSE_H
#define FDD_REGULARISED_INVERSE_H

#include "ns3/fdd-matrix.h"

namespace ns3::fddmimo
{

/**
 * A = (H^H H + D)^-1 for unit-norm columns H and a diagonal loading D, updated as columns are
 * appended or removed at the end.
 *
 * The diagonal of A gives the SINRs of an MMSE receiver. A is stored as N N^H, where N is the
 * inverse of the Cholesky factor, so appending a column costs K^2 + K x rows operations instead of
 * K^3.
 */
class RegularisedInverse
{
  public:
    /// Remove all columns after the first `columnCount`.
    void TruncateColumns(Index columnCount);

    /**
     * Append the unit-norm column `direction`. `loading` is its entry of D, clamped to [1e-6, 1e8]
     * for numerical precision.
     */
    void AppendColumn(const Eigen::Ref<const ComplexVector>& direction, double loading);

    /// @return The linear SINR of column `index` after an MMSE receiver, if D is 1 / SNR.
    double ComputeSinr(Index index) const;

  private:
    Index m_columnCount{0};         ///< Number of columns of H
    ComplexMatrix m_directions;     ///< Matrix H, in the top-left block
    RealVector m_loadings;          ///< Diagonal of D, in the leading entries
    ComplexMatrix m_inverseFactor;  ///< Upper triangular inverse Cholesky factor N
    ComplexVector m_whitenedColumn; ///< Scratch buffer for t = N^H H^H h
};

} // namespace ns3::fddmimo

#endif // FDD_REGULARISED_INVERSE_H
