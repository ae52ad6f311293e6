// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TYPE_TWO_SEARCH_H
#define FDD_TYPE_TWO_SEARCH_H

#include "fdd-type-two-codebook.h"

#include <span>

namespace ns3::fddmimo
{

/**
 * Select the PMI of an Enhanced Type II report. The standard leaves this algorithm to the UE
 * implementation.
 *
 * The search selects the rotation and the beams that capture the maximum power of the layers. The
 * phase and the scale of each precoder are arbitrary, so the search then alternates between
 * selecting the strongest taps and coefficients, and optimising those phases and scales. The tap
 * window and the budget of 2 K0 coefficients are allocated jointly over the layers.
 *
 * @param codebook Codebook to search.
 * @param layers Conjugates of the ideal precoders (ports x sub-bands), each column with any scale.
 *     With several instants, the order is by instant, then by layer.
 * @return A PMI that approximately maximises the mean SGCS with `layers`.
 */
TypeTwoPmi SearchTypeTwo(const TypeTwoCodebook& codebook, std::span<const ComplexMatrix> layers);

} // namespace ns3::fddmimo

#endif // FDD_TYPE_TWO_SEARCH_H
