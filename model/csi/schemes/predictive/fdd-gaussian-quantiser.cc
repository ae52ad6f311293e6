// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-gaussian-quantiser.h"

#include "ns3/fdd-random-arrays.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

namespace ns3::fddmimo
{

const GaussianQuantiser&
GaussianQuantiser::GetInstance(Index entryCount, uint32_t bitCount)
{
    struct CacheEntry
    {
        std::once_flag trainingFlag;
        std::atomic<bool> isReady;
        std::optional<GaussianQuantiser> quantiser;
    };

    static std::array<std::array<CacheEntry, MAX_BIT_COUNT>, MAX_ENTRY_COUNT> cache;
    CacheEntry& cacheEntry = cache.at(entryCount - 1).at(bitCount - 1);
    if (!cacheEntry.isReady.load(std::memory_order_acquire))
    {
        std::call_once(cacheEntry.trainingFlag,
                       [&] { cacheEntry.quantiser = GaussianQuantiser(entryCount, bitCount); });
        cacheEntry.isReady.store(true, std::memory_order_release);
    }
    return cacheEntry.quantiser.value();
}

GaussianQuantiser::GaussianQuantiser(Index entryCount, uint32_t bitCount)
{
    constexpr int ITERATION_COUNT = 16;
    const Index codewordCount = Index{1} << bitCount;
    const Index sampleCount = std::max<Index>(2048, 32 * codewordCount);
    Random random;
    // The optimal codeword variance is 1 + 1 / entryCount, reduced by the relative distortion.
    const double inverseEntryCount = 1 / static_cast<double>(entryCount);
    ComplexMatrix centroidSums =
        GaussianMatrix(random, entryCount, codewordCount) *
        std::sqrt((1 + inverseEntryCount) * (1 - std::exp2(-inverseEntryCount * bitCount)));
    RealVector assignmentCounts = RealVector::Ones(codewordCount);
    m_codewords.resize(codewordCount, 2 * entryCount);
    for (int iteration = 0; iteration < ITERATION_COUNT; ++iteration)
    {
        for (Index entry = 0; entry < entryCount; ++entry)
        {
            m_codewords.col(2 * entry) = centroidSums.row(entry)
                                             .real()
                                             .transpose()
                                             .cwiseQuotient(assignmentCounts)
                                             .cast<float>();
            m_codewords.col(2 * entry + 1) = centroidSums.row(entry)
                                                 .imag()
                                                 .transpose()
                                                 .cwiseQuotient(assignmentCounts)
                                                 .cast<float>();
        }
        m_offsets = m_codewords.rowwise().squaredNorm() / -2;

        // Early iterations use a small forgetting factor to adapt quickly; late iterations average
        // to converge.
        const double forgettingFactor = iteration < ITERATION_COUNT - 5 ? 0.1 : 0.7;
        centroidSums *= forgettingFactor;
        assignmentCounts *= forgettingFactor;
        double error = 0;
        const ComplexMatrix trainingSamples = GaussianMatrix(random, entryCount, sampleCount);
        for (const auto& sample : trainingSamples.colwise())
        {
            const uint32_t index = FindNearestCodeword(sample);
            centroidSums.col(index) += sample;
            ++assignmentCounts[index];
            error += (sample - GetCodeword(index)).squaredNorm();
        }
        m_distortion = error / trainingSamples.squaredNorm();
    }
}

uint32_t
GaussianQuantiser::FindNearestCodeword(const Vector& vector) const
{
    Eigen::Matrix<float, Eigen::Dynamic, 1, 0, 1 << MAX_BIT_COUNT> scores = m_offsets;
    for (Index entry = 0; entry < vector.size(); ++entry)
    {
        scores += m_codewords.col(2 * entry) * static_cast<float>(vector[entry].real()) +
                  m_codewords.col(2 * entry + 1) * static_cast<float>(vector[entry].imag());
    }
    // Searching for the maximum value in blocks of eight is faster than tracking its index.
    const float maxScore = scores.maxCoeff();
    Index firstIndex = 0;
    while (firstIndex + 8 < scores.size() && scores.segment<8>(firstIndex).maxCoeff() < maxScore)
    {
        firstIndex += 8;
    }
    return std::find(scores.begin() + firstIndex, scores.end() - 1, maxScore) - scores.begin();
}

GaussianQuantiser::Vector
GaussianQuantiser::GetCodeword(uint32_t index) const
{
    return Vector::NullaryExpr(m_codewords.cols() / 2, [&](Index entry) {
        return Complex(m_codewords(index, 2 * entry), m_codewords(index, 2 * entry + 1));
    });
}

double
GaussianQuantiser::GetDistortion() const
{
    return m_distortion;
}

} // namespace ns3::fddmimo
