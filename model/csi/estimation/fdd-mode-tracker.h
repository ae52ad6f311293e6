// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MODE_TRACKER_H
#define FDD_MODE_TRACKER_H

#include "ns3/fdd-matrix.h"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// Number of tracked samples of each mode, one per period: the prediction order
constexpr int TRACKED_SAMPLE_COUNT = 6;

/// One value per tracked sample, latest first
using SampleVector = Eigen::Matrix<double, TRACKED_SAMPLE_COUNT, 1>;
/// Covariance of the tracked samples
using SampleMatrix = Eigen::Matrix<double, TRACKED_SAMPLE_COUNT, TRACKED_SAMPLE_COUNT>;

/// The Wiener estimate of a mode of unit variance at one time, from its latest samples.
struct Interpolation
{
    SampleVector weights{SampleVector::Zero()}; ///< Weight of each tracked sample
    double residualVariance{1};                 ///< Error variance if the samples are exact
};

/// Temporal correlation model of a mode of unit variance, based on ComputeExpectedCorrelation().
class TemporalModel
{
  public:
    /**
     * @return The tabulated model nearest to the Doppler shift `cyclesPerPeriod`. If that is empty,
     *     the model is white.
     */
    static const TemporalModel& Get(std::optional<double> cyclesPerPeriod);

    /**
     * @return The Wiener interpolator for the time `periods` report periods after the latest
     *     sample.
     */
    Interpolation At(double periods) const;

    /// @return At(1): the autoregressive one-step predictor.
    const Interpolation& GetOneStepPredictor() const;

    /// @return The covariance of the samples.
    const SampleMatrix& GetCovariance() const;

  private:
    /// Solve the Yule-Walker equations.
    explicit TemporalModel(std::optional<double> cyclesPerPeriod);

    /// @return The result of At(), computed without the cache.
    Interpolation SolveWienerEquations(double periods) const;

    /// @return The correlation at a lag of `periods` report periods.
    double ComputeCorrelation(double periods) const;

    /// Doppler shift in cycles per period; empty for a white process
    std::optional<double> m_cyclesPerPeriod;
    SampleMatrix m_covariance;        ///< Covariance of the tracked samples
    SampleMatrix m_choleskyFactor;    ///< Lower Cholesky factor of m_covariance
    Interpolation m_oneStepPredictor; ///< Cached result of At(1)
};

/// Linear map between two sets of modes of unit variance, used when a link's statistics change.
struct ModeMap
{
    ComplexMatrix weights; ///< Mapping weights (new modes x old modes)
    /// Squared cosines between the mode directions (new modes x old modes)
    RealMatrix squaredCosines;
};

/// Matrix with one row per mode and one column per tracked sample.
using SampleRows = Eigen::Matrix<double, Eigen::Dynamic, TRACKED_SAMPLE_COUNT>;

/**
 * Kalman filters for independent modes of unit variance, each with the same number of receive
 * antennas.
 */
class ModeTracker
{
  public:
    /**
     * Initialise the filters with the prior of `model`. If `antennaCount` is 0, only the error
     * covariances are tracked.
     */
    ModeTracker(Index modeCount, Index antennaCount, const TemporalModel& model);

    /**
     * Run the Kalman time update for one period.
     * @return False if a model change or rounding has made the error covariances invalid.
     */
    bool AdvancePeriod(const TemporalModel& model);

    /// @return The error variance of each mode's latest sample.
    RealVector GetErrorVariances() const;

    /// Set `errors` to the error variance of each mode at the time of `interpolation`.
    void GetErrorVariances(const Interpolation& interpolation, RealVector& errors) const;

    /// @return The sum of the modes' error covariances, weighted by `weights`.
    SampleMatrix SumErrorCovariances(const RealVector& weights) const;

    /// @return The estimates of the latest samples (modes x antennas).
    Eigen::Map<const ComplexMatrix> GetEstimates() const;

