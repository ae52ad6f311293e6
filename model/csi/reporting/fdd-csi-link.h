// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CSI_LINK_H
#define FDD_CSI_LINK_H

#include "fdd-csi-messages.h"
#include "fdd-link-tracer.h"
#include "fdd-report-settings.h"

#include "ns3/fdd-block-error-model.h"
#include "ns3/fdd-phy.h"
#include "ns3/fdd-statistics-estimator.h"

namespace ns3::fddmimo
{

/// Components shared by both ends of every CSI loop of a cell.
struct CsiComponents
{
    Ptr<FeedbackScheme> feedback; ///< Factory of the encoders and decoders
    /// Estimator of the long-term statistics that the encoders and decoders use
    Ptr<StatisticsEstimator> statistics;
    Ptr<ReportSettings> reportSettings; ///< Report timing and error settings
    Ptr<BlockErrorModel> errorModel;    ///< Error model for reports and transport blocks

    /// @return The delay from the pilots until their report is usable.
    Time GetReportDelay() const
    {
        return feedback->IsInstantaneous() ? Time() : reportSettings->delay;
    }
};

/// A radio link with a CSI loop: from a base station to a user or a relay, or from a relay to a
/// user.
struct CsiLink
{
    PhyLink phyLink;         ///< Link from the tracker's PHY to the reporter's PHY
    LinkTracer tracer;       ///< Fires the trace sources; does not affect the link
    bool endsAtRelay{false}; ///< Whether the receiver is a half-duplex relay
    CsiControl control{};    ///< Messages between the tracker and the reporter
};

} // namespace ns3::fddmimo

#endif // FDD_CSI_LINK_H
