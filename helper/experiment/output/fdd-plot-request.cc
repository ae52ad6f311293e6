// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-plot-request.h"

#include "fdd-plot-labels.h"

#include "ns3/fdd-files.h"
#include "ns3/fdd-require.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/**
 * Throw InvalidSetting unless `name` is a numeric result column of `row` or, if `allowSettings` is
 * true, a numeric setting column.
 */
void
RequireNumericColumn(const char* flag,
                     const std::string& name,
                     const ResultRow& row,
                     bool allowSettings)
{
    std::string validColumns;
    for (const ResultRow::Field& field : row.GetFields())
    {
        const bool isNumericColumn =
            field.isNumeric || (field.text.empty() && field.column != "dims");
        if (isNumericColumn && field.unit != HALF_WIDTH_UNIT && field.unit != BOUND_UNIT &&
            (allowSettings || !field.isSetting))
        {
            if (field.column == name)
            {
                return;
            }
            validColumns += (validColumns.empty() ? "" : ", ") + field.column;
        }
    }
    ThrowInvalidSetting(flag,
                        " has '",
                        name,
                        "', but the columns that it accepts are ",
                        validColumns);
}

} // namespace

void
PlotRequest::AddFlags(Flags& flags)
{
    flags.AddFile("plot",
                  "Output file for a plot of the results: .pdf, .png or .svg; requires gnuplot",
                  FileUse::WRITE);
    flags.AddFile("plot-script",
                  "Output file for the plot's gnuplot script, including its data",
                  FileUse::WRITE);
    flags.Add("panels",
              "List of result columns to plot, one per panel; packet-level sweeps also accept "
              "cdf-users and cdf-files");
    flags.Add("x-axis", "Column on the x axis of the plot");
}

PlotRequest::PlotRequest(const Point& point, bool hasDistributions)
    : m_plotPath(point.GetText("plot")),
      m_scriptPath(point.GetText("plot-script")),
      m_xAxisColumn(point.GetText("x-axis")),
      m_panelNames(point.IsGiven("panels") ? point.GetItems("panels") : std::vector<std::string>())
{
    if (point.IsGiven("plot"))
    {
        CheckPlotFile(m_plotPath);
    }
    Require(m_scriptPath != "-",
            "--plot-script is '-', but must be a file name, because standard output receives the "
            "results");
    for (const char* flag : {"panels", "x-axis"})
    {
        Require(!point.IsGiven(flag) || !m_plotPath.empty() || !m_scriptPath.empty(),
                "--",
                flag,
                " is set without --plot or --plot-script");
    }
    const auto cdfPanelCount = std::ranges::count(m_panelNames, USER_CDF_PANEL) +
                               std::ranges::count(m_panelNames, FILE_CDF_PANEL);
    Require(hasDistributions || cdfPanelCount == 0,
            "--panels includes cdf-users or cdf-files, which only packet-level sweeps support");
    Require(!point.IsGiven("x-axis") || !m_xAxisColumn.empty(),
            "--x-axis is empty, but must be a column name");
    Require(!point.IsGiven("x-axis") || cdfPanelCount == 0 ||
                cdfPanelCount < std::ssize(m_panelNames),
            "--x-axis has no effect, because every panel of --panels is a CDF");
}

void
PlotRequest::CheckColumns(const ResultRow& row) const
{
    for (const std::string& name : m_panelNames)
    {
        if (name != USER_CDF_PANEL && name != FILE_CDF_PANEL)
        {
            RequireNumericColumn("--panels", name, row, false);
        }
    }
    if (!m_xAxisColumn.empty())
    {
        RequireNumericColumn("--x-axis", m_xAxisColumn, row, true);
    }
}

bool
PlotRequest::HasPanel(const std::string& panel) const
{
    return std::ranges::contains(m_panelNames, panel);
}

void
PlotRequest::AddDistribution(const std::string& panel, Distribution distribution)
{
    if (HasPanel(panel))
    {
        m_distributions[panel].push_back(std::move(distribution));
    }
}

Panel
PlotRequest::MakePanel(const std::string& name,
                       const ResultRow& row,
                       const std::vector<Panel>& defaultPanels) const
{
    if (const auto distributionsIt = m_distributions.find(name);
        distributionsIt != m_distributions.end())
    {
        return {.column = name,
                .label = name == USER_CDF_PANEL ? "goodput of a user (Mbit/s)"
                                                : "throughput of a file (Mbit/s)",
                .distributions = distributionsIt->second};
    }
    if (const auto defaultPanelIt = std::ranges::find(defaultPanels, name, &Panel::column);
        defaultPanelIt != defaultPanels.end())
    {
        return *defaultPanelIt;
    }
    const ResultRow::Field* field = row.FindField(name);
    const bool hasHalfWidth = field != &row.GetFields().back() && field[1].unit == HALF_WIDTH_UNIT;
    const Panel firstPanel = defaultPanels.empty() ? Panel() : defaultPanels[0];
    return {name,
            FormatAxisLabel(*field),
            hasHalfWidth ? field[1].column : "",
            name == "ser" || name == "ser_theory" || name == "ser_counted",
            firstPanel.splitColumn,
            firstPanel.xAxisColumn,
            firstPanel.curveParameters};
}

void
PlotRequest::WritePlotFiles(const std::vector<ResultRow>& rows,
                            const std::vector<Panel>& defaultPanels) const
{
    std::vector<Panel> panels = m_panelNames.empty() ? defaultPanels : std::vector<Panel>();
    for (const std::string& name : m_panelNames)
    {
        panels.push_back(MakePanel(name, rows.at(0), defaultPanels));
    }
    for (size_t index = 0; !m_xAxisColumn.empty() && index < panels.size(); ++index)
    {
        Panel& panel = panels[index];
        Require(panel.band.empty(),
                "--x-axis is not allowed, because this plot shows distributions");
        const std::string sweptColumn = SelectXAxisColumn(rows);
        if (rows[0].FindField(m_xAxisColumn)->isSetting)
        {
            panel.curveParameters.clear();
        }
        else if (panel.curveParameters.empty())
        {
            panel.curveParameters = {sweptColumn}; // Parametric curve of one result against another
        }
        panel.xAxisColumn = m_xAxisColumn;
        panel.splitColumn = panel.splitColumn == m_xAxisColumn ? "" : panel.splitColumn;
    }
    if (!m_scriptPath.empty())
    {
        WriteFile(m_scriptPath, {MakePlotScript(m_plotPath, rows, panels)});
    }
    if (!m_plotPath.empty())
    {
        DrawPlot(m_plotPath, rows, panels);
    }
}

} // namespace ns3::fddmimo
