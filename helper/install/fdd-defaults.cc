// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-defaults.h"

#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-require.h"
#include "ns3/global-value.h"
#include "ns3/integer.h"
#include "ns3/nstime.h"
#include "ns3/pointer.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <iomanip>
#include <set>

namespace ns3::fddmimo
{

namespace
{

std::set<std::string> g_commandLineAttributes; ///< Names of the attributes set on the command line

std::optional<TypeId::AttributeInformation>
FindAttribute(const std::string& attribute)
{
    const size_t separatorPosition = attribute.rfind("::");
    TypeId type;
    TypeId::AttributeInformation attributeInfo;
    const bool isFound =
        separatorPosition != std::string::npos &&
        TypeId::LookupByNameFailSafe(attribute.substr(0, separatorPosition), &type) &&
        type.LookupAttributeByName(attribute.substr(separatorPosition + 2), &attributeInfo);
    return isFound ? std::optional(attributeInfo) : std::nullopt;
}

std::vector<std::string>
SplitOnSeparators(const std::string& text, const char* separators)
{
    std::vector<std::string> tokens;
    return boost::split(tokens, text, boost::is_any_of(separators));
}

template <typename Number>
bool
IsParsableAs(const std::string& text)
{
    Number parsedValue{};
    return boost::conversion::try_lexical_convert(text, parsedValue);
}

/**
 * Throw InvalidSetting unless `text` is Type or Type[Name=value|Name=value], where Type is a
 * constructible subclass of `baseType`.
 */
void
CheckObjectValue(const std::string& name, const std::string& text, const TypeId& baseType)
{
    const size_t bracketPosition = text.find('[');
    const std::string typeName = text.substr(0, bracketPosition);
    TypeId type;
    Require(TypeId::LookupByNameFailSafe(typeName, &type) && type.IsChildOf(baseType) &&
                type.HasConstructor() &&
                (bracketPosition == std::string::npos || text.ends_with(']')),
            "--",
            name,
            " is '",
            text,
            "', but must name a subclass of ",
            baseType.GetName());
    if (bracketPosition != std::string::npos &&
        text.find('[', bracketPosition + 1) == std::string::npos)
    {
        for (const std::string& setting :
             SplitOnSeparators(text.substr(bracketPosition + 1, text.size() - bracketPosition - 2),
                               "|"))
        {
            const size_t equalsPosition = setting.find('=');
            RegisterArgument(typeName + "::" + setting.substr(0, equalsPosition),
                             setting.substr(equalsPosition + 1));
        }
    }
}

void
CheckValue(const std::string& name, const std::string& text, const AttributeChecker& checker)
{
    const auto requireValid = [&](bool condition, const std::string& allowedDescription) {
        Require(condition, "--", name, " is '", text, "', but must be ", allowedDescription);
    };
    const std::string valueTypeName = checker.GetValueTypeName();
    if (const auto* pointerChecker = dynamic_cast<const PointerChecker*>(&checker))
    {
        CheckObjectValue(name, text, pointerChecker->GetPointeeTypeId());
        return;
    }
    if (valueTypeName.starts_with("ns3::EnumValue"))
    {
        const std::string enumNames = checker.GetUnderlyingTypeInformation();
        requireValid(std::ranges::contains(SplitOnSeparators(enumNames, "|"), text),
                     "one of " + enumNames);
    }
    else if (valueTypeName == "ns3::UintegerValue")
    {
        requireValid(IsParsableAs<uint64_t>(text) && text[0] != '-', "a non-negative integer");
    }
    else if (valueTypeName == "ns3::IntegerValue")
    {
        requireValid(IsParsableAs<int64_t>(text), "an integer");
    }
    else if (valueTypeName == "ns3::DoubleValue")
    {
        requireValid(IsParsableAs<double>(text) && std::isfinite(ParseNumber("--" + name, text)),
                     "a finite number");
    }
    else if (valueTypeName == "ns3::TimeValue")
    {
        const size_t unitPosition =
            std::min(text.find_first_not_of("+-0123456789.eE"), text.size());
        requireValid(
            IsParsableAs<double>(text.substr(0, unitPosition)) &&
                std::ranges::contains(SplitOnSeparators(" s ms us ns ps fs min h d y", " "),
                                      text.substr(unitPosition)),
            "a time such as 5ms");
    }
    requireValid(checker.CreateValidValue(StringValue(text)) != nullptr, DescribeRange(checker));
}

} // namespace

std::optional<std::string>
GetChangedDefault(const std::string& attribute)
{
    const auto attributeInfo = FindAttribute(attribute);
    Require(attributeInfo.has_value(), "unknown attribute ", attribute);
    const Ptr<const AttributeChecker> checker = attributeInfo->checker;
    const Ptr<AttributeValue> value = checker->CreateValidValue(*attributeInfo->initialValue);
    // ConfigStore sets every default to its existing value, which does not count as a change.
    const auto originalValue = checker->CreateValidValue(*attributeInfo->originalInitialValue);
    if (attributeInfo->initialValue == attributeInfo->originalInitialValue ||
        (!g_commandLineAttributes.contains(attribute) &&
         value->SerializeToString(checker) == originalValue->SerializeToString(checker)))
    {
        return {};
    }
    if (const auto timeValue = DynamicCast<TimeValue>(value))
    {
        return Concatenate(std::setprecision(12), timeValue->Get().GetSeconds() * 1e3, "ms");
    }
    if (const auto doubleValue = DynamicCast<DoubleValue>(value))
    {
        return Concatenate(std::setprecision(15), doubleValue->Get());
    }
    return value->SerializeToString(checker);
}

void
SetUnlessChanged(ObjectFactory& factory, const std::string& name, const AttributeValue& value)
{
    if (!GetChangedDefault(factory.GetTypeId().GetName() + "::" + name))
    {
        SetCheckedAttribute(factory, name, value);
    }
}

void
RegisterArgument(const std::string& name, const std::string& text)
{
    if (const auto attribute = FindAttribute(name))
    {
        CheckValue(name, text, *attribute->checker);
        g_commandLineAttributes.insert(name);
    }
    for (auto globalIt = GlobalValue::Begin(); globalIt != GlobalValue::End(); ++globalIt)
    {
        if ((*globalIt)->GetName() == name)
        {
            CheckValue(name, text, *(*globalIt)->GetChecker());
        }
    }
    if (name == "RngSeed")
    {
        // The ns-3 generator requires a seed below the smaller of its two moduli.
        Require(ParseNumber(name, text) >= 1 && ParseNumber(name, text) < 4294944443,
                "--RngSeed is ",
                text,
                ", but must be from 1 to 4294944442");
    }
}

} // namespace ns3::fddmimo
