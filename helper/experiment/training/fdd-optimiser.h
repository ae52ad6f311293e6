// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_OPTIMISER_H
#define FDD_OPTIMISER_H

#include "ns3/fdd-network.h"

#include <functional>
#include <span>

namespace ns3::fddmimo
{

/// The settings of the Adam optimiser, with L2 regularisation and a learning rate schedule.
struct OptimiserSettings
{
    uint32_t batchSize{256};   ///< Number of samples per step
    double learningRate{1e-3}; ///< Initial learning rate
    double beta1{0.9};         ///< Decay rate of the gradient's first moment
    double beta2{0.999};       ///< Decay rate of the gradient's second moment
    /// L2 coefficient; l2 x weight is added to the gradient of each dense weight
    double l2{0};

    /// Number of equally spaced halvings of the learning rate; 0 selects a cosine decay to 0.
    uint32_t halvingCount{0};

    /// @return The learning rate when the fraction `progress` of the training is complete.
    double GetLearningRate(double progress) const;
};

/**
 * Trains one or more networks jointly with Adam.
 *
 * A batch is split into at least two shards of at most 256 samples each. Their gradients are added
 * in order, so the result depends on the seed but not on the thread count.
 */
class Optimiser
{
  public:
    /// A contiguous subset of a batch.
    struct Shard
    {
        Index firstSampleIndex; ///< Index of the shard's first sample in the batch
        Index sampleCount;      ///< Number of samples in the shard
        size_t index;           ///< Index of the shard, which selects its working memory
        /// One training pass per network, in the order of the networks
        std::span<TrainingPass> passes;
        Random& random; ///< Random generator of this shard and step
    };

    /**
     * A function that runs each pass forward and backward, and returns the loss summed over the
     * shard's samples.
     */
    using ShardLoss = std::function<double(const Shard&)>;

    /// The networks must outlive the optimiser. A `threadCount` of 0 uses all cores.
    Optimiser(std::vector<Network*> networks,
              const OptimiserSettings& settings,
              uint64_t seed,
              uint32_t threadCount);

    /// @return The number of shards of a batch.
    size_t GetShardCount() const;

    /**
     * Run one step when the fraction `progress` of the training is complete.
     *
     * @return The mean loss of the batch.
     */
    double RunStep(double progress, const ShardLoss& computeLoss);

  private:
    /// Adam's moment estimates for one network.
    struct Moments
    {
        Eigen::ArrayXf firstMoment;  ///< Moving average of the gradient
        Eigen::ArrayXf secondMoment; ///< Moving average of the squared gradient
    };

    /// Apply the summed gradients of the shards to network `networkIndex`.
    void UpdateNetwork(size_t networkIndex, double currentLearningRate);

    std::vector<Network*> m_networks; ///< Networks being trained
    OptimiserSettings m_settings;     ///< Optimiser settings
    uint64_t m_seed;                  ///< Seed of the shards' random generators
    uint32_t m_threadCount;           ///< Number of threads that process the shards
    uint64_t m_stepCount{0};          ///< Number of completed steps
    std::vector<Moments> m_moments;   ///< Moment estimates of each network
    /// Training passes, indexed by shard and then by network
    std::vector<std::vector<TrainingPass>> m_passes;
};

} // namespace ns3::fddmimo

#endif // FDD_OPTIMISER_H
