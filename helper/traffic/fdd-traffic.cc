// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-traffic.h"

#include "fdd-file-source.h"

#include "ns3/bulk-send-helper.h"
#include "ns3/config.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-serving-net-device.h"
#include "ns3/fdd-user-net-device.h"
#include "ns3/inet-socket-address.h"
#include "ns3/ipv4-routing-protocol.h"
#include "ns3/on-off-helper.h"
#include "ns3/onoff-application.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/queue-disc.h"
#include "ns3/shuffle.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/tcp-socket-base.h"
#include "ns3/tcp-tx-buffer.h"
#include "ns3/traffic-control-layer.h"
#include "ns3/uinteger.h"

#include <format>

namespace ns3::fddmimo
{

namespace
{

constexpr uint16_t DOWNLINK_PORT = 9000;
/// Number of uplink ports; they follow DOWNLINK_PORT and end below the ephemeral ports
constexpr uint32_t UPLINK_PORT_COUNT = 40000;
constexpr uint32_t HEADER_BYTES = 28; ///< Size of the IPv4 and UDP headers

/// @return Whether this MPI rank simulates `node`.
bool
IsLocal(const Node& node)
{
    return node.GetSystemId() == Simulator::GetSystemId();
}

/// Discard the packets that wait in the queue discs of `device`.
void
FlushQueueDiscs(Ptr<NetDevice> device)
{
    const auto trafficControl = device->GetNode()->GetObject<TrafficControlLayer>();
    const Ptr<QueueDisc> rootQueueDisc =
        trafficControl ? trafficControl->GetRootQueueDiscOnDevice(device) : nullptr;
    if (!rootQueueDisc)
    {
        return;
    }
    const bool isMultiQueue = rootQueueDisc->GetWakeMode() == QueueDisc::WAKE_CHILD;
    for (size_t index = 0; index < (isMultiQueue ? rootQueueDisc->GetNQueueDiscClasses() : 1);
         ++index)
    {
        const Ptr<QueueDisc> queueDisc =
            isMultiQueue ? rootQueueDisc->GetQueueDiscClass(index)->GetQueueDisc() : rootQueueDisc;
        while (queueDisc->Dequeue())
        {
        }
    }
}

/// Until `endTime`, hold the TCP send buffer of `application` at twice the congestion window. The
/// application then skips the writes that would build a backlog.
void
LimitSendBuffer(Ptr<OnOffApplication> application, Time endTime)
{
    const auto socket = DynamicCast<TcpSocketBase>(application->GetSocket());
    if (!socket)
    {
        return;
    }
    const Ptr<TcpTxBuffer> buffer = socket->GetTxBuffer();
    const uint32_t maxBytes = buffer->MaxBufferSize();
    UintegerValue writeBytes;
    application->GetAttribute("PacketSize", writeBytes);
    const Callback<void, uint32_t, uint32_t> onWindowChange([=](uint32_t, uint32_t windowBytes) {
        const uint64_t limit = 2 * std::max<uint64_t>(windowBytes, writeBytes.Get());
        buffer->SetMaxBufferSize(std::clamp<uint64_t>(limit, buffer->Size(), maxBytes));
    });
    socket->TraceConnectWithoutContext("CongestionWindow", onWindowChange);
    Simulator::Schedule(endTime - Simulator::Now(), [=] {
        socket->TraceDisconnectWithoutContext("CongestionWindow", onWindowChange);
        buffer->SetMaxBufferSize(maxBytes);
    });
}

/// Installs the applications of one cell or relay link.
class TrafficInstaller
{
  public:
    TrafficInstaller(const Traffic& traffic,
                     const NetDeviceContainer& devices,
                     const Ipv4InterfaceContainer& interfaces)
        : m_traffic(traffic),
          m_devices(devices),
          m_interfaces(interfaces),
          m_userCount(devices.GetN() - 1),
          m_flowBps(traffic.loadMbps.value_or(0) * 1e6 / m_userCount),
          m_socketFactory(traffic.transport == Transport::TCP ? "ns3::TcpSocketFactory"
                                                              : "ns3::UdpSocketFactory")
    {
    }

