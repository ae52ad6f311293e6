// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_JSDM_BEAMFORMER_H
#define FDD_JSDM_BEAMFORMER_H

#include "fdd-beam-planner.h"
#include "fdd-beamformer.h"
#include "fdd-cell-designer.h"

namespace ns3::fddmimo
{

/// The algorithms of two-stage precoding.
struct JsdmComponents
{
    Ptr<UserGrouper> grouper;         ///< Algorithm that partitions the users into groups
    Ptr<OuterPrecoder> outerPrecoder; ///< Algorithm that computes each group's outer beams
    Ptr<DimensionSelector> selector;  ///< Algorithm that selects each group's number of beams
    Ptr<InnerPrecoder> innerPrecoder; ///< Algorithm that separates the users within a group
};

/**
 * Multi-user beamformer based on JSDM. Each link reports the CSI of its layers over its group's
 * beams.
 */
class JsdmBeamformer : public Beamformer
{
  public:
    /// The components and parameters of the beamformer.
    struct Settings
    {
        JsdmComponents jsdm; ///< Precoding algorithms
        CsiComponents csi;   ///< CSI algorithms and settings of the links
        std::vector<std::optional<uint32_t>> groupLabels; ///< Configured group label of each link
        ArrayLayout arrayLayout;                          ///< Antenna layout of the array
        uint32_t resourceBlockCount;                      ///< Number of resource blocks in the band
        Time refreshPeriod; ///< Interval between validity checks of the design
        /// Trace fired with the dimensions of each new design
        const TracedCallback<const Dimensions&>& designTrace;
    };

    /// `collector` must outlive this object. `seed` seeds the codebooks and the dimension selector.
    JsdmBeamformer(CsiCollector& collector, Settings settings, uint64_t seed);

    void UpdatePlan(uint64_t slot) override;
    void PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                      uint32_t subband,
                      std::vector<double>& sinrs) override;
    bool PredictsCandidates() const override;
    void PredictCandidateSinrs(std::span<const ScheduledLink> set,
                               std::span<const ScheduledLink> candidates,
                               uint32_t subband,
                               std::vector<BlockLanes>& sinrs) override;
    void ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                      uint32_t subband,
                      Transmission::Allocation& allocation,
                      std::vector<double>& sinrs) override;
    bool RecordUse(uint32_t linkIndex) override;

  private:
    /**
     * Set `users` to the statistics of each link, with a null covariance if it is not connected.
     * The design's covariances are reused unless the link is new or `isRefreshDue`.
     */
    DesignSteps CollectUserStatistics(bool isRefreshDue, std::vector<UserStatistics>& users) const;

    /// @return Whether the design uses reports that no longer have a benefit.
    bool AreReportsObsolete() const;

    /**
     * Update the design: recompute it if its beams are no longer valid, otherwise update individual
     * users. If `isRefreshDue` is false, only new users are considered.
     */
    DesignSteps UpdateDesign(bool isRefreshDue);

    /// @return A designer with the current settings.
    CellDesigner MakeDesigner() const;

    /// Replace the design by a new one for `users` or, if that is empty, for new statistics.
    DesignSteps ReplaceDesign(std::vector<UserStatistics> users);

    /// @return The maximum number of layers with which `link` may be scheduled.
    uint32_t GetMaxRank(const PhyLink& link) const;

    /// @return The CSI measurement and report configuration of a link under the current design.
    CsiConfiguration MakeConfiguration(uint32_t linkIndex) const;

    /**
     * Reconfigure each link whose beams or eigenmodes differ from the current design, and update
     * the plan.
     */
    void ApplyDesign();

    CsiCollector& m_collector;            ///< Owner of the CSI trackers
    Settings m_settings;                  ///< Settings passed to the constructor
    Random m_random;                      ///< Generator of the dimension selector's seeds
    uint64_t m_seed;                      ///< Seed of the codebooks
    CellDesign m_design;                  ///< Current groups and outer precoders
    std::optional<BeamPlanner> m_planner; ///< Inner beam planner for m_design
    /// Update of the design that is in progress. It changes `m_design` only in its last step.
    std::optional<DesignJob> m_job;
    /// Outer precoder of each group, shared with the links' CSI configurations
    std::vector<std::shared_ptr<const ComplexMatrix>> m_sharedPrecoders;
    /// First slot in which the design is recomputed even if it is valid
    uint64_t m_nextDesignSlot{0};
    uint64_t m_slot{0}; ///< Index of the current slot
    /// Earliest time of the next check that the signalling overhead limit allows
    Time m_earliestRefreshTime;
    Time m_nextRefreshTime; ///< Time of the next periodic check of the design
};

} // namespace ns3::fddmimo

#endif // FDD_JSDM_BEAMFORMER_H
