// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-base-station-net-device.h"

#include "fdd-cell-components.h"

#include "ns3/double.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-stacks.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(BaseStationNetDevice);

TypeId
BaseStationNetDevice::GetTypeId()
{
    static TypeId tid = [] {
        using Self = BaseStationNetDevice;
        using Components = CellComponents;
        TypeId type = TypeId("ns3::fddmimo::BaseStationNetDevice")
                          .SetParent<BeamformingNetDevice>()
                          .SetGroupName("FddMimo")
                          .AddConstructor<Self>();
        AddRadioAttributes(type, {64, MAX_ANTENNAS, 43, 5});
        AddCsiAttributes(type);
        AddComponentAttribute<UserScheduler, &Components::scheduler>(
            type,
            "Scheduler",
            "The scheduler that selects the users of each downlink slot.");
        AddComponentAttribute<UserScheduler, &Components::uplinkScheduler>(
            type,
            "UplinkScheduler",
            "The scheduler that selects the users of each uplink slot.");
        AddComponentAttribute<UserGrouper, &Components::grouper>(
            type,
            "Grouper",
            "The algorithm that forms the JSDM groups.");
        AddComponentAttribute<OuterPrecoder, &Components::outerPrecoder>(
            type,
            "OuterPrecoder",
            "The outer precoder, which computes the beams of each JSDM group.");
        AddComponentAttribute<DimensionSelector, &Components::selector>(
            type,
            "Selector",
            "The algorithm that selects the number of dimensions of each JSDM group.");
        AddComponentAttribute<InnerPrecoder, &Components::innerPrecoder>(
            type,
            "InnerPrecoder",
            "The inner precoder, which separates the users of a JSDM group.");
        return type
            .AddAttribute("AntennaSpacing",
                          "Distance between adjacent antennas, in downlink wavelengths.",
                          DoubleValue(0.5),
                          Fixed(MakeDoubleAccessor(&Self::m_antennaSpacing)),
                          MakeDoubleChecker<double>(0.01, 10))
            .AddAttribute(
                "Bearing",
                "Direction of the array broadside, anticlockwise from the x axis, in degrees.",
                DoubleValue(0),
                Live(MakeDoubleAccessor(&Self::m_bearing)),
                MakeDoubleChecker<double>(-360, 360))

            .AddTraceSource("Design",
                            "The JSDM groups and outer precoders were recomputed; gives each "
                            "group's dimensions.",
                            MakeTraceSourceAccessor(&Self::m_designTrace),
                            "ns3::fddmimo::BaseStationNetDevice::DesignCallback");
    }();
    return tid;
}

void
BaseStationNetDevice::DoInitialize()
{
    // The gateway starts a cell that has no users of its own.
    if (!m_peerConfigs.empty() && StartComponents())
    {
        Random seeds(m_seeds.Next());
        Phy& phy = StartRadio(GetMaxRank(), seeds.Bits());
        GenerateUserSeeds(seeds);
        const CellStack cell = StartArray(phy, seeds);
        StartServing({cell}, {}, ObjectFactory("ns3::fddmimo::NoHandover"), {}, seeds.Bits());
    }
    FddNetDevice::DoInitialize();
}

CellStack
BaseStationNetDevice::StartCell(uint64_t seed)
{
    StartComponents();
    Random seeds(seed);
    Phy& phy = StartRadio(1, seeds.Bits());
    return StartArray(phy, seeds);
}

CellStack
BaseStationNetDevice::StartArray(Phy& phy, Random& seeds)
{
    // The users of a half-duplex relay share its link, which gets the group label of the first
    // user.
    std::vector<std::optional<uint32_t>> groupLabels;
    std::set<Ptr<RelayStation>> linkedRelays;
    for (const PeerConfig& peerConfig : m_peerConfigs)
    {
        if (!peerConfig.relay || peerConfig.relay->GetMode() == RelayMode::REPEAT ||
            linkedRelays.insert(peerConfig.relay).second)
        {
            groupLabels.push_back(peerConfig.groupLabel);
        }
    }
    const CellComponents& components = *m_components;
    const auto makeBeamformer = [&, seed = seeds.Bits()](CsiCollector& collector) {
        return std::make_unique<JsdmBeamformer>(
            collector,
            JsdmBeamformer::Settings{components,
                                     components,
                                     groupLabels,
                                     phy.GetLayout(),
                                     phy.GetFormat().resourceBlockCount,
                                     components.refreshPeriod,
                                     m_designTrace},
            seed);
    };
    return StartMac(phy, makeBeamformer, seeds.Bits());
}

ServiceStatus
BaseStationNetDevice::GetServiceStatus(uint32_t peerIndex) const
{
    ServiceStatus status = ServingNetDevice::GetServiceStatus(peerIndex);
    status.cell = m_cellIndex;
    return status;
}

} // namespace ns3::fddmimo
