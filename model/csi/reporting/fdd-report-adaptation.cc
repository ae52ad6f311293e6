// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-report-adaptation.h"

#include "ns3/fdd-units.h"

#include <algorithm>
#include <cmath>

namespace ns3::fddmimo
{

namespace
{

constexpr double BETA_OFFSET = 1.625; ///< Index 3 of TS 38.213, Table 9.3-2

/// @return A data MCS with the code rate of UCI.
Mcs
ApplyBetaOffset(const Mcs& mcs)
{
    return {mcs.modulation, mcs.rateX1024 / BETA_OFFSET};
}

} // namespace

double
ReportFormat::GetSizeFraction() const
{
    return std::min(mcs.Efficiency() / MIN_REPORT_MCS.Efficiency(), 1.0);
}

void
ReportAdaptation::AddSinr(double sinr)
{
    constexpr double WINDOW_REPORTS = 16;
    constexpr double INITIAL_VARIANCE_DB2 = 25;
    const double deviation = ToDb(std::clamp(sinr, 1e-3, 1e4)) - m_meanDb;
    const double weight = 1 / std::min(++m_sampleCount, WINDOW_REPORTS);
    m_meanDb += weight * deviation;
    m_varianceDb2 = m_sampleCount == 1 ? INITIAL_VARIANCE_DB2
                                       : std::lerp(m_varianceDb2, deviation * deviation, weight);
}

ReportFormat
ReportAdaptation::SelectFormat() const
{
    const double efficiency = GetCodedEfficiency(FromDb(m_meanDb - std::sqrt(m_varianceDb2)));
    Mcs selectedMcs = GetMcs(0);
    for (const Mcs& mcs : ListMcs(McsTable::QAM256))
    {
        selectedMcs = mcs.Efficiency() <= efficiency ? mcs : selectedMcs;
    }
    return {ApplyBetaOffset(selectedMcs)};
}

Mcs
GetMaxReportMcs()
{
    return ApplyBetaOffset(ListMcs(McsTable::QAM256).back());
}

} // namespace ns3::fddmimo
