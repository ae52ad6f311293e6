// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-test.h"

#include "ns3/fdd-doppler.h"
#include "ns3/fdd-gaussian-quantiser.h"
#include "ns3/fdd-mode-tracker.h"
#include "ns3/fdd-predictive-feedback.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-ray-sum.h"
#include "ns3/fdd-statistics.h"
#include "ns3/fdd-units.h"
#include "ns3/uinteger.h"

#include <deque>

namespace ns3::fddmimo::test
{

namespace
{

Suite g_suite("fdd-mimo-predictive");

/// Row vector of independent fading channels, each with Clarke's autocorrelation.
class ClarkeFading
{
  public:
    ClarkeFading(Index portCount, uint64_t seed)
    {
        for (Index port = 0; port < portCount; ++port)
        {
            m_fields.emplace_back(64, DeriveSeed(seed, port));
        }
    }

    ComplexMatrix GetChannel(double distanceWavelengths) const
    {
        return ComplexMatrix::NullaryExpr(1, std::ssize(m_fields), [&](Index port) {
            return m_fields[port].EvaluateChannel({.rxX = distanceWavelengths});
        });
    }

  private:
    std::vector<RaySum> m_fields;
};

/// Predictive CSI feedback link with 8 ports and a report period of 5 ms.
struct FeedbackLink
{
    uint32_t bitCount{10};
    double dopplerHz{5.5};    ///< Maximum Doppler shift, in Hz
    uint32_t delayPeriods{1}; ///< Feedback delay, in report periods
    /// Hook that may modify or drop a report in transit.
    std::function<void(uint32_t, std::optional<Report>&)> corruptReport{[](uint32_t, auto&) {}};

    /// Mean squared CSI errors over a range of reports, as fractions of the channel power.
    struct Errors
    {
        double actual{0};
        double decoderEstimate{0};
        double predicted{0};
    };

