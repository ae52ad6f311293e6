// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_USER_SCHEDULER_H
#define FDD_USER_SCHEDULER_H

#include "ns3/fdd-lanes.h"
#include "ns3/fdd-require.h"
#include "ns3/object.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/**
 * The input of a scheduler for one resource-block group (RBG). Rates are in bits per data resource
 * element, summed over a user's layers.
 */
struct SchedulingProblem
{
    /// One user's state.
    struct User
    {
        uint32_t group{0}; ///< JSDM group of the user
        /// Rate that would send all remaining data in this RBG; 0 without data
        double demand{0};
        bool isRetransmission{false}; ///< Whether the demand is a HARQ retransmission
        bool available{true}; ///< False while the user is detached or its relay is forwarding
        uint32_t layers{1};   ///< Number of layers that the user gets if it is scheduled
        /// Link index of the user's relay; a set may contain one user per relay
        std::optional<uint32_t> relay{};
    };

    /// User states, in order of installation or, with handover, of arrival
    std::vector<User> users;
    /// Maximum number of simultaneous layers of each JSDM group
    std::vector<uint32_t> dimensions;

    /**
     * Sets `rates` to the expected rate of each user of `set` if that set is scheduled; to 0 if the
     * set exceeds a layer limit.
     */
    std::function<void(std::span<const uint32_t> set, std::vector<double>& rates)> expectedRates;
    uint32_t maxLayers{MAX_ANTENNAS}; ///< Maximum number of layers over all JSDM groups
    uint32_t subband{0};              ///< Subband whose CSI reports determine the rates

    /**
     * Optional batched form of `expectedRates`, for `set` plus each one of `candidates`. Candidate
     * c has lane c % BLOCK_SIZE of block b = c / BLOCK_SIZE. `rates[b (set.size() + 1) + k]` is the
     * rate of `set[k]`, or of the candidate if k is `set.size()`. The rates are unspecified for a
     * candidate that is in `set`.
     */
    std::function<void(std::span<const uint32_t> set,
                       std::span<const uint32_t> candidates,
                       std::vector<BlockLanes>& rates)>
        candidateRates{};

    /// Call `candidateRates` or, if it is empty, `expectedRates` for each candidate.
    void ComputeCandidateRates(std::span<const uint32_t> set,
                               std::span<const uint32_t> candidates,
                               std::vector<BlockLanes>& rates) const;
};

/**
 * Extension point: the selection of the users to schedule in a slot.
 *
 * Schedule() is called for each RBG, in ascending frequency. The selection also applies to the
 * following RBGs of the same subband, until one of the users has no data left.
 */
class UserScheduler : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * Append the selected user indices to the empty vector `scheduledUsers`. A user without demand
     * is sent padding. If the users exceed a layer limit, they are scheduled in round-robin order.
     */
    virtual void Schedule(const SchedulingProblem& problem,
                          std::vector<uint32_t>& scheduledUsers) = 0;

    /**
     * Called at the end of a slot with each user's expected rate, averaged over the band. The
     * default implementation does nothing.
     */
    virtual void EndSlot(std::span<const double> rates);

    /**
     * Called when the index `user` is reassigned to a new user, after the previous user has left
     * for another cell. The default implementation does nothing.
     */
    virtual void Forget(uint32_t user);

    /**
     * @return The maximum number of users scheduled simultaneously in `groupCount` JSDM groups.
     *     With fewer users, each may report a higher rank. The default implementation has no limit.
     */
    virtual uint32_t GetMostUsers(uint32_t groupCount) const;
};

/// Schedules the users with data of each JSDM group in round-robin order, UsersPerGroup at a time.
class RoundRobinScheduler : public UserScheduler
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    void Schedule(const SchedulingProblem& problem, std::vector<uint32_t>& scheduledUsers) override;
    uint32_t GetMostUsers(uint32_t groupCount) const override;

  private:
    uint32_t m_usersPerGroup{0};             ///< Attribute UsersPerGroup
    std::vector<uint32_t> m_nextUserIndices; ///< Index at which each JSDM group's next round starts
};

/**
 * The scheduler of the paper: every user in every slot, with or without data. If a group has more
 * than s_g users, they are scheduled in round-robin order.
 */
class AllUsersScheduler : public UserScheduler
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    void Schedule(const SchedulingProblem& problem, std::vector<uint32_t>& scheduledUsers) override;

  private:
    std::vector<uint32_t> m_nextUserIndices; ///< Index at which each JSDM group's next round starts
};

} // namespace ns3::fddmimo

#endif // FDD_USER_SCHEDULER_H
