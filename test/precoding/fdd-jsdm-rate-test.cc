// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-jsdm-fixtures.h"

#include "ns3/fdd-ergodic-rate.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-inner-precoder.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-units.h"

#include <array>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-jsdm-rate");

/**
 * @return The eigenvectors of Y Y^H after the first `rank`, for Y = `columns`: the trailing left
 *     singular vectors of Y.
 */
ComplexMatrix
ComputeTrailingVectors(const ComplexMatrix& columns, Index rank)
{
    return ComputeEigenmodes(ComputeOuterProduct(columns)).vectors.rightCols(columns.rows() - rank);
}

/**
 * Direct implementation of the paper's equations: full-dimensional channels, a new codebook for
 * each draw, and eq. 21-22.
 */
class NaiveCell
{
  public:
    NaiveCell(uint32_t antennaCount,
              const std::vector<PinnedGroup>& groups,
              const std::vector<uint32_t>& nulledModeCounts,
              const Dimensions& dimensions)
        : m_groups(groups)
    {
        for (const PinnedGroup& group : groups)
        {
            m_modes.push_back(ComputeEigenmodes(
                ComputeOuterProduct(ComputeOneRingFactor({antennaCount}, group.GetSector()))));
        }
        for (size_t g = 0; g < groups.size(); ++g)
        {
            ComplexMatrix interferingModes(antennaCount, 0);
            for (size_t c = 0; c < groups.size(); ++c)
            {
                const Index modeCount = c == g ? 0 : nulledModeCounts[c];
                interferingModes.conservativeResize(antennaCount,
                                                    interferingModes.cols() + modeCount);
                interferingModes.rightCols(modeCount) = m_modes[c].vectors.leftCols(modeCount);
            }
            const ComplexMatrix nullSpace =
                ComputeTrailingVectors(interferingModes, interferingModes.cols());
            Eigenmodes projectedModes = ComputeEigenmodes(
                ComputeOuterProduct(ComputeAdjointProduct(nullSpace, m_modes[g].ComputeFactor())));
            projectedModes.TruncateModes(dimensions[g]);
            m_outerPrecoders.push_back(ComputeProduct(nullSpace, projectedModes.vectors));
            m_amplitudes.emplace_back(projectedModes.values.cwiseSqrt());
        }
    }

    /**
     * @return The sum rate of one channel draw, and its mean signal, intra-group and inter-group
     *     powers.
     */
    std::array<double, 4> DrawRateAndPowers(double bits, double snr, Random& random) const
    {
        std::vector<ComplexMatrix> channels;
        std::vector<ComplexMatrix> beams;
        double userCount = 0;
        for (size_t g = 0; g < m_groups.size(); ++g)
        {
            channels.push_back(ComputeProduct(
                m_modes[g].ComputeFactor(),
                GaussianMatrix(random, m_modes[g].values.size(), m_groups[g].userCount)));
            beams.push_back(ComputeProduct(
                m_outerPrecoders[g],
                ComputeInnerBeams(g,
                                  ComputeAdjointProduct(m_outerPrecoders[g], channels[g]),
                                  bits,
                                  random)));
            userCount += m_groups[g].userCount;
        }
        std::array<double, 4> result{};
        for (size_t g = 0; g < m_groups.size(); ++g)
        {
            for (Index k = 0; k < m_groups[g].userCount; ++k)
            {
                const auto computeBeamPowers = [&](size_t c) -> RealVector {
                    return ComputeBeamPowers(beams[c], channels[g].col(k)) * snr / userCount;
                };
                const double signalPower = computeBeamPowers(g)[k];
                const double intraGroupPower = computeBeamPowers(g).sum() - signalPower;
                double interGroupPower = 0;
                for (size_t c = 0; c < m_groups.size(); ++c)
                {
                    interGroupPower += c == g ? 0 : computeBeamPowers(c).sum();
                }
                result = {result[0] +
                              std::log2(1 + signalPower / (intraGroupPower + interGroupPower + 1)),
                          result[1] + signalPower / userCount,
                          result[2] + intraGroupPower / userCount,
                          result[3] + interGroupPower / userCount};
            }
        }
        return result;
    }

