// SPDX-License-Identifier: GPL-2.0-only

// Cells behind one remote host, partitioned across MPI ranks at their backhaul links:
//   mpirun -np 2 utils/run fdd-mimo-distributed

#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-attribute-usage.h"
#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/global-value.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"

#ifdef FDD_MIMO_HAS_MPI
#include "ns3/fdd-cell-scenario.h"
#include "ns3/mpi-interface.h"

#include <mpi.h>
#endif

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// The MPI rank of this process and the number of ranks; a single rank without MPI.
struct MpiContext
{
    uint32_t localRank{0};
    uint32_t rankCount{1};

    /// Enable ns-3's MPI interface for one simulation.
    void EnableMpi()
    {
#ifdef FDD_MIMO_HAS_MPI
        GlobalValue::Bind("SimulatorImplementationType",
                          StringValue("ns3::DistributedSimulatorImpl"));
        MpiInterface::Enable(MPI_COMM_WORLD);
        *this = {MpiInterface::GetSystemId(), MpiInterface::GetSize()};
#endif
    }

    /// Sum `values` element-wise across all ranks, in place, and disable the MPI interface.
    static void ReduceAndDisableMpi([[maybe_unused]] std::vector<double>& values)
    {
#ifdef FDD_MIMO_HAS_MPI
        MPI_Allreduce(MPI_IN_PLACE,
                      values.data(),
                      static_cast<int>(values.size()),
                      MPI_DOUBLE,
                      MPI_SUM,
                      MPI_COMM_WORLD);
        MpiInterface::Disable();
#endif
    }
};

/// @return A base station node, followed by its users on an arc 200 m in front of it.
NodeContainer
CreateCellNodes(uint32_t usersPerCell, uint32_t rank, double baseStationHeight, double speed)
{
    NodeContainer nodes(1 + usersPerCell, rank);
    for (uint32_t i = 0; i <= usersPerCell; ++i)
    {
        const double azimuth = Radians(120 * ((i - 0.5) / usersPerCell - 0.5));
        const auto mobility = CreateObject<ConstantVelocityMobilityModel>();
        mobility->SetPosition(i == 0
                                  ? Vector(0, 0, baseStationHeight)
                                  : Vector(200 * std::cos(azimuth), 200 * std::sin(azimuth), 1.5));
        mobility->SetVelocity({i == 0 ? 0 : speed, 0, 0});
        nodes.Get(i)->AggregateObject(mobility);
    }
    return nodes;
}

/// One validated point of the sweep.
struct Experiment
{
    explicit Experiment(const Point& point)
        : flags(point),
          cellCount(point.GetCount("cells", 1, MOST_ADDRESSED_CELLS)),
          usersPerCell(point.GetCount("drop", 1, MAX_USERS)),
          backhaulDelay(point.GetTime("backhaul")),
          settings(point.Label(flags.Describe()))
    {
        const PacketFlags& packets = flags.packets;
        Require(packets.traffic.loadMbps || packets.traffic.transport == Transport::TCP,
                "--traffic=udp from a remote host needs --load");
        Require(backhaulDelay.IsStrictlyPositive(), "--backhaul is 0, but must be positive");
        settings.Setting("speed_kmh", packets.speedKmh, "km/h")
            .Setting("delay_ms", packets.delay.GetSeconds() * 1e3, "ms")
            .Setting("period_ms", packets.period.GetSeconds() * 1e3, "ms");
        CellScenario validationScenario;
        flags.Configure(validationScenario.cell);
        packets.Configure(validationScenario);
        validationScenario.droppedUsers = usersPerCell;
        validationScenario.Check();
    }

    CellFlags flags;
    uint32_t cellCount;
    uint32_t usersPerCell;
    Time backhaulDelay;
    ResultRow settings;
};

