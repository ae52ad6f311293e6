// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-innovation-coder.h"

#include "ns3/fdd-linear-algebra.h"
#include "ns3/fdd-require.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

/// Scale factors of the error variance. The first bit of a report selects one.
constexpr std::array SCALES{0.7, 2.5};

/// @return The bits of `report` followed by its quality field, as one bit string.
BitVector
SerialiseReport(const Report& report)
{
    BitVector bits = report.bits;
    bits.Append(report.quality, QUALITY_BITS);
    return bits;
}

/// @return The report that SerialiseReport() converts to `bits`.
Report
DeserialiseReport(const BitVector& bits)
{
    const size_t payloadBitCount = bits.GetSize() - QUALITY_BITS;
    Report report{{}, static_cast<uint8_t>(bits.Read(payloadBitCount, QUALITY_BITS))};
    report.bits.Append(bits, 0, payloadBitCount);
    return report;
}

constexpr int MODE_MASK = MAX_ANTENNAS - 1; ///< Mask of the mode index in a sort key

/**
 * @return A sort key that increases with the weighted `error` and encodes `mode` in its low bits.
 *     On a tie, the lower mode index has the larger key.
 */
int
ComputeSortKey(double error, Index mode)
{
    return (std::bit_cast<int>(static_cast<float>(error)) | MODE_MASK) - static_cast<int>(mode);
}

} // namespace

InnovationCoder::InnovationCoder(RealVector weights, uint32_t bitCount)
    : m_weights(std::move(weights)),

      m_modeErrorScales(RealVector::Ones(m_weights.size())),
      m_nominalBitCount(bitCount + QUALITY_BITS),
      m_tracker(m_weights.size(), 1, TemporalModel::Get({}))
{
    RequireInRange("the number of modes of a predictive report",
                   static_cast<double>(m_weights.size()),
                   1,
                   MAX_ANTENNAS);
    m_weights /= m_weights.sum();
}

void
InnovationCoder::BeginReport(const ReportStamp& stamp,
                             const TemporalModel& model,
                             const RealVector& noiseVariances)
{
    const Index modeCount = m_weights.size();
    m_errorSummary.reset();
    PendingReport recycledReport; // The new report reuses its allocations
    for (; !m_pendingReports.empty() && m_pendingReports.front().sequence < stamp.acknowledgedCount;
         m_pendingReports.pop_front())
    {
        recycledReport = std::move(m_pendingReports.front());
        FinaliseReport(recycledReport);
    }
    const bool isContinuation =
        std::exchange(m_isPredicting, stamp.doppler.has_value()) && m_isPredicting;
    if (!isContinuation || !m_tracker.AdvancePeriod(model))
    {
        m_tracker = ModeTracker(modeCount, 1, model);
        m_pendingReports.clear();
        m_errorScale = 1;
    }
    for (PendingReport& pendingReport : m_pendingReports)
    {
        PropagateSamples(model, pendingReport.gains);
    }

    PendingReport& report = m_pendingReports.emplace_back(std::move(recycledReport));
    report.sequence = stamp.sequence;
    report.stages.clear();
    report.scale.reset();
    report.maps.clear();
    m_scaledWeights = m_weights.cwiseProduct(m_modeErrorScales);
    report.variances = m_tracker.GetErrorVariances() + noiseVariances;
    // The error variance cannot exceed the sum of the powers of the vector and its prediction.
    report.errorScale = std::min(m_errorScale, 2 / std::min(1.0, m_weights.dot(report.variances)));
    RealVector errors = report.variances;
    // One bit is the scale. A report has at least one bit besides its quality field.
    const uint32_t stageBitCount =
        std::max(static_cast<uint32_t>(m_nominalBitCount * stamp.sizeFraction), QUALITY_BITS + 1) -
        1;
    const uint32_t stageCount = 1 + (stageBitCount - 1) / GaussianQuantiser::MAX_BIT_COUNT;
    Eigen::ArrayXi sortKeys = Eigen::ArrayXi::NullaryExpr(modeCount, [&](Index mode) {
        return ComputeSortKey(errors[mode] * m_scaledWeights[mode], mode);
    });
    for (uint32_t stage = 0; stage < stageCount; ++stage)
    {
        report.stages.push_back(PlanStage((stageBitCount + stage) / stageCount, errors, sortKeys));
    }
    // The residual variance must stay well above the rounding error of the filter.
    report.variances -= errors.cwiseMax(1e-4 * report.variances);
    report.innovations.setZero(modeCount);
    m_tracker.UpdateErrorCovariances(noiseVariances, report.variances, report.gains);
}

