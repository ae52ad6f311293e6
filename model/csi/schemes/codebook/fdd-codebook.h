// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CODEBOOK_H
#define FDD_CODEBOOK_H

#include "ns3/fdd-lanes.h"

#include <cstdint>
#include <vector>

namespace ns3::fddmimo
{

class Random;

/// Unit-norm codewords, stored in blocks for a SIMD search.
class Codebook
{
  public:
    /// Construct a codebook from the columns of `codewords`, scaled to unit norm.
    explicit Codebook(const ComplexMatrix& codewords);

    /**
     * Construct a codebook from `codewordCount` codewords, stored in zero-padded `blocks` of LANES
     * codewords, and scale them to unit norm.
     */
    Codebook(std::vector<ComplexLanes> blocks, uint32_t codewordCount);

    /// @return A codebook of 2^bitCount independent, isotropic codewords.
    static Codebook CreateRandom(Index dimensionCount, uint32_t bitCount, Random& random);

    /// @return The number of codewords.
    uint32_t GetSize() const;

    /// Set `codeword` to the codeword at `index`.
    void GetCodeword(uint32_t index, ComplexVector& codeword) const;

    /// Result of FindBestCodeword().
    struct Match
    {
        uint32_t index; ///< Index of the selected codeword c
        double gain;    ///< |c^H Z|^2 plus the gain offset of c
    };

    /// @return |c^H Z|^2 of every codeword c, in blocks of LANES. Z may have any number of columns.
    std::vector<Lanes> ComputeGains(const ComplexMatrix& z) const;

    /**
     * @return The codeword that maximises |c^H Z|^2 plus its entry of `gainOffsets` (Kang et al.,
     *     eq. 16).
     */
    Match FindBestCodeword(const ComplexMatrix& z, std::span<const Lanes> gainOffsets = {}) const;

  private:
    /// @return |c^H Z|^2 of one block of codewords, for Z in column-major order.
    Lanes ComputeGains(size_t block, std::span<const SplitComplex<float>> z) const;

    size_t m_dimensionCount;            ///< Number of entries of a codeword
    uint32_t m_codewordCount;           ///< Number of codewords
    std::vector<ComplexLanes> m_blocks; ///< Codewords in blocks of LANES, padded with zeros
};

} // namespace ns3::fddmimo

#endif // FDD_CODEBOOK_H
