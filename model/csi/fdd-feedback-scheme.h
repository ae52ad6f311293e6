// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FEEDBACK_SCHEME_H
#define FDD_FEEDBACK_SCHEME_H

#include "fdd-bit-vector.h"
#include "fdd-port-statistics.h"

#include "ns3/fdd-geometry.h"
#include "ns3/nstime.h"
#include "ns3/object.h"

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <span>

namespace ns3::fddmimo
{

constexpr uint32_t QUALITY_BITS = 4; ///< Width of the quality field (CQI) of every report

/// Nominal bit count of a scheme that does not quantise.
constexpr double UNLIMITED_BITS = std::numeric_limits<double>::infinity();

/// Payload of a CSI report, as transmitted on the link.
struct Report
{
    BitVector bits;     ///< Encoded channel, of any length
    uint8_t quality{0}; ///< CQI from 0 to 15; the scheme defines its meaning
};

/// Training channels, each of size receive antennas x ports.
using ChannelSamples = std::vector<ComplexMatrix>;

/**
 * Parameters available to both ends of a link in advance. They are valid until the outer precoder
 * or the statistics change.
 */
struct FeedbackContext
{
    /// Covariance of the channel over the ports
    std::shared_ptr<const PortStatistics> statistics;
    /// Number of pilot rows on a relay hop. In a cell, each row is a layer.
    uint32_t receiveAntennas{1};
    uint32_t subbands{1}; ///< Number of sub-bands, each with one pilot matrix
    /// Noise variance of one CSI-RS sample when the link was configured
    double noiseVariance{0};
    Time period{};             ///< Interval between reports
    Time delay{};              ///< Delay from the pilots until their report arrives
    uint64_t commonSeed{0};    ///< Seed common to all links of a cell
    uint64_t linkSeed{0};      ///< Seed specific to this link
    ComplexMatrix pilots{};    ///< P of Y = H P + noise (ports x length); empty for the identity
    bool hasDownstream{false}; ///< Whether the receiver is a relay
    /// Training channels. If null, training uses Gaussian channels.
    std::shared_ptr<const ChannelSamples> samples{};
    /// The grid of the ports, if they are a cell's antennas or sub-arrays.
    std::optional<ArrayLayout> layout{};
    /**
     * Eigenmodes of the correlation E[h_k conj(h_l)] between sub-bands k and l of one port, with a
     * mean eigenvalue of 1. If null, the sub-bands are independent.
     */
    std::shared_ptr<const Eigenmodes> delayModes{};
    /**
     * If FeedbackScheme::ServesPrgs(), `subbands` counts PRGs, and this many of them form one
     * report sub-band.
     */
    uint32_t prgsPerSubband{1};
};

/// Delivery status of an earlier report, as signalled to the encoder.
struct ReportAck
{
    uint32_t sequence; ///< Sequence number of the report
    /// The report as the decoder received it, including bit errors; empty if it was lost
    std::optional<Report> receivedReport;
};

/**
 * Report metadata that both ends derive from the report's slot and from signalling, without the
 * report's bits.
 */
struct ReportStamp
{
    uint32_t sequence{0}; ///< Sequence number of the report, starting at 0
    Time time{};          ///< Time of the report's pilots
    /**
     * Noise variance of each pilot. A decoder, and both ends of a scheme with memory, receive the
     * transmitter's estimate.
     */
    double noiseVariance{0};
    /// Number of acknowledgements that the encoder had received when it created this report
    uint32_t acknowledgedCount{0};
    /**
     * Maximum Doppler shift in Hz: the transmitter's estimate that was last signalled to the
     * encoder.
     */
    std::optional<double> doppler{};
    uint32_t rank{1}; ///< Number of reported layers
    /// Report size per layer divided by the nominal size, if FeedbackScheme::ScalesReports().
    double sizeFraction{1};
};

/// Input of an encoder for one report.
struct PilotObservation
{
    const SubbandChannels& pilots; ///< Y = H P + noise, without path loss
    ReportStamp stamp{};           ///< Stamp of the report to be created
    /// Acknowledgements received since the previous call, in order
    std::span<const ReportAck> acks{};
    const BitVector* downstreamBits{nullptr}; ///< At a relay, the bits from the next hop
    /// Predicted pilots for each of FeedbackScheme::GetPredictionHorizons()
    std::span<const SubbandChannels> predictedPilots{};
};

/// Channel estimate of a decoder.
struct ChannelEstimate
{
    /**
     * For each sub-band, the estimate of H (receive antennas x ports) up to a phase, or one row
     * sqrt(gain) c^H for the best beam c. It is zero where there is no channel information.
     */
    SubbandChannels channels;

    /**
     * Error covariance as a fraction of the channel covariance: 0 is exact, and 1 is no
     * information.
     */
    double errorVariance{1};
    /**
     * Whether the estimate is predicted for the requested time. If false, it refers to the pilot
     * time, and the base station models its ageing.
     */
    bool predicted{false};
};

/// Receiver side of a feedback link.
class FeedbackEncoder
{
  public:
    virtual ~FeedbackEncoder() = default;

    /// @return Whether, at a relay, each report must wait for the bits from downstream.
    virtual bool NeedsDownstreamBits() const
    {
        return false;
    }

    /// @return The report to send, or std::nullopt to send no report in this period.
    virtual std::optional<Report> Encode(const PilotObservation& observation) = 0;

    /**
     * Switch to a new `context` and retain the state; called if FeedbackScheme::Follows().
     * `portTransform` maps a channel h from the old ports to the new ports.
     */
    virtual void Follow(const FeedbackContext& context, const ComplexMatrix& portTransform);
};

/// Transmitter side of a feedback link.
class FeedbackDecoder
{
  public:
    virtual ~FeedbackDecoder() = default;

