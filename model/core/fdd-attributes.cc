// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-attributes.h"

#include "fdd-require.h"

#include "ns3/nstime.h"
#include "ns3/object.h"

namespace ns3::fddmimo
{

namespace
{

/// Accessor decorator that rejects (Fixed) or reports (Live) a change after initialisation.
class ChangeCheckingAccessor : public AttributeAccessor
{
  public:
    ChangeCheckingAccessor(Ptr<const AttributeAccessor> wrappedAccessor, bool isLive)
        : m_wrappedAccessor(wrappedAccessor),
          m_isLive(isLive)
    {
    }

    bool Set(ObjectBase* object, const AttributeValue& value) const override
    {
        if (!dynamic_cast<Object&>(*object).IsInitialized())
        {
            return m_wrappedAccessor->Set(object, value);
        }
        const TypeId::AttributeInformation attribute = FindAttribute(object->GetInstanceTypeId());
        const Ptr<AttributeValue> oldValue = attribute.checker->Create();
        m_wrappedAccessor->Get(object, *oldValue);
        const bool isUnchanged = oldValue->SerializeToString(attribute.checker) ==
                                 value.SerializeToString(attribute.checker);
        Require(
            isUnchanged || m_isLive,
            object->GetInstanceTypeId().GetName(),
            "::",
            attribute.name,
            " cannot change once the simulation uses it; set it on the helper, before Install()");
        if (m_isLive)
        {
            if (!m_wrappedAccessor->Set(object, value))
            {
                return false;
            }
            dynamic_cast<ChangeTracker&>(*object).OnAttributeChanged();
        }
        return true;
    }

    bool Get(const ObjectBase* object, AttributeValue& value) const override
    {
        return m_wrappedAccessor->Get(object, value);
    }

    bool HasGetter() const override
    {
        return true;
    }

    bool HasSetter() const override
    {
        return true;
    }

  private:
    /// @return The attribute of `type`, or of one of its base types, that uses this accessor.
    TypeId::AttributeInformation FindAttribute(const TypeId& type) const
    {
        for (size_t i = 0; i < type.GetAttributeN(); ++i)
        {
            if (PeekPointer(type.GetAttribute(i).accessor) == this)
            {
                return type.GetAttribute(i);
            }
        }
        return FindAttribute(type.GetParent());
    }

    Ptr<const AttributeAccessor> m_wrappedAccessor;
    bool m_isLive;
};

std::string
FormatMilliseconds(const Time& time)
{
    return Concatenate(time.GetSeconds() * 1e3, " ms");
}

} // namespace

Ptr<const AttributeAccessor>
Fixed(Ptr<const AttributeAccessor> accessor)
{
    return Create<ChangeCheckingAccessor>(accessor, false);
}

Ptr<const AttributeAccessor>
Live(Ptr<const AttributeAccessor> accessor)
{
    return Create<ChangeCheckingAccessor>(accessor, true);
}

void
SetCheckedAttribute(ObjectFactory& factory, const std::string& name, const AttributeValue& value)
{
    const TypeId type = factory.GetTypeId();
    if (TypeId::AttributeInformation attribute; !name.empty())
    {
        Require(type.LookupAttributeByName(name, &attribute),
                type.GetName(),
                " has no attribute ",
                name);
        Require((attribute.flags & TypeId::ATTR_CONSTRUCT) != 0,
                type.GetName(),
                "::",
                name,
                " is read-only");
        if (!attribute.checker->CreateValidValue(value))
        {
            const auto* timeValue = dynamic_cast<const TimeValue*>(&value);
            ThrowInvalidSetting(type.GetName(),
                                "::",
                                name,
                                " is ",
                                timeValue ? FormatMilliseconds(timeValue->Get())
                                          : value.SerializeToString(attribute.checker),
                                ", but must be ",
                                DescribeRange(*attribute.checker));
        }
        factory.Set(name, value);
    }
}

std::string
DescribeRange(const AttributeChecker& checker)
{
    // ns-3 formats the range of a numeric attribute as "type min:max".
    std::string typeDescription = checker.HasUnderlyingTypeInformation()
                                      ? checker.GetUnderlyingTypeInformation()
                                      : checker.GetValueTypeName();
    const size_t spaceIndex = typeDescription.find(' ');
    const size_t colonIndex = typeDescription.find(':', spaceIndex);
    if (colonIndex == std::string::npos)
    {
        return typeDescription;
    }
    const auto formatBound = [&](const std::string& bound) {
        return typeDescription.starts_with("Time ") ? FormatMilliseconds(Time(bound)) : bound;
    };
    return "from " +
           formatBound(typeDescription.substr(spaceIndex + 1, colonIndex - spaceIndex - 1)) +
           " to " + formatBound(typeDescription.substr(colonIndex + 1));
}

} // namespace ns3::fddmimo