    /**
     * Set `estimates` (modes x antennas, contiguous) to the estimates at the time of
     * `interpolation`.
     */
    void GetEstimates(const Interpolation& interpolation,
                      Eigen::Ref<ComplexMatrix> estimates) const;

    /**
     * Update the error covariances for a measurement of each mode's latest sample: P -= variance x
     * gain gain^T.
     *
     * @param noiseVariances Noise variance of each measurement.
     * @param innovationVariances Variances of the innovations that will be passed to
     *     CorrectEstimates(); at most GetErrorVariances() + noiseVariances.
     * @param gains Set to the Kalman gains, P e_1 / (P_11 + noise).
     */
    void UpdateErrorCovariances(const RealVector& noiseVariances,
                                const RealVector& innovationVariances,
                                SampleRows& gains);

    /// Add gain x innovation to the estimates. `innovations` is modes x antennas.
    void CorrectEstimates(const SampleRows& gains,
                          const Eigen::Ref<const ComplexMatrix>& innovations);

    /// Add `corrections` (modes x samples) to the estimates of the first antenna.
    void CorrectEstimates(const ComplexMatrix& corrections);

    /// Revert an UpdateErrorCovariances() call. `maps` are the basis changes since that call.
    void RevertCovarianceUpdate(const RealVector& innovationVariances,
                                const SampleRows& gains,
                                std::span<const std::shared_ptr<const ModeMap>> maps);

    /**
     * Transform the estimates and error covariances to the new modes of `map`. Components outside
     * the span of the old modes start from the prior.
     */
    void ChangeBasis(const ModeMap& map, const TemporalModel& model);

  private:
    /// Number of modes filtered together in one SIMD block
    static constexpr Index BLOCK_MODE_COUNT = 8;

    /// Number of entries in the lower triangle of a covariance
    static constexpr int COVARIANCE_ENTRY_COUNT =
        TRACKED_SAMPLE_COUNT * (TRACKED_SAMPLE_COUNT + 1) / 2;

    using ModeBlock = Eigen::Array<double, BLOCK_MODE_COUNT, 1>; ///< One value per mode of a block
    /// One ModeBlock per tracked sample
    using CrossCovariances = std::array<ModeBlock, TRACKED_SAMPLE_COUNT>;
    /// Packed error covariances, one row per mode
    using ErrorRows = Eigen::Matrix<double, Eigen::Dynamic, COVARIANCE_ENTRY_COUNT>;

    /// Error covariances P of one block of BLOCK_MODE_COUNT modes.
    struct CovarianceBlock
    {
        /// Packed lower triangle of P, one row per mode
        Eigen::Array<double, BLOCK_MODE_COUNT, COVARIANCE_ENTRY_COUNT> entries;

        /// @return P w for each mode, where w is `weights`.
        CrossCovariances MultiplyByWeights(const SampleVector& weights) const;

        /**
         * @return The error variances w^T P w + residualVariance of `interpolation`, where
         *     `crossCovariances` is P w.
         */
        static ModeBlock GetVariances(const CrossCovariances& crossCovariances,
                                      const Interpolation& interpolation);
    };

    /// @return The packed error covariances of all modes.
    ErrorRows GetErrorCovariances() const;

    /// Set the packed error covariances of all modes.
    void SetErrorCovariances(const ErrorRows& errors);

    Index m_modeCount;    ///< Number of modes
    Index m_antennaCount; ///< Number of receive antennas of each mode
    /// Error covariances by block; the last block is padded with modes that are never measured
    std::vector<CovarianceBlock> m_errorCovariances;
    /// Sample estimates; the row index is antenna x m_modeCount + mode
    Eigen::Matrix<Complex, Eigen::Dynamic, TRACKED_SAMPLE_COUNT> m_means;
};

/**
 * Advance `samples` by one period with the one-step predictor, without the innovation of the new
 * sample.
 */
void PropagateSamples(const TemporalModel& model, Eigen::Ref<SampleRows> samples);

} // namespace ns3::fddmimo

#endif // FDD_MODE_TRACKER_H
