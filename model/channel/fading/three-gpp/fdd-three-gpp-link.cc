// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-link.h"

#include "ns3/fdd-interpolation.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// @return `position` rounded to a grid that is centred on `origin`, with a spacing of `step` in m.
Vector
SnapToGrid(const Vector& position, const Vector& origin, double step)
{
    const auto snapCoordinate = [step](double value, double originValue) {
        return originValue + step * std::round((value - originValue) / step);
    };
    return {snapCoordinate(position.x, origin.x),
            snapCoordinate(position.y, origin.y),
            snapCoordinate(position.z, origin.z)};
}

EndpointVectors
SnapToGrid(const EndpointVectors& positions, const EndpointVectors& origin, double step)
{
    return {SnapToGrid(positions.site, origin.site, step),
            SnapToGrid(positions.user, origin.user, step)};
}

Vector
ExtrapolatePosition(const Vector& position, const Vector& velocity, double seconds)
{
    return position + Vector(velocity.x * seconds, velocity.y * seconds, velocity.z * seconds);
}

} // namespace

ThreeGppLink::ThreeGppLink(ThreeGppScatterers scatterers,
                           LinkAntennas antennas,
                           const LinkSetup& setup,
                           bool hasClusters)
    : m_scatterers(std::move(scatterers)),
      m_antennas(std::move(antennas)),
      m_wavelength(SPEED_OF_LIGHT / setup.frequencyHz),
      m_seed(setup.seed),
      m_hasClusters(hasClusters),
      m_isInterferenceOnly(setup.isInterferenceOnly)
{
}

Eigen::ArrayX4cf
ThreeGppLink::DrawPhases(const ThreeGppScatterers::Drop& drop, Index rayCount) const
{
    Random random(DeriveSeed(DeriveSeed(m_seed, drop.tile), drop.isLos));
    const auto drawPhase = [&] {
        return static_cast<float>(2 * PI * 0x1p-24) *
               static_cast<float>(static_cast<int32_t>(random.Bits() >> 40));
    };
    return ComputeUnitPhasors(Eigen::ArrayXf(Eigen::ArrayXf::NullaryExpr(4 * rayCount, drawPhase)))
        .reshaped(rayCount, 4);
}

ThreeGppLink::State
ThreeGppLink::GetState(const EndpointVectors& positions) const
{
    SiteUserLink& siteUserLink = m_scatterers.GetSiteUserLink();
    return {positions, siteUserLink.GetExternalLosFraction(), siteUserLink.IsIndoor()};
}

