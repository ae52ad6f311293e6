// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-jsdm-flags.h"

#include "fdd-attribute-usage.h"

#include "ns3/fdd-parse.h"
#include "ns3/fdd-require.h"
#include "ns3/string.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <iostream>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

const std::string TYPE_PREFIX = "ns3::fddmimo::";

/**
 * @return One value of `flag` per group. If the flag is unset, the first default value applies to
 *     all groups; so does a single value if `allowSingleValue` is true.
 */
std::vector<std::string>
ReadPerGroupValues(const Point& point,
                   const std::string& flag,
                   size_t groupCount,
                   bool allowSingleValue)
{
    std::vector<std::string> items = point.GetItems(flag);
    if (!point.IsGiven(flag) || (allowSingleValue && items.size() == 1))
    {
        return std::vector<std::string>(groupCount, items[0]);
    }
    Require(items.size() == groupCount,
            "--",
            flag,
            " is '",
            point.GetText(flag),
            "', but needs an entry for each of the ",
            groupCount,
            " groups of --centres");
    return items;
}

std::vector<PinnedGroup>
ReadGroups(const Point& point)
{
    const auto centres = point.GetItems("centres");
    const auto spreads = ReadPerGroupValues(point, "spreads", centres.size(), true);
    const auto userCounts = ReadPerGroupValues(point, "users", centres.size(), false);
    RequireInRange("the number of groups (--centres)",
                   static_cast<double>(centres.size()),
                   1,
                   MAX_ANTENNAS);
    std::vector<PinnedGroup> groups;
    for (size_t g = 0; g < centres.size(); ++g)
    {
        groups.push_back({ParseNumber("--centres", centres[g]),
                          ParseNumber("--spreads", spreads[g]),
                          static_cast<uint32_t>(ParseCount("--users", userCounts[g], MAX_USERS))});
        groups.back().GetSector();
    }
    return groups;
}

bool
IsPaperPreset(const Point& point)
{
    return !point.HasFlag("preset") || point.GetWord("preset", {"default", "paper"}) == "paper";
}

NamedScheme
ReadSelector(const Point& point, size_t groupCount, const std::string& defaultSelector)
{
    if (point.IsGiven("dims"))
    {
        Require(
            !point.IsGiven("selector"),
            "--dims and --selector are mutually exclusive, because --dims fixes the dimensions");
        return {"fixed",
                TYPE_PREFIX + "FixedSelector",
                "Dimensions",
                boost::join(ReadPerGroupValues(point, "dims", groupCount, true), std::string(","))};
    }
    const std::string name = point.GetText("selector").empty()
                                 ? defaultSelector
                                 : boost::to_lower_copy(point.GetText("selector"));
    if (name.starts_with("fixed:"))
    {
        const std::string dimension =
            std::to_string(ParseCount("N of --selector=fixed:N", name.substr(6), MAX_ANTENNAS));
        return {"fixed:" + dimension, TYPE_PREFIX + "FixedSelector", "Dimension", dimension};
    }
    static const std::map<std::string, std::string> SELECTOR_TYPES{
        {"full-rank", "FullRankSelector"},
        {"lower-bound", "LowerBoundSelector"},
        {"lower-bound-per-group", "PerGroupLowerBoundSelector"},
        {"search", "SearchSelector"},
        {"joint", "JointSelector"},
        {"exhaustive", "ExhaustiveSelector"},
        {"neural", "NeuralSelector"},
        {"neural-paper", "PaperNeuralSelector"},
    };
    std::vector<std::string> names{"fixed:N"};
    for (const auto& [selectorName, type] : SELECTOR_TYPES)
    {
        names.push_back(selectorName);
    }
    return {.name = name,
            .type = TYPE_PREFIX + SELECTOR_TYPES.at(SELECTOR_TYPES.contains(name)
                                                        ? name
                                                        : point.GetWord("selector", names)),
            .weightsPath = ReadWeights(point, name)};
}

} // namespace

