// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-inner-precoder.h"

#include "fdd-zero-forcing.h"

#include "ns3/fdd-small-products.h"

#include <algorithm>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(InnerPrecoder);
NS_OBJECT_ENSURE_REGISTERED(ZeroForcingPrecoder);
NS_OBJECT_ENSURE_REGISTERED(RegularisedPrecoder);

TypeId
InnerPrecoder::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::InnerPrecoder").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

bool
InnerPrecoder::UsesStatistics() const
{
    return false;
}

std::optional<double>
InnerPrecoder::GetLoading(size_t /*userCount*/, double /*impairment*/) const
{
    return std::nullopt;
}

TypeId
ZeroForcingPrecoder::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::ZeroForcingPrecoder")
                            .SetParent<InnerPrecoder>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<ZeroForcingPrecoder>();
    return tid;
}

void
ZeroForcingPrecoder::Precode(const Eigen::Ref<const ComplexMatrix>& estimates,
                             std::span<const double> /*impairments*/,
                             Eigen::Ref<ComplexMatrix> beams)
{
    // Zero forcing on H stacked above D^(1/2) gives H (H^H H + D)^-1 in the upper rows. MIN_LOADING
    // makes equal directions linearly independent, and raises a null to at most -120 dB.
    constexpr double MIN_LOADING = 1e-11;
    const Index portCount = estimates.rows();
    const Index userCount = estimates.cols();
    const Index rowCount = portCount + userCount;
    m_directions.assign(rowCount * userCount, {});
    m_beams.resize(m_directions.size());
    for (Index k = 0; k < userCount; ++k)
    {
        const double scale = 1 / estimates.col(k).norm();
        for (Index i = 0; i < portCount; ++i)
        {
            m_directions[k * rowCount + i] = {scale * estimates(i, k).real(),
                                              scale * estimates(i, k).imag()};
        }
        m_directions[k * rowCount + portCount + k].re = std::sqrt(MIN_LOADING);
    }
    ComputeZeroForcingBeams(m_directions.data(), m_beams.data(), rowCount, userCount);
    for (Index k = 0; k < userCount; ++k)
    {
        NormaliseVector(&m_beams[k * rowCount], portCount);
        for (Index i = 0; i < portCount; ++i)
        {
            beams(i, k) = {m_beams[k * rowCount + i].re, m_beams[k * rowCount + i].im};
        }
    }
}

std::optional<double>
ZeroForcingPrecoder::GetLoading(size_t /*userCount*/, double /*impairment*/) const
{
    return 0;
}

TypeId
RegularisedPrecoder::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::RegularisedPrecoder")
                            .SetParent<InnerPrecoder>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<RegularisedPrecoder>();
    return tid;
}

void
RegularisedPrecoder::Precode(const Eigen::Ref<const ComplexMatrix>& estimates,
                             std::span<const double> impairments,
                             Eigen::Ref<ComplexMatrix> beams)
{
    // With the Cholesky factorisation R^H R = H^H H + D, the beams are Y R^-H for Y = H R^-1.
    // Column k of R is Y^H h_k, as in Gram-Schmidt orthogonalisation.
    const Index userCount = estimates.cols();
    thread_local ComplexVector factorBuffer;
    thread_local ComplexVector sumBuffer;
    auto factor = MapScratch(factorBuffer, userCount, userCount);
    auto sum = MapScratch(sumBuffer, estimates.rows(), 1);
    const auto getComponents = [](auto&& column) {
        return RealVector::Map(reinterpret_cast<const double*>(column.data()), 2 * column.size());
    };
    for (Index k = 0; k < userCount; ++k)
    {
        // The lower limit of the loading keeps the factor positive definite for equal directions.
        const double power = ComputePower(estimates.col(k));
        const double loading = std::clamp(GetLoading(userCount, impairments[k]).value_or(0),
                                          1e-6 * power,
                                          1e8 * power);
        auto column = factor.col(k).head(k);
        MultiplyAdjoint(beams.leftCols(k), estimates.col(k), column);
        Multiply(beams.leftCols(k), column, sum);
        const double scale = 1 / std::sqrt(loading + std::max(power - ComputePower(column), 0.0));
        ViewAsReals(&beams(0, k), beams.rows()) =
            scale * (getComponents(estimates.col(k)) - getComponents(sum));
        factor.row(k).head(k) = column.adjoint();
        factor(k, k) = scale;
    }
    for (Index k = userCount - 1; k >= 0; --k)
    {
        const Index laterCount = userCount - 1 - k;
        Multiply(beams.rightCols(laterCount), factor.col(k).tail(laterCount), sum);
        ViewAsReals(&beams(0, k), beams.rows()) =
            factor(k, k).real() * (getComponents(beams.col(k)) - getComponents(sum));
    }
    for (auto beam : beams.colwise())
    {
        beam *= 1 / std::sqrt(ComputePower(beam));
    }
}

bool
RegularisedPrecoder::UsesStatistics() const
{
    return true;
}

std::optional<double>
RegularisedPrecoder::GetLoading(size_t userCount, double impairment) const
{
    return static_cast<double>(userCount) * impairment;
}

} // namespace ns3::fddmimo
