// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-random-arrays.h"

#include "fdd-small-products.h"
#include "fdd-split-mix.h"
#include "fdd-units.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace ns3::fddmimo
{

namespace
{

/// @return The 31-bit `integers`, mapped to (0, 1].
Lanes
ConvertToUniform(const Eigen::Array<int32_t, LANE_COUNT, 1>& integers)
{
    return (integers.cast<float>() + 0.5F) * 0x1p-31F;
}

/// @return CN(0, 1) samples from two uniform samples each, by the Box-Muller transform.
ComplexLanes
ConvertToGaussian(const Lanes& powerSample, const Lanes& phaseSample)
{
    const Lanes magnitude = powerSample.log().abs().sqrt();
    return ComputeUnitPhasors(phaseSample * static_cast<float>(2 * PI)).MultiplyByReal(magnitude);
}

template <typename Generator>
Lanes
DrawUniform(Generator& generator)
{
    std::array<uint64_t, LANE_COUNT / 2> words;
    for (auto& word : words)
    {
        word = generator.Bits() & 0x7fffffff7fffffffULL;
    }
    Eigen::Array<int32_t, LANE_COUNT, 1> integers;
    std::memcpy(integers.data(), words.data(), sizeof(words));
    return ConvertToUniform(integers);
}

template <typename Generator>
ComplexLanes
DrawGaussian(Generator& generator)
{
    const Lanes powerSample = DrawUniform(generator);
    return ConvertToGaussian(powerSample, DrawUniform(generator));
}

template <typename Generator, typename Real>
void
AddGaussianSamples(Generator& generator,
                   Real standardDeviation,
                   Eigen::MatrixX<std::complex<Real>>& matrix)
{
    for (Index firstIndex = 0; firstIndex < matrix.size(); firstIndex += LANE_COUNT)
    {
        const ComplexLanes samples = DrawGaussian(generator);
        std::array<Real, size_t{2} * LANE_COUNT> components;
        for (size_t i = 0; i < LANE_COUNT; ++i)
        {
            components[2 * i] = GetLane(samples.re, i);
            components[2 * i + 1] = GetLane(samples.im, i);
        }
        const Index entryCount = std::min<Index>(LANE_COUNT, matrix.size() - firstIndex);
        ViewAsReals(&matrix(firstIndex), entryCount) +=
            standardDeviation * Eigen::VectorX<Real>::Map(components.data(), 2 * entryCount);
    }
}

} // namespace

Lanes
DrawUniformLanes(Random& random)
{
    return DrawUniform(random);
}

void
FillGaussian(Random& random, std::span<ComplexLanes> values)
{
    std::ranges::generate(values, [&] { return DrawGaussian(random); });
}

void
FillGaussian(const LaneSeeds& seeds, std::span<SplitComplex<DoubleLanes>> values)
{
    constexpr size_t VALUES_PER_STEP = LANE_COUNT / DOUBLE_LANE_COUNT;
    std::array<SplitMix64, DOUBLE_LANE_COUNT> generators{};
    std::ranges::transform(seeds, generators.begin(), [](uint64_t seed) {
        return SplitMix64{seed};
    });
    for (size_t firstIndex = 0; firstIndex < values.size(); firstIndex += VALUES_PER_STEP)
    {
        std::array<uint64_t, LANE_COUNT> words;
        for (size_t k = 0; k < VALUES_PER_STEP; ++k)
        {
            for (size_t lane = 0; lane < generators.size(); ++lane)
            {
                words[k * DOUBLE_LANE_COUNT + lane] = generators[lane].Bits();
            }
        }
        Eigen::Array<int32_t, LANE_COUNT, 1> lowBits;
        Eigen::Array<int32_t, LANE_COUNT, 1> highBits;
        for (int i = 0; i < LANE_COUNT; ++i)
        {
            lowBits[i] = static_cast<int32_t>(words[i] & 0x7fffffffU);
            highBits[i] = static_cast<int32_t>(words[i] >> 33);
        }
        const ComplexLanes samples =
            ConvertToGaussian(ConvertToUniform(lowBits), ConvertToUniform(highBits));
        for (size_t k = 0; k < std::min(VALUES_PER_STEP, values.size() - firstIndex); ++k)
        {
            const auto offset = static_cast<Index>(k * DOUBLE_LANE_COUNT);
            values[firstIndex + k] = {samples.re.segment<DOUBLE_LANE_COUNT>(offset).cast<double>(),
                                      samples.im.segment<DOUBLE_LANE_COUNT>(offset).cast<double>()};
        }
    }
}

void
AddGaussian(Random& random, double variance, ComplexMatrix& matrix)
{
    if (variance > 0)
    {
        SplitMix64 generator{random.Bits()};
        AddGaussianSamples(generator, std::sqrt(variance), matrix);
    }
}

void
AddGaussian(Random& random, double variance, Eigen::MatrixXcf& matrix)
{
    if (variance > 0)
    {
        SplitMix64 generator{random.Bits()};
        AddGaussianSamples(generator, static_cast<float>(std::sqrt(variance)), matrix);
    }
}

ComplexMatrix
GaussianMatrix(Random& random, Index rowCount, Index columnCount)
{
    ComplexMatrix matrix = ComplexMatrix::Zero(rowCount, columnCount);
    AddGaussianSamples(random, 1.0, matrix);
    return matrix;
}

} // namespace ns3::fddmimo
