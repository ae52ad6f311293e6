// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_PROPAGATION_H
#define FDD_THREE_GPP_PROPAGATION_H

#include "fdd-spatial-field.h"
#include "fdd-three-gpp-path-loss.h"
#include "fdd-three-gpp-user.h"

#include "ns3/channel-condition-model.h"
#include "ns3/mobility-model.h"
#include "ns3/propagation-loss-model.h"

#include <map>
#include <memory>
#include <optional>

namespace ns3::fddmimo
{

/// The settings that all links of one ThreeGppFading share.
struct ThreeGppSettings
{
    ThreeGppScenario scenario{ThreeGppScenario::UMA};  ///< Attribute Scenario
    BuildingModel buildingModel{BuildingModel::MIXED}; ///< Attribute Buildings
    Ptr<ChannelConditionModel> conditionModel;         ///< Attribute ChannelConditionModel
    /// Downlink carrier frequency in Hz, which determines the statistics of both bands
    double frequencyHz{0};
    uint64_t seed{0};        ///< Seed of the spatial fields and of the users' random parameters
    bool isDropBased{false}; ///< Attribute DropBased

    /// @return Whether all fields are equal.
    bool operator==(const ThreeGppSettings&) const = default;
};

/// The positions, or the velocities, of the two nodes of a link.
struct EndpointVectors
{
    Vector site; ///< Position (m) or velocity (m/s) of the site
    Vector user; ///< Position (m) or velocity (m/s) of the user

    /// @return The horizontal distance and the heights of the two positions.
    LinkGeometry GetGeometry() const;

    /// @return Whether all fields are equal.
    bool operator==(const EndpointVectors&) const = default;
};

/// The spatial random fields of one site, shared by all its sectors and users.
struct SiteFields
{
    /// Draw the fields for `scenario` from `seed`.
    SiteFields(ThreeGppScenario scenario, uint64_t seed);

    /**
     * Seven large-scale parameter fields for each Propagation value, followed by the LOS state
     * field
     */
    std::vector<GaussianField> fields;
};

/**
 * Steps 2 to 4 of TR 38.901, clause 7.5, between a site and a user, as functions of their
 * positions.
 */
class SiteUserLink
{
  public:
    /// The random parameters of a user, which are equal for all sites.
    struct UserParameters
    {
        /// Location and orientation attributes of the user
        Ptr<const ThreeGppUser> placement;
        double penetrationLoss; ///< Building penetration loss of an indoor user, in dB
        double indoorDistance;  ///< Indoor distance d_2D-in of an indoor user, in m
        double carLoss;         ///< Penetration loss of a user in a car, in dB
    };

    /**
     * Store the current node positions as the initial positions. `uniformSample` selects the
     * environment height.
     */
    SiteUserLink(ThreeGppSettings settings,
                 Ptr<MobilityModel> site,
                 Ptr<MobilityModel> user,
                 std::shared_ptr<const SiteFields> fields,
                 UserParameters userParameters,
                 double uniformSample);

    /// @return The model's settings.
    const ThreeGppSettings& GetSettings() const;

    /// @return The user's attributes.
    const ThreeGppUser& GetPlacement() const;

    /// @return The positions of the site and the user when this link was created.
    const EndpointVectors& GetInitialPositions() const;

    /// @return The current positions of the site and the user.
    EndpointVectors GetPositions() const;

    /**
     * @return The positions that determine everything except the ray phases: `positions`, or the
     *     initial positions if DropBased is set.
     */
    EndpointVectors GetEffectivePositions(const EndpointVectors& positions) const;

    /// @return The current velocities of the site and the user.
    EndpointVectors GetVelocities() const;

    /// @return Whether the user is indoors.
    bool IsIndoor() const;

    /**
     * @return The square of GetSoftLos() if a ChannelConditionModel determines it, in which case it
     *     is independent of position; otherwise empty.
     */
    std::optional<double> GetExternalLosFraction();

    /// @return LOS_soft of eq. 7.6-18, from 0 (NLOS) to 1 (LOS). Under DropBased it is the hard
    /// state of clause 7.5, step 2.
    double GetSoftLos(const EndpointVectors& positions);

