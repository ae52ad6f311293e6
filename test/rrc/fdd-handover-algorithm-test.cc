// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/double.h"
#include "ns3/fdd-handover-algorithm.h"
#include "ns3/fdd-random.h"

#include <algorithm>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-handover-algorithm");

constexpr int NO_HANDOVER = -1; ///< Result of SelectTarget() if the user stays in its cell

Ptr<A3Handover>
CreateA3Handover(double hysteresisDb, int timeToTriggerMs)
{
    return CreateObjectWithAttributes<A3Handover>("Hysteresis",
                                                  DoubleValue(hysteresisDb),
                                                  "TimeToTrigger",
                                                  TimeValue(MilliSeconds(timeToTriggerMs)));
}

/// @return The index of the target cell, or NO_HANDOVER.
int
SelectTarget(HandoverAlgorithm& algorithm,
             int timeMs,
             const std::vector<double>& rsrpDbm,
             uint32_t servingCell = 0)
{
    const auto targetCell = algorithm.Decide({MilliSeconds(timeMs), servingCell, rsrpDbm});
    return targetCell ? static_cast<int>(*targetCell) : NO_HANDOVER;
}

FDD_TEST(NeighbourMustExceedServingCellByMoreThanHysteresis)
{
    // TS 38.331, clause 5.5.4.4: the entering condition is a strict inequality.
    for (const double hysteresisDb : {0.0, 3.0})
    {
        const auto algorithm = CreateA3Handover(hysteresisDb, 0);
        for (const double excessDb : {-0.01, 0.0, 0.01})
        {
            ExpectEqual(SelectTarget(*algorithm, 0, {-80 + hysteresisDb + excessDb, -80}, 1),
                        excessDb > 0 ? 0 : NO_HANDOVER,
                        Concatenate("target at ", excessDb, " dB above the hysteresis"));
        }
    }
}

FDD_TEST(LinearRampTriggersAtClosedFormTime)
{
    // The neighbour gains 1/8 dB per ms from -5 dB, so it first exceeds the hysteresis H at
    // 8 (5 + H) + 1 ms.
    for (const auto& [hysteresisDb, timeToTriggerMs] : {std::pair{0, 0}, {2, 40}, {6, 160}})
    {
        const auto algorithm = CreateA3Handover(hysteresisDb, timeToTriggerMs);
        int timeMs = 0;
        while (timeMs < 1000 &&
               SelectTarget(*algorithm, timeMs, {-80, -85 + timeMs / 8.0}) == NO_HANDOVER)
        {
            ++timeMs;
        }
        ExpectEqual(timeMs, 8 * (5 + hysteresisDb) + 1 + timeToTriggerMs, "trigger time in ms");
    }
}

FDD_TEST(RestartDiscardsElapsedTimeToTrigger)
{
    const auto algorithm = CreateA3Handover(2, 40);
    const std::vector<double> rsrpDbm{-80, -70};
    ExpectEqual(SelectTarget(*algorithm, 0, rsrpDbm), NO_HANDOVER, "target at 0 ms");
    algorithm->Restart();
    ExpectEqual(SelectTarget(*algorithm, 40, rsrpDbm), NO_HANDOVER, "target at 40 ms");
    ExpectEqual(SelectTarget(*algorithm, 79, rsrpDbm), NO_HANDOVER, "target at 79 ms");
    ExpectEqual(SelectTarget(*algorithm, 80, rsrpDbm), 1, "target at 80 ms");
}

FDD_TEST(EachNeighbourHasSeparateTimer)
{
    const auto algorithm = CreateA3Handover(2, 40);
    ExpectEqual(SelectTarget(*algorithm, 0, {-80, -75, -90}), NO_HANDOVER, "target at 0 ms");
    ExpectEqual(SelectTarget(*algorithm, 20, {-80, -75, -60}), NO_HANDOVER, "target at 20 ms");
    ExpectEqual(SelectTarget(*algorithm, 40, {-80, -75, -60}), 1, "target after one timer expired");
    ExpectEqual(SelectTarget(*algorithm, 60, {-80, -75, -60}), 2, "target after both expired");
}

FDD_TEST(DecisionsMatchSlidingWindowReference)
{
    // A cell qualifies if the condition holds in all 4 samples that span the time to trigger.
    constexpr int PERIOD_MS = 10;
    constexpr int WINDOW_SAMPLES = 4;
    constexpr int CELL_COUNT = 4;
    constexpr uint32_t SERVING_CELL = 2;
    constexpr double HYSTERESIS_DB = 1.5;
    const auto algorithm = CreateA3Handover(HYSTERESIS_DB, (WINDOW_SAMPLES - 1) * PERIOD_MS);
    Random random(1);
    std::vector<std::vector<double>> history;
    std::map<int, int> sampleCountsByTarget;
    for (int sample = 0; sample < 2000; ++sample)
    {
        std::vector<double>& rsrpDbm = history.emplace_back(CELL_COUNT);
        std::ranges::generate(rsrpDbm, [&] { return -80 + 10 * random.Uniform(); });
        rsrpDbm[SERVING_CELL] -= 3;
        int expectedTarget = NO_HANDOVER;
        for (int cell = 0; cell < CELL_COUNT && sample + 1 >= WINDOW_SAMPLES; ++cell)
        {
            const auto meetsCondition = [cell](const std::vector<double>& powersDbm) {
                return powersDbm[cell] - powersDbm[SERVING_CELL] > HYSTERESIS_DB;
            };
            if (std::all_of(history.end() - WINDOW_SAMPLES, history.end(), meetsCondition) &&
                (expectedTarget == NO_HANDOVER || rsrpDbm[cell] > rsrpDbm.at(expectedTarget)))
            {
                expectedTarget = cell;
            }
        }
        ExpectEqual(SelectTarget(*algorithm, sample * PERIOD_MS, rsrpDbm, SERVING_CELL),
                    expectedTarget,
                    "target cell");
        ++sampleCountsByTarget[expectedTarget];
    }
    ExpectEqual(sampleCountsByTarget.size(), CELL_COUNT, "number of distinct decisions tested");
}

FDD_TEST(NoHandoverIgnoresStrongerNeighbour)
{
    const auto algorithm = CreateObject<NoHandover>();
    for (const int timeMs : {0, 100000})
    {
        ExpectEqual(SelectTarget(*algorithm, timeMs, {-140, -40}), NO_HANDOVER, "target cell");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
