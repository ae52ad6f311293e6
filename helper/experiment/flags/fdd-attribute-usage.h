// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ATTRIBUTE_USAGE_H
#define FDD_ATTRIBUTE_USAGE_H

#include <functional>
#include <map>
#include <set>
#include <string>

namespace ns3::fddmimo
{

// ns-3 accepts an attribute default for any registered class. These functions reject a command-line
// attribute of a module class that the program never instantiates, because it would have no effect.

/**
 * Start recording which classes are instantiated. This replaces the records of an earlier call.
 *
 * @param arguments Command-line values, keyed by name. Only the module's attributes are watched.
 * @param linkedAttributes Attributes from which the program's flags take their defaults.
 */
void WatchAttributeUsage(const std::map<std::string, std::string>& arguments,
                         const std::set<std::string>& linkedAttributes);

/**
 * Throw InvalidSetting for a watched attribute whose class has no instance yet, unless a flag is
 * linked to the attribute.
 */
void RequireAttributesUsed();

/**
 * Throw InvalidSetting for a watched attribute whose class is not instantiated by any row of a
 * packet-level sweep.
 *
 * @param buildRemainingRows Builds the rows that have not been built yet. It is called only if an
 *     attribute is still unused.
 */
void RequireAttributesUsed(const std::function<void()>& buildRemainingRows);

/**
 * Throw InvalidSetting, with `reason` in the message, if a watched attribute belongs to a subclass
 * of `baseType`.
 */
void RequireNoAttributeOf(const std::string& baseType, const std::string& reason);

} // namespace ns3::fddmimo

#endif // FDD_ATTRIBUTE_USAGE_H
