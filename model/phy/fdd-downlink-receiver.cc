// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-downlink-receiver.h"

#include "ns3/fdd-split-mix.h"

#include <utility>

namespace ns3::fddmimo
{

DownlinkReceiver::DownlinkReceiver(LinkTable& links,
                                   const BandOccupancy& band,
                                   const std::vector<Repeater*>& repeaters,
                                   const SlotFormat& format,
                                   uint64_t seed)
    : m_links(links),
      m_band(band),
      m_repeaters(repeaters),
      m_format(format),
      m_interference(links, band),
      m_seed(seed)
{
}

DownlinkReceiver::ReceiverState&
DownlinkReceiver::GetOrCreateState(RadioId sender, RadioId receiver)
{
    m_states.resize(std::max<size_t>(m_states.size(), receiver + 1));
    auto& statesBySender = m_states[receiver];
    if (const auto stateIt = statesBySender.find(sender); stateIt != statesBySender.end())
    {
        return stateIt->second;
    }
    const uint64_t seed = DeriveSeed(DeriveSeed(m_seed, sender), receiver);
    return statesBySender.emplace(sender, ReceiverState{sender, receiver, seed}).first->second;
}

void
DownlinkReceiver::RunSlot(const Settings& settings, WorkerPool& workers)
{
    m_settings = settings;
    ++m_slotNumber;
    m_interference.BeginSlot(workers);
    m_activeStates.clear();
    m_tasks.clear();
    for (Repeater* repeater : m_repeaters)
    {
        repeater->ReceiveDownlink(m_band);
    }
    for (Repeater* repeater : m_repeaters)
    {
        repeater->UpdateGain(m_repeaters);
    }

    size_t maxStreamCount = 0;
    uint32_t allocationCount = 0;
    for (const Transmission* transmission : m_band.GetTransmissions())
    {
        const uint32_t firstAllocationIndex =
            std::exchange(allocationCount, allocationCount + transmission->allocations.size());
        for (const Transmission::Allocation& allocation : transmission->allocations)
        {
            maxStreamCount = std::max(maxStreamCount, allocation.streams.size());
            for (const Transmission::Stream& stream : allocation.streams)
            {
                ReceiverState& state = GetOrCreateState(transmission->radio, stream.receiver);
                if (std::exchange(state.slotNumber, m_slotNumber) != m_slotNumber)
                {
                    state.transmission = transmission;
                    state.firstAllocationIndex = firstAllocationIndex;
                    state.channel = nullptr;
                    AddActiveState(state);

                    // Two states of one receiving radio share their links, so they are evaluated on
                    // this thread.
                    if (!settings.isFadingThreadSafe ||
                        std::ranges::count(
                            m_states[state.receiver],
                            m_slotNumber,
                            [](const auto& entry) { return entry.second.slotNumber; }) > 1)
                    {
                        EvaluateChannels(state);
                    }
                }
            }
        }
    }

    m_scratchBuffers.resize(workers.GetThreadCount());
    for (Scratch& scratch : m_scratchBuffers)
    {
        scratch.detector.BeginSlot(settings.modulation,
                                   settings.probeSymbolCount,
                                   maxStreamCount,
                                   MixSeed(~m_seed, m_slotNumber));
    }
    workers.ParallelFor(m_tasks.size(), [this](size_t task, uint32_t worker) {
        RunTask(task, m_scratchBuffers[worker]);
    });
    for (Scratch& scratch : m_scratchBuffers)
    {
        scratch.detector.FinishBatch();
    }
    for (const ReceiverState* state : m_activeStates)
    {
        m_interference.UpdateLeakage(state->sources);
    }
}

void
DownlinkReceiver::EvaluateChannels(ReceiverState& state)
{
    state.channel = &m_links.GetPackedChannel(m_links.GetLinkGain(state.sender, state.receiver).id,
                                              Direction::DOWNLINK);
    m_interference.FindInterferers(state.sender, state.receiver, state.sources);
    state.repeatedPaths.FindPaths(m_links, m_repeaters, state.receiver, false);
}

void
DownlinkReceiver::AddActiveState(ReceiverState& state)
{
    // The channels of a task fit in the level 2 cache.
    constexpr uint32_t MAX_STATES_PER_TASK = 12;
    const auto index = static_cast<uint32_t>(m_activeStates.size());
    if (m_tasks.empty() || m_activeStates.back()->transmission != state.transmission ||
        index - m_tasks.back().begin == MAX_STATES_PER_TASK)
    {
        m_tasks.push_back({index, index});
    }
    ++m_tasks.back().end;

    m_activeStates.push_back(&state);
}

void
DownlinkReceiver::RunTask(size_t taskIndex, Scratch& scratch)
{
    const auto [begin, end] = m_tasks[taskIndex];
    const auto states = std::span(m_activeStates).subspan(begin, end - begin);
    for (ReceiverState* state : states)
    {
        state->receptions.clear();
        if (!state->channel)
        {
            EvaluateChannels(*state);
        }
    }
    const auto& allocations = states[0]->transmission->allocations;
    for (uint32_t allocationIndex = 0; allocationIndex < allocations.size(); ++allocationIndex)
    {
        const std::vector<Transmission::Stream>& streams = allocations[allocationIndex].streams;
        for (IndexRange layers{0, 0}; layers.end < streams.size();)
        {
            layers.begin = layers.end;
            const RadioId receiver = streams[layers.begin].receiver;
            while (layers.end < streams.size() && streams[layers.end].receiver == receiver)
            {
                ++layers.end;
            }
            if (const auto stateIt = std::ranges::find(states, receiver, &ReceiverState::receiver);
                stateIt != states.end())
            {
                ReceiveLayers(**stateIt, allocationIndex, layers, scratch);
            }
        }
    }
}

void
DownlinkReceiver::ReceiveLayers(ReceiverState& state,
                                uint32_t allocationIndex,
                                IndexRange layers,
                                Scratch& scratch) const
{
    const Transmission::Allocation& allocation = state.transmission->allocations[allocationIndex];
    const bool isFlat = state.channel->cols() == 1 && allocation.forwarded.size() <= 1;
    size_t forwardedIndex = 0;
    for (IndexRange remainingRbgs = m_band.FindRbgs(allocation.part);
         remainingRbgs.begin < remainingRbgs.end;)
    {
        const IndexRange equalRbgs = m_band.FindEqualRbgs(remainingRbgs, isFlat);
        remainingRbgs.begin = equalRbgs.end;
        ReceiveRbgs(state, allocationIndex, layers, equalRbgs, forwardedIndex, scratch);
    }
}

void
DownlinkReceiver::ReceiveRbgs(ReceiverState& state,
                              uint32_t allocationIndex,
                              IndexRange layers,
                              IndexRange rbgs,
                              size_t& forwardedIndex,
                              Scratch& scratch) const
{
    const Transmission::Allocation& allocation = state.transmission->allocations[allocationIndex];
    const LinkTable::RadioState& receiver = m_links.GetRadioState(state.receiver);
    const Index antennaCount = receiver.radio.array.antennas;
    m_interference.ComputeCovariance(state.sources,
                                     rbgs.begin,
                                     antennaCount,
                                     scratch.interferenceCovariance);
    scratch.repeaterNoiseCovariance.resize(0, 0);
    if (!state.repeatedPaths.IsEmpty())
    {
        state.repeatedPaths.AddInterference(m_band,
                                            rbgs.begin,
                                            state.sources,
                                            scratch.interferenceCovariance);
        state.repeatedPaths.ComputeNoiseCovariance(rbgs.begin,
                                                   m_format.rbgCount,
                                                   antennaCount,
                                                   scratch.repeaterNoiseCovariance);
    }

    // One product covers all frequency samples of a PRG, which are adjacent in memory.
    const auto totalSampleCount = static_cast<uint32_t>(state.channel->cols());
    const auto [firstSample, endSample] =
        MapToFineIndices(rbgs.begin, m_format.rbgCount, totalSampleCount);
    const size_t beamIndex = state.firstAllocationIndex + allocationIndex;
    const Index rowCount = m_interference.GetBeams(beamIndex, 0).GetRowCount();
    const uint32_t samplesPerProduct = allocation.prgBeams.empty()
                                           ? endSample - firstSample
                                           : totalSampleCount / m_format.prgCount;
    scratch.amplitudes.resize(
        std::max(scratch.amplitudes.rows(), rowCount),
        std::max(scratch.amplitudes.cols(), antennaCount * (endSample - firstSample)));
    for (uint32_t sample = firstSample; sample < endSample; sample += samplesPerProduct)
    {
        const size_t prg = allocation.FindPrg((sample + 0.5) / totalSampleCount);
        m_interference.GetBeams(beamIndex, prg)
            .ComputeReceivedAmplitudes(
                state.channel->col(sample).data(),
                state.channel->col(sample).data(),
                m_links.GetLinkGain(state.sender, state.receiver).pathGain / receiver.noisePower,
                scratch.amplitudes.block(0,
                                         antennaCount * (sample - firstSample),
                                         rowCount,
                                         antennaCount * samplesPerProduct));
    }

    const double bandFraction =
        1.0 * (rbgs.end - rbgs.begin) / m_format.rbgCount / (endSample - firstSample);
    const Index streamCount = std::ssize(allocation.streams);
    for (uint32_t sampleIndex = firstSample; sampleIndex < endSample; ++sampleIndex)
    {
        const LayerDetector::Sample sample{
            &state.receptions,
            state.receptions.size(),
            allocation.streams,
            layers,
            allocation.GetForwarded(forwardedIndex++),
            receiver.noisePower,
            m_links.GetRadioState(state.sender).radio.evm,
            1.0 * m_settings.referenceSymbolCount * m_format.CountDmrsSymbols(streamCount),
            MixSeed(MixSeed(state.seed, m_slotNumber), state.receptions.size())};
        auto amplitudes = scratch.amplitudes.block(0,
                                                   antennaCount * (sampleIndex - firstSample),
                                                   streamCount,
                                                   antennaCount);
        if (sample.forwarded.relativePower != 1)
        {
            amplitudes *= static_cast<float>(std::sqrt(sample.forwarded.relativePower));
        }
        if (!state.repeatedPaths.IsEmpty())
        {
            const auto entry = std::ranges::find(m_band.GetEntries(rbgs.begin),
                                                 &allocation,
                                                 &BandOccupancy::Entry::allocation);
            scratch.repeatedAmplitudes.setZero(streamCount, antennaCount);
            state.repeatedPaths.AddStreams(*entry,
                                           rbgs.begin,
                                           m_format.rbgCount,
                                           sampleIndex,
                                           totalSampleCount,
                                           scratch.repeatedAmplitudes);
            amplitudes += scratch.repeatedAmplitudes.cast<std::complex<float>>();
        }
        for (uint32_t layer = 0; layer < layers.end - layers.begin; ++layer)
        {
            state.receptions.push_back(
                {{}, allocationIndex, layer, sampleIndex, totalSampleCount, bandFraction});
        }
        scratch.detector.AddSample(sample,
                                   amplitudes,
                                   scratch.interferenceCovariance,
                                   scratch.repeaterNoiseCovariance);
    }
}

std::span<const LayerReception>
DownlinkReceiver::GetReceptions(RadioId sender, RadioId receiver) const
{
    return m_states.at(receiver).at(sender).receptions;
}

void
DownlinkReceiver::MeasureInterference(RadioId sender,
                                      RadioId receiver,
                                      std::vector<ComplexMatrix>& covariances)
{
    std::vector<Interference::Source> sources;
    RepeatedPaths repeatedPaths;
    m_interference.FindInterferers(sender, receiver, sources);
    repeatedPaths.FindPaths(m_links, m_repeaters, receiver, true);
    covariances.resize(m_format.rbgCount);
    for (uint32_t rbg = 0; rbg < m_format.rbgCount; ++rbg)
    {
        m_interference.ComputeCovariance(sources,
                                         rbg,
                                         m_links.GetRadioState(receiver).radio.array.antennas,
                                         covariances[rbg]);
        if (!repeatedPaths.IsEmpty())
        {
            ComplexMatrix repeaterNoiseCovariance;
            repeatedPaths.ComputeNoiseCovariance(rbg,
                                                 m_format.rbgCount,
                                                 covariances[rbg].rows(),
                                                 repeaterNoiseCovariance);
            repeatedPaths.AddInterference(m_band, rbg, sources, covariances[rbg]);
            covariances[rbg] += repeaterNoiseCovariance;
        }
    }
}

} // namespace ns3::fddmimo
