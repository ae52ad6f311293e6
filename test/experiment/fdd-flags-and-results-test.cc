// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-flags-fixtures.h"
#include "fdd-sweep-fixtures.h"

#include "ns3/config.h"
#include "ns3/fdd-cell-flags.h"
#include "ns3/fdd-cell-scenario.h"
#include "ns3/fdd-jsdm-flags.h"
#include "ns3/fdd-relay-end-net-device.h"
#include "ns3/fdd-relay-link-flags.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/fdd-relay-station.h"
#include "ns3/fdd-report-settings.h"
#include "ns3/fdd-results.h"

#include <filesystem>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-helpers");

FDD_TEST(SweepPointsFollowCommandLineOrder)
{
    std::string pointOrder;
    for (const Point& point : ParseArguments(
             {"--snr=20, -5", "--delay=2 ms;0.5MS,", "--feedback=RVQ", "--preset= Paper"}))
    {
        pointOrder += Concatenate(JsdmFlags(point).snrDb,
                                  "/",
                                  PacketFlags(point).delay.GetMicroSeconds(),
                                  "/",
                                  PacketFlags(point).preset,
                                  " ");
    }
    ExpectEqual(pointOrder,
                "20/2000/paper 20/500/paper -5/2000/paper -5/500/paper ",
                "order of the sweep points");
}

FDD_TEST(UnsetFlagsUseAttributeDefaults)
{
    const Point point = ParseArguments({"--ns3::fddmimo::PredictiveFeedback::Bits=6",
                                        "--ns3::fddmimo::ReportSettings::Delay=7ms",
                                        "--ns3::fddmimo::ReportSettings::Period=7ms",
                                        "--period=2ms"})[0];
    ExpectEqual(JsdmFlags(point).feedbackBits, 6, "bits");
    ExpectEqual(PacketFlags(point).delay, MilliSeconds(7), "delay");
    ExpectEqual(PacketFlags(point).period,
                MilliSeconds(2),
                "period, for which the flag overrides the attribute");
}

FDD_TEST(InvalidFlagsAreRejectedByName)
{
    const std::vector<std::pair<std::string, std::string>> testCases{
        {"--delay=5", "--delay is '5', but needs a unit"},
        {"--warm-up=200", "--warm-up is '200', but needs a unit"},
        {"--duration=500", "--duration is '500', but needs a unit"},
        {"--RngRun=abc", "--RngRun is 'abc'"},
        {"--RngSeed=0", "--RngSeed is 0"},
        {"--ns3::fddmimo::Medium::Fading=0", "must name a subclass of ns3::fddmimo::FadingModel"},
        {"--ns3::fddmimo::Medium::Fading=ns3::Node", "must name a subclass of"},
        {"--ns3::fddmimo::Medium::Fading=ns3::fddmimo::OneRingFading[Rays=x]", "Rays is 'x'"},
        {"--ns3::fddmimo::Medium::Frequency=2GHz", "must be a finite number"},
        {"--ns3::fddmimo::Medium::SlotDuration=1slot", "must be a time"},
        {"--ns3::fddmimo::RelayStation::Mode=up", "must be one of af|df"},
        {"--period=fast", "--period is 'fast'"},
        {"--snr=", "--snr is empty"},
        {"--snr=20dB", "--snr is '20dB'"},
        {"--bits=65", "--bits is 65, but must be from 1 to 64"},
        {"--antennas=-4", "--antennas is -4"},
        {"--users=15", "an entry for each of the 3 groups"},
        {"--dims=8,8", "--dims is '8,8'"},
        {"--selector=best", "must be one of fixed:N, "},
        {"--feedback=magic", "--feedback is 'magic'"},
        {"--runs=0", "--runs is 0"},
        {"--plot=x.eps", ".pdf, .png or .svg"},
        {"--csv=/no/such/directory/x.csv", "--csv cannot write"},
        {"20", "'20' is a positional argument"},
    };
    for (const auto& [argument, message] : testCases)
    {
        ExpectThrow(message, [&argument = argument] {
            const Point point = ParseArguments({argument})[0];
            const CellFlags cellFlags(point);
            const Results results(point);
        });
    }
}

FDD_TEST(CommandLineAttributesOverrideDefaultsAndPresets)
{
    const RelayLinkFlags flags(ParseArguments({"--ns3::fddmimo::RelayStation::Antennas=8",
                                               "--ns3::fddmimo::RelayEndNetDevice::TxPower=10",
                                               "--ns3::fddmimo::ReportSettings::PilotSymbols=4",
                                               "--preset=paper",
                                               "--feedback=rvq"},
                                              true)[0]);
    RelayScenario scenario;
    flags.Configure(scenario.link);
    scenario.duration = MilliSeconds(1);
    int checkedCount = 0;
    scenario.beforeRun = [&](const NetDeviceContainer& devices) {
        const auto source = DynamicCast<RelayEndNetDevice>(devices.Get(0));
        const auto readAttribute = [](Ptr<Object> object, const char* name) {
            StringValue value;
            object->GetAttribute(name, value);
            return std::stod(value.Get());
        };
        ExpectEqual(readAttribute(source->GetRelay(), "Antennas"), 8, "relay antenna count");
        ExpectEqual(readAttribute(source, "Antennas"), 4, "source antenna count");
        ExpectEqual(readAttribute(source, "TxPower"), 10, "source transmit power");
        ExpectEqual(readAttribute(source->GetReportSettings(), "PilotSymbols"), 4, "pilot symbols");
        ++checkedCount;
    };
    scenario.Run();
    ExpectEqual(checkedCount, 1, "links checked");
    ExpectEqual(
        ChannelFlags(ParseArguments({"--ns3::fddmimo::ThreeGppFading::Scenario=UMi"})[0]).name,
        "3gpp-umi",
        "channel name");
}

