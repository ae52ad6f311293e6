// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_ROUTE_H
#define FDD_RELAY_ROUTE_H

#include "ns3/fdd-transmission.h"

#include <map>

namespace ns3::fddmimo
{

/**
 * The base station's interface to the routes through one relay. The schedulers use it to predict
 * SINRs and reserve resources, independently of how the relay forwards.
 */
class RelayRoute
{
  public:
    /// The resources that the relay uses for the CSI of its users.
    struct Overhead
    {
        double pilotResourceElements{0};     ///< CSI-RS resource elements in each report period
        double signalledResourceElements{0}; ///< Resource elements of statistics in this slot
        double grantedReportFraction{0};     ///< Fraction of the uplink for reports in this slot
        double reportFractionSum{0};         ///< See CsiCollector::SumReportFractions()
    };

    virtual ~RelayRoute() = default;

    /// Receive the relay's status of this slot. @return Its overhead.
    virtual const Overhead& ReceiveStatus() = 0;

    /**
     * @return The linear SINR at `user` for a linear `firstHopSinr`. `reportedSnrs` is
     *     CsiTracker::Status::relayedSnrs of the first hop.
     */
    virtual double PredictDownlinkSinr(RadioId user,
                                       double firstHopSinr,
                                       const std::map<RadioId, double>& reportedSnrs) const = 0;

    /**
     * @return The linear SINR of `user` if each hop uses `bandFraction` of the band, and other
     * cells raise the base station's noise by the linear factor `noiseRise`.
     */
    virtual double PredictUplinkSinr(RadioId user, double bandFraction, double noiseRise) const = 0;

    /// Grant the relay `frequencyRange` in this slot, for the uplink of `user`.
    virtual void SendForwardingGrant(RadioId user, const BandPart& frequencyRange) = 0;

    /// Select the relay's uplink beam from the result of Phy::ReceiveSrs() for all its antennas.
    virtual void SelectUplinkBeam(const ComplexMatrix& samples, double noiseVariance) = 0;
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_ROUTE_H
