// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-drive-scenario.h"

#include "ns3/fdd-units.h"
#include "ns3/waypoint-mobility-model.h"

namespace ns3::fddmimo
{

std::vector<NetDeviceContainer>
DriveScenario::Install() const
{
    const Time endTime = warmUp + duration;
    const std::vector<Waypoint> straightPath{
        {Time(), {600, 0, 1.5}},
        {endTime, {600 + speedKmh * KMH * endTime.GetSeconds(), 0, 1.5}}};
    const auto mobility = CreateObject<WaypointMobilityModel>();
    for (const Waypoint& waypoint : waypoints.empty() ? straightPath : waypoints)
    {
        mobility->AddWaypoint(waypoint);
    }
    const Ptr<Node> sourceNode = CreateStationaryNode(source);
    const Ptr<Node> vehicle = CreateObject<Node>();
    vehicle->AggregateObject(mobility);

    RelayHelper helper = link;
    helper.UseHataPathLoss();
    return {helper.Install(sourceNode, CreateStationaryNode(relay), vehicle)};
}

} // namespace ns3::fddmimo
