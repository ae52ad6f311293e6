// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-sweep-fixtures.h"

#include "ns3/fdd-file-source.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/mobility-helper.h"
#include "ns3/uinteger.h"

#include <fstream>
#include <numeric>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-ftp");

constexpr double FILE_MBIT = 8e-6 * 512000;

/// @return A cell with 4 antennas and 3 users, and FTP traffic of `loadMbps`.
CellScenario
MakeSmallCell(double loadMbps, Time duration)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
    scenario.droppedUsers = 3;
    scenario.traffic = {Transport::FTP, loadMbps};
    scenario.warmUp = Time();
    scenario.duration = duration;
    return scenario;
}

/// Detach every user at the start, so that files arrive but no packet transmission is simulated.
void
DetachUsers(Scenario& scenario)
{
    scenario.beforeRun = [](const NetDeviceContainer& devices) {
        for (uint32_t user = 1; user < devices.GetN(); ++user)
        {
            devices.Get(user)->SetAttribute("Attached", StringValue("false"));
        }
    };
}

/**
 * @return A 1 s run of one user at x = `userX`, whose finished files have the throughputs `rates`,
 *     in Mbit/s.
 */
RunRecord
MakeRun(const std::vector<double>& rates, double userX = 0)
{
    RunRecord run{MilliSeconds(1), {1000, std::vector<UserCounters>(1)}, {}, {}, {{userX, 0, 0}}};
    run.endTime = Seconds(1);
    for (const double rate : rates)
    {
        run.files.push_back({.arrivalTime = Time(),
                             .endTime = Seconds(FILE_MBIT / rate),
                             .rxBytes = FTP_FILE_BYTES});
    }
    return run;
}

FDD_TEST(FtpArrivalsArePoissonAndUniformOverUsers)
{
    constexpr double EXPECTED_COUNT = 4000;
    CellScenario scenario = MakeSmallCell(EXPECTED_COUNT * FILE_MBIT, Seconds(1));
    DetachUsers(scenario);
    const std::vector<FileRecord> files = scenario.Run()->GetRecord().files;
    const auto count = static_cast<double>(files.size());
    ExpectNear(count, EXPECTED_COUNT, TOLERANCE_SIGMAS * std::sqrt(EXPECTED_COUNT), "file count");
    const auto expectFraction = [&](double hitCount,
                                    double expectedFraction,
                                    const std::string& description) {
        ExpectNear(hitCount / count,
                   expectedFraction,
                   TOLERANCE_SIGMAS * std::sqrt(expectedFraction * (1 - expectedFraction) / count),
                   description);
    };
    for (uint32_t user = 0; user < 3; ++user)
    {
        expectFraction(std::ranges::count(files, user, &FileRecord::userIndex),
                       1.0 / 3,
                       "fraction of files for one user");
    }
    for (const double gapFactor : {0.2, 1.0, 3.0})
    {
        double longGapCount = 0;
        for (size_t i = 1; i < files.size(); ++i)
        {
            longGapCount += (files[i].arrivalTime - files[i - 1].arrivalTime >
                             Seconds(gapFactor / EXPECTED_COUNT))
                                ? 1
                                : 0;
        }
        expectFraction(longGapCount,
                       std::exp(-gapFactor),
                       Concatenate("gaps over ", gapFactor, " times the mean"));
    }
}

FDD_TEST(FtpArrivalsDependOnRunButNotOnScheme)
{
    const auto collectArrivals = [](const std::string& feedback, uint32_t repetition) {
        CellScenario scenario = MakeSmallCell(1000, MilliSeconds(100));
        scenario.cell.SetFeedback("ns3::fddmimo::" + feedback + "Feedback");
        const Ptr<StatsCollector> stats = scenario.Run(repetition);
        std::vector<std::pair<Time, uint32_t>> arrivals;
        for (const FileRecord& file : stats->GetRecord().files)
        {
            arrivals.emplace_back(file.arrivalTime, file.userIndex);
        }
        return arrivals;
    };
    const auto baselineArrivals = collectArrivals("Predictive", 0);
    ExpectTrue(!baselineArrivals.empty() && baselineArrivals == collectArrivals("Rvq", 0),
               "a different scheme has identical arrivals");
    ExpectTrue(baselineArrivals != collectArrivals("Predictive", 1),
               "a different run has different arrivals");
}

