// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FORWARDING_H
#define FDD_FORWARDING_H

#include "ns3/fdd-combining.h"
#include "ns3/fdd-records.h"
#include "ns3/fdd-transmission.h"

namespace ns3::fddmimo
{

/// How a half-duplex relay forwards.
struct ForwardingSettings
{
    RelayMode mode{RelayMode::AMPLIFY};      ///< DECODE, or any other value to amplify
    RelayGain gainMode{RelayGain::VARIABLE}; ///< Gain control of the downlink
    double meanInputPower{0}; ///< Mean input power divided by the noise power, for a fixed gain
};

/**
 * @return The linear SINR after two hops with the given linear SINRs: their minimum with decode and
 *     forward, and otherwise that of AmplifySignal().
 */
double ComputeTwoHopSinr(const ForwardingSettings& settings,
                         double firstHopSinr,
                         double secondHopSinr);

/**
 * @return The SINR terms of a block: the mean signal power of `receptions`, and the interference
 *     power that gives their effective SINR.
 */
SinrTerms MergeReceptions(std::span<const LayerReception> receptions);

/// @return The output of an amplify-and-forward relay for an input with the given `terms`.
ForwardedSignal AmplifyReception(const ForwardingSettings& settings, const SinrTerms& terms);

/**
 * Set the power and the impairments of the `allocation` that forwards `receptions`, in a band of
 * `rbgCount` RBGs. Each frequency sample has a separate gain, which preserves its SINR.
 */
void AmplifyAllocation(const ForwardingSettings& settings,
                       std::span<const LayerReception> receptions,
                       uint32_t rbgCount,
                       Transmission::Allocation& allocation);

/**
 * Convert `secondHop` into the end-to-end receptions through a decode-and-forward relay. Each gets
 * the lower of its own SINR and that of the first hop's block, and a symbol error wherever either
 * hop has one.
 */
void AddDecodingErrors(std::span<const LayerReception> firstHop,
                       std::span<LayerReception> secondHop);

} // namespace ns3::fddmimo

#endif // FDD_FORWARDING_H
