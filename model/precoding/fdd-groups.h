// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_GROUPS_H
#define FDD_GROUPS_H

#include "ns3/fdd-geometry.h"
#include "ns3/fdd-linear-algebra.h"

#include <cstdint>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// The number of beams s_g of each group's outer precoder.
using Dimensions = std::vector<uint32_t>;

/// A JSDM group: users that share an outer precoder.
struct UserGroup
{
    /// Eigenmodes of R_g, the mean covariance of the users, without negligible eigenmodes
    Eigenmodes covariance;
    uint32_t users{0}; ///< Number of users, K_g; may be 0
    double gain{1};    ///< Linear factor on the cell's SNR, which models the group's path loss
    /// Labels of the configured groups that this group contains, if any
    std::vector<uint32_t> labels{};
    /// Number of beams required to reach every user with all its layers
    uint32_t requiredBeamCount{0};
    double doppler{0}; ///< Median of the users' maximum Doppler shifts, in Hz
    /// Delay-domain eigenmodes of one representative user; see FeedbackContext
    std::shared_ptr<const Eigenmodes> delayModes{};
    /// Number of streams from Medium::Layers assigned to this group; 0 if the scheduler selects it
    uint32_t fixedStreamCount{0};
};

/// The candidate beams of a group. The outer precoder T_g(s) consists of the first s beams.
struct OuterBeams
{
    ComplexMatrix beams; ///< Orthonormal beams (antennas x maximum dimension)
    /// Diagonal of T^H R_g T. Except with fixed ports, that matrix is diagonal, in descending order
    RealVector eigenvalues;
    /// Number r* of the group's dominant eigenmodes that all other groups' beams null
    uint32_t nulledModeCount{0};
};

/// The feasible range of a group's dimension.
struct DimensionRange
{
    /// Minimum dimension: the larger of K_g and the required beam count, limited to `most`
    uint32_t minDimension;
    /// Maximum dimension: min(r_g, M - sum of the other groups' nulled eigenmodes)
    uint32_t most;
};

/// The long-term statistics of a cell that are available at the base station.
struct CellStatistics
{
    std::vector<UserGroup> groups;      ///< User groups, of which at least one is not empty
    std::vector<OuterBeams> outerBeams; ///< Candidate outer beams of each group

    /// @return The feasible range of a group's dimensions.
    DimensionRange GetRange(size_t groupIndex) const;

    /// @return The mean power of each beam of `sourceGroup` in the channel of `victimGroup`.
    RealVector GetLeakage(size_t sourceGroup, size_t victimGroup) const;

    /**
     * Throw InvalidSetting if `dimensions` is infeasible. A dimension below a group's user count is
     * allowed.
     */
    void ValidateDimensions(const Dimensions& dimensions) const;
};

/**
 * Solve the large-system fixed point of zero forcing, in which nulling leaves the fraction 1 / (1 +
 * tau lambda) of each eigenmode.
 *
 * @param lambda Positive eigenvalues, in descending order.
 * @param nulledUserCount Number of nulled users; less than the number of eigenvalues.
 * @return The tau at which the sum of tau lambda / (1 + tau lambda) equals `nulledUserCount`.
 */
double SolveNullingFixedPoint(const Eigen::ArrayXd& lambda, Index nulledUserCount);

} // namespace ns3::fddmimo

#endif // FDD_GROUPS_H
