// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-beam-planner.h"
#include "ns3/fdd-cell-designer.h"
#include "ns3/fdd-cholesky.h"
#include "ns3/fdd-one-ring.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-regularised-inverse.h"
#include "ns3/fdd-small-products.h"
#include "ns3/fdd-units.h"

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-planner");

FDD_TEST(SmallProductsMatchEigenForAnySizeAndStride)
{
    Random random(1);
    for (int trial = 0; trial < 300; ++trial)
    {
        const Index rowCount = random.Below(40);
        const Index innerDimension = random.Below(12);
        const Index columnCount = random.Below(12);
        const ComplexMatrix a = GaussianMatrix(random, 41, 13);
        const ComplexMatrix b = GaussianMatrix(random, 41, 13);
        const auto leftBlock = a.block(1, 1, rowCount, innerDimension);
        ComplexMatrix product = ComplexMatrix::Zero(41, 12);
        Multiply(leftBlock,
                 b.topLeftCorner(innerDimension, columnCount),
                 product.topLeftCorner(rowCount, columnCount));
        product.topLeftCorner(rowCount, columnCount) -=
            leftBlock.lazyProduct(b.topLeftCorner(innerDimension, columnCount));
        ExpectNear(product.norm(),
                   0,
                   1e-12,
                   "error of A B, including entries outside the output block");

        const auto x = b.col(0).head(rowCount);
        ComplexVector dotProducts(innerDimension);
        MultiplyAdjoint(leftBlock, x, dotProducts);
        ExpectNear((dotProducts - leftBlock.adjoint().lazyProduct(x)).norm(),
                   0,
                   1e-12,
                   "error of A^H x");
        MultiplyTransposed(leftBlock, x, dotProducts);
        ExpectNear((dotProducts - leftBlock.transpose().lazyProduct(x)).norm(),
                   0,
                   1e-12,
                   "error of A^T x");
        ExpectNear(ComputePower(x), x.squaredNorm(), 1e-12, "squared norm of x");

        const Eigen::MatrixXcf leftFloat = leftBlock.cast<std::complex<float>>();
        const Eigen::MatrixXcf rightFloat = b.cast<std::complex<float>>();
        Eigen::MatrixXcf floatProduct(rowCount, columnCount);
        MultiplyFloats(leftFloat,
                       rightFloat.topLeftCorner(innerDimension, columnCount),
                       floatProduct);
        ExpectNear((floatProduct.cast<Complex>() -
                    leftBlock.lazyProduct(b.topLeftCorner(innerDimension, columnCount)))
                       .norm(),
                   0,
                   1e-4,
                   "error of A B in single precision");
        Eigen::VectorXcf floatDotProducts(innerDimension);
        MultiplyAdjointFloats(leftFloat, rightFloat.col(0).head(rowCount), floatDotProducts);
        ExpectNear((floatDotProducts.cast<Complex>() - leftBlock.adjoint().lazyProduct(x)).norm(),
                   0,
                   1e-4,
                   "error of A^H x in single precision");
    }
}

FDD_TEST(PaddedProductMatchesEigen)
{
    Random random(6);
    for (int trial = 0; trial < 100; ++trial)
    {
        const Index rowCount = PaddedProduct::ROW_MULTIPLE * (1 + random.Below(5));
        const Eigen::MatrixXcf a =
            GaussianMatrix(random, rowCount, 1 + random.Below(20)).cast<std::complex<float>>();
        const Eigen::MatrixXcf b =
            GaussianMatrix(random, a.cols(), 1 + random.Below(9)).cast<std::complex<float>>();
        const Eigen::MatrixXcf expected = a.lazyProduct(b);
        Eigen::MatrixXcf product = Eigen::MatrixXcf::Zero(rowCount + 3, b.cols());
        const float power = MultiplyPadded({a.data(),
                                            b.data(),
                                            rowCount,
                                            a.cols(),
                                            b.cols(),
                                            3,
                                            product.data(),
                                            product.rows(),
                                            b.data()});
        ExpectNear(power / expected.squaredNorm(),
                   1,
                   1e-5,
                   "power / power of the unscaled product");
        product.topRows(rowCount) -= 3 * expected;
        ExpectNear(product.norm() / expected.norm(),
                   0,
                   1e-5,
                   "relative error, including the spare rows");
    }
}