void
ThreeGppLink::SumRays(const EndpointVectors& positions, PackedChannel& channel)
{
    const auto convertToWavelengths = [this](const Vector& displacement) -> Eigen::Vector3d {
        return Eigen::Vector3d(displacement.x, displacement.y, displacement.z) / m_wavelength;
    };
    const EndpointVectors& origin = m_scatterers.GetSiteUserLink().GetInitialPositions();
    std::array displacements{convertToWavelengths(positions.site - origin.site),
                             convertToWavelengths(positions.user - origin.user)};
    if (m_scatterers.IsReversed())
    {
        std::swap(displacements[0], displacements[1]);
    }

    channel.resize(m_antennas.txArray.GetAntennaCount() * m_antennas.rxArray.GetAntennaCount(),
                   std::ssize(m_antennas.offsetsHz));
    ++m_sumCount;
    bool isUninitialised = true;
    double losPower = m_hasClusters ? 0 : 1;
    for (const auto& [drop, powerFraction] : m_hasClusters
                                                 ? m_scatterers.ListDrops(positions)
                                                 : decltype(m_scatterers.ListDrops(positions))())
    {
        auto cachedDrop = std::ranges::find(m_cachedDrops, drop, &CachedDrop::drop);
        if (cachedDrop == m_cachedDrops.end())
        {
            const Clusters clusters = m_scatterers.GenerateClusters(drop);
            const Rays& rays = clusters.scatteredRays;
            cachedDrop =
                m_cachedDrops.insert(cachedDrop,
                                     {drop,
                                      {rays, DrawPhases(drop, rays.power.size()), m_antennas},
                                      clusters.losPower,
                                      0});
        }
        cachedDrop->lastUseIndex = m_sumCount;
        cachedDrop->scatteredChannel.AddToChannel(channel,
                                                  std::sqrt(powerFraction),
                                                  displacements[0],
                                                  displacements[1],
                                                  std::exchange(isUninitialised, false));
        losPower += powerFraction * cachedDrop->losPower;
    }
    m_cachedDrops.remove_if([this](const CachedDrop& cachedDrop) {
        return cachedDrop.lastUseIndex + m_knots.size() < m_sumCount;
    });

    if (losPower > 0)
    {
        // Eq. 7.5-29; the changing distance also produces the Doppler shift.
        const double cycles = CalculateDistance(positions.site, positions.user) / m_wavelength;
        if (const EndpointVectors effectivePositions =
                m_scatterers.GetSiteUserLink().GetEffectivePositions(positions);
            !m_cachedLosChannel || m_cachedLosChannel->first != effectivePositions)
        {
            m_cachedLosChannel.emplace(
                effectivePositions,
                RayChannel(m_scatterers.GetLosRay(positions),
                           Eigen::Array<std::complex<float>, 1, 4>(1, 0, 0, -1),
                           m_antennas));
        }
        m_cachedLosChannel->second.AddToChannel(
            channel,
            std::polar(std::sqrt(losPower), -2 * PI * (cycles - std::floor(cycles))),
            Eigen::Vector3d::Zero(),
            Eigen::Vector3d::Zero(),
            isUninitialised);
    }
}

void
ThreeGppLink::UpdateKnot(Knot& knot, const EndpointVectors& positions)
{
    const State state = GetState(positions);
    if (!knot.components.empty() && knot.state == state)
    {
        return;
    }
    thread_local PackedChannel channel;
    SumRays(positions, channel);
    knot.state = state;
    knot.step = FindPeakAmplitude(channel) / std::numeric_limits<int16_t>::max();
    knot.components.resize(2 * channel.size());
    const float scale = knot.step > 1e-36F ? 1 / knot.step : 0;
    std::ranges::transform(
        std::span(reinterpret_cast<const float*>(channel.data()), knot.components.size()),
        knot.components.begin(),
        [scale](float value) {
            return static_cast<int16_t>(static_cast<int32_t>(std::rint(scale * value)));
        });
}

Time
ThreeGppLink::GetHoldTime() const
{
    const EndpointVectors velocities = m_scatterers.GetSiteUserLink().GetVelocities();
    const double speed = velocities.site.GetLength() + velocities.user.GetLength();
    // Neither a CQI nor a retransmission normally follows its measurement within 4 ms.
    return MicroSeconds(
        static_cast<uint64_t>(std::clamp(1e6 * m_wavelength / 4 / speed, 4e3, 5e4)));
}

Time
ThreeGppLink::GetNextChangeTime(Time now) const
{
    const Time holdTime = GetHoldTime();
    return m_isInterferenceOnly ? now - Rem(now, holdTime) + holdTime : now;
}

EndpointVectors
ThreeGppLink::ExtrapolatePositions(const EndpointVectors& positions,
                                   const EndpointVectors& velocities,
                                   double seconds) const
{
    // Rounding to 60 nm makes the positions of a knot independent of the time from which they are
    // extrapolated.
    return SnapToGrid({ExtrapolatePosition(positions.site, velocities.site, seconds),
                       ExtrapolatePosition(positions.user, velocities.user, seconds)},
                      m_scatterers.GetSiteUserLink().GetInitialPositions(),
                      0x1p-24);
}

EndpointVectors
ThreeGppLink::GetHeldPositions(Time now) const
{
    const SiteUserLink& siteUserLink = m_scatterers.GetSiteUserLink();
    return ExtrapolatePositions(siteUserLink.GetPositions(),
                                siteUserLink.GetVelocities(),
                                -Rem(now, GetHoldTime()).GetSeconds());
}

