// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-one-ring-fading.h"

#include "fdd-ray-sum.h"

#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-motion-snapshot.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-workers.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(OneRingFading);

/// One-ring link with one RaySum per user antenna.
class OneRingFading::Link : public FadingLink
{
  public:
    Link(Ptr<OneRingFading> model, const LinkSetup& setup)
        : m_model(model),
          m_setup(setup)
    {
        // A sector has about 2 * M * spacing * spread eigenmodes. Each needs several rays for
        // Gaussian fading, and an unpinned sector needs at least one ray per eigenmode when its
        // spread increases.
        const double modesPerRadian = 2 * setup.array.antennas * setup.array.spacing;
        const double requiredRayCount =
            modesPerRadian * std::max(4 * GetSector().spread, setup.pinnedSector ? 0.0 : 1.0);
        const uint32_t rayCount =
            std::max(model->m_minRayCount, static_cast<uint32_t>(requiredRayCount));
        for (uint32_t antenna = 0; antenna < setup.userAntennas; ++antenna)
        {
            m_raySums.emplace_back(rayCount, DeriveSeed(setup.seed, antenna));
        }
    }

    void Evaluate(Time now, SubbandChannels& channels) override
    {
        const FieldPosition position =
            m_setup.GetFieldPosition(m_model->m_environmentDopplerHz, now);
        const AngularSector sector = GetSector();
        channels.resize(1);
        channels[0].resize(m_setup.userAntennas, m_setup.array.antennas);
        for (uint32_t antenna = 0; antenna < m_setup.userAntennas; ++antenna)
        {
            m_raySums[antenna].EvaluateChannel(m_setup.array,
                                               sector,
                                               position,
                                               channels[0],
                                               antenna);
        }
    }

    CovarianceFactor GetCovariance() override
    {
        if (m_setup.pinnedSector)
        {
            return m_model->GetPinnedCovariance(m_setup.array, *m_setup.pinnedSector);
        }
        // Reduce the factor's rank: the quadrature has several nodes per eigenmode, and the cost of
        // a precoder design increases with the column count.
        const ComplexMatrix quadratureFactor = ComputeOneRingFactor(m_setup.array, GetSector());
        return std::make_shared<ComplexMatrix>(
            FactorizeToeplitz(ComputeProduct(quadratureFactor, quadratureFactor.row(0).adjoint())));
    }

  private:
    AngularSector GetSector() const
    {
        if (m_setup.pinnedSector)
        {
            return *m_setup.pinnedSector;
        }
        const Vector displacement =
            ReadPosition(*m_setup.userEnd) - ReadPosition(*m_setup.arrayEnd);
        const double radius = m_model->m_ringRadius;
        return {std::remainder(std::atan2(displacement.y, displacement.x) - m_setup.array.bearing,
                               2 * PI),
                std::atan2(radius, std::max(radius, std::hypot(displacement.x, displacement.y)))};
    }

    Ptr<OneRingFading> m_model;    ///< Fading model that provides the attributes
    LinkSetup m_setup;             ///< Nodes and band of the link
    std::vector<RaySum> m_raySums; ///< Fading process of each user antenna
};

TypeId
OneRingFading::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::OneRingFading")
            .SetParent<FadingModel>()
            .SetGroupName("FddMimo")
            .AddConstructor<OneRingFading>()
            .AddAttribute(
                "Rays",
                "Minimum number of rays per link. A sector with many eigenmodes uses more.",
                UintegerValue(128),
                Live(MakeUintegerAccessor(&OneRingFading::m_minRayCount)),
                MakeUintegerChecker<uint32_t>(64, 65536))
            .AddAttribute("RingRadius",
                          "Radius of the scatterer ring around a user, in m. It determines the "
                          "angular spread.",
                          DoubleValue(30),
                          Live(MakeDoubleAccessor(&OneRingFading::m_ringRadius)),
                          MakeDoubleChecker<double>(0, 1e5))
            .AddAttribute("SurroundingsDoppler",
                          "Maximum Doppler shift from moving scatterers, in Hz. With 0, the "
                          "channel of a stationary node is constant.",
                          DoubleValue(0),
                          Live(MakeDoubleAccessor(&OneRingFading::m_environmentDopplerHz)),
                          MakeDoubleChecker<double>(0, 1e5));
    return tid;
}

std::optional<uint32_t>
OneRingFading::GetSubbands() const
{
    return 1;
}

bool
OneRingFading::IsThreadSafe() const
{
    return true;
}

std::unique_ptr<FadingLink>
OneRingFading::CreateLink(const LinkSetup& setup)
{
    setup.array.Validate();
    return std::make_unique<Link>(this, setup);
}

CovarianceFactor
OneRingFading::GetPinnedCovariance(const AntennaArray& array, const AngularSector& sector)
{
    const auto lock = LockShared();
    for (const auto& cacheEntry : m_covarianceCache)
    {
        if (cacheEntry.array == array && cacheEntry.sector == sector)
        {
            return cacheEntry.factor;
        }
    }
    m_covarianceCache.push_back(
        {array, sector, std::make_shared<ComplexMatrix>(ComputeOneRingFactor(array, sector))});
    return m_covarianceCache.back().factor;
}

} // namespace ns3::fddmimo
