// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-irc.h"

#include "ns3/fdd-cholesky.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

namespace
{

/// Scale each column to unit norm. A zero column stays zero.
void
NormaliseColumns(ComplexMatrix& columns)
{
    for (auto column : columns.colwise())
    {
        column *= 1 / std::sqrt(ComputePower(column) + 1e-300);
    }
}

using BatchEntry = SplitComplex<DoubleLanes>;

/// Replace R in `covariance` by R', and G^T in `channel` by G'^T, for `sampleCounts` samples.
void
AddEstimationErrors(DoubleBatch& covariance,
                    DoubleBatch& channel,
                    const DoubleLanes& sampleCounts,
                    const LaneSeeds& seeds)
{
    // Bartlett decomposition: R' = L A A^H L^H / M, where R = L L^H. A is lower triangular with
    // Gaussian entries, except that A(i, i)^2 is Gamma(M - i) distributed.
    const size_t antennaCount = covariance.GetRowCount();
    thread_local DoubleBatch samples;
    thread_local DoubleBatch sampleFactor;
    samples.SetShape(1,
                     antennaCount * (antennaCount + 1) / 2 + antennaCount * channel.GetRowCount());
    FillGaussian(seeds, {samples[0], samples.GetColumnCount()});
    FactorizeBatch(covariance);
    for (size_t i = 0; i < antennaCount; ++i)
    {
        covariance[i][i].im.setZero();
    }

    // Add L x / sqrt(M) to `target`, where x is zero before index `first` and then the next
    // samples.
    const DoubleLanes scale = sampleCounts.rsqrt();
    BatchEntry* nextSample = samples[0];
    const auto addColouredSamples =
        [&](size_t first, const DoubleLanes& weight, BatchEntry* target) {
            for (size_t j = first; j < antennaCount; ++j)
            {
                const BatchEntry sample = nextSample++->MultiplyByReal(weight);
                for (size_t i = j; i < antennaCount; ++i)
                {
                    target[i].AddProduct(covariance[i][j], sample);
                }
            }
        };
    sampleFactor.SetZero(antennaCount, antennaCount);
    for (size_t j = 0; j < antennaCount; ++j)
    {
        // Wilson-Hilferty approximation: the cube root of a gamma variable is normally distributed.
        const DoubleLanes shape = sampleCounts - static_cast<double>(j);
        const DoubleLanes variance = (9 * shape).inverse();
        const DoubleLanes root = (1 - variance + nextSample->re * (2 * variance).sqrt()).max(0.0);
        *nextSample = {(shape * root.cube()).sqrt()};
        addColouredSamples(j, scale, sampleFactor[j]);
    }
    for (size_t layer = 0; layer < channel.GetRowCount(); ++layer)
    {
        const DoubleLanes isUsed = (channel[layer][0].GetSquaredMagnitude() > 0).cast<double>();
        addColouredSamples(0, scale * isUsed, channel[layer]);
    }
    covariance.SetZero(antennaCount, antennaCount);
    AddOuterProducts(sampleFactor, covariance);
}

} // namespace

void
AddOuterProducts(const DoubleBatch& rows, DoubleBatch& covariance)
{
    for (size_t i = 0; i < covariance.GetRowCount(); ++i)
    {
        for (size_t j = 0; j <= i; ++j)
        {
            BatchEntry sum = covariance[i][j];
            for (size_t row = 0; row < rows.GetRowCount(); ++row)
            {
                sum.AddConjugateProduct(rows[row][j], rows[row][i]);
            }
            covariance[i][j] = sum;
        }
    }
}

void
ComputeUserMmseCombiners(const DoubleBatch& desiredChannel,
                         DoubleBatch& covariance,
                         const DoubleLanes& referenceSampleCounts,
                         const LaneSeeds& seeds,
                         DoubleBatch& combiners)
{
    const size_t antennaCount = desiredChannel.GetColumnCount();
    combiners.SetShape(desiredChannel.GetRowCount(), antennaCount);
    std::copy_n(desiredChannel[0], desiredChannel.GetRowCount() * antennaCount, combiners[0]);
    if (referenceSampleCounts[0] > 0)
    {
        AddEstimationErrors(covariance,
                            combiners,
                            referenceSampleCounts.max(2 * static_cast<double>(antennaCount)),
                            seeds);
    }
    AddOuterProducts(combiners, covariance);
    FactorizeBatch(covariance);
    for (size_t layer = 0; layer < combiners.GetRowCount(); ++layer)
    {
        SolveBatch(covariance, combiners[layer]);
        const DoubleLanes power =
            ComputeInnerProduct(combiners[layer], combiners[layer], antennaCount).re;
        ScaleVector<DoubleLanes>(combiners[layer], (power + 1e-300).rsqrt(), antennaCount);
    }
}

ComplexMatrix
ComputeArrayMmseCombiners(ComplexMatrix streamChannels,
                          Index desiredCount,
                          double noisePower,
                          double referenceSampleCount,
                          Random& random)
{
    AddGaussian(random,
                referenceSampleCount > 0 ? noisePower / referenceSampleCount : 0,
                streamChannels);
    if (streamChannels.cols() > 1)
    {
        ComplexMatrix gram = ComputeAdjointProduct(streamChannels, streamChannels);
        gram.diagonal().array() += noisePower + 1e-14 * gram.trace();
        FactorizeCholesky(gram);
        ComplexMatrix weights = ComplexMatrix::Identity(gram.rows(), desiredCount);
        for (auto column : weights.colwise())
        {
            SolveCholesky(gram, column.data());
        }
        streamChannels = ComputeProduct(streamChannels, weights);
    }
    NormaliseColumns(streamChannels);
    return streamChannels;
}

} // namespace ns3::fddmimo
