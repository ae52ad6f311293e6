// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/fdd-medium.h"
#include "ns3/fdd-report-adaptation.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/fdd-units.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

#include <format>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-report-format");

/// @return The slot format of a medium with a 3GPP channel.
SlotFormat
CreateSlotFormat(double bandwidthMhz, uint32_t spacingKhz, uint32_t precodersPerSubband)
{
    return CreateObjectWithAttributes<Medium>("Fading",
                                              PointerValue(CreateObject<ThreeGppFading>()),
                                              "Bandwidth",
                                              DoubleValue(bandwidthMhz * 1e6),
                                              "SlotDuration",
                                              TimeValue(MicroSeconds(15000 / spacingKhz)),
                                              "PrecodersPerSubband",
                                              UintegerValue(precodersPerSubband))
        ->GetFormat();
}

FDD_TEST(SubbandCountDependsOnBandwidth)
{
    // The sub-band counts follow from TS 38.214, Table 5.2.1.4-2, and the resource block counts of
    // TS 38.101-1, Table 5.3.2-1.
    for (const auto& [bandwidthMhz, spacingKhz, cqiSubbandCount, pmiSubbandCount] :
         {std::tuple{5, 30U, 1U, 1U},
          {5, 15, 7, 13},
          {10, 15, 13, 26},
          {20, 15, 14, 27},
          {50, 15, 17, 34},
          {20, 30, 13, 26},
          {100, 30, 18, 35}})
    {
        const std::string description = std::format("{} MHz at {} kHz", bandwidthMhz, spacingKhz);
        ExpectEqual(CreateSlotFormat(bandwidthMhz, spacingKhz, 1).subbandCount,
                    cqiSubbandCount,
                    description);
        const SlotFormat format = CreateSlotFormat(bandwidthMhz, spacingKhz, 2);
        ExpectEqual(format.subbandCount, pmiSubbandCount, description);
        ExpectEqual(format.rbgCount % format.subbandCount, 0, "RBG count modulo sub-band count");
    }
    ExpectThrow("(subbands) is 4", [] {
        CreateObjectWithAttributes<Medium>("Subbands", UintegerValue(4))->GetFormat();
    });
}

FDD_TEST(ReportMcsAdaptsToUplinkSinr)
{
    double previousEfficiency = 0;
    for (const double sinrDb : {-10, 0, 10, 20, 30})
    {
        ReportAdaptation adaptation;
        for (int report = 0; report < 200; ++report)
        {
            adaptation.AddSinr(FromDb(sinrDb));
        }
        const ReportFormat format = adaptation.SelectFormat();
        const double efficiency = format.mcs.Efficiency();
        ExpectWithin(efficiency,
                     1.5 * previousEfficiency * (sinrDb < 30 ? 1 : 0.8),
                     std::max(std::log2(1 + FromDb(sinrDb)), 0.15),
                     std::format("at {} dB", sinrDb));
        ExpectEqual(format.GetSizeFraction() < 1,
                    sinrDb <= 0,
                    "whether the size of a scalable report is reduced");
        previousEfficiency = efficiency;
    }
}

FDD_TEST(ReportUsesFewerUplinkResourcesAtHighSnr)
{
    const auto measureBandFraction = [](double snrDb) {
        CellScenario scenario;
        scenario.groups = {{0, 14, 1}};
        scenario.snrDb = snrDb;
        scenario.cell.SetFeedback("ns3::fddmimo::RvqFeedback");
        scenario.duration = MilliSeconds(100);
        double fraction = 0;
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const Transmission&>(
                GetBaseStation(devices)->GetMedium(),
                "UplinkTransmission",
                [&](const Transmission& transmission) {
                    fraction = transmission.allocations.at(0).part.GetWidth();
                });
        };
        scenario.Run();
        return fraction;
    };
    // A report has 14 payload bits and 11 CRC bits. The uplink has 106 resource blocks with 11 data
    // symbols out of 14.
    constexpr double RESOURCE_ELEMENT_COUNT = 106 * 12 * 11;
    ExpectNear(measureBandFraction(-25) * RESOURCE_ELEMENT_COUNT,
               std::ceil(25 / (2 * 308.0 / 1024)),
               1e-6,
               "resource elements at -25 dB SNR");
    ExpectWithin(measureBandFraction(30) * RESOURCE_ELEMENT_COUNT,
                 25 / 7.4,
                 25 / 3.0,
                 "resource elements at 30 dB SNR");
}

FDD_TEST(OversizedReportErrorNamesSubbandsFlag)
{
    CellScenario scenario;
    scenario.droppedUsers = 15;
    scenario.snrDb.reset();
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetFeedback("ns3::fddmimo::UnquantisedFeedback");
    ExpectThrow("--subbands", [&] { scenario.Run(); });
}

} // namespace

} // namespace ns3::fddmimo::test
