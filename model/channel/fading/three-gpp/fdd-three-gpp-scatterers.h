// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_SCATTERERS_H
#define FDD_THREE_GPP_SCATTERERS_H

#include "fdd-three-gpp-clusters.h"

namespace ns3::fddmimo
{

/**
 * The clusters between a site and a user, at arbitrary positions.
 *
 * Space is divided into tiles of a few metres, with tile 0 centred on the initial position. Each
 * tile has the standard's drop for its centre, with independent phases. The drops of adjacent tiles
 * are cross-faded at the boundary, as are the LOS and NLOS states at a LOS transition. The channel
 * is therefore a smooth function of only the positions, and each ray has the standard's Doppler
 * shift.
 */
class ThreeGppScatterers
{
  public:
    /// The identifier of one TR 38.901 drop.
    struct Drop
    {
        TileIndex tile;          ///< Tile for whose centre the drop is generated
        Propagation propagation; ///< Column of the parameter tables
        bool isLos; ///< LOS state; for an indoor user, that of the outdoor path to the building

        /// @return Whether all fields are equal.
        bool operator==(const Drop&) const = default;
    };

    /**
     * @param siteUserLink Large-scale state of the link between the site and the user.
     * @param isReversed Whether rays depart from the user.
     * @param seed Seed of the link's clusters.
     */
    ThreeGppScatterers(std::shared_ptr<SiteUserLink> siteUserLink, bool isReversed, uint64_t seed);

    /// @return The large-scale state of the link between the site and the user.
    SiteUserLink& GetSiteUserLink() const;

    /// @return Whether rays depart from the user.
    bool IsReversed() const;

    /// @return The drops that contribute at `currentPositions`, with their fractions of the power.
    std::vector<std::pair<Drop, double>> ListDrops(const EndpointVectors& currentPositions) const;

    /// @return The clusters of a drop.
    Clusters GenerateClusters(const Drop& drop) const;

    /// @return The LOS ray at `currentPositions`, with a power of 1.
    Rays GetLosRay(const EndpointVectors& currentPositions) const;

    /**
     * @return The power-weighted rays at `positions`: those of each drop, followed by the LOS ray
     *     if there is one.
     */
    std::vector<Rays> GetRays(const EndpointVectors& positions) const;

  private:
    /// @return The width of a tile, in m.
    double GetTileWidth(Propagation propagation) const;

    /// Large-scale state of the link between the site and the user
    std::shared_ptr<SiteUserLink> m_siteUserLink;
    bool m_isReversed; ///< Whether rays depart from the user
    uint64_t m_seed;   ///< Seed of the clusters
};

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_SCATTERERS_H
