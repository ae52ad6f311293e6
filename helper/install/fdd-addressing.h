// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ADDRESSING_H
#define FDD_ADDRESSING_H

#include "ns3/ipv4-interface-container.h"
#include "ns3/net-device-container.h"
#include "ns3/nstime.h"

namespace ns3::fddmimo
{

/// Maximum number of cells that the functions of this header can address.
constexpr uint32_t MOST_ADDRESSED_CELLS = 254;

/**
 * Assign the subnet 10.(cellIndex + 1).0.0/16 to `devices`, and populate the ARP caches so that
 * flows start without address resolution.
 */
Ipv4InterfaceContainer AddressCell(const NetDeviceContainer& devices, uint32_t cellIndex);

/**
 * Assign the next address of the cell's subnet, and a default route, to a device from
 * CellHelper::AddUser(). The new interface is appended to `interfaces`. The device's node must have
 * an internet stack.
 *
 * @return The assigned address.
 */
Ipv4Address AddressUser(Ptr<NetDevice> device, Ipv4InterfaceContainer& interfaces);

/**
 * Connect `host` to the first node of a cell from AddressCell() by a 100 Gbit/s point-to-point
 * link, and add the static routes between the host and the users.
 *
 * @return The address of `host`.
 */
Ipv4Address ConnectBackhaul(Ptr<Node> host,
                            const Ipv4InterfaceContainer& interfaces,
                            uint32_t cellIndex,
                            Time delay);

} // namespace ns3::fddmimo

#endif // FDD_ADDRESSING_H
