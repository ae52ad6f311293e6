// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-predictive-feedback.h"

#include "fdd-innovation-coder.h"
#include "fdd-mode-basis.h"

#include "ns3/boolean.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-doppler.h"
#include "ns3/fdd-pilots.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-small-products.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(PredictiveFeedback);

namespace
{

/**
 * The encoder predicts only if the prediction error variance with noiseless pilots is below this
 * threshold.
 */
constexpr double MAX_RESIDUAL_VARIANCE = 0.2;

/**
 * Above this Doppler shift in cycles per period, prediction from earlier reports increases the
 * error, so each report is coded independently.
 */
constexpr double MAX_CYCLES_PER_PERIOD = 0.75;

/// @return The report size excluding the quality field, for B = `bitCount` bits per sub-band.
uint32_t
CountPayloadBits(const FeedbackContext& context, uint32_t bitCount)
{
    return context.subbands / context.prgsPerSubband * (bitCount + QUALITY_BITS) - QUALITY_BITS;
}

/// Quantities that an encoder or a decoder derives from its context.
struct LinkModel
{
    LinkModel(const FeedbackContext& context, uint32_t bitCount)
        : basis(context, 2 * std::clamp<Index>(CountPayloadBits(context, bitCount), 64, 512)),
          estimator(context,
                    ComplexMatrix::Identity(context.statistics->GetModes().values.size(),
                                            context.statistics->GetModes().values.size())),
          beamGain(context.receiveAntennas > 1
                       ? ComputeTypicalGain(context.statistics->GetModes().ComputeFactor(),
                                            context.receiveAntennas,
                                            64) /
                             basis.GetVariances().sum()
                       : 1)
    {
    }

    ModeBasis basis;
    PilotEstimator estimator; ///< LMMSE estimator for one sub-band
    double beamGain;          ///< Mean gain of the best beam divided by the power at one antenna
    /// Fraction of each port eigenmode's variance that one pilot occasion explains
    RealVector observedFractions{};
    RealVector noiseVariances{}; ///< Measurement noise variance of each mode of the basis
};

/**
 * Per-report processing common to the encoder and the decoder. Only the encoder's pilot filter
 * tracks estimates; the decoder's tracks only error covariances.
 */
class PredictiveEndpoint
{
  public:
    PredictiveEndpoint(const FeedbackContext& context,
                       uint32_t bitCount,
                       bool lookAhead,
                       Index antennaCount)
        : m_linkModel(context, bitCount),
          m_bitCount(bitCount),
          m_period(context.period.GetSeconds()),
          m_reportsBeam(context.receiveAntennas > 1),
          m_filter(m_linkModel.basis.GetVariances().size(), antennaCount, *m_model),
          m_coder(m_linkModel.basis.GetVariances(), CountPayloadBits(context, bitCount)),
          m_antennaCount(antennaCount)
    {
        Require(!m_reportsBeam || context.subbands == 1,
                "PredictiveFeedback reports the best beam of several antennas on one sub-band "
                "only, but the context has ",
                context.subbands,
                " sub-bands");
        if (m_period > 0)
        {
            RequireInRange("the ratio of PredictiveFeedback's report delay to its period",
                           context.delay.GetSeconds() / m_period,
                           0,
                           1000);
            const auto ages = GetReportAges(context);
            m_maxHorizon = lookAhead ? (ages.front() + ages.back()).GetSeconds() / 2 / m_period : 0;
        }
    }

  protected:
    /// Transform the pilot filter and the coder to the modes of a new `context`.
    void ApplyContext(const FeedbackContext& context, const ComplexMatrix& portTransform)
    {
        const LinkModel previousLinkModel =
            std::exchange(m_linkModel, LinkModel(context, m_bitCount));
        const auto map = std::make_shared<ModeMap>(
            m_linkModel.basis.ComputeMapFrom(previousLinkModel.basis, portTransform));
        m_filter.ChangeBasis(*map, *m_model);
        map->weights *= std::sqrt(previousLinkModel.beamGain / m_linkModel.beamGain);
        m_coder.ChangeBasis(m_linkModel.basis.GetVariances(), map, *m_model);
    }

