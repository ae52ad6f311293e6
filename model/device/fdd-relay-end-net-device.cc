// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-end-net-device.h"

#include "fdd-cell-components.h"

#include "ns3/fdd-hop-beamformer.h"
#include "ns3/fdd-stacks.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(RelayEndNetDevice);

TypeId
RelayEndNetDevice::GetTypeId()
{
    static TypeId tid =
        AddCsiAttributes(
            AddRadioAttributes(
                TypeId("ns3::fddmimo::RelayEndNetDevice").SetParent<BeamformingNetDevice>(),
                {4, MAX_RELAY_ANTENNAS, 23, 9}))
            .SetGroupName("FddMimo")
            .AddConstructor<RelayEndNetDevice>()
            .AddAttribute("Relay",
                          "The relay between the two ends.",
                          TypeId::ATTR_GET,
                          PointerValue(),
                          MakePointerAccessor(&RelayEndNetDevice::GetRelay),
                          MakePointerChecker<RelayStation>());
    return tid;
}

void
RelayEndNetDevice::DoInitialize()
{
    if (StartComponents())
    {
        Random seeds(m_seeds.Next());
        Phy& phy = StartRadio(1, seeds.Bits());
        const auto makeBeamformer = [this, seed = seeds.Bits()](CsiCollector& collector) {
            return std::make_unique<HopBeamformer>(collector,
                                                   *m_components,
                                                   m_components->refreshPeriod,
                                                   seed);
        };
        const CellStack cell = StartMac(phy, makeBeamformer, seeds.Bits());
        StartServing({cell}, {}, {}, {}, seeds.Bits());
    }
    FddNetDevice::DoInitialize();
}

} // namespace ns3::fddmimo
