// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-small-products.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

#ifdef __AVX512F__
constexpr size_t MAX_REGISTER_BYTES = 64; ///< Size of the widest SIMD register, in bytes
#elif defined(__AVX__)
constexpr size_t MAX_REGISTER_BYTES = 32;
#else
constexpr size_t MAX_REGISTER_BYTES = 16;
#endif

/// Complex numbers in one SIMD register, with interleaved real and imaginary parts.
template <typename Real, size_t BYTES>
struct SimdRegister
{
    using SimdVector [[gnu::vector_size(BYTES)]] = Real;
    using HalfRegister = SimdRegister<Real, BYTES / 2>;
    static constexpr Index ENTRY_COUNT = BYTES / sizeof(std::complex<Real>);
    static constexpr std::make_index_sequence<2 * ENTRY_COUNT> COMPONENT_INDICES{};

    static SimdVector LoadEntries(const void* address)
    {
        SimdVector components;
        std::memcpy(&components, address, BYTES);
        return components;
    }

    /**
     * @return The real (COMPONENT 0) or imaginary (COMPONENT 1) part of each number, copied to both
     *     of its components.
     */
    template <size_t COMPONENT, size_t... K>
    static SimdVector DuplicateComponent(SimdVector components,
                                         std::index_sequence<K...> /*indices*/)
    {
        return SimdVector{components[K / 2 * 2 + COMPONENT]...};
    }

    /// @return j times each number.
    template <size_t... K>
    static SimdVector MultiplyByJ(SimdVector components, std::index_sequence<K...> /*indices*/)
    {
        return SimdVector{components[K ^ 1]...} * SimdVector{Real{K % 2 == 0 ? -1 : 1}...};
    }

    /// @return The sum of the complex numbers, in a register that holds one complex number.
    template <size_t... K>
    static auto ReduceSum(SimdVector components, std::index_sequence<K...> /*lowerHalfIndices*/)
    {
        if constexpr (ENTRY_COUNT == 1)
        {
            return components;
        }
        else
        {
            using HalfVector = typename HalfRegister::SimdVector;
            return HalfRegister::ReduceSum(HalfVector{components[K]...} +
                                               HalfVector{components[K + ENTRY_COUNT]...},
                                           std::make_index_sequence<ENTRY_COUNT / 2>());
        }
    }
};

/// Matrix product kernels for the floating-point type Real.
template <typename Real>
struct Kernels
{
    using Entry = std::complex<Real>;
    using Input = Eigen::Ref<const Eigen::MatrixX<Entry>>;
    using Output = Eigen::Ref<Eigen::MatrixX<Entry>>;
    using FullRegister = SimdRegister<Real, MAX_REGISTER_BYTES>;
    using ScalarRegister = SimdRegister<Real, sizeof(Entry)>;

    /// Compute the tile of `product` that starts at (row, column), accumulating in registers.
    template <typename R, int REGISTER_COUNT, int COLUMN_COUNT>
    static void MultiplyTile(const Input& a,
                             const Input& b,
                             Index row,
                             Index column,
                             Output& product)
    {
        typename R::SimdVector realAccumulators[COLUMN_COUNT * REGISTER_COUNT]{};
        typename R::SimdVector imaginaryAccumulators[COLUMN_COUNT * REGISTER_COUNT]{};
        const Entry* aData = a.data() + row;
        const Entry* bData = b.data() + column * b.outerStride();
        for (Index k = 0; k < a.cols(); ++k, aData += a.outerStride(), ++bData)
        {
#pragma GCC unroll 8
            for (int t = 0; t < COLUMN_COUNT * REGISTER_COUNT; ++t)
            {
                const auto entries = R::LoadEntries(aData + t % REGISTER_COUNT * R::ENTRY_COUNT);
                realAccumulators[t] += entries * bData[t / REGISTER_COUNT * b.outerStride()].real();
                imaginaryAccumulators[t] +=
                    entries * bData[t / REGISTER_COUNT * b.outerStride()].imag();
            }
        }
        Entry* tileData = &product(row, column);
        const Index stride = product.outerStride();
#pragma GCC unroll 8
        for (int t = 0; t < COLUMN_COUNT * REGISTER_COUNT; ++t)
        {
            const auto sum = realAccumulators[t] +
                             R::MultiplyByJ(imaginaryAccumulators[t], R::COMPONENT_INDICES);
            std::memcpy(static_cast<void*>(tileData + t / REGISTER_COUNT * stride +
                                           t % REGISTER_COUNT * R::ENTRY_COUNT),
                        &sum,
                        sizeof(sum));
        }
    }

