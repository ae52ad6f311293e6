// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-flags.h"

#include "ns3/fdd-channel-file.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

void
CellFlags::AddTo(Flags& flags,
                 const PacketFlags::Defaults& defaults,
                 const std::string& defaultChannel,
                 ChannelFlags::ChannelTypes channelTypes)
{
    PacketFlags::AddTo(flags, defaults);
    RadioFlags::AddTo(flags);
    JsdmFlags::AddTo(flags, true);
    ChannelFlags::AddTo(flags, defaultChannel, channelTypes);
    flags.Add("scheduler",
              "MAC scheduler: all, round-robin or proportional-fair; overrides the preset");
    Results::AddFlags(flags);
    RaiseTcpDefaults();
}

CellFlags::CellFlags(const Point& point)
    : packets(point),
      radio(point),
      jsdm(point),
      scheduler(point.IsGiven("scheduler")
                    ? point.GetWord("scheduler", {"all", "round-robin", "proportional-fair"})
                    : ""),
      maxStreamCount(point.IsGiven("streams") ? point.GetCount("streams", 1, MAX_USERS) : 0),
      channel(point)
{
    Require(maxStreamCount == 0 || scheduler.empty() || scheduler == "proportional-fair",
            "--scheduler is ",
            scheduler,
            ", but must be proportional-fair if --streams is set");
    if (channel.file)
    {
        packets.speedKmh.reset();
        const auto userAntennaCount =
            static_cast<uint32_t>(channel.file->GetAxisLength(ChannelFile::USER_ANTENNAS));
        Require(packets.userAntennas.value_or(userAntennaCount) == userAntennaCount,
                "--user-antennas is ",
                packets.userAntennas.value_or(userAntennaCount),
                ", but must be ",
                userAntennaCount,
                " to match ",
                channel.file->GetArray().GetDescription());
        packets.userAntennas = userAntennaCount;
    }
    // The default warm-up is shortened by up to half if the channel file then covers the entire
    // run.
    if (const std::optional<Time> fileEnd = channel.GetFileEnd();
        fileEnd && !point.IsGiven("warm-up"))
    {
        const Time availableWarmUp = MilliSeconds((*fileEnd - packets.duration).GetMilliSeconds());
        packets.warmUp = 2 * availableWarmUp >= packets.warmUp
                             ? Min(packets.warmUp, availableWarmUp)
                             : packets.warmUp;
    }
    if (jsdm.UsesPorts(point))
    {
        jsdm.selector.name = "ports";
    }
}

void
CellFlags::Configure(CellHelper& cell) const
{
    if (packets.preset == "paper")
    {
        cell.UsePaperPreset();
    }
    cell.SetBaseStationAttribute("Antennas", UintegerValue(jsdm.antennas));
    jsdm.feedback.InvokeSetter([&](const auto&... arguments) { cell.SetFeedback(arguments...); });
    jsdm.selector.InvokeSetter([&](const auto&... arguments) { cell.SetSelector(arguments...); });
    if (!scheduler.empty())
    {
        cell.SetScheduler(scheduler == "all"           ? "ns3::fddmimo::AllUsersScheduler"
                          : scheduler == "round-robin" ? "ns3::fddmimo::RoundRobinScheduler"
                                                       : "ns3::fddmimo::ProportionalFairScheduler");
    }
    if (maxStreamCount > 0)
    {
        cell.SetScheduler("ns3::fddmimo::ProportionalFairScheduler",
                          "Streams",
                          UintegerValue(maxStreamCount));
    }
    channel.Configure(cell);
    radio.ConfigureHelper(cell);
    packets.Configure(cell);
    cell.CheckPortFeedback();
}

ResultRow
CellFlags::Describe() const
{
    ResultRow row;
    jsdm.Describe(row.SettingWord("preset", packets.preset));
    radio.AddColumns(row.SettingWord("statistics", packets.statisticsSource));
    return row;
}

} // namespace ns3::fddmimo
