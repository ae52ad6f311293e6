// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINK_TRACES_H
#define FDD_LINK_TRACES_H

#include "fdd-records.h"
#include "fdd-transmission.h"

#include "ns3/traced-callback.h"

namespace ns3::fddmimo
{

/**
 * References to the link-level trace sources of one device. Tracing does not affect the simulation.
 */
struct LinkTraces
{
    const TracedCallback<const StreamRecord&>& sinr;   ///< Trace source Sinr
    const TracedCallback<const BlockRecord&>& block;   ///< Trace source Block
    const TracedCallback<const ReportRecord&>& report; ///< Trace source Report
    const TracedCallback<const PilotRecord&>& pilots;  ///< Trace source Pilots
    const TracedCallback<const CsiRecord&>& csi;       ///< Trace source Csi
};

} // namespace ns3::fddmimo

#endif // FDD_LINK_TRACES_H
