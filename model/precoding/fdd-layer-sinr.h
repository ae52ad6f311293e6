// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LAYER_SINR_H
#define FDD_LAYER_SINR_H

#include "fdd-layer-table.h"

#include "ns3/fdd-lanes.h"

namespace ns3::fddmimo
{

/// The properties of BLOCK_SIZE layers that do not depend on their beams. An unused lane has no
/// power.
struct LayerLanes
{
    /// Mark all lanes as unused.
    void Clear();

    /// Set `lane` to `layer`, whose user has `rank` layers.
    void SetLane(Index lane, const Layer& layer, uint32_t rank);

    /// Set all lanes to `layer`, whose user has `rank` layers.
    void SetAllLanes(const Layer& layer, uint32_t rank);

    BlockLanes estimatePower; ///< Power of the channel estimate; 0 for a statistical beam
    BlockLanes alignedPower;  ///< See Layer::alignedPower
    BlockLanes meanPortPower; ///< See Layer::meanPortPower
    BlockLanes errorFraction; ///< See Layer::errorFraction
    BlockLanes inverseSinr;   ///< Reciprocal of Layer::sinr
    /// Upper limit of the fraction of the interference that remains after the receiver
    BlockLanes maxResidualFraction;
    BlockLanes inverseRowGain;  ///< Reciprocal of the receive gain that the CQI does not include
    BlockLanes diversityWeight; ///< 1 if the other receive dimensions add signal power, otherwise 0
    BlockLanes maxSinr;         ///< Upper limit of the SINR

    /// A receive dimension that the user's layers leave free for IRC.
    struct IrcDimension
    {
        BlockLanes gain;         ///< Relative gain of the dimension; 0 if the user lacks it
        BlockLanes harmonicGain; ///< Harmonic mean of the gains of this and the stronger dimensions
    };

    std::vector<IrcDimension> ircDimensions; ///< Free receive dimensions, strongest first

  private:
    /// Call `assign(member, value)` for each member, with the value for `layer`.
    template <typename Assign>
    void AssignLayer(const Layer& layer, uint32_t rank, const Assign& assign);
};

/**
 * The predicted gains of BLOCK_SIZE layers in their sets. Powers are for unit-norm beams and a
 * receive dimension of unit gain.
 */
struct LayerGains
{
    BlockLanes desiredGain;     ///< Squared cosine between the layer's direction and its beam v
    BlockLanes leakageGain;     ///< Sum of the squared cosines to the other beams of the group
    BlockLanes beamPower;       ///< Mean power v^H R v of the layer's beam
    BlockLanes otherBeamPower;  ///< Sum of v^H R v over the beams of the group's other users
    BlockLanes otherLayerCount; ///< Number of layers of the group's other users
    /// Noise plus inter-cell and inter-group interference, divided by the power of one layer
    BlockLanes noisePower;
};

/**
 * @return The linear SINR for link adaptation: approximately the 10th percentile of the signal
 *     power, divided by the mean interference plus noise after MMSE-IRC.
 */
BlockLanes PredictLayerSinrs(const LayerLanes& layers, const LayerGains& gains);

} // namespace ns3::fddmimo

#endif // FDD_LAYER_SINR_H
