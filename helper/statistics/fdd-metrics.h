// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_METRICS_H
#define FDD_METRICS_H

#include "fdd-latency-histogram.h"

#include "ns3/fdd-records.h"
#include "ns3/fdd-statistics.h"
#include "ns3/vector.h"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// Sums of the records of the trace source Csi.
struct CsiCounters
{
    double recordCount{0}; ///< Number of records
    double sgcsSum{0};     ///< Sum of the SGCS values
    double nmseSum{0};     ///< Sum of the linear NMSE values
};

/// Value of ScalarCounters::firstTrafficSlots for a user without traffic.
constexpr uint32_t NO_TRAFFIC = ~0U;

/**
 * The fixed-size fields of UserCounters. They are copied between processes as bytes, so no field
 * may own memory.
 */
struct ScalarCounters
{
    double rateSum{0};                 ///< Sum of log2(1 + SINR) over streams and slots
    uint64_t probeSymbolCount{0};      ///< Number of probe symbols
    uint64_t symbolErrorCount{0};      ///< Number of probe symbols detected in error
    double expectedSymbolErrors{0};    ///< Expected number of symbol errors from the closed form
    uint64_t rxBytes{0};               ///< Downlink bytes received by applications
    uint64_t feedbackBits{0};          ///< Total size of the generated CSI reports, in bits
    uint64_t initialTxCount{0};        ///< Number of initial HARQ transmissions on the downlink
    uint64_t initialTxFailureCount{0}; ///< Number of failed initial downlink transmissions
    uint64_t offeredPacketCount{0};    ///< Number of UDP packets sent to the user
    uint64_t dropCount{0};            ///< Number of packets for the user that were lost on any node
    int64_t queuedPacketCount{0};     ///< Number of offered packets minus those received or lost
    RunningMean distance;             ///< Distance from the base station, in m
    uint64_t reportCount{0};          ///< Number of generated CSI reports
    std::array<CsiCounters, 2> csi{}; ///< CSI accuracy sums, indexed by CsiMoment

    /// Payload bytes from the user that sockets on any node received
    uint64_t uplinkBytes{0};
    RunningMean uplinkLatency;               ///< Latency of the received uplink packets, in ms
    uint64_t uplinkInitialTxCount{0};        ///< Number of initial HARQ transmissions on the uplink
    uint64_t uplinkInitialTxFailureCount{0}; ///< Number of failed initial uplink transmissions

    uint64_t cqiBits{0}; ///< Total size of the reported ranks and CQIs, in bits
    /// Sum of the layer counts of the initial downlink transmissions
    uint64_t initialTxLayerCount{0};
    uint64_t handoverCount{0};      ///< Number of handovers, including ping-pong handovers
    uint64_t pingPongCount{0};      ///< Number of ping-pong handovers
    uint64_t linkFailureCount{0};   ///< Number of radio link failures with recovery in another cell
    uint64_t stateSampleCount{0};   ///< Number of samples of the user's state while it was attached
    uint64_t relayedSampleCount{0}; ///< Number of state samples in which the user was relayed
    /// Number of slots in which the user was detached; counted only with a gateway or FTP1
    uint64_t detachedSlotCount{0};
    uint64_t rxPacketCount{0}; ///< Number of downlink packets received by applications
    /// Number of the user's uplink data packets that were lost on any node
    uint64_t uplinkDropCount{0};
    /**
     * First slot of the interval in which the user had data, indexed by Direction; NO_TRAFFIC if it
     * had none. It is valid for a single user only.
     */
    std::array<uint32_t, 2> firstTrafficSlots{};
    /// Final serving cell of a single user, in the order of the sectors; -1 if there is none
    int64_t cellIndex{-1};

    /**
     * @return Whether a single user had data in `direction` in an interval of `slotCount` slots.
     *     Data that arrives too late in the interval to be delivered does not count.
     */
    bool HasTraffic(Direction direction, uint64_t slotCount) const;

