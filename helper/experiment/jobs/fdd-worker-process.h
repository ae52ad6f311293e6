// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_WORKER_PROCESS_H
#define FDD_WORKER_PROCESS_H

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <sys/types.h>

namespace ns3::fddmimo
{

/**
 * Status message of a WorkerProcess about its task. The strings are empty until the task has ended.
 */
struct WorkerMessage
{
    double completedFraction{0}; ///< Completed fraction of the task
    double peakMemoryBytes{1};   ///< Peak resident memory of the process, in bytes
    bool hasFailed{false};    ///< Whether the task threw InvalidSetting or the process terminated
    std::string result{};     ///< Result of the task, or the error message if it failed
    std::string stdoutText{}; ///< Standard output of the task
    std::string stderrText{}; ///< Standard error of the task
};

/// A forked child process that executes one task at a time.
class WorkerProcess
{
  public:
    /**
     * Executes the task with the specified index, reports its completed fraction through the
     * callback, and returns its result.
     */
    using TaskFunction = std::function<std::string(size_t, const std::function<void(double)>&)>;

    /// Fork the worker. `executeTask` must not depend on other threads of the caller.
    explicit WorkerProcess(const TaskFunction& executeTask);

    /// Kill the worker process, even if a task is running.
    ~WorkerProcess();

    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;

    /// Assign the task `taskIndex` to this worker, which must be idle.
    void StartTask(size_t taskIndex);

    /**
     * @return The next message; blocks until it arrives. After a task's final message, the worker
     *     is idle or has terminated.
     */
    WorkerMessage ReceiveMessage();

    /// @return The index of the running task, if any.
    std::optional<size_t> GetTaskIndex() const;

    /// @return The completed fraction of the running task.
    double GetCompletedFraction() const;

    /// @return A socket descriptor that is readable when a message is available.
    int GetSocket() const;

  private:
    /// Owner of an unnamed temporary file
    using TemporaryFile = std::unique_ptr<FILE, int (*)(FILE*)>;

    /// Execute tasks in the child process until the socket closes.
    [[noreturn]] void RunWorkerLoop(const TaskFunction& executeTask) noexcept;

    /// Wait for the worker process to exit. @return Its waitpid() status.
    int WaitForExit();

    TemporaryFile m_stdoutFile;        ///< Captured standard output of the worker
    TemporaryFile m_stderrFile;        ///< Captured standard error of the worker
    int m_socket{-1};                  ///< Socket between parent and worker
    pid_t m_pid{0};                    ///< Process ID of the worker, or 0 after it has exited
    std::optional<size_t> m_taskIndex; ///< Index of the running task, if any
    double m_completedFraction{0};     ///< Completed fraction of the running task
};

} // namespace ns3::fddmimo

#endif // FDD_WORKER_PROCESS_H
