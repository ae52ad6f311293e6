// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-fading-check.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo
{

void
FadingValidator::ValidateLink(const ComplexMatrix& channel, const ComplexMatrix& covarianceFactor)
{
    ++m_linkCount;
    const double expectedPower =
        covarianceFactor.squaredNorm() / static_cast<double>(channel.cols());
    const double actualPower = channel.cwiseAbs2().mean();
    // An array with narrow beams can lower the mean power by 50 dB; a path loss lowers it by more.
    Require(expectedPower > 1e-6 && expectedPower < 1e4,
            "the FadingModel's covariance has a mean power of ",
            std::lround(ToDb(expectedPower)),
            " dB per antenna, but must be near 0 dB: path loss belongs in the model that Start() "
            "returns");
    Require(actualPower == 0 ||
                (actualPower > 1e-7 * expectedPower && actualPower < 1e3 * expectedPower),
            "the FadingModel's channel has ",
            std::lround(ToDb(actualPower / expectedPower)),
            " dB of power relative to its covariance, but must be from -70 to 30 dB: path loss "
            "belongs in the model that Start() returns");

    // Compute h^H (R + diagonalLoading I)^-1 h, except for a term that is equal for R and its
    // conjugate.
    const Eigenmodes modes = ComputeEigenmodesFromFactor(covarianceFactor, 1e-6);
    const double diagonalLoading = 0.03 * expectedPower;
    const RealVector weights =
        1 / diagonalLoading - (modes.values.array() + diagonalLoading).inverse();
    const ComplexMatrix row =
        channel.topRows(1) * std::min(1.0, std::sqrt(expectedPower / actualPower));
    m_logLikelihoodRatio += weights.dot(ComputeBeamPowers(modes.vectors, row.transpose()) -
                                        ComputeBeamPowers(modes.vectors, row.adjoint()));
    // With correct covariances, the probability of reaching this threshold is at most e^-30.
    Require(m_logLikelihoodRatio < 30,
            "the FadingModel's covariance fits its channel far better when conjugated: "
            "GetCovariance() must return a factor of E[H^H H], not of E[H^T H^*]");
}

bool
FadingValidator::IsDone() const
{
    constexpr uint32_t REQUIRED_LINK_COUNT = 16;
    return m_linkCount >= REQUIRED_LINK_COUNT;
}

} // namespace ns3::fddmimo