    /// Add the counters of `other`.
    void Merge(const ScalarCounters& other);
};

/// The counters of one user, or the sum over several users, in one time interval.
struct UserCounters : ScalarCounters
{
    /// Latency of received packets in ms, excluding full-buffer packets
    LatencyHistogram latency;

    /// Add the counters of `other`.
    void Merge(const UserCounters& other);
};

/// Sums of the records of the trace source Resources, over the slots of one or more cells.
struct ResourceCounters
{
    double slotCount{0}; ///< Number of slots, summed over the cells
    ResourceRecord sum;  ///< Sum of each field of the records

    /// Add the counters of `other`.
    void Merge(const ResourceCounters& other);
};

/// The counters of all users in one time interval.
struct IntervalRecord
{
    uint64_t slotCount{0};           ///< Length of the interval, in slots
    std::vector<UserCounters> users; ///< Counters of each user, in the order of installation
    ResourceCounters resources{};    ///< Resource usage of the users' cells
};

/**
 * Minimum age in slots at which an unfinished file enters the statistics. The throughput of a
 * younger file would mainly reflect the one or two slots of its first transport block, and one HARQ
 * round trip.
 */
constexpr uint32_t MIN_FILE_SLOTS = 20;

/// A file of FTP traffic that arrived after the warm-up.
struct FileRecord
{
    uint32_t userIndex{0};     ///< Index of the destination user
    uint32_t intervalIndex{0}; ///< Index of the time series interval in which the file arrived
    Time arrivalTime;          ///< Time of arrival at the base station
    /// Time at which the last byte was received or lost; empty if the file is unfinished
    std::optional<Time> endTime{};
    uint32_t rxBytes{0}; ///< Bytes that the user received
};

/// All measurements of one run.
struct RunRecord
{
    Time slotDuration;                     ///< Slot duration of the medium
    IntervalRecord total;                  ///< Counters of the entire time after the warm-up
    std::vector<IntervalRecord> intervals; ///< Time series; empty unless an interval is configured
    /// Dimension of each group in the latest precoder design
    std::vector<uint32_t> dimensions;
    std::vector<Vector> initialPositions{}; ///< Initial position of each user
    std::vector<FileRecord> files{};        ///< FTP files, ordered by cell and then by arrival time
    Time endTime{};                         ///< End time of the latest slot
    bool hasOneFilePerUser{false};          ///< Whether the traffic is FTP model 1

    /// Append the users of `other`, another cell of the same run, and clear `dimensions`.
    void AddUsers(const RunRecord& other);
};

/**
 * The metrics of one result row. A metric without samples is empty, and a half-width is infinite if
 * the runs give no valid confidence interval.
 */
struct Metrics
{
    Estimate sumRate; ///< Sum of log2(1 + SINR) over streams, in bit/s/Hz
    /// Probe symbol error rate; the half-width is the longer side of `serInterval`
    std::optional<Estimate> ser;
    std::optional<ConfidenceInterval> serInterval; ///< The 95% interval of `ser`
    std::optional<double> serCounted; ///< Counted symbol error rate, without the closed form
    double probeSymbolCount{0};       ///< Number of probe symbols per run
    std::optional<double> serTheory;  ///< Closed-form symbol error rate of the same streams
    Estimate goodputMbps;             ///< Total goodput of the users' applications, in Mbit/s
    /// Mean latency from the sender's IP layer to the application, in ms
    std::optional<double> latencyMs;
    std::optional<double> latencyP50Ms; ///< Median latency, in ms
    std::optional<double> latencyP99Ms; ///< 99th percentile of the latency, in ms
    double rxPackets{0};                ///< Number of received packets per run
    double drops{0};                    ///< Number of packets lost on any node, per run
    /// Number of UDP packets per run: rxPackets + droppedPackets + queuedPackets
    std::optional<double> offered;
    std::optional<double> queued; ///< Net growth of the queues per run, in UDP packets
    double goodputP5Mbps{0};      ///< The 5th percentile of `userMbps`, or 0 if empty
    /// Mean CSI feedback rate per user, including rank and CQI, in bit/s
    double feedbackBps{0};
    /// Block error rate of initial downlink transmissions
    std::optional<double> firstFailures;
    std::optional<double> fairness; ///< Jain's index of goodput, as a mean over runs
    double outage{0};               ///< Fraction of `userMbps` that is 0
    double distance{0};             ///< Mean distance from the base station, in m

