// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sweep-fixtures.h"

#include "ns3/fdd-process-pool.h"

#include <csignal>
#include <set>
#include <thread>
#include <unistd.h>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-sweeps");

/// Run RunCellSweep() with RVQ feedback and the flags in `arguments`.
void
RunSmallCellSweep(const std::vector<std::string>& arguments,
                  const std::function<void(const NetDeviceContainer&)>& beforeRun = {})
{
    RunCellSweep("--antennas=16 --duration=200ms --feedback=rvq " + boost::join(arguments, " "),
                 beforeRun);
}

FDD_TEST(ParallelSweepOutputEqualsSerialOutput)
{
    const std::string csvPath = CreateTempDirFilename("rows.csv");
    const std::string cdfPath = CreateTempDirFilename("cdf.csv");
    // The CSV file has a header and one row per speed, or per speed, run, user and interval.
    for (const auto& [flags, rowCount, cdfMetric] :
         {std::tuple{"--traffic=ftp --load=100", 2, ",upt_mbps,"},
          {"--direction=both --per-user --interval=100ms", 2 * 3 * 3 * 2, ",uplink_mbps,"}})
    {
        std::vector<std::string> outputs;
        for (const char* jobsFlag : {"--jobs=1", "--jobs=3"})
        {
            RunSmallCellSweep(
                {jobsFlag, flags, "--runs=3 --speed=3,30", "--csv=" + csvPath, "--cdf=" + cdfPath});
            outputs.push_back(ReadTextFile(csvPath) + ReadTextFile(cdfPath));
        }
        ExpectEqual(std::ranges::count(ReadTextFile(csvPath), '\n'),
                    1 + rowCount,
                    "CSV line count");
        ExpectTrue(ReadTextFile(cdfPath).contains(cdfMetric),
                   Concatenate("the CDF file contains ", cdfMetric));
        ExpectEqual(outputs[1], outputs[0], "output files with 3 jobs and with 1 job");
    }
}

FDD_TEST(SweepInvokesCallbackForEveryRun)
{
    int callCount = 0;
    const auto countCall = [&](const NetDeviceContainer& /*devices*/) { ++callCount; };
    RunSmallCellSweep({"--runs=3", "--duration=5ms"}, countCall);
    ExpectEqual(callCount, 3, "callback count");
    ExpectThrow("execute in one process",
                [&] { RunSmallCellSweep({"--runs=3", "--jobs=2"}, countCall); });
}

FDD_TEST(WorkerProcessesDeliverResultsInOrder)
{
    std::string resultOrder;
    std::set<std::string> processIds;
    const auto runTask = [](size_t taskIndex, const auto& /*sendMessage*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds(taskIndex == 0 ? 100 : 1));
        std::printf("%zu ", taskIndex);
        return Concatenate(getpid(), std::string(1 << 20, ' '));
    };
    const OutputCapture capture;
    const auto consumeResult = [&](size_t taskIndex, const std::string& result) {
        resultOrder += Concatenate(taskIndex, " ");
        processIds.insert(result);
        ExpectEqual(capture.GetText(), resultOrder, "standard output up to this result");
    };
    RunInProcesses({5, runTask, consumeResult, [](double) {}}, 3);
    ExpectEqual(resultOrder, "0 1 2 3 4 ", "result order");
    ExpectEqual(processIds.size(), 3, "process count");
}

FDD_TEST(WorkerFailureIsReportedAfterEarlierResults)
{
    for (const bool shouldCrash : {false, true})
    {
        const auto runTask = [&](size_t taskIndex, const auto& /*sendMessage*/) {
            // Task 2 sleeps for 1,000 s, so the test completes only if its process is terminated.
            std::this_thread::sleep_for(std::chrono::milliseconds(taskIndex == 0   ? 100
                                                                  : taskIndex == 2 ? 1000000
                                                                                   : 0));
            Require(taskIndex != 1 || (shouldCrash && std::raise(SIGKILL) == 0),
                    "task 1 is invalid");
            return "";
        };
        size_t resultCount = 0;
        ExpectThrow(shouldCrash ? "fewer --jobs" : "task 1 is invalid", [&] {
            RunInProcesses(
                {3, runTask, [&](size_t, const std::string&) { ++resultCount; }, [](double) {}},
                3);
        });
        ExpectEqual(resultCount, 1, "result count before the failure");
    }
}

/// @return The x and y values of each line of the data block `blockIndex` in `script`.
std::vector<std::array<double, 2>>
ReadDataBlock(const std::string& script, int blockIndex)
{
    std::istringstream lines(
        script.substr(script.find('\n', script.find(Concatenate("$data", blockIndex, " <<")))));
    std::vector<std::array<double, 2>> points;
    std::string bounds;
    for (double x = 0, y = 0; lines >> x >> y && std::getline(lines, bounds);)
    {
        points.push_back({x, y});
    }
    return points;
}

