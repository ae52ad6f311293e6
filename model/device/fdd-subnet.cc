// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-subnet.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(Subnet);

TypeId
Subnet::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::Subnet")
                            .SetParent<Channel>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<Subnet>();
    return tid;
}

void
Subnet::AddDevice(Ptr<NetDevice> device)
{
    m_devices.push_back(device);
}

std::size_t
Subnet::GetNDevices() const
{
    return m_devices.size();
}

Ptr<NetDevice>
Subnet::GetDevice(std::size_t i) const
{
    return m_devices.at(i);
}

void
Subnet::DoDispose()
{
    m_devices.clear();
    Channel::DoDispose();
}

} // namespace ns3::fddmimo