    /// Start a flow to each user.
    void InstallDownlink(Ptr<Node> source) const
    {
        std::vector<FullBufferSource::Flow> flows;
        for (uint32_t userIndex = 0; userIndex < m_userCount; ++userIndex)
        {
            PacketSinkHelper(m_socketFactory,
                             InetSocketAddress(Ipv4Address::GetAny(), DOWNLINK_PORT))
                .Install(m_devices.Get(userIndex + 1)->GetNode());
            const Ipv4Address address = m_interfaces.GetAddress(userIndex + 1);
            if (m_traffic.IsQueueDriven())
            {
                flows.push_back(
                    {MakeRoute(0, userIndex + 1, address), m_devices.Get(userIndex + 1)});
            }
            else
            {
                StartSocketFlow(source, {address, DOWNLINK_PORT}, userIndex);
            }
        }
        if (m_traffic.IsQueueDriven())
        {
            StartQueueDrivenSource(m_devices.Get(0), flows, DOWNLINK_PORT);
        }
    }

    /// Start a flow from each user.
    void InstallUplink(Ptr<Node> host) const
    {
        // The flows of several cells may end at one host, so the port depends on the node ID of the
        // cell's first user.
        const InetSocketAddress sinkAddress(
            FindHostAddress(host),
            DOWNLINK_PORT + 1 + m_devices.Get(1)->GetNode()->GetId() % UPLINK_PORT_COUNT);
        PacketSinkHelper(m_socketFactory, sinkAddress).Install(host);
        for (uint32_t userIndex = 0; userIndex < m_userCount; ++userIndex)
        {
            const Ptr<NetDevice> device = m_devices.Get(userIndex + 1);
            if (m_traffic.IsQueueDriven())
            {
                StartQueueDrivenSource(
                    device,
                    {{MakeRoute(userIndex + 1, 0, sinkAddress.GetIpv4()), device}},
                    sinkAddress.GetPort());
            }
            else
            {
                StartSocketFlow(device->GetNode(), sinkAddress, userIndex);
            }
        }
    }

  private:
    /// @return The source address that `host` uses to reach the users.
    Ipv4Address FindHostAddress(Ptr<Node> host) const
    {
        if (host == m_devices.Get(0)->GetNode())
        {
            return m_interfaces.GetAddress(0);
        }
        Ipv4Header header;
        header.SetDestination(m_interfaces.GetAddress(1));
        Socket::SocketErrno error{};
        const auto ip = host->GetObject<Ipv4>();
        const Ptr<Ipv4Route> route =
            ip ? ip->GetRoutingProtocol()->RouteOutput(Create<Packet>(), header, nullptr, error)
               : nullptr;
        Require(route != nullptr,
                "uplink flows end at node ",
                host->GetId(),
                ", which has no route to the users; set the routes before InstallTraffic()");
        return route->GetSource();
    }

    /// @return A route to `destination` from device `sourceIndex` via device `nextHopIndex`.
    Ptr<Ipv4Route> MakeRoute(uint32_t sourceIndex,
                             uint32_t nextHopIndex,
                             Ipv4Address destination) const
    {
        const auto route = Create<Ipv4Route>();
        const Ipv4Address nextHop = m_interfaces.GetAddress(nextHopIndex);
        route->SetSource(m_interfaces.GetAddress(sourceIndex));
        route->SetDestination(destination);
        route->SetGateway(nextHop == destination ? Ipv4Address::GetAny() : nextHop);
        route->SetOutputDevice(m_devices.Get(sourceIndex));
        return route;
    }

