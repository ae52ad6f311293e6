// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-parse.h"

#include "fdd-require.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <cmath>

namespace ns3::fddmimo
{

std::vector<std::string>
SplitList(std::string_view name, const std::string& text)
{
    std::vector<std::string> items;
    boost::split(items, text, boost::is_any_of(",; \t\r\n"));
    std::erase(items, "");
    Require(!items.empty(), name, " is empty, but needs a value");
    return items;
}

double
ParseNumber(std::string_view name, const std::string& text)
{
    double value = 0;
    const bool isParsed = boost::conversion::try_lexical_convert(boost::trim_copy(text), value);
    Require(isParsed && std::isfinite(value), name, " is '", text, "', but must be a number");
    return value;
}

uint64_t
ParseCount(std::string_view name, const std::string& text, double maxValue)
{
    const double value = ParseNumber(name, text);
    Require(value == std::floor(value), name, " is '", text, "', but must be an integer");
    RequireInRange(name, value, 0, maxValue);
    return static_cast<uint64_t>(value);
}

} // namespace ns3::fddmimo
