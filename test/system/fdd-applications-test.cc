// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/applications-module.h"
#include "ns3/config.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-block-error-model.h"
#include "ns3/fdd-inner-precoder.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-user-scheduler.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/traffic-control-module.h"
#include "ns3/udp-socket-factory.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-applications");

/// A base station at the origin and its users on the x axis, with IPv4.
struct SingleCellNetwork
{
    SingleCellNetwork(const CellHelper& helper,
                      const std::vector<double>& userXPositions,
                      double baseStationX = 0)
        : nodes(1 + userXPositions.size())
    {
        MobilityHelper().Install(nodes);
        nodes.Get(0)->GetObject<MobilityModel>()->SetPosition({baseStationX, 0, 25});
        NodeContainer users;
        for (const double x : userXPositions)
        {
            users.Add(nodes.Get(1 + users.GetN()));
            nodes.Get(users.GetN())
                ->GetObject<MobilityModel>()
                ->SetPosition({x, 10.0 * users.GetN(), 1.5});
        }
        devices = helper.Install(nodes.Get(0), users);
        InternetStackHelper().Install(nodes);
        interfaces = AddressCell(devices, baseStationX == 0 ? 0 : 1);
    }

    /// @return The statistics of a simulation that runs for `duration` from now, without a warm-up.
    Ptr<StatsCollector> RunAndCollectStats(Time duration) const
    {
        StatsHelper statsHelper;
        statsHelper.SetWarmUp(Time());
        const auto stats = statsHelper.Install(devices);
        RunFor(duration);
        return stats;
    }

    /// Install downlink UDP traffic of `loadMbps` in total, or full-buffer traffic if it is empty.
    void InstallUdpTraffic(std::optional<double> loadMbps) const
    {
        InstallTraffic({.loadMbps = loadMbps}, devices, interfaces, nodes.Get(0));
    }

    NodeContainer nodes;
    NetDeviceContainer devices;
    Ipv4InterfaceContainer interfaces;
};

/// @return The TypeId of `Component`, which the first call registers as `name`.
template <typename Component, typename Base>
TypeId
RegisterTypeId(const std::string& name)
{
    static const TypeId tid = TypeId(name).SetParent<Base>().template AddConstructor<Component>();
    return tid;
}

/// Scheduler that always schedules only user 0.
struct FirstUserScheduler : UserScheduler
{
    static TypeId GetTypeId()
    {
        return RegisterTypeId<FirstUserScheduler, UserScheduler>("FirstUserScheduler");
    }

    void Schedule(const SchedulingProblem& /*problem*/,
                  std::vector<uint32_t>& scheduledUsers) override
    {
        scheduledUsers = {0};
    }
};

/// Inner precoder whose beams are NaN.
struct NanPrecoder : InnerPrecoder
{
    static TypeId GetTypeId()
    {
        return RegisterTypeId<NanPrecoder, InnerPrecoder>("NanPrecoder");
    }

    void Precode(const Eigen::Ref<const ComplexMatrix>& /*estimates*/,
                 std::span<const double> /*impairments*/,
                 Eigen::Ref<ComplexMatrix> beams) override
    {
        beams.setConstant(std::nan(""));
    }
};

/// Block error model whose error probability is NaN.
struct NanErrorModel : BlockErrorModel
{
    static TypeId GetTypeId()
    {
        return RegisterTypeId<NanErrorModel, BlockErrorModel>("NanErrorModel");
    }

    double GetErrorProbability(double /*sinr*/, const Mcs& /*mcs*/, double /*bits*/) const override
    {
        return std::nan("");
    }
};

FDD_TEST(OutageDiagnosticsNameCauseForEachUser)
{
    const auto expectCause = [&](const SingleCellNetwork& network, const std::string& cause) {
        network.InstallUdpTraffic(1);
        const std::vector<std::string> diagnostics =
            network.RunAndCollectStats(MilliSeconds(500))->DescribeOutages();
        ExpectTrue(
            diagnostics.size() == 1 && diagnostics[0].contains(cause),
            cause + " expected in: " + (diagnostics.empty() ? "(no diagnostic)" : diagnostics[0]));
        Simulator::Destroy();
    };
    CellHelper helper;
    helper.SetBaseStationAttribute("Antennas", UintegerValue(4));
    expectCause(SingleCellNetwork(helper, {100, 90000}),
                "user 1 received nothing: it is out of range");

    CellHelper unfairHelper = helper;
    unfairHelper.SetScheduler(FirstUserScheduler::GetTypeId().GetName());
    expectCause(SingleCellNetwork(unfairHelper, {100, 120}),
                "user 1 received nothing: it was never scheduled");

    // The user is 1.5 km from its serving base station, and next to a base station with full-buffer
    // traffic.
    helper.SetMedium(helper.CreateMedium());
    const SingleCellNetwork interferingCell(helper, {1700}, 1490);
    interferingCell.InstallUdpTraffic({});
    expectCause(SingleCellNetwork(helper, {1500}), "interference from other cells");
}

