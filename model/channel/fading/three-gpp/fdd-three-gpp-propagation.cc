// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-propagation.h"

#include "ns3/fdd-motion-snapshot.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/node.h"
#include "ns3/simulator.h"

#include <boost/math/special_functions/erf.hpp>

namespace ns3::fddmimo
{

namespace
{

constexpr size_t PARAMETER_COUNT = std::tuple_size_v<LargeScaleValues>;
constexpr size_t LOS_FIELD_INDEX = 3 * PARAMETER_COUNT;

/**
 * Multiply independent standard normal samples by the Cholesky factor of the cross-correlation
 * matrix in `table`.
 */
LargeScaleValues
ApplyCrossCorrelation(const ClusterTable& table, const LargeScaleValues& independentSamples)
{
    std::array<LargeScaleValues, PARAMETER_COUNT> factor{};
    LargeScaleValues correlatedSamples{};
    for (size_t row = 0, entry = 0; row < PARAMETER_COUNT; ++row)
    {
        for (size_t column = 0; column <= row; ++column)
        {
            double residual = column < row ? table.correlations.at(entry++) : 1;
            for (size_t k = 0; k < column; ++k)
            {
                residual -= factor[row][k] * factor[column][k];
            }
            factor[row][column] =
                column < row ? residual / factor[column][column] : std::sqrt(residual);
            correlatedSamples[row] += factor[row][column] * independentSamples[column];
        }
    }
    return correlatedSamples;
}

SiteUserLink::UserParameters
DrawUserParameters(const ThreeGppSettings& settings, Ptr<MobilityModel> user, uint64_t seed)
{
    Random random(seed);
    const bool isRural = settings.scenario == ThreeGppScenario::RMA;
    const bool isHighLoss = random.Uniform() < 0.5 && !isRural;
    const BuildingModel model = settings.buildingModel != BuildingModel::MIXED
                                    ? settings.buildingModel
                                : isHighLoss ? BuildingModel::HIGH
                                             : BuildingModel::LOW;
    const double firstUniform = random.Uniform();
    const double secondUniform = random.Uniform();
    const double indoorDistance =
        (isRural ? 10 : 25) *
        (model == BuildingModel::FIXED ? firstUniform : std::min(firstUniform, secondUniform));
    const Complex normals = std::numbers::sqrt2 * random.Gaussian();
    const auto placement = user->GetObject<ThreeGppUser>();
    return {placement ? placement : CreateObject<ThreeGppUser>(),
            GetPenetrationLoss(settings.scenario, model, settings.frequencyHz, normals.real()),
            indoorDistance,
            9 + 5 * normals.imag()};
}

} // namespace

LinkGeometry
EndpointVectors::GetGeometry() const
{
    return {std::hypot(user.x - site.x, user.y - site.y),
            std::max(site.z, 1.0),
            std::max(user.z, 1.0)};
}

SiteFields::SiteFields(ThreeGppScenario scenario, uint64_t seed)
{
    Random random(seed);
    for (const Propagation propagation : {Propagation::LOS, Propagation::NLOS, Propagation::O2I})
    {
        for (const double distance : GetClusterTable(scenario, propagation).correlationDistances)
        {
            fields.emplace_back(distance, random);
        }
    }
    // Table 7.6.3.1-2. The LOS state changes the loss by up to 40 dB, so its field is the
    // smoothest.
    fields.emplace_back(scenario == ThreeGppScenario::RMA ? 60 : 50, random, 0.8);
}

SiteUserLink::SiteUserLink(ThreeGppSettings settings,
                           Ptr<MobilityModel> site,
                           Ptr<MobilityModel> user,
                           std::shared_ptr<const SiteFields> fields,
                           UserParameters userParameters,
                           double uniformSample)
    : m_settings(std::move(settings)),
      m_site(site),
      m_user(user),
      m_fields(std::move(fields)),
      m_userParameters(std::move(userParameters)),
      m_initialPositions(GetPositions()),
      m_environmentHeight(GetEnvironmentHeight(m_settings.scenario,
                                               m_initialPositions.GetGeometry(),
                                               uniformSample))
{
    UpdateCondition();
}

const ThreeGppSettings&
SiteUserLink::GetSettings() const
{
    return m_settings;
}

const ThreeGppUser&
SiteUserLink::GetPlacement() const
{
    return *m_userParameters.placement;
}

const EndpointVectors&
SiteUserLink::GetInitialPositions() const
{
    return m_initialPositions;
}

EndpointVectors
SiteUserLink::GetPositions() const
{
    return {ReadPosition(*m_site), ReadPosition(*m_user)};
}

EndpointVectors
SiteUserLink::GetEffectivePositions(const EndpointVectors& positions) const
{
    return m_settings.isDropBased ? m_initialPositions : positions;
}

EndpointVectors
SiteUserLink::GetVelocities() const
{
    return {ReadVelocity(*m_site), ReadVelocity(*m_user)};
}

bool
SiteUserLink::IsIndoor() const
{
    return m_userParameters.placement->location == ThreeGppUser::INDOORS ||
           (m_condition && m_condition->isIndoor);
}

Propagation
SiteUserLink::GetPropagation(bool isLos) const
{
    return IsIndoor() ? Propagation::O2I : isLos ? Propagation::LOS : Propagation::NLOS;
}

void
SiteUserLink::UpdateCondition()
{
    if (!m_settings.conditionModel)
    {
        return;
    }
    const Ptr<ChannelCondition> condition =
        m_settings.conditionModel->GetChannelCondition(m_site, m_user);
    const Time now = Simulator::Now();
    if (!m_condition)
    {
        m_condition = {condition->IsLos(), false, condition->IsLos() ? 1.0 : 0.0, now, now};
    }
    m_condition->queryTime = now;
    m_condition->isIndoor = condition->IsO2i() || condition->IsI2i();
    if (condition->IsLos() != m_condition->isLos)
    {
        m_condition->previousLosFraction = GetExternalLosFraction().value();
        m_condition->changeTime = now;
        m_condition->isLos = condition->IsLos();
    }
}

std::optional<double>
SiteUserLink::GetExternalLosFraction()
{
    // A model may consume random numbers on each query, so normally only GetLoss() queries it: the
    // medium calls GetLoss() at the same times for every scheme.
    if (m_condition && Simulator::Now() > m_condition->queryTime + Seconds(1))
    {
        UpdateCondition();
    }
    if (!m_condition)
    {
        return {};
    }
    constexpr double SECONDS_TO_CHANGE = 0.1;
    return std::lerp(m_condition->previousLosFraction,
                     m_condition->isLos ? 1.0 : 0.0,
                     ComputeSmoothStep((Simulator::Now() - m_condition->changeTime).GetSeconds() /
                                       SECONDS_TO_CHANGE));
}

double
SiteUserLink::SampleField(size_t fieldIndex, const EndpointVectors& positions) const
{
    // Floors are uncorrelated, so indoors a floor height of 3 m is scaled to 150 m.
    Vector position = positions.user - positions.site;
    position.z *= IsIndoor() ? 50 : 1;
    return m_fields->fields[fieldIndex].GetValue(position);
}

double
SiteUserLink::GetSoftLos(const EndpointVectors& positions)
{
    if (const auto externalLosFraction = GetExternalLosFraction())
    {
        return std::sqrt(*externalLosFraction);
    }
    LinkGeometry outdoorGeometry = positions.GetGeometry();
    outdoorGeometry.distance =
        std::max(outdoorGeometry.distance - (IsIndoor() ? m_userParameters.indoorDistance : 0),
                 0.0);
    const double probability = GetLosProbability(m_settings.scenario, outdoorGeometry);

    // F(d) of eq. 7.6-18, which is infinite at a probability of 0 or 1.
    const double threshold =
        std::numbers::sqrt2 * boost::math::erf_inv(static_cast<float>(
                                  std::clamp(2 * probability - 1, -0.999999, 0.999999)));
    const double margin = SampleField(LOS_FIELD_INDEX, positions) + threshold;
    if (m_settings.isDropBased)
    {
        return margin > 0 ? 1 : 0;
    }
    const double wavelength = SPEED_OF_LIGHT / m_settings.frequencyHz;
    return 0.5 + std::atan(std::sqrt(20 / wavelength) * margin) / PI;
}

std::array<double, 2>
SiteUserLink::ComputeStateGains(const EndpointVectors& positions)
{
    // H_LOS and H_NLOS are independent, so their powers add.
    const LinkGeometry geometry = positions.GetGeometry();
    const double softLos = GetSoftLos(positions);
    const auto computeGain = [&](bool isLos, double weight) {
        if (weight <= 0)
        {
            return 0.0;
        }
        // Shadowing is the first of the correlated parameters, so it depends on only one field.
        const Propagation propagation = GetPropagation(isLos);
        const double shadowing =
            SampleField(PARAMETER_COUNT * static_cast<size_t>(propagation) + SF, positions) *
            GetShadowingStdDev(m_settings.scenario, propagation, m_settings.frequencyHz, geometry);
        return weight * FromDb(shadowing - GetPathLoss(m_settings.scenario,
                                                       isLos,
                                                       m_settings.frequencyHz,
                                                       geometry,
                                                       m_environmentHeight));
    };
    return {computeGain(true, softLos * softLos), computeGain(false, 1 - softLos * softLos)};
}

double
SiteUserLink::GetLosFraction(const EndpointVectors& positions)
{
    constexpr double MIN_FRACTION = 0.01;
    const auto [losGain, nlosGain] = ComputeStateGains(positions);
    const double fraction = losGain > 0 ? losGain / (losGain + nlosGain) : 0;
    return std::clamp((fraction - MIN_FRACTION) / (1 - 2 * MIN_FRACTION), 0.0, 1.0);
}

std::pair<LargeScaleValues, LargeScaleDistribution>
SiteUserLink::GetLargeScaleParameters(bool isLos, const EndpointVectors& positions) const
{
    const Propagation propagation = GetPropagation(isLos);
    LargeScaleValues values{};
    for (size_t k = 0; k < PARAMETER_COUNT; ++k)
    {
        values[k] = SampleField(PARAMETER_COUNT * static_cast<size_t>(propagation) + k, positions);
    }
    values = ApplyCrossCorrelation(GetClusterTable(m_settings.scenario, propagation), values);

    LargeScaleDistribution distribution = GetLargeScaleDistribution(m_settings.scenario,
                                                                    IsIndoor(),
                                                                    isLos,
                                                                    m_settings.frequencyHz,
                                                                    positions.GetGeometry());
    distribution.stdDevs[SF] = GetShadowingStdDev(m_settings.scenario,
                                                  propagation,
                                                  m_settings.frequencyHz,
                                                  positions.GetGeometry());
    constexpr LargeScaleValues MAX_VALUES{0, 0, 1, 104, 104, 52, 52};
    for (size_t k = 0; k < PARAMETER_COUNT; ++k)
    {
        const double logValue = distribution.means[k] + distribution.stdDevs[k] * values[k];
        values[k] = k < DS ? logValue : std::min(std::pow(10, logValue), MAX_VALUES[k]);
    }
    return {values, distribution};
}

double
SiteUserLink::GetLoss()
{
    UpdateCondition();
    const auto [losGain, nlosGain] = ComputeStateGains(GetEffectivePositions(GetPositions()));
    const double penetrationLoss =
        IsIndoor() ? m_userParameters.penetrationLoss + 0.5 * m_userParameters.indoorDistance
        : m_userParameters.placement->location == ThreeGppUser::IN_CAR ? m_userParameters.carLoss
                                                                       : 0;
    return penetrationLoss - ToDb(losGain + nlosGain);
}

TypeId
ThreeGppPropagation::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::ThreeGppPropagation")
                            .SetParent<PropagationLossModel>()
                            .SetGroupName("FddMimo");
    return tid;
}

