// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-worker-process.h"

#include "ns3/fdd-require.h"

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace ns3::fddmimo
{

namespace
{

/// Header of each message from a worker.
struct MessageHeader
{
    double completedFraction;
    double peakMemoryBytes;
    uint64_t resultSize; ///< Size of the result that follows the header, in bytes
    bool isFinal;
    bool hasFailed;
};

/**
 * Send or receive all `size` bytes of `buffer`. @return False if the peer has closed the socket or
 * an error occurred.
 */
bool
TransferBuffer(int socket, void* buffer, size_t size, bool isSending)
{
    for (auto* cursor = static_cast<char*>(buffer); size > 0;)
    {
        const ssize_t transferredBytes =
            isSending ? send(socket, cursor, size, MSG_NOSIGNAL) : recv(socket, cursor, size, 0);
        if (transferredBytes > 0)
        {
            cursor += transferredBytes;
            size -= transferredBytes;
        }
        else if (transferredBytes == 0 || errno != EINTR)
        {
            return false;
        }
    }
    return true;
}

void
FlushStreams()
{
    std::cout.flush();
    std::clog.flush();
    std::fflush(stdout);
}

/// @return The contents of `file`, which another process has written. The file is then truncated.
std::string
DrainFile(FILE* file)
{
    const int descriptor = fileno(file);
    std::string text(std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0), ' ');
    const bool isDrained = pread(descriptor, text.data(), text.size(), 0) == std::ssize(text) &&
                           ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0;
    Require(isDrained, "cannot read the captured output of a worker process; try --jobs=1");
    return text;
}

/// @return The peak resident memory of this process, in bytes.
double
GetPeakMemory()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return static_cast<double>(usage.ru_maxrss);
#else
    return 1024 * static_cast<double>(usage.ru_maxrss);
#endif
}

} // namespace

WorkerProcess::WorkerProcess(const TaskFunction& executeTask)
    : m_stdoutFile(std::tmpfile(), std::fclose),
      m_stderrFile(std::tmpfile(), std::fclose)
{
    std::array<int, 2> sockets{};
    const bool isCreated =
        m_stdoutFile && m_stderrFile && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) == 0;
    Require(isCreated,
            "cannot start a worker process: ",
            std::strerror(errno),
            "; try fewer --jobs");
    FlushStreams();
    // The parent's signal handlers print its partial results, which the child must not repeat.
    sigset_t allSignals;
    sigset_t previousMask;
    sigfillset(&allSignals);
    pthread_sigmask(SIG_SETMASK, &allSignals, &previousMask);
    m_pid = fork();
    const int forkErrno = errno;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    {
        if (m_pid == 0 && std::signal(signal, SIG_DFL) == SIG_IGN)
        {
            std::signal(signal, SIG_IGN);
        }
    }
    pthread_sigmask(SIG_SETMASK, &previousMask, nullptr);
    m_socket = sockets[m_pid == 0 ? 1 : 0];
    close(sockets[m_pid == 0 ? 0 : 1]);
    if (m_pid == 0)
    {
        RunWorkerLoop(executeTask);
    }
    if (m_pid < 0)
    {
        close(m_socket);
        ThrowInvalidSetting("cannot start a worker process: ",
                            std::strerror(forkErrno),
                            "; try fewer --jobs");
    }
}

WorkerProcess::~WorkerProcess()
{
    if (m_pid > 0)
    {
        kill(m_pid, SIGKILL);
        WaitForExit();
    }
    close(m_socket);
}

void
WorkerProcess::RunWorkerLoop(const TaskFunction& executeTask) noexcept
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); // On other systems, the next send detects the parent's exit.
#endif
    dup2(fileno(m_stdoutFile.get()), STDOUT_FILENO);
    dup2(fileno(m_stderrFile.get()), STDERR_FILENO);
    const auto sendMessage = [this](double completedFraction,
                                    bool isFinal,
                                    bool hasFailed,
                                    std::string result) {
        MessageHeader header{completedFraction, GetPeakMemory(), result.size(), isFinal, hasFailed};
        if (!TransferBuffer(m_socket, &header, sizeof header, true) ||
            !TransferBuffer(m_socket, result.data(), result.size(), true))
        {
            _exit(1);
        }
    };
    for (size_t taskIndex = 0; TransferBuffer(m_socket, &taskIndex, sizeof taskIndex, false);)
    {
        std::string result;
        bool hasFailed = false;
        try
        {
            result = executeTask(taskIndex, [&](double completedFraction) {
                sendMessage(completedFraction, false, false, "");
            });
        }
        catch (const InvalidSetting& exception)
        {
            result = exception.what();
            hasFailed = true;
        }
        FlushStreams();
        sendMessage(1, true, hasFailed, result);
    }
    _exit(0);
}

int
WorkerProcess::WaitForExit()
{
    int status = 0;
    while (waitpid(m_pid, &status, 0) < 0 && errno == EINTR)
    {
    }
    m_pid = 0;
    return status;
}

void
WorkerProcess::StartTask(size_t taskIndex)
{
    m_taskIndex = taskIndex;
    TransferBuffer(m_socket,
                   &taskIndex,
                   sizeof taskIndex,
                   true); // ReceiveMessage() reports a terminated worker.
}

WorkerMessage
WorkerProcess::ReceiveMessage()
{
    MessageHeader header{};
    bool isAlive = TransferBuffer(m_socket, &header, sizeof header, false);
    WorkerMessage message{header.completedFraction,
                          header.peakMemoryBytes,
                          header.hasFailed,
                          std::string(isAlive ? header.resultSize : 0, ' ')};
    isAlive =
        isAlive && TransferBuffer(m_socket, message.result.data(), message.result.size(), false);
    if (!isAlive)
    {
        const int status = WaitForExit();
        message = {.hasFailed = true,
                   .result = WIFSIGNALED(status)
                                 ? Concatenate("a worker process was terminated by the signal '",
                                               strsignal(WTERMSIG(status)),
                                               WTERMSIG(status) == SIGKILL
                                                   ? "'; if it ran out of memory, use fewer --jobs"
                                                   : "'")
                                 : Concatenate("a worker process exited with status ",
                                               WEXITSTATUS(status))};
    }
    m_completedFraction = message.completedFraction;
    if (header.isFinal || !isAlive)
    {
        message.stdoutText = DrainFile(m_stdoutFile.get());
        message.stderrText = DrainFile(m_stderrFile.get());
        m_taskIndex.reset();
        m_completedFraction = 0;
    }
    return message;
}

std::optional<size_t>
WorkerProcess::GetTaskIndex() const
{
    return m_taskIndex;
}

double
WorkerProcess::GetCompletedFraction() const
{
    return m_completedFraction;
}

int
WorkerProcess::GetSocket() const
{
    return m_socket;
}

} // namespace ns3::fddmimo
