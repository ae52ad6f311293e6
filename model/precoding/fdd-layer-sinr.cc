// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-layer-sinr.h"

#include "ns3/fdd-combining.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/// Bound on ratios of powers, so that their squares stay within the range of single precision.
constexpr float MAX_POWER_RATIO = 1e15F;

/**
 * The fraction phi of the interference that remains after MMSE-IRC, in the large-system limit (Tse
 * and Hanly): phi = 1 / (1 + dimensionRatio interference / (noise + phi interference)).
 *
 * @param dimensionRatio Number of receive dimensions available for IRC per interfering layer.
 * @param interference Interference-to-noise ratio in one of those dimensions.
 */
EIGEN_ALWAYS_INLINE BlockLanes
ComputeResidualInterference(const BlockLanes& dimensionRatio, const BlockLanes& interference)
{
    // Each sign of the linear coefficient has a form of the root without cancellation.
    const BlockLanes linearCoefficient = 1 + (dimensionRatio - 1) * interference;
    const BlockLanes sum =
        linearCoefficient.abs() + (linearCoefficient.square() + 4 * interference).sqrt();
    const BlockLanes isPositive = ComputeStep(linearCoefficient);
    const BlockLanes isNegative = 1 - isPositive;
    return (2 * isPositive + isNegative * sum) / (isPositive * sum + 2 * isNegative * interference);
}

} // namespace

void
LayerLanes::Clear()
{
    estimatePower = alignedPower = meanPortPower = diversityWeight = BlockLanes::Zero();
    errorFraction = inverseSinr = maxResidualFraction = inverseRowGain = BlockLanes::Ones();
    maxSinr.setZero();
    ircDimensions.clear();
}

template <typename Assign>
void
LayerLanes::AssignLayer(const Layer& layer, uint32_t rank, const Assign& assign)
{
    assign(estimatePower, layer.isStatistical ? 0 : layer.power);
    assign(alignedPower, layer.alignedPower);
    assign(meanPortPower, layer.meanPortPower);
    assign(errorFraction, layer.errorFraction);
    assign(inverseSinr, std::clamp<double>(1 / layer.sinr, 1 / MAX_POWER_RATIO, MAX_POWER_RATIO));

    // A layer far above the highest modulation order cannot compensate for a weak layer of the same
    // codeword.
    assign(maxSinr, rank > 1 ? 1e3 : MAX_POWER_RATIO);

    // The user's layers occupy its strongest receive dimensions, and IRC uses the remaining ones.
    const std::span<const double> receiveGains = layer.csi->receiveGains;
    double gainSum = 0;
    double inverseGainSum = 0;
    for (size_t index = 0; rank + index < receiveGains.size(); ++index)
    {
        if (index == ircDimensions.size())
        {
            ircDimensions.push_back({BlockLanes::Zero(), BlockLanes::Zero()});
        }
        gainSum += receiveGains[rank + index];
        inverseGainSum += 1 / receiveGains[rank + index];
        assign(ircDimensions[index].gain, receiveGains[rank + index]);
        assign(ircDimensions[index].harmonicGain, static_cast<double>(index + 1) / inverseGainSum);
    }

    // With a precoder's CQI, the estimate is normalised to one antenna, and excludes the receiver's
    // interference suppression gain.
    const auto antennaCount = static_cast<double>(receiveGains.size());
    const bool includesReceiverGain = receiveGains.empty() || layer.csi->IncludesReceiverGain();
    assign(maxResidualFraction,
           includesReceiverGain ? rank / std::max(antennaCount, 1.0 * rank) : 1);
    assign(diversityWeight, includesReceiverGain ? 0 : 1);
    assign(inverseRowGain,
           includesReceiverGain  ? 1
           : layer.isStatistical ? rank / (antennaCount - gainSum)
                                 : 1 / layer.rowGain);
}

void
LayerLanes::SetLane(Index lane, const Layer& layer, uint32_t rank)
{
    AssignLayer(layer, rank, [lane](BlockLanes& member, double value) {
        member[lane] = static_cast<float>(value);
    });
}

void
LayerLanes::SetAllLanes(const Layer& layer, uint32_t rank)
{
    ircDimensions.clear();
    AssignLayer(layer, rank, [](BlockLanes& member, double value) {
        member.setConstant(static_cast<float>(value));
    });
}

[[gnu::flatten]] BlockLanes
PredictLayerSinrs(const LayerLanes& layers, const LayerGains& gains)
{
    // E|h^H v|^2 = |estimate^H v|^2 + errorFraction v^H R v
    const BlockLanes signal =
        ComputeTenthPercentilePower<BlockLanes>(layers.estimatePower * gains.desiredGain,
                                                layers.errorFraction * gains.beamPower);
    const BlockLanes interference = gains.otherBeamPower.max(0.0F);
    BlockLanes residualFraction = BlockLanes::Ones();
    BlockLanes diversitySinr = BlockLanes::Zero();
    if (!layers.ircDimensions.empty())
    {
        // The free dimensions receive only the component of the other beams that is orthogonal to
        // this layer's beam.
        const BlockLanes inverseNoise = (1 - gains.leakageGain).max(1e-9F) / gains.noisePower;
        const BlockLanes inverseLayerCount = gains.otherLayerCount.max(1.0F).inverse();

        // With few antennas, a signal dimension without nulls is equivalent to about half an IRC
        // dimension. A dimension below the noise level suppresses no interference, so minimise over
        // the number of strongest dimensions used.
        BlockLanes dimensionCount = 0.5F * layers.errorFraction.min(1.0F);
        for (const LayerLanes::IrcDimension& dimension : layers.ircDimensions)
        {
            dimensionCount += 1;
            residualFraction = residualFraction.min(ComputeResidualInterference(
                dimensionCount * inverseLayerCount,
                (dimension.harmonicGain * interference * inverseNoise).min(MAX_POWER_RATIO)));
        }

        // The step approximates the increase of the 10th percentile of a sum of unit-mean
        // exponential variables per added term.
        const size_t diversityCount =
            layers.diversityWeight.maxCoeff() > 0 ? layers.ircDimensions.size() : 0;
        for (size_t index = 0; index < diversityCount; ++index)
        {
            const float percentileStep = std::min(0.105F + 0.3F * static_cast<float>(index), 0.7F);
            const BlockLanes snr = inverseNoise * layers.ircDimensions[index].gain;
            diversitySinr += percentileStep * snr / (residualFraction * interference * snr + 1);
        }
    }
    const BlockLanes impairment =
        layers.estimatePower * gains.leakageGain +
        residualFraction.min(layers.maxResidualFraction) * layers.errorFraction * interference +
        gains.noisePower * layers.inverseRowGain;
    return (signal / impairment + layers.diversityWeight * gains.beamPower * diversitySinr)
        .min(layers.maxSinr);
}

} // namespace ns3::fddmimo
