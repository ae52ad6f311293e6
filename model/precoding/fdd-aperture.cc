// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-aperture.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-mcs.h"
#include "ns3/fdd-signalling.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ns3::fddmimo
{

namespace
{

/// The terms of one user's predicted zero-forcing SINR, for beams of unit power.
struct ZeroForcingTerms
{
    double totalGain;     ///< Trace of the covariance, tr R
    double maxEigenvalue; ///< Largest eigenvalue of R
    /// tr R^2 / tr R: the gain of a beam along an independent realisation of the user's channel
    double selfOverlap;
    /// Gain of a beam along each other user's channel, in ascending order
    std::vector<double> overlaps;
    double errorFraction; ///< Error variance of the channel estimate, as a fraction of R
    double noisePower; ///< Noise plus inter-cell interference, divided by the total transmit power
};

/**
 * @return The sum rate in bits per resource element when `streamCount` of `userCount` users are
 *     scheduled at a time.
 */
double
PredictSumRate(std::span<const ZeroForcingTerms> userTerms, double streamCount, double userCount)
{
    double sum = 0;
    for (const auto& [totalGain, maxEigenvalue, selfOverlap, overlaps, errorFraction, noisePower] :
         userTerms)
    {
        // Assume that the scheduler selects the co-scheduled users from the 2 * streamCount users
        // with the smallest overlap.
        const double candidateFraction = std::min(2 * streamCount / userCount, 1.0);
        const auto candidateCount = static_cast<ptrdiff_t>(
            std::ceil(candidateFraction * static_cast<double>(overlaps.size())));
        const double interferenceGain =
            (streamCount - 1) * std::reduce(overlaps.begin(), overlaps.begin() + candidateCount) /
            static_cast<double>(candidateCount);
        const double estimatedSignal =
            (1 - errorFraction) * std::max(totalGain - interferenceGain, 0.0);
        const double reportedSinr =
            ComputeTenthPercentilePower(estimatedSignal, errorFraction * selfOverlap) /
            (errorFraction * interferenceGain + streamCount * noisePower);
        const double statisticalSinr = ComputeTenthPercentilePower(0, maxEigenvalue) /
                                       (interferenceGain + streamCount * noisePower);
        const double rate = GetCodedEfficiency(std::max(reportedSinr, statisticalSinr));
        // An SINR above the threshold of the highest MCS still provides a margin against fading and
        // errors.
        sum += std::min(rate, std::lerp(MAX_SPECTRAL_EFFICIENCY, rate, 0.3));
    }
    return streamCount * sum / static_cast<double>(userTerms.size());
}

/**
 * @return The resource elements needed to send `bitCount` bits to each user, on a beam that
 *     captures `beamPowerFraction` of its channel power. All users are evaluated, because the
 *     weakest few dominate the sum.
 */
double
CountSignallingResourceElements(std::span<const UserStatistics> users,
                                double bitCount,
                                double beamPowerFraction)
{
    double resourceElementCount = 0;
    for (const UserStatistics& user : users)
    {
        resourceElementCount +=
            bitCount / GetSignallingEfficiency(beamPowerFraction * user.covariance->squaredNorm() *
                                               user.snr / (1 + user.interferenceToNoise));
    }
    return resourceElementCount;
}

constexpr size_t MAX_SAMPLED_USERS = 16; ///< Number of users on which an aperture is evaluated

/// The rate and the signalling cost of an aperture.
struct ApertureMetrics
{
    double rate; ///< Sum rate with the optimal stream count, in bits per resource element
    /// Resource elements needed to signal the eigenmodes to all users
    double signallingResourceElements;
};

/// @return The metrics of `aperture`, estimated from a sample of `users`.
ApertureMetrics
EvaluateAperture(std::span<const UserStatistics> users,
                 const Aperture& aperture,
                 const CellDesigner& designer)
{
    const auto& [antennaIndices, usesReports] = aperture;

    std::vector<ComplexMatrix> factors;
    std::vector<ZeroForcingTerms> userTerms;
    double bitCount = 0;
    double dominantFractionSum = 0;
    for (size_t k = 0; k < users.size(); k += 1 + (users.size() - 1) / MAX_SAMPLED_USERS)
    {
        const UserStatistics& user = users[k];
        Eigenmodes modes =
            ComputeEigenmodesFromFactor((*user.covariance)(antennaIndices, Eigen::indexing::all),
                                        1e-3);
        const UserGroup singleUserGroup{.covariance = {},
                                        .gain = user.snr / (1 + user.interferenceToNoise),
                                        .doppler = user.doppler,
                                        .delayModes = user.delayModes};
        factors.push_back(modes.ComputeFactor());

        // For users with different covariances, the predicted error is optimistic by about 15% in
        // dB. At or above this error, reports give up to 8% less throughput than statistical beams
        // without CSI-RS.
        constexpr double MAX_USEFUL_ERROR = 0.6;
        const double predictedError =
            usesReports ? designer.errorPredictor(singleUserGroup, modes.values) : 1;
        userTerms.push_back({modes.values.sum(),
                             modes.values[0],
                             modes.values.squaredNorm() / modes.values.sum(),
                             {},
                             predictedError < MAX_USEFUL_ERROR
                                 ? user.AdjustPredictedError(std::pow(predictedError, 0.85))
                                 : 1,
                             1 / singleUserGroup.gain});
        DiscardWeakModes(modes, modes.values.sum(), user);
        bitCount += CountModeBits(modes) + (user.delayModes ? CountModeBits(*user.delayModes) : 0);
        dominantFractionSum += modes.values[0] / user.covariance->squaredNorm();
    }
    const RealMatrix overlaps = ComputeCovarianceOverlaps(factors);
    for (Index k = 0; k < overlaps.rows(); ++k)
    {
        for (Index otherUser = 0; otherUser < overlaps.cols(); ++otherUser)
        {
            if (otherUser != k)
            {
                userTerms[k].overlaps.push_back(overlaps(k, otherUser) /
                                                userTerms[otherUser].totalGain);
            }
        }
        std::ranges::sort(userTerms[k].overlaps);
    }
    constexpr size_t MAX_STREAM_COUNT = 24;
    double maxRate = 0;
    for (size_t streamCount = 1;
         streamCount <= std::min({users.size(), antennaIndices.size(), MAX_STREAM_COUNT});
         ++streamCount)
    {
        maxRate = std::max(maxRate,
                           PredictSumRate(userTerms,
                                          static_cast<double>(streamCount),
                                          static_cast<double>(users.size())));
    }
    const double pilotOverhead =
        designer.overheadPerPort * static_cast<double>(usesReports ? antennaIndices.size() : 0);
    const auto sampledUserCount = static_cast<double>(userTerms.size());
    return {maxRate * std::max(1 - pilotOverhead, 0.01),
            CountSignallingResourceElements(users,
                                            bitCount / sampledUserCount,
                                            dominantFractionSum / sampledUserCount)};
}

} // namespace

std::vector<Index>
SelectSubarrayAntennas(const ArrayLayout& layout, double fraction)
{
    // Users differ mainly in azimuth, so the sub-array has at least twice as many columns as rows,
    // if the array's shape permits.
    const ArrayLayout fullLayout = layout.GetUnsplitLayout();
    const double positionCount = fraction * fullLayout.columnCount * fullLayout.rowCount;
    const double minRowCount = std::min<double>(
        std::bit_floor(static_cast<uint32_t>(std::sqrt(std::max(positionCount / 2, 1.0)))),
        fullLayout.rowCount);
    const double columnCount =
        std::min<double>(std::ceil(positionCount / minRowCount), fullLayout.columnCount);
    std::vector<Index> antennaIndices;
    for (uint32_t antenna = 0; antenna < fullLayout.GetAntennaCount(); ++antenna)
    {
        if (antenna % fullLayout.columnCount < columnCount &&
            (antenna / fullLayout.columnCount % fullLayout.rowCount) <
                std::max(std::round(positionCount / columnCount), 1.0))
        {
            antennaIndices.push_back(antenna);
        }
    }
    return antennaIndices;
}

ComplexMatrix
RestrictToAntennas(const ComplexMatrix& factor, const std::vector<Index>& antennaIndices)
{
    return ComputeEigenmodesFromFactor(factor(antennaIndices, Eigen::indexing::all), 1e-6)
        .ComputeFactor();
}

DesignSteps
SelectAperture(std::span<const UserStatistics> users,
               const CellDesigner& designer,
               Aperture& aperture)
{
    // The candidate fractions are 1, 3/4, 1/2, 3/8 and so on. The current aperture is retained
    // unless another has a 5% higher rate.
    constexpr size_t MIN_ANTENNA_COUNT = 16;
    std::vector<std::vector<Index>> subarrays{SelectSubarrayAntennas(designer.arrayLayout, 1)};
    for (int step = 1; subarrays.back().size() > MIN_ANTENNA_COUNT; ++step)
    {
        std::vector<Index> antennaIndices =
            SelectSubarrayAntennas(designer.arrayLayout,
                                   std::ldexp(step % 2 == 1 ? 0.75 : 1, -(step / 2)));
        if (antennaIndices.size() < subarrays.back().size())
        {
            subarrays.push_back(std::move(antennaIndices));
        }
    }
    // Large apertures are expensive to evaluate, so search in ascending size and stop when the rate
    // falls below 85% of the maximum.
    size_t selectedIndex = subarrays.size() - 1;
    double maxRate = 0;
    for (size_t subarrayIndex = subarrays.size(); subarrayIndex-- > 0;)
    {
        const ApertureMetrics metrics =
            EvaluateAperture(users, {subarrays[subarrayIndex], true}, designer);
        co_yield static_cast<double>(std::min(users.size(), MAX_SAMPLED_USERS)) * USER_STEP_WORK;
        if (maxRate > 0 && designer.signallingBudget &&
            metrics.signallingResourceElements > *designer.signallingBudget)
        {
            break;
        }
        const double rate =
            metrics.rate * (subarrays[subarrayIndex].size() == designer.apertureSize ? 1.05 : 1);
        selectedIndex = rate > maxRate ? subarrayIndex : selectedIndex;
        maxRate = std::max(maxRate, rate);
        if (rate < 0.85 * maxRate)
        {
            break;
        }
    }
    const Aperture statisticalAperture{subarrays[0], false};

    aperture = EvaluateAperture(users, statisticalAperture, designer).rate > maxRate
                   ? statisticalAperture
                   : Aperture{subarrays[selectedIndex], true};
    co_yield static_cast<double>(std::min(users.size(), MAX_SAMPLED_USERS)) * USER_STEP_WORK;
}

} // namespace ns3::fddmimo