    /**
     * Compute the rows from index `row` to the end, in tiles of REGISTER_COUNT registers and then
     * in smaller tiles.
     */
    template <typename R, int REGISTER_COUNT, int COLUMN_COUNT>
    static void MultiplyRows(const Input& a,
                             const Input& b,
                             Index row,
                             Index column,
                             Output& product)
    {
        for (; row + REGISTER_COUNT * R::ENTRY_COUNT <= a.rows();
             row += REGISTER_COUNT * R::ENTRY_COUNT)
        {
            MultiplyTile<R, REGISTER_COUNT, COLUMN_COUNT>(a, b, row, column, product);
        }
        if constexpr (REGISTER_COUNT * R::ENTRY_COUNT > 1)
        {
            using NextRegister =
                std::conditional_t<REGISTER_COUNT == 1, typename R::HalfRegister, R>;
            if (row < a.rows())
            {
                MultiplyRows<NextRegister, (REGISTER_COUNT + 1) / 2, COLUMN_COUNT>(a,
                                                                                   b,
                                                                                   row,
                                                                                   column,
                                                                                   product);
            }
        }
    }

    /**
     * Compute the columns from index `column` to the end, in blocks of COLUMN_COUNT and then in
     * smaller blocks. AVX-512 has enough registers for four columns.
     */
    template <int COLUMN_COUNT = MAX_REGISTER_BYTES == 64 ? 4 : 3>
    static void Multiply(const Input& a, const Input& b, Index column, Output& product)
    {
        if (a.size() == 0)
        {
            product.setZero();
            return;
        }
        // A block of one column underuses the multipliers, so avoid a remainder of one column.
        for (; column + COLUMN_COUNT <= b.cols() &&
               (COLUMN_COUNT <= 2 || column + COLUMN_COUNT + 1 != b.cols());
             column += COLUMN_COUNT)
        {
            MultiplyRows<FullRegister, COLUMN_COUNT == 1 ? 4 : 2, COLUMN_COUNT>(a,
                                                                                b,
                                                                                0,
                                                                                column,
                                                                                product);
        }
        if constexpr (COLUMN_COUNT > 1)
        {
            Multiply<COLUMN_COUNT - 1>(a, b, column, product);
        }
    }

    /// Compute a^T x, or a^H x if SIGN is -1, from entry `column` to the end.
    template <int SIGN, int COLUMN_COUNT = 4>
    static void ComputeDotProducts(const Input& a, const Entry* x, Index column, Entry* product)
    {
        const Index rowCount = a.rows();
        if (rowCount == 0)
        {
            std::fill_n(product, a.cols(), 0);
            return;
        }
        const Index vectorisedRowCount = rowCount - rowCount % FullRegister::ENTRY_COUNT;
        const Index stride = a.outerStride();
        for (; column + COLUMN_COUNT <= a.cols(); column += COLUMN_COUNT)
        {
            const Entry* columnData = a.data() + column * stride;
            typename FullRegister::SimdVector realAccumulators[COLUMN_COUNT]{};
            typename FullRegister::SimdVector imaginaryAccumulators[COLUMN_COUNT]{};
            for (Index i = 0; i < vectorisedRowCount; i += FullRegister::ENTRY_COUNT)
            {
                const auto xReal =
                    FullRegister::template DuplicateComponent<0>(FullRegister::LoadEntries(x + i),
                                                                 FullRegister::COMPONENT_INDICES);
                const auto xImaginary =
                    FullRegister::template DuplicateComponent<1>(FullRegister::LoadEntries(x + i),
                                                                 FullRegister::COMPONENT_INDICES);
#pragma GCC unroll 4
                for (int j = 0; j < COLUMN_COUNT; ++j)
                {
                    const auto entries = FullRegister::LoadEntries(columnData + j * stride + i);
                    realAccumulators[j] += entries * xReal;
                    imaginaryAccumulators[j] += entries * xImaginary;
                }
            }
#pragma GCC unroll 4
            for (int j = 0; j < COLUMN_COUNT; ++j)
            {
                // conj(a) x = conj(a conj(x))
                auto sum = FullRegister::ReduceSum(
                    realAccumulators[j] +
                        SIGN * FullRegister::MultiplyByJ(imaginaryAccumulators[j],
                                                         FullRegister::COMPONENT_INDICES),
                    std::make_index_sequence<FullRegister::ENTRY_COUNT>());
                for (Index i = vectorisedRowCount; i < rowCount; ++i)
                {
                    const auto entry = ScalarRegister::LoadEntries(columnData + j * stride + i);
                    sum += entry * x[i].real() +
                           ScalarRegister::MultiplyByJ(entry, ScalarRegister::COMPONENT_INDICES) *
                               (SIGN * x[i].imag());
                }
                product[column + j] = {sum[0], SIGN * sum[1]};
            }
        }
        if constexpr (COLUMN_COUNT > 1)
        {
            ComputeDotProducts<SIGN, COLUMN_COUNT / 2>(a, x, column, product);
        }
    }
};

