// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-handover-scenario.h"

#include "ns3/boolean.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"
#include "ns3/waypoint-mobility-model.h"

#include <complex>
#include <set>

namespace ns3::fddmimo
{

namespace
{

using PlanePoint = std::complex<double>;

/// The two hexagonal grid coordinates of a site, followed by a sector index.
using GridSector = std::array<int64_t, 3>;

/**
 * @return The site position of `sector`, in units of the inter-site distance. Neighbouring sites
 *     are at 30, 90, ... degrees.
 */
PlanePoint
GetSitePosition(const GridSector& sector)
{
    return static_cast<double>(sector[0]) * std::polar(1.0, PI / 6) +
           PlanePoint(0, static_cast<double>(sector[1]));
}

/// @return The sector that contains `point`, which is in units of the inter-site distance.
GridSector
FindSector(PlanePoint point)
{
    const double obliqueCoordinate = point.real() / std::cos(PI / 6);
    const auto a = static_cast<int64_t>(std::floor(obliqueCoordinate));
    const auto b = static_cast<int64_t>(std::floor(point.imag() - obliqueCoordinate / 2));
    GridSector nearestSector = std::ranges::min(
        std::array<GridSector, 4>{{{a, b, 0}, {a + 1, b, 0}, {a, b + 1, 0}, {a + 1, b + 1, 0}}},
        {},
        [&](const GridSector& site) { return std::norm(point - GetSitePosition(site)); });
    nearestSector[2] =
        (std::lround((ToDegrees(std::arg(point - GetSitePosition(nearestSector))) - 30) / 120) +
         3) %
        3;
    return nearestSector;
}

/// @return The position at `time`, linearly interpolated between `waypoints`.
Vector
InterpolatePosition(const std::vector<Waypoint>& waypoints, Time time)
{
    const auto nextIt = std::ranges::upper_bound(waypoints, time, {}, &Waypoint::time);
    if (nextIt == waypoints.begin() || nextIt == waypoints.end())
    {
        return (nextIt == waypoints.end() ? waypoints.back() : waypoints.front()).position;
    }
    const double fraction =
        (time - nextIt[-1].time).GetSeconds() / (nextIt->time - nextIt[-1].time).GetSeconds();
    const Vector displacement = nextIt->position - nextIt[-1].position;
    return nextIt[-1].position +
           Vector(fraction * displacement.x, fraction * displacement.y, fraction * displacement.z);
}

/// @return The waypoints of `vehicle` from the later of `startTime` and its entry, until its exit.
std::vector<Waypoint>
TrimTrajectory(const Ns2Vehicle& vehicle, Time startTime)
{
    // A trace record that sets the position takes effect after 1 ns.
    const Time beginTime = Max(startTime, vehicle.enters);
    const Time endTime = vehicle.leaves.value_or(vehicle.waypoints.back().time);
    std::vector<Waypoint> waypoints{
        {beginTime, InterpolatePosition(vehicle.waypoints, beginTime + NanoSeconds(1))}};
    for (const Waypoint& waypoint : vehicle.waypoints)
    {
        if (waypoint.time > beginTime && waypoint.time < endTime)
        {
            waypoints.push_back(waypoint);
        }
    }
    if (endTime > beginTime)
    {
        waypoints.emplace_back(endTime, InterpolatePosition(vehicle.waypoints, endTime));
    }
    return waypoints;
}

} // namespace

Time
HandoverScenario::LayRoad(uint32_t cellCount,
                          double siteDistance,
                          double baseStationHeight,
                          uint32_t vehicleCount)
{
    RequireInRange("the number of cells", cellCount, 1, MOST_ADDRESSED_CELLS);
    RequireInRange("the distance between sites", siteDistance, 10, 1e6, " m");
    RequireInRange("the number of vehicles", vehicleCount, 1, MAX_USERS);
    masts.clear();
    for (uint32_t cellIndex = 0; cellIndex < cellCount; ++cellIndex)
    {
        masts.push_back({{cellIndex * siteDistance, -siteDistance / 5, baseStationHeight}, 90});
    }
    constexpr double MAX_DURATION_SECONDS = 1e6;
    vehicles.clear();
    for (uint32_t vehicle = 0; vehicle < vehicleCount; ++vehicle)
    {
        const double x = -siteDistance / 2 * (vehicle + 0.5) / vehicleCount;
        vehicles.push_back(
            {vehicle,
             {{Time(), {x, 0, 1.5}},
              {Seconds(MAX_DURATION_SECONDS), {x + speedKmh * KMH * MAX_DURATION_SECONDS, 0, 1.5}}},
             Time(),
             {}});
    }
    start = Time();
    return Seconds(
        std::min((cellCount - 0.5) * siteDistance / (speedKmh * KMH), MAX_DURATION_SECONDS));
}

void
HandoverScenario::CoverVehicles(double siteDistance, double baseStationHeight)
{
    RequireInRange("the distance between sites", siteDistance, 10, 1e6, " m");
    Require(!vehicles.empty(),
            "HandoverScenario::vehicles is empty, but CoverVehicles() needs at least one vehicle");

    // The first site is offset from the first vehicle, so that it is not on the road.
    const Vector firstPosition = TrimTrajectory(vehicles[0], start)[0].position;
    const PlanePoint origin =
        PlanePoint(firstPosition.x, firstPosition.y) - siteDistance * PlanePoint(0.1, 0.15);
    std::set<GridSector> sectors;
    for (const Ns2Vehicle& vehicle : vehicles)
    {
        const std::vector<Waypoint> waypoints = TrimTrajectory(vehicle, start);
        for (size_t segment = 0;
             segment < waypoints.size() && sectors.size() <= MOST_ADDRESSED_CELLS;
             ++segment)
        {
            const Vector& segmentStart = waypoints[segment].position;
            const Vector displacement =
                waypoints[std::min(segment + 1, waypoints.size() - 1)].position - segmentStart;
            const auto sampleCount =
                static_cast<uint32_t>(std::min(20 * displacement.GetLength() / siteDistance, 1e5)) +
                1;
            for (uint32_t sample = 0; sample < sampleCount; ++sample)
            {
                sectors.insert(FindSector(
                    (PlanePoint(segmentStart.x, segmentStart.y) +
                     1.0 * sample / sampleCount * PlanePoint(displacement.x, displacement.y) -
                     origin) /
                    siteDistance));
            }
        }
    }
    masts.clear();
    for (const GridSector& sector : sectors)
    {
        const PlanePoint site = origin + siteDistance * GetSitePosition(sector);
        masts.push_back({{site.real(), site.imag(), baseStationHeight},
                         30 + 120 * static_cast<double>(sector[2])});
    }
}

std::pair<Time, Time>
HandoverScenario::GetLifetime(const Ns2Vehicle& vehicle) const
{
    const Time afterRunEnd = warmUp + duration + Seconds(1);
    if (vehicle.leaves && *vehicle.leaves <= start)
    {
        return {afterRunEnd, afterRunEnd + Seconds(1)};
    }
    return {vehicle.enters > start ? vehicle.enters - start + warmUp : Time(),
            vehicle.leaves ? *vehicle.leaves - start + warmUp
                           : Max(afterRunEnd, vehicle.enters - start + afterRunEnd)};
}

Traffic
HandoverScenario::GetTraffic() const
{
    Traffic vehicleTraffic = traffic;
    for (const Ns2Vehicle& vehicle : vehicles)
    {
        const auto [entryTime, exitTime] =
            vehicleTraffic.activeIntervals.emplace_back(GetLifetime(vehicle));
        Require(vehicleTraffic.transport != Transport::FTP ||
                    (entryTime.IsZero() && exitTime >= warmUp + duration),
                "FTP files arrive during the entire run, but vehicle ",
                vehicle.nodeId,
                " enters late or exits early; use udp or tcp traffic");
    }
    return vehicleTraffic;
}

std::vector<NetDeviceContainer>
HandoverScenario::Install() const
{
    Require(masts.size() <= MOST_ADDRESSED_CELLS,
            "the number of cells exceeds the limit of ",
            MOST_ADDRESSED_CELLS,
            "; increase the inter-site distance");
    RequireInRange("the number of vehicles", static_cast<double>(vehicles.size()), 1, MAX_USERS);
    RequireInRange("cells x vehicles", static_cast<double>(masts.size() * vehicles.size()), 1, 2e5);
    std::vector<Sector> sectors;
    for (size_t k = 0; k < masts.size(); ++k)
    {
        const bool isCoSited = k > 0 && masts[k].position == masts[k - 1].position;
        sectors.push_back(
            {isCoSited ? sectors.back().node : CreateStationaryNode(masts[k].position),
             masts[k].bearingDeg});
    }
    const NodeContainer users(vehicles.size());
    for (uint32_t user = 0; user < users.GetN(); ++user)
    {
        const auto mobility =
            CreateObjectWithAttributes<WaypointMobilityModel>("LazyNotify", BooleanValue(true));
        for (const Waypoint& waypoint : TrimTrajectory(vehicles[user], start))
        {
            mobility->AddWaypoint({waypoint.time - start + warmUp, waypoint.position});
        }
        users.Get(user)->AggregateObject(mobility);
    }
    const NetDeviceContainer devices = InstallNetwork(cell, sectors, users, {});
    for (uint32_t user = 0; user < users.GetN(); ++user)
    {
        const auto [entryTime, exitTime] = GetLifetime(vehicles[user]);
        const auto setAttached = [device = devices.Get(user + 1)](bool isAttached) {
            device->SetAttribute("Attached", BooleanValue(isAttached));
        };
        if (!entryTime.IsZero())
        {
            setAttached(false);
            Simulator::Schedule(entryTime, [setAttached] { setAttached(true); });
        }
        Simulator::Schedule(exitTime, [setAttached] { setAttached(false); });
    }
    return {devices};
}

} // namespace ns3::fddmimo
