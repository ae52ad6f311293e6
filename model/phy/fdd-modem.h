// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MODEM_H
#define FDD_MODEM_H

#include <complex>
#include <cstdint>

namespace ns3::fddmimo
{

/// A square QAM modulation. The enumerator's value is the number of bits per symbol.
enum class Modulation : uint8_t
{
    QPSK = 2,
    QAM16 = 4,
    QAM64 = 6,
    QAM256 = 8,
};

/// @return The number of bits per symbol of `modulation`.
constexpr uint32_t
GetBitsPerSymbol(Modulation modulation)
{
    return static_cast<uint32_t>(modulation);
}

/// A square QAM constellation of unit mean power. Symbols are numbered row by row.
class Constellation
{
  public:
    /// Create the constellation of `modulation`.
    explicit Constellation(Modulation modulation);

    /// @return The number of points.
    uint32_t GetSize() const;

    /// @return The number of levels on each axis.
    uint32_t GetLevelCount() const
    {
        return m_levelCount;
    }

    /// @return The distance between neighbouring levels.
    double GetLevelSpacing() const
    {
        return m_levelSpacing;
    }

    /// @return The constellation point with index `symbol`.
    std::complex<double> MapSymbol(uint32_t symbol) const;

    /// @return The index of the constellation point nearest to `sample`.
    uint32_t DetectSymbol(std::complex<double> sample) const;

    /// @return The exact symbol error rate in Gaussian noise, at a linear SNR.
    double ComputeSymbolErrorRate(double snr) const;

  private:
    uint32_t m_bitsPerAxis; ///< Number of bits on each axis
    uint32_t m_levelCount;  ///< Number of amplitude levels on each axis
    double m_levelSpacing;  ///< Distance between adjacent levels
};

/// @return Q(x), the probability that a standard normal variable exceeds `x`.
double ComputeGaussianTail(double x);

} // namespace ns3::fddmimo

#endif // FDD_MODEM_H
