// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-onnx-state.h"

#include "ns3/fdd-port-feedback.h"
#include "ns3/fdd-workers.h"

#include <map>

namespace ns3::fddmimo
{

namespace
{

/// A PortFeedback that uses the private codec of one link.
class PerLinkCodecFeedback : public PortFeedback
{
  public:
    explicit PerLinkCodecFeedback(std::shared_ptr<const PortCodec> codec)
        : m_linkCodec(std::move(codec))
    {
    }

  private:
    std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& /*ports*/,
                                                 uint32_t /*subbands*/) const override
    {
        return m_linkCodec;
    }

    std::shared_ptr<const PortCodec> m_linkCodec;
};

/// @return The state tensors of a model's `outputs`, which are all except the first.
std::vector<Tensor>
ExtractState(std::vector<Tensor> outputs)
{
    outputs.erase(outputs.begin());
    return outputs;
}

class OnnxEncoder : public FeedbackEncoder
{
  public:
    OnnxEncoder(const OnnxCodec& codec, const FeedbackContext& context, CodecObserver observer)
        : m_codec(std::make_shared<OnnxCodec>(codec)),
          m_innerEncoder(CreateObjectLocked<PerLinkCodecFeedback>(m_codec)->CreateEncoder(context)),
          m_observer(std::move(observer))
    {
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        OnnxState& state = m_codec->state;
        const ComplexMatrix channel = ConvertToPortMatrix(observation.pilots);
        if (!state.encoder.empty() || !state.decoder.empty())
        {
            for (const auto& [sequenceNumber, receivedReport] : observation.acks)
            {
                if (receivedReport)
                {
                    state = m_pendingStates.at(sequenceNumber);
                    state.decoder = ExtractState(
                        m_codec->RunDecoder(m_codec->Dequantise(receivedReport->bits)));
                }
                m_pendingStates.erase(sequenceNumber);
            }
            m_pendingStates[observation.stamp.sequence] = {
                ExtractState(m_codec->RunEncoder(channel)),
                state.decoder};
        }
        m_observer(*m_codec, channel);
        return m_innerEncoder->Encode(observation);
    }

  private:
    std::shared_ptr<OnnxCodec> m_codec;
    std::unique_ptr<FeedbackEncoder> m_innerEncoder;
    CodecObserver m_observer;
    /// For each unacknowledged report: the encoder state after it and the decoder state before it.
    std::map<uint32_t, OnnxState> m_pendingStates;
};

class OnnxDecoder : public FeedbackDecoder
{
  public:
    OnnxDecoder(const OnnxCodec& codec, const FeedbackContext& context)
        : m_codec(std::make_shared<OnnxCodec>(codec)),
          m_innerDecoder(CreateObjectLocked<PerLinkCodecFeedback>(m_codec)->CreateDecoder(context))
    {
    }

    void Decode(const Report& report, const ReportStamp& stamp) override
    {
        for (; !m_unacknowledgedStates.empty() &&
               m_unacknowledgedStates.begin()->first < stamp.acknowledgedCount;
             m_unacknowledgedStates.erase(m_unacknowledgedStates.begin()))
        {
            m_codec->state.decoder = std::move(m_unacknowledgedStates.begin()->second);
        }
        m_unacknowledgedStates[stamp.sequence] =
            ExtractState(m_codec->RunDecoder(m_codec->Dequantise(report.bits)));
        m_innerDecoder->Decode(report, stamp);
    }

    void Miss(const ReportStamp& stamp) override
    {
        m_innerDecoder->Miss(stamp);
    }

    const ChannelEstimate& GetEstimate(Time time) override
    {
        return m_innerDecoder->GetEstimate(time);
    }

  private:
    std::shared_ptr<OnnxCodec> m_codec;
    std::unique_ptr<FeedbackDecoder> m_innerDecoder;
    /// The decoder state after each received report, until the report is acknowledged to the user.
    std::map<uint32_t, std::vector<Tensor>> m_unacknowledgedStates;
};

} // namespace

std::unique_ptr<FeedbackEncoder>
MakeOnnxEncoder(const OnnxCodec& codec, const FeedbackContext& context, CodecObserver observer)
{
    return std::make_unique<OnnxEncoder>(codec, context, std::move(observer));
}

std::unique_ptr<FeedbackDecoder>
MakeOnnxDecoder(const OnnxCodec& codec, const FeedbackContext& context)
{
    return std::make_unique<OnnxDecoder>(codec, context);
}

} // namespace ns3::fddmimo
