// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-flags.h"

#include "fdd-attribute-usage.h"

#include "ns3/fdd-defaults.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-require.h"
#include "ns3/rng-seed-manager.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstring>
#include <iostream>
#include <optional>
#include <span>

namespace ns3::fddmimo
{

namespace
{

constexpr size_t MAX_POINT_COUNT = 100000;
constexpr const char* SWEEP_HELP_SUFFIX = "; accepts a list (one row per value)";

/// @return The length of the time unit `unit` in seconds, or 0 if it is not a time unit.
double
GetSecondsPerUnit(const std::string& unit)
{
    static const std::map<std::string, double> UNITS{{"ns", 1e-9},
                                                     {"us", 1e-6},
                                                     {"ms", 1e-3},
                                                     {"s", 1},
                                                     {"min", 60},
                                                     {"h", 3600}};
    const auto unitIt = UNITS.find(boost::to_lower_copy(unit));
    return unitIt == UNITS.end() ? 0 : unitIt->second;
}

/// @return The values of the sweep list `text`. A space before a time unit is not a separator.
std::vector<std::string>
SplitSweep(const std::string& flag, const std::string& text)
{
    std::vector<std::string> items;
    for (const std::string& item : SplitList("--" + flag, text))
    {
        if (!items.empty() && GetSecondsPerUnit(item) > 0)
        {
            items.back() += item;
        }
        else
        {
            items.push_back(item);
        }
    }
    return items;
}

} // namespace

bool
Point::HasFlag(const std::string& flag) const
{
    return m_values.contains(flag);
}

bool
Point::IsGiven(const std::string& flag) const
{
    return HasFlag(flag) && m_values.at(flag).isSet;
}

bool
Point::HasValue(const std::string& flag) const
{
    return IsGiven(flag) || (HasFlag(flag) && !GetText(flag).empty());
}

const std::string&
Point::GetText(const std::string& flag) const
{
    return m_values.at(flag).text;
}

double
Point::GetNumber(const std::string& flag) const
{
    return ParseNumber("--" + flag, GetText(flag));
}

uint64_t
Point::GetCount(const std::string& flag, double minValue, double maxValue) const
{
    RequireInRange("--" + flag, GetNumber(flag), minValue, maxValue);
    return ParseCount("--" + flag, GetText(flag), maxValue);
}

Time
Point::GetTime(const std::string& flag) const
{
    const std::string text = boost::trim_copy(GetText(flag));
    const std::string numberText = boost::trim_right_copy_if(text, boost::is_alpha());
    const std::string unit = text.substr(numberText.size());
    const bool isUnitless = unit.empty();
    Require(!numberText.empty() && (isUnitless || GetSecondsPerUnit(unit) > 0),
            "--",
            flag,
            " is '",
            text,
            "', but must be a time such as 5ms or 2s");
    const double value = ParseNumber("--" + flag, numberText);
    Require(!isUnitless || value == 0,
            "--",
            flag,
            " is '",
            text,
            "', but needs a unit, such as ",
            text,
            "ms or ",
            text,
            "s");
    const double seconds = value * (isUnitless ? 1 : GetSecondsPerUnit(unit));
    RequireInRange("--" + flag, seconds, 0, 1e6, " s");
    return NanoSeconds(std::llround(seconds * 1e9));
}

std::string
Point::GetWord(const std::string& flag, const std::vector<std::string>& allowedValues) const
{
    std::string keyword = boost::to_lower_copy(boost::trim_copy(GetText(flag)));
    Require(std::ranges::contains(allowedValues, keyword),
            "--",
            flag,
            " is '",
            GetText(flag),
            "', but must be one of ",
            boost::join(allowedValues, ", "));
    return keyword;
}

bool
Point::GetSwitch(const std::string& flag) const
{
    if (GetText(flag).empty())
    {
        return IsGiven(flag);
    }
    const std::string keyword = GetWord(flag, {"true", "false", "1", "0"});
    return keyword == "true" || keyword == "1";
}

std::vector<std::string>
Point::GetItems(const std::string& flag) const
{
    return SplitList("--" + flag, GetText(flag));
}

Point
Point::With(const std::string& flag, const std::string& text) const
{
    Point modifiedPoint = *this;
    modifiedPoint.m_values.at(flag).text = text;
    modifiedPoint.m_values.at(flag).isSet = true;
    return modifiedPoint;
}

Point
Point::WithFallback(const std::string& flag, const std::string& text) const
{
    Point modifiedPoint = *this;
    modifiedPoint.m_values.at(flag).text = HasValue(flag) ? GetText(flag) : text;
    return modifiedPoint;
}

ResultRow
Point::Label(ResultRow row) const
{
    for (const auto& [flag, value] : m_values)
    {
        const std::string unit = value.unit.value_or("");
        const std::string column =
            boost::replace_all_copy(flag, "-", "_") + (unit.empty() ? "" : "_") + unit;
        if (value.unit && !row.FindField(column))
        {
            row.Setting(column,
                        GetSecondsPerUnit(unit) > 0
                            ? GetTime(flag).GetSeconds() / GetSecondsPerUnit(unit)
                            : GetNumber(flag));
        }
    }
    return row;
}

std::vector<NamedFile>
Point::ListFiles() const
{
    std::vector<NamedFile> files = m_attributeFiles;
    for (const auto& [flag, value] : m_values)
    {
        if (value.isSet && value.fileUse == FileUse::READ)
        {
            std::vector<std::string> paths;
            boost::split(paths, value.text, boost::is_any_of(","));
            paths.push_back(value.text);
            for (const std::string& path : paths)
            {
                files.push_back({"--" + flag, boost::trim_copy(path), false});
            }
        }
        else if (value.isSet && value.fileUse && (value.text != "-" || flag != "csv"))
        {
            files.push_back({"--" + flag, value.text, true});
        }
    }
    return files;
}

Flags::Flags(const std::string& file, const std::string& usage)
    : m_commandLine(file)
{
    m_commandLine.Usage(usage);
}

void
Flags::Add(const std::string& flag, const std::string& help, const std::string& defaultValue)
{
    m_point.m_values[flag] = {defaultValue};
    m_helpEntries.emplace_back(flag, help);
}

void
Flags::AddSweep(const std::string& flag, const std::string& help, const std::string& defaultValue)
{
    Add(flag, help + SWEEP_HELP_SUFFIX, defaultValue);
    m_sweepFlags.push_back(flag);
}

void
Flags::AddNumber(const std::string& flag,
                 const std::string& help,
                 const std::string& defaultValue,
                 const std::string& unit)
{
    AddSweep(flag, help, defaultValue);
    m_point.m_values[flag].unit = unit;
}

void
Flags::AddFile(const std::string& flag, const std::string& help, FileUse fileUse)
{
    Add(flag, help);
    m_point.m_values[flag].fileUse = fileUse;
}

void
Flags::AllowFile(const std::string& flag)
{
    m_point.m_values.at(flag).fileUse = FileUse::READ;
}

void
Flags::Redefine(const std::string& flag, const std::string& help, const std::string& defaultValue)
{
    m_point.m_values.at(flag).text = defaultValue;
    for (auto& [name, text] : m_helpEntries)
    {
        if (name == flag)
        {
            text = help + (std::ranges::contains(m_sweepFlags, flag) ? SWEEP_HELP_SUFFIX : "");
        }
    }
}

void
Flags::Withdraw(const std::string& flag)
{
    std::erase_if(m_helpEntries, [&](const auto& entry) { return entry.first == flag; });
}

void
Flags::Forbid(const std::string& attribute, const std::string& reason)
{
    m_forbiddenAttributes[attribute] = reason;
}

void
Flags::Follow(const std::string& flag, const std::string& attribute)
{
    m_linkedAttributes.emplace(flag, attribute);
}

void
Flags::AddPreset(const std::string& flag,
                 const std::string& value,
                 const std::map<std::string, std::string>& defaults)
{
    m_presets[flag][value] = defaults;
}

std::string
Flags::GetCommand(const Point& point, const std::vector<std::string>& omittedFlags) const
{
    std::string command = m_commandLine.GetName();
    for (const std::string& flag : m_specifiedFlags)
    {
        command += std::ranges::contains(omittedFlags, flag)
                       ? ""
                       : Concatenate(" --", flag, "=", point.GetText(flag));
    }
    return Concatenate(command,
                       " --RngSeed=",
                       RngSeedManager::GetSeed(),
                       " --RngRun=",
                       RngSeedManager::GetRun());
}

void
Flags::ReadArguments(int argc, char** argv)
{
    for (const auto& [flag, help] : m_helpEntries)
    {
        const auto storeValue = [this, flag = flag](const std::string& text) {
            m_point = m_point.With(flag, text);
            std::erase(m_specifiedFlags, flag);
            m_specifiedFlags.push_back(flag);
            return true;
        };
        m_commandLine.AddValue(flag,
                               help,
                               Callback<bool, const std::string&>(storeValue),
                               m_point.GetText(flag));
    }
    std::map<std::string, std::string> arguments;
    for (const std::string argument : std::span(argv + 1, argv + argc))
    {
        const size_t separatorIndex = std::min(argument.find('='), argument.size());
        const std::string name =
            boost::trim_left_copy_if(argument.substr(0, separatorIndex), boost::is_any_of("-"));
        const std::string text = argument.substr(std::min(separatorIndex + 1, argument.size()));
        RegisterArgument(name, text);
        arguments[name] = text;
        if (m_forbiddenAttributes.contains(name))
        {
            ThrowInvalidSetting("--", name, " is not allowed: ", m_forbiddenAttributes.at(name));
        }
        if (std::error_code error;
            name.starts_with("ns3::") && std::filesystem::exists(text, error))
        {
            m_point.m_attributeFiles.push_back({"--" + name, text, false});
        }
    }
    m_commandLine.Parse(argc, argv);
    if (m_commandLine.GetNExtraNonOptions() > 0)
    {
        ThrowInvalidSetting(
            "'",
            m_commandLine.GetExtraNonOption(0),
            "' is a positional argument; use --flag=value, and quote values that contain spaces");
    }
    std::set<std::string> linkedAttributes;
    for (const auto& [flag, attribute] : m_linkedAttributes)
    {
        linkedAttributes.insert(attribute);
    }
    WatchAttributeUsage(arguments, linkedAttributes);
}

void
Flags::ApplyDefaults()
{
    for (const auto& [flag, presets] : m_presets)
    {
        std::vector<std::string> values;
        for (const auto& [value, defaults] : presets)
        {
            values.push_back(value);
        }
        if (!m_point.IsGiven(flag))
        {
            continue;
        }
        for (const auto& [targetFlag, text] : presets.at(m_point.GetWord(flag, values)))
        {
            m_point.m_values[targetFlag].text =
                m_point.IsGiven(targetFlag) ? m_point.GetText(targetFlag) : text;
        }
    }

    std::map<std::string, std::string> overriddenDefaults;
    for (const auto& [flag, attribute] : m_linkedAttributes)
    {
        if (const auto text = GetChangedDefault(attribute); text && !m_point.IsGiven(flag))
        {
            const std::string& firstDefault =
                overriddenDefaults.try_emplace(flag, *text).first->second;
            Require(firstDefault == *text,
                    attribute,
                    " is ",
                    *text,
                    ", but another attribute that is linked to --",
                    flag,
                    " is ",
                    firstDefault);
            m_point.m_values[flag].text = *text;
        }
    }
}

std::vector<Point>
Flags::ExpandSweeps()
{
    // Sweep flags that are not on the command line vary fastest.
    std::ranges::stable_sort(m_sweepFlags, {}, [this](const std::string& flag) {
        return std::ranges::find(m_specifiedFlags, flag);
    });
    std::vector<Point> points{m_point};
    for (const std::string& flag : m_sweepFlags)
    {
        // An existing path is a single item, even if it contains list separators.
        const std::string& text = m_point.GetText(flag);
        std::error_code error;
        const bool isSingleItem = !m_point.HasValue(flag) || (m_point.m_values[flag].fileUse &&
                                                              std::filesystem::exists(text, error));
        const std::vector<std::string> items =
            isSingleItem ? std::vector{text} : SplitSweep(flag, text);
        RequireInRange("the number of flag combinations",
                       static_cast<double>(points.size() * items.size()),
                       1,
                       MAX_POINT_COUNT);
        std::vector<Point> expandedPoints;
        for (const Point& point : points)
        {
            for (const std::string& item : items)
            {
                Point::FlagValue& value = expandedPoints.emplace_back(point).m_values[flag];
                value.text = item;
                value.unit = items.size() > 1 ? value.unit : std::nullopt;
            }
        }
        points = std::move(expandedPoints);
    }
    return points;
}

std::vector<Point>
Flags::Parse(int argc, char** argv)
{
    ReadArguments(argc, argv);
    ApplyDefaults();
    std::vector<Point> points = ExpandSweeps();
    for (size_t index = 0; index < points.size(); ++index)
    {
        bool hasNewFiles = index == 0;
        for (auto& [flag, value] : points[index].m_values)
        {
            if (value.fileUse == FileUse::WRITE_EACH && !value.text.empty() && points.size() > 1)
            {
                std::filesystem::path path = value.text;
                value.text = path.replace_filename(Concatenate(path.stem().string(),
                                                               "-row",
                                                               index + 1,
                                                               path.extension().string()));
            }
            hasNewFiles |= value.fileUse && value.text != points[0].GetText(flag);
        }
        if (hasNewFiles)
        {
            const std::vector<NamedFile> files = points[index].ListFiles();
            RequireDistinctFiles(files);
            for (const auto& [setting, path, isOutput] : files)
            {
                if (isOutput)
                {
                    CheckWritable(setting.substr(2), path);
                }
            }
        }
    }
    return points;
}

int
RunProgram(const std::function<void()>& body)
{
    // Until the resolution is fixed, ns-3 registers every Time object under a mutex, which slows
    // down multithreaded runs.
    Time::SetResolution(Time::NS);
    try
    {
        body();
        RequireAttributesUsed();
        const bool isFlushed = !std::cout.flush().fail();
        Require(isFlushed, "standard output cannot be written: ", std::strerror(errno));
        return 0;
    }
    catch (const InvalidSetting& exception)
    {
        std::cerr << "error: " << exception.what() << "\n";
        return 1;
    }
}

} // namespace ns3::fddmimo
