// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SUPERVISED_H
#define FDD_SUPERVISED_H

#include "fdd-losses.h"
#include "fdd-optimiser.h"

namespace ns3::fddmimo
{

/// Input samples and their targets, one column per sample.
struct LabelledSet
{
    FloatView inputs;  ///< Inputs, features x samples
    FloatView targets; ///< Targets, outputs x samples
};

/// The hyperparameters for training a network on labelled samples.
struct Recipe
{
    OptimiserSettings optimiser{};          ///< Optimiser settings
    LossFunction loss{ComputeSquaredError}; ///< Loss function to minimise
    uint32_t epochs{10};                    ///< Maximum number of epochs
    uint32_t validationPeriodEpochs{1};     ///< Number of epochs between validations
    /**
     * Number of consecutive validations without a lower loss at which training stops; 0 disables
     * early stopping
     */
    uint32_t maxValidationsWithoutImprovement{0};
    /// If positive, the number of steps between validations; it overrides `validationPeriodEpochs`
    uint32_t validateSteps{0};
    double enoughAccuracy{2}; ///< Validation accuracy at which training stops
};

/// The mean loss and the classification accuracy of a network on a sample set.
struct Score
{
    double loss{0}; ///< Mean loss per sample
    /// Fraction of samples whose maximum output is at the index of the maximum target
    double accuracy{0};
};

/// The state of training at a validation.
struct EpochReport
{
    double epoch;     ///< Number of completed epochs, including the fraction of the current one
    uint64_t steps;   ///< Number of completed steps
    double seconds;   ///< Wall-clock training time in s, excluding validation
    Score training;   ///< Score over the batches since the previous validation
    Score validation; ///< Score of the current weights on the validation set
};

/// The execution settings of a training run.
struct TrainingRun
{
    uint64_t seed{0};        ///< Random seed of the sample order
    uint32_t threadCount{0}; ///< Number of threads; 0 for all cores
    /// Optional callback invoked after each validation
    std::function<void(const EpochReport&)> onValidation{};
};

/// @return The score of `network` on `samples`.
Score EvaluateNetwork(const Network& network,
                      const LabelledSet& samples,
                      LossFunction loss,
                      uint32_t threadCount);

/// Train `network` on shuffled batches, and restore the weights with the minimum validation loss.
void TrainNetwork(Network& network,
                  const LabelledSet& training,
                  const LabelledSet& validation,
                  const Recipe& recipe,
                  const TrainingRun& run);

} // namespace ns3::fddmimo

#endif // FDD_SUPERVISED_H
