// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-beam-grid.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <set>

namespace ns3::fddmimo
{

namespace
{

/// @return exp(j 2 pi k n / (oversampling size)), with k down the rows and n along the columns.
ComplexMatrix
CreateDftMatrix(uint32_t size, uint32_t oversampling)
{
    return ComplexMatrix::NullaryExpr(size, size * oversampling, [&](Index k, Index n) {
        return std::polar(1.0, 2 * PI * static_cast<double>(k * n) / (size * oversampling));
    });
}

/// @return The conjugates of a matrix's entries, column by column.
std::vector<ComplexFloat>
ListConjugates(const ComplexMatrix& matrix)
{
    std::vector<ComplexFloat> conjugates;
    for (const Complex& entry : matrix.reshaped())
    {
        conjugates.push_back(ConvertToFloat(std::conj(entry)));
    }
    return conjugates;
}

} // namespace

BeamGrid::BeamGrid(const ArrayLayout& ports)
    : n1(ports.columnCount),
      n2(ports.rowCount),
      o1(n1 > 1 ? 4 : 1),
      o2(n2 > 1 ? 4 : 1)
{
    static const std::set<std::pair<uint32_t, uint32_t>> SHAPES{{1, 1},
                                                                {2, 1},
                                                                {2, 2},
                                                                {4, 1},
                                                                {3, 2},
                                                                {6, 1},
                                                                {4, 2},
                                                                {8, 1},
                                                                {4, 3},
                                                                {6, 2},
                                                                {12, 1},
                                                                {4, 4},
                                                                {8, 2},
                                                                {16, 1}};
    Require(ports.polarisationCount == 2 && SHAPES.contains({n1, n2}),
            "the ports are ",
            n1,
            " columns x ",
            n2,
            " rows x ",
            ports.polarisationCount,
            " polarisations, but the NR codebooks support 2, 4, 8, 12, 16, 24 or 32 ports in the "
            "layouts of TS 38.214, Table 5.2.2.2.1-2; check the antenna array and "
            "IdentityPrecoder::Ports (ports)");
    SetBeams(CreateDftMatrix(n1, o1));
}

BeamGrid
BeamGrid::SplitInHalves() const
{
    Require(n1 % 2 == 0, "N1 is ", n1, ", but must be even to split the port columns in halves");
    const ComplexMatrix halfFactors = CreateDftMatrix(n1 / 2, o1);
    BeamGrid splitGrid = *this;
    splitGrid.SetBeams(
        ComplexMatrix::NullaryExpr(n1, 8 * halfFactors.cols(), [&](Index column, Index beam) {
            const double theta =
                column < halfFactors.rows() ? 0 : PI * static_cast<double>(beam % 8) / 4;
            return halfFactors(column % halfFactors.rows(), beam / 8) * std::polar(1.0, theta);
        }));
    return splitGrid;
}

void
BeamGrid::SetBeams(const ComplexMatrix& horizontalFactors)
{
    // v(l, m) = [u(m), exp(j 2 pi l / (O1 N1)) u(m), ...], with u(m) along the rows.
    const ComplexMatrix verticalFactors = CreateDftMatrix(n2, o2);
    m_beams = ComplexMatrix::NullaryExpr(
        n1 * n2,
        horizontalFactors.cols() * verticalFactors.cols(),
        [&](Index port, Index beam) {
            const auto [l, m] = std::div(beam, verticalFactors.cols());
            return horizontalFactors(port / n2, l) * verticalFactors(port % n2, m);
        });
    m_horizontalFactors = ListConjugates(horizontalFactors);
    m_verticalFactors = ListConjugates(verticalFactors);
}

uint32_t
BeamGrid::GetBeamIndex(uint32_t l, uint32_t m) const
{
    return (l * n2 * o2 + m % (n2 * o2)) % GetSize();
}

ComplexMatrix::ConstColXpr
BeamGrid::GetBeam(uint32_t beam) const
{
    return m_beams.col(beam);
}

void
BeamGrid::CombineRows(const ComplexBlockLanes* precoders,
                      uint32_t m,
                      ComplexBlockLanes* columns) const
{
    for (uint32_t column = 0; column < 2 * n1; ++column)
    {
        ComplexBlockLanes sum = precoders[column * n2];
        for (uint32_t row = 1; row < n2; ++row)
        {
            sum.AddProduct(precoders[column * n2 + row], m_verticalFactors[m * n2 + row]);
        }
        columns[column] = sum;
    }
}

BeamGrid::Projections
BeamGrid::ProjectOnBeam(const ComplexBlockLanes* precoders, uint32_t beam) const
{
    Projections sums;
    for (uint32_t port = 0; port < n1 * n2; ++port)
    {
        const ComplexFloat weight = ConvertToFloat(std::conj(m_beams(port, beam)));
        sums[0].AddProduct(precoders[port], weight);
        sums[1].AddProduct(precoders[n1 * n2 + port], weight);
    }
    return sums;
}

} // namespace ns3::fddmimo
