// SPDX-License-Identifier: GPL-2.0-only

// Benchmarks of the module. All except two-threads use one core.

#include "ns3/boolean.h"
#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/double.h"
#include "ns3/fdd-cell-scenario.h"
#include "ns3/fdd-designed-codebooks.h"
#include "ns3/fdd-ergodic-rate.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-neural-selector.h"
#include "ns3/fdd-outer-precoder.h"
#include "ns3/fdd-process-pool.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-relay-ser.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-results.h"
#include "ns3/fdd-search-selectors.h"
#include "ns3/fdd-system-level-scenario.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/fdd-units.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <sstream>

using namespace ns3;
using namespace ns3::fddmimo;

namespace
{

/// @return The minimum CPU time of `attemptCount` calls of `workload`, in seconds.
double
MeasureCpuSeconds(const std::function<void()>& workload, int attemptCount = 3)
{
    double minSeconds = std::numeric_limits<double>::infinity();
    for (int attempt = 0; attempt < attemptCount; ++attempt)
    {
        const std::clock_t start = std::clock();
        workload();
        minSeconds =
            std::min(minSeconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return minSeconds;
}

/**
 * @return The result of `workload`, executed in a child process. On the heap state after a large
 *     run, the wired baseline would take up to three times as long.
 */
std::string
RunInChildProcess(const std::function<std::string()>& workload)
{
    std::string result;
    RunInProcesses({1,
                    [&](size_t, const std::function<void(double)>&) { return workload(); },
                    [&](size_t, const std::string& taskResult) { result = taskResult; },
                    [](double) {}},
                   1);
    return result;
}

/**
 * @return The CPU time in us of one Monte Carlo draw of the paper's cell, with 10 bits, dimensions
 *     11, 14 and 11, and all interference terms.
 */
double
MeasureMonteCarloDraw(double scale)
{
    const CellStatistics cell = DiagonaliseOneRing({64}, CellScenario().groups);
    const MonteCarlo monteCarlo{.draws = static_cast<uint64_t>(200000 * scale)};
    const double seconds = MeasureCpuSeconds(
        [&] { EvaluateErgodicRate(cell, {11, 14, 11}, {10}, FromDb(20), monteCarlo); });
    return 1e6 * seconds / static_cast<double>(monteCarlo.draws);
}

/**
 * @return Simulated time over CPU time for the paper's cell at 3 km/h under saturating UDP,
 *     including set-up.
 */
double
MeasureRealTimeFactor(double scale, bool usePaperPreset)
{
    CellScenario scenario;
    if (usePaperPreset)
    {
        scenario.cell.UsePaperPreset();
    }
    scenario.duration = Seconds(5 * scale);
    return (scenario.warmUp + scenario.duration).GetSeconds() /
           MeasureCpuSeconds([&] { scenario.Run(); });
}

/**
 * @return The CPU time of the search selector over that of the neural selector, for the paper's
 *     cell with 10 bits at 20 dB.
 */
double
MeasureSelectorSpeedup(double scale)
{
    const CellStatistics cell = DiagonaliseOneRing({64}, CellScenario().groups);
    const auto measureSelector = [&](Ptr<DimensionSelector> selector, double baseCallCount) {
        const int callCount = static_cast<int>(std::ceil(baseCallCount * scale));
        return MeasureCpuSeconds([&] {
                   for (int call = 0; call < callCount; ++call)
                   {
                       selector->Select({cell, {10}, FromDb(20)});
                   }
               }) /
               callCount;
    };
    return measureSelector(CreateObject<SearchSelector>(), 5) /
           measureSelector(CreateObject<NeuralSelector>(), 2000);
}

/**
 * @return The CPU time in us of one draw of a relay link with two 4 x 4 hops, a search of 64 beams
 *     per hop, and 100 symbols.
 */
double
MeasureRelayDraw(double scale)
{
    const auto scheme = CreateObjectWithAttributes<DftFeedback>("Bits", UintegerValue(6));
    const SymbolRun run{.draws = static_cast<uint64_t>(100000 * scale)};
    return 1e6 * MeasureCpuSeconds([&] { SimulateRelay({}, *scheme, run); }) /
           static_cast<double>(run.draws);
}

/**
 * @return The CPU time in us of one time sample of a 64 x 4 UMa link at 26 frequencies, with the
 *     set-up amortised over 25 samples. The user moves at 30 km/h, so that no sample is
 *     interpolated.
 */
double
MeasureUmaLink(double scale)
{
    constexpr int SAMPLE_COUNT = 25;
    const auto linkCount = static_cast<int>(std::ceil(400 * scale));
    const auto fading = CreateObjectWithAttributes<ThreeGppFading>("Subbands",
                                                                   UintegerValue(26),
                                                                   "UserDualPolarised",
                                                                   BooleanValue(true));
    const auto createMobility = [](const Vector& position) {
        const auto mobility = CreateObject<ConstantVelocityMobilityModel>();
        mobility->SetPosition(position);
        return mobility;
    };
    const auto random = CreateObject<UniformRandomVariable>();
    const double seconds = MeasureCpuSeconds([&] {
        fading->Start(2e9, 1);
        const auto site = createMobility({0, 0, 25});
        SubbandChannels channels;
        for (int link = 0; link < linkCount; ++link)
        {
            const auto user = createMobility(HexagonalLayout().DrawPosition(0, *random));
            const auto fadingLink = fading->CreateLink(
                {site, user, {64, 0.5, Radians(30)}, 4, 2e9, {}, static_cast<uint64_t>(link)});
            for (int sample = 0; sample < SAMPLE_COUNT; ++sample)
            {
                fadingLink->Evaluate(MilliSeconds(sample), channels);
                user->SetPosition(user->GetPosition() + Vector(30 * KMH * 1e-3, 0, 0));
            }
        }
    });
    return 1e6 * seconds / linkCount / SAMPLE_COUNT;
}

/// The traffic of one cell in the wired baseline.
struct WiredCell
{
    uint32_t userCount; ///< Number of users, which share the load equally
    double loadMbps;    ///< Total offered load, in Mbit/s
};

/**
 * Simulate the loads of `cells` for the duration of `scenario`, with one node per cell and one
 * point-to-point link per user. This baseline is the cost of ns-3 without the module.
 */
void
RunWiredBaseline(const Scenario& scenario, const std::vector<WiredCell>& cells)
{
    InternetStackHelper internet;
    internet.SetIpv6StackInstall(false);
    PointToPointHelper pointToPoint;
    pointToPoint.SetDeviceAttribute("DataRate", StringValue("1Gbps"));
    pointToPoint.SetChannelAttribute("Delay", StringValue("1ms"));
    Ipv4AddressHelper addresses("10.1.0.0", "/24");
    for (const auto& [userCount, loadMbps] : cells)
    {
        const NodeContainer nodes(1 + userCount);
        internet.Install(nodes);
        NetDeviceContainer devices;
        Ipv4InterfaceContainer interfaces;
        for (uint32_t user = 0; user < userCount; ++user)
        {
            const NetDeviceContainer linkDevices =
                pointToPoint.Install(nodes.Get(0), nodes.Get(1 + user));
            const Ipv4InterfaceContainer linkInterfaces = addresses.Assign(linkDevices);
            addresses.NewNetwork();
            for (uint32_t deviceIndex = user == 0 ? 0 : 1; deviceIndex < 2; ++deviceIndex)
            {
                devices.Add(linkDevices.Get(deviceIndex));
                interfaces.Add(linkInterfaces.Get(deviceIndex));
            }
        }
        Traffic traffic = scenario.traffic;
        traffic.loadMbps = loadMbps;
        InstallTraffic(traffic, devices, interfaces, nodes.Get(0));
    }
    Simulator::Stop(scenario.warmUp + scenario.duration);
    Simulator::Run();
    Simulator::Destroy();
}

/// The packet sinks of a cell's users.
using Sinks = std::vector<Ptr<PacketSink>>;

Sinks
FindSinks(const NetDeviceContainer& devices)
{
    Sinks sinks;
    for (uint32_t user = 1; user < devices.GetN(); ++user)
    {
        sinks.push_back(DynamicCast<PacketSink>(devices.Get(user)->GetNode()->GetApplication(0)));
    }
    return sinks;
}

/// @return The total throughput of `sinks` over the entire run of `scenario`, in Mbit/s.
double
ComputeThroughputMbps(const Sinks& sinks, const Scenario& scenario)
{
    double bytes = 0;
    for (const Ptr<PacketSink>& sink : sinks)
    {
        bytes += static_cast<double>(sink->GetTotalRx());
    }
    return 8e-6 * bytes / (scenario.warmUp + scenario.duration).GetSeconds();
}

/// Workload of a scenario that is compared with the wired baseline.
enum class WorkloadType : uint8_t
{
    IDLE,               ///< Pilots and CSI reports only
    TRAFFIC,            ///< The same load as the baseline
    TRAFFIC_WITH_STATS, ///< The same load, with a StatsHelper
};

/**
 * @return The CPU time of `scenario`, including set-up, over that of the wired baseline at
 *     `loadMbps`.
 */
double
MeasureBaselineRatio(Scenario&& scenario,
                     uint32_t userCount,
                     double loadMbps,
                     double scale,
                     WorkloadType workloadType = WorkloadType::TRAFFIC)
{
    scenario.duration = Seconds(10 * scale);
    scenario.measures = workloadType == WorkloadType::TRAFFIC_WITH_STATS;
    Sinks sinks;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) { sinks = FindSinks(devices); };
    // The two measurements alternate, so that background load on the machine affects both.
    double baselineSeconds = std::numeric_limits<double>::infinity();
    double moduleSeconds = baselineSeconds;
    for (int attempt = 0; attempt < 3; ++attempt)
    {
        baselineSeconds = std::min(
            baselineSeconds,
            MeasureCpuSeconds([&] { RunWiredBaseline(scenario, {{userCount, loadMbps}}); }, 1));
        scenario.traffic.loadMbps = workloadType == WorkloadType::IDLE ? 0 : loadMbps;
        moduleSeconds = std::min(moduleSeconds, MeasureCpuSeconds([&] { scenario.RunAll(); }, 1));
    }
    const double throughputMbps = ComputeThroughputMbps(sinks, scenario);
    Require(throughputMbps >= 0.9 * *scenario.traffic.loadMbps,
            "the throughput is ",
            throughputMbps,
            " Mbit/s, but must be at least 90% of the offered ",
            loadMbps,
            " Mbit/s");
    return moduleSeconds / baselineSeconds;
}

/// @return The CPU time to simulate `seconds` under saturating UDP, including set-up.
double
MeasureSaturatedRun(Scenario&& scenario, double seconds)
{
    scenario.warmUp = Time();
    scenario.duration = Seconds(seconds);
    return MeasureCpuSeconds([&] { scenario.RunAll(); }, 1);
}

/**
 * @return The CPU time of a saturated run without statistics, over that of the wired baseline at
 *     each cell's achieved throughput.
 */
double
MeasureSaturatedBaselineRatio(Scenario&& scenario, double seconds)
{
    scenario.measures = false;
    scenario.warmUp = Time();
    scenario.duration = Seconds(seconds);
    const auto runScenario = [&] {
        std::vector<Sinks> sinks;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            sinks.push_back(FindSinks(devices));
        };
        std::ostringstream resultWriter;
        resultWriter << MeasureCpuSeconds([&] { scenario.RunAll(); }, 1);
        for (const Sinks& cell : sinks)
        {
            resultWriter << ' ' << cell.size() << ' ' << ComputeThroughputMbps(cell, scenario);
        }
        return resultWriter.str();
    };

    std::istringstream resultReader(RunInChildProcess(runScenario));
    double moduleSeconds = 0;
    resultReader >> moduleSeconds;
    std::vector<WiredCell> cells;
    for (WiredCell cell{}; resultReader >> cell.userCount >> cell.loadMbps;)
    {
        cells.push_back(cell);
    }
    return moduleSeconds / MeasureCpuSeconds([&] { RunWiredBaseline(scenario, cells); });
}

/**
 * @return The CPU time of Dense Urban with predictive feedback, the default, over that with eType
 *     II.
 */
double
MeasurePredictiveToTypeTwoRatio(double scale)
{
    SystemLevelScenario predictiveScenario;
    predictiveScenario.cell.SetFeedback("ns3::fddmimo::PredictiveFeedback");
    return MeasureSaturatedRun(std::move(predictiveScenario), 0.4 * scale) /
           MeasureSaturatedRun(SystemLevelScenario(), 0.4 * scale);
}

/// @return The wall-clock time of Dense Urban on one thread, over that on two threads.
double
MeasureTwoThreadSpeedup(double scale)
{
    const auto measureWallTime = [scale](uint32_t threadCount) {
        SystemLevelScenario scenario;
        scenario.cell.SetMediumAttribute("Threads", UintegerValue(threadCount));
        const auto start = std::chrono::steady_clock::now();
        MeasureSaturatedRun(std::move(scenario), 0.4 * scale);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start);
    };
    return measureWallTime(1) / measureWallTime(2);
}

