// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-split-feedback.h"

#include "ns3/fdd-require.h"

#include <deque>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// The dimension of the channel over which a report is split.
enum class Axis : uint8_t
{
    LAYER,
    SUBBAND,
};

/// @return The context of the encoder or decoder of one index along `axis`.
FeedbackContext
GetPartContext(FeedbackContext context, Axis axis)
{
    if (axis == Axis::SUBBAND)
    {
        context.subbands = 1;
        context.delayModes.reset();
    }
    return context;
}

/// @return Subreport `index` of `combinedReport`, which consists of `subreportCount` subreports.
Report
ExtractSubreport(const Report& combinedReport, size_t index, size_t subreportCount)
{
    const size_t stride = (combinedReport.bits.GetSize() + QUALITY_BITS) / subreportCount;
    Report report{{},
                  index == 0
                      ? combinedReport.quality
                      : static_cast<uint8_t>(
                            combinedReport.bits.Read(index * stride - QUALITY_BITS, QUALITY_BITS))};
    report.bits.Append(combinedReport.bits, index * stride, stride - QUALITY_BITS);
    return report;
}

/**
 * Append `subreport` to `combinedReport`, which contains `precedingCount` subreports.
 * @return Whether it has the same length as each preceding subreport, or is absent if they are
 *     absent.
 */
bool
AppendSubreport(std::optional<Report>& combinedReport,
                const std::optional<Report>& subreport,
                size_t precedingCount)
{
    if (precedingCount == 0)
    {
        combinedReport = subreport;
        return true;
    }
    if (!combinedReport || !subreport)
    {
        return !combinedReport && !subreport;
    }
    const size_t bitCount = subreport->bits.GetSize();
    const bool hasEqualLength =
        combinedReport->bits.GetSize() + QUALITY_BITS == precedingCount * (bitCount + QUALITY_BITS);
    combinedReport->bits.Append(subreport->quality, QUALITY_BITS);
    combinedReport->bits.Append(subreport->bits, 0, bitCount);
    return hasEqualLength;
}

/// The encoders or decoders of the indices along one axis.
template <typename Endpoint>
class SplitEndpoint : public Endpoint
{
  public:
    SplitEndpoint(Axis axis,
                  std::vector<std::unique_ptr<Endpoint>> parts,
                  const FeedbackContext& context)
        : m_axis(axis),
          m_parts(std::move(parts)),
          m_subbandCount(context.subbands),
          m_portCount(context.statistics->GetPorts())
    {
    }

    void Follow(const FeedbackContext& context, const ComplexMatrix& portTransform) override
    {
        m_portCount = context.statistics->GetPorts();
        for (const auto& part : m_parts)
        {
            part->Follow(GetPartContext(context, m_axis), portTransform);
        }
    }

  protected:
    /// Convert `stamp` into that of a subreport. @return The number of subreports.
    size_t SplitStamp(ReportStamp& stamp) const
    {
        return m_axis == Axis::LAYER ? std::exchange(stamp.rank, 1) : m_parts.size();
    }

    Axis m_axis;
    std::vector<std::unique_ptr<Endpoint>> m_parts;
    size_t m_subbandCount;
    Index m_portCount;
};

class SplitEncoder : public SplitEndpoint<FeedbackEncoder>
{
  public:
    using SplitEndpoint::SplitEndpoint;

    bool NeedsDownstreamBits() const override
    {
        return m_parts[0]->NeedsDownstreamBits();
    }

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        ReportStamp stamp = observation.stamp;
        const size_t subreportCount = SplitStamp(stamp);
        std::optional<Report> combinedReport;
        for (size_t index = 0; index < m_parts.size(); ++index)
        {
            SelectAcks(observation.acks, index);
            m_pilots.resize(m_axis == Axis::LAYER ? m_subbandCount : 1);
            for (size_t k = 0; k < m_pilots.size(); ++k)
            {
                m_pilots[k] =
                    m_axis == Axis::LAYER
                        ? observation.pilots[k].middleRows(static_cast<Index>(index), 1)
                        : observation.pilots[index].middleRows(0, observation.pilots[index].rows());
            }
            const bool hasDownstreamBits = observation.downstreamBits && NeedsDownstreamBits();
            const Report downstream =
                hasDownstreamBits
                    ? ExtractSubreport({*observation.downstreamBits}, index, m_parts.size())
                    : Report();
            const std::optional<Report> subreport = m_parts[index]->Encode(
                {m_pilots, stamp, m_acks, hasDownstreamBits ? &downstream.bits : nullptr});
            Require(index >= subreportCount || AppendSubreport(combinedReport, subreport, index),
                    "a FeedbackScheme whose reports differ in length between ",
                    m_axis == Axis::LAYER ? "layers must override ServesLayers(), or be used with "
                                            "ReportSettings::MaxRank = 1"
                                          : "sub-bands must override ServesSubbands()");
        }
        if (m_axis == Axis::LAYER)
        {
            m_unacknowledgedRanks.erase(m_unacknowledgedRanks.begin(),
                                        m_unacknowledgedRanks.begin() +
                                            std::ssize(observation.acks));
            m_unacknowledgedRanks.insert(m_unacknowledgedRanks.end(),
                                         combinedReport ? 1 : 0,
                                         subreportCount);
        }
        return combinedReport;
    }

  private:
    /// Set `m_acks` to the acknowledgements of subreport `index`.
    void SelectAcks(std::span<const ReportAck> acks, size_t index)
    {
        m_acks.clear();
        for (const auto& [sequence, receivedReport] : acks)
        {
            const size_t subreportCount =
                m_axis == Axis::LAYER ? m_unacknowledgedRanks.at(m_acks.size()) : m_parts.size();
            m_acks.push_back(
                {sequence,
                 receivedReport && index < subreportCount
                     ? std::optional(ExtractSubreport(*receivedReport, index, subreportCount))
                     : std::nullopt});
        }
    }

    /// Rank of each unacknowledged report, oldest first
    std::deque<size_t> m_unacknowledgedRanks;
    SubbandChannels m_pilots;
    std::vector<ReportAck> m_acks;
};

