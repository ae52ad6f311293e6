// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-doppler-codec.h"

#include "fdd-type-two-search.h"

#include "ns3/fdd-require.h"

namespace ns3::fddmimo
{

DopplerCodec::DopplerCodec(const ArrayLayout& ports,
                           uint32_t subbandCount,
                           uint32_t combination,
                           uint32_t instantCount)
    : m_codebook(
          TypeTwoCodebook::CreateForPrediction(ports, subbandCount, combination, instantCount))
{
}

const TypeTwoCodebook&
DopplerCodec::GetCodebook() const
{
    return m_codebook;
}

BitVector
DopplerCodec::Encode(std::span<const Layers> instants) const
{
    Require(instants.size() == m_codebook.instantCount,
            "there are ",
            instants.size(),
            " instants to report, but N4 is ",
            m_codebook.instantCount);
    Layers concatenatedLayers;
    for (const Layers& layers : instants)
    {
        Require(layers.size() == instants[0].size(),
                "the instants of one report must have one rank, but have ",
                instants[0].size(),
                " and ",
                layers.size(),
                " layers");
        concatenatedLayers.insert(concatenatedLayers.end(), layers.begin(), layers.end());
    }
    return m_codebook.EncodePmi(SearchTypeTwo(m_codebook, concatenatedLayers));
}

std::vector<DopplerCodec::Layers>
DopplerCodec::Decode(const BitVector& bits, uint32_t rank) const
{
    const TypeTwoPmi pmi = m_codebook.DecodePmi(bits, rank);
    std::vector<Layers> instants(m_codebook.instantCount);
    for (uint32_t layer = 0; layer < rank; ++layer)
    {
        const ComplexMatrix precoders = m_codebook.GetPrecoders(pmi, layer);
        for (uint32_t s = 0; s < instants.size(); ++s)
        {
            instants[s].emplace_back(
                precoders.middleCols(s * m_codebook.subbandCount, m_codebook.subbandCount)
                    .conjugate());
        }
    }
    return instants;
}

} // namespace ns3::fddmimo
