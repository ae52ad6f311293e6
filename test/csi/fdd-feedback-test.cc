// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-codebook.h"
#include "ns3/fdd-limit-feedback.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-rvq-distribution.h"
#include "ns3/fdd-rvq-feedback.h"
#include "ns3/fdd-statistics.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-feedback");

/**
 * @return sqrt(n) times the Kolmogorov distance between the n `errors` and the RVQ distribution P(Z
 *     > z) = (1 - z^(s-1))^(2^B), with s = `dimensionCount` and B = `bits`.
 */
double
ComputeKolmogorovStatistic(std::vector<double> errors, int dimensionCount, int bits)
{
    std::ranges::sort(errors);
    const auto count = static_cast<double>(errors.size());
    double distance = 0;
    for (size_t i = 0; i < errors.size(); ++i)
    {
        const double expectedCdf =
            1 - std::pow(1 - std::pow(errors[i], dimensionCount - 1), std::exp2(bits));
        distance =
            std::max(distance, std::abs(expectedCdf - (static_cast<double>(i) + 0.5) / count));
    }
    return distance * std::sqrt(count);
}

/// Critical value of the Kolmogorov statistic for a false alarm probability of 1 in 130,000.
constexpr double KOLMOGOROV_LIMIT = 2.5;

FDD_TEST(BitVectorReadsAppendedFields)
{
    Random random(1);
    BitVector bits;
    std::vector<std::pair<uint64_t, uint32_t>> fields;
    for (int i = 0; i < 500; ++i)
    {
        const uint32_t width = 1 + random.Below(64);
        const uint64_t value = random.Bits();
        bits.Append(value, width);
        fields.emplace_back(value << (64 - width) >> (64 - width), width);
    }
    size_t offset = 0;
    for (const auto& [value, width] : fields)
    {
        ExpectEqual(bits.Read(offset, width), value, "field");
        bits.FlipBit(offset + width - 1);
        ExpectEqual(bits.Read(offset, width), value ^ 1, "flipped field");
        offset += width;
    }
    ExpectThrow("cannot read", [&] { bits.Read(offset, 1); });
}

FDD_TEST(CodebookSearchMatchesNaiveSearch)
{
    Random random(2);
    for (int trial = 0; trial < 200; ++trial)
    {
        const ComplexMatrix codewords =
            GaussianMatrix(random, 2 + random.Below(20), 1 + random.Below(150))
                .colwise()
                .normalized();
        const ComplexVector w =
            GaussianMatrix(random, codewords.rows(), 1) * std::pow(10.0, trial % 60 - 30);
        Index bestIndex = 0;
        const double gain =
            ComputeAdjointProduct(codewords, w).col(0).cwiseAbs2().maxCoeff(&bestIndex);
        const Codebook::Match match = Codebook(codewords).FindBestCodeword(w);
        ExpectEqual(match.index, bestIndex, "index");
        ExpectNear(match.gain / gain, 1, 1e-4, "gain");
    }
}

FDD_TEST(ExplicitCodebooksFollowRvqDistribution)
{
    Random random(3);
    for (const auto& [dimensionCount, bits] : {std::pair{2, 3}, {5, 6}, {11, 10}})
    {
        const auto scheme = CreateObjectWithAttributes<RvqFeedback>("Bits", UintegerValue(bits));
        const RealVector variances = RealVector::LinSpaced(dimensionCount, 7, 0.001);
        std::vector<double> errors;
        RunningMean meanError;
        for (int link = 0; link < 3000; ++link)
        {
            const FeedbackContext context{.statistics = std::make_shared<PortStatistics>(variances),
                                          .commonSeed = random.Bits(),
                                          .linkSeed = random.Bits()};
            const ComplexVector w = GaussianMatrix(random, dimensionCount, 1);
            const SubbandChannels pilots{w.cwiseProduct(variances.cwiseSqrt()).adjoint()};
            const auto encoder = scheme->CreateEncoder(context);
            const auto decoder = scheme->CreateDecoder(context);
            const Report report = encoder->Encode({pilots}).value();
            ExpectEqual(report.bits.GetSize(), bits, "bits");
            decoder->Decode(report, {});
            const ComplexVector whitenedEstimate =
                decoder->GetEstimate({}).channels[0].adjoint().cwiseQuotient(variances.cwiseSqrt());
            const double gain = std::norm(w.dot(whitenedEstimate.normalized()));
            errors.push_back(1 - gain / w.squaredNorm());
            meanError.Add(errors.back());
            if (dimensionCount > 2)
            {
                ExpectNear(10 * std::log10(whitenedEstimate.squaredNorm() / gain),
                           0,
                           0.76,
                           "reported quality in dB, within half a quantisation step");
            }
        }
        ExpectWithin(ComputeKolmogorovStatistic(errors, dimensionCount, bits),
                     0,
                     KOLMOGOROV_LIMIT,
                     "Kolmogorov statistic");
        ExpectNear(meanError.GetEstimate().mean,
                   ComputeMeanRvqError(dimensionCount, bits),
                   TOLERANCE_SIGMAS * std::sqrt(meanError.GetVariance() / 3000),
                   "mean quantisation error");
    }
}

