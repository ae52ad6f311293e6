// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-groups.h"

#include "ns3/fdd-require.h"

#include <algorithm>

namespace ns3::fddmimo
{

DimensionRange
CellStatistics::GetRange(size_t groupIndex) const
{
    const auto maxDimension = static_cast<uint32_t>(outerBeams[groupIndex].beams.cols());
    return {std::min(std::max(groups[groupIndex].users, groups[groupIndex].requiredBeamCount),
                     maxDimension),
            maxDimension};
}

RealVector
CellStatistics::GetLeakage(size_t sourceGroup, size_t victimGroup) const
{
    const Eigenmodes& modes = groups[victimGroup].covariance;
    const Index unnulledModeCount =
        modes.values.size() -
        (sourceGroup == victimGroup ? 0 : outerBeams[victimGroup].nulledModeCount);
    return outerBeams[sourceGroup]
               .beams.adjoint()
               .lazyProduct(modes.vectors.rightCols(unnulledModeCount))
               .cwiseAbs2() *
           modes.values.tail(unnulledModeCount);
}

void
CellStatistics::ValidateDimensions(const Dimensions& dimensions) const
{
    Require(dimensions.size() == groups.size(),
            "Dimensions (dims) has ",
            dimensions.size(),
            " entries for ",
            groups.size(),
            " groups");
    for (size_t g = 0; g < groups.size(); ++g)
    {
        const uint32_t maxDimension = GetRange(g).most;
        RequireInRange(Concatenate("Dimensions (dims) of group ", g),
                       dimensions[g],
                       std::min(maxDimension, 1U),
                       maxDimension);
    }
}

double
SolveNullingFixedPoint(const Eigen::ArrayXd& lambda, Index nulledUserCount)
{
    // The sum is concave in tau, so Newton's method converges monotonically from below.
    const auto targetSum = static_cast<double>(nulledUserCount);
    double tau =
        nulledUserCount == 0 ? 0 : 1 / lambda.tail(lambda.size() - nulledUserCount + 1).sum() / 2;
    for (double excess = -1; nulledUserCount > 0 && std::abs(excess) > 1e-3;)
    {
        const auto residualFractions = (1 + tau * lambda).inverse();
        excess = static_cast<double>(lambda.size()) - residualFractions.sum() - targetSum;
        tau -= excess / (lambda * residualFractions.square()).sum();
    }
    return tau;
}

} // namespace ns3::fddmimo
