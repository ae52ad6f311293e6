// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_SER_H
#define FDD_RELAY_SER_H

#include "ns3/fdd-modem.h"
#include "ns3/fdd-statistics.h"
#include "ns3/fdd-two-hop.h"

#include <array>
#include <functional>

namespace ns3::fddmimo
{

/// A two-hop link at symbol level.
struct RelayLinkModel
{
    /// Antenna counts of source, relay and destination
    std::array<uint32_t, 3> antennas{4, 4, 4};
    Complex correlation{0.6}; ///< Transmit correlation coefficient t of eq. 18
    uint32_t pilots{0};       ///< Number of DFT pilots per hop; 0 means one per antenna
    double snr{1};            ///< Linear SNR of each hop before array gain, for pilots and data
    RelayMode mode{RelayMode::AMPLIFY};      ///< Forwarding mode of the relay
    RelayGain gain{RelayGain::VARIABLE};     ///< Gain control in amplify-and-forward mode
    Modulation modulation{Modulation::QPSK}; ///< Modulation of the data symbols

    /**
     * Linear ratio of the direct path's SNR to `snr`. The destination combines the direct and the
     * relayed signal.
     */
    double directShare{0};

    /**
     * Number of reference symbols from which a receiver estimates its combiner; 0 selects the true
     * effective channel.
     */
    uint32_t referenceSymbols{0};

    /**
     * Correlation between the reported channel and the channel at transmission: after one feedback
     * delay and, for chained networks, after two.
     */
    std::array<double, 2> ageing{1, 1};
};

/// The sampling settings of a symbol-level simulation.
struct SymbolRun
{
    uint64_t draws{100000}; ///< Number of channel draws, from 2 to 1e10
    uint32_t symbols{100};  ///< Number of symbols per draw
    uint64_t seed{0};       ///< Random seed; equal seeds give equal channels and noise
    /// Number of threads, or 0 for all cores; it does not affect the result
    uint32_t threads{1};
    /// Optional callback that receives the completed fraction
    std::function<void(double)> progress{};
};

/// The result of SimulateRelay().
struct RelaySer
{
    /// Counted symbol error rate; its half-width is infinite if few draws have errors
    Estimate ser;
    /// Closed-form symbol error rate on the same channels; empty for DECODE
    std::optional<double> theory;
    double gain{0}; ///< Mean beamforming gain |H c|^2 of a hop
};

/**
 * Count symbol errors over independent channel draws.
 *
 * Each block of draws uses encoders and decoders with new seeds, so the result is averaged over
 * random codebooks and rotations, and the confidence interval includes their variance. The encoders
 * and decoders are created on the calling thread and used on worker threads.
 */
RelaySer SimulateRelay(const RelayLinkModel& model, FeedbackScheme& scheme, const SymbolRun& run);

} // namespace ns3::fddmimo

#endif // FDD_RELAY_SER_H
