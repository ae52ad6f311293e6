// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-interference.h"

#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

namespace
{

/// Set `sum` to the sum of y y^H, where each row of `rows` is one y^T.
void
SumOuterProducts(const Eigen::Ref<const Eigen::MatrixXcf>& rows, ComplexMatrix& sum)
{
    sum.setZero(rows.cols(), rows.cols());
    thread_local Eigen::VectorXcf products;
    products.resize(std::max(products.size(), rows.cols()));
    for (Index row = 0; rows.size() > 0 && row < sum.rows(); ++row)
    {
        MultiplyAdjointFloats(rows.leftCols(row + 1), rows.col(row), products.head(row + 1));
        products[row].imag(0);
        for (Index column = 0; column <= row; ++column)
        {
            sum(row, column) = products[column];
            sum(column, row) = std::conj(products[column]);
        }
    }
}

} // namespace

Interference::Interference(LinkTable& links, const BandOccupancy& band)
    : m_links(links),
      m_band(band)
{
}

void
Interference::BeginSlot(WorkerPool& workers)
{
    const auto transmissions = m_band.GetTransmissions();
    m_firstBeamIndices.assign(1, 0);
    for (const Transmission* transmission : transmissions)
    {
        m_leakages.resize(std::max<size_t>(m_leakages.size(), transmission->radio + 1));
        m_firstBeamIndices.push_back(m_firstBeamIndices.back() + transmission->allocations.size());
    }
    m_beams.resize(std::max(m_beams.size(), m_firstBeamIndices.back()));
    workers.ParallelFor(transmissions.size(), [this](size_t index, uint32_t /*worker*/) {
        size_t beamIndex = m_firstBeamIndices[index];
        for (const Transmission::Allocation& allocation :
             m_band.GetTransmissions()[index]->allocations)
        {
            const auto matrices = allocation.prgBeams.empty() ? std::span(&allocation.beams, 1)
                                                              : std::span(allocation.prgBeams);
            std::vector<PackedBeams>& beams = m_beams[beamIndex++];
            beams.resize(std::max(beams.size(), matrices.size()));
            for (size_t prg = 0; prg < matrices.size(); ++prg)
            {
                beams[prg].SetBeams(matrices[prg], allocation.streams);
            }
        }
    });
}

void
Interference::FindInterferers(RadioId sender, RadioId receiver, std::vector<Source>& sources)
{
    sources.clear();
    const double noise = m_links.GetRadioState(receiver).noisePower;
    const auto isInterferer = [&](RadioId radio) { return radio != sender && radio != receiver; };
    for (const Transmission* transmission : m_band.GetTransmissions())
    {
        if (isInterferer(transmission->radio))
        {
            __builtin_prefetch(&m_links.GetLinkGain(transmission->radio, receiver));
        }
    }
    for (const Transmission* transmission : m_band.GetTransmissions())
    {
        Source& source = sources.emplace_back();
        if (isInterferer(transmission->radio))
        {
            const LinkTable::LinkGain& link = m_links.GetLinkGain(transmission->radio, receiver);
            source.gain = link.pathGain / noise;
            source.meanFadingGain =
                link.meanFadingGain *
                (link.isWeakInterferer ? m_leakages[transmission->radio].gain : 1);
            source.channels = link.isWeakInterferer
                                  ? nullptr
                                  : &m_links.GetPackedChannel(link.id, Direction::DOWNLINK);
        }
    }
}

void
Interference::ComputeCovariance(std::span<Source> sources,
                                uint32_t rbg,
                                Index antennaCount,
                                ComplexMatrix& covariance) const
{
    struct StrongInterferer
    {
        const BandOccupancy::Entry* entry;
        const std::complex<float>* channel;
        const PackedBeams* beams;
    };

    thread_local std::vector<StrongInterferer> strongInterferers;
    strongInterferers.clear();
    const double centreFrequency = (rbg + 0.5) / m_band.GetRbgCount();
    double weakInterferencePower = 0;
    Index rowCount = 0;
    for (const BandOccupancy::Entry& entry : m_band.GetEntries(rbg))
    {
        const Source& source = sources[entry.transmissionIndex];
        if (!source.channels)
        {
            weakInterferencePower += entry.power * source.gain * source.meanFadingGain;
            continue;
        }
        const auto sampleCount = static_cast<uint32_t>(source.channels->cols());
        const auto channel = source.channels->col(
            sampleCount == m_band.GetRbgCount()
                ? rbg
                : MapToFineIndices(rbg, m_band.GetRbgCount(), sampleCount).begin);
        const PackedBeams& beams = GetBeams(
            entry.allocationIndex,
            entry.allocation->prgBeams.empty() ? 0 : entry.allocation->FindPrg(centreFrequency));
        strongInterferers.push_back({&entry, channel.data(), &beams});
        rowCount += beams.GetRowCount();
    }

    // Each row holds the amplitudes of one stream at the receive antennas.
    thread_local Eigen::MatrixXcf receivedAmplitudes;
    receivedAmplitudes.resize(std::max(receivedAmplitudes.rows(), rowCount),
                              std::max(receivedAmplitudes.cols(), antennaCount));
    Index firstRow = 0;
    for (size_t k = 0; k < strongInterferers.size(); ++k)
    {
        // The channels of a network exceed the CPU cache, so each product prefetches the next.
        const auto [entry, channel, beams] = strongInterferers[k];
        Source& source = sources[entry->transmissionIndex];

        const float power = beams->ComputeReceivedAmplitudes(
            channel,
            strongInterferers[std::min(k + 1, strongInterferers.size() - 1)].channel,
            source.gain,
            receivedAmplitudes.block(firstRow, 0, beams->GetRowCount(), antennaCount));
        firstRow += beams->GetRowCount();
        source.powerRatioSum +=
            power /
            (static_cast<double>(antennaCount) * entry->power * source.meanFadingGain + 1e-300);
        ++source.sampleCount;
    }

    SumOuterProducts(receivedAmplitudes.topLeftCorner(rowCount, antennaCount), covariance);

    // The second term bounds the single-precision rounding error, so that no eigenvalue is
    // negative.
    covariance.diagonal().array() += weakInterferencePower + 5e-7 * covariance.trace().real();
}

void
Interference::UpdateLeakage(std::span<const Source> sources)
{
    // Beams leak more power towards other users than in a random direction. The leakage is
    // estimated at the receivers for which the transmitter is a strong interferer.
    constexpr double AVERAGING_WINDOW_RECEPTIONS = 5000;
    for (size_t transmissionIndex = 0; transmissionIndex < sources.size(); ++transmissionIndex)
    {
        if (const Source& source = sources[transmissionIndex]; source.sampleCount > 0)
        {
            BeamLeakage& leakage = m_leakages[m_band.GetTransmissions()[transmissionIndex]->radio];
            leakage.gain += (source.powerRatioSum / source.sampleCount - leakage.gain) /
                            std::min(++leakage.receptionCount + 10, AVERAGING_WINDOW_RECEPTIONS);
        }
    }
}

} // namespace ns3::fddmimo
