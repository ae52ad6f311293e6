// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-packet-rows.h"

#include "fdd-baseline.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace ns3::fddmimo
{

namespace
{

/// The subset of a point's run data that one row describes.
struct RowScope
{
    Selection selection{};    ///< Selected user and interval
    size_t runIndex{0};       ///< Index of the first run
    size_t firstUserIndex{0}; ///< Value of the column `user` for that run's first user
};

/// @return `value` if `isDefined`, or else an empty cell.
template <typename Value>
std::optional<Value>
MakeOptionalIf(bool isDefined, const Value& value)
{
    return isDefined ? std::optional(value) : std::nullopt;
}

/// @return `value` if `isDefined`, or else an empty cell.
template <typename Value>
std::optional<Value>
MakeOptionalIf(bool isDefined, const std::optional<Value>& value)
{
    return isDefined ? value : std::nullopt;
}

/// Add the columns of `metrics`. The columns of a direction without traffic are empty.
void
AddMetricColumns(const PacketFlags& flags,
                 const Metrics& metrics,
                 const std::vector<uint32_t>& dimensions,
                 ResultRow& row)
{
    const bool hasDownlink = flags.traffic.direction != TrafficDirection::UPLINK;
    const bool hasUplink = flags.traffic.direction != TrafficDirection::DOWNLINK;
    const bool hasDownlinkUsers = hasDownlink && !metrics.userMbps.empty();
    const bool hasUplinkUsers = hasUplink && !metrics.uplinkUserMbps.empty();
    const auto maskDownlink = [&](const auto& value) { return MakeOptionalIf(hasDownlink, value); };
    const auto maskUplink = [&](const auto& value) { return MakeOptionalIf(hasUplink, value); };
    row.ResultWithInterval("sum_rate", "sum_rate_ci", maskDownlink(metrics.sumRate), "bit/s/Hz")
        .ResultWithInterval("ser", "ser_ci", maskDownlink(metrics.ser))
        .AddIntervalBounds("ser", maskDownlink(metrics.serInterval))
        .ResultWithInterval("goodput_mbps",
                            "goodput_ci",
                            maskDownlink(metrics.goodputMbps),
                            "Mbit/s")
        .Result("latency_ms", maskDownlink(metrics.latencyMs), "ms")
        .Result("latency_p99_ms", maskDownlink(metrics.latencyP99Ms), "ms")
        .Result("rx_packets", maskDownlink(metrics.rxPackets))
        .Result("feedback_bps", metrics.feedbackBps, "bit/s")
        .Result("fairness", MakeOptionalIf(hasDownlink && !flags.perUser, metrics.fairness))
        .Result("ser_theory", maskDownlink(metrics.serTheory))
        .Result("latency_p50_ms", maskDownlink(metrics.latencyP50Ms), "ms")
        .Result("first_bler", metrics.firstFailures)
        .Result("drops", maskDownlink(metrics.drops))
        .Result("distance_m", metrics.distance, "m")
        .Result("outage", MakeOptionalIf(hasDownlinkUsers, metrics.outage))
        .ResultList("dims", dimensions)
        .Result("report_bits", metrics.reportBits, "bit")
        .Result("sgcs", metrics.sgcs)
        .Result("nmse_db", metrics.nmseDb, "dB")
        .Result("sgcs_used", metrics.sgcsUsed)
        .Result("nmse_used_db", metrics.nmseUsedDb, "dB")
        .Result("goodput_p5_mbps",
                MakeOptionalIf(hasDownlinkUsers, metrics.goodputP5Mbps),
                "Mbit/s")
        .Result("offered", maskDownlink(metrics.offered))
        .Result("queued", maskDownlink(metrics.queued))
        .ResultWithInterval("upt_mbps", "upt_ci", metrics.uptMbps, "Mbit/s")
        .Result("upt_p5_mbps", metrics.uptP5Mbps, "Mbit/s")
        .ResultWithInterval("uplink_mbps", "uplink_ci", maskUplink(metrics.uplinkMbps), "Mbit/s")
        .Result("uplink_latency_ms", metrics.uplinkLatencyMs, "ms")
        .Result("uplink_first_bler", metrics.uplinkFirstFailures)
        .Result("overhead", metrics.overhead)
        .Result("layers", metrics.layers)
        .Result("rank", metrics.rank)
        .Result("resource_use", metrics.resourceUse)
        .Result("handovers", metrics.handovers)
        .Result("ping_pongs", metrics.pingPongs)
        .Result("link_failures", metrics.linkFailures)
        .Result("cell", metrics.cell)
        .Result("relayed", metrics.relayed)
        .Result("uplink_p5_mbps", MakeOptionalIf(hasUplinkUsers, metrics.uplinkP5Mbps), "Mbit/s")
        .Result("uplink_drops", maskUplink(metrics.uplinkDrops))
        .Result("uplink_outage", MakeOptionalIf(hasUplinkUsers, metrics.uplinkOutage))
        .Result("ser_counted", maskDownlink(metrics.serCounted))
        .Result("probe_symbols", maskDownlink(metrics.probeSymbolCount));
}

/// Add the paired gains. Without downlink traffic, gain_percent and edge_gain_percent are the
/// uplink's.
void
AddGainColumns(const PacketFlags& flags, const PairedMetrics& pairedMetrics, ResultRow& row)
{
    const auto addGain = [&](const std::string& columnPrefix, const MeasureGetter& getMeasure) {
        row.ResultWithInterval(columnPrefix + "_percent",
                               columnPrefix + "_ci",
                               pairedMetrics.EstimateGainPercent(getMeasure),
                               "%");
    };
    const auto addDirection = [&](const std::string& prefix, bool isUplink) {
        addGain(prefix + "gain", [&](const Metrics& metrics) {
            return (isUplink ? metrics.uplinkMbps : metrics.goodputMbps).mean;
        });
        addGain(prefix + "edge_gain", [&](const Metrics& metrics) {
            return MakeOptionalIf(
                !flags.perUser && !(isUplink ? metrics.uplinkUserMbps : metrics.userMbps).empty(),
                isUplink ? metrics.uplinkP5Mbps : metrics.goodputP5Mbps);
        });
    };
    addDirection("", flags.traffic.direction == TrafficDirection::UPLINK);
    if (flags.hasBaseline && flags.traffic.direction == TrafficDirection::BOTH)
    {
        addDirection("uplink_", true);
    }
    if (flags.hasBaseline && flags.traffic.IsFtp())
    {
        addGain("upt_gain", [](const Metrics& metrics) {
            return metrics.uptMbps.transform([](const Estimate& upt) { return upt.mean; });
        });
    }
}

ResultRow
MakeRow(const PacketExperiment& experiment,
        const RowScope& scope,
        const Metrics& metrics,
        const PairedMetrics& pairedMetrics,
        const std::vector<uint32_t>& dimensions)
{
    const PacketFlags& flags = experiment.flags;
    ResultRow row = experiment.settings;
    if (flags.perRun)
    {
        row.Setting("repetition", scope.runIndex + 1);
    }
    if (flags.perUser)
    {
        row.Setting("user", scope.firstUserIndex + scope.selection.user.value_or(0));
    }
    if (!flags.interval.IsZero())
    {
        row.Setting("time_s",
                    (flags.interval * scope.selection.interval.value_or(0)).GetSeconds(),
                    "s");
    }
    AddMetricColumns(flags, metrics, dimensions, row);
    AddGainColumns(flags, pairedMetrics, row);
    if (experiment.addResults)
    {
        experiment.addResults(metrics, row);
    }
    return row;
}

/**
 * @return The reason why a row that averages `runCount` runs has a value without a confidence
 *     interval.
 */
std::string
ExplainMissingInterval(const PacketFlags& flags, size_t runCount)
{
    if (flags.perRun)
    {
        return "a row of --per-run is one run.";
    }
    if (runCount < flags.runCount)
    {
        return "each run has new users, so a user's row is one run. Without --per-user, the "
               "totals have an interval.";
    }
    return flags.runCount < MIN_RUN_COUNT
               ? std::format("it needs independent runs. Add --runs={} or more.", MIN_RUN_COUNT)
               : "all runs are equal, or there are too few runs to sample rare outliers. A larger "
                 "--runs may yield an interval.";
}

/// Add the rows that average `records`: a single row, or one per user, interval or both.
void
AddAveragedRows(const PacketExperiment& experiment,
                std::span<const RunRecord> records,
                std::span<const RunRecord> baselineRecords,
                RowScope scope,
                Results& results)
{
    const PacketFlags& flags = experiment.flags;
    const RunRecord& firstRun = records.front();
    const bool isTimeSeries = !flags.interval.IsZero();
    for (uint32_t interval = 0; interval < (isTimeSeries ? firstRun.intervals.size() : 1);
         ++interval)
    {
        for (uint32_t user = 0; user < (flags.perUser ? firstRun.total.users.size() : 1); ++user)
        {
            // Under FTP model 1, a user has a row only while it is attached. If no user is
            // attached, the first user has an empty row.
            const IntervalRecord& intervalRecord =
                isTimeSeries ? firstRun.intervals[interval] : firstRun.total;
            const auto isAbsent = [&](const UserCounters& counters) {
                return counters.detachedSlotCount >= intervalRecord.slotCount;
            };
            if (flags.perUser && flags.traffic.transport == Transport::FTP1 &&
                isAbsent(intervalRecord.users[user]) &&
                (user > 0 || !std::ranges::all_of(intervalRecord.users, isAbsent)))
            {
                continue;
            }
            scope.selection = {MakeOptionalIf(flags.perUser, user),
                               MakeOptionalIf(isTimeSeries, interval)};
            const ResultRow row = MakeRow(experiment,
                                          scope,
                                          Summarise(records, scope.selection),
                                          {records, baselineRecords, scope.selection},
                                          firstRun.dimensions);
            results.Add(row);
            if (std::ranges::any_of(row.GetFields(), &ResultRow::Field::isMissingInterval))
            {
                results.AddNote("? marks a missing 95% interval: " +
                                ExplainMissingInterval(flags, records.size()));
            }
        }
    }
}

Presentation
MakeDefaultPresentation(const PacketFlags& flags, bool hasDrops)
{
    Presentation presentation{
        {{"sum_rate", "sum rate (bit/s/Hz)", "sum_rate_ci"},
         {"ser", "symbol error rate", "ser_ci", true},
         {"goodput_mbps", "goodput (Mbit/s)", "goodput_ci"}},
        {"sum_rate", "sum_rate_ci", "ser", "ser_low", "ser_high", "goodput_mbps", "goodput_ci"}};
    auto& [panels, columns] = presentation;
    columns.insert(columns.end(), {"latency_ms", "latency_p99_ms", hasDrops ? "drops" : ""});
    if (flags.perUser || !flags.interval.IsZero())
    {
        columns.insert(columns.end(), {"rx_packets", "distance_m", "outage", "uplink_outage"});
    }
    else
    {
        columns.insert(columns.end(), {"rx_packets", "fairness", "dims"});
    }
    if (flags.traffic.direction == TrafficDirection::UPLINK)
    {
        panels.clear();
    }
    return presentation;
}

} // namespace

ResultRow
MakeEmptyRow(const PacketExperiment& experiment)
{
    return MakeRow(experiment, {}, {}, {}, {});
}

void
AddPointRows(const PacketExperiment& experiment,
             std::span<const RunRecord> records,
             std::span<const RunRecord> baselineRecords,
             Results& results)
{
    const PacketFlags& flags = experiment.flags;
    const bool hasSameUsers = flags.traffic.transport != Transport::FTP1 && HaveSameUsers(records);
    if (!flags.perRun && (!flags.perUser || hasSameUsers))
    {
        AddAveragedRows(experiment, records, baselineRecords, {}, results);
        return;
    }
    // Users of different drops are distinct, so each gets a unique index.
    size_t firstUserIndex = 0;
    for (size_t run = 0; run < records.size(); ++run)
    {
        AddAveragedRows(experiment,
                        records.subspan(run, 1),
                        baselineRecords.subspan(std::min(run, baselineRecords.size())),
                        {{}, run, firstUserIndex},
                        results);
        firstUserIndex += hasSameUsers ? 0 : records[run].total.users.size();
    }
}

Presentation
MakePresentation(const std::optional<Presentation>& customPresentation,
                 const PacketFlags& flags,
                 bool hasDrops)
{
    Presentation presentation =
        customPresentation.value_or(MakeDefaultPresentation(flags, hasDrops));
    auto& [panels, columns] = presentation;
    const auto addPanel = [&](const char* column, const char* label, const char* halfWidthColumn) {
        // A new panel inherits the split and x-axis columns of the first panel.
        Panel panel = panels.empty() ? Panel() : panels.front();
        panel.column = column;
        panel.label = label;
        panel.halfWidthColumn = halfWidthColumn;
        panel.isLogarithmic = false;
        panels.push_back(panel);
    };
    if (flags.traffic.IsFtp())
    {
        addPanel("upt_mbps", "user throughput (Mbit/s)", "upt_ci");
        columns.insert(columns.end(), {"upt_mbps", "upt_ci", "upt_p5_mbps"});
    }
    if (flags.traffic.direction != TrafficDirection::DOWNLINK)
    {
        addPanel("uplink_mbps", "uplink goodput (Mbit/s)", "uplink_ci");
        columns.insert(columns.end(),
                       {"uplink_mbps",
                        "uplink_ci",
                        "uplink_latency_ms",
                        "uplink_first_bler",
                        flags.perUser ? "" : "uplink_p5_mbps",
                        hasDrops ? "uplink_drops" : ""});
    }
    if (flags.hasBaseline)
    {
        addPanel("gain_percent", "gain in goodput (%)", "gain_ci");
        for (const std::string columnPrefix :
             {"gain", "edge_gain", "uplink_gain", "uplink_edge_gain", "upt_gain"})
        {
            columns.insert(columns.end(), {columnPrefix + "_percent", columnPrefix + "_ci"});
        }
    }
    return presentation;
}

} // namespace ns3::fddmimo