/// @return A cell with randomly placed users, whose path loss determines the SNR.
CellScenario
CreateRandomDropScenario(uint32_t userCount, uint32_t antennaCount)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(antennaCount));
    scenario.droppedUsers = userCount;
    scenario.snrDb.reset();
    return scenario;
}

MultiCellScenario
CreateMultiCellScenario(uint32_t cellCount, uint32_t usersPerCell)
{
    MultiCellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.layout.cells = cellCount;
    scenario.usersPerCell = usersPerCell;
    return scenario;
}

/**
 * @return The CPU time of the slowest slot over that of the median slot, after the warm-up of a
 *     saturated cell with 500 users and 256 antennas.
 */
double
MeasureSlowestSlotRatio(double scale)
{
    CellScenario scenario = CreateRandomDropScenario(500, 256);
    scenario.duration = Seconds(2 * scale);
    std::vector<std::clock_t> clockTimes;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        devices.Get(0)->TraceConnectWithoutContext("Slot", Callback<void, uint64_t>([&](uint64_t) {
                                                       if (Simulator::Now() >= scenario.warmUp)
                                                       {
                                                           clockTimes.push_back(std::clock());
                                                       }
                                                   }));
    };
    scenario.RunAll();
    std::vector<std::clock_t> durations(clockTimes.size() - 1);
    std::ranges::transform(std::span(clockTimes).subspan(1),
                           clockTimes,
                           durations.begin(),
                           std::minus());
    std::ranges::sort(durations);
    return static_cast<double>(durations.back()) /
           static_cast<double>(durations[durations.size() / 2]);
}

