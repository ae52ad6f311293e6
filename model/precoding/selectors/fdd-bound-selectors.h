// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BOUND_SELECTORS_H
#define FDD_BOUND_SELECTORS_H

#include "fdd-dimension-selector.h"

namespace ns3::fddmimo
{

/**
 * The paper's "lower bound" on the sum rate (eq. 28), with each group weighted by its user count.
 *
 * A negative numerator is set to 0. The formula omits the signal loss from quantisation, so it is
 * not a true bound, and it favours large dimensions. It is provided as the paper's baseline.
 */
class RateBound
{
  public:
    /// Precompute the matrix traces of eq. 28.
    explicit RateBound(const DimensionProblem& problem);

    /// @return The value of eq. 28 in bit/s/Hz. `dimensions` must be feasible.
    double operator()(const Dimensions& dimensions) const;

  private:
    /// The terms of eq. 28 for one group.
    struct Group
    {
        double streamCount{0}; ///< Number of streams K_g
        double gamma{0};       ///< Linear SNR per stream, P / (K sigma^2)
        double nullingLoss{0}; ///< Sum of the K_g - 1 largest eigenvalues of R_g
        /// Tr(T_c(s)^H R_g T_c(s)), indexed by [c][s]
        std::vector<std::vector<double>> traces;
    };

    double m_bits;               ///< Number of feedback bits B
    std::vector<Group> m_groups; ///< Terms of each group, in the order of the cell's groups
};

/// Algorithm 1 (problem P3): the common dimension of all groups that maximises RateBound.
class LowerBoundSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// If the groups' ranges do not intersect, each group uses its nearest feasible dimension.
    Dimensions Select(const DimensionProblem& problem) override;
};

/// Problem P2: the tuple that maximises RateBound. Above 1e6 tuples, it uses coordinate ascent.
class PerGroupLowerBoundSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;
};

} // namespace ns3::fddmimo

#endif // FDD_BOUND_SELECTORS_H
