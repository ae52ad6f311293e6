// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-link-control.h"
#include "ns3/fdd-probe-symbols.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-slot.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-link");

/**
 * @return The symbol error count of stream `desiredStream`, when the streams are received with
 *     `amplitudes`.
 */
uint32_t
CountSymbolErrors(ProbeSymbols& probes,
                  std::span<const std::complex<double>> amplitudes,
                  uint32_t desiredStream,
                  double noiseVariance,
                  Random& random)
{
    constexpr size_t LANE = 3;
    std::vector<SplitComplex<DoubleLanes>> laneAmplitudes(amplitudes.size());
    for (uint32_t stream = 0; stream < amplitudes.size(); ++stream)
    {
        WriteLane(laneAmplitudes[stream], LANE, amplitudes[stream]);
        probes.AddReceivedStreams(stream, std::span(laneAmplitudes).subspan(stream, 1));
    }
    LaneSeeds seeds{};
    seeds[LANE] = random.Bits();
    return probes.CountErrors(desiredStream,
                              laneAmplitudes[desiredStream],
                              DoubleLanes::Constant(noiseVariance),
                              seeds)[LANE];
}

FDD_TEST(CountedSymbolErrorsMatchClosedForm)
{
    constexpr uint32_t SYMBOL_COUNT = 200000;
    Random random(1);
    ProbeSymbols probes;
    for (const Modulation modulation :
         {Modulation::QPSK, Modulation::QAM16, Modulation::QAM64, Modulation::QAM256})
    {
        const double constellationSize = std::exp2(GetBitsPerSymbol(modulation));
        for (const double snr : {0.2 * constellationSize, 2 * constellationSize})
        {
            const double axisErrorRate = (1 - 1 / std::sqrt(constellationSize)) *
                                         std::erfc(std::sqrt(1.5 * snr / (constellationSize - 1)));
            const double expected = 1 - std::pow(1 - axisErrorRate, 2);
            probes.GenerateSymbols(modulation, 2, SYMBOL_COUNT, random.Bits());
            const std::vector<std::complex<double>> amplitudes{0,
                                                               std::polar(std::sqrt(3 * snr), 1.0)};
            ExpectNear(CountSymbolErrors(probes, amplitudes, 1, 3, random) / double{SYMBOL_COUNT},
                       expected,
                       TOLERANCE_SIGMAS * std::sqrt(expected / SYMBOL_COUNT),
                       "counted SER");
            ExpectNear(probes.GetConstellation().ComputeSymbolErrorRate(snr),
                       expected,
                       1e-12,
                       "closed-form SER");
        }
    }
}

FDD_TEST(InterferenceConsistsOfConstellationSymbols)
{
    // An in-phase QPSK interferer causes no errors if it is weaker than the desired stream, and an
    // SER of 3/4 if it is stronger.
    constexpr uint32_t SYMBOL_COUNT = 10000;
    Random random(2);
    ProbeSymbols probes;
    probes.GenerateSymbols(Modulation::QPSK, 2, SYMBOL_COUNT, random.Bits());
    const std::vector<std::complex<double>> amplitudes{1, 0.9};
    ExpectEqual(CountSymbolErrors(probes, amplitudes, 0, 1e-6, random),
                0,
                "symbol errors of the stronger stream");
    ExpectNear(CountSymbolErrors(probes, amplitudes, 1, 1e-6, random) / double{SYMBOL_COUNT},
               0.75,
               TOLERANCE_SIGMAS * std::sqrt(0.1875 / SYMBOL_COUNT),
               "SER of the weaker stream");
}

FDD_TEST(TenPercentBlerSinrIsWithinSionnaBrackets)
{
    const auto model = CreateObject<LdpcErrorModel>();
    int bracketCount = 0;
    for (const ReferenceRow& row : ReadReference("nr-bler-brackets.csv"))
    {
        const Mcs& mcs = GetMcs(row.GetNumber("mcs"), McsTable::QAM64);
        ExpectEqual(GetBitsPerSymbol(mcs.modulation),
                    row.GetNumber("bits_per_symbol"),
                    "modulation");
        ExpectEqual(mcs.rateX1024, row.GetNumber("rate_x1024"), "code rate");
        if (!row.cells.at("snr_below_db").empty())
        {
            ExpectWithin(ToDb(model->GetRequiredSinr(0.1, mcs, 2000)),
                         row.GetNumber("snr_below_db"),
                         row.GetNumber("snr_above_db"),
                         "MCS " + row.cells.at("mcs"));
            ++bracketCount;
        }
    }
    ExpectEqual(bracketCount, 26, "bracket count");
}

