// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-fixtures.h"

#include "ns3/applications-module.h"
#include "ns3/double.h"
#include "ns3/fdd-addressing.h"
#include "ns3/fdd-files.h"
#include "ns3/fdd-handover-algorithm.h"
#include "ns3/fdd-handover-scenario.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/object-vector.h"

namespace ns3::fddmimo::test
{
namespace
{

Suite g_suite("fdd-mimo-handover");

/**
 * @return A vehicle at 120 km/h that passes `cellCount` cells of 8 antennas, 100 m apart, with 5
 *     Mbit/s of UDP traffic.
 */
HandoverScenario
MakeRoadScenario(uint32_t cellCount)
{
    HandoverScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
    scenario.speedKmh = 120;
    scenario.duration = scenario.LayRoad(cellCount, 100, 10, 1);
    scenario.traffic.loadMbps = 5;
    return scenario;
}

/**
 * Handover algorithm that selects the other of two cells at every measurement. With any other cell
 * count, it returns an invalid cell index.
 */
class PingPongHandover : public HandoverAlgorithm
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::fddmimo::test::PingPongHandover")
                                .SetParent<HandoverAlgorithm>()
                                .AddConstructor<PingPongHandover>();
        return tid;
    }

    std::optional<uint32_t> Decide(const CellMeasurement& measurement) override
    {
        return 1 - measurement.servingCell + (measurement.rsrpDbm.size() == 2 ? 0 : 100);
    }
};

FDD_TEST(A3TriggersAfterNeighbourExceedsHysteresisForTimeToTrigger)
{
    const auto algorithm = CreateObjectWithAttributes<A3Handover>("Hysteresis",
                                                                  DoubleValue(3),
                                                                  "TimeToTrigger",
                                                                  TimeValue(MilliSeconds(100)));
    const auto decideTargetCell = [&](int64_t timeMs, const std::vector<double>& rsrpDbm) {
        return algorithm->Decide({MilliSeconds(timeMs), 0, rsrpDbm}).value_or(0);
    };
    ExpectEqual(decideTargetCell(0, {-80, -76, -90}),
                0,
                "target cell when the A3 condition is first met");
    ExpectEqual(decideTargetCell(60, {-80, -77.1, -90}),
                0,
                "target cell when the neighbour is within the hysteresis");
    ExpectEqual(decideTargetCell(120, {-80, -76, -90}),
                0,
                "target cell after TimeToTrigger restarts");
    ExpectEqual(decideTargetCell(180, {-80, -76, -60}), 0, "target cell 60 ms after the restart");
    ExpectEqual(decideTargetCell(220, {-80, -76, -60}),
                1,
                "target cell before TimeToTrigger of the strongest neighbour expires");
    ExpectEqual(decideTargetCell(280, {-80, -76, -60}),
                2,
                "target cell after TimeToTrigger of the strongest neighbour expires");
}

FDD_TEST(HandoverOccursAtPathLossMarginAndInterruptsData)
{
    HandoverScenario scenario = MakeRoadScenario(2);
    scenario.cell.SetHandoverAttribute("MeasurementError", DoubleValue(0));
    scenario.cell.SetHandoverAttribute("FilterCoefficient", DoubleValue(0));
    scenario.cell.SetHandoverAttribute("MeasurementPeriod", TimeValue(MilliSeconds(1)));
    scenario.traffic.loadMbps.reset();
    std::vector<double> marginsDb;
    Time handoverTime;
    Time lastBlockTime;
    Time maxBlockGap;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        const auto vehicle = devices.Get(1)->GetNode()->GetObject<MobilityModel>();
        ConnectTrace<const HandoverRecord&>(
            devices.Get(0),
            "Handover",
            [&, vehicle = PeekPointer(vehicle)](const HandoverRecord& record) {
                // The A3 condition was first met 90 ms earlier: 40 ms of TimeToTrigger and 50 ms of
                // PreparationTime.
                const Vector triggerPosition =
                    vehicle->GetPosition() - Vector(0.09 * 120 * KMH, 0, 0);
                marginsDb.push_back(
                    37.6 *
                    std::log10(CalculateDistance(triggerPosition, scenario.masts[0].position) /
                               CalculateDistance(triggerPosition, scenario.masts[1].position)));
                ExpectTrue(record.from == 0 && record.to == 1 && !record.failed && !record.pingPong,
                           "fields of the handover record");
                handoverTime = Simulator::Now();
            });
        ConnectTrace<const BlockRecord&>(devices.Get(0), "Block", [&](const BlockRecord&) {
            maxBlockGap =
                Max(maxBlockGap, Simulator::Now() - std::exchange(lastBlockTime, Simulator::Now()));
        });
    };
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectEqual(marginsDb.size(), 1, "handovers");

    // The margin changes by 0.02 dB per slot.
    ExpectWithin(marginsDb.at(0), 2, 2.04, "handover margin in dB");
    ExpectEqual(maxBlockGap, MilliSeconds(41), "maximum gap between transport blocks");
    ExpectTrue(metrics.handovers == 1 && metrics.cell == 1 && metrics.linkFailures == 0,
               "handover metrics");
}

