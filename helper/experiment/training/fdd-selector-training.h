// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SELECTOR_TRAINING_H
#define FDD_SELECTOR_TRAINING_H

#include "fdd-paper-labels.h"
#include "fdd-supervised.h"

namespace ns3::fddmimo
{

/// The parameter ranges of random cells.
struct CellRange
{
    uint32_t minAntennaCount{32};  ///< Minimum number of antennas; the count is log-uniform
    uint32_t maxAntennaCount{256}; ///< Maximum number of antennas
    uint32_t maxGroupCount{6};     ///< Maximum number of groups; the minimum is 1
    uint32_t maxUserCount{10};     ///< Maximum number of users per group; the minimum is 1
};

/// The range that NeuralSelector is trained on.
struct RateTrainingRange
{
    static constexpr CellRange CELLS{16, 256, 6, 12};   ///< Range of the cell geometry
    static constexpr std::array<double, 2> BITS{1, 16}; ///< Range of the feedback bits B
    /// Range of the SNR per stream, in dB
    static constexpr std::array<double, 2> GAMMA_DB{-35, 45};
};

/// The recipe of NeuralSelector's built-in weights.
constexpr Recipe RATE_RECIPE{{.batchSize = 512, .learningRate = 3e-3, .beta2 = 0.99},
                             ComputeAbsoluteError,
                             40};

/**
 * @return The network of NeuralSelector, trained on `samples` from LabelRandomCells(). The last 5%
 *     are the validation set.
 */
WeightFile TrainNeuralSelector(const FloatMatrix& samples,
                               const Recipe& recipe,
                               const TrainingRun& run,
                               const std::string& command);

/// The recipe of Kang et al., Section 5.2.4.
constexpr Recipe PAPER_DIMENSION_RECIPE{{.batchSize = 1000,
                                         .learningRate = 1e-3,
                                         .beta1 = 0.98,
                                         .beta2 = 0.99,
                                         .l2 = 0.01,
                                         .halvingCount = 2},
                                        ComputeBinaryCrossEntropy,
                                        3000,
                                        5,
                                        8};

/// The recipe of the built-in weights: 1/50 of the paper's L2 coefficient, and a short schedule.
constexpr Recipe DEFAULT_DIMENSION_RECIPE{
    {.batchSize = 500, .learningRate = 1e-3, .beta2 = 0.99, .l2 = 2e-4},
    ComputeBinaryCrossEntropy,
    5};

/**
 * Train the paper's three networks, each with layer widths 197-200x6-64.
 *
 * @param samples Samples from LabelPaperCells(). The last 15% are the validation set.
 * @param recipe Training hyperparameters.
 * @param run Execution settings. Its callback is invoked for each group's network in sequence.
 * @param command Training command, stored in the file's metadata.
 * @return The networks, for PaperNeuralSelector.
 */
WeightFile TrainPaperSelector(const FloatMatrix& samples,
                              const Recipe& recipe,
                              const TrainingRun& run,
                              const std::string& command);

} // namespace ns3::fddmimo

#endif // FDD_SELECTOR_TRAINING_H
