// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REPORT_BENEFIT_H
#define FDD_REPORT_BENEFIT_H

#include "fdd-cell-designer.h"

namespace ns3::fddmimo
{

/**
 * @return Whether the rate gain from the CSI reports of `members` exceeds their overhead for the
 *     cell.
 */
bool AreReportsBeneficial(std::span<const UserStatistics> users,
                          std::vector<uint32_t> members,
                          const CellDesign& design,
                          const CellDesigner& designer);

} // namespace ns3::fddmimo

#endif // FDD_REPORT_BENEFIT_H
