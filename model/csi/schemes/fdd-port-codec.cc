// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-port-codec.h"

#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

uint32_t
PortCodec::GetMaxRank() const
{
    return MAX_RANK;
}

BitVector
PortCodec::EncodeLayers(std::span<const ComplexMatrix> layers) const
{
    BitVector bits = Encode(layers.front());
    const size_t bitsPerLayer = bits.GetSize();
    for (const ComplexMatrix& layer : layers.subspan(1))
    {
        const BitVector layerBits = Encode(layer);
        Require(layerBits.GetSize() == bitsPerLayer,
                "a PortCodec whose layers differ in length must override EncodeLayers()");
        bits.Append(layerBits, 0, bitsPerLayer);
    }
    return bits;
}

std::vector<ComplexMatrix>
PortCodec::DecodeLayers(const BitVector& bits, uint32_t rank) const
{
    const size_t bitsPerLayer = bits.GetSize() / rank;
    std::vector<ComplexMatrix> layers;
    for (uint32_t layer = 0; layer < rank; ++layer)
    {
        BitVector layerBits;
        layerBits.Append(bits, layer * bitsPerLayer, bitsPerLayer);
        layers.push_back(Decode(layerBits));
    }
    return layers;
}

} // namespace ns3::fddmimo
