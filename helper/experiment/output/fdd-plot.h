// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PLOT_H
#define FDD_PLOT_H

#include "fdd-result-row.h"

namespace ns3::fddmimo
{

/// The samples of one point of a sweep.
struct Distribution
{
    ResultRow settings;          ///< Settings of the point
    std::vector<double> samples; ///< Samples, in ascending order
};

/// One panel of a plot.
struct Panel
{
    /// Column on the y axis; error bars span COLUMN_low to COLUMN_high, if present
    std::string column;
    std::string label; ///< Label of the y axis
    /// Column of error bar half-widths if there are no bound columns; may be empty
    std::string halfWidthColumn{};
    bool isLogarithmic{false}; ///< Whether the y axis is logarithmic
    std::string splitColumn{}; ///< Setting column with one panel per value, or empty
    std::string xAxisColumn{}; ///< Column on the x axis, or empty for automatic selection
    /// Setting columns that vary along a curve instead of separating curves
    std::vector<std::string> curveParameters{};
    /**
     * If not empty, the columns of the reference mean, minimum and maximum. Each curve is then a
     * distribution over the setting percentile, drawn with the reference in a separate panel.
     */
    std::vector<std::string> band{};
    /**
     * If not empty, the panel shows the CDFs of these samples instead of the rows, with `label` on
     * the x axis.
     */
    std::vector<Distribution> distributions{};
};

/**
 * @return The numeric setting column with the most distinct values, or an empty string if none
 *     varies.
 */
std::string SelectXAxisColumn(const std::vector<ResultRow>& rows);

/**
 * Throw InvalidSetting if `filePath` does not end in .pdf, .png or .svg, or if gnuplot is not
 * installed.
 */
void CheckPlotFile(const std::string& filePath);

/**
 * Generate the gnuplot script of a plot, with inline data.
 *
 * The x axis is the numeric setting with the most distinct values; each combination of the other
 * varying settings is one curve. If no numeric setting varies, each row is a bar.
 *
 * @param filePath Output path, whose extension selects the format; PDF if it is empty.
 * @param rows Result rows; at least one.
 * @param panels Panels to draw; at least one.
 * @return A script that writes the plot to standard output.
 */
std::string MakePlotScript(const std::string& filePath,
                           const std::vector<ResultRow>& rows,
                           const std::vector<Panel>& panels);

/// Run gnuplot on the script of MakePlotScript(), and write the figure to `filePath`.
void DrawPlot(const std::string& filePath,
              const std::vector<ResultRow>& rows,
              const std::vector<Panel>& panels);

} // namespace ns3::fddmimo

#endif // FDD_PLOT_H
