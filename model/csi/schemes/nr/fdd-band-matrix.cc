// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-band-matrix.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"

#include <algorithm>

namespace ns3::fddmimo
{

BandMatrix::BandMatrix(uint32_t rowCount, uint32_t blockCount)
    : m_rowCount(rowCount),
      m_blockCount(blockCount),
      m_entries(rowCount * blockCount)
{
}

void
BandMatrix::SetConjugate(const ComplexMatrix& matrix, const RealVector& scales, uint32_t firstBlock)
{
    for (uint32_t column = 0; column < matrix.cols(); ++column)
    {
        ComplexBlockLanes* block = (*this)[firstBlock + column / BLOCK_SIZE];
        for (uint32_t row = 0; row < m_rowCount; ++row)
        {
            const Complex entry = scales[column] * matrix(row, column);
            block[row].re[column % BLOCK_SIZE] = static_cast<float>(entry.real());
            block[row].im[column % BLOCK_SIZE] = static_cast<float>(-entry.imag());
        }
    }
}

void
BandMatrix::SetZero()
{
    std::ranges::fill(m_entries, ComplexBlockLanes{});
}

RealVector
ComputeSubbandPowers(const ComplexMatrix& layer, uint32_t portCount, uint32_t subbandCount)
{
    Require(layer.rows() == portCount && layer.cols() == subbandCount,
            "a layer has ",
            layer.rows(),
            " ports x ",
            layer.cols(),
            " sub-bands, but the codebook is for ",
            portCount,
            " x ",
            subbandCount);
    RealVector powers = RealVector::NullaryExpr(subbandCount, [&](Index subband) {
        return ComputePower(layer.col(subband));
    });
    Require(std::isfinite(powers.sum()), "the power of a layer to report is not finite");
    return powers;
}

} // namespace ns3::fddmimo
