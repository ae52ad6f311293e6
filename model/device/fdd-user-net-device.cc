// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-user-net-device.h"

#include "ns3/boolean.h"
#include "ns3/pointer.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(UserNetDevice);

TypeId
UserNetDevice::GetTypeId()
{
    static TypeId tid =
        AddRadioAttributes(TypeId("ns3::fddmimo::UserNetDevice").SetParent<FddNetDevice>(),
                           {1, 64, 23, 9})
            .SetGroupName("FddMimo")
            .AddConstructor<UserNetDevice>()
            .AddAttribute("Attached",
                          "Whether the user is attached to the cell or network. It may be set at "
                          "any time, and takes effect in the next slot.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&UserNetDevice::SetLinkUp, &UserNetDevice::IsLinkUp),
                          MakeBooleanChecker())
            .AddAttribute("Relay",
                          "The relay through which the user is currently connected, if any.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&UserNetDevice::m_relay),
                          MakePointerChecker<RelayStation>());
    return tid;
}

void
UserNetDevice::DoDispose()
{
    FddNetDevice::DoDispose();
    DestroyPhys();
}

} // namespace ns3::fddmimo