ThreeGppPropagation::ThreeGppPropagation(ThreeGppSettings settings)
    : m_settings(std::move(settings))
{
}

const ThreeGppPropagation::NodeInfo&
ThreeGppPropagation::GetOrCreateNodeInfo(Ptr<MobilityModel> mobility) const
{
    if (const auto cacheIt = m_nodeInfos.find(mobility); cacheIt != m_nodeInfos.end())
    {
        return cacheIt->second;
    }
    const Vector position = mobility->GetPosition();
    const auto node = mobility->GetObject<Node>();
    Require(position.z > 1,
            node ? Concatenate("node ", node->GetId()) : "a node",
            " is at a height of ",
            position.z,
            " m, but ThreeGppFading needs antennas above 1 m");
    const TileIndex positionMm{std::llround(1e3 * position.x),
                               std::llround(1e3 * position.y),
                               std::llround(1e3 * position.z)};
    return m_nodeInfos[mobility] = {position.z, DeriveSeed(m_settings.seed, positionMm)};
}

bool
ThreeGppPropagation::IsReversed(Ptr<MobilityModel> txMobility, Ptr<MobilityModel> rxMobility) const
{
    constexpr double MIN_SITE_HEIGHT =
        5; // In m; a threshold is needed because an indoor user may be higher than a site
    return GetOrCreateNodeInfo(txMobility).height <
           std::min(MIN_SITE_HEIGHT, GetOrCreateNodeInfo(rxMobility).height);
}

