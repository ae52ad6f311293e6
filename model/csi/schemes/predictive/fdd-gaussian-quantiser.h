// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_GAUSSIAN_QUANTISER_H
#define FDD_GAUSSIAN_QUANTISER_H

#include "ns3/fdd-matrix.h"

#include <cstdint>

namespace ns3::fddmimo
{

/**
 * A vector quantiser for up to MAX_ENTRY_COUNT independent CN(0, 1) variables, trained by Lloyd's
 * algorithm.
 */
class GaussianQuantiser
{
  public:
    static constexpr Index MAX_ENTRY_COUNT = 3;  ///< Maximum number of entries of a vector
    static constexpr uint32_t MAX_BIT_COUNT = 8; ///< Maximum width of a codeword index

    /// A vector to quantise.
    using Vector = Eigen::Matrix<Complex, Eigen::Dynamic, 1, 0, MAX_ENTRY_COUNT>;

    /**
     * @return The quantiser for `entryCount` entries and `bitCount` bits. It is trained
     *     deterministically on first use.
     */
    static const GaussianQuantiser& GetInstance(Index entryCount, uint32_t bitCount);

    /// @return The index of the nearest codeword.
    uint32_t FindNearestCodeword(const Vector& vector) const;

    /// @return The codeword at `index`.
    Vector GetCodeword(uint32_t index) const;

    /// @return The mean squared error of an entry.
    double GetDistortion() const;

  private:
    /// Train a quantiser for `entryCount` entries and `bitCount` bits.
    GaussianQuantiser(Index entryCount, uint32_t bitCount);

    /// One codeword per row, with interleaved real and imaginary parts
    Eigen::MatrixXf m_codewords;
    /// -|c|^2 / 2 of each codeword c; the nearest codeword to x maximises c x + offset
    Eigen::VectorXf m_offsets;
    double m_distortion{1}; ///< Mean squared error per entry
};

} // namespace ns3::fddmimo

#endif // FDD_GAUSSIAN_QUANTISER_H
