// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-codebook-feedback.h"

#include "fdd-codebook.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-rvq-distribution.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(CodebookFeedback);

namespace
{

class CodebookEncoder : public FeedbackEncoder
{
  public:
    CodebookEncoder(const FeedbackContext& context,
                    CodebookFeedback::CodebookMapping mapping,
                    uint32_t bitCount)
        : m_mapping(std::move(mapping)),
          m_estimator(context, m_mapping.whiteToCodebook),
          m_bitCount(bitCount),
          m_typicalGain(
              ComputeTypicalGain(m_mapping.whiteToCodebook, context.receiveAntennas, bitCount))
    {
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        const ComplexMatrix& pilots = observation.pilots[0];
        if ((m_estimator.SetNoiseVariance(observation.stamp.noiseVariance) ||
             m_gainOffsets.empty()) &&
            m_mapping.usesPosteriorGain)
        {
            // E[|H c|^2 | Y] = |estimate c|^2 + receive antennas x c^H (the error's covariance) c
            m_gainOffsets = m_mapping.codebook->ComputeGains(m_estimator.GetErrorFactor() *
                                                             std::sqrt(pilots.rows()));
        }
        m_estimator.ComputeEstimates(pilots, m_estimates);
        const Codebook::Match match =
            m_mapping.codebook->FindBestCodeword(m_estimates, m_gainOffsets);
        Report report;
        report.bits.Append(match.index, m_bitCount);
        report.quality = QuantiseGain(match.gain / m_typicalGain);
        return report;
    }

  private:
    CodebookFeedback::CodebookMapping m_mapping;
    PilotEstimator m_estimator;
    uint32_t m_bitCount;
    double m_typicalGain;
    std::vector<Lanes> m_gainOffsets;
    ComplexMatrix m_estimates;
};

class CodebookDecoder : public FeedbackDecoder
{
  public:
    CodebookDecoder(const FeedbackContext& context,
                    CodebookFeedback::CodebookMapping mapping,
                    uint32_t bitCount)
        : m_mapping(std::move(mapping)),
          m_bitCount(bitCount),
          m_typicalGain(
              ComputeTypicalGain(m_mapping.whiteToCodebook, context.receiveAntennas, bitCount)),
          m_estimate{SubbandChannels(1), ComputeTypicalError(context, bitCount)}
    {
    }

    void Decode(const Report& report, const ReportStamp& /*stamp*/) override
    {
        m_mapping.codebook->GetCodeword(report.bits.Read(0, m_bitCount), m_codeword);
        m_codeword *= std::sqrt(m_typicalGain * DequantiseGain(report.quality));
        m_estimate.channels[0] = m_mapping.codebookToPorts.lazyProduct(m_codeword).adjoint();
    }

    const ChannelEstimate& GetEstimate(Time /*time*/) override
    {
        return m_estimate;
    }

  private:
    CodebookFeedback::CodebookMapping m_mapping;
    uint32_t m_bitCount;
    double m_typicalGain;
    ChannelEstimate m_estimate;
    ComplexVector m_codeword;
};

} // namespace

TypeId
CodebookFeedback::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::CodebookFeedback")
                            .SetParent<FeedbackScheme>()
                            .SetGroupName("FddMimo");
    return tid;
}

TypeId
CodebookFeedback::AddBitsAttribute(TypeId tid)
{
    // Each subclass declares the attribute separately, because Config::SetDefault() does not search
    // parent TypeIds.
    return tid.SetParent<CodebookFeedback>().SetGroupName("FddMimo").AddAttribute(
        "Bits",
        "Number of bits B of a codeword index; the codebook has 2^B codewords.",
        UintegerValue(10),
        Fixed(MakeUintegerAccessor(&CodebookFeedback::m_bitCount)),
        MakeUintegerChecker<uint32_t>(1, MAX_CODEBOOK_BITS));
}

std::unique_ptr<FeedbackEncoder>
CodebookFeedback::CreateEncoder(const FeedbackContext& context)
{
    return CreateCodebookEncoder(context, CreateMapping(context, m_bitCount), m_bitCount);
}

std::unique_ptr<FeedbackEncoder>
CodebookFeedback::CreateCodebookEncoder(const FeedbackContext& context,
                                        CodebookMapping mapping,
                                        uint32_t bitCount)
{
    return std::make_unique<CodebookEncoder>(context, std::move(mapping), bitCount);
}

std::unique_ptr<FeedbackDecoder>
CodebookFeedback::CreateDecoder(const FeedbackContext& context)
{
    return CreateCodebookDecoder(context, CreateMapping(context, m_bitCount), m_bitCount);
}

std::unique_ptr<FeedbackDecoder>
CodebookFeedback::CreateCodebookDecoder(const FeedbackContext& context,
                                        CodebookMapping mapping,
                                        uint32_t bitCount)
{
    return std::make_unique<CodebookDecoder>(context, std::move(mapping), bitCount);
}

double
CodebookFeedback::GetNominalBits() const
{
    return m_bitCount;
}

ComplexMatrix
CodebookFeedback::DrawRotation(const FeedbackContext& context)
{
    const Index modeCount = context.statistics->GetModes().values.size();
    Random random(context.linkSeed);
    return ComputeUnitaryFactor(GaussianMatrix(random, modeCount, modeCount));
}

} // namespace ns3::fddmimo