FDD_TEST(SimulationThrowsWhenComponentReturnsNan)
{
    for (const char* scheduler :
         {"ns3::fddmimo::ProportionalFairScheduler", "ns3::fddmimo::AllUsersScheduler"})
    {
        CellScenario scenario = MakeShortScenario(false);
        scenario.cell.SetScheduler(scheduler);
        scenario.cell.SetInnerPrecoder(NanPrecoder::GetTypeId().GetName());
        ExpectThrow("the InnerPrecoder returned a beam with a power of", [&] { scenario.Run(); });
    }
    CellScenario scenario = MakeShortScenario(false);
    scenario.cell.SetErrorModel(NanErrorModel::GetTypeId().GetName());
    ExpectThrow("the BlockErrorModel's probability", [&] { scenario.Run(); });
}

FDD_TEST(DeviceQueueAppliesMaxSizeAndByteQueueLimits)
{
    // Peak device queue length in packets for each limitMode: 0 is no limit, 1 is MaxSize, and 2 is
    // byte queue limits.
    std::vector<size_t> peakQueueLengths;
    for (const int limitMode : {0, 1, 2})
    {
        CellHelper helper;
        helper.SetBaseStationAttribute("Antennas", UintegerValue(4));
        helper.SetBaseStationAttribute("QueueThreshold", UintegerValue(500000));
        helper.PinSnr(70); // The stationary user has the maximum MCS even in a 40 dB fade.
        const SingleCellNetwork network(helper, {100});
        if (limitMode == 1)
        {
            Config::Set("/NodeList/*/DeviceList/*/TxQueue/MaxSize", StringValue("5p"));
        }
        if (limitMode == 2)
        {
            TrafficControlHelper trafficControl = TrafficControlHelper::Default();
            trafficControl.Uninstall(network.devices.Get(0));
            trafficControl.SetQueueLimits("ns3::DynamicQueueLimits");
            trafficControl.Install(network.devices.Get(0));
        }
        network.InstallUdpTraffic(300);
        const auto baseStation = GetBaseStation(network.devices);
        size_t& peakQueueLength = peakQueueLengths.emplace_back();
        ConnectTrace<uint64_t>(baseStation, "Slot", [&](uint64_t) {
            peakQueueLength = std::max(peakQueueLength, baseStation->GetBufferedPacketCount());
        });
        ConnectTrace<Ptr<const Packet>>(baseStation, "MacTxDrop", [&](Ptr<const Packet>) {
            ExpectTrue(false, "unexpected MacTxDrop in the device");
        });
        // With MaxSize, a slot carries 5 packets, which are 56 Mbit/s. The start-up and the CSI-RS
        // take less than 6 of the 300 slots.
        const double maxGoodputMbps = limitMode == 1 ? 56 : MAX_LAYER_GOODPUT_MBPS;
        ExpectWithin(network.RunAndCollectStats(MilliSeconds(300))->GetMetrics().goodputMbps.mean,
                     0.98 * maxGoodputMbps,
                     maxGoodputMbps,
                     "goodput");
        Simulator::Destroy();
    }
    ExpectWithin(peakQueueLengths[0],
                 340,
                 360,
                 "peak queue length with a QueueThreshold of 500 kB");
    ExpectEqual(peakQueueLengths[1], 5, "peak queue length with MaxSize");
    ExpectWithin(
        peakQueueLengths[2],
        10,
        45,
        "peak queue length with byte queue limits, which converge to about two slots of data");
}

