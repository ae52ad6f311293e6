// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-channel-samples.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/simulator.h"

namespace ns3::fddmimo
{

ChannelSamples
SampleFading(FadingModel& model, LinkSetup setup, size_t minSampleCount)
{
    Random seedGenerator(setup.seed);
    ChannelSamples samples;
    SubbandChannels channels;
    while (samples.size() < minSampleCount)
    {
        setup.seed = seedGenerator.Bits();
        model.CreateLink(setup)->Evaluate(Simulator::Now(), channels);
        Require(!channels.empty(),
                "the FadingModel returned 0 subbands, but must return at least 1");
        samples.insert(samples.end(), channels.begin(), channels.end());
    }
    return samples;
}

} // namespace ns3::fddmimo
