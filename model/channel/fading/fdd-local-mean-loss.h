// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LOCAL_MEAN_LOSS_H
#define FDD_LOCAL_MEAN_LOSS_H

#include "ns3/propagation-loss-model.h"

namespace ns3::fddmimo
{

/**
 * A loss model whose path gain is the local mean power of its fading model's samples.
 *
 * The fading is normalised by the same value at the same time, so LinkTable evaluates this model in
 * every slot. The product of path gain and fading then equals the sample exactly.
 */
class LocalMeanLossModel : public PropagationLossModel
{
  public:
    /**
     * @return The ratio of a link's local mean power to its mean power since time 0. It multiplies
     *     a pinned SNR or another model's path gain, which preserves the slow fading of the
     *     samples.
     */
    virtual double GetRelativeGain(Ptr<MobilityModel> site, Ptr<MobilityModel> user) const = 0;

    /// Throw InvalidSetting if the link's samples have too much power to include a path loss.
    virtual void RequirePathLoss(Ptr<MobilityModel> site, Ptr<MobilityModel> user) const = 0;
};

} // namespace ns3::fddmimo

#endif // FDD_LOCAL_MEAN_LOSS_H
