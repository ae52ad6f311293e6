// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-workers.h"

#include <algorithm>
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>

namespace ns3::fddmimo
{

struct WorkerPool::ThreadPool : boost::asio::thread_pool
{
    using thread_pool::thread_pool;
};

WorkerPool::WorkerPool(uint32_t threadCount)
    : m_threadCount(threadCount),
      m_threadPool(threadCount > 1 ? std::make_unique<ThreadPool>(threadCount - 1) : nullptr)
{
}

WorkerPool::~WorkerPool() = default;

void
WorkerPool::ParallelFor(size_t taskCount, const std::function<void(size_t, uint32_t)>& taskFunction)
{
    std::atomic<size_t> nextTask{0};
    const auto runTasks = [&](uint32_t worker) {
        for (size_t task = nextTask++; task < taskCount; task = nextTask++)
        {
            taskFunction(task, worker);
        }
    };
    if (m_threadCount == 1 || taskCount <= 1)
    {
        runTasks(0);
        return;
    }
    std::packaged_task<void()> callerTask([&] { runTasks(0); });
    std::vector<std::future<void>> futures;
    futures.push_back(callerTask.get_future());
    for (uint32_t worker = 1; worker < std::min<size_t>(m_threadCount, taskCount); ++worker)
    {
        std::packaged_task<void()> task([&runTasks, worker] { runTasks(worker); });
        futures.push_back(task.get_future());
        boost::asio::post(*m_threadPool, [task = std::move(task)]() mutable { task(); });
    }
    callerTask();

    // Wait for all workers before rethrowing an exception, because they reference this stack frame.
    for (const std::future<void>& future : futures)
    {
        future.wait();
    }
    for (std::future<void>& future : futures)
    {
        future.get();
    }
}

DeferredActionQueue*&
GetDeferredActionQueue()
{
    thread_local DeferredActionQueue* deferredActions = nullptr;
    return deferredActions;
}

std::unique_lock<std::recursive_mutex>
LockShared()
{
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
}

} // namespace ns3::fddmimo
