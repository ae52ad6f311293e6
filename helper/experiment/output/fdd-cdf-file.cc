// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cdf-file.h"

#include "fdd-results.h"

#include "ns3/fdd-require.h"

#include <cstring>

namespace ns3::fddmimo
{

CdfFile::CdfFile(const Point& point)
{
    if (point.IsGiven("cdf"))
    {
        Require(
            point.GetText("cdf") != "-",
            "--cdf is '-', but must be a file name, because standard output receives the results");
        m_output.emplace(point.GetText("cdf"));
    }
}

void
CdfFile::WriteSamples(const ResultRow& settings,
                      const std::string& metric,
                      const std::vector<double>& samples)
{
    for (size_t index = 0; index < samples.size(); ++index)
    {
        const bool isFirstRow = !m_file.is_open();
        if (isFirstRow)
        {
            m_file.open(m_output->GetPath());
        }
        const double cumulativeProbability =
            static_cast<double>(index + 1) / static_cast<double>(samples.size());
        m_file << FormatCsv(ResultRow(settings)
                                .ResultWord("metric", metric)
                                .Result("value", samples[index])
                                .Result("cdf", cumulativeProbability),
                            isFirstRow);
    }
}

void
CdfFile::AddPoint(const ResultRow& settings, const Metrics& metrics)
{
    if (m_output)
    {
        WriteSamples(settings, "goodput_mbps", metrics.userMbps);
        WriteSamples(settings, "uplink_mbps", metrics.uplinkUserMbps);
        WriteSamples(settings, "upt_mbps", metrics.fileMbps);
        if (m_file.is_open() && m_file.flush().fail())
        {
            const std::string errorText = std::strerror(errno);
            m_output->DiscardFile();
            ThrowInvalidSetting("--cdf cannot write '", m_output->GetPath(), "': ", errorText);
        }
        Require(m_file.good(), "--cdf cannot open '", m_output->GetPath(), "'");
    }
}

void
CdfFile::CommitFile()
{
    if (m_output)
    {
        if (!m_file.is_open())
        {
            m_file.open(m_output->GetPath()); // Without traffic there are no samples.
        }
        m_output->CommitFile();
    }
}

} // namespace ns3::fddmimo
