// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PLOT_LABELS_H
#define FDD_PLOT_LABELS_H

#include "fdd-result-row.h"

namespace ns3::fddmimo
{

/// @return The display name and unit of the column of `field`, such as "Speed (km/h)".
std::string FormatAxisLabel(const ResultRow::Field& field);

/**
 * @return The display label of a setting and its value, such as "30 km/h" or "eType II"; empty if
 *     `field` has no value.
 */
std::string FormatSettingLabel(const ResultRow::Field& field);

/// @return `text` with its first letter in upper case.
std::string CapitaliseFirstLetter(std::string text);

} // namespace ns3::fddmimo

#endif // FDD_PLOT_LABELS_H
