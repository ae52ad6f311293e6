// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REQUIRE_H
#define FDD_REQUIRE_H

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ns3::fddmimo
{

constexpr uint32_t MAX_ANTENNAS = 1024; ///< Maximum number of antennas per array
constexpr uint32_t MAX_USERS = 4096;    ///< Maximum number of users per cell
constexpr uint32_t MAX_SUBBANDS = 128;  ///< Maximum number of subbands per band
constexpr uint32_t MAX_RANK = 4;        ///< Maximum number of layers per user
/// Maximum index size of a searched codebook, in bits
constexpr uint32_t MAX_CODEBOOK_BITS = 16;

/**
 * Exception for an invalid setting. If it is not caught, the program terminates and prints its
 * message in every build profile.
 */
class InvalidSetting : public std::invalid_argument
{
  public:
    using std::invalid_argument::invalid_argument;
};

/// @return The concatenation of `args`, each formatted with operator<<.
template <typename... Args>
std::string
Concatenate(const Args&... args)
{
    std::ostringstream text;
    (text << ... << args);
    return text.str();
}

/// Throw InvalidSetting with a message that names the setting, its value and what is allowed.
template <typename... Args>
[[noreturn]] void
ThrowInvalidSetting(const Args&... messageArgs)
{
    throw InvalidSetting(Concatenate(messageArgs...));
}

/// Throw InvalidSetting with the concatenated `messageArgs` if `condition` is false.
template <typename... Args>
void
Require(bool condition, const Args&... messageArgs)
{
    if (!condition) [[unlikely]]
    {
        ThrowInvalidSetting(messageArgs...);
    }
}

/**
 * Throw InvalidSetting for a `value` outside [minValue, maxValue], printed with enough digits to
 * distinguish it from both bounds.
 */
[[noreturn]] void ThrowOutOfRange(std::string_view name,
                                  double value,
                                  double minValue,
                                  double maxValue,
                                  std::string_view unit);

/**
 * Throw InvalidSetting if `value` is NaN or outside [minValue, maxValue]. A non-empty `unit` must
 * start with a space.
 */
inline void
RequireInRange(std::string_view name,
               double value,
               double minValue,
               double maxValue,
               std::string_view unit = "")
{
    if (const bool isInRange = value >= minValue && value <= maxValue; !isInRange) [[unlikely]]
    {
        ThrowOutOfRange(name, value, minValue, maxValue, unit);
    }
}

} // namespace ns3::fddmimo

#endif // FDD_REQUIRE_H
