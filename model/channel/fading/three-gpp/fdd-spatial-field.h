// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SPATIAL_FIELD_H
#define FDD_SPATIAL_FIELD_H

#include "ns3/fdd-lanes.h"
#include "ns3/vector.h"

#include <array>
#include <vector>

namespace ns3::fddmimo
{

class Random;

/**
 * A smooth Gaussian random field, computed as a sum of LANE_COUNT plane waves.
 *
 * Its correlation over a distance d is close to exp(-d / correlationDistance), as in TR 38.901, eq.
 * 7.4-5.
 */
class GaussianField
{
  public:
    /**
     * Draw a field with `correlationDistance` in m. Only the fraction `spectrumFraction` of the
     * power spectrum with the lowest wave numbers is used, because higher ones make the field
     * rough.
     */
    GaussianField(double correlationDistance, Random& random, double spectrumFraction = 0.98);

    /// @return The value of the field at `position`.
    double GetValue(const Vector& position) const;

  private:
    /**
     * One row per wave: spatial frequencies along x, y and z in cycles/m, and the phase at the
     * origin in cycles
     */
    Eigen::Matrix<double, LANE_COUNT, 4> m_waves;
};

/// Index of a cube in a lattice; the tile at the origin has index 0
using TileIndex = std::array<int64_t, 3>;

/// A tile and its fraction of the power at one position.
struct TileWeight
{
    TileIndex tile; ///< Index of the tile
    /// Positive fraction of the power; the fractions at one position sum to 1
    double powerFraction;
};

/**
 * Compute the power fractions of the tiles around a position, as smooth functions of the position.
 *
 * @param position Position relative to the centre of tile 0, in tile widths.
 * @param transitionWidth Width of the cross-fade between adjacent tiles, in tile widths; at most 1.
 * @return From 1 to 8 tiles with their fractions.
 */
std::vector<TileWeight> ComputeTileWeights(const Vector& position, double transitionWidth);

/// @return The seed of `tile`, independent of the seeds of other tiles.
uint64_t DeriveSeed(uint64_t seed, const TileIndex& tile);

/**
 * @return 0 for `progress` <= 0, 1 for `progress` >= 1, and between them a transition whose square
 *     root is differentiable.
 */
double ComputeSmoothStep(double progress);

} // namespace ns3::fddmimo

#endif // FDD_SPATIAL_FIELD_H
