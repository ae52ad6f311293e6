// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RANK_ALLOCATOR_H
#define FDD_RANK_ALLOCATOR_H

#include "fdd-user-scheduler.h"

namespace ns3::fddmimo
{

/**
 * Selects the number of layers that each user of a cell gets when it is scheduled.
 *
 * A user's rank indicator is valid for single-user MIMO. In multi-user MIMO, an additional layer
 * uses a receive dimension with which the user would otherwise suppress interference. A user
 * therefore gets that layer only if it increases the proportional-fair sum of a set that was first
 * filled with one layer per user.
 */
class RankAllocator
{
  public:
    /// The input for one user in one slot.
    struct User
    {
        bool hasData{false}; ///< Whether the user has downlink data
        /// Whether the user is available without a relay; other users get one layer
        bool isDirect{false};
        uint32_t rankIndicator{1}; ///< Rank indicator of the latest CSI report
        /// Maximum rank that the user's antennas and CSI configuration allow
        uint32_t maxRank{1};
    };

    /// Use the user limit of `scheduler`; `exactLayerCount` is the attribute Medium::Layers.
    RankAllocator(Ptr<const UserScheduler> scheduler, uint32_t exactLayerCount);

    /// Create or reset the history at `userIndex`.
    void AddUser(uint32_t userIndex);

    /// Set the layer count of each user in `problem`, for a channel with `subbandCount` subbands.
    void AllocateRanks(std::span<const User> users,
                       uint32_t subbandCount,
                       SchedulingProblem& problem);

    /// Record the bits that a user is granted in this slot.
    void AddGrant(uint32_t userIndex, double bitCount);

    /// @return The maximum rank that users should report at the cell's recent load.
    uint32_t GetRankLimit() const
    {
        return m_rankLimit;
    }

    /// @return The running mean of the number of users with data.
    double GetMeanActiveUserCount() const
    {
        return m_meanActiveUserCount;
    }

  private:
    /// The running statistics of one user.
    struct UserHistory
    {
        double meanBits{0};    ///< Exponentially weighted sum of the granted bits
        double meanRank{1};    ///< Mean rank over the searches that selected the user
        double searchCount{0}; ///< Number of searches that selected the user
    };

    /// Distribute Medium::Layers among the available users.
    void DistributeExactLayers(std::span<const User> users, SchedulingProblem& problem);

    /**
     * Search for the best set and ranks in one subband, up to the current layer counts of
     * `problem`, and update `meanRank` of the selected users.
     */
    void SearchRanks(std::span<const User> users, SchedulingProblem& problem);

    /// @return The proportional-fair weight of the user with `userIndex`.
    double ComputeWeight(uint32_t userIndex) const;

    /// @return The proportional-fair sum of a set.
    double ComputeUtility(const SchedulingProblem& problem, std::span<const uint32_t> userSet);

    Ptr<const UserScheduler> m_scheduler; ///< Scheduler that limits the size of a set
    uint32_t m_exactLayerCount;           ///< Attribute Medium::Layers
    std::vector<UserHistory> m_history;   ///< Running statistics, by user index
    double m_meanActiveUserCount{1};      ///< Running mean of the number of users with data
    double m_minMeanBits{1};     ///< Lower bound of UserHistory::meanBits in the current search
    uint32_t m_rankLimit{1};     ///< Maximum rank that users should report
    uint64_t m_slotCount{0};     ///< Number of AllocateRanks() calls with a rank decision
    uint32_t m_nextUserIndex{0}; ///< Lowest user index that may start the next search
    std::vector<double> m_rates; ///< Scratch buffer: expected rates of a set
};

} // namespace ns3::fddmimo

#endif // FDD_RANK_ALLOCATOR_H
