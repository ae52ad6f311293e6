// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BEAM_GRID_H
#define FDD_BEAM_GRID_H

#include "fdd-band-matrix.h"

#include "ns3/fdd-geometry.h"

#include <array>

namespace ns3::fddmimo
{

/// The oversampled DFT beams v(l, m) of one polarisation: 3GPP TS 38.214, clause 5.2.2.2.1.
class BeamGrid
{
  public:
    /// v^H x of one beam for the two polarisations of x, in a block of sub-bands.
    using Projections = std::array<ComplexBlockLanes, 2>;

    /**
     * Construct the grid for `ports`. Throws InvalidSetting unless there are 2 ports or the layout
     * is in Table 5.2.2.2.1-2.
     */
    explicit BeamGrid(const ArrayLayout& ports);

    /**
     * Ranks 3 and 4 of Type I split 16 or more ports into a left and a right half.
     *
     * @return The grid of [v~(l, m); theta_p v~(l, m)], with 8 l + p in place of l, for p < 8.
     */
    BeamGrid SplitInHalves() const;

    /// @return The number of beams.
    uint32_t GetSize() const
    {
        return m_beams.cols();
    }

    /// @return The beam index of v(l, m). Both `l` and `m` are periodic.
    uint32_t GetBeamIndex(uint32_t l, uint32_t m) const;

    /// @return A beam's N1 N2 entries, each of magnitude 1.
    ComplexMatrix::ConstColXpr GetBeam(uint32_t beam) const;

    /// @return The projections of a block of `precoders` (one row per port) on `beam`.
    Projections ProjectOnBeam(const ComplexBlockLanes* precoders, uint32_t beam) const;

    /**
     * Call `visitBeam(beam, projections)` for every beam, at 1 / N2 of the cost of ProjectOnBeam().
     */
    template <typename Visit>
    void ProjectOnAllBeams(const ComplexBlockLanes* precoders, const Visit& visitBeam) const
    {
        std::array<ComplexBlockLanes, 2 * MAX_COLUMN_COUNT> columns;
        for (uint32_t m = 0; m < n2 * o2; ++m)
        {
            CombineRows(precoders, m, columns.data());
            for (uint32_t l = 0, beam = m; beam < GetSize(); ++l, beam += n2 * o2)
            {
                visitBeam(beam, CombineColumns(columns.data(), l));
            }
        }
    }

    uint32_t n1; ///< N1: number of port columns
    uint32_t n2; ///< N2: number of port rows
    uint32_t o1; ///< O1: horizontal oversampling factor
    uint32_t o2; ///< O2: vertical oversampling factor

  private:
    static constexpr uint32_t MAX_COLUMN_COUNT = 16; ///< Maximum N1 in Table 5.2.2.2.1-2

    /**
     * Set the beams to the Kronecker products of each column of `horizontalFactors` (N1 rows) with
     * each u(m).
     */
    void SetBeams(const ComplexMatrix& horizontalFactors);

    /// Set the 2 N1 `columns` to u(m)^H x, for each column of ports x of each polarisation.
    void CombineRows(const ComplexBlockLanes* precoders,
                     uint32_t m,
                     ComplexBlockLanes* columns) const;

    /**
     * @return The projections of `columns`, from CombineRows(), on the horizontal factor with index
     *     `l`.
     */
    EIGEN_ALWAYS_INLINE Projections CombineColumns(const ComplexBlockLanes* columns,
                                                   uint32_t l) const
    {
        ComplexBlockLanes firstPolarisation;
        ComplexBlockLanes secondPolarisation;
        for (uint32_t column = 0; column < n1; ++column)
        {
            firstPolarisation.AddProduct(columns[column], m_horizontalFactors[l * n1 + column]);
            secondPolarisation.AddProduct(columns[n1 + column],
                                          m_horizontalFactors[l * n1 + column]);
        }
        return {firstPolarisation, secondPolarisation};
    }

    ComplexMatrix m_beams; ///< Beams (N1 N2 x number of beams)
    /// The conjugate of each l's factor, N1 entries each
    std::vector<ComplexFloat> m_horizontalFactors;
    std::vector<ComplexFloat> m_verticalFactors; ///< The conjugate of each u(m), N2 entries each
};

} // namespace ns3::fddmimo

#endif // FDD_BEAM_GRID_H
