// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-cell-scenario.h"

#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <complex>

namespace ns3::fddmimo
{

std::vector<NetDeviceContainer>
RelayCellScenario::Install() const
{
    RequireInRange("the number of users", 1.0 * nearUsers + farUsers, 1, MAX_USERS);
    RequireInRange("the number of far users", farUsers, 0, 64);
    RequireInRange("the far users' distance", farDistance, 200, 1e5, " m");
    RequireInRange("the number of users per relay", usersPerRelay, 1, 64);
    const auto computeAzimuth = [](uint32_t index, uint32_t count) {
        return 120 * ((index + 0.5) / count - 0.5);
    };
    const auto computePosition =
        [](double azimuth, std::complex<double> localPosition, double height) {
            const std::complex point = localPosition * std::polar(1.0, Radians(azimuth));
            return Vector(point.real(), point.imag(), height);
        };
    const uint32_t relayCount = (farUsers + usersPerRelay - 1) / usersPerRelay;
    std::vector<Vector> positions;
    positions.reserve(nearUsers + farUsers);
    for (uint32_t k = 0; k < nearUsers; ++k)
    {
        positions.push_back(
            computePosition(computeAzimuth(k, nearUsers), 400 + 600.0 * k / nearUsers, 1.5));
    }
    for (uint32_t k = 0; k < farUsers; ++k)
    {
        const double lateralOffset =
            (onVehicles ? 2 : 20) * (k % usersPerRelay - (usersPerRelay - 1) / 2.0);
        positions.push_back(computePosition(computeAzimuth(k / usersPerRelay, relayCount),
                                            {farDistance, lateralOffset},
                                            1.5));
    }
    const Ptr<Node> baseStation = CreateStationaryNode({0, 0, 30});
    const NodeContainer users = CreateMovingNodes(positions);
    const auto getMobility = [](Ptr<Node> node) {
        return node->GetObject<ConstantVelocityMobilityModel>();
    };
    CellHelper helper = cell;
    helper.UseHataPathLoss();
    Ptr<Node> relay;
    for (uint32_t k = 0; k < farUsers; ++k)
    {
        const Ptr<Node> user = users.Get(nearUsers + k);
        if (k % usersPerRelay == 0)
        {
            const double azimuth = computeAzimuth(k / usersPerRelay, relayCount);
            relay =
                CreateStationaryNode(onVehicles ? computePosition(azimuth, farDistance - 10, 4)
                                                : computePosition(azimuth, farDistance - 100, 10));
            getMobility(relay)->SetVelocity(onVehicles ? getMobility(user)->GetVelocity()
                                                       : Vector());
            if (usesRelays)
            {
                helper.SetRelayBearing(relay, azimuth);
            }
            if (usesRelays && choosesRelays)
            {
                helper.AddRelay(relay);
            }
        }
        if (onVehicles)
        {
            getMobility(user)->SetVelocity(getMobility(relay)->GetVelocity());
        }
        if (usesRelays && !choosesRelays)
        {
            helper.AddRelay(relay, user);
        }
    }
    return {helper.Install(baseStation, users)};
}

} // namespace ns3::fddmimo
