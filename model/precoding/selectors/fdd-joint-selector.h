// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_JOINT_SELECTOR_H
#define FDD_JOINT_SELECTOR_H

#include "fdd-dimension-selector.h"

namespace ns3::fddmimo
{

/**
 * Selects each group's dimension jointly with its number of streams.
 *
 * A larger dimension increases the array gain and the number of possible streams, but leaves fewer
 * feedback bits per dimension. The feedback scheme predicts the CSI error of each configuration,
 * including quantisation, pilot noise and ageing. The zero-forcing rate with that error has a
 * closed form, and coordinate ascent over the groups maximises the sum rate. Only the dimensions
 * are applied; the scheduler selects the streams in each slot.
 */
class JointSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;
    bool DependsOnDoppler() const override;
};

} // namespace ns3::fddmimo

#endif // FDD_JOINT_SELECTOR_H
