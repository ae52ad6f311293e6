// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_DONOR_H
#define FDD_RELAY_DONOR_H

#include "fdd-relay-messages.h"

#include "ns3/fdd-phy.h"

namespace ns3::fddmimo
{

/// The base station's end of the control of one half-duplex relay.
class RelayDonor : public RelayRoute
{
  public:
    /// `phy` is the base station's radio. It and `firstHop` must outlive this object.
    RelayDonor(const Phy& phy, const PhyLink& firstHop, RelayControl::TxEnd control);

    const Overhead& ReceiveStatus() override;
    double PredictDownlinkSinr(RadioId user,
                               double firstHopSinr,
                               const std::map<RadioId, double>& reportedSnrs) const override;
    double PredictUplinkSinr(RadioId user, double bandFraction, double noiseRise) const override;
    void SendForwardingGrant(RadioId user, const BandPart& frequencyRange) override;
    void SelectUplinkBeam(const ComplexMatrix& samples, double noiseVariance) override;

  private:
    /// @return The SNRs of `user` in the latest status; zero if it is not listed yet.
    RelayStatus::UserSnrs FindSnrs(RadioId user) const;

    const Phy& m_phy;              ///< The base station's radio
    const PhyLink& m_firstHop;     ///< Link from the base station to the relay
    RelayControl::TxEnd m_control; ///< Messages to and from the relay
    RelayStatus m_status;          ///< Latest status of the relay
    double m_uplinkGain{1};        ///< Linear gain of the uplink beam at one base station antenna
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_DONOR_H
