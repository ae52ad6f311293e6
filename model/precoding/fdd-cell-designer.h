// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_DESIGNER_H
#define FDD_CELL_DESIGNER_H

#include "fdd-cell-design.h"
#include "fdd-design-steps.h"

namespace ns3::fddmimo
{

/// The algorithms and parameters that compute a CellDesign.
struct CellDesigner
{
    UserGrouper& grouper;        ///< Algorithm that partitions the users into groups
    OuterPrecoder& precoder;     ///< Algorithm that computes each group's outer beams
    DimensionSelector& selector; ///< Algorithm that selects each group's number of beams
    CsiModel csiModel;           ///< CSI model for selectors that use the paper's error model
    /// CSI error prediction for selectors that use the feedback scheme's error model
    ErrorPredictor errorPredictor;
    ArrayLayout arrayLayout; ///< Antenna layout of the base station
    /// Whether the feedback scheme preserves its state when its context changes
    bool supportsContextUpdate{false};
    /// Fraction of the downlink resource elements used by the CSI-RS of one port
    double overheadPerPort{0};
    uint32_t apertureSize{0}; ///< Number of antennas of the current design; 0 if there is none
    /// Maximum resource elements for the statistics of all users, if statistics are signalled.
    std::optional<double> signallingBudget{};
    /// Number of layers for which the groups need beams (Medium::Layers)
    uint32_t fixedLayerCount{0};

    /// @return The design for `allUsers`. A user without a covariance is treated as not connected.
    CellDesign ComputeDesign(std::span<const UserStatistics> allUsers, uint64_t seed) const;

    /// Set `design` to the result of ComputeDesign(), in steps.
    DesignSteps ComputeDesignInSteps(std::span<const UserStatistics> allUsers,
                                     uint64_t seed,
                                     CellDesign& design) const;

    /**
     * Update the Doppler shifts of `design`. @return Whether the selector returns the same
     * dimensions.
     */
    bool RevalidateDimensions(CellDesign& design,
                              std::span<const UserStatistics> allUsers,
                              uint64_t seed) const;

    /// @return Whether `design` uses reports although their overhead exceeds their gain in every
    /// group, at the current Doppler shifts of `allUsers`.
    bool AreReportsObsolete(const CellDesign& design,
                            std::span<const UserStatistics> allUsers) const;
};

} // namespace ns3::fddmimo

#endif // FDD_CELL_DESIGNER_H
