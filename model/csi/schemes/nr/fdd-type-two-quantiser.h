// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_TYPE_TWO_QUANTISER_H
#define FDD_TYPE_TWO_QUANTISER_H

#include "fdd-type-two-codebook.h"

namespace ns3::fddmimo
{

/// Unquantised coefficients of one layer of an Enhanced Type II report.
struct TypeTwoFit
{
    std::vector<uint32_t> taps;           ///< Selected taps; see TypeTwoPmi::Layer::taps
    uint32_t shift{0};                    ///< Doppler shift index; see TypeTwoPmi::Layer::shift
    uint32_t strongestIndex{0};           ///< Index of the strongest coefficient
    std::vector<ComplexFloat> values;     ///< Coefficient values, by coefficient index
    std::vector<uint32_t> nonzeroIndices; ///< Indices of the coefficients selected for the report
};

/**
 * Quantise a fit to the amplitudes and phases of TS 38.214, Tables 5.2.2.2.5-2 and 5.2.2.2.5-3.
 *
 * @param fit Unquantised coefficients, with any scale and phase.
 * @param beamCount Number of beams L.
 * @return The layer of a report. A coefficient that is nearer to 0 than to any level is omitted.
 */
TypeTwoPmi::Layer QuantiseTypeTwo(const TypeTwoFit& fit, uint32_t beamCount);

} // namespace ns3::fddmimo

#endif // FDD_TYPE_TWO_QUANTISER_H
