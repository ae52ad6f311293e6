// SPDX-License-Identifier: GPL-2.0-only

// The text output of StatsCollector.

#include "fdd-stats-helper.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <iomanip>

namespace ns3::fddmimo
{

std::vector<std::string>
StatsCollector::DescribeOutages(bool includeIdleUsers) const
{
    std::vector<std::string> messages;
    for (uint32_t userIndex = 0; userIndex < m_diagnostics.size(); ++userIndex)
    {
        const OutageDiagnostics& diagnostics = m_diagnostics[userIndex];
        const UserCounters& counters = m_record.total.users[userIndex];
        const bool hasTraffic =
            diagnostics.hasDownlinkData
                ? counters.HasTraffic(Direction::DOWNLINK, m_record.total.slotCount)
                : diagnostics.hasMeasuredDownlinkPacket || diagnostics.hasQueuedData ||
                      !diagnostics.dropCounts.empty();
        if (counters.rxBytes == 0 && (diagnostics.hasDownlinkData || !diagnostics.hasUplinkData) &&
            (includeIdleUsers || hasTraffic))
        {
            messages.push_back(Concatenate("user ",
                                           userIndex,
                                           " received nothing: ",
                                           diagnostics.DescribeCause()));
        }
    }
    return messages;
}

void
StatsCollector::Print(std::ostream& stream) const
{
    const Metrics metrics = GetMetrics();
    const auto printLine = [&](const char* name, std::optional<double> value, const char* unit) {
        if (value)
        {
            stream << Concatenate(std::left,
                                  std::setw(10),
                                  name,
                                  std::right,
                                  std::setw(10),
                                  std::setprecision(4),
                                  *value,
                                  unit,
                                  "\n");
        }
    };
    const bool hasUplink = std::ranges::any_of(m_diagnostics, &OutageDiagnostics::hasUplinkData);
    const bool hasDownlink =
        std::ranges::any_of(m_diagnostics, &OutageDiagnostics::hasDownlinkData);
    if (hasDownlink || !hasUplink || metrics.goodputMbps.mean > 0)
    {
        printLine("sum rate", metrics.sumRate.mean, " bit/s/Hz");
        printLine("SER", metrics.ser ? std::optional(metrics.ser->mean) : std::nullopt, "");
        printLine("goodput", metrics.goodputMbps.mean, " Mbit/s");
    }
    printLine("latency", metrics.latencyMs, " ms");
    printLine("  at 99%", metrics.latencyP99Ms, " ms");
    printLine("dropped",
              metrics.drops > 0 ? std::optional(metrics.drops) : std::nullopt,
              " packets");
    if (m_isNetwork)
    {
        printLine("handovers", metrics.handovers, "");
        printLine("  back", metrics.pingPongs, "");
        printLine("failures", metrics.linkFailures, "");
    }
    printLine("files",
              metrics.uptMbps ? std::optional(metrics.uptMbps->mean) : std::nullopt,
              " Mbit/s");
    printLine("  at 5%", metrics.uptP5Mbps, " Mbit/s");
    if (hasUplink)
    {
        printLine("uplink", metrics.uplinkMbps.mean, " Mbit/s");
        printLine("  latency", metrics.uplinkLatencyMs, " ms");
        printLine("  BLER", metrics.uplinkFirstFailures, "");
        printLine("  dropped",
                  metrics.uplinkDrops > 0 ? std::optional(metrics.uplinkDrops) : std::nullopt,
                  " packets");
    }
    // A run without any traffic probably indicates a script error, except with FTP, where no file
    // may have arrived.
    for (const std::string& message : DescribeOutages(!m_fileTracker && !hasDownlink && !hasUplink))
    {
        stream << message << "\n";
    }
    Require(!stream.flush().fail(), "the statistics could not be written");
}

} // namespace ns3::fddmimo