FDD_TEST(BlerDecreasesWithSinrAndRespectsCapacity)
{
    const auto model = CreateObject<LdpcErrorModel>();
    std::vector<Mcs> mcsEntries;
    for (const McsTable table : {McsTable::QAM64, McsTable::QAM256})
    {
        mcsEntries.append_range(ListMcs(table));
    }
    for (const Mcs& mcs : mcsEntries)
    {
        for (const double bits : {40.0, 2000.0, 100000.0})
        {
            double previousProbability = model->GetErrorProbability(0, mcs, bits);
            ExpectWithin(previousProbability, 0.999, 1, "BLER at zero SINR");
            for (int step = -100; step <= 200; ++step)
            {
                const double probability =
                    model->GetErrorProbability(FromDb(step * 0.3), mcs, bits);
                ExpectWithin(probability,
                             0,
                             previousProbability + 1e-9,
                             "BLER does not increase with SINR");
                previousProbability = probability;
            }
            ExpectWithin(previousProbability, 0, 1e-12, "BLER at 60 dB");
        }
        ExpectWithin(
            ToDb(model->GetRequiredSinr(0.1, mcs, 8000) / (std::exp2(mcs.Efficiency()) - 1)),
            0.5,
            3.5,
            "gap to capacity");
    }
}

FDD_TEST(EffectiveSinrPreservesMeanMutualInformation)
{
    // QPSK at a code rate of 0.59 requires 1.18 bits per symbol, and a symbol carries at most 2. A
    // block therefore fails if half of it is erased, at any SINR of the remainder, and is decoded
    // if a quarter is erased.
    const auto model = CreateObject<LdpcErrorModel>();
    const Mcs mcs{Modulation::QPSK, 602};
    for (const auto& [erasedFraction, probability] : {std::pair{0.5, 1.0}, {0.25, 0.0}})
    {
        const std::array<WeightedSinr, 2> weightedSinrs{
            {{0, erasedFraction}, {1e6, 1 - erasedFraction}}};
        ExpectNear(
            model->GetErrorProbability(model->GetEffectiveSinr(weightedSinrs, mcs), mcs, 8000),
            probability,
            1e-6,
            "BLER with erasures");
    }
    Random random(4);
    for (const Mcs& tableMcs : ListMcs(McsTable::QAM256))
    {
        // Mutual information is concave in the SINR, so the mean SINR is an upper bound of the
        // effective SINR.
        const double minSinr = FromDb(20 * random.Uniform() - 15);
        const std::array<WeightedSinr, 2> weightedSinrs{{{minSinr, 3}, {4 * minSinr, 1}}};
        ExpectWithin(model->GetEffectiveSinr(weightedSinrs, tableMcs) / minSinr,
                     1.3,
                     1.76,
                     "effective SINR relative to the minimum SINR");
    }
}

FDD_TEST(SlotFormatMatchesNrResourceGrid)
{
    const std::vector<std::tuple<double, int, uint32_t, uint32_t>> grids{{5e6, 1000, 25, 13},
                                                                         {10e6, 1000, 52, 13},
                                                                         {20e6, 1000, 106, 14},
                                                                         {20e6, 500, 51, 13},
                                                                         {100e6, 500, 273, 18},
                                                                         {400e6, 125, 264, 17}};
    for (const auto& [bandwidth, slotDurationUs, resourceBlockCount, rbgCount] : grids)
    {
        const SlotFormat format = SlotFormat::Of(bandwidth, MicroSeconds(slotDurationUs), 1);
        ExpectEqual(format.resourceBlockCount, resourceBlockCount, "resource blocks");
        ExpectEqual(format.rbgCount, rbgCount, "RBG count");
        ExpectEqual(format.resourceElementCount, 168 * resourceBlockCount, "resource elements");
    }
    ExpectEqual(SlotFormat::Of(20e6, MilliSeconds(1), 3).rbgCount,
                15,
                "RBG count with an integer number of RBGs per subband");
}

FDD_TEST(OuterLoopCorrectsAnyBias)
{
    constexpr int BLOCK_COUNT = 5000;
    const auto model = CreateObject<LdpcErrorModel>();
    const auto linkControl = CreateObject<LinkControl>();
    linkControl->ComputeThresholds(model, 15000);
    Random random(3);
    for (const double biasDb : {-8.0, 0.0, 8.0})
    {
        Olla olla;
        int failureCount = 0;
        for (int block = 0; block < BLOCK_COUNT; ++block)
        {
            Grant grant;
            olla.SetGrantMcs(grant, FromDb(12 + biasDb), *linkControl);
            const Mcs& mcs = GetMcs(grant.mcs);
            const double sinr = FromDb(12 + 3 * random.Gaussian().real());
            const bool isDecoded =
                random.Uniform() >= model->GetErrorProbability(sinr, mcs, 15000 * mcs.Efficiency());
            olla.UpdateOffset({grant, {.mcs = grant.mcs, .transmissionCount = 1}, isDecoded, 0},
                              linkControl->GetSettings());
            failureCount += !isDecoded;
        }
        ExpectNear(failureCount / double{BLOCK_COUNT},
                   0.1,
                   TOLERANCE_SIGMAS * std::sqrt(0.09 / BLOCK_COUNT),
                   "BLER");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
