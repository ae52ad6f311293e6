// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/double.h"
#include "ns3/fdd-handover-scenario.h"
#include "ns3/fdd-multi-cell-scenario.h"
#include "ns3/fdd-relay-cell-scenario.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/neighbor-cache-helper.h"
#include "ns3/uinteger.h"

#include <boost/container_hash/hash.hpp>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-random-settings");

/// Generates the random settings of one scenario.
class ScenarioGenerator
{
  public:
    explicit ScenarioGenerator(uint64_t seed)
        : m_random(seed)
    {
    }

    template <typename Value>
    Value DrawValue(std::initializer_list<Value> values)
    {
        return *(values.begin() + m_random.Below(values.size()));
    }

    std::unique_ptr<Scenario> DrawScenario()
    {
        std::unique_ptr<Scenario> scenario;
        switch (m_random.Below(8))
        {
        case 0:
            scenario = DrawRelayLink();
            break;
        case 1:
            scenario = DrawCells<MultiCellScenario>([this](MultiCellScenario& cells) {
                cells.layout.cells = 1 + m_random.Below(5);
                cells.usersPerCell = 1 + m_random.Below(3);
                DrawChannelAndPorts(cells.cell);
                cells.handsOver = DrawValue({false, true});
                cells.followsWaypoints = DrawValue({false, true});
                cells.relaysPerCell = DrawValue({0, 0, 1, 2});
                DrawRelays(cells.cell);
            });
            break;
        case 6:
        case 7:
            scenario = DrawCells<HandoverScenario>([this](HandoverScenario& roadScenario) {
                roadScenario.speedKmh = DrawValue({300, 2000});
                roadScenario.LayRoad(2 + m_random.Below(5),
                                     DrawValue({10, 30}),
                                     10,
                                     1 + m_random.Below(4));
                DrawChannelAndPorts(roadScenario.cell);
            });
            break;
        case 2:
            scenario = DrawCells<RelayCellScenario>([this](RelayCellScenario& cell) {
                cell.nearUsers = m_random.Below(4);
                cell.farUsers = 1 + m_random.Below(5);
                cell.usersPerRelay = 1 + m_random.Below(4);
                cell.choosesRelays = DrawValue({false, true});
                cell.onVehicles = DrawValue({false, true});
                DrawChannelAndPorts(cell.cell);
                DrawRelays(cell.cell);
                cell.farDistance = DrawValue({300, 3000, 20000});
            });
            break;
        case 3:
            scenario = DrawCells<CellScenario>([this](CellScenario& cell) {
                cell.droppedUsers = 1 + m_random.Below(20);
                DrawChannelAndPorts(cell.cell);
            });
            break;
        default:
            scenario = DrawCells<CellScenario>([this](CellScenario& cell) {
                cell.groups.resize(1 + m_random.Below(4));
                for (PinnedGroup& group : cell.groups)
                {
                    group = {180 * m_random.Uniform() - 90,
                             DrawValue({0.0, 0.5, 8.0, 20.0, 60.0}),
                             m_random.Below(7)};
                }
                ++cell.groups[0].userCount;
            });
        }
        scenario->snrDb = DrawValue<std::optional<double>>({{}, -30, 0, 20, 60});
        scenario->speedKmh = DrawValue({0.0, 0.1, 3.0, 25.0, 120.0, 1000.0});
        scenario->traffic = {DrawValue({Transport::UDP, Transport::TCP}),
                             DrawValue<std::optional<double>>({{}, 2, 30})};
        scenario->traffic.direction = DrawValue({TrafficDirection::DOWNLINK,
                                                 TrafficDirection::DOWNLINK,
                                                 TrafficDirection::UPLINK,
                                                 TrafficDirection::BOTH});
        scenario->warmUp = Time();
        scenario->duration = MilliSeconds(250);
        return scenario;
    }

