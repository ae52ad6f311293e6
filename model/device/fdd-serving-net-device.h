// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SERVING_NET_DEVICE_H
#define FDD_SERVING_NET_DEVICE_H

#include "fdd-user-net-device.h"

#include "ns3/fdd-service-status.h"
#include "ns3/object-factory.h"
#include "ns3/pointer.h"

#include <functional>
#include <map>

namespace ns3::fddmimo
{

class RrcConnectionManager;
class MobilityControl;
class ReportSettings;
struct CellStack;

/**
 * The network-side peer of the users: a standalone base station, the gateway of several, or an
 * endpoint of a relay link. It holds the users' queues, forwards frames between users, and assigns
 * each user's path.
 */
class ServingNetDevice : public FddNetDevice
{
  public:
    /// The configuration of one peer.
    struct PeerConfig
    {
        LinkPins overrides{};                 ///< Fixed channel parameters of the peer's link
        std::optional<uint32_t> groupLabel{}; ///< Configured JSDM group, if any
        Ptr<RelayStation> relay{};            ///< Relay that the peer must use, or null
    };

    /// @return The type's TypeId.
    static TypeId GetTypeId();

    ServingNetDevice();
    ~ServingNetDevice() override;

    /// Add a relay that any user may select, before the simulation starts.
    void AddRelay(Ptr<RelayStation> relay);

    /// Set the models and algorithms, before the simulation starts.
    void SetComponents(const CellComponents& components);

    /// Add the configuration of the next peer, in pairing order. It takes effect in the next slot.
    void AddPeerConfig(const PeerConfig& peerConfig);

    /**
     * Assign the random stream of all the cell's components except the medium.
     * @return The number of streams assigned.
     */
    int64_t AssignStreams(int64_t stream)
    {
        return m_seeds.AssignStreams(stream);
    }

    /// @return The attribute Medium.
    Ptr<Medium> GetMedium() const;

    /// @return The attribute Reports.
    Ptr<ReportSettings> GetReportSettings() const;

    /// @return The slot duration.
    Time GetSlotDuration() const;

    /// @return The current status of a peer; available only while the simulation runs.
    virtual ServiceStatus GetServiceStatus(uint32_t peerIndex) const;

    /// @return ServiceStatus::snr of a peer.
    double GetMeanSnr(uint32_t peerIndex) const
    {
        return GetServiceStatus(peerIndex).snr;
    }

    using SlotCallback = void (*)(uint64_t); ///< Signature of the trace Slot
    /// Signature of the trace Resources
    using ResourcesCallback = void (*)(const ResourceRecord&);

  protected:
    /// @return `type` with a read-only attribute added for COMPONENT, whose class is T.
    template <typename T, auto COMPONENT>
    static TypeId AddComponentAttribute(TypeId type,
                                        const std::string& name,
                                        const std::string& help)
    {
        return type.AddAttribute(name,
                                 help,
                                 TypeId::ATTR_GET,
                                 PointerValue(),
                                 MakePointerAccessor(&ServingNetDevice::GetComponent<T, COMPONENT>),
                                 MakePointerChecker<T>());
    }

    /// Generate a seed for each user installed so far.
    void GenerateUserSeeds(Random& seeds);

    /// @return The maximum rank of the users installed so far.
    uint32_t GetMaxRank() const;

    /**
     * Start serving the users from the running `cells`. `gatewayTraces` is empty for a standalone
     * base station.
     */
    void StartServing(std::vector<CellStack> cells,
                      std::optional<LinkTraces> gatewayTraces,
                      const ObjectFactory& algorithmFactory,
                      const std::function<void(const HandoverRecord&)>& handoverCallback,
                      uint64_t seed);

    void RunPhase(SlotPhase phase, uint64_t slot) override;
    void DoDispose() override;
    std::optional<uint32_t> FindPeer(Mac48Address destination) override;
    void ForwardFrame(const Frame& frame, uint32_t peer) override;

    /// Models and algorithms from SetComponents()
    std::unique_ptr<CellComponents> m_components;
    std::vector<PeerConfig> m_peerConfigs; ///< Peer configurations, by peer index
    SeedSource m_seeds;                    ///< Seed source of the cell's components
    TracedCallback<const ResourceRecord&> m_resourcesTrace; ///< Trace Resources

  private:
    /// @return The member COMPONENT of the cell's components.
    template <typename T, auto COMPONENT>
    Ptr<T> GetComponent() const
    {
        return (*m_components).*COMPONENT;
    }

    /// Start `relay`, unless it has already started. @return Its index in the connection manager.
    uint32_t StartRelay(Ptr<RelayStation> relay, uint64_t seed);

    /// Start the users installed since the last call.
    void AddUsers();

    std::vector<Ptr<RelayStation>> m_relays; ///< Attribute Relays
    /// Selectable and fixed relays, by their index in the connection manager
    std::vector<Ptr<RelayStation>> m_startedRelays;
    TracedCallback<uint64_t> m_slotTrace; ///< Trace Slot
    std::vector<uint64_t> m_userSeeds;    ///< Seeds of the initial users, by peer index
    uint64_t m_seed{0};                   ///< Base seed of the users installed later
    /// Connection manager; created by StartServing()
    std::unique_ptr<RrcConnectionManager> m_connectionManager;
    /// Path selection; created by StartServing()
    std::unique_ptr<MobilityControl> m_mobilityControl;
    /// Cache of peer indices, keyed by the peer's MAC address
    std::map<Mac48Address, uint32_t> m_peerByAddress;
    /// Peer indices, keyed by the addresses of the hosts that they bridge to
    std::map<Mac48Address, uint32_t> m_peerByBridgedAddress;
};

} // namespace ns3::fddmimo

#endif // FDD_SERVING_NET_DEVICE_H