void
ThreeGppLink::Evaluate(Time now, SubbandChannels& channels)
{
    thread_local PackedChannel packed;
    EvaluatePacked(now, packed);
    UnpackChannels(packed, m_antennas.rxArray.GetAntennaCount(), channels);
}

bool
ThreeGppLink::EvaluatePacked(Time now, Eigen::MatrixXcf& channels)
{
    if (m_isInterferenceOnly)
    {
        SumRays(GetHeldPositions(now), channels);
        return true;
    }
    const SiteUserLink& siteUserLink = m_scatterers.GetSiteUserLink();
    const EndpointVectors velocities = siteUserLink.GetVelocities();
    const double speed = velocities.site.GetLength() + velocities.user.GetLength();

    const double knotInterval = std::min(std::floor(1e3 * m_wavelength / 8 / speed), 1e3) / 1e3;
    if (speed == 0)
    {
        if (const State state = GetState(siteUserLink.GetPositions());
            std::exchange(m_staticState, state) != state)
        {
            SumRays(state.positions, m_staticChannel);
        }
        channels = m_staticChannel;
        return true;
    }
    if (knotInterval < 3e-3)
    {
        // Most knots would be used in only one slot.
        SumRays(siteUserLink.GetPositions(), channels);
        return true;
    }
    constexpr size_t KNOT_COUNT = std::tuple_size_v<decltype(m_knots)>;
    const double firstKnotIndex = std::floor(now.GetSeconds() / knotInterval) - 2;
    const double knotPosition = now.GetSeconds() / knotInterval - firstKnotIndex;
    const EndpointVectors positions = siteUserLink.GetPositions();
    std::array<const int16_t*, KNOT_COUNT> knots{};
    std::array<float, KNOT_COUNT> weights{};
    for (size_t k = 0; k < KNOT_COUNT; ++k)
    {
        const double knotIndex = firstKnotIndex + static_cast<double>(k);
        const EndpointVectors knotPositions =
            ExtrapolatePositions(positions,
                                 velocities,
                                 knotIndex * knotInterval - now.GetSeconds());
        Knot& knot = m_knots.at(static_cast<size_t>(knotIndex + KNOT_COUNT) % KNOT_COUNT);
        UpdateKnot(knot, knotPositions);
        knots.at(k) = knot.components.data();
        weights.at(k) =
            knot.step * static_cast<float>(ComputeLagrangeWeight(KNOT_COUNT, k, knotPosition));
    }
    channels.resize(m_antennas.txArray.GetAntennaCount() * m_antennas.rxArray.GetAntennaCount(),
                    std::ssize(m_antennas.offsetsHz));
    auto* components = reinterpret_cast<float*>(channels.data());
    for (Index index = 0; index < 2 * channels.size(); ++index)
    {
        float sum = 0;
        for (size_t k = 0; k < KNOT_COUNT; ++k)
        {
            sum += weights[k] * static_cast<float>(knots[k][index]);
        }
        components[index] = sum;
    }
    return true;
}

CovarianceFactor
ThreeGppLink::GetCovariance()
{
    constexpr double GRID_STEP =
        0.25; // In m; the statistics are nearly constant over this distance
    const SiteUserLink& siteUserLink = m_scatterers.GetSiteUserLink();
    if (const State state = GetState(
            SnapToGrid(siteUserLink.GetPositions(), siteUserLink.GetInitialPositions(), GRID_STEP));
        !m_covariance || state != m_covarianceState)
    {
        const Index antennaCount = m_antennas.txArray.GetAntennaCount();
        ComplexMatrix covariance = ComplexMatrix::Zero(antennaCount, antennaCount);
        for (const Rays& rays : m_hasClusters
                                    ? m_scatterers.GetRays(state.positions)
                                    : std::vector{m_scatterers.GetLosRay(state.positions)})
        {
            covariance += fddmimo::ComputeCovariance(rays, m_antennas);
        }
        m_covarianceState = state;
        m_covariance = std::make_shared<ComplexMatrix>(FactorizeCovariance(covariance, 1e-4));
    }
    return m_covariance;
}

} // namespace ns3::fddmimo
