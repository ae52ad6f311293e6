// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-hexagonal-layout.h"
#include "ns3/mobility-model.h"

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-layout");

Ptr<MobilityModel>
GetMobility(const NodeContainer& users, uint32_t userIndex)
{
    return users.Get(userIndex)->GetObject<MobilityModel>();
}

FDD_TEST(UsersAreOrderedByCellAndStartInTheirSector)
{
    constexpr uint32_t USERS_PER_CELL = 10;
    const HexagonalLayout layout{.cells = 20, .siteDistance = 200, .leastDistance = 30};
    const NodeContainer users = layout.CreateUsers(USERS_PER_CELL, 3);
    ExpectEqual(users.GetN(), 200, "user count");
    for (uint32_t user = 0; user < users.GetN(); ++user)
    {
        const uint32_t cell = user / USERS_PER_CELL;
        const auto computeOffset = [&](uint32_t cellIndex) {
            const Vector offset =
                GetMobility(users, user)->GetPosition() - layout.GetSitePosition(cellIndex);
            return std::complex(offset.x, offset.y);
        };
        const std::complex offset = computeOffset(cell);
        ExpectWithin(std::abs(offset), 30, 200 / std::numbers::sqrt3, "distance from the site");
        const double azimuthDeg = std::arg(offset) * 180 / std::numbers::pi;
        ExpectNear(std::remainder(azimuthDeg - 30 - 120.0 * cell, 360),
                   0,
                   60,
                   "azimuth from the sector's broadside, in degrees");
        for (uint32_t otherCell = 0; otherCell < layout.cells; otherCell += 3)
        {
            ExpectTrue(std::abs(computeOffset(otherCell)) > std::abs(offset) - 1e-9,
                       "no other site is nearer");
        }
    }
}

FDD_TEST(UsersMoveHorizontallyAtConfiguredSpeedInUniformDirections)
{
    const NodeContainer users = HexagonalLayout().CreateUsers(200, 36);
    const double userCount = users.GetN();
    std::map<std::pair<bool, bool>, int> userCountsByQuadrant;
    for (uint32_t user = 0; user < users.GetN(); ++user)
    {
        const Vector velocity = GetMobility(users, user)->GetVelocity();
        ExpectNear(std::hypot(velocity.x, velocity.y), 10, 1e-12, "horizontal speed in m/s");
        ExpectEqual(velocity.z, 0, "vertical speed");
        ++userCountsByQuadrant[{velocity.x > 0, velocity.y > 0}];
    }
    ExpectEqual(userCountsByQuadrant.size(), 4, "number of quadrants");
    for (const auto& [quadrant, count] : userCountsByQuadrant)
    {
        ExpectNear(count,
                   userCount / 4,
                   TOLERANCE_SIGMAS * std::sqrt(userCount * 0.25 * 0.75),
                   "number of users whose direction is in one quadrant");
    }
    ExpectEqual(GetMobility(HexagonalLayout().CreateUsers(1, 0), 0)->GetVelocity().GetLength(),
                0,
                "speed of a stationary user");
}

FDD_TEST(StreamDeterminesUsers)
{
    const HexagonalLayout layout;
    const NodeContainer users = layout.CreateUsers(5, 30, 7);
    const NodeContainer otherStreamUsers = layout.CreateUsers(5, 30, 8);
    const NodeContainer sameStreamUsers = layout.CreateUsers(5, 30, 7);
    for (uint32_t user = 0; user < users.GetN(); ++user)
    {
        for (const NodeContainer* otherUsers : {&sameStreamUsers, &otherStreamUsers})
        {
            const bool isSameStream = otherUsers == &sameStreamUsers;
            const Ptr<MobilityModel> mobility = GetMobility(users, user);
            const Ptr<MobilityModel> otherMobility = GetMobility(*otherUsers, user);
            ExpectEqual(mobility->GetPosition() == otherMobility->GetPosition(),
                        isSameStream,
                        "whether the positions are equal");
            ExpectEqual(mobility->GetVelocity() == otherMobility->GetVelocity(),
                        isSameStream,
                        "whether the velocities are equal");
            ExpectEqual(mobility->GetObject<ThreeGppUser>()->bearing ==
                            otherMobility->GetObject<ThreeGppUser>()->bearing,
                        isSameStream,
                        "whether the bearings are equal");
        }
    }
}

FDD_TEST(CreateUsersRejectsInvalidArguments)
{
    const HexagonalLayout layout;
    ExpectThrow("users per cell is 0", [&] { layout.CreateUsers(0, 3); });
    ExpectThrow("users per cell is 4097", [&] { layout.CreateUsers(MAX_USERS + 1, 3); });
    for (const double speedKmh : {-1.0, 1001.0, std::numeric_limits<double>::quiet_NaN()})
    {
        ExpectThrow(Concatenate("speed is ", speedKmh, " km/h"),
                    [&] { layout.CreateUsers(1, speedKmh); });
    }
    ExpectThrow("distance between sites is 0 m",
                [] { HexagonalLayout{.siteDistance = 0}.CreateUsers(1, 3); });
    ExpectThrow("minimum distance from a site is 300 m",
                [] { HexagonalLayout{.leastDistance = 300}.CreateUsers(1, 3); });
    ExpectThrow("users indoors is 1.5",
                [] { HexagonalLayout{.indoorShare = 1.5}.CreateUsers(1, 3); });
}

} // namespace

} // namespace ns3::fddmimo::test
