// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_MESSAGES_H
#define FDD_RELAY_MESSAGES_H

#include "fdd-forwarding.h"

#include "ns3/fdd-control-channel.h"
#include "ns3/fdd-relay-route.h"

namespace ns3::fddmimo
{

/// The message that a relay sends to its base station in each slot, in addition to CSI reports.
struct RelayStatus
{
    /// The long-term SNRs between the relay and one user.
    struct UserSnrs
    {
        RadioId user{0};           ///< Radio ID of the user
        double statisticalBeam{0}; ///< Linear downlink SNR of the relay's statistical beam
        /// Linear uplink SNR after combining, if the user transmits on the entire band
        double widebandUplink{0};
        /// Linear uplink SNR after combining, if the user transmits on one resource block
        double narrowbandUplink{0};
    };

    ForwardingSettings forwarding{}; ///< Mode and gain control of the relay
    RelayRoute::Overhead overhead{}; ///< Resources that the relay uses for CSI
    std::vector<UserSnrs> users{};   ///< SNRs of each user
};

/// Downlink message that grants a relay resources in this slot, to forward one user's uplink.
struct ForwardingGrant
{
    RadioId user;            ///< Radio ID of the user
    BandPart frequencyRange; ///< Range on which the relay transmits
};

/// Downlink message that sets a relay's wideband uplink beam, like NR's TPMI.
struct UplinkBeamIndication
{
    ComplexMatrix beam; ///< Unit-norm antenna weights, as one column
};

/// The channel from a RelayDonor (tx end) to its RelayMac (rx end).
using RelayControl =
    ControlChannel<Messages<ForwardingGrant, UplinkBeamIndication>, Messages<RelayStatus>>;

} // namespace ns3::fddmimo

#endif // FDD_RELAY_MESSAGES_H
