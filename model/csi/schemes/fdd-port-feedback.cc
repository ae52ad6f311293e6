// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-port-feedback.h"

#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-doppler.h"
#include "ns3/fdd-pilot-predictor.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(PortFeedback);

namespace
{

/**
 * Set `channels` to the unit-norm directions decoded from `bits`, multiplied by `amplitude`. A zero
 * direction remains zero.
 */
void
DecodeDirections(const PortCodec& codec,
                 const BitVector& bits,
                 uint32_t rank,
                 double amplitude,
                 SubbandChannels& channels)
{
    const std::vector<ComplexMatrix> layers = codec.DecodeLayers(bits, rank);
    channels.resize(layers.at(0).cols());
    for (Index k = 0; k < std::ssize(channels); ++k)
    {
        channels[k].resize(rank, layers[0].rows());
        for (uint32_t layer = 0; layer < rank; ++layer)
        {
            const auto direction = layers.at(layer).col(k);
            channels[k].row(layer) =
                direction.transpose() * (amplitude / std::sqrt(ComputePower(direction) + 1e-300));
        }
    }
}

/**
 * @return The mean quantisation error of `codec`, as a fraction of the channel power. The test
 *     channel is constant over the `instantCount` instants.
 */
double
MeasureCodecError(const PortCodec& codec, const FeedbackContext& context, size_t instantCount)
{
    constexpr int SAMPLE_COUNT = 16;
    const ComplexMatrix angleFactor = context.statistics->GetModes().ComputeFactor().conjugate();
    const ComplexMatrix delayFactor =
        context.delayModes ? ComplexMatrix(context.delayModes->ComputeFactor().adjoint())
                           : ComplexMatrix::Identity(context.subbands, context.subbands);
    Random random(context.linkSeed);
    SubbandChannels directions;
    double error = 0;
    for (int sample = 0; sample < SAMPLE_COUNT; ++sample)
    {
        const ComplexMatrix channel = ComputeProduct(
            ComputeProduct(angleFactor,
                           GaussianMatrix(random, angleFactor.cols(), delayFactor.rows())),
            delayFactor);
        ComplexMatrix pilots = channel;
        AddGaussian(random, context.noiseVariance, pilots);
        pilots = pilots.replicate(1, static_cast<Index>(instantCount)).eval();
        DecodeDirections(codec, codec.EncodeLayers({&pilots, 1}), 1, 1, directions);
        SubbandChannels channels;
        for (const auto subband : channel.colwise())
        {
            channels.emplace_back(subband.transpose());
        }
        error += (1 - MeasureAccuracy(directions, channels).sgcs) / SAMPLE_COUNT;
    }
    return std::max(error, 0.0);
}

class PortEncoder : public FeedbackEncoder
{
  public:
    PortEncoder(std::shared_ptr<const PortCodec> codec, const FeedbackContext& context)
        : m_codec(std::move(codec)),
          m_meanPower(context.statistics->GetModes().values.sum())
    {
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        const uint32_t rank = observation.stamp.rank;
        m_predictedPilots.clear();
        for (const SubbandChannels& instant : observation.predictedPilots)
        {
            m_predictedPilots.insert(m_predictedPilots.end(), instant.begin(), instant.end());
        }
        const SubbandChannels& pilots =
            m_predictedPilots.empty() ? observation.pilots : m_predictedPilots;
        m_layers.resize(rank);
        for (uint32_t layer = 0; layer < rank; ++layer)
        {
            m_layers[layer] = ConvertToPortMatrix(pilots, layer);
        }
        Report report{m_codec->EncodeLayers(m_layers)};
        DecodeDirections(*m_codec, report.bits, rank, 1, m_directions);
        double gain = 0;
        for (size_t k = 0; k < m_directions.size(); ++k)
        {
            gain += m_directions[k]
                        .conjugate()
                        .cwiseProduct(pilots[k].topRows(rank))
                        .rowwise()
                        .sum()
                        .squaredNorm() /
                    static_cast<double>(rank * m_directions.size());
        }
        report.quality =
            QuantiseGain(std::max(gain - observation.stamp.noiseVariance, 0.0) / m_meanPower);
        return report;
    }

  private:
    std::shared_ptr<const PortCodec> m_codec;
    double m_meanPower;
    std::vector<ComplexMatrix> m_layers;
    SubbandChannels m_directions;
    SubbandChannels m_predictedPilots; ///< Concatenated sub-bands of all prediction horizons
};

class PortDecoder : public FeedbackDecoder
{
  public:
    PortDecoder(std::shared_ptr<const PortCodec> codec,
                const FeedbackContext& context,
                std::vector<Time> horizons)
        : m_codec(std::move(codec)),
          m_context(context),
          m_horizons(std::move(horizons))
    {
    }

    void Decode(const Report& report, const ReportStamp& stamp) override
    {
        m_stamp = stamp;
        DecodeDirections(*m_codec,
                         report.bits,
                         stamp.rank,
                         std::sqrt(m_context.statistics->GetModes().values.sum() *
                                   DequantiseGain(report.quality)),
                         m_horizons.empty() ? m_estimate.channels : m_predictedChannels);
    }