    /// Schedule up to three random attach or detach events for `user`.
    void ScheduleAttachmentChanges(Ptr<NetDevice> user)
    {
        for (uint32_t remainingChanges = m_random.Below(4); remainingChanges > 0;
             --remainingChanges)
        {
            const BooleanValue isAttached(DrawValue({false, true}));
            Simulator::Schedule(MicroSeconds(m_random.Below(250000)), [=] {
                user->SetAttribute("Attached", isAttached);
                // A link state change flushes the ARP cache, and the copies of a broadcast ARP
                // request would invalidate the packet count.
                NeighborCacheHelper().PopulateNeighborCache(NetDeviceContainer(user));
            });
        }
    }

  private:
    void DrawRadio(RadioHelper& helper)
    {
        const std::string feedback = DrawValue({"Predictive",
                                                "Predictive",
                                                "Predictive",
                                                "Rvq",
                                                "Dft",
                                                "Perfect",
                                                "No",
                                                "Unquantised"});
        // Unquantised reports for three sub-bands exceed the uplink capacity, so that setting is
        // rejected.
        m_maxSubbands = feedback == "Unquantised" ? 1 : 3;
        const bool hasBits = feedback == "Predictive" || feedback == "Rvq" || feedback == "Dft";
        helper.SetFeedback("ns3::fddmimo::" + feedback + "Feedback",
                           hasBits ? "Bits" : "",
                           UintegerValue(DrawValue({1, 5, feedback == "Predictive" ? 64 : 9})));
        helper.SetReportAttribute("Period",
                                  TimeValue(MicroSeconds(DrawValue({1000, 2500, 5000, 40000}))));
        helper.SetReportAttribute("Delay",
                                  TimeValue(MicroSeconds(DrawValue({0, 300, 5000, 31000}))));
        helper.SetReportAttribute("LossRate", DoubleValue(DrawValue({0.0, 0.0, 0.3, 1.0})));
        helper.SetReportAttribute("BitErrorRate", DoubleValue(DrawValue({0.0, 0.0, 0.02, 0.5})));
        helper.SetReportAttribute("PilotSymbols", UintegerValue(DrawValue({1, 16})));
        helper.SetLinkControlAttribute("MaxTransmissions", UintegerValue(DrawValue({1, 2, 8})));
        helper.SetLinkControlAttribute("McsTable", StringValue(DrawValue({"qam64", "qam256"})));
        helper.SetLinkControlAttribute("GrantDelay", UintegerValue(DrawValue({0, 4, 30})));
        helper.SetLinkControlAttribute("HarqProcesses", UintegerValue(DrawValue({1, 16})));
    }

    void DrawChannelAndPorts(CellHelper& helper)
    {
        if (DrawValue({false, true}))
        {
            helper.SetFading("ns3::fddmimo::ThreeGppFading",
                             "Subbands",
                             UintegerValue(std::min(DrawValue({1, 3}), m_maxSubbands)),
                             "DualPolarised",
                             BooleanValue(false));
        }
        if (DrawValue({false, false, true}))
        {
            helper.SetBaseStationAttribute("Antennas", UintegerValue(DrawValue({4, 16, 64})));
            helper.SetFeedback(DrawValue({"ns3::fddmimo::TypeOneFeedback",
                                          "ns3::fddmimo::TypeTwoFeedback",
                                          "ns3::fddmimo::PredictiveFeedback"}));
            helper.SetOuterPrecoder("ns3::fddmimo::IdentityPrecoder");
        }
    }

    void DrawRelays(CellHelper& helper)
    {
        helper.SetRelayAttribute("Mode", StringValue(DrawValue({"af", "df", "repeater"})));
        helper.SetRelayAttribute("Antennas", UintegerValue(DrawValue({4, 8})));
        helper.SetRelayAttribute("MaxGain", DoubleValue(DrawValue({0, 90, 200})));
        helper.SetRelayAttribute("Isolation", DoubleValue(DrawValue({60, 115, 400})));
    }

