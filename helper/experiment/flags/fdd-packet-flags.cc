// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-packet-flags.h"

#include "ns3/fdd-require.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

namespace
{

Traffic
ReadTraffic(const Point& point)
{
    const std::string trafficType = point.GetWord("traffic", {"udp", "tcp", "ftp", "ftp1"});
    const std::string direction = point.GetWord("direction", {"downlink", "uplink", "both"});
    if (trafficType.starts_with("ftp"))
    {
        Require(point.IsGiven("load"),
                "--traffic=",
                trafficType,
                " needs --load, which sets the file arrival rate");
        Require(direction == "downlink",
                "--direction is ",
                direction,
                ", but FTP traffic supports the downlink only; use udp or tcp for the uplink");
        Require(
            !point.IsGiven("backhaul"),
            "--backhaul is not allowed with FTP traffic, whose files arrive at the base station");
    }
    return {trafficType == "udp"   ? Transport::UDP
            : trafficType == "tcp" ? Transport::TCP
            : trafficType == "ftp" ? Transport::FTP
                                   : Transport::FTP1,
            point.IsGiven("load") ? std::optional(point.GetNumber("load")) : std::nullopt,
            static_cast<uint32_t>(point.GetCount("packet-size", 1, 65507)),
            direction == "downlink" ? TrafficDirection::DOWNLINK
            : direction == "uplink" ? TrafficDirection::UPLINK
                                    : TrafficDirection::BOTH};
}

std::optional<uint32_t>
ReadUserAntennas(const Point& point)
{
    if (!point.HasValue("user-antennas"))
    {
        return {};
    }
    // The attribute accepts more values than the flag.
    const double antennaCount = point.GetNumber("user-antennas");
    Require(!point.IsGiven("user-antennas") || antennaCount == 1 || antennaCount == 2 ||
                antennaCount == 4,
            "--user-antennas is ",
            antennaCount,
            ", but must be 1, 2 or 4");
    return static_cast<uint32_t>(antennaCount);
}

std::string
ReadPcapPrefix(const Point& point)
{
    const std::string& text = point.GetText("pcap");
    const bool isBoolean =
        text.empty() || text == "true" || text == "false" || text == "1" || text == "0";
    std::string prefix = isBoolean ? (point.GetSwitch("pcap") ? "fdd-mimo" : "") : text;
    if (!prefix.empty())
    {
        const std::string resolvedPrefix = ResolvePath(prefix + "-");
        for (const NamedFile& file : point.ListFiles())
        {
            const std::string path = ResolvePath(file.path);
            Require(!path.starts_with(resolvedPrefix) || !path.ends_with(".pcap"),
                    "--pcap is '",
                    prefix,
                    "', whose files may overwrite '",
                    file.path,
                    "' of ",
                    file.flagName);
        }
        CheckWritable("pcap", prefix + "-0-0.pcap");
    }
    return prefix;
}

} // namespace

void
PacketFlags::AddTo(Flags& flags, const Defaults& defaults)
{
    flags.AddSweep("preset", "Configuration preset: default or paper", "default");
    flags.AddSweep("statistics",
                   "Source of the channel statistics: measured (from sounding) or ideal; default: "
                   "ideal in the paper preset, otherwise measured");
    flags.AddSweep("speed", "User speed, in km/h", defaults.speed);
    flags.AddSweep("delay",
                   "CSI feedback delay, from the pilots until their report is usable",
                   "5ms");
    flags.Follow("delay", "ns3::fddmimo::ReportSettings::Delay");
    flags.AddSweep("period", "CSI report period", "5ms");
    flags.Follow("period", "ns3::fddmimo::ReportSettings::Period");
    flags.AddNumber("duration",
                    "Measurement duration of each run, excluding the warm-up",
                    defaults.duration,
                    "s");
    flags.AddNumber("warm-up",
                    "Warm-up time before the measurement; default: the convergence time of the "
                    "feedback, and at least 1s for TCP and FTP",
                    "",
                    "s");
    flags.AddNumber(
        "runs",
        "Number of independent runs to average; confidence intervals require multiple runs",
        "1");
    flags.Add(
        "traffic",
        "Traffic type: udp or tcp (one flow per user), ftp1 (FTP model 1: a new user per file) or "
        "ftp (FTP model 3: fixed users); FTP files have 512,000 bytes and random arrival times",
        defaults.traffic);
    flags.Add("direction", "Direction of UDP or TCP traffic: downlink, uplink or both", "downlink");
    flags.AddNumber("load",
                    "Total offered traffic per direction, in Mbit/s; required for FTP; default: "
                    "saturating traffic",
                    "",
                    "mbps");
    flags.AddNumber("packet-size",
                    "UDP payload size, in bytes; if set, also the TCP segment size",
                    "1400");
    flags.Follow("packet-size", "ns3::OnOffApplication::PacketSize");
    flags.Forbid("ns3::OnOffApplication::DataRate", "use --load instead");
    flags.AddNumber("user-antennas", "Number of antennas per user: 1, 2 or 4; default: 1");
    flags.Follow("user-antennas", "ns3::fddmimo::UserNetDevice::Antennas");
    flags.AddNumber(
        "max-rank",
        "Maximum number of layers per user, 1 to 4; default: the number of user antennas");
    flags.Follow("max-rank", "ns3::fddmimo::ReportSettings::MaxRank");
    flags.Add("modulation",
              "Modulation for the symbol error rate measurement: qpsk, 16qam, 64qam or 256qam",
              "qpsk");
    flags.Follow("modulation", "ns3::fddmimo::Medium::ProbeModulation");
    flags.Add("per-user", "Output one row per user");
    flags.Add("per-run", "Output one row per run");
    flags.Add("baseline",
              "Baseline for paired gains, as COLUMN:VALUE, such as feedback:etype2; each row is "
              "compared, run by run, with the row that differs only in that column");
    flags.Add("jobs",
              "Number of worker processes that execute the runs; default: one per CPU core");
    flags.AddNumber("interval",
                    "Time-series interval, such as 100ms; outputs one row per interval",
                    defaults.interval,
                    "s");
    flags.Add("pcap", "Write one pcap file per device; the optional value is the file name prefix");
    flags.AddFile("cdf",
                  "Output CSV file for the CDFs of per-user goodput and per-file throughput",
                  FileUse::WRITE);
}

