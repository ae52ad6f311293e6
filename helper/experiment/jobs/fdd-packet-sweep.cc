// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-packet-sweep.h"

#include "fdd-process-pool.h"
#include "fdd-progress.h"
#include "fdd-run-result.h"

#include "ns3/fdd-attribute-usage.h"
#include "ns3/fdd-baseline.h"
#include "ns3/fdd-cdf-file.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-jsdm-flags.h"
#include "ns3/fdd-onnx-feedback.h"
#include "ns3/fdd-packet-rows.h"
#include "ns3/fdd-require.h"
#include "ns3/pointer.h"
#include "ns3/rng-seed-manager.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <format>
#include <iostream>
#include <ranges>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// @return The result of run `runIndex` of the experiment at `pointIndex`.
RunResult
ExecuteRun(const std::vector<PacketExperiment>& experiments,
           size_t pointIndex,
           uint32_t runIndex,
           const std::function<void(double)>& progress)
{
    const PacketFlags& flags = experiments[pointIndex].flags;
    Scenario& scenario = *experiments[pointIndex].scenario;
    const auto originalBeforeRun = scenario.beforeRun;
    scenario.progress = progress;
    scenario.beforeRun = [originalBeforeRun](const NetDeviceContainer& devices) {
        if (PointerValue selector; devices.Get(0)->GetAttributeFailSafe("Selector", selector))
        {
            JsdmFlags::NoteFallback(selector.GetObject());
        }
        if (originalBeforeRun)
        {
            originalBeforeRun(devices);
        }
    };
    if (!flags.pcapPrefix.empty())
    {
        scenario.pcapPrefix = flags.pcapPrefix +
                              (experiments.size() > 1 ? Concatenate("-row", pointIndex + 1) : "") +
                              (flags.runCount > 1 ? Concatenate("-run", runIndex + 1) : "");
    }
    const std::vector<Ptr<StatsCollector>> cellStats = scenario.RunAll(runIndex);
    scenario.beforeRun = originalBeforeRun;
    scenario.progress = nullptr;
    RunResult runResult{MergeCellRecords(cellStats), {}};
    for (size_t cell = 0; cell < cellStats.size(); ++cell)
    {
        for (const std::string& message : cellStats[cell]->DescribeOutages(false))
        {
            runResult.outageMessages.push_back(
                Concatenate("row ",
                            pointIndex + 1,
                            ", run ",
                            runIndex + 1,
                            cellStats.size() > 1 ? Concatenate(", cell ", cell) : "",
                            ": ",
                            message));
        }
    }
    return runResult;
}

/**
 * @return The number of worker processes: 1 to run in the calling process, or 0 for automatic
 *     selection.
 */
uint32_t
SelectJobCount(const Point& point, const std::vector<PacketExperiment>& experiments)
{
    const auto jobCount =
        static_cast<uint32_t>(point.IsGiven("jobs") ? point.GetCount("jobs", 0, 1024) : 0);
    // A callback may collect results in this process, and no run after a failed one may write a
    // pcap file.
    const bool requiresSingleProcess =
        std::ranges::any_of(experiments, [](const PacketExperiment& experiment) {
            return experiment.scenario->beforeRun || !experiment.scenario->pcapPrefix.empty() ||
                   !experiment.flags.pcapPrefix.empty();
        });
    Require(!requiresSingleProcess || jobCount <= 1,
            "--jobs is ",
            jobCount,
            ", but must be at most 1, because runs with --pcap or a beforeRun callback execute in "
            "one process");
    const bool isSingleRun = experiments.size() == 1 && experiments[0].flags.runCount == 1;
    return requiresSingleProcess || isSingleRun || (jobCount == 0 && CountUsableCores() == 1)
               ? 1
               : jobCount;
}

/**
 * Execute the runs of the points in `executionOrder`, and pass each point's index and records to
 * `onPointComplete`. Outage diagnostics are printed to standard error.
 */
