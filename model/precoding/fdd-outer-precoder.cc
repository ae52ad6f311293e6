// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-outer-precoder.h"

#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-require.h"

#include <algorithm>
#include <numeric>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(OuterPrecoder);
NS_OBJECT_ENSURE_REGISTERED(BlockDiagonalPrecoder);

std::vector<uint32_t>
CountNulledModes(std::span<const UserGroup> groups)
{
    std::vector<uint32_t> nulledCounts;
    std::vector<uint32_t> requiredDimensions;
    for (const auto& group : groups)
    {
        nulledCounts.push_back(group.users > 0 ? EffectiveRank(group.covariance) : 0);
        requiredDimensions.push_back(std::min(group.users, nulledCounts.back()));
    }
    const auto antennaCount = static_cast<uint32_t>(groups[0].covariance.vectors.rows());
    const uint32_t totalRequiredDimensions =
        std::reduce(requiredDimensions.begin(), requiredDimensions.end());
    const auto getMinNulledEigenvalue = [&](size_t c) {
        return groups[c].covariance.values[nulledCounts[c] - 1];
    };

    for (size_t g = 0; g < groups.size(); ++g)
    {
        // More streams than antennas cannot be separated, so each group is then allocated a
        // proportional number of dimensions.
        const uint32_t allocatedDimension =
            totalRequiredDimensions <= antennaCount
                ? requiredDimensions[g]
                : std::max(1U, requiredDimensions[g] * antennaCount / totalRequiredDimensions);
        while (requiredDimensions[g] > 0 && std::reduce(nulledCounts.begin(), nulledCounts.end()) -
                                                    nulledCounts[g] + allocatedDimension >
                                                antennaCount)
        {
            size_t weakestGroup = g;
            for (size_t c = 0; c < groups.size(); ++c)
            {
                if (c != g && nulledCounts[c] > 0 &&
                    (weakestGroup == g ||
                     getMinNulledEigenvalue(c) < getMinNulledEigenvalue(weakestGroup)))
                {
                    weakestGroup = c;
                }
            }
            --nulledCounts[weakestGroup];
        }
    }
    return nulledCounts;
}

std::vector<OuterBeams>
BlockDiagonalise(std::span<const UserGroup> groups)
{
    const std::vector<uint32_t> nulledCounts = CountNulledModes(groups);
    const Index antennaCount = groups[0].covariance.vectors.rows();
    std::vector<OuterBeams> outerBeams(groups.size(),
                                       {ComplexMatrix(antennaCount, 0), RealVector()});
    for (size_t g = 0; g < groups.size(); ++g)
    {
        if (groups[g].users == 0)
        {
            continue;
        }
        ComplexMatrix nulledModes(antennaCount,
                                  std::reduce(nulledCounts.begin(), nulledCounts.end()) -
                                      nulledCounts[g]);
        Index column = 0;
        for (size_t c = 0; c < groups.size(); ++c)
        {
            if (c != g)
            {
                nulledModes.middleCols(column, nulledCounts[c]) =
                    groups[c].covariance.vectors.leftCols(nulledCounts[c]);
                column += nulledCounts[c];
            }
        }
        const ComplexMatrix nullSpace = ComputeOrthogonalComplement(nulledModes);
        const ComplexMatrix projectedFactor =
            ComputeAdjointProduct(nullSpace, groups[g].covariance.ComputeFactor());

        // An orthonormal basis of the projected channel reduces the size of the eigenproblem, and
        // yields beams inside the null space even if the projected channel is zero.
        const ComplexMatrix basis =
            ComputeUnitaryFactor(projectedFactor)
                .leftCols(std::min(projectedFactor.rows(), projectedFactor.cols()));
        Eigenmodes modes =
            ComputeEigenmodes(ComputeOuterProduct(ComputeAdjointProduct(basis, projectedFactor)));
        modes.TruncateModes(std::min<Index>(
            std::max(EffectiveRank(groups[g].covariance), groups[g].requiredBeamCount),
            modes.values.size()));
        outerBeams[g] = {ComputeProduct(nullSpace, ComputeProduct(basis, modes.vectors)),
                         modes.values,
                         nulledCounts[g]};
    }
    return outerBeams;
}

CellStatistics
DiagonaliseOneRing(const AntennaArray& array, std::span<const PinnedGroup> groups)
{
    double userCount = 0;
    for (const auto& group : groups)
    {
        userCount += group.userCount;
    }
    RequireInRange("the number of users", userCount, 1, MAX_USERS);

    CellStatistics cell;
    for (uint32_t g = 0; g < groups.size(); ++g)
    {
        cell.groups.push_back({.covariance = ComputeEigenmodesFromFactor(
                                   ComputeOneRingFactor(array, groups[g].GetSector()),
                                   EIGENVALUE_THRESHOLD),
                               .users = groups[g].userCount,
                               .labels = {g}});
    }
    cell.outerBeams = BlockDiagonalise(cell.groups);
    return cell;
}

TypeId
OuterPrecoder::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::OuterPrecoder").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

std::optional<ArrayLayout>
OuterPrecoder::ConfigureFixedPorts(const ArrayLayout& /*arrayLayout*/)
{
    return std::nullopt;
}

TypeId
BlockDiagonalPrecoder::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::BlockDiagonalPrecoder")
                            .SetParent<OuterPrecoder>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<BlockDiagonalPrecoder>();
    return tid;
}

std::vector<OuterBeams>
BlockDiagonalPrecoder::Design(std::span<const UserGroup> groups)
{
    return BlockDiagonalise(groups);
}

} // namespace ns3::fddmimo
