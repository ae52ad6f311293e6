// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-phase-runner.h"

#include <algorithm>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// Redirects this thread's InOrder() actions to a queue for the lifetime of the object.
class DeferredActionScope
{
  public:
    explicit DeferredActionScope(DeferredActionQueue& actionQueue)
    {
        GetDeferredActionQueue() = &actionQueue;
    }

    ~DeferredActionScope()
    {
        GetDeferredActionQueue() = nullptr;
    }
};

} // namespace

void
PhaseRunner::RunPhase(std::span<SlotListener* const> listeners,
                      SlotPhase phase,
                      uint64_t slot,
                      WorkerPool& workers)
{
    for (std::vector<size_t>& listenerIndices : m_listenerIndicesByCell)
    {
        listenerIndices.clear();
    }
    m_deferredActions.resize(std::max(m_deferredActions.size(), listeners.size()));
    for (size_t listenerIndex = 0; listenerIndex < listeners.size(); ++listenerIndex)
    {
        m_deferredActions[listenerIndex].clear();
        if (const std::optional<RadioId> cell = listeners[listenerIndex]->GetCell(phase))
        {
            m_listenerIndicesByCell.resize(
                std::max<size_t>(m_listenerIndicesByCell.size(), *cell + 1));
            m_listenerIndicesByCell[*cell].push_back(listenerIndex);
        }
        else
        {
            m_deferredActions[listenerIndex].emplace_back(
                [listener = listeners[listenerIndex], phase, slot] {
                    listener->RunPhase(phase, slot);
                });
        }
    }

    // The cells with the most listeners start first, to balance the load of the threads.
    std::vector<std::span<const size_t>> activeCells(m_listenerIndicesByCell.begin(),
                                                     m_listenerIndicesByCell.end());
    std::erase_if(activeCells,
                  [](std::span<const size_t> listenerIndices) { return listenerIndices.empty(); });
    std::ranges::sort(activeCells, std::greater(), std::ranges::size);
    workers.ParallelFor(activeCells.size(), [&](size_t cell, uint32_t /*worker*/) {
        for (const size_t listenerIndex : activeCells[cell])
        {
            const DeferredActionScope scope(m_deferredActions[listenerIndex]);
            listeners[listenerIndex]->RunPhase(phase, slot);
        }
    });
    for (const DeferredActionQueue& actionQueue :
         std::span(m_deferredActions).first(listeners.size()))
    {
        for (const auto& action : actionQueue)
        {
            action();
        }
    }
}

} // namespace ns3::fddmimo