/// Simulate one point. @return Whether this is rank 0, which adds one row per user.
bool
SimulateExperiment(const Experiment& experiment, const std::string& pcapSuffix, Results& results)
{
    const auto& [flags, cellCount, usersPerCell, backhaulDelay, settings] = experiment;
    const PacketFlags& packets = flags.packets;
    MpiContext mpiContext;
    mpiContext.EnableMpi();
    RngSeedManager::ResetNextStreamIndex();

    // Every rank creates all nodes, and simulates only its local nodes.
    CellHelper helper;
    flags.Configure(helper);
    InternetStackHelper internet;
    internet.SetIpv6StackInstall(false);
    const NodeContainer remoteHost(1);
    internet.Install(remoteHost);
    int64_t stream = internet.AssignStreams(remoteHost, 0);
    Traffic cellTraffic = packets.traffic;
    cellTraffic.loadMbps =
        cellTraffic.loadMbps ? std::optional(*cellTraffic.loadMbps / cellCount) : std::nullopt;
    std::vector<Ptr<StatsCollector>> stats(cellCount);
    StatsHelper statsHelper;
    statsHelper.SetWarmUp(packets.warmUp);
    for (uint32_t cell = 0; cell < cellCount; ++cell)
    {
        const NodeContainer nodes = CreateCellNodes(usersPerCell,
                                                    cell % mpiContext.rankCount,
                                                    flags.channel.mastHeight,
                                                    packets.speedKmh.value_or(0) * KMH);
        NodeContainer userNodes;
        std::for_each(nodes.Begin() + 1, nodes.End(), [&](const Ptr<Node>& node) {
            userNodes.Add(node);
        });
        const NetDeviceContainer devices = helper.Install(nodes.Get(0), userNodes);
        stream += CellHelper::AssignStreams(devices, stream);
        internet.Install(nodes);
        stream += internet.AssignStreams(nodes, stream);
        const Ipv4InterfaceContainer interfaces = AddressCell(devices, cell);
        ConnectBackhaul(remoteHost.Get(0), interfaces, cell, backhaulDelay);
        InstallTraffic(cellTraffic, devices, interfaces, remoteHost.Get(0));
        if (cell % mpiContext.rankCount == mpiContext.localRank)
        {
            stats[cell] = statsHelper.Install(devices);
            helper.EnablePcap(packets.pcapPrefix + pcapSuffix,
                              packets.pcapPrefix.empty() ? NetDeviceContainer() : devices);
        }
    }
    Simulator::Stop(packets.warmUp + packets.duration);
    Simulator::Run();
    Simulator::Destroy();

    constexpr size_t METRIC_COUNT = 7;
    std::vector<double> metricValues(METRIC_COUNT * cellCount * usersPerCell);
    for (uint32_t flow = 0; flow < cellCount * usersPerCell; ++flow)
    {
        if (const Ptr<StatsCollector>& cellStats = stats[flow / usersPerCell])
        {
            const Metrics metrics = cellStats->GetMetrics({flow % usersPerCell});
            std::ranges::copy(std::array{metrics.sumRate.mean,
                                         metrics.goodputMbps.mean,
                                         metrics.latencyMs.value_or(0),
                                         metrics.rxPackets,
                                         static_cast<double>(metrics.fileMbps.size()),
                                         metrics.uptMbps.value_or(Estimate()).mean,
                                         metrics.uptP5Mbps.value_or(0)},
                              &metricValues[METRIC_COUNT * flow]);
        }
    }
    MpiContext::ReduceAndDisableMpi(metricValues);
    for (uint32_t flow = 0; mpiContext.localRank == 0 && flow < cellCount * usersPerCell; ++flow)
    {
        const double* flowMetrics = &metricValues[METRIC_COUNT * flow];
        const uint32_t cell = flow / usersPerCell;
        results.Add(ResultRow(settings)
                        .SettingWord("cell", std::to_string(cell))
                        .Setting("user", flow % usersPerCell)
                        .Result("sum_rate", flowMetrics[0], "bit/s/Hz")
                        .Result("goodput_mbps", flowMetrics[1], "Mbit/s")
                        .Result("latency_ms",
                                flowMetrics[3] > 0 ? std::optional(flowMetrics[2]) : std::nullopt,
                                "ms")
                        .Result("rx_packets", flowMetrics[3])
                        .Result("upt_mbps",
                                flowMetrics[4] > 0 ? std::optional(flowMetrics[5]) : std::nullopt,
                                "Mbit/s")
                        .Result("upt_p5_mbps",
                                flowMetrics[4] > 0 ? std::optional(flowMetrics[6]) : std::nullopt,
                                "Mbit/s"));
    }
    return mpiContext.localRank == 0;
}

void
RunSweep(int argc, char** argv)
{
    Flags flags(__FILE__,
                "Simulates non-interfering cells with flows from one remote host. The cells are "
                "partitioned across MPI ranks, and the output has one row per user.");
    CellFlags::AddTo(flags, {.duration = "1s", .traffic = "tcp"}, "one-ring", ChannelFlags::MODELS);
    for (const char* flag :
         {"runs", "jobs", "interval", "per-user", "per-run", "baseline", "cdf", "direction"})
    {
        flags.Withdraw(flag);
    }
    flags.AddNumber("cells", "Number of cells, assigned round-robin to the MPI ranks", "4");
    flags.AddNumber("drop", "Number of users per cell", "3");
    flags.AddNumber("backhaul",
                    "Backhaul delay from the remote host, which is also the MPI lookahead",
                    "5.1ms",
                    "ms");
    const std::vector<Point> points = flags.Parse(argc, argv);
    JsdmFlags::CheckSweep(points);
    const std::vector<Experiment> experiments(points.begin(), points.end());
    RequireAttributesUsed();
    Results results(points[0]);
#ifdef FDD_MIMO_HAS_MPI
    MPI_Init(&argc, &argv);
#endif
    bool isRootRank = false;
    for (size_t row = 0; row < points.size(); ++row)
    {
        isRootRank = SimulateExperiment(experiments[row],
                                        points.size() > 1 ? Concatenate("-row", row + 1) : "",
                                        results);
    }
#ifdef FDD_MIMO_HAS_MPI
    MPI_Finalize();
#endif
    if (isRootRank)
    {
        results.Finish({{"goodput_mbps", "goodput (Mbit/s)"}});
    }
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunSweep(argc, argv); });
}
