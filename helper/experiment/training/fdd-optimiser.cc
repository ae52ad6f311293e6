// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-optimiser.h"

#include "ns3/fdd-parallel.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"

#include <numeric>

namespace ns3::fddmimo
{

double
OptimiserSettings::GetLearningRate(double progress) const
{
    return learningRate * (halvingCount > 0 ? std::exp2(-std::floor(progress * (halvingCount + 1)))
                                            : (1 + std::cos(PI * progress)) / 2);
}

Optimiser::Optimiser(std::vector<Network*> networks,
                     const OptimiserSettings& settings,
                     uint64_t seed,
                     uint32_t threadCount)
    : m_networks(std::move(networks)),
      m_settings(settings),
      m_seed(seed),
      m_threadCount(ResolveThreadCount(threadCount))
{
    RequireInRange("the batch size", settings.batchSize, 4, 65536, " samples");
    RequireInRange("the learning rate", settings.learningRate, 0, 10);
    m_passes.resize(std::max(2U, (settings.batchSize + 255) / 256));
    for (const Network* network : m_networks)
    {
        const Eigen::ArrayXf zero = Eigen::ArrayXf::Zero(network->parameters.size());
        m_moments.push_back({zero, zero});
        for (auto& passes : m_passes)
        {
            passes.emplace_back(*network);
        }
    }
}

size_t
Optimiser::GetShardCount() const
{
    return m_passes.size();
}

double
Optimiser::RunStep(double progress, const ShardLoss& computeLoss)
{
    const size_t shardCount = GetShardCount();
    std::vector<double> losses(shardCount);
    ParallelFor(shardCount, m_threadCount, [&](size_t shardIndex, uint32_t /*worker*/) {
        const auto getShardStart = [&](size_t index) {
            return static_cast<Index>(index * m_settings.batchSize / shardCount);
        };
        Random random(DeriveSeed(m_seed, m_stepCount * shardCount + shardIndex));
        losses[shardIndex] = computeLoss({getShardStart(shardIndex),
                                          getShardStart(shardIndex + 1) - getShardStart(shardIndex),
                                          shardIndex,
                                          m_passes[shardIndex],
                                          random});
    });
    const double meanLoss =
        std::accumulate(losses.begin(), losses.end(), 0.0) / m_settings.batchSize;
    Require(std::isfinite(meanLoss),
            "the loss is not finite at step ",
            m_stepCount,
            "; check the data, or lower the learning rate");
    ++m_stepCount;
    for (size_t networkIndex = 0; networkIndex < m_networks.size(); ++networkIndex)
    {
        UpdateNetwork(networkIndex, m_settings.GetLearningRate(progress));
    }
    return meanLoss;
}

void
Optimiser::UpdateNetwork(size_t networkIndex, double currentLearningRate)
{
    constexpr float MOMENTUM = 0.1F; // Batch norm momentum, as in PyTorch
    Network& network = *m_networks[networkIndex];
    TrainingPass& accumulatedPass = m_passes[0][networkIndex];
    for (size_t shardIndex = 1; shardIndex < GetShardCount(); ++shardIndex)
    {
        accumulatedPass.gradient += m_passes[shardIndex][networkIndex].gradient;
        accumulatedPass.statistics += m_passes[shardIndex][networkIndex].statistics;
    }
    network.statistics +=
        MOMENTUM * (accumulatedPass.statistics / GetShardCount() - network.statistics);
    accumulatedPass.gradient *= 1.0F / static_cast<float>(m_settings.batchSize);
    for (const Layer& layer : network.GetLayers())
    {
        const Index weightCount = layer.kind == LayerKind::DENSE && m_settings.l2 > 0
                                      ? layer.inputCount * layer.outputCount
                                      : 0;
        accumulatedPass.gradient.segment(layer.parameterOffset, weightCount) +=
            static_cast<float>(m_settings.l2) *
            network.parameters.segment(layer.parameterOffset, weightCount);
    }

    // The offset prevents the moments of an unused weight from decaying to slow subnormal numbers.
    const auto gradient = accumulatedPass.gradient.array() + 1e-15F;
    auto& [firstMoment, secondMoment] = m_moments[networkIndex];
    firstMoment += static_cast<float>(1 - m_settings.beta1) * (gradient - firstMoment);
    secondMoment +=
        static_cast<float>(1 - m_settings.beta2) * (gradient.square() + 1e-30F - secondMoment);
    const auto computeBiasCorrection = [&](double beta) {
        return static_cast<float>(1 / (1 - std::pow(beta, m_stepCount)));
    };
    network.parameters.array() -=
        static_cast<float>(currentLearningRate) * computeBiasCorrection(m_settings.beta1) *
        firstMoment / ((secondMoment * computeBiasCorrection(m_settings.beta2)).sqrt() + 1e-8F);
}

} // namespace ns3::fddmimo
