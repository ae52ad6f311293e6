// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-port-selection.h"

#include "fdd-type-two-codebook.h"
#include "fdd-type-two.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <numeric>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(PortSelectionFeedback);

namespace
{

/**
 * @return The beams of the strongest angle-delay eigenmode pairs of `context`, for the first and
 *     then the second polarisation. Each beam is a unit-norm column: H^T stacked by sub-band. If
 *     there are more ports than pairs, the remaining columns are zero.
 */
ComplexMatrix
ComputePortBeams(const FeedbackContext& context, Index portCount)
{
    const ComplexMatrix factor = context.statistics->GetModes().ComputeFactor();
    const Index antennasPerPolarisation = factor.rows() / 2;
    const Eigenmodes angleModes =
        ComputeEigenmodes(ComputeOuterProduct(factor.topRows(antennasPerPolarisation)) +
                          ComputeOuterProduct(factor.bottomRows(antennasPerPolarisation)));
    const Eigenmodes delayModes =
        context.delayModes
            ? *context.delayModes
            : ComputeEigenmodes(ComplexMatrix::Identity(context.subbands, context.subbands));
    std::vector<Index> pairs(antennasPerPolarisation * delayModes.values.size());
    std::ranges::iota(pairs, 0);
    std::ranges::stable_sort(pairs, std::greater(), [&](Index pair) {
        return angleModes.values[pair % antennasPerPolarisation] *
               delayModes.values[pair / antennasPerPolarisation];
    });

    ComplexMatrix beams = ComplexMatrix::Zero(factor.rows() * context.subbands, portCount);
    for (Index n = 0; n < std::min(portCount / 2, std::ssize(pairs)); ++n)
    {
        for (Index blockIndex = 0; blockIndex < 2 * Index{context.subbands}; ++blockIndex)
        {
            beams.col(blockIndex % 2 * portCount / 2 + n)
                .segment(blockIndex * antennasPerPolarisation, antennasPerPolarisation) =
                (angleModes.vectors.col(pairs[n] % antennasPerPolarisation) *
                 delayModes.vectors(blockIndex / 2, pairs[n] / antennasPerPolarisation))
                    .conjugate();
        }
    }
    return beams;
}

/**
 * Adapts a codec for beamformed ports to a channel over the antenna ports. The encoder uses only
 * the channel components that are observable on the beamformed ports.
 */
class BeamformedCodec : public PortCodec
{
  public:
    BeamformedCodec(std::shared_ptr<const TypeTwoCodec> codec, const FeedbackContext& context)
        : m_codec(std::move(codec)),
          m_antennaPortCount(context.statistics->GetPorts()),
          m_beams(ComputePortBeams(context, m_codec->GetCodebook().portCount)),
          m_tapBasis(m_codec->GetCodebook()
                         .delayBasis.topRows(m_codec->GetCodebook().CountTaps(1))
                         .conjugate())
    {
        // The user fits each port's taps by least squares.
        ComplexMatrix basis = m_beams.replicate(1, m_tapBasis.rows());
        for (Index entry = 0; entry < m_tapBasis.size(); ++entry)
        {
            basis.block(entry / m_tapBasis.rows() * m_antennaPortCount,
                        entry % m_tapBasis.rows() * m_beams.cols(),
                        m_antennaPortCount,
                        m_beams.cols()) *= m_tapBasis(entry);
        }
        ComplexMatrix gram = ComputeAdjointProduct(basis, basis);
        gram.diagonal().array() += 0.03 * gram.diagonal().real().maxCoeff();
        InvertPositiveDefinite(gram);
        m_leastSquaresMatrix = ComputeProduct(gram, basis.adjoint());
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
        return m_codec->GetMaxRank();
    }

    BitVector EncodeLayers(std::span<const ComplexMatrix> layers) const override
    {
        std::vector<ComplexMatrix> portLayers;
        ComplexMatrix tapCoefficients(m_beams.cols(), m_tapBasis.rows());
        for (const ComplexMatrix& layer : layers)
        {
            Multiply(m_leastSquaresMatrix, ViewAsColumn(layer), ViewAsColumn(tapCoefficients));
            portLayers.push_back(ComputeProduct(tapCoefficients, m_tapBasis));
        }
        return m_codec->EncodeLayers(portLayers);
    }

