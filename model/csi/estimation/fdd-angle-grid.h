// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ANGLE_GRID_H
#define FDD_ANGLE_GRID_H

#include "fdd-statistics-estimator.h"

namespace ns3::fddmimo
{

/**
 * Extrapolates a covariance from the uplink band to the downlink band through its angular power
 * spectrum.
 *
 * Paths with independent phases give R = sum of p(w) a(w) a(w)^H, over the phase steps w between
 * adjacent rows and columns. Both bands have the same p, and their phase steps differ by the ratio
 * of the carrier frequencies. p is fitted on windows (sub-arrays) of the array by a fixed-point
 * iteration on the Gaussian likelihood: p <- p (a^H R^-1 S R^-1 a) / (a^H R^-1 a), for the sample
 * covariance S.
 */
class AngleGrid
{
  public:
    /// Construct the grid for the antenna array of `link`.
    explicit AngleGrid(const SoundedLink& link);

    /**
     * @return Whether `link` has the layout, carrier ratio and row phase for which this grid was
     *     constructed.
     */
    bool MatchesLink(const SoundedLink& link) const;

    /**
     * @return The conjugates of `rows` of H, rearranged into one column per row, window and
     *     polarisation.
     */
    ComplexMatrix ExtractWindows(const ComplexMatrix& rows) const;

    /**
     * @param sampleCovariance Mean of x x^H over the columns x from ExtractWindows().
     * @param noiseVariance Noise variance of the entries of x.
     * @param snapshotCount Number of independent channel realisations in `sampleCovariance`.
     * @return A factor of the downlink covariance of one polarisation, which has a unit diagonal.
     */
    ComplexMatrix ExtrapolateToDownlink(const ComplexMatrix& sampleCovariance,
                                        double noiseVariance,
                                        double snapshotCount) const;

  private:
    /// One axis (rows or columns) of the array.
    struct Axis
    {
        /**
         * Construct an axis of `arraySize` elements with a window of at most `maxWindowSize`
         * elements. `centrePhase` is the downlink phase step at the centre of the grid.
         */
        Axis(Index arraySize, Index maxWindowSize, double carrierRatio, double centrePhase);

        Index elementCount; ///< Number of array elements along this axis
        Index windowSize;   ///< Number of window elements along this axis
        /// Mean of exp(j w lag) over each grid cell on the uplink (window lags x cells)
        ComplexMatrix uplinkResponses;
        /// Mean of exp(j w lag) over each grid cell on the downlink (array lags x cells)
        ComplexMatrix downlinkResponses;
    };

    /// @return a^H M a of a window's Hermitian matrix, for each cell (rows x columns).
    Eigen::ArrayXXd ComputeBeamPowers(const ComplexMatrix& matrix) const;

    /// @return The spectrum that fits a sample covariance.
    Eigen::ArrayXXd FitSpectrum(const ComplexMatrix& sampleCovariance, double noiseVariance) const;

    SoundedLink m_link; ///< Array parameters passed to the constructor
    Axis m_rowAxis;     ///< Row axis of one polarisation
    Axis m_columnAxis;  ///< Column axis of one polarisation
};

} // namespace ns3::fddmimo

#endif // FDD_ANGLE_GRID_H
