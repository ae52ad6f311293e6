// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DESIGN_UPDATE_H
#define FDD_DESIGN_UPDATE_H

#include "fdd-cell-design.h"
#include "fdd-design-steps.h"

namespace ns3::fddmimo
{

// `useTightTolerance` is FeedbackScheme::IsQuickToRenew(), and `supportsContextUpdate` is
// FeedbackScheme::Follows().

/**
 * Set `isValid` to whether the groups and beams of `design` are still valid for the connected
 * `users`. No user may have lost more than 25% of its captured power, or have much more leakage
 * from other groups. A new user is compared with the mean of the existing users.
 */
DesignSteps ValidateBeams(const CellDesign& design,
                          std::span<const UserStatistics> users,
                          bool useTightTolerance,
                          bool& isValid);

/**
 * Add entries for new users, and recompute the eigenmodes of users whose covariance no longer
 * matches them. Set `hasChanged` to whether any entry has changed.
 */
DesignSteps UpdateUserEntries(CellDesign& design,
                              std::span<const UserStatistics> users,
                              bool useTightTolerance,
                              bool supportsContextUpdate,
                              bool& hasChanged);

} // namespace ns3::fddmimo

#endif // FDD_DESIGN_UPDATE_H
