// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-wrap-around.h"

#include "fdd-motion-snapshot.h"

#include "ns3/fdd-require.h"
#include "ns3/node.h"

#include <algorithm>
#include <complex>

namespace ns3::fddmimo
{

namespace
{

class NearestImageMobilityModel : public MobilityModel
{
  public:
    NearestImageMobilityModel(Ptr<MobilityModel> site,
                              Ptr<MobilityModel> user,
                              const WrapAround& translations)
        : m_site(site),
          m_user(user),
          m_translations(translations)
    {
    }

    /// From ns-3.46 on, a MobilityModel must be able to copy itself.
    // NOLINTNEXTLINE(modernize-use-override,clang-diagnostic-inconsistent-missing-override)
    virtual Ptr<MobilityModel> Copy() const
    {
        return CreateObject<NearestImageMobilityModel>(m_site, m_user, m_translations);
    }

  private:
    Vector DoGetPosition() const override
    {
        using Point = std::complex<double>;
        const Vector sitePosition = ReadPosition(*m_site);
        const Vector displacement = ReadPosition(*m_user) - sitePosition;
        const Point userOffset(displacement.x, displacement.y);
        const Point a(m_translations[0].x, m_translations[0].y);
        const Point b(m_translations[1].x, m_translations[1].y);

        // The nearest image is at a vertex of the lattice cell that contains the user.
        const auto computeCrossProduct = [](Point u, Point v) { return (std::conj(u) * v).imag(); };
        const Point corner =
            std::floor(computeCrossProduct(userOffset, b) / computeCrossProduct(a, b)) * a +
            std::floor(computeCrossProduct(a, userOffset) / computeCrossProduct(a, b)) * b;
        const Point nearestTranslation = std::ranges::min(
            std::array{corner, corner + a, corner + b, corner + a + b},
            {},
            [&](Point translation) { return std::norm(userOffset - translation); });
        return sitePosition + Vector(nearestTranslation.real(), nearestTranslation.imag(), 0);
    }

    void DoSetPosition(const Vector& /*position*/) override
    {
        ThrowInvalidSetting(
            "the position of a wrap-around image is derived from its site and cannot be set");
    }

    Vector DoGetVelocity() const override
    {
        return ReadVelocity(*m_site);
    }

    Ptr<MobilityModel> m_site;
    Ptr<MobilityModel> m_user;
    WrapAround m_translations;
};

} // namespace

Ptr<MobilityModel>
CreateNearestImage(Ptr<MobilityModel> site, Ptr<MobilityModel> user, const WrapAround& translations)
{
    TypeId buildingInfoType;
    Require(!TypeId::LookupByNameFailSafe("ns3::MobilityBuildingInfo", &buildingInfoType) ||
                !site->GetObject<Object>(buildingInfoType),
            "buildings do not repeat, so wrap-around does not support a site with "
            "MobilityBuildingInfo");
    const auto image = CreateObject<NearestImageMobilityModel>(site, user, translations);
    // ns-3's propagation models identify a link by its nodes.
    if (const auto node = site->GetObject<Node>())
    {
        image->UnidirectionalAggregateObject(node);
    }
    return image;
}

} // namespace ns3::fddmimo
