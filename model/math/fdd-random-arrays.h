// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RANDOM_ARRAYS_H
#define FDD_RANDOM_ARRAYS_H

#include "fdd-matrix-batch.h"
#include "fdd-random.h"

#include <array>

namespace ns3::fddmimo
{

/// @return One independent uniform sample in (0, 1] per lane.
Lanes DrawUniformLanes(Random& random);

/// Fill `values` with independent CN(0, 1) samples.
void FillGaussian(Random& random, std::span<ComplexLanes> values);

/// One seed for each lane of DoubleLanes.
using LaneSeeds = std::array<uint64_t, DOUBLE_LANE_COUNT>;

/**
 * Fill `values` with independent CN(0, 1) samples. Each depends only on its index and on the seed
 * of its lane.
 */
void FillGaussian(const LaneSeeds& seeds, std::span<SplitComplex<DoubleLanes>> values);

/**
 * Add independent CN(0, variance) samples to `matrix`. If `variance` is 0, `random` is not
 * advanced.
 */
void AddGaussian(Random& random, double variance, ComplexMatrix& matrix);

/// AddGaussian() in single precision.
void AddGaussian(Random& random, double variance, Eigen::MatrixXcf& matrix);

/// @return A matrix of independent CN(0, 1) numbers.
ComplexMatrix GaussianMatrix(Random& random, Index rowCount, Index columnCount);

} // namespace ns3::fddmimo

#endif // FDD_RANDOM_ARRAYS_H
