// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HANDOVER_SETTINGS_H
#define FDD_HANDOVER_SETTINGS_H

#include "ns3/nstime.h"
#include "ns3/object.h"

namespace ns3::fddmimo
{

/**
 * Settings of cell and relay measurements, and of handover timing. Every attribute may be changed
 * during a simulation.
 */
class HandoverSettings : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Time measurementPeriod;       ///< Attribute MeasurementPeriod
    double filterCoefficient{0};  ///< Attribute FilterCoefficient
    double measurementErrorDb{0}; ///< Attribute MeasurementError
    Time preparationTime;         ///< Attribute PreparationTime
    Time interruptionTime;        ///< Attribute InterruptionTime
    double outOfSyncDb{0};        ///< Attribute OutOfSyncSinr
    Time failureTime;             ///< Attribute FailureTime
    Time recoveryTime;            ///< Attribute RecoveryTime
    Time pingPongTime;            ///< Attribute PingPongTime
    double relayHysteresisDb{0};  ///< Attribute RelayHysteresis
};

} // namespace ns3::fddmimo

#endif // FDD_HANDOVER_SETTINGS_H
