// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PARALLEL_H
#define FDD_PARALLEL_H

#include <cstddef>
#include <cstdint>
#include <functional>

namespace ns3::fddmimo
{

/// @return `threadCount`, or the number of hardware threads if `threadCount` is 0.
uint32_t ResolveThreadCount(uint32_t threadCount);

/**
 * Call WorkerPool::ParallelFor() on a temporary pool of at most ResolveThreadCount(threadCount)
 * threads.
 */
void ParallelFor(size_t taskCount,
                 uint32_t threadCount,
                 const std::function<void(size_t, uint32_t)>& taskFunction);

} // namespace ns3::fddmimo

#endif // FDD_PARALLEL_H
