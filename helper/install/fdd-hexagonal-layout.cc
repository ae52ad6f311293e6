// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-hexagonal-layout.h"

#include "ns3/constant-position-mobility-model.h"
#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <complex>

namespace ns3::fddmimo
{

namespace
{

constexpr uint32_t SECTORS_PER_SITE = 3;

double
GetBearingDeg(uint32_t cellIndex)
{
    return 30 + 120.0 * (cellIndex % SECTORS_PER_SITE);
}

/// @return The unit vector, as a complex number, to one of a site's six neighbours.
std::complex<double>
GetNeighbourDirection(uint32_t neighbourIndex)
{
    return std::polar(1.0, Radians(30 + 60.0 * neighbourIndex));
}

} // namespace

HexagonalLayout
HexagonalLayout::Of(const std::string& scenario, uint32_t cellCount)
{
    // TR 38.901, Tables 7.2-1 and 7.2-3
    return scenario == "UMi"   ? HexagonalLayout{cellCount, 200, 10, 10}
           : scenario == "RMa" ? HexagonalLayout{cellCount, 1732, 35, 35, 0.5, 0, false}
                               : HexagonalLayout{cellCount, 500, 25, 35};
}

std::optional<WrapAround>
HexagonalLayout::GetWrapAround() const
{
    for (uint32_t ringCount = 1;
         wrapsAround && SECTORS_PER_SITE * (3 * ringCount * (ringCount + 1) + 1) <= cells;
         ++ringCount)
    {
        if (SECTORS_PER_SITE * (3 * ringCount * (ringCount + 1) + 1) == cells)
        {
            const auto computeShift = [&](uint32_t side) {
                const std::complex shiftVector =
                    siteDistance * ((ringCount + 1.0) * GetNeighbourDirection(side) +
                                    1.0 * ringCount * GetNeighbourDirection(side + 1));
                return Vector(shiftVector.real(), shiftVector.imag(), 0);
            };
            return WrapAround{computeShift(0), computeShift(1)};
        }
    }
    return {};
}

Vector
HexagonalLayout::GetSitePosition(uint32_t cellIndex) const
{
    RequireInRange("the distance between sites", siteDistance, 10, 1e6, " m");
    // Ring r has 6 r sites, r on each side.
    uint32_t siteIndex = cellIndex / SECTORS_PER_SITE;
    uint32_t ring = 0;
    for (; siteIndex >= std::max(6 * ring, 1U); ++ring)
    {
        siteIndex -= std::max(6 * ring, 1U);
    }
    const uint32_t side = ring > 0 ? siteIndex / ring : 0;

    const std::complex site =
        siteDistance * (1.0 * ring * GetNeighbourDirection(side) +
                        1.0 * (siteIndex - side * ring) * GetNeighbourDirection(side + 2));
    return {site.real(), site.imag(), mastHeight};
}

std::vector<Sector>
HexagonalLayout::CreateSectors() const
{
    std::vector<Sector> sectors;
    Ptr<Node> node;
    for (uint32_t cellIndex = 0; cellIndex < cells; ++cellIndex)
    {
        if (cellIndex % SECTORS_PER_SITE == 0)
        {
            node = CreateObject<Node>();
            node->AggregateObject(CreateObject<ConstantPositionMobilityModel>());
            node->GetObject<MobilityModel>()->SetPosition(GetSitePosition(cellIndex));
        }
        sectors.push_back({node, GetBearingDeg(cellIndex)});
    }
    return sectors;
}

Vector
HexagonalLayout::DrawPosition(uint32_t cellIndex, UniformRandomVariable& random) const
{
    const Vector site = GetSitePosition(cellIndex);
    const double minDistance = leastDistance.value_or(0.07 * siteDistance);
    RequireInRange("the minimum distance from a site", minDistance, 0, 0.4 * siteDistance, " m");
    while (true)
    {
        const double distance = siteDistance * std::sqrt(random.GetValue() / 3);
        const double azimuthOffsetDeg = random.GetValue(-60, 60);
        // The hexagon's sides are normal to the neighbour directions, one of which is the sector's
        // broadside.
        if (distance >= minDistance &&
            distance * std::cos(Radians(std::remainder(azimuthOffsetDeg, 60))) <= siteDistance / 2)
        {
            const std::complex offset =
                std::polar(distance, Radians(GetBearingDeg(cellIndex) + azimuthOffsetDeg));
            return {site.x + offset.real(), site.y + offset.imag(), 1.5};
        }
    }
}

Ptr<Node>
HexagonalLayout::CreateUser(uint32_t cellIndex, UniformRandomVariable& random) const
{
    RequireInRange("the fraction of users indoors", indoorShare, 0, 1);
    RequireInRange("the fraction of outdoor users in cars", carShare, 0, 1);
    Vector position = DrawPosition(cellIndex, random);
    const bool isIndoor = random.GetValue() < indoorShare;
    const bool isInCar = random.GetValue() < carShare;
    const uint32_t floor = random.GetInteger(1, random.GetInteger(4, 8));
    position.z += isIndoor && hasFloors ? 3.0 * (floor - 1) : 0;

    const auto placement = CreateObject<ThreeGppUser>();
    placement->location = isIndoor  ? ThreeGppUser::INDOORS
                          : isInCar ? ThreeGppUser::IN_CAR
                                    : ThreeGppUser::OUTDOORS;
    placement->bearing = random.GetValue(0, 360);
    const auto mobility = CreateObject<ConstantVelocityMobilityModel>();
    mobility->SetPosition(position);
    const auto node = CreateObject<Node>();
    node->AggregateObject(mobility);
    node->AggregateObject(placement);
    return node;
}

NodeContainer
HexagonalLayout::CreateUsers(uint32_t usersPerCell, double speedKmh, int64_t stream) const
{
    RequireInRange("the number of users per cell", usersPerCell, 1, MAX_USERS);
    RequireInRange("the users' speed", speedKmh, 0, 1000, " km/h");
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(stream);
    NodeContainer users;
    for (uint32_t userIndex = 0; userIndex < cells * usersPerCell; ++userIndex)
    {
        const Ptr<Node> user = CreateUser(userIndex / usersPerCell, *random);
        const auto velocity = std::polar(speedKmh * KMH, random->GetValue(0, 2 * PI));
        user->GetObject<ConstantVelocityMobilityModel>()->SetVelocity(
            {velocity.real(), velocity.imag(), 0});
        users.Add(user);
    }
    return users;
}

} // namespace ns3::fddmimo
