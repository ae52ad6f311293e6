// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PACKED_BEAMS_H
#define FDD_PACKED_BEAMS_H

#include "fdd-transmission.h"

#include "ns3/fdd-small-products.h"

#include <span>

namespace ns3::fddmimo
{

/**
 * The beams B of an allocation, scaled by the stream amplitudes and stored in single precision.
 */
class PackedBeams
{
  public:
    /// Store the `beams` of `streams`.
    void SetBeams(const ComplexMatrix& beams, std::span<const Transmission::Stream> streams);

    /// @return The stream count, padded with zero streams to fill a SIMD register.
    Index GetRowCount() const
    {
        return m_rowCount;
    }

    /**
     * Compute the amplitude of each stream at each antenna of a receiver.
     *
     * @param channel The entries of H^T.
     * @param nextChannel Entries of the same size to prefetch for a later call.
     * @param gain Linear power gain.
     * @param amplitudes Set to sqrt(gain) (H B)^T (GetRowCount() x receive antennas).
     * @return |H B|^2.
     */
    template <typename Block>
    float ComputeReceivedAmplitudes(const std::complex<float>* channel,
                                    const std::complex<float>* nextChannel,
                                    double gain,
                                    Block amplitudes) const
    {
        return MultiplyPadded({m_entries.data(),
                               channel,
                               m_rowCount,
                               m_antennaCount,
                               amplitudes.cols(),
                               static_cast<float>(std::sqrt(gain)),
                               amplitudes.data(),
                               amplitudes.outerStride(),
                               nextChannel});
    }

  private:
    Index m_antennaCount{0};    ///< Number of transmit antennas
    Index m_rowCount{0};        ///< Result of GetRowCount()
    Eigen::VectorXcf m_entries; ///< Entries of B^T, followed by spare capacity
};

} // namespace ns3::fddmimo

#endif // FDD_PACKED_BEAMS_H
