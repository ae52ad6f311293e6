// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-addressing.h"

#include "fdd-defaults.h"

#include "ns3/arp-cache.h"
#include "ns3/fdd-require.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/queue-disc.h"
#include "ns3/string.h"
#include "ns3/traffic-control-layer.h"

namespace ns3::fddmimo
{

namespace
{

constexpr uint32_t NETWORK_10_0_0_0 = 10U << 24;

Ipv4Address
GetCellNetwork(uint32_t cellIndex)
{
    RequireInRange("the number of cells", cellIndex + 1, 1, MOST_ADDRESSED_CELLS);
    return Ipv4Address(NETWORK_10_0_0_0 | (cellIndex + 1) << 16);
}

/**
 * Add a permanent entry for interface `neighbourIndex` to the ARP cache of interface
 * `cacheOwnerIndex`.
 */
void
AddArpEntry(const Ipv4InterfaceContainer& interfaces,
            uint32_t cacheOwnerIndex,
            uint32_t neighbourIndex)
{
    const auto [ipv4, interfaceIndex] = interfaces.Get(cacheOwnerIndex);
    ArpCache::Entry* entry = DynamicCast<Ipv4L3Protocol>(ipv4)
                                 ->GetInterface(interfaceIndex)
                                 ->GetArpCache()
                                 ->Add(interfaces.GetAddress(neighbourIndex));
    entry->SetMacAddress(interfaces.Get(neighbourIndex)
                             .first->GetNetDevice(interfaces.Get(neighbourIndex).second)
                             ->GetAddress());
    entry->MarkPermanent();
}

} // namespace

Ipv4InterfaceContainer
AddressCell(const NetDeviceContainer& devices, uint32_t cellIndex)
{
    Ipv4InterfaceContainer interfaces =
        Ipv4AddressHelper(GetCellNetwork(cellIndex), "/16").Assign(devices);
    for (uint32_t user = 1; user < interfaces.GetN(); ++user)
    {
        AddArpEntry(interfaces, 0, user);
        AddArpEntry(interfaces, user, 0);
    }
    return interfaces;
}

Ipv4Address
AddressUser(Ptr<NetDevice> device, Ipv4InterfaceContainer& interfaces)
{
    Require(interfaces.GetN() > 0,
            "AddressUser(): interfaces is empty, but must be the result of AddressCell()");
    Require(device->GetNode()->GetObject<Ipv4>() != nullptr,
            "AddressUser(): node ",
            device->GetNode()->GetId(),
            " has no internet stack; call InternetStackHelper::Install() first");
    const uint32_t user = interfaces.GetN();
    interfaces.Add(
        Ipv4AddressHelper(interfaces.GetAddress(0).CombineMask("/16"), "/16", Ipv4Address(user + 1))
            .Assign(NetDeviceContainer(device)));
    AddArpEntry(interfaces, 0, user);
    AddArpEntry(interfaces, user, 0);
    Ipv4StaticRoutingHelper()
        .GetStaticRouting(interfaces.Get(user).first)
        ->SetDefaultRoute(interfaces.GetAddress(0), interfaces.Get(user).second);

    // TrafficControlLayer scans the devices only when its node is initialised.
    if (const auto trafficControl = device->GetNode()->GetObject<TrafficControlLayer>();
        trafficControl->IsInitialized())
    {
        trafficControl->ScanDevices();
        trafficControl->GetRootQueueDiscOnDevice(device)->Initialize();
    }
    return interfaces.GetAddress(user);
}

Ipv4Address
ConnectBackhaul(Ptr<Node> host,
                const Ipv4InterfaceContainer& interfaces,
                uint32_t cellIndex,
                Time delay)
{
    RequireInRange("the backhaul delay", delay.GetSeconds(), 0, 100, " s");
    PointToPointHelper pointToPoint;
    pointToPoint.SetDeviceAttribute(
        "DataRate",
        StringValue(GetChangedDefault("ns3::PointToPointNetDevice::DataRate").value_or("100Gbps")));
    pointToPoint.SetChannelAttribute("Delay", TimeValue(delay));
    const Ipv4InterfaceContainer backhaulInterfaces =
        Ipv4AddressHelper(Ipv4Address(NETWORK_10_0_0_0 | cellIndex << 8), "/24")
            .Assign(pointToPoint.Install(host, interfaces.Get(0).first->GetObject<Node>()));
    const Ipv4StaticRoutingHelper routing;
    routing.GetStaticRouting(backhaulInterfaces.Get(0).first)
        ->AddNetworkRouteTo(GetCellNetwork(cellIndex),
                            "/16",
                            backhaulInterfaces.GetAddress(1),
                            backhaulInterfaces.Get(0).second);
    for (uint32_t user = 1; user < interfaces.GetN(); ++user)
    {
        routing.GetStaticRouting(interfaces.Get(user).first)
            ->SetDefaultRoute(interfaces.GetAddress(0), interfaces.Get(user).second);
    }
    return backhaulInterfaces.GetAddress(0);
}

} // namespace ns3::fddmimo
