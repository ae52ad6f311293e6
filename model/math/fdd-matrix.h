// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MATRIX_H
#define FDD_MATRIX_H

// GCC 12 reports false positives in its AVX-512 header when Eigen 3.4 includes it.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <Eigen/Core>
#pragma GCC diagnostic pop
#else
#include <Eigen/Core>
#endif

#include <complex>
#include <memory>
#include <vector>

namespace ns3::fddmimo
{

using Complex = std::complex<double>;   ///< Complex baseband amplitude
using ComplexMatrix = Eigen::MatrixXcd; ///< Column-major complex matrix
using ComplexVector = Eigen::VectorXcd; ///< Complex column vector
using RealMatrix = Eigen::MatrixXd;     ///< Column-major real matrix
using RealVector = Eigen::VectorXd;     ///< Real column vector
using Index = Eigen::Index;             ///< Signed matrix index or dimension

/// For each sub-band, the matrix H of y = H x: receive antennas x transmit antennas or ports.
using SubbandChannels = std::vector<ComplexMatrix>;

/// A factor L (antennas x any column count) of a covariance R = L L^H. Links may share it.
using CovarianceFactor = std::shared_ptr<const ComplexMatrix>;

} // namespace ns3::fddmimo

#endif // FDD_MATRIX_H
