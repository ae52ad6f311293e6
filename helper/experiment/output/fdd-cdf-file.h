// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CDF_FILE_H
#define FDD_CDF_FILE_H

#include "ns3/fdd-flags.h"
#include "ns3/fdd-metrics.h"

#include <fstream>

namespace ns3::fddmimo
{

/**
 * Writer of the --cdf file. Each sample is one row with the settings of its point, the metric name,
 * the value and the empirical CDF. Without the flag, nothing is written.
 *
 * Rows go to a temporary file in the same directory if the file already exists; only CommitFile()
 * replaces it.
 */
class CdfFile
{
  public:
    /// Select the output path from --cdf of `point`. Nothing is written yet.
    explicit CdfFile(const Point& point);

    /// Write the per-user goodputs of each direction and the per-file throughputs of one point.
    void AddPoint(const ResultRow& settings, const Metrics& metrics);

    /// Rename the completed file to its final path.
    void CommitFile();

  private:
    /// Write the `samples` of `metric`, which must be in ascending order.
    void WriteSamples(const ResultRow& settings,
                      const std::string& metric,
                      const std::vector<double>& samples);

    std::optional<OutputFile> m_output; ///< Output path; empty without --cdf
    std::ofstream m_file;               ///< Output stream, opened at the first row
};

} // namespace ns3::fddmimo

#endif // FDD_CDF_FILE_H
