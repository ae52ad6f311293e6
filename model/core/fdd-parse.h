// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PARSE_H
#define FDD_PARSE_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::fddmimo
{

// Each function throws InvalidSetting for invalid `text`, with the setting's `name` in the message.

/**
 * @return The items of `text`, split at commas, semicolons and whitespace. At least one item is
 *     required.
 */
std::vector<std::string> SplitList(std::string_view name, const std::string& text);

/// @return `text` parsed as a finite number.
double ParseNumber(std::string_view name, const std::string& text);

/// @return `text` parsed as an integer from 0 to `maxValue`. Notation such as 1e6 is accepted.
uint64_t ParseCount(std::string_view name, const std::string& text, double maxValue);

} // namespace ns3::fddmimo

#endif // FDD_PARSE_H
