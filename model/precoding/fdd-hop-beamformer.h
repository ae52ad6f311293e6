// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HOP_BEAMFORMER_H
#define FDD_HOP_BEAMFORMER_H

#include "fdd-beamformer.h"

namespace ns3::fddmimo
{

/**
 * Single-user beamformer, used on a relay's hops: it schedules one link at a time on its dominant
 * beam. Each link reports CSI for all its antennas.
 */
class HopBeamformer : public Beamformer
{
  public:
    /**
     * @param collector Owner of the CSI trackers; must outlive this object.
     * @param components CSI algorithms and settings of the links.
     * @param refreshPeriod Interval between checks for a changed covariance.
     * @param seed Seed of the codebooks.
     */
    HopBeamformer(CsiCollector& collector,
                  CsiComponents components,

                  Time refreshPeriod,
                  uint64_t seed);

    void UpdatePlan(uint64_t slot) override;
    void PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                      uint32_t subband,
                      std::vector<double>& sinrs) override;
    void ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                      uint32_t subband,
                      Transmission::Allocation& allocation,
                      std::vector<double>& sinrs) override;

    bool RecordUse(uint32_t linkIndex) override;

  private:
    /**
     * Reconfigure a link if it is new, or if its covariance has changed by at least a third of its
     * norm.
     */
    void ReconfigureIfChanged(uint32_t linkIndex, uint64_t slot);

    CsiCollector& m_collector;  ///< Owner of the CSI trackers
    CsiComponents m_components; ///< CSI algorithms and settings of the links

    Time m_refreshPeriod;   ///< Interval between covariance checks
    Time m_nextRefreshTime; ///< Time of the next covariance check
    uint64_t m_seed;        ///< Seed of the codebooks
    /// Covariance for which each link's feedback context was created
    std::vector<ComplexMatrix> m_covariances;
    ComplexVector m_beam; ///< Beam computed by the latest PredictSinrs() call
};

} // namespace ns3::fddmimo

#endif // FDD_HOP_BEAMFORMER_H
