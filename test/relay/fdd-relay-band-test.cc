// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/double.h"
#include "ns3/fdd-relay-scenario.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-relay-band");

/// @return A stationary relay link at 4 dB on a TR 38.901 channel with `subbandCount` sub-bands.
RelayScenario
CreateSelectiveScenario(const std::string& feedback, uint32_t subbandCount)
{
    RelayScenario scenario;
    scenario.link.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.link.SetMediumAttribute("Subbands", UintegerValue(subbandCount));
    scenario.link.SetFeedback("ns3::fddmimo::" + feedback + "Feedback");
    scenario.snrDb = 4;
    scenario.speedKmh = 0;
    scenario.warmUp = MilliSeconds(100);
    scenario.duration = MilliSeconds(50);
    return scenario;
}

FDD_TEST(EachSubbandHasItsOwnReportAndBeam)
{
    constexpr uint32_t SUBBAND_COUNT = 9;
    const auto run = [](const std::string& feedback, uint32_t subbandCount) {
        return CreateSelectiveScenario(feedback, subbandCount).Run()->GetMetrics();
    };
    const Metrics perfect = run("Perfect", SUBBAND_COUNT);
    ExpectNear(perfect.sgcs.value_or(0), 1, 1e-6, "SGCS of perfect reports");
    ExpectTrue(perfect.sumRate.mean > run("Perfect", 1).sumRate.mean,
               "sub-band beams have a higher rate than a wideband beam");
    const double statisticalRate = run("No", SUBBAND_COUNT).sumRate.mean;
    for (const std::string feedback : {"Predictive", "Lloyd", "Neural"})
    {
        const Metrics metrics = run(feedback, SUBBAND_COUNT);
        ExpectWithin(metrics.sumRate.mean,
                     statisticalRate,
                     perfect.sumRate.mean,
                     feedback + " sum rate, between no and perfect feedback");
    }

    // Each hop has B + 4 bits per sub-band, and the first has 4 more for the second hop's CQI.
    UintegerValue bits;
    ObjectFactory("ns3::fddmimo::LloydFeedback").Create()->GetAttribute("Bits", bits);
    ExpectNear(run("Lloyd", SUBBAND_COUNT).feedbackBps,
               200.0 * static_cast<double>(2 * SUBBAND_COUNT * (bits.Get() + 4) + 4),
               1e-6,
               "feedback rate in bit/s");
}

FDD_TEST(RepeaterServesBothDirectionsWithoutHalfDuplexLoss)
{
    // At 10 dBm, the direct path has an SNR of -11 dB before array gain, and each hop one of 0 dB.
    RelayScenario scenario;
    scenario.link.SetSourceAttribute("TxPower", DoubleValue(10));
    scenario.link.SetDestinationAttribute("TxPower", DoubleValue(10));
    scenario.link.SetRelayAttribute("MaxGain", DoubleValue(105));
    scenario.snrDb.reset();
    scenario.speedKmh = 3;
    scenario.traffic.direction = TrafficDirection::BOTH;
    std::map<std::string, Metrics> metricsByMode;
    std::map<std::string, double> blockCountByMode;
    for (const std::string mode : {"direct", "af", "repeater"})
    {
        scenario.link.SetRelayAttribute("Mode", StringValue(mode));
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const StreamRecord&>(devices.Get(0), "Sinr", [&](const StreamRecord&) {
                ++blockCountByMode[mode];
            });
        };
        metricsByMode[mode] = scenario.Run()->GetMetrics();
    }
    const Metrics& repeater = metricsByMode["repeater"];
    const Metrics& direct = metricsByMode["direct"];
    ExpectTrue(repeater.goodputMbps.mean > direct.goodputMbps.mean,
               "the repeater increases the forward goodput");
    ExpectTrue(repeater.uplinkMbps.mean > direct.uplinkMbps.mean,
               "the repeater increases the reverse goodput");
    ExpectNear(blockCountByMode["repeater"] / blockCountByMode["af"],
               2,
               0.1,
               "slots with a received block, repeater / af");
    scenario.beforeRun = {};
    scenario.snrDb = 4;
    ExpectThrow("a repeater requires the path loss", [&] { scenario.Run(); });
}

} // namespace

} // namespace ns3::fddmimo::test
