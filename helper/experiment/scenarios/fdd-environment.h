// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ENVIRONMENT_H
#define FDD_ENVIRONMENT_H

#include "ns3/fdd-cell-helper.h"

#include <string>
#include <vector>

namespace ns3::fddmimo
{

/**
 * A test environment of TR 37.910, for FDD in 10 MHz. The defaults are Dense Urban A, whose array
 * (M, N, P; Mp, Np) is (8, 8, 2; 2, 8).
 */
struct Environment
{
    /// @return The environment names that Of() accepts.
    static std::vector<std::string> ListNames();

    /// @return The environment called `name`: dense-urban, dense-urban-2ghz or rural.
    static Environment Of(const std::string& name);

    /**
     * Apply the carrier, radio, channel and report settings and eType II feedback to `cell`.
     * Attributes whose defaults are overridden are not changed.
     */
    void ConfigureCell(CellHelper& cell) const;

    /// Layout of 19 sites with wrap-around. All outdoor users are in cars.
    HexagonalLayout layout{.cells = 57,
                           .siteDistance = 200,
                           .mastHeight = 25,
                           .leastDistance = 10,
                           .indoorShare = 0.8,
                           .carShare = 1};
    std::string scenario{"UMa"};       ///< Value of ThreeGppFading::Scenario
    std::string buildingType{"fixed"}; ///< Value of ThreeGppFading::Buildings
    double frequencyHz{4e9};           ///< Downlink carrier frequency, in Hz
    double txPowerDbm{41};             ///< Base station transmit power, in dBm
    uint32_t antennas{32};             ///< Number of base station antenna ports, P Mp Np
    uint32_t rows{2};                  ///< Number of port rows, Mp
    uint32_t subarrayRowCount{4};      ///< Element rows per sub-array, M / Mp
    double tiltDeg{12};                ///< Electrical downtilt of a sub-array, in degrees
    uint32_t userAntennas{4};          ///< Number of user antennas, in dual-polarised pairs
    double userNoiseFigureDb{7};       ///< Noise figure of a user's receiver, in dB
    double indoorSpeedKmh{3};          ///< Speed of users who are not in cars, in km/h
    double carSpeedKmh{30};            ///< Speed of in-car users, in km/h
    Time period{MilliSeconds(5)};      ///< CSI report period
    Time delay{MilliSeconds(4)};       ///< Delay from the pilots until their CSI report is usable
};

} // namespace ns3::fddmimo

#endif // FDD_ENVIRONMENT_H
