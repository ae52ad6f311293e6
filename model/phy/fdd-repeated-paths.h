// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REPEATED_PATHS_H
#define FDD_REPEATED_PATHS_H

#include "fdd-interference.h"
#include "fdd-repeater.h"

namespace ns3::fddmimo
{

/**
 * The downlink paths to one radio through the active repeaters, normalised to the radio's noise
 * power.
 */
class RepeatedPaths
{
  public:
    /**
     * Find the paths to `receiver` in this slot. This evaluates the fading. With
     * `includeIdleNoise`, an inactive repeater that serves `receiver` adds the noise that it would
     * forward.
     */
    void FindPaths(LinkTable& links,
                   std::span<Repeater* const> repeaters,
                   RadioId receiver,
                   bool includeIdleNoise);

    /// @return Whether there is no path through a repeater.
    bool IsEmpty() const
    {
        return m_paths.empty();
    }

    /**
     * Add the repeated signal of an allocation to `amplitudes` (streams x antennas), at one
     * frequency sample of an RBG.
     */
    void AddStreams(const BandOccupancy::Entry& entry,
                    uint32_t rbg,
                    uint32_t rbgCount,
                    uint32_t frequencySample,
                    uint32_t frequencySampleCount,
                    ComplexMatrix& amplitudes) const;

    /// Set `covariance` to the covariance of the noise that the repeaters forward in an RBG.
    void ComputeNoiseCovariance(uint32_t rbg,
                                uint32_t rbgCount,
                                Index antennaCount,
                                ComplexMatrix& covariance) const;

    /**
     * Add the other transmitters' streams that arrive through repeaters to the `covariance` from
     * Interference::ComputeCovariance().
     */
    void AddInterference(const BandOccupancy& band,
                         uint32_t rbg,
                         std::span<const Interference::Source> sources,
                         ComplexMatrix& covariance) const;

  private:
    /// The path from one repeater's input to the radio.
    struct Path
    {
        /// State of the repeater in this slot; null if it is inactive
        const Repeater::SlotState* slotState;
        /// Path amplitudes (antennas x frequency samples); empty for a weak path
        ComplexMatrix amplitudes;
        double meanGain;       ///< Linear mean power gain, used if `amplitudes` is empty
        double idleNoisePower; ///< Noise power at the input of an inactive repeater, in W
    };

    std::vector<Path> m_paths; ///< Paths of this slot
};

} // namespace ns3::fddmimo

#endif // FDD_REPEATED_PATHS_H
