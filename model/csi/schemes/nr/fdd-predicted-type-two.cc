// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-predicted-type-two.h"

#include "fdd-doppler-codec.h"

#include "ns3/fdd-attributes.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(PredictedTypeTwoFeedback);

namespace
{

/**
 * Adapts a DopplerCodec to PortCodec. The columns of a layer are the concatenated sub-bands of all
 * instants.
 */
class MultiInstantCodec : public PortCodec
{
  public:
    explicit MultiInstantCodec(DopplerCodec codec)
        : m_codec(std::move(codec))
    {
    }

    BitVector Encode(const ComplexMatrix& channel) const override
    {
        return EncodeLayers({&channel, 1});
    }

    ComplexMatrix Decode(const BitVector& bits) const override
    {
        return DecodeLayers(bits, 1)[0];
    }

    uint32_t GetMaxRank() const override
    {
        return m_codec.GetCodebook().maxRank;
    }

    BitVector EncodeLayers(std::span<const ComplexMatrix> layers) const override
    {
        const Index subbandCount = m_codec.GetCodebook().subbandCount;
        std::vector<DopplerCodec::Layers> instants(m_codec.GetCodebook().instantCount);
        for (Index instant = 0; instant < std::ssize(instants); ++instant)
        {
            for (const ComplexMatrix& layer : layers)
            {
                instants[instant].emplace_back(
                    layer.middleCols(instant * subbandCount, subbandCount));
            }
        }
        return m_codec.Encode(instants);
    }

    std::vector<ComplexMatrix> DecodeLayers(const BitVector& bits, uint32_t rank) const override
    {
        const TypeTwoCodebook& codebook = m_codec.GetCodebook();
        const TypeTwoPmi pmi = codebook.DecodePmi(bits, rank);
        std::vector<ComplexMatrix> layers;
        for (uint32_t layer = 0; layer < rank; ++layer)
        {
            layers.emplace_back(codebook.GetPrecoders(pmi, layer).conjugate());
        }
        return layers;
    }

  private:
    DopplerCodec m_codec;
};

} // namespace

TypeId
PredictedTypeTwoFeedback::GetTypeId()
{
    using Self = PredictedTypeTwoFeedback;
    static TypeId tid =
        TypeId("ns3::fddmimo::PredictedTypeTwoFeedback")
            .SetParent<PortFeedback>()
            .SetGroupName("FddMimo")
            .AddConstructor<Self>()
            .AddAttribute("Combination",
                          "paramCombination-Doppler-r18 (1 to 9) of TS 38.214, Table 5.2.2.2.10-1; "
                          "0 selects the combination from the attribute Bits.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&Self::m_combination)),
                          MakeUintegerChecker<uint32_t>(0, 9))
            .AddAttribute(
                "Bits",
                "Target report size, in bits. Of combinations 1 to 7, the one whose maximum report "
                "size is nearest is selected; 0 selects the last allowed one.",
                UintegerValue(0),
                Fixed(MakeUintegerAccessor(&Self::m_targetBitCount)),
                MakeUintegerChecker<uint32_t>(0, 10000000))
            .AddAttribute("Instants",
                          "Number of predicted instants N4 in a report: 1, 2, 4 or 8.",
                          UintegerValue(1),
                          Fixed(MakeUintegerAccessor(&Self::m_instantCount)),
                          MakeUintegerChecker<uint32_t>(1, 8));
    return tid;
}

std::vector<Time>
PredictedTypeTwoFeedback::GetPredictionHorizons(const FeedbackContext& context) const
{
    // A report is applied at slot starts, so its mean time of use is earlier than the centre of the
    // period.
    std::vector<Time> horizons;
    for (uint32_t instant = 0; instant < m_instantCount; ++instant)
    {
        horizons.push_back(context.delay +
                           context.period * std::max((instant + 0.5) / m_instantCount - 0.1, 0.0));
    }
    return horizons;
}

std::shared_ptr<const PortCodec>
PredictedTypeTwoFeedback::CreateCodec(const ArrayLayout& ports, uint32_t subbandCount) const
{
    const auto getSizeDifference = [&](uint32_t combination) {
        const auto codebook =
            TypeTwoCodebook::CreateForPrediction(ports, subbandCount, combination, m_instantCount);
        return std::abs(int64_t{codebook.CountBits(codebook.maxNonzeroPerLayer)} -
                        m_targetBitCount);
    };
    const uint32_t maxCombination =
        TypeTwoCodebook::CountCombinations(ports, subbandCount) > 2 ? 7 : 2;
    uint32_t bestCombination = m_combination > 0 ? m_combination : maxCombination;
    for (uint32_t combination = 1;
         m_combination == 0 && m_targetBitCount > 0 && combination < maxCombination;
         ++combination)
    {
        bestCombination = getSizeDifference(combination) < getSizeDifference(bestCombination)
                              ? combination
                              : bestCombination;
    }
    return std::make_shared<MultiInstantCodec>(
        DopplerCodec(ports, subbandCount, bestCombination, m_instantCount));
}

} // namespace ns3::fddmimo
