// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CALIBRATION_H
#define FDD_CALIBRATION_H

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ns3::fddmimo
{

/**
 * One percentile of a calibration metric of TR 38.901, clause 7.8, with the reference results that
 * companies submitted to 3GPP.
 */
struct CalibrationPoint
{
    std::string metric;  ///< Metric name, such as coupling_gain_db
    uint32_t percentile; ///< Percentile: 5, 10, ..., 95
    double value;        ///< Value simulated by this module
    double mean;         ///< Mean of the reference results
    /// Minimum and maximum of the reference results, if available
    std::optional<std::array<double, 2>> band;

    /// @return Whether `value` is inside `band`, or within 1.5 dB or 10% of `mean`.
    bool Agrees() const;
};

/**
 * Drop users in 57 cells at 6 GHz, with the layout, attachment and channel of a packet-level run.
 *
 * @param scenario UMa or UMi.
 * @param calibrationCase large-scale, config1 or config2.
 * @param userCount Total number of users, in drops of up to 570.
 * @param progress Optional callback that receives the completed fraction.
 * @return The percentiles of each metric of `calibrationCase`.
 */
std::vector<CalibrationPoint> Calibrate(const std::string& scenario,
                                        const std::string& calibrationCase,
                                        uint32_t userCount,
                                        const std::function<void(double)>& progress = {});

} // namespace ns3::fddmimo

#endif // FDD_CALIBRATION_H
