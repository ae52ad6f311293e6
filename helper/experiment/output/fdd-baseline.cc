// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-baseline.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <cmath>
#include <format>
#include <limits>

namespace ns3::fddmimo
{

namespace
{

/// @return Whether `field` equals `value`, compared numerically or else as case-insensitive text.
bool
MatchesValue(const ResultRow::Field* field, const std::string& value)
{
    double numericValue = 0;
    return field && (field->isNumeric && boost::conversion::try_lexical_convert(value, numericValue)
                         ? std::stod(field->text) == numericValue
                         : boost::iequals(field->text, value));
}

/// @return The columns in which two rows of settings differ.
std::vector<std::string>
ListDifferingColumns(const ResultRow& row, const ResultRow& otherRow)
{
    return FindVaryingSettings({row, otherRow});
}

/// @return Each varying setting with its first values, as "feedback (rvq, dft)".
std::string
FormatVaryingSettings(const std::vector<ResultRow>& settings)
{
    constexpr size_t MAX_LISTED_VALUES = 12;
    std::vector<std::string> entries;
    for (const std::string& column : FindVaryingSettings(settings))
    {
        std::vector<std::string> values;
        for (const ResultRow& row : settings)
        {
            const std::string& text = row.FindField(column)->text;
            if (!text.empty() && values.size() < MAX_LISTED_VALUES &&
                !std::ranges::contains(values, text))
            {
                values.push_back(text);
            }
        }
        entries.push_back(std::format("{} ({})", column, boost::join(values, ", ")));
    }
    return entries.empty() ? "no setting varies; pass a list to a flag, as in --feedback=rvq,etype2"
                           : "the settings that vary are " + boost::join(entries, ", ");
}

/// @return The index among `candidates` whose settings differ least from those of point `index`.
std::optional<size_t>
FindNearestCandidate(const std::vector<Point>& points,
                     const std::vector<ResultRow>& settings,
                     const std::vector<size_t>& candidates,
                     size_t index,
                     const std::string& baselineColumn)
{
    std::vector<size_t> nearestIndices;
    size_t minDifferenceCount = std::numeric_limits<size_t>::max();
    for (const size_t candidate : candidates)
    {
        const auto columns = ListDifferingColumns(settings[index], settings[candidate]);
        const auto isSweptFlag = [&](const std::string& column) {
            const std::string flag = boost::replace_all_copy(column, "_", "-");
            return column != baselineColumn && points[index].IsGiven(flag) &&
                   points[candidate].IsGiven(flag) &&
                   points[index].GetText(flag) != points[candidate].GetText(flag);
        };
        if (columns.size() <= minDifferenceCount && std::ranges::none_of(columns, isSweptFlag))
        {
            nearestIndices.resize(columns.size() < minDifferenceCount ? 0 : nearestIndices.size());
            nearestIndices.push_back(candidate);
            minDifferenceCount = columns.size();
        }
    }
    for (const size_t candidate : nearestIndices)
    {
        const auto columns = ListDifferingColumns(settings[nearestIndices[0]], settings[candidate]);
        Require(columns.empty(),
                std::format("--baseline is '{}', but rows {} and {}, which differ in {}, both "
                            "match row {}; choose a COLUMN:VALUE that only one of them has",
                            points[0].GetText("baseline"),
                            nearestIndices[0] + 1,
                            candidate + 1,
                            boost::join(columns, ", "),
                            index + 1));
    }
    return nearestIndices.empty() ? std::nullopt : std::optional(nearestIndices[0]);
}

/// @return Whether `selection` is the same user and the same time span in both runs.
bool
SelectsSameData(const RunRecord& run, const RunRecord& baseline, const Selection& selection)
{
    const auto getDuration = [&](const RunRecord& record, size_t interval) {
        return record.slotDuration * record.intervals[interval].slotCount;
    };
    const size_t interval = selection.interval.value_or(0);
    return (!selection.user || run.initialPositions == baseline.initialPositions) &&
           (!selection.interval || (interval < baseline.intervals.size() &&
                                    getDuration(run, 0) == getDuration(baseline, 0) &&
                                    getDuration(run, interval) == getDuration(baseline, interval)));
}

} // namespace

std::vector<std::optional<size_t>>
FindBaselines(const std::vector<Point>& points, const std::vector<ResultRow>& settings)
{
    std::vector<std::optional<size_t>> baselines(points.size());
    if (!points[0].IsGiven("baseline"))
    {
        return baselines;
    }
    const std::string& text = points[0].GetText("baseline");
    const size_t colonIndex = text.find(':');
    Require(colonIndex != std::string::npos,
            std::format("--baseline is '{}', but must be COLUMN:VALUE; {}",
                        text,
                        FormatVaryingSettings(settings)));
    const std::string column = boost::replace_all_copy(text.substr(0, colonIndex), "-", "_");
    std::vector<size_t> candidates;
    for (size_t index = 0; index < points.size(); ++index)
    {
        if (MatchesValue(settings[index].FindField(column), text.substr(colonIndex + 1)))
        {
            candidates.push_back(index);
        }
    }
    for (size_t index = 0; !candidates.empty() && index < points.size(); ++index)
    {
        if (!std::ranges::binary_search(candidates, index) &&
            !settings[index].FindField(column)->text.empty())
        {
            baselines[index] = FindNearestCandidate(points, settings, candidates, index, column);
        }
    }
    Require(std::ranges::any_of(baselines, &std::optional<size_t>::has_value),
            std::format("--baseline is '{}', but {}; {}",
                        text,
                        candidates.empty() ? "no row has that value"
                                           : "no other row differs only in that column",
                        FormatVaryingSettings(settings)));
    return baselines;
}

PairedMetrics::PairedMetrics(std::span<const RunRecord> runs,
                             std::span<const RunRecord> baselineRuns,
                             const Selection& selection)
{
    const size_t pairCount = std::min(runs.size(), baselineRuns.size());
    for (size_t run = 0; run < pairCount; ++run)
    {
        if (!SelectsSameData(runs[run], baselineRuns[run], selection))
        {
            return;
        }
        m_perRunMetrics.emplace_back(Summarise(runs.subspan(run, 1), selection),
                                     Summarise(baselineRuns.subspan(run, 1), selection));
    }
    if (pairCount > 0)
    {
        m_pooledMetrics.emplace(Summarise(runs.first(pairCount), selection),
                                Summarise(baselineRuns.first(pairCount), selection));
    }
}

std::optional<Estimate>
PairedMetrics::EstimateGainPercent(const MeasureGetter& getMeasure) const
{
    const std::optional<double> value =
        m_pooledMetrics ? getMeasure(m_pooledMetrics->first) : std::nullopt;
    const double baselineValue =
        m_pooledMetrics ? getMeasure(m_pooledMetrics->second).value_or(0) : 0;
    if (!value || baselineValue <= 0)
    {
        return std::nullopt;
    }
    const double ratio = *value / baselineValue;
    uint64_t pairCount = 0;
    double squaredResidualSum = 0;
    for (const auto& [metrics, baselineMetrics] : m_perRunMetrics)
    {
        const std::optional<double> runValue = getMeasure(metrics);
        const std::optional<double> baselineRunValue = getMeasure(baselineMetrics);
        if (runValue && baselineRunValue)
        {
            ++pairCount;
            squaredResidualSum +=
                std::pow(100 * (*runValue - ratio * *baselineRunValue) / baselineValue, 2);
        }
    }
    if (pairCount < MIN_RUN_COUNT)
    {
        return Estimate{100 * (ratio - 1), std::numeric_limits<double>::infinity()};
    }
    RunningMean gain;
    gain.Add(pairCount, 100 * (ratio - 1), squaredResidualSum);
    return gain.GetEstimate();
}

} // namespace ns3::fddmimo