FDD_TEST(NumericFlagListAddsResultColumn)
{
    const std::vector<Point> points =
        ParseArguments({"--load=1,2.5", "--duration=100ms,1s", "--runs=3"});
    ExpectEqual(points.size(), 4, "point count");
    const ResultRow row = points[2].Label(ResultRow().Result("rate", 1));
    std::string fields;
    for (const auto& field : row.GetFields())
    {
        fields += field.column + "=" + field.text + " ";
    }
    ExpectEqual(fields, "duration_s=0.1 load_mbps=2.5 rate=1 ", "row fields");
}

FDD_TEST(OutputPathsMustNotAliasOtherFiles)
{
    const auto directory = std::filesystem::absolute(CreateTempDirFilename(""));
    const std::string inputPath = directory / "in.svg";
    std::ofstream(inputPath) << "kept";
    std::filesystem::create_symlink(inputPath, directory / "soft");
    std::filesystem::create_hard_link(inputPath, directory / "hard");
    std::filesystem::create_symlink(directory / "new.svg", directory / "ahead");
    for (const char* name : {"./in.svg", "soft", "hard"})
    {
        for (const char* otherFlag :
             {"--weights=", "--plot=", "--ns3::fddmimo::LloydFeedback::Samples="})
        {
            ExpectThrow("must differ", [&] {
                ParseArguments({otherFlag + inputPath, "--csv=" + (directory / name).string()});
            });
        }
    }
    ExpectThrow("must differ", [&] {
        ParseArguments({"--plot=" + (directory / "new.svg").string(),
                        "--csv=" + (directory / "ahead").string()});
    });
    ExpectThrow("may overwrite", [&] {
        PacketFlags(ParseArguments({"--pcap=" + (directory / "x").string(),
                                    "--csv=" + (directory / "x-1-0.pcap").string()})[0]);
    });
    ExpectEqual(ReadTextFile(inputPath), "kept", "contents of the input file");
}

FDD_TEST(CsvEscapesTextAndKeepsExistingFileUntilFinish)
{
    const std::string path = CreateTempDirFilename("rows.csv");
    const std::string partialPath = CreateTempDirFilename("rows.partial.csv");
    const std::string expectedRows = "name,snr,dims,ser,count\n\"'=a,\"\"b\"\"\",-5,8 9,,123457\n";
    std::ofstream(path) << "earlier";
    Results results(ParseArguments({"--csv=" + path})[0]);
    results.Add(ResultRow()
                    .SettingWord("name", "=a,\"b\"")
                    .Setting("snr", -5)
                    .ResultList("dims", {8, 9})
                    .Result("ser", std::nullopt)
                    .Result("count", 123456.7));
    ExpectEqual(ReadTextFile(path), "earlier", "file contents before Finish()");
    ExpectEqual(ReadTextFile(partialPath), expectedRows, "contents of the partial file");
    results.Finish({});
    ExpectEqual(ReadTextFile(path), expectedRows, "file contents after Finish()");
    ExpectTrue(!std::filesystem::exists(partialPath), "Finish() removes the partial file");
}

FDD_TEST(SweepValidatesAllPointsBeforeFirstRun)
{
    for (const auto& [listArgument, message] : {std::pair{"--period=5ms,0.5ms", "Period"},
                                                {"--packet-size=100,0", "packet-size"},
                                                {"--load=1,-1", "the load"},
                                                {"--interval=2ms,1.5ms", "integer number of slots"},
                                                {"--duration=10ms,0.1ms", "duration"}})
    {
        int runCount = 0;
        const auto prepareExperiment = [&](const Point& point) -> PacketExperiment {
            const CellFlags flags(point);
            const auto scenario = std::make_shared<CellScenario>();
            flags.Configure(scenario->cell);
            scenario->beforeRun = [&](const NetDeviceContainer&) { ++runCount; };
            return {flags.packets, scenario, flags.Describe()};
        };
        ExpectThrow(message, [&, listArgument = listArgument] {
            RunPacketSweep("test", ParseArguments({listArgument}), prepareExperiment);
        });
        ExpectEqual(runCount, 0, Concatenate("runs before ", listArgument, " is rejected"));
    }
}

FDD_TEST(TableAlignsColumns)
{
    std::ostringstream table;
    PrintTable(
        table,
        {ResultRow().Setting("bits", 6).Setting("snr", 0, "dB").Result("rate", 1.5, "bit/s/Hz"),
         ResultRow().Setting("bits", 6).Setting("snr", -100, "dB").Result("rate", std::nullopt)});
    ExpectEqual(table.str(),
                "bits=6\n\n snr      rate\n  dB  bit/s/Hz\n   0       1.5\n-100         -\n",
                "table");
}

FDD_TEST(PlotAcceptsAnyFileNameAndLabel)
{
    const std::string path = CreateTempDirFilename("it's a `plot` $(x) \"1\".svg");
    if (std::system("gnuplot --version >/dev/null 2>&1") != 0)
    {
        ExpectThrow("needs gnuplot", [&] { CheckPlotFile(path); });
        return;
    }
    DrawPlot(path,
             {ResultRow().SettingWord("name", "o'clock\n!x").Result("rate", 1),
              ResultRow().SettingWord("name", "b_2").Result("rate", 0)},
             {{"rate", "the rate", "", true}});
    ExpectTrue(ReadTextFile(path).contains("o'clock !x"), "the label is drawn as text");
}

} // namespace

} // namespace ns3::fddmimo::test
