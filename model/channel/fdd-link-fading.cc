// SPDX-License-Identifier: GPL-2.0-only

// The members of LinkTable that create, evaluate and cache the fading of its links.

#include "fdd-link-table.h"

#include "ns3/fdd-local-mean-loss.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"
#include "ns3/fdd-workers.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <utility>

namespace ns3::fddmimo
{

void
LinkTable::CreateFading(Link& link)
{
    link.bands = {};
    link.packedStates = {};
    for (const Direction direction : {Direction::DOWNLINK, Direction::UPLINK})
    {
        if (!link.cascade && (!link.isInterferenceOnly ||
                              (!link.isWeakInterferer && direction == Direction::DOWNLINK)))
        {
            LinkSetup setup =
                MakeLinkSetup(m_radios[link.txNode].radio, m_radios[link.rxNode].radio, direction);
            setup.pinnedSector = link.pins.sector;
            setup.isInterferenceOnly = link.isInterferenceOnly;
            if (m_settings.fading->IsSelective())
            {
                // Only precoded downlink data links need finer sampling, because the nulls of their
                // beams degrade between the frequencies for which the beams were computed.
                const uint32_t dataSampleCount =
                    direction == Direction::DOWNLINK
                        ? m_settings.rbgCount * m_settings.frequencySamplesPerRbg
                        : m_settings.prgCount;
                setup.offsetsHz = setup.GetFrequencyOffsets(
                    link.isInterferenceOnly ? m_settings.rbgCount : dataSampleCount);
            }
            link.bands[std::to_underlying(direction)].fading = m_settings.fading->CreateLink(setup);
            if (direction == Direction::DOWNLINK &&
                (!link.isInterferenceOnly || m_hasScaledFading) &&
                !DynamicCast<LocalMeanLossModel>(m_fadingLossModel))
            {
                NormaliseFading(link, setup);
            }
        }
    }
}

void
LinkTable::NormaliseFading(Link& link, const LinkSetup& setup)
{
    // Scaling leaves the product of path gain and fading unchanged, and gives the fading the range
    // that CQIs and power control assume.
    const double previousScale = std::exchange(link.powerScale, 1);
    SubbandChannels channels;
    EvaluateFading(link, Direction::DOWNLINK, channels);
    double power = 0;
    for (const ComplexMatrix& channel : channels)
    {
        power += channel.cwiseAbs2().mean() / static_cast<double>(channels.size());
    }
    const auto exceedsScaleThreshold = [](double ratio) { return std::abs(ToDb(ratio)) > 35; };
    if (power > 0 && exceedsScaleThreshold(power) &&
        exceedsScaleThreshold(power / m_settings.fading->GetMeanGain(setup)))
    {
        link.powerScale = FromDb(10 * std::round(ToDb(power) / 10));
        m_hasScaledFading = true;
    }
    link.pathGain *= link.powerScale / previousScale;
}

CovarianceFactor
LinkTable::GetCovariance(LinkId link)
{
    Link& linkState = m_links[link];
    if (linkState.cascade)
    {
        // The direct path and the repeater path fade independently.
        const CovarianceFactor directFactor = GetCovariance(linkState.cascade->directLink);
        const CovarianceFactor donorFactor = GetCovariance(linkState.cascade->donorLink);
        const double repeaterFraction = GetRepeaterPathGain(*linkState.cascade) / GetPathGain(link);
        const auto combinedFactor =
            std::make_shared<ComplexMatrix>(directFactor->rows(),
                                            directFactor->cols() + donorFactor->cols());
        *combinedFactor << std::sqrt(1 - repeaterFraction) * *directFactor,
            std::sqrt(repeaterFraction) * *donorFactor;
        return combinedFactor;
    }
    const CovarianceFactor factor = linkState.bands[0].fading->GetCovariance();
    const uint32_t antennaCount = m_radios[linkState.txNode].radio.array.antennas;
    Require(factor && factor->rows() == antennaCount && factor->squaredNorm() > 0,
            "for ideal statistics, the FadingModel must return a nonzero covariance factor of ",
            antennaCount,
            " rows");
    if (const auto lock = LockShared();
        !m_fadingValidator.IsDone() && !std::exchange(linkState.isValidated, true))
    {
        m_fadingValidator.ValidateLink(GetChannels(link, Direction::DOWNLINK)[0] *
                                           std::sqrt(linkState.powerScale),
                                       *factor);
    }
    return linkState.powerScale == 1
               ? factor
               : std::make_shared<ComplexMatrix>(*factor / std::sqrt(linkState.powerScale));
}

void
LinkTable::EvaluateFading(Link& link, Direction direction, SubbandChannels& channels) const
{
    link.bands[std::to_underlying(direction)].fading->Evaluate(Simulator::Now(), channels);
    const uint32_t rowCount = m_radios[link.rxNode].radio.array.antennas;
    const uint32_t columnCount = m_radios[link.txNode].radio.array.antennas;
    const auto isValidChannel = [&](const ComplexMatrix& channel) {
        return channel.rows() == rowCount && channel.cols() == columnCount &&
               std::isfinite(ComputePower(ViewAsColumn(channel)));
    };
    Require(!channels.empty() && std::ranges::all_of(channels, isValidChannel),
            "the FadingModel must return finite matrices of ",
            rowCount,
            " x ",
            columnCount);
    for (size_t frequencySample = 0; link.powerScale != 1 && frequencySample < channels.size();
         ++frequencySample)
    {
        channels[frequencySample] /= std::sqrt(link.powerScale);
    }
}

const SubbandChannels&
LinkTable::GetChannels(LinkId link, Direction direction)
{
    BandState& band = m_links[link].bands[std::to_underlying(direction)];
    if (band.evaluationTime == Simulator::Now())
    {
        return band.channels;
    }
    band.evaluationTime = Simulator::Now();
    if (m_links[link].cascade)
    {
        ComputeCascadeChannels(m_links[link], direction, band.channels);
    }
    else
    {
        EvaluateFading(m_links[link], direction, band.channels);
    }
    return band.channels;
}

const PackedChannel&
LinkTable::GetPackedChannel(LinkId link, Direction direction)
{
    Link& linkState = m_links[link];
    const Time now = Simulator::Now();
    auto& [packed, nextChangeTime] = linkState.packedStates[std::to_underlying(direction)];
    if (now < nextChangeTime)
    {
        return packed;
    }
    FadingLink* fading = linkState.bands[std::to_underlying(direction)].fading.get();
    if (fading && linkState.powerScale == 1 && fading->EvaluatePacked(now, packed))
    {
        const Index entryCount = Index{m_radios[linkState.rxNode].radio.array.antennas} *
                                 m_radios[linkState.txNode].radio.array.antennas;
        Require(packed.rows() == entryCount && packed.cols() > 0 &&
                    std::isfinite(ViewAsReals(packed.data(), packed.size()).sum()),
                "the FadingModel's EvaluatePacked() must return finite columns of ",
                entryCount,
                " entries");
    }
    else if (linkState.isInterferenceOnly)
    {
        thread_local SubbandChannels channels;
        EvaluateFading(linkState, direction, channels);
        PackChannels(channels, packed);
    }
    else
    {
        PackChannels(GetChannels(link, direction), packed);
    }
    nextChangeTime =
        Max(linkState.isInterferenceOnly ? fading->GetNextChangeTime(now) : now, now + TimeStep(1));
    return packed;
}

} // namespace ns3::fddmimo
