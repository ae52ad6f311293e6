// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-channel-flags.h"

#include "ns3/fdd-channel-file.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-require.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <iostream>
#include <set>

namespace ns3::fddmimo
{

namespace
{

/**
 * @return The value of --channel or, if that is unset, the channel that the command-line attributes
 *     select.
 */
std::string
ReadChannel(const Point& point)
{
    // Model names have no file extension. ChannelFile reports how to convert an unsupported format.
    if (point.HasFlag("channel-step") &&
        std::filesystem::path(boost::trim_copy(point.GetText("channel"))).has_extension())
    {
        return "file";
    }
    const std::vector<std::string> threeGppModels{"3gpp-uma", "3gpp-umi", "3gpp-rma"};
    std::vector<std::string> allowedValues{"one-ring", "exponential"};
    allowedValues.insert(allowedValues.end(), threeGppModels.begin(), threeGppModels.end());
    if (point.HasFlag("channel-step"))
    {
        allowedValues.emplace_back("FILE.npy");
    }
    std::string name = point.GetWord("channel", allowedValues);
    if (point.IsGiven("channel"))
    {
        return name;
    }
    const auto scenario = GetChangedDefault("ns3::fddmimo::ThreeGppFading::Scenario");
    return GetChangedDefault("ns3::fddmimo::Medium::Fading") ? "given"
           : scenario
               ? point.With("channel", "3gpp-" + *scenario).GetWord("channel", threeGppModels)
               : name;
}

} // namespace

void
ChannelFlags::AddTo(Flags& flags, const std::string& defaultChannel, ChannelTypes channelTypes)
{
    flags.Add("channel",
              std::string("Fading model: one-ring, exponential, 3gpp-uma, 3gpp-umi, 3gpp-rma") +
                  (channelTypes == ANY ? ", or a .npy channel file of shape [users, user antennas, "
                                         "base stations, array antennas, times, frequencies]"
                                       : ""),
              defaultChannel);
    flags.AddNumber("ports",
                    "Maximum number of antenna ports for CSI reports, used instead of JSDM beams; "
                    "default: 32 for type1, etype2 and onnx");
    if (channelTypes == ANY)
    {
        flags.AllowFile("channel");
        flags.Follow("channel", "ns3::fddmimo::FileFading::Path");
        flags.AddNumber("channel-step",
                        "Sample interval of the channel file, such as 1ms; required if the file "
                        "has several time samples",
                        "",
                        "ms");
        flags.Follow("channel-step", "ns3::fddmimo::FileFading::Step");
        flags.AddFile("uplink-channel",
                      "Uplink channel file (.npy), with the same shape as the file of --channel",
                      FileUse::READ);
        flags.Follow("uplink-channel", "ns3::fddmimo::FileFading::UplinkPath");
    }
}

ChannelFlags::ChannelFlags(const Point& point)
    : name(ReadChannel(point)),
      ports(point.IsGiven("ports")
                ? std::optional<uint32_t>(point.GetCount("ports", 2, MAX_ANTENNAS))
                : std::nullopt),
      mastHeight(GetLayout(1).mastHeight)
{
    if (name != "file")
    {
        Require(!point.HasValue("channel-step") && !point.HasValue("uplink-channel"),
                "--channel-step and --uplink-channel need --channel=FILE.npy");
        return;
    }
    ReadFileFlags(point);
}

void
ChannelFlags::ReadFileFlags(const Point& point)
{
    m_path = boost::trim_copy(point.GetText("channel"));
    m_uplinkPath = point.GetText("uplink-channel");
    file = ChannelFile::OpenCached(m_path);
    if (static std::set<std::string> loggedPaths; loggedPaths.insert(m_path).second)
    {
        std::cerr << file->DescribeAxes() << "\n";
    }
    Require(point.HasValue("channel-step") || file->GetAxisLength(ChannelFile::TIMES) == 1,
            "--channel-step is required, because a channel file does not store its sample "
            "interval; set it, as in --channel-step=1ms");
    m_sampleInterval =
        point.HasValue("channel-step") ? point.GetTime("channel-step") : MilliSeconds(1);
    Require(m_sampleInterval.IsStrictlyPositive(), "--channel-step is 0, but must be positive");
    for (const char* flag : {"speed", "site-distance", "indoor", "in-car"})
    {
        Require(!point.IsGiven(flag),
                "a channel file determines the positions and mobility, so --",
                flag,
                " is not allowed");
    }
    // Only the ratio of the two carrier frequencies has an effect: it scales the phase differences
    // between the antennas.
    Require(!m_uplinkPath.empty() || !(point.IsGiven("carrier") || point.IsGiven("uplink-carrier")),
            "a channel file already includes the effect of its carrier frequency, so --carrier and "
            "--uplink-carrier need --uplink-channel");
    Require(!point.IsGiven("uplink-carrier") || point.IsGiven("carrier") ||
                GetChangedDefault("ns3::fddmimo::Medium::Frequency"),
            "with --uplink-channel, --uplink-carrier needs --carrier, the carrier frequency of the "
            "downlink channel file");
    if (point.IsGiven("subbands") && file->GetAxisLength(ChannelFile::FREQUENCIES) > 1)
    {
        m_subbandCount = point.GetCount("subbands", 1, MAX_SUBBANDS);
    }
    const Index baseStationCount = file->GetAxisLength(ChannelFile::BASE_STATIONS);
    for (const auto& [flag, axisLength] :
         {std::pair{"antennas", file->GetAxisLength(ChannelFile::ARRAY_ANTENNAS)},
          {"cells", baseStationCount},
          {"drop", file->GetAxisLength(ChannelFile::USERS) / baseStationCount}})
    {
        Require(!point.IsGiven(flag) || point.GetNumber(flag) == static_cast<double>(axisLength),
                "--",
                flag,
                " is ",
                point.IsGiven(flag) ? point.GetText(flag) : "",
                ", but must be ",
                axisLength,
                " to match ",
                file->GetArray().GetDescription());
    }
}

std::optional<Time>
ChannelFlags::GetFileEnd() const
{
    const Index timeCount = file ? file->GetAxisLength(ChannelFile::TIMES) : 1;
    return timeCount > 1 ? std::optional(m_sampleInterval * (timeCount - 1)) : std::nullopt;
}

std::string
ChannelFlags::GetScenario() const
{
    return name == "3gpp-umi" ? "UMi" : name == "3gpp-rma" ? "RMa" : "UMa";
}

HexagonalLayout
ChannelFlags::GetLayout(uint32_t cellCount) const
{
    return HexagonalLayout::Of(GetScenario(), cellCount);
}

void
ChannelFlags::Configure(CellHelper& cell) const
{
    if (file)
    {
        cell.SetFading("ns3::fddmimo::FileFading",
                       "Path",
                       StringValue(m_path),
                       "UplinkPath",
                       StringValue(m_uplinkPath),
                       "Step",
                       TimeValue(m_sampleInterval));
        if (m_subbandCount > 0)
        {
            cell.SetFadingAttribute("ns3::fddmimo::FileFading",
                                    "Subbands",
                                    UintegerValue(m_subbandCount));
        }
        cell.SetBaseStationAttribute(
            "Antennas",
            UintegerValue(file->GetAxisLength(ChannelFile::ARRAY_ANTENNAS)));
        cell.SetUserAttribute("Antennas",
                              UintegerValue(file->GetAxisLength(ChannelFile::USER_ANTENNAS)));
    }
    else if (name == "one-ring" || name == "exponential")
    {
        cell.SetFading(name == "one-ring" ? "ns3::fddmimo::OneRingFading"
                                          : "ns3::fddmimo::ExponentialFading");
    }
    else if (name != "given")
    {
        cell.SetFadingAttribute("ns3::fddmimo::ThreeGppFading",
                                "Scenario",
                                StringValue(GetScenario()));
    }
    if (ports)
    {
        cell.SetOuterPrecoder("ns3::fddmimo::IdentityPrecoder", "Ports", UintegerValue(*ports));
    }
}

void
ChannelFlags::Place(CellScenario& scenario) const
{
    scenario.baseStationHeight = mastHeight;
    if (file)
    {
        scenario.replayedStations = file->GetAxisLength(ChannelFile::BASE_STATIONS);
        scenario.droppedUsers = file->GetAxisLength(ChannelFile::USERS);
        scenario.isHandoverEnabled = true;
    }
}

} // namespace ns3::fddmimo
