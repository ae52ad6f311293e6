// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SIGNALLING_H
#define FDD_SIGNALLING_H

#include "fdd-csi-link.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-mcs.h"

#include <algorithm>

namespace ns3::fddmimo
{

/// Maximum fraction of a slot that carries statistics to users
constexpr double MAX_SIGNALLING_FRACTION = 0.2;
/// Limit on the long-term fraction of the downlink that carries statistics to users
constexpr double MEAN_SIGNALLING_FRACTION = 0.03;

/**
 * @return The number of bits needed to signal `modes` to a user: one byte per eigenvalue, and one
 *     each for the real and imaginary parts of an eigenvector entry.
 */
inline double
CountModeBits(const Eigenmodes& modes)
{
    return 8 * static_cast<double>(modes.values.size() + 2 * modes.vectors.size());
}

/**
 * @return The spectral efficiency, in bits per resource element, of statistics sent on a
 *     statistical beam with the mean linear SINR `sinr`.
 */
inline double
GetSignallingEfficiency(double sinr)
{
    return std::clamp(GetCodedEfficiency(sinr / 2),
                      MIN_REPORT_MCS.Efficiency(),
                      MAX_SPECTRAL_EFFICIENCY);
}

} // namespace ns3::fddmimo

#endif // FDD_SIGNALLING_H
