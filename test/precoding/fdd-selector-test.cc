// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-jsdm-fixtures.h"

#include "ns3/fdd-attributes.h"
#include "ns3/fdd-bound-selectors.h"
#include "ns3/fdd-ergodic-rate.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-random.h"
#include "ns3/fdd-search-selectors.h"
#include "ns3/fdd-units.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-selectors");

double
ComputeSumRate(const DimensionProblem& problem, const Dimensions& dimensions)
{
    return EvaluateErgodicRate(problem.cell, dimensions, problem.csi, problem.snr, {20000, 99})
        .sumRate.mean;
}

FDD_TEST(SearchSelectorMatchesExhaustiveSelector)
{
    Random random(1);
    for (int trial = 0; trial < 16; ++trial)
    {
        // Trials 0 to 7 use the paper's cell. Later trials use three random groups, which may
        // overlap.
        std::vector<PinnedGroup> groups = MakePaperGroups(
            {8 + 12 * random.Uniform(), 8 + 12 * random.Uniform(), 8 + 12 * random.Uniform()});
        for (size_t g = 0; trial >= 8 && g < groups.size(); ++g)
        {
            groups[g].centreDeg = 120 * random.Uniform() - 60;
            groups[g].userCount = 1 + random.Below(6);
        }
        const CellStatistics cell = MakeCell(trial < 12 ? 64 : 32, groups);
        const DimensionProblem problem{cell,
                                       {4.0 + random.Below(9)},
                                       FromDb(40 * random.Uniform() - 10),
                                       random.Bits()};
        const double searchRate =
            ComputeSumRate(problem, CreateObject<SearchSelector>()->Select(problem));
        ExpectNear(searchRate / ComputeSumRate(problem,
                                               CreateObjectWithAttributes<ExhaustiveSelector>(
                                                   "Samples",
                                                   UintegerValue(60000))
                                                   ->Select(problem)),
                   1,
                   0.002,
                   Concatenate("trial ", trial));
    }
}

FDD_TEST(ExhaustiveSelectorFindsOptimalDimensions)
{
    const CellStatistics cell = MakeCell(24, {{-20, 14, 2}, {15, 14, 3}});
    const DimensionProblem problem{cell, {6}, 100};
    double maxRate = 0;
    for (uint32_t firstDimension = 2; firstDimension <= cell.GetRange(0).most; ++firstDimension)
    {
        for (uint32_t secondDimension = 3; secondDimension <= cell.GetRange(1).most;
             ++secondDimension)
        {
            maxRate = std::max(maxRate, ComputeSumRate(problem, {firstDimension, secondDimension}));
        }
    }
    ExpectNear(ComputeSumRate(problem, CreateObject<ExhaustiveSelector>()->Select(problem)) /
                   maxRate,
               1,
               0.002,
               "selected rate / maximum rate");
    ExpectWithin(maxRate /
                     ComputeSumRate(problem, CreateObject<FullRankSelector>()->Select(problem)),
                 1.05,
                 2,
                 "maximum rate / full-rank rate");
}

FDD_TEST(BoundSelectorsMaximiseEquation28)
{
    const CellStatistics cell = MakeCell(64, MakePaperGroups({20, 20, 20}));
    const DimensionProblem problem{cell, {6}, 10};
    const RateBound rateBound(problem);
    ExpectNear(rateBound({17, 17, 17}),
               30.0,
               0.05,
               "bound compared with an independent implementation");

    const Dimensions commonDimensions = CreateObject<LowerBoundSelector>()->Select(problem);
    const Dimensions perGroupDimensions =
        CreateObject<PerGroupLowerBoundSelector>()->Select(problem);
    ExpectTrue(commonDimensions[0] == commonDimensions[1] &&
                   commonDimensions[1] == commonDimensions[2],
               "all groups have the same dimension");
    for (uint32_t outerDimension = 5; outerDimension <= 17; ++outerDimension)
    {
        ExpectTrue(rateBound({outerDimension, outerDimension, outerDimension}) <=
                       rateBound(commonDimensions),
                   "the common dimension solves problem P3");
        for (uint32_t middleDimension = 5; middleDimension <= 24; ++middleDimension)
        {
            ExpectTrue(rateBound({outerDimension, middleDimension, outerDimension}) <=
                           rateBound(perGroupDimensions),
                       "the per-group dimensions solve problem P2");
        }
    }
}

FDD_TEST(FixedSelectorAppliesOrRejectsDimensions)
{
    const CellStatistics cell = MakeCell(64, MakePaperGroups({14, 14, 14}));
    const auto selectDimensions = [&](const std::string& attribute, const std::string& value) {
        return MakeCheckedFactory("ns3::fddmimo::FixedSelector", attribute, StringValue(value))
            .Create<FixedSelector>()
            ->Select({cell, {}});
    };
    ExpectTrue(selectDimensions("Dimensions", "7, 9 3") == Dimensions{7, 9, 3},
               "a list of dimensions is applied exactly");
    ExpectTrue(selectDimensions("Dimension", "18") == Dimensions{15, 18, 15},
               "a common dimension is clamped to each group's maximum");
    ExpectThrow("of group 2 is 16, but must be from 1 to 15",
                [&] { selectDimensions("Dimensions", "8,8,16"); });
    ExpectThrow("no entry for group 2", [&] { selectDimensions("Dimensions", "8,8"); });
    ExpectThrow("Dimension is 0", [&] { selectDimensions("Dimension", "0"); });
}

FDD_TEST(SelectorsGiveFiniteRatesForDegenerateGeometries)
{
    const std::vector<std::pair<uint32_t, std::vector<PinnedGroup>>> geometries{
        {64, {{0, 14, 1}}},
        {64, {{-45, 14, 5}, {0, 14, 0}, {45, 14, 5}}},
        {64, {{-45, 0, 5}, {0, 0, 5}, {45, 0, 5}}},
        {64, {{0, 14, 5}, {0, 14, 5}}},
        {64, {{0, 0, 2}, {0, 0, 2}, {180, 0, 1}}},
        {32, {{-45, 20, 40}, {0, 20, 40}, {45, 20, 40}}},
        {2, {{-45, 14, 5}, {0, 14, 5}, {45, 14, 5}}},
        {1, {{90, 180, 3}}},
    };
    for (const auto& [antennaCount, groups] : geometries)
    {
        const CellStatistics cell = MakeCell(antennaCount, groups);
        for (const char* selectorName :
             {"Fixed", "FullRank", "LowerBound", "PerGroupLowerBound", "Search", "Exhaustive"})
        {
            ObjectFactory factory(Concatenate("ns3::fddmimo::", selectorName, "Selector"));
            factory.Set(selectorName == std::string("Fixed") ? "Dimension" : "", UintegerValue(1));
            for (const double bitCount : {0.0, 1.0, UNLIMITED_BITS})
            {
                const DimensionProblem problem{cell, {bitCount}, 1e4};
                const Dimensions dimensions = factory.Create<DimensionSelector>()->Select(problem);
                // By Jensen's inequality, the sum rate is at most that of interference-free streams
                // with the full array gain.
                double streamCount = 0;
                for (size_t g = 0; g < dimensions.size(); ++g)
                {
                    streamCount += std::min(dimensions[g], cell.groups[g].users);
                }
                ExpectWithin(
                    EvaluateErgodicRate(cell, dimensions, {bitCount}, 1e4, {500}).sumRate.mean,
                    0,
                    streamCount * std::log2(1 + 1e4 * antennaCount / streamCount),
                    selectorName);
            }
        }
    }
}

} // namespace

} // namespace ns3::fddmimo::test
