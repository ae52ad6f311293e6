// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-rate-features.h"

#include "ns3/fdd-one-ring.h"

#include <algorithm>
#include <numbers>

namespace ns3::fddmimo
{

namespace
{

/// @return ln(x), with `x` clamped to the range in which it affects the rate.
float
ComputeClampedLog(double x)
{
    return static_cast<float>(std::log(std::clamp(x, 1e-3, 1e6)));
}

} // namespace

GroupRateApproximation::GroupRateApproximation(const Eigen::Ref<const RealVector>& eigenvalues,
                                               uint32_t streamCount,
                                               double bits)
{
    const Eigen::ArrayXd lambda =
        eigenvalues.array().max(std::max(EIGENVALUE_THRESHOLD * eigenvalues[0], 1e-16));
    const auto s = static_cast<double>(lambda.size());
    const double k = streamCount;
    const double tau = SolveNullingFixedPoint(lambda, streamCount - 1);
    const Eigen::ArrayXd residualEigenvalues = lambda / (1 + tau * lambda);
    m_beamPowers = residualEigenvalues.square() / lambda;
    m_beamPowers *= k / m_beamPowers.sum();

    const double quantisationError = s > 1 ? (s - 1) / s * std::exp2(-bits / (s - 1)) : 0;
    const double gain = residualEigenvalues.sum();
    const double errorGain = (m_beamPowers * lambda).sum() / k;
    m_signal = (1 - quantisationError) * gain + quantisationError * errorGain;
    m_interference = s > 1 ? (k - 1) * quantisationError * errorGain * s / (s - 1) : 0;

    const double meanEigenvalue = lambda.mean();
    const double minEigenvalue = lambda[lambda.size() - 1];
    Eigen::Matrix<double, SHAPE_FEATURE_COUNT, 1> shape;
    shape << 1 / k, std::log(k), 1 / (s - k + 1), std::log(s), bits, quantisationError,
        residualEigenvalues.square().sum() / (gain * gain),
        ComputeClampedLog(1e3 * errorGain / meanEigenvalue),
        ComputeClampedLog(1e3 * gain / (meanEigenvalue * (s - k + 1))),
        meanEigenvalue * meanEigenvalue / lambda.square().mean(),
        std::sqrt(minEigenvalue / meanEigenvalue),
        residualEigenvalues[residualEigenvalues.size() - 1] / residualEigenvalues[0],
        residualEigenvalues.mean() / residualEigenvalues[0];
    m_shapeFeatures = shape.cast<float>();
}

double
GroupRateApproximation::ComputeCausedInterference(const RealVector& leakage) const
{
    return leakage.head(m_beamPowers.size()).dot(m_beamPowers.matrix());
}

double
GroupRateApproximation::ComputeRateAndFeatures(double gamma,
                                               double interGroupInterference,
                                               Eigen::Ref<FloatVector> features) const
{
    const double externalImpairment = 1 / gamma + interGroupInterference;
    const double impairment = externalImpairment + m_interference;
    features << m_shapeFeatures, ComputeClampedLog(m_signal / externalImpairment),
        ComputeClampedLog(m_signal / impairment), static_cast<float>(m_interference / impairment),
        static_cast<float>(interGroupInterference / impairment),
        ComputeClampedLog(std::max(1.0, gamma * impairment));
    return std::log1p(m_signal / impairment) * std::numbers::log2e;
}

CellRateApproximation::CellRateApproximation(const CellStatistics& cell,
                                             double bits,
                                             const Candidates& candidates)
    : m_groups(cell.groups.size())
{
    for (size_t g = 0; g < m_groups.size(); ++g)
    {
        Group& group = m_groups[g];
        group.streamCount = std::min(cell.groups[g].users, candidates[g].front());
        group.gain = cell.groups[g].gain;
        group.causedInterference.setZero(std::ssize(candidates[g]), std::ssize(m_groups));
        m_totalStreamCount += group.streamCount;
        for (size_t i = 0; group.streamCount > 0 && i < candidates[g].size(); ++i)
        {
            group.approximations.emplace_back(cell.outerBeams[g].eigenvalues.head(candidates[g][i]),
                                              group.streamCount,
                                              bits);
        }
        for (Index c = 0; c < group.causedInterference.cols(); ++c)
        {
            if (static_cast<size_t>(c) == g || group.streamCount == 0)
            {
                continue;
            }
            const RealVector leakage = cell.GetLeakage(g, c);
            for (Index i = 0; i < group.causedInterference.rows(); ++i)
            {
                group.causedInterference(i, c) =
                    group.approximations[i].ComputeCausedInterference(leakage);
            }
        }
    }
}

uint32_t
CellRateApproximation::GetStreamCount(size_t groupIndex) const
{
    return m_groups[groupIndex].streamCount;
}

double
CellRateApproximation::GetStreamSnr(size_t groupIndex, double snr) const
{
    return snr * m_groups[groupIndex].gain / m_totalStreamCount;
}

bool
CellRateApproximation::HasSignificantCoupling(size_t sourceGroupIndex,
                                              size_t victimGroupIndex,
                                              double snr) const
{
    const auto causedInterference =
        m_groups[sourceGroupIndex].causedInterference.col(static_cast<Index>(victimGroupIndex));
    return GetStreamCount(victimGroupIndex) > 0 &&
           GetStreamSnr(victimGroupIndex, snr) *
                   (causedInterference.maxCoeff() - causedInterference.minCoeff()) >
               2e-3;
}

double
CellRateApproximation::ComputeRateAndFeatures(size_t groupIndex,
                                              const CandidateIndices& choice,
                                              double snr,
                                              Eigen::Ref<FloatVector> features) const
{
    double interGroupInterference = 0;
    for (size_t c = 0; c < m_groups.size(); ++c)
    {
        interGroupInterference +=
            m_groups[c].causedInterference(choice[c], static_cast<Index>(groupIndex));
    }
    return m_groups[groupIndex].approximations[choice[groupIndex]].ComputeRateAndFeatures(
        GetStreamSnr(groupIndex, snr),
        interGroupInterference,
        features);
}

} // namespace ns3::fddmimo
