// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-limit-feedback.h"

#include <bit>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(PerfectFeedback);
NS_OBJECT_ENSURE_REGISTERED(GenieFeedback);
NS_OBJECT_ENSURE_REGISTERED(NoFeedback);

namespace
{

constexpr uint32_t FLOAT_BITS = 32;

class PerfectEncoder : public FeedbackEncoder
{
  public:
    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        Report report;
        for (const ComplexMatrix& channel : observation.pilots)
        {
            for (const Complex& entry : channel.reshaped())
            {
                for (const double component : {entry.real(), entry.imag()})
                {
                    report.bits.Append(std::bit_cast<uint32_t>(static_cast<float>(component)),
                                       FLOAT_BITS);
                }
            }
        }
        return report;
    }
};

class PerfectDecoder : public FeedbackDecoder
{
  public:
    explicit PerfectDecoder(const FeedbackContext& context)
        : m_estimate{SubbandChannels(
                         context.subbands,
                         ComplexMatrix(context.receiveAntennas, context.statistics->GetPorts())),
                     0}
    {
    }

    void Decode(const Report& report, const ReportStamp& /*stamp*/) override
    {
        size_t fieldIndex = 0;
        const auto readFloat = [&] {
            // If a non-ideal scheme reuses this format, a bit error can produce any float value.
            const auto value = std::bit_cast<float>(
                static_cast<uint32_t>(report.bits.Read(FLOAT_BITS * fieldIndex++, FLOAT_BITS)));
            return std::abs(value) < 1e4F ? value : 0;
        };
        for (ComplexMatrix& channel : m_estimate.channels)
        {
            for (Complex& entry : channel.reshaped())
            {
                entry.real(readFloat());
                entry.imag(readFloat());
            }
        }
    }

    const ChannelEstimate& GetEstimate(Time /*time*/) override
    {
        return m_estimate;
    }

  private:
    ChannelEstimate m_estimate;
};

} // namespace

TypeId
PerfectFeedback::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::PerfectFeedback")
                            .SetParent<FeedbackScheme>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<PerfectFeedback>();
    return tid;
}

std::unique_ptr<FeedbackEncoder>
PerfectFeedback::CreateEncoder(const FeedbackContext& /*context*/)
{
    return std::make_unique<PerfectEncoder>();
}

std::unique_ptr<FeedbackDecoder>
PerfectFeedback::CreateDecoder(const FeedbackContext& context)
{
    return std::make_unique<PerfectDecoder>(context);
}

double
PerfectFeedback::GetNominalBits() const
{
    return UNLIMITED_BITS;
}

bool
PerfectFeedback::SharesStatistics() const
{
    return false;
}

TypeId
GenieFeedback::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::GenieFeedback")
                            .SetParent<PerfectFeedback>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<GenieFeedback>();
    return tid;
}

bool
GenieFeedback::ServesPrgs() const
{
    return true;
}

bool
GenieFeedback::IsInstantaneous() const
{
    return true;
}

TypeId
NoFeedback::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::NoFeedback")
                            .SetParent<FeedbackScheme>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<NoFeedback>();
    return tid;
}

std::unique_ptr<FeedbackEncoder>
NoFeedback::CreateEncoder(const FeedbackContext& /*context*/)
{
    return nullptr;
}

std::unique_ptr<FeedbackDecoder>
NoFeedback::CreateDecoder(const FeedbackContext& /*context*/)
{
    return nullptr;
}

double
NoFeedback::GetNominalBits() const
{
    return 0;
}

} // namespace ns3::fddmimo
