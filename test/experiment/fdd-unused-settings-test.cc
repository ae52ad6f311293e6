// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-flags-fixtures.h"

#include "ns3/config.h"
#include "ns3/fdd-attribute-usage.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-medium.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-unused-settings");

/// Validate and build the scenario of each point of the cell sweep that `arguments` define.
void
CheckCellSweep(std::vector<std::string> arguments)
{
    Config::Reset();
    arguments.emplace_back("--antennas=16");
    const std::vector<Point> points = ParseArguments(arguments);
    JsdmFlags::CheckSweep(points);
    RequireAttributesUsed([&] {
        for (const Point& point : points)
        {
            MakeCellScenario(point).Check();
        }
    });
}

FDD_TEST(FlagMustBeUsedBySomeRow)
{
    for (const std::string scheme : {"type1", "perfect", "none", "genie", "unquantized"})
    {
        ExpectThrow("--bits has no effect",
                    [&] { CheckCellSweep({"--feedback=" + scheme, "--bits=4"}); });
        CheckCellSweep({"--feedback=rvq," + scheme, "--bits=4", "--selector=full-rank"});
    }
    for (const char* portsFlag : {"--feedback=type1,etype2,genie", "--ports=8"})
    {
        ExpectThrow("--selector has no effect",
                    [&] { CheckCellSweep({portsFlag, "--selector=search"}); });
        ExpectThrow("--dims has no effect", [&] { CheckCellSweep({portsFlag, "--dims=4"}); });
    }
    for (const auto& [arguments, expectedMessage] :
         std::vector<std::pair<std::vector<std::string>, std::string>>{
             {{"--feedback=none", "--bits=4"}, "--bits has no effect"},
             {{"--mode=df,direct", "--gain=fixed"}, "--gain has no effect"},
             {{"--mode=direct", "--relay-antennas=2"}, "--relay-antennas has no effect"}})
    {
        ExpectThrow(expectedMessage,
                    [&] { RelayLinkFlags::CheckSweep(ParseArguments(arguments, true)); });
    }
}

FDD_TEST(AttributeMustBeUsedBySomeRow)
{
    const std::string prefix = "--ns3::fddmimo::";
    for (const std::string attribute : {"ThreeGppFading::Downtilt",
                                        "RvqFeedback::Bits",
                                        "RelayStation::Antennas",
                                        "A3Handover::Hysteresis",
                                        "HandoverSettings::FilterCoefficient",
                                        "FixedSelector::Dimension"})
    {
        ExpectThrow(attribute + " has no effect",
                    [&] { CheckCellSweep({prefix + attribute + "=2"}); });
    }
    ExpectThrow("Rays has no effect", [&] {
        CheckCellSweep({prefix + "OneRingFading::Rays=200", "--channel=3gpp-uma"});
    });
    CheckCellSweep({prefix + "ThreeGppFading::Downtilt=2", "--channel=3gpp-uma"});
    CheckCellSweep({prefix + "RvqFeedback::Bits=2", "--feedback=predictive,rvq"});
    CheckCellSweep({prefix + "FddNetDevice::Mtu=1480", prefix + "OneRingFading::Rays=200"});
}

FDD_TEST(AttributeAppliesToObjectCreatedByEarlierArgument)
{
    const Point point =
        ParseArguments({"--ns3::fddmimo::Medium::Fading=ns3::fddmimo::ThreeGppFading",
                        "--ns3::fddmimo::ThreeGppFading::Subbands=5"})[0];
    ExpectEqual(MakeCellScenario(point).cell.CreateMedium()->GetFormat().subbandCount,
                5,
                "sub-bands");
    RequireAttributesUsed();
}

FDD_TEST(BitsAttributeChangesOnlyItsScheme)
{
    const std::vector<std::string> arguments{"--ns3::fddmimo::RvqFeedback::Bits=2",
                                             "--ns3::fddmimo::DftFeedback::Bits=3",
                                             "--feedback=rvq,dft,predictive"};
    for (const bool isRelayLink : {false, true})
    {
        std::string bitCounts;
        for (const Point& point : ParseArguments(arguments, isRelayLink))
        {
            const ResultRow row =
                isRelayLink ? RelayLinkFlags(point).Describe() : CellFlags(point).Describe();
            bitCounts += Concatenate(
                ReadFeedback(point).Create()->GetObject<FeedbackScheme>()->GetNominalBits(),
                "/",
                row.FindField("bits")->text,
                " ");
        }
        ExpectEqual(bitCounts,
                    isRelayLink ? "2/2 3/3 6/6 " : "2/2 3/3 10/10 ",
                    "nominal bits / bits column of each scheme");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
