// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PLOT_REQUEST_H
#define FDD_PLOT_REQUEST_H

#include "fdd-plot.h"

#include "ns3/fdd-flags.h"

#include <map>

namespace ns3::fddmimo
{

constexpr const char* USER_CDF_PANEL = "cdf-users"; ///< Name of the per-user goodput CDF panel
constexpr const char* FILE_CDF_PANEL = "cdf-files"; ///< Name of the per-file throughput CDF panel

/// The plot options: --plot, --plot-script, --panels and --x-axis.
class PlotRequest
{
  public:
    /// Add the plot flags to `flags`.
    static void AddFlags(Flags& flags);

    /**
     * Parse and validate the plot flags. `hasDistributions` is true if the program supplies CDF
     * samples.
     */
    PlotRequest(const Point& point, bool hasDistributions);

    /// Throw InvalidSetting if --panels or --x-axis names no numeric column of `row`.
    void CheckColumns(const ResultRow& row) const;

    /// @return Whether --panels includes `panel`.
    bool HasPanel(const std::string& panel) const;

    /// Store the samples of one point for the CDF `panel`, if that panel is selected.
    void AddDistribution(const std::string& panel, Distribution distribution);

    /// Write the plot and its script, with `defaultPanels` unless --panels is set.
    void WritePlotFiles(const std::vector<ResultRow>& rows,
                        const std::vector<Panel>& defaultPanels) const;

  private:
    /**
     * @return The panel called `name`. A new panel inherits the split and x-axis columns of the
     *     first of `defaultPanels`.
     */
    Panel MakePanel(const std::string& name,
                    const ResultRow& row,
                    const std::vector<Panel>& defaultPanels) const;

    std::string m_plotPath;                ///< Value of --plot, or empty
    std::string m_scriptPath;              ///< Value of --plot-script, or empty
    std::string m_xAxisColumn;             ///< Value of --x-axis, or empty
    std::vector<std::string> m_panelNames; ///< Items of --panels; empty for the default panels
    /// CDF samples, keyed by panel name
    std::map<std::string, std::vector<Distribution>> m_distributions;
};

} // namespace ns3::fddmimo

#endif // FDD_PLOT_REQUEST_H
