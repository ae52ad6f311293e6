// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_HELPER_H
#define FDD_CELL_HELPER_H

#include "fdd-hexagonal-layout.h"
#include "fdd-radio-helper.h"

#include "ns3/fdd-geometry.h"
#include "ns3/node-container.h"

#include <map>
#include <vector>

namespace ns3::fddmimo
{

class BaseStationNetDevice;
class FeedbackScheme;
class OuterPrecoder;
class RelayStation;
class ServingNetDevice;

struct LinkSetup;

/// Installs a JSDM cell and its users on one subnet, or a multi-cell network with handover.
class CellHelper : public RadioHelper
{
  public:
    CellHelper();

    /**
     * Configure the scheme of Kang et al.: ideal statistics, configured groups, noiseless pilots,
     * RVQ, dimension search, ZF, and every user scheduled in every slot. A later setter call
     * overrides the corresponding component.
     */
    void UsePaperPreset();

    /// Set the type and attributes of the UserGrouper.
    template <typename... Attributes>
    void SetGrouper(const std::string& type, const Attributes&... attributes)
    {
        m_grouper = MakeFactory("ns3::fddmimo::UserGrouper", type, attributes...);
    }

    /// Set the type and attributes of the OuterPrecoder.
    template <typename... Attributes>
    void SetOuterPrecoder(const std::string& type, const Attributes&... attributes)
    {
        m_outerPrecoder = MakeFactory("ns3::fddmimo::OuterPrecoder", type, attributes...);
    }

    /// Select the IdentityPrecoder unless an outer precoder is set. A PortFeedback implies this.
    void UseAntennaPorts();

    /**
     * Throw InvalidSetting if a PortFeedback does not support the array or the subband count.
     * Install() performs the same check.
     */
    void CheckPortFeedback() const;

    /// Set the type and attributes of the DimensionSelector.
    template <typename... Attributes>
    void SetSelector(const std::string& type, const Attributes&... attributes)
    {
        m_selector = MakeFactory("ns3::fddmimo::DimensionSelector", type, attributes...);
    }

    /// Set the type and attributes of the InnerPrecoder.
    template <typename... Attributes>
    void SetInnerPrecoder(const std::string& type, const Attributes&... attributes)
    {
        m_innerPrecoder = MakeFactory("ns3::fddmimo::InnerPrecoder", type, attributes...);
    }

    /// Set the type and attributes of the UserScheduler. Each cell has one instance per direction.
    template <typename... Attributes>
    void SetScheduler(const std::string& type, const Attributes&... attributes)
    {
        m_scheduler = MakeFactory("ns3::fddmimo::UserScheduler", type, attributes...);
    }

    /// Set the type and attributes of the HandoverAlgorithm that InstallNetwork() uses.
    template <typename... Attributes>
    void SetHandoverAlgorithm(const std::string& type, const Attributes&... attributes)
    {
        m_handoverAlgorithm = MakeFactory("ns3::fddmimo::HandoverAlgorithm", type, attributes...);
    }

    /// Set an attribute of HandoverSettings.
    void SetHandoverAttribute(const std::string& name, const AttributeValue& value);

    /// Set an attribute of the BaseStationNetDevice.
    void SetBaseStationAttribute(const std::string& name, const AttributeValue& value);

    /// Set an attribute of each UserNetDevice.
    void SetUserAttribute(const std::string& name, const AttributeValue& value);

    /**
     * Route all traffic of `user` through the relay on node `relay`. A relay may have several
     * users.
     */
    void AddRelay(Ptr<Node> relay, Ptr<Node> user);

    /**
     * Add a candidate relay on node `relay`. Each user selects the direct route or the best
     * candidate relay from measurements.
     */
    void AddRelay(Ptr<Node> relay);

    /**
     * Set the FeedbackScheme between half-duplex relays and their users. The default is the cell's
     * scheme.
     */
    template <typename... Attributes>
    void SetRelayFeedback(const std::string& type, const Attributes&... attributes)
    {
        m_relayFeedback = MakeFactory("ns3::fddmimo::FeedbackScheme", type, attributes...);
    }

    /**
     * Set the array bearing of one relay, in degrees. It overrides the attribute
     * RelayStation::Bearing.
     */
    void SetRelayBearing(Ptr<Node> relay, double bearingDeg);

    /// Set an attribute of each RelayStation.
    void SetRelayAttribute(const std::string& name, const AttributeValue& value);

    /**
     * Assign the users, in order, to `groups`, and fix each group's angles independently of the
     * user positions.
     */
    void PinGroups(const std::vector<PinnedGroup>& groups);

    /**
     * Assign the users, in order, to groups of `groupSizes` users. The user positions determine the
     * angles.
     */
    void SetGroupSizes(const std::vector<uint32_t>& groupSizes);

    /**
     * Install one cell. Each node must have a MobilityModel when the simulation starts.
     *
     * @return The devices; the base station has index 0.
     */
    NetDeviceContainer Install(Ptr<Node> baseStation, const NodeContainer& users) const;