FDD_TEST(CholeskyFactorsSolvesAndInvertsPositiveDefiniteMatrices)
{
    Random random(5);
    for (Index size = 1; size < 20; ++size)
    {
        const ComplexMatrix matrix = ComputeOuterProduct(GaussianMatrix(random, size, size + 3));
        ComplexMatrix factor = matrix;
        FactorizeCholesky(factor);
        ExpectTrue(factor.isLowerTriangular(0), "the Cholesky factor is lower triangular");
        ExpectNear((factor.lazyProduct(factor.adjoint()) - matrix).norm(),
                   0,
                   1e-11,
                   "error of L L^H");
        ComplexVector solution = ComplexVector::Ones(size);
        SolveCholesky(factor, solution.data());
        ExpectNear((matrix.lazyProduct(solution) - ComplexVector::Ones(size)).norm(),
                   0,
                   1e-11,
                   "residual of R x = b");
        ComplexMatrix inverse = matrix;
        InvertPositiveDefinite(inverse);
        ExpectTrue(matrix.lazyProduct(inverse).isIdentity(1e-11),
                   "R times its inverse is the identity");
    }
}

FDD_TEST(LoadedInverseStaysExactAfterAppendAndTruncate)
{
    Random random(2);
    RegularisedInverse inverse;
    ComplexMatrix directions(12, 0);
    RealVector loadings;
    for (int step = 0; step < 200; ++step)
    {
        const Index n = std::min<Index>(random.Below(40), directions.cols());
        inverse.TruncateColumns(n);
        directions.conservativeResize(Eigen::NoChange, n + 1);
        loadings.conservativeResize(n + 1);
        const bool isDuplicateColumn = n > 0 && step % 5 == 0;
        directions.col(n) = isDuplicateColumn
                                ? ComplexVector(directions.col(0))
                                : ComplexVector(GaussianMatrix(random, 12, 1).normalized());
        loadings[n] = std::pow(10, -5 * random.Uniform());
        inverse.AppendColumn(directions.col(n), loadings[n]);
        ComplexMatrix expectedInverse = ComputeAdjointProduct(directions, directions);
        expectedInverse.diagonal() += loadings;
        InvertPositiveDefinite(expectedInverse);
        const Index k = random.Below(n + 1);
        ExpectNear((1 + inverse.ComputeSinr(k)) * loadings[k] * expectedInverse(k, k).real(),
                   1,
                   1e-7,
                   "1 + SINR, times the mean squared error");
    }
}

FDD_TEST(LowRankFactorsAndOverlapsMatchCovariances)
{
    std::vector<ComplexMatrix> factors;
    for (const AngularSector sector : {AngularSector{0.3, 0.2}, {0.5, 0}, {-1, 1.5}})
    {
        const ComplexMatrix covariance = ComputeOuterProduct(ComputeOneRingFactor({37}, sector));
        factors.push_back(FactorizeToeplitz(covariance.col(0)));
        ExpectNear((ComputeOuterProduct(factors.back()) - covariance).cwiseAbs().maxCoeff(),
                   0,
                   2e-11,
                   "maximum error of the factored covariance");
    }
    ExpectEqual(factors[1].cols(), 1, "factor column count at zero angular spread");
    const RealMatrix overlaps = ComputeCovarianceOverlaps(factors);
    for (Index pairIndex = 0; pairIndex < 9; ++pairIndex)
    {
        ExpectNear(
            overlaps(pairIndex),
            ComputeAdjointProduct(factors[pairIndex / 3], factors[pairIndex % 3]).squaredNorm(),
            2e-3,
            "covariance overlap");
    }
}

/// Matched-filter precoder, for which the planner has no closed-form SINR prediction.
class MatchedPrecoder : public InnerPrecoder
{
    void Precode(const Eigen::Ref<const ComplexMatrix>& estimates,
                 std::span<const double> /*impairments*/,
                 Eigen::Ref<ComplexMatrix> beams) override
    {
        beams = estimates.colwise().normalized();
    }
};

