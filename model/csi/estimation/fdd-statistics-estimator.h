// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_STATISTICS_ESTIMATOR_H
#define FDD_STATISTICS_ESTIMATOR_H

#include "ns3/fdd-geometry.h"
#include "ns3/fdd-linear-algebra.h"
#include "ns3/object.h"

namespace ns3::fddmimo
{

/// Link parameters available to a transmitter before any sounding.
struct SoundedLink
{
    /// Layout of the transmitter's antennas; the two halves are polarisations
    ArrayLayout layout;
    /// Ratio of the downlink to the uplink phase differences between antennas
    double carrierRatio{1};
    double rowPhase{0};         ///< Phase step between antenna rows; see ArrayCalibration::rowPhase
    uint32_t subbands{1};       ///< Value of FeedbackContext::subbands
    uint32_t prgsPerSubband{1}; ///< Value of FeedbackContext::prgsPerSubband
};

/// One SRS of a link, on the uplink band.
struct Sounding
{
    /**
     * H plus noise, with one column per array antenna, and one row per user antenna and frequency
     * sample (antenna-major).
     */
    const ComplexMatrix& rows;
    Index frequencies;    ///< Number of frequency samples, evenly spaced over the band
    double noiseVariance; ///< Noise variance of each entry
    uint64_t slot;        ///< Index of the slot in which the SRS was sent
};

/// Long-term downlink statistics of a link. Each pointer is unchanged while its value is unchanged.
struct LinkStatistics
{
    CovarianceFactor covariance; ///< E[H^H H] / user antennas, in the scale of the soundings
    /// Delay eigenmodes; see FeedbackContext::delayModes
    std::shared_ptr<const Eigenmodes> delayModes{};
};

/// Estimates the long-term statistics of one link.
class LinkEstimator
{
  public:
    virtual ~LinkEstimator() = default;

    /// Add `sounding` to the estimator's state.
    virtual void Add(const Sounding& sounding) = 0;

    /// @return The current statistics. Add() has been called at least once before this call.
    virtual LinkStatistics Estimate() = 0;
};

/// Extension point: the source of a transmitter's long-term statistics.
class StatisticsEstimator : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return A new estimator for one link.
    virtual std::unique_ptr<LinkEstimator> CreateEstimator(const SoundedLink& link) = 0;

    /**
     * @return Whether the true covariance of the fading model replaces the estimate and is
     *     available to both ends without signalling. The default is false.
     */
    virtual bool IsIdeal() const;
};

/**
 * The assumption of the reference papers: both ends have the true covariance. The delay eigenmodes
 * are still measured.
 */
class IdealStatistics : public StatisticsEstimator
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::unique_ptr<LinkEstimator> CreateEstimator(const SoundedLink& link) override;
    bool IsIdeal() const override;
};

class AngleGrid;

/// Estimates the angular spectrum, polarisation, power and delays from the soundings only.
class MeasuredStatistics : public StatisticsEstimator
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::unique_ptr<LinkEstimator> CreateEstimator(const SoundedLink& link) override;

  private:
    double m_windowLength{0}; ///< Attribute Memory
    /// Angle grid of the latest link, reused by the next link if it matches
    std::shared_ptr<const AngleGrid> m_grid;
};

} // namespace ns3::fddmimo

#endif // FDD_STATISTICS_ESTIMATOR_H