PacketFlags::PacketFlags(const Point& point)
    : preset(point.GetWord("preset", {"default", "paper"})),
      statisticsSource(point.IsGiven("statistics")
                           ? point.GetWord("statistics", {"measured", "ideal"})
                       : preset == "paper" ? "ideal"
                                           : "measured"),
      speedKmh(point.HasValue("speed") ? std::optional(point.GetNumber("speed")) : std::nullopt),
      delay(point.GetTime("delay")),
      period(point.GetTime("period")),
      duration(point.GetTime("duration")),
      runCount(point.GetCount("runs", 1, 100000)),
      traffic(ReadTraffic(point)),
      warmUp(point.IsGiven("warm-up") ? point.GetTime("warm-up")
                                      : Max(Seconds(traffic.transport == Transport::UDP ? 0 : 1),
                                            GetSettlingTime(period, delay))),
      perUser(point.GetSwitch("per-user")),
      perRun(point.GetSwitch("per-run")),
      hasBaseline(point.IsGiven("baseline")),
      interval(point.HasValue("interval") ? point.GetTime("interval") : Time()),
      modulation(point.GetWord("modulation", {"qpsk", "16qam", "64qam", "256qam"})),
      pcapPrefix(ReadPcapPrefix(point)),
      userAntennas(ReadUserAntennas(point)),
      maxRank(point.IsGiven("max-rank")
                  ? std::optional<uint32_t>(point.GetCount("max-rank", 1, MAX_RANK))
                  : std::nullopt),
      tcpSegmentBytes(traffic.transport == Transport::TCP && point.IsGiven("packet-size")
                          ? std::optional(traffic.packetBytes)
                          : std::nullopt)
{
    RequireInRange("--speed", speedKmh.value_or(0), 0, 2000, " km/h");
    Require(!point.IsGiven("interval") || interval.IsStrictlyPositive(),
            "--interval is 0, but must be at least one slot");
}

void
PacketFlags::Configure(RadioHelper& helper) const
{
    helper.SetStatistics(statisticsSource == "ideal" ? "ns3::fddmimo::IdealStatistics"
                                                     : "ns3::fddmimo::MeasuredStatistics");
    helper.SetReportAttribute("Delay", TimeValue(delay));
    helper.SetReportAttribute("Period", TimeValue(period));
    helper.SetMediumAttribute("ProbeModulation", StringValue(modulation));
    if (maxRank)
    {
        helper.SetReportAttribute("MaxRank", UintegerValue(*maxRank));
    }
}

void
PacketFlags::Configure(CellHelper& cell) const
{
    Require(maxRank.value_or(1) <= userAntennas.value_or(1),
            "--max-rank is ",
            maxRank.value_or(1),
            ", but must be at most --user-antennas, which is ",
            userAntennas.value_or(1));
    if (userAntennas)
    {
        cell.SetUserAttribute("Antennas", UintegerValue(*userAntennas));
    }
    Configure(static_cast<RadioHelper&>(cell));
}

void
PacketFlags::Configure(Scenario& scenario) const
{
    scenario.speedKmh = speedKmh.value_or(scenario.speedKmh);
    scenario.traffic = traffic;
    if (tcpSegmentBytes)
    {
        scenario.tcpSegmentBytes = tcpSegmentBytes;
    }
    scenario.warmUp = warmUp;
    scenario.duration = duration;
    scenario.interval = interval;
}

} // namespace ns3::fddmimo
