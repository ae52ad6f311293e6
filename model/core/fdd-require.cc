// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-require.h"

#include <iomanip>

namespace ns3::fddmimo
{

void
ThrowOutOfRange(std::string_view name,
                double value,
                double minValue,
                double maxValue,
                std::string_view unit)
{
    const std::string roundedValue = Concatenate(value);
    const bool roundsToBound =
        roundedValue == Concatenate(minValue) || roundedValue == Concatenate(maxValue);
    ThrowInvalidSetting(std::setprecision(roundsToBound ? 15 : 6),
                        name,
                        " is ",
                        value,
                        unit,
                        ", but must be from ",
                        minValue,
                        " to ",
                        maxValue,
                        unit);
}

} // namespace ns3::fddmimo
