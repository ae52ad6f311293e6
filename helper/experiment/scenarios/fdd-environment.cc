// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-environment.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-require.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <boost/algorithm/string/join.hpp>

namespace ns3::fddmimo
{

namespace
{

/**
 * @return A function that forwards an attribute of `type` to `setter`, unless the attribute's
 *     default is overridden.
 */
template <typename Setter>
auto
MakeDefaultSetter(const std::string& type, const Setter& setter)
{
    return [type, setter](const std::string& name, const AttributeValue& value) {
        if (!GetChangedDefault("ns3::fddmimo::" + type + "::" + name))
        {
            setter(name, value);
        }
    };
}

} // namespace

std::vector<std::string>
Environment::ListNames()
{
    return {"dense-urban", "dense-urban-2ghz", "rural"};
}

Environment
Environment::Of(const std::string& name)
{
    if (name == "dense-urban-2ghz")
    {
        // The evaluation scenario of TR 38.843 for AI/ML CSI feedback.
        return {.frequencyHz = 2e9, .userNoiseFigureDb = 9};
    }
    if (name == "rural")
    {
        // Rural A, with the array (8, 4, 2; 1, 4)
        return {.layout = {.cells = 57,
                           .siteDistance = 1732,
                           .mastHeight = 35,
                           .leastDistance = 10,
                           .indoorShare = 0.5,
                           .carShare = 1,
                           .hasFloors = false},
                .scenario = "RMa",
                .buildingType = "low",
                .frequencyHz = 700e6,
                .txPowerDbm = 46,
                .antennas = 8,
                .rows = 1,
                .subarrayRowCount = 8,
                .tiltDeg = 10,
                .userAntennas = 2,
                .carSpeedKmh = 120};
    }
    Require(name == "dense-urban",
            "the environment is '",
            name,
            "', but must be one of ",
            boost::join(ListNames(), ", "));
    return {};
}

void
Environment::ConfigureCell(CellHelper& cell) const
{
    const auto setMediumAttribute =
        MakeDefaultSetter("Medium", std::bind_front(&CellHelper::SetMediumAttribute, &cell));
    setMediumAttribute("Frequency", DoubleValue(frequencyHz));
    setMediumAttribute("Bandwidth", DoubleValue(10e6));
    setMediumAttribute("PrecodersPerSubband", UintegerValue(1));
    setMediumAttribute("MaxLayers", UintegerValue(12));
    setMediumAttribute("DmrsPorts", UintegerValue(6));
    // Of the 168 resource elements per resource block and slot, PDCCH occupies 24, and SSB and TRS
    // 2 on average.
    setMediumAttribute("ControlShare", DoubleValue(26.0 / 168));

    const auto setBaseStationAttribute =
        MakeDefaultSetter("BaseStationNetDevice",
                          std::bind_front(&CellHelper::SetBaseStationAttribute, &cell));
    setBaseStationAttribute("Antennas", UintegerValue(antennas));
    setBaseStationAttribute("TxPower", DoubleValue(txPowerDbm));
    setBaseStationAttribute("NoiseFigure", DoubleValue(5));

    const auto setUserAttribute =
        MakeDefaultSetter("UserNetDevice", std::bind_front(&CellHelper::SetUserAttribute, &cell));
    setUserAttribute("Antennas", UintegerValue(userAntennas));
    setUserAttribute("NoiseFigure", DoubleValue(userNoiseFigureDb));

    const auto setReportAttribute =
        MakeDefaultSetter("ReportSettings",
                          std::bind_front(&CellHelper::SetReportAttribute, &cell));
    setReportAttribute("Period", TimeValue(period));
    setReportAttribute("Delay", TimeValue(delay));
    setReportAttribute("MaxRank", UintegerValue(2));
    cell.SetFeedback("ns3::fddmimo::TypeTwoFeedback");

    if (GetChangedDefault("ns3::fddmimo::Medium::Fading"))
    {
        return;
    }
    const std::string fadingType = "ns3::fddmimo::ThreeGppFading";
    cell.SetFading(fadingType);
    const auto setFadingAttribute =
        MakeDefaultSetter("ThreeGppFading",
                          std::bind_front(&CellHelper::SetFadingAttribute, &cell, fadingType));
    setFadingAttribute("Scenario", StringValue(scenario));
    setFadingAttribute("Buildings", StringValue(buildingType));

    setFadingAttribute("DropBased", BooleanValue(true));
    setFadingAttribute("Rows", UintegerValue(rows));
    setFadingAttribute("SubarrayRows", UintegerValue(subarrayRowCount));
    setFadingAttribute("VerticalSpacing", DoubleValue(0.8));
    setFadingAttribute("ElectricalTilt", DoubleValue(tiltDeg));
    setFadingAttribute("Downtilt", DoubleValue(0));
    setFadingAttribute("UserDualPolarised", BooleanValue(true));
}

} // namespace ns3::fddmimo