FDD_TEST(FileThroughputMatchesNaiveComputation)
{
    // Without packet loss, a user's nth file is complete when its sink has received n times the
    // file size.
    CellScenario scenario = MakeSmallCell(60, Seconds(1));
    scenario.cell.SetLinkControlAttribute("MaxTransmissions", UintegerValue(8));
    scenario.warmUp = MilliSeconds(300);
    std::array<std::vector<Time>, 3> arrivals;
    std::array<std::vector<Time>, 3> completionTimes;
    std::array<double, 3> bytes{};
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        DynamicCast<FileSource>(devices.Get(0)->GetNode()->GetApplication(0))
            ->ConnectArrivalCallback(FileSource::ArrivalCallback(
                [&](uint32_t user, uint64_t) { arrivals[user].push_back(Simulator::Now()); }));
        for (uint32_t user = 0; user < 3; ++user)
        {
            ConnectTrace<Ptr<const Packet>, const Address&>(
                devices.Get(user + 1)->GetNode()->GetApplication(0),
                "Rx",
                [&, user](Ptr<const Packet> packet, const Address&) {
                    bytes[user] += packet->GetSize();
                    completionTimes[user].resize(static_cast<size_t>(bytes[user] / 512000),
                                                 Simulator::Now());
                });
        }
    };
    const Metrics metrics = scenario.Run()->GetMetrics();
    std::vector<double> rates;
    size_t earlyFileCount = 0;
    for (uint32_t user = 0; user < 3; ++user)
    {
        for (size_t n = 0; n < arrivals[user].size(); ++n)
        {
            const bool isComplete = n < completionTimes[user].size();
            const Time transferTime =
                (isComplete ? completionTimes[user][n] : MilliSeconds(1300)) - arrivals[user][n];
            const double receivedBytes = std::clamp(bytes[user] - 512000.0 * n, 0.0, 512000.0);
            earlyFileCount += arrivals[user][n] < scenario.warmUp ? 1 : 0;
            if (arrivals[user][n] >= scenario.warmUp &&
                (isComplete || transferTime >= MilliSeconds(20)))
            {
                rates.push_back(8e-6 * receivedBytes / transferTime.GetSeconds());
            }
        }
    }
    std::ranges::sort(rates);
    ExpectTrue(earlyFileCount > 0 && rates.size() > 5, "files arrive before and after the warm-up");
    ExpectEqual(metrics.drops, 0, "drops");
    ExpectEqual(metrics.fileMbps.size(), rates.size(), "file count");
    for (size_t i = 0; i < std::min(rates.size(), metrics.fileMbps.size()); ++i)
    {
        ExpectNear(metrics.fileMbps[i], rates[i], 1e-9, "file throughput");
    }
    ExpectNear(metrics.uptMbps.value_or(Estimate()).mean,
               std::accumulate(rates.begin(), rates.end(), 0.0) / rates.size(),
               1e-9,
               "mean throughput");
    ExpectNear(metrics.uptP5Mbps.value_or(-1),
               ComputeQuantile(rates, 0.05),
               1e-9,
               "5th percentile of the throughput");
}

