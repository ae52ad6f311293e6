// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-scatterers.h"

#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

ThreeGppScatterers::ThreeGppScatterers(std::shared_ptr<SiteUserLink> siteUserLink,
                                       bool isReversed,
                                       uint64_t seed)
    : m_siteUserLink(std::move(siteUserLink)),
      m_isReversed(isReversed),
      m_seed(seed)
{
}

SiteUserLink&
ThreeGppScatterers::GetSiteUserLink() const
{
    return *m_siteUserLink;
}

bool
ThreeGppScatterers::IsReversed() const
{
    return m_isReversed;
}

double
ThreeGppScatterers::GetTileWidth(Propagation propagation) const
{
    // Tiles an eighth of the correlation distance apart have similar clusters. A transition of at
    // least four wavelengths widens the Doppler spectrum by at most about 10%.
    const ThreeGppSettings& settings = m_siteUserLink->GetSettings();
    return std::max(GetClusterTable(settings.scenario, propagation).clusterCorrelationDistance / 8,
                    12 * SPEED_OF_LIGHT / settings.frequencyHz);
}

std::vector<std::pair<ThreeGppScatterers::Drop, double>>
ThreeGppScatterers::ListDrops(const EndpointVectors& currentPositions) const
{
    constexpr double TRANSITION_WIDTH = 1.0 / 3;
    const EndpointVectors positions = m_siteUserLink->GetEffectivePositions(currentPositions);
    const EndpointVectors& initialPositions = m_siteUserLink->GetInitialPositions();
    const Vector displacement =
        positions.user - positions.site - (initialPositions.user - initialPositions.site);
    const double losFraction = m_siteUserLink->GetLosFraction(positions);
    std::vector<std::pair<Drop, double>> drops;
    for (const auto& [isLos, stateFraction] :
         {std::pair{true, losFraction}, {false, 1 - losFraction}})
    {
        if (stateFraction > 0)
        {
            const Propagation propagation = m_siteUserLink->GetPropagation(isLos);
            const double tileWidth = GetTileWidth(propagation);
            for (const auto& [tile, powerFraction] :
                 ComputeTileWeights({displacement.x / tileWidth,
                                     displacement.y / tileWidth,
                                     displacement.z / tileWidth},
                                    TRANSITION_WIDTH))
            {
                drops.emplace_back(Drop{tile, propagation, isLos}, stateFraction * powerFraction);
            }
        }
    }
    return drops;
}

Clusters
ThreeGppScatterers::GenerateClusters(const Drop& drop) const
{
    const auto getTileOffset = [&](size_t axis) {
        return GetTileWidth(drop.propagation) * static_cast<double>(drop.tile.at(axis));
    };
    EndpointVectors tileCentre = m_siteUserLink->GetInitialPositions();
    tileCentre.user =
        tileCentre.user + Vector(getTileOffset(0), getTileOffset(1), getTileOffset(2));
    Clusters clusters = DrawClusters(*m_siteUserLink, drop.isLos, tileCentre, m_seed);
    if (m_isReversed)
    {
        clusters.scatteredRays.SwapDepartureAndArrival();
    }
    return clusters;
}

Rays
ThreeGppScatterers::GetLosRay(const EndpointVectors& currentPositions) const
{
    const EndpointVectors positions = m_siteUserLink->GetEffectivePositions(currentPositions);
    return fddmimo::ComputeLosRay(m_isReversed ? EndpointVectors{positions.user, positions.site}
                                               : positions);
}

std::vector<Rays>
ThreeGppScatterers::GetRays(const EndpointVectors& positions) const
{
    std::vector<Rays> raySets;
    double losPower = 0;
    for (const auto& [drop, powerFraction] : ListDrops(positions))
    {
        Clusters clusters = GenerateClusters(drop);
        raySets.emplace_back(std::move(clusters.scatteredRays)).power *=
            static_cast<float>(powerFraction);
        losPower += powerFraction * clusters.losPower;
    }
    if (losPower > 0)
    {
        raySets.emplace_back(GetLosRay(positions)).power = static_cast<float>(losPower);
    }
    return raySets;
}

} // namespace ns3::fddmimo
