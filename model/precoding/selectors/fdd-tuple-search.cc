// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-tuple-search.h"

#include <numeric>

namespace ns3::fddmimo
{

Candidates
ListAllCandidates(const CellStatistics& cell)
{
    Candidates candidates;
    for (size_t g = 0; g < cell.groups.size(); ++g)
    {
        const DimensionRange range = cell.GetRange(g);
        auto& dimensions = candidates.emplace_back(range.most - range.minDimension + 1);
        std::ranges::iota(dimensions, range.minDimension);
    }
    return candidates;
}

double
CountTuples(const Candidates& candidates)
{
    double tupleCount = 1;
    for (const auto& dimensions : candidates)
    {
        tupleCount *= static_cast<double>(dimensions.size());
    }
    return tupleCount;
}

Dimensions
ToDimensions(const Candidates& candidates, const CandidateIndices& choice)
{
    Dimensions dimensions;
    for (size_t g = 0; g < candidates.size(); ++g)
    {
        dimensions.push_back(candidates[g][choice[g]]);
    }
    return dimensions;
}

CandidateIndices
FindBestTuple(const Candidates& candidates, const TupleObjective& objective)
{
    CandidateIndices choice(candidates.size(), 0);
    CandidateIndices bestChoice = choice;
    double bestValue = objective(choice);
    // Enumerate the tuples as a mixed-radix counter.
    for (size_t g = 0; g < choice.size();)
    {
        if (++choice[g] == candidates[g].size())
        {
            choice[g++] = 0;
            continue;
        }
        g = 0;
        if (const double value = objective(choice); value > bestValue)
        {
            bestValue = value;
            bestChoice = choice;
        }
    }
    return bestChoice;
}

CandidateIndices
RunCoordinateAscent(const Candidates& candidates,
                    CandidateIndices choice,
                    const TupleObjective& objective)
{
    double bestValue = objective(choice);
    for (size_t g = 0, unchangedGroupCount = 0; unchangedGroupCount < choice.size();
         g = (g + 1) % choice.size(), ++unchangedGroupCount)
    {
        CandidateIndices trialChoice = choice;
        const uint32_t currentCandidate = choice[g];
        for (trialChoice[g] = 0; trialChoice[g] < candidates[g].size(); ++trialChoice[g])
        {
            if (trialChoice[g] == currentCandidate)
            {
                continue;
            }
            if (const double value = objective(trialChoice); value > bestValue)
            {
                bestValue = value;
                choice[g] = trialChoice[g];
                unchangedGroupCount = 0;
            }
        }
    }
    return choice;
}

} // namespace ns3::fddmimo
