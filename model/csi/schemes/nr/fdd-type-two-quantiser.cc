// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-type-two-quantiser.h"

#include "ns3/fdd-units.h"

#include <algorithm>
#include <limits>

namespace ns3::fddmimo
{

namespace
{

constexpr float MIN_POWER = 1e-20F; ///< Powers below this threshold are treated as zero

/**
 * A coefficient divided by the strongest coefficient of its layer, in quantiser steps, before
 * rounding.
 */
struct RelativeCoefficient
{
    uint32_t index; ///< Coefficient index within the layer
    /// Whether its polarisation differs from that of the strongest coefficient
    bool isOtherPolarisation;
    float power; ///< Relative power, linear
    float level; ///< Relative power, in steps of 3 dB
    float phase; ///< Relative phase, in steps of pi / 8

    /// @return The unrounded k(2) - 7, with all levels raised by `offset`, for k(1) = `reference`.
    float GetLevel(float offset, uint32_t reference) const
    {
        return level + offset +
               (isOtherPolarisation ? (15 - static_cast<float>(reference)) / 2 : 0);
    }
};

/**
 * @return The selected coefficients of `fit`, except the strongest; empty if the strongest is zero.
 */
std::vector<RelativeCoefficient>
ListRelativeCoefficients(const TypeTwoFit& fit, uint32_t beamCount)
{
    const ComplexFloat peak = fit.values[fit.strongestIndex];
    std::vector<RelativeCoefficient> coefficients;
    coefficients.reserve(fit.nonzeroIndices.size());
    for (const uint32_t index : fit.nonzeroIndices)
    {
        if (index != fit.strongestIndex && peak.GetSquaredMagnitude() > MIN_POWER)
        {
            ComplexFloat ratio;
            ratio.AddConjugateProduct(peak.MultiplyByReal(1 / peak.GetSquaredMagnitude()),
                                      fit.values[index]);
            coefficients.push_back({index,
                                    index / beamCount % 2 != fit.strongestIndex / beamCount % 2,
                                    ratio.GetSquaredMagnitude(),
                                    std::log2(ratio.GetSquaredMagnitude() + MIN_POWER),
                                    std::atan2(ratio.im, ratio.re) * static_cast<float>(8 / PI)});
        }
    }
    return coefficients;
}

/// @return The valid value of k(2) - 7 that is nearest to `level`.
float
RoundLevel(float level)
{
    return std::min(std::max(std::rint(level), -7.0F), 0.0F);
}

} // namespace

TypeTwoPmi::Layer
QuantiseTypeTwo(const TypeTwoFit& fit, uint32_t beamCount)
{
    const std::vector<RelativeCoefficient> coefficients = ListRelativeCoefficients(fit, beamCount);
    float otherPolarisationLevel = -7;
    for (const RelativeCoefficient& value : coefficients)
    {
        otherPolarisationLevel = value.isOtherPolarisation
                                     ? std::max(otherPolarisationLevel, value.level)
                                     : otherPolarisationLevel;
    }

    // The phase and the scale of a layer are arbitrary, so all phases and all levels may be offset
    // by a fraction of a step. The offset is an error in the strongest coefficient, but may reduce
    // the errors of the other coefficients.
    TypeTwoPmi::Layer layer{fit.taps, fit.shift, fit.strongestIndex, 1, {}};
    float phaseOffset = 0;
    float levelOffset = 0;
    float minPhaseError = std::numeric_limits<float>::max();
    float minLevelError = minPhaseError;
    for (const float offset : {0.0F, -0.2F, 0.2F, -0.4F, 0.4F})
    {
        float error = offset * offset;
        for (const RelativeCoefficient& value : coefficients)
        {
            const float roundingError = value.phase + offset - std::rint(value.phase + offset);
            error += value.power * roundingError * roundingError;
        }
        phaseOffset = error < minPhaseError ? offset : phaseOffset;
        minPhaseError = std::min(minPhaseError, error);

        // k(1) has steps of 1.5 dB. The candidates are the two values adjacent to the peak of the
        // other polarisation.
        const auto lowerReference = static_cast<uint32_t>(
            std::clamp(15 + 2 * (otherPolarisationLevel + offset), 1.0F, 14.0F));
        for (const uint32_t reference : {lowerReference, lowerReference + 1})
        {
            error = offset * offset;
            for (const RelativeCoefficient& value : coefficients)
            {
                const float level = value.GetLevel(offset, reference);
                const float roundingError = level - RoundLevel(level);
                error += value.power * roundingError * roundingError;
            }
            if (error < minLevelError)
            {
                minLevelError = error;
                levelOffset = offset;
                layer.referenceAmplitude = reference;
            }
        }
    }

    layer.coefficients.resize(fit.values.size());
    layer.coefficients[fit.strongestIndex] = TypeTwoPmi::Coefficient{};
    for (const RelativeCoefficient& value : coefficients)
    {
        // The zero threshold is half of the minimum amplitude, which is two steps below the minimum
        // level.
        if (const float level = value.GetLevel(levelOffset, layer.referenceAmplitude); level > -9)
        {
            layer.coefficients[value.index] = {
                static_cast<uint32_t>(7 + RoundLevel(level)),
                static_cast<uint32_t>(std::rint(value.phase + phaseOffset) + 16) % 16};
        }
    }
    return layer;
}

} // namespace ns3::fddmimo
