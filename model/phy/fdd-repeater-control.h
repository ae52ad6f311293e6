// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_REPEATER_CONTROL_H
#define FDD_REPEATER_CONTROL_H

#include "fdd-phy.h"

namespace ns3::fddmimo
{

/// The part of a Repeater that RRC controls. It gives no access to the fading.
class RepeaterControl
{
  public:
    virtual ~RepeaterControl() = default;

    /**
     * Add the user of `link`, whose channel becomes the sum of the direct and repeated paths. All
     * users must have the same base station.
     */
    virtual void AddUser(PhyLink& link) = 0;

    /// Remove the user with radio ID `user`.
    virtual void RemoveUser(RadioId user) = 0;

    /// @return The maximum linear power gain.
    virtual double GetMaxGain() const = 0;
};

} // namespace ns3::fddmimo

#endif // FDD_REPEATER_CONTROL_H