FDD_TEST(FtpDropsNoPacketsDuringArpResolution)
{
    const NodeContainer nodes(2);
    MobilityHelper().Install(nodes);
    CellHelper helper;
    helper.SetBaseStationAttribute("Antennas", UintegerValue(4));
    helper.SetLinkControlAttribute("MaxTransmissions", UintegerValue(8));
    helper.PinSnr(20);
    const NetDeviceContainer devices = helper.Install(nodes.Get(0), NodeContainer(nodes.Get(1)));
    InternetStackHelper().Install(nodes);
    InstallTraffic({Transport::FTP, 2000},
                   devices,
                   Ipv4AddressHelper("10.1.0.0", "/16").Assign(devices),
                   nodes.Get(0));
    StatsHelper statsHelper;
    statsHelper.SetWarmUp(Time());
    const Ptr<StatsCollector> stats = statsHelper.Install(devices);
    RunFor(MilliSeconds(500));
    const FileRecord& firstFile = stats->GetRecord().files.at(0);
    ExpectEqual(stats->GetMetrics().drops, 0, "drops under overload");
    ExpectTrue(firstFile.endTime && firstFile.rxBytes == 512000,
               "the first file is delivered completely");
    std::ostringstream output;
    stats->Print(output);
    ExpectTrue(output.str().contains("files"), "file statistics expected in: " + output.str());
}

FDD_TEST(FileTransferEndsDespitePacketLoss)
{
    CellScenario scenario = MakeSmallCell(20, Seconds(2));
    scenario.cell.SetLinkControlAttribute("MaxTransmissions", UintegerValue(1));
    scenario.speedKmh = 60;
    const Ptr<StatsCollector> stats = scenario.Run();
    uint64_t bytes = 0;
    size_t incompleteFileCount = 0;
    for (const FileRecord& file : stats->GetRecord().files)
    {
        ExpectTrue(file.endTime || file.arrivalTime > Seconds(1),
                   "every file that arrived within 1 s has ended");
        incompleteFileCount += file.endTime && file.rxBytes < FTP_FILE_BYTES ? 1 : 0;
        bytes += file.rxBytes;
    }
    ExpectTrue(incompleteFileCount > 0, "at least one file ends with missing bytes");
    ExpectNear(8e-6 * bytes / 2,
               stats->GetMetrics().goodputMbps.mean,
               1e-9,
               "goodput computed from the bytes of all files");
}

FDD_TEST(UnfinishedFilesCountAfterMinimumAge)
{
    RunRecord run = MakeRun({40});
    run.files.push_back({.arrivalTime = MilliSeconds(900), .rxBytes = 125000});
    run.files.push_back({.arrivalTime = MilliSeconds(980)});
    run.files.push_back({.arrivalTime = MilliSeconds(981), .rxBytes = 1400});
    const Metrics metrics = Summarise({&run, 1});
    ExpectEqual(metrics.fileMbps.size(), 3, "file count");
    ExpectNear(metrics.uptMbps.value_or(Estimate()).mean,
               (40 + 10 + 0) / 3.0,
               1e-6,
               "mean throughput");
    ExpectNear(metrics.uptP5Mbps.value_or(0), 1, 1e-6, "5th percentile of 0, 10 and 40");
    ExpectTrue(!Summarise(std::vector{MakeRun({})}).uptMbps,
               "a run without files has no throughput");
}

FDD_TEST(MeanThroughputWeightsFilesOfAllRunsEqually)
{
    const std::vector runs{MakeRun({80}), MakeRun({10, 10, 10}), MakeRun({}), MakeRun({20, 50})};
    const Estimate upt = Summarise(runs).uptMbps.value_or(Estimate());
    ExpectNear(upt.mean, 30, 1e-6, "mean throughput");
    // With a mean of 2 files per run, the linearised samples are 30 + (80 - 30) / 2, 30 + (30 - 90)
    // / 2 and 30 + (70 - 60) / 2.
    ExpectNear(upt.halfWidth,
               EstimateSkewedMean(std::array{55.0, 0.0, 35.0}).halfWidth,
               1e-4,
               "half-width of the confidence interval");
    const auto hasInterval = [](const std::vector<RunRecord>& runSubset) {
        return std::isfinite(Summarise(runSubset).uptMbps.value_or(Estimate()).halfWidth);
    };
    ExpectTrue(!hasInterval({runs.begin(), runs.begin() + 3}),
               "two runs with files give no confidence interval");
    ExpectTrue(!hasInterval({MakeRun({50}, 1), MakeRun({50.01}, 2), MakeRun({50.02}, 3)}),
               "three drops with nearly equal throughput give no confidence interval");
}

