// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-plot.h"

#include "fdd-chart.h"
#include "fdd-output-file.h"
#include "fdd-plot-labels.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <sys/wait.h>

namespace ns3::fddmimo
{

namespace
{

/// Rows with equal values in a set of setting columns.
struct RowGroup
{
    std::string title;
    std::vector<ResultRow> rows;
};

/// @return The numeric value of `column` in `row`, or NaN if it has none.
double
ReadNumber(const ResultRow& row, const std::string& column)
{
    const ResultRow::Field* field = row.FindField(column);
    return field && field->isNumeric ? std::strtod(field->text.c_str(), nullptr) : NAN;
}

/// @return The point of `row` at `x`. Its interval is from the columns COLUMN_low and COLUMN_high
/// if the row has them, or else from the panel's half-width.
ChartPoint
ReadPoint(const ResultRow& row, const Panel& panel, double x)
{
    const double y = ReadNumber(row, panel.column);
    const double halfWidth = ReadNumber(row, panel.halfWidthColumn);
    const ConfidenceInterval interval =
        row.FindField(panel.column + "_low")
            ? ConfidenceInterval{ReadNumber(row, panel.column + "_low"),
                                 ReadNumber(row, panel.column + "_high")}
            : ConfidenceInterval{y - halfWidth, y + halfWidth};
    if (std::isnan(interval.lowerBound))
    {
        return {x, y, std::nullopt, !std::isnan(y) && row.FindField(panel.halfWidthColumn)};
    }
    return {x, y, interval};
}

/// @return The comma-separated display labels of the columns `settings` of `row`.
std::string
MakeTitle(const ResultRow& row, const std::vector<std::string>& settings)
{
    std::string title;
    for (const std::string& column : settings)
    {
        const std::string label = FormatSettingLabel(*row.FindField(column));
        title += (title.empty() || label.empty() ? "" : ", ") + label;
    }
    return title;
}

std::vector<RowGroup>
GroupRows(const std::vector<ResultRow>& rows, const std::vector<std::string>& settings)
{
    std::vector<RowGroup> groups;
    for (const ResultRow& row : rows)
    {
        const std::string title = MakeTitle(row, settings);
        const auto group = std::ranges::find(groups, title, &RowGroup::title);
        (group == groups.end() ? groups.emplace_back(RowGroup{title, {}}) : *group)
            .rows.push_back(row);
    }
    return groups;
}

/**
 * Append one chart per value of the panel's split column, which plots the panel's column against a
 * setting or a result.
 */
void
AddCurves(const std::vector<ResultRow>& allRows, const Panel& panel, std::vector<Chart>& charts)
{
    // Grouping copies rows, so a long time series keeps only the columns that are drawn.
    const std::vector columns{panel.column,
                              panel.column + "_low",
                              panel.column + "_high",
                              panel.halfWidthColumn,
                              panel.xAxisColumn};
    std::vector<ResultRow> rows(allRows.size());
    std::ranges::transform(allRows, rows.begin(), [&](const ResultRow& row) {
        return row.SelectResults(columns);
    });
    const std::vector<RowGroup> facets = GroupRows(
        rows,
        panel.splitColumn.empty() ? std::vector<std::string>() : std::vector{panel.splitColumn});
    const std::string axis =
        panel.xAxisColumn.empty() ? SelectXAxisColumn(facets[0].rows) : panel.xAxisColumn;
    std::vector<std::string> settings;
    for (const std::string& column : FindVaryingSettings(rows))
    {
        const auto isVarying = [&](const RowGroup& facet) {
            return std::ranges::contains(FindVaryingSettings(facet.rows), column);
        };
        if (column != axis && !std::ranges::contains(panel.curveParameters, column) &&
            std::ranges::any_of(facets, isVarying))
        {
            settings.push_back(column);
        }
    }
    const ResultRow::Field* xField = rows[0].FindField(axis);
    for (const RowGroup& facet : facets)
    {
        Chart chart{facet.title,
                    xField ? FormatAxisLabel(*xField) : "",
                    CapitaliseFirstLetter(panel.label),
                    panel.isLogarithmic,
                    xField && xField->isSetting};
        chart.isSigned = panel.column.ends_with("gain_percent");
        for (const RowGroup& group : GroupRows(facet.rows, settings))
        {
            ChartCurve curve{group.title, xField ? CurveKind::MARKED : CurveKind::BAR};
            for (const ResultRow& row : group.rows)
            {
                const double x =
                    xField ? ReadNumber(row, axis) : static_cast<double>(chart.curves.size());
                if (!std::isnan(x))
                {
                    curve.points.push_back(ReadPoint(row, panel, x));
                }
            }
            std::ranges::stable_sort(curve.points, {}, &ChartPoint::x);
            // More than 40 markers would hide the curve.
            curve.kind = xField && curve.points.size() > 40 ? CurveKind::LINE : curve.kind;
            chart.curves.push_back(std::move(curve));
        }
        charts.push_back(std::move(chart));
    }
}

/// Append one chart per distribution that `rows` tabulate by percentile, with its reference curves.
void
AddBands(const std::vector<ResultRow>& rows, const Panel& panel, std::vector<Chart>& charts)
{
    std::vector<std::string> settings = FindVaryingSettings(rows);
    std::erase(settings, "percentile");
    std::erase(settings, "metric");
    for (const RowGroup& facet : GroupRows(rows, settings))
    {
        for (const RowGroup& group : GroupRows(facet.rows, {"metric"}))
        {
            ChartCurve simulatedCurve{panel.label, CurveKind::LINE};
            ChartCurve meanCurve{"Companies' mean", CurveKind::LINE};
            ChartCurve bandCurve{"Companies' range", CurveKind::BAND};
            for (const ResultRow& row : group.rows)
            {
                const double probability = ReadNumber(row, "percentile") / 100;
                const double referenceMean = ReadNumber(row, panel.band[0]);
                simulatedCurve.points.push_back({ReadNumber(row, panel.column), probability});
                meanCurve.points.push_back({referenceMean, probability});
                bandCurve.points.insert(
                    bandCurve.points.begin(),
                    {std::fmin(ReadNumber(row, panel.band[1]), referenceMean), probability});
                bandCurve.points.push_back(
                    {std::fmax(ReadNumber(row, panel.band[2]), referenceMean), probability});
            }
            Chart chart{facet.title,
                        FormatAxisLabel({group.title, "", "", false, true}),
                        "CDF",
                        false,
                        false,
                        {simulatedCurve, meanCurve}};
            if (!std::isnan(ReadNumber(group.rows[0], panel.band[1])))
            {
                chart.curves.insert(chart.curves.begin(), bandCurve);
            }
            charts.push_back(std::move(chart));
        }
    }
}

Chart
MakeCdfChart(const Panel& panel)
{
    constexpr size_t MAX_STEP_COUNT = 1000;
    std::vector<ResultRow> points;
    std::ranges::transform(panel.distributions,
                           std::back_inserter(points),
                           &Distribution::settings);
    const std::vector<std::string> varyingColumns = FindVaryingSettings(points);
    Chart chart{"", CapitaliseFirstLetter(panel.label), "CDF"};
    for (const auto& [settings, samples] : panel.distributions)
    {
        ChartCurve curve{MakeTitle(settings, varyingColumns), CurveKind::STEPS};
        const size_t stepCount = std::min(samples.size(), MAX_STEP_COUNT);
        for (size_t step = 1; step <= stepCount; ++step)
        {
            const size_t sampleCount = step * samples.size() / stepCount;
            curve.points.push_back(
                {samples[sampleCount - 1],
                 static_cast<double>(sampleCount) / static_cast<double>(samples.size())});
        }
        chart.curves.push_back(std::move(curve));
    }
    return chart;
}

FigureFormat
ReadFormat(const std::string& filePath)
{
    const bool isPng = boost::iends_with(filePath, ".png");
    const bool isSvg = boost::iends_with(filePath, ".svg");
    Require(isPng || isSvg || boost::iends_with(filePath, ".pdf"),
            "--plot is '",
            filePath,
            "', but must end in .pdf, .png or .svg");
    return isPng ? FigureFormat::PNG : isSvg ? FigureFormat::SVG : FigureFormat::PDF;
}

} // namespace

std::string
SelectXAxisColumn(const std::vector<ResultRow>& rows)
{
    std::string axis;
    size_t maxValueCount = 0;
    for (const std::string& column : FindVaryingSettings(rows))
    {
        std::set<std::string> values;
        for (const ResultRow& row : rows)
        {
            values.insert(row.FindField(column)->text);
        }
        if (std::ranges::all_of(
                rows,
                [&](const ResultRow& row) { return row.FindField(column)->isNumeric; }) &&
            values.size() >= maxValueCount)
        {
            axis = column;
            maxValueCount = values.size();
        }
    }
    return axis;
}

void
CheckPlotFile(const std::string& filePath)
{
    ReadFormat(filePath);
    Require(std::system("gnuplot --version >/dev/null 2>&1") == 0,
            "--plot needs gnuplot (Debian: gnuplot-nox)");
}

std::string
MakePlotScript(const std::string& filePath,
               const std::vector<ResultRow>& rows,
               const std::vector<Panel>& panels)
{
    std::vector<Chart> charts;
    for (const Panel& panel : panels)
    {
        if (!panel.distributions.empty())
        {
            charts.push_back(MakeCdfChart(panel));
        }
        else
        {
            (panel.band.empty() ? AddCurves : AddBands)(rows, panel, charts);
        }
    }
    Require(!charts.empty(), "the plot has no panels; set --panels");
    return WriteFigureScript(charts, filePath.empty() ? FigureFormat::PDF : ReadFormat(filePath));
}

void
DrawPlot(const std::string& filePath,
         const std::vector<ResultRow>& rows,
         const std::vector<Panel>& panels)
{
    const std::string script = MakePlotScript(filePath, rows, panels);
    // The path is passed in an environment variable, so neither the shell nor gnuplot interprets
    // it.
    OutputFile output(filePath);
    setenv("FDD_MIMO_PLOT", output.GetPath().c_str(), 1);
    // gnuplot ignores write errors, so cat writes the file. Each reports a failure on descriptor 3.
    FILE* gnuplot = popen(R"sh(failure=$({ { gnuplot || { echo gnuplot >&3; cat >/dev/null; }; } |
                                           cat >"$FDD_MIMO_PLOT" || echo cat >&3; } 3>&1)
                               case $failure in *cat*) exit 2;; ?*) exit 1;; esac)sh",
                          "w");
    Require(gnuplot != nullptr, "cannot start gnuplot");
    std::fputs(script.c_str(), gnuplot);
    if (const int status = pclose(gnuplot); status != 0)
    {
        output.DiscardFile();
        ThrowInvalidSetting(WEXITSTATUS(status) == 2 ? "--plot cannot write '"
                                                     : "gnuplot could not draw '",
                            filePath,
                            "'");
    }
    output.CommitFile();
}

} // namespace ns3::fddmimo
