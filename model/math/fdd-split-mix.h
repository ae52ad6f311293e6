// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SPLIT_MIX_H
#define FDD_SPLIT_MIX_H

#include <cstdint>

namespace ns3::fddmimo
{

/**
 * SplitMix64 generator (Steele, Lea and Flood). Each output depends only on a counter, so
 * generation can be vectorised.
 */
struct SplitMix64
{
    uint64_t counter; ///< Generator state, initialised with a random 64-bit word

    /// @return 64 random bits.
    uint64_t Bits()
    {
        uint64_t word = counter += 0x9e3779b97f4a7c15ULL;
        word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9ULL;
        word = (word ^ (word >> 27)) * 0x94d049bb133111ebULL;
        return word ^ (word >> 31);
    }
};

/**
 * @return Output `index` of SplitMix64 for the random word `seed`. It is a much faster alternative
 *     to DeriveSeed(), for seeds that are derived in every slot.
 */
inline uint64_t
MixSeed(uint64_t seed, uint64_t index)
{
    return SplitMix64{seed + index * 0x9e3779b97f4a7c15ULL}.Bits();
}

} // namespace ns3::fddmimo

#endif // FDD_SPLIT_MIX_H
