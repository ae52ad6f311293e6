// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SUBNET_H
#define FDD_SUBNET_H

#include "ns3/channel.h"
#include "ns3/net-device.h"

#include <vector>

namespace ns3::fddmimo
{

/**
 * The ns3::Channel of the IP layer: a set of mutually reachable devices. Medium models the radio
 * channel.
 */
class Subnet : public Channel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// Add `device` to the subnet.
    void AddDevice(Ptr<NetDevice> device);

    std::size_t GetNDevices() const override;
    Ptr<NetDevice> GetDevice(std::size_t i) const override;

  private:
    void DoDispose() override;

    std::vector<Ptr<NetDevice>> m_devices; ///< Devices, in order of addition
};

} // namespace ns3::fddmimo

#endif // FDD_SUBNET_H
