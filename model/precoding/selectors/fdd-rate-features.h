// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RATE_FEATURES_H
#define FDD_RATE_FEATURES_H

#include "fdd-dimension-selector.h"

#include "ns3/fdd-network.h"

namespace ns3::fddmimo
{

/**
 * An approximation of the rate of a group with s dimensions, in features that do not depend on the
 * cell size.
 *
 * In the large-system limit, nulling K - 1 users leaves the fraction 1 / (1 + tau lambda_i) of
 * eigenmode i, where tau is such that the removed fractions sum to K - 1. This gives approximations
 * of the signal, the interference and the beam powers, so that a network only has to predict a
 * correction.
 */
class GroupRateApproximation
{
  public:
    static constexpr Index FEATURE_COUNT = 18; ///< Number of network inputs

    /**
     * Approximate a group that uses all `eigenvalues` for `streamCount` users with `bits` feedback
     * bits each.
     */
    GroupRateApproximation(const Eigen::Ref<const RealVector>& eigenvalues,
                           uint32_t streamCount,
                           double bits);

    /**
     * @return The mean interference power of the group's streams on a channel, from the `leakage`
     *     of each beam into it.
     */
    double ComputeCausedInterference(const RealVector& leakage) const;

    /**
     * @param gamma The linear SNR of one stream.
     * @param interGroupInterference The mean power from other groups, relative to a stream's power.
     * @param features Set to the network inputs.
     * @return The approximate rate of one user in bit/s/Hz. The network predicts ln(true /
     *     approximate).
     */
    double ComputeRateAndFeatures(double gamma,
                                  double interGroupInterference,
                                  Eigen::Ref<FloatVector> features) const;

  private:
    /// Number of features that do not depend on the SNR
    static constexpr int SHAPE_FEATURE_COUNT = 13;

    Eigen::ArrayXd m_beamPowers; ///< Total power of all streams on each beam
    double m_signal;             ///< Mean gain of a user's desired stream
    double m_interference;       ///< Mean gain of the group's other streams
    /// Features of the eigenvalue spectrum, the load and the feedback
    Eigen::Matrix<float, SHAPE_FEATURE_COUNT, 1> m_shapeFeatures;
};

/// The rate approximations of all candidates of a cell, and the interference between its groups.
class CellRateApproximation
{
  public:
    /// All candidates of a group must support the same number of streams.
    CellRateApproximation(const CellStatistics& cell, double bits, const Candidates& candidates);

    /// @return The number of simultaneously scheduled users of group `groupIndex`.
    uint32_t GetStreamCount(size_t groupIndex) const;

    /// @return The linear SNR per stream of group `groupIndex`, for the cell's total `snr`.
    double GetStreamSnr(size_t groupIndex, double snr) const;

    /**
     * @return Whether the dimension of the source group significantly changes the interference in
     *     the victim group, for the cell's total `snr`.
     */
    bool HasSignificantCoupling(size_t sourceGroupIndex, size_t victimGroupIndex, double snr) const;

    /**
     * Call GroupRateApproximation::ComputeRateAndFeatures() for group `groupIndex`, with the
     * dimensions of all groups from `choice`.
     */
    double ComputeRateAndFeatures(size_t groupIndex,
                                  const CandidateIndices& choice,
                                  double snr,
                                  Eigen::Ref<FloatVector> features) const;

  private:
    /// The approximations of one group.
    struct Group
    {
        uint32_t streamCount{0}; ///< Number of simultaneously scheduled users
        double gain{1};          ///< Linear gain applied to the cell's SNR
        std::vector<GroupRateApproximation> approximations; ///< Approximation for each candidate
        /// Interference caused in other groups, candidates x victim groups
        RealMatrix causedInterference;
    };

    std::vector<Group> m_groups;    ///< Data of each group, in the order of the cell's groups
    uint32_t m_totalStreamCount{0}; ///< Number of streams of all groups
};

} // namespace ns3::fddmimo

#endif // FDD_RATE_FEATURES_H