void
InnovationCoder::FinaliseReport(const PendingReport& report)
{
    m_errorScale = UpdateErrorScale(m_errorScale, report);
    if (!report.scale)
    {
        m_tracker.RevertCovarianceUpdate(report.variances, report.gains, report.maps);
    }
    else if (report.maps.empty())
    {
        // Soundings do not show the mode powers of a layer or the Doppler shift of each path. The
        // received codewords reflect both.
        constexpr double ADAPTATION_RATE = 0.06;
        constexpr float FORGETTING_FACTOR = 0.99F;
        double meanPower = 1e-9;
        for (const auto& [mode, power] : report.powers)
        {
            meanPower += power / static_cast<double>(report.powers.size());
        }
        for (const auto& [mode, power] : report.powers)
        {
            m_modeErrorScales[mode] = std::clamp(
                std::pow(static_cast<float>(m_modeErrorScales[mode]), FORGETTING_FACTOR) *
                    (1 + ADAPTATION_RATE * (power / meanPower - 1)),
                0.01,
                100.0);
        }
    }
}

void
InnovationCoder::ChangeBasis(RealVector weights,
                             const std::shared_ptr<const ModeMap>& map,
                             const TemporalModel& model)
{
    for (PendingReport& report : m_pendingReports)
    {
        report.weights = report.maps.empty() ? m_scaledWeights : report.weights;
        report.maps.push_back(map);
    }
    m_weights = std::move(weights);
    m_weights /= m_weights.sum();
    m_modeErrorScales =
        (map->squaredCosines * m_modeErrorScales.array().log().matrix()).array().exp().eval();
    m_scaledWeights = m_weights.cwiseProduct(m_modeErrorScales);
    m_tracker.ChangeBasis(*map, model);
    m_errorSummary.reset();
}

InnovationCoder::Stage
InnovationCoder::PlanStage(uint32_t bitCount, RealVector& errors, Eigen::ArrayXi& sortKeys) const
{
    Stage stage{nullptr, bitCount, {}, {}};
    const Index maxEntryCount = std::min(errors.size(), GaussianQuantiser::MAX_ENTRY_COUNT);
    double selectedError = 0;
    double maxReduction = -1;
    for (Index entryCount = 1; entryCount <= maxEntryCount; ++entryCount)
    {
        const Index mode = MODE_MASK - (sortKeys.maxCoeff() & MODE_MASK);
        sortKeys[mode] = std::numeric_limits<int>::min();
        selectedError += errors[mode] * m_scaledWeights[mode];
        stage.modes[entryCount - 1] = mode;
        const GaussianQuantiser& quantiser = GaussianQuantiser::GetInstance(entryCount, bitCount);
        if (const double errorReduction = selectedError * (1 - quantiser.GetDistortion());
            errorReduction > maxReduction)
        {
            maxReduction = errorReduction;
            stage.quantiser = &quantiser;
            stage.deviations.resize(entryCount);
        }
    }

    for (Index entry = 0; entry < stage.deviations.size(); ++entry)
    {
        double& error = errors[stage.modes[entry]];
        stage.deviations[entry] = std::sqrt(error * m_modeErrorScales[stage.modes[entry]]);
        error *= stage.quantiser->GetDistortion();
    }
    for (const Index mode : std::span(stage.modes).first(maxEntryCount))
    {
        sortKeys[mode] = ComputeSortKey(errors[mode] * m_scaledWeights[mode], mode);
    }
    return stage;
}

double
InnovationCoder::UpdateErrorScale(double errorScale, const PendingReport& report)
{
    constexpr double ADAPTATION_RATE = 0.7;
    constexpr double MIN_ERROR_SCALE = 0.1;
    return report.scale
               ? std::max(errorScale * std::pow(report.errorScale * *report.scale / errorScale,
                                                ADAPTATION_RATE),
                          MIN_ERROR_SCALE)
               : errorScale;
}

double
InnovationCoder::GetErrorScale() const
{
    return m_errorScale;
}

ComplexVector
InnovationCoder::GetPrediction() const
{
    return m_tracker.GetEstimates();
}

Report
InnovationCoder::QuantiseInnovation(const ComplexVector& vector) const
{
    const PendingReport& report = m_pendingReports.back();
    const ComplexVector innovation = vector - GetPrediction();
    BitVector bestBits;
    double minError = 0;
    for (uint32_t index = 0; index < SCALES.size(); ++index)
    {
        const double amplitude = std::sqrt(report.errorScale * SCALES[index]);
        ComplexVector residual = innovation;
        BitVector bits;
        bits.Append(index, 1);
        for (const Stage& stage : report.stages)
        {
            auto stageResidual = residual(std::span(stage.modes).first(stage.deviations.size()));
            const uint32_t codewordIndex = stage.quantiser->FindNearestCodeword(
                stageResidual.array() / (amplitude * stage.deviations));
            stageResidual.array() -=
                stage.quantiser->GetCodeword(codewordIndex).array() * amplitude * stage.deviations;
            bits.Append(codewordIndex, stage.bitCount);
        }
        if (const double error = m_weights.dot(residual.cwiseAbs2());
            index == 0 || error < minError)
        {
            minError = error;
            bestBits = std::move(bits);
        }
    }
    return DeserialiseReport(bestBits);
}