std::shared_ptr<SiteUserLink>
ThreeGppPropagation::GetOrCreateLink(Ptr<MobilityModel> txMobility,
                                     Ptr<MobilityModel> rxMobility) const
{
    const std::array<const MobilityModel*, 2> key{PeekPointer(txMobility), PeekPointer(rxMobility)};
    if (const auto cacheIt = m_links.find(key); cacheIt != m_links.end())
    {
        return cacheIt->second;
    }
    const bool isReversed = IsReversed(txMobility, rxMobility);
    const Ptr<MobilityModel> site = isReversed ? rxMobility : txMobility;
    const Ptr<MobilityModel> user = isReversed ? txMobility : rxMobility;
    const uint64_t siteSeed = GetOrCreateNodeInfo(site).seed;
    const uint64_t userSeed = ~GetOrCreateNodeInfo(user).seed;
    std::shared_ptr<const SiteFields>& fields = m_siteFields[siteSeed];
    fields = fields ? fields : std::make_shared<SiteFields>(m_settings.scenario, siteSeed);
    return m_links[key] =
               std::make_shared<SiteUserLink>(m_settings,
                                              site,
                                              user,
                                              fields,
                                              DrawUserParameters(m_settings, user, userSeed),
                                              Random(DeriveSeed(siteSeed, userSeed)).Uniform());
}

double
ThreeGppPropagation::DoCalcRxPower(double txPowerDbm,
                                   Ptr<MobilityModel> a,
                                   Ptr<MobilityModel> b) const
{
    return txPowerDbm - GetOrCreateLink(a, b)->GetLoss();
}

int64_t
ThreeGppPropagation::DoAssignStreams(int64_t /*stream*/)
{
    return 0;
}

} // namespace ns3::fddmimo
