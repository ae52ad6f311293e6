// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-type-one.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(TypeOneFeedback);

namespace
{

/// phi_n = exp(j pi n / 2), between the polarisations.
constexpr std::array<Complex, 4> CO_PHASES{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

/**
 * Relative tolerance within which captured powers are tied. The float rounding error of their sums
 * is about 1e-7.
 */
constexpr float TIE_TOLERANCE = 1e-5F;

/**
 * Weight of the column order relative to the captured power. It reduces that power by a fraction of
 * at most 4e-4.
 */
constexpr float ORDER_WEIGHT = 1e-4F;

/// @return (k1 / O1, k2 / O2) for each i13, by Tables 5.2.2.2.1-3 and 5.2.2.2.1-4.
std::vector<std::array<uint32_t, 2>>
ListOffsets(const BeamGrid& grid, uint32_t rank)
{
    std::vector<std::array<uint32_t, 2>> offsets{{0, 0}};
    if (rank == 1)
    {
        return offsets;
    }
    if (grid.n2 == 1)
    {
        for (uint32_t k1 = 1; k1 < std::min(grid.n1, rank == 2 ? 4U : 5U); ++k1)
        {
            offsets.push_back({k1, 0});
        }
    }
    else
    {
        offsets.push_back({1, 0});
        offsets.push_back({0, 1});
        if (rank > 2 || grid.n1 == grid.n2)
        {
            offsets.push_back({1, 1});
        }
        if (grid.n1 > grid.n2)
        {
            offsets.push_back({2, 0});
        }
    }
    if (rank > 2)
    {
        offsets.erase(offsets.begin());
    }
    return offsets;
}

} // namespace

TypeOneCodec::TypeOneCodec(const ArrayLayout& ports, uint32_t subbandCount, uint32_t mode)
    : m_portCount(ports.GetAntennaCount())
{
    const BeamGrid grid(ports);
    RequireInRange("TypeOneFeedback::CodebookMode", mode, 1, 2);
    RequireInRange("the number of sub-bands of Type I", subbandCount, 1, MAX_SUBBANDS);
    for (uint32_t rank = 1; rank <= std::min(m_portCount, MAX_RANK); ++rank)
    {
        m_tables.push_back(CreateTable(grid, rank, mode));
    }
    for (const uint32_t parity : {0, 1})
    {
        for (uint32_t subband = parity; subband < subbandCount; subband += 2)
        {
            m_subbandOrder.push_back(subband);
        }
    }
}

TypeOneCodec::PrecoderTable
TypeOneCodec::CreateTable(const BeamGrid& grid, uint32_t rank, uint32_t mode)
{
    // In mode 2, i2 also selects one of four neighbouring beams, and i11 and i12 have a step of two
    // beams.
    const bool usesBeamGroups = mode == 2 && rank <= 2 && grid.n1 > 1;
    const bool splitsPorts = rank > 2 && grid.n1 * grid.n2 >= 8;
    const uint32_t step = usesBeamGroups ? 2 : 1;
    const uint32_t phaseCount = rank == 1 ? 4 : 2;
    const auto offsets = ListOffsets(grid, rank);
    PrecoderTable table{rank,
                        splitsPorts ? grid.SplitInHalves() : grid,
                        {grid.n1 * grid.o1 / (splitsPorts ? 2 : step),
                         std::max(grid.n2 * grid.o2 / step, 1U),
                         splitsPorts ? 4 : static_cast<uint32_t>(offsets.size()),
                         usesBeamGroups ? 4 * phaseCount : phaseCount},
                        {}};
    const auto [i11Count, i12Count, i13Count, i2Count] = table.sizes;
    for (uint32_t precoder = 0; precoder < i11Count * i12Count * i13Count * i2Count; ++precoder)
    {
        const uint32_t i2 = precoder % i2Count;
        const uint32_t i13 = precoder / i2Count % i13Count;
        const uint32_t i12 = precoder / i2Count / i13Count % i12Count;
        const uint32_t i11 = precoder / i2Count / i13Count / i12Count;
        const uint32_t neighbour = i2 / phaseCount;
        const uint32_t l = step * i11 + (grid.n2 > 1 ? neighbour % 2 : neighbour);
        const uint32_t m = step * i12 + (grid.n2 > 1 ? neighbour / 2 : 0);

        // The layers alternate between two beams. The second half of the layers uses -phi_n, which
        // equals phi_(n+2).
        for (uint32_t layer = 0; layer < rank; ++layer)
        {
            const uint32_t beamSelector = layer % 2;
            const uint32_t beam =
                splitsPorts ? table.grid.GetBeamIndex(8 * l + i13 + 4 * beamSelector, m)
                            : grid.GetBeamIndex(l + beamSelector * grid.o1 * offsets[i13][0],
                                                m + beamSelector * grid.o2 * offsets[i13][1]);
            const uint32_t coPhase = i2 % phaseCount + (2 * layer >= rank ? 2 : 0);
            table.columns.push_back({static_cast<uint16_t>(beam), static_cast<uint16_t>(coPhase)});
        }
    }
    return table;
}

const TypeOneCodec::PrecoderTable&
TypeOneCodec::GetTable(size_t rank) const
{
    RequireInRange("the rank of Type I on these ports", rank, 1, m_tables.size());
    return m_tables[rank - 1];
}

uint32_t
TypeOneCodec::GetMaxRank() const
{
    return m_tables.size();
}

TypeOneCodec::Indices
TypeOneCodec::GetIndexSizes(uint32_t rank) const
{
    return GetTable(rank).sizes;
}

ComplexMatrix
TypeOneCodec::GetPrecoder(const Indices& indices, uint32_t rank) const
{
    static constexpr std::array NAMES{"i11", "i12", "i13", "i2"};
    const PrecoderTable& table = GetTable(rank);
    for (size_t i = 0; i < indices.size(); ++i)
    {
        RequireInRange(NAMES[i], indices[i], 0, table.sizes[i] - 1);
    }
    const auto [i11, i12, i13, i2] = indices;
    const auto columns = table.GetColumns((i11 * table.sizes[1] + i12) * table.sizes[2] + i13, i2);
    ComplexMatrix precoder(m_portCount, rank);
    for (uint32_t layer = 0; layer < rank; ++layer)
    {
        const auto beam = table.grid.GetBeam(columns[layer].beam);
        precoder.col(layer).head(beam.size()) = beam;
        precoder.col(layer).tail(beam.size()) = CO_PHASES[columns[layer].coPhase] * beam;
    }
    precoder *= 1 / std::sqrt(m_portCount);
    return precoder;
}

Eigen::ArrayXf
TypeOneCodec::ComputeCapturedPowers(const PrecoderTable& table,
                                    std::span<const BandMatrix> idealPrecoders)
{
    // |a + conj(phi) b|^2 = |a|^2 + |b|^2 + 2 Re(phi conj(b) a), for the polarisations' a and b.
    // Each beam has two sums over the layers, from which its gain with any phi follows.
    std::vector<BlockLanes> powers(table.grid.GetSize());
    std::vector<std::array<BlockLanes, 2>> crossTerms(table.grid.GetSize());
    Eigen::ArrayXf capturedPowers =
        Eigen::ArrayXf::Zero(table.sizes[0] * table.sizes[1] * table.sizes[2]);
    for (uint32_t block = 0; block < idealPrecoders[0].GetBlockCount(); ++block)
    {
        std::ranges::fill(powers, BlockLanes::Zero().eval());
        std::ranges::fill(crossTerms,
                          std::array<BlockLanes, 2>{BlockLanes::Zero(), BlockLanes::Zero()});
        for (const BandMatrix& layer : idealPrecoders)
        {
            table.grid.ProjectOnAllBeams(layer[block], [&](uint32_t beam, const auto& projections) {
                const auto& [a, b] = projections;
                powers[beam] += a.GetSquaredMagnitude() + b.GetSquaredMagnitude();
                crossTerms[beam][0] += a.re * b.re + a.im * b.im;
                crossTerms[beam][1] += a.re * b.im - a.im * b.re;
            });
        }
        for (uint32_t widebandIndex = 0; widebandIndex < capturedPowers.size(); ++widebandIndex)
        {
            BlockLanes maxGain = BlockLanes::Zero();
            for (uint32_t i2 = 0; i2 < table.sizes[3]; ++i2)
            {
                BlockLanes gain = BlockLanes::Zero();
                for (const auto [beam, n] : table.GetColumns(widebandIndex, i2))
                {
                    gain += powers[beam] + (n < 2 ? 2.0F : -2.0F) * crossTerms[beam][n % 2];
                }
                maxGain = maxGain.max(gain);
            }
            capturedPowers[widebandIndex] += maxGain.sum();
        }
    }
    return capturedPowers;
}

float
TypeOneCodec::SelectI2(const PrecoderTable& table,
                       std::span<const BandMatrix> idealPrecoders,
                       uint32_t widebandIndex,
                       std::vector<uint32_t>& i2Indices)
{
    float sum = 0;
    i2Indices.assign(idealPrecoders[0].GetBlockCount() * BLOCK_SIZE, 0);
    for (uint32_t block = 0; block < idealPrecoders[0].GetBlockCount(); ++block)
    {
        BlockLanes maxScore = BlockLanes::Zero();
        for (uint32_t i2 = 0; i2 < table.sizes[3]; ++i2)
        {
            BlockLanes score = BlockLanes::Zero();
            for (uint32_t column = 0; column < table.rank; ++column)
            {
                const auto [beam, n] = table.GetColumns(widebandIndex, i2)[column];
                const ComplexFloat coPhaseConjugate = ConvertToFloat(std::conj(CO_PHASES[n]));
                for (uint32_t layer = 0; layer < table.rank; ++layer)
                {
                    auto [a, b] = table.grid.ProjectOnBeam(idealPrecoders[layer][block], beam);
                    a.AddProduct(b, coPhaseConjugate);
                    const auto orderScore =
                        static_cast<float>(layer == column ? table.rank - layer : 0);
                    score += (1 + ORDER_WEIGHT * orderScore) * a.GetSquaredMagnitude();
                }
            }
            for (uint32_t lane = 0; lane < BLOCK_SIZE; ++lane)
            {
                uint32_t& i2Index = i2Indices[block * BLOCK_SIZE + lane];
                i2Index = score[lane] > maxScore[lane] ? i2 : i2Index;
            }
            maxScore = maxScore.max(score);
        }
        sum += maxScore.sum();
    }
    return sum;
}

BitVector
TypeOneCodec::EncodeLayers(std::span<const ComplexMatrix> layers) const
{
    const PrecoderTable& table = GetTable(layers.size());
    double power = 0;
    for (const ComplexMatrix& layer : layers)
    {
        power += ComputeSubbandPowers(layer, m_portCount, m_subbandOrder.size()).sum();
    }
    const RealVector scales =
        RealVector::Constant(m_subbandOrder.size(), power > 0 ? 1 / std::sqrt(power) : 0);
    std::vector<BandMatrix> idealPrecoders;
    for (const ComplexMatrix& layer : layers)
    {
        idealPrecoders.emplace_back(m_portCount, CountBlocks(layer.cols()))
            .SetConjugate(layer, scales);
    }

    const Eigen::ArrayXf capturedPowers = ComputeCapturedPowers(table, idealPrecoders);
    const float tieThreshold = (1 - TIE_TOLERANCE) * capturedPowers.maxCoeff();
    uint32_t bestWidebandIndex = 0;
    float maxScore = 0;
    std::vector<uint32_t> bestI2Indices(m_subbandOrder.size());
    std::vector<uint32_t> i2Indices;
    for (uint32_t widebandIndex = 0; widebandIndex < capturedPowers.size(); ++widebandIndex)
    {
        if (capturedPowers[widebandIndex] > tieThreshold)
        {
            if (const float score = SelectI2(table, idealPrecoders, widebandIndex, i2Indices);
                score > maxScore)
            {
                maxScore = score;
                bestWidebandIndex = widebandIndex;
                bestI2Indices.swap(i2Indices);
            }
        }
    }

    const auto [i11Count, i12Count, i13Count, i2Count] = table.sizes;
    BitVector bits;
    bits.Append(bestWidebandIndex / i13Count / i12Count, CountIndexBits(i11Count));
    bits.Append(bestWidebandIndex / i13Count % i12Count, CountIndexBits(i12Count));
    bits.Append(bestWidebandIndex % i13Count, CountIndexBits(i13Count));
    for (const uint32_t subband : m_subbandOrder)
    {
        bits.Append(bestI2Indices[subband], CountIndexBits(i2Count));
    }
    return bits;
}

std::vector<ComplexMatrix>
TypeOneCodec::DecodeLayers(const BitVector& bits, uint32_t rank) const
{
    const Indices sizes = GetIndexSizes(rank);
    BitReader reader(bits);
    const auto readIndex = [&](size_t i) {
        return static_cast<uint32_t>(reader.Next(CountIndexBits(sizes[i])) % sizes[i]);
    };
    Indices indices{readIndex(0), readIndex(1), readIndex(2), 0};
    std::vector<ComplexMatrix> layers(rank, ComplexMatrix(m_portCount, m_subbandOrder.size()));
    for (const uint32_t subband : m_subbandOrder)
    {
        indices[3] = readIndex(3);
        const ComplexMatrix precoder = GetPrecoder(indices, rank);
        for (uint32_t layer = 0; layer < rank; ++layer)
        {
            layers[layer].col(subband) = precoder.col(layer).conjugate();
        }
    }
    return layers;
}

BitVector
TypeOneCodec::Encode(const ComplexMatrix& channel) const
{
    return EncodeLayers({&channel, 1});
}

ComplexMatrix
TypeOneCodec::Decode(const BitVector& bits) const
{
    return std::move(DecodeLayers(bits, 1)[0]);
}

TypeId
TypeOneFeedback::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::TypeOneFeedback")
                            .SetParent<PortFeedback>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<TypeOneFeedback>()
                            .AddAttribute("CodebookMode",
                                          "Type I codebookMode: 1 for one wideband beam, or 2 for "
                                          "one of four neighbouring beams in each sub-band.",
                                          UintegerValue(1),
                                          Fixed(MakeUintegerAccessor(&TypeOneFeedback::m_mode)),
                                          MakeUintegerChecker<uint32_t>(1, 2));
    return tid;
}

std::shared_ptr<const PortCodec>
TypeOneFeedback::CreateCodec(const ArrayLayout& ports, uint32_t subbandCount) const
{
    return std::make_shared<TypeOneCodec>(ports, subbandCount, m_mode);
}

} // namespace ns3::fddmimo
