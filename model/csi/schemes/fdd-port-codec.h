// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PORT_CODEC_H
#define FDD_PORT_CODEC_H

#include "ns3/fdd-bit-vector.h"
#include "ns3/fdd-matrix.h"

#include <span>

namespace ns3::fddmimo
{

/// Memoryless conversion between a channel and report bits. A channel is H^T (ports x sub-bands).
class PortCodec
{
  public:
    virtual ~PortCodec() = default;

    /// @return The bits of one layer's channel.
    virtual BitVector Encode(const ComplexMatrix& channel) const = 0;

    /**
     * @return The channel decoded from arbitrary `bits`, up to a scale and a phase in each
     *     sub-band.
     */
    virtual ComplexMatrix Decode(const BitVector& bits) const = 0;

    /// @return The maximum supported rank. The default is 4.
    virtual uint32_t GetMaxRank() const;

    /**
     * Encode several layers. By default, Encode() is called for each layer, and all results must
     * have the same length.
     *
     * @param layers Channel of each layer, strongest first: the conjugate of an eigenvector, with
     *     any scale.
     * @return The bits of all layers, excluding the rank.
     */
    virtual BitVector EncodeLayers(std::span<const ComplexMatrix> layers) const;

    /**
     * @return The channels of `rank` layers decoded from arbitrary `bits`, each in the format of
     *     Decode().
     */
    virtual std::vector<ComplexMatrix> DecodeLayers(const BitVector& bits, uint32_t rank) const;
};

} // namespace ns3::fddmimo

#endif // FDD_PORT_CODEC_H
