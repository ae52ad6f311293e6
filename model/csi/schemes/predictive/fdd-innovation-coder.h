// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_INNOVATION_CODER_H
#define FDD_INNOVATION_CODER_H

#include "fdd-gaussian-quantiser.h"

#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-mode-tracker.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * Predictive coder of a whitened vector: once per period, it quantises the difference from the
 * prediction based on earlier reports.
 *
 * Each end of a link has one instance. A report contains a scale and several stages, each of which
 * quantises the modes with the largest remaining error. The mode selection depends only on the
 * stamps and the acknowledged reports, so both ends always select the same modes. The innovations
 * are uncorrelated: if one is lost or corrupted, its contribution to the estimate is replaced, and
 * all later innovations remain valid.
 */
class InnovationCoder
{
  public:
    /**
     * Construct a coder. `weights` gives the weight of each mode's error, and a report has
     * `bitCount` bits plus the quality field.
     */
    InnovationCoder(RealVector weights, uint32_t bitCount);

    /// Begin the next report, whose input vector has the per-mode noise variances `noiseVariances`.
    void BeginReport(const ReportStamp& stamp,
                     const TemporalModel& model,
                     const RealVector& noiseVariances);

    /**
     * Switch to the new modes of `map`, between two reports. SetReceivedReport() remains valid for
     * pending reports.
     */
    void ChangeBasis(RealVector weights,
                     const std::shared_ptr<const ModeMap>& map,
                     const TemporalModel& model);

    /**
     * @return The ratio of the actual to the expected error variance, estimated from the
     *     acknowledged reports.
     */
    double GetErrorScale() const;

    /// @return The prediction for the current report.
    ComplexVector GetPrediction() const;

    /// @return The bits of the current report that minimise the weighted error for `vector`.
    Report QuantiseInnovation(const ComplexVector& vector) const;

    /**
     * Set the decoder's copy of the unacknowledged report `sequence`; an empty `report` means lost.
     * A new report is initially treated as lost.
     */
    void SetReceivedReport(uint32_t sequence, const std::optional<Report>& report);

    /**
     * Treat the current report as received with the expected errors, to forecast the error
     * variance.
     */
    void AssumeReceived();

    /**
     * Set `vector` to the estimate at the time of `interpolation`.
     * @return The weighted error variance, as a fraction of the power.
     */
    double InterpolateEstimate(const Interpolation& interpolation, ComplexVector& vector) const;

  private:
    /// A set of modes that are quantised jointly.
    struct Stage
    {
        const GaussianQuantiser* quantiser; ///< Quantiser for this number of modes and bits
        uint32_t bitCount;                  ///< Width of the codeword index
        /// Mode indices; the first deviations.size() entries are valid
        std::array<Index, GaussianQuantiser::MAX_ENTRY_COUNT> modes;
        /// Expected standard deviation of each mode's innovation
        Eigen::Array<double, Eigen::Dynamic, 1, 0, GaussianQuantiser::MAX_ENTRY_COUNT> deviations;
    };

    /// A report whose acknowledgement has not reached the encoder.
    struct PendingReport
    {
        uint32_t sequence{0};        ///< Sequence number of the report
        double errorScale{1};        ///< Error scale with which the report was quantised
        std::vector<Stage> stages{}; ///< Quantisation stages, in bit order
        SampleRows gains{};          ///< Kalman gains, propagated to the current samples
        RealVector variances{};      ///< Variance of each mode's innovation
        ComplexVector innovations{}; ///< Innovations currently applied to the estimate
        /// Variance scale signalled in the report; empty if the decoder has not received it
        std::optional<double> scale{};
        /// Mode index and power of each codeword entry
        std::vector<std::pair<Index, double>> powers{};
        /// Basis changes from the report's modes to the current modes
        std::vector<std::shared_ptr<const ModeMap>> maps{};
        RealVector weights{}; ///< Weights of the report's modes; used if `maps` is not empty
    };

    /// Error statistics that InterpolateEstimate() needs.
    struct ErrorSummary
    {
        /// Weighted sum of the modes' error covariances, including the effect of lost reports
        SampleMatrix errors;
        double errorScale; ///< Error scale after the pending reports
    };

    /**
     * Select the stage of `bitCount` bits that maximises the reduction of the weighted error, and
     * update `errors` and the modes' `sortKeys`.
     * @return The selected stage.
     */
    Stage PlanStage(uint32_t bitCount, RealVector& errors, Eigen::ArrayXi& sortKeys) const;

    /// Update the error model from `report`, whose delivery status is available to both ends.
    void FinaliseReport(const PendingReport& report);

    /// @return `errorScale`, updated with the scale signalled in `report`.
    static double UpdateErrorScale(double errorScale, const PendingReport& report);

    RealVector m_weights; ///< Error weight of each mode; the sum is 1

    /**
     * Ratio of the actual to the modelled error of each mode, relative to the other modes;
     * estimated from acknowledged reports
     */
    RealVector m_modeErrorScales;
    RealVector m_scaledWeights; ///< Element-wise product of m_weights and m_modeErrorScales
    /// Report size including the quality field, at a size fraction of 1
    uint32_t m_nominalBitCount;
    /// Kalman filters, whose error covariances assume that all pending reports are received
    ModeTracker m_tracker;
    std::deque<PendingReport> m_pendingReports; ///< Unacknowledged reports, in sequence order
    /// Ratio of the actual to the tracker's error variance, from the acknowledged scales
    double m_errorScale{1};
    bool m_isForecast{false};   ///< Whether the reports are simulated by AssumeReceived()
    bool m_isPredicting{false}; ///< Whether the latest stamp had a Doppler shift
    /// Cached error statistics; reset by every state change
    mutable std::optional<ErrorSummary> m_errorSummary;
};

} // namespace ns3::fddmimo

#endif // FDD_INNOVATION_CODER_H
