// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-relay-symbols.h"

#include "ns3/fdd-random-arrays.h"

namespace ns3::fddmimo
{

Lanes
CountRelayErrors(RelayMode mode,
                 const Constellation& constellation,
                 const PathSnrs& snrs,
                 uint32_t symbolCount,
                 Random& random)
{
    // Amplitudes are in units of the level spacing, so that the levels are 0, 1, 2 and so on.
    const auto levelCount = static_cast<float>(constellation.GetLevelCount());
    const auto levelSpacing = static_cast<float>(constellation.GetLevelSpacing());
    const auto detectLevel = [&](const Lanes& sample) -> Lanes {
        return (sample + 0.5F).floor().max(0.0F).min(levelCount - 1);
    };
    const auto computeNoiseDeviation = [&](const Lanes& snr) -> Lanes {
        return 1.0F / (levelSpacing * (snr + 1e-20F).sqrt());
    };

    // In amplify-and-forward mode, the signal is the fraction firstHop / (firstHop + 1) of the
    // relay's transmit power.
    const bool isAmplifying = mode == RelayMode::AMPLIFY;
    const Lanes secondSnr = isAmplifying
                                ? Lanes(snrs.secondHop * snrs.firstHop / (snrs.firstHop + 1.0F))
                                : snrs.secondHop;
    const Lanes relayedSnr =
        isAmplifying ? Lanes(snrs.firstHop * secondSnr / (snrs.firstHop + secondSnr + 1e-20F))
                     : Lanes(snrs.firstHop.min(secondSnr));
    const Lanes directWeight = snrs.direct / (snrs.direct + relayedSnr + 1e-30F);
    const std::array noiseDeviations{computeNoiseDeviation(snrs.firstHop),
                                     computeNoiseDeviation(secondSnr),
                                     computeNoiseDeviation(snrs.direct)};
    const size_t firstPath = mode == RelayMode::DIRECT ? 2 : 0;
    const size_t pathCount = (snrs.direct > 0).any() ? 3 : 2;

    std::array<ComplexLanes, 3> noise;
    const auto computeLevelError = [&](const Lanes& txLevel, Lanes ComplexLanes::* axis) -> Lanes {
        const Lanes directSample = txLevel + noiseDeviations[2] * noise[2].*axis;
        const Lanes relayInput = txLevel + noiseDeviations[0] * noise[0].*axis;
        const Lanes relayedSample = (isAmplifying ? relayInput : detectLevel(relayInput)) +
                                    noiseDeviations[1] * noise[1].*axis;
        return (detectLevel(firstPath == 2 ? directSample
                                           : Lanes(relayedSample +
                                                   directWeight * (directSample - relayedSample))) -
                txLevel)
            .abs();
    };
    const auto symbolsPerDraw = static_cast<uint32_t>(8 / std::log2(levelCount));
    Lanes digits = Lanes::Zero();
    const auto drawLevel = [&] {
        digits *= levelCount;
        Lanes level = digits.floor();
        digits -= level;
        return level;
    };
    Lanes errorCounts = Lanes::Zero();
    for (uint32_t symbol = 0; symbol < symbolCount; ++symbol)
    {
        FillGaussian(
            random,
            std::span(noise).subspan(firstPath, std::max(pathCount, firstPath + 1) - firstPath));
        // Each level is the next digit of a uniform random number; 16 of its 24 bits are used.
        if (symbol % symbolsPerDraw == 0)
        {
            digits = DrawUniformLanes(random).min(1 - 0x1p-24F);
        }
        const Lanes inPhaseLevel = drawLevel();
        const Lanes quadratureLevel = drawLevel();
        errorCounts += (computeLevelError(inPhaseLevel, &ComplexLanes::re) +
                        computeLevelError(quadratureLevel, &ComplexLanes::im))
                           .min(1.0F);
    }
    return errorCounts;
}

} // namespace ns3::fddmimo
