// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-helper.h"

#include "fdd-defaults.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-base-station-net-device.h"
#include "ns3/fdd-cell-components.h"
#include "ns3/fdd-file-fading.h"
#include "ns3/fdd-gateway-net-device.h"
#include "ns3/fdd-identity-precoder.h"
#include "ns3/fdd-one-ring-fading.h"
#include "ns3/fdd-port-feedback.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/node.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

#include <format>
#include <numeric>
#include <ranges>

namespace ns3::fddmimo
{

namespace
{

/**
 * Create the codec of a PortFeedback, so that an unsupported configuration is rejected before the
 * simulation starts.
 */
void
PrepareCodec(Ptr<FeedbackScheme> feedback,
             OuterPrecoder& precoder,
             const Medium& medium,
             const Object& baseStationDevice)
{
    const auto scheme = DynamicCast<PortFeedback>(feedback);
    if (!scheme)
    {
        return;
    }
    PointerValue fadingAttribute;
    UintegerValue antennaCount;
    medium.GetAttribute("Fading", fadingAttribute);
    baseStationDevice.GetAttribute("Antennas", antennaCount);

    const Ptr<FadingModel> fading = fadingAttribute.GetObject()
                                        ? fadingAttribute.Get<FadingModel>()
                                        : Ptr<FadingModel>(CreateObject<OneRingFading>());
    const std::optional<ArrayLayout> ports =
        precoder.ConfigureFixedPorts(fading->GetLayout(antennaCount.Get()));
    Require(ports.has_value(),
            scheme->GetInstanceTypeId().GetName(),
            " requires antenna ports, which ",
            precoder.GetInstanceTypeId().GetName(),
            " does not provide; use the IdentityPrecoder");
    if (fading->IsSelective() || fading->GetSubbands())
    {
        scheme->GetCodec(*ports, medium.GetFormat().subbandCount);
    }
}

/// Throw InvalidSetting if `node` already has an initialised base station with the same bearing.
void
RejectDuplicateBaseStation(const Node& node, const BaseStationNetDevice& baseStationDevice)
{
    for (uint32_t i = 0; i < node.GetNDevices(); ++i)
    {
        const auto existingDevice = DynamicCast<BaseStationNetDevice>(node.GetDevice(i));
        Require(!existingDevice || !existingDevice->IsInitialized() ||
                    existingDevice->GetRadioConfig(node).array.bearing !=
                        baseStationDevice.GetRadioConfig(node).array.bearing,
                "node ",
                node.GetId(),
                " already runs a base station with this bearing. To add users to it, call "
                "CellHelper::AddUser(), or install them with the attribute Attached set to false");
    }
}

/// Throw InvalidSetting if `isChain`, that is, if `node` is both a relay and the user of a relay.
void
RejectRelayChain(bool isChain, const Node& node)
{
    Require(!isChain,
            std::format("AddRelay() makes node {} both a relay and the user of another relay, but "
                        "chains of relays are not supported",
                        node.GetId()));
}

} // namespace

CellHelper::CellHelper()
    : m_grouper("ns3::fddmimo::ClusteredGrouper"),

      m_selector("ns3::fddmimo::JointSelector"),
      m_innerPrecoder("ns3::fddmimo::RegularisedPrecoder"),
      m_scheduler("ns3::fddmimo::ProportionalFairScheduler"),
      m_baseStation("ns3::fddmimo::BaseStationNetDevice"),
      m_user("ns3::fddmimo::UserNetDevice"),
      m_relay("ns3::fddmimo::RelayStation"),
      m_handoverAlgorithm("ns3::fddmimo::A3Handover"),
      m_handoverSettings("ns3::fddmimo::HandoverSettings")
{
}

void
CellHelper::UsePaperPreset()
{
    SetGrouper("ns3::fddmimo::GivenGrouper");
    SetStatistics("ns3::fddmimo::IdealStatistics");
    m_outerPrecoder = {};
    SetSelector("ns3::fddmimo::SearchSelector");
    SetFeedback("ns3::fddmimo::RvqFeedback");
    SetUnlessChanged(m_reportSettings, "NoiselessPilots", BooleanValue(true));
    SetInnerPrecoder("ns3::fddmimo::ZeroForcingPrecoder");
    SetScheduler("ns3::fddmimo::AllUsersScheduler");
}

void
CellHelper::UseAntennaPorts()
{
    if (!m_outerPrecoder.IsTypeIdSet())
    {
        SetOuterPrecoder("ns3::fddmimo::IdentityPrecoder");
    }
}

Ptr<OuterPrecoder>
CellHelper::CreateOuterPrecoder(Ptr<FeedbackScheme> feedback) const
{
    if (m_outerPrecoder.IsTypeIdSet())
    {
        return m_outerPrecoder.Create<OuterPrecoder>();
    }
    if (feedback->IsInstantaneous())
    {
        // An upper bound must not be limited by JSDM's beams.
        return CreateObjectWithAttributes<IdentityPrecoder>("Ports", UintegerValue(MAX_ANTENNAS));
    }
    return DynamicCast<PortFeedback>(feedback)
               ? Ptr<OuterPrecoder>(CreateObject<IdentityPrecoder>())
               : Ptr<OuterPrecoder>(CreateObject<BlockDiagonalPrecoder>());
}

void
CellHelper::CheckPortFeedback() const
{
    if (m_feedback.GetTypeId().IsChildOf(PortFeedback::GetTypeId()))
    {
        const auto feedback = m_feedback.Create<FeedbackScheme>();
        PrepareCodec(feedback,
                     *CreateOuterPrecoder(feedback),
                     *GetOrCreateMedium(),
                     *m_baseStation.Create());
    }
}

void
CellHelper::SetBaseStationAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_baseStation, name, value);
}