void
JsdmFlags::AddTo(Flags& flags, bool includePortSchemes)
{
    flags.AddNumber("antennas", "Number of base station antennas", "64");
    flags.Follow("antennas", TYPE_PREFIX + "BaseStationNetDevice::Antennas");
    flags.AddSweep(
        "feedback",
        std::string("CSI feedback scheme: ") + FEEDBACK_HELP +
            (includePortSchemes ? PORT_FEEDBACK_HELP : "") +
            "; default: rvq in the paper's configuration, predictive in the default preset");
    AddBitsFlag(flags, "10");
    flags.AddSweep("selector",
                   "Dimension selector of the outer precoder: fixed:N, full-rank, lower-bound, "
                   "lower-bound-per-group, search, exhaustive, neural, neural-paper or joint; "
                   "default: search in the paper's configuration, joint in the default preset");
    flags.AddFile("weights",
                  std::string("Weight file for the neural selector or neural feedback, replacing "
                              "the built-in weights") +
                      (includePortSchemes ? "; for onnx, the model directory" : ""),
                  FileUse::READ);
}

void
JsdmFlags::AddGeometryTo(Flags& flags)
{
    flags.Add("centres", "Centre angle of each user group, in degrees from broadside", "-45,0,45");
    flags.Add("spreads", "Angular spread (half-width) of each user group, in degrees", "14,14,14");
    flags.Add("users", "Number of users in each group", "5,5,5");
    flags.AddSweep("snr",
                   "SNR in dB: total transmit power over noise power, after path loss",
                   "20");
    flags.Add("dims", "Fixed outer precoder dimension of each group; excludes --selector");
}

JsdmFlags::JsdmFlags(const Point& point)
    : antennas(point.GetCount("antennas", 1, MAX_ANTENNAS)),
      groups(point.HasFlag("centres") ? ReadGroups(point) : std::vector<PinnedGroup>()),
      snrDb(point.HasFlag("centres") ? point.GetNumber("snr") : 0),
      feedbackBits(point.GetCount("bits", 0, 1e6)),
      feedback(ReadFeedback(point, IsPaperPreset(point) ? "rvq" : "predictive")),
      selector(ReadSelector(point, groups.size(), IsPaperPreset(point) ? "search" : "joint"))
{
    RequireInRange("--snr", snrDb, -100, 100, " dB");
    feedbackBits = feedback.GetBits().value_or(feedbackBits);
}

bool
JsdmFlags::UsesPorts(const Point& point) const
{
    return point.HasFlag("ports") &&
           (point.IsGiven("ports") || feedback.usesPorts || feedback.name == "genie");
}

void
JsdmFlags::CheckSweep(const std::vector<Point>& points)
{
    std::vector<NamedScheme> schemes;
    bool usesSelector = false;
    for (const Point& point : points)
    {
        const JsdmFlags flags(point);
        Require(flags.feedback.weightsPath.empty() || flags.selector.weightsPath.empty(),
                "--weights is ambiguous with both a neural selector and neural feedback; set their "
                "Weights attributes instead, such as --ns3::fddmimo::NeuralFeedback::Weights");
        schemes.insert(schemes.end(), {flags.feedback, flags.selector});
        if (point.IsGiven("relay-feedback"))
        {
            schemes.push_back(
                ReadFeedback(point.With("feedback", point.GetText("relay-feedback"))));
        }
        usesSelector |= !flags.UsesPorts(point);
    }
    RequireWeightsUsed(points[0], schemes);
    RequireBitsUsed(points[0], schemes);
    if (!usesSelector)
    {
        const std::string reason = "every row reports on antenna ports (--feedback or --ports) and "
                                   "has no JSDM groups or dimensions; remove it";
        for (const char* flag : {"selector", "dims"})
        {
            Require(!points[0].IsGiven(flag), "--", flag, " has no effect, because ", reason);
        }
        RequireNoAttributeOf(TYPE_PREFIX + "DimensionSelector", reason);
        RequireNoAttributeOf(TYPE_PREFIX + "UserGrouper", reason);
    }
}

void
JsdmFlags::NoteFallback(Ptr<Object> selector)
{
    const auto logFallback = [isLogged = false](const std::string& reason) mutable {
        if (!std::exchange(isLogged, true))
        {
            std::cerr << "the neural selector falls back to the search selector for this cell: "
                      << reason << "\n";
        }
    };
    selector->TraceConnectWithoutContext("LeftToSearch",
                                         Callback<void, const std::string&>(logFallback));
}

void
JsdmFlags::Describe(ResultRow& row) const
{
    row.SettingWord("feedback", feedback.name)
        .Setting("bits",
                 feedback.usesPorts && feedback.attribute != "Bits"
                     ? std::nullopt
                     : std::optional<double>(feedbackBits))
        .SettingWord("selector", selector.name);
}

} // namespace ns3::fddmimo
