// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-repeated-paths.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

namespace
{

/**
 * @return The column of `matrix`, which has one column per frequency sample, for `frequencySample`
 *     in `rbg`. Interfering links have fewer samples than data links.
 */
Index
FindColumn(const ComplexMatrix& matrix,
           uint32_t rbg,
           uint32_t rbgCount,
           uint32_t frequencySample,
           uint32_t frequencySampleCount)
{
    return matrix.cols() == frequencySampleCount
               ? frequencySample
               : MapToFineIndices(rbg, rbgCount, matrix.cols()).begin;
}

} // namespace

void
RepeatedPaths::FindPaths(LinkTable& links,
                         std::span<Repeater* const> repeaters,
                         RadioId receiver,
                         bool includeIdleNoise)
{
    m_paths.clear();
    for (const Repeater* repeater : repeaters)
    {
        const bool isActive = repeater->GetSlotState().gain > 0;
        if (!isActive && !(includeIdleNoise && repeater->HasUser(receiver)))
        {
            continue;
        }
        const LinkTable::LinkGain& link = links.GetLinkGain(repeater->GetRadio(), receiver);
        const double gain = (isActive ? repeater->GetSlotState().gain : repeater->GetBeams().gain) *
                            link.pathGain / links.GetRadioState(receiver).noisePower;
        m_paths.push_back({isActive ? &repeater->GetSlotState() : nullptr,
                           {},
                           gain * link.meanFadingGain,
                           links.GetRadioState(repeater->GetRadio()).noisePower});
        if (!link.isWeakInterferer)
        {
            const SubbandChannels& channels = links.GetChannels(link.id, Direction::DOWNLINK);
            ComplexMatrix& amplitudes = m_paths.back().amplitudes;
            amplitudes.resize(channels[0].rows(), std::ssize(channels));
            for (Index frequencySample = 0; frequencySample < amplitudes.cols(); ++frequencySample)
            {
                amplitudes.col(frequencySample) =
                    std::sqrt(gain) *
                    channels[frequencySample].lazyProduct(repeater->GetBeams().accessBeam);
            }
        }
    }
}

void
RepeatedPaths::AddStreams(const BandOccupancy::Entry& entry,
                          uint32_t rbg,
                          uint32_t rbgCount,
                          uint32_t frequencySample,
                          uint32_t frequencySampleCount,
                          ComplexMatrix& amplitudes) const
{
    for (const Path& path : m_paths)
    {
        if (path.slotState && path.amplitudes.size() > 0 &&
            path.slotState->streamAmplitudes[entry.allocationIndex].size() > 0)
        {
            const ComplexMatrix& inputAmplitudes =
                path.slotState->streamAmplitudes[entry.allocationIndex];
            amplitudes += inputAmplitudes
                              .col(FindColumn(inputAmplitudes,
                                              rbg,
                                              rbgCount,
                                              frequencySample,
                                              frequencySampleCount))
                              .lazyProduct(path.amplitudes
                                               .col(FindColumn(path.amplitudes,
                                                               rbg,
                                                               rbgCount,
                                                               frequencySample,
                                                               frequencySampleCount))
                                               .transpose());
        }
    }
}

void
RepeatedPaths::ComputeNoiseCovariance(uint32_t rbg,
                                      uint32_t rbgCount,
                                      Index antennaCount,
                                      ComplexMatrix& covariance) const
{
    covariance.setZero(antennaCount, antennaCount);
    for (const auto& [slotState, amplitudes, meanGain, idleNoisePower] : m_paths)
    {
        if (amplitudes.size() == 0)
        {
            covariance.diagonal().array() +=
                meanGain * (slotState->signalPowers[rbg] + slotState->noisePowers[rbg]);
            continue;
        }
        const auto column =
            amplitudes.col(MapToFineIndices(rbg, rbgCount, amplitudes.cols()).begin);
        covariance += (slotState ? slotState->noisePowers[rbg] : idleNoisePower) *
                      column.lazyProduct(column.adjoint());
    }
}

void
RepeatedPaths::AddInterference(const BandOccupancy& band,
                               uint32_t rbg,
                               std::span<const Interference::Source> sources,
                               ComplexMatrix& covariance) const
{
    // With direct amplitudes D and repeated amplitudes E, (D + E)(D + E)^H replaces D D^H.
    thread_local ComplexMatrix repeatedAmplitudes;
    const Index antennaCount = covariance.rows();
    for (const BandOccupancy::Entry& entry : band.GetEntries(rbg))
    {
        const Interference::Source& source = sources[entry.transmissionIndex];
        const std::vector<Transmission::Stream>& streams = entry.allocation->streams;
        const ComplexMatrix& beams = entry.allocation->GetBeams((rbg + 0.5) / band.GetRbgCount());
        repeatedAmplitudes.setZero(std::ssize(streams), antennaCount);
        AddStreams(entry, rbg, band.GetRbgCount(), 0, 0, repeatedAmplitudes);
        if (source.gain == 0 || repeatedAmplitudes.isZero(0))
        {
            continue;
        }
        covariance += repeatedAmplitudes.transpose().lazyProduct(repeatedAmplitudes.conjugate());
        if (source.channels)
        {
            for (Index j = 0; j < repeatedAmplitudes.rows(); ++j)
            {
                repeatedAmplitudes.row(j) = std::sqrt(streams[j].power * source.gain) *
                                            repeatedAmplitudes.row(j).conjugate();
            }
            const ComplexMatrix channel =
                source.channels
                    ->col(MapToFineIndices(rbg, band.GetRbgCount(), source.channels->cols()).begin)
                    .reshaped(beams.rows(), antennaCount)
                    .transpose()
                    .cast<Complex>();
            const ComplexMatrix crossTerm =
                channel.lazyProduct(ComputeProduct(beams, repeatedAmplitudes));
            covariance += crossTerm + crossTerm.adjoint();
        }
    }
}

} // namespace ns3::fddmimo