void
CellHelper::SetUserAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_user, name, value);
}

void
CellHelper::AddRelay(Ptr<Node> relay, Ptr<Node> user)
{
    RejectRelayChain(m_relayByUserId.contains(relay->GetId()), *relay);
    RejectRelayChain(IsRelay(user->GetId()), *user);
    Require(relay != user, "AddRelay(): node ", relay->GetId(), " cannot relay for itself");
    Require(m_relayByUserId.emplace(user->GetId(), relay).second,
            "AddRelay(): node ",
            relay->GetId(),
            " cannot relay for node ",
            user->GetId(),
            ", which already has a fixed relay; a user may have at most one");
}

void
CellHelper::AddRelay(Ptr<Node> relay)
{
    RejectRelayChain(m_relayByUserId.contains(relay->GetId()), *relay);
    Require(!std::ranges::contains(m_candidateRelays, relay),
            "node ",
            relay->GetId(),
            " is already a relay");
    m_candidateRelays.push_back(relay);
}

bool
CellHelper::IsRelay(uint32_t nodeId) const
{
    return std::ranges::contains(m_candidateRelays, nodeId, &Node::GetId) ||
           std::ranges::contains(m_relayByUserId | std::views::values, nodeId, &Node::GetId);
}

void
CellHelper::SetRelayBearing(Ptr<Node> relay, double bearingDeg)
{
    RequireInRange("the relay bearing", bearingDeg, -360, 360, " degrees");
    m_relayBearings[relay->GetId()] = bearingDeg;
}

void
CellHelper::SetHandoverAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_handoverSettings, name, value);
}

void
CellHelper::SetRelayAttribute(const std::string& name, const AttributeValue& value)
{
    SetCheckedAttribute(m_relay, name, value);
}

void
CellHelper::PinGroups(const std::vector<PinnedGroup>& groups)
{
    std::vector<uint32_t> groupSizes;
    std::vector<AngularSector> sectors;
    for (const PinnedGroup& group : groups)
    {
        groupSizes.push_back(group.userCount);
        sectors.push_back(group.GetSector());
    }
    SetGroupSizes(groupSizes);
    m_pinnedSectors = sectors;
}

void
CellHelper::SetGroupSizes(const std::vector<uint32_t>& groupSizes)
{
    RequireInRange("the number of users",
                   std::accumulate(groupSizes.begin(), groupSizes.end(), 0.0),
                   1,
                   MAX_USERS);
    m_pinnedSectors.clear();
    m_userGroupIndices.clear();
    for (uint32_t group = 0; group < groupSizes.size(); ++group)
    {
        m_userGroupIndices.resize(m_userGroupIndices.size() + groupSizes[group], group);
    }
}

CellComponents
CellHelper::CreateCellComponents() const
{
    CellComponents components = CreateComponents();
    components.grouper = m_grouper.Create<UserGrouper>();
    components.outerPrecoder = CreateOuterPrecoder(components.feedback);
    components.selector = m_selector.Create<DimensionSelector>();
    components.innerPrecoder = m_innerPrecoder.Create<InnerPrecoder>();
    components.scheduler = m_scheduler.Create<UserScheduler>();
    components.uplinkScheduler = m_scheduler.Create<UserScheduler>();
    components.handover = m_handoverSettings.Create<HandoverSettings>();
    return components;
}

