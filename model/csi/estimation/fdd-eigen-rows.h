// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_EIGEN_ROWS_H
#define FDD_EIGEN_ROWS_H

#include "ns3/fdd-packed-channel.h"

#include <cstdint>

namespace ns3::fddmimo
{

/**
 * Compute the dominant eigenmodes of each sub-band's channel.
 *
 * @param frequencySamples H at each frequency sample (antennas x ports), with the same number of
 *     samples in each sub-band.
 * @param layerCount Number of eigenmodes; at most the number of antennas and of ports.
 * @param rows One column per sub-band, each set to the conjugate eigenvectors of the mean of H^H H
 *     (layers x ports, row-major), scaled by the square roots of their eigenvalues. The phase of
 *     each row is that of the receive combiner nearest to the previous sub-band's.
 */
void ComputeEigenRows(const PackedSamples& frequencySamples,
                      uint32_t layerCount,
                      Eigen::Ref<PackedChannel> rows);

} // namespace ns3::fddmimo

#endif // FDD_EIGEN_ROWS_H
