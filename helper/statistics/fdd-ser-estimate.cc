// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-ser-estimate.h"

#include <algorithm>
#include <array>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/roots.hpp>
#include <cmath>

namespace ns3::fddmimo
{

namespace
{

/// The shape of the gamma prior on the true rate over the closed form. Its standard deviation of
/// 20% allows for interference that is not Gaussian.
constexpr double PRIOR_SHAPE = 25;

/// The probability of each tail in which the count rejects the closed form.
constexpr double REJECTION_LEVEL = 0.001;

/// The error count from which the closed form is not tested, because its weight is under 3%.
constexpr double MAX_TESTED_COUNT = 1000;

/**
 * The minimum rate at which the closed form is used. A lower value is the far tail of one sample,
 * and is not an estimate of the mean.
 */
constexpr double MIN_CLOSED_FORM_RATE = 1e-12;

/// The effective number of runs from which their mean is approximately normal for any distribution.
constexpr double ASYMPTOTIC_RUN_COUNT = 30;

/// The assumed limit of the mean number of symbol errors in one fade.
constexpr double MAX_BURST_ERRORS = 30;

/// The rate that replaces a closed-form value that has underflowed to 0.
constexpr double MIN_RATE = 1e-300;

using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// @return Whether `total.errors` is a plausible draw of a Poisson count of mean `total.expected`.
bool
IsConsistentWithClosedForm(const ErrorCount& total)
{
    const auto [trials, errors, expected] = total;
    return expected > MIN_CLOSED_FORM_RATE * trials &&
           std::max(errors, expected) < MAX_TESTED_COUNT &&
           boost::math::gamma_q(errors + 1, expected, DoublePolicy()) > REJECTION_LEVEL &&
           (errors == 0 ||
            boost::math::gamma_p(errors, expected, DoublePolicy()) > REJECTION_LEVEL);
}

/**
 * Bound the mean of error rates that may differ by orders of magnitude, so that a small sample of
 * runs may not contain the highest rates.
 *
 * A rate is Phi(z), where -z approximates the amplitude SINR of the run's worst slots. If z is
 * normal with mean mu and standard deviation sigma, the mean rate is Phi(mu / sqrt(1 + sigma^2)).
 * The bound is the 95th percentile of that mean under the generalised pivots of mu and sigma
 * (Weerahandi, 1993).
 *
 * @param rates The rate of each run; at least two.
 * @return The upper bound of the mean rate.
 */
double
ComputeProbitNormalBound(std::span<const double> rates)
{
    const boost::math::normal_distribution<double, DoublePolicy> normal;
    RunningMean probits;
    for (const double rate : rates)
    {
        probits.Add(quantile(normal, std::clamp(rate, MIN_RATE, 0.999)));
    }
    const auto count = static_cast<double>(rates.size());
    const double probitMean = probits.GetEstimate().mean;
    const double squareSum = std::max(probits.GetVariance() * (count - 1), 1e-18);

    // The pivot of sigma, at the midpoints of intervals of equal probability.
    std::array<double, 24> sigmas{};
    for (size_t index = 0; index < sigmas.size(); ++index)
    {
        const double probability = (static_cast<double>(index) + 0.5) / sigmas.size();
        sigmas[index] =
            std::sqrt(squareSum /
                      (2 * boost::math::gamma_p_inv((count - 1) / 2, probability, DoublePolicy())));
    }
    const auto computeExcessProbability = [&](double probit) {
        double sum = 0;
        for (const double sigma : sigmas)
        {
            sum += cdf(normal,
                       (probit * std::hypot(1, sigma) - probitMean) * std::sqrt(count) / sigma);
        }
        return sum / sigmas.size() - 0.95;
    };
    const auto [lower, upper] =
        boost::math::tools::bisect(computeExcessProbability,
                                   -100.0,
                                   100.0,
                                   [](double left, double right) { return right - left < 1e-4; });
    return cdf(normal, upper);
}

} // namespace

SerEstimate
EstimateSer(std::span<const ErrorCount> runs, bool hasSameUsers)
{
    ErrorCount total;
    for (const auto& [trials, errors, expected] : runs)
    {
        total = {total.trialCount + trials,
                 total.errorCount + errors,
                 total.expectedErrorCount + expected};
    }
    const double priorShape = IsConsistentWithClosedForm(total) ? PRIOR_SHAPE : 0;
    const double shape = total.errorCount + priorShape;
    const double countWeight =
        priorShape > 0 ? total.expectedErrorCount / (total.expectedErrorCount + priorShape) : 1;
    const double mean = countWeight * shape / total.trialCount;
    if (std::ranges::count_if(runs, &ErrorCount::trialCount) < MIN_RUN_COUNT)
    {
        return {mean, std::nullopt};
    }
    const double zeroCountLimit = std::min(-std::log(0.025) / total.trialCount, 1.0);
    if (mean == 0)
    {
        return {0, ConfidenceInterval{0, zeroCountLimit}};
    }

    // The variance of a ratio of sums is that of errors - mean x trials.
    const double closedFormFactor =
        mean * total.trialCount / std::max(total.expectedErrorCount, MIN_RATE);
    const auto runCount = static_cast<double>(runs.size());
    RunningMean relativeResiduals;
    std::vector<double> closedFormRates;
    for (const auto& [trials, errors, expected] : runs)
    {
        const double runErrors = std::lerp(closedFormFactor * expected, errors, countWeight);
        relativeResiduals.Add((runErrors / mean - trials) * runCount / total.trialCount);
        if (trials > 0)
        {
            closedFormRates.push_back(closedFormFactor * expected / trials);
        }
    }
    const double logHalfWidth = relativeResiduals.GetEstimate().halfWidth;
    const double skewFactor = 1 + 1.5 / std::sqrt(runCount);
    const double effectiveRunCount = ComputeEffectiveSampleSize(closedFormRates);
    const double lowerBound =
        mean * std::min(std::exp(-logHalfWidth),
                        boost::math::gamma_p_inv(shape, 0.025, DoublePolicy()) / shape);
    // An unfavourable drop affects an entire run, whereas a fade causes one error burst, whose
    // frequency the error count bounds.
    const double maxUnobservedRate = hasSameUsers ? MAX_BURST_ERRORS * (mean + zeroCountLimit) : 1;
    const double unobservedRunBound =
        effectiveRunCount < ASYMPTOTIC_RUN_COUNT
            ? std::min(ComputeProbitNormalBound(closedFormRates), maxUnobservedRate)
            : 0;
    const double upperBound =
        std::max({mean * std::exp(skewFactor * logHalfWidth),
                  mean * boost::math::gamma_p_inv(shape + 1, 0.975, DoublePolicy()) / shape,
                  unobservedRunBound,
                  effectiveRunCount < MIN_RUN_COUNT ? zeroCountLimit : 0});
    return {mean, ConfidenceInterval{lowerBound, std::min(upperBound, 1.0)}};
}

std::optional<ConfidenceInterval>
ToLogScaleInterval(const Estimate& estimate)
{
    if (estimate.mean <= 0 || std::isinf(estimate.halfWidth))
    {
        return std::nullopt;
    }
    const double factor = std::exp(estimate.halfWidth / estimate.mean);
    return ConfidenceInterval{estimate.mean / factor, std::min(estimate.mean * factor, 1.0)};
}

} // namespace ns3::fddmimo
