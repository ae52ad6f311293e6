// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-metrics.h"

#include "fdd-ser-estimate.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace ns3::fddmimo
{

namespace
{

std::optional<double>
ComputeRatio(double numerator, double denominator)
{
    return denominator > 0 ? std::optional(numerator / denominator) : std::nullopt;
}

UserCounters
SumCounters(std::span<const UserCounters> users)
{
    UserCounters sum;
    for (const UserCounters& user : users)
    {
        sum.Merge(user);
    }
    return sum;
}

IntervalRecord
SelectInterval(const RunRecord& run, const Selection& selection)
{
    const IntervalRecord& interval =
        selection.interval ? run.intervals.at(*selection.interval) : run.total;
    Require(interval.slotCount > 0,
            "no slot was measured: the run must be longer than the warm-up of "
            "StatsHelper::SetWarmUp()");
    return selection.user ? IntervalRecord{interval.slotCount,
                                           {interval.users.at(*selection.user)},
                                           interval.resources}
                          : interval;
}

/// Set `metrics.ser` and `metrics.serInterval` from the counters of each run.
void
SetSer(std::span<const UserCounters> runs, bool hasSameUsers, Metrics& metrics)
{
    std::vector<ErrorCount> counts;
    for (const UserCounters& run : runs)
    {
        counts.push_back({static_cast<double>(run.probeSymbolCount),
                          static_cast<double>(run.symbolErrorCount),
                          run.expectedSymbolErrors});
    }
    if (std::ranges::any_of(runs, &UserCounters::probeSymbolCount))
    {
        const auto [mean, interval] = EstimateSer(counts, hasSameUsers);
        metrics.serInterval = interval;
        metrics.ser = {mean,
                       interval ? std::max(interval->upperBound - mean, mean - interval->lowerBound)
                                : std::numeric_limits<double>::infinity()};
    }
}

/// @return The fraction of `interval` in which `user` was attached.
double
GetAttachedFraction(const UserCounters& user, const IntervalRecord& interval)
{
    return 1 -
           static_cast<double>(user.detachedSlotCount) / static_cast<double>(interval.slotCount);
}

/// @return The goodput in Mbit/s, while it is attached, of each user with traffic in `direction`.
std::vector<double>
ListUserGoodputs(const IntervalRecord& interval, double seconds, Direction direction)
{
    std::vector<double> goodputs;
    for (const UserCounters& user : interval.users)
    {
        const uint64_t bytes = direction == Direction::UPLINK ? user.uplinkBytes : user.rxBytes;
        if (user.detachedSlotCount < interval.slotCount &&
            user.HasTraffic(direction, interval.slotCount))
        {
            goodputs.push_back(8e-6 * static_cast<double>(bytes) / seconds /
                               GetAttachedFraction(user, interval));
        }
    }
    return goodputs;
}

/// Sort `goodputs`. @return Their 5th percentile and the fraction that is 0; zeros if it is empty.
std::pair<double, double>
SummariseUserGoodputs(std::vector<double>& goodputs)
{
    std::ranges::sort(goodputs);
    return goodputs.empty() ? std::pair(0.0, 0.0)
                            : std::pair(ComputeQuantile(goodputs, 0.05),
                                        static_cast<double>(std::ranges::count(goodputs, 0)) /
                                            static_cast<double>(goodputs.size()));
}

/**
 * Invalidate half-widths below 0.5% of the mean if there are few drops. The variance of a goodput
 * near its upper limit comes from rare unfavourable drops, which a small sample may not contain.
 */
void
InvalidateUnreliableIntervals(size_t dropCount, Metrics& metrics)
{
    constexpr size_t MIN_DROP_COUNT = 10;
    constexpr double INFINITE_HALF_WIDTH = std::numeric_limits<double>::infinity();
    for (Estimate* rate :
         {&metrics.goodputMbps, &metrics.uplinkMbps, metrics.uptMbps ? &*metrics.uptMbps : nullptr})
    {
        if (dropCount < MIN_DROP_COUNT && rate && rate->halfWidth < 0.005 * rate->mean)
        {
            rate->halfWidth = INFINITE_HALF_WIDTH;
        }
    }
}

/**
 * @return The throughput in Mbit/s of each selected file that is finished or at least
 *     MIN_FILE_SLOTS old.
 */
std::vector<double>
ListFileRates(const RunRecord& run, const Selection& selection)
{
    std::vector<double> rates;
    for (const FileRecord& file : run.files)
    {
        const Time transferTime = file.endTime.value_or(run.endTime) - file.arrivalTime;
        if (file.userIndex == selection.user.value_or(file.userIndex) &&
            file.intervalIndex == selection.interval.value_or(file.intervalIndex) &&
            (file.endTime || transferTime >= MIN_FILE_SLOTS * run.slotDuration))
        {
            // The transfer time is 0 if all packets of a file are dropped on arrival.
            rates.push_back(
                ComputeRatio(8e-6 * file.rxBytes, transferTime.GetSeconds()).value_or(0));
        }
    }
    return rates;
}

/**
 * Set the file throughput metrics.
 *
 * A run with more files has a lower throughput per file, so a mean of the per-run means would be
 * biased upwards. The mean m is therefore over all files. Its confidence interval is that of a
 * ratio estimator: a run with n files whose rates sum to s gives the sample m + (s - m n) /
 * mean(n).
 */
void
SetFileMetrics(std::span<const RunRecord> runs, const Selection& selection, Metrics& metrics)
{
    std::vector<std::pair<double, double>> sums; // s and n of each run with files
    for (const RunRecord& run : runs)
    {
        if (const std::vector<double> rates = ListFileRates(run, selection); !rates.empty())
        {
            sums.emplace_back(std::accumulate(rates.begin(), rates.end(), 0.0), rates.size());
            metrics.fileMbps.append_range(rates);
        }
    }
    if (sums.empty())
    {
        return;
    }
    std::ranges::sort(metrics.fileMbps);
    const auto fileCount = static_cast<double>(metrics.fileMbps.size());
    const double mean =
        std::accumulate(metrics.fileMbps.begin(), metrics.fileMbps.end(), 0.0) / fileCount;
    std::vector<double> samples;
    samples.reserve(sums.size());
    for (const auto& [sum, count] : sums)
    {
        samples.push_back(mean +
                          (sum - mean * count) * static_cast<double>(sums.size()) / fileCount);
    }
    metrics.uptMbps = EstimateSkewedMean(samples);
    metrics.uptP5Mbps = ComputeQuantile(metrics.fileMbps, 0.05);
}

std::optional<double>
ComputeJainIndex(std::span<const double> rates)
{
    const double sum = std::accumulate(rates.begin(), rates.end(), 0.0);
    const double squareSum = std::inner_product(rates.begin(), rates.end(), rates.begin(), 0.0);
    return ComputeRatio(sum * sum, static_cast<double>(rates.size()) * squareSum);
}

/// @return The final serving cell of the only selected user, if it is equal in all runs.
std::optional<double>
FindFinalCell(std::span<const RunRecord> runs, const Selection& selection)
{
    const auto getCellIndex = [&](const RunRecord& run) {
        const IntervalRecord& interval =
            selection.interval ? run.intervals.at(*selection.interval) : run.total;
        return selection.user || interval.users.size() == 1
                   ? interval.users.at(selection.user.value_or(0)).cellIndex
                   : -1;
    };
    const int64_t cellIndex = getCellIndex(runs[0]);
    return cellIndex >= 0 && std::ranges::count(runs, cellIndex, getCellIndex) == std::ssize(runs)
               ? std::optional<double>(cellIndex)
               : std::nullopt;
}

/// Set the metrics that are computed from `total`, the sum of the counters of all runs.
void
SetPooledMetrics(const UserCounters& total, double runCount, Metrics& metrics)
{
    metrics.serTheory =
        ComputeRatio(total.expectedSymbolErrors, static_cast<double>(total.probeSymbolCount));
    metrics.serCounted = ComputeRatio(static_cast<double>(total.symbolErrorCount),
                                      static_cast<double>(total.probeSymbolCount));
    metrics.probeSymbolCount = static_cast<double>(total.probeSymbolCount) / runCount;
    if (total.latency.GetSampleCount() > 0)
    {
        metrics.latencyMs = total.latency.GetMean();
        metrics.latencyP50Ms = total.latency.GetQuantile(0.5);
        metrics.latencyP99Ms = total.latency.GetQuantile(0.99);
    }
    metrics.rxPackets = static_cast<double>(total.rxPacketCount) / runCount;
    metrics.uplinkDrops = static_cast<double>(total.uplinkDropCount) / runCount;
    metrics.drops = static_cast<double>(total.dropCount) / runCount;
    metrics.handovers = static_cast<double>(total.handoverCount) / runCount;
    metrics.pingPongs = static_cast<double>(total.pingPongCount) / runCount;
    metrics.linkFailures = static_cast<double>(total.linkFailureCount) / runCount;
    metrics.relayed = ComputeRatio(static_cast<double>(total.relayedSampleCount),
                                   static_cast<double>(total.stateSampleCount));
    if (total.offeredPacketCount > 0 || total.queuedPacketCount != 0 || total.rxBytes == 0)
    {
        metrics.offered = static_cast<double>(total.offeredPacketCount) / runCount;
        metrics.queued = static_cast<double>(total.queuedPacketCount) / runCount;
    }
    metrics.firstFailures = ComputeRatio(static_cast<double>(total.initialTxFailureCount),
                                         static_cast<double>(total.initialTxCount));
    metrics.rank = ComputeRatio(static_cast<double>(total.initialTxLayerCount),
                                static_cast<double>(total.initialTxCount));
    metrics.uplinkFirstFailures =
        ComputeRatio(static_cast<double>(total.uplinkInitialTxFailureCount),
                     static_cast<double>(total.uplinkInitialTxCount));
    if (total.uplinkLatency.GetCount() > 0)
    {
        metrics.uplinkLatencyMs = total.uplinkLatency.GetEstimate().mean;
    }
    metrics.distance = total.distance.GetEstimate().mean;
    metrics.reportBits = ComputeRatio(static_cast<double>(total.feedbackBits),
                                      static_cast<double>(total.reportCount))
                             .value_or(0);
    const auto computeNmseDb = [](const CsiCounters& csi) {
        return csi.recordCount > 0 ? std::optional(ToDb(csi.nmseSum / csi.recordCount))
                                   : std::nullopt;
    };
    const auto& [reportedCsi, appliedCsi] = total.csi;
    metrics.sgcs = ComputeRatio(reportedCsi.sgcsSum, reportedCsi.recordCount);
    metrics.nmseDb = computeNmseDb(reportedCsi);
    metrics.sgcsUsed = ComputeRatio(appliedCsi.sgcsSum, appliedCsi.recordCount);
    metrics.nmseUsedDb = computeNmseDb(appliedCsi);
}

} // namespace

void
RunRecord::AddUsers(const RunRecord& other)
{
    for (const FileRecord& file : other.files)
    {
        files.emplace_back(file).userIndex += total.users.size();
    }
    total.users.append_range(other.total.users);
    total.resources.Merge(other.total.resources);
    for (size_t i = 0; i < intervals.size(); ++i)
    {
        intervals[i].users.append_range(other.intervals.at(i).users);
        intervals[i].resources.Merge(other.intervals[i].resources);
    }
    initialPositions.append_range(other.initialPositions);
    dimensions.clear();
}

void
ResourceCounters::Merge(const ResourceCounters& other)
{
    slotCount += other.slotCount;
    sum.used += other.sum.used;
    sum.layers += other.sum.layers;
    sum.overhead += other.sum.overhead;
}

void
UserCounters::Merge(const UserCounters& other)
{
    ScalarCounters::Merge(other);
    latency.Merge(other.latency);
}

bool
ScalarCounters::HasTraffic(Direction direction, uint64_t slotCount) const
{
    const uint64_t deliverySlotCount = std::min<uint64_t>(MIN_FILE_SLOTS, slotCount / 2);
    return (direction == Direction::UPLINK ? uplinkBytes : rxBytes) > 0 ||
           firstTrafficSlots.at(static_cast<size_t>(direction)) + deliverySlotCount < slotCount;
}

void
ScalarCounters::Merge(const ScalarCounters& other)
{
    rateSum += other.rateSum;
    probeSymbolCount += other.probeSymbolCount;
    symbolErrorCount += other.symbolErrorCount;
    expectedSymbolErrors += other.expectedSymbolErrors;
    rxBytes += other.rxBytes;
    feedbackBits += other.feedbackBits;
    initialTxCount += other.initialTxCount;
    initialTxFailureCount += other.initialTxFailureCount;
    offeredPacketCount += other.offeredPacketCount;
    dropCount += other.dropCount;
    queuedPacketCount += other.queuedPacketCount;
    distance.MergeSamples(other.distance);
    reportCount += other.reportCount;
    cqiBits += other.cqiBits;
    initialTxLayerCount += other.initialTxLayerCount;
    handoverCount += other.handoverCount;
    pingPongCount += other.pingPongCount;
    linkFailureCount += other.linkFailureCount;
    stateSampleCount += other.stateSampleCount;
    relayedSampleCount += other.relayedSampleCount;
    detachedSlotCount += other.detachedSlotCount;
    rxPacketCount += other.rxPacketCount;
    uplinkDropCount += other.uplinkDropCount;
    uplinkBytes += other.uplinkBytes;
    uplinkLatency.MergeSamples(other.uplinkLatency);
    uplinkInitialTxCount += other.uplinkInitialTxCount;
    uplinkInitialTxFailureCount += other.uplinkInitialTxFailureCount;
    for (size_t moment = 0; moment < csi.size(); ++moment)
    {
        csi[moment].recordCount += other.csi[moment].recordCount;
        csi[moment].sgcsSum += other.csi[moment].sgcsSum;
        csi[moment].nmseSum += other.csi[moment].nmseSum;
    }
}

bool
HaveSameUsers(std::span<const RunRecord> runs)
{
    return std::ranges::all_of(runs, [&](const RunRecord& run) {
        return run.initialPositions == runs[0].initialPositions;
    });
}

Metrics
Summarise(std::span<const RunRecord> runs, const Selection& selection)
{
    Require(!runs.empty(), "runs is empty, but there must be at least one run to summarise");
    Require(!selection.user || HaveSameUsers(runs),
            "Selection::user is set, but the runs are different drops and have no user in common");
    std::vector<UserCounters> runTotals;
    std::vector<double> rates;
    std::vector<double> goodputs;
    std::vector<double> uplinkGoodputs;
    Metrics metrics;
    RunningMean fairness;
    ResourceCounters resources;
    double userSeconds = 0;
    for (const RunRecord& run : runs)
    {
        const IntervalRecord interval = SelectInterval(run, selection);
        const double seconds =
            static_cast<double>(interval.slotCount) * run.slotDuration.GetSeconds();
        const UserCounters& sum = runTotals.emplace_back(SumCounters(interval.users));
        rates.push_back(sum.rateSum / static_cast<double>(interval.slotCount));
        goodputs.push_back(8e-6 * static_cast<double>(sum.rxBytes) / seconds);
        resources.Merge(interval.resources);
        uplinkGoodputs.push_back(8e-6 * static_cast<double>(sum.uplinkBytes) / seconds);

        // With FTP model 1, this excludes users whose file arrived before the interval.
        const std::vector<double> userGoodputs =
            run.hasOneFilePerUser ? ListFileRates(run, selection)
                                  : ListUserGoodputs(interval, seconds, Direction::DOWNLINK);
        metrics.userMbps.append_range(userGoodputs);
        metrics.uplinkUserMbps.append_range(ListUserGoodputs(interval, seconds, Direction::UPLINK));
        if (const auto jainIndex = ComputeJainIndex(userGoodputs);
            jainIndex && userGoodputs.size() > 1)
        {
            fairness.Add(*jainIndex);
        }
        for (const UserCounters& user : interval.users)
        {
            userSeconds += seconds * GetAttachedFraction(user, interval);
        }
    }

    const UserCounters total = SumCounters(runTotals);
    metrics.sumRate = EstimateSkewedMean(rates);
    SetSer(runTotals, HaveSameUsers(runs), metrics);
    metrics.goodputMbps = EstimateSkewedMean(goodputs);
    metrics.uplinkMbps = EstimateSkewedMean(uplinkGoodputs);
    SetFileMetrics(runs, selection, metrics);
    if (!HaveSameUsers(runs))
    {
        InvalidateUnreliableIntervals(runs.size(), metrics);
    }
    metrics.cell = FindFinalCell(runs, selection);
    std::tie(metrics.goodputP5Mbps, metrics.outage) = SummariseUserGoodputs(metrics.userMbps);
    std::tie(metrics.uplinkP5Mbps, metrics.uplinkOutage) =
        SummariseUserGoodputs(metrics.uplinkUserMbps);
    metrics.feedbackBps =
        ComputeRatio(static_cast<double>(total.feedbackBits + total.cqiBits), userSeconds)
            .value_or(0);
    metrics.overhead = ComputeRatio(resources.sum.overhead, resources.slotCount).value_or(0);
    metrics.resourceUse = ComputeRatio(resources.sum.used, resources.slotCount).value_or(0);
    metrics.layers = ComputeRatio(resources.sum.layers, resources.sum.used);
    metrics.fairness =
        fairness.GetCount() > 0 ? std::optional(fairness.GetEstimate().mean) : std::nullopt;
    SetPooledMetrics(total, static_cast<double>(runs.size()), metrics);
    return metrics;
}

} // namespace ns3::fddmimo
