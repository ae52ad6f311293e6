// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-lloyd.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-random-arrays.h"

#include <algorithm>

namespace ns3::fddmimo
{

Codebook
TrainLloyd(const ComplexMatrix& estimateFactor,
           const ComplexMatrix& errorFactor,
           uint32_t receiveAntennaCount,
           uint32_t bitCount,
           const ChannelSamples* trainingSamples)
{
    constexpr int ITERATION_COUNT = 48;
    // In the eigenbasis of the estimate, its entries are independent and cheap to draw.
    const Eigenmodes basis = ComputeEigenmodes(ComputeOuterProduct(estimateFactor));
    const RealVector deviations =
        basis.values.cwiseSqrt().cwiseMax(1e-9 * std::sqrt(basis.values[0]) + 1e-100);
    const ComplexMatrix scaledErrorFactor =
        ComputeAdjointProduct(basis.vectors, errorFactor) * std::sqrt(receiveAntennaCount);
    const ComplexMatrix errorGram = ComputeOuterProduct(scaledErrorFactor);
    const Index dimensionCount = deviations.size();
    const Index codewordCount = Index{1} << bitCount;
    const double searchCost =
        static_cast<double>(codewordCount * dimensionCount) * receiveAntennaCount;
    const auto sampleCount =
        static_cast<Index>(std::clamp(4e8 / searchCost,
                                      100.0,
                                      std::max(8000.0, 30.0 * static_cast<double>(codewordCount))));

    Random random(0);
    ComplexMatrix codewords =
        (deviations.asDiagonal() * GaussianMatrix(random, dimensionCount, codewordCount))
            .colwise()
            .normalized();
    // The initial codeword has the weight of a few samples, so that a single sample cannot dominate
    // the update.
    ComplexMatrix centroidSums = codewords * 4 * receiveAntennaCount * basis.values[0];
    ComplexMatrix estimates(dimensionCount, receiveAntennaCount);
    for (int iteration = 0; iteration < ITERATION_COUNT; ++iteration)
    {
        const Codebook codebook(codewords);
        const std::vector<Lanes> gainOffsets = codebook.ComputeGains(scaledErrorFactor);
        RealVector assignmentCounts = RealVector::Zero(codewordCount);
        // Early iterations use a small forgetting factor to adapt quickly; late iterations average
        // to converge.
        const double samplesPerCodeword =
            static_cast<double>(sampleCount) / static_cast<double>(codewordCount);
        centroidSums *=
            std::max(iteration < 3 * ITERATION_COUNT / 4 ? 0.1 : 0.7, 1 - samplesPerCodeword / 60);
        for (Index sample = 0; sample < sampleCount; ++sample)
        {
            if (trainingSamples)
            {
                estimates = ComputeAdjointProduct(
                    basis.vectors,
                    (*trainingSamples)[random.Below(trainingSamples->size())].adjoint());
            }
            else
            {
                estimates.setZero();
                AddGaussian(random, 1, estimates);
                estimates = deviations.asDiagonal() * estimates;
            }
            const uint32_t index = codebook.FindBestCodeword(estimates, gainOffsets).index;
            for (const auto& estimate : estimates.colwise())
            {
                centroidSums.col(index) += estimate * estimate.dot(codewords.col(index));
            }
            ++assignmentCounts[index];
        }
        centroidSums += ComputeProduct(errorGram, codewords) * assignmentCounts.asDiagonal();
        for (Index index = 0; index < codewordCount; ++index)
        {
            // A codeword without assigned samples is reinitialised near the codeword of the largest
            // cluster.
            if (Index largestClusterIndex = 0;
                assignmentCounts[index] == 0 &&
                assignmentCounts.maxCoeff(&largestClusterIndex) > 0 && samplesPerCodeword >= 20)
            {
                assignmentCounts[largestClusterIndex] /= 2;
                centroidSums.col(index) =
                    centroidSums.col(largestClusterIndex) +
                    0.05 * centroidSums.col(largestClusterIndex).norm() *
                        (deviations.asDiagonal() * GaussianMatrix(random, dimensionCount, 1))
                            .normalized();
            }
            if (const double norm = centroidSums.col(index).norm(); norm > 1e-150)
            {
                codewords.col(index) = centroidSums.col(index) / norm;
            }
        }
    }
    return Codebook(ComputeProduct(basis.vectors, codewords));
}

} // namespace ns3::fddmimo