FDD_TEST(PlotScriptContainsSelectedPanelsAndData)
{
    const std::string path = CreateTempDirFilename("plot.gp");
    const std::string csvPath = CreateTempDirFilename("plotted.csv");
    RunSmallCellSweep({"--speed=120,3,30",
                       "--duration=50ms",
                       "--load=20",
                       "--panels=latency_p99_ms,cdf-users,ser",
                       "--plot-script=" + path,
                       "--csv=" + csvPath});
    const std::string script = ReadTextFile(path);
    for (const char* expectedText : {"pdfcairo",
                                     "\"99th percentile of latency (ms)\"",
                                     "\"Speed (km/h)\"",
                                     "\"30 km/h\"",
                                     "'120' 4.787",
                                     "10^{%T}"})
    {
        ExpectTrue(script.contains(expectedText), expectedText);
    }
    ExpectTrue(!script.contains("Sum rate"), "unselected panels are absent");
    const auto latencies = ReadDataBlock(script, 1);
    ExpectTrue(latencies.size() == 3 && latencies[0][0] == 3 && latencies[2][0] == 120,
               "speeds are in ascending order");
    ExpectTrue(ReadTextFile(csvPath).contains(Concatenate(",", latencies.at(1)[1], ",")),
               "the plotted latency appears in the CSV file");
    const auto cdfPoints = ReadDataBlock(script, 2);
    ExpectEqual(cdfPoints.size(), 6, "CDF point count (two per user)");
    for (size_t pointIndex = 0; pointIndex < cdfPoints.size(); ++pointIndex)
    {
        ExpectNear(cdfPoints[pointIndex][1],
                   std::ceil(0.5 * static_cast<double>(pointIndex)) / 3,
                   1e-5,
                   "CDF value");
    }
}

FDD_TEST(SweepRejectsInvalidPlotFlagsBeforeRunning)
{
    const std::string scriptFlag = "--plot-script=" + CreateTempDirFilename("never.gp");
    const auto failOnRun = [&](const NetDeviceContainer& /*devices*/) {
        ExpectTrue(false, "a run started despite invalid plot flags");
    };
    ExpectThrow("has 'goodput', but the columns",
                [&] { RunSmallCellSweep({scriptFlag, "--panels=goodput"}, failOnRun); });
    ExpectThrow("--x-axis has 'feedback'",
                [&] { RunSmallCellSweep({scriptFlag, "--x-axis=feedback"}, failOnRun); });
    ExpectThrow("needs --traffic=ftp",
                [&] { RunSmallCellSweep({scriptFlag, "--panels=cdf-files"}, failOnRun); });
    ExpectThrow("without --plot", [&] { RunSmallCellSweep({"--panels=ser"}, failOnRun); });
}

FDD_TEST(PlotExpandsLegendLabelsAndOmitsOverlappingTicks)
{
    std::vector<ResultRow> rows;
    for (const char* mode : {"af", "df"})
    {
        for (const double speedKmh : {1, 3, 10, 45, 60, 90})
        {
            rows.push_back(ResultRow()
                               .SettingWord("mode", mode)
                               .Setting("speed_kmh", speedKmh)
                               .Result("rate", 1));
        }
    }
    const std::string script = MakePlotScript("", rows, {{"rate", "rate"}});
    ExpectTrue(script.contains("Decode and forward"), "the legend has the full name of the mode");
    ExpectTrue(!script.contains("'45'"),
               "the tick at 45, which would overlap the tick at 60, is omitted");
}

FDD_TEST(PlotRendersAllFormatsAndEscapesLabels)
{
    if (std::system("gnuplot --version >/dev/null 2>&1") != 0)
    {
        ExpectThrow("needs gnuplot", [] { CheckPlotFile("plot.pdf"); });
        return;
    }
    const std::string label = R"(a_b^2 {/x} `echo no` @m "q" \n 5%d)";
    for (const auto& [extension, signature] :
         {std::pair{"pdf", "%PDF"}, {"png", "PNG"}, {"svg", "<svg"}})
    {
        const std::string path = CreateTempDirFilename(Concatenate("text.", extension));
        DrawPlot(path,
                 {ResultRow().SettingWord("name", label).Result("rate", 1),
                  ResultRow().SettingWord("name", "").Result("rate", {})},
                 {{"rate", "Y" + label}});
        const std::string plotContents = ReadTextFile(path);
        ExpectTrue(plotContents.find(signature) < 200, extension);
        for (const char* prefix : {">", ">Y"})
        {
            ExpectTrue(!path.ends_with("svg") || plotContents.contains(prefix + label + "<"),
                       "the label is rendered verbatim");
        }
    }
}

} // namespace

} // namespace ns3::fddmimo::test
