// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-type-two-codebook.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ns3::fddmimo
{

/// A row of Table 5.2.2.2.5-1 or 5.2.2.2.10-1.
struct TypeTwoCodebook::Combination
{
    uint32_t beamCount; ///< Number of beams L
    /// p for ranks 1 and 2, and for ranks 3 and 4 (0 if unsupported)
    std::array<double, 2> tapFractions;
    double nonzeroFraction; ///< Fraction beta of nonzero coefficients
};

namespace
{

/// Maximum number of sub-bands that the standard allows with R = 1
constexpr uint32_t MAX_SUBBANDS_WITHOUT_WINDOW = 19;

/// @return The matrix exp(j 2 pi k n / size) for all k and n below `size`.
ComplexMatrix
CreateDftBasis(uint32_t size)
{
    return ComplexMatrix::NullaryExpr(size, size, [&](Index k, Index n) {
        return std::polar(1.0, 2 * PI * static_cast<double>(k * n) / size);
    });
}

/// @return Whether `values` is strictly ascending and below `limit`.
bool
IsAscendingBelow(const std::vector<uint32_t>& values, uint32_t limit)
{
    return std::ranges::adjacent_find(values, std::greater_equal()) == values.end() &&
           values.back() < limit;
}

/// @return The number of nonzero coefficients of `layer`.
uint32_t
CountLayerNonzero(const TypeTwoPmi::Layer& layer)
{
    return std::ranges::count_if(layer.coefficients,
                                 [](const auto& coefficient) { return coefficient.has_value(); });
}

} // namespace

uint32_t
TypeTwoPmi::CountNonzero() const
{
    return std::transform_reduce(layers.begin(), layers.end(), 0U, std::plus(), CountLayerNonzero);
}

TypeTwoCodebook::TypeTwoCodebook(uint32_t p, uint32_t n3, uint32_t n4)
    : portCount(p),
      subbandCount(n3),
      instantCount(n4),
      shiftCount(n4 > 1 ? 2 : 1)
{
    Require(portCount >= 4, "eType II needs at least 4 ports, but there are ", portCount);
    RequireInRange("the number of sub-bands of eType II",
                   subbandCount,
                   1,
                   2 * MAX_SUBBANDS_WITHOUT_WINDOW);
    Require(std::has_single_bit(instantCount) && instantCount <= 8,
            "N4, the number of instants of eType II, is ",
            instantCount,
            ", but must be 1, 2, 4 or 8");
    delayBasis = CreateDftBasis(subbandCount);
    dopplerBasis = CreateDftBasis(instantCount);
}

TypeTwoCodebook::TypeTwoCodebook(const ArrayLayout& layout, uint32_t n3, uint32_t combination)
    : TypeTwoCodebook(layout.GetAntennaCount(), n3, 1)
{
    static constexpr std::array<Combination, 8> ROWS{{{2, {0.25, 0.125}, 0.25},
                                                      {2, {0.25, 0.125}, 0.5},
                                                      {4, {0.25, 0.125}, 0.25},
                                                      {4, {0.25, 0.125}, 0.5},
                                                      {4, {0.25, 0.25}, 0.75},
                                                      {4, {0.5, 0.25}, 0.5},
                                                      {6, {0.25, 0}, 0.5},
                                                      {6, {0.25, 0}, 0.75}}};
    RequireInRange(Concatenate("with ",
                               portCount,
                               " ports and ",
                               subbandCount,
                               " sub-bands, TypeTwoFeedback::Combination (combination)"),
                   combination,
                   1,
                   CountCombinations(layout, subbandCount));
    ApplyCombination(layout, ROWS[combination - 1]);
}

TypeTwoCodebook
TypeTwoCodebook::CreateForPrediction(const ArrayLayout& layout,
                                     uint32_t subbandCount,
                                     uint32_t combination,
                                     uint32_t instantCount)
{
    static constexpr std::array<Combination, 9> ROWS{{{2, {0.125, 0.0625}, 0.25},
                                                      {2, {0.25, 0.125}, 0.5},
                                                      {4, {0.25, 0.125}, 0.25},
                                                      {4, {0.25, 0.25}, 0.25},
                                                      {4, {0.25, 0.25}, 0.5},
                                                      {4, {0.25, 0.25}, 0.75},
                                                      {4, {0.5, 0.25}, 0.5},
                                                      {6, {0.25, 0}, 0.5},
                                                      {6, {0.25, 0}, 0.75}}};
    TypeTwoCodebook codebook(layout.GetAntennaCount(), subbandCount, instantCount);

    // The allowed values of L are those of Release 16, and L = 4 has one additional row. The clause
    // does not exclude row 3 for 4 ports, but 4 ports have only two beams.
    const uint32_t combinationCount = CountCombinations(layout, subbandCount);
    RequireInRange(Concatenate("with ",
                               codebook.portCount,
                               " ports and ",
                               subbandCount,
                               " sub-bands, the combination of eType II for predicted PMI"),
                   combination,
                   1,
                   combinationCount > 2 ? combinationCount + 1 : combinationCount);
    codebook.ApplyCombination(layout, ROWS[combination - 1]);
    return codebook;
}

TypeTwoCodebook
TypeTwoCodebook::ForPortSelection(uint32_t portCount,
                                  uint32_t subbandCount,
                                  uint32_t combination,
                                  uint32_t windowSize)
{
    // M, alpha and beta of Table 5.2.2.2.7-1.
    static constexpr std::array<std::tuple<uint32_t, double, double>, 8> ROWS{{{1, 0.75, 0.5},
                                                                               {1, 1, 0.5},
                                                                               {1, 1, 0.75},
                                                                               {1, 1, 1},
                                                                               {2, 0.5, 0.5},
                                                                               {2, 0.75, 0.5},
                                                                               {2, 1, 0.5},
                                                                               {2, 1, 0.75}}};
    Require(portCount == 4 || portCount == 12 ||
                (portCount % 8 == 0 && portCount >= 8 && portCount <= 32),
            "port selection supports 4, 8, 12, 16, 24 or 32 ports, but there are ",
            portCount);
    TypeTwoCodebook codebook(portCount, subbandCount, 1);
    RequireInRange(Concatenate("with ", portCount, " ports, the combination of port selection"),
                   combination,
                   1,
                   portCount == 32 ? 6 : 8);
    const auto [tapCount, portFraction, nonzeroFraction] = ROWS[combination - 1];
    Require(portFraction != 0.75 || portCount % 8 == 0,
            "combination ",
            combination,
            " of port selection selects 3/4 of the ports, and is not allowed with ",
            portCount);
    Require(tapCount <= subbandCount,
            "combination ",
            combination,
            " of port selection has two taps, and needs at least 2 sub-bands");
    Require(windowSize == 2 || windowSize == 4,
            "N, the window of port selection, is ",
            windowSize,
            ", but must be 2 or 4");
    codebook.beamCount = static_cast<uint32_t>(portFraction * portCount / 2);
    codebook.m_tapCounts = {tapCount, tapCount};
    codebook.m_windowSize = tapCount > 1 ? windowSize : 0;
    codebook.maxNonzeroPerLayer =
        static_cast<uint32_t>(std::ceil(nonzeroFraction * portFraction * portCount * tapCount));
    codebook.maxRank = codebook.beamCount == 1 ? 2 : MAX_RANK;
    return codebook;
}

void
TypeTwoCodebook::ApplyCombination(const ArrayLayout& layout, const Combination& row)
{
    grid.emplace(layout);
    beamCount = row.beamCount;
    const double r = subbandCount > MAX_SUBBANDS_WITHOUT_WINDOW ? 2 : 1;
    std::ranges::transform(row.tapFractions, m_tapCounts.begin(), [&](double fraction) {
        return static_cast<uint32_t>(std::ceil(fraction * subbandCount / r));
    });
    maxNonzeroPerLayer = static_cast<uint32_t>(
        std::ceil(row.nonzeroFraction * 2 * beamCount * m_tapCounts[0] * shiftCount));
    maxRank = m_tapCounts[1] > 0 ? std::min(2 * maxNonzeroPerLayer, MAX_RANK) : 2;
}

uint32_t
TypeTwoCodebook::CountCombinations(const ArrayLayout& layout, uint32_t subbandCount)
{
    return layout.GetAntennaCount() <= 4                                                 ? 2
           : layout.GetAntennaCount() < 32 || subbandCount > MAX_SUBBANDS_WITHOUT_WINDOW ? 6
                                                                                         : 8;
}

double
TypeTwoCodebook::GetReferenceAmplitude(uint32_t index)
{
    return std::exp2((index - 15.0) / 4);
}

Complex
TypeTwoCodebook::DequantiseCoefficient(const TypeTwoPmi::Coefficient& coefficient)
{
    static const ComplexMatrix VALUES = ComplexMatrix::NullaryExpr(8, 16, [](Index k, Index c) {
        return std::polar(std::exp2(static_cast<double>(k - 7) / 2),
                          PI * static_cast<double>(c) / 8);
    });
    Require(coefficient.amplitude < 8 && coefficient.phase < 16,
            "an eType II coefficient has the amplitude index ",
            coefficient.amplitude,
            " and the phase index ",
            coefficient.phase,
            ", but there are only 8 amplitudes and 16 phases");
    return VALUES(coefficient.amplitude, coefficient.phase);
}

uint32_t
TypeTwoCodebook::CountTaps(size_t rank) const
{
    RequireInRange("the rank of this combination of eType II", rank, 1, maxRank);
    return m_tapCounts[rank > 2 ? 1 : 0];
}

uint32_t
TypeTwoCodebook::CountCoefficients(uint32_t rank) const
{
    return 2 * beamCount * CountTaps(rank) * shiftCount;
}

uint32_t
TypeTwoCodebook::GetMaxNonzeroCount(uint32_t rank) const
{
    return std::min(rank * std::min(maxNonzeroPerLayer, CountCoefficients(rank)),
                    2 * maxNonzeroPerLayer);
}

uint32_t
TypeTwoCodebook::GetBeamIndex(uint32_t q1, uint32_t q2, uint32_t n) const
{
    const BeamGrid& beamGrid = grid.value();
    return beamGrid.GetBeamIndex(beamGrid.o1 * (n % beamGrid.n1) + q1,
                                 beamGrid.o2 * (n / beamGrid.n1) + q2);
}

uint32_t
TypeTwoCodebook::CountWindows(uint32_t rank) const
{
    if (!grid)
    {
        return m_windowSize > 0 ? std::min(m_windowSize, subbandCount) - 1 : 1;
    }
    return subbandCount > MAX_SUBBANDS_WITHOUT_WINDOW ? 2 * CountTaps(rank) : 1;
}

uint32_t
TypeTwoCodebook::CountWindowTaps(uint32_t rank) const
{
    const uint32_t tapCount = CountTaps(rank);
    return (!grid                                        ? tapCount
            : subbandCount > MAX_SUBBANDS_WITHOUT_WINDOW ? 2 * tapCount
                                                         : subbandCount) -
           1;
}

std::vector<uint32_t>
TypeTwoCodebook::ListTaps(uint32_t window, uint32_t rank) const
{
    std::vector<uint32_t> windowTaps(CountWindowTaps(rank));
    std::ranges::iota(windowTaps, grid ? 1 : window + 1);

    // M_initial is i15 - 2 M, or 0. The window's taps from position i15 have negative indices,
    // which wrap around modulo N3.
    for (size_t n = window; grid && window > 0 && n <= windowTaps.size(); ++n)
    {
        windowTaps[n - 1] += subbandCount - 1 - windowTaps.size();
    }
    return windowTaps;
}

uint32_t
TypeTwoCodebook::FindWindow(const TypeTwoPmi& pmi) const
{
    for (uint32_t window = 0; window < CountWindows(pmi.layers.size()); ++window)
    {
        const std::vector<uint32_t> windowTaps = ListTaps(window, pmi.layers.size());
        if (std::ranges::all_of(pmi.layers, [&](const TypeTwoPmi::Layer& layer) {
                return std::ranges::includes(windowTaps, std::span(layer.taps).subspan(1));
            }))
        {
            return window;
        }
    }
    ThrowInvalidSetting("the taps of an eType II report fit in no window of its codebook");
}

void
TypeTwoCodebook::ValidatePmi(const TypeTwoPmi& pmi) const
{
    const uint32_t rank = pmi.layers.size();
    const uint32_t tapCount = CountTaps(rank);
    const auto requireValidField = [](bool isValid, const char* field) {
        Require(isValid,
                "an eType II report violates the constraints of its codebook in its ",
                field);
    };
    requireValidField(pmi.q1 < (grid ? grid->o1 : 1) && pmi.q2 < (grid ? grid->o2 : 1), "rotation");
    requireValidField(pmi.beams.size() == beamCount && IsAscendingBelow(pmi.beams, portCount / 2),
                      "beams");
    for (const TypeTwoPmi::Layer& layer : pmi.layers)
    {
        requireValidField(layer.taps.size() == tapCount && layer.taps[0] == 0 &&
                              IsAscendingBelow(layer.taps, subbandCount),
                          "taps");
        requireValidField(layer.shift >= shiftCount - 1 && layer.shift < instantCount,
                          "Doppler shift");
        requireValidField(layer.referenceAmplitude >= 1 && layer.referenceAmplitude <= 15,
                          "reference amplitude");
        requireValidField(layer.coefficients.size() == CountCoefficients(rank) &&
                              std::ranges::all_of(layer.coefficients,
                                                  [](const auto& value) {
                                                      return !value || (value->amplitude < 8 &&
                                                                        value->phase < 16);
                                                  }),
                          "coefficients");
        requireValidField(CountLayerNonzero(layer) <= maxNonzeroPerLayer,
                          "coefficients of a layer, which exceed K0");
        requireValidField(layer.strongestIndex < layer.coefficients.size() &&
                              layer.coefficients[layer.strongestIndex] ==
                                  TypeTwoPmi::Coefficient{} &&
                              (!grid || layer.strongestIndex / (2 * beamCount) % tapCount == 0),
                          "strongest coefficient");
    }
    requireValidField(pmi.CountNonzero() <= 2 * maxNonzeroPerLayer,
                      "coefficients, which exceed 2 K0");
    FindWindow(pmi);
}

ComplexMatrix
TypeTwoCodebook::GetPrecoders(const TypeTwoPmi& pmi, uint32_t layer) const
{
    ValidatePmi(pmi);
    RequireInRange("the layer of an eType II report", layer, 0, pmi.layers.size() - 1);
    const auto& [taps, shift, strongestIndex, referenceAmplitude, coefficients] = pmi.layers[layer];
    const uint32_t rowCount = 2 * beamCount;
    std::array<double, 2> referenceAmplitudes{1, 1};
    referenceAmplitudes[1 - strongestIndex % rowCount / beamCount] =
        GetReferenceAmplitude(referenceAmplitude);

    ComplexMatrix values(rowCount, taps.size() * shiftCount);
    ComplexMatrix basis(values.cols(), subbandCount * instantCount);
    for (uint32_t column = 0; column < values.cols(); ++column)
    {
        for (uint32_t i = 0; i < rowCount; ++i)
        {
            const auto& value = coefficients[column * rowCount + i];
            values(i, column) =
                value ? referenceAmplitudes[i < beamCount ? 0 : 1] * DequantiseCoefficient(*value)
                      : 0;
        }
        for (uint32_t s = 0; s < instantCount; ++s)
        {
            basis.row(column).segment(s * subbandCount, subbandCount) =
                dopplerBasis(column < taps.size() ? 0 : shift, s) *
                delayBasis.row(taps[column % taps.size()]);
        }
    }
    ComplexMatrix weights(rowCount, basis.cols());
    Multiply(values, basis, weights);

    // The beams are orthogonal and have equal norms, so the norm of a precoder follows from its
    // weights.
    const Index portsPerPolarisation = portCount / 2;
    for (auto column : weights.colwise())
    {
        const double power =
            ComputePower(column) * static_cast<double>(grid ? portsPerPolarisation : 1);
        column *= power > 1e-18 ? 1 / std::sqrt(power) : 0;
    }
    ComplexMatrix selectedBeams = ComplexMatrix::Zero(portsPerPolarisation, beamCount);
    for (uint32_t i = 0; i < beamCount; ++i)
    {
        if (grid)
        {
            selectedBeams.col(i) = grid->GetBeam(GetBeamIndex(pmi.q1, pmi.q2, pmi.beams[i]));
        }
        else
        {
            selectedBeams(pmi.beams[i], i) = 1;
        }
    }
    ComplexMatrix precoders(portCount, weights.cols());
    Multiply(selectedBeams, weights.topRows(beamCount), precoders.topRows(portsPerPolarisation));
    Multiply(selectedBeams,
             weights.bottomRows(beamCount),
             precoders.bottomRows(portsPerPolarisation));
    return precoders;
}

} // namespace ns3::fddmimo
