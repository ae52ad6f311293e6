// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BEAM_PLANNER_H
#define FDD_BEAM_PLANNER_H

#include "fdd-set-predictor.h"

#include "ns3/fdd-combining.h"

namespace ns3::fddmimo
{

/**
 * The short-term stage of two-stage precoding: computes the beams and the predicted SINRs of a set
 * of users.
 *
 * It uses channel estimates and long-term statistics, never the true channel. Layers have equal
 * power. A user's SINR is the EffectiveSinr of PredictLayerSinrs() over its layers.
 */
class BeamPlanner
{
  public:
    /**
     * `design` must outlive the planner. `csiProvider` is called at most once per user after each
     * InvalidateCsi() call.
     */
    BeamPlanner(const CellDesign& design,
                Ptr<InnerPrecoder> precoder,
                LayerTable::Resolution resolution,
                std::function<UserCsi(uint32_t user)> csiProvider);
    BeamPlanner(const BeamPlanner&) = delete;
    BeamPlanner& operator=(const BeamPlanner&) = delete;

    /// Invalidate the cached CSI of all users, at the start of a slot.
    void InvalidateCsi();

    /// Implement Beamformer::PredictSinrs(), on the central PRG of `subband`.
    void PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                      uint32_t subband,
                      std::vector<double>& sinrs);

    /// Implement Beamformer::PredictCandidateSinrs(), on the central PRG of `subband`.
    void PredictCandidateSinrs(std::span<const ScheduledLink> set,
                               std::span<const ScheduledLink> candidates,
                               uint32_t subband,
                               std::vector<BlockLanes>& sinrs);

    /**
     * Implement Beamformer::ComputeBeams(). Each beam is T_g v, for outer precoder T_g and inner
     * beam v.
     */
    void ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                      uint32_t subband,
                      Transmission::Allocation& allocation,
                      std::vector<double>& sinrs);

    /// @return The first layer of `user`, which must be in the latest ComputeBeams() call.
    const Layer& GetFirstLayer(uint32_t user) const;

  private:
    /// @return The precoder index at the centre of `subband`.
    uint32_t GetCentralPrg(uint32_t subband) const;

    /// Set `beams` to those of `scheduledLinks` in `prg`, and add their SINRs to
    /// `m_effectiveSinrs`.
    void ComputePrgBeams(std::span<const ScheduledLink> scheduledLinks,
                         uint32_t prg,
                         ComplexMatrix& beams);

    /// Set the columns of `beams` and the lanes of `m_gains` for the layers of `group`.
    void ComputeGroupBeams(uint32_t group, ComplexMatrix& beams);

    /// Set the interference and noise terms of `m_gains` for the layer with index `k`.
    void AddInterferenceGains(size_t k);

    const CellDesign& m_design;          ///< Groups and outer precoders
    Ptr<InnerPrecoder> m_precoder;       ///< Algorithm that computes the inner beams
    LayerTable::Resolution m_resolution; ///< Frequency resolution of the estimates
    LayerTable m_layerTable;             ///< CSI of the users in this slot
    SetPredictor m_predictor;            ///< Predictor of the SINRs of candidate sets
    /// Whether the only outer precoder is the identity matrix
    bool m_hasIdentityPrecoder;
    std::vector<Layer> m_layers;     ///< Layers of the latest ComputePrgBeams() call
    std::vector<LayerGains> m_gains; ///< Gains of `m_layers`, one per lane
    /// Effective SINR accumulator of each link in the set
    std::vector<EffectiveSinr> m_effectiveSinrs;
    std::vector<ScheduledLink> m_predictedLinks; ///< Set of the latest PredictSinrs() call
    uint32_t m_predictedSubband{0};              ///< Sub-band of that call
    std::vector<BlockLanes> m_sinrLanes;         ///< Result of `m_predictor` for that call
};

} // namespace ns3::fddmimo

#endif // FDD_BEAM_PLANNER_H
