// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-sweep-fixtures.h"

#include <csignal>
#include <sys/resource.h>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-output-limits");

/// Limits the size of files that this process and its children write, as `ulimit -f` does.
class FileSizeLimit
{
  public:
    explicit FileSizeLimit(rlim_t maxBytes)
        : m_previousHandler(std::signal(SIGXFSZ, SIG_IGN))
    {
        getrlimit(RLIMIT_FSIZE, &m_previousLimit);
        const rlimit limit{maxBytes, m_previousLimit.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }

    ~FileSizeLimit()
    {
        setrlimit(RLIMIT_FSIZE, &m_previousLimit);
        std::signal(SIGXFSZ, m_previousHandler);
    }

  private:
    void (*m_previousHandler)(int);
    rlimit m_previousLimit{};
};

FDD_TEST(TruncatedOutputThrowsAndKeepsExistingFile)
{
    const std::filesystem::path directory = CreateTempDirFilename("truncated");
    std::vector<std::array<std::string, 3>> outputs{{"--csv=", "rows.csv", ""},
                                                    {"--cdf=", "cdf.csv", ""},
                                                    {"--plot-script=", "plot.gp", ""},
                                                    {"--pcap=", "capture", "-0-0.pcap"}};
    if (std::system("gnuplot --version >/dev/null 2>&1") == 0)
    {
        outputs.push_back({"--plot=", "plot.svg", ""});
        outputs.push_back({"--plot=", "plot.pdf", ""});
    }
    for (const auto& [flag, name, suffix] : outputs)
    {
        std::filesystem::remove_all(directory);
        std::filesystem::create_directories(directory);
        const std::string path = directory / name;
        std::ofstream(path + suffix) << "earlier";
        // One small packet per user stays in the pcap write buffer until the file is closed.
        ExpectThrow(flag == "--plot-script=" ? "cannot be written" : "cannot write", [&] {
            const FileSizeLimit limit(100);
            RunCellSweep("--load=0.03 --packet-size=100 " + flag + path);
        });
        ExpectEqual(ReadTextFile(path + suffix), "earlier", flag);
    }
}

FDD_TEST(OversizedTimeSeriesThrowsBeforeFirstRun)
{
    const auto failOnRun = [&](const NetDeviceContainer&) {
        ExpectTrue(false, "no run starts with an oversized time series");
    };
    ExpectThrow("20000 x 3 x 9, but the limit is 500000",
                [&] { RunCellSweep("--interval=1ms --duration=20s --runs=9", failOnRun); });
    ExpectThrow("120000 rows", [&] {
        RunCellSweep("--interval=1ms --duration=20s --runs=2 --per-user", failOnRun);
    });
    CellScenario scenario;
    scenario.interval = MilliSeconds(1);
    scenario.duration = Seconds(40);
    scenario.beforeRun = failOnRun;
    ExpectThrow("40000 x 15 x 1", [&] { scenario.Run(); });
}

} // namespace

} // namespace ns3::fddmimo::test
