// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SCHEME_FLAGS_H
#define FDD_SCHEME_FLAGS_H

#include "fdd-flags.h"

#include "ns3/object-factory.h"
#include "ns3/string.h"

namespace ns3::fddmimo
{

/// A scheme selected by a flag: its TypeId name and its attributes.
struct NamedScheme
{
    std::string name;          ///< Scheme name in the results
    std::string type;          ///< TypeId name
    std::string attribute{};   ///< Name of one attribute to set, or empty for none
    std::string value{};       ///< Value of `attribute`
    std::string weightsPath{}; ///< Value of the attribute Weights, or empty
    bool usesPorts{false};     ///< Whether the scheme is a PortFeedback

    /// @return The result of calling a helper's `setter` with the type name and the attributes.
    template <typename Setter>
    auto InvokeSetter(const Setter& setter) const
    {
        return setter(type,
                      attribute,
                      StringValue(value),
                      weightsPath.empty() ? "" : "Weights",
                      StringValue(weightsPath));
    }

    /// @return A new instance of the scheme.
    Ptr<Object> Create() const;

    /// @return The value of the attribute Bits, if set.
    std::optional<uint32_t> GetBits() const;
};

/// Values of --feedback that all programs accept, for the help text.
constexpr const char* FEEDBACK_HELP =
    "genie, perfect, none, rvq, dft, grassmannian, lloyd, neural, predictive, unquantized";

/// Additional values of --feedback that require antenna ports.
constexpr const char* PORT_FEEDBACK_HELP = ", type1, etype2, fetype2, etype2-predicted, onnx";

/// @return Whether the --feedback value `name` is one of NR's Type II codebooks.
bool IsTypeTwo(const std::string& name);

/**
 * Add --bits. If it is unset, an overridden default of a scheme's Bits attribute applies to that
 * scheme.
 */
void AddBitsFlag(Flags& flags, const std::string& defaultBits);

/**
 * @return --bits if it is set; otherwise the overridden default of Bits of the scheme `type`;
 *     otherwise the default of --bits. The flag must be from 1 to `maxBits`.
 */
uint32_t ReadBits(const Point& point, const std::string& type, uint32_t maxBits);

/**
 * @return The scheme from --feedback, --bits and --weights; `defaultScheme` if --feedback is empty.
 */
NamedScheme ReadFeedback(const Point& point, const std::string& defaultScheme = "");

/// @return --weights if the scheme `name` is neural or onnx; otherwise an empty string.
std::string ReadWeights(const Point& point, const std::string& name);

/// Throw InvalidSetting if --weights is set but none of `schemes` loads it.
void RequireWeightsUsed(const Point& point, const std::vector<NamedScheme>& schemes);

/// Throw InvalidSetting if --bits is set but none of `schemes` has a configurable report size.
void RequireBitsUsed(const Point& point, const std::vector<NamedScheme>& schemes);

} // namespace ns3::fddmimo

#endif // FDD_SCHEME_FLAGS_H
