// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_UNITS_H
#define FDD_UNITS_H

#include <cmath>
#include <numbers>

namespace ns3::fddmimo
{

constexpr double PI = std::numbers::pi;        ///< The constant pi
constexpr double SPEED_OF_LIGHT = 299792458.0; ///< Speed of light in vacuum, in m/s
constexpr double KMH = 1.0 / 3.6;              ///< One km/h, in m/s

/// @return The power ratio of a level in dB.
inline double
FromDb(double levelDb)
{
    return std::pow(10.0, levelDb / 10.0);
}

/// @return The level in dB of a power ratio.
inline double
ToDb(double ratio)
{
    return 10.0 * std::log10(ratio);
}

/// @return The power in W of a level in dBm.
inline double
FromDbm(double levelDbm)
{
    return FromDb(levelDbm - 30.0);
}

/// @return The angle `degrees`, converted to radians.
constexpr double
Radians(double degrees)
{
    return degrees * PI / 180.0;
}

/// @return The angle `radians`, converted to degrees.
constexpr double
ToDegrees(double radians)
{
    return radians * 180.0 / PI;
}

} // namespace ns3::fddmimo

#endif // FDD_UNITS_H
