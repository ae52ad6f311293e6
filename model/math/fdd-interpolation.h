// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_INTERPOLATION_H
#define FDD_INTERPOLATION_H

#include <cstddef>

namespace ns3::fddmimo
{

/// @return The Lagrange interpolation weight at `x` of sample `k` among 0, 1, ..., sampleCount - 1.
inline double
ComputeLagrangeWeight(size_t sampleCount, size_t k, double x)
{
    double numerator = 1;
    double denominator = 1;
    for (size_t m = 0; m < sampleCount; ++m)
    {
        numerator *= m == k ? 1 : x - static_cast<double>(m);
        denominator *= m == k ? 1 : static_cast<double>(k) - static_cast<double>(m);
    }
    return numerator / denominator;
}

} // namespace ns3::fddmimo

#endif // FDD_INTERPOLATION_H
