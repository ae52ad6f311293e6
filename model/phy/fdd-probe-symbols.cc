// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-probe-symbols.h"

#include "ns3/fdd-split-mix.h"

#include <utility>

namespace ns3::fddmimo
{

void
ProbeSymbols::GenerateSymbols(Modulation modulation,
                              uint32_t streamCount,
                              uint32_t symbolCount,
                              uint64_t seed)
{
    m_constellation = Constellation(modulation);
    m_symbolIndices.resize(size_t{streamCount} * symbolCount);
    m_points.resize(m_symbolIndices.size());
    m_receivedSamples.resize(symbolCount);
    m_noiseSamples.resize(symbolCount);
    for (size_t i = 0; i < m_symbolIndices.size(); ++i)
    {
        m_symbolIndices[i] =
            static_cast<uint32_t>(MixSeed(seed, i)) & (m_constellation.GetSize() - 1);
        const Complex point = m_constellation.MapSymbol(m_symbolIndices[i]);
        m_points[i] = {point.real(), point.imag()};
    }
}

void
ProbeSymbols::AddReceivedStreams(uint32_t firstStream,
                                 std::span<const SplitComplex<DoubleLanes>> amplitudes)
{
    const size_t symbolCount = m_receivedSamples.size();
    for (size_t k = 0; k < amplitudes.size(); ++k)
    {
        for (size_t symbol = 0; symbol < symbolCount; ++symbol)
        {
            m_receivedSamples[symbol].AddProduct(
                amplitudes[k],
                m_points[(firstStream + k) * symbolCount + symbol]);
        }
    }
}

std::array<uint32_t, DOUBLE_LANE_COUNT>
ProbeSymbols::CountErrors(uint32_t desiredStream,
                          const SplitComplex<DoubleLanes>& amplitude,
                          const DoubleLanes& noisePower,
                          const LaneSeeds& seeds)
{
    const auto equaliser =
        amplitude.MultiplyByReal(DoubleLanes((amplitude.GetSquaredMagnitude() + 1e-300).inverse()));
    const SplitComplex<DoubleLanes> noiseAmplitude{noisePower.sqrt()};
    FillGaussian(seeds, m_noiseSamples);
    std::array<uint32_t, DOUBLE_LANE_COUNT> errorCounts{};
    for (size_t symbol = 0; symbol < m_receivedSamples.size(); ++symbol)
    {
        SplitComplex<DoubleLanes> received = std::exchange(m_receivedSamples[symbol], {});
        received.AddProduct(noiseAmplitude, m_noiseSamples[symbol]);
        SplitComplex<DoubleLanes> equalised;
        equalised.AddConjugateProduct(equaliser, received);
        const uint32_t sentIndex =
            m_symbolIndices[desiredStream * m_receivedSamples.size() + symbol];
        for (size_t lane = 0; lane < errorCounts.size(); ++lane)
        {
            errorCounts[lane] +=
                m_constellation.DetectSymbol(ReadLane(equalised, lane)) != sentIndex;
        }
    }
    return errorCounts;
}

const Constellation&
ProbeSymbols::GetConstellation() const
{
    return m_constellation;
}

} // namespace ns3::fddmimo
