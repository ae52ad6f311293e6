// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_WORKERS_H
#define FDD_WORKERS_H

#include "ns3/object.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace ns3::fddmimo
{

/// Thread pool that exists for one simulation and executes the tasks of each slot.
class WorkerPool
{
  public:
    /// Start `threadCount` - 1 threads. The caller of ParallelFor() is the remaining worker.
    explicit WorkerPool(uint32_t threadCount);
    ~WorkerPool();

    /// @return The number of worker threads, including the calling thread.
    uint32_t GetThreadCount() const
    {
        return m_threadCount;
    }

    /**
     * Call taskFunction(task, worker) for every task in [0, taskCount), and rethrow any exception.
     *
     * Tasks are assigned dynamically to idle workers, so a result must depend only on the task
     * index. The worker index, which is less than GetThreadCount(), selects scratch memory. The
     * calling thread is worker 0.
     */
    void ParallelFor(size_t taskCount, const std::function<void(size_t, uint32_t)>& taskFunction);

  private:
    struct ThreadPool;

    uint32_t m_threadCount; ///< Number of worker threads, including the calling thread
    std::unique_ptr<ThreadPool> m_threadPool; ///< Background threads; null if m_threadCount is 1
};

/// Actions that a worker task defers to the simulator thread.
using DeferredActionQueue = std::vector<std::function<void()>>;

/// @return The deferred action queue of this thread's current task, or null if it has none.
DeferredActionQueue*& GetDeferredActionQueue();

/**
 * Execute an `action` whose order across cells matters, such as firing a trace. Inside a task with
 * a DeferredActionQueue, the action is queued and runs in order after the parallel phase, so
 * objects that it references must stay valid until then. Otherwise it runs immediately.
 */
template <typename Action>
void
InOrder(Action&& action)
{
    if (DeferredActionQueue* deferredActions = GetDeferredActionQueue())
    {
        deferredActions->emplace_back(std::forward<Action>(action));
    }
    else
    {
        action();
    }
}

/**
 * @return The lock that a task must hold to create an ns-3 object or to access one that cells
 *     share.
 */
[[nodiscard]] std::unique_lock<std::recursive_mutex> LockShared();

/**
 * @return A new object, created under LockShared() because all objects of a type share its
 *     attribute metadata.
 */
template <typename Type, typename... Arguments>
Ptr<Type>
CreateObjectLocked(Arguments&&... arguments)
{
    const auto lock = LockShared();
    return CreateObject<Type>(std::forward<Arguments>(arguments)...);
}

} // namespace ns3::fddmimo

#endif // FDD_WORKERS_H
