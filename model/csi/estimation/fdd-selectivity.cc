// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-selectivity.h"

#include <algorithm>

namespace ns3::fddmimo
{

void
SelectivityEstimator::AddSounding(const ComplexMatrix& sounding, double noiseVariance)
{
    constexpr double FORGETTING_FACTOR = 0.95;
    const Index pairCount = sounding.rows() - 1;
    const double noisePower = noiseVariance * static_cast<double>(sounding.cols());
    const Eigen::ArrayXd powers = sounding.rowwise().squaredNorm().array() - noisePower;
    const double squaredCorrelation = sounding.topRows(pairCount)
                                          .conjugate()
                                          .cwiseProduct(sounding.bottomRows(pairCount))
                                          .rowwise()
                                          .sum()
                                          .squaredNorm();
    m_correlationSum =
        FORGETTING_FACTOR * m_correlationSum + squaredCorrelation -
        noiseVariance * (powers.head(pairCount) + powers.tail(pairCount) + noisePower).sum();
    m_powerProductSum = FORGETTING_FACTOR * m_powerProductSum +
                        (powers.head(pairCount) * powers.tail(pairCount)).sum();
}

double
SelectivityEstimator::GetResidualFraction(double stepCount) const
{
    if (m_correlationSum >= m_powerProductSum || m_powerProductSum <= 0)
    {
        return 0;
    }
    const double y =
        stepCount / 2 * std::sqrt(1 / std::max(m_correlationSum / m_powerProductSum, 0.1) - 1);
    return 1 - std::atan(y) / y;
}

} // namespace ns3::fddmimo
