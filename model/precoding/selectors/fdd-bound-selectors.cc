// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-bound-selectors.h"

#include "fdd-tuple-search.h"

#include <algorithm>
#include <numeric>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(LowerBoundSelector);
NS_OBJECT_ENSURE_REGISTERED(PerGroupLowerBoundSelector);

RateBound::RateBound(const DimensionProblem& problem)
    : m_bits(problem.csi.bits),
      m_groups(problem.cell.groups.size())
{
    const CellStatistics& cell = problem.cell;
    double totalStreamCount = 0;
    for (size_t g = 0; g < m_groups.size(); ++g)
    {
        m_groups[g].streamCount = std::min(cell.groups[g].users, cell.GetRange(g).most);
        totalStreamCount += m_groups[g].streamCount;
    }
    for (size_t g = 0; g < m_groups.size(); ++g)
    {
        Group& group = m_groups[g];
        const RealVector& eigenvalues = cell.groups[g].covariance.values;
        group.gamma = problem.snr * cell.groups[g].gain / totalStreamCount;
        group.nullingLoss = eigenvalues
                                .head(std::clamp<Index>(static_cast<Index>(group.streamCount) - 1,
                                                        0,
                                                        eigenvalues.size()))
                                .sum();
        for (size_t c = 0; c < m_groups.size(); ++c)
        {
            const RealVector powers = cell.GetLeakage(c, g);
            auto& traces = group.traces.emplace_back(powers.size() + 1);
            std::partial_sum(powers.begin(), powers.end(), traces.begin() + 1);
        }
    }
}

double
RateBound::operator()(const Dimensions& dimensions) const
{
    double rate = 0;
    for (size_t g = 0; g < m_groups.size(); ++g)
    {
        const Group& group = m_groups[g];
        const double desiredTrace = group.traces[g][dimensions[g]];
        const double orthogonalDimensionCount = dimensions[g] - 1.0;
        double interference = orthogonalDimensionCount > 0
                                  ? (group.streamCount - 1) / orthogonalDimensionCount *
                                        std::exp2(-m_bits / orthogonalDimensionCount) * desiredTrace
                                  : 0;
        for (size_t c = 0; c < m_groups.size(); ++c)
        {
            interference += c == g ? 0 : m_groups[c].streamCount * group.traces[c][dimensions[c]];
        }
        const double signal = std::max(desiredTrace - group.nullingLoss, 0.0);
        rate += group.streamCount *
                std::log2(1 + group.gamma * signal / (group.gamma * interference + 1));
    }
    return rate;
}

TypeId
LowerBoundSelector::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::LowerBoundSelector")
                            .SetParent<DimensionSelector>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<LowerBoundSelector>();
    return tid;
}

Dimensions
LowerBoundSelector::Select(const DimensionProblem& problem)
{
    const Candidates candidates = ListAllCandidates(problem.cell);
    uint32_t lowerLimit = 0;
    uint32_t upperLimit = std::numeric_limits<uint32_t>::max();
    for (const auto& dimensions : candidates)
    {
        lowerLimit = std::max(lowerLimit, dimensions.front());
        upperLimit = dimensions.back() > 0 ? std::min(upperLimit, dimensions.back()) : upperLimit;
    }

    const RateBound bound(problem);
    Dimensions bestDimensions;
    for (uint32_t s = std::min(lowerLimit, upperLimit); s <= std::max(lowerLimit, upperLimit); ++s)
    {
        Dimensions trialDimensions;
        for (const auto& dimensions : candidates)
        {
            trialDimensions.push_back(std::clamp(s, dimensions.front(), dimensions.back()));
        }
        if (bestDimensions.empty() || bound(trialDimensions) > bound(bestDimensions))
        {
            bestDimensions = trialDimensions;
        }
    }
    return bestDimensions;
}

TypeId
PerGroupLowerBoundSelector::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::PerGroupLowerBoundSelector")
                            .SetParent<DimensionSelector>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<PerGroupLowerBoundSelector>();
    return tid;
}

Dimensions
PerGroupLowerBoundSelector::Select(const DimensionProblem& problem)
{
    const Candidates candidates = ListAllCandidates(problem.cell);
    const RateBound bound(problem);
    const auto computeBound = [&](const CandidateIndices& choice) {
        return bound(ToDimensions(candidates, choice));
    };
    return ToDimensions(candidates,
                        CountTuples(candidates) <= 1e6
                            ? FindBestTuple(candidates, computeBound)
                            : RunCoordinateAscent(candidates,
                                                  CandidateIndices(candidates.size(), 0),
                                                  computeBound));
}

} // namespace ns3::fddmimo
