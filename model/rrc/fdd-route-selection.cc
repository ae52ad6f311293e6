// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-route-selection.h"

#include "ns3/fdd-forwarding.h"
#include "ns3/fdd-mcs.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// @return The fraction of the slots that a fair scheduler allocates to each user with data.
double
GetSlotFraction(const CellLoad& load)
{
    return std::min(load.GetLayersPerUsedBlock() / std::max(load.activeUserCount, 1.0), 1.0);
}

} // namespace

double
EstimateDirectRate(double sinr, const CellLoad& load)
{
    return GetSlotFraction(load) * GetCodedEfficiency(sinr);
}

double
EstimateRelayedRate(RelayMode mode,
                    double firstHopSinr,
                    double secondHopSinr,
                    const CellLoad& load,
                    uint32_t otherUserCount)
{
    const double sinr = ComputeTwoHopSinr({mode}, firstHopSinr, secondHopSinr);
    const double forwardingFraction = mode == RelayMode::REPEAT ? 1 : 0.5;
    return std::min(GetSlotFraction(load),
                    forwardingFraction / (1 + load.usedFraction * otherUserCount)) *
           GetCodedEfficiency(sinr);
}

} // namespace ns3::fddmimo
