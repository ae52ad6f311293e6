// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-handover-algorithm.h"

#include "ns3/double.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(HandoverAlgorithm);
NS_OBJECT_ENSURE_REGISTERED(A3Handover);
NS_OBJECT_ENSURE_REGISTERED(NoHandover);

TypeId
HandoverAlgorithm::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::HandoverAlgorithm").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

void
HandoverAlgorithm::Restart()
{
}

TypeId
A3Handover::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::A3Handover")
            .SetParent<HandoverAlgorithm>()
            .SetGroupName("FddMimo")
            .AddConstructor<A3Handover>()
            .AddAttribute(
                "Hysteresis",
                "Margin by which a neighbour's RSRP must exceed that of the serving cell, in dB.",
                DoubleValue(2),
                MakeDoubleAccessor(&A3Handover::m_hysteresisDb),
                MakeDoubleChecker<double>(0, 30))
            .AddAttribute(
                "TimeToTrigger",
                "Duration for which the A3 condition must hold before a handover is triggered.",
                TimeValue(MilliSeconds(40)),
                MakeTimeAccessor(&A3Handover::m_timeToTrigger),
                MakeTimeChecker(Time(), Seconds(100)));
    return tid;
}

std::optional<uint32_t>
A3Handover::Decide(const CellMeasurement& measurement)
{
    const auto& [time, servingCell, rsrpDbm] = measurement;
    m_eventStartTimes.resize(rsrpDbm.size());
    std::optional<uint32_t> targetCell;
    for (uint32_t cell = 0; cell < rsrpDbm.size(); ++cell)
    {
        if (rsrpDbm[cell] <= rsrpDbm[servingCell] + m_hysteresisDb)
        {
            m_eventStartTimes[cell].reset();
            continue;
        }
        const Time eventStartTime = m_eventStartTimes[cell].value_or(time);
        m_eventStartTimes[cell] = eventStartTime;
        if (time - eventStartTime >= m_timeToTrigger &&
            rsrpDbm[cell] > rsrpDbm[targetCell.value_or(servingCell)])
        {
            targetCell = cell;
        }
    }
    return targetCell;
}

void
A3Handover::Restart()
{
    m_eventStartTimes.clear();
}

TypeId
NoHandover::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::NoHandover")
                            .SetParent<HandoverAlgorithm>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<NoHandover>();
    return tid;
}

std::optional<uint32_t>
NoHandover::Decide(const CellMeasurement& /*measurement*/)
{
    return {};
}

} // namespace ns3::fddmimo