    /// Filter `pilots`, if not null, and begin the coder's next report.
    void BeginReport(ReportStamp stamp, const SubbandChannels* pilots)
    {
        m_doppler = stamp.doppler;
        if (stamp.doppler.value_or(0) * m_period > MAX_CYCLES_PER_PERIOD)
        {
            stamp.doppler.reset();
        }
        const bool isContinuation = m_stamp.doppler && stamp.doppler;
        const auto cycles =
            stamp.doppler ? std::optional(WidenDoppler(*stamp.doppler * m_period)) : std::nullopt;
        const TemporalModel& model = TemporalModel::Get(cycles);
        m_stamp = stamp;
        if (!isContinuation || !m_filter.AdvancePeriod(model))
        {
            m_filter = ModeTracker(m_linkModel.basis.GetVariances().size(), m_antennaCount, model);
        }
        ComputeModeMeasurements(stamp.noiseVariance, pilots);

        // Where prediction is unreliable at this Doppler shift, report the measured channel
        // instead.
        m_horizonInterpolation = model.At(m_maxHorizon);
        m_horizon =
            m_horizonInterpolation.residualVariance < MAX_RESIDUAL_VARIANCE ? m_maxHorizon : 0;
        m_horizonInterpolation = m_horizon > 0 ? m_horizonInterpolation : model.At(0);
        m_errorVariances = m_filter.GetErrorVariances() + m_linkModel.noiseVariances;
        m_filter.UpdateErrorCovariances(m_linkModel.noiseVariances, m_errorVariances, m_gains);
        if (pilots)
        {
            m_modeMeasurements -= m_filter.GetEstimates();
            m_filter.CorrectEstimates(m_gains, m_modeMeasurements);
        }
        m_filter.GetErrorVariances(m_horizonInterpolation, m_errorVariances);
        m_errorVariances = m_errorVariances.cwiseMax(1e-12).cwiseMin(1 - 1e-6);

        if (m_reportsBeam)
        {
            // The best beam varies faster than the channel, and is discontinuous where two
            // eigenvalues cross.
            constexpr double BEAM_DOPPLER_FACTOR = 1.5;
            constexpr double BEAM_NOISE_FACTOR = 0.2;
            m_model =
                &TemporalModel::Get(cycles ? std::optional(*cycles * BEAM_DOPPLER_FACTOR) : cycles);
            m_coder.BeginReport(
                stamp,
                *m_model,
                RealVector::Constant(m_errorVariances.size(),
                                     BEAM_NOISE_FACTOR * std::min(cycles.value_or(0), 0.3) + 1e-4));
        }
        else
        {
            m_model = &model;
            m_coder.BeginReport(stamp,
                                model,
                                m_errorVariances.array() / (1 - m_errorVariances.array()));
        }
    }

    LinkModel m_linkModel;
    uint32_t m_bitCount; ///< Bits B per sub-band, excluding the quality field

    double m_period; ///< Report period, in seconds
    /// Time from the pilots to the centre of their report's use, in periods
    double m_maxHorizon{0};
    double m_horizon{0}; ///< Time from the pilots to the reported channel, in periods
    bool m_reportsBeam;  ///< Whether the best beam is reported instead of the channel

    /// Temporal model of the reported vector
    const TemporalModel* m_model{&TemporalModel::Get({})};
    ModeTracker m_filter;
    InnovationCoder m_coder;
    Index m_antennaCount;
    ReportStamp m_stamp;
    /// Doppler shift of the latest stamp in Hz, even if reports are coded independently
    std::optional<double> m_doppler;
    /// Interpolator from the filter's samples to the reported channel
    Interpolation m_horizonInterpolation;
    RealVector m_errorVariances; ///< Error variance of each mode of the reported channel