FDD_TEST(UdpIsLosslessAndOrderedAcrossFiveHandovers)
{
    HandoverScenario scenario = MakeRoadScenario(6);
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading",
                            "Scenario",
                            StringValue("UMi"),
                            "Subbands",
                            UintegerValue(2));
    scenario.traffic.direction = TrafficDirection::BOTH;
    scenario.backhaul = MilliSeconds(5);
    PacketDeliveryLog downlinkLog;
    PacketDeliveryLog uplinkLog;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        downlinkLog.ConnectDevices(devices.Get(0), devices.Get(1));
        uplinkLog.ConnectDevices(devices.Get(1), devices.Get(0));
    };
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectTrue(metrics.handovers + metrics.linkFailures >= 5 && metrics.cell == 5,
               "the vehicle reaches the last cell");
    ExpectTrue(downlinkLog.IsLosslessAndOrdered(30) && uplinkLog.IsLosslessAndOrdered(30),
               "every packet is delivered once and in order");
    ExpectEqual(metrics.drops, 0, "packet drops");
    ExpectNear(metrics.goodputMbps.mean, 5, 0.03, "goodput");
    ExpectNear(metrics.uplinkMbps.mean, 5, 0.03, "uplink goodput");
}

FDD_TEST(InFlightBlocksSurviveHandoversOfCustomAlgorithm)
{
    HandoverScenario scenario = MakeRoadScenario(2);
    scenario.masts[1].position = scenario.masts[0].position + Vector(1, 0, 0);
    scenario.cell.SetHandoverAlgorithm(PingPongHandover::GetTypeId().GetName());
    scenario.cell.SetHandoverAttribute("PreparationTime", TimeValue(MilliSeconds(20)));
    scenario.cell.SetHandoverAttribute("InterruptionTime", TimeValue(MilliSeconds(3)));
    scenario.cell.SetLinkControlAttribute("TargetBler", DoubleValue(0.5));
    scenario.traffic = {.direction = TrafficDirection::BOTH};
    scenario.warmUp = Time();
    scenario.duration = Seconds(2);
    PacketDeliveryLog downlinkLog;
    PacketDeliveryLog uplinkLog;
    int64_t pendingReportCount = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        downlinkLog.ConnectDevices(devices.Get(0), devices.Get(1));
        uplinkLog.ConnectDevices(devices.Get(1), devices.Get(0));
        ConnectTrace<const ReportRecord&>(devices.Get(0),
                                          "Report",
                                          [&](const ReportRecord& record) {
                                              pendingReportCount +=
                                                  record.event == ReportEvent::MADE ? 1 : -1;
                                          });
    };
    const Metrics metrics = scenario.Run()->GetMetrics();
    ExpectEqual(metrics.handovers, 49, "handovers (one per measurement after the first)");
    ExpectEqual(metrics.pingPongs, 48, "ping-pongs");
    ExpectTrue(downlinkLog.receivedUids.size() > 2000 && uplinkLog.receivedUids.size() > 2000 &&
                   downlinkLog.IsLosslessAndOrdered(400) && uplinkLog.IsLosslessAndOrdered(400),
               "every packet is delivered once and in order");
    ExpectWithin(static_cast<double>(pendingReportCount), 0, 2, "reports without a final event");

    scenario.LayRoad(3, 100, 10, 1);
    ExpectThrow("but the cell count is 3", [&] { scenario.Run(); });
}

