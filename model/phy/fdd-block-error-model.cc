// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-block-error-model.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/tools/roots.hpp>

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(BlockErrorModel);
NS_OBJECT_ENSURE_REGISTERED(LdpcErrorModel);

namespace
{

constexpr double MIN_SNR_DB = -30;
constexpr double SNR_STEP_DB = 0.5;
constexpr size_t TABLE_SIZE = 141;
constexpr double MAX_CODE_BLOCK_BITS = 8448;

/// Moments of the information density, in bits per symbol.
struct InformationMoments
{
    double mean;
    double variance;
};

/**
 * @return The moments at a linear `snr`. Square QAM is two independent PAM signals, each normalised
 *     here to unit noise variance.
 */
InformationMoments
IntegrateMoments(Modulation modulation, double snr)
{
    const Constellation constellation(modulation);
    const double bitsPerAxis = GetBitsPerSymbol(modulation) / 2.0;
    std::vector<double> levels(1U << (GetBitsPerSymbol(modulation) / 2));
    for (uint32_t i = 0; i < levels.size(); ++i)
    {
        levels[i] = constellation.MapSymbol(i).real() * std::sqrt(2 * snr);
    }
    // The lower half of the levels is symmetric to the upper half. One integration gives both
    // moments, as the real and the imaginary part.
    const auto txLevels = std::span(levels).first(levels.size() / 2);
    const auto computeIntegrand = [&](double noise) {
        std::complex<double> sum;
        for (const double txLevel : txLevels)
        {
            double likelihoodRatioSum = 0;
            for (const double otherLevel : levels)
            {
                const double exponent =
                    -(txLevel - otherLevel) * ((txLevel - otherLevel) / 2 + noise);
                likelihoodRatioSum += exponent > -30 ? std::exp(exponent) : 0;
            }
            const double density = bitsPerAxis - std::log2(likelihoodRatioSum);
            sum += std::complex<double>(density, density * density);
        }
        return sum * std::exp(-noise * noise / 2) / std::sqrt(2 * PI) /
               static_cast<double>(txLevels.size());
    };
    const auto integral =
        boost::math::quadrature::gauss<double, 30>::integrate(computeIntegrand, -6.5, 6.5);
    return {2 * integral.real(),
            2 * std::max(integral.imag() - integral.real() * integral.real(), 1e-9)};
}

const std::array<InformationMoments, TABLE_SIZE>&
GetTable(Modulation modulation)
{
    static const auto tables = [] {
        std::array<std::array<InformationMoments, TABLE_SIZE>, 4> modulationTables{};
        for (size_t order = 0; order < modulationTables.size(); ++order)
        {
            for (size_t i = 0; i < TABLE_SIZE; ++i)
            {
                modulationTables[order][i] =
                    IntegrateMoments(static_cast<Modulation>(2 * order + 2),
                                     FromDb(MIN_SNR_DB + SNR_STEP_DB * static_cast<double>(i)));
            }
        }
        return modulationTables;
    }();
    return tables[GetBitsPerSymbol(modulation) / 2 - 1];
}

/// @return The SNR gap between the code and its mutual-information limit, in dB.
double
GetCodingGapDb(const Mcs& mcs)
{
    const double redundancy = 1 - mcs.GetCodeRate();
    return 0.7 + 0.52 * (GetBitsPerSymbol(mcs.modulation) - 1) * redundancy * redundancy;
}

InformationMoments
InterpolateMoments(Modulation modulation, double snrDb)
{
    const auto& table = GetTable(modulation);
    const double position = std::clamp((snrDb - MIN_SNR_DB) / SNR_STEP_DB, 0.0, TABLE_SIZE - 1.001);
    const auto lowerIndex = static_cast<size_t>(position);
    const double fraction = position - static_cast<double>(lowerIndex);
    return {std::lerp(table[lowerIndex].mean, table[lowerIndex + 1].mean, fraction),
            std::lerp(table[lowerIndex].variance, table[lowerIndex + 1].variance, fraction)};
}

} // namespace

std::span<const WeightedSinr>
ComputeWeightedSinrs(std::span<const LayerReception> receptions)
{
    thread_local std::vector<WeightedSinr> weightedSinrs;
    weightedSinrs.clear();
    for (const LayerReception& layerReception : receptions)
    {
        weightedSinrs.push_back({layerReception.reception.terms.GetSinr(), layerReception.share});
    }
    return weightedSinrs;
}

