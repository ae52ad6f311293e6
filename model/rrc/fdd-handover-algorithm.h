// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HANDOVER_ALGORITHM_H
#define FDD_HANDOVER_ALGORITHM_H

#include "ns3/nstime.h"
#include "ns3/object.h"

#include <optional>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// The cell measurements of a user or a relay.
struct CellMeasurement
{
    Time time;            ///< Time of the latest sample
    uint32_t servingCell; ///< Index of the serving cell, in sector order
    /// Filtered wideband power of each cell's first antenna, in dBm
    std::span<const double> rsrpDbm;
};

/// Extension point: the handover decision. Each user and each relay has a separate instance.
class HandoverAlgorithm : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * Called after each measurement, except during a handover or while the user is connected
     * through a relay.
     * @return The target cell, or no value to stay in the serving cell.
     */
    virtual std::optional<uint32_t> Decide(const CellMeasurement& measurement) = 0;

    /**
     * Discard the state from earlier measurements, for example after a cell change. The default
     * implementation does nothing.
     */
    virtual void Restart();
};

/**
 * NR's event A3: hand over to the strongest neighbour whose RSRP has exceeded that of the serving
 * cell by Hysteresis for TimeToTrigger.
 */
class A3Handover : public HandoverAlgorithm
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::optional<uint32_t> Decide(const CellMeasurement& measurement) override;
    void Restart() override;

  private:
    double m_hysteresisDb{0}; ///< Attribute Hysteresis
    Time m_timeToTrigger;     ///< Attribute TimeToTrigger
    /// For each cell, the time since which the A3 condition has held
    std::vector<std::optional<Time>> m_eventStartTimes;
};

/// A baseline that never hands over, so that a user changes cell only after its link has failed.
class NoHandover : public HandoverAlgorithm
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::optional<uint32_t> Decide(const CellMeasurement& measurement) override;
};

} // namespace ns3::fddmimo

#endif // FDD_HANDOVER_ALGORITHM_H
