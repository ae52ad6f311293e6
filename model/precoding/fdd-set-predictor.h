// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SET_PREDICTOR_H
#define FDD_SET_PREDICTOR_H

#include "fdd-beamformer.h"
#include "fdd-inner-precoder.h"
#include "fdd-layer-sinr.h"

#include "ns3/fdd-matrix-batch.h"
#include "ns3/fdd-require.h"

#include <array>

namespace ns3::fddmimo
{

/**
 * Predicts the SINRs of a set of users without computing its beams, for BLOCK_SIZE candidates for
 * the set's next user at a time.
 *
 * The beams must be the columns of H A, where A = (H^H H + D)^-1 for the unit-norm directions H of
 * each group. The predictor stores A of the set, and borders it with each candidate's layers in a
 * SIMD lane. The loading D is that of a set of approximately this size, and a beam's mean power is
 * estimated from its angle to the layer's direction.
 */
class SetPredictor
{
  public:
    /// All arguments must outlive the predictor.
    SetPredictor(const CellDesign& design, const InnerPrecoder& precoder, LayerTable& layerTable);

    /// Discard all values that are derived from the CSI.
    void InvalidateCsi();

    /**
     * Implement Beamformer::PredictCandidateSinrs() at precoder index `prg`. Without `candidates`,
     * the first lane holds the SINRs of `set` alone. A call is fastest if it has the candidates of
     * the previous call, and extends its set.
     */
    void PredictSinrs(std::span<const ScheduledLink> set,
                      std::span<const ScheduledLink> candidates,
                      uint32_t prg,
                      std::vector<BlockLanes>& sinrs);

  private:
    /// A layer of the set. Its Layer has the same index in `m_layers`.
    struct Member
    {
        LayerLanes lanes;      ///< Properties of the layer, in all lanes
        uint32_t rank;         ///< Number of layers of the layer's user
        uint32_t classIndex;   ///< Index of the first member with the same covariance
        size_t nominalSetSize; ///< Set size for which `loading` was computed
        float loading;         ///< Entry of D
        /// Mean power from the beams of the set's users in the group with another covariance
        float overlapSum;
        float leakageSum; ///< Mean power from the beams of the set's users in other groups
    };

    /// The relation between one member of the set and each candidate of a block.
    struct Coupling
    {
        BlockLanes isSameGroup;      ///< 1 if the candidate is in the member's group, otherwise 0
        BlockLanes isSameCovariance; ///< 1 if it also has the member's covariance, otherwise 0
        BlockLanes overlap;          ///< The candidate's term of Member::overlapSum
        BlockLanes leakage;          ///< The candidate's term of Member::leakageSum
    };

    /// The layer with one index of each candidate of a block.
    struct CandidateLayers
    {
        std::array<Layer, BLOCK_SIZE> layers; ///< The layer of each candidate that has it
        LayerLanes lanes;                     ///< Properties of the layers

        BlockLanes loading; ///< Entry of D
        /// Directions, with one entry per port. Those of unused lanes and ports are 0.
        std::vector<ComplexBlockLanes> directions;
        /// Cached inner products of the leading members' directions with `directions`
        std::vector<ComplexBlockLanes> innerProducts;
    };

    /// Up to BLOCK_SIZE candidates.
    struct Block
    {
        std::span<const ScheduledLink> links; ///< The candidates, in `m_candidates`
        uint32_t maxRank{0};                  ///< Largest layer count of a candidate
        BlockLanes ranks;                     ///< Layer count of each candidate
        /// Set size for which the loading of each candidate was computed
        std::array<size_t, BLOCK_SIZE> nominalSetSizes{};
        std::array<CandidateLayers, MAX_RANK> layers; ///< Layers, by index
        std::vector<Coupling> couplings;              ///< Relation to the leading members
        BlockLanes groupLayerCount; ///< Number of those members in the candidate's group
        BlockLanes overlapSum;      ///< Member::overlapSum of the candidate, from those members
        BlockLanes leakageSum;      ///< Member::leakageSum of the candidate, from those members
    };

    /// Replace the members by the layers of `set`, and retain the cached values of a common prefix.
    void UpdateMembers(std::span<const ScheduledLink> set);

    /// Append the layers of `link` to the members.
    void AppendMembers(const ScheduledLink& link);

    /// Update A and the loadings, for groups that have `extraLayerCount` more layers than the set.
    void UpdateInverse(size_t extraLayerCount);

    /// Reset `block` for the candidates `links`.
    void InitialiseBlock(Block& block, std::span<const ScheduledLink> links) const;

    /// Update the layers and loadings of `block`, which depend on the set.
    void UpdateCandidateLayers(Block& block);

    /// Extend the couplings and inner products of `block` to all members.
    void UpdateCouplings(Block& block) const;

    /// Set `m_gains` to the desired and leakage gains of the members and the layers of `block`.
    void ComputeBeamGains(const Block& block);

    /// Set `sinrs` to the SINR of each user of the set, and then to that of the candidate.
    void ComputeSinrs(const Block& block, std::span<BlockLanes> sinrs);

    /// @return The entry of D for `layer` in a group with `nominalSetSize` layers.
    float ComputeLoading(const Layer& layer, size_t nominalSetSize) const;

    const CellDesign& m_design;               ///< Groups and statistics
    const InnerPrecoder& m_precoder;          ///< Source of the loadings
    LayerTable& m_layerTable;                 ///< Source of the layers
    size_t m_maxPortCount{0};                 ///< Largest number of ports of a group
    uint32_t m_prg{0};                        ///< Precoder index of the cached values
    std::vector<ScheduledLink> m_set;         ///< Users of the set
    std::vector<Layer> m_layers;              ///< Layers of the set
    std::vector<Member> m_members;            ///< Members, followed by reusable entries
    std::vector<uint32_t> m_groupLayerCounts; ///< Number of members in each group
    Eigen::MatrixXcf m_directions;            ///< Direction of each member, padded with zeros
    Eigen::MatrixXcf m_gram;                  ///< Upper triangle of H^H H
    FloatBatch m_inverse;                     ///< A^T, with the entries of each row in lanes
    size_t m_inverseSize{0};                  ///< Number of leading members in `m_inverse`
    std::vector<ScheduledLink> m_candidates;  ///< Candidates of `m_blocks`
    std::vector<Block> m_blocks;     ///< Blocks of candidates, followed by reusable entries
    std::vector<LayerGains> m_gains; ///< Scratch buffer: gains of the members and candidate layers
};

} // namespace ns3::fddmimo

#endif // FDD_SET_PREDICTOR_H
