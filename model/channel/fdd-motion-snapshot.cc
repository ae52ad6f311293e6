// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-motion-snapshot.h"

namespace ns3::fddmimo
{

namespace
{

const MotionSnapshot* g_currentSnapshot = nullptr;

} // namespace

MotionSnapshot::MotionSnapshot()
{
    g_currentSnapshot = this;
}

MotionSnapshot::~MotionSnapshot()
{
    g_currentSnapshot = nullptr;
}

void
MotionSnapshot::AddModel(const MobilityModel& mobility)
{
    m_motions.insert({&mobility, {mobility.GetPosition(), mobility.GetVelocity()}});
}

const std::array<Vector, 2>*
MotionSnapshot::FindMotion(const MobilityModel& mobility)
{
    if (!g_currentSnapshot)
    {
        return nullptr;
    }
    const auto motionIt = g_currentSnapshot->m_motions.find(&mobility);
    return motionIt == g_currentSnapshot->m_motions.end() ? nullptr : &motionIt->second;
}

Vector
ReadPosition(const MobilityModel& mobility)
{
    const auto* motion = MotionSnapshot::FindMotion(mobility);
    return motion ? motion->front() : mobility.GetPosition();
}

Vector
ReadVelocity(const MobilityModel& mobility)
{
    const auto* motion = MotionSnapshot::FindMotion(mobility);
    return motion ? motion->back() : mobility.GetVelocity();
}

} // namespace ns3::fddmimo