    Errors Run(uint32_t firstReportIndex = 60, uint32_t endReportIndex = 200) const
    {
        constexpr int LINK_COUNT = 10;
        constexpr Index PORT_COUNT = 8;
        const FeedbackContext context{.statistics = std::make_shared<PortStatistics>(
                                          RealVector(RealVector::Ones(PORT_COUNT))),
                                      .noiseVariance = 1e-4,
                                      .period = MilliSeconds(5),
                                      .delay = MilliSeconds(5 * uint64_t{delayPeriods})};
        const auto scheme =
            CreateObjectWithAttributes<PredictiveFeedback>("Bits", UintegerValue(bitCount));
        Errors errors{.predicted = scheme->GetExpectedError(context, dopplerHz)};
        Random random(1);
        for (int link = 0; link < LINK_COUNT; ++link)
        {
            const ClarkeFading fading(PORT_COUNT, link);
            const auto encoder = scheme->CreateEncoder(context);
            const auto decoder = scheme->CreateDecoder(context);
            std::vector<ReportStamp> stamps;
            std::vector<ReportAck> acknowledgements;
            for (uint32_t n = 0; n < endReportIndex; ++n)
            {
                const uint32_t acknowledgedCount =
                    std::max(n + 1, 2 * delayPeriods) - 2 * delayPeriods;
                stamps.push_back(
                    {n, context.period * n, context.noiseVariance, acknowledgedCount, dopplerHz});
                SubbandChannels pilots{fading.GetChannel(dopplerHz * 5e-3 * n)};
                AddGaussian(random, context.noiseVariance, pilots[0]);
                std::optional<Report> report =
                    encoder->Encode({pilots,
                                     stamps[n],
                                     std::span(acknowledgements)
                                         .first(acknowledgedCount)
                                         .last(std::min(acknowledgedCount, 1U))});
                Require(report && report->bits.GetSize() == bitCount && report->quality < 16,
                        "the report is missing, its size differs from Bits, or its quality index "
                        "exceeds 15");
                corruptReport(n, report);
                acknowledgements.push_back({n, report});
                if (n < delayPeriods)
                {
                    continue;
                }
                const std::optional<Report>& receivedReport =
                    acknowledgements[n - delayPeriods].receivedReport;
                receivedReport ? decoder->Decode(*receivedReport, stamps[n - delayPeriods])
                               : decoder->Miss(stamps[n - delayPeriods]);
                if (n >= firstReportIndex)
                {
                    const ChannelEstimate& estimate =
                        decoder->GetEstimate(stamps[n].time + MilliSeconds(2));
                    const double weight = 1.0 / (LINK_COUNT * (endReportIndex - firstReportIndex));
                    errors.actual +=
                        weight *
                        (estimate.channels[0] - fading.GetChannel(dopplerHz * (5e-3 * n + 2e-3)))
                            .squaredNorm() /
                        PORT_COUNT;
                    errors.decoderEstimate += weight * estimate.errorVariance;
                }
            }
        }
        return errors;
    }
};

FDD_TEST(QuantiserDistortionIsCloseToRateDistortionBound)
{
    Random random(1);
    for (Index dimension = 1; dimension <= GaussianQuantiser::MAX_ENTRY_COUNT; ++dimension)
    {
        for (const uint32_t bitCount : {2, 5, 8})
        {
            const GaussianQuantiser& quantiser =
                GaussianQuantiser::GetInstance(dimension, bitCount);
            RunningMean error;
            for (int sample = 0; sample < 4000; ++sample)
            {
                const GaussianQuantiser::Vector vector = GaussianMatrix(random, dimension, 1);
                error.Add((vector - quantiser.GetCodeword(quantiser.FindNearestCodeword(vector)))
                              .squaredNorm() /
                          static_cast<double>(dimension));
            }
            const auto [mean, halfWidth] = error.GetEstimate();
            ExpectWithin(ToDb(mean * std::exp2(bitCount / static_cast<double>(dimension))),
                         0,
                         3.6,
                         "distortion above the bound 2^-(bits per entry), in dB");
            ExpectNear(quantiser.GetDistortion(),
                       mean,
                       TOLERANCE_SIGMAS * halfWidth,
                       "distortion returned by GetDistortion()");
        }
    }
    // With two bits per complex number, the Lloyd-Max quantiser encodes the signs of both
    // components.
    ExpectNear(GaussianQuantiser::GetInstance(1, 2).GetDistortion(),
               1 - 2 / PI,
               0.02,
               "distortion with 2 bits");
}

FDD_TEST(ModeTrackerMatchesWienerFilter)
{
    constexpr Index MODE_COUNT = 11;
    constexpr Index ANTENNA_COUNT = 2;
    const TemporalModel& model = TemporalModel::Get(0.0625);
    Random random(2);
    const ComplexMatrix samples =
        GaussianMatrix(random, MODE_COUNT * ANTENNA_COUNT, TRACKED_SAMPLE_COUNT);
    const RealVector noiseVariances = RealVector::LinSpaced(MODE_COUNT, 0.01, 0.3);
    ModeTracker tracker(MODE_COUNT, ANTENNA_COUNT, model);
    SampleRows gains;
    for (Index age = TRACKED_SAMPLE_COUNT; age-- > 0;)
    {
        ExpectTrue(tracker.AdvancePeriod(model), "Advance() succeeds");
        tracker.UpdateErrorCovariances(noiseVariances,
                                       tracker.GetErrorVariances() + noiseVariances,
                                       gains);
        tracker.CorrectEstimates(gains,
                                 samples.col(age).reshaped(MODE_COUNT, ANTENNA_COUNT) -
                                     tracker.GetEstimates());
    }
    ComplexMatrix estimates(MODE_COUNT, ANTENNA_COUNT);
    RealVector errors;
    tracker.GetEstimates(model.At(1.4), estimates);
    tracker.GetErrorVariances(model.At(1.4), errors);

    const auto computeCorrelation = [](double periods) {
        return ComputeExpectedCorrelation(0.0625 * periods);
    };
    const ComplexVector crossCorrelation =
        ComplexVector::NullaryExpr(TRACKED_SAMPLE_COUNT, [&](Index age) {
            return computeCorrelation(static_cast<double>(age) + 1.4);
        });
    for (Index entry = 0; entry < samples.rows(); ++entry)
    {
        const Eigenmodes modes = ComputeEigenmodes(
            ComplexMatrix::NullaryExpr(TRACKED_SAMPLE_COUNT,
                                       TRACKED_SAMPLE_COUNT,
                                       [&](Index i, Index j) {
                                           return computeCorrelation(static_cast<double>(i - j)) +
                                                  (i == j ? noiseVariances[entry % MODE_COUNT] : 0);
                                       }));
        const ComplexVector weights = modes.vectors.lazyProduct(modes.vectors.adjoint()
                                                                    .lazyProduct(crossCorrelation)
                                                                    .cwiseQuotient(modes.values)
                                                                    .eval());
        ExpectNear(std::abs(estimates(entry) - weights.dot(samples.row(entry))),
                   0,
                   1e-3,
                   "deviation from the Wiener prediction");
        ExpectNear(errors[entry % MODE_COUNT],
                   1 - weights.dot(crossCorrelation).real(),
                   1e-5,
                   "prediction error variance");
    }
}

FDD_TEST(DopplerEstimatorRecoversShiftFromSoundings)
{
    Random random(3);
    for (const double cyclesPerSlot : {0.002, 0.006, 0.02, 0.06, 0.12, 0.25})
    {
        const ClarkeFading fading(32, 4);
        DopplerEstimator estimator;
        ExpectTrue(!estimator.GetCyclesPerSlot(), "no estimate exists before the first sounding");
        for (uint64_t slot = 0; slot < 2000; ++slot)
        {
            if (DopplerEstimator::IsSoundingSlot(slot))
            {
                ComplexMatrix sounding =
                    fading.GetChannel(cyclesPerSlot * static_cast<double>(slot));
                AddGaussian(random, 0.02, sounding);
                estimator.AddSounding(slot, sounding, 0.02);
            }
        }
        ExpectWithin(estimator.GetCyclesPerSlot().value_or(0) / cyclesPerSlot,
                     0.88,
                     1.12,
                     Concatenate(cyclesPerSlot, " cycles per slot"));
    }
}

FDD_TEST(PredictiveCsiErrorMatchesEstimateAndPrediction)
{
    for (const FeedbackLink& link : {FeedbackLink{},
                                     FeedbackLink{.bitCount = 4},
                                     FeedbackLink{.dopplerHz = 18},
                                     FeedbackLink{.dopplerHz = 40},
                                     FeedbackLink{.bitCount = 40, .dopplerHz = 18},
                                     FeedbackLink{.delayPeriods = 4},
                                     FeedbackLink{.dopplerHz = 130},
                                     FeedbackLink{.dopplerHz = 200}})
    {
        const auto [actual, decoderEstimate, predicted] = link.Run();
        const std::string description = Concatenate(link.bitCount,
                                                    " bits, ",
                                                    link.dopplerHz,
                                                    " Hz, delay in periods ",
                                                    link.delayPeriods);
        ExpectNear(ToDb(decoderEstimate / actual),
                   0,
                   2.5,
                   description + ": decoder's error estimate / actual error, in dB");
        ExpectWithin(ToDb(predicted / actual),
                     -2,
                     6,
                     description + ": predicted (conservative) error / actual error, in dB");
        ExpectWithin(actual, 0, 1.05, description + ": error relative to the channel power");
    }
}

FDD_TEST(PredictiveCsiErrorIsBelowMemorylessBoundAndDecreasesWithBits)
{
    // Memoryless quantisation of 8 ports with 14 bits has an error of at least 2^(-14/8).
    ExpectWithin(ToDb(FeedbackLink().Run().actual),
                 -60,
                 ToDb(std::exp2(-14.0 / 8)) - 18,
                 "error in dB");
    double previousError = 1;
    for (const uint32_t bitCount : {1, 4, 10, 16, 32, 64})
    {
        const double error = FeedbackLink{.bitCount = bitCount, .dopplerHz = 18}.Run().actual;
        ExpectWithin(error,
                     0,
                     0.9 * std::exchange(previousError, error),
                     Concatenate(bitCount, " bits"));
    }
}

FDD_TEST(PredictiveCodecResynchronisesAfterLostOrCorruptedReports)
{
    for (const uint32_t delayPeriods : {1, 3})
    {
        const double baselineError = FeedbackLink{.delayPeriods = delayPeriods}.Run(160).actual;
        for (const bool isLost : {true, false})
        {
            const FeedbackLink link{
                .delayPeriods = delayPeriods,
                .corruptReport = [isLost](uint32_t n, std::optional<Report>& report) {
                    if (n >= 80 && n < 90)
                    {
                        report->bits.FlipBit(n % 10);
                        report->quality ^= 5;
                        report = isLost ? std::nullopt : report;
                    }
                }};
            ExpectAtLeast(link.Run(88, 94).actual / baselineError,
                          4,
                          "error / baseline error during 10 lost or corrupted reports");
            ExpectWithin(link.Run(160).actual / baselineError,
                         0.7,
                         1.4,
                         "error / baseline error after recovery");
        }
    }
}

} // namespace

} // namespace ns3::fddmimo::test
