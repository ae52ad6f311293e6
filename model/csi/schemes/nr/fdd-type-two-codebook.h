// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TYPE_TWO_CODEBOOK_H
#define FDD_TYPE_TWO_CODEBOOK_H

#include "fdd-beam-grid.h"

#include "ns3/fdd-bit-vector.h"

#include <optional>

namespace ns3::fddmimo
{

/// The PMI of a TypeTwoCodebook report, in the notation of TS 38.214, clause 5.2.2.2.5.
struct TypeTwoPmi
{
    /// A nonzero coefficient.
    struct Coefficient
    {
        uint32_t amplitude{7}; ///< Amplitude index k(2), 0 to 7
        uint32_t phase{0};     ///< Phase index c, 0 to 15

        /// @return Whether all fields are equal.
        bool operator==(const Coefficient&) const = default;
    };

    /**
     * The layer-specific indices.
     *
     * The index of a coefficient is 2 L (M tau + f) + i, for the row i (the beam, plus L for the
     * second polarisation), the tap f and the Doppler shift tau.
     */
    struct Layer
    {
        /// Tap indices n3 of the M delays, in ascending order from 0
        std::vector<uint32_t> taps;
        /// Doppler shift index n4 of tau = 1, from 1 to N4 - 1; 0 if N4 is 1
        uint32_t shift{0};
        /**
         * Index of the strongest coefficient, whose value is 1. Its f is 0, except in port
         * selection.
         */
        uint32_t strongestIndex{0};
        /// k(1) of the polarisation without the strongest coefficient, 1 to 15
        uint32_t referenceAmplitude{15};
        /// Coefficients by index; empty entries are zero
        std::vector<std::optional<Coefficient>> coefficients;

        /// @return Whether all fields are equal.
        bool operator==(const Layer&) const = default;
    };

    uint32_t q1{0}; ///< Horizontal rotation index of the beams
    uint32_t q2{0}; ///< Vertical rotation index of the beams
    /// Indices n = N1 n2 + n1 of the L beams, or indices m of the selected ports; ascending
    std::vector<uint32_t> beams;
    std::vector<Layer> layers; ///< Indices of each layer; the size is the rank

    /// @return K_NZ: the number of nonzero coefficients of all layers.
    uint32_t CountNonzero() const;

    /// @return Whether all fields are equal.
    bool operator==(const TypeTwoPmi&) const = default;
};

/**
 * An Enhanced Type II codebook for up to four layers: its dimensions, precoders and serialisation.
 *
 * Three NR codebooks have this form. A layer's precoder in sub-band t at instant s is the sum of
 * c(i, f, tau) v_i exp(j 2 pi (t n3(f) / N3 + s n4(tau) / N4)) over its coefficients.
 *
 * R is 1 for N3 <= 19, and 2 otherwise. Table numbers refer to TS 38.214 unless stated otherwise.
 */
class TypeTwoCodebook
{
  public:
    /**
     * Construct the Release 16 codebook for `n3` sub-bands. `combination` is an allowed row of
     * Table 5.2.2.2.5-1.
     */
    TypeTwoCodebook(const ArrayLayout& layout, uint32_t n3, uint32_t combination);

    /**
     * Create the Release 17 further enhanced port selection codebook (clause 5.2.2.2.7), whose
     * beams are single ports.
     *
     * @param portCount Number of ports P; the first half has the first polarisation.
     * @param subbandCount Number of sub-bands N3.
     * @param combination An allowed row of Table 5.2.2.2.7-1.
     * @param windowSize N, 2 or 4. If M is 2, the second tap index is below N.
     * @return The codebook.
     */
    static TypeTwoCodebook ForPortSelection(uint32_t portCount,
                                            uint32_t subbandCount,
                                            uint32_t combination,
                                            uint32_t windowSize);

    /**
     * Create the Release 18 codebook for predicted PMI (clause 5.2.2.2.10).
     *
     * @param layout Layout of the ports.
     * @param subbandCount Number of sub-bands N3.
     * @param combination An allowed row of Table 5.2.2.2.10-1.
     * @param instantCount Number of instants N4: 1, 2, 4 or 8.
     * @return The codebook.
     */
    static TypeTwoCodebook CreateForPrediction(const ArrayLayout& layout,
                                               uint32_t subbandCount,
                                               uint32_t combination,
                                               uint32_t instantCount);

    /**
     * @return The number of leading rows of Table 5.2.2.2.5-1 that the standard allows for `layout`
     *     and `subbandCount`.
     */
    static uint32_t CountCombinations(const ArrayLayout& layout, uint32_t subbandCount);

    /// @return p(1) of Table 5.2.2.2.5-2. The reserved index 0 extends the geometric sequence.
    static double GetReferenceAmplitude(uint32_t index);

    /// @return p(2) phi, by Table 5.2.2.2.5-3 and 16 phases.
    static Complex DequantiseCoefficient(const TypeTwoPmi::Coefficient& coefficient);