  private:
    /**
     * Update the measurement noise variances and, if `pilots` is not null, set `m_modeMeasurements`
     * to the noisy value of each mode.
     */
    void ComputeModeMeasurements(double noiseVariance, const SubbandChannels* pilots)
    {
        // An LMMSE estimate with error variance e, divided by 1 - e, equals the mode plus noise of
        // variance e / (1 - e).
        auto& [basis, estimator, beamGain, observedFractions, noiseVariances] = m_linkModel;
        if (estimator.SetNoiseVariance(noiseVariance) || observedFractions.size() == 0)
        {
            const RealVector errorVariances =
                estimator.GetErrorFactor().rowwise().squaredNorm().cwiseMax(1e-12).cwiseMin(1 -
                                                                                            1e-12);
            observedFractions = 1 - errorVariances.array();
            noiseVariances =
                basis.ComputeNoiseVariances(errorVariances.cwiseQuotient(observedFractions));
        }
        if (!pilots)
        {
            return;
        }
        m_subbandMeasurements.resize(observedFractions.size(),
                                     m_antennaCount * std::ssize(*pilots));
        for (Index k = 0; k < std::ssize(*pilots); ++k)
        {
            estimator.ComputeEstimates((*pilots)[k], m_modeMeasurements);
            m_subbandMeasurements.middleCols(k * m_antennaCount, m_antennaCount) =
                observedFractions.cwiseInverse().asDiagonal() * m_modeMeasurements;
        }
        m_modeMeasurements = m_reportsBeam
                                 ? m_subbandMeasurements
                                 : ComplexMatrix(basis.ComputeCoefficients(m_subbandMeasurements));
    }

    /**
     * @return The Doppler shift to model, in cycles per period. A strong path masks faster paths in
     *     the Doppler estimate, and a predictor amplifies those paths, so the modelled Doppler
     *     bandwidth increases while the reports show large errors.
     */
    double WidenDoppler(double cycles)
    {
        // With a threshold of 16 times the expected error, a few predictors diverge on UMa at 30
        // km/h.
        constexpr double ERROR_RATIO_THRESHOLD = 4;
        constexpr double WIDENING_STEP = 1.05;
        if (std::max(cycles, m_referenceCycles) > 2 * std::min(cycles, m_referenceCycles))
        {
            // The widening state is invalid after a speed change.
            m_referenceCycles = cycles;
            m_wideningFactor = 1;
            m_maxWideningFactor = 1;
            m_hasRecurringErrors = false;
        }
        const bool isAboveThreshold = m_coder.GetErrorScale() > ERROR_RATIO_THRESHOLD;
        // The widening decays quickly after a single burst of bit errors. Recurring errors indicate
        // a model mismatch, so it then decays slowly.
        constexpr double RECURRENCE_WIDENING_THRESHOLD = 1.3;
        m_maxWideningFactor = std::max(m_maxWideningFactor, m_wideningFactor);
        m_hasRecurringErrors |= isAboveThreshold && m_wideningFactor == 1 &&
                                m_maxWideningFactor > RECURRENCE_WIDENING_THRESHOLD;
        m_wideningFactor = std::clamp(m_wideningFactor * (isAboveThreshold       ? WIDENING_STEP
                                                          : m_hasRecurringErrors ? 0.996
                                                                                 : 0.95),
                                      1.0,
                                      8.0);
        return std::min(cycles * m_wideningFactor, MAX_CYCLES_PER_PERIOD);
    }

    double m_maxWideningFactor{1}; ///< Maximum widening factor at the current speed
    /// Whether the error threshold was exceeded again after a large widening had decayed
    bool m_hasRecurringErrors{false};
    double m_wideningFactor{1}; ///< Factor applied to the Doppler shift of the stamps
    /// Doppler shift at the last reset of the widening, in cycles per period
    double m_referenceCycles{0};
    SampleRows m_gains;
    ComplexMatrix m_subbandMeasurements;
    ComplexMatrix m_modeMeasurements;
};

class PredictiveEncoder : public FeedbackEncoder, PredictiveEndpoint
{
  public:
    using PredictiveEndpoint::PredictiveEndpoint;

