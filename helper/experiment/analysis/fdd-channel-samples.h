// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHANNEL_SAMPLES_H
#define FDD_CHANNEL_SAMPLES_H

#include "ns3/fdd-fading-model.h"
#include "ns3/fdd-sample-files.h"

namespace ns3::fddmimo
{

/**
 * @return At least `minSampleCount` channel samples of a started `model`: all subbands of
 *     successive links, each with a new seed.
 */
ChannelSamples SampleFading(FadingModel& model, LinkSetup setup, size_t minSampleCount);

} // namespace ns3::fddmimo

#endif // FDD_CHANNEL_SAMPLES_H
