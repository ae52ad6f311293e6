// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PROPORTIONAL_FAIR_SCHEDULER_H
#define FDD_PROPORTIONAL_FAIR_SCHEDULER_H

#include "fdd-user-scheduler.h"

#include <optional>

namespace ns3::fddmimo
{

/**
 * Schedules the user set with the largest sum of expected rate divided by average rate.
 *
 * The set grows greedily until no user increases the sum. The search continues after a decrease if
 * one user holds more than 60% of the sum. If the problem has no batched rates, only the best
 * candidate is evaluated again, because a user's marginal gain falls as the set grows (lazy
 * greedy).
 */
class ProportionalFairScheduler : public UserScheduler
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    void Schedule(const SchedulingProblem& problem, std::vector<uint32_t>& scheduledUsers) override;
    void EndSlot(std::span<const double> rates) override;
    void Forget(uint32_t user) override;
    uint32_t GetMostUsers(uint32_t groupCount) const override;

  private:
    /// A user that may be added to the set.
    struct Candidate
    {
        double gain;       ///< Marginal gain of the sum at the last evaluation
        uint32_t user;     ///< User index; it breaks ties, so that the order is deterministic
        uint32_t index;    ///< Index in `m_shortlist`
        size_t setSize;    ///< Size of the set at the last evaluation
        double maxTerm{0}; ///< The largest term of the sum, with this user in the set

        /// @return The ordering by gain, then by the other members.
        auto operator<=>(const Candidate&) const = default;
    };

    /**
     * Evaluate `userSet`, whose weighted sum is `weightedSum`, with the last of `m_candidates` or,
     * if the problem has batched rates, with each of them.
     */
    void UpdateGains(const SchedulingProblem& problem,
                     std::span<const uint32_t> userSet,
                     double weightedSum);

    /// Update `m_singleUserRates` for the users in `m_shortlist`.
    void UpdateSingleUserRates(const SchedulingProblem& problem);

    /// @return The reciprocal of the average rate of `user`, in a cell of `userCount` users.
    double ComputeWeight(uint32_t user, size_t userCount) const;

    /// @return The term of the weighted sum for `user` at `rate`.
    double ComputeWeightedRate(const SchedulingProblem& problem, uint32_t user, double rate) const;

    /// Fill `m_candidates` with the users with the highest weighted single-user rates.
    void BuildShortlist(const SchedulingProblem& problem);

    double m_windowSlots{0};     ///< Attribute Window
    uint32_t m_shortlistSize{0}; ///< Attribute Shortlist
    uint32_t m_maxUserCount{0};  ///< Attribute Streams
    uint32_t m_slotCount{0};     ///< Number of completed slots
    /// Most recently computed single-user rate, by user index
    std::vector<std::optional<double>> m_singleUserRates;
    std::vector<double> m_averageRates; ///< Average rate, limited by demand, by user index
    /// Slots with demand since the user was last scheduled, by user index
    std::vector<double> m_waitSlotCounts;
    /// Rate in this slot summed over subbands, by user index
    std::vector<double> m_slotRates;
    uint32_t m_subbandCount{1}; ///< Highest subband index observed, plus 1
    /// Whether the user has had demand in this slot, by user index
    std::vector<bool> m_hasDemand;
    std::vector<double> m_weights;            ///< ComputeWeight() on the current RBG, by user index
    std::vector<Candidate> m_candidates;      ///< Scratch buffer: remaining candidates
    std::vector<uint32_t> m_shortlist;        ///< Scratch buffer: user index of each candidate
    std::vector<BlockLanes> m_candidateRates; ///< Scratch buffer: batched expected rates
    std::vector<uint32_t> m_freeLayerCounts;  ///< Scratch buffer: free layers of each JSDM group
    std::vector<double> m_rates;              ///< Scratch buffer: expected rates of a set
};

} // namespace ns3::fddmimo

#endif // FDD_PROPORTIONAL_FAIR_SCHEDULER_H
