// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-flags-fixtures.h"

#include "ns3/double.h"
#include "ns3/fdd-environment.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-radio-flags");

FDD_TEST(BandwidthAndSpacingDetermineNrResourceBlocks)
{
    // The resource block counts are from TS 38.101-1 and TS 38.101-2, Table 5.3.2-1.
    for (const auto& [arguments, resourceBlockCount, slotUs] :
         std::vector<std::tuple<std::vector<std::string>, uint32_t, int>>{
             {{}, 106, 1000},
             {{"--bandwidth=10"}, 52, 1000},
             {{"--subcarrier-spacing=30"}, 51, 500},
             {{"--bandwidth=100"}, 273, 500},
             {{"--bandwidth=100", "--subcarrier-spacing=60"}, 135, 250},
             {{"--bandwidth=400"}, 264, 125}})
    {
        const SlotFormat format =
            MakeCellScenario(ParseArguments(arguments)[0]).cell.CreateMedium()->GetFormat();
        ExpectEqual(format.resourceBlockCount, resourceBlockCount, "resource blocks");
        ExpectEqual(format.duration, MicroSeconds(slotUs), "slot duration");
    }
}

FDD_TEST(FlagsOverrideEnvironment)
{
    CellScenario scenario;
    Environment::Of("rural").ConfigureCell(scenario.cell);
    const RadioFlags flags(ParseArguments(
        {"--bandwidth=20", "--carrier=3.5", "--tx-power=30", "--subbands=9", "--layers=2"})[0]);
    flags.ConfigureHelper(scenario.cell);
    scenario.droppedUsers = 2;
    scenario.warmUp = Time();
    scenario.duration = MilliSeconds(1);
    int checkCount = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        const Ptr<Medium> medium = GetBaseStation(devices)->GetMedium();
        DoubleValue txPower;
        devices.Get(0)->GetAttribute("TxPower", txPower);
        ExpectEqual(txPower.Get(), 30, "transmit power");
        ExpectEqual(medium->GetFrequency(Direction::DOWNLINK), 3.5e9, "carrier");
        ExpectEqual(medium->GetFormat().resourceBlockCount, 106, "resource blocks");
        ExpectEqual(medium->GetFormat().subbandCount, 9, "sub-bands");
        ExpectEqual(medium->GetFormat().exactLayerCount, 2, "layers");
        ++checkCount;
    };
    scenario.Run();
    ExpectEqual(checkCount, 1, "checked cells");
}

FDD_TEST(RelayLinkSnrFollowsPowerAndBandwidth)
{
    const auto measureSnrDb = [](const std::vector<std::string>& arguments) {
        RelayScenario scenario;
        RelayLinkFlags(ParseArguments(arguments, true)[0]).Configure(scenario.link);
        scenario.snrDb.reset();
        scenario.warmUp = Time();
        scenario.duration = MilliSeconds(5);
        double snrDb = 0;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            Simulator::Schedule(MilliSeconds(3), [&snrDb, devices] {
                snrDb = ToDb(DynamicCast<ServingNetDevice>(devices.Get(0))
                                 ->GetMedium()
                                 ->GetLinks()
                                 .GetMeanSnr(0, Direction::DOWNLINK));
            });
        };
        scenario.Run();
        return snrDb;
    };
    ExpectNear(
        measureSnrDb({"--tx-power=33", "--bandwidth=40", "--preset=paper", "--feedback=rvq"}) -
            measureSnrDb({}),
        -10 - ToDb(2),
        1e-6,
        "SNR difference of the first hop");
}

FDD_TEST(FullBufferFillsWideBand)
{
    // A single user at high SNR is scheduled in every slot with the maximum MCS, 7.4063 bit per
    // resource element.
    CellScenario scenario = MakeCellScenario(ParseArguments({"--bandwidth=100",
                                                             "--subcarrier-spacing=30",
                                                             "--antennas=4",
                                                             "--feedback=perfect",
                                                             "--speed=0",
                                                             "--warm-up=40ms",
                                                             "--duration=40ms"})[0]);
    scenario.droppedUsers = 1;
    scenario.snrDb = 60;
    const Metrics metrics = scenario.Run()->GetMetrics();
    const double peakMbps = 273 * 12 * 14 * 2000 * 7.4063 / 1e6;
    ExpectWithin(metrics.goodputMbps.mean / (peakMbps * (1 - metrics.overhead)),
                 0.95,
                 1,
                 "goodput / peak rate of the data resource elements");
}

FDD_TEST(RadioFlagListsProduceResultColumns)
{
    const std::vector<Point> points = ParseArguments({"--bandwidth=10,20",
                                                      "--carrier=2,3.5",
                                                      "--subcarrier-spacing=15,30",
                                                      "--tx-power=30,40",
                                                      "--subbands=4,8",
                                                      "--layers=1,2"});
    ExpectEqual(points.size(), 64, "sweep point count");
    const ResultRow row = points.back().Label(CellFlags(points.back()).Describe());
    for (const auto& [column, expected] : {std::pair{"bandwidth_mhz", "20"},
                                           {"carrier_ghz", "3.5"},
                                           {"subcarrier_spacing_khz", "30"},
                                           {"tx_power_dbm", "40"},
                                           {"subbands", "8"},
                                           {"fixed_layers", "2"}})
    {
        ExpectEqual(row.FindField(column) ? row.FindField(column)->text : "missing",
                    expected,
                    column);
    }
}

FDD_TEST(RadioFlagsThrowOnInvalidCombinations)
{
    for (const auto& [arguments, message] :
         std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{"--bandwidth=100", "--subcarrier-spacing=15"}, "3 to 50 MHz"},
             {{"--subcarrier-spacing=120"}, "--bandwidth is 20 MHz"},
             {{"--subcarrier-spacing=20"}, "must be 15, 30, 60 or 120"},
             {{"--bandwidth=20e6"}, "from 3 to 400 MHz"},
             {{"--carrier=3500"}, "100 GHz"},
             {{"--tx-power=30", "--snr=10"}, "--tx-power would have no effect"},
             {{"--subbands=4"}, "frequency-selective"},
             {{"--subbands=26", "--bandwidth=5", "--channel=3gpp-uma"}, "only 25 resource blocks"},
             {{"--layers=0"}, "--layers is 0"}})
    {
        ExpectThrow(message, [&] { MakeCellScenario(ParseArguments(arguments)[0]).Check(); });
    }
    ExpectThrow("a relay link carries one layer", [] {
        RelayHelper link;
        RelayLinkFlags(ParseArguments({"--layers=2"}, true)[0]).Configure(link);
    });
}

} // namespace

} // namespace ns3::fddmimo::test
