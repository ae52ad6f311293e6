// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-type-two.h"

#include "fdd-type-two-search.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(TypeTwoFeedback);

TypeTwoCodec::TypeTwoCodec(TypeTwoCodebook codebook)
    : m_codebook(std::move(codebook))
{
    Require(m_codebook.instantCount == 1,
            "a TypeTwoCodec reports one instant, but its codebook has ",
            m_codebook.instantCount);
}

const TypeTwoCodebook&
TypeTwoCodec::GetCodebook() const
{
    return m_codebook;
}

BitVector
TypeTwoCodec::Encode(const ComplexMatrix& channel) const
{
    return EncodeLayers({&channel, 1});
}

ComplexMatrix
TypeTwoCodec::Decode(const BitVector& bits) const
{
    return std::move(DecodeLayers(bits, 1)[0]);
}

uint32_t
TypeTwoCodec::GetMaxRank() const
{
    return m_codebook.maxRank;
}

BitVector
TypeTwoCodec::EncodeLayers(std::span<const ComplexMatrix> layers) const
{
    return m_codebook.EncodePmi(SearchTypeTwo(m_codebook, layers));
}

std::vector<ComplexMatrix>
TypeTwoCodec::DecodeLayers(const BitVector& bits, uint32_t rank) const
{
    const TypeTwoPmi pmi = m_codebook.DecodePmi(bits, rank);
    std::vector<ComplexMatrix> layers;
    for (uint32_t layer = 0; layer < rank; ++layer)
    {
        ComplexMatrix& channel = layers.emplace_back(m_codebook.GetPrecoders(pmi, layer));
        channel = channel.conjugate();
    }
    return layers;
}

TypeId
TypeTwoFeedback::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::TypeTwoFeedback")
            .SetParent<PortFeedback>()
            .SetGroupName("FddMimo")
            .AddConstructor<TypeTwoFeedback>()
            .AddAttribute("Combination",
                          "paramCombination-r16 (1 to 8) of TS 38.214, Table 5.2.2.2.5-1; 0 "
                          "selects the combination from the attribute Bits.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&TypeTwoFeedback::m_combination)),
                          MakeUintegerChecker<uint32_t>(0, 8))
            .AddAttribute(
                "Bits",
                "Target report size, in bits. Of combinations 1 to 6, the one whose maximum report "
                "size is nearest is selected; 0 selects the last allowed one.",
                UintegerValue(0),
                Fixed(MakeUintegerAccessor(&TypeTwoFeedback::m_targetBitCount)),
                MakeUintegerChecker<uint32_t>(0, 10000000));
    return tid;
}

std::shared_ptr<const PortCodec>
TypeTwoFeedback::CreateCodec(const ArrayLayout& ports, uint32_t subbandCount) const
{
    // Combinations 7 and 8 are optional for a UE, and on UMa they perform worse than combination 6
    // at the same report size.
    const uint32_t maxCombination =
        std::min(TypeTwoCodebook::CountCombinations(ports, subbandCount), 6U);
    TypeTwoCodebook bestCodebook(ports,
                                 subbandCount,
                                 m_combination > 0 ? m_combination : maxCombination);
    const auto getSizeDifference = [&](const TypeTwoCodebook& codebook) {
        return std::abs(int64_t{codebook.CountBits(codebook.maxNonzeroPerLayer)} -
                        m_targetBitCount);
    };
    for (uint32_t combination = 1;
         m_combination == 0 && m_targetBitCount > 0 && combination < maxCombination;
         ++combination)
    {
        if (TypeTwoCodebook candidate(ports, subbandCount, combination);
            getSizeDifference(candidate) < getSizeDifference(bestCodebook))
        {
            bestCodebook = std::move(candidate);
        }
    }
    return std::make_shared<TypeTwoCodec>(std::move(bestCodebook));
}

} // namespace ns3::fddmimo
