// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SMALL_PRODUCTS_H
#define FDD_SMALL_PRODUCTS_H

#include "fdd-matrix.h"

namespace ns3::fddmimo
{

// Matrix products for the per-slot inner loops. With AVX2 they are up to twice as fast as Eigen's;
// see fdd-mimo-kernels. `product` must already have the result's size and must not alias an input.

/// Set `product` to a b.
void Multiply(const Eigen::Ref<const ComplexMatrix>& a,
              const Eigen::Ref<const ComplexMatrix>& b,
              Eigen::Ref<ComplexMatrix> product);

/// Set `product` to a^H x.
void MultiplyAdjoint(const Eigen::Ref<const ComplexMatrix>& a,
                     const Eigen::Ref<const ComplexVector>& x,
                     Eigen::Ref<ComplexVector> product);

/// Set `product` to a^T x.
void MultiplyTransposed(const Eigen::Ref<const ComplexMatrix>& a,
                        const Eigen::Ref<const ComplexVector>& x,
                        Eigen::Ref<ComplexVector> product);

/// Multiply() in single precision.
void MultiplyFloats(const Eigen::Ref<const Eigen::MatrixXcf>& a,
                    const Eigen::Ref<const Eigen::MatrixXcf>& b,
                    Eigen::Ref<Eigen::MatrixXcf> product);

/// MultiplyAdjoint() in single precision.
void MultiplyAdjointFloats(const Eigen::Ref<const Eigen::MatrixXcf>& a,
                           const Eigen::Ref<const Eigen::VectorXcf>& x,
                           Eigen::Ref<Eigen::VectorXcf> product);

/// The operands of MultiplyPadded(). All matrices are column-major.
struct PaddedProduct
{
    static constexpr Index ROW_MULTIPLE = 8; ///< Divisor of `rowCount`

    const std::complex<float>* a; ///< Left factor (rowCount x depth)
    const std::complex<float>* b; ///< Right factor (depth x columnCount)
    Index rowCount;               ///< Number of rows of the product
    Index depth;                  ///< Number of terms of each entry
    Index columnCount;            ///< Number of columns of the product
    float scale;                  ///< Factor on the product
    std::complex<float>* product; ///< Result
    Index productStride;          ///< Distance between the columns of the result
    /// Memory of the size of `b` that is prefetched during the product, for a later call
    const std::complex<float>* nextB;
};

/// Set the product to scale a b, for operands that need no remainder loops. @return |a b|^2.
float MultiplyPadded(const PaddedProduct& operands);

/**
 * @return A view of `entryCount` contiguous complex entries as interleaved real and imaginary
 *     parts. Eigen vectorises more operations for real than for complex numbers.
 */
template <typename Real>
Eigen::Map<Eigen::VectorX<Real>>
ViewAsReals(std::complex<Real>* data, Index entryCount)
{
    return {reinterpret_cast<Real*>(data), 2 * entryCount};
}

/// @return |x|^2. Eigen's squaredNorm() is not vectorised for complex numbers.
inline double
ComputePower(const Eigen::Ref<const ComplexVector>& x)
{
    return Eigen::Map<const RealVector>(reinterpret_cast<const double*>(x.data()), 2 * x.size())
        .squaredNorm();
}

/// ComputePower() in single precision.
inline float
ComputeFloatPower(const Eigen::Ref<const Eigen::VectorXcf>& x)
{
    return Eigen::Map<const Eigen::VectorXf>(reinterpret_cast<const float*>(x.data()), 2 * x.size())
        .squaredNorm();
}

/// @return The largest magnitude of a real or imaginary part of `matrix`, and at least 1e-36.
inline float
FindPeakAmplitude(const Eigen::MatrixXcf& matrix)
{
    const Eigen::Map<const Eigen::ArrayXf> components(reinterpret_cast<const float*>(matrix.data()),
                                                      2 * matrix.size());
    return std::max(components.abs().maxCoeff(), 1e-36F);
}

/// Set the `entryCount` contiguous entries of `target` to `scale` times those of `source`.
template <typename SourceReal, typename TargetReal>
void
ConvertEntries(const std::complex<SourceReal>* source,
               Index entryCount,
               double scale,
               std::complex<TargetReal>* target)
{
    const auto* sourceComponents = reinterpret_cast<const SourceReal*>(source);
    auto* targetComponents = reinterpret_cast<TargetReal*>(target);
    for (Index k = 0; k < 2 * entryCount; ++k)
    {
        targetComponents[k] = static_cast<TargetReal>(scale * sourceComponents[k]);
    }
}

/**
 * @return An uninitialised matrix at the start of `buffer`, which grows if necessary. Unlike
 *     resizing a matrix, this allocates no memory once the buffer has its largest size.
 */
template <typename Entry>
Eigen::Map<Eigen::MatrixX<Entry>>
MapScratch(Eigen::VectorX<Entry>& buffer, Index rowCount, Index columnCount)
{
    buffer.resize(std::max(buffer.size(), rowCount * columnCount));
    return {buffer.data(), rowCount, columnCount};
}

/// @return A read-only view of `matrix` as one column. For a row vector, this is the transpose.
inline Eigen::Map<const ComplexVector>
ViewAsColumn(const ComplexMatrix& matrix)
{
    return {matrix.data(), matrix.size()};
}

/// @return A writable view of `matrix` as one column.
inline Eigen::Map<ComplexVector>
ViewAsColumn(ComplexMatrix& matrix)
{
    return {matrix.data(), matrix.size()};
}

} // namespace ns3::fddmimo

#endif // FDD_SMALL_PRODUCTS_H