    void DrawHandover(CellHelper& helper)
    {
        helper.SetHandoverAlgorithm("ns3::fddmimo::A3Handover",
                                    "Hysteresis",
                                    DoubleValue(DrawValue({0, 2})),
                                    "TimeToTrigger",
                                    TimeValue(MilliSeconds(DrawValue({0, 10}))));
        helper.SetHandoverAttribute("MeasurementPeriod",
                                    TimeValue(MicroSeconds(DrawValue({1000, 7500, 40000}))));
        helper.SetHandoverAttribute("MeasurementError", DoubleValue(DrawValue({0, 1, 15})));
        helper.SetHandoverAttribute("OutOfSyncSinr", DoubleValue(DrawValue({-8, 10})));
        for (const char* attributeName :
             {"PreparationTime", "InterruptionTime", "FailureTime", "RecoveryTime"})
        {
            helper.SetHandoverAttribute(attributeName,
                                        TimeValue(MilliSeconds(DrawValue({0, 1, 20}))));
        }
    }

    template <typename ScenarioType>
    std::unique_ptr<Scenario> DrawCells(const std::function<void(ScenarioType&)>& configureScenario)
    {
        auto scenario = std::make_unique<ScenarioType>();
        CellHelper& helper = scenario->cell;
        if (DrawValue({false, false, true}))
        {
            helper.UsePaperPreset();
        }
        DrawRadio(helper);
        helper.SetBaseStationAttribute("Antennas", UintegerValue(DrawValue({1, 2, 7, 16, 32})));
        helper.SetSelector(DrawValue<std::string>({"ns3::fddmimo::JointSelector",
                                                   "ns3::fddmimo::FullRankSelector",
                                                   "ns3::fddmimo::LowerBoundSelector",
                                                   "ns3::fddmimo::NeuralSelector"}));
        helper.SetScheduler(DrawValue<std::string>({"ns3::fddmimo::ProportionalFairScheduler",
                                                    "ns3::fddmimo::RoundRobinScheduler",
                                                    "ns3::fddmimo::AllUsersScheduler"}));
        helper.SetUserAttribute("Antennas", UintegerValue(DrawValue({1, 1, 2, 4})));
        helper.SetUserAttribute("PhaseDrift", DoubleValue(DrawValue({0, 0, 20})));
        helper.SetBaseStationAttribute("Evm", DoubleValue(DrawValue({0.0, 0.035})));
        helper.SetReportAttribute("MaxRank",
                                  UintegerValue(m_maxSubbands == 1 ? 1 : DrawValue({1, 2, 3, 4})));
        helper.SetMediumAttribute("MaxLayers", UintegerValue(DrawValue({1, 3, 24, 200})));
        helper.SetMediumAttribute("FrequencySamples", UintegerValue(DrawValue({1, 2, 3})));
        DrawHandover(helper);
        configureScenario(*scenario);
        return scenario;
    }

    std::unique_ptr<Scenario> DrawRelayLink()
    {
        auto scenario = std::make_unique<RelayScenario>();
        RelayHelper& helper = scenario->link;
        DrawRadio(helper);
        helper.SetSourceAttribute("Antennas", UintegerValue(DrawValue({1, 2, 5})));
        helper.SetRelayAttribute("Antennas", UintegerValue(DrawValue({1, 3, 8})));
        helper.SetRelayAttribute("Mode", StringValue(DrawValue({"af", "df", "direct", "best"})));
        helper.SetRelayAttribute("Gain", StringValue(DrawValue({"variable", "fixed"})));
        helper.SetReportAttribute("Pilots", UintegerValue(DrawValue({0, 1, 9})));
        helper.SetFading("ns3::fddmimo::ExponentialFading",
                         "Correlation",
                         DoubleValue(DrawValue({0.0, 0.6, 1.0})));
        return scenario;
    }

    Random m_random;
    int m_maxSubbands{3};
};

/**
 * Runs scenarios with random settings. Traces must be finite and independent of the thread count,
 * and every packet must be received, dropped or still buffered.
 */
class RandomScenariosPreserveInvariants : public Case
{
  public:
    explicit RandomScenariosPreserveInvariants(uint64_t scenarioCount)
        : Case(Concatenate(scenarioCount, " scenarios")),
          m_scenarioCount(scenarioCount)
    {
    }

