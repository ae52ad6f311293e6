// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-spatial-field.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-units.h"

#include <algorithm>

namespace ns3::fddmimo
{

GaussianField::GaussianField(double correlationDistance, Random& random, double spectrumFraction)
{
    for (Index wave = 0; wave < LANE_COUNT; ++wave)
    {
        // In two dimensions, exp(-d / D) has the fraction 1 - (1 + (k D)^2)^(-1/2) of its power
        // below the wave number k.
        const double cumulativePower =
            spectrumFraction * (static_cast<double>(wave) + random.Uniform()) / LANE_COUNT;
        const double spatialFrequency =
            std::sqrt(std::pow(1 - cumulativePower, -2) - 1) / (2 * PI * correlationDistance);
        const Complex horizontalFrequency = std::polar(spatialFrequency, 2 * PI * random.Uniform());
        const double verticalFrequency = spatialFrequency * std::cos(2 * PI * random.Uniform());
        m_waves.row(wave) << horizontalFrequency.real(), horizontalFrequency.imag(),
            verticalFrequency, random.Uniform();
    }
}

double
GaussianField::GetValue(const Vector& position) const
{
    const Eigen::Array<double, LANE_COUNT, 1> cycles =
        m_waves * Eigen::Vector4d(position.x, position.y, position.z, 1);
    const Lanes phases = (2 * PI * (cycles - cycles.floor())).cast<float>();
    return phases.cos().sum() * std::sqrt(2.0 / LANE_COUNT);
}

std::vector<TileWeight>
ComputeTileWeights(const Vector& position, double transitionWidth)
{
    std::vector<TileWeight> tileWeights{{{}, 1}};
    const std::array coordinates{position.x, position.y, position.z};
    for (size_t axis = 0; axis < coordinates.size(); ++axis)
    {
        const double lowerTile = std::floor(coordinates[axis]);
        const double upperFraction =
            ComputeSmoothStep((coordinates[axis] - lowerTile - 0.5) / transitionWidth + 0.5);
        for (size_t i = tileWeights.size(); i-- > 0;)
        {
            tileWeights[i].tile[axis] =
                static_cast<int64_t>(lowerTile) + (upperFraction == 1 ? 1 : 0);
            if (upperFraction > 0 && upperFraction < 1)
            {
                TileWeight upperTileWeight{tileWeights[i].tile,
                                           tileWeights[i].powerFraction * upperFraction};
                ++upperTileWeight.tile[axis];
                tileWeights[i].powerFraction *= 1 - upperFraction;
                tileWeights.push_back(upperTileWeight);
            }
        }
    }
    return tileWeights;
}

uint64_t
DeriveSeed(uint64_t seed, const TileIndex& tile)
{
    for (const int64_t index : tile)
    {
        seed = DeriveSeed(seed, static_cast<uint64_t>(index));
    }
    return seed;
}

double
ComputeSmoothStep(double progress)
{
    if (progress <= 0 || progress >= 1)
    {
        return progress <= 0 ? 0 : 1;
    }
    return std::pow(std::sin(PI / 2 * progress * progress * (3 - 2 * progress)), 2);
}

} // namespace ns3::fddmimo
