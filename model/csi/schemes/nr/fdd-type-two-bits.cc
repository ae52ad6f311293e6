// SPDX-License-Identifier: GPL-2.0-only

// Serialisation of TypeTwoCodebook reports: 3GPP TS 38.212, clause 6.3.2.1.2.

#include "fdd-type-two-codebook.h"

#include "ns3/fdd-require.h"

#include <algorithm>
#include <span>
#include <utility>

namespace ns3::fddmimo
{

/// The index fields of a report. The rank and K_NZ determine their number.
struct TypeTwoCodebook::Fields
{
    /**
     * Initialise all indices to 0 and the bitmap to all ones, which is its implied value if a
     * report omits it.
     */
    Fields(uint32_t layerCount, uint32_t nonzeroCount, uint32_t coefficientCount)
        : rank(layerCount),
          values(nonzeroCount - layerCount),
          bitmap(layerCount * coefficientCount, 1)
    {
    }

    uint32_t rank;               ///< The number of layers
    uint32_t rotation{0};        ///< i11: rotation index of the beams
    uint32_t beamCombination{0}; ///< i12: combinatorial index of the beams
    uint32_t window{0};          ///< Tap window index: i15, or i16 in port selection
    /// i18: strongest coefficient indicator of each layer
    std::array<uint32_t, MAX_RANK> strongestIndicators{};
    /// i23: reference amplitude index of each layer
    std::array<uint32_t, MAX_RANK> referenceAmplitudes{};
    /// i16: combinatorial index of the taps of each layer
    std::array<uint32_t, MAX_RANK> tapCombinations{};
    std::array<uint32_t, MAX_RANK> shifts{};     ///< i1,10: Doppler shift index of each layer
    std::vector<TypeTwoPmi::Coefficient> values; ///< i24 and i25, in descending priority
    std::vector<uint32_t> bitmap;                ///< i17, in descending priority
};

namespace
{

constexpr uint32_t REFERENCE_BITS = 4; ///< Width of the reference amplitude k(1)
constexpr uint32_t AMPLITUDE_BITS = 3; ///< Width of the differential amplitude k(2)
constexpr uint32_t PHASE_BITS = 4;     ///< Width of the phase index c

/// C(x, y) at [x][y], as in Tables 5.2.2.2.5-4 and 5.2.2.2.7-2. A window has up to 19 taps.
constexpr auto BINOMIAL_COEFFICIENTS = [] {
    std::array<std::array<uint32_t, 20>, 20> triangle{};
    for (size_t x = 0; x < triangle.size(); ++x)
    {
        triangle[x][0] = 1;
        for (size_t y = 1; y <= x; ++y)
        {
            triangle[x][y] = triangle[x - 1][y - 1] + triangle[x - 1][y];
        }
    }
    return triangle;
}();

/**
 * @return The combinatorial index, as in i12 and i16, of the ascending `members`, which are below
 *     `setSize`.
 */
uint32_t
EncodeSubset(std::span<const uint32_t> members, uint32_t setSize)
{
    uint32_t index = 0;
    for (size_t i = 0; i < members.size(); ++i)
    {
        index += BINOMIAL_COEFFICIENTS[setSize - 1 - members[i]][members.size() - i];
    }
    return index;
}

/**
 * @return The `subsetSize` members below `setSize` that have the combinatorial `index`, modulo the
 *     number of subsets.
 */
std::vector<uint32_t>
DecodeSubset(uint32_t index, uint32_t setSize, uint32_t subsetSize)
{
    index %= BINOMIAL_COEFFICIENTS[setSize][subsetSize];
    std::vector<uint32_t> members;
    members.reserve(subsetSize);
    for (uint32_t member = 0; members.size() < subsetSize; ++member)
    {
        if (const uint32_t binomial =
                BINOMIAL_COEFFICIENTS[setSize - 1 - member][subsetSize - members.size()];
            index >= binomial)
        {
            index -= binomial;
            members.push_back(member);
        }
    }
    return members;
}

/**
 * @return The width of the K_NZ field. NR derives it from the maximum allowed rank; this function
 *     uses the reported `rank` instead.
 */
uint32_t
CountNonzeroBits(uint32_t maxNonzeroCount, uint32_t rank)
{
    return CountIndexBits(rank == 1 ? maxNonzeroCount : 2 * maxNonzeroCount);
}

} // namespace

template <typename Visit>
void
TypeTwoCodebook::VisitFields(Fields& fields, const Visit& visitField) const
{
    const uint32_t rank = fields.rank;
    const uint32_t tapCount = CountTaps(rank);
    const size_t nonzeroCount = fields.values.size() + rank;
    const auto visitLayers = [&](std::array<uint32_t, MAX_RANK>& field, uint32_t width) {
        for (uint32_t layer = 0; layer < rank; ++layer)
        {
            visitField(field[layer], width);
        }
    };

    // Group 0 and the start of group 1, according to Table 6.3.2.1.2-1A or -1C, or -2B for port
    // selection.
    const uint32_t beamBitCount = CountIndexBits(BINOMIAL_COEFFICIENTS[portCount / 2][beamCount]);
    if (grid)
    {
        visitField(fields.rotation, CountIndexBits(grid->o1 * grid->o2));
        visitField(fields.beamCombination, beamBitCount);
        visitLayers(fields.strongestIndicators,
                    CountIndexBits(rank == 1 ? nonzeroCount : 2 * beamCount * shiftCount));
        visitLayers(fields.referenceAmplitudes, REFERENCE_BITS);
        visitField(fields.window, CountIndexBits(CountWindows(rank)));
        visitLayers(fields.tapCombinations,
                    CountIndexBits(BINOMIAL_COEFFICIENTS[CountWindowTaps(rank)][tapCount - 1]));
        visitLayers(fields.shifts, instantCount > 2 ? CountIndexBits(instantCount - 1) : 0);
    }
    else
    {
        visitField(fields.beamCombination, beamBitCount);
        visitField(fields.window, m_windowSize > 2 ? CountIndexBits(m_windowSize - 1) : 0);
        visitLayers(fields.strongestIndicators, CountIndexBits(2 * beamCount * tapCount));
        visitLayers(fields.referenceAmplitudes, REFERENCE_BITS);
    }

    // Group 2 has the floor(K_NZ / 2) elements of lowest priority of each of i24, i25 and i17.
    const bool hasBitmap = grid || rank > 2 || nonzeroCount < fields.bitmap.size();
    for (const bool isHighPriority : {true, false})
    {
        const auto selectGroup = [&](auto elements) {
            const size_t lowPriorityCount = std::min(elements.size(), nonzeroCount / 2);
            return isHighPriority ? elements.first(elements.size() - lowPriorityCount)
                                  : elements.last(lowPriorityCount);
        };
        for (auto& value : selectGroup(std::span(fields.values)))
        {
            visitField(value.amplitude, AMPLITUDE_BITS);
        }
        for (auto& value : selectGroup(std::span(fields.values)))
        {
            visitField(value.phase, PHASE_BITS);
        }
        for (uint32_t& bit :
             selectGroup(std::span(fields.bitmap.data(), hasBitmap ? fields.bitmap.size() : 0)))
        {
            visitField(bit, 1);
        }
    }
}

std::vector<std::array<uint32_t, 2>>
TypeTwoCodebook::SortCoefficientsByPriority(const TypeTwoPmi& pmi) const
{
    // Pri = rank (2 L k + i) + l. With one instant, k = pi(f) counts the taps 0, -1, 1, -2 and so
    // on. In port selection and with several instants, k = M tau + f.
    const uint32_t rank = pmi.layers.size();
    const uint32_t columnCount = CountTaps(rank) * shiftCount;
    const bool isOrderedByDelay = grid && instantCount == 1;
    std::vector<std::array<std::optional<uint32_t>, MAX_RANK>> columnsByK(
        isOrderedByDelay ? subbandCount : columnCount);
    for (uint32_t layer = 0; layer < rank; ++layer)
    {
        for (uint32_t column = 0; column < columnCount; ++column)
        {
            const uint32_t n3 = isOrderedByDelay ? pmi.layers[layer].taps[column] : 0;
            columnsByK[isOrderedByDelay ? std::min(2 * n3, 2 * (subbandCount - n3) - 1) : column]
                      [layer] = column;
        }
    }
    std::vector<std::array<uint32_t, 2>> order;
    order.reserve(rank * columnCount * 2 * beamCount);
    for (const auto& layerColumns : columnsByK)
    {
        for (uint32_t i = 0; i < 2 * beamCount; ++i)
        {
            for (uint32_t layer = 0; layer < rank; ++layer)
            {
                if (layerColumns[layer])
                {
                    order.push_back({layer, 2 * beamCount * *layerColumns[layer] + i});
                }
            }
        }
    }
    return order;
}

std::vector<uint32_t>
TypeTwoCodebook::ListStrongestCandidates(uint32_t rank) const
{
    const uint32_t rowCount = 2 * beamCount;
    const uint32_t tapCount = CountTaps(rank);
    std::vector<uint32_t> indices(rowCount * (grid ? shiftCount : tapCount));
    for (uint32_t n = 0; n < indices.size(); ++n)
    {
        indices[n] = grid && n >= rowCount ? n + rowCount * (tapCount - 1) : n;
    }
    return indices;
}

uint32_t
TypeTwoCodebook::CountBits(uint32_t nonzeroCount, uint32_t rank) const
{
    RequireInRange("K_NZ of eType II", nonzeroCount, rank, GetMaxNonzeroCount(rank));
    Fields fields(rank, nonzeroCount, CountCoefficients(rank));
    uint32_t bitCount = CountNonzeroBits(maxNonzeroPerLayer, rank);
    VisitFields(fields, [&](uint32_t /*field*/, uint32_t width) { bitCount += width; });
    return bitCount;
}

BitVector
TypeTwoCodebook::EncodePmi(const TypeTwoPmi& pmi) const
{
    ValidatePmi(pmi);
    const uint32_t rank = pmi.layers.size();
    const uint32_t nonzeroCount = pmi.CountNonzero();
    Fields fields(rank, nonzeroCount, CountCoefficients(rank));
    fields.rotation = grid ? pmi.q1 * grid->o2 + pmi.q2 : 0;
    fields.beamCombination = EncodeSubset(pmi.beams, portCount / 2);
    fields.window = FindWindow(pmi);
    const std::vector<uint32_t> windowTaps = ListTaps(fields.window, rank);
    const std::vector<uint32_t> candidates = ListStrongestCandidates(rank);
    for (uint32_t l = 0; l < rank; ++l)
    {
        const TypeTwoPmi::Layer& layer = pmi.layers[l];
        std::vector<uint32_t> windowIndices(layer.taps.begin() + 1, layer.taps.end());
        for (uint32_t& tap : windowIndices)
        {
            tap = std::ranges::find(windowTaps, tap) - windowTaps.begin();
        }
        fields.tapCombinations[l] = EncodeSubset(windowIndices, windowTaps.size());
        fields.shifts[l] = shiftCount > 1 ? layer.shift - 1 : 0;
        fields.referenceAmplitudes[l] = layer.referenceAmplitude;

        // With one layer on DFT beams, i18 counts only the nonzero coefficients.
        fields.strongestIndicators[l] =
            std::count_if(candidates.begin(),
                          std::ranges::find(candidates, layer.strongestIndex),
                          [&](uint32_t coefficientIndex) {
                              return rank > 1 || !grid || layer.coefficients[coefficientIndex];
                          });
    }
    auto bit = fields.bitmap.begin();
    auto value = fields.values.begin();
    for (const auto [l, coefficientIndex] : SortCoefficientsByPriority(pmi))
    {
        const auto& coefficient = pmi.layers[l].coefficients[coefficientIndex];
        *bit++ = coefficient ? 1 : 0;
        if (coefficient && coefficientIndex != pmi.layers[l].strongestIndex)
        {
            *value++ = *coefficient;
        }
    }

    // Most fields are only a few bits wide, so they are packed into 64-bit words before being
    // appended.
    BitVector bits;
    uint64_t word = nonzeroCount - 1;
    uint32_t wordBitCount = CountNonzeroBits(maxNonzeroPerLayer, rank);
    VisitFields(fields, [&](uint32_t field, uint32_t width) {
        if (wordBitCount + width > 64)
        {
            bits.Append(word, std::exchange(wordBitCount, 0));
        }
        word = word << width | field;
        wordBitCount += width;
    });
    bits.Append(word, wordBitCount);
    return bits;
}

TypeTwoPmi
TypeTwoCodebook::DecodePmi(const BitVector& bits, uint32_t rank) const
{
    const uint32_t coefficientCount = CountCoefficients(rank);
    BitReader reader(bits);
    const uint32_t nonzeroCount =
        reader.Next(CountNonzeroBits(maxNonzeroPerLayer, rank)) % GetMaxNonzeroCount(rank) + 1;
    Fields fields(rank, std::max(nonzeroCount, rank), coefficientCount);
    VisitFields(fields, [&](uint32_t& field, uint32_t width) { field = reader.Next(width); });

    TypeTwoPmi pmi;
    pmi.q1 = grid ? fields.rotation / grid->o2 : 0;
    pmi.q2 = grid ? fields.rotation % grid->o2 : 0;
    pmi.beams = DecodeSubset(fields.beamCombination, portCount / 2, beamCount);
    const std::vector<uint32_t> windowTaps = ListTaps(fields.window % CountWindows(rank), rank);
    std::vector<uint32_t> candidates = ListStrongestCandidates(rank);
    pmi.layers.resize(rank);
    for (uint32_t l = 0; l < rank; ++l)
    {
        TypeTwoPmi::Layer& layer = pmi.layers[l];
        layer.taps =
            DecodeSubset(fields.tapCombinations[l], windowTaps.size(), CountTaps(rank) - 1);
        for (uint32_t& tap : layer.taps)
        {
            tap = windowTaps[tap];
        }
        layer.taps.insert(layer.taps.begin(), 0);
        layer.shift = shiftCount > 1 ? fields.shifts[l] % (instantCount - 1) + 1 : 0;
        layer.referenceAmplitude = std::max(fields.referenceAmplitudes[l], 1U);
        layer.coefficients.resize(coefficientCount);
    }
    const auto order = SortCoefficientsByPriority(pmi);
    if (rank == 1 && grid)
    {
        // i18 counts only the set bits of the bitmap. For tap 0, the bitmap position equals the
        // coefficient index.
        std::erase_if(candidates, [&](uint32_t coefficientIndex) {
            return fields.bitmap[coefficientIndex] == 0;
        });
    }

    // After bit errors, i18 may be out of range, or the bitmap may exceed the limit on nonzero
    // coefficients.
    std::array<uint32_t, MAX_RANK> nonzeroCounts{};
    for (uint32_t l = 0; l < rank; ++l)
    {
        TypeTwoPmi::Layer& layer = pmi.layers[l];
        layer.strongestIndex = fields.strongestIndicators[l] < candidates.size()
                                   ? candidates[fields.strongestIndicators[l]]
                                   : 0;
        layer.coefficients[layer.strongestIndex] = TypeTwoPmi::Coefficient{};
    }
    for (size_t i = 0, valueIndex = 0; i < order.size() && valueIndex < fields.values.size(); ++i)
    {
        const auto [l, coefficientIndex] = order[i];
        if (fields.bitmap[i] != 0 && coefficientIndex != pmi.layers[l].strongestIndex &&
            ++nonzeroCounts[l] < maxNonzeroPerLayer)
        {
            pmi.layers[l].coefficients[coefficientIndex] = fields.values[valueIndex++];
        }
    }
    return pmi;
}

} // namespace ns3::fddmimo
