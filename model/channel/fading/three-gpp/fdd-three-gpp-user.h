// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_USER_H
#define FDD_THREE_GPP_USER_H

#include "ns3/object.h"

namespace ns3::fddmimo
{

/**
 * The location type and array orientation of a user, for ThreeGppFading. Aggregate it to the node
 * before installing the cell.
 *
 * A node without this object uses the default attribute values.
 */
class ThreeGppUser : public Object
{
  public:
    /// The environment of a user, which determines its penetration loss.
    enum Location : uint8_t
    {
        OUTDOORS, ///< Outdoors, with no penetration loss
        INDOORS,  ///< Inside a building
        IN_CAR,   ///< Inside a car, with a penetration loss of N(9, 5^2) dB
    };

    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Location location{OUTDOORS}; ///< Attribute Location
    double bearing{0};           ///< Attribute Bearing, in degrees
    double downtilt{0};          ///< Attribute Downtilt, in degrees
    double slant{0};             ///< Attribute Slant, in degrees
};

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_USER_H
