// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_HOP_TRAINING_H
#define FDD_HOP_TRAINING_H

#include "fdd-optimiser.h"

#include "ns3/fdd-hop-networks.h"

#include <functional>

namespace ns3::fddmimo
{

/// The training settings of feedback networks.
struct FeedbackTraining
{
    uint32_t bits{6}; ///< Number of feedback bits B
    /// Range of the uniformly drawn pilot SNR of a sample, in dB
    std::array<double, 2> snrDb{-10, 20};
    uint32_t iterations{0}; ///< Number of training steps; 0 selects the recipe's default
    uint32_t batchSize{0};  ///< Samples per step; 0 selects the recipe's default
    uint64_t seed{0};       ///< Random seed of the initial weights and the samples
    /// Number of threads, or 0 for all cores; it does not affect the result
    uint32_t threadCount{0};

    /**
     * Optional callback that receives the step number, the total step count, the loss and the mean
     * |H c|^2 after each step.
     */
    std::function<void(uint32_t, uint32_t, double, double)> observe{};

    /**
     * Throw InvalidSetting if `bits` is not from 1 to `maxBits`, or if `snrDb` is an invalid range.
     */
    void Check(uint32_t maxBits) const;

    /// @return A random pilot noise variance for one sample.
    double DrawNoiseVariance(Random& random) const;
};

/// Default number of training steps of TrainHop().
constexpr uint32_t DEFAULT_FEEDBACK_ITERATIONS = 1600;
/// Maximum number of bits that TrainHop() supports.
constexpr uint32_t MOST_SCORED_BITS = 12;

/**
 * Train the networks of one hop with the default recipe (eq. 14-15 of the relay paper).
 *
 * The encoder scores each of the 2^B codes with one dense layer on Y^H Y, and fixed layers convert
 * the maximum score to bits. The decoder's fixed layers convert the bits back to the code, whose
 * beam is a column of the last layer. The scores are regressed on the gains of the beams, and each
 * beam is updated by gradient ascent on the gain of the samples that select it. No gradient is
 * propagated through the bits, which prevents codebook collapse.
 *
 * @param context The channel statistics and the pilots.
 * @param training Training settings.
 * @param initialNetworks Initial networks of this recipe, or null.
 * @return The trained networks.
 */
HopNetworks TrainHop(const FeedbackContext& context,
                     const FeedbackTraining& training,
                     const HopNetworks* initialNetworks = nullptr);

/**
 * Compute the beamforming gain of a decoder output, and its gradient.
 *
 * @param channel The channel matrix H.
 * @param output The decoder output, which defines the beam c.
 * @param gradient Set to the gradient of the gain with respect to `output`.
 * @return The gain |H c|^2.
 */
double ComputeGainGradient(const ComplexMatrix& channel,
                           const Eigen::Ref<const FloatVector>& output,
                           Eigen::Ref<FloatVector> gradient);

} // namespace ns3::fddmimo

#endif // FDD_HOP_TRAINING_H
