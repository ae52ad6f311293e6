// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-fading.h"

#include "fdd-three-gpp-link.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(ThreeGppFading);

/// The cached rays of one site-user link at one simulation time.
struct ThreeGppFading::RayCache
{
    const SiteUserLink* siteUserLink; ///< Link to which the rays belong
    uint64_t seed;                    ///< Seed of the link's clusters
    Time time;                        ///< Simulation time at which the rays were computed
    EndpointVectors positions;        ///< Positions for which the rays were computed
    std::vector<Rays> rays;           ///< Rays of all drops, and the LOS ray if there is one
};

TypeId
ThreeGppFading::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ThreeGppFading")
            .SetParent<FadingModel>()
            .SetGroupName("FddMimo")
            .AddConstructor<ThreeGppFading>()
            .AddAttribute("Scenario",
                          "TR 38.901 scenario: UMa, UMi (street canyon) or RMa.",
                          StringValue("UMa"),
                          Live(MakeStringAccessor(&ThreeGppFading::m_scenario)),
                          MakeStringChecker())
            .AddAttribute("Subbands",
                          "Number of equal-width CSI report subbands. With 0, the medium sets it. "
                          "Data is evaluated at a finer frequency resolution.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&ThreeGppFading::m_subbandCount)),
                          MakeUintegerChecker<uint32_t>(0, MAX_SUBBANDS))
            .AddAttribute("Rows",
                          "Number of antenna rows, Mp. With 0, the maximum that gives at least "
                          "twice as many columns as rows.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&ThreeGppFading::m_rowCount)),
                          MakeUintegerChecker<uint32_t>(0, MAX_ANTENNAS))
            .AddAttribute("DualPolarised",
                          "Whether the array's elements are cross-polarised pairs at +-45 degrees; "
                          "otherwise they are vertically polarised.",
                          BooleanValue(true),
                          Fixed(MakeBooleanAccessor(&ThreeGppFading::m_isDualPolarised)),
                          MakeBooleanChecker())
            .AddAttribute("SubarrayRows",
                          "Number of element rows per antenna, M / Mp.",
                          UintegerValue(1),
                          Live(MakeUintegerAccessor(&ThreeGppFading::m_subarrayRowCount)),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("SubarrayColumns",
                          "Number of element columns per antenna, N / Np.",
                          UintegerValue(1),
                          Live(MakeUintegerAccessor(&ThreeGppFading::m_subarrayColumnCount)),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("VerticalSpacing",
                          "Distance between element rows, in wavelengths. With 0, the device's "
                          "AntennaSpacing.",
                          DoubleValue(0),
                          Live(MakeDoubleAccessor(&ThreeGppFading::m_verticalSpacing)),
                          MakeDoubleChecker<double>(0, 10))
            .AddAttribute("Downtilt",
                          "Mechanical downtilt of the array, in degrees.",
                          DoubleValue(6),
                          Live(MakeDoubleAccessor(&ThreeGppFading::m_downtilt)),
                          MakeDoubleChecker<double>(-90, 90))
            .AddAttribute(
                "ElectricalTilt",
                "Electrical tilt of each sub-array's beam, in degrees below the broadside.",
                DoubleValue(0),
                Live(MakeDoubleAccessor(&ThreeGppFading::m_electricalTilt)),
                MakeDoubleChecker<double>(-90, 90))
            .AddAttribute("UserRows",
                          "Number of antenna rows of a user.",
                          UintegerValue(1),
                          Live(MakeUintegerAccessor(&ThreeGppFading::m_userRowCount)),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("UserDualPolarised",
                          "Whether the antennas of a multi-antenna user are cross-polarised pairs "
                          "at 0 and 90 degrees; otherwise they are vertically polarised.",
                          BooleanValue(false),
                          Live(MakeBooleanAccessor(&ThreeGppFading::m_isUserDualPolarised)),
                          MakeBooleanChecker())
            .AddAttribute("UserSpacing",
                          "Distance between a user's antennas, in wavelengths.",
                          DoubleValue(0.5),
                          Live(MakeDoubleAccessor(&ThreeGppFading::m_userSpacing)),
                          MakeDoubleChecker<double>(0.01, 10))
            .AddAttribute("Buildings",
                          "Building penetration loss model for indoor users: low, high, mixed (50% "
                          "each) or fixed (20 dB; 10 dB in RMa).",
                          EnumValue(BuildingModel::MIXED),
                          Live(MakeEnumAccessor<BuildingModel>(&ThreeGppFading::m_buildingModel)),
                          MakeEnumChecker(BuildingModel::MIXED,
                                          "mixed",
                                          BuildingModel::LOW,
                                          "low",
                                          BuildingModel::HIGH,
                                          "high",
                                          BuildingModel::FIXED,
                                          "fixed"))
            .AddAttribute(
                "DropBased",
                "Whether path loss and clusters are fixed at their values for the initial "
                "positions, so that motion causes only Doppler shifts, as in 3GPP's evaluations.",
                BooleanValue(false),
                Fixed(MakeBooleanAccessor(&ThreeGppFading::m_isDropBased)),
                MakeBooleanChecker())
            .AddAttribute(
                "Clusters",
                "Whether fast fading is enabled. If not, a single LOS ray carries all the power.",
                BooleanValue(true),
                Live(MakeBooleanAccessor(&ThreeGppFading::m_hasClusters)),
                MakeBooleanChecker())
            .AddAttribute("ChannelConditionModel",
                          "Model that determines the LOS and indoor states, instead of the "
                          "standard's LOS probability.",
                          PointerValue(),
                          Fixed(MakePointerAccessor(&ThreeGppFading::m_conditionModel)),
                          MakePointerChecker<ChannelConditionModel>());
    return tid;
}

ThreeGppFading::ThreeGppFading() = default;
ThreeGppFading::~ThreeGppFading() = default;

Ptr<PropagationLossModel>
ThreeGppFading::Start(double frequencyHz, uint64_t seed)
{
    constexpr std::array SCENARIO_NAMES{"UMa", "UMi", "RMa"};
    const auto* scenarioIt = std::ranges::find(SCENARIO_NAMES, m_scenario);
    Require(scenarioIt != SCENARIO_NAMES.end(),
            "ThreeGppFading::Scenario is '",
            m_scenario,
            "', but must be UMa, UMi or RMa");
    const auto scenario = static_cast<ThreeGppScenario>(scenarioIt - SCENARIO_NAMES.begin());
    RequireInRange("the frequency of ThreeGppFading",
                   frequencyHz,
                   0.5e9,
                   scenario == ThreeGppScenario::RMA ? 30e9 : 100e9,
                   " Hz");
    Require(m_electricalTilt == 0 || m_subarrayRowCount > 1,
            "a nonzero ThreeGppFading::ElectricalTilt steers sub-arrays, so it needs SubarrayRows "
            "above 1");
    m_rayCache.reset();
    const ThreeGppSettings settings{scenario,
                                    m_buildingModel,
                                    DynamicCast<ChannelConditionModel>(m_conditionModel),
                                    frequencyHz,
                                    seed,
                                    m_isDropBased};
    // Reuse the loss model, so that a change of tilt or array preserves each user's LOS states and
    // shadowing.
    Ptr<ThreeGppPropagation>& lossModel = m_lossModels[m_latestSeed = seed];
    if (!lossModel || lossModel->GetSettings() != settings)
    {
        lossModel = CreateObject<ThreeGppPropagation>(settings);
    }
    return lossModel;
}

ArrayLayout
ThreeGppFading::GetLayout(uint32_t antennaCount) const
{
    return ArrayLayout::FromAntennaCount(antennaCount,
                                         m_rowCount,
                                         m_isDualPolarised,
                                         "ThreeGppFading")
        .SplitIntoPolarisations();
}

std::optional<uint32_t>
ThreeGppFading::GetSubbands() const
{
    return m_subbandCount > 0 ? std::optional(m_subbandCount) : std::nullopt;
}

bool
ThreeGppFading::IsSelective() const
{
    return true;
}

ThreeGppScatterers
ThreeGppFading::GetScatterers(const LinkSetup& setup) const
{
    const auto lossModelIt = m_lossModels.find(setup.startSeed.value_or(m_latestSeed));
    Require(lossModelIt != m_lossModels.end(),
            "ThreeGppFading::Start() must be called before its links are created");
    Require(!setup.pinnedSector,
            "ThreeGppFading generates the angles of its clusters, so groups cannot be pinned");
    return {lossModelIt->second->GetOrCreateLink(setup.arrayEnd, setup.userEnd),
            lossModelIt->second->IsReversed(setup.arrayEnd, setup.userEnd),
            setup.pathSeed.value_or(setup.seed)};
}

LinkAntennas
ThreeGppFading::GetAntennas(const LinkSetup& setup) const
{
    setup.array.Validate();
    const ThreeGppScatterers scatterers = GetScatterers(setup);
    // Spacings are configured in downlink wavelengths.
    const double frequencyRatio =
        setup.frequencyHz / scatterers.GetSiteUserLink().GetSettings().frequencyHz;
    const ArrayLayout grid = ArrayLayout::FromAntennaCount(setup.array.antennas,
                                                           m_rowCount,
                                                           m_isDualPolarised,
                                                           "ThreeGppFading");
    const std::vector<double> slantAngles =
        m_isDualPolarised ? std::vector{PI / 4, -PI / 4} : std::vector{0.0};
    const PlanarArray txArray{
        grid.rowCount,
        grid.columnCount,
        slantAngles,
        {m_subarrayRowCount, m_subarrayColumnCount},
        {m_verticalSpacing > 0 ? frequencyRatio * m_verticalSpacing : setup.array.spacing,
         setup.array.spacing},
        Radians(m_electricalTilt),
        true,
        {setup.array.bearing, Radians(m_downtilt), 0}};

    const bool isDualPolarised = m_isUserDualPolarised && setup.userAntennas > 1;
    const uint32_t antennasPerColumn = m_userRowCount * (isDualPolarised ? 2 : 1);
    Require(setup.userAntennas % antennasPerColumn == 0,
            "a user's ",
            setup.userAntennas,
            " antennas do not fill columns of ",
            antennasPerColumn,
            "; see ThreeGppFading::UserRows and UserDualPolarised");
    const ThreeGppUser& user = scatterers.GetSiteUserLink().GetPlacement();
    const PlanarArray rxArray{
        .rowCount = m_userRowCount,
        .columnCount = setup.userAntennas / antennasPerColumn,
        .slantAngles = isDualPolarised ? std::vector{0.0, PI / 2} : std::vector{0.0},
        .elementSpacing = {frequencyRatio * m_userSpacing, frequencyRatio * m_userSpacing},
        .orientation = {Radians(user.bearing), Radians(user.downtilt), Radians(user.slant)}};
    // The default applies only to standalone use: a medium always sets LinkSetup::offsetsHz.
    constexpr uint32_t DEFAULT_FREQUENCY_COUNT = 7;
    return {txArray,
            rxArray,
            setup.GetFrequencyOffsets(GetSubbands().value_or(DEFAULT_FREQUENCY_COUNT))};
}

double
ThreeGppFading::GetMeanGain(const LinkSetup& setup)
{
    const ThreeGppScatterers scatterers = GetScatterers(setup);
    const EndpointVectors positions = scatterers.GetSiteUserLink().GetPositions();
    const uint64_t seed = setup.pathSeed.value_or(setup.seed);
    if (!m_rayCache || m_rayCache->siteUserLink != &scatterers.GetSiteUserLink() ||
        m_rayCache->seed != seed || m_rayCache->time != Simulator::Now() ||
        m_rayCache->positions != positions)
    {
        m_rayCache = std::make_unique<RayCache>(
            RayCache{&scatterers.GetSiteUserLink(),
                     seed,
                     Simulator::Now(),
                     positions,
                     m_hasClusters ? scatterers.GetRays(positions)
                                   : std::vector{scatterers.GetLosRay(positions)}});
    }
    const LinkAntennas antennas = GetAntennas(setup);
    double gain = 0;
    for (const Rays& rays : m_rayCache->rays)
    {
        gain += fddmimo::ComputeMeanGain(rays, antennas);
    }
    return gain;
}

ArrayCalibration
ThreeGppFading::GetCalibration(const AntennaArray& array) const
{
    const double spacing = m_verticalSpacing > 0 ? m_verticalSpacing : array.spacing;
    return {.rowPhaseStep =
                -2 * PI * spacing * m_subarrayRowCount * std::sin(Radians(m_electricalTilt))};
}

bool
ThreeGppFading::IsThreadSafe() const
{
    // A ChannelConditionModel may consume random numbers on each query, so the query order matters.
    return !m_conditionModel;
}

std::unique_ptr<FadingLink>
ThreeGppFading::CreateLink(const LinkSetup& setup)
{
    return std::make_unique<ThreeGppLink>(GetScatterers(setup),
                                          GetAntennas(setup),
                                          setup,
                                          m_hasClusters);
}

} // namespace ns3::fddmimo
