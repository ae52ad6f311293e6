// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-neural-feedback.h"

#include "fdd-beam-network.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-rvq-distribution.h"
#include "ns3/fdd-units.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(NeuralFeedback);

namespace
{

void
ConvertBitsToSigns(const BitVector& bits, Eigen::Ref<FloatVector> signs)
{
    for (Index bit = 0; bit < signs.size(); ++bit)
    {
        signs[bit] = bits.Read(bit, 1) == 1 ? 1 : -1;
    }
}

/// A feedback encoder that has access to the encoder network only.
class NeuralEncoder : public FeedbackEncoder
{
  public:
    NeuralEncoder(const FeedbackContext& context, const std::shared_ptr<const HopNetworks>& hop)
        : m_network(hop, &hop->encoder),
          m_features(hop->features),
          m_downstreamBitCount(hop->isChained ? hop->shape.bits : 0),
          m_meanPower(
              context.receiveAntennas *
              ComputeBeamPowers(GetPilots(context), context.statistics->GetModes().ComputeFactor())
                  .sum()),
          m_input(FloatVector::Zero(hop->encoder.GetInputCount()))
    {
    }

    bool NeedsDownstreamBits() const override
    {
        return m_downstreamBitCount > 0;
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        const ComplexMatrix& pilots = observation.pilots[0];
        m_features.ComputeFeatures(pilots, observation.stamp.noiseVariance, m_input);
        if (observation.downstreamBits)
        {
            ConvertBitsToSigns(*observation.downstreamBits, m_input.tail(m_downstreamBitCount));
        }
        Report report;
        const FloatView signs = m_inference.Run(*m_network, m_input);
        for (Index bit = 0; bit < signs.rows(); ++bit)
        {
            report.bits.Append(signs(bit, 0) >= 0 ? 1 : 0, 1);
        }
        // LMMSE estimate of the channel power relative to its mean, assuming white pilots.
        const double noisePower =
            observation.stamp.noiseVariance * static_cast<double>(pilots.size());
        const double lmmseWeight = m_meanPower / (m_meanPower + noisePower);
        report.quality =
            QuantiseGain(1 + lmmseWeight * (pilots.squaredNorm() / (m_meanPower + noisePower) - 1));
        return report;
    }

  private:
    std::shared_ptr<const Network> m_network;
    PilotFeatures m_features;
    Index m_downstreamBitCount;
    double m_meanPower;
    FloatVector m_input;
    Inference m_inference;
};

/// A feedback decoder that has access to the decoder network only.
class NeuralDecoder : public FeedbackDecoder
{
  public:
    NeuralDecoder(const FeedbackContext& context, const std::shared_ptr<const HopNetworks>& hop)
        : m_network(hop, &hop->decoder),
          m_typicalGain(ComputeTypicalGain(context.statistics->GetModes().ComputeFactor(),
                                           context.receiveAntennas,
                                           hop->shape.bits)),
          m_signs(hop->shape.bits),
          m_estimate{SubbandChannels(1), ComputeTypicalError(context, hop->shape.bits)}
    {
    }

    void Decode(const Report& report, const ReportStamp& /*stamp*/) override
    {
        ConvertBitsToSigns(report.bits, m_signs);
        ConvertToBeam(m_inference.Run(*m_network, m_signs).col(0), m_beam);
        m_estimate.channels[0] =
            m_beam.adjoint() * std::sqrt(m_typicalGain * DequantiseGain(report.quality));
    }

    const ChannelEstimate& GetEstimate(Time /*time*/) override
    {
        return m_estimate;
    }

  private:
    std::shared_ptr<const Network> m_network;
    double m_typicalGain;
    FloatVector m_signs;
    ChannelEstimate m_estimate;
    Inference m_inference;
    ComplexVector m_beam;
};

} // namespace

TypeId
NeuralFeedback::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::NeuralFeedback")
            .SetParent<FeedbackScheme>()
            .SetGroupName("FddMimo")
            .AddConstructor<NeuralFeedback>()
            .AddAttribute("Bits",
                          "Number of feedback bits B per report: at most 12 without a weight file, "
                          "and 64 with one.",
                          UintegerValue(6),
                          Fixed(MakeUintegerAccessor(&NeuralFeedback::m_bits)),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("Weights",
                          "Path of the weight file. If empty, the built-in network computes the "
                          "beams from each link's statistics.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&NeuralFeedback::m_weightsPath)),
                          MakeStringChecker())
            .AddTraceSource(
                "Warning",
                "Warning that a weight file is used with a covariance or SNR outside its training "
                "conditions. Without a sink, the warning is written to standard error.",
                MakeTraceSourceAccessor(&NeuralFeedback::m_warningTrace),
                "ns3::fddmimo::WarningCallback");
    return tid;
}

std::unique_ptr<FeedbackEncoder>
NeuralFeedback::CreateEncoder(const FeedbackContext& context)
{
    if (const auto networks = GetNetworks(context))
    {
        return std::make_unique<NeuralEncoder>(context, networks);
    }
    return CodebookFeedback::CreateCodebookEncoder(context,
                                                   ComputeConditionedBeams(context, m_bits),
                                                   m_bits);
}

std::unique_ptr<FeedbackDecoder>
NeuralFeedback::CreateDecoder(const FeedbackContext& context)
{
    if (const auto networks = GetNetworks(context))
    {
        return std::make_unique<NeuralDecoder>(context, networks);
    }
    return CodebookFeedback::CreateCodebookDecoder(context,
                                                   ComputeConditionedBeams(context, m_bits),
                                                   m_bits);
}

double
NeuralFeedback::GetNominalBits() const
{
    return m_bits;
}

void
NeuralFeedback::SetNetworks(const WeightFile& file)
{
    m_hops = std::make_shared<std::vector<HopNetworks>>(ReadHops(file));
    m_file = file;
}

std::shared_ptr<const HopNetworks>
NeuralFeedback::GetNetworks(const FeedbackContext& context)
{
    const auto bits = static_cast<uint32_t>(GetNominalBits());
    if (!m_file && m_weightsPath.empty())
    {
        return nullptr;
    }

    if (!m_file)
    {
        SetNetworks(WeightFile::Load(m_weightsPath));
    }
    const HopNetworks& hop =
        FindHop(*m_hops, HopShape::Of(context, bits), context.hasDownstream, *m_file);
    if (const std::string mismatch = hop.FindMismatch(context);
        !mismatch.empty() &&
        m_emittedWarnings.insert(mismatch.substr(0, mismatch.find_first_of("-0123456789"))).second)
    {
        EmitWarning(
            m_warningTrace,
            Concatenate(m_weightsPath.empty() ? "a network" : Concatenate("'", m_weightsPath, "'"),
                        " is used outside its training conditions: ",
                        mismatch));
    }
    return {m_hops, &hop};
}

} // namespace ns3::fddmimo
