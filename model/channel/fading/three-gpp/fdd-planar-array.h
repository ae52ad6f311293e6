// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PLANAR_ARRAY_H
#define FDD_PLANAR_ARRAY_H

#include "ns3/fdd-matrix.h"

#include <array>

namespace ns3::fddmimo
{

/**
 * An array (M, N, P; Mp, Np) of TR 38.901, clause 7.3, and its orientation.
 *
 * Each of its P Mp Np antennas is a sub-array of M / Mp by N / Np elements. Antennas are indexed by
 * polarisation, then row, then column.
 */
struct PlanarArray
{
    uint32_t rowCount{1};    ///< Number of antenna rows, Mp
    uint32_t columnCount{1}; ///< Number of antenna columns, Np
    /// Slant angle of each polarisation from the vertical, in rad (polarisation model 2)
    std::vector<double> slantAngles{0};
    /// Number of element rows and element columns per antenna
    std::array<uint32_t, 2> subarraySize{1, 1};
    /// Element spacing between rows and between columns, in wavelengths
    std::array<double, 2> elementSpacing{0.5, 0.5};
    double electricalTilt{0}; ///< Tilt of each sub-array's beam below the broadside, in rad
    /// Whether elements have the pattern of Table 7.3-1; otherwise they are isotropic
    bool isDirectional{false};
    std::array<double, 3> orientation{}; ///< Bearing, downtilt and slant in rad (clause 7.1.3)

    /// @return The number of antennas.
    Index GetAntennaCount() const;
};

/// The response of an array to a set of rays. Each member has one row per ray.
struct ArrayResponse
{
    /**
     * Compute the response of `array` to rays with the global angles `zenith` and `azimuth`, in
     * rad.
     */
    ArrayResponse(const PlanarArray& array,
                  const Eigen::ArrayXf& zenith,
                  const Eigen::ArrayXf& azimuth);

    Eigen::ArrayX3f direction;   ///< Unit direction vector of each ray (eq. 7.5-23)
    Eigen::ArrayXXf fieldTheta;  ///< Antenna field component F_theta, one column per polarisation
    Eigen::ArrayXXf fieldPhi;    ///< Antenna field component F_phi, one column per polarisation
    Eigen::ArrayXf rowPhaseStep; ///< Phase increment between adjacent antenna rows, in rad
    Eigen::ArrayXf columnPhaseStep; ///< Phase increment between adjacent antenna columns, in rad
};

/// @return exp(j k phase), with one column for each k = 0, ..., elementCount - 1.
Eigen::ArrayXXcf ComputeSteeringVectors(const Eigen::ArrayXf& phase, Index elementCount);

/// @return exp(j phase).
Eigen::ArrayXcf ComputeUnitPhasors(const Eigen::ArrayXf& phase);

} // namespace ns3::fddmimo

#endif // FDD_PLANAR_ARRAY_H
