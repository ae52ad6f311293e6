// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RADIO_OWNER_H
#define FDD_RADIO_OWNER_H

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-radio.h"
#include "ns3/node.h"

#include <memory>
#include <vector>

namespace ns3::fddmimo
{

class Medium;
class Phy;

/// @return The mobility model of `node`; throws InvalidSetting if it has none.
Ptr<MobilityModel> GetRequiredMobility(const Node& node);

/// The radio of a device or a relay: its attributes, and one PHY for each medium that it uses.
class RadioOwner : public ChangeTracker
{
  public:
    RadioOwner();
    ~RadioOwner() override;

    /**
     * @return The radio configuration from the attributes and `node`; throws if `node` has no
     *     MobilityModel.
     */
    Radio GetRadioConfig(const Node& node) const;

    /**
     * Add the radio to `medium`.
     * @return The new PHY, which is valid until DestroyPhys().
     */
    Phy& CreatePhy(const Node& node, Ptr<Medium> medium, uint64_t seed);

    /// Apply the current attribute values to each PHY.
    void OnAttributeChanged() override;

  protected:
    /// The attribute defaults of one radio type.
    struct Defaults
    {
        uint32_t antennaCount;    ///< Default of the attribute Antennas
        uint32_t maxAntennaCount; ///< Maximum of the attribute Antennas
        double txPowerDbm;        ///< Default of the attribute TxPower
        double noiseFigureDb;     ///< Default of the attribute NoiseFigure
    };

    /// @return `type` with the radio attributes added.
    static TypeId AddRadioAttributes(TypeId type, const Defaults& defaults);

    /// Destroy the PHYs on all media.
    void DestroyPhys();

    double m_antennaSpacing{0.5}; ///< Antenna spacing, in downlink wavelengths
    double m_bearing{0};          ///< Direction of the array broadside, in degrees

  private:
    uint32_t m_antennaCount{0};               ///< Attribute Antennas
    double m_txPowerDbm{0};                   ///< Attribute TxPower
    double m_noiseFigureDb{0};                ///< Attribute NoiseFigure
    double m_evm{0};                          ///< Attribute Evm
    double m_phaseDrift{0};                   ///< Attribute PhaseDrift
    const Node* m_ownerNode{nullptr};         ///< Node of the radio; set by CreatePhy()
    std::vector<std::unique_ptr<Phy>> m_phys; ///< One PHY for each medium
};

} // namespace ns3::fddmimo

#endif // FDD_RADIO_OWNER_H
