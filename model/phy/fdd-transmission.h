// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TRANSMISSION_H
#define FDD_TRANSMISSION_H

#include "fdd-amplify.h"

#include "ns3/fdd-matrix.h"
#include "ns3/fdd-radio.h"

namespace ns3::fddmimo
{

/// A frequency range, in fractions of the band from its lowest frequency.
struct BandPart
{
    double begin{0}; ///< Lower edge, from 0 to 1
    double end{1};   ///< Upper edge, from 0 to 1

    /// @return The width of the range, as a fraction of the band.
    double GetWidth() const
    {
        return end - begin;
    }

    /// @return The width of the intersection with `other`, as a fraction of the band.
    double GetOverlap(const BandPart& other) const
    {
        return std::max(std::min(end, other.end) - std::max(begin, other.begin), 0.0);
    }

    /// @return Whether both ranges have equal edges.
    bool operator==(const BandPart&) const = default;
};

/// The signal that one radio transmits on one band in one slot.
struct Transmission
{
    /// One spatial layer of an allocation.
    struct Stream
    {
        RadioId receiver{0};  ///< Destination radio
        uint32_t group{0};    ///< The receiver's JSDM group
        double power{0};      ///< Power density scaled to the entire band, in W
        bool hasProbes{true}; ///< Whether the receiver counts symbol errors and computes the SER
    };

    /// The layers on one frequency range. A downlink range consists of complete RBGs.
    struct Allocation
    {
        BandPart part;               ///< Occupied frequency range
        std::vector<Stream> streams; ///< Layers; those of one receiver are consecutive
        /// One unit-norm column per stream. If it is empty, an uplink uses the first antenna.
        ComplexMatrix beams{};

        /**
         * Output of an amplify-and-forward relay, relative to the power of its single stream: one
         * entry for the allocation, or one per frequency sample of each RBG. Empty for other
         * senders.
         */
        std::vector<ForwardedSignal> forwarded{};

        /**
         * The beams of each PRG, if `part` has several that differ. The PRGs divide `part` equally,
         * and `beams` are those of the central one.
         */
        std::vector<ComplexMatrix> prgBeams{};

        /// @return The index in `prgBeams` for `frequency`, as in GetBeams(); 0 if it is empty.
        size_t FindPrg(double frequency) const
        {
            // The offset assigns a frequency on the boundary of two PRGs to the upper one.
            return static_cast<size_t>((frequency - part.begin) / part.GetWidth() *
                                           static_cast<double>(prgBeams.size()) +
                                       1e-9);
        }

        /// @return The beams at `frequency`, a fraction of the band within `part`.
        const ComplexMatrix& GetBeams(double frequency) const
        {
            return prgBeams.empty() ? beams : prgBeams[FindPrg(frequency)];
        }

        /// @return The entry of `forwarded` for `sampleIndex`; an unimpaired signal if it is empty.
        ForwardedSignal GetForwarded(size_t sampleIndex) const
        {
            return forwarded.empty() ? ForwardedSignal{1, 0}
                                     : forwarded[std::min(sampleIndex, forwarded.size() - 1)];
        }
    };

    RadioId radio{0};                         ///< Transmitting radio
    std::vector<Allocation> allocations;      ///< Allocations, in ascending frequency
    Direction direction{Direction::DOWNLINK}; ///< Downlink or uplink
};

/**
 * Argument of the trace Pilots, for each CSI-RS measurement. The matrices are valid only during the
 * callback.
 */
struct PilotRecord
{
    uint32_t user;                   ///< Index of the measuring user
    const SubbandChannels& pilots;   ///< Encoder input (layers x ports), indexed by subband
    const SubbandChannels& channels; ///< Noise-free value of `pilots`
};

} // namespace ns3::fddmimo

#endif // FDD_TRANSMISSION_H
