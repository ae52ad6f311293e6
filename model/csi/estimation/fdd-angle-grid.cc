// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-angle-grid.h"

#include "ns3/fdd-units.h"

#include <algorithm>
#include <boost/math/special_functions/sinc.hpp>

namespace ns3::fddmimo
{

namespace
{

/// Grid cells per beamwidth of the window; the fit resolves edges finer than one beamwidth
constexpr Index CELLS_PER_BEAM = 4;

/**
 * @return The number of elements of a window. The cost of the fit is cubic in that number, and more
 *     windows average out more fading.
 */
Index
CountWindowElements(const ArrayLayout& layout)
{
    return layout.rowCount * layout.columnCount > 128 ? 64 : 32;
}

/// @return The number of rows of a window.
Index
CountWindowRows(const ArrayLayout& layout)
{
    return std::min<Index>(layout.rowCount,
                           std::max<Index>(CountWindowElements(layout) / layout.columnCount, 4));
}

/**
 * @return The block Toeplitz covariance of a grid of elements, from its `lags`: (2 rows - 1) x (2
 *     columns - 1).
 */
ComplexMatrix
ExpandLagsToCovariance(const ComplexMatrix& lags)
{
    const Index rowCount = (lags.rows() + 1) / 2;
    const Index columnCount = (lags.cols() + 1) / 2;
    ComplexMatrix covariance(rowCount * columnCount, rowCount * columnCount);
    for (Index elementIndex = 0; elementIndex < covariance.cols(); ++elementIndex)
    {
        covariance.col(elementIndex).reshaped(columnCount, rowCount) =
            lags.block(rowCount - 1 - elementIndex / columnCount,
                       columnCount - 1 - elementIndex % columnCount,
                       rowCount,
                       columnCount)
                .transpose();
    }
    return covariance;
}

/// @return The correlation of `spectrum` at each lag, from the response tables of both axes.
ComplexMatrix
ConvertSpectrumToLags(const ComplexMatrix& rowResponses,
                      const Eigen::ArrayXXd& spectrum,
                      const ComplexMatrix& columnResponses)
{
    return ComputeProduct(
        rowResponses,
        ComputeProduct(columnResponses, spectrum.matrix().transpose().cast<Complex>()).transpose());
}

/**
 * @return `spectrum` with the gaps narrower than two beamwidths filled. The outer edges are
 *     preserved.
 */
Eigen::ArrayXXd
FillGaps(Eigen::ArrayXXd spectrum)
{
    // A running maximum and then a running minimum, along the columns.
    const Index cellCount = spectrum.cols();
    for (const double sign : {1, -1})
    {
        const Eigen::ArrayXXd previousSpectrum = sign * spectrum;
        spectrum = previousSpectrum;
        for (Index cell = 0; cell < cellCount; ++cell)
        {
            for (Index step = -CELLS_PER_BEAM; step <= CELLS_PER_BEAM; ++step)
            {
                spectrum.col(cell) = spectrum.col(cell).max(
                    previousSpectrum.col((cell + step + CELLS_PER_BEAM * cellCount) % cellCount));
            }
        }
        spectrum *= sign;
    }
    return spectrum;
}

} // namespace

AngleGrid::Axis::Axis(Index arraySize, Index maxWindowSize, double carrierRatio, double centrePhase)
    : elementCount(arraySize),
      windowSize(std::min(arraySize, maxWindowSize))
{
    const Index cellCount = windowSize > 1 ? CELLS_PER_BEAM * windowSize : 1;
    const double step = 2 * PI / static_cast<double>(cellCount);
    const auto tabulateResponses = [&](Index size, double scale) -> ComplexMatrix {
        return ComplexMatrix::NullaryExpr(2 * size - 1, cellCount, [&](Index row, Index cell) {
            const double lag = scale * static_cast<double>(row - size + 1);
            const Index offset = cell - cellCount / 2;
            return boost::math::sinc_pi(lag * step / 2) *
                   std::polar(
                       1.0,
                       lag * (centrePhase / carrierRatio + step * static_cast<double>(offset)));
        });
    };
    uplinkResponses = tabulateResponses(windowSize, 1);
    downlinkResponses = tabulateResponses(elementCount, carrierRatio);
}

AngleGrid::AngleGrid(const SoundedLink& link)
    : m_link(link),
      m_rowAxis(link.layout.rowCount,
                CountWindowRows(link.layout),
                link.carrierRatio,
                -link.rowPhase),
      m_columnAxis(link.layout.columnCount,
                   CountWindowElements(link.layout) / m_rowAxis.windowSize,
                   link.carrierRatio,
                   0)
{
}

bool
AngleGrid::MatchesLink(const SoundedLink& link) const
{
    return link.layout == m_link.layout && link.carrierRatio == m_link.carrierRatio &&
           link.rowPhase == m_link.rowPhase;
}

ComplexMatrix
AngleGrid::ExtractWindows(const ComplexMatrix& rows) const
{
    // Adjacent windows overlap by at least half of their elements.
    const auto listStarts = [](const Axis& axis) {
        const Index maxOffset = axis.elementCount - axis.windowSize;
        const Index stepCount = (2 * maxOffset + axis.windowSize - 1) / axis.windowSize;
        std::vector<Index> starts{0};
        for (Index step = 1; step <= stepCount; ++step)
        {
            starts.push_back(step * maxOffset / stepCount);
        }
        return starts;
    };
    const std::vector<Index> rowOffsets = listStarts(m_rowAxis);
    const std::vector<Index> columnOffsets = listStarts(m_columnAxis);
    ComplexMatrix windows(m_rowAxis.windowSize * m_columnAxis.windowSize,
                          rows.rows() * m_link.layout.polarisationCount * std::ssize(rowOffsets) *
                              std::ssize(columnOffsets));
    Index outputColumn = 0;
    for (Index polarisation = 0; polarisation < m_link.layout.polarisationCount; ++polarisation)
    {
        for (const Index rowOffset : rowOffsets)
        {
            for (const Index columnOffset : columnOffsets)
            {
                for (Index row = 0; row < m_rowAxis.windowSize; ++row)
                {
                    const Index firstElement =
                        (polarisation * m_rowAxis.elementCount + rowOffset + row) *
                            m_columnAxis.elementCount +
                        columnOffset;
                    windows.block(row * m_columnAxis.windowSize,
                                  outputColumn,
                                  m_columnAxis.windowSize,
                                  rows.rows()) =
                        rows.middleCols(firstElement, m_columnAxis.windowSize).adjoint();
                }
                outputColumn += rows.rows();
            }
        }
    }
    return windows;
}

Eigen::ArrayXXd
AngleGrid::ComputeBeamPowers(const ComplexMatrix& matrix) const
{
    const Index rowCount = m_rowAxis.windowSize;
    const Index columnCount = m_columnAxis.windowSize;
    ComplexMatrix sums = ComplexMatrix::Zero(2 * columnCount - 1, 2 * rowCount - 1);
    for (Index elementIndex = 0; elementIndex < matrix.cols(); ++elementIndex)
    {
        sums.block(columnCount - 1 - elementIndex % columnCount,
                   rowCount - 1 - elementIndex / columnCount,
                   columnCount,
                   rowCount) += matrix.col(elementIndex).reshaped(columnCount, rowCount);
    }
    return ComputeProduct(ComputeProduct(m_rowAxis.uplinkResponses.transpose(), sums.adjoint()),
                          m_columnAxis.uplinkResponses)
        .real()
        .array()
        .max(1e-100);
}

Eigen::ArrayXXd
AngleGrid::FitSpectrum(const ComplexMatrix& sampleCovariance, double noiseVariance) const
{
    // The initial estimate is the periodogram. The noise floor of -35 dB keeps R invertible.
    constexpr int ITERATION_COUNT = 6;
    const double noiseFloor = noiseVariance + 3e-4;
    Eigen::ArrayXXd spectrum = ComputeBeamPowers(sampleCovariance);
    spectrum /= spectrum.sum();
    for (int iteration = 0; iteration < ITERATION_COUNT; ++iteration)
    {
        ComplexMatrix inverse =
            ExpandLagsToCovariance(ConvertSpectrumToLags(m_rowAxis.uplinkResponses,
                                                         spectrum,
                                                         m_columnAxis.uplinkResponses));
        inverse.diagonal().array() += noiseFloor;
        InvertPositiveDefinite(inverse);
        spectrum *=
            ComputeBeamPowers(ComputeProduct(inverse, ComputeProduct(sampleCovariance, inverse))) /
            ComputeBeamPowers(inverse);
    }
    return spectrum;
}

ComplexMatrix
AngleGrid::ExtrapolateToDownlink(const ComplexMatrix& sampleCovariance,
                                 double noiseVariance,
                                 double snapshotCount) const
{
    const double power = sampleCovariance.diagonal().real().mean() + 1e-300;
    Eigen::ArrayXXd spectrum = FitSpectrum(sampleCovariance / power, noiseVariance / power);
    spectrum /= spectrum.sum();

    // The weakest cells contain only residual side lobes of the periodogram, and noise.
    const double typicalCellPower = spectrum.square().sum();
    const double noisePerCell = noiseVariance / power / static_cast<double>(spectrum.size());
    spectrum =
        (spectrum > std::min(3e-3 * typicalCellPower + 2 * noisePerCell / std::sqrt(snapshotCount),
                             typicalCellPower / 2))
            .select(spectrum, 0);

    // With few snapshots, the spectrum has gaps from uplink fading, which the downlink does not
    // have.
    const Eigen::ArrayXXd filledSpectrum = FillGaps(spectrum);
    spectrum =
        snapshotCount * spectrum / spectrum.sum() + 8 * filledSpectrum / filledSpectrum.sum();
    return FactorizeCovariance(
        ExpandLagsToCovariance(ConvertSpectrumToLags(m_rowAxis.downlinkResponses,
                                                     spectrum / spectrum.sum(),
                                                     m_columnAxis.downlinkResponses)),
        1e-4);
}

} // namespace ns3::fddmimo