void
RunPoints(const std::string& programName,
          const std::vector<PacketExperiment>& experiments,
          const std::vector<size_t>& executionOrder,
          uint32_t jobCount,
          const std::function<void(size_t, std::vector<RunRecord>)>& onPointComplete)
{
    std::vector<std::pair<size_t, uint32_t>> runs;
    for (const size_t point : executionOrder)
    {
        for (uint32_t run = 0; run < experiments[point].flags.runCount; ++run)
        {
            runs.emplace_back(point, run);
        }
    }
    Progress progress(programName, static_cast<double>(runs.size()));
    const auto updateProgress = [&](double fraction) { progress.Update(fraction); };
    std::vector<RunRecord> records;
    size_t outageUserCount = 0;
    const auto collectResult = [&](size_t pointIndex, RunResult runResult) {
        constexpr size_t MAX_OUTAGE_MESSAGES = 5;
        for (const std::string& message : runResult.outageMessages)
        {
            std::cerr << (++outageUserCount <= MAX_OUTAGE_MESSAGES ? message + "\n" : "");
        }
        records.push_back(std::move(runResult.record));
        progress.Advance();
        if (records.size() == experiments[pointIndex].flags.runCount)
        {
            if (outageUserCount > MAX_OUTAGE_MESSAGES)
            {
                std::cerr
                    << "row " << pointIndex + 1 << ": " << outageUserCount - MAX_OUTAGE_MESSAGES
                    << " more users received no data; the column outage reports their fraction\n";
            }
            outageUserCount = 0;
            onPointComplete(pointIndex, std::exchange(records, {}));
        }
    };
    if (jobCount == 1)
    {
        for (const auto& [point, run] : runs)
        {
            collectResult(point, ExecuteRun(experiments, point, run, updateProgress));
        }
        return;
    }
    const auto executeTask = [&](size_t task, const std::function<void(double)>& reportProgress) {
        return ExecuteRun(experiments, runs[task].first, runs[task].second, reportProgress)
            .Serialize();
    };
    const auto deserializeResult = [&](size_t task, const std::string& bytes) {
        collectResult(runs[task].first, RunResult::Deserialize(bytes));
    };
    RunInProcesses({runs.size(), executeTask, deserializeResult, updateProgress}, jobCount);
}

/// @return The point indices in the order of execution: each baseline before its first dependent.
std::vector<size_t>
OrderPoints(const std::vector<std::optional<size_t>>& baselines)
{
    std::vector<size_t> executionOrder;
    std::vector<bool> isOrdered(baselines.size());
    for (size_t point = 0; point < baselines.size(); ++point)
    {
        for (const size_t index : {baselines[point].value_or(point), point})
        {
            if (!isOrdered[index])
            {
                isOrdered[index] = true;
                executionOrder.push_back(index);
            }
        }
    }
    return executionOrder;
}

/// Throw InvalidSetting if the time series or the rows of a sweep exceed their memory limits.
void
CheckOutputSize(const std::vector<PacketExperiment>& experiments)
{
    constexpr double MAX_ROW_COUNT = 1e5;
    double rowCount = 0;
    for (const auto& [flags, scenario, settings, addResults] : experiments)
    {
        const bool needsUsers = flags.perUser || !flags.interval.IsZero();
        const auto positions = needsUsers ? scenario->ListUserPositions(0) : std::vector<Vector>();
        const auto userCount = static_cast<uint32_t>(positions.size());
        scenario->CheckTimeSeriesSize(userCount, flags.runCount);
        // Under --per-user, each run has separate rows if its users are placed at random.
        const bool hasRowsPerRun = flags.perRun || (flags.perUser && flags.runCount > 1 &&
                                                    positions != scenario->ListUserPositions(1));
        rowCount += std::max(scenario->CountIntervals(), 1.0) * (flags.perUser ? userCount : 1) *
                    (hasRowsPerRun ? flags.runCount : 1);
    }
    Require(rowCount <= MAX_ROW_COUNT,
            std::format("the sweep has {:.0f} rows, but the limit is {:.0f}; increase --interval, "
                        "omit --per-user or --per-run, or split the sweep",
                        rowCount,
                        MAX_ROW_COUNT));
}

/// Add the table notes that explain the settings of `experiment`.
void
AddSettingNotes(const PacketExperiment& experiment, Results& results)
{
    const ResultRow::Field* feedback = experiment.settings.FindField("feedback");
    if (feedback && feedback->text == "perfect")
    {
        results.AddNote("The CSI of perfect is exact but delayed; genie is the upper bound.");
    }
    if (experiment.flags.traffic.transport == Transport::FTP1)
    {
        results.AddNote(
            "Under ftp1, each file has a new user, so --load sets the number of users.");
    }
}

/**
 * @return `points`, all set to the sub-band count of the ONNX model if one of them uses it, so that
 *     their results are comparable.
 */
std::vector<Point>
ApplyModelSubbandCount(std::vector<Point> points)
{
    const auto onnxPointIt = std::ranges::find_if(points, [](const Point& point) {
        return point.HasFlag("feedback") &&
               boost::iequals(boost::trim_copy(point.GetText("feedback")), "onnx");
    });
    if (onnxPointIt == points.end() || onnxPointIt->HasValue("subbands") ||
        GetChangedDefault("ns3::fddmimo::ThreeGppFading::Subbands") ||
        GetChangedDefault("ns3::fddmimo::FileFading::Subbands"))
    {
        return points;
    }
    const std::optional<uint32_t> subbandCount =
        DynamicCast<OnnxFeedback>(ReadFeedback(*onnxPointIt).Create())->GetSubbandCount();
    for (Point& point : points)
    {
        point = subbandCount > 1 ? point.With("subbands", std::to_string(*subbandCount)) : point;
    }
    return points;
}

} // namespace