FDD_TEST(FileRecordsKeepUserAndIntervalAcrossCells)
{
    MultiCellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.usersPerCell = 2;
    scenario.traffic = {Transport::FTP, 300};
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(200);
    scenario.interval = MilliSeconds(100);
    const std::vector<Ptr<StatsCollector>> cells = scenario.RunAll();
    const RunRecord run = MergeCellRecords(cells);
    std::vector<uint64_t> bytes(6);
    size_t earlyFileCount = 0;
    for (const FileRecord& file : run.files)
    {
        bytes.at(file.userIndex) += file.rxBytes;
        earlyFileCount += file.arrivalTime < scenario.interval ? 1 : 0;
    }
    size_t selectedFileCount = 0;
    for (uint32_t user = 0; user < bytes.size(); ++user)
    {
        ExpectEqual(bytes[user], run.total.users[user].rxBytes, "bytes of the user");
        selectedFileCount += Summarise({&run, 1}, {user, 0}).fileMbps.size();
    }
    ExpectTrue(cells.size() > 1 && earlyFileCount > 0 && earlyFileCount < run.files.size(),
               "the run has several cells, and files in both intervals");
    ExpectEqual(selectedFileCount, earlyFileCount, "files of the first interval");
}

FDD_TEST(FtpRejectsInvalidTrafficSettings)
{
    const auto expectRejection = [&](const std::string& expectedMessage, const Traffic& traffic) {
        CellScenario scenario = MakeSmallCell(0, MilliSeconds(1));
        scenario.traffic = traffic;
        ExpectThrow(expectedMessage, [&] { scenario.Run(); });
    };
    expectRejection("FTP needs a load", {Transport::FTP});
    expectRejection("must fit the MTU", {Transport::FTP, 10, 1473});
    expectRejection("downlink only", {Transport::FTP, 10, 1400, TrafficDirection::BOTH});
}

FDD_TEST(CdfFileReplacesExistingFileOnlyOnSuccess)
{
    const std::string path = CreateTempDirFilename("cdf.csv");
    std::ofstream(path) << "earlier";
    ExpectThrow("must differ", [&] { RunCellSweep("--cdf=" + path + " --csv=" + path); });
    ExpectThrow("needs --load", [&] { RunCellSweep("--traffic=ftp --cdf=" + path); });
    ExpectThrow("the load", [&] { RunCellSweep("--traffic=ftp --load=1,-1 --cdf=" + path); });
    ExpectEqual(ReadTextFile(path), "earlier", "file contents after rejected sweeps");

    // A user without a file has no row. With a mean of 16 files per user, that probability is 1e-7.
    RunCellSweep("--traffic=ftp --load=2000 --runs=2 --cdf=" + path);
    std::istringstream lines(ReadTextFile(path));
    std::string line;
    std::getline(lines, line);
    ExpectTrue(line.ends_with(",metric,value,cdf"), "CSV header " + line);
    std::string cdfValues;
    size_t fileRowCount = 0;
    while (std::getline(lines, line))
    {
        cdfValues += line.contains(",goodput_mbps,") ? line.substr(line.rfind(',')) : "";
        fileRowCount += line.contains(",upt_mbps,") ? 1 : 0;
    }
    ExpectEqual(cdfValues,
                ",0.16667,0.33333,0.5,0.66667,0.83333,1",
                "CDF values of three users in each of two runs");
    ExpectTrue(fileRowCount > 0 && ReadTextFile(path).ends_with(",1\n"),
               "the CDF of the file throughput ends at 1");
}

} // namespace

} // namespace ns3::fddmimo::test
