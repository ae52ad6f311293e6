// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-donor.h"

namespace ns3::fddmimo
{

RelayDonor::RelayDonor(const Phy& phy, const PhyLink& firstHop, RelayControl::TxEnd control)
    : m_phy(phy),
      m_firstHop(firstHop),
      m_control(std::move(control))
{
}

const RelayRoute::Overhead&
RelayDonor::ReceiveStatus()
{
    m_control.ReceiveLatest(m_status);
    return m_status.overhead;
}

RelayStatus::UserSnrs
RelayDonor::FindSnrs(RadioId user) const
{
    const auto snrsIt = std::ranges::find(m_status.users, user, &RelayStatus::UserSnrs::user);
    return snrsIt != m_status.users.end() ? *snrsIt : RelayStatus::UserSnrs();
}

double
RelayDonor::PredictDownlinkSinr(RadioId user,
                                double firstHopSinr,
                                const std::map<RadioId, double>& reportedSnrs) const
{
    const auto snrIt = reportedSnrs.find(user);
    return ComputeTwoHopSinr(m_status.forwarding,
                             firstHopSinr,
                             snrIt != reportedSnrs.end() ? snrIt->second
                                                         : FindSnrs(user).statisticalBeam);
}

double
RelayDonor::PredictUplinkSinr(RadioId user, double bandFraction, double noiseRise) const
{
    const RelayStatus::UserSnrs snrs = FindSnrs(user);
    return ComputeTwoHopSinr({m_status.forwarding.mode},
                             std::min(snrs.widebandUplink / bandFraction, snrs.narrowbandUplink),
                             m_uplinkGain * m_firstHop.txAntennaCount *
                                 m_phy.GetUplinkSnr(m_firstHop, bandFraction) / noiseRise);
}

void
RelayDonor::SendForwardingGrant(RadioId user, const BandPart& frequencyRange)
{
    m_control.Send(ForwardingGrant{user, frequencyRange});
}

void
RelayDonor::SelectUplinkBeam(const ComplexMatrix& samples, double noiseVariance)
{
    const uint32_t antennaCount = m_firstHop.rxAntennaCount;
    const ComplexMatrix beams = MakeRelayBeams(antennaCount);
    const Index frequencySampleCount = samples.rows() / antennaCount;
    RealVector gains = RealVector::Zero(beams.cols());
    for (const auto antennaSamples : samples.colwise())
    {
        gains += antennaSamples.reshaped(frequencySampleCount, antennaCount)
                     .lazyProduct(beams)
                     .cwiseAbs2()
                     .colwise()
                     .mean() /
                 samples.cols();
    }
    Index bestBeamIndex = 0;
    m_uplinkGain = std::max(gains.maxCoeff(&bestBeamIndex) - noiseVariance, 0.01);
    m_control.Send(UplinkBeamIndication{beams.col(bestBeamIndex)});
}

} // namespace ns3::fddmimo
