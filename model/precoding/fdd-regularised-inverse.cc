// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-regularised-inverse.h"

#include "ns3/fdd-small-products.h"

#include <algorithm>

namespace ns3::fddmimo
{

void
RegularisedInverse::TruncateColumns(Index columnCount)
{
    m_columnCount = std::min(m_columnCount, columnCount);
}

void
RegularisedInverse::AppendColumn(const Eigen::Ref<const ComplexVector>& direction, double loading)
{
    const Index n = m_columnCount++;
    if (n == m_loadings.size())
    {
        const Index capacity = 2 * n + 4;
        m_loadings.conservativeResize(capacity);
        m_whitenedColumn.resize(capacity);
        m_inverseFactor.conservativeResizeLike(ComplexMatrix::Zero(capacity, capacity));
    }
    const Index rowCount = direction.size();
    m_directions.conservativeResize(std::max(rowCount, m_directions.rows()), m_loadings.size());
    m_directions.col(n).head(rowCount) = direction;
    m_loadings[n] = std::clamp(loading, 1e-6, 1e8);

    // With t = N^H H^H h, the new column of N is (-N t, 1) / sqrt(1 + d - |t|^2).
    auto column = m_inverseFactor.col(n).head(n);
    auto whitenedColumn = m_whitenedColumn.head(n);
    MultiplyAdjoint(m_directions.topLeftCorner(rowCount, n), direction, column);
    MultiplyAdjoint(m_inverseFactor.topLeftCorner(n, n), column, whitenedColumn);
    const double scale =
        1 / std::sqrt(m_loadings[n] + std::max(1 - whitenedColumn.squaredNorm(), 0.0));
    whitenedColumn *= -scale;
    Multiply(m_inverseFactor.topLeftCorner(n, n), whitenedColumn, column);
    m_inverseFactor(n, n) = scale;
}

double
RegularisedInverse::ComputeSinr(Index index) const
{
    const double diagonal =
        m_inverseFactor.row(index).segment(index, m_columnCount - index).squaredNorm();
    return std::max(1 / (m_loadings[index] * diagonal) - 1, 0.0);
}

} // namespace ns3::fddmimo
