// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-ftp-model-one");

constexpr double FILE_MBIT = 8e-6 * FTP_FILE_BYTES;

FDD_TEST(FtpModelOneArrivalsArePoissonAndIndependentOfUserIndex)
{
    constexpr double EXPECTED_COUNT = 3000;
    std::vector<Time> arrivals =
        DrawFileArrivals({Transport::FTP1, EXPECTED_COUNT * FILE_MBIT}, Seconds(1));
    const auto count = static_cast<double>(arrivals.size());
    ExpectNear(count, EXPECTED_COUNT, TOLERANCE_SIGMAS * std::sqrt(EXPECTED_COUNT), "file count");
    const auto expectFraction =
        [&](double hitCount, double expected, const std::string& description) {
            ExpectNear(hitCount / count,
                       expected,
                       TOLERANCE_SIGMAS * std::sqrt(0.25 / count),
                       description);
        };
    double earlyCount = 0;
    for (size_t user = 0; user < arrivals.size() / 2; ++user)
    {
        earlyCount += arrivals[user] < MilliSeconds(500) ? 1 : 0;
    }
    expectFraction(earlyCount, 0.25, "early arrivals of the first half of the users");
    std::ranges::sort(arrivals);
    double longGapCount = 0;
    for (size_t index = 1; index < arrivals.size(); ++index)
    {
        longGapCount += arrivals[index] - arrivals[index - 1] > Seconds(1 / EXPECTED_COUNT) ? 1 : 0;
    }
    expectFraction(longGapCount, std::exp(-1), "gaps above the mean");
    ExpectThrow("a user for each file",
                [] { DrawFileArrivals({Transport::FTP1, 1e4}, Seconds(9)); });
}

FDD_TEST(FtpModelOneAttachesNewUserPerFileUntilDelivery)
{
    CellScenario pinnedScenario;
    CellScenario randomDropScenario;
    randomDropScenario.droppedUsers = 1;
    MultiCellScenario separateCellScenario;
    separateCellScenario.layout.indoorShare = 0;
    MultiCellScenario networkScenario = separateCellScenario;
    networkScenario.handsOver = true;
    for (CellHelper* cell : {&pinnedScenario.cell,
                             &randomDropScenario.cell,
                             &separateCellScenario.cell,
                             &networkScenario.cell})
    {
        cell->SetBaseStationAttribute("Antennas", UintegerValue(8));
    }
    for (Scenario* scenario : std::array<Scenario*, 4>{&pinnedScenario,
                                                       &randomDropScenario,
                                                       &separateCellScenario,
                                                       &networkScenario})
    {
        scenario->traffic = {Transport::FTP1, 30};
        scenario->warmUp = Time();
        scenario->duration = Seconds(1);
        const RunRecord run = MergeCellRecords(scenario->RunAll());
        std::set<uint32_t> userIndices;
        size_t finishedCount = 0;
        for (const FileRecord& file : run.files)
        {
            ExpectTrue(userIndices.insert(file.userIndex).second, "each user has one file");
            const UserCounters& userCounters = run.total.users.at(file.userIndex);
            ExpectEqual(userCounters.rxBytes, file.rxBytes, "bytes of the user");
            ExpectNear(static_cast<double>(run.total.slotCount - userCounters.detachedSlotCount),
                       1e3 * (file.endTime.value_or(run.endTime) - file.arrivalTime).GetSeconds(),
                       2,
                       "slots in which the user is attached");
            finishedCount += file.rxBytes == FTP_FILE_BYTES ? 1 : 0;
        }
        ExpectEqual(userIndices.size(), run.total.users.size(), "user count");
        ExpectWithin(static_cast<double>(finishedCount), 3, 30, "finished files");
        ExpectEqual(Summarise({&run, 1}).drops, 0, "drops");
    }
}

FDD_TEST(FtpModelOneExcludesWarmUpUsersFromDistribution)
{
    CellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(4));
    scenario.traffic = {Transport::FTP1, 150};
    scenario.duration = MilliSeconds(200);
    const Ptr<StatsCollector> stats = scenario.Run();
    const RunRecord& run = stats->GetRecord();
    ExpectTrue(std::ranges::count_if(run.total.users, &UserCounters::rxBytes) >
                   std::ssize(run.files),
               "files of the warm-up are still being delivered");
    const Metrics metrics = stats->GetMetrics();
    ExpectTrue(!metrics.userMbps.empty() && metrics.userMbps == metrics.fileMbps,
               "a user's goodput is the throughput of its file");
}

FDD_TEST(FtpModelOneThrowsForScenarioWithFixedUsers)
{
    RelayScenario scenario;
    scenario.traffic = {Transport::FTP1, 10};
    ExpectThrow("fixed users; use ftp", [&] { scenario.Run(); });
}

} // namespace

} // namespace ns3::fddmimo::test
