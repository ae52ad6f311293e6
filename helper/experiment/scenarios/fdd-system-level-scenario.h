// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SYSTEM_LEVEL_SCENARIO_H
#define FDD_SYSTEM_LEVEL_SCENARIO_H

#include "fdd-environment.h"
#include "fdd-multi-cell-scenario.h"

namespace ns3::fddmimo
{

/// The spectral efficiency metrics of TR 37.910, in bit/s/Hz.
struct SpectralEfficiency
{
    /// Total goodput divided by the bandwidth and the cell count, including empty cells
    Estimate cellAverage;
    double cellEdge{0}; ///< 5th percentile of per-user goodput, divided by the bandwidth
};

/**
 * A network in a test environment, with 10 users per cell, measured for 400 ms after a warm-up of
 * 200 ms. Any field or attribute may be changed after construction.
 *
 * @code
 * SystemLevelScenario scenario(Environment::Of("rural"));
 * const std::vector runs{JoinCells(scenario.RunAll())};
 * const SpectralEfficiency efficiency = scenario.GetEfficiency(Summarise(runs));
 * @endcode
 */
class SystemLevelScenario : public MultiCellScenario
{
  public:
    /// Initialise the layout, speeds and radio settings from `environment`.
    explicit SystemLevelScenario(const Environment& environment = {});

    /// @return The spectral efficiency for `metrics`, which must cover all cells of this scenario.
    SpectralEfficiency GetEfficiency(const Metrics& metrics) const;
};

} // namespace ns3::fddmimo

#endif // FDD_SYSTEM_LEVEL_SCENARIO_H
