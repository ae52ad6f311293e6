// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONE_RING_H
#define FDD_ONE_RING_H

#include "fdd-geometry.h"

#include "ns3/fdd-linear-algebra.h"

namespace ns3::fddmimo
{

/**
 * The one-ring covariance (Kang et al., eq. 3) as a factor L, with R = L L^H.
 *
 * R[p,q] is the mean of exp(-j 2 pi spacing (p - q) sin(theta)) over the sector. The columns of L
 * are weighted steering vectors at Gauss-Legendre nodes, enough of them for an error of 1e-12.
 *
 * @return antennas x nodes; one column for a spread of 0.
 */
ComplexMatrix ComputeOneRingFactor(const AntennaArray& array, const AngularSector& sector);

/// Eigenvalues below this fraction of the largest eigenvalue are rounding noise and are discarded.
constexpr double EIGENVALUE_THRESHOLD = 1e-10;

/// @return The rank r of the paper: the number of eigenvalues above 1e-4 of the largest.
uint32_t EffectiveRank(const Eigenmodes& covariance);

/// @return ComputeBesselJ0(2 pi d / wavelength): Clarke's correlation of a channel over a distance
/// d, in m.
double ClarkeCorrelation(double distance, double frequencyHz);

} // namespace ns3::fddmimo

#endif // FDD_ONE_RING_H
