// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_FADING_H
#define FDD_THREE_GPP_FADING_H

#include "fdd-three-gpp-user.h"

#include "ns3/fdd-fading-model.h"

#include <map>

namespace ns3::fddmimo
{

class ThreeGppPropagation;
struct LinkAntennas;
struct Rays;
class ThreeGppScatterers;
enum class BuildingModel : uint8_t;

/**
 * The channel of 3GPP TR 38.901 for UMa, UMi and RMa, with the tables of its versions 14.1 to 16.
 *
 * It supports arbitrary node trajectories, and depends only on the node positions. The beamforming
 * node has a planar array of the standard's elements, whose gain is included in the fading. The
 * user's antennas are isotropic; a ThreeGppUser on its node sets their orientation and whether the
 * user is indoors or in a car.
 */
class ThreeGppFading : public FadingModel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    ThreeGppFading();
    ~ThreeGppFading() override;

    /**
     * @return The scenario's path loss model, which shares its LOS states and shadowing with the
     *     fading.
     */
    Ptr<PropagationLossModel> Start(double frequencyHz, uint64_t seed) override;

    double GetMeanGain(const LinkSetup& setup) override;
    ArrayLayout GetLayout(uint32_t antennaCount) const override;
    std::optional<uint32_t> GetSubbands() const override;
    bool IsSelective() const override;
    ArrayCalibration GetCalibration(const AntennaArray& array) const override;
    bool IsThreadSafe() const override;
    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override;

    /// @return The cluster generator of the link described by `setup`.
    ThreeGppScatterers GetScatterers(const LinkSetup& setup) const;

    /// @return The arrays and frequencies of a link.
    LinkAntennas GetAntennas(const LinkSetup& setup) const;

  private:
    struct RayCache;

    std::string m_scenario; ///< Attribute Scenario: UMa, UMi or RMa
    /// Attribute Subbands: number of report subbands; 0 if the medium sets it
    uint32_t m_subbandCount{0};
    uint32_t m_rowCount{0};        ///< Attribute Rows: number of antenna rows; 0 for automatic
    bool m_isDualPolarised{false}; ///< Attribute DualPolarised
    /// Attribute SubarrayRows: number of element rows per antenna
    uint32_t m_subarrayRowCount{0};
    /// Attribute SubarrayColumns: number of element columns per antenna
    uint32_t m_subarrayColumnCount{0};
    double m_verticalSpacing{0};       ///< Attribute VerticalSpacing, in wavelengths
    double m_downtilt{0};              ///< Attribute Downtilt, in degrees
    double m_electricalTilt{0};        ///< Attribute ElectricalTilt, in degrees
    uint32_t m_userRowCount{0};        ///< Attribute UserRows: number of antenna rows of a user
    bool m_isUserDualPolarised{false}; ///< Attribute UserDualPolarised
    double m_userSpacing{0};           ///< Attribute UserSpacing, in wavelengths
    BuildingModel m_buildingModel{};   ///< Attribute Buildings: building penetration loss model
    bool m_isDropBased{false};         ///< Attribute DropBased
    bool m_hasClusters{false};         ///< Attribute Clusters: whether fast fading is enabled
    Ptr<Object> m_conditionModel;      ///< Attribute ChannelConditionModel

    /// Path loss models, keyed by the seed passed to Start()
    std::map<uint64_t, Ptr<ThreeGppPropagation>> m_lossModels;
    uint64_t m_latestSeed{0}; ///< Seed of the latest Start() call
    /// Rays of the latest GetMeanGain() call, reused for the site's other sectors
    std::unique_ptr<RayCache> m_rayCache;
};

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_FADING_H
