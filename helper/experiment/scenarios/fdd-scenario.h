// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SCENARIO_H
#define FDD_SCENARIO_H

#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-stats-helper.h"
#include "ns3/fdd-traffic.h"
#include "ns3/node-container.h"
#include "ns3/vector.h"

#include <functional>

namespace ns3::fddmimo
{

/**
 * Base class of a complete simulation: mobile nodes, IPv4, flows between the first device and the
 * others, and statistics.
 */
class Scenario
{
  public:
    virtual ~Scenario() = default;

    /**
     * Build, run and destroy one simulation.
     *
     * @param repetition Index of an independent run. It uses ns-3's run number plus `repetition` x
     *     2^32, so that no two values of RngRun share a run.
     * @return The statistics collector of each cell or relay link.
     */
    std::vector<Ptr<StatsCollector>> RunAll(uint32_t repetition = 0) const;

    /// @return The first statistics collector of RunAll().
    Ptr<StatsCollector> Run(uint32_t repetition = 0) const;

    /**
     * Build the simulation and run its first two slots, to throw InvalidSetting early where
     * RunAll() would. No file is written, and neither callback is invoked.
     */
    void Check() const;

    /// @return The start position of each user of the run `repetition`. Nothing is simulated.
    std::vector<Vector> ListUserPositions(uint32_t repetition) const;

    /// @return The number of intervals of the time series, or 0 without one.
    double CountIntervals() const;

    /// Throw InvalidSetting if intervals x `userCount` x `runCount` exceeds MAX_TIME_SERIES_SIZE.
    void CheckTimeSeriesSize(uint32_t userCount, uint32_t runCount) const;

    /// Maximum of intervals x users x runs. Each entry has about 350 bytes of counters.
    static constexpr double MAX_TIME_SERIES_SIZE = 5e5;

    /// Fixed SNR in dB; if empty, the path loss determines the SNR
    std::optional<double> snrDb{20};
    double speedKmh{3}; ///< Speed of every mobile node, in km/h
    Traffic traffic;    ///< Traffic configuration
    /// If set, the backhaul delay to a remote host that terminates the flows
    std::optional<Time> backhaul;
    std::optional<uint32_t> tcpSegmentBytes; ///< If set, overrides TcpSocket::SegmentSize
    Time warmUp{MilliSeconds(200)};          ///< Warm-up time before the measurement
    Time duration{Seconds(2)};               ///< Measurement duration
    /// Whether statistics are collected; if false, RunAll() returns no collectors
    bool measures{true};
    Time interval;          ///< Time-series interval, or 0 for no time series
    std::string pcapPrefix; ///< Pcap file prefix, or empty for no capture

    /**
     * Optional callback that receives each cell's devices just before the run, to connect traces or
     * schedule events.
     */
    std::function<void(const NetDeviceContainer&)> beforeRun;

    /// Optional callback that periodically receives the completed fraction of the run.
    std::function<void(double)> progress;

  protected:
    /**
     * Create the nodes, their mobility models and each cell's devices. Mobility uses the random
     * streams from index 0.
     */
    virtual std::vector<NetDeviceContainer> Install() const = 0;

    /// Index of the first random stream of the radio models
    static constexpr int64_t FIRST_RADIO_STREAM = 100000;

    /**
     * @return The devices of each non-empty cell, after attaching each user to its strongest
     *     sector.
     */
    static std::vector<NetDeviceContainer> InstallOnSharedMedium(
        CellHelper helper,
        const std::vector<Sector>& sectors,
        const NodeContainer& users,
        const std::optional<WrapAround>& wrapAround);

    /// @return The devices of a network with handover, behind a new gateway.
    static NetDeviceContainer InstallNetwork(CellHelper helper,
                                             const std::vector<Sector>& sectors,
                                             const NodeContainer& users,
                                             const std::optional<WrapAround>& wrapAround);

    /// @return The traffic configuration; `traffic` unless overridden.
    virtual Traffic GetTraffic() const;

    /// @return Whether Install() creates CountFileUsers() users, as Transport::FTP1 requires.
    virtual bool SupportsFtpModel1() const;

    /// @return Under Transport::FTP1, the number of users that this run needs: one for each file.
    std::optional<uint32_t> CountFileUsers() const;

    /// @return A new stationary node at `position`.
    static Ptr<Node> CreateStationaryNode(const Vector& position);

    /**
     * @return New nodes at `positions`, each moving in a straight line in a random direction. Call
     *     it at most once per run.
     */
    NodeContainer CreateMovingNodes(const std::vector<Vector>& positions) const;

    /**
     * Assign each node's ConstantVelocityMobilityModel a velocity with a random direction. Call it
     * at most once per run.
     */
    void AssignRandomVelocities(const NodeContainer& nodes) const;

    /**
     * @return The speed in km/h that AssignRandomVelocities() assigns to `node`; `speedKmh` unless
     *     overridden.
     */
    virtual double GetSpeedKmh(const Node& node) const;

  private:
    /// Install IPv4 and the traffic flows on the nodes of `cells`.
    void InstallFlows(const std::vector<NetDeviceContainer>& cells) const;

    /// Build the simulation, and append its collectors to `stats`. @return Each cell's devices.
    std::vector<NetDeviceContainer> BuildSimulation(std::vector<Ptr<StatsCollector>>& stats) const;
};

} // namespace ns3::fddmimo

#endif // FDD_SCENARIO_H
