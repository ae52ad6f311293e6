// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BAND_ALLOCATOR_H
#define FDD_BAND_ALLOCATOR_H

#include "fdd-user-scheduler.h"

#include "ns3/fdd-slot.h"

namespace ns3::fddmimo
{

/// Allocates the resource-block groups (RBGs) of a downlink or uplink slot, using a UserScheduler.
class BandAllocator
{
  public:
    /// The demand of one user in a slot.
    struct UserDemand
    {
        double bitCount{0}; ///< Number of bits ready for transmission
        /// Size of the pending retransmission; 0 for new data
        double retransmissionResourceElements{0};
        /// Maximum number of RBGs that the user's transmit power supports
        uint32_t maxRbgCount{std::numeric_limits<uint32_t>::max()};
    };

    /// Consecutive RBGs and the users scheduled on them.
    struct RbgAllocation
    {
        IndexRange rbgs;             ///< Range of RBG indices
        uint32_t subband;            ///< Subband that contains the RBGs
        std::vector<uint32_t> users; ///< User indices, in the scheduler's order
    };

    /// Use `scheduler`, with `computeRates` as SchedulingProblem::expectedRates.
    BandAllocator(Ptr<UserScheduler> scheduler,
                  decltype(SchedulingProblem::expectedRates) computeRates);

    /// Add a user at index `user`: either the next index, or that of a released user.
    void AddUser(uint32_t user);

    /**
     * @return The scheduling problem. The caller sets all fields except the users' demands and the
     *     subband.
     */
    SchedulingProblem& GetProblem()
    {
        return m_problem;
    }

    /// @return The scheduling problem, read-only.
    const SchedulingProblem& GetProblem() const
    {
        return m_problem;
    }

    /**
     * @return Whether `userSet` is within the layer limits of the cell and of each JSDM group, and
     *     contains at most one user of each relay.
     */
    bool IsFeasible(std::span<const uint32_t> userSet);

    /**
     * @return Whether `userSet` stays feasible with `user`. The latest IsFeasible() call must have
     *     returned true for `userSet`.
     */
    bool CanAddUser(std::span<const uint32_t> userSet, uint32_t user) const;

    /**
     * Allocate the RBGs of a slot.
     *
     * @param demands Demand of each user; the granted amounts are subtracted.
     * @param subbandByRbg Subband index of each RBG, in ascending order.
     * @param resourceElementsPerRbg Number of data resource elements on one layer of an RBG.
     * @return The allocations, in ascending frequency. They are valid until the next call.
     */
    std::span<const RbgAllocation> AllocateRbgs(std::span<UserDemand> demands,
                                                std::span<const uint32_t> subbandByRbg,
                                                double resourceElementsPerRbg);

    /**
     * Allocate so that each user's RBGs are contiguous, as uplink resource allocation type 1
     * requires (TS 38.214, clause 6.1.2.2.2).
     *
     * A scheduled set is extended until one of its users needs no more RBGs; a set that was
     * selected by rate is extended for at most GetMaxRunLength() RBGs. A user that the next set
     * omits is unavailable for the rest of the call, as is a user without demand.
     *
     * @param demands Demand of each user; the granted amounts are subtracted.
     * @param rbgCount Number of RBGs to allocate.
     * @param resourceElementsPerRbg Number of data resource elements on one layer of an RBG.
     * @return The allocations, in ascending frequency. They are valid until the next call.
     */
    std::span<const RbgAllocation> AllocateContiguous(std::span<UserDemand> demands,
                                                      uint32_t rbgCount,
                                                      double resourceElementsPerRbg);

    /// @return The index of the RBG that AllocateContiguous() is scheduling.
    uint32_t GetCurrentRbg() const
    {
        return m_currentRbg;
    }

    /**
     * @return The number of RBGs after which AllocateContiguous() evaluates a set of `userCount`
     *     users again: the set's equal fraction of the band, so that the remaining users can still
     *     fill the remaining RBGs.
     */
    uint32_t GetMaxRunLength(size_t userCount) const;

    /**
     * Pass the rates of this slot's AllocateContiguous() calls to the scheduler, for a band with
     * `bandResourceElements` data resource elements on one layer.
     */
    void EndContiguousSlot(double bandResourceElements);

  private:
    /**
     * Set the users' demands in the problem, for RBGs of `resourceElementsPerRbg`.
     * @return Whether any demand is positive.
     */
    bool UpdateDemands(std::span<const UserDemand> demands, double resourceElementsPerRbg);

    /// Remove the users that exceed the layer limits from `m_scheduledUsers`, in round-robin order.
    void LimitLayers();

    /**
     * Grant `m_scheduledUsers` up to `maxRbgCount` RBGs, until one user's demand is met.
     * @return The number of RBGs granted.
     */
    uint32_t GrantRbgs(std::span<UserDemand> demands,
                       uint32_t maxRbgCount,
                       double resourceElementsPerRbg);

    Ptr<UserScheduler> m_scheduler; ///< Scheduler that selects the users
    SchedulingProblem m_problem;    ///< Scheduling problem of the current RBG
    /// Allocations of this slot, followed by reusable entries
    std::vector<RbgAllocation> m_allocations;
    /// Expected rate of each user in this slot, summed over RBGs
    std::vector<double> m_slotRates;
    size_t m_rotation{0}; ///< Round-robin offset into a set that exceeds the layer limits
    std::vector<uint32_t> m_scheduledUsers;  ///< Users scheduled on the current RBG
    std::vector<uint32_t> m_freeLayerCounts; ///< Scratch buffer: free layers of each JSDM group
    uint32_t m_freeLayerCount{0};            ///< Scratch value: free layers of the cell
    std::vector<double> m_rates; ///< Scratch buffer: expected rates of the scheduled users
    uint32_t m_currentRbg{0};    ///< Index of the RBG that AllocateContiguous() is scheduling
    /// RBG count of AllocateContiguous() divided by the number of users with demand
    double m_rbgsPerUser{0};
    std::vector<double> m_slotBits; ///< Expected bits of each user since EndContiguousSlot()
};

} // namespace ns3::fddmimo

#endif // FDD_BAND_ALLOCATOR_H
