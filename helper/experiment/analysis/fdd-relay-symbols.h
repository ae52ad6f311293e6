// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_SYMBOLS_H
#define FDD_RELAY_SYMBOLS_H

#include "fdd-relay-ser.h"

#include "ns3/fdd-lanes.h"

namespace ns3::fddmimo
{

/// The linear SNRs of LANES draws, after each receiver's combining.
struct PathSnrs
{
    Lanes firstHop{Lanes::Zero()}; ///< SNR from source to relay
    /// SNR from relay to destination, at the relay's transmit power
    Lanes secondHop{Lanes::Zero()};
    Lanes direct{Lanes::Zero()}; ///< SNR from source to destination
};

/**
 * Send random symbols over each noisy hop, and detect them at the destination.
 *
 * A combiner has unit norm, so its output noise is one CN(0, 1) sample. The destination weights the
 * relayed and the direct signal by their SNRs. With a decode-and-forward relay, the relayed
 * signal's weight is the SNR of the weaker hop.
 *
 * @return The number of symbol errors of each draw.
 */
Lanes CountRelayErrors(RelayMode mode,
                       const Constellation& constellation,
                       const PathSnrs& snrs,
                       uint32_t symbolCount,
                       Random& random);

} // namespace ns3::fddmimo

#endif // FDD_RELAY_SYMBOLS_H
