// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MAC_COMPONENTS_H
#define FDD_MAC_COMPONENTS_H

#include "fdd-link-control.h"

#include "ns3/fdd-csi-link.h"

#include <functional>

namespace ns3::fddmimo
{

/// The models and settings that the MACs of a cell share.
struct MacComponents : CsiComponents
{
    Ptr<LinkControl> linkControl; ///< Link adaptation and HARQ settings of both directions
    Time refreshPeriod{};         ///< Interval at which an array checks its links' statistics
    /// If false, the other band is a separate cell, whose CSI reports use this band.
    bool hasUplink{true};
};

class Beamformer;
class CsiCollector;

/// Creates the beamformer of an array from the CSI trackers of its links.
using BeamformerFactory = std::function<std::unique_ptr<Beamformer>(CsiCollector&)>;

} // namespace ns3::fddmimo

#endif // FDD_MAC_COMPONENTS_H
