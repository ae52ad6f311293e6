// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PROCESS_POOL_H
#define FDD_PROCESS_POOL_H

#include <cstdint>
#include <functional>
#include <string>

namespace ns3::fddmimo
{

/// Tasks for RunInProcesses(). They cannot run in threads, because ns-3's simulator is a singleton.
struct ProcessTasks
{
    size_t taskCount; ///< Number of tasks; indices start at 0
    /**
     * Executes one task in a forked process and returns its result. It may report its completed
     * fraction through the callback.
     */
    std::function<std::string(size_t, const std::function<void(double)>&)> executeTask;
    /// Receives each result in the calling process, in task order.
    std::function<void(size_t, const std::string&)> consumeResult;
    /// Periodically receives the completed work beyond the consumed results, in units of tasks.
    std::function<void(double)> reportProgress;
};

/// @return The number of CPU cores available to this process.
uint32_t CountUsableCores();

/**
 * Execute tasks in forked processes, with the same output as a sequential loop.
 *
 * A task's standard output and standard error are printed just before its result is consumed. If a
 * task throws InvalidSetting or crashes, this function throws InvalidSetting after consuming the
 * earlier results. No worker process outlives the caller.
 *
 * @param tasks The tasks. A process executes several in sequence, so a result must not depend on
 *     earlier tasks.
 * @param jobCount Number of worker processes. 0 selects one per core, limited by the measured
 *     memory usage of a worker.
 */
void RunInProcesses(const ProcessTasks& tasks, uint32_t jobCount);

} // namespace ns3::fddmimo

#endif // FDD_PROCESS_POOL_H