    /// Start one user's socket flow at the per-flow rate, or as saturating TCP if no load is set.
    void StartSocketFlow(Ptr<Node> sender,
                         const InetSocketAddress& sinkAddress,
                         uint32_t userIndex) const
    {
        // An application with a stop time of 0 never stops.
        const auto [startTime, stopTime] = userIndex < m_traffic.activeIntervals.size()
                                               ? m_traffic.activeIntervals[userIndex]
                                               : std::pair<Time, Time>();
        ApplicationContainer application;
        Time startOffset;
        if (IsLocal(*sender) && m_flowBps >= 1)
        {
            OnOffHelper flowHelper(m_socketFactory, sinkAddress);
            flowHelper.SetConstantRate(DataRate(static_cast<uint64_t>(m_flowBps)),
                                       m_traffic.packetBytes);
            // Stagger the start times over one packet interval, so that the flows do not send
            // simultaneously.
            startOffset =
                Seconds(8.0 * m_traffic.packetBytes / m_flowBps * userIndex / m_userCount);
            application = stopTime.IsZero() || startTime + startOffset < stopTime
                              ? flowHelper.Install(sender)
                              : application;
            // The socket exists once the application has started.
            if (const Time delay = startTime + startOffset + TimeStep(1);
                m_traffic.transport == Transport::TCP && application.GetN() > 0 &&
                Simulator::Now() + delay < m_traffic.startUpEnd.value_or(Time()))
            {
                Simulator::Schedule(delay,
                                    &LimitSendBuffer,
                                    DynamicCast<OnOffApplication>(application.Get(0)),
                                    m_traffic.startUpEnd.value_or(Time()));
            }
        }
        else if (IsLocal(*sender) && !m_traffic.loadMbps)
        {
            BulkSendHelper flowHelper(m_socketFactory, sinkAddress);
            flowHelper.SetAttribute(
                "SendSize",
                StringValue(
                    GetChangedDefault("ns3::BulkSendApplication::SendSize").value_or("65536")));
            application = flowHelper.Install(sender);
        }
        application.Start(startTime + startOffset);
        application.Stop(stopTime);
    }

    /// Start the source that fills the queues of `device`: a FileSource or a FullBufferSource.
    void StartQueueDrivenSource(Ptr<NetDevice> device,
                                const std::vector<FullBufferSource::Flow>& flows,
                                uint16_t port) const
    {
        const auto servingDevice = DynamicCast<ServingNetDevice>(m_devices.Get(0));
        Require(servingDevice != nullptr,
                m_traffic.IsFtp() ? "FTP" : "saturating UDP",
                " requires a base station or a relay endpoint as the first device");
        const Ptr<Node> node = device->GetNode();
        const FullBufferSource::Settings settings{device,
                                                  flows,
                                                  port,
                                                  m_traffic.packetBytes,
                                                  servingDevice->GetSlotDuration()};
        if (IsLocal(*node) && m_traffic.transport == Transport::UDP)
        {
            node->AddApplication(CreateObject<FullBufferSource>(settings));
        }
        else if (IsLocal(*node) && m_traffic.transport == Transport::FTP1)
        {
            node->AddApplication(CreateObject<FileSource>(settings, m_traffic.fileArrivals));
        }
        else if (IsLocal(*node) && m_flowBps >= 1)
        {
            node->AddApplication(
                CreateObject<FileSource>(settings, m_flowBps, m_traffic.firstStream));
        }
    }

