// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-set-predictor.h"

#include "ns3/fdd-small-products.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/**
 * @return The set size for the loading of `layerCount` layers. Sizes from 2^n + 1 to 2^(n + 1)
 *     share one loading, so that a growing set can reuse its inverse.
 */
size_t
GetNominalSetSize(size_t layerCount)
{
    return std::max<size_t>(std::bit_ceil(layerCount) * 3 / 4, 3);
}

/// @return Entry `index` of a vector that is stored in consecutive lanes.
SplitComplex<float>
GetEntry(const ComplexBlockLanes* vector, size_t index)
{
    const ComplexBlockLanes& block = vector[index / BLOCK_SIZE];
    return {GetLane(block.re, index % BLOCK_SIZE), GetLane(block.im, index % BLOCK_SIZE)};
}

/**
 * @return The effective SINR of each lane's `rank` layers, where `productMinusOne` is the product
 * of their 1 + SINR, minus 1. See EffectiveSinr.
 */
BlockLanes
ComputeEffectiveSinrs(const BlockLanes& productMinusOne, const BlockLanes& rank, uint32_t maxRank)
{
    if (maxRank <= 1)
    {
        return productMinusOne;
    }
    const BlockLanes isSingle = ComputeStep(1 - rank);
    BlockLanes sinrs = productMinusOne / (1 + (1 - isSingle) * (1 + productMinusOne).sqrt());
    if (maxRank == 2)
    {
        return sinrs;
    }
    const BlockLanes hasMore = ComputeStep(rank - 3);
    return (1 - hasMore) * sinrs +
           hasMore * (((1 + productMinusOne).log() / rank.max(1.0F)).exp() - 1);
}

} // namespace

SetPredictor::SetPredictor(const CellDesign& design,
                           const InnerPrecoder& precoder,
                           LayerTable& layerTable)
    : m_design(design),
      m_precoder(precoder),
      m_layerTable(layerTable),
      m_groupLayerCounts(design.precoders.size())
{
    for (const ComplexMatrix& outerPrecoder : design.precoders)
    {
        m_maxPortCount = std::max<size_t>(m_maxPortCount, outerPrecoder.cols());
    }
}

void
SetPredictor::InvalidateCsi()
{
    m_set.clear();
    m_layers.clear();
    m_candidates.clear();
    std::ranges::fill(m_groupLayerCounts, 0);
    m_inverseSize = 0;
}

float
SetPredictor::ComputeLoading(const Layer& layer, size_t nominalSetSize) const
{
    // Outside these limits, the gains change by less than the rounding error of single precision.
    return static_cast<float>(std::clamp(
        m_precoder.GetLoading(nominalSetSize, layer.impairment).value_or(0) / layer.power,
        1e-5,
        1e3));
}

void
SetPredictor::AppendMembers(const ScheduledLink& link)
{
    Require(!std::ranges::contains(m_set, link.linkIndex, &ScheduledLink::linkIndex),
            "the UserScheduler must select each user once, but selected user ",
            link.linkIndex,
            " twice");
    m_set.push_back(link);
    const auto capacity = static_cast<Index>(m_layers.size() + link.layerCount);
    if (capacity > m_gram.cols())
    {
        m_members.resize(2 * capacity);
        m_gram.conservativeResize(2 * capacity, 2 * capacity);
        m_directions.conservativeResize(static_cast<Index>(m_maxPortCount), 2 * capacity);
    }
    for (uint32_t index = 0; index < link.layerCount; ++index)
    {
        const Index n = std::ssize(m_layers);
        const Layer& layer =
            m_layers.emplace_back(m_layerTable.GetLayer(link.linkIndex, index, m_prg, m_layers));
        ++m_groupLayerCounts[layer.group];
        std::fill(std::ranges::copy(layer.direction, &m_directions(0, n)).out,
                  &m_directions(0, n) + m_maxPortCount,
                  0);
        MultiplyAdjointFloats(m_directions.leftCols(n), m_directions.col(n), m_gram.col(n).head(n));

        Member& member = m_members[n];
        member.lanes.SetAllLanes(layer, link.layerCount);
        member.rank = link.layerCount;
        member.classIndex = n;
        member.nominalSetSize = 0;
        member.overlapSum = member.leakageSum = 0;
        const RealMatrix& overlaps = m_design.overlaps[layer.group];
        for (Index j = 0; j < n; ++j)
        {
            const Layer& other = m_layers[j];
            if (other.group != layer.group)
            {
                m_gram(j, n) = 0;
                member.leakageSum +=
                    static_cast<float>(m_design.users[layer.user].leakage[other.group]);
                m_members[j].leakageSum +=
                    static_cast<float>(m_design.users[other.user].leakage[layer.group]);
            }
            else if (other.covarianceIndex != layer.covarianceIndex)
            {
                member.overlapSum +=
                    static_cast<float>(overlaps(layer.covarianceIndex, other.covarianceIndex));
                m_members[j].overlapSum +=
                    static_cast<float>(overlaps(other.covarianceIndex, layer.covarianceIndex));
            }
            else
            {
                member.classIndex = m_members[j].classIndex;
            }
        }
    }
}

