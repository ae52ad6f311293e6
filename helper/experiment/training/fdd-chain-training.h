// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHAIN_TRAINING_H
#define FDD_CHAIN_TRAINING_H

#include "fdd-hop-training.h"

namespace ns3::fddmimo
{

/**
 * Train with the relay paper's recipe: 10,000 steps of 2,000 samples, on raw pilots.
 *
 * An encoder has hidden layers of 50N, 30N and 20N units (dense, batch norm, ReLU), followed by
 * tanh and stochastic binarisation with a straight-through gradient. A decoder has the hidden
 * layers in reverse order.
 *
 * @param contexts Feedback context of each hop, starting at the source. With two hops, the networks
 *     form the chain g_D, g_R, g_S and are trained end to end on the product of the gains (eq. 8).
 *     With one hop, they are trained on that hop's gain (eq. 14-15).
 * @param training Training settings.
 * @param initialNetworks Initial networks of this recipe, one entry per context; may be empty.
 * @return The trained networks, one entry per context.
 */
std::vector<HopNetworks> TrainPaperFeedback(std::span<const FeedbackContext> contexts,
                                            const FeedbackTraining& training,
                                            std::span<const HopNetworks> initialNetworks = {});

} // namespace ns3::fddmimo

#endif // FDD_CHAIN_TRAINING_H
