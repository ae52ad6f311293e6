// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_THREE_GPP_PATH_LOSS_H
#define FDD_THREE_GPP_PATH_LOSS_H

#include "fdd-three-gpp-tables.h"

namespace ns3::fddmimo
{

// The formulas of 3GPP TR 38.901, clause 7.4. Heights outside a formula's range are clamped, and
// distances outside its range are extrapolated.

/// A model of the building penetration loss.
enum class BuildingModel : uint8_t
{
    MIXED, ///< Each building is LOW or HIGH with equal probability; in RMa all are LOW
    LOW,   ///< Low-loss model of Table 7.4.3-2: standard glass and concrete
    HIGH,  ///< High-loss model of Table 7.4.3-2: infrared-reflecting glass and concrete
    FIXED, ///< Fixed loss: 20 dB (Table 7.4.3-3), or 10 dB in RMa (ITU-R M.2412, Table A1-7)
};

/// @return The LOS probability (Table 7.4.2-1), where `geometry` holds the outdoor distance.
double GetLosProbability(ThreeGppScenario scenario, const LinkGeometry& geometry);

/**
 * @return The effective environment height h_E in m (Table 7.4.1-1, note 1), selected by
 *     `uniformSample` in [0, 1).
 */
double GetEnvironmentHeight(ThreeGppScenario scenario,
                            const LinkGeometry& geometry,
                            double uniformSample);

/**
 * @return The path loss of Table 7.4.1-1 in dB. RMa uses a street width of 20 m and a building
 *     height of 5 m.
 */
double GetPathLoss(ThreeGppScenario scenario,
                   bool isLos,
                   double frequencyHz,
                   const LinkGeometry& geometry,
                   double environmentHeight = 1);

/// @return The standard deviation of the shadow fading, in dB.
double GetShadowingStdDev(ThreeGppScenario scenario,
                          Propagation propagation,
                          double frequencyHz,
                          const LinkGeometry& geometry);

/// @return The penetration loss PL_tw + sigma_P x `normalSample`, in dB. `model` must not be MIXED.
double GetPenetrationLoss(ThreeGppScenario scenario,
                          BuildingModel model,
                          double frequencyHz,
                          double normalSample);

} // namespace ns3::fddmimo

#endif // FDD_THREE_GPP_PATH_LOSS_H
