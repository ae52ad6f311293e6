// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-three-gpp-user.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/fdd-attributes.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(ThreeGppUser);

TypeId
ThreeGppUser::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::ThreeGppUser")
            .SetParent<Object>()
            .SetGroupName("FddMimo")
            .AddConstructor<ThreeGppUser>()
            .AddAttribute("Location",
                          "Environment of the user, which determines its penetration loss.",
                          EnumValue(OUTDOORS),
                          Fixed(MakeEnumAccessor<Location>(&ThreeGppUser::location)),
                          MakeEnumChecker(OUTDOORS, "outdoors", INDOORS, "indoors", IN_CAR, "car"))
            .AddAttribute("Bearing",
                          "Bearing of the user's array, anticlockwise from the x axis, in degrees.",
                          DoubleValue(0),
                          Fixed(MakeDoubleAccessor(&ThreeGppUser::bearing)),
                          MakeDoubleChecker<double>(-360, 360))
            .AddAttribute("Downtilt",
                          "Downtilt of the user's array, in degrees.",
                          DoubleValue(0),
                          Fixed(MakeDoubleAccessor(&ThreeGppUser::downtilt)),
                          MakeDoubleChecker<double>(-90, 90))
            .AddAttribute("Slant",
                          "Rotation of the user's array about its broadside, in degrees.",
                          DoubleValue(0),
                          Fixed(MakeDoubleAccessor(&ThreeGppUser::slant)),
                          MakeDoubleChecker<double>(-180, 180));
    return tid;
}

} // namespace ns3::fddmimo
