// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-link-flags.h"

#include "ns3/double.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

void
RelayLinkFlags::AddTo(Flags& flags,
                      const PacketFlags::Defaults& defaults,
                      const std::string& defaultModes)
{
    PacketFlags::AddTo(flags, defaults);
    RadioFlags::AddTo(flags);
    RelayFlags::AddTo(flags);
    flags.Redefine("layers", "Number of layers; must be 1 on a relay link");
    flags.Redefine("user-antennas",
                   "Number of destination antennas: 1, 2 or 4; overrides --antennas");
    flags.Redefine("max-rank", "Maximum number of layers; must be 1 on a relay link");
    flags.AddSweep("feedback",
                   std::string("CSI feedback scheme: ") + FEEDBACK_HELP +
                       "; default: predictive, or neural in the paper preset");
    flags.AddSweep("mode",
                   "Relay mode: af (amplify and forward), df (decode and forward), repeater (needs "
                   "an unpinned SNR), direct (no relay) or best (the better of af and direct)",
                   defaultModes);
    flags.Follow("mode", "ns3::fddmimo::RelayStation::Mode");
    flags.Add("gain", "Gain mode of an amplify-and-forward relay: variable or fixed", "variable");
    flags.Follow("gain", "ns3::fddmimo::RelayStation::Gain");
    Results::AddFlags(flags);
    RaiseTcpDefaults();
}

RelayLinkFlags::RelayLinkFlags(const Point& point)
    : packets(point),
      radio(point),
      relay(point),
      feedback(ReadFeedback(point, packets.preset == "paper" ? "neural" : "predictive")),
      mode(point.GetWord("mode", {"af", "df", "repeater", "direct", "best"})),
      gainMode(point.GetWord("gain", {"variable", "fixed"}))
{
    relay.bits = feedback.GetBits().value_or(relay.bits);
    Require(!GetChangedDefault("ns3::fddmimo::Medium::Fading") ||
                !(point.IsGiven("correlation") || point.IsGiven("phase")),
            "--correlation and --phase have no effect, because Medium::Fading replaces the "
            "exponential fading model");
    Require(packets.maxRank.value_or(1) == 1,
            "--max-rank is ",
            packets.maxRank.value_or(1),
            ", but a relay link carries one layer");
    if (point.IsGiven("user-antennas"))
    {
        const uint32_t antennaCount = packets.userAntennas.value_or(1);
        Require(!point.IsGiven("destination-antennas") || relay.antennas[2] == antennaCount,
                "--user-antennas is ",
                antennaCount,
                ", but must equal --destination-antennas, which is ",
                relay.antennas[2]);
        relay.antennas[2] = antennaCount;
    }
}

void
RelayLinkFlags::CheckSweep(const std::vector<Point>& points)
{
    std::vector<NamedScheme> schemes;
    bool usesRelay = false;
    bool usesAmplifyAndForward = false;
    for (const Point& point : points)
    {
        const RelayLinkFlags flags(point);
        schemes.push_back(flags.feedback);
        usesRelay |= flags.mode != "direct";
        usesAmplifyAndForward |= flags.mode == "af" || flags.mode == "best";
    }
    RequireWeightsUsed(points[0], schemes);
    RequireBitsUsed(points[0], schemes);
    Require(usesAmplifyAndForward || !points[0].IsGiven("gain"),
            "--gain has no effect, because no row has --mode=af or best; remove it");
    for (const char* flag : {"relay-antennas", "relay-at"})
    {
        Require(usesRelay || !points[0].IsGiven(flag),
                "--",
                flag,
                " has no effect, because every row has --mode=direct; remove it");
    }
}

void
RelayLinkFlags::Configure(RelayHelper& link) const
{
    if (packets.preset == "paper")
    {
        link.UsePaperPreset();
    }
    link.SetSourceAttribute("Antennas", UintegerValue(relay.antennas[0]));
    link.SetRelayAttribute("Antennas", UintegerValue(relay.antennas[1]));
    link.SetDestinationAttribute("Antennas", UintegerValue(relay.antennas[2]));
    link.SetRelayAttribute("Mode", StringValue(mode));
    link.SetRelayAttribute("Gain", StringValue(mode == "repeater" ? "variable" : gainMode));
    if (!GetChangedDefault("ns3::fddmimo::Medium::Fading"))
    {
        link.SetFading("ns3::fddmimo::ExponentialFading",
                       "Correlation",
                       DoubleValue(relay.correlation),
                       "Phase",
                       DoubleValue(relay.phaseDeg));
    }
    link.SetReportAttribute("Pilots", UintegerValue(relay.pilots));
    feedback.InvokeSetter([&](const auto&... arguments) { link.SetFeedback(arguments...); });
    radio.ConfigureHelper(link);
    packets.Configure(link);
}

ResultRow
RelayLinkFlags::Describe() const
{
    ResultRow row;
    relay.Describe(row.SettingWord("preset", packets.preset)
                       .SettingWord("feedback", feedback.name)
                       .SettingWord("mode", mode));
    radio.AddColumns(row.SettingWord("statistics", packets.statisticsSource));
    return row;
}

} // namespace ns3::fddmimo
