// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rank-selector.h"

#include "ns3/fdd-mcs.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ns3::fddmimo
{

namespace
{

constexpr double WINDOW_SAMPLES = 16;

} // namespace

bool
RankSelector::IsMeasurementDue(uint32_t maxRank)
{
    constexpr uint64_t OCCASIONS_PER_SAMPLE = 4;
    return maxRank > 1 && (++m_occasionCount % OCCASIONS_PER_SAMPLE == 0 ||
                           m_rates[maxRank - 1].sampleCount < WINDOW_SAMPLES);
}

void
RankSelector::MeasureRates(const CqiMeter& meter, const Measurement& measurement, uint32_t maxRank)
{
    const auto& [channels, snr, eigenRows, statisticalBeams] = measurement;
    const SubbandChannels statisticalRows{statisticalBeams.leftCols(maxRank).adjoint()};
    std::vector<double> cqi;
    for (uint32_t rank = 1; rank <= maxRank; ++rank)
    {
        const double statisticalRate =
            meter.EstimateSpectralEfficiency(channels, snr, statisticalRows, rank, cqi);
        const double eigenRate =
            eigenRows.empty()
                ? statisticalRate
                : meter.EstimateSpectralEfficiency(channels, snr, eigenRows, rank, cqi);
        RateStatistics& rates = m_rates[rank - 1];
        const double weight = 1 / std::min(++rates.sampleCount, WINDOW_SAMPLES);
        rates.meanEigenRate = std::lerp(rates.meanEigenRate, eigenRate, weight);
        rates.meanStatisticalRate = std::lerp(rates.meanStatisticalRate, statisticalRate, weight);
        rates.meanSquareStatisticalRate =
            std::lerp(rates.meanSquareStatisticalRate, statisticalRate * statisticalRate, weight);
    }
}

uint32_t
RankSelector::SelectRank(double errorVariance, uint32_t maxRank)
{
    const auto getRate = [&](uint32_t rank) {
        // Link adaptation cannot track unreported fading, so it achieves the 10th percentile of the
        // rate.
        constexpr double TENTH_PERCENTILE_DEVIATIONS = 1.28;
        // A rank change disturbs outer-loop link adaptation and the predictor.
        constexpr double HYSTERESIS = 1.02;
        const auto& [sampleCount, meanEigenRate, mean, meanSquare] = m_rates[rank - 1];
        const double statisticalRate =
            mean - TENTH_PERCENTILE_DEVIATIONS * std::sqrt(std::max(meanSquare - mean * mean, 0.0));
        // Most report bits are allocated to the strong eigenmodes, so the weakest layer has the
        // largest error.
        const double rate =
            std::lerp(meanEigenRate, statisticalRate, std::min(rank * errorVariance, 1.0));

        // Outer-loop link adaptation gives a BLER of 10%, except at the maximum MCS.
        const double successFraction = rate > 0.95 * rank * MAX_SPECTRAL_EFFICIENCY ? 1 : 0.9;
        return rate * successFraction * (rank == m_rank ? HYSTERESIS : 1);
    };
    return m_rank = std::ranges::max(std::views::iota(1U, maxRank + 1), std::less(), getRate);
}

} // namespace ns3::fddmimo
