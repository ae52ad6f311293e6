// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-doppler.h"

#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

#include <algorithm>
#include <boost/math/special_functions/bessel.hpp>

namespace ns3::fddmimo
{

namespace
{

constexpr double WINDOW_PAIRS = 25;
constexpr double MAX_UNALIASED_PHASE = 1.9; ///< In radians; J0 decreases monotonically up to 3.8

double
ComputeBesselJ0(double phase)
{
    using namespace boost::math::policies;
    return boost::math::cyl_bessel_j(0, phase, make_policy(promote_double<false>()));
}

/**
 * @return The phase x for which 1 - ComputeBesselJ0(x) equals `decorrelation`. The inverted series
 * is accurate to 1% up to x = 2.4.
 */
double
InvertBesselJ0(double decorrelation)
{
    return 2 *
           std::sqrt(decorrelation *
                     (1 + decorrelation * (0.25 + decorrelation * (0.1 + 0.09 * decorrelation))));
}

} // namespace

double
ComputeExpectedCorrelation(double cycles)
{
    constexpr std::array DOPPLER_SCALES{0.88, 0.94, 1.0, 1.06, 1.12};
    double sum = 0;
    for (const double scale : DOPPLER_SCALES)
    {
        sum += ComputeBesselJ0(2 * PI * cycles * scale);
    }
    return sum / DOPPLER_SCALES.size();
}

bool
DopplerEstimator::IsSoundingSlot(uint64_t slot)
{
    return std::ranges::any_of(LAGS, [slot](uint32_t lag) {
        return slot % LAGS.back() == lag % LAGS.back();
    });
}

void
DopplerEstimator::AddSounding(uint64_t slot, const ComplexMatrix& sounding, double noiseVariance)
{
    const auto* lagIt = std::ranges::find(LAGS, slot - m_referenceSlot);
    if (m_referenceSounding.size() > 0 && lagIt != LAGS.end())
    {
        LagStatistics& lag = m_lagStatistics[lagIt - LAGS.begin()];
        const double noisePower =
            (noiseVariance + m_referenceNoiseVariance) * static_cast<double>(sounding.size());
        const double power = ComputePower(ViewAsColumn(sounding)) +
                             ComputePower(ViewAsColumn(m_referenceSounding)) - noisePower;
        const double differencePower =
            power - 2 * ViewAsColumn(sounding).dot(ViewAsColumn(m_referenceSounding)).real();

        // Three consecutive differences that deviate from the mean by 13 dB indicate a speed
        // change, and reset the running means.
        const double noiseMargin = 3 * noisePower / std::sqrt(static_cast<double>(sounding.size()));
        const double currentDifference =
            std::max(differencePower, 0.0) / std::max(power, 1e-300) * lag.power + noiseMargin;
        const double meanDifference = std::max(lag.differencePower, 0.0) + noiseMargin;
        lag.outlierCount = std::max(currentDifference, meanDifference) >
                                   20 * std::min(currentDifference, meanDifference)
                               ? lag.outlierCount + 1
                               : 0;
        lag.pairCount = lag.outlierCount == 3 ? 0 : lag.pairCount;
        const double weight = 1 / std::min(++lag.pairCount, WINDOW_PAIRS);
        lag.differencePower += weight * (differencePower - lag.differencePower);
        lag.power += weight * (power - lag.power);
    }
    if (slot % LAGS.back() == 0)
    {
        m_referenceSounding = sounding;
        m_referenceNoiseVariance = noiseVariance;
        m_referenceSlot = slot;
    }
}

std::optional<double>
DopplerEstimator::GetCyclesPerSlot() const
{
    std::optional<double> phasePerSlot;
    for (size_t i = 0; i < LAGS.size(); ++i)
    {
        const LagStatistics& lag = m_lagStatistics[i];
        if (lag.pairCount == 0 || lag.power <= 0 ||
            phasePerSlot.value_or(0) * LAGS[i] > MAX_UNALIASED_PHASE)
        {
            break;
        }
        phasePerSlot =
            InvertBesselJ0(std::clamp(lag.differencePower / lag.power, 0.0, 1.0)) / LAGS[i];
    }
    return phasePerSlot ? std::optional(*phasePerSlot / (2 * PI)) : std::nullopt;
}

} // namespace ns3::fddmimo
