// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-packed-channel.h"

#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

void
PackRows(const ComplexMatrix& matrix, Index rowCount, double scale, std::complex<float>* target)
{
    if (matrix.rows() == 1)
    {
        ConvertEntries(matrix.data(), matrix.size(), scale, target);
        return;
    }
    for (Index row = 0; row < rowCount; ++row)
    {
        for (Index column = 0; column < matrix.cols(); ++column)
        {
            ConvertEntries(&matrix(row, column), 1, scale, target++);
        }
    }
}

void
PackChannels(const SubbandChannels& channels, PackedChannel& packed)
{
    packed.resize(channels[0].size(), std::ssize(channels));
    for (Index sample = 0; sample < packed.cols(); ++sample)
    {
        PackRows(channels[sample], channels[sample].rows(), 1, &packed(0, sample));
    }
}

void
UnpackChannels(const Eigen::Ref<const PackedChannel>& packed,
               Index rowCount,
               SubbandChannels& channels)
{
    const Index columnCount = packed.rows() / rowCount;
    channels.resize(packed.cols());
    for (Index sample = 0; sample < packed.cols(); ++sample)
    {
        ComplexMatrix& channel = channels[sample];
        channel.resize(rowCount, columnCount);
        const std::complex<float>* source = packed.col(sample).data();
        if (rowCount == 1)
        {
            ConvertEntries(source, columnCount, 1, channel.data());
            continue;
        }
        for (Index row = 0; row < rowCount; ++row)
        {
            for (Index column = 0; column < columnCount; ++column)
            {
                ConvertEntries(source++, 1, 1, &channel(row, column));
            }
        }
    }
}

PackedSamples::PackedSamples(const SubbandChannels& channels)
    : antennaCount(channels.at(0).rows())
{
    PackChannels(channels, entries);
}

} // namespace ns3::fddmimo
