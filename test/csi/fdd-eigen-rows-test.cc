// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-eigen-rows.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-matrix-batch.h"
#include "ns3/fdd-random-arrays.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-eigen-rows");

/// @return The result of ComputeEigenRows() for `subbandCount` sub-bands, unpacked.
SubbandChannels
ComputeUnpackedRows(const SubbandChannels& samples, Index layerCount, size_t subbandCount)
{
    PackedChannel packedRows(layerCount * samples[0].cols(), subbandCount);
    ComputeEigenRows(samples, layerCount, packedRows);
    SubbandChannels rows;
    UnpackChannels(packedRows, layerCount, rows);
    return rows;
}

FDD_TEST(BatchedRowsMatchDoublePrecisionEigensolver)
{
    // The sub-band counts cover a partial batch, and full batches with a remainder.
    // Single precision has a rounding error of 1e-7 of the largest eigenvalue per operation.
    Random random(1);
    for (const size_t subbandCount : {1, 3, 26, 34, 40})
    {
        for (const Index antennaCount : {1, 2, 3, 4, 7})
        {
            const double scale = std::pow(10, 60 * random.Uniform() - 30);
            const Index channelRank = 1 + random.Below(antennaCount + 1);
            SubbandChannels channels(subbandCount);
            for (ComplexMatrix& channel : channels)
            {
                channel = scale * ComputeProduct(GaussianMatrix(random, antennaCount, channelRank),
                                                 GaussianMatrix(random, channelRank, 9));
            }
            const SubbandChannels rows = ComputeUnpackedRows(channels, antennaCount, subbandCount);
            for (size_t k = 0; k < subbandCount; ++k)
            {
                const RealVector eigenvalues =
                    ComputeEigenmodes(ComputeOuterProduct(channels[k])).values;
                const double tolerance = 1e-5 * eigenvalues[0];
                ComplexMatrix gramError = ComputeOuterProduct(rows[k]);
                gramError.diagonal() -= eigenvalues;
                ExpectNear(gramError.norm(),
                           0,
                           tolerance,
                           "the rows are orthogonal, with descending eigenvalues");
                ExpectNear((ComputeAdjointProduct(rows[k], rows[k]) -
                            ComputeAdjointProduct(channels[k], channels[k]))
                               .norm(),
                           0,
                           tolerance,
                           "error of H^H H");
            }
        }
    }
}

FDD_TEST(RowsOfSeveralSamplesConvergeToDominantEigenvector)
{
    // The second eigenvalue is about 1% of the first, so two iterations reduce the initial error
    // power by 1e-8.
    constexpr size_t SUBBAND_COUNT = 13;
    Random random(2);
    SubbandChannels samples;
    for (size_t k = 0; k < SUBBAND_COUNT; ++k)
    {
        const ComplexMatrix path =
            GaussianMatrix(random, 2, 1).normalized().lazyProduct(GaussianMatrix(random, 1, 16));
        samples.insert(samples.end(),
                       {path + 0.1 * GaussianMatrix(random, 2, 16), Complex(0, 1) * path});
    }
    const SubbandChannels rows = ComputeUnpackedRows(samples, 1, SUBBAND_COUNT);
    for (size_t k = 0; k < SUBBAND_COUNT; ++k)
    {
        const Eigenmodes modes =
            ComputeEigenmodes((ComputeAdjointProduct(samples[2 * k], samples[2 * k]) +
                               ComputeAdjointProduct(samples[2 * k + 1], samples[2 * k + 1])) /
                              2);
        ExpectNear(std::norm(rows[k].lazyProduct(modes.vectors.col(0))(0)) / modes.values[0],
                   1,
                   1e-5,
                   "gain / eigenvalue");
    }
}

FDD_TEST(BatchTranspositionIsExactForAnyShape)
{
    Random random(3);
    for (int trial = 0; trial < 50; ++trial)
    {
        const Index entryCount = 1 + random.Below(40);
        const Eigen::MatrixXcf columns =
            GaussianMatrix(random, entryCount, 1 + random.Below(BLOCK_SIZE))
                .cast<std::complex<float>>();
        FloatBatch batch;
        batch.SetShape(1, entryCount);
        LoadBatch(columns, 2, batch);
        const Index entry = random.Below(entryCount);
        const Index lane = random.Below(BLOCK_SIZE);
        ExpectTrue(ReadLane(batch[0][entry], lane) ==
                       2.0 * Complex(columns(entry, std::min(lane, columns.cols() - 1))),
                   "a lane holds its column, or else the last");
        Eigen::MatrixXcf storedColumns(columns.rows(), columns.cols());
        StoreBatch(batch, storedColumns);
        ExpectTrue(storedColumns == 2 * columns, "the stored columns equal the scaled input");
    }
}

FDD_TEST(LaneGaussiansDependOnlyOnTheirSeed)
{
    constexpr size_t SAMPLE_COUNT = 20001;
    std::vector<SplitComplex<DoubleLanes>> values(SAMPLE_COUNT);
    FillGaussian({1, 2, 3, 4, 5, 6, 7, 1}, values);
    Complex correlation = 0;
    double power = 0;
    for (const SplitComplex<DoubleLanes>& value : values)
    {
        ExpectTrue(ReadLane(value, 0) == ReadLane(value, 7), "equal seeds give equal samples");
        correlation += ReadLane(value, 0) * std::conj(ReadLane(value, 1));
        power += std::norm(ReadLane(value, 2));
    }
    const double tolerance = TOLERANCE_SIGMAS / std::sqrt(SAMPLE_COUNT);
    ExpectNear(power / SAMPLE_COUNT, 1, tolerance, "mean power");
    ExpectNear(std::abs(correlation) / SAMPLE_COUNT, 0, tolerance, "correlation between lanes");
}

} // namespace

} // namespace ns3::fddmimo::test