    std::optional<Report> Encode(const PilotObservation& observation) override
    {
        for (const ReportAck& ack : observation.acks)
        {
            m_coder.SetReceivedReport(ack.sequence, ack.receivedReport);
        }
        BeginReport(observation.stamp, &observation.pilots);
        ComplexMatrix modeEstimates(m_errorVariances.size(), m_antennaCount);
        m_filter.GetEstimates(m_horizonInterpolation, modeEstimates);
        Report report = m_coder.QuantiseInnovation(
            m_reportsBeam ? ComputeDominantBeam(modeEstimates)
                          : ComplexVector(modeEstimates.array() / (1 - m_errorVariances.array())));
        m_coder.SetReceivedReport(m_stamp.sequence, report);
        return report;
    }

    void Follow(const FeedbackContext& context, const ComplexMatrix& portTransform) override
    {
        ApplyContext(context, portTransform);
    }

  private:
    /// @return sqrt(gain) c for the best beam c, whitened, in the phase nearest to the prediction.
    ComplexVector ComputeDominantBeam(const ComplexMatrix& modeEstimates) const
    {
        const RealVector& variances = m_linkModel.basis.GetVariances();
        const RealVector amplitudes = variances.cwiseSqrt();
        ComplexMatrix gram = ComputeOuterProduct(amplitudes.asDiagonal() * modeEstimates);
        gram.diagonal() += m_errorVariances.cwiseProduct(variances) * m_antennaCount;
        const Eigenmodes eigenmodes = ComputeEigenmodes(gram);
        const Complex innerProduct =
            eigenmodes.vectors.col(0).dot(m_coder.GetPrediction().cwiseProduct(amplitudes));
        return eigenmodes.vectors.col(0).cwiseQuotient(amplitudes) *
               std::polar(std::sqrt(eigenmodes.values[0] / m_linkModel.beamGain),
                          std::arg(innerProduct));
    }
};

class PredictiveDecoder : public FeedbackDecoder, PredictiveEndpoint
{
  public:
    PredictiveDecoder(const FeedbackContext& context, uint32_t bitCount, bool lookAhead)
        : PredictiveEndpoint(context, bitCount, lookAhead, 0)
    {
    }

    void Decode(const Report& report, const ReportStamp& stamp) override
    {
        BeginReport(stamp, nullptr);
        m_coder.SetReceivedReport(stamp.sequence, report);
    }

    void Miss(const ReportStamp& stamp) override
    {
        BeginReport(stamp, nullptr);
    }

    const ChannelEstimate& GetEstimate(Time time) override
    {
        const double age = (time - m_stamp.time).GetSeconds();
        const double error = m_coder.InterpolateEstimate(
            m_model->At(m_stamp.doppler ? age / m_period - m_horizon : 0),
            m_coefficients);
        // An independently coded report refers to its pilot time, and is only scaled by the
        // temporal correlation.
        const double correlation =
            m_doppler && !m_stamp.doppler ? ComputeExpectedCorrelation(*m_doppler * age) : 1;
        m_coefficients *= correlation * std::sqrt(m_linkModel.beamGain);
        m_estimate.errorVariance = 1 - correlation * correlation * (1 - error) *
                                           m_linkModel.basis.GetCapturedPowerFraction();
        m_estimate.predicted = m_doppler.has_value();
        m_linkModel.basis.SynthesiseChannels(m_coefficients, m_estimate.channels);
        return m_estimate;
    }

    void Follow(const FeedbackContext& context, const ComplexMatrix& portTransform) override
    {
        ApplyContext(context, portTransform);
    }

  private:
    ComplexVector m_coefficients;
    ChannelEstimate m_estimate;
};

/**
 * Forecasts the error variance by running only the covariance recursions, assuming that all reports
 * arrive.
 */
class ErrorForecaster : PredictiveEndpoint
{
  public:
    using PredictiveEndpoint::PredictiveEndpoint;

