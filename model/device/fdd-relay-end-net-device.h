// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_END_NET_DEVICE_H
#define FDD_RELAY_END_NET_DEVICE_H

#include "fdd-beamforming-net-device.h"

namespace ns3::fddmimo
{

/**
 * An endpoint of a relay link. It acts as a base station with one user on its transmit band, and as
 * a user on the other band.
 */
class RelayEndNetDevice : public BeamformingNetDevice
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return The attribute Relay.
    Ptr<RelayStation> GetRelay() const
    {
        return m_peerConfigs.empty() ? nullptr : m_peerConfigs[0].relay;
    }

  private:
    void DoInitialize() override;

    /// @return 0, because every frame goes to the other endpoint.
    std::optional<uint32_t> FindPeer(Mac48Address /*destination*/) override
    {
        return 0;
    }

    /// An endpoint forwards no frames.
    void ForwardFrame(const Frame& /*frame*/, uint32_t /*peer*/) override
    {
    }
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_END_NET_DEVICE_H
