// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-two-hop.h"

#include "ns3/fdd-pilots.h"
#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

FeedbackContext
HopSetup::MakeContext(const ComplexMatrix& covariance, double noiseVariance, bool isIdeal) const
{
    for (const uint32_t antennaCount : {transmitAntennas, receiveAntennas})
    {
        RequireInRange("a relay link's number of antennas (Antennas)",
                       antennaCount,
                       1,
                       MAX_RELAY_ANTENNAS);
    }
    const ComplexMatrix pilotMatrix =
        CreateDftPilots(transmitAntennas, pilotCount > 0 ? pilotCount : transmitAntennas);
    return {.statistics = std::make_shared<PortStatistics>(ComputeEigenmodes(covariance)),
            .receiveAntennas = receiveAntennas,
            .noiseVariance = isIdeal ? 0 : noiseVariance,
            .pilots = isIdeal ? ComplexMatrix() : pilotMatrix};
}

double
ComputeDominantBeam(const ChannelEstimate* estimate,
                    const FeedbackContext& context,
                    ComplexVector& beam,
                    uint32_t subband)
{
    const Eigenmodes& modes = context.statistics->GetModes();
    const double statisticalGain = context.receiveAntennas * modes.values[0];
    double gain = estimate ? estimate->channels.at(subband).squaredNorm() : 0;
    if (gain != 0)
    {
        const ComplexMatrix& channel = estimate->channels[subband];
        Require(std::isfinite(gain) && channel.cols() == modes.vectors.rows(),
                "the FeedbackDecoder must return a finite estimate of ",
                modes.vectors.rows(),
                " columns");
        if (channel.rows() == 1)
        {
            beam = channel.adjoint() * (1 / std::sqrt(gain));
        }
        else
        {
            const Eigenmodes channelModes =
                ComputeEigenmodes(channel.adjoint().lazyProduct(channel));
            beam = channelModes.vectors.col(0);
            gain = channelModes.values[0];
        }
        if (!estimate->predicted)
        {
            return gain;
        }
        // A prediction's magnitude decreases with its reliability, so add the beam's gain from the
        // unpredicted channel component.
        const double errorFraction = std::min(estimate->errorVariance, 1.0);
        gain += errorFraction * context.receiveAntennas * context.statistics->GetBeamPower(beam);
        if (errorFraction < 0.5 || gain > statisticalGain)
        {
            return gain;
        }
    }
    beam = modes.vectors.col(0);
    return statisticalGain;
}

} // namespace ns3::fddmimo