void
SetPredictor::UpdateMembers(std::span<const ScheduledLink> set)
{
    if (!std::ranges::starts_with(set, m_set))
    {
        InvalidateCsi();
    }
    std::ranges::for_each(set.subspan(m_set.size()),
                          std::bind_front(&SetPredictor::AppendMembers, this));
}

[[gnu::flatten]] void
SetPredictor::UpdateInverse(size_t extraLayerCount)
{
    const size_t memberCount = m_layers.size();
    for (size_t k = 0; k < memberCount; ++k)
    {
        const size_t setSize =
            GetNominalSetSize(m_groupLayerCounts[m_layers[k].group] + extraLayerCount);
        if (std::exchange(m_members[k].nominalSetSize, setSize) != setSize)
        {
            m_members[k].loading = ComputeLoading(m_layers[k], setSize);
            m_inverseSize = k < m_inverseSize ? 0 : m_inverseSize;
        }
    }
    const size_t blockCount = CountBlocks(memberCount);
    m_inverseSize = blockCount == m_inverse.GetColumnCount() ? m_inverseSize : 0;
    m_inverse.SetShape(memberCount + 1, blockCount);

    // For a new column h with g = H^H h and t = (A g, -1), A grows by t t^H / (1 + d - g^H A g).
    ComplexBlockLanes* t = m_inverse[memberCount];
    for (size_t& k = m_inverseSize; k < memberCount; ++k)
    {
        const auto* g =
            reinterpret_cast<const SplitComplex<float>*>(&m_gram(0, static_cast<Index>(k)));
        for (size_t block = 0; block < blockCount; ++block)
        {
            t[block] = SumProducts<false>(m_inverse[0] + block, blockCount, g, k);
            m_inverse[k][block] = {};
        }
        float explainedFraction = 0;
        for (size_t j = 0; j < k; ++j)
        {
            explainedFraction += g[j].re * GetEntry(t, j).re + g[j].im * GetEntry(t, j).im;
        }
        const float scale = 1 / (m_members[k].loading + std::max(1 - explainedFraction, 0.0F));
        GetLane(t[k / BLOCK_SIZE].re, k % BLOCK_SIZE) = -1;
        for (size_t j = 0; j <= k; ++j)
        {
            const SplitComplex<float> weight{scale * GetEntry(t, j).re, -scale * GetEntry(t, j).im};
            for (size_t block = 0; block < blockCount; ++block)
            {
                m_inverse[j][block].AddProduct(t[block], weight);
            }
        }
    }
}

void
SetPredictor::InitialiseBlock(Block& block, std::span<const ScheduledLink> links) const
{
    block.links = links;
    block.maxRank = 0;
    block.ranks = block.groupLayerCount = block.overlapSum = block.leakageSum = BlockLanes::Zero();
    block.nominalSetSizes = {};
    block.couplings.clear();
    for (size_t lane = 0; lane < links.size(); ++lane)
    {
        block.maxRank = std::max(block.maxRank, links[lane].layerCount);
        GetLane(block.ranks, lane) = static_cast<float>(links[lane].layerCount);
    }
    for (uint32_t index = 0; index < block.maxRank; ++index)
    {
        CandidateLayers& layers = block.layers.at(index);
        layers.lanes.Clear();

        layers.loading.setOnes();
        layers.directions.assign(m_maxPortCount, {});
        layers.innerProducts.clear();
    }
}

