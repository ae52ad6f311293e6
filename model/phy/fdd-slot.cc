// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-slot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace ns3::fddmimo
{

std::optional<RadioId>
SlotListener::GetCell(SlotPhase /*phase*/) const
{
    return {};
}

IndexRange
MapToFineIndices(uint32_t coarseIndex, uint32_t coarseCount, uint32_t fineCount)
{
    const uint32_t centreIndex = (2 * coarseIndex + 1) * fineCount / (2 * coarseCount);
    return fineCount <= coarseCount ? IndexRange{centreIndex, centreIndex + 1}
                                    : IndexRange{coarseIndex * fineCount / coarseCount,
                                                 (coarseIndex + 1) * fineCount / coarseCount};
}

SlotFormat
SlotFormat::Of(double bandwidth, Time slotDuration, uint32_t subbandCount)
{
    // Resource block counts by numerology and bandwidth in MHz: Table 5.3.2-1 of TS 38.101-1, and
    // of TS 38.101-2 from 200 MHz or 120 kHz.
    static const std::array<std::map<double, uint32_t>, 4> RESOURCE_BLOCK_COUNTS{{
        {{5, 25},
         {10, 52},
         {15, 79},
         {20, 106},
         {25, 133},
         {30, 160},
         {35, 188},
         {40, 216},
         {45, 242},
         {50, 270}},
        {{5, 11},
         {10, 24},
         {15, 38},
         {20, 51},
         {25, 65},
         {30, 78},
         {35, 92},
         {40, 106},
         {45, 119},
         {50, 133},
         {60, 162},
         {70, 189},
         {80, 217},
         {90, 245},
         {100, 273}},
        {{10, 11},
         {15, 18},
         {20, 24},
         {25, 31},
         {30, 38},
         {35, 44},
         {40, 51},
         {45, 58},
         {50, 65},
         {60, 79},
         {70, 93},
         {80, 107},
         {90, 121},
         {100, 135},
         {200, 264}},
        {{50, 32}, {100, 66}, {200, 132}, {400, 264}},
    }};
    const double slotMs = 1e3 * slotDuration.GetSeconds();
    const auto numerology =
        static_cast<size_t>(std::clamp(std::round(-std::log2(slotMs)), 0.0, 3.0));
    const double spacingScale = std::exp2(numerology);
    const auto tableIt = RESOURCE_BLOCK_COUNTS[numerology].find(bandwidth / 1e6);
    const uint32_t blockCount =
        tableIt != RESOURCE_BLOCK_COUNTS[numerology].end()
            ? tableIt->second
            : std::max(1U, static_cast<uint32_t>(0.954 * bandwidth / (180e3 * spacingScale)));

    // The RBG size is from TS 38.214, Table 5.1.2.2.1-1, configuration 1. The RBG count is limited
    // to that of NR's widest band.
    const uint32_t rbgSize = blockCount <= 36    ? 2
                             : blockCount <= 72  ? 4
                             : blockCount <= 144 ? 8
                                                 : 16;
    const uint32_t rbgCount = (std::min(blockCount, 275U) + rbgSize - 1) / rbgSize;
    const double resourceElementCount = std::round(blockCount * 12 * 14 * spacingScale * slotMs);
    const uint32_t alignedRbgCount = (rbgCount + subbandCount - 1) / subbandCount * subbandCount;
    return {.duration = slotDuration,
            .resourceBlockCount = blockCount,
            .rbgCount = alignedRbgCount,
            .prgCount = alignedRbgCount,
            .resourceElementCount = resourceElementCount,
            .usableResourceElements = resourceElementCount,
            .subbandCount = subbandCount};
}

uint32_t
SlotFormat::CountNrSubbands(uint32_t precodersPerSubband) const
{
    const uint32_t blockCount = std::min(resourceBlockCount, 275U);
    const uint32_t subbandSize = (blockCount <= 72    ? 4
                                  : blockCount <= 144 ? 8
                                                      : 16) /
                                 precodersPerSubband;
    return blockCount < 24 ? 1 : (blockCount + subbandSize - 1) / subbandSize;
}

double
SlotFormat::GetDataFraction(size_t layerCount, double availableResourceElements) const
{
    const double extraDmrsSymbols =
        std::max(static_cast<double>(layerCount) / dmrsPortCount - 1, 0.0);
    return 1 - extraDmrsSymbols * CountDmrsResourceElements(1) /
                   (availableResourceElements - CountDmrsResourceElements(1));
}

uint32_t
SlotFormat::GetMaxLayerCount(double availableResourceElements) const
{
    return std::min(maxLayers,
                    dmrsPortCount * std::max(1U,
                                             static_cast<uint32_t>(availableResourceElements / 2 /
                                                                   CountDmrsResourceElements(1))));
}

} // namespace ns3::fddmimo
