// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHART_H
#define FDD_CHART_H

#include "ns3/fdd-statistics.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/// One point of a curve. A y that is NaN leaves a gap.
struct ChartPoint
{
    double x;                                     ///< Coordinate on the x axis
    double y;                                     ///< Coordinate on the y axis
    std::optional<ConfidenceInterval> interval{}; ///< Bounds of the error bar
    /// Whether the point is an estimate without a confidence interval
    bool isMissingInterval{false};
};

/// Drawing style of a curve.
enum class CurveKind : uint8_t
{
    MARKED, ///< Markers joined by lines
    STEPS,  ///< Step plot of a distribution function
    LINE,   ///< Line without markers
    BAND,   ///< Closed polygon with a grey fill
    BAR,    ///< One bar per point
    RING,   ///< A grey ring around each point, which marks a missing interval
};

/// One curve. Curves of a figure with equal titles share a style and a legend entry.
struct ChartCurve
{
    std::string title;                ///< Legend text
    CurveKind kind;                   ///< Drawing style
    std::vector<ChartPoint> points{}; ///< Points, in drawing order
};

/// One panel with an x and a y axis. Its strings are drawn verbatim.
struct Chart
{
    std::string title;         ///< Title above the panel
    std::string xLabel;        ///< Label of the x axis
    std::string yLabel;        ///< Label of the y axis
    bool isLogarithmic{false}; ///< Whether the y axis is logarithmic, base 10
    /// Whether the x values are swept settings, at which ticks are placed
    bool hasTicksAtPoints{false};
    std::vector<ChartCurve> curves{}; ///< Curves, in drawing order; the last is on top
    bool isSigned{false};             ///< Whether the y axis extends to error bars below 0
};

/// File formats of a figure.
enum class FigureFormat : uint8_t
{
    PDF, ///< PDF at 3.4 inches per panel, the width of a journal column
    PNG, ///< PNG of the same size, at 200 dots per inch
    SVG, ///< SVG of the same size, at 144 units per inch
};

/**
 * @return A gnuplot script, with inline data, that writes `charts` and one legend to standard
 *     output.
 */
std::string WriteFigureScript(const std::vector<Chart>& charts, FigureFormat format);

} // namespace ns3::fddmimo

#endif // FDD_CHART_H
