// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PACKED_CHANNEL_H
#define FDD_PACKED_CHANNEL_H

#include "ns3/fdd-matrix.h"

namespace ns3::fddmimo
{

/**
 * A link's channel in single precision, with one column per frequency sample. Each column holds
 * H^T, so that the transmit antennas are contiguous in memory.
 */
using PackedChannel = Eigen::MatrixXcf;

/// Set `target` to `scale` times the first `rowCount` rows of `matrix`, in row-major order.
void PackRows(const ComplexMatrix& matrix,
              Index rowCount,
              double scale,
              std::complex<float>* target);

/// Set `packed` to `channels`, which must all have the same shape.
void PackChannels(const SubbandChannels& channels, PackedChannel& packed);

/// Set `channels` to one matrix of `rowCount` rows for each column of `packed`.
void UnpackChannels(const Eigen::Ref<const PackedChannel>& packed,
                    Index rowCount,
                    SubbandChannels& channels);

/// Matrices of equal shape (receive antennas x ports), one for each frequency sample.
struct PackedSamples
{
    /// Construct an empty set of samples.
    PackedSamples() = default;

    /// Convert `channels`, which must all have the same shape, to single precision.
    PackedSamples(const SubbandChannels& channels);

    /// @return The number of ports.
    Index GetPortCount() const
    {
        return entries.rows() / antennaCount;
    }

    /**
     * @return The samples of `subband` among `subbandCount`, with one row per port, and one column
     *     per sample and antenna (sample-major).
     */
    Eigen::Map<const Eigen::MatrixXcf> GetSubband(Index subband, Index subbandCount) const
    {
        const Index sampleCount = entries.cols() / subbandCount;
        return {&entries(0, subband * sampleCount), GetPortCount(), antennaCount * sampleCount};
    }

    PackedChannel entries; ///< The transposed matrices, one per column
    Index antennaCount{1}; ///< Number of receive antennas
};

} // namespace ns3::fddmimo

#endif // FDD_PACKED_CHANNEL_H