    const ChannelEstimate& GetEstimate(Time time) override
    {
        // A user's local decoder requests only the pilot time, so it skips the Monte Carlo error
        // measurement.
        const Time age = time - m_stamp.time;
        if (!m_codecError && (age.IsStrictlyPositive() || m_context.delay.IsZero()))
        {
            m_codecError =
                MeasureCodecError(*m_codec, m_context, std::max<size_t>(m_horizons.size(), 1));
        }
        m_estimate.errorVariance = m_codecError.value_or(0);
        if (!m_horizons.empty())
        {
            SelectPredictedInstant(age);
        }
        return m_estimate;
    }

  private:
    /**
     * Set the estimate to the reported instant nearest to `age`, scaled down according to the
     * user's prediction error.
     */
    void SelectPredictedInstant(Time age)
    {
        const auto nearestHorizon =
            std::ranges::min_element(m_horizons, {}, [&](const Time& horizon) {
                return Abs(horizon - age);
            });
        const auto firstSubband = m_predictedChannels.begin() +
                                  (nearestHorizon - m_horizons.begin()) * m_context.subbands;
        m_estimate.channels.assign(firstSubband, firstSubband + m_context.subbands);
        const double period = m_context.period.GetSeconds();
        const double doppler = m_stamp.doppler.value_or(0);
        const double noiseFraction = m_stamp.noiseVariance *
                                     static_cast<double>(m_context.statistics->GetPorts()) /
                                     m_context.statistics->GetModes().values.sum();
        const auto predictionError =
            m_stamp.doppler && age.IsStrictlyPositive()
                ? PilotPredictor::GetPredictionError(doppler * period,
                                                     noiseFraction,
                                                     nearestHorizon->GetSeconds() / period)
                : std::nullopt;
        m_estimate.predicted = predictionError.has_value();
        if (predictionError)
        {
            const double explainedFraction =
                (1 - *predictionError) *
                std::pow(
                    ComputeExpectedCorrelation(doppler * Abs(age - *nearestHorizon).GetSeconds()),
                    2);
            m_estimate.errorVariance = 1 - explainedFraction * (1 - m_estimate.errorVariance);
            for (ComplexMatrix& subband : m_estimate.channels)
            {
                subband *= std::sqrt(explainedFraction);
            }
        }
    }

    std::shared_ptr<const PortCodec> m_codec;
    FeedbackContext m_context;
    std::vector<Time> m_horizons;       ///< Prediction horizons of the scheme
    std::optional<double> m_codecError; ///< Error variance of the codec, measured on first use
    ReportStamp m_stamp;                ///< Stamp of the latest report
    /// Decoded sub-bands of the latest report, concatenated over the horizons
    SubbandChannels m_predictedChannels;
    ChannelEstimate m_estimate;
};

} // namespace

ComplexMatrix
ConvertToPortMatrix(const SubbandChannels& channels, Index layer)
{
    ComplexMatrix matrix(channels.at(0).cols(), channels.size());
    for (Index k = 0; k < matrix.cols(); ++k)
    {
        matrix.col(k) = channels[k].row(layer).transpose();
    }
    return matrix;
}

TypeId
PortFeedback::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::PortFeedback").SetParent<FeedbackScheme>().SetGroupName("FddMimo");
    return tid;
}

std::shared_ptr<const PortCodec>
PortFeedback::GetCodec(const ArrayLayout& ports, uint32_t subbandCount)
{
    if (!m_codec || ports != m_portLayout || subbandCount != m_subbandCount)
    {
        m_codec = CreateCodec(ports, subbandCount);
        m_portLayout = ports;
        m_subbandCount = subbandCount;
    }
    return m_codec;
}

std::shared_ptr<const PortCodec>
PortFeedback::GetLinkCodec(const FeedbackContext& context)
{
    Require(context.layout.has_value(),
            GetInstanceTypeId().GetName(),
            " needs the antenna ports of a packet-level cell with the IdentityPrecoder; it cannot "
            "report on JSDM's beams or a relay's hop");
    return GetCodec(*context.layout, context.subbands);
}

std::unique_ptr<FeedbackEncoder>
PortFeedback::CreateEncoder(const FeedbackContext& context)
{
    return std::make_unique<PortEncoder>(GetLinkCodec(context), context);
}

std::unique_ptr<FeedbackDecoder>
PortFeedback::CreateDecoder(const FeedbackContext& context)
{
    return std::make_unique<PortDecoder>(GetLinkCodec(context),
                                         context,
                                         GetPredictionHorizons(context));
}

double
PortFeedback::GetNominalBits() const
{
    return 64;
}

bool
PortFeedback::SharesStatistics() const
{
    return false;
}

bool
PortFeedback::ServesLayers() const
{
    return true;
}

uint32_t
PortFeedback::GetMaxRank(const FeedbackContext& context)
{
    return GetLinkCodec(context)->GetMaxRank();
}

bool
PortFeedback::ServesSubbands() const
{
    return true;
}

} // namespace ns3::fddmimo
