// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MCS_H
#define FDD_MCS_H

#include "fdd-modem.h"

#include <cmath>
#include <span>

namespace ns3::fddmimo
{

/// A modulation and coding scheme.
struct Mcs
{
    Modulation modulation; ///< Modulation of the coded bits
    double rateX1024;      ///< Code rate x 1024

    /// @return Information bits per coded bit.
    constexpr double GetCodeRate() const
    {
        return rateX1024 / 1024;
    }

    /// @return Information bits per modulation symbol.
    constexpr double Efficiency() const
    {
        return GetBitsPerSymbol(modulation) * GetCodeRate();
    }
};

constexpr double MAX_SPECTRAL_EFFICIENCY = 7.4; ///< Maximum over all MCSs, in bits per symbol

/**
 * @return A smooth estimate of the bits per symbol at a linear `sinr`, which is a scalar or a SIMD
 * array. The MCSs are about 2 dB from the Shannon capacity.
 */
template <typename Real>
Real
GetCodedEfficiency(const Real& sinr)
{
    using std::log2;
    return log2(1 + 0.63 * sinr);
}

/// The MCS tables of TS 38.214. Each cell uses one table.
enum class McsTable : uint8_t
{
    QAM64,  ///< Table 5.1.3.1-1
    QAM256, ///< Table 5.1.3.1-2
};

/// @return The entries of `table`, ordered by MCS index.
std::span<const Mcs> ListMcs(McsTable table);

/// @return The entry of `table` at `index`; throws if `index` is out of range.
const Mcs& GetMcs(uint32_t index, McsTable table = McsTable::QAM256);

} // namespace ns3::fddmimo

#endif // FDD_MCS_H
