// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-relay-cell-scenario.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-attributes");

/**
 * @return A small cell of stationary users at random positions, whose SNR follows from the path
 *     loss.
 */
CellScenario
MakeStaticCell(const std::string& fading = "ns3::fddmimo::OneRingFading")
{
    CellScenario scenario;
    scenario.cell.SetFading(fading);
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(8));
    scenario.droppedUsers = 3;
    scenario.snrDb.reset();
    scenario.speedKmh = 0;
    scenario.warmUp = MilliSeconds(500);
    scenario.duration = MilliSeconds(100);
    return scenario;
}

/**
 * Set the attribute at `path`, relative to the base station of `scenario`, to `value` at `time`. If
 * `time` is 0, it is set before the simulation starts.
 */
void
SetAttributeAt(Scenario& scenario, Time time, const std::string& path, const std::string& value)
{
    const auto setAttribute = [path, value](const NetDeviceContainer& devices) {
        Config::Set(
            Concatenate("/NodeList/", devices.Get(0)->GetNode()->GetId(), "/DeviceList/0/", path),
            StringValue(value));
    };
    if (time.IsZero())
    {
        scenario.beforeRun = setAttribute;
    }
    else
    {
        ScheduleAction(scenario, time, setAttribute);
    }
}

FDD_TEST(RadioAndFadingChangesAtRunTimeMatchInitialConfiguration)
{
    const std::string oneRing = "ns3::fddmimo::OneRingFading";
    const std::string threeGpp = "ns3::fddmimo::ThreeGppFading";
    for (const auto& [fading, path, value] : std::vector<std::array<std::string, 3>>{
             {oneRing, "TxPower", "3"},
             {oneRing, "NoiseFigure", "15"},
             {oneRing, "Bearing", "40"},
             {oneRing, "Medium/Fading/RingRadius", "5"},
             {"ns3::fddmimo::ExponentialFading", "Medium/Fading/Correlation", "0.95"},
             {threeGpp, "Bearing", "120"},
             {threeGpp, "Medium/Fading/Downtilt", "50"},
             {threeGpp, "Medium/Fading/Scenario", "UMi"}})
    {
        // Channel of link 0 multiplied by its downlink and uplink mean SNRs, with the attribute
        // unchanged, changed before the run, and changed during the run.
        std::vector<ComplexMatrix> scaledChannels;
        for (const int changeTimeMs : {-1, 0, 100})
        {
            CellScenario scenario = MakeStaticCell(fading);
            scenario.warmUp = MilliSeconds(50);
            if (changeTimeMs >= 0)
            {
                SetAttributeAt(scenario, MilliSeconds(changeTimeMs), path, value);
            }
            ScheduleAction(scenario, MilliSeconds(102), [&](const NetDeviceContainer& devices) {
                LinkTable& links = GetBaseStation(devices)->GetMedium()->GetLinks();
                scaledChannels.emplace_back(links.GetChannels(0, Direction::DOWNLINK)[0] *
                                            links.GetMeanSnr(0, Direction::DOWNLINK) *
                                            links.GetMeanSnr(0, Direction::UPLINK));
            });
            scenario.Run();
        }
        ExpectTrue(scaledChannels.at(2).isApprox(scaledChannels[1], 1e-5) &&
                       !scaledChannels[2].isApprox(scaledChannels[0], 0.05),
                   path + " on " + fading);
    }
}

FDD_TEST(ReportSettingsTakeEffectAtRunTime)
{
    CellScenario cell = MakeStaticCell();
    RelayScenario relay;
    relay.duration = MilliSeconds(400);
    for (Scenario* scenario : std::array<Scenario*, 2>{&cell, &relay})
    {
        SetAttributeAt(*scenario, MilliSeconds(50), "Reports/Period", "20ms");
        SetAttributeAt(*scenario, MilliSeconds(50), "Reports/Delay", "2500us");
        std::set<Time> measurementTimes;
        ScheduleAction(*scenario, MilliSeconds(100), [&](const NetDeviceContainer& devices) {
            ConnectTrace<const ReportRecord&>(devices.Get(0),
                                              "Report",
                                              [&](const ReportRecord& record) {
                                                  if (record.event == ReportEvent::APPLIED)
                                                  {
                                                      ExpectEqual(Simulator::Now() -
                                                                      record.measured,
                                                                  MicroSeconds(2500),
                                                                  "report delay");
                                                      measurementTimes.insert(record.measured);
                                                  }
                                              });
        });
        scenario->Run();
        ExpectEqual(measurementTimes.size(), 25, "reports in 500 ms");
    }
}