/**
 * @return The CPU time in ms of one slot of 21 Dense Urban cells with 10 users each, 64 x 4
 * antennas, 100 MHz and 30 kHz subcarrier spacing, including its share of the set-up.
 */
double
MeasureWidebandSlot(double scale)
{
    Environment environment;
    environment.layout.cells = 21;
    environment.antennas = 64;
    SystemLevelScenario scenario(environment);
    const Time slotDuration = MicroSeconds(500);
    scenario.cell.SetMediumAttribute("Bandwidth", DoubleValue(100e6));
    scenario.cell.SetMediumAttribute("SlotDuration", TimeValue(slotDuration));
    const double seconds = 0.1 * scale;
    return 1e3 * MeasureSaturatedRun(std::move(scenario), seconds) * slotDuration.GetSeconds() /
           seconds;
}

struct Benchmark
{
    std::string name;
    std::string unit;
    std::function<double(double scale)> measure;
};

/// @return All benchmarks, in the default order.
std::vector<Benchmark>
ListBenchmarks()
{
    return {
        {"monte-carlo-draw", "us", MeasureMonteCarloDraw},
        {"search-over-neural", "x", MeasureSelectorSpeedup},
        {"relay-draw", "us", MeasureRelayDraw},
        {"uma-link", "us", MeasureUmaLink},
        {"cell-real-time",
         "x real time",
         [](double scale) { return MeasureRealTimeFactor(scale, false); }},
        {"paper-cell-real-time",
         "x real time",
         [](double scale) { return MeasureRealTimeFactor(scale, true); }},
        {"cell-over-floor",
         "x",
         [](double scale) { return MeasureBaselineRatio(CellScenario(), 15, 150, scale); }},
        {"measured-cell-over-floor",
         "x",
         [](double scale) {
             return MeasureBaselineRatio(CellScenario(),
                                         15,
                                         150,
                                         scale,
                                         WorkloadType::TRAFFIC_WITH_STATS);
         }},
        {"uma-over-floor",
         "x",
         [](double scale) {
             CellScenario scenario = CreateRandomDropScenario(15, 32);
             scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
             return MeasureBaselineRatio(std::move(scenario), 15, 100, scale);
         }},
        {"relay-over-floor",
         "x",
         [](double scale) { return MeasureBaselineRatio(RelayScenario(), 1, 30, scale); }},
        {"idle-over-floor",
         "x",
         [](double scale) {
             return MeasureBaselineRatio(CellScenario(), 15, 150, scale, WorkloadType::IDLE);
         }},
        {"dense-urban-over-floor",
         "x",
         [](double scale) {
             return MeasureSaturatedBaselineRatio(SystemLevelScenario(), 0.2 * scale);
         }},
        {"large-cell-over-floor",
         "x",
         [](double scale) {
             return MeasureSaturatedBaselineRatio(CreateRandomDropScenario(500, 256), scale);
         }},
        {"default-over-etype2", "x", MeasurePredictiveToTypeTwoRatio},
        {"two-threads", "x", MeasureTwoThreadSpeedup},
        {"tenfold-time",
         "x",
         [](double scale) {
             return MeasureSaturatedRun(CellScenario(), 10 * scale) /
                    MeasureSaturatedRun(CellScenario(), scale);
         }},
        {"tenfold-users",
         "x",
         [](double scale) {
             return MeasureSaturatedRun(CreateRandomDropScenario(300, 64), scale) /
                    MeasureSaturatedRun(CreateRandomDropScenario(30, 64), scale);
         }},
        {"tenfold-cells",
         "x",
         [](double scale) {
             return MeasureSaturatedRun(CreateMultiCellScenario(60, 4), scale) /
                    MeasureSaturatedRun(CreateMultiCellScenario(6, 4), scale);
         }},
        {"large-cell",
         "s",
         [](double scale) {
             return MeasureSaturatedRun(CreateRandomDropScenario(500, 256), scale);
         }},
        {"slowest-slot", "x", MeasureSlowestSlotRatio},
        {"wideband-slot", "ms", MeasureWidebandSlot},
        {"many-cells",
         "s",
         [](double scale) { return MeasureSaturatedRun(CreateMultiCellScenario(19, 30), scale); }},
    };
}

