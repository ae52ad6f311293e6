// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_COMPONENTS_H
#define FDD_CELL_COMPONENTS_H

#include "ns3/fdd-handover-settings.h"
#include "ns3/fdd-jsdm-beamformer.h"
#include "ns3/fdd-mac-components.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-user-scheduler.h"

namespace ns3::fddmimo
{

/// The models and algorithms that make up a cell, or one direction of a relay link.
struct CellComponents : MacComponents, JsdmComponents
{
    Ptr<Medium> medium;           ///< Radio medium, which other cells may share
    Ptr<UserScheduler> scheduler; ///< Downlink user scheduler
    /// Uplink user scheduler, a second instance of the same type; null on a relay link
    Ptr<UserScheduler> uplinkScheduler;
    Ptr<HandoverSettings> handover; ///< Settings of cell and relay selection
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_COMPONENTS_H
