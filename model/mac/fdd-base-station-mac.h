// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BASE_STATION_MAC_H
#define FDD_BASE_STATION_MAC_H

#include "fdd-cell-load.h"
#include "fdd-downlink-scheduler.h"
#include "fdd-mac-components.h"
#include "fdd-uplink-scheduler.h"

namespace ns3::fddmimo
{

/// The MAC of a base station, or of a relay link's source. It allocates each slot to its users.
class BaseStationMac : public SlotListener
{
  public:
    /**
     * @param phy The base station's radio, which must outlive this object.
     * @param components Models and settings of the cell.
     * @param scheduler Downlink user scheduler.
     * @param uplinkScheduler Uplink user scheduler; may be null if `hasUplink` is false.
     * @param makeBeamformer Beamformer factory, called once. The links are the users' hops in order
     *     of addition, with the direct hop first.
     * @param seed Seed of the CSI trackers.
     */
    BaseStationMac(Phy& phy,
                   const MacComponents& components,
                   Ptr<UserScheduler> scheduler,
                   Ptr<UserScheduler> uplinkScheduler,
                   const BeamformerFactory& makeBeamformer,
                   uint64_t seed);

    /**
     * Add a user, before the phase SIGNAL.
     * @return The user's index, which is its previous index if that has not been reused.
     */
    uint32_t AddUser(UserContext user);

    /// Remove the user at `userIndex`, before the phase SIGNAL.
    void RemoveUser(uint32_t userIndex);

    /// Set whether the user at `userIndex` may be scheduled, before the phase SIGNAL.
    void SetConnected(uint32_t userIndex, bool isConnected);

    void RunPhase(SlotPhase phase, uint64_t slot) override;
    std::optional<RadioId> GetCell(SlotPhase phase) const override;

    /// @return The recent downlink load of the cell.
    const CellLoad& GetLoad() const
    {
        return m_load;
    }

    /// @return The result of DownlinkScheduler::IsInRange().
    bool IsInRange(uint32_t user, bool withInterference) const
    {
        return m_downlinkScheduler.IsInRange(user, withInterference);
    }

    /// @return Whether the current route of `user` has two hops.
    bool IsRelayed(uint32_t user) const
    {
        return m_users[user].route == Route::RELAYED;
    }

    /// @return The downlink resource usage of the latest slot.
    const ResourceRecord& GetResourceUsage() const
    {
        return m_resourceUsage;
    }

  private:
    /// @return Whether the cell has a user on `hop`, or a connected one if `requiresConnected`.
    bool HasUser(const FirstHop& hop, bool requiresConnected) const;

    /// Rebuild the relay list and count the SRS ports, after a user is added or removed.
    void UpdateRelaysAndSrsPorts();

    /// Receive the relays' status of this slot into `m_relayOverhead`.
    void ReceiveRelayStatus();

    /// Allocate the uplink to CSI reports, SRS and data.
    void GrantUplink(uint64_t slot);

    /**
     * @return The number of downlink resource elements that remain after control, CSI-RS and
     *     signalled statistics.
     */
    double CountDownlinkResourceElements();

    Phy& m_phy;                               ///< The base station's radio
    SlotFormat m_format;                      ///< Slot format of the radio
    MacComponents m_components;               ///< Models and settings of the cell
    std::vector<UserContext> m_users;         ///< User contexts, by user index
    CsiCollector m_collector;                 ///< Owner of one CSI tracker for each first hop
    std::unique_ptr<Beamformer> m_beamformer; ///< Beamformer of the first hops
    DownlinkScheduler m_downlinkScheduler;    ///< Scheduler of downlink data
    UplinkScheduler m_uplinkScheduler;        ///< Scheduler of uplink data
    std::vector<RelayRoute*> m_relays;        ///< Each relay that has a user in the cell
    /// Overhead of all relays in this slot. Their reports share one frequency range.
    RelayRoute::Overhead m_relayOverhead;
    /// Link that determines whether CSI-IM is configured: that of a direct user, if there is one
    const PhyLink* m_csiImLink{nullptr};
    double m_periodicSrsPortCount{0}; ///< Total antenna ports that send periodic SRS
    /// Whether UpdateRelaysAndSrsPorts() has run since the users last changed
    bool m_areCountsCurrent{true};
    ResourceRecord m_resourceUsage; ///< Downlink resource usage of the latest slot
    CellLoad m_load;                ///< Running means of the downlink load
};

} // namespace ns3::fddmimo

#endif // FDD_BASE_STATION_MAC_H
