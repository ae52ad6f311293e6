// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CSI_TRACKER_H
#define FDD_CSI_TRACKER_H

#include "fdd-csi-link.h"
#include "fdd-sounding-tracker.h"

#include "ns3/fdd-uci-receiver.h"

#include <deque>

namespace ns3::fddmimo
{

/// Transmitter-side CSI of one user in one slot.
struct UserCsi
{
    /// Channel estimate over the user's ports; null before the first report
    const ChannelEstimate* estimate{nullptr};
    /// Correlation between the estimated channel and the current channel
    double correlation{1};
    /// Total transmit power divided by the noise power, after path loss; linear
    double snr{1};
    /**
     * Linear SINR from the CQI: `snr` including interference, per sub-band or as one wideband
     * value. If empty, `snr` applies.
     */
    std::span<const double> snrs{};
    /// Fraction of the channel power that differs between the frequency samples of a sub-band
    double selectivity{0};

    /**
     * Relative eigenmode gains from ReceiveGainEstimator::GetGains(): one per user antenna, or
     * empty for a single antenna.
     */
    std::span<const double> receiveGains{};
    /// Gain of each row of the estimate; see CsiReport::rowGains
    std::span<const double> rowGains{};
    uint32_t rankIndicator{1}; ///< Number of layers that the user prefers
    /// Number that changes whenever the channels of `estimate`, `rowGains` or `rankIndicator` do
    uint64_t estimateVersion{0};

    /// @return Whether `snrs` includes the gain of the user's receiver, as a precoder's CQI does.
    bool IncludesReceiverGain() const
    {
        return estimate && rowGains.empty();
    }

    /// @return The linear SINR of a unit-gain channel in `subband`.
    double GetSinr(size_t subband) const
    {
        return snrs.empty() ? snr : snrs[std::min(subband, snrs.size() - 1)];
    }
};

/**
 * Transmitter side of a CSI loop: configures the reporter, decodes its reports, and models the
 * ageing of their estimates.
 */
class CsiTracker
{
  public:
    /// `phy` must outlive the tracker. `seed` determines the report losses and bit errors.
    CsiTracker(Phy& phy, std::shared_ptr<CsiLink> link, CsiComponents components, uint64_t seed);

    /// Set whether the link's receiver is connected. The beamformer configures only such links.
    void SetConnected(bool isConnected)
    {
        m_isConnected = isConnected;
    }

    /// @return Whether the link's receiver is connected.
    bool IsConnected() const
    {
        return m_isConnected;
    }

    /// @return The latest configuration, or null if reporting is stopped.
    const CsiConfiguration* GetConfiguration() const
    {
        return m_configurations.empty() ? nullptr : m_configurations.back().get();
    }

    /**
     * Apply a configuration with new ports or statistics. This function sets its noise variance,
     * period, delay, `doppler`, `generation` and `portTransform`. In-flight reports remain valid.
     */
    void SetConfiguration(CsiConfiguration configuration);

    /**
     * Send pending statistics to the reporter in at most `maxResourceElementCount` resource
     * elements.
     * @return The number of resource elements used.
     */
    double SignalStatistics(double maxResourceElementCount);

    /// @return Whether a new encoder has not yet received all of its statistics.
    bool IsAwaitingStatistics() const
    {
        return m_needsInitialStatistics && m_pendingResourceElementCount > 0;
    }

    /// Stop the reporter, and discard the decoder and its state.
    void StopReporting();

    /// Set the range of ranks that the user may report, from the next CsiRequest.
    void SetRankRange(uint32_t minRank, uint32_t rankLimit)
    {
        m_request.minRank = minRank;
        m_request.rankLimit = rankLimit;
    }

    /// Set CsiRequest::rankOnlyInterval, in report periods.
    void SetRankOnlyInterval(uint32_t interval)
    {
        m_request.rankOnlyInterval = interval;
    }

    /// Send a CsiRequest for the CSI-RS at `csiRsTime`.
    void SendCsiRequest(Time csiRsTime);

    /// Receive the user's ReportRequest. @return Whether it is the first since the last grant.
    bool ReceiveReportRequest();

    /// @return The fraction of the band in the ReportRequest that awaits a grant.
    double GetRequestedFraction() const
    {
        return m_pendingRequest.value().bandFraction;
    }

    /// Grant the pending request a range whose upper edge is the band fraction `upperEdge`.
    void SendReportGrant(double upperEdge);

    /// Receive the UCI of this slot. The slots that it waited for a grant are added to its delay.
    void ReceiveReports();

    /// @return Whether a received report has not yet reached the decoder.
    bool HasReportsInFlight() const
    {
        return !m_inFlightReports.empty();
    }

    /// Pass the reports that have arrived to the decoder, and acknowledge them.
    void DeliverReports();

    /// @return The estimator of the link's long-term properties.
    SoundingTracker& GetSounding()
    {
        return m_sounding;
    }

    /// @return The CSI at the current simulation time.
    UserCsi GetCsi();

    /**
     * Trace the accuracy of `csi`, from which a beam of this slot was computed. The estimate is
     * over `ports`, or over the antennas if `ports` is null.
     */
    void TraceUsedCsiAccuracy(const ComplexMatrix* ports, const UserCsi& csi) const;

    /**
     * @return Total transmit power divided by noise plus interference, from the latest CQI; linear.
     */
    double GetSinr() const;

    /// @return The radio link to the reporter.
    const PhyLink& GetPhyLink() const
    {
        return m_link->phyLink;
    }