    std::vector<ComplexMatrix> DecodeLayers(const BitVector& bits, uint32_t rank) const override
    {
        std::vector<ComplexMatrix> layers = m_codec->DecodeLayers(bits, rank);
        for (ComplexMatrix& layer : layers)
        {
            const ComplexMatrix portLayer =
                std::exchange(layer, ComplexMatrix(m_antennaPortCount, layer.cols()));
            for (Index k = 0; k < layer.cols(); ++k)
            {
                Multiply(m_beams.middleRows(k * m_antennaPortCount, m_antennaPortCount),
                         portLayer.col(k),
                         layer.col(k));
            }
        }
        return layers;
    }

  private:
    std::shared_ptr<const TypeTwoCodec> m_codec;
    Index m_antennaPortCount; ///< Number of antenna ports
    ComplexMatrix m_beams;    ///< Port beams from ComputePortBeams()
    ComplexMatrix m_tapBasis; ///< Delay basis (M x sub-bands)
    /// Least-squares map from a channel to the tap coefficients of each port
    ComplexMatrix m_leastSquaresMatrix;
};

} // namespace

TypeId
PortSelectionFeedback::GetTypeId()
{
    using Self = PortSelectionFeedback;
    static TypeId tid =
        TypeId("ns3::fddmimo::PortSelectionFeedback")
            .SetParent<PortFeedback>()
            .SetGroupName("FddMimo")
            .AddConstructor<Self>()
            .AddAttribute("Ports",
                          "Number of CSI-RS ports P of each user: 4, 8, 12, 16, 24 or 32.",
                          UintegerValue(16),
                          Fixed(MakeUintegerAccessor(&Self::m_dedicatedPortCount)),
                          MakeUintegerChecker<uint32_t>(4, 32))
            .AddAttribute("Combination",
                          "paramCombination-r17 (1 to 8) of TS 38.214, Table 5.2.2.2.7-1; 0 "
                          "selects the combination from the attribute Bits.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&Self::m_combination)),
                          MakeUintegerChecker<uint32_t>(0, 8))
            .AddAttribute("Bits",
                          "Target report size, in bits. The combination whose maximum report size "
                          "is nearest is selected; 0 selects the largest allowed size.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&Self::m_targetBitCount)),
                          MakeUintegerChecker<uint32_t>(0, 10000000));
    return tid;
}

uint32_t
PortSelectionFeedback::GetDedicatedPortCount() const
{
    return m_dedicatedPortCount;
}

std::shared_ptr<const PortCodec>
PortSelectionFeedback::CreateCodec(const ArrayLayout& ports, uint32_t subbandCount) const
{
    Require(ports.polarisationCount == 2,
            "port selection needs two polarisations, or an array that splits into equal halves, "
            "but there are ",
            ports.GetAntennaCount(),
            " antenna ports");
    const auto createCodebook = [&](uint32_t combination) {
        return TypeTwoCodebook::ForPortSelection(m_dedicatedPortCount,
                                                 subbandCount,
                                                 combination,
                                                 2);
    };
    const auto getSizeDifference = [&](uint32_t combination) {
        const TypeTwoCodebook codebook = createCodebook(combination);
        return std::abs(int64_t{codebook.CountBits(codebook.maxNonzeroPerLayer)} -
                        (m_targetBitCount > 0 ? m_targetBitCount : 10000000));
    };
    // Combinations 1 and 6 need a multiple of 8 ports, combinations 5 to 8 need at least two
    // sub-bands, and combinations 7 and 8 need fewer than 32 ports.
    uint32_t bestCombination = m_combination > 0 ? m_combination : 4;
    for (uint32_t candidate = 1;
         m_combination == 0 && candidate <= (subbandCount == 1            ? 4U
                                             : m_dedicatedPortCount == 32 ? 6U
                                                                          : 8U);
         ++candidate)
    {
        bestCombination = (m_dedicatedPortCount % 8 == 0 || candidate % 5 != 1) &&
                                  getSizeDifference(candidate) < getSizeDifference(bestCombination)
                              ? candidate
                              : bestCombination;
    }
    return std::make_shared<TypeTwoCodec>(createCodebook(bestCombination));
}

std::shared_ptr<const PortCodec>
PortSelectionFeedback::GetLinkCodec(const FeedbackContext& context)
{
    return std::make_shared<BeamformedCodec>(
        std::static_pointer_cast<const TypeTwoCodec>(PortFeedback::GetLinkCodec(context)),
        context);
}

} // namespace ns3::fddmimo
