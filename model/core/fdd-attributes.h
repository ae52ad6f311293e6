// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ATTRIBUTES_H
#define FDD_ATTRIBUTES_H

#include "ns3/attribute.h"
#include "ns3/object-factory.h"

namespace ns3::fddmimo
{

/// @return A wrapper of `accessor` that rejects a new value after the object is initialised.
Ptr<const AttributeAccessor> Fixed(Ptr<const AttributeAccessor> accessor);

/// Base class that counts attribute changes, so that dependent objects can update derived state.
class ChangeTracker
{
  public:
    virtual ~ChangeTracker() = default;

    /// Record that a Live() attribute was set, by incrementing the revision.
    virtual void OnAttributeChanged()
    {
        ++m_revision;
    }

    /// @return The revision, which increases each time a Live() attribute is set.
    uint64_t GetRevision() const
    {
        return m_revision;
    }

  private:
    uint64_t m_revision{0}; ///< Number of OnAttributeChanged() calls
};

/**
 * @return A wrapper of `accessor` that calls ChangeTracker::OnAttributeChanged() when the attribute
 *     of an initialised object is set.
 */
Ptr<const AttributeAccessor> Live(Ptr<const AttributeAccessor> accessor);

/// @return The range that `checker` accepts, as text such as "from 1 to 64".
std::string DescribeRange(const AttributeChecker& checker);

/**
 * Set attribute `name` of `factory`. Where ns-3 would abort, throw InvalidSetting with `value` and
 * the allowed range. An empty `name` is ignored.
 */
void SetCheckedAttribute(ObjectFactory& factory,
                         const std::string& name,
                         const AttributeValue& value);

/**
 * @return A factory for `type`, with the name-value pairs in `attributes` set by
 *     SetCheckedAttribute(). A pair with an empty name is skipped.
 */
template <typename... Attributes>
ObjectFactory
MakeCheckedFactory(const std::string& type, const Attributes&... attributes)
{
    ObjectFactory factory(type);
    [[maybe_unused]] std::string name;
    (
        [&] {
            if constexpr (std::is_base_of_v<AttributeValue, Attributes>)
            {
                SetCheckedAttribute(factory, name, attributes);
            }
            else
            {
                name = attributes;
            }
        }(),
        ...);
    return factory;
}

} // namespace ns3::fddmimo

#endif // FDD_ATTRIBUTES_H
