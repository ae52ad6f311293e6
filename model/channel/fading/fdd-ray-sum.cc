// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-ray-sum.h"

#include "ns3/fdd-random.h"
#include "ns3/fdd-units.h"

#include <utility>

namespace ns3::fddmimo
{

namespace
{

/**
 * @return One uniform sample from each of `sampleCount` equal intervals of [0, 1), in random order.
 */
Eigen::ArrayXd
DrawStratifiedSamples(uint32_t sampleCount, Random& random)
{
    Eigen::ArrayXd values(sampleCount);
    for (uint32_t i = 0; i < sampleCount; ++i)
    {
        values[i] = (i + random.Uniform()) / sampleCount;
        std::swap(values[i], values[random.Below(i + 1)]);
    }
    return values;
}

} // namespace

RaySum::RaySum(uint32_t minRayCount, uint64_t seed)
    : m_rayBlocks((minRayCount + LANE_COUNT - 1) / LANE_COUNT)
{
    Random random(seed);
    const auto rayCount = static_cast<uint32_t>(m_rayBlocks.size() * LANE_COUNT);
    const Eigen::ArrayXd departureOffsets = 2 * DrawStratifiedSamples(rayCount, random) - 1;
    const Eigen::ArrayXd rxAngles = 2 * PI * DrawStratifiedSamples(rayCount, random);
    const Eigen::ArrayXd txAngles = 2 * PI * DrawStratifiedSamples(rayCount, random);
    const Eigen::ArrayXd scattererAngles = 2 * PI * DrawStratifiedSamples(rayCount, random);
    Index ray = 0;
    for (auto& rayBlock : m_rayBlocks)
    {
        for (int lane = 0; lane < LANE_COUNT; ++lane, ++ray)
        {
            rayBlock.departureOffset[lane] = static_cast<float>(departureOffsets[ray]);
            rayBlock.initialPhase[lane] = random.Uniform();
            rayBlock.rxPhaseRateX[lane] = std::cos(rxAngles[ray]);
            rayBlock.rxPhaseRateY[lane] = std::sin(rxAngles[ray]);
            rayBlock.txPhaseRateX[lane] = std::cos(txAngles[ray]);
            rayBlock.txPhaseRateY[lane] = std::sin(txAngles[ray]);
            rayBlock.dopplerPhaseRate[lane] = std::cos(scattererAngles[ray]);
        }
    }
    for (const auto verticalRateMember : {&RayBlock::rxPhaseRateZ, &RayBlock::txPhaseRateZ})
    {
        const Eigen::ArrayXd phaseRates = (2 * PI * DrawStratifiedSamples(rayCount, random)).cos();
        for (size_t b = 0; b < m_rayBlocks.size(); ++b)
        {
            m_rayBlocks[b].*verticalRateMember =
                phaseRates.segment<LANE_COUNT>(static_cast<Index>(b) * LANE_COUNT);
        }
    }
}

Lanes
RaySum::RayBlock::GetPhases(const FieldPosition& position) const
{
    PhaseLanes cycles = initialPhase + rxPhaseRateX * position.rxX + rxPhaseRateY * position.rxY +
                        rxPhaseRateZ * position.rxZ + txPhaseRateX * position.txX +
                        txPhaseRateY * position.txY + txPhaseRateZ * position.txZ;
    if (position.dopplerPhase != 0)
    {
        cycles += dopplerPhaseRate * position.dopplerPhase;
    }
    return static_cast<float>(2 * PI) * (cycles - cycles.floor()).cast<float>();
}

Complex
RaySum::EvaluateChannel(const FieldPosition& position) const
{
    Complex sum;
    for (const RayBlock& rayBlock : m_rayBlocks)
    {
        const ComplexLanes phasors = ComputeUnitPhasors(rayBlock.GetPhases(position));
        sum += Complex(phasors.re.sum(), phasors.im.sum());
    }
    return sum / std::sqrt(static_cast<double>(m_rayBlocks.size() * LANE_COUNT));
}

void
RaySum::EvaluateChannel(const AntennaArray& array,
                        const AngularSector& sector,
                        const FieldPosition& position,
                        ComplexMatrix& channel,
                        Index row) const
{
    const bool isSteeringCached =
        !m_cachedSteering.empty() && array == m_cachedArray && sector == m_cachedSector;
    m_cachedArray = array;
    m_cachedSector = sector;
    m_cachedSteering.resize((m_rayBlocks.size() + BLOCKS_PER_BATCH - 1) / BLOCKS_PER_BATCH);
    channel.row(row).setZero();
    for (size_t batch = 0; batch < m_cachedSteering.size(); ++batch)
    {
        // The last batch is padded with rays of zero power.
        BatchArray departureOffsets = BatchArray::Zero();
        BatchArray phases = BatchArray::Zero();
        BatchArray amplitudes = BatchArray::Zero();
        for (size_t b = batch * BLOCKS_PER_BATCH;
             b < std::min((batch + 1) * BLOCKS_PER_BATCH, m_rayBlocks.size());
             ++b)
        {
            const auto firstRay = static_cast<Index>(b % BLOCKS_PER_BATCH * LANE_COUNT);
            departureOffsets.segment<LANE_COUNT>(firstRay) = m_rayBlocks[b].departureOffset;
            phases.segment<LANE_COUNT>(firstRay) = m_rayBlocks[b].GetPhases(position);
            amplitudes.segment<LANE_COUNT>(firstRay) =
                1 / std::sqrt(static_cast<float>(m_rayBlocks.size() * LANE_COUNT));
        }
        Steering& steering = m_cachedSteering[batch];
        if (!isSteeringCached)
        {
            steering.phaseSteps = static_cast<float>(2 * PI * array.spacing) *
                                  (static_cast<float>(sector.centre) +
                                   static_cast<float>(sector.spread) * departureOffsets)
                                      .sin();
            steering.stepPhasors = {steering.phaseSteps.cos(), steering.phaseSteps.sin()};
        }

        // The phase reference is the array centre, which minimises phase changes when the sector
        // changes.
        phases -= static_cast<float>(array.antennas - 1) / 2 * steering.phaseSteps;
        SplitComplex<BatchArray> rayPhasors{amplitudes * phases.cos(), amplitudes * phases.sin()};
        const SplitComplex<BatchArray> stepPhasors = steering.stepPhasors;
        for (Complex& entry : channel.row(row))
        {
            entry += Complex(rayPhasors.re.sum(), rayPhasors.im.sum());
            SplitComplex<BatchArray> nextPhasors;
            nextPhasors.AddProduct(rayPhasors, stepPhasors);
            rayPhasors = nextPhasors;
        }
    }
}

} // namespace ns3::fddmimo
