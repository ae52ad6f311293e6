// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CELL_DESIGN_H
#define FDD_CELL_DESIGN_H

#include "fdd-outer-precoder.h"
#include "fdd-user-grouper.h"

#include "ns3/fdd-dimension-selector.h"
#include "ns3/fdd-port-statistics.h"

namespace ns3::fddmimo
{

/// The long-term stage of two-stage precoding: the user groups and each group's outer precoder.
struct CellDesign
{
    /// The entry of one user in the design.
    struct UserEntry
    {
        uint32_t groupIndex{0};      ///< Index of the user's group
        CovarianceFactor covariance; ///< Covariance factor for which this entry was computed
        /// Channel statistics over the group's beams; null if the user is not connected
        std::shared_ptr<const PortStatistics> portStatistics;
        std::vector<double> leakage; ///< Mean gain of each other group's beams at this user
        uint32_t indexInGroup{0};    ///< Index among the users of the group
        uint32_t covarianceIndex{0}; ///< Index among the distinct covariances of the group
        /// Delay-domain eigenmodes that correspond to `portStatistics`
        std::shared_ptr<const Eigenmodes> delayModes{};
        /// Whether bit errors made the user's reports unusable when the group's beams were computed
        bool hasHighBitErrorRate{false};
        /// Fraction of the user's channel power in its group's beams when they were computed
        double capturedFraction{1};
        /**
         * Leakage from all other groups divided by the power in the user's group, when the beams
         * were computed
         */
        double leakageRatio{0};
    };

    /// Outer precoder T_g (antennas x s_g) of each group
    std::vector<ComplexMatrix> precoders;
    std::vector<UserEntry> users;      ///< User entries, in input order
    CellStatistics statistics;         ///< Statistics for which the dimensions were selected
    std::optional<ArrayLayout> layout; ///< Layout of the antenna ports, if they are fixed

    /// For each group, whether the gain from CSI reports exceeds their overhead
    std::vector<bool> usesReports;
    uint32_t apertureSize{0}; ///< Number of antennas that the beams use
    /**
     * For each group, the mean power tr(R R') / tr(R') that a user with covariance R (row) receives
     * from a beam along a channel with covariance R' (column).
     */
    std::vector<RealMatrix> overlaps;

    /// @return The number of beams s_g of each group.
    Dimensions GetDimensions() const;

    /**
     * @return The entry of `user` in `group`, with user-specific eigenmodes. If
     *     `supportsContextUpdate`, it includes all eigenmodes that are significant relative to the
     *     noise.
     */
    UserEntry MakeUserEntry(const UserStatistics& user,
                            uint32_t group,
                            bool supportsContextUpdate) const;

    /// Assign the user and covariance indices within `group`, and compute its overlap matrix.
    void IndexGroupUsers(uint32_t group);

    /// @return The indices of the connected users of each group.
    Partition GetPartition() const;

    /// @return The current median Doppler shift of each group, in Hz.
    std::vector<double> ComputeMedianDopplers(
        std::span<const UserStatistics> currentStatistics) const;

    /// @return Whether no group's Doppler shift has changed by more than 30%.
    bool AreDopplersUnchanged(std::span<const UserStatistics> currentStatistics) const;
};

/// @return The median of `field` over `members`, which must not be empty.
double ComputeMedian(std::span<const UserStatistics> users,
                     const std::vector<uint32_t>& members,
                     double UserStatistics::* field);

/**
 * Remove the weakest of a user's `modes`, whose total leakage is far below the user's noise.
 * Stronger eigenmodes are retained because an unreported eigenmode cannot be nulled.
 */
void DiscardWeakModes(Eigenmodes& modes, double totalPower, const UserStatistics& user);

} // namespace ns3::fddmimo

#endif // FDD_CELL_DESIGN_H
