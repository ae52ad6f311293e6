// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-uplink-receiver.h"

#include "fdd-irc.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-small-products.h"

#include <algorithm>

namespace ns3::fddmimo
{

UplinkReceiver::UplinkReceiver(LinkTable& links,
                               const BandOccupancy& band,
                               const std::vector<Repeater*>& repeaters,
                               const SlotFormat& format)
    : m_links(links),
      m_band(band),
      m_repeaters(repeaters),
      m_format(format)
{
}

void
UplinkReceiver::ReceiveTransmissions(std::span<const Transmission* const> desiredTransmissions,
                                     uint32_t referenceSymbolCount,
                                     Random& random,
                                     std::vector<LayerReception>& receptions)
{
    receptions.clear();
    m_frequencyRanges.clear();
    m_repeaterGains.clear();
    for (size_t k = 0; k < m_repeaters.size(); ++k)
    {
        m_repeaterGains.push_back(m_repeaters[k]->GetUplinkGain(m_band));
    }
    for (const Transmission* transmission : desiredTransmissions)
    {
        for (const Transmission::Allocation& allocation : transmission->allocations)
        {
            if (!std::ranges::contains(m_frequencyRanges, allocation.part))
            {
                m_frequencyRanges.push_back(allocation.part);
            }
        }
    }
    for (const BandPart& frequencyRange : m_frequencyRanges)
    {
        m_streams.clear();
        for (uint32_t sourceIndex = 0; sourceIndex < desiredTransmissions.size(); ++sourceIndex)
        {
            const auto& allocations = desiredTransmissions[sourceIndex]->allocations;
            if (const auto allocationIt =
                    std::ranges::find(allocations, frequencyRange, &Transmission::Allocation::part);
                allocationIt != allocations.end())
            {
                const Transmission::Stream& stream = allocationIt->streams.front();
                const double gain =
                    m_links.GetLinkGain(stream.receiver, desiredTransmissions[sourceIndex]->radio)
                        .pathGain /
                    m_links.GetRadioState(stream.receiver).noisePower;
                m_streams.push_back({desiredTransmissions[sourceIndex],
                                     &*allocationIt,
                                     stream.power * gain,
                                     sourceIndex});
            }
        }

        const Index desiredCount = std::ssize(m_streams);
        const RadioId receiver = m_streams[0].allocation->streams[0].receiver;
        const auto frequencySampleCount = static_cast<uint32_t>(
            m_links
                .GetPackedChannel(
                    m_links.GetLinkGain(receiver, m_streams[0].transmission->radio).id,
                    Direction::UPLINK)
                .cols());
        for (IndexRange remainingRbgs = m_band.FindRbgs(frequencyRange);
             remainingRbgs.begin < remainingRbgs.end;)
        {
            const IndexRange equalRbgs =
                m_band.FindEqualRbgs(remainingRbgs, frequencySampleCount == 1);
            remainingRbgs.begin = equalRbgs.end;
            const BandPart subrange{
                std::max(frequencyRange.begin, 1.0 * equalRbgs.begin / m_format.rbgCount),
                std::min(frequencyRange.end, 1.0 * equalRbgs.end / m_format.rbgCount)};
            m_streams.resize(desiredCount);
            double weakInterferencePower = AddInterferers(receiver, equalRbgs.begin, subrange);
            ReadChannels(receiver, equalRbgs.begin);
            for (size_t k = 0; k < m_repeaterGains.size(); ++k)
            {
                weakInterferencePower += m_repeaterGains[k] > 0
                                             ? AddRepeatedPaths(*m_repeaters[k],
                                                                m_repeaterGains[k],
                                                                receiver,
                                                                equalRbgs.begin,
                                                                subrange)
                                             : 0;
            }
            CombineStreams(desiredCount,
                           weakInterferencePower,
                           referenceSymbolCount,
                           random,
                           receptions);
            for (LayerReception& reception : std::span(receptions).last(desiredCount))
            {
                reception.tone =
                    MapToFineIndices(equalRbgs.begin, m_format.rbgCount, frequencySampleCount)
                        .begin;
                reception.tones = frequencySampleCount;
                reception.share = subrange.GetWidth();
            }
        }
    }
}

double
UplinkReceiver::AddInterferers(RadioId receiver, uint32_t rbg, const BandPart& frequencyRange)
{
    const Index desiredCount = std::ssize(m_streams);
    double weakInterferencePower = 0;
    for (const BandOccupancy::Entry& entry : m_band.GetEntries(rbg))
    {
        const double overlapFraction =
            entry.allocation->part.GetOverlap(frequencyRange) / frequencyRange.GetWidth();
        const RadioId sender = entry.transmission->radio;
        if (overlapFraction < 1e-9 || sender == receiver ||
            std::ranges::contains(std::span(m_streams).first(desiredCount),
                                  entry.transmission,
                                  &ReceivedStream::transmission))
        {
            continue;
        }
        const LinkTable::LinkGain& link = m_links.GetLinkGain(receiver, sender);
        const double snr = overlapFraction * entry.power * link.pathGain /
                           m_links.GetRadioState(receiver).noisePower;
        if (link.isWeakInterferer)
        {
            weakInterferencePower += snr * link.meanFadingGain;
        }
        else
        {
            m_streams.push_back({entry.transmission, entry.allocation, snr, 0});
        }
    }
    std::ranges::sort(
        m_streams.begin() + desiredCount,
        m_streams.end(),
        std::greater(),
        [&](const ReceivedStream& receivedStream) {
            return receivedStream.snr *
                   m_links.GetLinkGain(receiver, receivedStream.transmission->radio).meanFadingGain;
        });
    return weakInterferencePower;
}

void
UplinkReceiver::ReadChannels(RadioId receiver, uint32_t rbg)
{
    const Index antennaCount = m_links.GetRadioState(receiver).radio.array.antennas;
    m_channels.resize(antennaCount, std::ssize(m_streams));
    for (Index k = 0; k < m_channels.cols(); ++k)
    {
        const LinkTable::LinkGain& link =
            m_links.GetLinkGain(receiver, m_streams[k].transmission->radio);
        ReadChannel(link, m_streams[k].allocation->beams, rbg, m_channels.col(k));
        m_channels.col(k) *= std::sqrt(m_streams[k].snr);
    }
}

void
UplinkReceiver::ReadChannel(const LinkTable::LinkGain& link,
                            const ComplexMatrix& beam,
                            uint32_t rbg,
                            Eigen::Ref<ComplexVector> channel)
{
    // No radio estimates an interfering link, so its downlink fading can substitute for the uplink
    // fading.
    const PackedChannel& channels =
        m_links.GetPackedChannel(link.id,
                                 link.isInterferenceOnly ? Direction::DOWNLINK : Direction::UPLINK);
    const auto antennaChannels = PackedChannel::Map(
        channels.col(MapToFineIndices(rbg, m_format.rbgCount, channels.cols()).begin).data(),
        channel.size(),
        channels.rows() / channel.size());
    if (beam.size() == 0)
    {
        ConvertEntries(antennaChannels.data(), channel.size(), 1, channel.data());
        return;
    }
    channel = antennaChannels.leftCols(beam.size()).cast<Complex>().lazyProduct(beam);
}

double
UplinkReceiver::AddRepeatedPaths(const Repeater& repeater,
                                 double gain,
                                 RadioId receiver,
                                 uint32_t rbg,
                                 const BandPart& frequencyRange)
{
    const RepeaterBeams& beams = repeater.GetBeams();
    const LinkTable::LinkGain& donorLink = m_links.GetLinkGain(receiver, repeater.GetRadio());
    const double scale = gain * donorLink.pathGain / m_links.GetRadioState(receiver).noisePower;
    ComplexVector donorChannel;
    if (!donorLink.isWeakInterferer)
    {
        const SubbandChannels& channels = m_links.GetChannels(
            donorLink.id,
            donorLink.isInterferenceOnly ? Direction::DOWNLINK : Direction::UPLINK);
        donorChannel = std::sqrt(scale) *
                       channels[MapToFineIndices(rbg, m_format.rbgCount, channels.size()).begin]
                           .transpose()
                           .lazyProduct(beams.donorBeam);
    }
    double noisePower = m_links.GetRadioState(repeater.GetRadio()).noisePower;
    double streamPower = 0;
    for (const BandOccupancy::Entry& entry : m_band.GetEntries(rbg))
    {
        const double overlapFraction =
            entry.allocation->part.GetOverlap(frequencyRange) / frequencyRange.GetWidth();
        if (overlapFraction < 1e-9)
        {
            continue;
        }
        const LinkTable::LinkGain& link =
            m_links.GetLinkGain(repeater.GetRadio(), entry.transmission->radio);
        const double power = overlapFraction * entry.power * link.pathGain;
        if (link.isWeakInterferer || donorLink.isWeakInterferer)
        {
            noisePower += power * link.meanFadingGain;
            continue;
        }
        ComplexVector accessChannel(beams.accessBeam.size());
        ReadChannel(link, entry.allocation->beams, rbg, accessChannel);
        const Complex inputAmplitude =
            std::sqrt(power) * accessChannel.cwiseProduct(beams.accessBeam).sum();
        const auto streamIt =
            std::ranges::find(m_streams, entry.allocation, &ReceivedStream::allocation);
        (streamIt == m_streams.end() ? noisePower : streamPower) += std::norm(inputAmplitude);
        if (streamIt != m_streams.end())
        {
            m_channels.col(streamIt - m_streams.begin()) += inputAmplitude * donorChannel;
        }
    }
    noisePower = repeater.AddEcho(noisePower, streamPower + noisePower, gain);
    if (donorLink.isWeakInterferer)
    {
        return scale * donorLink.meanFadingGain * noisePower;
    }
    m_channels.conservativeResize(Eigen::NoChange, m_channels.cols() + 1);
    m_channels.rightCols(1) = std::sqrt(noisePower) * donorChannel;
    return 0;
}

void
UplinkReceiver::CombineStreams(Index desiredCount,
                               double weakInterferencePower,
                               uint32_t referenceSymbolCount,
                               Random& random,
                               std::vector<LayerReception>& receptions) const
{
    // The array estimates at most maxLayers interferers, and treats the others as noise.
    const Index antennaCount = m_channels.rows();
    const Index estimatedCount =
        std::min<Index>(m_channels.cols(),
                        desiredCount + std::min<Index>(antennaCount / 2, m_format.maxLayers));
    const double residualPower =
        m_channels.rightCols(m_channels.cols() - estimatedCount).squaredNorm() /
        static_cast<double>(antennaCount);
    const ComplexMatrix combiners =
        ComputeArrayMmseCombiners(m_channels.leftCols(estimatedCount),
                                  desiredCount,
                                  1 + weakInterferencePower + residualPower,
                                  referenceSymbolCount * m_format.CountDmrsSymbols(desiredCount),
                                  random);

    const double noisePower =
        m_links.GetRadioState(m_streams[0].allocation->streams[0].receiver).noisePower;
    ComplexVector amplitudes(m_channels.cols());
    for (Index k = 0; k < desiredCount; ++k)
    {
        MultiplyAdjoint(m_channels, combiners.col(k), amplitudes);
        const double receivedPower = noisePower * std::norm(std::exchange(amplitudes[k], 0));
        const double forwardedNoisePower =
            receivedPower * m_streams[k].allocation->GetForwarded(0).impairmentFraction;
        const double evm = m_links.GetRadioState(m_streams[k].transmission->radio).radio.evm;
        const SinrTerms terms{.signal = receivedPower - forwardedNoisePower,
                              .sameGroup = noisePower * ComputePower(amplitudes.head(desiredCount)),
                              .otherCell =
                                  noisePower *
                                  (weakInterferencePower +
                                   ComputePower(amplitudes.tail(amplitudes.size() - desiredCount))),
                              .relayed = forwardedNoisePower,
                              .thermal = noisePower,
                              .distortion = evm * evm * receivedPower};
        receptions.push_back({{terms}, m_streams[k].sourceIndex});
    }
}

} // namespace ns3::fddmimo