Ptr<BaseStationNetDevice>
CellHelper::InstallBaseStation(Ptr<Node> node, const CellComponents& components) const
{
    components.medium->RegisterNode(*node);
    const auto baseStationDevice = m_baseStation.Create<BaseStationNetDevice>();
    RejectDuplicateBaseStation(*node, *baseStationDevice);
    PrepareCodec(components.feedback,
                 *components.outerPrecoder,
                 *components.medium,
                 *baseStationDevice);
    baseStationDevice->SetComponents(components);
    baseStationDevice->AttachToNode(node, CreateObject<Subnet>());
    return baseStationDevice;
}

void
CellHelper::RegisterRelays(const Medium& medium) const
{
    for (const auto& [nodeId, bearing] : m_relayBearings)
    {
        Require(IsRelay(nodeId),
                std::format("SetRelayBearing() set a bearing for node {} of {} degrees, but the "
                            "node is not a relay; call AddRelay() for it",
                            nodeId,
                            bearing));
    }
    PointerValue fading;
    medium.GetAttribute("Fading", fading);
    if (const auto fileFading = fading.Get<FileFading>())
    {
        for (const Ptr<Node>& relay : m_candidateRelays)
        {
            fileFading->AddRelay(*relay);
        }
        for (const auto& [user, relay] : m_relayByUserId)
        {
            fileFading->AddRelay(*relay);
        }
    }
}

Ptr<RelayStation>
CellHelper::GetOrCreateRelay(Ptr<Node> node, Medium& medium, RelayMap& relays) const
{
    Ptr<RelayStation>& relay = relays[node->GetId()];
    if (!relay)
    {
        medium.RegisterNode(*node);
        relay = m_relay.Create<RelayStation>();
        if (const auto bearingIt = m_relayBearings.find(node->GetId());
            bearingIt != m_relayBearings.end())
        {
            relay->SetAttribute("Bearing", DoubleValue(bearingIt->second));
        }
        if (m_relayFeedback.IsTypeIdSet())
        {
            relay->SetAttribute("Feedback", PointerValue(m_relayFeedback.Create()));
        }
        relay->SetNode(node);
        Require(relay->GetGainMode() == RelayGain::VARIABLE &&
                    relay->GetMode() != RelayMode::DIRECT && relay->GetMode() != RelayMode::BEST,
                "a relay in a cell requires RelayStation::Mode af, df or repeater, and "
                "RelayStation::Gain variable");
    }
    return relay;
}

Ptr<NetDevice>
CellHelper::InstallUser(ServingNetDevice& servingDevice,
                        Ptr<Node> node,
                        std::optional<uint32_t> groupIndex,
                        RelayMap& relays) const
{
    Require(node != servingDevice.GetNode(),
            "node ",
            node->GetId(),
            " is the base station or the gateway, so it cannot also be a user");
    Require(!std::ranges::contains(m_candidateRelays, node),
            "node ",
            node->GetId(),
            " is a relay, so it cannot also be a user");
    RequireInRange("the number of users",
                   static_cast<double>(servingDevice.GetChannel()->GetNDevices()),
                   1,
                   MAX_USERS);
    servingDevice.GetMedium()->RegisterNode(*node);
    if (const auto fileFading = DynamicCast<FileFading>(servingDevice.GetMedium()->GetFading()))
    {
        fileFading->AddUser(node);
    }
    const auto user = m_user.Create<UserNetDevice>();
    user->AttachToNode(node, StaticCast<Subnet>(servingDevice.GetChannel()));
    ServingNetDevice::PeerConfig member{
        .overrides = {groupIndex && !m_pinnedSectors.empty()
                          ? std::optional(m_pinnedSectors[*groupIndex])
                          : std::nullopt,
                      m_snrDb},
        .groupLabel = groupIndex};
    if (const auto relayIt = m_relayByUserId.find(node->GetId()); relayIt != m_relayByUserId.end())
    {
        member.relay = GetOrCreateRelay(relayIt->second, *servingDevice.GetMedium(), relays);
    }
    user->SetRelay(member.relay);
    servingDevice.PairWith(user);
    servingDevice.AddPeerConfig(member);
    user->AggregateQueueInterface();
    return user;
}