  private:
    ComplexMatrix ComputeInnerBeams(size_t g,
                                    ComplexMatrix reportedChannels,
                                    double bits,
                                    Random& random) const
    {
        const Index userCount = reportedChannels.cols();
        if (bits == 0)
        {
            return ComplexMatrix::Identity(reportedChannels.rows(), userCount);
        }
        for (Index k = 0; bits != UNLIMITED_BITS && k < userCount; ++k)
        {
            const ComplexMatrix codebook =
                GaussianMatrix(random, reportedChannels.rows(), std::lround(std::exp2(bits)))
                    .colwise()
                    .normalized();
            Index bestIndex = 0;
            ComputeBeamPowers(codebook, reportedChannels.col(k).cwiseQuotient(m_amplitudes[g]))
                .maxCoeff(&bestIndex);
            reportedChannels.col(k) = codebook.col(bestIndex).cwiseProduct(m_amplitudes[g]);
        }
        ComplexMatrix beams = reportedChannels;
        for (Index k = 0; k < userCount; ++k)
        {
            ComplexMatrix otherDirections = reportedChannels;
            otherDirections.col(k).setZero();
            beams.col(k) =
                ComputeProduct(
                    ComputeOuterProduct(ComputeTrailingVectors(otherDirections, userCount - 1)),
                    reportedChannels.col(k))
                    .normalized();
        }
        return beams;
    }

    std::vector<PinnedGroup> m_groups;
    std::vector<Eigenmodes> m_modes;
    std::vector<ComplexMatrix> m_outerPrecoders;
    std::vector<RealVector> m_amplitudes;
};

FDD_TEST(ProjectedEigenvaluesMatchReference)
{
    for (const ReferenceRow& row : ReadReference("jsdm-spectrum.csv"))
    {
        const CellStatistics cell = MakeCell(64, MakePaperGroups(row.GetNumbers("spreads_deg")));
        const auto group = static_cast<size_t>(row.GetNumber("group"));
        const std::vector<double> expected = row.GetNumbers("projected_eigenvalues");
        ExpectEqual(EffectiveRank(cell.groups[group].covariance), row.GetNumber("rank"), "rank");
        ExpectEqual(cell.GetRange(group).most, expected.size(), "maximum dimension");
        for (Index i = 0; i < cell.outerBeams[group].eigenvalues.size(); ++i)
        {
            ExpectNear(cell.outerBeams[group].eigenvalues[i], expected.at(i), 1e-5, "eigenvalue");
        }
    }
}

FDD_TEST(ErgodicRatesMatchReference)
{
    for (const ReferenceRow& row : ReadReference("jsdm-sum-rate.csv"))
    {
        const std::vector<double> dimensions = row.GetNumbers("dims");
        const CsiModel csi{row.cells.at("bits") == "perfect" ? UNLIMITED_BITS
                                                             : row.GetNumber("bits"),
                           ClarkeCorrelation(row.GetNumber("speed_kmh") * KMH * 5e-3, 2e9)};
        const ErgodicRate rate =
            EvaluateErgodicRate(MakeCell(64, MakePaperGroups(row.GetNumbers("spreads_deg"))),
                                {dimensions.begin(), dimensions.end()},
                                csi,
                                FromDb(row.GetNumber("snr_db")),
                                {20000, 1});
        ExpectNear(rate.sumRate.mean / row.GetNumber("sum_rate"),
                   1,
                   0.015,
                   "rate of " + row.cells.at("sum_rate"));
    }
}

