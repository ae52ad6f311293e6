// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"
#include "fdd-jsdm-fixtures.h"

#include "ns3/fdd-ergodic-rate.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-cell-reference");

/**
 * @return `scenario` with the given `duration`, no traffic, and a report in every slot, so that the
 *     CSI age equals the report delay (5 ms by default).
 */
CellScenario
RemoveTraffic(CellScenario scenario, Time duration)
{
    scenario.cell.SetReportAttribute("Period", TimeValue(MilliSeconds(1)));
    scenario.traffic.loadMbps = 0;
    scenario.warmUp = MilliSeconds(5);
    scenario.duration = duration;
    return scenario;
}

/// @return The mean sum rate of `runCount` runs, with its Student's t confidence interval.
Estimate
MeasureSumRate(const CellScenario& scenario, uint32_t runCount)
{
    RunningMean rate;
    for (uint32_t run = 0; run < runCount; ++run)
    {
        rate.Add(scenario.Run(run)->GetMetrics().sumRate.mean);
    }
    return rate.GetEstimate();
}

FDD_TEST(PaperPresetMatchesReferenceSumRates)
{
    // Every eleventh row is tested, which covers all spreads, bit counts, speeds and SNRs.
    const std::vector<ReferenceRow> rows = ReadReference("jsdm-sum-rate.csv");
    for (size_t index = 2; index < rows.size(); index += 11)
    {
        const ReferenceRow& row = rows[index];
        CellScenario scenario = MakeShortScenario(true, row.cells.at("dims"));
        if (row.cells.at("bits") == "perfect")
        {
            scenario.cell.SetFeedback("ns3::fddmimo::PerfectFeedback");
        }
        else
        {
            scenario.cell.SetFeedback("ns3::fddmimo::RvqFeedback",
                                      "Bits",
                                      StringValue(row.cells.at("bits")));
        }
        // The reference assumes Gaussian fading. The rate is up to 1.6% below it with the default
        // of 128 rays, and within 1% of it with 512 rays.
        scenario.cell.SetFading("ns3::fddmimo::OneRingFading", "Rays", UintegerValue(512));
        scenario.groups = MakePaperGroups(row.GetNumbers("spreads_deg"));
        scenario.snrDb = row.GetNumber("snr_db");
        scenario.speedKmh = row.GetNumber("speed_kmh");
        const bool isMoving = scenario.speedKmh > 0;
        const Estimate rate =
            MeasureSumRate(RemoveTraffic(scenario, MilliSeconds(isMoving ? 1000 : 1)),
                           isMoving ? 8 : 300);
        // The tolerance is 1% for model and reference error, plus the sampling error of this test.
        const double expected = row.GetNumber("sum_rate");
        ExpectNear(rate.mean,
                   expected,
                   0.01 * expected + TOLERANCE_SIGMAS * rate.halfWidth / 2,
                   Concatenate("row ", index));
        ExpectWithin(rate.halfWidth / expected,
                     0,
                     0.035,
                     "relative half-width of the confidence interval");
    }
}

FDD_TEST(LeakageAndStatisticalBeamsMatchMonteCarlo)
{
    for (const double bits : {0.0, 8.0})
    {
        CellScenario scenario = MakeShortScenario(true, "4,3,4");
        scenario.groups = {{-30, 18, 4}, {0, 18, 3}, {30, 18, 4}};
        scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(12));
        scenario.cell.SetGrouper("ns3::fddmimo::GivenGrouper", "MergeBelow", StringValue("0"));
        scenario.cell.SetFeedback(bits > 0 ? "ns3::fddmimo::RvqFeedback"
                                           : "ns3::fddmimo::NoFeedback",
                                  bits > 0 ? "Bits" : "",
                                  UintegerValue(8));
        scenario.cell.SetReportAttribute("Delay", TimeValue(Time()));
        scenario.speedKmh = 100;
        const Estimate rate = MeasureSumRate(RemoveTraffic(scenario, MilliSeconds(300)), 20);
        const double expected =
            EvaluateErgodicRate(MakeCell(12, scenario.groups), {4, 3, 4}, {bits}, 100, {100000})
                .sumRate.mean;
        ExpectNear(rate.mean,
                   expected,
                   0.01 * expected + TOLERANCE_SIGMAS * rate.halfWidth / 2,
                   Concatenate(bits, " bits"));
    }
}

FDD_TEST(CountedSerMatchesClosedFormWithPerfectCsi)
{
    // With perfect CSI and no delay, noise is the only impairment.
    for (const auto& [modulation, snrDb] :
         {std::pair{"qpsk", 2}, {"16qam", 8}, {"64qam", 14}, {"256qam", 20}})
    {
        CellScenario scenario = MakeShortScenario(true);
        scenario.cell.SetFeedback("ns3::fddmimo::PerfectFeedback");
        scenario.cell.SetReportAttribute("Delay", TimeValue(Time()));
        scenario.cell.SetMediumAttribute("ProbeModulation", StringValue(modulation));
        scenario.snrDb = snrDb;
        const Metrics metrics = RemoveTraffic(scenario, Seconds(1)).Run()->GetMetrics();
        const double theoreticalSer = metrics.serTheory.value();
        ExpectWithin(theoreticalSer,
                     0.02,
                     0.5,
                     "theoretical SER, which must be high enough to measure");
        ExpectNear(metrics.serCounted.value(),
                   theoreticalSer,
                   TOLERANCE_SIGMAS * std::sqrt(theoreticalSer / (1000 * 15 * 8)),
                   modulation);
    }
}

} // namespace

} // namespace ns3::fddmimo::test
