// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RANDOM_H
#define FDD_RANDOM_H

#include "ns3/ptr.h"

#include <boost/random/mersenne_twister.hpp>
#include <complex>
#include <cstdint>

namespace ns3
{
class UniformRandomVariable;
}

namespace ns3::fddmimo
{

/// @return The seed of substream `index` of `seed`, independent of the seeds of other indices.
uint64_t DeriveSeed(uint64_t seed, uint64_t index);

/**
 * Fast random number generator for bulk sampling. It accesses no ns-3 object, so worker threads can
 * use their own instances.
 */
class Random
{
  public:
    /// Initialise the generator with `seed`.
    explicit Random(uint64_t seed = 0)
        : m_engine(seed)
    {
    }

    /// @return 64 random bits.
    uint64_t Bits()
    {
        return m_engine();
    }

    /// @return A uniform number in [0, 1).
    double Uniform();

    /// @return A uniform integer in [0, count).
    uint32_t Below(uint32_t count);

    /// @return A CN(0, 1) number.
    std::complex<double> Gaussian();

  private:
    /// Boost's engine, which generates the same sequence with every standard library
    boost::random::mt19937_64 m_engine;
};

/// Source of seeds determined by ns-3's seed, run number and stream assignment. It uses one stream.
class SeedSource
{
  public:
    SeedSource();
    ~SeedSource();

    /// Use the ns-3 random stream with index `stream`. @return The number of streams assigned.
    int64_t AssignStreams(int64_t stream);

    /// @return The next 64-bit seed.
    uint64_t Next();

  private:
    Ptr<UniformRandomVariable> m_variable; ///< Random variable from which seeds are drawn
};

} // namespace ns3::fddmimo

#endif // FDD_RANDOM_H
