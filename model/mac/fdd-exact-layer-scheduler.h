// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_EXACT_LAYER_SCHEDULER_H
#define FDD_EXACT_LAYER_SCHEDULER_H

#include "fdd-user-scheduler.h"

namespace ns3::fddmimo
{

/**
 * Adjusts another scheduler's sets to exactly SchedulingProblem::maxLayers layers, for
 * Medium::Layers.
 *
 * It adds the users that maximise the sum of the logarithms of the rates, users with data first. A
 * resource-block group that the available users cannot fill stays unused.
 */
class ExactLayerScheduler : public UserScheduler
{
  public:
    /// Wrap `innerScheduler`.
    explicit ExactLayerScheduler(Ptr<UserScheduler> innerScheduler);

    void Schedule(const SchedulingProblem& problem, std::vector<uint32_t>& scheduledUsers) override;
    void EndSlot(std::span<const double> rates) override;
    void Forget(uint32_t user) override;
    uint32_t GetMostUsers(uint32_t groupCount) const override;

  private:
    Ptr<UserScheduler> m_innerScheduler; ///< Scheduler that selects the initial set
    size_t m_rotation{0};        ///< Round-robin offset into a set that exceeds the layer limit
    std::vector<double> m_rates; ///< Scratch buffer: expected rates of a candidate set
};

} // namespace ns3::fddmimo

#endif // FDD_EXACT_LAYER_SCHEDULER_H
