// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-system-level-scenario.h"

#include "ns3/double.h"
#include "ns3/fdd-medium.h"

namespace ns3::fddmimo
{

SystemLevelScenario::SystemLevelScenario(const Environment& environment)
{
    environment.ConfigureCell(cell);
    layout = environment.layout;
    speedKmh = environment.indoorSpeedKmh;
    carSpeedKmh = environment.carSpeedKmh;
    duration = MilliSeconds(400);
}

SpectralEfficiency
SystemLevelScenario::GetEfficiency(const Metrics& metrics) const
{
    DoubleValue bandwidth;
    cell.CreateMedium()->GetAttribute("Bandwidth", bandwidth);
    const double bandwidthMhz = 1e-6 * bandwidth.Get();
    const bool isUplink = traffic.direction == TrafficDirection::UPLINK;
    const auto& [goodput, halfWidth] = isUplink ? metrics.uplinkMbps : metrics.goodputMbps;
    return {{goodput / bandwidthMhz / layout.cells, halfWidth / bandwidthMhz / layout.cells},
            (isUplink ? metrics.uplinkP5Mbps : metrics.goodputP5Mbps) / bandwidthMhz};
}

} // namespace ns3::fddmimo
