// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_LINE_PACKING_H
#define FDD_LINE_PACKING_H

#include "ns3/fdd-matrix.h"

#include <cstdint>

namespace ns3::fddmimo
{

/**
 * Compute a Grassmannian line packing by numerically minimising the coherence.
 *
 * The search is gradient descent on a soft maximum of the pairwise correlations, which is gradually
 * sharpened, from several random initialisations. The iteration count is bounded, so packings of
 * more than about 1,000 lines are further from the optimum.
 *
 * @return Unit-norm columns (dimensionCount x lineCount). The result is deterministic.
 */
ComplexMatrix PackLines(uint32_t dimensionCount, uint32_t lineCount);

} // namespace ns3::fddmimo

#endif // FDD_LINE_PACKING_H
