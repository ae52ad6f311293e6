// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-link-tracer.h"

#include "ns3/fdd-accuracy.h"
#include "ns3/fdd-workers.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3::fddmimo
{

LinkTracer::LinkTracer(Settings settings, const LinkBudget& link, uint64_t seed)
    : m_settings(std::move(settings)),
      m_oracle(link),
      m_random(seed)
{
}

bool
LinkTracer::HasTraceSink(bool (*hasSink)(const LinkTraces&)) const
{
    return std::ranges::any_of(m_settings.devices, hasSink);
}

bool
LinkTracer::HasSinrSink() const
{
    return HasTraceSink([](const LinkTraces& device) { return !device.sinr.IsEmpty(); });
}

void
LinkTracer::TraceSinr(const StreamRecord& commonFields,
                      std::span<const LayerReception> receptions) const
{
    if (!HasSinrSink())
    {
        return;
    }
    InOrder([this, record = commonFields, receptions]() mutable {
        record.user = m_settings.userIndex;
        for (const LayerReception& layerReception : receptions)
        {
            record.reception = layerReception.reception;
            record.subband = layerReception.tone;
            record.subbands = layerReception.tones;
            record.layer = layerReception.layer;
            record.share = layerReception.share;
            for (const LinkTraces& device : m_settings.devices)
            {
                device.sinr(record);
            }
        }
    });
}

void
LinkTracer::TraceBlock(BlockRecord record) const
{
    record.user = m_settings.userIndex;
    InOrder([this, record] {
        for (const LinkTraces& device : m_settings.devices)
        {
            device.block(record);
        }
    });
}

void
LinkTracer::TraceReport(ReportRecord record) const
{
    record.user = m_settings.userIndex;
    record.hop = m_settings.hop;
    InOrder([this, record] {
        for (const LinkTraces& device : m_settings.devices)
        {
            device.report(record);
        }
    });
}

void
LinkTracer::ReadTrueLayers(const ComplexMatrix* ports, SubbandChannels& layers) const
{
    thread_local PackedSamples frequencySamples;
    m_oracle.ReadPortChannels(ports, frequencySamples);
    m_layerExtractor->ExtractLayers(frequencySamples, layers);
}

void
LinkTracer::TracePilots(const ComplexMatrix* ports, const SubbandChannels& pilots, bool isReported)
{
    if (HasTraceSink([](const LinkTraces& device) {
            return !device.pilots.IsEmpty() || !device.csi.IsEmpty();
        }))
    {
        ReadTrueLayers(ports, m_channels);
        InOrder([this, &pilots] {
            for (const LinkTraces& device : m_settings.devices)
            {
                device.pilots({m_settings.userIndex, pilots, m_channels});
            }
        });
        if (isReported && m_layerExtractor->HasAntennaRows())
        {
            // The estimate of a relay hop is over its antennas, regardless of the pilots.
            ReadTrueLayers(nullptr,
                           m_trueChannels.emplace_back(Simulator::Now(), SubbandChannels()).second);
        }
        else if (isReported)
        {
            m_trueChannels.emplace_back(Simulator::Now(), m_channels);
        }
    }
}

void
LinkTracer::TraceReportAccuracy(Time pilotTime, FeedbackDecoder* decoder)
{
    for (; !m_trueChannels.empty() && m_trueChannels.front().first <= pilotTime;
         m_trueChannels.pop_front())
    {
        if (decoder && m_trueChannels.front().first == pilotTime)
        {
            TraceCsiAccuracy({m_settings.userIndex, CsiMoment::MADE, Time()},
                             decoder->GetEstimate(pilotTime),
                             m_trueChannels.front().second,
                             1);
        }
    }
}

void
LinkTracer::TraceUsedCsiAccuracy(const ComplexMatrix* ports,
                                 const ChannelEstimate& estimate,
                                 double scale,
                                 Time age)
{
    // Unlike periodic sampling, random sampling cannot synchronise with the report period.
    if (HasTraceSink([](const LinkTraces& device) { return !device.csi.IsEmpty(); }) &&
        m_random.Below(m_settings.csiSamplingInterval) == 0)
    {
        thread_local SubbandChannels channels;
        ReadTrueLayers(ports, channels);
        TraceCsiAccuracy({m_settings.userIndex, CsiMoment::USED, age}, estimate, channels, scale);
    }
}

void
LinkTracer::TraceCsiAccuracy(CsiRecord record,
                             const ChannelEstimate& estimate,
                             const SubbandChannels& channels,
                             double scale) const
{
    const Accuracy accuracy = m_layerExtractor->HasAntennaRows()
                                  ? MeasureAccuracy(ReduceToDominantBeams(estimate.channels),
                                                    ReduceToDominantBeams(channels),
                                                    scale)
                                  : MeasureAccuracy(estimate.channels, channels, scale);
    record.sgcs = accuracy.sgcs;
    record.nmse = accuracy.nmse;
    record.hop = m_settings.hop;
    InOrder([this, record] {
        for (const LinkTraces& device : m_settings.devices)
        {
            device.csi(record);
        }
    });
}

} // namespace ns3::fddmimo