class SplitDecoder : public SplitEndpoint<FeedbackDecoder>
{
  public:
    using SplitEndpoint::SplitEndpoint;

    void Decode(const Report& report, const ReportStamp& stamp) override
    {
        ReportStamp partStamp = stamp;
        m_subreportCount = SplitStamp(partStamp);
        for (size_t index = 0; index < m_parts.size(); ++index)
        {
            index < m_subreportCount
                ? m_parts[index]->Decode(ExtractSubreport(report, index, m_subreportCount),
                                         partStamp)
                : m_parts[index]->Miss(partStamp);
        }
    }

    void Miss(const ReportStamp& stamp) override
    {
        for (const auto& decoder : m_parts)
        {
            decoder->Miss(stamp);
        }
    }

    const ChannelEstimate& GetEstimate(Time time) override
    {
        if (m_subreportCount == 1)
        {
            return m_parts[0]->GetEstimate(time);
        }
        m_estimate.errorVariance = 0;
        for (size_t index = 0; index < m_subreportCount; ++index)
        {
            const ChannelEstimate& partEstimate = m_parts[index]->GetEstimate(time);
            if (m_axis == Axis::LAYER)
            {
                SetLayer(static_cast<Index>(index), partEstimate.channels);
            }
            else
            {
                m_estimate.channels[index] = partEstimate.channels.at(0);
            }
            m_estimate.errorVariance +=
                partEstimate.errorVariance / static_cast<double>(m_subreportCount);
            m_estimate.predicted = partEstimate.predicted;
        }
        return m_estimate;
    }

  private:
    /// Set row `layer` of each sub-band's estimate to the single row in `channels`.
    void SetLayer(Index layer, const SubbandChannels& channels)
    {
        for (size_t k = 0; k < m_subbandCount; ++k)
        {
            Require(k < channels.size() && channels[k].rows() == 1 &&
                        channels[k].cols() == m_portCount,
                    "the FeedbackDecoder must return for each sub-band a matrix of 1 x ",
                    m_portCount);
            m_estimate.channels[k].resize(static_cast<Index>(m_subreportCount), m_portCount);
            m_estimate.channels[k].row(layer) = channels[k];
        }
    }

    /// Number of subreports in the latest report
    size_t m_subreportCount{m_axis == Axis::LAYER ? 1 : m_parts.size()};
    ChannelEstimate m_estimate{SubbandChannels(m_subbandCount)};
};

/// @return An endpoint from `createEndpoint`, split by layer and then by sub-band where necessary.
template <typename Split, typename Endpoint>
std::unique_ptr<Endpoint>
CreateSplitEndpoint(
    FeedbackScheme& scheme,
    const FeedbackContext& context,
    uint32_t layerCount,
    std::unique_ptr<Endpoint> (FeedbackScheme::*createEndpoint)(const FeedbackContext&))
{
    const bool splitsLayers = layerCount > 1 && !scheme.ServesLayers();
    // Each sub-band of a relay hop with several receive antennas has its own best beam.
    const bool splitsSubbands =
        context.subbands > 1 && (!scheme.ServesSubbands() || context.receiveAntennas > 1);
    if (!splitsLayers && !splitsSubbands)
    {
        auto endpoint = (scheme.*createEndpoint)(
            scheme.ServesSubbands() ? context : GetPartContext(context, Axis::SUBBAND));
        Require(endpoint != nullptr,
                scheme.GetInstanceTypeId().GetName(),
                " must return non-null pointers from CreateEncoder() and CreateDecoder()");
        return endpoint;
    }
    const Axis axis = splitsLayers ? Axis::LAYER : Axis::SUBBAND;
    std::vector<std::unique_ptr<Endpoint>> parts(splitsLayers ? layerCount : context.subbands);
    for (auto& part : parts)
    {
        part = CreateSplitEndpoint<Split>(scheme, GetPartContext(context, axis), 1, createEndpoint);
    }
    return std::make_unique<Split>(axis, std::move(parts), context);
}

} // namespace

std::unique_ptr<FeedbackEncoder>
CreateSplitEncoder(FeedbackScheme& scheme, const FeedbackContext& context, uint32_t layerCount)
{
    return CreateSplitEndpoint<SplitEncoder>(scheme,
                                             context,
                                             layerCount,
                                             &FeedbackScheme::CreateEncoder);
}

std::unique_ptr<FeedbackDecoder>
CreateSplitDecoder(FeedbackScheme& scheme, const FeedbackContext& context, uint32_t layerCount)
{
    return CreateSplitEndpoint<SplitDecoder>(scheme,
                                             context,
                                             layerCount,
                                             &FeedbackScheme::CreateDecoder);
}

} // namespace ns3::fddmimo