    /// @return Whether the reporter is a half-duplex relay.
    bool EndsAtRelay() const
    {
        return m_link->endsAtRelay;
    }

    /// @return The slot format of the PHY.
    const SlotFormat& GetFormat() const
    {
        return m_phy.GetFormat();
    }

    /// Link state derived from the reports, excluding the channel estimate.
    struct Status
    {
        std::optional<Time> pilotTime; ///< Pilot time of the latest decoded report
        BitVector reportBits;          ///< Bits of the latest decoded report
        /// CQI of each user of a relay in the latest decoded report, as a linear SNR
        std::map<RadioId, double> relayedSnrs;
        /// Pilot time of the latest delivered or lost report
        Time lastResolvedPilotTime{Time::Min()};
        double reportBandFraction{0}; ///< Fraction of the band that the latest report occupied
        uint32_t rank{1};             ///< The rank indicator of the latest report
        Time highBitErrorRateExpiry;  ///< End of the 10 s for which a reported high bit error rate
                                      ///< applies
    };

    /// @return The current status.
    const Status& GetStatus() const
    {
        return m_status;
    }

    /// @return Whether the user is configured to report its channel.
    bool IsReporting() const
    {
        return GetConfiguration() && GetConfiguration()->isReportingEnabled;
    }

  private:
    /// A report between its reception and its delivery to the decoder.
    struct InFlightReport
    {
        CsiReport report;                       ///< Contents of the report
        Time arrivalTime;                       ///< Arrival time at the decoder
        std::optional<ReportEvent> lossEvent{}; ///< Cause of the loss, if it is not delivered
    };

    /**
     * Advance the decoder to the configuration of `csiReport`.
     * @return False if that configuration has been discarded.
     */
    bool AdvanceDecoderConfiguration(const CsiReport& csiReport);

    /// Compute `m_portTransform` from the configurations that the decoder has not yet applied.
    void UpdatePortTransform();

    /**
     * @return The pilot noise variance of a sub-band: the last reported value or, without one, a
     *     value derived from the latest CQI.
     */
    double EstimateNoiseVariance(const CsiConfiguration& configuration) const;

    /// Set `m_estimate` to the decoder's estimate for this slot, unless the previous one is reused.
    void UpdateEstimate();

    /// @return The number of slots from now that may share one predicted estimate.
    int64_t CountSharingSlots() const;

    /// Pass `csiReport`, or its loss, to the decoder, and queue an acknowledgement.
    void DecodeAndAcknowledge(CsiReport& csiReport, bool isLost, double bitErrorRatio);

    /**
     * Flip the bits of `report` that the PHY receives in error.
     * @return The fraction of bits flipped.
     */
    double ApplyBitErrors(Report& report);

    Phy& m_phy;                                    ///< PHY of the transmitter
    std::shared_ptr<CsiLink> m_link;               ///< Link to the reporter
    CsiControl::TxEnd m_control;                   ///< Messages to and from the reporter
    CsiComponents m_components;                    ///< Feedback scheme and report settings
    UciReceiver m_uciReceiver;                     ///< PHY receiver of the reports
    SoundingTracker m_sounding;                    ///< Estimator of the link's long-term properties
    bool m_isConnected{true};                      ///< Result of IsConnected()
    CsiRequest m_request;                          ///< Parameters of the next CsiRequest
    std::optional<ReportRequest> m_pendingRequest; ///< Request that awaits a grant
    std::deque<InFlightReport> m_inFlightReports;  ///< Undelivered reports, in arrival order
    /// Decoder; null while channel reporting is disabled
    std::unique_ptr<FeedbackDecoder> m_decoder;
    /// Configurations from the one that the decoder uses to the latest
    std::deque<std::shared_ptr<const CsiConfiguration>> m_configurations;
    uint32_t m_generation{0}; ///< Generation number of the latest configuration
    /**
     * Transform of a row from the decoder's ports to the latest ports; empty if the decoder uses
     * the latest configuration
     */
    ComplexMatrix m_portTransform;
    /// Scratch buffer for the estimate over the latest ports
    ChannelEstimate m_transformedEstimate;
    /// Latest result of the decoder; null if the decoder or the ports have changed since
    const ChannelEstimate* m_estimate{nullptr};
    uint64_t m_estimateVersion{0}; ///< See UserCsi::estimateVersion
    Time m_estimateExpiry;         ///< Time until which a predicted `m_estimate` is reused
    Time m_deliveryTime;           ///< Time at which the latest report was delivered or missed
    double m_errorVariance{0};     ///< Error variance of the latest predicted estimate; else 0
    ComplexMatrix m_firstSubband;  ///< First matrix of the latest unpredicted estimate
    /// Resource elements of statistics that remain to be sent
    double m_pendingResourceElementCount{0};
    /// Whether the reporter needs initial statistics before it can encode
    bool m_needsInitialStatistics{false};

    /// Link adaptation that selects the MCS of the reports
    ReportAdaptation m_reportAdaptation;
    std::vector<double> m_rowGains; ///< Row gains of the latest decoded report
    /// CQI of the latest report; unset until a CQI is available
    std::optional<std::vector<double>> m_cqi;
    std::optional<double> m_noiseVariance; ///< Last reported pilot noise variance

    Status m_status; ///< Link state returned by GetStatus()
};

} // namespace ns3::fddmimo

#endif // FDD_CSI_TRACKER_H
