// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-process-pool.h"

#include "fdd-worker-process.h"

#include "ns3/fdd-parallel.h"
#include "ns3/fdd-require.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <list>
#include <map>
#include <poll.h>
#include <sched.h>
#include <unistd.h>

namespace ns3::fddmimo
{

namespace
{

/// @return The memory limit of this machine or container, in bytes.
double
GetMemoryLimit()
{
    const double physicalBytes =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    double cgroupLimitBytes = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> cgroupLimitBytes;
    return cgroupLimitBytes > 0 ? std::min(cgroupLimitBytes, physicalBytes) : physicalBytes;
}

/// Block until at least one busy worker has a message. @return The workers that have one.
std::vector<WorkerProcess*>
WaitForMessages(std::list<WorkerProcess>& workers)
{
    std::vector<pollfd> sockets;
    for (const WorkerProcess& worker : workers)
    {
        sockets.push_back({worker.GetTaskIndex() ? worker.GetSocket() : -1, POLLIN, 0});
    }
    poll(sockets.data(), sockets.size(), -1);
    std::vector<WorkerProcess*> readyWorkers;
    for (auto socket = sockets.begin(); WorkerProcess& worker : workers)
    {
        if ((socket++)->revents != 0)
        {
            readyWorkers.push_back(&worker);
        }
    }
    return readyWorkers;
}

} // namespace

uint32_t
CountUsableCores()
{
    uint32_t coreCount = ResolveThreadCount(0);
#ifdef __linux__
    if (cpu_set_t affinityMask; sched_getaffinity(0, sizeof affinityMask, &affinityMask) == 0)
    {
        coreCount = CPU_COUNT(&affinityMask);
    }
    double quota = 0;
    double period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
    {
        coreCount = std::clamp(static_cast<uint32_t>(std::lround(quota / period)), 1U, coreCount);
    }
#endif
    return coreCount;
}

void
RunInProcesses(const ProcessTasks& tasks, uint32_t jobCount)
{
    const uint32_t coreCount = CountUsableCores();
    std::list<WorkerProcess> workers;
    std::map<size_t, WorkerMessage> completedTasks;
    size_t targetWorkerCount = std::max(jobCount, 1U);
    size_t nextTaskIndex = 0;
    size_t endTaskIndex = tasks.taskCount; // Tasks after a failed one are not started.
    for (size_t nextResultIndex = 0; nextResultIndex < tasks.taskCount;)
    {
        for (WorkerProcess& worker : workers)
        {
            if (!worker.GetTaskIndex() && nextTaskIndex < endTaskIndex)
            {
                worker.StartTask(nextTaskIndex++);
            }
        }
        while (workers.size() < targetWorkerCount && nextTaskIndex < endTaskIndex)
        {
            workers.emplace_back(tasks.executeTask).StartTask(nextTaskIndex++);
        }
        for (WorkerProcess* worker : WaitForMessages(workers))
        {
            const size_t taskIndex = worker->GetTaskIndex().value_or(0);
            WorkerMessage message = worker->ReceiveMessage();
            if (jobCount == 0 && message.completedFraction > 0)
            {
                // A run in progress has allocated most of its memory. The workers use at most half
                // of the memory limit.
                targetWorkerCount = static_cast<size_t>(
                    std::clamp<double>(GetMemoryLimit() / 2 / message.peakMemoryBytes,
                                       1,
                                       coreCount));
            }
            if (!worker->GetTaskIndex())
            {
                endTaskIndex = message.hasFailed ? std::min(endTaskIndex, taskIndex) : endTaskIndex;
                completedTasks.emplace(taskIndex, std::move(message));
            }
        }
        for (; completedTasks.contains(nextResultIndex); completedTasks.erase(nextResultIndex++))
        {
            const WorkerMessage& message = completedTasks.at(nextResultIndex);
            std::cout << message.stdoutText;
            std::cerr << message.stderrText;
            Require(!message.hasFailed, message.result);
            tasks.consumeResult(nextResultIndex, message.result);
        }
        auto unconsumedProgress = static_cast<double>(completedTasks.size());
        for (const WorkerProcess& worker : workers)
        {
            unconsumedProgress += worker.GetCompletedFraction();
        }
        tasks.reportProgress(unconsumedProgress);
    }
}

} // namespace ns3::fddmimo