    double reportBits{0};       ///< Mean size of a CSI report including its quality field, in bits
    std::optional<double> sgcs; ///< Mean SGCS of the reports at generation time
    std::optional<double> nmseDb;   ///< Mean NMSE of the reports at generation time, in dB
    std::optional<double> sgcsUsed; ///< Mean SGCS of the channel estimates at precoding time
    /// Mean NMSE of the channel estimates at precoding time, in dB
    std::optional<double> nmseUsedDb;

    /**
     * User-perceived throughput in Mbit/s, as a mean over the files of all runs. A file's
     * throughput is its received bits divided by the time from its arrival to its last byte, or to
     * the end of the run if it is unfinished.
     */
    std::optional<Estimate> uptMbps;
    std::optional<double> uptP5Mbps; ///< 5th percentile of `fileMbps`
    std::vector<double> fileMbps;    ///< Throughput of each file in Mbit/s, ascending, for a CDF
    std::vector<double> userMbps;    ///< Goodput of each user with traffic in each run, ascending

    Estimate uplinkMbps; ///< Total uplink goodput at the sockets of all nodes, in Mbit/s
    /// Mean latency from the user's IP layer to the socket, in ms
    std::optional<double> uplinkLatencyMs;
    /// Block error rate of initial uplink transmissions
    std::optional<double> uplinkFirstFailures;
    std::vector<double> uplinkUserMbps; ///< Goodput of each user with uplink traffic, ascending
    double uplinkP5Mbps{0};             ///< The 5th percentile of `uplinkUserMbps`, or 0 if empty
    double uplinkOutage{0};             ///< Fraction of `uplinkUserMbps` that is 0
    double uplinkDrops{0};              ///< Number of lost uplink data packets per run

    /// Fraction of the downlink resource elements used by control, CSI-RS and DMRS
    double overhead{0};
    double resourceUse{0};        ///< Fraction of the downlink resource blocks in use
    std::optional<double> layers; ///< Mean number of layers on an allocated resource block
    std::optional<double> rank;   ///< Mean number of layers of a user's transport block
    double handovers{0};          ///< Number of handovers per run, including ping-pong handovers
    /**
     * Number of handovers per run that return to the previous cell within
     * HandoverSettings::PingPongTime
     */
    double pingPongs{0};
    /// Number of radio link failures per run with recovery in another cell
    double linkFailures{0};
    /// Fraction of the attached time in which users are relayed
    std::optional<double> relayed;
    /// Final serving cell of the only selected user, if it is equal in all runs
    std::optional<double> cell;
};

/// The user and the time interval to summarise.
struct Selection
{
    std::optional<uint32_t> user{}; ///< Index of one user; empty selects all users
    /// Index of one time series interval; empty selects the entire run
    std::optional<uint32_t> interval{};
};

/// @return Whether all runs have the same initial user positions, and so are not different drops.
bool HaveSameUsers(std::span<const RunRecord> runs);

/**
 * Average independent runs. Selecting one user requires HaveSameUsers().
 *
 * Confidence intervals are computed from the variance between runs. A single run gives no interval:
 * its user positions and slow fading are one random sample, whose variance cannot be estimated
 * within the run.
 */
Metrics Summarise(std::span<const RunRecord> runs, const Selection& selection = {});

} // namespace ns3::fddmimo

#endif // FDD_METRICS_H
