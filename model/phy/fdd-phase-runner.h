// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PHASE_RUNNER_H
#define FDD_PHASE_RUNNER_H

#include "fdd-slot.h"

#include "ns3/fdd-workers.h"

#include <span>

namespace ns3::fddmimo
{

/**
 * Runs the cells of a slot phase in parallel, with the same result as calling all listeners
 * sequentially.
 */
class PhaseRunner
{
  public:
    /**
     * Call each listener. Listeners without a cell, and the deferred actions of the other
     * listeners, run afterwards in listener order.
     */
    void RunPhase(std::span<SlotListener* const> listeners,
                  SlotPhase phase,
                  uint64_t slot,
                  WorkerPool& workers);

  private:
    /// Listener indices of each cell, indexed by RadioId
    std::vector<std::vector<size_t>> m_listenerIndicesByCell;
    std::vector<DeferredActionQueue> m_deferredActions; ///< Deferred actions, indexed by listener
};

} // namespace ns3::fddmimo

#endif // FDD_PHASE_RUNNER_H
