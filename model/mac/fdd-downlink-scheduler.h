// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DOWNLINK_SCHEDULER_H
#define FDD_DOWNLINK_SCHEDULER_H

#include "fdd-band-allocator.h"
#include "fdd-rank-allocator.h"
#include "fdd-user-context.h"

#include "ns3/fdd-beamformer.h"
#include "ns3/fdd-combining.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * The downlink scheduler of a base station. A UserScheduler selects the users of each
 * resource-block group (RBG), and each scheduled user receives one transport block.
 */
class DownlinkScheduler
{
  public:
    /// All arguments passed by reference must outlive this object.
    DownlinkScheduler(Phy& phy,
                      std::vector<UserContext>& users,
                      std::deque<CsiTracker>& trackers,
                      Beamformer& beamformer,
                      Ptr<UserScheduler> scheduler,
                      Ptr<const LinkControl> linkControl);

    /// Add a user at index `user`: either the next index, or that of a released user.
    void AddUser(uint32_t user);

    /**
     * Schedule users from their CSI and queues, and transmit on `resourceElementCount` resource
     * elements of data and DMRS.
     * @return The resource usage of the slot.
     */
    ResourceRecord RunSlot(uint64_t slot, double resourceElementCount);

    /**
     * @return Whether `user` could be scheduled on a statistical beam if it were alone in its cell.
     *     `withInterference` includes the other-cell interference that it reports.
     */
    bool IsInRange(uint32_t user, bool withInterference = false) const;

    /// @return The running mean of the number of users with data.
    double GetMeanActiveUserCount() const
    {
        return m_rankAllocator.GetMeanActiveUserCount();
    }

  private:
    /// The resources accumulated for one user in this slot.
    struct PendingGrant
    {
        double resourceElementCount{0}; ///< Data resource elements, summed over RBGs and layers
        EffectiveSinr sinr{};           ///< Expected SINR on the first hop
        bool usesCsiEstimate{false}; ///< Whether the beam is computed from the user's CSI estimate
        std::vector<uint32_t> allocationIndices; ///< Allocations of the transmission with the user
    };

    /// Process the HARQ feedback of `user`, and update its demand and scheduling state.
    void UpdateUserState(uint32_t user, uint64_t slot);

    /// Set each user's layer count and the range of ranks that it may report.
    void AllocateRanks();

    /// Compute the beams of `rbgAllocation` in the transmission, and add its RBGs to the users'
    /// pending grants.
    void FormBeams(const BandAllocator::RbgAllocation& rbgAllocation, uint32_t allocationIndex);

    /// Select the MCS of the user's pending grant, and send the block with its DCI.
    void SendDci(uint32_t user, uint64_t slot);

    /// Select the route with the higher expected rate per slot, for a user that has both routes.
    void SelectRoute(UserContext& user);

    /// @return The first-hop links of the current routes of `users`, which are stored in `links`.
    std::span<const ScheduledLink> FindLinks(std::span<const uint32_t> users,
                                             std::vector<ScheduledLink>& links) const;

    /// Implementation of SchedulingProblem::expectedRates.
    void ComputeExpectedRates(std::span<const uint32_t> users, std::vector<double>& rates);

    /// Implementation of SchedulingProblem::candidateRates.
    void ComputeCandidateRates(std::span<const uint32_t> set,
                               std::span<const uint32_t> candidates,
                               std::vector<BlockLanes>& rates);

    /// The values of up to BLOCK_SIZE users that convert their SINRs into rates.
    struct RateTerms
    {
        BlockLanes corrections; ///< Linear OLLA correction of each user
        BlockLanes layerCounts; ///< Layer count of each user; 0 in an unused lane
    };

    /**
     * Apply the relays of `users`, one in each lane, to their first-hop `sinrs`.
     * @return The users' terms.
     */
    RateTerms GatherRateTerms(std::span<const uint32_t> users, BlockLanes& sinrs) const;

    /// @return The expected rates at the linear `sinrs`, without the overhead of further DMRS.
    BlockLanes ComputeRates(const BlockLanes& sinrs, const RateTerms& terms) const;

    /**
     * @return The linear SINR at `user`, for a linear `sinr` on the first hop of its current route.
     */
    double ComputeSinrAtUser(const UserContext& user, double sinr) const;

    /// @return The reason why `user` is not scheduled in this slot, for the log.
    std::string DescribeUnscheduledReason(uint32_t user) const;

    Phy& m_phy;                           ///< The base station's radio
    std::vector<UserContext>& m_users;    ///< User contexts, by user index
    std::deque<CsiTracker>& m_trackers;   ///< CSI trackers, by link index
    Beamformer& m_beamformer;             ///< Beamformer of the links
    Ptr<UserScheduler> m_scheduler;       ///< Scheduler that selects the users
    Ptr<const LinkControl> m_linkControl; ///< MCS thresholds and HARQ settings
    BandAllocator m_allocator;            ///< RBG allocator, which calls the scheduler
    SchedulingProblem& m_problem;         ///< Scheduling problem owned by `m_allocator`
    std::vector<uint32_t> m_subbandByRbg; ///< Subband index of each RBG
    double m_resourceElementCount{0};     ///< Resource elements for data and DMRS in this slot
    RankAllocator m_rankAllocator;        ///< Allocator of each user's layer count
    /// Input of the rank allocator, by user index
    std::vector<RankAllocator::User> m_rankInputs;
    std::vector<BandAllocator::UserDemand> m_demands; ///< Demand in this slot, by user index
    /// Resources accumulated in this slot, by user index
    std::vector<PendingGrant> m_pendingGrants;
    std::vector<uint32_t> m_scheduledUsers;      ///< Indices of the users scheduled in this slot
    std::vector<ScheduledLink> m_links;          ///< Scratch buffer: links of a set
    std::vector<ScheduledLink> m_candidateLinks; ///< Scratch buffer: links of its candidates
    std::vector<float>
        m_dataFractions;         ///< SlotFormat::GetDataFraction() in this slot, by layer count
    std::vector<double> m_sinrs; ///< Scratch buffer: linear SINRs from the beamformer
    Transmission m_transmission; ///< Downlink transmission of this slot
};

} // namespace ns3::fddmimo

#endif // FDD_DOWNLINK_SCHEDULER_H