    double ForecastError(const FeedbackContext& context, double doppler)
    {
        constexpr uint32_t REPORT_COUNT = 30;
        for (uint32_t sequence = 0; sequence < REPORT_COUNT; ++sequence)
        {
            BeginReport({.sequence = sequence,
                         .noiseVariance = context.noiseVariance,
                         .acknowledgedCount = sequence,
                         .doppler = doppler},
                        nullptr);
            m_coder.AssumeReceived();
        }
        const auto ages = GetReportAges(context);
        ComplexVector unusedEstimate;
        double error = 0;
        for (const Time& age : ages)
        {
            error +=
                m_coder.InterpolateEstimate(m_model->At(age.GetSeconds() / m_period - m_horizon),
                                            unusedEstimate) /
                ages.size();
        }
        return error;
    }
};

} // namespace

TypeId
PredictiveFeedback::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::PredictiveFeedback")
            .SetParent<FeedbackScheme>()
            .SetGroupName("FddMimo")
            .AddConstructor<PredictiveFeedback>()
            .AddAttribute("Bits",
                          "Number of bits B: a report has B + 4 bits per sub-band and layer, which "
                          "are allocated jointly over the band.",
                          UintegerValue(10),
                          Fixed(MakeUintegerAccessor(&PredictiveFeedback::m_bitCount)),
                          MakeUintegerChecker<uint32_t>(1, 64))
            .AddAttribute("LookAhead",
                          "Whether the receiver predicts the channel over the report delay from "
                          "its pilots. If false, the transmitter predicts it from the reports.",
                          BooleanValue(true),
                          Fixed(MakeBooleanAccessor(&PredictiveFeedback::m_lookAhead)),
                          MakeBooleanChecker());
    return tid;
}

std::unique_ptr<FeedbackEncoder>
PredictiveFeedback::CreateEncoder(const FeedbackContext& context)
{
    return std::make_unique<PredictiveEncoder>(context,
                                               GetNominalBits(),
                                               m_lookAhead,
                                               context.receiveAntennas);
}

std::unique_ptr<FeedbackDecoder>
PredictiveFeedback::CreateDecoder(const FeedbackContext& context)
{
    return std::make_unique<PredictiveDecoder>(context, GetNominalBits(), m_lookAhead);
}

double
PredictiveFeedback::GetNominalBits() const
{
    return m_bitCount;
}

bool
PredictiveFeedback::HasMemory() const
{
    return true;
}

bool
PredictiveFeedback::ScalesReports() const
{
    return true;
}

bool
PredictiveFeedback::ServesSubbands() const
{
    return true;
}

bool
PredictiveFeedback::ServesPrgs() const
{
    return true;
}

bool
PredictiveFeedback::Follows() const
{
    return true;
}

double
PredictiveFeedback::GetExpectedError(const FeedbackContext& fullContext, double doppler) const
{
    // With S sub-bands, coding every S-th mode with the bits of one sub-band gives the same error
    // as coding all modes with all bits.
    FeedbackContext context = fullContext;
    if (fullContext.subbands > 1)
    {
        const RealVector variances =
            ModeBasis(fullContext, std::numeric_limits<Index>::max()).GetVariances();
        const Index stride = fullContext.subbands / fullContext.prgsPerSubband;
        context.statistics = std::make_shared<PortStatistics>(RealVector(variances(
            Eigen::seq(std::min(stride, variances.size()) / 2, Eigen::indexing::last, stride))));
        context.subbands = context.prgsPerSubband = 1;
        context.delayModes.reset();
    }
    if (doppler * context.period.GetSeconds() > MAX_CYCLES_PER_PERIOD)
    {
        return FeedbackScheme::GetExpectedError(context, doppler);
    }
    // The error variance of the filters is optimistic, because the Doppler shift is only an
    // estimate.
    constexpr double DOPPLER_MARGIN = 1.15;
    const double assumedDoppler =
        std::min(DOPPLER_MARGIN * doppler,
                 0.999 * MAX_CYCLES_PER_PERIOD / context.period.GetSeconds());
    return ErrorForecaster(context, GetNominalBits(), m_lookAhead, 0)
        .ForecastError(context, assumedDoppler);
}

} // namespace ns3::fddmimo
