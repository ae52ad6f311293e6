// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-report-settings.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(ReportSettings);

TypeId
ReportSettings::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ReportSettings")
            .SetParent<Object>()
            .SetGroupName("FddMimo")
            .AddConstructor<ReportSettings>()
            .AddAttribute(
                "Period",
                "Interval between pilots, and therefore between reports; at least one slot.",
                TimeValue(MilliSeconds(5)),
                Live(MakeTimeAccessor(&ReportSettings::period)),
                MakeTimeChecker(MicroSeconds(10), Seconds(100)))
            .AddAttribute("Delay",
                          "Delay from the pilots until the transmitter can use their report.",
                          TimeValue(MilliSeconds(5)),
                          Live(MakeTimeAccessor(&ReportSettings::delay)),
                          MakeTimeChecker(Time(), Seconds(100)))
            .AddAttribute(
                "LossRate",
                "Probability that a report is lost, in addition to uplink decoding failures.",
                DoubleValue(0),
                MakeDoubleAccessor(&ReportSettings::lossRate),
                MakeDoubleChecker<double>(0, 1))
            .AddAttribute("BitErrorRate",
                          "Probability of an undetected error in each bit of a report.",
                          DoubleValue(0),
                          MakeDoubleAccessor(&ReportSettings::bitErrorRate),
                          MakeDoubleChecker<double>(0, 1))
            .AddAttribute(
                "EstimateTolerance",
                "Fraction by which the error variance of a predicted channel estimate may "
                "rise when consecutive slots share it; 0 for a prediction in every slot.",
                DoubleValue(0.02),
                MakeDoubleAccessor(&ReportSettings::estimateTolerance),
                MakeDoubleChecker<double>(0, 1))
            .AddAttribute("PilotSymbols",
                          "Number of resource elements of each CSI-RS port per 16 resource blocks, "
                          "each sent with the full transmit power; 16 is NR's density 1. On a "
                          "relay hop, the number of resource elements of each pilot.",
                          UintegerValue(16),
                          Live(MakeUintegerAccessor(&ReportSettings::pilotSymbols)),
                          MakeUintegerChecker<uint32_t>(1, 1000000))
            .AddAttribute("Pilots",
                          "Number of DFT pilots on each hop of a relay link, each sent "
                          "PilotSymbols times; 0 for one pilot per transmit antenna.",
                          UintegerValue(0),
                          Live(MakeUintegerAccessor(&ReportSettings::pilotCount)),
                          MakeUintegerChecker<uint32_t>(0, 1024))
            .AddAttribute("MaxRank",
                          "Maximum number of layers per user of a cell, also limited by the user's "
                          "antenna count.",
                          UintegerValue(MAX_RANK),
                          Live(MakeUintegerAccessor(&ReportSettings::maxRank)),
                          MakeUintegerChecker<uint32_t>(1, MAX_RANK))
            .AddAttribute("NoiselessPilots",
                          "Whether pilots are received without noise. They still occupy their "
                          "resource elements.",
                          BooleanValue(false),
                          Live(MakeBooleanAccessor(&ReportSettings::noiselessPilots)),
                          MakeBooleanChecker());
    return tid;
}

double
ReportSettings::GetPilotNoiseVariance(double resourceElementCount, double sinr, bool isIdeal) const
{
    return isIdeal || noiselessPilots ? 0 : 1 / (resourceElementCount * sinr);
}

} // namespace ns3::fddmimo