    /**
     * Install interfering cells on one medium, without handover. ChooseCell() assigns each user and
     * relay to the currently strongest cell, so each node must already have its MobilityModel.
     *
     * This call starts the medium. To fix its random streams, call Medium::AssignStreams() and
     * SetMedium() first.
     *
     * @return For each sector, the devices in the order of the single-cell Install(); empty if the
     *     sector has no user.
     */
    std::vector<NetDeviceContainer> Install(const std::vector<Sector>& sectors,
                                            const NodeContainer& users) const;

    /**
     * Install cells with handover. The cells share one medium, and one subnet behind a
     * GatewayNetDevice, so addresses, routes, traffic and statistics are set up as for one cell.
     *
     * @param gateway Gateway node, which needs no MobilityModel.
     * @param sectors One sector per cell. Their nodes need no internet stack.
     * @param users User nodes; may be empty. Each user selects its strongest cell when it attaches.
     * @return The devices; the gateway has index 0.
     */
    NetDeviceContainer InstallNetwork(Ptr<Node> gateway,
                                      const std::vector<Sector>& sectors,
                                      const NodeContainer& users) const;

    /**
     * Add `user` at any time to `servingDevice`, the first device returned by Install() or
     * InstallNetwork(). The user attaches in the next slot, and detaches when its attribute
     * Attached is set to false.
     *
     * @return The user's device.
     */
    Ptr<NetDevice> AddUser(Ptr<NetDevice> servingDevice, Ptr<Node> user) const;

    /// Result of cell selection for one user.
    struct CellSelection
    {
        size_t cell; ///< Index of the strongest cell
        /// Linear gain from each sector's first antenna, as measured by RSRP
        std::vector<double> couplingGains;
        std::shared_ptr<const LinkSetup> link; ///< Link from the strongest cell to the user
    };

    /// @return The cell selection of `user` at the current time. `medium` must have been started.
    CellSelection ChooseCell(Medium& medium,
                             const std::vector<Sector>& sectors,
                             Ptr<Node> user) const;

  private:
    /// The relays of one installation, keyed by node ID.
    using RelayMap = std::map<uint32_t, Ptr<RelayStation>>;

    /// @return A new instance of each component of a cell.
    CellComponents CreateCellComponents() const;

    /// @return A new base station device on `node`, with a new subnet.
    Ptr<BaseStationNetDevice> InstallBaseStation(Ptr<Node> node,
                                                 const CellComponents& components) const;

    /// Install the relays and `users` of `servingDevice`. @return All devices.
    NetDeviceContainer InstallUsers(Ptr<ServingNetDevice> servingDevice,
                                    const NodeContainer& users) const;

    /// @return A new user device on `node`. `groupIndex` is its configured JSDM group, if any.
    Ptr<NetDevice> InstallUser(ServingNetDevice& servingDevice,
                               Ptr<Node> node,
                               std::optional<uint32_t> groupIndex,
                               RelayMap& relays) const;

    /**
     * Check that each node with a relay bearing is a relay, and register the relay nodes with a
     * FileFading. It must be called before any link is created.
     */
    void RegisterRelays(const Medium& medium) const;

    /// @return Whether AddRelay() has registered node `nodeId` as a relay.
    bool IsRelay(uint32_t nodeId) const;

    /// @return The relay of `node` in `relays`, which is created on first use.
    Ptr<RelayStation> GetOrCreateRelay(Ptr<Node> node, Medium& medium, RelayMap& relays) const;

    /// @return A new outer precoder of the configured type, or else the default for `feedback`.
    Ptr<OuterPrecoder> CreateOuterPrecoder(Ptr<FeedbackScheme> feedback) const;

    ObjectFactory m_grouper;       ///< Factory of the UserGrouper
    ObjectFactory m_outerPrecoder; ///< Factory of the OuterPrecoder; may be unset
    ObjectFactory m_selector;      ///< Factory of the DimensionSelector
    ObjectFactory m_innerPrecoder; ///< Factory of the InnerPrecoder
    ObjectFactory m_scheduler;     ///< Factory of the UserScheduler
    ObjectFactory m_baseStation;   ///< Factory of the BaseStationNetDevice
    ObjectFactory m_user;          ///< Factory of the UserNetDevice
    ObjectFactory m_relay;         ///< Factory of the RelayStation
    /// Fixed relay node of a user, keyed by the user's node ID
    std::map<uint32_t, Ptr<Node>> m_relayByUserId;
    std::vector<Ptr<Node>> m_candidateRelays; ///< Relay nodes that any user may select
    /// Array bearing in degrees, keyed by the relay's node ID
    std::map<uint32_t, double> m_relayBearings;
    ObjectFactory m_relayFeedback;     ///< Factory of the relays' FeedbackScheme; may be unset
    ObjectFactory m_handoverAlgorithm; ///< Factory of the HandoverAlgorithm
    ObjectFactory m_handoverSettings;  ///< Factory of the HandoverSettings
    /// Configured JSDM group of each user; empty if no groups are configured
    std::vector<uint32_t> m_userGroupIndices;
    /// Angular sector of each group; empty unless PinGroups() was called
    std::vector<AngularSector> m_pinnedSectors;
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_HELPER_H
