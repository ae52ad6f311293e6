// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-handover-settings.h"

#include "ns3/double.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(HandoverSettings);

TypeId
HandoverSettings::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::HandoverSettings")
            .SetParent<Object>()
            .SetGroupName("FddMimo")
            .AddConstructor<HandoverSettings>()
            .AddAttribute("MeasurementPeriod",
                          "Interval between RSRP measurements; at least one slot.",
                          TimeValue(MilliSeconds(40)),
                          MakeTimeAccessor(&HandoverSettings::measurementPeriod),
                          MakeTimeChecker(MicroSeconds(10), Seconds(100)))
            .AddAttribute("FilterCoefficient",
                          "k of the layer-3 filter: the samples of the last 200 ms, in dB, have "
                          "the weight 2^(-k / 4).",
                          DoubleValue(1),
                          MakeDoubleAccessor(&HandoverSettings::filterCoefficient),
                          MakeDoubleChecker<double>(0, 19))
            .AddAttribute("MeasurementError",
                          "Standard deviation of the error of each RSRP sample, in dB.",
                          DoubleValue(1),
                          MakeDoubleAccessor(&HandoverSettings::measurementErrorDb),
                          MakeDoubleChecker<double>(0, 20))
            .AddAttribute("PreparationTime",
                          "Time from a handover decision until the user leaves its cell or relay.",
                          TimeValue(MilliSeconds(50)),
                          MakeTimeAccessor(&HandoverSettings::preparationTime),
                          MakeTimeChecker(Time(), Seconds(100)))
            .AddAttribute("InterruptionTime",
                          "Time for which a user is disconnected during a handover.",
                          TimeValue(MilliSeconds(40)),
                          MakeTimeAccessor(&HandoverSettings::interruptionTime),
                          MakeTimeChecker(Time(), Seconds(100)))
            .AddAttribute("OutOfSyncSinr",
                          "Qout in dB: a user is out of sync once the mean SINR of the serving "
                          "cell's broadcast beam over 200 ms is below it, until the mean over 100 "
                          "ms is 2 dB above it.",
                          DoubleValue(-8),
                          MakeDoubleAccessor(&HandoverSettings::outOfSyncDb),
                          MakeDoubleChecker<double>(-100, 100))
            .AddAttribute("FailureTime",
                          "T310: the out-of-sync duration after which a radio link failure is "
                          "declared, if another cell is stronger.",
                          TimeValue(MilliSeconds(1000)),
                          MakeTimeAccessor(&HandoverSettings::failureTime),
                          MakeTimeChecker(Time(), Seconds(100)))
            .AddAttribute("RecoveryTime",
                          "Time for which a user is disconnected after a radio link failure.",
                          TimeValue(MilliSeconds(200)),
                          MakeTimeAccessor(&HandoverSettings::recoveryTime),
                          MakeTimeChecker(Time(), Seconds(100)))
            .AddAttribute(
                "PingPongTime",
                "Time within which a handover back to the previous cell counts as a ping-pong.",
                TimeValue(MilliSeconds(1000)),
                MakeTimeAccessor(&HandoverSettings::pingPongTime),
                MakeTimeChecker(Time(), Seconds(100)))
            .AddAttribute("RelayHysteresis",
                          "SINR bias in favour of a user's current path, direct or relayed, in "
                          "path selection, in dB.",
                          DoubleValue(2),
                          MakeDoubleAccessor(&HandoverSettings::relayHysteresisDb),
                          MakeDoubleChecker<double>(0, 30));
    return tid;
}

} // namespace ns3::fddmimo
