// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TRAFFIC_H
#define FDD_TRAFFIC_H

#include "ns3/ipv4-interface-container.h"
#include "ns3/net-device-container.h"
#include "ns3/nstime.h"

#include <optional>
#include <vector>

namespace ns3::fddmimo
{

/// Size of each file of Transport::FTP and FTP1, in bytes.
constexpr uint32_t FTP_FILE_BYTES = 512000;

/// The traffic model and transport protocol of a flow.
enum class Transport : uint8_t
{
    UDP,
    TCP,
    FTP,  ///< FTP model 3 of TR 36.872: files for fixed users, over UDP, on the downlink
    FTP1, ///< FTP model 1 of TR 36.814: the same files, each for a new user
};

/// The direction of the flows. On a relay link, the uplink is from the destination to the source.
enum class TrafficDirection : uint8_t
{
    DOWNLINK,
    UPLINK,
    BOTH,
};

/// The traffic configuration: one flow for each user and direction.
struct Traffic
{
    Transport transport{Transport::UDP}; ///< Traffic model of every flow
    /**
     * Total offered traffic per direction, in Mbit/s. Empty means saturation, which FTP does not
     * support.
     */
    std::optional<double> loadMbps{};
    uint32_t packetBytes{1400}; ///< Size of each UDP payload or TCP write, in bytes
    TrafficDirection direction{TrafficDirection::DOWNLINK}; ///< Direction of the flows
    /**
     * Base index of the file arrival streams. A user's stream is this index plus its node ID, so
     * the arrivals are equal for every scheme.
     */
    int64_t firstStream{1000000};

    /**
     * Start and stop time of each user's socket flows. The flows of a user without an entry are
     * always active.
     */
    std::vector<std::pair<Time, Time>> activeIntervals{};

    /**
     * File arrival time of each user, for FTP1. The user is attached from that time until the file
     * is delivered. Scenario sets it from DrawFileArrivals().
     */
    std::vector<Time> fileArrivals{};

    /**
     * End of the start-up phase, in which the feedback has not converged and the capacity is low.
     * If it is set, UDP and TCP flows with a load retain no backlog from this phase; near full
     * capacity, that backlog would take seconds to drain. If it is empty, Scenario sets it to a
     * time within the warm-up.
     */
    std::optional<Time> startUpEnd{};

    /// @return Whether the traffic is FTP of either model.
    bool IsFtp() const
    {
        return transport == Transport::FTP || transport == Transport::FTP1;
    }

    /**
     * @return Whether packets are generated only when the sending device's queue has free capacity.
     */
    bool IsQueueDriven() const
    {
        return IsFtp() || (transport == Transport::UDP && !loadMbps);
    }
};

/**
 * Draw the Poisson arrivals of FTP model 1 from the random stream `traffic.firstStream`.
 *
 * @param traffic Traffic configuration with the load, in Mbit/s.
 * @param duration Duration of the entire simulation.
 * @return The arrival times in random order, one for each required user. If no file arrives within
 *     `duration`, the result is one time after `duration`, because a cell needs a user.
 * @throws InvalidSetting If more than MAX_USERS files arrive.
 */
std::vector<Time> DrawFileArrivals(const Traffic& traffic, Time duration);

/// Increase TCP's default segment and buffer sizes to suit a cell. Call it before parsing flags.
void RaiseTcpDefaults();

/**
 * Start flows between `source` and each device except the first, with a PacketSink at each
 * receiver.
 *
 * Full-buffer UDP and FTP fill each queue once per slot, so that no packet is dropped by a full
 * queue. Their downlink flows therefore start at the first device's node, regardless of `source`.
 * Uplink flows end at `source`, which must already have a route to the users.
 */
void InstallTraffic(const Traffic& traffic,
                    const NetDeviceContainer& devices,
                    const Ipv4InterfaceContainer& interfaces,
                    Ptr<Node> source);

} // namespace ns3::fddmimo

#endif // FDD_TRAFFIC_H
