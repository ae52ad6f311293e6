// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_USER_NET_DEVICE_H
#define FDD_USER_NET_DEVICE_H

#include "fdd-net-device.h"
#include "fdd-relay-station.h"

namespace ns3::fddmimo
{

/**
 * The device of a user. It receives on all antennas, reports up to four layers, and transmits on
 * the first antenna.
 */
class UserNetDevice : public FddNetDevice, public RadioOwner
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// Set the value of the read-only attribute Relay.
    void SetRelay(Ptr<RelayStation> relay)
    {
        m_relay = relay;
    }

  private:
    void DoDispose() override;

    Ptr<RelayStation> m_relay; ///< Attribute Relay
};

} // namespace ns3::fddmimo

#endif // FDD_USER_NET_DEVICE_H
