// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-forwarding.h"

#include <algorithm>
#include <cmath>

namespace ns3::fddmimo
{

double
ComputeTwoHopSinr(const ForwardingSettings& settings, double firstHopSinr, double secondHopSinr)
{
    return settings.mode == RelayMode::DECODE
               ? std::min(firstHopSinr, secondHopSinr)
               : ComputeEndToEndSinr(
                     AmplifySignal(settings.gainMode, firstHopSinr, 1, settings.meanInputPower),
                     secondHopSinr);
}

SinrTerms
MergeReceptions(std::span<const LayerReception> receptions)
{
    if (receptions.size() == 1)
    {
        return receptions[0].reception.terms;
    }
    double signalSum = 0;
    double rateSum = 0;
    double totalFraction = 0;
    for (const LayerReception& layerReception : receptions)
    {
        signalSum += layerReception.share * layerReception.reception.terms.signal;
        rateSum += layerReception.share * std::log1p(layerReception.reception.terms.GetSinr());
        totalFraction += layerReception.share;
    }
    const double signal = signalSum / totalFraction;
    const double thermalNoise = receptions[0].reception.terms.thermal;
    const double sinr = std::expm1(rateSum / totalFraction) + 1e-300;
    return {.signal = signal,
            .otherCell = std::max(signal / sinr - thermalNoise, 0.0),
            .thermal = thermalNoise};
}

ForwardedSignal
AmplifyReception(const ForwardingSettings& settings, const SinrTerms& terms)
{
    return AmplifySignal(settings.gainMode,
                         terms.signal / terms.thermal,
                         terms.GetImpairment() / terms.thermal,
                         settings.meanInputPower);
}

void
AmplifyAllocation(const ForwardingSettings& settings,
                  std::span<const LayerReception> receptions,
                  uint32_t rbgCount,
                  Transmission::Allocation& allocation)
{
    double meanPower = 0;
    for (const LayerReception& layerReception : receptions)
    {
        // On a flat channel, one reception can represent several RBGs.
        const ForwardedSignal forwardedSignal =
            AmplifyReception(settings, layerReception.reception.terms);
        const size_t entryCount = receptions.size() > 1 && layerReception.tones == 1
                                      ? std::lround(layerReception.share * rbgCount)
                                      : 1;
        allocation.forwarded.insert(allocation.forwarded.end(), entryCount, forwardedSignal);
        meanPower +=
            forwardedSignal.relativePower * layerReception.share / allocation.part.GetWidth();
    }
    allocation.streams[0].power *= meanPower;
    for (ForwardedSignal& sampleSignal : allocation.forwarded)
    {
        sampleSignal.relativePower /= meanPower;
    }
}

void
AddDecodingErrors(std::span<const LayerReception> firstHop, std::span<LayerReception> secondHop)
{
    const SinrTerms blockTerms = MergeReceptions(firstHop);
    for (size_t k = 0; k < secondHop.size(); ++k)
    {
        const Reception& first = firstHop[k * firstHop.size() / secondHop.size()].reception;
        Reception& second = secondHop[k].reception;
        second.terms = std::ranges::min(second.terms, blockTerms, {}, &SinrTerms::GetSinr);
        second.symbolErrors += first.symbolErrors - second.symbolErrors * first.symbolErrors /
                                                        std::max(second.probes, 1U);
        second.serTheory += first.serTheory * (1 - second.serTheory);
    }
}

} // namespace ns3::fddmimo
