// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-channel-file-fixtures.h"
#include "fdd-flags-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/fdd-channel-file.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-channel-file");

/// @return The entry at `index` of a two-path channel with samples 2 ms apart and a mean gain of
/// `gainDb`.
Complex
ComputeEntry(const Shape& index, double gainDb)
{
    const auto antenna = static_cast<double>(index[3]);
    const auto frequency = static_cast<double>(index[5]);
    const double seconds = 2e-3 * static_cast<double>(index[4]);
    return std::sqrt(FromDb(gainDb) / 2) *
           (std::polar(1.0, 0.5 * antenna + 2 * PI * 15 * seconds) +
            std::polar(1.0, -1.1 * antenna + 0.2 * frequency - 2 * PI * 10 * seconds));
}

/// @return The scenario that the command line `arguments` define for the channel file `path`.
CellScenario
MakeFileScenario(const std::string& path, std::vector<std::string> arguments = {})
{
    arguments.insert(
        arguments.begin(),
        {"--channel=" + path, "--channel-step=2ms", "--warm-up=100ms", "--duration=200ms"});
    return MakeCellScenario(ParseArguments(arguments)[0]);
}

FDD_TEST(PathGainTimesFadingEqualsSample)
{
    // The gain decreases by 0.1 dB per sample, is zero for 300 ms, and then restarts at its initial
    // value.
    const Shape shape{1, 1, 1, 4, 400, 1};
    const auto computeSample = [](const Shape& index) {
        return index[4] >= 150 && index[4] < 300
                   ? 0
                   : ComputeEntry(index, -90 - 0.1 * static_cast<double>(index[4] % 300));
    };
    const std::string path = CreateTempDirFilename("blockage.npy");
    WriteChannelFile(path, shape, computeSample);
    CellScenario scenario = MakeReplayScenario(path, shape, MilliSeconds(2));
    scenario.duration = MilliSeconds(740);
    int sampleCount = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        for (Index sampleIndex = 1; sampleIndex < 380; sampleIndex += 3)
        {
            // ScheduleNow() defers the comparison until a slot that starts at the same time has
            // run.
            const auto compareSample = [&, devices, sampleIndex] {
                LinkTable& links = GetBaseStation(devices)->GetMedium()->GetLinks();
                const Complex actual = std::sqrt(links.GetPathGain(0)) *
                                       links.GetChannels(0, Direction::DOWNLINK)[0](0, 0);
                const Complex expected = computeSample({0, 0, 0, 0, sampleIndex, 0});
                ExpectNear(std::abs(actual - expected),
                           0,
                           1e-6 * std::abs(expected),
                           Concatenate("error of sample ", sampleIndex));
                ++sampleCount;
            };
            Simulator::Schedule(MilliSeconds(2 * sampleIndex),
                                [compareSample] { Simulator::ScheduleNow(compareSample); });
        }
    };
    scenario.Run();
    ExpectEqual(sampleCount, 127, "compared samples");
}

FDD_TEST(ResultsAreIndependentOfLaterFileSamples)
{
    const std::string steadyPath = CreateTempDirFilename("steady.npy");
    const std::string changedPath = CreateTempDirFilename("changed.npy");
    Random random(1);
    WriteChannelFile(steadyPath, {1, 1, 1, 4, 160, 3}, [](const Shape& index) {
        return ComputeEntry(index, -125);
    });
    WriteChannelFile(changedPath, {1, 1, 1, 4, 600, 3}, [&](const Shape& index) {
        return index[4] < 160 ? ComputeEntry(index, -125) : 1e-4 * random.Gaussian();
    });
    for (const bool isPinned : {false, true})
    {
        const auto measureMetrics = [&](const std::string& path) {
            CellScenario scenario =
                MakeFileScenario(path, {isPinned ? "--statistics=ideal" : "--statistics=measured"});
            scenario.snrDb = isPinned ? std::optional(10.0) : std::nullopt;
            return scenario.Run()->GetMetrics();
        };
        const Metrics expected = measureMetrics(steadyPath);
        const Metrics actual = measureMetrics(changedPath);
        ExpectTrue(expected.goodputMbps.mean > 10, "the link carries data");
        ExpectEqual(actual.sumRate.mean, expected.sumRate.mean, "sum rate");
        ExpectEqual(actual.goodputMbps.mean, expected.goodputMbps.mean, "goodput");
    }
}

