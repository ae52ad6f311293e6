// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CSI_REPORTER_H
#define FDD_CSI_REPORTER_H

#include "fdd-cqi.h"
#include "fdd-csi-link.h"
#include "fdd-rank-selector.h"

#include "ns3/event-id.h"
#include "ns3/fdd-layer-extractor.h"
#include "ns3/fdd-pilot-predictor.h"

#include <deque>
#include <functional>

namespace ns3::fddmimo
{

/**
 * Receiver side of a CSI loop: measures CSI-RS and interference, selects a rank, and sends reports.
 */
class CsiReporter
{
  public:
    /// Returns the CQI of each user of a relay, as a linear SNR.
    using RelayedSnrSource = std::function<std::map<RadioId, double>()>;

    /// `phy` must outlive the reporter. A relay adds the result of `getRelayedSnrs` to each report.
    CsiReporter(Phy& phy,
                std::shared_ptr<CsiLink> link,
                CsiComponents components,
                RelayedSnrSource getRelayedSnrs = {});
    CsiReporter(const CsiReporter&) = delete;
    CsiReporter& operator=(const CsiReporter&) = delete;

    /// Pass a report that has no grant yet to the tracker, which traces it as outdated.
    ~CsiReporter();

    /**
     * Apply the tracker's configuration, and measure the CSI-RS of this slot, if any, at its
     * transmission time.
     */
    void RunSlot();

    /**
     * Send the pending report if it has a grant, using at most `maxPowerFraction` of the transmit
     * power.
     * @return The fraction of the transmit power used.
     */
    double SendReport(double maxPowerFraction);

    /**
     * Measure the interference in this slot, at most once per period. A relay hop measures only if
     * `isScheduled`, so that the other hop of the relay is not counted as interference.
     */
    void MeasureInterference(bool isScheduled);

    /**
     * At a relay, encode the pilots that were deferred until the next hop's report for the same
     * pilot time.
     *
     * @param lastResolvedPilotTime Pilot time of the next hop's latest delivered or lost report.
     * @param downstreamBits Bits of the next hop's latest delivered report, or null.
     */
    void EncodeDeferredPilots(Time lastResolvedPilotTime, const BitVector* downstreamBits);

  private:
    /// Replace the current configuration by `configuration`.
    void ApplyConfiguration(std::shared_ptr<const CsiConfiguration> configuration);

    /// Receive CSI-RS now, and encode it or defer it to EncodeDeferredPilots().
    void MeasureCsiRs();

    /**
     * Receive this period's CSI-RS into `m_frequencySamples` at the linear SINR `sinr`.
     * @return The noise variance of each entry.
     */
    double ReceivePilots(double sinr);

    /// Report the interference, and the rank on the statistical beams, if there is no encoder.
    void ReportWithoutPrecoder(double sinr);

    /// @return The maximum rank that the user may currently report.
    uint32_t GetMaxRank() const;

    /// Set `m_rankIndicator` from the long-term rates. `pilots` are the reported rows, if any.
    void SelectLongTermRank(const SubbandChannels& pilots);

    /**
     * @return The MCS of a report of `codedBitCount` bits. Throws InvalidSetting if the report does
     *     not fit in half of a slot.
     */
    Mcs SelectReportMcs(uint32_t codedBitCount) const;

    /**
     * Select the stamp's rank and the CQI for `pilots`, and encode them.
     * @return The encoder's report, if any.
     */
    std::optional<Report> EncodePilots(const SubbandChannels& pilots,
                                       const BitVector* downstreamBits);

    /**
     * Create and enqueue a report for `pilots`, unless the encoder returns none.
     * @return Whether a report was created.
     */
    bool CreateReport(const SubbandChannels& pilots,
                      Time pilotTime,
                      const BitVector* downstreamBits);

    /**
     * Make `report`, with the CQI in `m_cqi`, the pending report. It supersedes any earlier pending
     * report.
     */
    void EnqueueReport(Report report);

    Phy& m_phy;                               ///< PHY of the receiver
    std::shared_ptr<CsiLink> m_link;          ///< Link to the tracker
    CsiControl::RxEnd m_control;              ///< Messages to and from the tracker
    CsiComponents m_components;               ///< Feedback scheme and report settings
    bool m_isIdeal;                           ///< Whether the scheme reads the true channel
    RelayedSnrSource m_getRelayedSnrs;        ///< Source of the second hops' CQIs; empty at a user
    CsiRequest m_request;                     ///< The tracker's latest request
    std::optional<CsiReport> m_pendingReport; ///< Report that awaits a grant
    /// Configuration for which the encoder was created
    std::shared_ptr<const CsiConfiguration> m_configuration;
    std::shared_ptr<LayerExtractor> m_layerExtractor; ///< Layer extractor for m_configuration
    /// Encoder; null while channel reporting is disabled
    std::unique_ptr<FeedbackEncoder> m_encoder;
    /**
     * Local decoder that reconstructs the precoders of a report; null unless the scheme encodes all
     * layers jointly
     */
    std::unique_ptr<FeedbackDecoder> m_localDecoder;
    std::optional<CqiMeter> m_cqiMeter; ///< CQI estimator, created with the first configuration
    /// Whether the reported rows are a linear function of the channel instead of precoders
    bool m_reportsChannel{false};
    /// Rank selector, used if m_reportsChannel is set or there is no encoder
    RankSelector m_rankSelector;
    uint32_t m_rankIndicator{1}; ///< Rank indicator of the next report
    uint64_t m_periodCount{0};   ///< Number of CSI-RS periods without an encoder
    /// Whether this period's interference measurement is pending
    bool m_isInterferenceMeasurementPending{false};
    ReportStamp m_stamp;       ///< Stamp of the next report, as the decoder receives it
    double m_bitErrorRate{0};  ///< Running mean of the bit error ratio in the acknowledgements
    double m_noiseVariance{0}; ///< Measured noise variance of the latest pilots
    /// CSI-RS predictor; set if the scheme has prediction horizons
    std::optional<PilotPredictor> m_predictor;
    /// Predicted layers for each prediction horizon
    std::vector<SubbandChannels> m_predictedPilots;
    /// Pilots, with their time, that await EncodeDeferredPilots()
    std::deque<std::pair<Time, SubbandChannels>> m_deferredPilots;
    EventId m_measurementEvent;  ///< Measurement event of a CSI-RS that is not at a slot boundary
    Transmission m_transmission; ///< Uplink transmission of the latest report
    /// Scratch buffer for the acknowledgements passed to the encoder
    std::vector<ReportAck> m_acks;
    /// Latest received CSI-RS at each frequency sample (antennas x ports)
    PackedSamples m_frequencySamples;
    /// Scratch buffer for the layers of each sub-band (layers x ports)
    SubbandChannels m_pilots;
    std::vector<double> m_cqi; ///< CQI of the next report, as linear SINRs
};

} // namespace ns3::fddmimo

#endif // FDD_CSI_REPORTER_H