void
InnovationCoder::SetReceivedReport(uint32_t sequence, const std::optional<Report>& report)
{
    const auto pendingReport =
        std::ranges::find(m_pendingReports, sequence, &PendingReport::sequence);
    if (pendingReport == m_pendingReports.end())
    {
        return; // The tracker has been reset since that report.
    }
    ComplexVector innovations = ComplexVector::Zero(pendingReport->innovations.size());
    pendingReport->scale.reset();
    pendingReport->powers.clear();
    m_errorSummary.reset();
    if (report)
    {
        const BitVector bits = SerialiseReport(*report);
        BitReader reader(bits);
        const double scale = SCALES[reader.Next(1)];
        for (const Stage& stage : pendingReport->stages)
        {
            const GaussianQuantiser::Vector codeword =
                stage.quantiser->GetCodeword(reader.Next(stage.bitCount));
            for (Index entry = 0; entry < codeword.size(); ++entry)
            {
                innovations[stage.modes[entry]] += codeword[entry] * stage.deviations[entry] *
                                                   std::sqrt(pendingReport->errorScale * scale);
                pendingReport->powers.emplace_back(stage.modes[entry],
                                                   std::norm(codeword[entry]) +
                                                       stage.quantiser->GetDistortion());
            }
        }
        pendingReport->scale = scale;
    }
    if (innovations == pendingReport->innovations)
    {
        return;
    }
    pendingReport->innovations = innovations - pendingReport->innovations;
    if (pendingReport->maps.empty())
    {
        m_tracker.CorrectEstimates(pendingReport->gains, pendingReport->innovations);
    }
    else
    {
        ComplexMatrix corrections =
            pendingReport->innovations.asDiagonal() * pendingReport->gains.cast<Complex>();
        for (const auto& map : pendingReport->maps)
        {
            corrections = ComputeProduct(map->weights, corrections);
        }
        m_tracker.CorrectEstimates(corrections);
    }
    pendingReport->innovations = std::move(innovations);
}

void
InnovationCoder::AssumeReceived()
{
    m_isForecast = true;
    m_pendingReports.back().scale = 1;
    m_errorSummary.reset();
}

double
InnovationCoder::InterpolateEstimate(const Interpolation& interpolation,
                                     ComplexVector& vector) const
{
    vector.resize(m_weights.size());
    m_tracker.GetEstimates(interpolation, vector);
    if (!m_errorSummary)
    {
        m_errorSummary = {m_tracker.SumErrorCovariances(m_scaledWeights), m_errorScale};
        for (const PendingReport& report : m_pendingReports)
        {
            m_errorSummary->errorScale = UpdateErrorScale(m_errorSummary->errorScale, report);
            const RealVector& weights = report.maps.empty() ? m_scaledWeights : report.weights;
            if (!report.scale)
            {
                const SampleRows weightedGains =
                    weights.cwiseProduct(report.variances).asDiagonal() * report.gains;
                m_errorSummary->errors += weightedGains.transpose().lazyProduct(report.gains);
            }
        }
    }
    // The error scale multiplies the odds error / (1 - error), because an estimate without
    // information has an error of exactly 1.
    const double error =
        std::clamp(interpolation.weights.dot(m_errorSummary->errors * interpolation.weights) +
                       interpolation.residualVariance,
                   0.0,
                   1.0);
    // Actual errors are bursty, so their linear mean is about 0.8 dB above a scale that is averaged
    // in dB.
    const double errorScale = (m_isForecast ? 1 : 1.2) * m_errorSummary->errorScale;
    const double errorVariance = errorScale * error / (errorScale * error + (1 - error));

    // The mean power of an estimate is 1 minus its error variance, and a much larger power
    // indicates a model mismatch. The relative standard deviation of that power is the norm of the
    // mode weights.
    constexpr double MAX_DEVIATIONS = 9;
    if (const double power = m_weights.dot(vector.cwiseAbs2());
        power > (1 + MAX_DEVIATIONS * m_weights.norm()) * (1 - errorVariance))
    {
        vector *= std::sqrt((1 - errorVariance) / power);
    }
    return errorVariance;
}

} // namespace ns3::fddmimo
