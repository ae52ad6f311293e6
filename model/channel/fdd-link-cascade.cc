// SPDX-License-Identifier: GPL-2.0-only

// The members of LinkTable for links that are the sum of a direct path and a path through a
// repeater.

#include "fdd-link-table.h"

#include <cmath>

namespace ns3::fddmimo
{

LinkId
LinkTable::ConnectLink(const Cascade& cascade)
{
    Link& directLink = m_links[cascade.directLink];
    const LinkId id = directLink.cascadeLink.value_or(m_links.size());
    if (!directLink.cascadeLink)
    {
        directLink.cascadeLink = id;
        m_links.push_back({{id}, {}, directLink.txNode, directLink.rxNode, {}, directLink.path});
    }
    m_links[id].bands = {};
    m_links[id].packedStates = {};
    m_links[id].cascade = cascade;
    return id;
}

double
LinkTable::GetRepeaterPathGain(const Cascade& cascade) const
{
    return static_cast<double>(cascade.beams->accessBeam.size()) * cascade.beams->gain *
           m_links[cascade.donorLink].pathGain * m_links[cascade.accessLink].pathGain;
}

void
LinkTable::ComputeCascadeChannels(const Link& link, Direction direction, SubbandChannels& channels)
{
    const Cascade& cascade = link.cascade.value();
    const SubbandChannels& donorChannels = GetChannels(cascade.donorLink, direction);
    const SubbandChannels& accessChannels = GetChannels(cascade.accessLink, direction);
    channels = GetChannels(cascade.directLink, direction);
    const double repeaterAmplitude =
        std::sqrt(GetRepeaterPathGain(cascade) / GetPathGain(link.id) /
                  static_cast<double>(cascade.beams->accessBeam.size()));
    const double directAmplitude =
        std::sqrt(m_links[cascade.directLink].pathGain / GetPathGain(link.id));
    for (size_t frequencySample = 0; frequencySample < channels.size(); ++frequencySample)
    {
        const ComplexVector accessResponse =
            repeaterAmplitude *
            accessChannels[frequencySample].lazyProduct(cascade.beams->accessBeam);
        const ComplexVector donorResponse =
            donorChannels[frequencySample].transpose().lazyProduct(cascade.beams->donorBeam);
        channels[frequencySample] = directAmplitude * channels[frequencySample] +
                                    accessResponse.lazyProduct(donorResponse.transpose());
    }
}

} // namespace ns3::fddmimo
