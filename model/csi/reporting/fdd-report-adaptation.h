// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REPORT_ADAPTATION_H
#define FDD_REPORT_ADAPTATION_H

#include "ns3/fdd-mcs.h"

namespace ns3::fddmimo
{

/// Reference MCS of reports. No report uses more resources than its nominal size does at this MCS.
constexpr Mcs MIN_REPORT_MCS{Modulation::QPSK, 308};
/// CRC length of a report, as on PUCCH (TS 38.212, clause 6.3.1.2.1)
constexpr uint32_t REPORT_CRC_BITS = 11;

/// Transmission format that the base station configures for a user's reports.
struct ReportFormat
{
    /// The user's data MCS, with its code rate divided by the beta offset
    Mcs mcs{MIN_REPORT_MCS};

    /// @return The fraction of a nominal report that fits the resources of MIN_REPORT_MCS.
    double GetSizeFraction() const;
};

/**
 * Link adaptation of one user's CSI reports, as UCI on PUSCH (TS 38.212, clause 6.3.2.4.1.2).
 *
 * The user's MCS is the highest that the measured SINR of its earlier reports supports, one
 * standard deviation below their mean.
 */
class ReportAdaptation
{
  public:
    /// Add the linear SINR at which a report was received.
    void AddSinr(double sinr);

    /// @return The format of the next report. AddSinr() must have been called at least once.
    ReportFormat SelectFormat() const;

  private:
    double m_sampleCount{0}; ///< Number of AddSinr() calls
    double m_meanDb{0};      ///< Running mean of the SINR, in dB
    double m_varianceDb2{0}; ///< Running variance of the SINR, in dB^2
};

/// @return The report MCS with the maximum spectral efficiency.
Mcs GetMaxReportMcs();

} // namespace ns3::fddmimo

#endif // FDD_REPORT_ADAPTATION_H
