// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LANES_H
#define FDD_LANES_H

#include "fdd-matrix.h"

#include <cmath>
#include <span>
#include <type_traits>

namespace ns3::fddmimo
{

constexpr int LANE_COUNT = 32; ///< Number of SIMD lanes: independent problems computed in parallel

/// SIMD array with one value for each of LANE_COUNT samples, rays or codewords.
using Lanes = Eigen::Array<float, LANE_COUNT, 1>;

constexpr uint32_t BLOCK_SIZE = 16; ///< Number of lanes of BlockLanes: one AVX-512 register

/// SIMD array with one value for each sub-band or user of a block.
using BlockLanes = Eigen::Array<float, BLOCK_SIZE, 1>;

/// @return The number of blocks that hold `itemCount` sub-bands or users.
constexpr size_t
CountBlocks(size_t itemCount)
{
    return (itemCount + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

/**
 * @return 1 in the lanes where `value` is not negative, and otherwise 0. Eigen 3.4 does not
 *     vectorise comparisons.
 */
EIGEN_ALWAYS_INLINE BlockLanes
ComputeStep(const BlockLanes& value)
{
    return (value.min(0.0F).max(-1.0F) * 1e30F + 1.0F).max(0.0F);
}

/// @return `value` as a scalar, or broadcast to all lanes if Real is Lanes.
template <typename Real>
Real
BroadcastScalar(float value)
{
    if constexpr (std::is_arithmetic_v<Real>)
    {
        return value;
    }
    else
    {
        return Real::Constant(value);
    }
}

/**
 * Complex number with separate real and imaginary parts of scalar or Lanes type, so that one kernel
 * supports both types.
 */
template <typename Real>
struct SplitComplex
{
    Real re = BroadcastScalar<Real>(0); ///< Real part
    Real im = BroadcastScalar<Real>(0); ///< Imaginary part

    /// Add the product of `a` and `b` to this number.
    template <typename OtherReal>
    EIGEN_ALWAYS_INLINE void AddProduct(const SplitComplex& a, const SplitComplex<OtherReal>& b)
    {
        re = re + a.re * b.re - a.im * b.im;
        im = im + a.re * b.im + a.im * b.re;
    }

    /// Add the product of conj(`a`) and `b` to this number.
    template <typename OtherReal>
    EIGEN_ALWAYS_INLINE void AddConjugateProduct(const SplitComplex& a,
                                                 const SplitComplex<OtherReal>& b)
    {
        re = re + a.re * b.re + a.im * b.im;
        im = im + a.re * b.im - a.im * b.re;
    }

    /// @return The product of this number and the real `factor`.
    template <typename Factor>
    EIGEN_ALWAYS_INLINE SplitComplex MultiplyByReal(const Factor& factor) const
    {
        return {re * factor, im * factor};
    }

    /// @return The squared magnitude.
    EIGEN_ALWAYS_INLINE Real GetSquaredMagnitude() const
    {
        return re * re + im * im;
    }
};

using ComplexLanes = SplitComplex<Lanes>;           ///< One complex number per SIMD lane
using ComplexBlockLanes = SplitComplex<BlockLanes>; ///< One complex number per lane of a block

/// @return a^H b if CONJUGATE, and otherwise a^T b. The entries of `a` are `stride` apart.
template <bool CONJUGATE, typename Real, typename OtherReal>
EIGEN_ALWAYS_INLINE SplitComplex<Real>
SumProducts(const SplitComplex<Real>* a,
            size_t stride,
            const SplitComplex<OtherReal>* b,
            size_t size)
{
    // Four separate sums stay in registers, and do not wait for each other.
    Real reRe = BroadcastScalar<Real>(0);
    Real imIm = reRe;
    Real reIm = reRe;
    Real imRe = reRe;
    for (size_t i = 0; i < size; ++i, a += stride)
    {
        reRe += a->re * b[i].re;
        imIm += a->im * b[i].im;
        reIm += a->re * b[i].im;
        imRe += a->im * b[i].re;
    }
    if constexpr (CONJUGATE)
    {
        return {reRe + imIm, reIm - imRe};
    }
    else
    {
        return {reRe - imIm, reIm + imRe};
    }
}

/// @return a^H b, for vectors of `size` entries.
template <typename Real, typename OtherReal>
EIGEN_ALWAYS_INLINE SplitComplex<Real>
ComputeInnerProduct(const SplitComplex<Real>* a, const SplitComplex<OtherReal>* b, size_t size)
{
    return SumProducts<true>(a, 1, b, size);
}

/// @return The squared norm of `vector`, plus 1e-30 to prevent division by zero.
template <typename Real>
EIGEN_ALWAYS_INLINE Real
ComputeSquaredNorm(const SplitComplex<Real>* vector, size_t size)
{
    Real sum = BroadcastScalar<Real>(1e-30F);
    for (size_t i = 0; i < size; ++i)
    {
        sum += vector[i].GetSquaredMagnitude();
    }
    return sum;
}

/// target += source * weight, for vectors of `size` entries.
template <typename Real>
EIGEN_ALWAYS_INLINE void
AddScaledVector(SplitComplex<Real>* target,
                const SplitComplex<Real>* source,
                const SplitComplex<Real>& weight,
                size_t size)
{
    for (size_t i = 0; i < size; ++i)
    {
        target[i].AddProduct(source[i], weight);
    }
}

/// Multiply the `size` entries of `vector` by the real `factor`, in place.
template <typename Real>
EIGEN_ALWAYS_INLINE void
ScaleVector(SplitComplex<Real>* vector, const Real& factor, size_t size)
{
    for (size_t i = 0; i < size; ++i)
    {
        vector[i] = vector[i].MultiplyByReal(factor);
    }
}

/// Scale a vector to unit norm. A zero vector stays zero.
template <typename Real>
void
NormaliseVector(SplitComplex<Real>* vector, size_t size)
{
    using std::sqrt;
    const Real norm = sqrt(ComputeSquaredNorm(vector, size));
    ScaleVector<Real>(vector, 1.0F / norm, size);
}

/// @return exp(j angle).
inline ComplexLanes
ComputeUnitPhasors(const Lanes& angle)
{
    return {angle.cos(), angle.sin()};
}

} // namespace ns3::fddmimo

#endif // FDD_LANES_H
