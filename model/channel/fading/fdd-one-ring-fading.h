// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONE_RING_FADING_H
#define FDD_ONE_RING_FADING_H

#include "fdd-fading-model.h"

#include <vector>

namespace ns3::fddmimo
{

/**
 * Flat fading with the one-ring covariance and Clarke's correlation over distance.
 *
 * Unless it is pinned, the angular sector is centred on the user's azimuth, and its spread is
 * atan(RingRadius / distance), at most 45 degrees. The sector is independent of node heights.
 */
class OneRingFading : public FadingModel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::optional<uint32_t> GetSubbands() const override;
    bool IsThreadSafe() const override;
    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override;

  private:
    class Link;

    /// The covariance that all links with one array and one pinned sector share.
    struct CovarianceCacheEntry
    {
        AntennaArray array;      ///< Antenna array (cache key)
        AngularSector sector;    ///< Pinned angular sector (cache key)
        CovarianceFactor factor; ///< Cached covariance factor
    };

    /// @return The covariance of a pinned sector.
    CovarianceFactor GetPinnedCovariance(const AntennaArray& array, const AngularSector& sector);

    uint32_t m_minRayCount{0}; ///< Attribute Rays: minimum number of rays per link
    double m_ringRadius{0};    ///< Attribute RingRadius: radius of the scatterer ring, in m
    /// Attribute SurroundingsDoppler: maximum Doppler shift from moving scatterers, in Hz
    double m_environmentDopplerHz{0};
    std::vector<CovarianceCacheEntry> m_covarianceCache; ///< Cached covariances of pinned sectors
};

} // namespace ns3::fddmimo

#endif // FDD_ONE_RING_FADING_H
