// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-scheme-flags.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-port-feedback.h"
#include "ns3/fdd-require.h"

#include <algorithm>

namespace ns3::fddmimo
{

namespace
{

/**
 * Class name prefix and maximum of --bits, keyed by --feedback value. A maximum of 0 means that the
 * scheme has no per-sub-band size.
 */
const std::map<std::string, std::pair<std::string, uint32_t>> FEEDBACK_SCHEMES{
    {"genie", {"Genie", 0}},
    {"perfect", {"Perfect", 0}},
    {"none", {"No", 0}},
    {"unquantized", {"Unquantised", 0}},
    {"rvq", {"Rvq", MAX_CODEBOOK_BITS}},
    {"dft", {"Dft", MAX_CODEBOOK_BITS}},
    {"grassmannian", {"Grassmannian", MAX_CODEBOOK_BITS}},
    {"lloyd", {"Lloyd", MAX_CODEBOOK_BITS}},
    {"neural", {"Neural", 64}},
    {"predictive", {"Predictive", 64}},
    {"type1", {"TypeOne", 0}},
    {"etype2", {"TypeTwo", 0}},
    {"fetype2", {"PortSelection", 0}},
    {"etype2-predicted", {"PredictedTypeTwo", 0}},
    {"onnx", {"Onnx", 0}},
};

std::string
GetFeedbackTypeName(const std::string& classPrefix)
{
    return "ns3::fddmimo::" + classPrefix + "Feedback";
}

} // namespace

bool
IsTypeTwo(const std::string& name)
{
    return name == "etype2" || name == "fetype2" || name == "etype2-predicted";
}

void
AddBitsFlag(Flags& flags, const std::string& defaultBits)
{
    flags.AddSweep("bits",
                   "CSI report size per sub-band, in bits, excluding the 4 quality bits; for the "
                   "Type II codebooks and onnx, an explicit value is the total over all sub-bands "
                   "and selects the nearest supported size",
                   defaultBits);
}

std::optional<uint32_t>
NamedScheme::GetBits() const
{
    return attribute == "Bits" ? std::optional<uint32_t>(std::stoul(value)) : std::nullopt;
}

Ptr<Object>
NamedScheme::Create() const
{
    return InvokeSetter(
        [](const auto&... arguments) { return MakeCheckedFactory(arguments...).Create(); });
}

uint32_t
ReadBits(const Point& point, const std::string& type, uint32_t maxBits)
{
    const auto overriddenDefault =
        point.IsGiven("bits") ? std::nullopt : GetChangedDefault(type + "::Bits");
    return overriddenDefault ? std::stoul(*overriddenDefault) : point.GetCount("bits", 1, maxBits);
}

NamedScheme
ReadFeedback(const Point& point, const std::string& defaultScheme)
{
    std::vector<std::string> names;
    for (const auto& [name, scheme] : FEEDBACK_SCHEMES)
    {
        names.push_back(name);
    }
    const std::string name =
        point.GetText("feedback").empty() ? defaultScheme : point.GetWord("feedback", names);
    const auto& [classPrefix, maxBits] = FEEDBACK_SCHEMES.at(name);
    NamedScheme scheme{.name = name,
                       .type = GetFeedbackTypeName(classPrefix),
                       .weightsPath = ReadWeights(point, name)};
    if (maxBits > 0)
    {
        scheme.attribute = "Bits";
        scheme.value = std::to_string(ReadBits(point, scheme.type, maxBits));
    }
    scheme.usesPorts = TypeId::LookupByName(scheme.type).IsChildOf(PortFeedback::GetTypeId());
    if (const bool isTypeTwo = IsTypeTwo(name); isTypeTwo || name == "onnx")
    {
        if (const char* flag = isTypeTwo ? "combination" : "latent-bits"; point.IsGiven(flag))
        {
            Require(!point.IsGiven("bits"),
                    "--",
                    flag,
                    " and --bits both set the report size of ",
                    name,
                    "; set only one of them");
            scheme.attribute = isTypeTwo ? "Combination" : "BitsPerEntry";
            scheme.value = std::to_string(point.GetCount(flag,
                                                         1,
                                                         !isTypeTwo                   ? 16
                                                         : name == "etype2-predicted" ? 9
                                                                                      : 8));
        }
        else if (point.IsGiven("bits"))
        {
            scheme.attribute = "Bits";
            scheme.value = std::to_string(point.GetCount("bits", 1, 1e6));
        }
    }
    return scheme;
}

std::string
ReadWeights(const Point& point, const std::string& name)
{
    Require(!point.IsGiven("weights") || !point.GetText("weights").empty(),
            "--weights is empty, but needs a file name");
    return name.starts_with("neural") || name == "onnx" ? point.GetText("weights") : "";
}

void
RequireWeightsUsed(const Point& point, const std::vector<NamedScheme>& schemes)
{
    const auto loadsWeights = [](const NamedScheme& scheme) { return !scheme.weightsPath.empty(); };
    Require(!point.IsGiven("weights") || std::ranges::any_of(schemes, loadsWeights),
            "--weights has no effect, because no row uses a neural scheme or onnx; remove it");
}

void
RequireBitsUsed(const Point& point, const std::vector<NamedScheme>& schemes)
{
    const auto hasBits = [](const NamedScheme& scheme) { return scheme.GetBits().has_value(); };
    Require(!point.IsGiven("bits") || std::ranges::any_of(schemes, hasBits),
            "--bits has no effect, because no scheme of --feedback has a configurable report size; "
            "remove it");
}

} // namespace ns3::fddmimo
