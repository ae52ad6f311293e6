// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-link-budget.h"

#include "ns3/fdd-link-table.h"

namespace ns3::fddmimo
{

double
LinkBudget::GetMeanSnr(Direction direction) const
{
    return m_links->GetMeanSnr(m_linkId, direction);
}

double
LinkBudget::GetFullLoadInterference() const
{
    return m_links->GetFullLoadInterference(m_linkId);
}

} // namespace ns3::fddmimo
