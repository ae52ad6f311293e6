// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-beam-planner.h"

#include "ns3/fdd-small-products.h"

#include <algorithm>
#include <utility>

namespace ns3::fddmimo
{

BeamPlanner::BeamPlanner(const CellDesign& design,
                         Ptr<InnerPrecoder> precoder,
                         LayerTable::Resolution resolution,
                         std::function<UserCsi(uint32_t user)> csiProvider)
    : m_design(design),
      m_precoder(precoder),
      m_resolution(resolution),
      m_layerTable(design, precoder->UsesStatistics(), resolution, std::move(csiProvider)),
      m_predictor(design, *precoder, m_layerTable),
      m_hasIdentityPrecoder(design.precoders.size() == 1 &&
                            design.precoders[0].rows() == design.precoders[0].cols() &&
                            design.precoders[0].isIdentity(0))
{
}

void
BeamPlanner::InvalidateCsi()
{
    m_layerTable.InvalidateCsi();
    m_predictor.InvalidateCsi();
    m_predictedLinks.clear();
}

uint32_t
BeamPlanner::GetCentralPrg(uint32_t subband) const
{
    return (2 * subband + 1) * m_resolution.precodersPerSubband / 2;
}

void
BeamPlanner::PredictCandidateSinrs(std::span<const ScheduledLink> set,
                                   std::span<const ScheduledLink> candidates,
                                   uint32_t subband,
                                   std::vector<BlockLanes>& sinrs)
{
    m_predictor.PredictSinrs(set, candidates, GetCentralPrg(subband), sinrs);
}

void
BeamPlanner::PredictSinrs(std::span<const ScheduledLink> scheduledLinks,
                          uint32_t subband,
                          std::vector<double>& sinrs)
{
    sinrs.resize(scheduledLinks.size());
    if (m_precoder->GetLoading(1, 1))
    {
        // Both a scheduler and its caller evaluate the final set.
        if (std::exchange(m_predictedSubband, subband) != subband ||
            !std::ranges::equal(scheduledLinks, m_predictedLinks))
        {
            m_predictedLinks.assign(scheduledLinks.begin(), scheduledLinks.end());
            PredictCandidateSinrs(scheduledLinks, {}, subband, m_sinrLanes);
        }
        std::ranges::transform(std::span(m_sinrLanes).first(sinrs.size()),
                               sinrs.begin(),
                               [](const BlockLanes& lanes) { return lanes[0]; });
        return;
    }
    thread_local ComplexMatrix beams;
    m_effectiveSinrs.assign(scheduledLinks.size(), {});
    ComputePrgBeams(scheduledLinks, GetCentralPrg(subband), beams);
    std::ranges::transform(m_effectiveSinrs, sinrs.begin(), &EffectiveSinr::GetSinr);
}

void
BeamPlanner::ComputeGroupBeams(uint32_t group, ComplexMatrix& beams)
{
    thread_local std::vector<Index> layerIndices;
    thread_local std::vector<double> impairments;
    layerIndices.clear();
    impairments.clear();
    for (Index k = 0; k < std::ssize(m_layers); ++k)
    {
        if (m_layers[k].group == group)
        {
            layerIndices.push_back(k);
            impairments.push_back(m_layers[k].impairment);
        }
    }
    const ComplexMatrix& outerPrecoder = m_design.precoders[group];
    const Index portCount = outerPrecoder.cols();
    const Index layerCount = std::ssize(layerIndices);
    Require(layerCount <= portCount,
            "the UserScheduler must select at most ",
            portCount,
            " layers of group ",
            group);
    if (layerCount == 0)
    {
        return;
    }
    thread_local ComplexVector estimateBuffer;
    thread_local ComplexVector beamBuffer;
    auto estimates = MapScratch(estimateBuffer, portCount, layerCount);
    auto innerBeams = m_hasIdentityPrecoder
                          ? ComplexMatrix::Map(beams.data(), portCount, layerCount)
                          : MapScratch(beamBuffer, portCount, layerCount);
    for (Index k = 0; k < layerCount; ++k)
    {
        const Layer& layer = m_layers[layerIndices[k]];
        ConvertEntries(layer.direction.data(), portCount, std::sqrt(layer.power), &estimates(0, k));
    }
    m_precoder->Precode(estimates, impairments, innerBeams);

    thread_local Eigen::VectorXcf floatBuffer;
    auto scratch = MapScratch(floatBuffer, portCount, layerCount + 1);
    auto floatBeams = scratch.leftCols(layerCount);
    auto amplitudes = scratch.col(layerCount).head(layerCount);
    ConvertEntries(innerBeams.data(), innerBeams.size(), 1, floatBeams.data());
    for (Index k = 0; k < layerCount; ++k)
    {
        const float power = ComputeFloatPower(floatBeams.col(k));
        Require(power > 0 && power < 1.001F,
                "the InnerPrecoder returned a beam with a power of ",
                power,
                ", but each must be finite, with a power of 1");
        const Layer& layer = m_layers[layerIndices[k]];
        LayerGains& gains = m_gains[layerIndices[k] / BLOCK_SIZE];
        const Index lane = layerIndices[k] % BLOCK_SIZE;
        MultiplyAdjointFloats(floatBeams,
                              Eigen::VectorXcf::Map(layer.direction.data(), portCount),
                              amplitudes);
        gains.desiredGain[lane] = std::norm(std::exchange(amplitudes[k], 0));
        gains.leakageGain[lane] = ComputeFloatPower(amplitudes);
        gains.beamPower[lane] = m_layerTable.ComputeBeamPower(layer.user, &floatBeams(0, k));
    }
    if (!m_hasIdentityPrecoder)
    {
        auto outerBeams = MapScratch(estimateBuffer, beams.rows(), layerCount);
        Multiply(outerPrecoder, innerBeams, outerBeams);
        for (Index k = 0; k < layerCount; ++k)
        {
            beams.col(layerIndices[k]) = outerBeams.col(k);
        }
    }
}

void
BeamPlanner::AddInterferenceGains(size_t k)
{
    const Layer& layer = m_layers[k];
    const RealMatrix& overlaps = m_design.overlaps[layer.group];
    double otherBeamPower = 0;
    double otherLayerCount = 0;
    double noisePower = static_cast<double>(m_layers.size()) / layer.sinr;
    for (size_t j = 0; j < m_layers.size(); ++j)
    {
        const Layer& other = m_layers[j];
        if (other.group != layer.group)
        {
            noisePower += m_design.users[layer.user].leakage[other.group];
        }
        else if (other.user != layer.user)
        {
            ++otherLayerCount;
            otherBeamPower += other.covarianceIndex == layer.covarianceIndex
                                  ? GetLane(m_gains[j / BLOCK_SIZE].beamPower, j % BLOCK_SIZE)
                                  : overlaps(layer.covarianceIndex, other.covarianceIndex);
        }
    }
    LayerGains& gains = m_gains[k / BLOCK_SIZE];
    GetLane(gains.otherBeamPower, k % BLOCK_SIZE) = static_cast<float>(otherBeamPower);
    GetLane(gains.otherLayerCount, k % BLOCK_SIZE) = static_cast<float>(otherLayerCount);
    GetLane(gains.noisePower, k % BLOCK_SIZE) =
        static_cast<float>(std::clamp(noisePower, 1e-15, 1e15));
}

void
BeamPlanner::ComputePrgBeams(std::span<const ScheduledLink> scheduledLinks,
                             uint32_t prg,
                             ComplexMatrix& beams)
{
    m_layers.clear();
    for (const auto [user, layerCount] : scheduledLinks)
    {
        Require(!std::ranges::contains(m_layers, user, &Layer::user),
                "the UserScheduler must select each user once, but selected user ",
                user,
                " twice");
        for (uint32_t index = 0; index < layerCount; ++index)
        {
            m_layers.push_back(m_layerTable.GetLayer(user, index, prg, m_layers));
        }
    }
    const BlockLanes zero = BlockLanes::Zero();
    m_gains.assign(CountBlocks(m_layers.size()),
                   {zero, zero, zero, zero, zero, BlockLanes::Ones()});
    beams.resize(m_design.precoders[0].rows(), std::ssize(m_layers));
    for (uint32_t group = 0; group < m_design.precoders.size(); ++group)
    {
        ComputeGroupBeams(group, beams);
    }

    thread_local LayerLanes lanes;
    std::array<size_t, BLOCK_SIZE> positions{};
    for (size_t k = 0, position = 0; k < m_layers.size(); ++k)
    {
        const size_t lane = k % BLOCK_SIZE;
        if (lane == 0)
        {
            lanes.Clear();
        }
        position += k > 0 && m_layers[k].index == 0 ? 1 : 0;
        positions[lane] = position;
        lanes.SetLane(static_cast<Index>(lane), m_layers[k], scheduledLinks[position].layerCount);
        AddInterferenceGains(k);
        if (lane + 1 == BLOCK_SIZE || k + 1 == m_layers.size())
        {
            const BlockLanes sinrs = PredictLayerSinrs(lanes, m_gains[k / BLOCK_SIZE]);
            for (size_t usedLane = 0; usedLane <= lane; ++usedLane)
            {
                m_effectiveSinrs[positions[usedLane]].AddSinr(GetLane(sinrs, usedLane));
            }
        }
    }
}

void
BeamPlanner::ComputeBeams(std::span<const ScheduledLink> scheduledLinks,
                          uint32_t subband,
                          Transmission::Allocation& allocation,
                          std::vector<double>& sinrs)
{
    m_effectiveSinrs.assign(scheduledLinks.size(), {});
    if (m_resolution.precodersPerSubband == 1)
    {
        allocation.prgBeams.clear();
        ComputePrgBeams(scheduledLinks, subband, allocation.beams);
    }
    else
    {
        const double prgCount = m_resolution.precoderCount;
        auto prg = static_cast<uint32_t>(std::lround(allocation.part.begin * prgCount));
        allocation.prgBeams.resize(std::lround(allocation.part.end * prgCount) - prg);
        for (ComplexMatrix& beams : allocation.prgBeams)
        {
            ComputePrgBeams(scheduledLinks, prg++, beams);
        }
        allocation.beams = allocation.prgBeams[allocation.prgBeams.size() / 2];
    }
    sinrs.resize(scheduledLinks.size());
    std::ranges::transform(m_effectiveSinrs, sinrs.begin(), &EffectiveSinr::GetSinr);
}

const Layer&
BeamPlanner::GetFirstLayer(uint32_t user) const
{
    return *std::ranges::find(m_layers, user, &Layer::user);
}

} // namespace ns3::fddmimo
