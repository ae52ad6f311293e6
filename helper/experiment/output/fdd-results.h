// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RESULTS_H
#define FDD_RESULTS_H

#include "fdd-output-file.h"
#include "fdd-plot-request.h"

#include "ns3/fdd-flags.h"

#include <atomic>
#include <fstream>
#include <list>

namespace ns3::fddmimo
{

/**
 * The output of a program: the result table, the --csv file and the --plot figure.
 *
 * Only Finish() replaces existing files. If an exception or a signal terminates the program
 * earlier, the completed rows remain in the CSV file or its temporary file; without --csv, they are
 * printed.
 */
class Results
{
  public:
    /// Add --csv and the plot flags to `flags`.
    static void AddFlags(Flags& flags);

    /**
     * Validate the output flags before any long computation, without modifying files. If
     * `hasDistributions` is true, the program supplies samples for CDF plots.
     */
    explicit Results(const Point& point, bool hasDistributions = false);

    ~Results();

    /**
     * Add `row`, which must have the same columns as the others. It is written to the CSV file
     * immediately.
     */
    void Add(const ResultRow& row);

    /// @return The plot request, to which the caller adds the CDF samples.
    PlotRequest& GetPlot();

    /// Add a line to print below the table. Duplicates are ignored.
    void AddNote(const std::string& note);

    /// Print the result columns `tableColumns`, or all if that is empty, and draw `panels`.
    void Finish(const std::vector<Panel>& panels,
                const std::vector<std::string>& tableColumns = {});

  private:
    /// Print the completed rows, or the path of the file that contains them. Async-signal-safe.
    void ReportPartialResults() const;

    /// Report the partial results of the most recent instance, and terminate the program.
    static void HandleSignal(int signal);

    std::string m_csvPath;                  ///< Value of --csv: a path, "-" or empty
    PlotRequest m_plot;                     ///< Plot options and CDF samples
    std::optional<OutputFile> m_output;     ///< CSV output path; set if --csv names a file
    std::ofstream m_file;                   ///< CSV stream, opened at the first row
    std::vector<ResultRow> m_rows;          ///< Rows added so far
    std::vector<std::string> m_notes;       ///< Lines to print below the table
    std::list<std::string> m_partialOutput; ///< Strings that ReportPartialResults() prints
    /// Number of fully constructed entries of m_partialOutput
    std::atomic<size_t> m_partialOutputCount{0};
};

/**
 * Write `rows` as an aligned table. Settings that are equal in all rows are printed once, above it.
 * If `resultColumns` is not empty, only its non-empty columns are printed. A missing interval is
 * "?".
 */
void PrintTable(std::ostream& stream,
                const std::vector<ResultRow>& rows,
                const std::vector<std::string>& resultColumns = {});

/// @return `row` as a CSV line, preceded by the header line if `isFirstRow` is true.
std::string FormatCsv(const ResultRow& row, bool isFirstRow);

/// @return A CSV field that a spreadsheet reads back as the same text, and never as a formula.
std::string EscapeCsv(const ResultRow::Field& field);

} // namespace ns3::fddmimo

#endif // FDD_RESULTS_H
