// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-serving-net-device.h"

#include "fdd-cell-components.h"

#include "ns3/fdd-mobility-control.h"
#include "ns3/fdd-require.h"
#include "ns3/object-vector.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(ServingNetDevice);

TypeId
ServingNetDevice::GetTypeId()
{
    static TypeId tid = [] {
        using Components = CellComponents;
        TypeId type = TypeId("ns3::fddmimo::ServingNetDevice")
                          .SetParent<FddNetDevice>()
                          .SetGroupName("FddMimo");
        AddComponentAttribute<Medium, &Components::medium>(
            type,
            "Medium",
            "The medium on which the device transmits.");
        AddComponentAttribute<FeedbackScheme, &Components::feedback>(
            type,
            "Feedback",
            "The CSI feedback scheme of all links.");
        AddComponentAttribute<StatisticsEstimator, &Components::statistics>(
            type,
            "Statistics",
            "The estimator of each link's angle and delay statistics.");
        AddComponentAttribute<ReportSettings, &Components::reportSettings>(
            type,
            "Reports",
            "The settings of CSI-RS and CSI report transmission.");
        AddComponentAttribute<LinkControl, &Components::linkControl>(
            type,
            "LinkControl",
            "The settings of OLLA and HARQ.");
        AddComponentAttribute<BlockErrorModel, &Components::errorModel>(
            type,
            "ErrorModel",
            "The error model of transport blocks and CSI reports.");
        AddComponentAttribute<HandoverSettings, &Components::handover>(
            type,
            "Handover",
            "The settings of measurements and of cell and relay changes.");
        return type
            .AddAttribute("Relays",
                          "The relays that any user may select.",
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&ServingNetDevice::m_relays),
                          MakeObjectVectorChecker<RelayStation>())
            .AddTraceSource("Slot",
                            "A slot starts; gives the slot index.",
                            MakeTraceSourceAccessor(&ServingNetDevice::m_slotTrace),
                            "ns3::fddmimo::ServingNetDevice::SlotCallback")
            .AddTraceSource("Resources",
                            "A slot ends; gives its downlink resource usage.",
                            MakeTraceSourceAccessor(&ServingNetDevice::m_resourcesTrace),
                            "ns3::fddmimo::ServingNetDevice::ResourcesCallback");
    }();
    return tid;
}

ServingNetDevice::ServingNetDevice()
    : m_components(std::make_unique<CellComponents>())
{
}

ServingNetDevice::~ServingNetDevice() = default;

void
ServingNetDevice::SetComponents(const CellComponents& components)
{
    *m_components = components;
}

void
ServingNetDevice::AddPeerConfig(const PeerConfig& peerConfig)
{
    m_peerConfigs.push_back(peerConfig);
}

Ptr<Medium>
ServingNetDevice::GetMedium() const
{
    return m_components->medium;
}

Ptr<ReportSettings>
ServingNetDevice::GetReportSettings() const
{
    return m_components->reportSettings;
}

Time
ServingNetDevice::GetSlotDuration() const
{
    return GetMedium()->GetFormat().duration;
}

void
ServingNetDevice::AddRelay(Ptr<RelayStation> relay)
{
    Require(!m_mobilityControl, "a relay must be added before the simulation starts");
    m_relays.push_back(relay);
}

void
ServingNetDevice::GenerateUserSeeds(Random& seeds)
{
    m_userSeeds.resize(m_peerConfigs.size());
    std::ranges::generate(m_userSeeds, [&] { return seeds.Bits(); });
}

uint32_t
ServingNetDevice::GetMaxRank() const
{
    uint32_t maxRank = 1;
    for (const Peer& peer : m_peers)
    {
        maxRank = std::max(maxRank,
                           dynamic_cast<const RadioOwner&>(*peer.device)
                               .GetRadioConfig(*peer.device->GetNode())
                               .array.antennas);
    }
    return std::min(maxRank, MAX_RANK);
}

void
ServingNetDevice::StartServing(std::vector<CellStack> cells,
                               std::optional<LinkTraces> gatewayTraces,
                               const ObjectFactory& algorithmFactory,
                               const std::function<void(const HandoverRecord&)>& handoverCallback,
                               uint64_t seed)
{
    ListenToPhase(GetMedium(), SlotPhase::ADMIT);
    m_seed = seed;
    m_connectionManager = std::make_unique<RrcConnectionManager>(std::move(cells), gatewayTraces);
    m_mobilityControl = std::make_unique<MobilityControl>(*m_connectionManager,
                                                          m_components->handover,
                                                          m_relays.size(),
                                                          algorithmFactory,
                                                          handoverCallback);
    for (const Ptr<RelayStation>& relay : m_relays)
    {
        StartRelay(relay, DeriveSeed(~seed, m_startedRelays.size()));
    }
    AddUsers();
}

