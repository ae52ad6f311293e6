// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-cell-fixtures.h"

#include "ns3/double.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-predictive-feedback.h"
#include "ns3/fdd-three-gpp-fading.h"
#include "ns3/pointer.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-prg");

/// Predictive feedback with one precoder per sub-band, as the baseline of PRG precoding.
class SubbandPredictiveFeedback : public PredictiveFeedback
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = TypeId("ns3::fddmimo::test::SubbandPredictiveFeedback")
                                .SetParent<PredictiveFeedback>()
                                .AddConstructor<SubbandPredictiveFeedback>();
        return tid;
    }

    bool ServesPrgs() const override
    {
        return false;
    }
};

/// @return A cell of 6 random users on UMa, whose 106 resource blocks form 7 sub-bands.
CellScenario
CreateWideSubbandScenario(const std::string& feedbackType)
{
    CellScenario scenario;
    scenario.cell.SetFading("ns3::fddmimo::ThreeGppFading");
    scenario.cell.SetFeedback(feedbackType);
    scenario.cell.SetMediumAttribute("Subbands", UintegerValue(7));
    scenario.cell.SetBaseStationAttribute("Antennas", UintegerValue(16));
    scenario.droppedUsers = 6;
    scenario.warmUp = MilliSeconds(150);
    scenario.duration = MilliSeconds(100);
    return scenario;
}

FDD_TEST(PrgCountFollowsPrgSizeAndFrequencySamples)
{
    // At 100 MHz, each of 35 RBGs has 7.8 resource blocks and by default 6 frequency samples.
    const auto countPrgsPerRbg = [](uint32_t prgSize, uint32_t sampleCount) {
        const SlotFormat format =
            CreateObjectWithAttributes<Medium>("Bandwidth",
                                               DoubleValue(100e6),
                                               "SlotDuration",
                                               TimeValue(MicroSeconds(500)),
                                               "Fading",
                                               PointerValue(CreateObject<ThreeGppFading>()),
                                               "PrgSize",
                                               UintegerValue(prgSize),
                                               "FrequencySamples",
                                               UintegerValue(sampleCount))
                ->GetFormat();
        return 1.0 * format.prgCount / format.rbgCount;
    };
    ExpectEqual(countPrgsPerRbg(4, 0), 2, "PRGs of 4 resource blocks");
    ExpectEqual(countPrgsPerRbg(2, 0), 4, "PRGs of 2 resource blocks");
    ExpectEqual(countPrgsPerRbg(2, 2), 2, "PRGs with two frequency samples");
    ExpectThrow("PrgSize is 3, but must be 2 or 4", [&] { countPrgsPerRbg(3, 0); });
}

FDD_TEST(OnlyDelayDomainSchemesHaveBeamsForEachPrg)
{
    for (const auto& [feedback, prgSize, expectedPrgCount] :
         {std::tuple{"PredictiveFeedback", 4, 28},
          {"PredictiveFeedback", 2, 56},
          {"TypeTwoFeedback", 2, 0}})
    {
        CellScenario scenario = CreateWideSubbandScenario(std::string("ns3::fddmimo::") + feedback);
        scenario.cell.SetMediumAttribute("PrgSize", UintegerValue(prgSize));
        scenario.warmUp = Time();
        int allocationCount = 0;
        const auto checkTransmission = [&](const Transmission& transmission) {
            for (const Transmission::Allocation& allocation : transmission.allocations)
            {
                ExpectNear(static_cast<double>(allocation.prgBeams.size()),
                           expectedPrgCount * allocation.part.GetWidth(),
                           1e-9,
                           "PRG count of an allocation");
                ++allocationCount;
            }
        };
        scenario.beforeRun = [&](const NetDeviceContainer& devices) {
            ConnectTrace<const Transmission&>(GetBaseStation(devices)->GetMedium(),
                                              "Transmission",
                                              checkTransmission);
        };
        scenario.Run();
        ExpectAtLeast(allocationCount, 7 * 90, "number of allocations");
    }
}

FDD_TEST(PrgPrecodingRaisesGoodputWithoutExtraReportBits)
{
    // A sub-band of 2.9 MHz is much wider than the coherence bandwidth of UMa.
    constexpr uint32_t DROP_COUNT = 4;
    RunningMean goodputRatio;
    for (uint32_t drop = 0; drop < DROP_COUNT; ++drop)
    {
        const auto measure = [drop](const TypeId& feedbackType) {
            return CreateWideSubbandScenario(feedbackType.GetName()).Run(drop)->GetMetrics();
        };
        const Metrics prg = measure(PredictiveFeedback::GetTypeId());
        const Metrics subband = measure(SubbandPredictiveFeedback::GetTypeId());
        ExpectWithin(prg.reportBits, 1, 7 * (10 + QUALITY_BITS), "report size in bits");
        goodputRatio.Add(prg.goodputMbps.mean / subband.goodputMbps.mean);
    }
    ExpectAtLeast(goodputRatio.GetEstimate().mean, 1, "goodput with PRGs / goodput with sub-bands");
}

} // namespace

} // namespace ns3::fddmimo::test