FDD_TEST(UsersHandOverAndKeepFileOrder)
{
    // User 0 stays at base station 1. For user 1, the gain of base station 1 exceeds that of base
    // station 0 after 0.3 s.
    const std::string path = CreateTempDirFilename("crossing.npy");
    WriteChannelFile(path, {2, 1, 2, 4, 500, 1}, [](const Shape& index) {
        const double gainOffsetDb =
            index[0] == 0 ? 20 : std::min(0.1 * static_cast<double>(index[4] - 150), 20.0);
        return ComputeEntry(index, -120 + (index[2] == 1 ? gainOffsetDb : -gainOffsetDb));
    });
    CellScenario scenario =
        MakeFileScenario(path,
                         {"--warm-up=0s", "--duration=900ms", "--interval=100ms", "--load=10"});
    const Ptr<StatsCollector> stats = scenario.Run();
    ExpectEqual(stats->GetMetrics({0, 0}).cell.value_or(-1), 1, "first cell of user 0");
    ExpectEqual(stats->GetMetrics({1, 0}).cell.value_or(-1), 0, "first cell of user 1");
    ExpectEqual(stats->GetMetrics({1, 8}).cell.value_or(-1), 1, "last cell of user 1");
    ExpectEqual(stats->GetMetrics().handovers, 1, "handovers");
}

FDD_TEST(UserKeepsFileIndexWhenAttachedLate)
{
    // User k is near base station k.
    const Shape shape{2, 1, 2, 4, 1, 1};
    const std::string path = CreateTempDirFilename("late.npy");
    WriteChannelFile(path, shape, [](const Shape& index) {
        return ComputeEntry(index, index[0] == index[2] ? -100 : -130);
    });
    CellScenario scenario = MakeReplayScenario(path, shape, MilliSeconds(1));
    scenario.isHandoverEnabled = true;
    scenario.beforeRun = [](const NetDeviceContainer& devices) {
        devices.Get(1)->SetAttribute("Attached", BooleanValue(false));
        Simulator::Schedule(MilliSeconds(10), [devices] {
            devices.Get(1)->SetAttribute("Attached", BooleanValue(true));
        });
    };
    const Ptr<StatsCollector> stats = scenario.Run();
    for (const uint32_t user : {0, 1})
    {
        ExpectEqual(stats->GetMetrics({user}).cell.value_or(-1), user, "serving cell");
    }
}

FDD_TEST(DefaultWarmUpShrinksToFitFile)
{
    const std::string path = CreateTempDirFilename("one-second.npy");
    WriteChannelFile(path, {1, 1, 1, 4, 501, 1}, [](const Shape& index) {
        return ComputeEntry(index, -100);
    });
    const auto makeScenario = [&](const std::string& duration) {
        return MakeCellScenario(ParseArguments(
            {"--channel=" + path, "--channel-step=2ms", "--duration=" + duration})[0]);
    };
    ExpectEqual(makeScenario("100ms").warmUp,
                GetSettlingTime(MilliSeconds(5), MilliSeconds(5)),
                "warm-up of a short run");
    ExpectEqual(makeScenario("600ms").warmUp, MilliSeconds(400), "shortened warm-up");
    ExpectThrow("too short", [&] { makeScenario("900ms").Check(); });
}

FDD_TEST(SnapshotFileActsAsStaticChannel)
{
    const std::string snapshotPath = CreateTempDirFilename("snapshot.npy");
    const std::string repeatedPath = CreateTempDirFilename("repeated.npy");
    const auto computeSample = [](Shape index) {
        index[4] = 0;
        return ComputeEntry(index, -125);
    };
    WriteChannelFile(snapshotPath, {1, 1, 1, 4, 1, 3}, computeSample);
    WriteChannelFile(repeatedPath, {1, 1, 1, 4, 160, 3}, computeSample);
    const double expected = MakeFileScenario(repeatedPath).Run()->GetMetrics().sumRate.mean;
    const Point pointWithoutStep =
        ParseArguments({"--channel=" + snapshotPath, "--warm-up=100ms", "--duration=200ms"})[0];
    ExpectTrue(expected > 1, "the link carries data");
    ExpectNear(MakeCellScenario(pointWithoutStep).Run()->GetMetrics().sumRate.mean,
               expected,
               1e-3 * expected,
               "sum rate");
}

