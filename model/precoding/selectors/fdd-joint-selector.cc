// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-joint-selector.h"

#include "ns3/fdd-combining.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-mcs.h"

#include <algorithm>
#include <utility>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(JointSelector);

namespace
{

/// A dimension and stream count of a group. Powers are per user, for streams of unit power.
struct GroupConfiguration
{
    uint32_t dimension{0};
    uint32_t streamCount{0};
    double signalPower{0};            ///< 10th percentile of the desired signal power
    double intraGroupInterference{0}; ///< Interference power from the group's other streams
};

/// @return Integers from `minValue` to `maxValue`, in steps of 1 plus about 8% of the value.
std::vector<uint32_t>
MakeGeometricGrid(uint32_t minValue, uint32_t maxValue)
{
    std::vector<uint32_t> gridValues;
    for (uint32_t gridValue = minValue; gridValue < maxValue; gridValue += 1 + gridValue / 12)
    {
        gridValues.push_back(gridValue);
    }
    gridValues.push_back(maxValue);
    return gridValues;
}

/**
 * @return The zero-forcing powers when the CSI error is the fraction `errorFraction` of each
 *     variance.
 */
GroupConfiguration
EvaluateConfiguration(const RealVector& variances,
                      double errorFraction,
                      uint32_t streamCount,
                      uint32_t userCount)
{
    const double interfererCount = streamCount - 1;
    const Eigen::ArrayXd clampedVariances = variances.array().max(1e-12 * variances[0] + 1e-100);
    const Eigen::ArrayXd residualVariances =
        clampedVariances /
        (1 + SolveNullingFixedPoint(clampedVariances, streamCount - 1) * clampedVariances);
    const double gain = residualVariances.sum();
    const Eigen::ArrayXd modeWeights = residualVariances.square() / clampedVariances;
    const double errorPower =
        errorFraction * (modeWeights * clampedVariances).sum() / modeWeights.sum();
    // The gain is gamma distributed with shape m, so its geometric mean is exp(psi(m)) / m times
    // its mean. This ratio is 1 - 0.45 / m to within 0.02. The maximum over n users is about 0.9
    // sqrt(ln n) standard deviations higher, to within 0.2 for n from 2 to 10.
    const auto shape = static_cast<double>(variances.size() - streamCount + 1);
    const double estimatedPower =
        (1 - errorFraction) * gain *
        (1 - 0.45 / shape + 0.9 * std::sqrt(std::log(1.0 * userCount / streamCount) / shape));
    // The code rate must tolerate the 90th percentile of the interference, 1.3 standard deviations
    // above its mean.
    const double intraGroupInterference =
        (interfererCount + 1.3 * std::sqrt(interfererCount)) * errorPower;
    return {static_cast<uint32_t>(variances.size()),
            streamCount,
            ComputeTenthPercentilePower(estimatedPower, errorPower),
            intraGroupInterference};
}

std::vector<GroupConfiguration>
ListConfigurations(const DimensionProblem& problem, size_t g)
{
    const UserGroup& group = problem.cell.groups[g];
    const uint32_t maxDimension = problem.cell.GetRange(g).most;
    if (maxDimension == 0)
    {
        return {GroupConfiguration()};
    }
    std::vector<GroupConfiguration> configurations;
    for (const uint32_t dimension :
         MakeGeometricGrid(std::clamp(group.requiredBeamCount, 1U, maxDimension), maxDimension))
    {
        const RealVector variances = problem.cell.outerBeams[g].eigenvalues.head(dimension);
        const auto [bits, correlation] = problem.csi;
        const double errorFraction =
            problem.predictError ? problem.predictError(group, variances)
            : bits == 0
                ? 1
                : 1 - correlation * correlation *
                          (1 - ComputeTypicalError({std::make_shared<PortStatistics>(variances)},
                                                   bits));
        const uint32_t maxStreamCount = std::min(dimension, group.users);
        const uint32_t fixedStreamCount = std::min(group.fixedStreamCount, maxStreamCount);
        for (const uint32_t streamCount : fixedStreamCount > 0
                                              ? std::vector{fixedStreamCount}
                                              : MakeGeometricGrid(1, maxStreamCount))
        {
            configurations.push_back(EvaluateConfiguration(variances,
                                                           std::clamp(errorFraction, 0.0, 1.0),
                                                           streamCount,
                                                           group.users));
        }
    }
    return configurations;
}

/// @return The sum rate of all streams in bits per symbol, with equal power per stream.
double
ComputeSumRate(const DimensionProblem& problem, const std::vector<GroupConfiguration>& selection)
{
    // A rate above the maximum efficiency of 256-QAM is weighted by only 0.1.
    double streamCount = 0;
    for (const GroupConfiguration& configuration : selection)
    {
        streamCount += configuration.streamCount;
    }
    double sum = 0;
    for (size_t g = 0; g < selection.size(); ++g)
    {
        const double noise = streamCount / (problem.snr * problem.cell.groups[g].gain);
        const double rate = GetCodedEfficiency(selection[g].signalPower /
                                               (selection[g].intraGroupInterference + noise));
        sum +=
            selection[g].streamCount * std::min(rate, 0.9 * MAX_SPECTRAL_EFFICIENCY + 0.1 * rate);
    }
    return sum;
}

} // namespace

TypeId
JointSelector::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::JointSelector")
                            .SetParent<DimensionSelector>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<JointSelector>();
    return tid;
}

Dimensions
JointSelector::Select(const DimensionProblem& problem)
{
    std::vector<std::vector<GroupConfiguration>> configurations;
    std::vector<GroupConfiguration> selection;
    for (size_t g = 0; g < problem.cell.groups.size(); ++g)
    {
        selection.push_back(configurations.emplace_back(ListConfigurations(problem, g)).front());
    }
    double maxSumRate = ComputeSumRate(problem, selection);
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
    {
        for (size_t g = 0; g < selection.size(); ++g)
        {
            GroupConfiguration bestConfiguration = selection[g];
            for (const GroupConfiguration& configuration : configurations[g])
            {
                selection[g] = configuration;
                if (const double rate = ComputeSumRate(problem, selection); rate > maxSumRate)
                {
                    maxSumRate = rate;
                    bestConfiguration = configuration;
                    hasChanged = true;
                }
            }
            selection[g] = bestConfiguration;
        }
    }
    Dimensions dimensions(selection.size());
    std::ranges::transform(selection, dimensions.begin(), &GroupConfiguration::dimension);
    return dimensions;
}

bool
JointSelector::DependsOnDoppler() const
{
    return true;
}

} // namespace ns3::fddmimo
