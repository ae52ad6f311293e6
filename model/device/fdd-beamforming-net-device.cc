// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-beamforming-net-device.h"

#include "fdd-cell-components.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-stacks.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(BeamformingNetDevice);

TypeId
BeamformingNetDevice::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::BeamformingNetDevice")
                            .SetParent<ServingNetDevice>()
                            .SetGroupName("FddMimo");
    return tid;
}

TypeId
BeamformingNetDevice::AddCsiAttributes(TypeId type)
{
    return type
        .AddAttribute("RefreshPeriod",
                      "Interval between checks for changes of the links' covariances.",
                      TimeValue(MilliSeconds(200)),
                      Fixed(MakeTimeAccessor(&BeamformingNetDevice::m_refreshPeriod)),
                      MakeTimeChecker(MicroSeconds(10), Seconds(1e9)))
        .AddAttribute("CsiSampling",
                      "Sampling interval of the trace Csi: the estimate in use is evaluated for "
                      "one in this number of streams, selected at random.",
                      UintegerValue(16),
                      Fixed(MakeUintegerAccessor(&BeamformingNetDevice::m_csiSamplingInterval)),
                      MakeUintegerChecker<uint32_t>(1, 1000000));
}

BeamformingNetDevice::BeamformingNetDevice() = default;
BeamformingNetDevice::~BeamformingNetDevice() = default;

bool
BeamformingNetDevice::StartComponents()
{
    if (GetNode()->GetSystemId() != Simulator::GetSystemId())
    {
        return false;
    }
    CellComponents& components = *m_components;
    components.medium->Start();
    const SlotFormat format = components.medium->GetFormat();
    const double resourceElementCount =
        format.usableResourceElements - format.CountDmrsResourceElements(1);
    RequireInRange("the number of usable resource elements per slot (Medium::Bandwidth, "
                   "SlotDuration and ControlShare)",
                   resourceElementCount,
                   2 * MIN_BLOCK_RESOURCE_ELEMENTS,
                   1e8);
    components.linkControl->ComputeThresholds(components.errorModel, resourceElementCount);
    components.refreshPeriod = m_refreshPeriod;
    for (const Ptr<Object>& component :
         std::initializer_list<Ptr<Object>>{components.feedback,
                                            components.statistics,
                                            components.reportSettings,
                                            components.errorModel,
                                            components.linkControl,
                                            components.grouper,
                                            components.outerPrecoder,
                                            components.selector,
                                            components.innerPrecoder,
                                            components.scheduler,
                                            components.uplinkScheduler})
    {
        if (component)
        {
            component->Initialize();
        }
    }

    return true;
}

Phy&
BeamformingNetDevice::StartRadio(uint32_t maxRank, uint64_t seed)
{
    StartQueues(GetMedium(), maxRank * m_components->linkControl->GetSettings().maxBlockBytes);
    return CreatePhy(*GetNode(), GetMedium(), seed);
}

CellStack
BeamformingNetDevice::StartMac(Phy& phy, const BeamformerFactory& makeBeamformer, uint64_t seed)
{
    m_mac = std::make_unique<BaseStationMac>(phy,
                                             *m_components,
                                             m_components->scheduler,
                                             m_components->uplinkScheduler,
                                             makeBeamformer,
                                             seed);
    ListenToPhase(GetMedium(), SlotPhase::SIGNAL);
    ListenToPhase(GetMedium(), SlotPhase::RECEIVE);
    return {phy, *m_mac, *m_components, GetLinkTraces(), m_csiSamplingInterval, GetMobility()};
}

void
BeamformingNetDevice::RunPhase(SlotPhase phase, uint64_t slot)
{
    if (phase == SlotPhase::RECEIVE)
    {
        m_resourcesTrace(m_mac->GetResourceUsage());
    }
    else
    {
        ServingNetDevice::RunPhase(phase, slot);
    }
}

void
BeamformingNetDevice::DoDispose()
{
    m_mac.reset();
    ServingNetDevice::DoDispose();
    DestroyPhys();
}

} // namespace ns3::fddmimo