    /**
     * @return The number of taps M for `rank`. Throws InvalidSetting unless `rank` is from 1 to
     *     `maxRank`.
     */
    uint32_t CountTaps(size_t rank) const;

    /// @return 2 L M Q: the number of coefficients of one layer, including zeros.
    uint32_t CountCoefficients(uint32_t rank) const;

    /// @return The maximum K_NZ for `rank`: at most K0 per layer, and 2 K0 in total.
    uint32_t GetMaxNonzeroCount(uint32_t rank) const;

    /**
     * @return The grid index of the orthogonal beam `n` under the rotation (q1, q2) (clause
     *     5.2.2.2.3).
     */
    uint32_t GetBeamIndex(uint32_t q1, uint32_t q2, uint32_t n) const;

    /**
     * @return The number of candidate tap windows, one of which is common to all layers: the number
     *     of values of i15 for more than 19 sub-bands, or of i16 in port selection, and otherwise
     *     1.
     */
    uint32_t CountWindows(uint32_t rank) const;

    /// @return The taps of `window` that may be selected in addition to tap 0, in ascending order.
    std::vector<uint32_t> ListTaps(uint32_t window, uint32_t rank) const;

    /// Throw InvalidSetting if `pmi` is not valid for this codebook.
    void ValidatePmi(const TypeTwoPmi& pmi) const;

    /**
     * Compute the precoders of one layer according to Table 5.2.2.2.5-5, 5.2.2.2.7-3 or
     * 5.2.2.2.10-2, without the factor 1 / sqrt(rank).
     *
     * @return A matrix of ports x N3 N4, with sub-band t of instant s in column N3 s + t. A column
     *     has unit norm, or is zero if its terms cancel.
     */
    ComplexMatrix GetPrecoders(const TypeTwoPmi& pmi, uint32_t layer = 0) const;

    /// @return The size in bits of a report with K_NZ = `nonzeroCount`.
    uint32_t CountBits(uint32_t nonzeroCount, uint32_t rank = 1) const;

    /// @return K_NZ - 1, then the groups 0, 1 and 2 of TS 38.212, Table 6.3.2.1.2-5A, -5B or -5F.
    BitVector EncodePmi(const TypeTwoPmi& pmi) const;

    /// @return The PMI decoded from `bits`. Bit errors produce a different, but valid, PMI.
    TypeTwoPmi DecodePmi(const BitVector& bits, uint32_t rank = 1) const;

    std::optional<BeamGrid> grid;   ///< Beam grid of the ports; empty for port selection
    uint32_t portCount;             ///< Number of ports P
    uint32_t subbandCount;          ///< Number of sub-bands N3
    uint32_t instantCount;          ///< Number of instants N4
    uint32_t shiftCount;            ///< Number of Doppler shifts Q: 2, or 1 if N4 is 1
    uint32_t beamCount{0};          ///< Number of beams L per polarisation
    uint32_t maxNonzeroPerLayer{0}; ///< K0: maximum number of nonzero coefficients per layer
    /// Maximum rank that the combination and the limit of 2 K0 coefficients allow
    uint32_t maxRank{0};
    ComplexMatrix delayBasis;   ///< Delay basis y (taps n3 x sub-bands t)
    ComplexMatrix dopplerBasis; ///< Doppler basis z (shifts n4 x instants s)

  private:
    struct Combination;
    struct Fields;

    /// Initialise the delay and Doppler bases for `p` ports, `n3` sub-bands and `n4` instants.
    TypeTwoCodebook(uint32_t p, uint32_t n3, uint32_t n4);

    /// Set the grid and the dimensions from a `row` of Table 5.2.2.2.5-1 or 5.2.2.2.10-1.
    void ApplyCombination(const ArrayLayout& layout, const Combination& row);

    /// @return The number of taps that ListTaps() returns.
    uint32_t CountWindowTaps(uint32_t rank) const;

    /**
     * @return The first window that contains the taps of all layers. Throws InvalidSetting if there
     *     is none.
     */
    uint32_t FindWindow(const TypeTwoPmi& pmi) const;

    /**
     * @return The layer and coefficient index of every coefficient, in descending priority (clause
     *     5.2.3).
     */
    std::vector<std::array<uint32_t, 2>> SortCoefficientsByPriority(const TypeTwoPmi& pmi) const;

    /// @return The indices at which a layer's strongest coefficient may be, in the order of i18.
    std::vector<uint32_t> ListStrongestCandidates(uint32_t rank) const;

    /**
     * Call `visitField(field, width)` for each field of a report after K_NZ, in transmission order.
     */
    template <typename Visit>
    void VisitFields(Fields& fields, const Visit& visitField) const;

    std::array<uint32_t, 2> m_tapCounts{}; ///< M for ranks 1 and 2, and for ranks 3 and 4
    uint32_t m_windowSize{0}; ///< Window size N for port selection with two taps, otherwise 0
};

} // namespace ns3::fddmimo

#endif // FDD_TYPE_TWO_CODEBOOK_H