void
SetPredictor::UpdateCandidateLayers(Block& block)
{
    const size_t memberCount = m_layers.size();
    for (size_t lane = 0; lane < block.links.size(); ++lane)
    {
        const auto [user, rank] = block.links[lane];
        const bool isNew = block.nominalSetSizes[lane] == 0;
        if (!isNew && std::ranges::contains(m_set, user, &ScheduledLink::linkIndex))
        {
            continue;
        }
        for (uint32_t index = 0; index < rank; ++index)
        {
            CandidateLayers& layers = block.layers[index];
            Layer& layer = layers.layers[lane];
            bool hasChanged = isNew;
            if (isNew || layer.isStatistical)
            {
                // A statistical beam depends on the set and on the candidate's previous layers.
                for (uint32_t previousIndex = 0; previousIndex < index; ++previousIndex)
                {
                    m_layers.push_back(block.layers[previousIndex].layers[lane]);
                }
                const std::complex<float>* previousDirection = layer.direction.data();
                layer = m_layerTable.GetLayer(user, index, m_prg, m_layers);
                m_layers.resize(memberCount);
                hasChanged |= layer.direction.data() != previousDirection;
            }
            if (hasChanged)
            {
                layers.lanes.SetLane(static_cast<Index>(lane), layer, rank);
                layers.innerProducts.clear();
                for (ComplexBlockLanes* entry = layers.directions.data();
                     const std::complex<float>& weight : layer.direction)
                {
                    GetLane(entry->re, lane) = weight.real();
                    GetLane(entry++->im, lane) = weight.imag();
                }
            }
            const size_t setSize = GetNominalSetSize(m_groupLayerCounts[layer.group] + 1);
            if (hasChanged || setSize != block.nominalSetSizes[lane])
            {
                GetLane(layers.loading, lane) = ComputeLoading(layer, setSize);
            }
            block.nominalSetSizes[lane] = index + 1 == rank ? setSize : block.nominalSetSizes[lane];
        }
    }
}

[[gnu::flatten]] void
SetPredictor::UpdateCouplings(Block& block) const
{
    while (block.couplings.size() < m_layers.size())
    {
        const Layer& member = m_layers[block.couplings.size()];
        const auto rank = static_cast<float>(m_members[block.couplings.size()].rank);
        const RealMatrix& overlaps = m_design.overlaps[member.group];
        const std::vector<double>& memberLeakage = m_design.users[member.user].leakage;
        Coupling coupling{BlockLanes::Zero(),
                          BlockLanes::Zero(),
                          BlockLanes::Zero(),
                          BlockLanes::Zero()};
        for (Index lane = 0; lane < std::ssize(block.links); ++lane)
        {
            const Layer& candidate = block.layers[0].layers[lane];
            if (candidate.group != member.group)
            {
                coupling.leakage[lane] = static_cast<float>(memberLeakage[candidate.group]);
                block.leakageSum[lane] +=
                    rank * static_cast<float>(m_design.users[candidate.user].leakage[member.group]);
                continue;
            }
            coupling.isSameGroup[lane] = 1;
            if (candidate.covarianceIndex == member.covarianceIndex)
            {
                coupling.isSameCovariance[lane] = 1;
                continue;
            }
            coupling.overlap[lane] =
                static_cast<float>(overlaps(member.covarianceIndex, candidate.covarianceIndex));
            block.overlapSum[lane] += rank * static_cast<float>(overlaps(candidate.covarianceIndex,
                                                                         member.covarianceIndex));
        }
        coupling.overlap *= block.ranks;
        coupling.leakage *= block.ranks;
        block.groupLayerCount += rank * coupling.isSameGroup;
        block.couplings.insert(block.couplings.end(),
                               m_members[block.couplings.size()].rank,
                               coupling);
    }
    for (CandidateLayers& layers : std::span(block.layers).first(block.maxRank))
    {
        for (size_t j = layers.innerProducts.size(); j < m_layers.size(); ++j)
        {
            const std::span direction = m_layers[j].direction;
            const ComplexBlockLanes conjugate =
                ComputeInnerProduct(layers.directions.data(),
                                    reinterpret_cast<const SplitComplex<float>*>(direction.data()),
                                    direction.size());
            const BlockLanes& isSameGroup = block.couplings[j].isSameGroup;
            layers.innerProducts.push_back(
                {conjugate.re * isSameGroup, -conjugate.im * isSameGroup});
        }
    }
}

