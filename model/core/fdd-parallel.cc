// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-parallel.h"

#include "fdd-require.h"
#include "fdd-workers.h"

#include <algorithm>
#include <thread>

namespace ns3::fddmimo
{

uint32_t
ResolveThreadCount(uint32_t threadCount)
{
    RequireInRange("the number of threads", threadCount, 0, 1024);
    return threadCount > 0 ? threadCount : std::max(1U, std::thread::hardware_concurrency());
}

void
ParallelFor(size_t taskCount,
            uint32_t threadCount,
            const std::function<void(size_t, uint32_t)>& taskFunction)
{
    WorkerPool(std::clamp<size_t>(taskCount, 1, ResolveThreadCount(threadCount)))
        .ParallelFor(taskCount, taskFunction);
}

} // namespace ns3::fddmimo
