// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SER_ESTIMATE_H
#define FDD_SER_ESTIMATE_H

#include "ns3/fdd-statistics.h"

#include <optional>

namespace ns3::fddmimo
{

/// A symbol error rate with its 95% confidence interval.
struct SerEstimate
{
    double mean{0}; ///< The estimated rate
    /// Confidence interval; empty if there are too few runs
    std::optional<ConfidenceInterval> interval;
};

/**
 * Estimate the symbol error rate of independent runs, with an interval suitable for a log scale.
 *
 * The closed form is a control variate. The estimate is the closed-form rate times a factor that
 * has a gamma prior of mean 1 and is updated by the counted errors. With few errors the estimate
 * approaches the closed form, and with many it approaches the counted rate. If a Poisson test
 * rejects the closed form, only the count is used.
 *
 * The interval is Student's t interval for the logarithm of the rate, and is at least as wide as
 * the factor's posterior. If a few runs contain most errors, the upper bound also allows for
 * unobserved runs with higher rates.
 *
 * @param runs The counts of each run. At least one run must have trials.
 * @param hasSameUsers Whether the runs differ only in their fading, and are not different drops.
 * @return The estimate. It has no interval unless MIN_RUN_COUNT runs have trials.
 */
SerEstimate EstimateSer(std::span<const ErrorCount> runs, bool hasSameUsers = false);

/// @return The interval of the logarithm of a positive `estimate`, by the delta method, transformed
/// back. It is empty if the half-width is infinite.
std::optional<ConfidenceInterval> ToLogScaleInterval(const Estimate& estimate);

} // namespace ns3::fddmimo

#endif // FDD_SER_ESTIMATE_H