[[gnu::flatten]] void
SetPredictor::ComputeBeamGains(const Block& block)
{
    // Each layer of a candidate adds u u^H to A, for u = (A g, -1) / sqrt(1 + d - g^H A g).
    const size_t memberCount = m_layers.size();
    const size_t size = memberCount + block.maxRank;
    thread_local FloatBatch updates;
    updates.SetShape(block.maxRank + 1, size);
    ComplexBlockLanes* g = updates[block.maxRank];
    for (size_t index = 0; index < block.maxRank; ++index)
    {
        const CandidateLayers& layers = block.layers[index];
        ComplexBlockLanes* u = updates[index];
        std::ranges::copy(layers.innerProducts, g);
        for (size_t i = 0; i < memberCount; ++i)
        {
            ComplexBlockLanes sum;
            for (size_t j = 0; j < memberCount; ++j)
            {
                sum.AddProduct(g[j], GetEntry(m_inverse[j], i));
            }
            u[i] = sum;
        }
        std::fill(u + memberCount, u + size, ComplexBlockLanes());
        for (size_t previous = 0; previous < index; ++previous)
        {
            g[memberCount + previous] =
                ComputeInnerProduct(block.layers[previous].directions.data(),
                                    layers.directions.data(),
                                    m_maxPortCount);
            const size_t length = memberCount + previous + 1;
            AddScaledVector(u,
                            updates[previous],
                            ComputeInnerProduct(updates[previous], g, length),
                            length);
        }
        const BlockLanes explainedFraction = ComputeInnerProduct(g, u, memberCount + index).re;
        u[memberCount + index].re = -1;
        ScaleVector<BlockLanes>(u,
                                (layers.loading + (1 - explainedFraction).max(0.0F)).rsqrt(),
                                memberCount + index + 1);
    }

    // For the beams V = H A: H^H V = I - D A, and V^H V = A - A D A.
    thread_local std::vector<BlockLanes> buffer;
    buffer.resize(std::max(buffer.size(), size * (size + 7) / 2));
    BlockLanes* loadings = buffer.data();
    BlockLanes* beamPowers = loadings + size;
    BlockLanes* desiredPowers = beamPowers + size;
    BlockLanes* squaredEntries = desiredPowers + size;
    BlockLanes* squaredEntry = squaredEntries;
    for (size_t i = 0; i < size; ++i)
    {
        const BlockLanes loading = loadings[i] = i < memberCount
                                                     ? BlockLanes::Constant(m_members[i].loading)
                                                     : block.layers[i - memberCount].loading;
        const auto computeEntry = [&](size_t j) {
            ComplexBlockLanes entry;
            if (i < memberCount)
            {
                entry.re = GetEntry(m_inverse[i], j).re;
                entry.im = GetEntry(m_inverse[i], j).im;
            }
            for (size_t index = 0; index < block.maxRank; ++index)
            {
                entry.AddConjugateProduct(updates[index][i], updates[index][j]);
            }
            return entry;
        };
        const BlockLanes diagonal = computeEntry(i).re;
        BlockLanes beamPower = diagonal * (1 - loading * diagonal);
        desiredPowers[i] = (1 - loading * diagonal).square();
        for (size_t j = 0; j < i; ++j, ++squaredEntry)
        {
            // The offset prevents subnormal numbers.
            const ComplexBlockLanes entry = computeEntry(j);
            *squaredEntry = entry.re * entry.re + (entry.im * entry.im + 1e-20F);
            beamPower -= loadings[j] * *squaredEntry;
            beamPowers[j] -= loading * *squaredEntry;
        }
        beamPowers[i] = beamPower;
    }
    m_gains.resize(std::max(m_gains.size(), size));
    squaredEntry = squaredEntries;
    for (size_t i = 0; i < size; ++i)
    {
        const BlockLanes scale = beamPowers[i] =
            beamPowers[i].max(desiredPowers[i]).max(1e-12F).inverse();
        BlockLanes leakage = BlockLanes::Zero();
        for (size_t j = 0; j < i; ++j, ++squaredEntry)
        {
            leakage += beamPowers[j] * *squaredEntry;
            m_gains[j].leakageGain += scale * *squaredEntry;
        }
        m_gains[i].desiredGain = desiredPowers[i] * scale;
        m_gains[i].leakageGain = leakage;
    }
    for (size_t i = 0; i < size; ++i)
    {
        m_gains[i].leakageGain =
            (m_gains[i].leakageGain * loadings[i].square()).min(static_cast<float>(size));
    }
}