/// Compute one tile of MultiplyPadded(), and add its squared entries to `powers`.
template <typename R, int REGISTER_COUNT, int COLUMN_COUNT>
EIGEN_ALWAYS_INLINE void
MultiplyPaddedTile(const PaddedProduct& operands,
                   Index row,
                   Index column,
                   typename R::SimdVector& powers)
{
    typename R::SimdVector realAccumulators[COLUMN_COUNT * REGISTER_COUNT]{};
    typename R::SimdVector imaginaryAccumulators[COLUMN_COUNT * REGISTER_COUNT]{};
    const Index depth = operands.depth;
    const Index rowCount = operands.rowCount;
    const std::complex<float>* a = operands.a + row;
    const std::complex<float>* b = operands.b + column * depth;
    const std::complex<float>* nextB = operands.nextB + column * depth;
    for (Index k = 0; k < depth; ++k, a += rowCount, ++b, nextB += COLUMN_COUNT)
    {
        __builtin_prefetch(nextB);
#pragma GCC unroll 8
        for (int t = 0; t < COLUMN_COUNT * REGISTER_COUNT; ++t)
        {
            const auto entries = R::LoadEntries(a + t % REGISTER_COUNT * R::ENTRY_COUNT);
            realAccumulators[t] += entries * b[t / REGISTER_COUNT * depth].real();
            imaginaryAccumulators[t] += entries * b[t / REGISTER_COUNT * depth].imag();
        }
    }
    const Index stride = operands.productStride;
    const float scale = operands.scale;
    std::complex<float>* product = operands.product + column * stride + row;
#pragma GCC unroll 8
    for (int t = 0; t < COLUMN_COUNT * REGISTER_COUNT; ++t)
    {
        const auto sum =
            realAccumulators[t] + R::MultiplyByJ(imaginaryAccumulators[t], R::COMPONENT_INDICES);
        powers += sum * sum;
        const auto scaledSum = sum * scale;
        std::memcpy(static_cast<void*>(product + t / REGISTER_COUNT * stride +
                                       t % REGISTER_COUNT * R::ENTRY_COUNT),
                    &scaledSum,
                    sizeof(scaledSum));
    }
}

/// Compute the columns of MultiplyPadded() from `column`, COLUMN_COUNT at a time and then fewer.
template <typename R, int COLUMN_COUNT>
EIGEN_ALWAYS_INLINE void
MultiplyPaddedColumns(const PaddedProduct& operands, Index column, typename R::SimdVector& powers)
{
    for (; column + COLUMN_COUNT <= operands.columnCount; column += COLUMN_COUNT)
    {
        Index row = 0;
        for (; row + 2 * R::ENTRY_COUNT <= operands.rowCount; row += 2 * R::ENTRY_COUNT)
        {
            MultiplyPaddedTile<R, 2, COLUMN_COUNT>(operands, row, column, powers);
        }
        if (row < operands.rowCount)
        {
            MultiplyPaddedTile<R, 1, COLUMN_COUNT>(operands, row, column, powers);
        }
    }
    if constexpr (COLUMN_COUNT > 1)
    {
        MultiplyPaddedColumns<R, COLUMN_COUNT / 2>(operands, column, powers);
    }
}

} // namespace

float
MultiplyPadded(const PaddedProduct& operands)
{
    using R = SimdRegister<float, MAX_REGISTER_BYTES>;
    R::SimdVector powers{};
    MultiplyPaddedColumns<R, MAX_REGISTER_BYTES == 64 ? 4 : 2>(operands, 0, powers);
    const auto sum = R::ReduceSum(powers, std::make_index_sequence<R::ENTRY_COUNT>());
    return sum[0] + sum[1];
}

void
Multiply(const Eigen::Ref<const ComplexMatrix>& a,
         const Eigen::Ref<const ComplexMatrix>& b,
         Eigen::Ref<ComplexMatrix> product)
{
    Kernels<double>::Multiply(a, b, 0, product);
}

void
MultiplyAdjoint(const Eigen::Ref<const ComplexMatrix>& a,
                const Eigen::Ref<const ComplexVector>& x,
                Eigen::Ref<ComplexVector> product)
{
    Kernels<double>::ComputeDotProducts<-1>(a, x.data(), 0, product.data());
}

void
MultiplyTransposed(const Eigen::Ref<const ComplexMatrix>& a,
                   const Eigen::Ref<const ComplexVector>& x,
                   Eigen::Ref<ComplexVector> product)
{
    Kernels<double>::ComputeDotProducts<1>(a, x.data(), 0, product.data());
}

void
MultiplyFloats(const Eigen::Ref<const Eigen::MatrixXcf>& a,
               const Eigen::Ref<const Eigen::MatrixXcf>& b,
               Eigen::Ref<Eigen::MatrixXcf> product)
{
    Kernels<float>::Multiply(a, b, 0, product);
}

void
MultiplyAdjointFloats(const Eigen::Ref<const Eigen::MatrixXcf>& a,
                      const Eigen::Ref<const Eigen::VectorXcf>& x,
                      Eigen::Ref<Eigen::VectorXcf> product)
{
    Kernels<float>::ComputeDotProducts<-1>(a, x.data(), 0, product.data());
}

} // namespace ns3::fddmimo
