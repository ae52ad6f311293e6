// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-random.h"

#include "ns3/random-variable-stream.h"

#include <array>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <numbers>
#include <random>

namespace ns3::fddmimo
{

uint64_t
DeriveSeed(uint64_t seed, uint64_t index)
{
    std::seed_seq seedSequence{seed, seed >> 32, index, index >> 32};
    std::array<uint32_t, 4> words{};
    seedSequence.generate(words.begin(), words.end());
    return (uint64_t{words[0] ^ words[2]} << 32) | (words[1] ^ words[3]);
}

double
Random::Uniform()
{
    return boost::random::uniform_01<double>()(m_engine);
}

uint32_t
Random::Below(uint32_t count)
{
    return boost::random::uniform_int_distribution<uint32_t>(0, count - 1)(m_engine);
}

std::complex<double>
Random::Gaussian()
{
    boost::random::normal_distribution<double> normalDistribution(0.0, std::numbers::sqrt2 / 2);
    const double realPart = normalDistribution(m_engine);
    return {realPart, normalDistribution(m_engine)};
}

SeedSource::SeedSource()
    : m_variable(CreateObject<UniformRandomVariable>())
{
}

SeedSource::~SeedSource() = default;

int64_t
SeedSource::AssignStreams(int64_t stream)
{
    m_variable->SetStream(stream);
    return 1;
}

uint64_t
SeedSource::Next()
{
    const auto drawWord = [this] { return static_cast<uint64_t>(m_variable->GetValue(0, 0x1p32)); };
    const uint64_t highWord = drawWord();
    return (highWord << 32) | drawWord();
}

} // namespace ns3::fddmimo
