// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BEAMFORMER_H
#define FDD_BEAMFORMER_H

#include "ns3/fdd-csi-collector.h"
#include "ns3/fdd-lanes.h"

namespace ns3::fddmimo
{

/// A link that is scheduled on its strongest layers.
struct ScheduledLink
{
    uint32_t linkIndex;     ///< Index of the link among the links of the array
    uint32_t layerCount{1}; ///< Number of layers; at most the rank of the link's channel estimate

    /// @return Whether all fields are equal.
    bool operator==(const ScheduledLink&) const = default;
};

/// Computes beams from the CSI in an array's trackers, and configures the links' CSI measurements.
class Beamformer
{
  public:
    /// The beamforming state that is valid until the next UpdatePlan() call.
    struct Plan
    {
        /// Maximum number of simultaneously scheduled links in each group
        std::vector<uint32_t> dimensions;
        std::vector<uint32_t> groupIndices; ///< Group index of each link
        /// Linear gain of a statistical beam on each link, for link adaptation
        std::vector<double> statisticalGains;
        double pilotResourceElements{0}; ///< Number of CSI-RS resource elements per report period
    };

    virtual ~Beamformer() = default;

    /**
     * Start `slot`. If the connected links or their statistics have changed, reconfigure their
     * trackers.
     */
    virtual void UpdatePlan(uint64_t slot) = 0;

    /**
     * Set `sinrs` to the predicted linear per-layer SINR of each of `scheduledLinks`, if they are
     * scheduled together in `subband`.
     */
    virtual void PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                              uint32_t subband,
                              std::vector<double>& sinrs) = 0;

    /// @return Whether PredictCandidateSinrs() is implemented. The default is false.
    virtual bool PredictsCandidates() const
    {
        return false;
    }

    /**
     * Do the work of PredictSinrs() for `set` plus each one of `candidates`. `sinrs` has the layout
     * of SchedulingProblem::candidateRates.
     */
    virtual void PredictCandidateSinrs(std::span<const ScheduledLink> /*set*/,
                                       std::span<const ScheduledLink> /*candidates*/,
                                       uint32_t /*subband*/,
                                       std::vector<BlockLanes>& /*sinrs*/)
    {
    }

    /**
     * Set the beams of `allocation`, which lies in `subband`, to one unit-norm column per layer of
     * `scheduledLinks`, in order. Set `sinrs` to their predicted SINRs.
     */
    virtual void ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                              uint32_t subband,
                              Transmission::Allocation& allocation,
                              std::vector<double>& sinrs) = 0;

    /**
     * Record that a link of the latest ComputeBeams() call is scheduled in this slot.
     * @return Whether its beam is based on its channel estimate, if it has one.
     */
    virtual bool RecordUse(uint32_t linkIndex) = 0;

    /// @return The current plan.
    const Plan& GetPlan() const
    {
        return m_plan;
    }

  protected:
    Plan m_plan; ///< Current plan, set by the subclass
};

} // namespace ns3::fddmimo

#endif // FDD_BEAMFORMER_H
