// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MOTION_SNAPSHOT_H
#define FDD_MOTION_SNAPSHOT_H

#include "ns3/mobility-model.h"

#include <array>
#include <unordered_map>

namespace ns3::fddmimo
{

/**
 * The positions and velocities of a medium's radios, for the duration of its parallel phases.
 *
 * ns-3's mobility models update their state when they are queried, so worker threads read this
 * copy instead, through ReadPosition() and ReadVelocity(). Only the simulator thread may create or
 * destroy a snapshot, and at most one exists at a time.
 */
class MotionSnapshot
{
  public:
    MotionSnapshot();
    MotionSnapshot(const MotionSnapshot&) = delete;
    MotionSnapshot& operator=(const MotionSnapshot&) = delete;
    ~MotionSnapshot();

    /// Store the current position and velocity of `mobility`.
    void AddModel(const MobilityModel& mobility);

  private:
    friend Vector ReadPosition(const MobilityModel& mobility);
    friend Vector ReadVelocity(const MobilityModel& mobility);

    /// @return The position and velocity of `mobility` in the current snapshot, or null.
    static const std::array<Vector, 2>* FindMotion(const MobilityModel& mobility);

    /// Position and velocity of each model
    std::unordered_map<const MobilityModel*, std::array<Vector, 2>> m_motions;
};

/// @return The position of a radio or of its wrap-around image. Any thread may call this function.
Vector ReadPosition(const MobilityModel& mobility);

/// @return The velocity of a radio or of its wrap-around image. Any thread may call this function.
Vector ReadVelocity(const MobilityModel& mobility);

} // namespace ns3::fddmimo

#endif // FDD_MOTION_SNAPSHOT_H
