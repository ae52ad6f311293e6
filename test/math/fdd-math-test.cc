// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-latency-histogram.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-parallel.h"
#include "ns3/fdd-parse.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-statistics.h"

#include <algorithm>
#include <set>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-math");

FDD_TEST(MergedMeansGiveStudentInterval)
{
    RunningMean firstMean;
    RunningMean secondMean;
    for (const double sample : {2.0, 4.0})
    {
        firstMean.Add(sample);
    }
    for (const double sample : {6.0, 8.0, 10.0})
    {
        secondMean.Add(sample);
    }
    firstMean.MergeSamples(secondMean);
    ExpectNear(firstMean.GetEstimate().mean, 6, 1e-12, "mean");
    ExpectNear(firstMean.GetEstimate().halfWidth,
               2.776445 * std::sqrt(10.0 / 5),
               1e-5,
               "t(4) x standard error");
}

FDD_TEST(HistogramQuantilesMatchSortedSamples)
{
    Random random(1);
    std::vector<double> samples(5000);
    LatencyHistogram histogram;
    for (double& sample : samples)
    {
        histogram.AddSample(sample = std::exp(10 * random.Uniform()));
    }
    std::ranges::sort(samples);
    ExpectNear(histogram.GetQuantile(0.5) / samples[2499], 1, 0.0026, "median");
    ExpectNear(histogram.GetQuantile(0.99) / samples[4949], 1, 0.0026, "99th percentile");
}

FDD_TEST(GaussianLanesHaveExpectedMoments)
{
    Random random(2);
    std::vector<ComplexLanes> values(20000);
    FillGaussian(random, values);
    Eigen::Array4d momentSums = Eigen::Array4d::Zero();
    for (const ComplexLanes& value : values)
    {
        momentSums += Eigen::Array4d(value.im.sum(),
                                     (value.re * value.im).sum(),
                                     value.GetSquaredMagnitude().sum(),
                                     value.GetSquaredMagnitude().square().sum());
    }
    const double sampleCount = 20000.0 * LANE_COUNT;
    const double tolerance = TOLERANCE_SIGMAS / std::sqrt(sampleCount);
    ExpectNear(momentSums[0] / sampleCount, 0, tolerance * std::sqrt(0.5), "mean");
    ExpectNear(momentSums[1] / sampleCount,
               0,
               tolerance * 0.5,
               "correlation of the real and imaginary parts");
    ExpectNear(momentSums[2] / sampleCount, 1, tolerance, "power");
    ExpectNear(momentSums[3] / sampleCount, 2, tolerance * std::sqrt(20), "fourth moment");
}

FDD_TEST(DerivedSeedsAreDistinct)
{
    std::set<uint64_t> seeds;
    for (uint64_t i = 0; i < 10000; ++i)
    {
        seeds.insert(DeriveSeed((i / 100) << (i % 2 * 32), i % 100));
    }
    ExpectEqual(seeds.size(), 10000, "distinct seeds");
}

FDD_TEST(DecompositionsReconstructInput)
{
    Random random(3);
    for (int trial = 0; trial < 20; ++trial)
    {
        const ComplexMatrix factor =
            GaussianMatrix(random, 1 + random.Below(12), 1 + random.Below(12));
        const Eigenmodes modes = ComputeEigenmodesFromFactor(factor, 1e-12);
        ExpectNear(
            (ComputeOuterProduct(modes.ComputeFactor()) - ComputeOuterProduct(factor)).norm(),
            0,
            1e-10,
            "covariance");

        const ComplexMatrix complement = ComputeOrthogonalComplement(factor.replicate(1, 2));
        ExpectEqual(complement.cols(), factor.rows() - modes.values.size(), "nullity");
        ExpectNear(ComputeAdjointProduct(complement, factor).norm(), 0, 1e-10, "orthogonality");
    }
}

FDD_TEST(ParallelForRunsEachTaskOnceAndPropagatesExceptions)
{
    std::vector<int> callCounts(1000);
    ParallelFor(callCounts.size(), 3, [&](size_t task, uint32_t) { ++callCounts[task]; });
    ExpectEqual(std::ranges::count(callCounts, 1), 1000, "tasks run once");
    ExpectThrow("task 77", [] {
        ParallelFor(100, 3, [](size_t task, uint32_t) { Require(task != 77, "task 77"); });
    });
}

FDD_TEST(ParsersAcceptValidNumbersAndRejectInvalidOnes)
{
    ExpectTrue(SplitList("x", " 1, 2;3  4,\r") == std::vector<std::string>{"1", "2", "3", "4"},
               "separators");
    ExpectEqual(ParseNumber("x", " +2.5E1 "), 25, "number");
    ExpectEqual(ParseCount("x", "1e3", 1000), 1000, "count");
    for (const char* text : {"nan", "inf", "3dB", "", "1.2.3"})
    {
        ExpectThrow("must be a number", [&] { ParseNumber("x", text); });
    }
    ExpectThrow("must be an integer", [] { ParseCount("x", "2.5", 10); });
    ExpectThrow("x is -1, but must be from 0 to 10", [] { ParseCount("x", "-1", 10); });
}

} // namespace

} // namespace ns3::fddmimo::test
