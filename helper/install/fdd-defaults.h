// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DEFAULTS_H
#define FDD_DEFAULTS_H

#include "ns3/object-factory.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/**
 * @return The default value of `attribute` (ns3::Type::Name) if the command line or
 *     Config::SetDefault() has changed it; otherwise empty.
 */
std::optional<std::string> GetChangedDefault(const std::string& attribute);

/// Set attribute `name` of `factory` to a preset `value`, unless the user has changed its default.
void SetUnlessChanged(ObjectFactory& factory, const std::string& name, const AttributeValue& value);

/**
 * Register the command-line argument `--name=text`. If `name` is an attribute or a global value,
 * throw InvalidSetting for a `text` on which ns-3 would abort.
 */
void RegisterArgument(const std::string& name, const std::string& text);

} // namespace ns3::fddmimo

#endif // FDD_DEFAULTS_H
