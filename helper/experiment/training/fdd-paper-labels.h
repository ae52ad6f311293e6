// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PAPER_LABELS_H
#define FDD_PAPER_LABELS_H

#include "ns3/fdd-paper-selector.h"

#include <functional>

namespace ns3::fddmimo
{

/// The row indices of a labelled sample. A data set is a matrix with one column per sample.
struct PaperSample
{
    static constexpr Index NUMBER = 0; ///< Row of the sample's index in its data set
    /// First of three rows of angular spreads, in degrees
    static constexpr Index SPREADS = 1;
    static constexpr Index SNR_DB = 4; ///< Row of total transmit power over noise, in dB
    static constexpr Index INPUT = 5;  ///< First of the 197 input rows of eq. 33
    /// First of three rows of optimal dimensions
    static constexpr Index LABELS = INPUT + PaperCell::INPUT_COUNT;
    static constexpr Index SIZE = LABELS + PaperCell::GROUPS; ///< Total number of rows
};

/// The settings of LabelPaperCells().
struct LabellingPlan
{
    uint64_t first{0};   ///< Index of the first sample
    uint64_t samples{0}; ///< Number of samples
    /// Number of samples that share spreads, bits and draws, and differ in SNR
    uint32_t samplesPerCell{20};
    uint32_t draws{2048}; ///< Number of channel draws per label
    uint64_t seed{0};     ///< Random seed of the entire data set
    uint32_t threads{0};  ///< Number of threads; 0 for all cores
    /// Optional callback that receives the completed fraction
    std::function<void(double)> progress{};
};

/**
 * Label samples of the paper's cell with the dimensions that maximise the mean rate.
 *
 * A sample depends only on the seed and its index, so concatenated shards equal one data set. Each
 * group is simulated separately, because inter-group interference reduces the rate of these groups
 * by less than 0.001%.
 *
 * @return A matrix of PaperSample::SIZE x samples.
 */
FloatMatrix LabelPaperCells(const LabellingPlan& plan);

} // namespace ns3::fddmimo

#endif // FDD_PAPER_LABELS_H