uint32_t
ServingNetDevice::StartRelay(Ptr<RelayStation> relay, uint64_t seed)
{
    const uint32_t index = std::ranges::find(m_startedRelays, relay) - m_startedRelays.begin();
    if (index == m_startedRelays.size())
    {
        m_startedRelays.push_back(relay);
        m_connectionManager->AddRelay(relay->StartStack(*m_components, seed));
        m_mobilityControl->AddRelay();
    }
    return index;
}

void
ServingNetDevice::AddUsers()
{
    for (size_t index = m_connectionManager->GetUsers().size(); index < m_peerConfigs.size();
         ++index)
    {
        const PeerConfig& config = m_peerConfigs[index];
        const uint64_t seed =
            index < m_userSeeds.size() ? m_userSeeds[index] : DeriveSeed(m_seed, index);
        const auto fixedRelay =
            config.relay ? std::optional(StartRelay(config.relay, ~seed)) : std::nullopt;
        Peer& peer = m_peers[index];
        Random seeds(seed);
        UserStack user = peer.device->StartUserStack(dynamic_cast<RadioOwner&>(*peer.device),
                                                     *m_components,
                                                     seeds);
        user.notifyRelay = [this, device = DynamicCast<UserNetDevice>(peer.device)](
                               std::optional<uint32_t> relay) {
            if (device)
            {
                device->SetRelay(relay ? m_startedRelays[*relay] : nullptr);
            }
        };
        m_connectionManager->AddUser(user,
                                     peer.sender,
                                     peer.receiver,
                                     config.overrides,
                                     seeds.Bits());
        m_mobilityControl->AddUser(fixedRelay);
    }
}

void
ServingNetDevice::RunPhase(SlotPhase phase, uint64_t slot)
{
    if (phase == SlotPhase::ADMIT)
    {
        AddUsers();
        m_mobilityControl->RunSlot();
    }
    else if (phase == SlotPhase::SIGNAL)
    {
        m_slotTrace(slot);
    }
    else
    {
        FddNetDevice::RunPhase(phase, slot);
    }
}

ServiceStatus
ServingNetDevice::GetServiceStatus(uint32_t peerIndex) const
{
    Require(m_mobilityControl && peerIndex < m_connectionManager->GetUsers().size(),
            "the service status of user ",
            peerIndex,
            " is available only while the simulation runs, and only from the device that the user "
            "was installed with");
    return m_connectionManager->GetServiceStatus(peerIndex, m_mobilityControl->GetPath(peerIndex));
}

void
ServingNetDevice::DoDispose()
{
    m_mobilityControl.reset();
    m_connectionManager.reset();
    m_startedRelays.clear();
    for (const PeerConfig& peerConfig : std::exchange(m_peerConfigs, {}))
    {
        m_relays.push_back(peerConfig.relay);
    }
    for (const Ptr<RelayStation>& relay : std::exchange(m_relays, {}))
    {
        // A relay may belong to several users or devices. It has no node once it is disposed.
        if (relay && relay->GetNode())
        {
            relay->Dispose();
        }
    }
    *m_components = {};
    FddNetDevice::DoDispose();
}

std::optional<uint32_t>
ServingNetDevice::FindPeer(Mac48Address destination)
{
    if (const auto bridgedIt = m_peerByBridgedAddress.find(destination);
        bridgedIt != m_peerByBridgedAddress.end())
    {
        return bridgedIt->second;
    }
    // A MAC address can change at any time, so a cached entry is verified, and a cache miss
    // searches all peers.
    const auto matchesDestination = [&](const Peer& user) {
        return user.device->GetMacAddress() == destination;
    };
    if (const auto cachedIt = m_peerByAddress.find(destination);
        cachedIt != m_peerByAddress.end() && matchesDestination(m_peers[cachedIt->second]))
    {
        return cachedIt->second;
    }
    const auto peerIt = std::ranges::find_if(m_peers, matchesDestination);
    return peerIt == m_peers.end()
               ? std::nullopt
               : std::optional(m_peerByAddress[destination] = peerIt - m_peers.begin());
}

void
ServingNetDevice::ForwardFrame(const Frame& frame, uint32_t peer)
{
    if (frame.source != m_peers[peer].device->GetMacAddress())
    {
        m_peerByBridgedAddress[frame.source] = peer;
    }
    if (frame.destination.IsGroup())
    {
        DispatchFrame(frame, peer);
    }
    else if (frame.destination != GetMacAddress() &&
             (!IsPromiscuous() || FindPeer(frame.destination)))
    {
        // A frame with an unknown destination is left to a bridge, if there is one; otherwise
        // DispatchFrame() drops it.
        DispatchFrame(frame);
    }
}

} // namespace ns3::fddmimo
