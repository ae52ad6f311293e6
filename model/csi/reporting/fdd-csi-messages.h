// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CSI_MESSAGES_H
#define FDD_CSI_MESSAGES_H

#include "fdd-report-adaptation.h"

#include "ns3/fdd-control-channel.h"
#include "ns3/fdd-feedback-scheme.h"
#include "ns3/fdd-slot.h"
#include "ns3/fdd-transmission.h"

#include <map>

namespace ns3::fddmimo
{

/**
 * Measurement configuration that a tracker sends to its reporter, similar to an RRC
 * CSI-ReportConfig.
 */
struct CsiConfiguration
{
    FeedbackContext context; ///< Context of the encoder and the decoder
    /// CSI-RS beams (antennas x ports); null if each antenna is a port
    std::shared_ptr<const ComplexMatrix> ports;
    double pilotResourceElementCount{0}; ///< CSI-RS resource elements per port, over the band
    /// Maximum rank; 0 on a relay hop, which reports one row per receive antenna
    uint32_t maxRank{0};
    /**
     * Whether the channel is reported. If false, only the interference and, with several layers,
     * the rank are reported.
     */
    bool isReportingEnabled{true};
    /// Tracker's Doppler estimate at the time of configuration, in Hz
    std::optional<double> doppler{};
    /**
     * Generation number of the encoder and the decoder. While it is unchanged, they are updated by
     * Follow() instead of being recreated.
     */
    uint32_t generation{0};
    /// Transform from the ports of the previous configuration to these ports
    ComplexMatrix portTransform{};
};

/// The contents of a CSI report.
struct CsiReport
{
    /// Configuration for which the report was created
    std::shared_ptr<const CsiConfiguration> configuration;
    Report report;     ///< Output of the encoder
    ReportStamp stamp; ///< Metadata available to the decoder without the report's bits
    /// CQI of each sub-band, as in UserCsi::snrs; empty if the mean SNR is sufficient
    std::vector<double> cqi;
    uint32_t bitCount;      ///< Number of feedback scheme bits, including the quality field
    uint32_t cqiBitCount;   ///< Number of rank and CQI bits
    uint32_t codedBitCount; ///< Number of bits that use uplink capacity, including the CRC
    Time creationTime;      ///< Time at which the encoder produced the report

    std::map<RadioId, double> relayedSnrs{}; ///< CQI of each user of a relay, as a linear SNR
    /// Whether the acknowledgements show a high bit error rate. If set, the flag takes one bit.
    bool hasHighBitErrorRate{false};
    /**
     * Measured pilot noise variance (6 bits); present if it differs from the stamp's by more than 2
     * dB
     */
    std::optional<double> noiseVariance{};

    Mcs mcs{MIN_REPORT_MCS};   ///< MCS of the report's transmission
    uint32_t rankIndicator{1}; ///< The number of layers that the user prefers
    /// The mean power of each reported row over that of one antenna, if the rows are a linear
    /// function of the channel. Empty if they are normalised precoders.
    std::vector<double> rowGains{};

    /// @return The number of uplink resource elements that the report occupies.
    double GetResourceElementCount() const
    {
        return std::ceil(codedBitCount / mcs.Efficiency());
    }

    /// @return The fraction of the band that the report occupies in a slot, including its DMRS.
    double GetBandFraction(const SlotFormat& format) const
    {
        return GetResourceElementCount() /
               (format.usableResourceElements - format.CountDmrsResourceElements(1));
    }
};

/// Downlink control message that acknowledges a report.
struct CsiAckMessage
{
    Time arrivalTime;              ///< Arrival time at the encoder
    ReportAck ack;                 ///< The report as received by the decoder
    std::optional<double> doppler; ///< Tracker's Doppler estimate, in Hz
    double noiseVariance;          ///< Tracker's estimate of the pilot noise variance
    uint32_t generation;           ///< Generation number of the report's configuration
    /// Fraction of the bits in `ack` that differ from the bits that the user transmitted
    double bitErrorRatio{0};
};

/// Downlink message that replaces a link's configuration.
struct CsiReconfiguration
{
    /// The new configuration; null stops reporting
    std::shared_ptr<const CsiConfiguration> configuration;
};

/// Downlink message that announces a CSI-RS, and sets the parameters of its report.
struct CsiRequest
{
    Time csiRsTime;      ///< Time of the CSI-RS, within the current slot
    uint32_t minRank{1}; ///< Minimum rank that the user may report
    /// Maximum number of layers that can currently be allocated to the user
    uint32_t rankLimit{1};
    uint32_t rankOnlyInterval{1}; ///< CSI-RS interval of rank-only reports, in report periods
    double errorVariance{1};      ///< Running mean of the error variance of the estimates in use
    ReportFormat reportFormat{};  ///< MCS and size of the report
};

/// Uplink message that requests resources for a report. It replaces any earlier request.
struct ReportRequest
{
    double bandFraction{0}; ///< Fraction of the band that the report requires for one slot
};

/// Downlink message that grants a ReportRequest in the current slot.
struct ReportGrant
{
    BandPart frequencyRange; ///< Range on which the user transmits its report
};

/// Uplink control information: a CSI report.
struct Uci
{
    CsiReport report; ///< The report as encoded; the receiver's PHY applies losses and bit errors
    /// Transmission of this slot that carries the report; null if it uses no uplink resources
    const Transmission* transmission{nullptr};
    /// Whether the user discarded the report, because a newer one was ready before its grant
    bool isSuperseded{false};
};

/// The channel from a CsiTracker (tx end) to its CsiReporter (rx end).
using CsiControl =
    ControlChannel<Messages<CsiReconfiguration, CsiRequest, ReportGrant, CsiAckMessage>,
                   Messages<ReportRequest, Uci>>;

} // namespace ns3::fddmimo

#endif // FDD_CSI_MESSAGES_H
