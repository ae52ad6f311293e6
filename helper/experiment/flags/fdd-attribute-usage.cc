// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-attribute-usage.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/fdd-require.h"
#include "ns3/pointer.h"
#include "ns3/string.h"

#include <algorithm>
#include <atomic>
#include <format>

namespace ns3::fddmimo
{

namespace
{

/// The accessor of a hidden attribute. ns-3 sets it in every new instance of its class or of a
/// subclass, which is the only construction hook that needs no code in the class.
class ConstructionProbe : public AttributeAccessor
{
  public:
    bool Set(ObjectBase* /*object*/, const AttributeValue& /*value*/) const override
    {
        isConstructed = true;
        return true;
    }

    bool Get(const ObjectBase* /*object*/, AttributeValue& /*value*/) const override
    {
        return true;
    }

    bool HasGetter() const override
    {
        return true;
    }

    /// @return False, so that ConfigStore does not save the attribute.
    bool HasSetter() const override
    {
        return false;
    }

    /// Whether the class has been instantiated
    mutable std::atomic<bool> isConstructed{false};
};

/// An attribute that is set on the command line.
struct WatchedAttribute
{
    std::string name;                   ///< Full name, such as ns3::fddmimo::Medium::Bandwidth
    TypeId type;                        ///< Class that declares the attribute
    Ptr<const ConstructionProbe> probe; ///< Detects instances that read the attribute
    bool isLinkedToFlag;                ///< Whether a flag takes its default from the attribute
};

std::vector<WatchedAttribute> g_watchedAttributes; ///< Filled by WatchAttributeUsage()

/// @return The probe of `type`, reset to its initial state. It is added on first use.
Ptr<const ConstructionProbe>
ResetProbe(TypeId type)
{
    // The name must differ from those of the parents' attributes.
    const std::string name = std::format("ConstructionProbe{}", type.GetUid());
    TypeId::AttributeInformation attribute;
    if (!type.LookupAttributeByName(name, &attribute))
    {
        attribute.accessor = Create<ConstructionProbe>();
        type.AddAttribute(name,
                          "Detects instances of this class.",
                          TypeId::ATTR_CONSTRUCT | TypeId::ATTR_GET,
                          BooleanValue(),
                          attribute.accessor,
                          MakeBooleanChecker());
    }
    const auto probe = StaticCast<const ConstructionProbe>(attribute.accessor);
    probe->isConstructed = false;
    return probe;
}

/// @return Whether no instance that reads `attribute` has been constructed.
bool
IsUnused(const WatchedAttribute& attribute)
{
    return !attribute.probe->isConstructed;
}

/// Throw InvalidSetting if `attribute` is unused.
void
RequireUsed(const WatchedAttribute& attribute)
{
    Require(!IsUnused(attribute),
            std::format("--{} has no effect, because no row uses {}; remove it, or select that "
                        "class with a flag such as --channel or --feedback",
                        attribute.name,
                        attribute.type.GetName()));
}

} // namespace

void
WatchAttributeUsage(const std::map<std::string, std::string>& arguments,
                    const std::set<std::string>& linkedAttributes)
{
    g_watchedAttributes.clear();
    std::map<std::string, std::string> pointerAttributes;
    for (const auto& [name, value] : arguments)
    {
        const size_t separatorIndex = name.rfind("::");
        TypeId type;
        TypeId::AttributeInformation attribute;
        if (!name.starts_with("ns3::fddmimo::") ||
            !TypeId::LookupByNameFailSafe(name.substr(0, separatorIndex), &type) ||
            !type.LookupAttributeByName(name.substr(separatorIndex + 2), &attribute))
        {
            continue;
        }
        // Every cell has HandoverSettings, but reads them only for a HandoverAlgorithm.
        const TypeId consumerType = type.GetName() == "ns3::fddmimo::HandoverSettings"
                                        ? TypeId::LookupByName("ns3::fddmimo::HandoverAlgorithm")
                                        : type;
        g_watchedAttributes.push_back(
            {name, type, ResetProbe(consumerType), linkedAttributes.contains(name)});
        if (DynamicCast<const PointerChecker>(attribute.checker))
        {
            pointerAttributes.emplace(name, value);
        }
    }
    // CommandLine created each pointer attribute's object before parsing the later arguments, which
    // may set that object's attributes. Setting the default again recreates the object.
    for (const auto& [name, value] : pointerAttributes)
    {
        Config::SetDefault(name, StringValue(value));
    }
}

void
RequireAttributesUsed()
{
    for (const WatchedAttribute& attribute : g_watchedAttributes)
    {
        if (!attribute.isLinkedToFlag)
        {
            RequireUsed(attribute);
        }
    }
}

void
RequireAttributesUsed(const std::function<void()>& buildRemainingRows)
{
    if (std::ranges::any_of(g_watchedAttributes, IsUnused))
    {
        buildRemainingRows();
    }
    std::ranges::for_each(g_watchedAttributes, RequireUsed);
}

void
RequireNoAttributeOf(const std::string& baseType, const std::string& reason)
{
    for (const WatchedAttribute& attribute : g_watchedAttributes)
    {
        Require(!attribute.type.IsChildOf(TypeId::LookupByName(baseType)),
                std::format("--{} has no effect, because {}", attribute.name, reason));
    }
}

} // namespace ns3::fddmimo