FDD_TEST(TcpContinuesAcrossHandoversAndLinkFailures)
{
    RaiseTcpDefaults();
    for (const bool isHandoverEnabled : {true, false})
    {
        HandoverScenario scenario = MakeRoadScenario(6);
        scenario.cell.SetMediumAttribute("Bandwidth", DoubleValue(5e6));
        scenario.cell.SetHandoverAlgorithm(isHandoverEnabled ? "ns3::fddmimo::A3Handover"
                                                             : "ns3::fddmimo::NoHandover");
        scenario.traffic = {Transport::TCP};
        scenario.backhaul = MilliSeconds(5);
        scenario.duration = Seconds(16);
        scenario.interval = MilliSeconds(500);
        const Ptr<StatsCollector> stats = scenario.Run();
        for (uint32_t interval = 0; interval < 32; ++interval)
        {
            ExpectTrue(stats->GetMetrics({0, interval}).goodputMbps.mean > 1,
                       Concatenate("interval ", interval));
        }
        const Metrics metrics = stats->GetMetrics();
        ExpectEqual(metrics.handovers, isHandoverEnabled ? 5 : 0, "handovers");
        ExpectWithin(metrics.linkFailures,
                     isHandoverEnabled ? 0 : 4,
                     isHandoverEnabled ? 0 : 5,
                     "radio link failures");
    }
}

/**
 * Checks the serving cells in a UMa network of 21 cells with wrap-around, whose users follow random
 * waypoints at 30 km/h.
 */
class ServingCellStaysNearStrongestCell : public Case
{
  public:
    ServingCellStaysNearStrongestCell(uint32_t usersPerCell,
                                      int durationSeconds,
                                      double minFraction)
        : Case(Concatenate("ServingCellStaysNearStrongestCell for ", durationSeconds, " s")),
          m_usersPerCell(usersPerCell),
          m_durationSeconds(durationSeconds),
          m_minFraction(minFraction)
    {
    }

  private:
    void DoRun() override;

    uint32_t m_usersPerCell;
    int m_durationSeconds;
    double m_minFraction; ///< Minimum fraction of samples within 3 dB of the strongest cell
};

// The 168 samples of the short run have a standard error of 0.017 at a fraction of 0.95.
const bool g_isShortCaseAdded =
    g_suite.AddCase(new ServingCellStaysNearStrongestCell(1, 8, 0.95 - TOLERANCE_SIGMAS * 0.017));
const bool g_isLongCaseAdded = g_suite.AddCase(new ServingCellStaysNearStrongestCell(5, 60, 0.9),
                                               TestCase::Duration::EXTENSIVE);

void
ServingCellStaysNearStrongestCell::DoRun()
{
    MultiCellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(2));
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(1));
    scenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
    scenario.layout.cells = 21;
    scenario.layout.indoorShare = 0;
    scenario.usersPerCell = m_usersPerCell;
    scenario.handsOver = scenario.followsWaypoints = true;
    scenario.speedKmh = 30;
    scenario.traffic.loadMbps = 0;
    scenario.duration = Seconds(m_durationSeconds);
    RunningMean nearStrongestFraction;
    for (int second = 1; second <= m_durationSeconds; ++second)
    {
        ScheduleAction(scenario, Seconds(second + 0.017), [&](const NetDeviceContainer& devices) {
            const auto gateway = DynamicCast<ServingNetDevice>(devices.Get(0));
            ObjectVectorValue cells;
            gateway->GetAttribute("Cells", cells);
            const auto describeRadio = [](Ptr<Object> object) {
                return dynamic_cast<RadioOwner&>(*object).GetRadioConfig(
                    *DynamicCast<NetDevice>(object)->GetNode());
            };
            for (uint32_t user = 0; user + 1 < devices.GetN(); ++user)
            {
                std::vector<double> gains;
                for (size_t cell = 0; cell < cells.GetN(); ++cell)
                {
                    gains.push_back(gateway->GetMedium()->GetLinks().GetCouplingGain(
                        describeRadio(cells.Get(cell)),
                        describeRadio(devices.Get(user + 1))));
                }
                nearStrongestFraction.Add(gains[gateway->GetServiceStatus(user).cell] * FromDb(3) >=
                                                  std::ranges::max(gains)
                                              ? 1
                                              : 0);
            }
        });
    }
    ExpectWithin(scenario.Run()->GetMetrics().handovers,
                 5,
                 21.0 * m_usersPerCell * m_durationSeconds,
                 "handovers");
    ExpectWithin(nearStrongestFraction.GetEstimate().mean,
                 m_minFraction,
                 1,
                 "fraction of samples within 3 dB of the strongest cell");
}

