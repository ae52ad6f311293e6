// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BASELINE_H
#define FDD_BASELINE_H

#include "ns3/fdd-flags.h"
#include "ns3/fdd-metrics.h"

namespace ns3::fddmimo
{

/**
 * Find the baseline point of each point of a sweep, as selected by --baseline=COLUMN:VALUE.
 *
 * The baseline has VALUE in COLUMN and the same value of every other flag. Settings that are
 * derived from COLUMN, as the selector is from the feedback scheme, may differ.
 *
 * @param points The points of the sweep.
 * @param settings The setting columns of each point.
 * @return For each point, the index of its baseline. It is empty without the flag, for a baseline
 *     itself, and for a point that has no value in COLUMN.
 * @throws InvalidSetting If no point has VALUE, no other point can be compared, or a match is
 *     ambiguous.
 */
std::vector<std::optional<size_t>> FindBaselines(const std::vector<Point>& points,
                                                 const std::vector<ResultRow>& settings);

/// Extracts one metric, such as the goodput. The result is empty if it was not measured.
using MeasureGetter = std::function<std::optional<double>(const Metrics&)>;

/// The metrics of a point and of its baseline, paired over their common runs.
class PairedMetrics
{
  public:
    /// Create a comparison without runs, in which every gain is empty.
    PairedMetrics() = default;

    /// Pair run i of `runs` with run i of `baselineRuns`. Every gain is empty if the user or the
    /// interval of `selection` is not the same in both.
    PairedMetrics(std::span<const RunRecord> runs,
                  std::span<const RunRecord> baselineRuns,
                  const Selection& selection);

    /**
     * Estimate the gain 100 (A / B - 1), where A and B are a measure over all paired runs.
     *
     * With a_i and b_i the measure in run i alone, the standard error of A / B is that of the mean
     * of (a_i - b_i A / B) / B about zero. For a mean, this is the delta method. For a percentile,
     * it is the method of sectioning. The interval is Student's.
     *
     * @param getMeasure Reads the measure.
     * @return The gain in percent, with an infinite half-width for fewer than MIN_RUN_COUNT pairs;
     * empty if B is 0 or was not measured.
     */
    std::optional<Estimate> EstimateGainPercent(const MeasureGetter& getMeasure) const;

  private:
    /// The metrics of the point, then those of the baseline.
    using MetricsPair = std::pair<Metrics, Metrics>;

    /// Metrics over all paired runs; empty without runs
    std::optional<MetricsPair> m_pooledMetrics;
    std::vector<MetricsPair> m_perRunMetrics; ///< Metrics of each pair of runs, by run index
};

} // namespace ns3::fddmimo

#endif // FDD_BASELINE_H
