// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-mcs.h"

#include "ns3/fdd-require.h"

#include <array>

namespace ns3::fddmimo
{

std::span<const Mcs>
ListMcs(McsTable table)
{
    using enum Modulation;
    static constexpr std::array<Mcs, 29> QAM64_TABLE{{
        {QPSK, 120},  {QPSK, 157},  {QPSK, 193},  {QPSK, 251},  {QPSK, 308},  {QPSK, 379},
        {QPSK, 449},  {QPSK, 526},  {QPSK, 602},  {QPSK, 679},  {QAM16, 340}, {QAM16, 378},
        {QAM16, 434}, {QAM16, 490}, {QAM16, 553}, {QAM16, 616}, {QAM16, 658}, {QAM64, 438},
        {QAM64, 466}, {QAM64, 517}, {QAM64, 567}, {QAM64, 616}, {QAM64, 666}, {QAM64, 719},
        {QAM64, 772}, {QAM64, 822}, {QAM64, 873}, {QAM64, 910}, {QAM64, 948},
    }};
    static constexpr std::array<Mcs, 28> QAM256_TABLE{{
        {QPSK, 120},   {QPSK, 193},   {QPSK, 308},     {QPSK, 449},   {QPSK, 602},   {QAM16, 378},
        {QAM16, 434},  {QAM16, 490},  {QAM16, 553},    {QAM16, 616},  {QAM16, 658},  {QAM64, 466},
        {QAM64, 517},  {QAM64, 567},  {QAM64, 616},    {QAM64, 666},  {QAM64, 719},  {QAM64, 772},
        {QAM64, 822},  {QAM64, 873},  {QAM256, 682.5}, {QAM256, 711}, {QAM256, 754}, {QAM256, 797},
        {QAM256, 841}, {QAM256, 885}, {QAM256, 916.5}, {QAM256, 948},
    }};
    return table == McsTable::QAM64 ? std::span<const Mcs>(QAM64_TABLE) : QAM256_TABLE;
}

const Mcs&
GetMcs(uint32_t index, McsTable table)
{
    const std::span<const Mcs> schemes = ListMcs(table);
    RequireInRange("the MCS index", index, 0, static_cast<double>(schemes.size() - 1));
    return schemes[index];
}

} // namespace ns3::fddmimo
