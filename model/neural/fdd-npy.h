// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NPY_H
#define FDD_NPY_H

#include "fdd-network.h"

#include <span>

namespace ns3::fddmimo
{

/// Write `samples` (features x samples) as a NumPy array of float32 with one row per sample.
void SaveNpy(const std::string& path, const FloatMatrix& samples);

/// Write a NumPy array of float32 in C order, with at least two axes.
void SaveNpy(const std::string& path,
             const std::vector<int64_t>& shape,
             std::span<const float> values);

/**
 * @return The rows of the real NumPy array at `path`, as columns. The array must have
 *     `featureCount` columns and at most 2^30 entries.
 */
FloatMatrix LoadNpy(const std::string& path, Index featureCount);

} // namespace ns3::fddmimo

#endif // FDD_NPY_H
