// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-eigen-rows.h"

#include "ns3/fdd-matrix-batch.h"
#include "ns3/fdd-small-products.h"

namespace ns3::fddmimo
{

namespace
{

/// Orthogonalise `row` against the preceding rows, and normalise it. @return Its norm before that.
BlockLanes
OrthonormaliseRow(FloatBatch& rows, size_t row)
{
    const size_t portCount = rows.GetColumnCount();
    for (size_t previousRow = 0; previousRow < row; ++previousRow)
    {
        const ComplexBlockLanes projection =
            ComputeInnerProduct(rows[previousRow], rows[row], portCount);
        AddScaledVector<BlockLanes>(rows[row],
                                    rows[previousRow],
                                    {-projection.re, -projection.im},
                                    portCount);
    }
    const BlockLanes norm = sqrt(ComputeSquaredNorm(rows[row], portCount));
    ScaleVector<BlockLanes>(rows[row], 1.0F / norm, portCount);
    return norm;
}

/**
 * Apply two steps of power iteration with the rows `samples` to the unit-norm `row` of `rows`.
 * @return The estimate of its eigenvalue of the sum of H^H H.
 */
BlockLanes
RefineRow(const FloatBatch& samples, FloatBatch& rows, size_t row)
{
    const size_t portCount = rows.GetColumnCount();
    thread_local std::vector<ComplexBlockLanes> projections;
    projections.resize(samples.GetRowCount());
    BlockLanes eigenvalue = OrthonormaliseRow(rows, row);
    for (int iteration = 0; iteration < 2; ++iteration)
    {
        for (size_t k = 0; k < projections.size(); ++k)
        {
            projections[k] = ComputeInnerProduct(samples[k], rows[row], portCount);
        }
        for (size_t port = 0; port < portCount; ++port)
        {
            rows[row][port] = SumProducts<false>(samples[0] + port,
                                                 portCount,
                                                 projections.data(),
                                                 projections.size());
        }
        eigenvalue = OrthonormaliseRow(rows, row);
    }
    return eigenvalue;
}

/**
 * @return For each of the first `laneCount` lanes, the conjugate of the phase that aligns its
 *     `combiners` with those of the previous lane. `previousCombiner` is that of the preceding
 *     block, and is replaced by the aligned last one.
 */
ComplexBlockLanes
AlignCombiners(const ComplexBlockLanes* combiners,
               Index laneCount,
               Eigen::Ref<ComplexVector> previousCombiner)
{
    ComplexBlockLanes conjugatePhases;
    for (Index lane = 0; lane < laneCount; ++lane)
    {
        Complex innerProduct = 0;
        for (Index antenna = 0; antenna < previousCombiner.size(); ++antenna)
        {
            innerProduct +=
                std::conj(ReadLane(combiners[antenna], lane)) * previousCombiner[antenna];
        }
        const Complex phase =
            std::norm(innerProduct) > 0 ? innerProduct / std::sqrt(std::norm(innerProduct)) : 1;
        for (Index antenna = 0; antenna < previousCombiner.size(); ++antenna)
        {
            previousCombiner[antenna] = phase * ReadLane(combiners[antenna], lane);
        }
        WriteLane(conjugatePhases, lane, std::conj(phase));
    }
    return conjugatePhases;
}

} // namespace

void
ComputeEigenRows(const PackedSamples& frequencySamples,
                 uint32_t layerCount,
                 Eigen::Ref<PackedChannel> rows)
{
    const auto& [entries, antennaCount] = frequencySamples;
    const Index portCount = frequencySamples.GetPortCount();
    const Index sampleCount = entries.cols() / rows.cols();
    const Eigen::Map<const PackedChannel> subbands(entries.data(),
                                                   entries.rows() * sampleCount,
                                                   rows.cols());
    const float amplitude = FindPeakAmplitude(entries);
    thread_local FloatBatch samples;
    thread_local FloatBatch modes;
    thread_local FloatBatch rotation;
    thread_local ComplexVector combinerBuffer;
    auto combiners = MapScratch(combinerBuffer, antennaCount, layerCount);
    combiners.setIdentity();
    for (Index firstSubband = 0; firstSubband < rows.cols(); firstSubband += BLOCK_SIZE)
    {
        const Index laneCount = std::min<Index>(BLOCK_SIZE, rows.cols() - firstSubband);
        samples.SetShape(sampleCount * antennaCount, portCount);
        LoadBatch(subbands.middleCols(firstSubband, laneCount), 1 / amplitude, samples);

        // The eigenmodes of the mean channel are the starting point of the iteration.
        modes.SetShape(antennaCount, portCount);
        for (Index entry = 0; entry < entries.rows(); ++entry)
        {
            ComplexBlockLanes sum = samples[0][entry];
            for (Index k = 1; k < sampleCount; ++k)
            {
                sum.re += samples[k * antennaCount][entry].re;
                sum.im += samples[k * antennaCount][entry].im;
            }
            modes[0][entry] = sum.MultiplyByReal(1 / static_cast<float>(sampleCount));
        }
        DiagonaliseRows(modes, rotation);
        thread_local std::vector<ComplexBlockLanes> scales;
        scales.resize(layerCount);
        for (uint32_t layer = 0; layer < layerCount; ++layer)
        {
            const BlockLanes eigenvalue =
                sampleCount > 1 ? RefineRow(samples, modes, layer) : BlockLanes::Ones();
            scales[layer] =
                AlignCombiners(rotation[layer], laneCount, combiners.col(layer))
                    .MultiplyByReal(
                        BlockLanes(amplitude * sqrt(eigenvalue / static_cast<float>(sampleCount))));
        }
        for (uint32_t layer = 0; layer < layerCount; ++layer)
        {
            for (ComplexBlockLanes& entry : std::span(modes[layer], portCount))
            {
                entry = SumProducts<false>(&entry, 1, &scales[layer], 1);
            }
        }
        StoreBatch(modes, rows.middleCols(firstSubband, laneCount));
    }
}

} // namespace ns3::fddmimo