FDD_TEST(OverlappingGroupsMatchNaiveImplementation)
{
    struct CellConfig
    {
        uint32_t antennaCount;
        std::vector<PinnedGroup> groups;
        double bits;
        double snrDb;
    };

    // The first three cases null fewer modes than the effective rank. In the last, the weak
    // eigenmodes cause leakage at a high SNR.
    const std::vector<PinnedGroup> overlappingGroups{{-30, 18, 4}, {0, 18, 3}, {30, 18, 4}};
    const std::vector<CellConfig> configs{{12, overlappingGroups, 5, 25},
                                          {12, overlappingGroups, UNLIMITED_BITS, 30},
                                          {12, overlappingGroups, 0, 25},
                                          {24, {{0, 12, 2}, {14, 12, 3}}, UNLIMITED_BITS, 60}};
    constexpr int DRAW_COUNT = 4000;
    Random random(1);
    for (const auto& [antennaCount, groups, bits, snrDb] : configs)
    {
        const CellStatistics cell = MakeCell(antennaCount, groups);
        Dimensions dimensions;
        for (size_t g = 0; g < groups.size(); ++g)
        {
            dimensions.push_back(std::min(cell.GetRange(g).most, groups[g].userCount + 1));
        }
        const NaiveCell naiveCell(antennaCount, groups, CountNulledModes(cell.groups), dimensions);
        std::array<RunningMean, 4> expected;
        for (int draw = 0; draw < DRAW_COUNT; ++draw)
        {
            const auto quantities = naiveCell.DrawRateAndPowers(bits, FromDb(snrDb), random);
            for (size_t i = 0; i < quantities.size(); ++i)
            {
                expected[i].Add(quantities[i]);
            }
        }
        const ErgodicRate rate = EvaluateErgodicRate(cell,
                                                     dimensions,
                                                     {bits},
                                                     FromDb(snrDb),
                                                     {25 * uint64_t{DRAW_COUNT}, 2});
        ExpectAtLeast(rate.interGroup, 1, "inter-group interference power");
        const std::array actual{rate.sumRate.mean, rate.signal, rate.sameGroup, rate.interGroup};
        for (size_t i = 0; i < actual.size(); ++i)
        {
            ExpectNear(actual[i],
                       expected[i].GetEstimate().mean,
                       1e-3 + TOLERANCE_SIGMAS *
                                  std::sqrt(1.04 * expected[i].GetVariance() / DRAW_COUNT),
                       Concatenate("quantity ", i, " with ", bits, " bits"));
        }
    }
}

FDD_TEST(NulledModesAreReducedOnlyIfNullSpaceIsTooSmall)
{
    Random random(2);
    int reducedCount = 0;
    for (int trial = 0; trial < 60; ++trial)
    {
        const uint32_t antennaCount = 24 + random.Below(24);
        std::vector<PinnedGroup> groups(1 + random.Below(4));
        for (PinnedGroup& group : groups)
        {
            group = {140 * random.Uniform() - 70, 30 * random.Uniform(), 1 + random.Below(6)};
        }
        const CellStatistics cell = MakeCell(antennaCount, groups);
        const std::vector<uint32_t> nulledModeCounts = CountNulledModes(cell.groups);
        std::vector<uint32_t> ranks;
        uint32_t rankSum = 0;
        for (const UserGroup& group : cell.groups)
        {
            rankSum += ranks.emplace_back(EffectiveRank(group.covariance));
        }
        bool isNullSpaceSufficient = true;
        for (size_t g = 0; g < groups.size(); ++g)
        {
            const uint32_t minDimension = std::min(groups[g].userCount, ranks[g]);
            isNullSpaceSufficient =
                isNullSpaceSufficient && rankSum - ranks[g] + minDimension <= antennaCount;
            ExpectWithin(cell.GetRange(g).most, minDimension, ranks[g], "dimensions");
            for (size_t c = 0; c < groups.size(); ++c)
            {
                const double overlap =
                    ComputeAdjointProduct(
                        cell.outerBeams[g].beams,
                        cell.groups[c].covariance.vectors.leftCols(nulledModeCounts[c]))
                        .norm();
                ExpectTrue(c == g || overlap < 1e-8,
                           "the beams are orthogonal to the nulled modes");
            }
        }
        ExpectEqual(nulledModeCounts == ranks, isNullSpaceSufficient, "r* = r");
        reducedCount += !isNullSpaceSufficient;
    }
    ExpectWithin(reducedCount, 5, 55, "trials with reduced nulling, so that both cases occur");
}