    /// Decode `report`, which may contain bit errors.
    virtual void Decode(const Report& report, const ReportStamp& stamp) = 0;

    /**
     * Handle the loss of a report. Each report causes either this call or Decode(), in sequence
     * order.
     */
    virtual void Miss(const ReportStamp& stamp);

    /**
     * @return The estimate for `time`, which is not before the latest report's pilots. This
     *     function is not called before the first report, and a call must not change the result of
     *     later calls.
     */
    virtual const ChannelEstimate& GetEstimate(Time time) = 0;

    /// Decoder counterpart of FeedbackEncoder::Follow(), called between the same two reports.
    virtual void Follow(const FeedbackContext& context, const ComplexMatrix& portTransform);
};

/**
 * Extension point: factory of the encoder and the decoder of each feedback link. They share only
 * the context.
 */
class FeedbackScheme : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return A new encoder.
    virtual std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) = 0;

    /// @return A new decoder.
    virtual std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) = 0;

    /**
     * @return The nominal report size in bits, which dimension selectors use as if the scheme were
     *     RVQ. With 0, no pilots or reports are sent. With UNLIMITED_BITS the scheme is ideal: its
     *     pilots are noiseless, and its bits are error-free and use no uplink capacity.
     */
    virtual double GetNominalBits() const = 0;

    /// @return Whether the scheme uses pilots and reports.
    bool SendsReports() const
    {
        return GetNominalBits() > 0;
    }

    /// @return Whether the scheme is ideal, that is, its nominal size is UNLIMITED_BITS.
    bool IsIdeal() const
    {
        return GetNominalBits() == UNLIMITED_BITS;
    }

    /**
     * @return Whether one encoder handles all sub-bands. By default, each sub-band has a separate
     *     encoder and decoder.
     */
    virtual bool ServesSubbands() const;

    /**
     * @return Whether the scheme reports in the delay domain, so that a cell gives it one pilot
     *     matrix per PRG and gets one estimate per PRG.  By default,
     *     all PRGs of a sub-band share one precoder.
     */
    virtual bool ServesPrgs() const;

    /**
     * @return Whether one memoryless encoder handles all layers, with one row of the pilots and of
     *     the estimate per layer. By default, each layer has a separate encoder and decoder.
     */
    virtual bool ServesLayers() const;

    /// @return The maximum rank that the scheme can report in `context`. The default is 4.
    virtual uint32_t GetMaxRank(const FeedbackContext& context);

    /**
     * @return Whether the scheme predicts from earlier reports, and therefore needs layers that are
     *     smooth, linear functions of the channel. By default, the layers are the eigenvectors at
     *     each report.
     */
    virtual bool HasMemory() const;

    /**
     * @return Whether the report size scales with ReportStamp::sizeFraction. Such a scheme reports
     *     more receive dimensions than layers, and fewer bits on a weak uplink. The default is
     *     false.
     */
    virtual bool ScalesReports() const;

    /**
     * @return Whether the scheme is ideal and reports in every slot, without delay, pilots or
     *     uplink resources. The default is false.
     */
    virtual bool IsInstantaneous() const;

    /**
     * @return Whether the encoder and the decoder retain their state through Follow() when the
     *     context changes. By default, they are recreated.
     */
    virtual bool Follows() const;

    /**
     * @return Whether a context change needs no training and loses no state, so that the context
     *     may be updated frequently. The default is true if Follows() is true or the scheme sends
     *     no reports.
     */
    virtual bool IsQuickToRenew() const;

    /**
     * @return Whether the encoder needs the statistics of its context, which are then signalled in
     *     downlink resource elements. The default is true.
     */
    virtual bool SharesStatistics() const;

    /**
     * @return The number of user-specific CSI-RS ports, sent at half density instead of the group's
     *     ports. If it is nonzero, the layers are wideband. The default is 0.
     */
    virtual uint32_t GetDedicatedPortCount() const;

    /**
     * @return The times after the pilots for which the user predicts its layers, as
     *     PilotObservation::predictedPilots. The default is empty.
     */
    virtual std::vector<Time> GetPredictionHorizons(const FeedbackContext& context) const;

    /**
     * Expected estimation error, for dimension selection. The default is the error of RVQ with the
     * nominal bits, including ageing.
     *
     * @param context Context of a candidate link.
     * @param doppler Maximum Doppler shift of that link, in Hz.
     * @return The mean error variance while a report is in use, as in ChannelEstimate.
     */
    virtual double GetExpectedError(const FeedbackContext& context, double doppler) const;
};

/**
 * @return The index of the nearest of 16 levels from -14 to 8.5 dB, for a linear `gain` whose mean
 *     is near 1.
 */
uint8_t QuantiseGain(double gain);

/// @return The linear gain of the level index `quality`.
double DequantiseGain(uint8_t quality);

/**
 * @return The approximate mean of |H c|^2 with `bitCount` bits, for a covariance `factor` with
 *     orthogonal columns.
 */
double ComputeTypicalGain(const ComplexMatrix& factor,
                          uint32_t receiveAntennaCount,
                          uint32_t bitCount);

/**
 * @return The error variance of RVQ with `bitCount` bits, after LMMSE estimation from the pilots of
 *     `context`.
 */
double ComputeTypicalError(const FeedbackContext& context, double bitCount);

/// @return Four ages, evenly spaced over the interval in which a report is in use.
std::array<Time, 4> GetReportAges(const FeedbackContext& context);

} // namespace ns3::fddmimo

#endif // FDD_FEEDBACK_SCHEME_H