void
RunBenchmarks(int argc, char** argv)
{
    const std::vector<Benchmark> benchmarks = ListBenchmarks();
    std::vector<std::string> names;
    std::string defaultCases;
    for (const Benchmark& benchmark : benchmarks)
    {
        names.push_back(benchmark.name);
        defaultCases += (defaultCases.empty() ? "" : ",") + benchmark.name;
    }

    Flags flags(__FILE__, "Runs the performance benchmarks of the module.");
    flags.AddSweep("case", "Name of the benchmark to run", defaultCases);
    flags.AddNumber("scale", "Scale factor for the workload of each benchmark, 0.01 to 100", "1");
    Results::AddFlags(flags);
    const std::vector<Point> points = flags.Parse(argc, argv);

    std::vector<const Benchmark*> selectedBenchmarks;
    selectedBenchmarks.reserve(points.size());
    for (const Point& point : points)
    {
        RequireInRange("--scale", point.GetNumber("scale"), 0.01, 100);
        selectedBenchmarks.push_back(
            &*std::ranges::find(benchmarks, point.GetWord("case", names), &Benchmark::name));
    }

    Results results(points[0]);
    for (size_t row = 0; row < points.size(); ++row)
    {
        const std::string value = RunInChildProcess([&] {
            return std::to_string(selectedBenchmarks[row]->measure(points[row].GetNumber("scale")));
        });
        results.Add(points[row].Label(ResultRow()
                                          .SettingWord("case", selectedBenchmarks[row]->name)
                                          .Result("value", std::stod(value))
                                          .ResultWord("unit", selectedBenchmarks[row]->unit)));
    }
    results.Finish({{"value", "value", "", true}});
}

} // namespace

int
main(int argc, char* argv[])
{
    return RunProgram([&] { RunBenchmarks(argc, argv); });
}