TypeId
BlockErrorModel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::BlockErrorModel").SetParent<Object>().SetGroupName("FddMimo");
    return tid;
}

double
BlockErrorModel::GetCheckedProbability(double sinr, const Mcs& mcs, double bitCount) const
{
    const double probability = GetErrorProbability(sinr, mcs, bitCount);
    RequireInRange("the BlockErrorModel's probability", probability, 0, 1);
    return probability;
}

double
BlockErrorModel::GetEffectiveSinr(std::span<const WeightedSinr> weightedSinrs,
                                  const Mcs& /*mcs*/) const
{
    double sum = 0;
    double totalWeight = 0;
    for (const auto& [sinr, weight] : weightedSinrs)
    {
        sum += weight * std::log1p(sinr);
        totalWeight += weight;
    }
    return std::expm1(sum / totalWeight);
}

double
BlockErrorModel::GetRequiredSinr(double targetProbability, const Mcs& mcs, double bitCount) const
{
    // The signs at both search limits are fixed, so a model that never crosses targetProbability
    // yields the nearer limit.
    constexpr double SEARCH_LIMIT_DB = 60;
    const auto computeExcessProbability = [&](double sinrDb) {
        return std::abs(sinrDb) == SEARCH_LIMIT_DB
                   ? -sinrDb
                   : GetCheckedProbability(FromDb(sinrDb), mcs, bitCount) - targetProbability;
    };
    const auto hasConverged = [](double low, double high) { return high - low < 1e-3; };
    return FromDb(boost::math::tools::bisect(computeExcessProbability,
                                             -SEARCH_LIMIT_DB,
                                             SEARCH_LIMIT_DB,
                                             hasConverged)
                      .second);
}

TypeId
LdpcErrorModel::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::LdpcErrorModel")
                            .SetParent<BlockErrorModel>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<LdpcErrorModel>();
    return tid;
}

double
LdpcErrorModel::GetEffectiveSinr(std::span<const WeightedSinr> weightedSinrs, const Mcs& mcs) const
{
    const auto [minEntry, maxEntry] = std::ranges::minmax(weightedSinrs, {}, &WeightedSinr::sinr);
    if (minEntry.sinr == maxEntry.sinr)
    {
        return minEntry.sinr;
    }
    double sum = 0;
    double totalWeight = 0;
    for (const auto& [sinr, weight] : weightedSinrs)
    {
        sum += weight * InterpolateMoments(mcs.modulation, ToDb(sinr) - GetCodingGapDb(mcs)).mean;
        totalWeight += weight;
    }

    // Where the constellation is saturated, the table is constant and has no unique inverse.
    const double meanInformation =
        std::min(sum / totalWeight, GetBitsPerSymbol(mcs.modulation) - 1e-6);
    const auto& table = GetTable(mcs.modulation);
    const auto* upperEntry = std::ranges::lower_bound(table.begin() + 1,
                                                      table.end() - 1,
                                                      meanInformation,
                                                      {},
                                                      &InformationMoments::mean);
    const double position =
        static_cast<double>(upperEntry - table.begin()) -
        (upperEntry->mean - meanInformation) / (upperEntry->mean - upperEntry[-1].mean);
    return std::clamp(FromDb(MIN_SNR_DB + SNR_STEP_DB * position + GetCodingGapDb(mcs)),
                      minEntry.sinr,
                      maxEntry.sinr);
}

double
LdpcErrorModel::GetErrorProbability(double sinr, const Mcs& mcs, double bitCount) const
{
    const InformationMoments moments =
        InterpolateMoments(mcs.modulation, ToDb(sinr) - GetCodingGapDb(mcs));

    const double codeBlockCount = std::ceil(bitCount / MAX_CODE_BLOCK_BITS);
    const double k = bitCount / codeBlockCount;
    const double n = k / mcs.Efficiency();
    const double margin = n * moments.mean - k + std::log2(n) / 2;
    // Q(9) is 1e-19, which is below the resolution of a uniform random number.
    if (margin > 9 * std::sqrt(n * moments.variance))
    {
        return 0;
    }
    return -std::expm1(codeBlockCount *
                       std::log1p(-ComputeGaussianTail(margin / std::sqrt(n * moments.variance))));
}

} // namespace ns3::fddmimo