void
RunPacketSweep(const std::string& programName,
               const std::vector<Point>& inputPoints,
               const std::function<PacketExperiment(const Point&)>& createExperiment,
               const std::optional<Presentation>& presentation)
{
    const std::vector<Point> points = ApplyModelSubbandCount(inputPoints);
    std::vector<PacketExperiment> experiments;
    for (const Point& point : points)
    {
        auto& [flags, scenario, settings, addResults] =
            experiments.emplace_back(createExperiment(point));
        flags.Configure(*scenario);
        settings = point.Label(settings.Setting("speed_kmh", flags.speedKmh, "km/h")
                                   .Setting("delay_ms", flags.delay.GetSeconds() * 1e3, "ms")
                                   .Setting("period_ms", flags.period.GetSeconds() * 1e3, "ms")
                                   .Setting("run", static_cast<double>(RngSeedManager::GetRun())));
    }
    const PacketFlags& commonFlags = experiments[0].flags;
    std::vector<ResultRow> settings(experiments.size());
    std::ranges::transform(experiments, settings.begin(), &PacketExperiment::settings);
    const std::vector<std::optional<size_t>> baselines = FindBaselines(points, settings);
    Results results(points[0], true);
    if (!experiments[0].addResults)
    {
        results.GetPlot().CheckColumns(MakeEmptyRow(experiments[0]));
    }
    Require(!results.GetPlot().HasPanel(FILE_CDF_PANEL) || commonFlags.traffic.IsFtp(),
            "--panels includes ",
            FILE_CDF_PANEL,
            ", which needs --traffic=ftp or ftp1");
    const uint32_t jobCount = SelectJobCount(points[0], experiments);
    CdfFile cdfFile(points[0]);
    CheckOutputSize(experiments);
    const std::vector<size_t> executionOrder = OrderPoints(baselines);
    // The first point needs no separate check without --pcap, because its run starts immediately.
    for (const size_t index :
         executionOrder | std::views::drop(commonFlags.pcapPrefix.empty() ? 1 : 0))
    {
        experiments[index].scenario->Check();
    }
    RequireAttributesUsed([&] { experiments[executionOrder[0]].scenario->Check(); });

    // A point's records are cached until its own rows and those of its dependents are written.
    std::vector<std::vector<RunRecord>> cachedRecords(experiments.size());
    std::vector<size_t> useCounts(experiments.size(), 1);
    for (const std::optional<size_t>& baseline : baselines)
    {
        useCounts[baseline.value_or(0)] += baseline ? 1 : 0;
    }
    const auto releaseRecords = [&](size_t pointIndex) {
        if (--useCounts[pointIndex] == 0)
        {
            cachedRecords[pointIndex].clear();
        }
    };
    bool hasDrops = false;
    const auto writePoint = [&](size_t pointIndex) {
        const std::optional<size_t> baseline = baselines[pointIndex];
        AddSettingNotes(experiments[pointIndex], results);
        AddPointRows(experiments[pointIndex],
                     cachedRecords[pointIndex],
                     baseline ? cachedRecords[*baseline] : std::span<const RunRecord>(),
                     results);
        const Metrics metrics = Summarise(cachedRecords[pointIndex]);
        hasDrops |= metrics.drops > 0 || metrics.uplinkDrops > 0;
        cdfFile.AddPoint(settings[pointIndex], metrics);
        const bool isUplink = commonFlags.traffic.direction == TrafficDirection::UPLINK;
        results.GetPlot().AddDistribution(
            USER_CDF_PANEL,
            {settings[pointIndex], isUplink ? metrics.uplinkUserMbps : metrics.userMbps});
        results.GetPlot().AddDistribution(FILE_CDF_PANEL, {settings[pointIndex], metrics.fileMbps});
        releaseRecords(pointIndex);
        if (baseline)
        {
            releaseRecords(*baseline);
        }
    };
    size_t nextPointIndex = 0;
    RunPoints(programName,
              experiments,
              executionOrder,
              jobCount,
              [&](size_t pointIndex, std::vector<RunRecord> records) {
                  cachedRecords[pointIndex] = std::move(records);
                  while (nextPointIndex < experiments.size() &&
                         !cachedRecords[nextPointIndex].empty())
                  {
                      writePoint(nextPointIndex++);
                  }
              });
    cdfFile.CommitFile();
    const auto [panels, columns] = MakePresentation(presentation, commonFlags, hasDrops);
    results.Finish(panels, columns);
}

} // namespace ns3::fddmimo