NetDeviceContainer
CellHelper::InstallUsers(Ptr<ServingNetDevice> servingDevice, const NodeContainer& users) const
{
    RegisterRelays(*servingDevice->GetMedium());
    RelayMap relays;
    for (const Ptr<Node>& node : m_candidateRelays)
    {
        servingDevice->AddRelay(GetOrCreateRelay(node, *servingDevice->GetMedium(), relays));
    }
    NetDeviceContainer devices(servingDevice);
    for (uint32_t k = 0; k < users.GetN(); ++k)
    {
        devices.Add(InstallUser(*servingDevice,
                                users.Get(k),
                                m_userGroupIndices.empty() ? std::nullopt
                                                           : std::optional(m_userGroupIndices[k]),
                                relays));
    }
    return devices;
}

NetDeviceContainer
CellHelper::Install(Ptr<Node> baseStation, const NodeContainer& users) const
{
    RequireInRange("the number of users", users.GetN(), 1, MAX_USERS);
    Require(m_userGroupIndices.empty() || m_userGroupIndices.size() == users.GetN(),
            "the configured groups contain ",
            m_userGroupIndices.size(),
            " users, but the cell has ",
            users.GetN());
    Require(!users.Contains(baseStation->GetId()),
            "node ",
            baseStation->GetId(),
            " is the base station, so it cannot also be a user");
    Require(m_candidateRelays.empty() || m_userGroupIndices.empty(),
            "relay selection uses the path loss, so AddRelay(relay) does not support configured "
            "groups");
    Require(m_candidateRelays.empty() || !m_snrDb,
            "relay selection uses the path loss, so AddRelay(relay) does not support PinSnr(",
            m_snrDb.value_or(0),
            " dB)");
    const Ptr<BaseStationNetDevice> baseStationDevice =
        InstallBaseStation(baseStation, CreateCellComponents());
    NetDeviceContainer devices = InstallUsers(baseStationDevice, users);
    baseStationDevice->AggregateQueueInterface();
    return devices;
}

NetDeviceContainer
CellHelper::InstallNetwork(Ptr<Node> gateway,
                           const std::vector<Sector>& sectors,
                           const NodeContainer& users) const
{
    Require(!sectors.empty(), "InstallNetwork(): sectors is empty, but must have at least 1 entry");
    Require(m_userGroupIndices.empty(), "InstallNetwork() does not support configured groups");
    Require(!m_snrDb, "InstallNetwork() does not support PinSnr(", m_snrDb.value_or(0), " dB)");
    RequireInRange("the number of users", users.GetN(), 0, MAX_USERS);
    CellHelper helper = *this;
    helper.SetMedium(GetOrCreateMedium());
    const CellComponents firstCellComponents = helper.CreateCellComponents();
    if (PointerValue fading;
        firstCellComponents.medium->GetAttributeFailSafe("Fading", fading) && fading.GetObject())
    {
        BooleanValue isDropBased;
        Require(!fading.GetObject()->GetAttributeFailSafe("DropBased", isDropBased) ||
                    !isDropBased.Get(),
                "ThreeGppFading::DropBased is true, but must be false with handover, because it "
                "freezes each user's initial path loss");
    }
    firstCellComponents.medium->RegisterNode(*gateway);
    std::vector<Ptr<BaseStationNetDevice>> cells;
    for (const Sector& sector : sectors)
    {
        // A user's HARQ state and measurements persist across handovers, so all cells share these
        // settings.
        CellComponents components =
            cells.empty() ? firstCellComponents : helper.CreateCellComponents();
        components.linkControl = firstCellComponents.linkControl;
        components.errorModel = firstCellComponents.errorModel;
        components.reportSettings = firstCellComponents.reportSettings;
        components.handover = firstCellComponents.handover;
        helper.SetBaseStationAttribute("Bearing", DoubleValue(sector.bearingDeg));
        cells.push_back(helper.InstallBaseStation(sector.node, components));
        cells.back()->AggregateQueueInterface();
    }
    const auto servingDevice = CreateObject<GatewayNetDevice>();
    servingDevice->SetComponents(firstCellComponents);
    servingDevice->SetCells(cells, m_handoverAlgorithm);
    servingDevice->AttachToNode(gateway, CreateObject<Subnet>());
    NetDeviceContainer devices = InstallUsers(servingDevice, users);
    constexpr size_t RESERVED_QUEUE_COUNT = 32;
    servingDevice->AggregateQueueInterface(RESERVED_QUEUE_COUNT);
    return devices;
}

