// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RANDOM_CELLS_H
#define FDD_RANDOM_CELLS_H

#include "fdd-selector-training.h"

#include <functional>

namespace ns3::fddmimo
{

/**
 * @return A random one-ring cell. In half of the cells, the group centres are uniform within 70
 *     degrees of the broadside, so groups may overlap; in the others, each group has a separate
 *     subrange. Spreads are 1 to 25 degrees, or 1 to 60 degrees in 10% of the cells.
 */
CellStatistics DrawCell(const CellRange& range, Random& random);

/**
 * Simulate random cells, with random dimensions, bits and SNRs.
 *
 * @param sampleCount Number of samples, which is rounded up to a multiple of 256 (one cell).
 * @param seed Random seed of the entire data set.
 * @param threadCount Number of threads, or 0 for all cores; it does not affect the result.
 * @param progress Optional callback that receives the completed fraction.
 * @return One column per sample: the features of a GroupRateApproximation, followed by ln(true rate
 *     / approximate rate).
 */
FloatMatrix LabelRandomCells(uint64_t sampleCount,
                             uint64_t seed,
                             uint32_t threadCount,
                             const std::function<void(double)>& progress = {});

} // namespace ns3::fddmimo

#endif // FDD_RANDOM_CELLS_H
