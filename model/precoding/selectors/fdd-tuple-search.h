// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TUPLE_SEARCH_H
#define FDD_TUPLE_SEARCH_H

#include "fdd-sinr-sampler.h"

#include <functional>

namespace ns3::fddmimo
{

/// The objective function that a tuple search maximises.
using TupleObjective = std::function<double(const CandidateIndices&)>;

/// @return Every feasible dimension of each group.
Candidates ListAllCandidates(const CellStatistics& cell);

/// @return The number of tuples.
double CountTuples(const Candidates& candidates);

/// @return The dimensions that `choice` selects from `candidates`.
Dimensions ToDimensions(const Candidates& candidates, const CandidateIndices& choice);

/// @return The tuple that maximises `objective`, by exhaustive search; the first one in a tie.
CandidateIndices FindBestTuple(const Candidates& candidates, const TupleObjective& objective);

/// @return The local maximum that cyclic coordinate ascent over the groups reaches from `choice`.
CandidateIndices RunCoordinateAscent(const Candidates& candidates,
                                     CandidateIndices choice,
                                     const TupleObjective& objective);

} // namespace ns3::fddmimo

#endif // FDD_TUPLE_SEARCH_H