[[gnu::flatten]] void
SetPredictor::ComputeSinrs(const Block& block, std::span<BlockLanes> sinrs)
{
    // The beam of a user with a different covariance is approximated by a random beam with that
    // covariance.
    const size_t memberCount = m_layers.size();
    thread_local std::vector<BlockLanes> classPowers;
    classPowers.assign(memberCount, BlockLanes::Zero());
    BlockLanes candidatePower = BlockLanes::Zero();
    BlockLanes powerAtCandidate = block.overlapSum;
    for (size_t i = 0; i < memberCount + block.maxRank; ++i)
    {
        const LayerLanes& lanes =
            i < memberCount ? m_members[i].lanes : block.layers[i - memberCount].lanes;
        const BlockLanes& power = m_gains[i].beamPower =
            lanes.meanPortPower +
            m_gains[i].desiredGain * (lanes.alignedPower - lanes.meanPortPower);
        if (i < memberCount)
        {
            classPowers[m_members[i].classIndex] += power;
            powerAtCandidate += block.couplings[i].isSameCovariance * power;
        }
        else
        {
            candidatePower += power;
        }
    }

    const BlockLanes layerCount = block.ranks + static_cast<float>(memberCount);
    auto sinr = sinrs.begin();
    for (size_t first = 0; first < memberCount; first += m_members[first].rank)
    {
        // A user's receiver separates the user's layers.
        const Member& member = m_members[first];
        const Coupling& coupling = block.couplings[first];
        const auto userGains = std::span(m_gains).subspan(first, member.rank);
        BlockLanes otherBeamPower = classPowers[member.classIndex];
        for (const LayerGains& gains : userGains)
        {
            otherBeamPower -= gains.beamPower;
        }
        otherBeamPower +=
            coupling.isSameCovariance * candidatePower + coupling.overlap + member.overlapSum;
        BlockLanes productMinusOne = BlockLanes::Zero();
        for (const Member* layer = &member; LayerGains& gains : userGains)
        {
            gains.otherBeamPower = otherBeamPower;
            gains.otherLayerCount =
                coupling.isSameGroup * block.ranks +
                static_cast<float>(m_groupLayerCounts[m_layers[first].group] - member.rank);
            gains.noisePower =
                layerCount * member.lanes.inverseSinr + coupling.leakage + member.leakageSum;
            productMinusOne += (1 + productMinusOne) * PredictLayerSinrs(layer++->lanes, gains);
        }
        *sinr++ = ComputeEffectiveSinrs(productMinusOne,
                                        BlockLanes::Constant(static_cast<float>(member.rank)),
                                        member.rank);
    }
    BlockLanes productMinusOne = BlockLanes::Zero();
    for (size_t index = 0; index < block.maxRank; ++index)
    {
        const LayerLanes& lanes = block.layers[index].lanes;
        LayerGains& gains = m_gains[memberCount + index];
        gains.otherBeamPower = powerAtCandidate;
        gains.otherLayerCount = block.groupLayerCount;
        gains.noisePower = layerCount.max(1.0F) * lanes.inverseSinr + block.leakageSum;
        productMinusOne += (1 + productMinusOne) * PredictLayerSinrs(lanes, gains);
    }
    *sinr = ComputeEffectiveSinrs(productMinusOne, block.ranks, block.maxRank);
}

void
SetPredictor::PredictSinrs(std::span<const ScheduledLink> set,
                           std::span<const ScheduledLink> candidates,
                           uint32_t prg,
                           std::vector<BlockLanes>& sinrs)
{
    if (std::exchange(m_prg, prg) != prg)
    {
        InvalidateCsi();
    }
    UpdateMembers(set);
    UpdateInverse(candidates.empty() ? 0 : 1);
    const size_t blockCount = std::max<size_t>(CountBlocks(candidates.size()), 1);
    m_blocks.resize(std::max(m_blocks.size(), blockCount));
    if (candidates.empty() || !std::ranges::equal(candidates, m_candidates))
    {
        m_candidates.assign(candidates.begin(), candidates.end());
        for (size_t index = 0; index < blockCount; ++index)
        {
            const auto remainingLinks = std::span(m_candidates).subspan(index * BLOCK_SIZE);
            InitialiseBlock(
                m_blocks[index],
                remainingLinks.first(std::min<size_t>(remainingLinks.size(), BLOCK_SIZE)));
        }
    }
    sinrs.resize(blockCount * (set.size() + 1));
    for (size_t index = 0; index < blockCount; ++index)
    {
        Block& block = m_blocks[index];
        UpdateCandidateLayers(block);
        UpdateCouplings(block);
        ComputeBeamGains(block);
        ComputeSinrs(block, std::span(sinrs).subspan(index * (set.size() + 1), set.size() + 1));
    }
}

} // namespace ns3::fddmimo
