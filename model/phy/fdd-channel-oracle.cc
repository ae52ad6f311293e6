// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-channel-oracle.h"

#include "ns3/fdd-link-table.h"
#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

CovarianceFactor
ChannelOracle::GetCovariance() const
{
    return m_link.m_links->GetCovariance(m_link.m_linkId);
}

void
ChannelOracle::ReadPortChannels(const ComplexMatrix* portBeams, PackedSamples& channels) const
{
    LinkTable& links = *m_link.m_links;
    const PackedChannel& packed = links.GetPackedChannel(m_link.m_linkId, Direction::DOWNLINK);
    channels.antennaCount = links.GetUserAntennaCount(m_link.m_linkId);
    if (!portBeams || (portBeams->rows() == portBeams->cols() && portBeams->isIdentity(0)))
    {
        channels.entries = packed;
        return;
    }

    // Converting the beams to single precision takes as long as multiplying them by a few rows.
    const Index antennaCount = portBeams->rows();
    const Index portCount = portBeams->cols();
    const Index rowCount = channels.antennaCount * packed.cols();
    const auto channelRows = PackedChannel::Map(packed.data(), antennaCount, rowCount);
    channels.entries.resize(channels.antennaCount * portCount, packed.cols());
    auto portRows = PackedChannel::Map(channels.entries.data(), portCount, rowCount);
    if (constexpr Index MIN_TRANSPOSED_ROW_COUNT = 8; rowCount >= MIN_TRANSPOSED_ROW_COUNT)
    {
        thread_local Eigen::VectorXcf buffer;
        auto transposedBeams = MapScratch(buffer, portCount, antennaCount);
        transposedBeams = portBeams->transpose().cast<std::complex<float>>();
        MultiplyFloats(transposedBeams, channelRows, portRows);
        return;
    }
    thread_local ComplexVector buffer;
    auto scratch = MapScratch(buffer, antennaCount + portCount, 1).col(0);
    for (Index row = 0; row < rowCount; ++row)
    {
        ConvertEntries(channelRows.col(row).data(), antennaCount, 1, scratch.data());
        MultiplyTransposed(*portBeams, scratch.head(antennaCount), scratch.tail(portCount));
        ConvertEntries(&scratch[antennaCount], portCount, 1, &portRows(0, row));
    }
}

} // namespace ns3::fddmimo
