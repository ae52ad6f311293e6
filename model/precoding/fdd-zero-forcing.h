// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ZERO_FORCING_H
#define FDD_ZERO_FORCING_H

#include "ns3/fdd-lanes.h"

#include <algorithm>

namespace ns3::fddmimo
{

/**
 * Compute zero-forcing beams (Kang et al., eq. 21), for one problem or for LANE_COUNT problems in
 * parallel.
 *
 * Beam k lies in the span of the directions and is orthogonal to all but direction k. Gram-Schmidt
 * runs twice forward and once backward, which preserves deep nulls in single precision, even for
 * weak eigenmodes.
 *
 * @param directions `userCount` linearly independent columns of `rowCount` entries, with norms near
 *     1.
 * @param beams Output: `userCount` columns, scaled so that direction_k^H beam_k = 1.
 * @param rowCount Number of entries per column.
 * @param userCount Number of columns.
 */
template <typename Real>
void
ComputeZeroForcingBeams(const SplitComplex<Real>* directions,
                        SplitComplex<Real>* beams,
                        size_t rowCount,
                        size_t userCount)
{
    // Squared norm that rounding leaves of a linearly dependent direction. Inverting a smaller
    // value would amplify errors without bound.
    constexpr float ROUNDING_FLOOR = std::is_same_v<Real, double> ? 1e-29F : 1e-12F;
    // Subtract (direction_j^H source) times beam j from beam k.
    const auto cancelComponent = [=](size_t k, size_t j, const SplitComplex<Real>* source) {
        AddScaledVector(
            beams + k * rowCount,
            beams + j * rowCount,
            ComputeInnerProduct(directions + j * rowCount, source, rowCount).MultiplyByReal(-1.0F),
            rowCount);
    };
    std::copy_n(directions, rowCount * userCount, beams);
    for (size_t k = 0; k < userCount; ++k)
    {
        SplitComplex<Real>* beam = beams + k * rowCount;
        for (int pass = 0; pass < 2; ++pass)
        {
            for (size_t j = 0; j < k; ++j)
            {
                cancelComponent(k, j, beam);
            }
        }
        ScaleVector<Real>(beam,
                          1.0F / (ComputeSquaredNorm(beam, rowCount) + ROUNDING_FLOOR),
                          rowCount);
    }
    // Compute the weights from a copy of the beam, because feeding back its rounding errors would
    // amplify them.
    thread_local std::vector<SplitComplex<Real>> originalBeam;
    for (size_t k = userCount; k-- > 0;)
    {
        originalBeam.assign(beams + k * rowCount, beams + (k + 1) * rowCount);
        for (size_t j = k + 1; j < userCount; ++j)
        {
            cancelComponent(k, j, originalBeam.data());
        }
    }
}

} // namespace ns3::fddmimo

#endif // FDD_ZERO_FORCING_H
