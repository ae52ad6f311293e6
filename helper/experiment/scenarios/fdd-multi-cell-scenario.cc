// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-multi-cell-scenario.h"

#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/simulator.h"

#include <complex>

namespace ns3::fddmimo
{

std::vector<NetDeviceContainer>
MultiCellScenario::Install() const
{
    RequireInRange("the number of cells", layout.cells, 1, MOST_ADDRESSED_CELLS);
    RequireInRange("the number of users per cell", usersPerCell, 1, MAX_USERS);
    RequireInRange("the speed of in-car users", carSpeedKmh.value_or(0), 0, 2000, " km/h");
    RequireInRange("the number of relays per cell", relaysPerCell, 0, 64);

    const std::optional<uint32_t> fileUserCount = CountFileUsers();
    const uint32_t userCount = fileUserCount.value_or(layout.cells * usersPerCell);

    // Every cell and relay has a link to every user and relay.
    RequireInRange(relaysPerCell > 0 ? "the number of links, (cells + relays) x (users + relays),"
                                     : "the number of links, cells x users,",
                   1.0 * layout.cells * (1 + relaysPerCell) *
                       (userCount + layout.cells * relaysPerCell),
                   1,
                   2e5);
    const std::vector<Sector> sectors = layout.CreateSectors();
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(1);
    NodeContainer users;
    for (uint32_t user = 0; user < userCount; ++user)
    {
        const uint32_t cellIndex =
            fileUserCount ? random->GetInteger(0, layout.cells - 1) : user / usersPerCell;
        users.Add(layout.CreateUser(cellIndex, *random));
    }
    AssignRandomVelocities(users);

    for (uint32_t user = 0; followsWaypoints && user < users.GetN(); ++user)
    {
        MoveToNextWaypoint(users.Get(user), random);
    }
    CellHelper helper = cell;
    for (uint32_t relay = 0; relay < layout.cells * relaysPerCell; ++relay)
    {
        const double bearing = sectors[relay / relaysPerCell].bearingDeg +
                               120 * ((relay % relaysPerCell + 0.5) / relaysPerCell - 0.5);
        const Vector site = layout.GetSitePosition(relay / relaysPerCell);
        const std::complex relayOffset = std::polar(0.4 * layout.siteDistance, Radians(bearing));
        const Ptr<Node> node =
            CreateStationaryNode({site.x + relayOffset.real(), site.y + relayOffset.imag(), 10});
        helper.AddRelay(node);
        helper.SetRelayBearing(node, bearing);
    }
    if (handsOver)
    {
        return {InstallNetwork(helper, sectors, users, layout.GetWrapAround())};
    }
    return InstallOnSharedMedium(helper, sectors, users, layout.GetWrapAround());
}

bool
MultiCellScenario::SupportsFtpModel1() const
{
    return true;
}

void
MultiCellScenario::MoveToNextWaypoint(Ptr<Node> user, Ptr<UniformRandomVariable> random) const
{
    const auto mobility = user->GetObject<ConstantVelocityMobilityModel>();
    const Vector displacement =
        layout.DrawPosition(random->GetInteger(0, layout.cells - 1), *random) -
        mobility->GetPosition();
    const double travelSeconds =
        std::hypot(displacement.x, displacement.y) / (GetSpeedKmh(*user) * KMH);
    mobility->SetVelocity({displacement.x / travelSeconds, displacement.y / travelSeconds, 0});
    if (travelSeconds < (warmUp + duration).GetSeconds())
    {
        Simulator::Schedule(Seconds(travelSeconds),
                            &MultiCellScenario::MoveToNextWaypoint,
                            this,
                            user,
                            random);
    }
}

double
MultiCellScenario::GetSpeedKmh(const Node& node) const
{
    const bool isInCar = node.GetObject<ThreeGppUser>()->location == ThreeGppUser::IN_CAR;
    return isInCar ? carSpeedKmh.value_or(speedKmh) : speedKmh;
}

} // namespace ns3::fddmimo
