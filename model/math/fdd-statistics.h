// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_STATISTICS_H
#define FDD_STATISTICS_H

#include <cstdint>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// A measured mean with its 95% confidence interval.
struct Estimate
{
    double mean{0};      ///< Sample mean
    double halfWidth{0}; ///< Half-width of the confidence interval
};

/// A 95% confidence interval that need not be symmetric.
struct ConfidenceInterval
{
    double lowerBound{0}; ///< The lower bound
    double upperBound{0}; ///< The upper bound
};

/// Online estimator of the mean and variance of independent samples, which are not stored.
class RunningMean
{
  public:
    /// Add one sample.
    void Add(double sample);

    /// Add `sampleCount` samples, given their `mean` and their sum of squared deviations from it.
    void Add(uint64_t sampleCount, double mean, double squaredDeviationSum);

    /// Add all samples of `other`.
    void MergeSamples(const RunningMean& other);

    /// @return The number of samples.
    uint64_t GetCount() const
    {
        return m_sampleCount;
    }

    /// @return The sample variance, or 0 with fewer than two samples.
    double GetVariance() const;

    /// @return The mean and Student's 95% interval, whose width is 0 with fewer than two samples.
    Estimate GetEstimate() const;

  private:
    uint64_t m_sampleCount{0};       ///< Number of samples
    double m_mean{0};                ///< Mean of the samples
    double m_squaredDeviationSum{0}; ///< Sum of squared deviations from m_mean
};

/// Minimum number of runs for a finite confidence interval
constexpr uint32_t MIN_RUN_COUNT = 3;

/**
 * Estimate the mean of n independent runs from a possibly skewed distribution.
 *
 * Skewness reduces the coverage of Student's interval by O(1 / sqrt(n)), so the interval is widened
 * by a factor of 1 + 1.5 / sqrt(n). This restores 95% coverage for a skewness of 2, which is the
 * skewness of Rayleigh fading power.
 *
 * @return The estimate. Its half-width is infinite if n < MIN_RUN_COUNT or all samples are equal.
 */
Estimate EstimateSkewedMean(std::span<const double> samples);

/// Symbol error counts of one independent run.
struct ErrorCount
{
    double trialCount{0}; ///< Number of transmitted symbols
    double errorCount{0}; ///< Number of symbol errors
    /// Number of errors predicted by a closed form for the same channels
    double expectedErrorCount{0};
};

/// @return The effective sample size (sum x)^2 / sum x^2, or 0 if there is no nonzero sample.
double ComputeEffectiveSampleSize(std::span<const double> samples);

/// @return The `probability` quantile of `samples`, with linear interpolation as in NumPy.
double ComputeQuantile(std::vector<double> samples, double probability);

} // namespace ns3::fddmimo

#endif // FDD_STATISTICS_H
