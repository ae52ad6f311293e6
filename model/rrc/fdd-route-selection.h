// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ROUTE_SELECTION_H
#define FDD_ROUTE_SELECTION_H

#include "ns3/fdd-amplify.h"
#include "ns3/fdd-cell-load.h"

namespace ns3::fddmimo
{

/// @return The expected bits per symbol of a direct user with a linear `sinr`, in a cell at `load`.
double EstimateDirectRate(double sinr, const CellLoad& load);

/**
 * Estimate a user's rate through a relay, which forwards in half of the slots, or in all slots if
 * it is a repeater.
 *
 * @param mode Forwarding mode of the relay.
 * @param firstHopSinr Linear SINR from the base station to the relay.
 * @param secondHopSinr Linear SINR from the relay to the user.
 * @param load Load of the relay's cell.
 * @param otherUserCount Number of other users that share the relay's slots.
 * @return The expected bits per symbol.
 */
double EstimateRelayedRate(RelayMode mode,
                           double firstHopSinr,
                           double secondHopSinr,
                           const CellLoad& load,
                           uint32_t otherUserCount);

} // namespace ns3::fddmimo

#endif // FDD_ROUTE_SELECTION_H
