// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SEARCH_SELECTORS_H
#define FDD_SEARCH_SELECTORS_H

#include "fdd-dimension-selector.h"

namespace ns3::fddmimo
{

/**
 * Maximises the simulated sum rate (problem P1) by coordinate ascent.
 *
 * The first stage searches a coarse grid over each group's entire range with few draws. Later
 * stages search finer grids around the best tuple with more draws. Every stage includes the
 * inter-group interference.
 */
class SearchSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;

  private:
    uint32_t m_sampleCount{0}; ///< Attribute Samples
};

/**
 * Simulates every tuple of dimensions (problem P1) on the same draws, as the reference for
 * SearchSelector.
 */
class ExhaustiveSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;

  private:
    uint32_t m_sampleCount{0}; ///< Attribute Samples
};

} // namespace ns3::fddmimo

#endif // FDD_SEARCH_SELECTORS_H
