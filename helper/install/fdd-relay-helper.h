// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_HELPER_H
#define FDD_RELAY_HELPER_H

#include "fdd-radio-helper.h"

namespace ns3::fddmimo
{

/// Installs a source and a destination that communicate through an amplify-and-forward relay.
class RelayHelper : public RadioHelper
{
  public:
    /// The defaults are exponential fading, and a source with 43 dBm and a 5 dB noise figure.
    RelayHelper();

    /**
     * Configure the scheme of the relay paper: ideal statistics, neural feedback, one pilot symbol
     * per antenna, and combining on the true effective channel. A later setter call overrides the
     * corresponding component.
     */
    void UsePaperPreset();

    /// Set the number of antennas of the source, the relay and the destination.
    void SetAntennaCount(uint32_t antennaCount);

    /// Set an attribute of the source's RelayEndNetDevice.
    void SetSourceAttribute(const std::string& name, const AttributeValue& value);

    /// Set an attribute of the RelayStation.
    void SetRelayAttribute(const std::string& name, const AttributeValue& value);

    /// Set an attribute of the destination's RelayEndNetDevice.
    void SetDestinationAttribute(const std::string& name, const AttributeValue& value);

    /**
     * Install the relay link. Each node must have a MobilityModel when the simulation starts.
     *
     * @return The source device and the destination device.
     */
    NetDeviceContainer Install(Ptr<Node> source, Ptr<Node> relay, Ptr<Node> destination) const;

  private:
    ObjectFactory m_source;      ///< Factory of the source's RelayEndNetDevice
    ObjectFactory m_relay;       ///< Factory of the RelayStation
    ObjectFactory m_destination; ///< Factory of the destination's RelayEndNetDevice
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_HELPER_H