FDD_TEST(SubbandsFollowBandwidthIfFileHasEnoughFrequencies)
{
    for (const auto& [frequencyCount, argument, expected] : {std::tuple{56, "--bandwidth=20", 27},
                                                             {56, "--subbands=9", 9},
                                                             {7, "--bandwidth=20", 7},
                                                             {7, "--subbands=3", 3}})
    {
        const std::string path =
            CreateTempDirFilename(Concatenate("frequencies", frequencyCount, ".npy"));
        WriteChannelFile(path, {1, 1, 1, 4, 1, frequencyCount}, [](const Shape& index) {
            return ComputeEntry(index, -100);
        });
        ExpectEqual(
            MakeFileScenario(path, {argument}).cell.CreateMedium()->GetFormat().subbandCount,
            expected,
            argument);
    }
}

FDD_TEST(UplinkFileNeedsCarrierAndSameScale)
{
    const std::string path = CreateTempDirFilename("downlink.npy");
    const std::string normalisedPath = CreateTempDirFilename("normalised.npy");
    WriteChannelFile(path, {1, 1, 1, 4, 1, 1}, [](const Shape& index) {
        return ComputeEntry(index, -100);
    });
    WriteChannelFile(normalisedPath, {1, 1, 1, 4, 1, 1}, [](const Shape& index) {
        return ComputeEntry(index, 0);
    });
    const std::string uplinkArgument = "--uplink-channel=" + path;
    for (const auto& [arguments, message] :
         std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{uplinkArgument}, "needs its carrier frequency"},
             {{uplinkArgument, "--uplink-carrier=3.3"}, "needs --carrier"},
             {{"--carrier=3.5"}, "need --uplink-channel"},
             {{"--uplink-channel=" + normalisedPath, "--carrier=3.5", "--uplink-carrier=3.3"},
              "differs by 100 dB"}})
    {
        ExpectThrow(message, [&] { MakeFileScenario(path, arguments).Check(); });
    }
    const CellScenario scenario =
        MakeFileScenario(path, {uplinkArgument, "--carrier=3.5", "--uplink-carrier=3.3"});
    scenario.Check();
    ExpectEqual(scenario.cell.CreateMedium()->GetFrequency(Direction::UPLINK),
                3.3e9,
                "uplink carrier");
}

FDD_TEST(NormalisedFileNeedsPinnedSnr)
{
    const std::string path = CreateTempDirFilename("unit.npy");
    WriteChannelFile(path, {1, 1, 1, 4, 160, 1}, [](const Shape& index) {
        return std::polar(1.0, 0.1 * static_cast<double>(index[4]));
    });
    CellScenario scenario = MakeFileScenario(path);
    ExpectThrow("--snr", [&] { scenario.Check(); });
    scenario.snrDb = 7;
    double snrDb = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        Simulator::Schedule(MilliSeconds(250), [&snrDb, devices] {
            snrDb = ToDb(GetBaseStation(devices)->GetMeanSnr(0));
        });
    };
    scenario.Run();
    ExpectNear(snrDb, 7, 1e-3, "mean SNR");
}

FDD_TEST(ChannelFileMessagesNameAxesAndConversion)
{
    const std::string path = CreateTempDirFilename("transposed.npy");
    WriteChannelFile(path, {1, 16, 4, 1, 2, 3}, [](const Shape&) { return 1e-5; });
    const std::string description = ChannelFile(path).DescribeAxes();
    ExpectTrue(
        description.contains("users: 1, user antennas: 16, base stations: 4, array antennas: 1") &&
            description.contains("transpose"),
        description);

    const auto makeNpy = [](const std::string& type, const std::string& shape) {
        const std::string header = "{'descr': '" + type + "', 'shape': (" + shape + ")}";
        return "\x93NUMPY\x01" + std::string{0, static_cast<char>(header.size()), 0} + header +
               std::string(8, 1);
    };
    for (const auto& [name, bytes, message] : std::vector<std::array<std::string, 3>>{
             {"batch.npy", makeNpy("<c8", "1,1,1,1,1,1,1"), "h[0]"},
             {"deepmimo.npy", makeNpy("<c8", "1,1,1,1"), "h[:, :, None, :, None, :]"},
             {"real.npy", makeNpy("<f4", "1,1,1,1,1,1,2"), "1j"},
             {"archive.npz", "PK\x03\x04 and the rest of an archive", "numpy.load(file)[name]"},
             {"matrix.mat", "MATLAB 5.0 MAT-file, and the rest", "scipy.io.loadmat"}})
    {
        WriteFile(CreateTempDirFilename(name), {bytes});
        ExpectThrow(message, [&] { MakeFileScenario(CreateTempDirFilename(name)); });
    }
}

} // namespace

} // namespace ns3::fddmimo::test