FDD_TEST(StatsCollectorCountsBytesOfAnyApplicationOnce)
{
    // The size of the HTTP main object is log-normal, and by default it can be as low as 100 bytes.
    constexpr uint32_t MIN_OBJECT_BYTES = 5000;
    Config::SetDefault("ns3::ThreeGppHttpVariables::MainObjectSizeMin",
                       UintegerValue(MIN_OBJECT_BYTES));
    CellHelper helper;
    helper.SetBaseStationAttribute("Antennas", UintegerValue(4));
    const SingleCellNetwork network(helper, {100, 150, 200});

    // User 0 has an HTTP client and a PacketSink, user 1 has a socket without an application, and
    // user 2 listens on a different port.
    ThreeGppHttpServerHelper(network.interfaces.GetAddress(0)).Install(network.nodes.Get(0));
    uint64_t httpBytes = 0;
    ConnectTrace<Ptr<const Packet>, const Address&>(
        ThreeGppHttpClientHelper(network.interfaces.GetAddress(0))
            .Install(network.nodes.Get(1))
            .Get(0),
        "Rx",
        [&](Ptr<const Packet> packet, const Address&) { httpBytes += packet->GetSize(); });
    const InetSocketAddress sinkAddress(Ipv4Address::GetAny(), 9);
    const auto sink = DynamicCast<PacketSink>(PacketSinkHelper("ns3::UdpSocketFactory", sinkAddress)
                                                  .Install(network.nodes.Get(1))
                                                  .Get(0));
    Socket::CreateSocket(network.nodes.Get(2), UdpSocketFactory::GetTypeId())->Bind(sinkAddress);
    for (uint32_t user = 1; user <= 3; ++user)
    {
        UdpClientHelper client(network.interfaces.GetAddress(user), 9);
        client.SetAttribute("MaxPackets", UintegerValue(20));
        client.SetAttribute("Interval", StringValue("10ms"));
        client.Install(network.nodes.Get(0));
    }
    UdpServerHelper(10).Install(network.nodes.Get(3));
    const Ptr<StatsCollector> stats = network.RunAndCollectStats(Seconds(2));
    const auto& users = stats->GetRecord().total.users;
    ExpectAtLeast(httpBytes, MIN_OBJECT_BYTES, "bytes received by the HTTP client");
    ExpectEqual(users[0].rxBytes, httpBytes + sink->GetTotalRx(), "bytes of both applications");
    ExpectEqual(users[1].rxBytes, 20 * 1024, "bytes received by the socket");
    ExpectEqual(users[2].rxBytes, 0, "bytes sent to a closed port");
    ExpectTrue(stats->DescribeOutages().at(0).starts_with("user 2 received nothing: it decoded"),
               "the diagnostic states that the user decoded its blocks");
}

FDD_TEST(RelayHopPilotsReduceTransportBlockSize)
{
    // A user near the base station always has the maximum MCS, so its transport block size is
    // proportional to the number of data resource elements.
    std::vector<double> maxBlockBytes;
    for (const uint32_t antennaCount : {4, 64})
    {
        const NodeContainer nodes(4);
        MobilityHelper().Install(nodes);
        for (uint32_t node = 1; node < 4; ++node)
        {
            nodes.Get(node)->GetObject<MobilityModel>()->SetPosition({50.0 * node, 0, 0});
        }
        CellHelper helper;
        helper.SetFeedback("ns3::fddmimo::RvqFeedback");
        helper.SetSelector("ns3::fddmimo::FixedSelector", "Dimension", UintegerValue(2));
        helper.SetRelayAttribute("Antennas", UintegerValue(antennaCount));
        helper.AddRelay(nodes.Get(2), nodes.Get(3));
        const NetDeviceContainer devices =
            helper.Install(nodes.Get(0), NodeContainer(nodes.Get(1), nodes.Get(3)));
        double& maxBytes = maxBlockBytes.emplace_back();
        ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord& block) {
            maxBytes = std::max<double>(maxBytes, block.bytes);
        });
        for (int packet = 0; packet < 500; ++packet)
        {
            devices.Get(0)->Send(Create<Packet>(1400), devices.Get(1)->GetAddress(), 0x88b5);
        }
        RunFor(MilliSeconds(40));
        Simulator::Destroy();
    }
    // 64 antennas form 32 ports. Each of the 28 additional ports uses one resource element in each
    // of 106 resource blocks every 5 slots, and a resource element carries 8 x 948 / 1024 bits.
    ExpectNear(maxBlockBytes[0] - maxBlockBytes[1],
               28 * 106 / 5.0 * 948 / 1024,
               1,
               "difference in transport block size, in bytes");
}

} // namespace

} // namespace ns3::fddmimo::test