FDD_TEST(PlannerPredictsTrueSinrWithExactEstimates)
{
    constexpr uint32_t USER_COUNT = 12;
    constexpr double SNR = 30;
    std::vector<UserStatistics> users;
    for (uint32_t user = 0; user < USER_COUNT; ++user)
    {
        users.push_back(
            {std::make_shared<ComplexMatrix>(ComputeOneRingFactor({16}, {0.05 * user, 1.2})), SNR});
    }
    const CellDesign design = CellDesigner{*CreateObject<GivenGrouper>(),
                                           *CreateObject<BlockDiagonalPrecoder>(),
                                           *CreateObject<FullRankSelector>(),
                                           {},
                                           {},
                                           {16}}
                                  .ComputeDesign(users, 0);
    Random random(3);
    std::vector<ChannelEstimate> estimates;
    for (uint32_t user = 0; user < USER_COUNT; ++user)
    {
        estimates.push_back({{GaussianMatrix(random, 1, design.precoders[0].cols())}, 0});
    }

    // The SINR prediction of regularised zero forcing uses the exact loading for 1, 3, 6 and 12
    // users.
    const std::vector<std::pair<Ptr<InnerPrecoder>, double>> precoders{
        {CreateObject<ZeroForcingPrecoder>(), 1e-3},
        {CreateObject<MatchedPrecoder>(), 1e-5},
        {CreateObject<RegularisedPrecoder>(), 0.1}};
    for (const auto& [precoder, tolerance] : precoders)
    {
        BeamPlanner planner(design, precoder, {}, [&](uint32_t user) {
            return UserCsi{&estimates[user], 1, SNR};
        });
        std::vector<ScheduledLink> shuffledLinks;
        for (uint32_t user = 0; user < USER_COUNT; ++user)
        {
            shuffledLinks.push_back({user});
        }
        for (int trial = 0; trial < 100; ++trial)
        {
            std::swap(shuffledLinks[random.Below(USER_COUNT)], shuffledLinks.back());
            const auto scheduledLinks =
                std::span(shuffledLinks).first(1 + random.Below(USER_COUNT));
            std::vector<double> predictedSinrs;
            std::vector<double> beamformedSinrs;
            Transmission::Allocation allocation;
            const ComplexMatrix& beams = allocation.beams;
            planner.PredictSinrs(scheduledLinks, 0, predictedSinrs);
            planner.ComputeBeams(scheduledLinks, 0, allocation, beamformedSinrs);
            for (Index k = 0; k < std::ssize(scheduledLinks); ++k)
            {
                const ComplexMatrix channel =
                    ComputeProduct(estimates[scheduledLinks[k].linkIndex].channels[0],
                                   design.precoders[0].adjoint());
                const RealVector powers = ComputeProduct(channel, beams).cwiseAbs2().transpose();
                const double expectedSinr =
                    powers[k] /
                    (powers.sum() - powers[k] + static_cast<double>(scheduledLinks.size()) / SNR);
                ExpectNear(beamformedSinrs[k] / expectedSinr,
                           1,
                           1e-5,
                           "SINR of the computed beams / expected SINR");
                ExpectNear(predictedSinrs[k] / expectedSinr,
                           1,
                           scheduledLinks.size() % 6 == 0 ? std::min(tolerance, 1e-3) : tolerance,
                           "predicted SINR / expected SINR");
            }
        }
    }
}

FDD_TEST(EffectiveSinrStaysAccurateForExtremeValues)
{
    for (const double sinr : {1e-20, 0.3, 1e12})
    {
        EffectiveSinr effectiveSinr;
        for (int subband = 0; subband < 128; ++subband)
        {
            effectiveSinr.AddSinr(sinr);
            ExpectNear(effectiveSinr.GetSinr() / sinr,
                       1,
                       1e-9,
                       "effective SINR / SINR of equal sub-bands");
        }
    }
    EffectiveSinr twoSubbandSinr;
    twoSubbandSinr.AddSinr(1);
    twoSubbandSinr.AddSinr(7);
    ExpectNear(twoSubbandSinr.GetSinr(),
               3,
               1e-12,
               "effective SINR of sub-bands with 1 and 3 bit/s/Hz");
}

} // namespace

} // namespace ns3::fddmimo::test