FDD_TEST(ImmutableAttributeThrowsWhenChangedAtRunTime)
{
    for (const auto& [path, name, value] : std::vector<std::array<std::string, 3>>{
             {"Antennas", "BaseStationNetDevice::Antennas", "16"},
             {"Medium/Bandwidth", "Medium::Bandwidth", "1e7"},
             {"Feedback/Bits", "PredictiveFeedback::Bits", "12"},
             {"LinkControl/TargetBler", "LinkControl::TargetBler", "0.2"},
             {"Grouper/Overlap", "ClusteredGrouper::Overlap", "0.5"}})
    {
        CellScenario scenario = MakeStaticCell();
        SetAttributeAt(scenario, MilliSeconds(10), path, value);
        ExpectThrow(name + " cannot change", [&] { scenario.Run(); });
    }
    CellScenario scenario = MakeStaticCell();
    SetAttributeAt(scenario, MilliSeconds(10), "Antennas", "8");
    ExpectEqual(scenario.Run()->GetMetrics().outage,
                0,
                "outage fraction after setting Antennas to its current value");
}

FDD_TEST(ConfigPathsResolveEveryComponent)
{
    RelayCellScenario scenario;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(2);
    scenario.beforeRun = [&](const NetDeviceContainer&) {
        for (const char* component : {"Medium",
                                      "Feedback",
                                      "Reports",
                                      "LinkControl",
                                      "ErrorModel",
                                      "Scheduler",
                                      "Grouper",
                                      "OuterPrecoder",
                                      "Selector",
                                      "InnerPrecoder",
                                      "TxQueue"})
        {
            ExpectEqual(
                Config::LookupMatches(
                    Concatenate("/NodeList/*/DeviceList/*/$ns3::fddmimo::BaseStationNetDevice/",
                                component))
                    .GetN(),
                1,
                component);
        }
        ExpectEqual(Config::LookupMatches("/NodeList/*/DeviceList/*/Relay").GetN(),
                    2,
                    "relay count");
    };
    scenario.Run();
}

FDD_TEST(HelpersEnforceRangeOfEveryNumericAttribute)
{
    const std::set<std::string> unboundedAttributes{"QueueThreshold", "QueueLimit"};
    int checkedCount = 0;
    for (uint16_t i = 0; i < TypeId::GetRegisteredN(); ++i)
    {
        const TypeId type = TypeId::GetRegistered(i);
        for (size_t k = 0; type.GetGroupName() == "FddMimo" && k < type.GetAttributeN(); ++k)
        {
            const TypeId::AttributeInformation attribute = type.GetAttribute(k);
            const std::string valueType = attribute.checker->GetValueTypeName();
            if ((valueType == "ns3::DoubleValue" || valueType == "ns3::UintegerValue") &&
                !unboundedAttributes.contains(attribute.name))
            {
                ++checkedCount;
                const char* outOfRangeValue =
                    valueType == "ns3::DoubleValue" ? "1e15" : "4000000000";
                ExpectThrow(Concatenate(type.GetName(),
                                        "::",
                                        attribute.name,
                                        " is ",
                                        outOfRangeValue,
                                        ", but must be from "),
                            [&] {
                                MakeCheckedFactory(type.GetName(),
                                                   attribute.name,
                                                   StringValue(outOfRangeValue));
                            });
            }
        }
    }
    ExpectAtLeast(checkedCount, 100, "number of checked attributes");
    ExpectThrow("has no attribute Power",
                [] { CellHelper().SetUserAttribute("Power", DoubleValue(1)); });
}

FDD_TEST(UserTracesMatchBaseStationTracesOfThatUser)
{
    CellScenario scenario = MakeStaticCell();
    std::array<std::array<int, 4>, 2> eventCounts{};
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        for (const uint32_t isUserDevice : {0, 1})
        {
            const auto makeCounter = [&, isUserDevice](size_t traceIndex) {
                return [&, isUserDevice, traceIndex](const auto& record) {
                    eventCounts[isUserDevice][traceIndex] +=
                        isUserDevice == 1 || record.user == 1 ? 1 : 0;
                };
            };
            const Ptr<NetDevice> device = devices.Get(2 * isUserDevice);
            ConnectTrace<const StreamRecord&>(device, "Sinr", makeCounter(0));
            ConnectTrace<const BlockRecord&>(device, "Block", makeCounter(1));
            ConnectTrace<const ReportRecord&>(device, "Report", makeCounter(2));
            ConnectTrace<const CsiRecord&>(device, "Csi", makeCounter(3));
        }
    };
    scenario.Run();
    ExpectTrue(eventCounts[0] == eventCounts[1] && std::ranges::min(eventCounts[0]) > 100,
               "the base station and the user trace equal event counts, each above 100");
}

FDD_TEST(InstallThrowsForRunningBaseStation)
{
    CellScenario scenario = MakeStaticCell();
    ScheduleAction(scenario, MilliSeconds(10), [](const NetDeviceContainer& devices) {
        CellHelper().Install(devices.Get(0)->GetNode(), NodeContainer(1));
    });
    ExpectThrow("with the attribute Attached set to false", [&] { scenario.Run(); });
}

} // namespace

} // namespace ns3::fddmimo::test