    const Traffic& m_traffic;                   ///< Traffic configuration to install
    const NetDeviceContainer& m_devices;        ///< All devices; the base station has index 0
    const Ipv4InterfaceContainer& m_interfaces; ///< IPv4 interface of each device
    uint32_t m_userCount;                       ///< Number of user devices
    double m_flowBps;            ///< Offered rate of each flow in bit/s; 0 if no load is set
    std::string m_socketFactory; ///< TypeId name of the socket factory
};

/// Throw InvalidSetting unless the load, direction and stream of `traffic` suit FTP.
void
CheckFileTraffic(const Traffic& traffic)
{
    Require(traffic.loadMbps.has_value(),
            "FTP needs a load (Traffic::loadMbps), which determines the file arrival rate");
    RequireInRange("the load", traffic.loadMbps.value_or(0), 0, 1e5, " Mbit/s");
    Require(
        traffic.direction == TrafficDirection::DOWNLINK,
        "FTP supports the downlink only; set Traffic::direction to DOWNLINK, or use UDP or TCP");
    Require(traffic.firstStream >= 0,
            "Traffic::firstStream is ",
            traffic.firstStream,
            ", but must not be negative");
}

} // namespace

std::vector<Time>
DrawFileArrivals(const Traffic& traffic, Time duration)
{
    CheckFileTraffic(traffic);
    const double filesPerSecond = traffic.loadMbps.value_or(0) * 1e6 / (8.0 * FTP_FILE_BYTES);
    const auto uniform = CreateObject<UniformRandomVariable>();
    uniform->SetStream(traffic.firstStream);
    const auto drawInterArrivalTime = [&] {
        return -std::log(uniform->GetValue()) / filesPerSecond;
    };
    std::vector<Time> arrivalTimes;
    for (double seconds = drawInterArrivalTime(); seconds < duration.GetSeconds();)
    {
        Require(arrivalTimes.size() < MAX_USERS,
                "FTP model 1 needs a user for each file, and a load of ",
                traffic.loadMbps.value_or(0),
                " Mbit/s for ",
                duration.GetSeconds(),
                " s gives more than ",
                MAX_USERS,
                "; shorten the duration and add runs, or use model 3 (ftp)");
        arrivalTimes.push_back(Seconds(seconds));
        seconds += drawInterArrivalTime();
    }
    // A scenario indexes its users by group or cell, which must not determine their arrival order.
    Shuffle(arrivalTimes.begin(), arrivalTimes.end(), uniform);
    return arrivalTimes.empty() ? std::vector{duration + Seconds(1)} : arrivalTimes;
}

void
RaiseTcpDefaults()
{
    Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(1448));
    Config::SetDefault("ns3::TcpSocket::SndBufSize", UintegerValue(4 << 20));
    Config::SetDefault("ns3::TcpSocket::RcvBufSize", UintegerValue(4 << 20));
}

void
InstallTraffic(const Traffic& traffic,
               const NetDeviceContainer& devices,
               const Ipv4InterfaceContainer& interfaces,
               Ptr<Node> source)
{
    Require(devices.GetN() > 1 && interfaces.GetN() == devices.GetN(),
            "InstallTraffic() has ",
            devices.GetN(),
            " devices and ",
            interfaces.GetN(),
            " interfaces, but requires at least 2 devices and one interface for each");
    RequireInRange("the packet size", traffic.packetBytes, 1, 65507, " bytes");
    RequireInRange("the load", traffic.loadMbps.value_or(0), 0, 1e5, " Mbit/s");
    if (traffic.transport == Transport::FTP1)
    {
        Require(traffic.fileArrivals.size() == devices.GetN() - 1,
                std::format("Traffic::fileArrivals has {} times, but FTP1 needs one for each of "
                            "the {} users; see DrawFileArrivals()",
                            traffic.fileArrivals.size(),
                            devices.GetN() - 1));
        Require(std::ranges::none_of(traffic.fileArrivals, &Time::IsStrictlyNegative),
                "Traffic::fileArrivals has a negative time");
        Require(devices.Get(1)->GetInstanceTypeId() == UserNetDevice::GetTypeId(),
                "FTP1 requires a cell; the endpoints of a relay link cannot attach and detach");
    }
    if (traffic.IsFtp())
    {
        CheckFileTraffic(traffic);
        // Fragments that exceed the device queue's capacity would wait in a queue disc, which may
        // drop them.
        RequireInRange("the packet size of FTP, which must fit the MTU,",
                       traffic.packetBytes,
                       1,
                       1.0 * devices.Get(0)->GetMtu() - HEADER_BYTES,
                       " bytes");
    }
    if (const Time delay = traffic.startUpEnd.value_or(Time()) - Simulator::Now();
        traffic.transport == Transport::UDP && traffic.loadMbps && delay.IsStrictlyPositive())
    {
        for (uint32_t index = 0; index < devices.GetN(); ++index)
        {
            Simulator::Schedule(delay, &FlushQueueDiscs, devices.Get(index));
        }
    }
    const TrafficInstaller installer(traffic, devices, interfaces);
    if (traffic.direction != TrafficDirection::UPLINK)
    {
        installer.InstallDownlink(source);
    }
    if (traffic.direction != TrafficDirection::DOWNLINK)
    {
        installer.InstallUplink(source);
    }
}

} // namespace ns3::fddmimo
