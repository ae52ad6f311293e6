// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LATENCY_HISTOGRAM_H
#define FDD_LATENCY_HISTOGRAM_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>

namespace ns3::fddmimo
{

/**
 * A histogram that gives latency quantiles to within 0.25%. Its fields are public so that it can be
 * serialised between processes.
 */
struct LatencyHistogram
{
    static constexpr double BINS_PER_NEPER = 200; ///< Resolution; each bin is 0.5% wide

    /// Sample counts, keyed by round(ln(sample) x BINS_PER_NEPER)
    std::map<int32_t, uint64_t> bins;
    uint64_t sampleCount{0}; ///< Number of samples
    double sampleSum{0};     ///< Sum of the samples

    /// Add one sample.
    void AddSample(double sample)
    {
        const double clampedSample = std::max(sample, std::numeric_limits<double>::min());
        ++bins[static_cast<int32_t>(std::lround(std::log(clampedSample) * BINS_PER_NEPER))];
        ++sampleCount;
        sampleSum += sample;
    }

    /// Add the samples of `other`.
    void Merge(const LatencyHistogram& other)
    {
        for (const auto& [bin, binCount] : other.bins)
        {
            bins[bin] += binCount;
        }
        sampleCount += other.sampleCount;
        sampleSum += other.sampleSum;
    }

    /// @return The number of samples.
    uint64_t GetSampleCount() const
    {
        return sampleCount;
    }

    /// @return The exact mean of the samples, or 0 if there are none.
    double GetMean() const
    {
        return sampleCount == 0 ? 0 : sampleSum / static_cast<double>(sampleCount);
    }

    /**
     * @return The smallest bin value whose cumulative fraction of the samples reaches
     *     `probability`, or 0 if there are no samples.
     */
    double GetQuantile(double probability) const
    {
        uint64_t cumulativeCount = 0;
        for (const auto& [bin, binCount] : bins)
        {
            cumulativeCount += binCount;
            if (static_cast<double>(cumulativeCount) >=
                probability * static_cast<double>(sampleCount))
            {
                return std::exp(bin / BINS_PER_NEPER);
            }
        }
        return 0;
    }
};

} // namespace ns3::fddmimo

#endif // FDD_LATENCY_HISTOGRAM_H
