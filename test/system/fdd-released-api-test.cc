// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-records.h"
#include "ns3/fdd-relay-helper.h"
#include "ns3/fdd-stats-helper.h"
#include "ns3/fdd-traffic.h"
#include "ns3/fdd-user-scheduler.h"
#include "ns3/internet-module.h"
#include "ns3/mobility-module.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-released");

// This program uses only the API in the manual of commit e7f8db5. It must continue to work without
// modification.

/// The example scheduler of that manual, which schedules the user with the maximum expected rate.
class BestUser : public UserScheduler
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid =
            TypeId("BestUser").SetParent<UserScheduler>().AddConstructor<BestUser>();
        return tid;
    }

    void Schedule(const SchedulingProblem& problem, std::vector<uint32_t>& scheduledUsers) override
    {
        double maxRate = 0;
        std::vector<double> rates;
        for (uint32_t user = 0; user < problem.users.size(); ++user)
        {
            if (problem.users[user].demand > 0)
            {
                problem.expectedRates({&user, 1}, rates);
                if (rates[0] > maxRate)
                {
                    maxRate = rates[0];
                    scheduledUsers = {user};
                }
            }
        }
    }
};

FDD_TEST(ReleasedManualProgramRunsUnchanged)
{
    NodeContainer nodes(7);
    MobilityHelper mobility;
    mobility.SetPositionAllocator("ns3::GridPositionAllocator",
                                  "DeltaX",
                                  DoubleValue(60),
                                  "GridWidth",
                                  UintegerValue(7),
                                  "Z",
                                  DoubleValue(10));
    mobility.Install(nodes);

    CellHelper cell;
    cell.SetFeedback("ns3::fddmimo::PredictiveFeedback", "Bits", UintegerValue(10));
    cell.SetReportAttribute("Delay", TimeValue(MilliSeconds(5)));
    cell.SetScheduler(BestUser::GetTypeId().GetName());
    cell.AddRelay(nodes.Get(2), nodes.Get(3));
    const NetDeviceContainer devices =
        cell.Install(nodes.Get(0), NodeContainer(nodes.Get(1), nodes.Get(3)));
    const NetDeviceContainer relayLinkDevices =
        RelayHelper().Install(nodes.Get(4), nodes.Get(5), nodes.Get(6));
    CellHelper::AssignStreams(devices, 10);

    InternetStackHelper().Install(nodes);
    Ipv4AddressHelper addresses("10.1.0.0", "255.255.0.0");
    std::vector<Ptr<StatsCollector>> stats;
    for (const NetDeviceContainer& subnet : {devices, relayLinkDevices})
    {
        InstallTraffic({.loadMbps = 10},
                       subnet,
                       addresses.Assign(subnet),
                       subnet.Get(0)->GetNode());
        addresses.NewNetwork();
        stats.push_back(StatsHelper().Install(subnet));
    }
    double streamCount = 0;
    Config::ConnectWithoutContext(
        "/NodeList/*/DeviceList/*/$ns3::fddmimo::BaseStationNetDevice/Sinr",
        Callback<void, const StreamRecord&>([&](const StreamRecord& record) {
            streamCount += record.reception.terms.GetSinr() > 0 ? record.share : 0;
        }));
    Simulator::Stop(Seconds(1));
    Simulator::Run();

    for (const Ptr<StatsCollector>& collector : stats)
    {
        ExpectNear(collector->GetMetrics().goodputMbps.mean, 10, 0.1, "goodput");
    }
    // One layer carries at most 100 Mbit/s, so 10 Mbit/s occupy at least 100 of the 1,000 slots.
    ExpectWithin(streamCount,
                 100,
                 1000,
                 "bandwidth-weighted stream count (at most one stream per resource block)");
}

} // namespace

} // namespace ns3::fddmimo::test
