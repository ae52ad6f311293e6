// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_APERTURE_H
#define FDD_APERTURE_H

#include "fdd-cell-designer.h"

namespace ns3::fddmimo
{

/**
 * @return The antenna indices, in both polarisations, of a corner sub-array that has approximately
 *     `fraction` of the antennas of `layout`.
 */
std::vector<Index> SelectSubarrayAntennas(const ArrayLayout& layout, double fraction);

/// @return A low-rank factor of the covariance `factor`, restricted to `antennaIndices`.
ComplexMatrix RestrictToAntennas(const ComplexMatrix& factor,
                                 const std::vector<Index>& antennaIndices);

/// The sub-array that a cell uses.
struct Aperture
{
    std::vector<Index> antennaIndices; ///< Indices of the antennas in use
    bool usesReports; ///< Whether the cell transmits CSI-RS and receives CSI reports
};

/**
 * Select the sub-array for two or more users with different covariances.
 *
 * More antennas give more gain, but resolve more eigenmodes per user than the CSI reports can
 * track, and need more CSI-RS. Each size is scored by the closed-form zero-forcing rate for the CSI
 * error that the feedback scheme predicts. For all sizes but the smallest, the users' statistics
 * must fit the signalling budget.
 *
 * `aperture` is set to that with the highest rate, which may be the full array without CSI reports.
 */
DesignSteps SelectAperture(std::span<const UserStatistics> users,
                           const CellDesigner& designer,
                           Aperture& aperture);

} // namespace ns3::fddmimo

#endif // FDD_APERTURE_H
