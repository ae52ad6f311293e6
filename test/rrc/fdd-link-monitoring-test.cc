// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-network-fixtures.h"

#include "ns3/fdd-handover-algorithm.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/pointer.h"
#include "ns3/propagation-loss-model.h"
#include "ns3/uinteger.h"

#include <format>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-link-monitoring");

/// Handover algorithm that never triggers, and records the filtered RSRP of cell 0.
class RsrpRecorder : public HandoverAlgorithm
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::fddmimo::test::RsrpRecorder")
                                .SetParent<HandoverAlgorithm>()
                                .AddConstructor<RsrpRecorder>();
        return tid;
    }

    std::optional<uint32_t> Decide(const CellMeasurement& measurement) override
    {
        rsrpDbm[Simulator::Now().GetMilliSeconds()] = measurement.rsrpDbm[0];
        return {};
    }

    static inline std::map<int64_t, double> rsrpDbm; ///< RSRP in dBm, keyed by time in ms
};

/// A user between two cells, with a path loss of 80 dB to cell 1, and initially 70 dB to cell 0.
struct LossStepExperiment
{
    double filterCoefficient{4};      ///< HandoverSettings::FilterCoefficient
    int periodMs{40};                 ///< HandoverSettings::MeasurementPeriod
    uint32_t antennaCount{4};         ///< Antennas per cell
    std::map<int, double> lossesDb{}; ///< Path loss to cell 0, keyed by its start time in ms

    /// Simulate 2.4 s with a T310 of 1 s. @return The times of link failures, in ms.
    std::vector<int64_t> RunSimulation() const
    {
        const std::vector<Sector> sectors{{MakeNode({0, 0, 25}), 0}, {MakeNode({200, 0, 25}), 180}};
        const Ptr<Node> user = MakeNode({100, 0, 1.5});
        const auto loss = CreateObject<MatrixPropagationLossModel>();
        const auto setLoss = [&](double lossDb) {
            loss->SetLoss(sectors[0].node->GetObject<MobilityModel>(),
                          user->GetObject<MobilityModel>(),
                          lossDb);
        };
        loss->SetDefaultLoss(80);
        setLoss(70);
        for (const auto& [timeMs, lossDb] : lossesDb)
        {
            Simulator::Schedule(MilliSeconds(timeMs), [&setLoss, lossDb] { setLoss(lossDb); });
        }
        CellHelper helper;
        helper.SetMediumAttribute("PathLoss", PointerValue(loss));
        helper.SetFeedback("ns3::fddmimo::NoFeedback");
        helper.SetBaseStationAttribute("Antennas", UintegerValue(antennaCount));
        helper.SetHandoverAlgorithm(RsrpRecorder::GetTypeId().GetName());
        helper.SetHandoverAttribute("MeasurementError", DoubleValue(0));
        helper.SetHandoverAttribute("FailureTime", TimeValue(Seconds(1)));
        helper.SetHandoverAttribute("FilterCoefficient", DoubleValue(filterCoefficient));
        helper.SetHandoverAttribute("MeasurementPeriod", TimeValue(MilliSeconds(periodMs)));
        std::vector<int64_t> failureTimesMs;
        ConnectTrace<const HandoverRecord&>(
            helper.InstallNetwork(CreateObject<Node>(), sectors, user).Get(0),
            "Handover",
            [&](const HandoverRecord& record) {
                Require(record.failed && record.to == 1, "expected a recovery in cell 1");
                failureTimesMs.push_back(Simulator::Now().GetMilliSeconds());
            });
        RsrpRecorder::rsrpDbm.clear();
        RunFor(MilliSeconds(2400));
        Simulator::Destroy();
        return failureTimesMs;
    }
};

FDD_TEST(FilterCoefficientRefersTo200Milliseconds)
{
    for (const double k : {0, 4, 12})
    {
        for (const int periodMs : {10, 40, 200})
        {
            LossStepExperiment{k, periodMs, 4, {{401, 78}}}.RunSimulation();
            ExpectNear(
                RsrpRecorder::rsrpDbm.at(400) - RsrpRecorder::rsrpDbm.at(600),
                8 * std::exp2(-k / 4),
                1e-6,
                std::format("the step response at k = {} and a period of {} ms", k, periodMs));
        }
    }
}

FDD_TEST(FailureTimeIsIndependentOfLayer3Filter)
{
    // The sample at 400 ms leaves the evaluation window at 600 ms, when T310 starts.
    for (const double k : {0, 4, 12, 19})
    {
        for (const int periodMs : {40, 400})
        {
            ExpectTrue(LossStepExperiment{k, periodMs, 4, {{401, 110}}}.RunSimulation() ==
                           std::vector<int64_t>{1600},
                       std::format("one failure at 1600 ms, at k = {} and a period of {} ms",
                                   k,
                                   periodMs));
        }
    }
}

FDD_TEST(QoutAndQinApplyToBroadcastBeam)
{
    // With 6 dB of gain, Qout = -8 dB is at a loss of 94 dB, and Qin = -6 dB at 92 dB.
    for (const uint32_t antennaCount : {2, 8})
    {
        const auto countFailures = [&](const std::map<int, double>& lossesDb) {
            return LossStepExperiment{4, 40, antennaCount, lossesDb}.RunSimulation().size();
        };
        ExpectEqual(countFailures({{401, 93.9}}), 0, "failures above Qout");
        ExpectEqual(countFailures({{401, 94.1}}), 1, "failures below Qout");
        ExpectEqual(countFailures({{401, 110}, {1001, 92.1}}),
                    1,
                    "failures after recovery to between Qout and Qin");
        ExpectEqual(countFailures({{401, 110}, {1001, 91.9}}),
                    0,
                    "failures after recovery to above Qin");
    }
}

FDD_TEST(CellChangeFailureRateIsAtMostFivePercentAt120Kmh)
{
    MultiCellScenario scenario;
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(2));
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading", "Subbands", UintegerValue(1));
    scenario.cell.SetFeedback("ns3::fddmimo::NoFeedback");
    scenario.layout.cells = 21;
    scenario.layout.indoorShare = 0;
    scenario.usersPerCell = 1;
    scenario.handsOver = scenario.followsWaypoints = true;
    scenario.speedKmh = 120;
    scenario.traffic.loadMbps = 0;
    scenario.duration = Seconds(12);
    const Metrics metrics = scenario.Run()->GetMetrics();
    const double changeCount = metrics.handovers + metrics.linkFailures;
    ExpectAtLeast(changeCount, 70, "cell changes");
    ExpectWithin(metrics.linkFailures / changeCount,
                 0,
                 0.05,
                 "fraction of cell changes that are link failures");
}

} // namespace

} // namespace ns3::fddmimo::test