    /**
     * @return The fraction of the mean power in H_LOS of eq. 7.6-19. A state with less than 1% is
     *     rounded to 0, so that its rays need not be computed.
     */
    double GetLosFraction(const EndpointVectors& positions);

    /// @return The correlated large-scale parameters of the state `isLos`, and their distributions.
    std::pair<LargeScaleValues, LargeScaleDistribution> GetLargeScaleParameters(
        bool isLos,
        const EndpointVectors& positions) const;

    /**
     * @return The current path loss in dB, including shadowing and building or car penetration
     *     loss.
     */
    double GetLoss();

    /// @return The column of Table 7.5-6 for the state `isLos`.
    Propagation GetPropagation(bool isLos) const;

  private:
    /// The latest result of the ChannelConditionModel.
    struct Condition
    {
        bool isLos;                 ///< Whether there is a line of sight
        bool isIndoor;              ///< Whether the user is in a building
        double previousLosFraction; ///< Value of GetExternalLosFraction() when `isLos` last changed
        Time changeTime;            ///< Simulation time at which `isLos` last changed
        Time queryTime;             ///< Simulation time of the latest query of the model
    };

    /// @return The linear power gains of the two terms of eq. 7.6-19, LOS first, each with its
    /// weight, path loss and shadowing.
    std::array<double, 2> ComputeStateGains(const EndpointVectors& positions);

    /// Query the ChannelConditionModel, if there is one, and update m_condition.
    void UpdateCondition();

    /**
     * @return The value of the site's field `fieldIndex` at the user's position relative to the
     *     site.
     */
    double SampleField(size_t fieldIndex, const EndpointVectors& positions) const;

    ThreeGppSettings m_settings;                ///< Settings of the fading model
    Ptr<MobilityModel> m_site;                  ///< Mobility model of the site
    Ptr<MobilityModel> m_user;                  ///< Mobility model of the user
    std::shared_ptr<const SiteFields> m_fields; ///< Spatial random fields of the site
    UserParameters m_userParameters;            ///< Random parameters of the user
    EndpointVectors m_initialPositions;         ///< Positions when this link was created
    double m_environmentHeight;                 ///< Effective environment height h_E, in m
    /// Latest channel condition; empty without a ChannelConditionModel
    std::optional<Condition> m_condition;
};

/**
 * The path loss model of ThreeGppFading. It stores one SiteUserLink for each queried pair of nodes.
 */
class ThreeGppPropagation : public PropagationLossModel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// Create the model with `settings` and no links.
    explicit ThreeGppPropagation(ThreeGppSettings settings);

    /// @return The settings passed to the constructor.
    const ThreeGppSettings& GetSettings() const
    {
        return m_settings;
    }

    /**
     * @return Whether the beamforming node has the standard's user role, as when a handset
     *     transmits to a base station.
     */
    bool IsReversed(Ptr<MobilityModel> txMobility, Ptr<MobilityModel> rxMobility) const;

    /// @return The link between the two nodes, created if necessary.
    std::shared_ptr<SiteUserLink> GetOrCreateLink(Ptr<MobilityModel> txMobility,
                                                  Ptr<MobilityModel> rxMobility) const;

  private:
    /// The initial height of a node, and the seed derived from its initial position.
    struct NodeInfo
    {
        double height; ///< Initial height, in m
        /// Seed derived from the position, so that random values are independent of the node order
        uint64_t seed;
    };

    double DoCalcRxPower(double txPowerDbm,
                         Ptr<MobilityModel> a,
                         Ptr<MobilityModel> b) const override;
    int64_t DoAssignStreams(int64_t stream) override;

    /// @return The NodeInfo of `mobility`, created on first use.
    const NodeInfo& GetOrCreateNodeInfo(Ptr<MobilityModel> mobility) const;

    ThreeGppSettings m_settings; ///< Settings of the fading model
    /// Height and seed of each queried node
    mutable std::map<Ptr<MobilityModel>, NodeInfo> m_nodeInfos;
    /// Spatial fields of each site, keyed by the site's seed
    mutable std::map<uint64_t, std::shared_ptr<const SiteFields>> m_siteFields;
    /// Links, keyed by the mobility models of the beamforming node and the user node.
    mutable std::map<std::array<const MobilityModel*, 2>, std::shared_ptr<SiteUserLink>> m_links;
};

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_PROPAGATION_H
