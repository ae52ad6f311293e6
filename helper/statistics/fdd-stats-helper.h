// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_STATS_HELPER_H
#define FDD_STATS_HELPER_H

#include "fdd-metrics.h"
#include "fdd-outage-diagnostics.h"

#include "ns3/mac48-address.h"
#include "ns3/net-device-container.h"
#include "ns3/packet.h"

#include <map>
#include <memory>
#include <string>

namespace ns3::fddmimo
{

class ServingNetDevice;
class FileTracker;
class SendTimeTag;
class TransportTap;

/**
 * Measures a cell, a network behind a gateway, or a relay link, whose second device counts as its
 * only user. The results remain valid after Simulator::Destroy().
 *
 * Goodput and latency count the packets that the users' applications report in their trace source
 * RxWithAddresses. On a node with an application that lacks this trace source, or with no
 * application, they also count the unicast payload that UDP and TCP deliver to the sockets. The
 * uplink metrics count such payload from the users on any node of this MPI rank. Full-buffer UDP
 * packets from InstallTraffic() are excluded from the latency.
 */
class StatsCollector : public SimpleRefCount<StatsCollector>
{
  public:
    /// Construct a collector for `devices`. Scripts call StatsHelper::Install() instead.
    StatsCollector(const NetDeviceContainer& devices,
                   const std::optional<Time>& configuredWarmUp,
                   Time interval);
    ~StatsCollector();

    /// @return The metrics of the entire run, or of the user or interval in `selection`.
    Metrics GetMetrics(const Selection& selection = {}) const;

    /// @return The counters of this run, which Summarise() averages with those of other runs.
    const RunRecord& GetRecord() const;

    /**
     * @return One message, with the cause, for each user that received no data. Users without
     *     downlink traffic are included only if `includeIdleUsers` is set. A user that only sends
     *     data is never included.
     */
    std::vector<std::string> DescribeOutages(bool includeIdleUsers = true) const;

    /**
     * Write the main metrics and DescribeOutages(). Idle users are listed only if all users are
     * idle.
     */
    void Print(std::ostream& stream) const;

  private:
    /// Track the next device of the subnet as a user that was detached in all previous slots.
    void AddUser();

    /// Start measuring, at the end of the warm-up.
    void EndWarmUp();

    /// Connect to the applications of newly added users.
    void ConnectApplications();

    /// Sample the distance, serving cell, route and queue state of user `userIndex`.
    void SampleUserState(uint32_t userIndex, UserCounters& counters);

    /// Release the references to the devices.
    void ReleaseDevices();

    /**
     * Apply `update` to the run's total and to the current interval. It has no effect during the
     * warm-up.
     */
    template <typename Update>
    void UpdateCounters(const Update& update);

    void OnSlot(uint64_t slot);                             ///< Sink of the trace Slot
    void OnResources(const ResourceRecord& record);         ///< Sink of the trace Resources
    void OnDesign(const std::vector<uint32_t>& dimensions); ///< Sink of the trace Design
    void OnStream(const StreamRecord& record);              ///< Sink of the trace Sinr
    void OnBlock(const BlockRecord& record);                ///< Sink of the trace Block
    void OnReport(const ReportRecord& record);              ///< Sink of the trace Report
    void OnHandover(const HandoverRecord& record);          ///< Sink of the trace Handover
    void OnCsi(const CsiRecord& record);                    ///< Sink of the trace Csi
    /// Sink of the trace Drop
    void OnDrop(Ptr<const Packet> packet, DropReason reason, Mac48Address nextHop);
    /// Count a lost packet that was addressed to user `userIndex`, on any node of its route.
    void OnLost(uint32_t userIndex, const SendTimeTag& tag, const Packet& packet);
    /// Count a payload that an application of user `userIndex` received.
    void OnReceive(uint32_t userIndex, Ptr<const Packet> packet);

    /// Count a packet that is sent to a user.
    void OnSent(uint32_t userIndex, const SendTimeTag& tag);

    /// Record that data of user `userIndex` leaves its sender's IP layer in `direction`.
    void RecordDataSent(uint32_t userIndex, Direction direction, bool isTcp);

    /**
     * Mark traffic in the first slot of an interval if user `userIndex` has pending data from
     * earlier slots.
     */
    void RecordPendingData(uint32_t userIndex, UserCounters& counters) const;

    /// Count a lost packet that user `userIndex` sent.
    void OnUplinkLost(uint32_t userIndex, const SendTimeTag& tag);

    /// Count an uplink transport block.
    void OnUplinkBlock(const BlockRecord& record);

    /// Count a user's payload that has reached a socket.
    void OnUplinkReceive(uint32_t userIndex, Ptr<const Packet> packet);

    NetDeviceContainer m_devices; ///< All devices; the serving device has index 0
    /// Base station, gateway or relay source device
    ServingNetDevice* m_servingDevice{nullptr};
    /// Whether the serving device is a gateway, whose users attach and detach
    bool m_isNetwork{false};
    bool m_isMeasuring{false}; ///< Whether the warm-up has ended
    Time m_startTime;          ///< End time of the warm-up
    Time m_intervalDuration;   ///< Interval of the time series; 0 if there is none

    RunRecord m_record;                           ///< Counters of this run
    std::vector<OutageDiagnostics> m_diagnostics; ///< Outage diagnostics of each user
    /// Transport tap of each user; null if all its applications have the trace RxWithAddresses
    std::vector<Ptr<TransportTap>> m_taps;
    std::map<Mac48Address, uint32_t> m_userIndexByAddress; ///< User index, keyed by MAC address
    /// File tracker; null without FTP traffic and during the warm-up
    std::unique_ptr<FileTracker> m_fileTracker;
};

/// @return One record with the users of all cells of a run, in the cells' order.
RunRecord MergeCellRecords(const std::vector<Ptr<StatsCollector>>& cells);

/**
 * @return The convergence time of CSI feedback for `reportCount` reports with this `period` and
 *     `delay`; at least 200 ms. Predictive feedback needs 36 reports in the paper's cell, and 100
 *     with 64 eigenmodes.
 */
Time GetSettlingTime(Time period, Time delay, uint32_t reportCount = 100);

/// Installs a StatsCollector.
class StatsHelper
{
  public:
    /**
     * Exclude the time `warmUp` after Install() from the statistics. The default is
     * GetSettlingTime() for 36 reports, which is 200 ms at the default period.
     */
    void SetWarmUp(Time warmUp);

    /// Also record a time series. `interval` must be an integer multiple of the slot duration.
    void SetInterval(Time interval);

    /// @return A new collector for `devices`, the result of one Install() call of a helper.
    Ptr<StatsCollector> Install(const NetDeviceContainer& devices) const;

  private:
    std::optional<Time> m_warmUp; ///< Warm-up duration; empty selects the default
    Time m_intervalDuration;      ///< Interval of the time series; 0 if there is none
};

} // namespace ns3::fddmimo

#endif // FDD_STATS_HELPER_H
