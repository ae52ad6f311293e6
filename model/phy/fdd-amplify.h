// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_AMPLIFY_H
#define FDD_AMPLIFY_H

#include <cstdint>

namespace ns3::fddmimo
{

/// Maximum antenna count of each node of a relay link
constexpr uint32_t MAX_RELAY_ANTENNAS = 64;

/// Forwarding mode between the source and the destination.
enum class RelayMode : uint8_t
{
    AMPLIFY, ///< The relay forwards its received signal, including the noise
    DECODE,  ///< The relay detects the received symbols and transmits them again
    DIRECT,  ///< The source beamforms to the destination, without a relay
    /// AMPLIFY or DIRECT for each block, selected from the CSI reports; packet level only
    BEST,
    REPEAT, ///< The relay amplifies the entire band in the same slot; in a cell only
};

/// Gain control of an amplify-and-forward relay.
enum class RelayGain : uint8_t
{
    VARIABLE, ///< The output power is nominal in every slot
    FIXED,    ///< The output power is nominal on average
};

/// Output signal of an amplify-and-forward relay.
struct ForwardedSignal
{
    double relativePower;      ///< Output power divided by the relay's nominal power
    double impairmentFraction; ///< Fraction of the output power that is noise and interference
};

/**
 * Compute the output signal of an amplify-and-forward relay.
 *
 * With variable gain, the SINR at the destination is g1 g2 / (g1 + g2 + 1).
 *
 * @param gainMode Gain control of the relay.
 * @param signalPower Desired signal power at the relay, after combining.
 * @param impairmentPower Noise and interference power at the relay, in the same unit.
 * @param meanInputPower Long-term mean of the sum of both powers; used with a fixed gain.
 * @return Relative power and impairment fraction of the output signal.
 */
inline ForwardedSignal
AmplifySignal(RelayGain gainMode, double signalPower, double impairmentPower, double meanInputPower)
{
    const double inputPower = signalPower + impairmentPower;
    return {gainMode == RelayGain::VARIABLE ? 1 : inputPower / meanInputPower,
            impairmentPower / inputPower};
}

/// @return Linear SINR at the destination; `secondHopSnr` is linear and at the nominal power.
inline double
ComputeEndToEndSinr(const ForwardedSignal& forwardedSignal, double secondHopSnr)
{
    const double receivedSnr = forwardedSignal.relativePower * secondHopSnr;
    return receivedSnr * (1 - forwardedSignal.impairmentFraction) /
           (receivedSnr * forwardedSignal.impairmentFraction + 1);
}

} // namespace ns3::fddmimo

#endif // FDD_AMPLIFY_H
