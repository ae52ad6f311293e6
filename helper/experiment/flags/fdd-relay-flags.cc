// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-flags.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-two-hop.h"

namespace ns3::fddmimo
{

namespace
{

uint32_t
ReadAntennaCount(const Point& point, const std::string& flag)
{
    return point.GetCount(point.HasValue(flag) ? flag : "antennas", 1, MAX_RELAY_ANTENNAS);
}

} // namespace

void
RelayFlags::AddTo(Flags& flags)
{
    flags.AddSweep("antennas",
                   "Number of antennas at each of the source, relay and destination",
                   "4");
    for (const std::string node : {"source", "relay", "destination"})
    {
        flags.AddNumber(node + "-antennas",
                        "Number of " + node + " antennas; overrides --antennas");
        flags.Follow(node + "-antennas",
                     node == "relay" ? "ns3::fddmimo::RelayStation::Antennas"
                                     : "ns3::fddmimo::RelayEndNetDevice::Antennas");
    }
    flags.AddSweep("correlation",
                   "Magnitude |t| of the correlation between adjacent transmit antennas",
                   "0.6");
    flags.Follow("correlation", "ns3::fddmimo::ExponentialFading::Correlation");
    flags.AddNumber("phase",
                    "Phase of the antenna correlation coefficient t, in degrees",
                    "0",
                    "deg");
    flags.Follow("phase", "ns3::fddmimo::ExponentialFading::Phase");
    flags.AddNumber("pilots", "Number of DFT pilots per hop; 0 for one per transmit antenna", "0");
    flags.Follow("pilots", "ns3::fddmimo::ReportSettings::Pilots");
    AddBitsFlag(flags, "6");
    flags.AddFile("weights", "Weight file of the neural feedback networks", FileUse::READ);
}

RelayFlags::RelayFlags(const Point& point)
    : antennas{ReadAntennaCount(point, "source-antennas"),
               ReadAntennaCount(point, "relay-antennas"),
               ReadAntennaCount(point, "destination-antennas")},
      correlation(point.GetNumber("correlation")),
      phaseDeg(point.GetNumber("phase")),
      pilots(point.GetCount("pilots", 0, MAX_ANTENNAS)),
      bits(point.GetCount("bits", 0, 1e6))
{
    RequireInRange("--correlation", correlation, 0, 1);
    RequireInRange("--phase", phaseDeg, -360, 360, " degrees");
}

void
RelayFlags::Describe(ResultRow& row) const
{
    if (antennas[0] == antennas[1] && antennas[1] == antennas[2])
    {
        row.Setting("antennas", antennas[0]);
    }
    else
    {
        row.SettingWord("antennas", Concatenate(antennas[0], " ", antennas[1], " ", antennas[2]));
    }
    row.Setting("correlation", correlation).Setting("bits", bits);
}

} // namespace ns3::fddmimo
