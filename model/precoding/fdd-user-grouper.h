// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_USER_GROUPER_H
#define FDD_USER_GROUPER_H

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-matrix.h"
#include "ns3/object.h"

#include <optional>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// The long-term statistics of one user that are available at the base station.
struct UserStatistics
{
    /// Factor of the channel covariance over the array's antennas
    CovarianceFactor covariance;
    double snr{1};                   ///< Total transmit power over noise, after path loss; linear
    std::optional<uint32_t> label{}; ///< Group label configured by the scenario, if any
    double doppler{0};               ///< Estimated maximum Doppler shift, in Hz
    /// Delay-domain eigenmodes; see FeedbackContext
    std::shared_ptr<const Eigenmodes> delayModes{};
    /// Linear interference-to-noise ratio when all other cells are fully loaded
    double interferenceToNoise{0};
    /// CSI error fraction caused by frequency selectivity; see UserCsi
    double selectivity{0};
    bool hasHighBitErrorRate{false}; ///< Whether bit errors make the user's CSI reports unusable
    uint32_t maxRank{1}; ///< Maximum number of layers with which the user may be scheduled

    /**
     * @return `predictedError`, the CSI error fraction, adjusted for the measured selectivity and
     *     bit errors.
     */
    double AdjustPredictedError(double predictedError) const
    {
        return hasHighBitErrorRate ? 1 : 1 - (1 - predictedError) * (1 - selectivity);
    }
};

/// The user indices of each group.
using Partition = std::vector<std::vector<uint32_t>>;

/// Extension point: partitions the users into groups based on their covariances.
class UserGrouper : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return A partition that contains every user exactly once.
    virtual Partition Group(std::span<const UserStatistics> users) = 0;

    /**
     * Overlapping groups null each other's signal. If the outer precoder captures less than this
     * fraction of a user's power, the user's group is merged with the group that overlaps it most.
     *
     * @return The threshold, as a fraction of the user's power.
     */
    virtual double GetMergeThreshold() const;
};

/// Groups users by the labels that the scenario configures. Users without a label form one group.
class GivenGrouper : public UserGrouper
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Partition Group(std::span<const UserStatistics> users) override;
    double GetMergeThreshold() const override;

  private:
    /// Attribute MergeBelow: captured power fraction below which groups are merged
    double m_mergeThreshold{0};
};

/// Groups users whose angular power spectra overlap, directly or transitively.
class ClusteredGrouper : public UserGrouper
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Partition Group(std::span<const UserStatistics> users) override;

  private:
    /// Attribute Overlap: cosine similarity above which two users share a group
    double m_overlapThreshold{0};
};

} // namespace ns3::fddmimo

#endif // FDD_USER_GROUPER_H
