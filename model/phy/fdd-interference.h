// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_INTERFERENCE_H
#define FDD_INTERFERENCE_H

#include "fdd-band-occupancy.h"
#include "fdd-packed-beams.h"

#include "ns3/fdd-link-table.h"
#include "ns3/fdd-workers.h"

namespace ns3::fddmimo
{

/**
 * Computes the covariance of the downlink interference from other transmitters at a radio.
 *
 * A strong interferer is modelled with its beams and fading at the centre of each RBG, and a weak
 * one as white noise of its mean power.
 */
class Interference
{
  public:
    /// One transmitter's interference path to one receiver.
    struct Source
    {
        /// Path gain divided by the noise power; 0 if the transmitter does not interfere
        double gain{0};
        double meanFadingGain{1}; ///< Mean power gain of the fading
        /// Fading by frequency sample; null for a weak interferer
        const PackedChannel* channels{nullptr};
        double powerRatioSum{0}; ///< Sum of the ratios of received power to nominal power
        double sampleCount{0};   ///< Number of terms in `powerRatioSum`
    };

    /// `links` and `band` must outlive this object.
    Interference(LinkTable& links, const BandOccupancy& band);

    /// Cache the beams of the current slot's transmissions.
    void BeginSlot(WorkerPool& workers);

    /// @return The beams in PRG `prg` of the allocation with BandOccupancy::Entry::allocationIndex
    /// `index`.
    const PackedBeams& GetBeams(size_t index, size_t prg) const
    {
        return m_beams[index][prg];
    }

    /**
     * Set `sources` to the paths from the slot's transmitters to `receiver`; `sender` does not
     * interfere. This evaluates the fading.
     */
    void FindInterferers(RadioId sender, RadioId receiver, std::vector<Source>& sources);

    /**
     * Set `covariance` to the interference covariance in one RBG, normalised to the noise power.
     * Only `sources` is updated, so any thread may call this function.
     */
    void ComputeCovariance(std::span<Source> sources,
                           uint32_t rbg,
                           Index antennaCount,
                           ComplexMatrix& covariance) const;

    /// Update each transmitter's beam leakage from the `sources` that ComputeCovariance() updated.
    void UpdateLeakage(std::span<const Source> sources);

  private:
    /// Ratio of a radio's interference power to the value predicted by its power and mean gain.
    struct BeamLeakage
    {
        double gain{1};           ///< Running mean of the ratio
        double receptionCount{0}; ///< Number of receptions in the mean
    };

    LinkTable& m_links;          ///< True channels of the medium
    const BandOccupancy& m_band; ///< Downlink transmissions of this slot
    /// Beams of this slot, indexed by allocation and then by PRG
    std::vector<std::vector<PackedBeams>> m_beams;
    /// Index in `m_beams` of the first allocation of each transmission, and then their total count
    std::vector<size_t> m_firstBeamIndices;
    std::vector<BeamLeakage> m_leakages; ///< Beam leakage, indexed by radio
};

} // namespace ns3::fddmimo

#endif // FDD_INTERFERENCE_H
