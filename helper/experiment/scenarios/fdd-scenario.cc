// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-scenario.h"

#include "ns3/config.h"
#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-pcap-capture.h"
#include "ns3/fdd-report-settings.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-serving-net-device.h"
#include "ns3/fdd-units.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/random-variable-stream.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"
#include "ns3/tcp-socket.h"
#include "ns3/traffic-control-helper.h"
#include "ns3/uinteger.h"

#include <format>
#include <list>

namespace ns3::fddmimo
{

namespace
{

constexpr int64_t FIRST_INTERNET_STREAM = 200000;

constexpr const char* SEGMENT_SIZE_ATTRIBUTE = "ns3::TcpSocket::SegmentSize";

/**
 * Scope guard that sets the run number and the TCP segment size. Its destructor restores both and
 * destroys the simulation, also after an exception.
 */
class RunScope
{
  public:
    RunScope(uint32_t repetition, std::optional<uint32_t> tcpSegmentBytes)
        : m_previousRun(RngSeedManager::GetRun())
    {
        if (TypeId::AttributeInformation attribute;
            tcpSegmentBytes &&
            TcpSocket::GetTypeId().LookupAttributeByName("SegmentSize", &attribute))
        {
            // An IPv4 packet has at most 65,535 bytes, of which the headers take up to 80.
            RequireInRange("the TCP packet size", *tcpSegmentBytes, 1, 65455, " bytes");
            m_previousSegmentSize = attribute.initialValue;
            Config::SetDefault(SEGMENT_SIZE_ATTRIBUTE, UintegerValue(*tcpSegmentBytes));
        }
        RngSeedManager::SetRun(m_previousRun + (uint64_t{repetition} << 32));
        RngSeedManager::ResetNextStreamIndex();
    }

    RunScope(const RunScope&) = delete;
    RunScope& operator=(const RunScope&) = delete;

    ~RunScope()
    {
        Simulator::Destroy();
        RngSeedManager::SetRun(m_previousRun);
        if (m_previousSegmentSize)
        {
            Config::SetDefault(SEGMENT_SIZE_ATTRIBUTE, *m_previousSegmentSize);
        }
    }