FDD_TEST(InnerPrecodersMatchClosedForms)
{
    Random random(3);
    const ComplexMatrix h = GaussianMatrix(random, 7, 4);
    ComplexMatrix beams(7, 4);
    const std::vector<double> impairments(4, 0.5);
    const auto zeroForcing = CreateObject<ZeroForcingPrecoder>();
    zeroForcing->Precode(h, impairments, beams);
    ComplexMatrix gains = ComputeAdjointProduct(h, beams);
    gains.diagonal().setZero();
    ExpectNear(gains.norm(), 0, 1e-8, "zero-forcing leakage");

    // (H H^H + K x impairment x I) v is parallel to h.
    CreateObject<RegularisedPrecoder>()->Precode(h, impairments, beams);
    const ComplexMatrix regularisedProduct =
        ComputeProduct(ComputeOuterProduct(h), beams) + 2 * beams;
    ExpectNear((regularisedProduct.colwise().normalized() - h.colwise().normalized()).norm(),
               0,
               1e-9,
               "direction error of regularised zero-forcing");

    ComplexMatrix collinearChannels = h;
    collinearChannels.col(3) = collinearChannels.col(0) * Complex(0, 2);
    zeroForcing->Precode(collinearChannels, impairments, beams);
    ExpectNear(std::abs(beams.col(0).dot(beams.col(3))), 1, 1e-6, "equal directions share a beam");
    ExpectNear(std::abs(collinearChannels.col(1).dot(beams.col(3))),
               0,
               1e-4,
               "the shared beam has a null towards user 1");
}

FDD_TEST(ZeroForcingNullsStayDeepForNestedGroups)
{
    // A group whose sector lies inside another has projected eigenvalues that span ten orders of
    // magnitude.
    Random random(4);
    for (int trial = 0; trial < 40; ++trial)
    {
        std::vector<PinnedGroup> groups(3);
        for (PinnedGroup& group : groups)
        {
            group = {-60 + 40 * random.Uniform(), 20 * random.Uniform(), 1 + random.Below(12)};
        }
        const CellStatistics cell = MakeCell(64, groups);
        const Dimensions dimensions{cell.GetRange(0).minDimension,
                                    cell.GetRange(1).most,
                                    cell.GetRange(2).minDimension};
        ExpectWithin(EvaluateErgodicRate(cell, dimensions, {UNLIMITED_BITS}, 1e4, {2000}).sameGroup,
                     0,
                     0.001,
                     "residual intra-group interference relative to the noise");
        ExpectWithin(EvaluateErgodicRate(cell, dimensions, {4}, 1e6, {2000}).sumRate.mean,
                     0,
                     100,
                     "sum rate");
    }
}

FDD_TEST(ErgodicRateIsIndependentOfThreadCount)
{
    const CellStatistics cell = MakeCell(64, MakePaperGroups({9, 17, 12}));
    const auto evaluateSumRate = [&](uint32_t threadCount) {
        return EvaluateErgodicRate(cell, {7, 9, 8}, {6}, 10, {10001, 5, threadCount}).sumRate;
    };
    ExpectEqual(evaluateSumRate(1).mean, evaluateSumRate(3).mean, "mean");
    ExpectEqual(evaluateSumRate(1).halfWidth,
                evaluateSumRate(2).halfWidth,
                "half-width of the confidence interval");
}

FDD_TEST(ErgodicRateIntervalCoversClosedForm)
{
    // One user with no spread has the gain M |e|^2, so the rate is exp(1/x) E1(1/x) / ln 2.
    constexpr int RUN_COUNT = 2000;
    const CellStatistics cell = MakeCell(8, {{10, 0, 1}});
    const double exactRate = -std::exp(1.0 / 80) * std::expint(-1.0 / 80) / std::log(2);
    int coveredCount = 0;
    for (uint64_t seed = 0; seed < RUN_COUNT; ++seed)
    {
        const Estimate rate = EvaluateErgodicRate(cell, {1}, {4}, 10, {300, seed}).sumRate;
        coveredCount += std::abs(rate.mean - exactRate) <= rate.halfWidth;
    }
    ExpectNear(coveredCount / double{RUN_COUNT},
               0.95,
               TOLERANCE_SIGMAS * std::sqrt(0.0475 / RUN_COUNT),
               "coverage");
}

} // namespace

} // namespace ns3::fddmimo::test
