// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PILOT_PREDICTOR_H
#define FDD_PILOT_PREDICTOR_H

#include "fdd-mode-tracker.h"

#include "ns3/nstime.h"

#include <span>

namespace ns3::fddmimo
{

/**
 * User-side CSI-RS predictor: one Kalman filter per channel entry, using the TemporalModel of the
 * user's Doppler shift.
 */
class PilotPredictor
{
  public:
    /**
     * Construct a predictor for the times `horizons` after the pilots, which arrive once per
     * `period`.
     */
    PilotPredictor(const std::vector<Time>& horizons, Time period);

    /**
     * @param frequencySamples Latest pilots at each frequency sample.
     * @param noiseVariance Noise variance of each entry.
     * @param doppler Maximum Doppler shift in Hz, if available.
     * @return The predicted pilots for each horizon, scaled to the power of the latest pilots. If
     *     prediction is unreliable, they are copies of the latest pilots.
     */
    std::span<const SubbandChannels> PredictPilots(const SubbandChannels& frequencySamples,
                                                   double noiseVariance,
                                                   std::optional<double> doppler);

    /**
     * @return The prediction error as a fraction of the channel power, for the Doppler shift
     *     `cyclesPerPeriod`, the relative noise power `noiseFraction` and a horizon of `periods`
     *     periods; empty if prediction is unreliable.
     */
    static std::optional<double> GetPredictionError(double cyclesPerPeriod,
                                                    double noiseFraction,
                                                    double periods);

  private:
    std::vector<double> m_horizons; ///< Prediction horizons, in report periods
    double m_period;                ///< Report period, in seconds
    /// Kalman filter of one mode, with one antenna per channel entry
    std::optional<ModeTracker> m_filter;
    std::vector<SubbandChannels> m_predictions; ///< Predicted pilots for each horizon
};

} // namespace ns3::fddmimo

#endif // FDD_PILOT_PREDICTOR_H
