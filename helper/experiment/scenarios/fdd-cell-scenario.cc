// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-scenario.h"

#include "ns3/double.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/mobility-helper.h"
#include "ns3/pointer.h"
#include "ns3/string.h"

namespace ns3::fddmimo
{

namespace
{

constexpr double USER_HEIGHT = 1.5;
constexpr double GROUP_DISTANCE = 200;

NodeContainer
DropUsers(uint32_t userCount, double speed)
{
    RequireInRange("the number of users (drop)", userCount, 1, MAX_USERS);
    const auto positionAllocator = CreateObjectWithAttributes<RandomRectanglePositionAllocator>(
        "X",
        StringValue("ns3::UniformRandomVariable[Min=50|Max=350]"),
        "Y",
        StringValue("ns3::UniformRandomVariable[Min=-200|Max=200]"),
        "Z",
        DoubleValue(USER_HEIGHT));
    const int64_t stream = positionAllocator->AssignStreams(0);
    MobilityHelper mobility;
    mobility.SetPositionAllocator(positionAllocator);
    if (speed > 0)
    {
        mobility.SetMobilityModel(
            "ns3::RandomWaypointMobilityModel",
            "Speed",
            PointerValue(
                CreateObjectWithAttributes<ConstantRandomVariable>("Constant", DoubleValue(speed))),
            "Pause",
            StringValue("ns3::ConstantRandomVariable[Constant=0]"),
            "PositionAllocator",
            PointerValue(positionAllocator));
    }
    NodeContainer users(userCount);
    mobility.Install(users);
    mobility.AssignStreams(users, stream);
    return users;
}

/// @return `groups` with `userCount` users, each in a group drawn in proportion to the groups'
/// sizes.
std::vector<PinnedGroup>
DrawGroupSizes(std::vector<PinnedGroup> groups, uint32_t userCount)
{
    std::vector<size_t> groupIndices;
    for (size_t index = 0; index < groups.size(); ++index)
    {
        groupIndices.resize(groupIndices.size() + std::exchange(groups[index].userCount, 0), index);
    }
    const auto random = CreateObject<UniformRandomVariable>();
    random->SetStream(1);
    for (uint32_t user = 0; !groupIndices.empty() && user < userCount; ++user)
    {
        ++groups[groupIndices[random->GetInteger(0, groupIndices.size() - 1)]].userCount;
    }
    return groups;
}

} // namespace

bool
CellScenario::SupportsFtpModel1() const
{
    return replayedStations == 0;
}

std::vector<NetDeviceContainer>
CellScenario::InstallFromChannelFile(const CellHelper& helper) const
{
    std::vector<Sector> sectors(replayedStations);
    for (Sector& sector : sectors)
    {
        sector.node = CreateStationaryNode({});
    }
    NodeContainer users;
    for (uint32_t user = 0; user < droppedUsers; ++user)
    {
        users.Add(CreateStationaryNode({}));
    }
    if (sectors.size() == 1)
    {
        return {helper.Install(sectors[0].node, users)};
    }
    if (isHandoverEnabled)
    {
        return {InstallNetwork(helper, sectors, users, {})};
    }
    return InstallOnSharedMedium(helper, sectors, users, {});
}

std::vector<NetDeviceContainer>
CellScenario::Install() const
{
    CellHelper helper = cell;
    if (snrDb)
    {
        helper.PinSnr(*snrDb);
    }
    if (replayedStations > 0)
    {
        return InstallFromChannelFile(helper);
    }
    const Ptr<Node> baseStation = CreateStationaryNode({0, 0, baseStationHeight});
    const std::optional<uint32_t> fileUserCount = CountFileUsers();
    if (droppedUsers > 0)
    {
        return {helper.Install(baseStation,
                               DropUsers(fileUserCount.value_or(droppedUsers), speedKmh * KMH))};
    }
    const auto pinnedGroups = fileUserCount ? DrawGroupSizes(groups, *fileUserCount) : groups;
    helper.PinGroups(pinnedGroups);
    std::vector<Vector> positions;
    for (const PinnedGroup& group : pinnedGroups)
    {
        const double centreAngle = Radians(group.centreDeg);
        positions.resize(positions.size() + group.userCount,
                         {GROUP_DISTANCE * std::cos(centreAngle),
                          GROUP_DISTANCE * std::sin(centreAngle),
                          USER_HEIGHT});
    }
    return {helper.Install(baseStation, CreateMovingNodes(positions))};
}

} // namespace ns3::fddmimo
