// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CSI_COLLECTOR_H
#define FDD_CSI_COLLECTOR_H

#include "fdd-csi-tracker.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * Manages the CSI loops of one antenna array: their common CSI-RS timer and their uplink resources.
 */
class CsiCollector
{
  public:
    /// Construct a collector without links. `phy` must outlive it.
    CsiCollector(Phy& phy, const CsiComponents& components, uint64_t seed);

    /// Give each link that is added later one channel estimate per PRG instead of one per subband.
    void EnablePrgEstimates()
    {
        m_hasPrgEstimates = true;
    }

    /**
     * Create a tracker for `link`.
     * @return The link index, which may reuse the index of a removed link.
     */
    uint32_t AddLink(std::shared_ptr<CsiLink> link);

    /**
     * Remove the link `index`, whose reporter no longer exists. Its in-flight reports end as
     * OUTDATED.
     */
    void RemoveLink(uint32_t index);

    /**
     * On the first call, and after ReportSettings has changed, stop all trackers and restart the
     * CSI-RS timer.
     * @return Whether the trackers were stopped.
     */
    bool ApplySettingsChange();

    /**
     * Schedule the next CSI-RS at the earliest time for which its reports arrive at a slot
     * boundary.
     */
    void RestartCsiRsTimer();

    /// Receive the SRS of `slot`, announce its CSI-RS, and signal pending statistics to the users.
    void ProcessSlotSignalling(uint64_t slot);

    /// An edge of the uplink band.
    enum class BandEdge : uint8_t
    {
        LOWER, ///< Used by the reports to a base station
        UPPER, ///< Used by the reports to a relay
    };

    /**
     * Allocate uplink resources to pending reports in request order, from `edge`, up to half of the
     * band.
     * @return The allocated fraction of the band.
     */
    double GrantReportResources(BandEdge edge);

    /// @return The sum of the band fractions that the links' latest reports occupied.
    double SumReportFractions() const;

    /// Receive the reports transmitted in this slot, and decode those whose delay has elapsed.
    void CollectReports();

    /**
     * @return The number of resource elements of this slot that carry statistics to the links'
     *     receivers.
     */
    double GetSignallingResourceElementCount() const
    {
        return m_signallingResourceElementCount;
    }

    /// @return The trackers, indexed by link index.
    std::deque<CsiTracker>& GetTrackers()
    {
        return m_trackers;
    }

  private:
    Phy& m_phy;                           ///< PHY of the antenna array
    CsiComponents m_components;           ///< Components shared by all links
    uint64_t m_seed;                      ///< Base seed of the trackers
    SlotFormat m_format;                  ///< Slot format of the PHY
    Ptr<const ReportSettings> m_settings; ///< Report period and delay

    bool m_hasPrgEstimates{false}; ///< Whether EnablePrgEstimates() has been called

    /// Revision of m_settings that is applied to the links
    std::optional<uint64_t> m_appliedRevision;

    std::vector<uint32_t> m_freeIndices; ///< Indices of removed links, available for reuse
    std::deque<CsiTracker> m_trackers;   ///< Tracker of each link
    /// Indices of the links whose reports await a grant, oldest first
    std::deque<uint32_t> m_pendingRequests;

    /// Resource elements that carry statistics in this slot
    double m_signallingResourceElementCount{0};
    Time m_nextCsiRsTime; ///< Transmission time of the next CSI-RS
};

} // namespace ns3::fddmimo

#endif // FDD_CSI_COLLECTOR_H
