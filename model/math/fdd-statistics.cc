// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>

namespace ns3::fddmimo
{

namespace
{
constexpr double INFINITE_HALF_WIDTH = std::numeric_limits<double>::infinity();
} // namespace

void
RunningMean::Add(double sample)
{
    Add(1, sample, 0);
}

void
RunningMean::Add(uint64_t sampleCount, double mean, double squaredDeviationSum)
{
    if (sampleCount == 0)
    {
        return;
    }
    const double weight =
        static_cast<double>(sampleCount) / static_cast<double>(m_sampleCount + sampleCount);
    const double meanDifference = mean - m_mean;
    m_squaredDeviationSum += squaredDeviationSum + meanDifference * meanDifference * weight *
                                                       static_cast<double>(m_sampleCount);
    m_mean += meanDifference * weight;
    m_sampleCount += sampleCount;
}

void
RunningMean::MergeSamples(const RunningMean& other)
{
    Add(other.m_sampleCount, other.m_mean, other.m_squaredDeviationSum);
}

double
RunningMean::GetVariance() const
{
    return m_sampleCount < 2 ? 0 : m_squaredDeviationSum / static_cast<double>(m_sampleCount - 1);
}

Estimate
RunningMean::GetEstimate() const
{
    if (m_sampleCount < 2)
    {
        return {m_mean, 0};
    }
    const auto sampleCount = static_cast<double>(m_sampleCount);
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const double tQuantile =
        quantile(boost::math::students_t_distribution<double, Policy>(sampleCount - 1), 0.975);
    return {m_mean, tQuantile * std::sqrt(GetVariance() / sampleCount)};
}

Estimate
EstimateSkewedMean(std::span<const double> samples)
{
    RunningMean runningMean;
    for (const double sample : samples)
    {
        runningMean.Add(sample);
    }
    Estimate estimate = runningMean.GetEstimate();
    estimate.halfWidth =
        samples.size() < MIN_RUN_COUNT || estimate.halfWidth <= 1e-12 * std::abs(estimate.mean)
            ? INFINITE_HALF_WIDTH
            : estimate.halfWidth * (1 + 1.5 / std::sqrt(samples.size()));
    return estimate;
}

double
ComputeEffectiveSampleSize(std::span<const double> samples)
{
    const double sumOfSquares =
        std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0);
    return sumOfSquares > 0
               ? std::pow(std::accumulate(samples.begin(), samples.end(), 0.0), 2) / sumOfSquares
               : 0;
}

double
ComputeQuantile(std::vector<double> samples, double probability)
{
    std::ranges::sort(samples);
    const double fractionalIndex = probability * static_cast<double>(samples.size() - 1);
    const auto lowerIndex = static_cast<size_t>(fractionalIndex);
    return std::lerp(samples.at(lowerIndex),
                     samples[std::min(lowerIndex + 1, samples.size() - 1)],
                     fractionalIndex - static_cast<double>(lowerIndex));
}

} // namespace ns3::fddmimo