  private:
    void DoRun() override
    {
        for (uint64_t seed = 0; seed < m_scenarioCount; ++seed)
        {
            try
            {
                ExpectTrue(
                    CheckScenario(seed, 1) == CheckScenario(seed, 3),
                    Concatenate("seed ",
                                seed,
                                ": the traces or their order differ between 1 and 3 threads"));
            }
            catch (const InvalidSetting& error)
            {
                ExpectTrue(false, Concatenate("seed ", seed, ": ", error.what()));
            }
        }
    }

    /// @return An order-dependent hash of the trace records.
    size_t CheckScenario(uint64_t seed, uint32_t threadCount)
    {
        Config::SetDefault("ns3::fddmimo::Medium::Threads", UintegerValue(threadCount));
        size_t hash = 0;
        ScenarioGenerator generator(seed);
        const std::unique_ptr<Scenario> scenario = generator.DrawScenario();
        int64_t inFlightCount = 0;
        int64_t finalInFlightCount = -1;
        int64_t bufferedCount = 0;
        bool isFinite = true;
        scenario->beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const StreamRecord&>(
                devices.Get(0),
                "Sinr",
                [&](const StreamRecord& record) {
                    isFinite = isFinite && std::isfinite(record.reception.terms.GetSinr() +
                                                         record.reception.serTheory);
                    boost::hash_combine(hash,
                                        record.reception.terms.GetSinr() +
                                            record.reception.symbolErrors);
                });
            ConnectTrace<const ReportRecord&>(devices.Get(0),
                                              "Report",
                                              [&](const ReportRecord& record) {
                                                  boost::hash_combine(hash,
                                                                      record.user + record.bits);
                                              });
            ConnectTrace<const BlockRecord&>(devices.Get(0),
                                             "Block",
                                             [&](const BlockRecord& record) {
                                                 boost::hash_combine(hash,
                                                                     record.user + record.bytes);
                                             });
            ConnectTrace<const CsiRecord&>(devices.Get(0), "Csi", [&](const CsiRecord& record) {
                boost::hash_combine(hash, record.nmse);
            });
            for (uint32_t i = 0; i < devices.GetN(); ++i)
            {
                const auto device = DynamicCast<FddNetDevice>(devices.Get(i));
                ConnectTrace<Ptr<const Packet>>(device, "MacTx", [&](Ptr<const Packet>) {
                    ++inFlightCount;
                });
                ConnectTrace<Ptr<const Packet>>(device, "MacRx", [&](Ptr<const Packet>) {
                    --inFlightCount;
                });
                ConnectTrace<Ptr<const Packet>, DropReason, Mac48Address>(
                    device,
                    "Drop",
                    [&](Ptr<const Packet>, DropReason, Mac48Address) { --inFlightCount; });
                Simulator::Schedule(scenario->duration - NanoSeconds(1), [&, device] {
                    finalInFlightCount = inFlightCount;
                    bufferedCount += static_cast<int64_t>(device->GetBufferedPacketCount());
                });
                if (DynamicCast<UserNetDevice>(device))
                {
                    generator.ScheduleAttachmentChanges(device);
                }
            }
        };
        for (const Ptr<StatsCollector>& stats : scenario->RunAll(seed))
        {
            isFinite = isFinite && std::isfinite(stats->GetMetrics().sumRate.mean);
        }
        ExpectTrue(isFinite,
                   Concatenate("seed ", seed, ": an SINR, SER or sum rate is not finite"));
        ExpectEqual(finalInFlightCount,
                    bufferedCount,
                    Concatenate("seed ", seed, ": packets neither received nor dropped"));
        return hash;
    }

    uint64_t m_scenarioCount;
};

const bool g_quickCaseAdded = g_suite.AddCase(new RandomScenariosPreserveInvariants(60));
const bool g_extensiveCaseAdded =
    g_suite.AddCase(new RandomScenariosPreserveInvariants(1000), TestCase::Duration::EXTENSIVE);

} // namespace

} // namespace ns3::fddmimo::test
