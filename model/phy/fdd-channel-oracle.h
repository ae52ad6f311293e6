// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHANNEL_ORACLE_H
#define FDD_CHANNEL_ORACLE_H

#include "fdd-link-budget.h"

#include "ns3/fdd-packed-channel.h"

namespace ns3::fddmimo
{

/**
 * The only interface through which layers above the PHY read the true channel of a link.
 *
 * Only the PHY, the traces and IdealCsi can create one, so the MAC and the precoders cannot.
 */
class ChannelOracle
{
  public:
    /// @return The current downlink covariance at the transmit array.
    CovarianceFactor GetCovariance() const;

    /**
     * Read the current downlink channel over a set of ports, without noise.
     *
     * @param portBeams Beams of the ports (antennas x ports), or null for one port per antenna.
     * @param channels Set to H portBeams, for each frequency sample.
     */
    void ReadPortChannels(const ComplexMatrix* portBeams, PackedSamples& channels) const;

  private:
    friend class IdealCsi;
    friend class LinkTracer;
    friend class Phy;

    /// Access the link of `budget`.
    explicit ChannelOracle(const LinkBudget& budget)
        : m_link(budget)
    {
    }

    LinkBudget m_link; ///< Identifies the link
};

} // namespace ns3::fddmimo

#endif // FDD_CHANNEL_ORACLE_H
