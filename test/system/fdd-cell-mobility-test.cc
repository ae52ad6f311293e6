// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/constant-velocity-mobility-model.h"
#include "ns3/double.h"
#include "ns3/fdd-groups.h"
#include "ns3/node.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-cell-mobility");

CellScenario
MakeScenarioWithSpeed(double speedKmh)
{
    CellScenario scenario;
    scenario.speedKmh = speedKmh;
    scenario.duration = Seconds(1);
    return scenario;
}

void
ScheduleAttachment(Ptr<NetDevice> device, bool isAttached, Time time)
{
    Simulator::Schedule(time, [=] { device->SetAttribute("Attached", BooleanValue(isAttached)); });
}

FDD_TEST(DefaultsDoublePaperPresetRateWithEqualFeedbackBits)
{
    for (const double speedKmh : {1, 3, 10, 30, 60})
    {
        CellScenario scenario = MakeScenarioWithSpeed(speedKmh);
        const Metrics defaultMetrics = scenario.Run()->GetMetrics();
        scenario.cell.UsePaperPreset();
        const Metrics paperMetrics = scenario.Run()->GetMetrics();
        const std::string description = Concatenate(speedKmh, " km/h: ");
        ExpectAtLeast(defaultMetrics.sumRate.mean / paperMetrics.sumRate.mean,
                      speedKmh == 3 ? 3 : 2,
                      description + "sum rate");
        // The gain in sum rate must not be lost to overhead or link adaptation.
        ExpectAtLeast(defaultMetrics.goodputMbps.mean / paperMetrics.goodputMbps.mean,
                      defaultMetrics.sumRate.mean / paperMetrics.sumRate.mean,
                      description + "goodput");
        ExpectEqual(defaultMetrics.feedbackBps,
                    speedKmh < 60 ? paperMetrics.feedbackBps : 0,
                    description + "feedback bits");
        ExpectWithin(defaultMetrics.fairness.value_or(0), 0.9, 1, description + "fairness");
    }
}

FDD_TEST(GoodputToleratesReportLossBitErrorsAndMoreRays)
{
    const double baselineGoodput = MakeScenarioWithSpeed(3).Run()->GetMetrics().goodputMbps.mean;
    const auto measureGoodputRatio = [&](const std::function<void(CellHelper&)>& configure) {
        CellScenario scenario = MakeScenarioWithSpeed(3);
        configure(scenario.cell);
        return scenario.Run()->GetMetrics().goodputMbps.mean / baselineGoodput;
    };
    ExpectWithin(measureGoodputRatio([](CellHelper& cell) {
                     cell.SetReportAttribute("LossRate", DoubleValue(0.1));
                 }),
                 0.85,
                 0.99,
                 "goodput ratio with a LossRate of 0.1");
    ExpectWithin(measureGoodputRatio([](CellHelper& cell) {
                     cell.SetReportAttribute("BitErrorRate", DoubleValue(0.003));
                 }),
                 0.8,
                 0.99,
                 "goodput ratio with a BitErrorRate of 0.003");
    ExpectWithin(measureGoodputRatio([](CellHelper& cell) {
                     cell.SetFading("ns3::fddmimo::OneRingFading", "Rays", UintegerValue(512));
                 }),
                 0.93,
                 1.07,
                 "goodput ratio with 512 rays");
}

FDD_TEST(PrecoderUsesStatisticalBeamsWhenReportsAreStale)
{
    // Ideal statistics are used because measured statistics would have different errors for each
    // scheme.
    CellScenario scenario = MakeScenarioWithSpeed(250);
    scenario.cell.SetStatistics("ns3::fddmimo::IdealStatistics");
    scenario.cell.SetReportAttribute("Delay", TimeValue(MilliSeconds(20)));
    double streamCount = 0;
    double statisticalBeamCount = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord& record) {
            ++streamCount;
            statisticalBeamCount += record.csiAge ? 0 : 1;
        });
    };
    // The two schemes draw different block errors, which changes the goodput of a single run by
    // about 2%.
    const auto sumGoodput = [&] {
        double sum = 0;
        for (uint32_t run = 0; run < 4; ++run)
        {
            sum += scenario.Run(run)->GetMetrics().goodputMbps.mean;
        }
        return sum;
    };
    const double goodput = sumGoodput();
    ExpectWithin(statisticalBeamCount / streamCount,
                 0.99,
                 1,
                 "fraction of streams with statistical beams");
    scenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
    ExpectWithin(goodput / sumGoodput(), 0.97, 1.03, "goodput relative to NoFeedback");
}

FDD_TEST(SelectedDimensionsApproachBestFixedDimensions)
{
    for (const double speedKmh : {5, 12})
    {
        CellScenario scenario = MakeScenarioWithSpeed(speedKmh);
        const double selectorGoodput = scenario.Run()->GetMetrics().goodputMbps.mean;
        double maxFixedGoodput = 0;
        for (const uint32_t dimension : {3, 5, 8, 14})
        {
            scenario.cell.SetSelector("ns3::fddmimo::FixedSelector",
                                      "Dimension",
                                      UintegerValue(dimension));
            maxFixedGoodput =
                std::max(maxFixedGoodput, scenario.Run()->GetMetrics().goodputMbps.mean);
        }
        ExpectWithin(selectorGoodput / maxFixedGoodput, 0.93, 1.2, Concatenate(speedKmh, " km/h"));
    }
}