  private:
    uint64_t m_previousRun;
    Ptr<const AttributeValue> m_previousSegmentSize;
};

NetDeviceContainer
MergeDevices(const std::vector<NetDeviceContainer>& cells)
{
    NetDeviceContainer allDevices;
    for (const NetDeviceContainer& devices : cells)
    {
        allDevices.Add(devices);
    }
    return allDevices;
}

Time
GetSlotDuration(const std::vector<NetDeviceContainer>& cells)
{
    return DynamicCast<ServingNetDevice>(cells.at(0).Get(0))->GetSlotDuration();
}

/**
 * @return The end of the start-up phase: after feedback and TCP slow start have converged, but
 *     early enough that the queues refill in the last fifth of `warmUp`.
 */
Time
GetStartUpEnd(const NetDeviceContainer& devices, Time warmUp)
{
    const auto reportSettings = DynamicCast<ServingNetDevice>(devices.Get(0))->GetReportSettings();
    return Min(
        Max(GetSettlingTime(reportSettings->period, reportSettings->delay), MilliSeconds(800)),
        warmUp * 4 / 5);
}

void
ReportProgress(const Scenario* scenario)
{
    scenario->progress(Simulator::Now().GetSeconds() /
                       (scenario->warmUp + scenario->duration).GetSeconds());
    Simulator::Schedule(MilliSeconds(20), &ReportProgress, scenario);
}

} // namespace

std::vector<NetDeviceContainer>
Scenario::InstallOnSharedMedium(CellHelper helper,
                                const std::vector<Sector>& sectors,
                                const NodeContainer& users,
                                const std::optional<WrapAround>& wrapAround)
{
    const Ptr<Medium> medium = helper.CreateMedium();
    medium->AssignStreams(FIRST_RADIO_STREAM);
    if (wrapAround)
    {
        medium->SetWrapAround(*wrapAround);
    }
    helper.SetMedium(medium);
    std::vector<NetDeviceContainer> cells = helper.Install(sectors, users);
    std::erase_if(cells, [](const NetDeviceContainer& devices) { return devices.GetN() == 0; });
    return cells;
}

NetDeviceContainer
Scenario::InstallNetwork(CellHelper helper,
                         const std::vector<Sector>& sectors,
                         const NodeContainer& users,
                         const std::optional<WrapAround>& wrapAround)
{
    const Ptr<Medium> medium = helper.CreateMedium();
    if (wrapAround)
    {
        medium->SetWrapAround(*wrapAround);
    }
    helper.SetMedium(medium);
    return helper.InstallNetwork(CreateObject<Node>(), sectors, users);
}

Traffic
Scenario::GetTraffic() const
{
    return traffic;
}

bool
Scenario::SupportsFtpModel1() const
{
    return false;
}

std::optional<uint32_t>
Scenario::CountFileUsers() const
{
    return traffic.transport == Transport::FTP1
               ? std::optional<uint32_t>(DrawFileArrivals(traffic, warmUp + duration).size())
               : std::nullopt;
}

std::vector<Vector>
Scenario::ListUserPositions(uint32_t repetition) const
{
    const RunScope scope(repetition, {});
    std::vector<Vector> positions;
    for (const NetDeviceContainer& devices : Install())
    {
        for (uint32_t i = 1; i < devices.GetN(); ++i)
        {
            positions.push_back(
                devices.Get(i)->GetNode()->GetObject<MobilityModel>()->GetPosition());
        }
    }
    return positions;
}

double
Scenario::CountIntervals() const
{
    return interval.IsStrictlyPositive() ? std::ceil(duration.GetDouble() / interval.GetDouble())
                                         : 0;
}

void
Scenario::CheckTimeSeriesSize(uint32_t userCount, uint32_t runCount) const
{
    Require(CountIntervals() * userCount * runCount <= MAX_TIME_SERIES_SIZE,
            std::format("intervals x users x runs is {:.0f} x {} x {}, but the limit is {:.0f}; "
                        "increase --interval, or reduce --duration, --runs or the number of users",
                        CountIntervals(),
                        userCount,
                        runCount,
                        MAX_TIME_SERIES_SIZE));
}

Ptr<Node>
Scenario::CreateStationaryNode(const Vector& position)
{
    const auto mobility = CreateObject<ConstantVelocityMobilityModel>();
    mobility->SetPosition(position);
    const auto node = CreateObject<Node>();
    node->AggregateObject(mobility);
    return node;
}

NodeContainer
Scenario::CreateMovingNodes(const std::vector<Vector>& positions) const
{
    NodeContainer nodes;
    for (const Vector& position : positions)
    {
        nodes.Add(CreateStationaryNode(position));
    }
    AssignRandomVelocities(nodes);
    return nodes;
}

void
Scenario::AssignRandomVelocities(const NodeContainer& nodes) const
{
    const auto headingRandom = CreateObject<UniformRandomVariable>();
    headingRandom->SetStream(0);
    for (uint32_t i = 0; i < nodes.GetN(); ++i)
    {
        const double angle = headingRandom->GetValue(0, 2 * PI);
        const double speed = GetSpeedKmh(*nodes.Get(i)) * KMH;
        nodes.Get(i)->GetObject<ConstantVelocityMobilityModel>()->SetVelocity(
            {speed * std::cos(angle), speed * std::sin(angle), 0});
    }
}

double
Scenario::GetSpeedKmh(const Node& /*node*/) const
{
    return speedKmh;
}

Ptr<StatsCollector>
Scenario::Run(uint32_t repetition) const
{
    Require(measures,
            "Scenario::measures is false, but Run() returns statistics; call RunAll() instead");
    return RunAll(repetition).front();
}

void
Scenario::InstallFlows(const std::vector<NetDeviceContainer>& cells) const
{
    NodeContainer nodes;
    double totalUserCount = 0;
    for (const NetDeviceContainer& devices : cells)
    {
        totalUserCount += devices.GetN() - 1;
        for (uint32_t i = 0; i < devices.GetN(); ++i)
        {
            if (i > 0 || !nodes.Contains(devices.Get(0)->GetNode()->GetId()))
            {
                nodes.Add(devices.Get(i)->GetNode());
            }
        }
    }
    const NodeContainer remoteHost(backhaul ? 1U : 0U);
    nodes.Add(remoteHost);
    InternetStackHelper internet;
    internet.SetIpv6StackInstall(false);
    internet.Install(nodes);
    internet.AssignStreams(nodes, FIRST_INTERNET_STREAM);

    const std::vector<Time> fileArrivals = traffic.transport == Transport::FTP1
                                               ? DrawFileArrivals(traffic, warmUp + duration)
                                               : std::vector<Time>();
    size_t arrivalIndex = 0;
    for (uint32_t cell = 0; cell < cells.size(); ++cell)
    {
        const NetDeviceContainer& devices = cells[cell];
        const Ipv4InterfaceContainer interfaces = AddressCell(devices, cell);
        if (backhaul)
        {
            ConnectBackhaul(remoteHost.Get(0), interfaces, cell, *backhaul);
        }
        Traffic cellTraffic = GetTraffic();
        cellTraffic.startUpEnd = cellTraffic.startUpEnd.value_or(GetStartUpEnd(devices, warmUp));
        if (cellTraffic.loadMbps)
        {
            *cellTraffic.loadMbps *= (devices.GetN() - 1) / totalUserCount;
        }
        for (uint32_t i = 1; !fileArrivals.empty() && i < devices.GetN(); ++i)
        {
            cellTraffic.fileArrivals.push_back(fileArrivals.at(arrivalIndex++));
        }
        InstallTraffic(cellTraffic,
                       devices,
                       interfaces,
                       backhaul ? remoteHost.Get(0) : devices.Get(0)->GetNode());
        for (uint32_t i = 0; traffic.IsQueueDriven() && i < devices.GetN(); ++i)
        {
            // A full-buffer source sends only what fits in the device queue, so a queue disc would
            // only add processing time.
            const auto receiveDirection =
                i == 0 ? TrafficDirection::UPLINK : TrafficDirection::DOWNLINK;
            if (traffic.direction != receiveDirection &&
                traffic.packetBytes + 28 <= devices.Get(i)->GetMtu())
            {
                TrafficControlHelper().Uninstall(devices.Get(i));
            }
        }
    }
}

std::vector<NetDeviceContainer>
Scenario::BuildSimulation(std::vector<Ptr<StatsCollector>>& stats) const
{
    RequireInRange("the speed", speedKmh, 0, 2000, " km/h");
    RequireInRange("the duration", duration.GetSeconds(), 0.001, 1e6, " s");
    RequireInRange("the number of intervals", CountIntervals(), 0, 1e5);
    Require(
        traffic.transport != Transport::FTP1 || SupportsFtpModel1(),
        "the traffic is ftp1, which needs a new user for each file, but this scenario has fixed "
        "users; use ftp");
    std::vector<NetDeviceContainer> cells = Install();
    CheckTimeSeriesSize(measures ? MergeDevices(cells).GetN() - cells.size() : 0, 1);
    Require(duration >= GetSlotDuration(cells),
            "the duration is ",
            duration.As(Time::MS),
            ", but must be at least one slot");
    if (const auto fading =
            DynamicCast<ServingNetDevice>(cells[0].Get(0))->GetMedium()->GetFading())
    {
        // The last slot starts one slot before the end.
        fading->CheckDuration(warmUp + duration - GetSlotDuration(cells));
    }
    RadioHelper::AssignStreams(MergeDevices(cells), FIRST_RADIO_STREAM);
    InstallFlows(cells);

    StatsHelper statsHelper;
    statsHelper.SetWarmUp(warmUp);
    statsHelper.SetInterval(interval);
    for (size_t cell = 0; measures && cell < cells.size(); ++cell)
    {
        stats.push_back(statsHelper.Install(cells[cell]));
    }
    return cells;
}

void
Scenario::Check() const
{
    const RunScope scope(0, tcpSegmentBytes);
    std::vector<Ptr<StatsCollector>> stats;
    Simulator::Stop(2 * GetSlotDuration(BuildSimulation(stats)));
    Simulator::Run();
}

std::vector<Ptr<StatsCollector>>
Scenario::RunAll(uint32_t repetition) const
{
    const RunScope scope(repetition, tcpSegmentBytes);
    std::vector<Ptr<StatsCollector>> stats;
    const std::vector<NetDeviceContainer> cells = BuildSimulation(stats);
    if (beforeRun)
    {
        std::ranges::for_each(cells, std::ref(beforeRun));
    }
    std::list<PcapCapture> captures;
    const NetDeviceContainer allDevices = MergeDevices(cells);
    for (uint32_t i = 0; !pcapPrefix.empty() && i < allDevices.GetN(); ++i)
    {
        captures.emplace_back(pcapPrefix, allDevices.Get(i));
    }
    if (progress)
    {
        Simulator::ScheduleNow(&ReportProgress, this);
    }
    Simulator::Stop(warmUp + duration);
    Simulator::Run();
    std::ranges::for_each(captures, &PcapCapture::CloseFile);
    std::ranges::for_each(captures, &PcapCapture::CommitFile);
    return stats;
}

} // namespace ns3::fddmimo
