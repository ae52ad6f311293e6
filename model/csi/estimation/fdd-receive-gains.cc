// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-receive-gains.h"

#include "ns3/fdd-linear-algebra.h"

namespace ns3::fddmimo
{

void
ReceiveGainEstimator::AddSounding(const ComplexMatrix& sounding,
                                  Index antennaCount,
                                  double noiseVariance)
{
    if (antennaCount == 1)
    {
        return;
    }
    constexpr double FORGETTING_FACTOR = 0.98;
    constexpr double MIN_GAIN = 1e-5;
    constexpr Index MAX_SAMPLED_FREQUENCY_COUNT = 4;
    const Index frequencyCount = sounding.rows() / antennaCount;
    m_eigenvalueSums = m_gains.empty() ? RealVector::Zero(antennaCount)
                                       : RealVector(FORGETTING_FACTOR * m_eigenvalueSums);
    for (Index frequency = 0; frequency < frequencyCount;
         frequency += 1 + frequencyCount / MAX_SAMPLED_FREQUENCY_COUNT)
    {
        const ComplexMatrix channel =
            sounding(Eigen::seqN(frequency, antennaCount, frequencyCount), Eigen::indexing::all);
        m_eigenvalueSums.array() += ComputeEigenmodes(ComputeOuterProduct(channel)).values.array() -
                                    noiseVariance * static_cast<double>(sounding.cols());
    }

    const RealVector eigenvalues = m_eigenvalueSums.cwiseMax(1e-300);
    const RealVector gains = (eigenvalues / eigenvalues.mean()).cwiseMax(MIN_GAIN);
    m_gains.assign(gains.begin(), gains.end());
}

} // namespace ns3::fddmimo