FDD_TEST(GoodputAdaptsAfterSpeedChange)
{
    CellScenario scenario = MakeScenarioWithSpeed(12);
    scenario.duration = Seconds(4);
    scenario.interval = Seconds(1);

    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        Simulator::Schedule(Seconds(1.2), [devices] {
            for (uint32_t i = 1; i < devices.GetN(); ++i)
            {
                devices.Get(i)->GetNode()->GetObject<ConstantVelocityMobilityModel>()->SetVelocity(
                    {3 / 3.6, 0, 0});
            }
        });
    };
    const double finalGoodput = scenario.Run()->GetMetrics({.interval = 3}).goodputMbps.mean;
    ExpectWithin(finalGoodput / MakeScenarioWithSpeed(3).Run()->GetMetrics().goodputMbps.mean,
                 0.85,
                 1.15,
                 "goodput relative to a constant speed of 3 km/h");
}

FDD_TEST(UsersAttachAndDetachAtRunTime)
{
    for (const bool usePaperPreset : {false, true})
    {
        CellScenario scenario = MakeShortScenario(usePaperPreset);
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(800);
        scenario.interval = MilliSeconds(200);
        int linkChangeCount = 0;
        int outdatedReportCount = 0;
        size_t queuedCount = 0;
        size_t droppedCount = 0;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            // User 0 is detached in interval 1, user 7 in interval 0, and all users in interval 2.
            devices.Get(8)->SetAttribute("Attached", BooleanValue(false));
            devices.Get(1)->AddLinkChangeCallback(Callback<void>([&] { ++linkChangeCount; }));
            ScheduleAttachment(devices.Get(1), false, MicroSeconds(198500));
            ScheduleAttachment(devices.Get(8), true, MilliSeconds(200));
            for (uint32_t i = 1; i < devices.GetN(); ++i)
            {
                ScheduleAttachment(devices.Get(i), false, MicroSeconds(398500));
                ScheduleAttachment(devices.Get(i), true, MilliSeconds(600));
            }
            Simulator::Schedule(MicroSeconds(198600), [&, devices] {
                queuedCount = GetBaseStation(devices)->CountUndeliveredPackets(0);
            });
            ConnectTrace<Ptr<const Packet>, DropReason, Mac48Address>(
                devices.Get(0),
                "Drop",
                [&](Ptr<const Packet>, DropReason reason, Mac48Address) {
                    droppedCount +=
                        reason == DropReason::LINK_DOWN && Simulator::Now() < MilliSeconds(300) ? 1
                                                                                                : 0;
                });
            ConnectTrace<const ReportRecord&>(devices.Get(0),
                                              "Report",
                                              [&](const ReportRecord& record) {
                                                  outdatedReportCount +=
                                                      record.event == ReportEvent::OUTDATED &&
                                                              Simulator::Now() < MilliSeconds(300)
                                                          ? 1
                                                          : 0;
                                              });
        };
        const Ptr<StatsCollector> stats = scenario.Run();
        for (uint32_t interval = 0; interval < 4; ++interval)
        {
            for (const uint32_t user : {0, 1, 7})
            {
                const bool isDetached =
                    interval == 2 || (user == 0 && interval == 1) || (user == 7 && interval == 0);
                ExpectEqual(stats->GetMetrics({user, interval}).rxPackets == 0,
                            isDetached,
                            Concatenate("user ", user, " in interval ", interval));
            }
        }
        ExpectEqual(linkChangeCount, 2, "link changes");
        ExpectTrue(queuedCount > 0 && droppedCount == queuedCount,
                   "the packets queued for the detached user are dropped with reason LINK_DOWN");
        ExpectEqual(outdatedReportCount, 1, "outdated reports (only that of the detached user)");
    }
}

FDD_TEST(RegroupingCausesNoStarvationOrPacketDrops)
{
    CellScenario scenario = MakeScenarioWithSpeed(50);
    scenario.droppedUsers = 30;
    scenario.snrDb.reset();
    scenario.duration = Seconds(4);
    scenario.traffic.loadMbps = 30;
    int designCount = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        ConnectTrace<const Dimensions&>(devices.Get(0), "Design", [&](const Dimensions&) {
            ++designCount;
        });
    };
    const Ptr<StatsCollector> stats = scenario.Run();
    // The upper bound is one design per RefreshPeriod (21 in 4.2 s), plus two during the start-up.
    ExpectWithin(designCount, 4, 21 + 2, "outer precoder designs");
    ExpectEqual(stats->GetMetrics().drops, 0, "drops");
    for (uint32_t user = 0; user < 30; ++user)
    {
        ExpectNear(stats->GetMetrics({user}).goodputMbps.mean, 1, 0.03, "goodput");
    }
}

FDD_TEST(NeuralFeedbackMatchesLloydInCellSimulation)
{
    const auto measureSumRate = [](const std::string& feedback) {
        CellScenario scenario = MakeScenarioWithSpeed(10);
        scenario.cell.SetFeedback("ns3::fddmimo::" + feedback, "Bits", UintegerValue(6));
        return scenario.Run()->GetMetrics().sumRate.mean;
    };
    ExpectWithin(measureSumRate("NeuralFeedback") / measureSumRate("LloydFeedback"),
                 0.97,
                 1.03,
                 "sum rate");
}

} // namespace

} // namespace ns3::fddmimo::test
