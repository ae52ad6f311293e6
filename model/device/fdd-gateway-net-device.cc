// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-gateway-net-device.h"

#include "fdd-cell-components.h"

#include "ns3/fdd-stacks.h"
#include "ns3/object-vector.h"
#include "ns3/simulator.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(GatewayNetDevice);

TypeId
GatewayNetDevice::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::GatewayNetDevice")
            .SetParent<ServingNetDevice>()
            .SetGroupName("FddMimo")
            .AddConstructor<GatewayNetDevice>()
            .AddAttribute("Cells",
                          "The base stations, in the order of the sectors.",
                          ObjectVectorValue(),
                          MakeObjectVectorAccessor(&GatewayNetDevice::m_cells),
                          MakeObjectVectorChecker<BaseStationNetDevice>())
            .AddTraceSource(
                "Handover",
                "A user leaves one cell for another, by a handover or after its link has failed.",
                MakeTraceSourceAccessor(&GatewayNetDevice::m_handoverTrace),
                "ns3::fddmimo::GatewayNetDevice::HandoverCallback");
    return tid;
}

void
GatewayNetDevice::SetCells(std::vector<Ptr<BaseStationNetDevice>> cells,
                           const ObjectFactory& algorithmFactory)
{
    m_cells = std::move(cells);
    m_algorithmFactory = algorithmFactory;
}

void
GatewayNetDevice::DoInitialize()
{
    // Under MPI, only one process simulates the node.
    if (GetNode()->GetSystemId() == Simulator::GetSystemId())
    {
        Random seeds(m_seeds.Next());
        std::vector<CellStack> cells;
        for (const Ptr<BaseStationNetDevice>& cell : m_cells)
        {
            cells.push_back(cell->StartCell(seeds.Bits()));
            cell->TraceConnectWithoutContext(
                "Resources",
                Callback<void, const ResourceRecord&>(
                    [this](const ResourceRecord& usage) { m_resourcesTrace(usage); }));
        }
        StartQueues(GetMedium(),
                    GetMaxRank() * m_components->linkControl->GetSettings().maxBlockBytes);
        ListenToPhase(GetMedium(), SlotPhase::SIGNAL);
        StartServing(
            std::move(cells),
            GetLinkTraces(),
            m_algorithmFactory,
            [this](const HandoverRecord& record) { m_handoverTrace(record); },
            seeds.Bits());
    }
    FddNetDevice::DoInitialize();
}

void
GatewayNetDevice::DoDispose()
{
    m_cells.clear();
    ServingNetDevice::DoDispose();
}

} // namespace ns3::fddmimo
