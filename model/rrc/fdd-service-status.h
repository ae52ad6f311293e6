// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SERVICE_STATUS_H
#define FDD_SERVICE_STATUS_H

#include "ns3/mobility-model.h"

namespace ns3::fddmimo
{

/// The current link status of a peer.
struct ServiceStatus
{
    double snr{0}; ///< Linear SNR of the weaker hop, without fading or array gain
    /// Whether the peer could be scheduled alone on a statistical beam, without other cells.
    bool isInRange{true};
    /// Whether the peer is out of range once its reported interference is included
    bool isInterferenceLimited{false};
    bool isRelayed{false}; ///< Whether the peer is connected through a relay
    /// Index of the serving cell, or of the target cell during a handover, in sector order.
    uint32_t cell{0};
    Ptr<MobilityModel> siteMobility{}; ///< Mobility model of the cell's site
};

} // namespace ns3::fddmimo

#endif // FDD_SERVICE_STATUS_H
