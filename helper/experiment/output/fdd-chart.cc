// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-chart.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <iomanip>
#include <set>

namespace ns3::fddmimo
{

namespace
{

// Lengths are in inches.
constexpr double PANEL_WIDTH = 3.4;
constexpr double PANEL_HEIGHT = 2.5;
constexpr double LEGEND_LINE_HEIGHT = 0.17;
constexpr double CHARACTER_WIDTH = 0.068;

/// The Okabe-Ito palette without yellow. Dash patterns and markers distinguish curves in greyscale.
constexpr std::array
    COLOURS{"#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9"};
constexpr std::array DASH_PATTERNS{"solid", "(8,4)", "(2,3)", "(8,3,2,3)", "(14,4)"};
constexpr std::array MARKER_TYPES{7, 4, 9, 12, 2, 11, 6, 5};

/**
 * @return `text` as a gnuplot string literal. Characters that could terminate the literal or run a
 *     command are escaped in octal.
 */
std::string
QuoteString(const std::string& text)
{
    std::ostringstream escapedText;
    for (const char c : text)
    {
        if (std::string_view("\"'`\\@").contains(c))
        {
            escapedText << '\\' << std::oct << std::setw(3) << std::setfill('0') << int{c};
        }
        else
        {
            escapedText << (static_cast<unsigned char>(c) < ' ' ? ' ' : c);
        }
    }
    return '"' + escapedText.str() + '"';
}

/// @return The gnuplot style of a curve of `kind` at position `index` of the legend.
std::string
FormatCurveStyle(CurveKind kind, size_t index)
{
    const std::string colour = Concatenate(" lc rgb '", COLOURS.at(index % COLOURS.size()), "'");
    const std::string lineStyle =
        Concatenate(colour, " lw 1.5 dt ", DASH_PATTERNS.at(index % DASH_PATTERNS.size()));
    switch (kind)
    {
    case CurveKind::MARKED:
        return Concatenate("linespoints",
                           lineStyle,
                           " ps 0.55 pt ",
                           MARKER_TYPES.at(index % MARKER_TYPES.size()));
    case CurveKind::STEPS:
    case CurveKind::LINE:
        return "lines" + lineStyle;
    case CurveKind::RING:
        return "points pt 6 ps 1.3 lw 0.8 lc rgb 'gray45'";
    case CurveKind::BAND:
        return "filledcurves closed fc rgb 'gray85' fs solid noborder";
    default:
        return Concatenate("boxes",
                           colour,
                           " fs pattern ",
                           std::array{3, 1, 4, 0, 5, 2}.at(index % 6),
                           " border");
    }
}

/**
 * @return The minimum gap between the ascending `values` as a fraction of their range, after
 *     applying `scale`.
 */
double
ComputeMinRelativeGap(const std::vector<double>& values, double (*scale)(double))
{
    double minGap = INFINITY;
    for (size_t i = 1; i < values.size(); ++i)
    {
        minGap = std::min(minGap, scale(values[i]) - scale(values[i - 1]));
    }
    return minGap / (scale(values.back()) - scale(values.front()));
}

/**
 * Configure the x axis. It is logarithmic if that spaces the values more evenly, as for 3, 30 and
 * 120 km/h.
 * @return The gnuplot expression that maps x to the axis.
 */
std::string
WriteXAxis(std::ostream& script, const Chart& chart)
{
    std::set<double> distinctValues;
    for (const ChartCurve& curve : chart.curves)
    {
        std::ranges::transform(curve.points,
                               std::inserter(distinctValues, distinctValues.end()),
                               &ChartPoint::x);
    }
    const std::vector<double> values(distinctValues.begin(), distinctValues.end());
    const CurveKind kind = values.empty() ? CurveKind::LINE : chart.curves.back().kind;
    script << "set xlabel " << QuoteString(chart.xLabel)
           << " noenhanced offset 0,0.4\nunset xtics\n";
    if (kind == CurveKind::BAR)
    {
        script << "set xrange [" << values.front() - 0.8 << ":" << values.back() + 0.8 << "]\n";
        return "1";
    }
    script << "set xtics nomirror offset 0,0.2 autofreq\n";
    if (kind != CurveKind::MARKED || values.size() < 2)
    {
        script << (values.size() > 1 ? "set xrange [*:*]\n"
                                     : Concatenate("set xrange [",
                                                   values.empty() ? 0 : values[0] - 1,
                                                   ":",
                                                   values.empty() ? 1 : values[0] + 1,
                                                   "]\n"));
        return "1";
    }
    using Scale = double (*)(double);
    const Scale linearScale = [](double x) { return x; };
    const Scale log1pScale = [](double x) { return std::log1p(x); };
    const Scale logScale = values[0] > 0 ? [](double x) { return std::log(x); } : log1pScale;
    const bool hasWideRange =
        values[0] >= 0 && values.size() > 2 && values.back() >= 8 * values[values[0] > 0 ? 0 : 1];
    const bool useLogScale = hasWideRange && (!chart.hasTicksAtPoints ||
                                              ComputeMinRelativeGap(values, logScale) >
                                                  1.5 * ComputeMinRelativeGap(values, linearScale));
    const Scale scale = useLogScale ? logScale : linearScale;
    const double range = scale(values.back()) - scale(values.front());
    script << "set xrange [" << scale(values.front()) - 0.04 * range << ":"
           << scale(values.back()) + 0.04 * range << "]\n";
    std::vector<double> ticks;
    if (chart.hasTicksAtPoints && values.size() <= 12 &&
        ComputeMinRelativeGap(values, scale) > 0.08)
    {
        ticks = values;
    }
    else if (useLogScale)
    {
        for (auto exponent = std::lround(std::floor(std::log10(values[0] > 0 ? values[0] : 1)));
             std::pow(10, exponent) <= values.back();
             ++exponent)
        {
            const double decade = std::pow(10, exponent);
            ticks.insert(ticks.end(), {decade, 2 * decade, 5 * decade});
            ticks.resize(ticks.size() - (range > 7 ? 2 : 0));
        }
    }
    for (size_t i = 0; i < ticks.size(); ++i)
    {
        script << (i == 0 ? "set xtics (" : ", ") << "'" << ticks[i] << "' " << scale(ticks[i])
               << (i + 1 == ticks.size() ? ")\n" : "");
    }
    return !useLogScale ? "1" : values[0] > 0 ? "(log($1))" : "(log(1+$1))";
}

/// Configure the y axis. @return Its lower limit if it is logarithmic, or else 0.
double
WriteYAxis(std::ostream& script, const Chart& chart)
{
    double minValue = INFINITY;
    double maxValue = 0;
    bool hasNegativeValues = false;
    for (const ChartCurve& curve : chart.curves)
    {
        for (const ChartPoint& point : curve.points)
        {
            const auto [low, high] = point.interval.value_or(ConfidenceInterval{point.y, point.y});
            // A lower bound extends a log axis by at most two decades below its point.
            const double lowerBound =
                point.y > 0 ? std::max(low > 0 ? low : point.y, point.y / 100) : high;
            minValue = lowerBound > 0 ? std::min(minValue, lowerBound) : minValue;
            maxValue = high > 0 ? std::max(maxValue, high) : maxValue;
            hasNegativeValues |= point.y < 0 || (chart.isSigned && low < 0);
        }
    }
    script << "set ylabel " << QuoteString(chart.yLabel) << " noenhanced\n";
    if (!chart.isLogarithmic || maxValue == 0 || hasNegativeValues)
    {
        const bool isUnitRange = maxValue == 0 || (maxValue <= 1 && maxValue > 0.8);
        script << "unset logscale y\nset format y '%g'\nset ytics autofreq\nset yrange "
               << (hasNegativeValues ? "[*:*]"
                   : isUnitRange     ? "[0:1]"
                                     : "[0:*]")
               << "\n";
        return 0;
    }
    const double minExponent = std::ceil(std::log10(minValue)) - 1;
    const double maxExponent = std::ceil(std::log10(maxValue));
    script << "set logscale y\nset format y '10^{%T}'\nset ytics "
           << (maxExponent - minExponent > 8 ? "autofreq" : "10") << "\nset yrange [1e"
           << minExponent << ":1e" << maxExponent << "]\n";
    return std::pow(10, minExponent);
}

/**
 * Write the data blocks and the plot command of `chart`. `legend` has the first curve of each
 * title.
 */
void
WriteChart(std::ostream& script,
           const Chart& chart,
           const std::vector<const ChartCurve*>& legend,
           size_t& dataBlockCount)
{
    script << "set title " << QuoteString(chart.title) << " noenhanced offset 0,-0.7\n";
    const std::string xExpression = WriteXAxis(script, chart);
    const double logAxisMin = WriteYAxis(script, chart);
    std::string plotCommand = "plot NaN notitle";
    for (const auto& [title, kind, points] : chart.curves)
    {
        const std::string blockName = Concatenate("$data", ++dataBlockCount);
        script << "# x, y and the bounds of its 95% interval for " << QuoteString(title) << "\n"
               << blockName << " << EOD\n";
        bool hasVisiblePoints = false;
        bool hasErrorBars = false;
        bool hasRings = false;
        for (double previousY = 0;
             const auto& [pointX, pointY, interval, isMissingInterval] : points)
        {
            script << (kind == CurveKind::STEPS ? Concatenate(pointX, " ", previousY, " NaN NaN\n")
                                                : "")
                   << pointX << " " << (std::isnan(pointY) ? "NaN" : Concatenate(pointY)) << " "
                   << (interval ? Concatenate(interval->lowerBound, " ", interval->upperBound)
                                : "NaN NaN")
                   << "\n";
            previousY = pointY;
            const bool isVisible = logAxisMin > 0 ? pointY > 0 : !std::isnan(pointY);
            hasVisiblePoints |= isVisible;
            hasErrorBars |= interval && interval->upperBound > interval->lowerBound;
            hasRings |= isVisible && isMissingInterval;
        }
        script << "EOD\n";
        const size_t index =
            title.empty() && legend.size() == 1
                ? 0
                : std::ranges::find(legend, title, &ChartCurve::title) - legend.begin();
        const std::string source = Concatenate(", \\\n  ",
                                               blockName,
                                               " using ",
                                               xExpression,
                                               logAxisMin > 0 ? ":($2>0?$2:NaN)" : ":2");
        plotCommand +=
            hasVisiblePoints ? source + " with " + FormatCurveStyle(kind, index) + " notitle" : "";
        if (hasErrorBars)
        {
            // The style yerrorbars would hide each point's marker.
            const std::string low =
                logAxisMin > 0 ? std::format("($3<{0}?{0}:$3)", logAxisMin) : "($3)";
            plotCommand +=
                std::format(", \\\n  {0} using {1}:{2}:(0):($4-{2}) with vectors heads size "
                            "graph 0.01,90 fixed lw 0.8 lc rgb '{3}' notitle",
                            blockName,
                            xExpression,
                            low,
                            kind == CurveKind::BAR ? "black" : COLOURS.at(index % COLOURS.size()));
        }
        if (hasRings)
        {
            plotCommand += std::format(", \\\n  {} using {}:(valid(3){}?NaN:$2) with {} notitle",
                                       blockName,
                                       xExpression,
                                       logAxisMin > 0 ? "||$2<=0" : "",
                                       FormatCurveStyle(CurveKind::RING, index));
        }
    }
    script << plotCommand << "\n";
}

/// @return Whether a point of `chart` is an estimate without an interval.
bool
HasMissingInterval(const Chart& chart)
{
    return std::ranges::any_of(chart.curves, [](const ChartCurve& curve) {
        return std::ranges::any_of(curve.points, &ChartPoint::isMissingInterval);
    });
}

std::string
FormatTerminal(FigureFormat format, double width, double height)
{
    const auto formatSize = [&](double dotsPerInch) {
        return Concatenate(" size ",
                           std::lround(dotsPerInch * width),
                           ",",
                           std::lround(dotsPerInch * height));
    };
    return format == FigureFormat::PDF
               ? Concatenate("pdfcairo font 'Helvetica,9' fontscale 0.72 linewidth 1.4 size ",
                             width,
                             "in,",
                             height,
                             "in")
           : format == FigureFormat::PNG
               ? "pngcairo font 'Helvetica,9' fontscale 2 linewidth 2 pointscale 2.6" +
                     formatSize(200)
               : "svg background 'white' font 'Helvetica,16' linewidth 1.5 dashlength 1.5" +
                     formatSize(144) + "\nset pointsize 1.6";
}

} // namespace

std::string
WriteFigureScript(const std::vector<Chart>& charts, FigureFormat format)
{
    std::vector<const ChartCurve*> legend;
    size_t maxTitleLength = 0;
    for (const Chart& chart : charts)
    {
        for (const ChartCurve& curve : chart.curves)
        {
            if (!std::ranges::contains(legend, curve.title, &ChartCurve::title))
            {
                legend.push_back(&curve);
                maxTitleLength = std::max(maxTitleLength, curve.title.size());
            }
        }
    }
    std::ranges::stable_sort(legend, {}, [](const ChartCurve* curve) {
        return curve->kind == CurveKind::BAND;
    });
    const ChartCurve ringEntry{"No 95% interval", CurveKind::RING};
    if (std::ranges::any_of(charts, HasMissingInterval))
    {
        std::erase_if(legend, [&](const ChartCurve*) { return maxTitleLength == 0; });
        legend.push_back(&ringEntry);
        maxTitleLength = std::max(maxTitleLength, ringEntry.title.size());
    }
    const size_t columnCount = charts.size() == 4 ? 2 : std::min<size_t>(charts.size(), 3);
    const size_t rowCount = (charts.size() + columnCount - 1) / columnCount;
    const double entryWidth = 0.6 + CHARACTER_WIDTH * static_cast<double>(maxTitleLength);
    const double width = std::max(PANEL_WIDTH * static_cast<double>(columnCount), entryWidth);
    const auto entriesPerLine = static_cast<size_t>(width / entryWidth);
    const size_t legendLineCount =
        maxTitleLength == 0 ? 0 : (legend.size() + entriesPerLine - 1) / entriesPerLine;
    const double height = PANEL_HEIGHT * static_cast<double>(rowCount) +
                          LEGEND_LINE_HEIGHT * static_cast<double>(legendLineCount) + 0.1;

    std::ostringstream script;
    script
        << "# gnuplot writes this figure to its standard output.\nset encoding utf8\nset terminal "
        << FormatTerminal(format, width, height)
        << "\nset grid lt 1 lc rgb 'gray85' lw 0.5\nset border lw 0.8\nset tics scale 0.6\nset "
           "boxwidth 0.7\nunset key\nset multiplot\n";
    size_t dataBlockCount = 0;
    for (size_t index = 0; index < charts.size(); ++index)
    {
        const size_t row = index / columnCount;
        const double left = PANEL_WIDTH * static_cast<double>(index % columnCount);
        const double top = height - PANEL_HEIGHT * static_cast<double>(row);
        script << "\nset lmargin at screen " << (left + 0.65) / width << "\nset rmargin at screen "
               << (left + PANEL_WIDTH - 0.2) / width << "\nset tmargin at screen "
               << (top - (charts[index].title.empty() ? 0.1 : 0.25)) / height
               << "\nset bmargin at screen " << (top - PANEL_HEIGHT + 0.45) / height << "\n";
        WriteChart(script, charts[index], legend, dataBlockCount);
    }

    script << "\n# The key\nunset title\nunset xlabel\nunset ylabel\nunset tics\nunset "
              "border\nunset grid\nunset logscale\n";
    for (size_t index = 0; legendLineCount > 0 && index < legend.size(); ++index)
    {
        const size_t legendColumnCount = (legend.size() + legendLineCount - 1) / legendLineCount;
        const size_t column = index / legendLineCount;
        const double left = width / 2 + entryWidth * (static_cast<double>(column) -
                                                      static_cast<double>(legendColumnCount) / 2);
        script << "set key at screen " << (left + 0.05) / width << ","
               << (0.05 + LEGEND_LINE_HEIGHT *
                              static_cast<double>(legendLineCount - index % legendLineCount)) /
                      height
               << " left top Left reverse samplen 3 noenhanced\nplot [0:1] [0:1] NaN notitle, "
                  "keyentry with "
               << FormatCurveStyle(legend[index]->kind, index) << " title "
               << QuoteString(legend[index]->title) << " noenhanced\n";
    }
    script << "unset multiplot\n";
    return script.str();
}

} // namespace ns3::fddmimo