FDD_TEST(SampledCodewordsFollowRvqDistribution)
{
    Random random(4);
    for (const auto& [dimensionCount, bits] : {std::pair{2, 1}, {3, 16}, {5, 6}, {27, 10}})
    {
        // With w on the first axis, the error must be distributed uniformly over the other axes.
        std::vector<ComplexLanes> w(dimensionCount);
        std::vector<ComplexLanes> gaussianSamples(dimensionCount);
        std::vector<ComplexLanes> codeword(dimensionCount);
        std::vector<double> errors;
        RunningMean lastAxisFraction;
        for (int batch = 0; batch < 1000; ++batch)
        {
            FillGaussian(random, std::span(w).first(1));
            FillGaussian(random, gaussianSamples);
            SampleRvqCodeword(w,
                              gaussianSamples.data(),
                              SampleRvqLogError(DrawUniformLanes(random), bits),
                              codeword.data());
            const Lanes error = ComputeSquaredNorm(&codeword[1], dimensionCount - 1);
            ExpectNear((error + codeword[0].GetSquaredMagnitude() - 1).abs().maxCoeff(),
                       0,
                       1e-3,
                       "norm");
            errors.insert(errors.end(), error.begin(), error.end());
            lastAxisFraction.Add((codeword.back().GetSquaredMagnitude() / error).mean());
        }
        ExpectWithin(ComputeKolmogorovStatistic(errors, dimensionCount, bits),
                     0,
                     KOLMOGOROV_LIMIT,
                     "Kolmogorov statistic");
        ExpectNear(lastAxisFraction.GetEstimate().mean,
                   1.0 / (dimensionCount - 1),
                   1e-6 + TOLERANCE_SIGMAS * std::sqrt(lastAxisFraction.GetVariance() / 1000),
                   "isotropy");
    }
}

FDD_TEST(LmmseErrorMatchesClosedForm)
{
    constexpr int DRAW_COUNT = 20000;
    constexpr double NOISE_VARIANCE = 2;
    Random random(5);
    const ComplexMatrix factor = GaussianMatrix(random, 6, 3);
    const PortStatistics statistics(ComputeEigenmodesFromFactor(factor, 1e-9));
    const PilotEstimator estimator({.statistics = std::make_shared<PortStatistics>(statistics),
                                    .noiseVariance = NOISE_VARIANCE},
                                   statistics.GetModes().ComputeFactor());
    RunningMean error;
    RunningMean pilotErrorCorrelation;
    ComplexMatrix estimate;
    for (int draw = 0; draw < DRAW_COUNT; ++draw)
    {
        const ComplexMatrix h = ComputeProduct(factor, GaussianMatrix(random, 3, 1));
        const ComplexMatrix pilots =
            h.adjoint() + std::sqrt(NOISE_VARIANCE) * GaussianMatrix(random, 1, 6);
        estimator.ComputeEstimates(pilots, estimate);
        const ComplexMatrix estimationError = h - estimate;
        error.Add(estimationError.squaredNorm() / factor.squaredNorm());
        pilotErrorCorrelation.Add(ComputeProduct(pilots, estimationError)(0, 0).real());
    }
    ExpectNear(error.GetEstimate().mean,
               statistics.GetEstimationError(NOISE_VARIANCE),
               TOLERANCE_SIGMAS * std::sqrt(error.GetVariance() / DRAW_COUNT),
               "normalised mean squared error");
    ExpectNear(pilotErrorCorrelation.GetEstimate().mean,
               0,
               TOLERANCE_SIGMAS * std::sqrt(pilotErrorCorrelation.GetVariance() / DRAW_COUNT),
               "the error is orthogonal to the pilots");
}

FDD_TEST(PerfectFeedbackCarriesEverySubbandAndAntenna)
{
    Random random(6);
    const FeedbackContext context{std::make_shared<PortStatistics>(RealVector::Ones(5)), 2, 2};
    const SubbandChannels pilots{GaussianMatrix(random, 2, 5), GaussianMatrix(random, 2, 5)};
    const auto scheme = CreateObject<PerfectFeedback>();
    const auto decoder = scheme->CreateDecoder(context);
    decoder->Decode(scheme->CreateEncoder(context)->Encode({pilots}).value(), {});
    for (size_t subband = 0; subband < pilots.size(); ++subband)
    {
        ExpectNear((decoder->GetEstimate({}).channels[subband] - pilots[subband]).norm(),
                   0,
                   1e-6,
                   "reconstruction error");
    }
}

} // namespace

} // namespace ns3::fddmimo::test
