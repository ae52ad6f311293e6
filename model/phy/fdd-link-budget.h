// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINK_BUDGET_H
#define FDD_LINK_BUDGET_H

#include "ns3/fdd-radio.h"

namespace ns3::fddmimo
{

class LinkTable;

/// The long-term powers of a link, which its radios can measure as RSRP. They exclude the fading.
class LinkBudget
{
  public:
    /// Access link `linkId` of the table `links`, which must outlive all calls.
    LinkBudget(LinkTable& links, LinkId linkId)
        : m_links(&links),
          m_linkId(linkId)
    {
    }

    /// @return Linear SNR between two single antennas at the total transmit power, without fading.
    double GetMeanSnr(Direction direction) const;

    /**
     * @return Mean interference-to-noise ratio at the user, computed from the RSRPs with all other
     *     cells at full load.
     */
    double GetFullLoadInterference() const;

  private:
    friend class ChannelOracle;

    LinkTable* m_links; ///< Link table of the medium
    LinkId m_linkId;    ///< ID of the link in `m_links`
};

} // namespace ns3::fddmimo

#endif // FDD_LINK_BUDGET_H