Ptr<NetDevice>
CellHelper::AddUser(Ptr<NetDevice> servingDevice, Ptr<Node> user) const
{
    const auto typedDevice = DynamicCast<ServingNetDevice>(servingDevice);
    Require(typedDevice && (DynamicCast<GatewayNetDevice>(servingDevice) ||
                            (DynamicCast<BaseStationNetDevice>(servingDevice) &&
                             servingDevice->GetChannel()->GetNDevices() > 1)),
            "AddUser() requires the first device returned by Install() or InstallNetwork()");
    Require(!m_relayByUserId.contains(user->GetId()),
            "node ",
            user->GetId(),
            " has a fixed relay, so it must be installed with its cell and not by AddUser()");
    RelayMap noRelays;
    return InstallUser(*typedDevice, user, {}, noRelays);
}

CellHelper::CellSelection
CellHelper::ChooseCell(Medium& medium, const std::vector<Sector>& sectors, Ptr<Node> user) const
{
    const auto describeRadio = [](Ptr<Node> node, const ObjectFactory& factory) {
        return dynamic_cast<RadioOwner&>(*factory.Create()).GetRadioConfig(*node);
    };
    const auto relayIt = m_relayByUserId.find(user->GetId());
    const Radio rxRadio =
        relayIt != m_relayByUserId.end()
            ? describeRadio(relayIt->second, m_relay)
            : describeRadio(user,
                            std::ranges::contains(m_candidateRelays, user) ? m_relay : m_user);

    CellSelection selection{};
    double maxGain = -1;
    Radio txRadio;
    for (size_t cellIndex = 0; cellIndex < sectors.size(); ++cellIndex)
    {
        txRadio = cellIndex > 0 && sectors[cellIndex].node == sectors[cellIndex - 1].node
                      ? txRadio
                      : describeRadio(sectors[cellIndex].node, m_baseStation);
        txRadio.array.bearing = Radians(sectors[cellIndex].bearingDeg);
        const LinkSetup link =
            medium.GetLinks().MakeLinkSetup(txRadio, rxRadio, Direction::DOWNLINK);
        const double gain =
            selection.couplingGains.emplace_back(
                medium.GetLinks().GetCouplingGain(txRadio, rxRadio)) *
            FromDb(GetSectorBiasDb(*link.arrayEnd, *link.userEnd, txRadio.array.bearing));
        if (gain > maxGain)
        {
            maxGain = gain;
            selection.cell = cellIndex;
            selection.link = std::make_shared<LinkSetup>(link);
        }
    }
    return selection;
}

std::vector<NetDeviceContainer>
CellHelper::Install(const std::vector<Sector>& sectors, const NodeContainer& users) const
{
    Require(!sectors.empty(), "Install(): sectors is empty, but must have at least 1 entry");
    Require(m_userGroupIndices.empty(),
            "Install() with sectors does not support configured groups");
    Require(!m_snrDb,
            "Install() with sectors does not support PinSnr(",
            m_snrDb.value_or(0),
            " dB)");

    const Ptr<Medium> medium = GetOrCreateMedium();
    RegisterRelays(*medium);
    medium->Start();
    std::vector<NodeContainer> cellUsers(sectors.size());
    for (uint32_t k = 0; k < users.GetN(); ++k)
    {
        cellUsers[ChooseCell(*medium, sectors, users.Get(k)).cell].Add(users.Get(k));
    }

    std::vector<std::vector<Ptr<Node>>> cellRelays(sectors.size());
    for (const Ptr<Node>& relay : m_candidateRelays)
    {
        cellRelays[ChooseCell(*medium, sectors, relay).cell].push_back(relay);
    }
    CellHelper helper = *this;
    helper.SetMedium(medium);
    std::vector<NetDeviceContainer> cells(sectors.size());
    for (size_t cellIndex = 0; cellIndex < cells.size(); ++cellIndex)
    {
        if (cellUsers[cellIndex].GetN() > 0)
        {
            helper.SetBaseStationAttribute("Bearing", DoubleValue(sectors[cellIndex].bearingDeg));
            helper.m_candidateRelays = cellRelays[cellIndex];
            helper.m_relayBearings = m_relayBearings;
            std::erase_if(helper.m_relayBearings,
                          [&](const auto& entry) { return !helper.IsRelay(entry.first); });
            cells[cellIndex] = helper.Install(sectors[cellIndex].node, cellUsers[cellIndex]);
            StaticCast<BaseStationNetDevice>(cells[cellIndex].Get(0))->SetCell(cellIndex);
        }
    }
    return cells;
}

} // namespace ns3::fddmimo
