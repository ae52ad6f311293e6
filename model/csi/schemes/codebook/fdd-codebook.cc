// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-codebook.h"

#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// @return The entries of `matrix` multiplied by `scale`, valid until the next call on this thread.
std::span<const SplitComplex<float>>
ConvertToFloats(const ComplexMatrix& matrix, double scale)
{
    thread_local std::vector<SplitComplex<float>> entries;
    entries.resize(matrix.size());
    for (Index i = 0; i < matrix.size(); ++i)
    {
        entries[i] = {static_cast<float>(matrix(i).real() * scale),
                      static_cast<float>(matrix(i).imag() * scale)};
    }
    return entries;
}

} // namespace

Codebook::Codebook(const ComplexMatrix& codewords)
    : m_dimensionCount(codewords.rows()),
      m_codewordCount(codewords.cols()),
      m_blocks((m_codewordCount + LANE_COUNT - 1) / LANE_COUNT * m_dimensionCount)
{
    Require(codewords.size() > 0,
            "the codeword matrix is ",
            codewords.rows(),
            " x ",
            codewords.cols(),
            ", but a codebook needs at least one codeword of at least one dimension");
    for (uint32_t index = 0; index < m_codewordCount; ++index)
    {
        const double norm = codewords.col(index).norm();
        Require(norm > 0 && std::isfinite(norm),
                "codeword ",
                index,
                " has the norm ",
                norm,
                ", but must have a finite norm above 0");
        for (size_t i = 0; i < m_dimensionCount; ++i)
        {
            const Complex entry = codewords(static_cast<Index>(i), index) / norm;
            ComplexLanes& block = m_blocks[index / LANE_COUNT * m_dimensionCount + i];
            block.re[index % LANE_COUNT] = static_cast<float>(entry.real());
            block.im[index % LANE_COUNT] = static_cast<float>(entry.imag());
        }
    }
}

Codebook::Codebook(std::vector<ComplexLanes> blocks, uint32_t codewordCount)
    : m_dimensionCount(blocks.size() / ((codewordCount + LANE_COUNT - 1) / LANE_COUNT)),
      m_codewordCount(codewordCount),
      m_blocks(std::move(blocks))
{
    for (size_t offset = 0; offset < m_blocks.size(); offset += m_dimensionCount)
    {
        NormaliseVector(&m_blocks[offset], m_dimensionCount);
    }
}

Codebook
Codebook::CreateRandom(Index dimensionCount, uint32_t bitCount, Random& random)
{
    RequireInRange("a codebook's number of bits", bitCount, 0, MAX_CODEBOOK_BITS);
    return Codebook(GaussianMatrix(random, dimensionCount, Index{1} << bitCount));
}

uint32_t
Codebook::GetSize() const
{
    return m_codewordCount;
}

void
Codebook::GetCodeword(uint32_t index, ComplexVector& codeword) const
{
    RequireInRange("a codeword's index", index, 0, m_codewordCount - 1);
    codeword.resize(static_cast<Index>(m_dimensionCount));
    for (size_t i = 0; i < m_dimensionCount; ++i)
    {
        const ComplexLanes& block = m_blocks[index / LANE_COUNT * m_dimensionCount + i];
        codeword[static_cast<Index>(i)] = {block.re[index % LANE_COUNT],
                                           block.im[index % LANE_COUNT]};
    }
}

Lanes
Codebook::ComputeGains(size_t block, std::span<const SplitComplex<float>> z) const
{
    Lanes gains = Lanes::Zero();
    for (size_t offset = 0; offset < z.size(); offset += m_dimensionCount)
    {
        gains +=
            ComputeInnerProduct(&m_blocks[block * m_dimensionCount], &z[offset], m_dimensionCount)
                .GetSquaredMagnitude();
    }
    return gains;
}

std::vector<Lanes>
Codebook::ComputeGains(const ComplexMatrix& z) const
{
    std::vector<Lanes> gains(m_blocks.size() / m_dimensionCount, Lanes::Zero());
    if (((z.array() != Complex()).colwise().count() <= 1).all())
    {
        // Z Z^H is diagonal, which holds for the error covariance in the eigenbasis of a cell's
        // link.
        const RealVector powers = z.rowwise().squaredNorm();
        for (size_t index = 0; index < m_blocks.size(); ++index)
        {
            gains[index / m_dimensionCount] +=
                m_blocks[index].GetSquaredMagnitude() *
                static_cast<float>(powers[static_cast<Index>(index % m_dimensionCount)]);
        }
        return gains;
    }
    const auto entries = ConvertToFloats(z, 1);
    for (size_t block = 0; block < gains.size(); ++block)
    {
        gains[block] = ComputeGains(block, entries);
    }
    return gains;
}

Codebook::Match
Codebook::FindBestCodeword(const ComplexMatrix& z, std::span<const Lanes> gainOffsets) const
{
    Require(static_cast<size_t>(z.rows()) == m_dimensionCount,
            "a codebook of ",
            m_dimensionCount,
            " dimensions cannot be searched for a vector of length ",
            z.rows());
    // Scaling to about unit power prevents float overflow and underflow.
    const double power =
        z.squaredNorm() + (gainOffsets.empty() ? 1e-300 : gainOffsets[0][0] + 1e-30);
    const auto entries = ConvertToFloats(z, 1 / std::sqrt(power));
    Lanes bestGains = Lanes::Zero();
    float bestGain = 0;
    uint32_t bestBlock = 0;
    for (uint32_t block = 0; block * LANE_COUNT < m_codewordCount; ++block)
    {
        Lanes gains = ComputeGains(block, entries);
        if (!gainOffsets.empty())
        {
            gains += gainOffsets[block] * static_cast<float>(1 / power);
        }
        if (const float gain = gains.maxCoeff(); gain > bestGain)
        {
            bestGain = gain;
            bestGains = gains;
            bestBlock = block;
        }
    }
    const auto lane =
        static_cast<uint32_t>(std::ranges::find(bestGains, bestGain) - bestGains.begin());
    return {bestBlock * LANE_COUNT + lane, bestGain * power};
}

} // namespace ns3::fddmimo
