// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_UPLINK_SCHEDULER_H
#define FDD_UPLINK_SCHEDULER_H

#include "fdd-band-allocator.h"
#include "fdd-user-context.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-regularised-inverse.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * The uplink scheduler of a base station. A UserScheduler selects one or more users for each
 * resource-block group (RBG).
 *
 * User sets and MCSs are computed from each user's SRS, the interference measured at the array, and
 * OLLA. A user gets one contiguous range, no wider than its transmit power supports. A relayed user
 * gets an exclusive range, and its relay gets another.
 *
 * A grant is issued K2 slots before its PUSCH. It is computed in the slot of the PUSCH, when the
 * resources of the periodic reports are available, but only from measurements received before it
 * was issued.
 */
class UplinkScheduler
{
  public:
    /// `phy` and `users` must outlive this object.
    UplinkScheduler(Phy& phy,
                    std::vector<UserContext>& users,
                    Ptr<UserScheduler> scheduler,
                    Ptr<const LinkControl> linkControl);

    /// Add a user at index `user`: either the next index, or that of a released user.
    void AddUser(uint32_t user);

    /// Discard the measurements of a user whose link is released.
    void RemoveUser(uint32_t user);

    /**
     * Allocate `freeRange` to the users according to their buffer status. `resourceElementCount` is
     * the number of data and DMRS resource elements over the entire band.
     */
    void ScheduleSlot(uint64_t slot, BandPart freeRange, double resourceElementCount);

    /// Receive the blocks granted in `slot`, and the SRS of users with pending data.
    void ReceiveSlot(uint64_t slot);

    /// @return The number of antenna ports that sent SRS for data scheduling in the last slot.
    uint32_t GetSrsPortCount() const
    {
        return m_srsPortCount;
    }

  private:
    /// The uplink channel estimate and grant state of one user.
    struct SoundingState
    {
        /// Channel direction: one unit-norm column per frequency sample
        ComplexMatrix directions;
        /// Channel power gain of each frequency sample, with the noise subtracted
        RealVector gains;
        /// Slot of the SRS from which the estimate was computed
        std::optional<uint64_t> slot;
        double snr{0};        ///< Linear SNR in this slot, at one antenna and without fading
        EffectiveSinr sinr{}; ///< Expected SINR of the grant in this slot
        uint32_t rbgCount{0}; ///< Estimated number of RBGs of the grant in this slot
    };

    /// A received SRS that is not yet available to grants, because of K2.
    struct PendingSrs
    {
        uint64_t slot;         ///< Slot in which the SRS was received
        uint32_t user;         ///< Index of the user that sent the SRS, or whose relay sent it
        ComplexMatrix samples; ///< Channel samples from Phy::ReceiveSrs()
        double noiseVariance;  ///< Noise variance of each entry of `samples`
    };

    /// A decoding result that is not yet available to grants, because of K2.
    struct PendingOutcome
    {
        uint64_t slot;         ///< Slot in which the block was received
        uint32_t user;         ///< Index of the user that sent the block
        HarqFeedback feedback; ///< HARQ feedback for the OLLA update
        double noiseRise;      ///< A sample for `m_noiseRise`
    };

    /// A grant of this slot.
    struct UserGrant
    {
        uint32_t user;                ///< Index of the user
        UplinkDci dci;                ///< The DCI that is sent to the user
        std::optional<Pusch> pusch{}; ///< The block that is received, if the user sends one
    };

    /// The MMSE inverse of the latest set at one frequency sample.
    struct CachedInverse
    {
        RegularisedInverse inverse;  ///< Inverse, extended incrementally as users are added
        std::vector<uint32_t> users; ///< The set, in the order of the rows
    };

    /// Apply the SRS and the outcomes that were received before the grants for `slot` were issued.
    void ApplyMeasurements(uint64_t slot);

    /// Allocate `freeRange` to the direct users.
    void ScheduleDirect(uint64_t slot, const BandPart& freeRange);

    /**
     * Allocate ranges to the relayed users from the lower edge of `freeRange`, and advance that
     * edge.
     */
    void ScheduleRelayed(BandPart& freeRange);

    /// @return The expected linear SINR of a relayed `user` on `bandFraction` of the band.
    double PredictRelayedSinr(const UserContext& user, double bandFraction) const;

    /// Update the demand of a direct `user`, for RBGs that each span `rbgWidth` of the band.
    void UpdateUserDemand(uint32_t user, uint64_t slot, double rbgWidth);

    /**
     * Set `sinrs` to the linear SINRs of an MMSE receiver on the channel estimates of `userSet`, at
     * one frequency sample.
     */
    void PredictSinrs(std::span<const uint32_t> userSet,
                      uint32_t frequencySample,
                      std::vector<double>& sinrs);

    /**
     * Implementation of SchedulingProblem::expectedRates, over the RBGs that each user would occupy
     * from the current RBG upwards.
     */
    void ComputeExpectedRates(std::span<const uint32_t> userSet, std::vector<double>& rates);

    /// Issue the grants of `rbgAllocations`. The RBGs divide `freeRange` equally.
    void IssueGrants(std::span<const BandAllocator::RbgAllocation> rbgAllocations,
                     const BandPart& freeRange);

    /// Estimate a direct user's channel from its SRS.
    void EstimateChannel(const PendingSrs& srs);

    /// Receive the SRS that are due in `slot`, from the users with pending data or their relays.
    void ReceiveSoundings(uint64_t slot);

    Phy& m_phy;                             ///< The base station's radio
    std::vector<UserContext>& m_users;      ///< User contexts, by user index
    Ptr<const LinkControl> m_linkControl;   ///< MCS thresholds and HARQ settings
    BandAllocator m_allocator;              ///< RBG allocator for direct and relayed users
    std::vector<SoundingState> m_soundings; ///< Channel estimates, by user index
    uint32_t m_srsPortCount{0}; ///< Number of ports that sent SRS for data in the last slot
    /// The running mean of ln(1 + other cells' power / noise), after combining
    double m_noiseRise{0};
    double m_resourceElementCount{0}; ///< Resource elements for data and DMRS in this slot
    uint32_t m_puschSlotOffset;       ///< K2, the number of slots from a grant to its PUSCH
    /// Maximum fraction of the band for each hop of a relayed user in this slot
    double m_relayedFraction{0};
    std::deque<PendingSrs> m_pendingSrs; ///< Pending SRS, in order of reception
    /// Pending decoding results, in order of reception
    std::deque<PendingOutcome> m_pendingOutcomes;
    std::vector<uint32_t> m_activeUsers; ///< Indices of the users with data in this slot
    std::vector<UserGrant> m_grants;     ///< Grants of this slot
    std::vector<BandAllocator::UserDemand> m_demands; ///< Demand in this slot, by user index
    std::vector<uint32_t> m_sampleByRbg; ///< Index of the SRS frequency sample of each RBG
    /// Cached inverses, indexed by SRS frequency sample
    std::vector<CachedInverse> m_inverses;
    /// Scratch buffer: SINR of each user of a set over its RBGs
    std::vector<EffectiveSinr> m_rangeSinrs;
    std::vector<double> m_sinrs;               ///< Scratch buffer: result of PredictSinrs()
    std::vector<WeightedSinr> m_weightedSinrs; ///< Scratch buffer: weighted SINRs of one block
    /// Scratch buffer: granted transmissions of this slot
    std::vector<const Transmission*> m_transmissions;
    std::vector<LayerReception> m_receptions; ///< Scratch buffer: receptions of this slot
};

} // namespace ns3::fddmimo

#endif // FDD_UPLINK_SCHEDULER_H
