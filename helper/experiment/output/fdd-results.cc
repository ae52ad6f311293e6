// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-results.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <unistd.h>

namespace ns3::fddmimo
{

namespace
{

std::atomic<const Results*> g_activeResults{nullptr};

template <typename FieldFormatter>
std::string
JoinFields(const ResultRow& row, const FieldFormatter& formatField)
{
    std::string line;
    for (const auto& field : row.GetFields())
    {
        line += formatField(field) + (&field == &row.GetFields().back() ? '\n' : ',');
    }
    return line;
}

} // namespace

void
Results::AddFlags(Flags& flags)
{
    flags.AddFile(
        "csv",
        "Output CSV file for the result rows; - prints CSV to standard output instead of the table",
        FileUse::WRITE);
    PlotRequest::AddFlags(flags);
}

Results::Results(const Point& point, bool hasDistributions)
    : m_csvPath(point.GetText("csv")),
      m_plot(point, hasDistributions)
{
    if (!m_csvPath.empty() && m_csvPath != "-")
    {
        m_output.emplace(m_csvPath);
    }
    g_activeResults = this;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    {
        // A signal that is already ignored, as under nohup, remains ignored.
        if (std::signal(signal, &Results::HandleSignal) == SIG_IGN)
        {
            std::signal(signal, SIG_IGN);
        }
    }
}

Results::~Results()
{
    g_activeResults = nullptr;
    ReportPartialResults();
}

void
Results::HandleSignal(int signal)
{
    if (const Results* results = g_activeResults)
    {
        results->ReportPartialResults();
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void
Results::ReportPartialResults() const
{
    auto line = m_partialOutput.begin();
    for (size_t remainingCount = m_partialOutputCount; remainingCount > 0; --remainingCount, ++line)
    {
        if (write(m_output ? STDERR_FILENO : STDOUT_FILENO, line->data(), line->size()) < 0)
        {
            return;
        }
    }
}

void
Results::Add(const ResultRow& row)
{
    m_rows.push_back(row);
    const bool isFirstRow = m_rows.size() == 1;
    const std::string csvLines = FormatCsv(row, isFirstRow);
    if (m_csvPath.empty())
    {
        m_partialOutput.push_back(csvLines);
        ++m_partialOutputCount;
    }
    if (isFirstRow && m_output)
    {
        m_file.open(m_output->GetPath());
        m_partialOutput.push_back("the completed rows are in '" + m_output->GetPath() + "'\n");
        ++m_partialOutputCount;
    }
    if (!m_csvPath.empty() && !((m_output ? m_file : std::cout) << csvLines).flush())
    {
        const std::string errorText = std::strerror(errno);
        m_partialOutputCount = 0;
        PrintTable(std::cerr, m_rows);
        if (m_output)
        {
            m_output->DiscardFile();
        }
        ThrowInvalidSetting("--csv cannot write '", m_csvPath, "': ", errorText);
    }
    if (isFirstRow)
    {
        m_plot.CheckColumns(row);
    }
}

PlotRequest&
Results::GetPlot()
{
    return m_plot;
}

void
Results::AddNote(const std::string& note)
{
    if (!std::ranges::contains(m_notes, note))
    {
        m_notes.push_back(note);
    }
}

void
Results::Finish(const std::vector<Panel>& panels, const std::vector<std::string>& tableColumns)
{
    if (m_output)
    {
        m_output->CommitFile();
    }
    m_partialOutputCount = 0;
    if (m_csvPath != "-")
    {
        PrintTable(std::cout, m_rows, tableColumns);
        for (const std::string& note : m_notes)
        {
            std::cout << (&note == m_notes.data() ? "\n" : "") << note << "\n";
        }
    }
    m_plot.WritePlotFiles(m_rows, panels);
}

void
PrintTable(std::ostream& stream,
           const std::vector<ResultRow>& rows,
           const std::vector<std::string>& resultColumns)
{
    const std::vector<std::string> varyingColumns = FindVaryingSettings(rows);
    std::string commonSettings;
    std::vector<std::string> lines(rows.size() + 2);
    for (const auto& field : rows[0].GetFields())
    {
        if (field.isSetting && !std::ranges::contains(varyingColumns, field.column))
        {
            commonSettings += field.text.empty() ? ""
                                                 : Concatenate(commonSettings.empty() ? "" : "  ",
                                                               field.column,
                                                               "=",
                                                               field.text);
            continue;
        }
        const auto hasContent = [&](const ResultRow& row) {
            const ResultRow::Field* cell = row.FindField(field.column);
            return !cell->text.empty() || cell->isMissingInterval;
        };
        if (!field.isSetting && !resultColumns.empty() &&
            (!std::ranges::contains(resultColumns, field.column) ||
             std::ranges::none_of(rows, hasContent)))
        {
            continue;
        }
        std::vector<std::string> cells{field.column, field.unit};
        for (const ResultRow& row : rows)
        {
            const ResultRow::Field* cell = row.FindField(field.column);
            cells.push_back(cell->isMissingInterval ? "?" : cell->text.empty() ? "-" : cell->text);
        }
        const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
        for (size_t lineIndex = 0; lineIndex < lines.size(); ++lineIndex)
        {
            lines[lineIndex] += Concatenate(lines[lineIndex].empty() ? "" : "  ",
                                            std::setw(static_cast<int>(width)),
                                            cells[lineIndex]);
        }
    }
    stream << commonSettings << (commonSettings.empty() ? "" : "\n\n");
    for (std::string& line : lines)
    {
        line.erase(line.find_last_not_of(' ') + 1);
        stream << line << (line.empty() ? "" : "\n");
    }
    stream.flush();
}

std::string
FormatCsv(const ResultRow& row, bool isFirstRow)
{
    return (isFirstRow ? JoinFields(row, [](const auto& field) { return field.column; }) : "") +
           JoinFields(row, EscapeCsv);
}

std::string
EscapeCsv(const ResultRow::Field& field)
{
    const bool isFormula = !field.isNumeric && field.text.find_first_of("=+-@\t\r") == 0;
    std::string text = Concatenate(isFormula ? "'" : "", field.text);
    return text.find_first_of(",\"\r\n") == std::string::npos
               ? text
               : Concatenate('"', boost::replace_all_copy(text, "\"", "\"\""), '"');
}

} // namespace ns3::fddmimo