FDD_TEST(UsersAreAddedAndRemovedAtRunTime)
{
    for (const bool isNetwork : {true, false})
    {
        CellHelper helper;
        helper.SetBaseStationAttribute("Antennas", UintegerValue(8));
        const Ptr<Node> baseStation = MakeNode({0, 0, 25});
        const Ptr<Node> initialUser = MakeNode({100, 50, 1.5});
        const Ptr<Node> existingNode = MakeNode({900, 0, 1.5});
        const std::vector<Sector> sectors{{baseStation, 0}, {MakeNode({1000, 0, 25}), 180}};
        const NetDeviceContainer devices =
            isNetwork ? helper.InstallNetwork(CreateObject<Node>(), sectors, initialUser)
                      : helper.Install(baseStation, initialUser);
        const Ptr<Node> server = devices.Get(0)->GetNode();
        InternetStackHelper().Install(NodeContainer(server, initialUser, existingNode));
        Ipv4InterfaceContainer interfaces = AddressCell(devices, 0);
        InstallTraffic({.loadMbps = 2}, devices, interfaces, server);
        const Ptr<StatsCollector> stats = StatsHelper().Install(devices);
        RunFor(MilliSeconds(700));

        const Ptr<Node> newNode = MakeNode({100, -50, 1.5});
        InternetStackHelper().Install(newNode);
        for (const Ptr<Node>& node : {newNode, existingNode})
        {
            const InetSocketAddress sinkAddress(
                AddressUser(helper.AddUser(devices.Get(0), node), interfaces),
                80);
            PacketSinkHelper("ns3::TcpSocketFactory", sinkAddress).Install(node);
            BulkSendHelper download("ns3::TcpSocketFactory", sinkAddress);
            download.SetAttribute("MaxBytes", UintegerValue(100000));
            download.Install(server);
        }
        devices.Get(1)->SetAttribute("Attached", BooleanValue(false));
        RunFor(MilliSeconds(1500));
        const std::vector<UserCounters>& users = stats->GetRecord().total.users;
        ExpectEqual(users.size(), 3, "user count");
        ExpectNear(static_cast<double>(users[0].rxBytes),
                   2e6 / 8 * 0.5,
                   3000,
                   "bytes of user 0 before it detached");
        ExpectTrue(users[1].rxBytes == 100000 && users[2].rxBytes == 100000,
                   "the added users complete their downloads");
        ExpectTrue(users[0].cellIndex == -1 && users[1].cellIndex == 0 &&
                       users[2].cellIndex == (isNetwork ? 1 : 0),
                   "serving cells");
        Simulator::Destroy();
    }
}

FDD_TEST(VehicleIsAttachedBetweenFirstAndLastTraceRecord)
{
    const std::string path = CreateTempDirFilename("vehicles.tcl");
    WriteFile(path, {R"trace($node_(3) set X_ 650000
$node_(3) set Y_ 5300000
$ns_ at 900.0 "$node_(3) setdest 650000 5300000 0.00"
$ns_ at 901.0 "$node_(3) setdest 650020 5300000 20"
$ns_ at 902.0 "$node_(3) setdest 650040 5300000 20"
$node_(7) set X_ 653000
$node_(7) set Y_ 5301000
$ns_ at 901.0 "$node_(7) setdest 653020 5301000 20"
$ns_ at 903.0 "$node_(7) setdest 653040 5301000 20"
)trace"});
    HandoverScenario scenario = MakeRoadScenario(1);
    scenario.vehicles = ReadNs2Vehicles(path);
    scenario.start = Seconds(900);
    scenario.CoverVehicles(500, 25);
    scenario.traffic.loadMbps = 4;
    scenario.duration = Seconds(4);
    scenario.interval = Seconds(1);
    const Ptr<StatsCollector> stats = scenario.Run();
    ExpectEqual(scenario.masts.size(), 2, "cell count for two short routes 3 km apart");
    for (uint32_t user = 0; user < 2; ++user)
    {
        for (uint32_t second = 0; second < 4; ++second)
        {
            const Metrics metrics = stats->GetMetrics({user, second});
            const bool isPresent = second == user || second == user + 1;
            ExpectNear(metrics.goodputMbps.mean,
                       isPresent ? 2 : 0,
                       0.05,
                       Concatenate("user ", user, " in second ", second));
            ExpectTrue(metrics.cell.has_value() == isPresent && metrics.outage == 0 &&
                           metrics.distance < 290,
                       "serving cell, outage and distance");
        }
    }
    ExpectNear(stats->GetMetrics().goodputP5Mbps,
               2,
               0.05,
               "5th percentile of the goodput, averaged over each user's attached time");
}

FDD_TEST(HandoverScenarioRejectsDropBasedFading)
{
    HandoverScenario scenario = MakeRoadScenario(2);
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "DropBased", BooleanValue(true));
    ExpectThrow("DropBased", [&] { scenario.Check(); });
}

} // namespace
} // namespace ns3::fddmimo::test
