// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PROBE_SYMBOLS_H
#define FDD_PROBE_SYMBOLS_H

#include "fdd-modem.h"

#include "ns3/fdd-random-arrays.h"

#include <span>

namespace ns3::fddmimo
{

/// Random symbols that several streams transmit simultaneously, for counting symbol errors. Each
/// lane is a separate receiver.
class ProbeSymbols
{
  public:
    /// Generate `symbolCount` random symbols for each of `streamCount` streams, from `seed`.
    void GenerateSymbols(Modulation modulation,
                         uint32_t streamCount,
                         uint32_t symbolCount,
                         uint64_t seed);

    /**
     * Add the symbols of the streams from index `firstStream` to the received samples, with
     * `amplitudes` in sqrt(W).
     */
    void AddReceivedStreams(uint32_t firstStream,
                            std::span<const SplitComplex<DoubleLanes>> amplitudes);

    /**
     * Add noise to the received samples, equalise and detect them, and reset them to zero.
     *
     * @param desiredStream Index of the stream to detect.
     * @param amplitude Received amplitude of that stream.
     * @param noisePower Power of the Gaussian noise, in W.
     * @param seeds Seeds of the noise.
     * @return The number of symbol errors in each lane.
     */
    std::array<uint32_t, DOUBLE_LANE_COUNT> CountErrors(uint32_t desiredStream,
                                                        const SplitComplex<DoubleLanes>& amplitude,
                                                        const DoubleLanes& noisePower,
                                                        const LaneSeeds& seeds);

    /// @return The constellation of the last GenerateSymbols() call.
    const Constellation& GetConstellation() const;

  private:
    Constellation m_constellation{Modulation::QPSK}; ///< Constellation of all streams
    std::vector<uint32_t> m_symbolIndices; ///< Transmitted symbol indices, in stream-major order
    std::vector<SplitComplex<double>> m_points; ///< Constellation point of each symbol index
    std::vector<SplitComplex<DoubleLanes>> m_receivedSamples; ///< Received sample of each symbol
    std::vector<SplitComplex<DoubleLanes>> m_noiseSamples;    ///< Scratch buffer of CountErrors()
};

} // namespace ns3::fddmimo

#endif // FDD_PROBE_SYMBOLS_H
