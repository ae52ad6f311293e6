// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RECORDS_H
#define FDD_RECORDS_H

#include "ns3/fdd-radio.h"
#include "ns3/nstime.h"

#include <complex>
#include <cstdint>
#include <optional>
#include <ostream>
#include <span>

namespace ns3::fddmimo
{

/**
 * Power terms at a receiver after combining, in W, with each power density scaled to the entire
 * band.
 */
struct SinrTerms
{
    double signal{0};     ///< Power of the desired stream
    double sameGroup{0};  ///< Interference from the other streams of the same JSDM group
    double interGroup{0}; ///< Interference from the transmitter's other JSDM groups
    double otherCell{0};  ///< Interference from other transmitters
    double relayed{0};    ///< Noise and interference that a relay forwards with the signal
    double thermal{0};    ///< Thermal noise of the receiver
    double distortion{0}; ///< Distortion from the transmitter's EVM

    /// @return The sum of all terms except `signal`.
    double GetImpairment() const
    {
        return sameGroup + interGroup + otherCell + relayed + thermal + distortion;
    }

    /// @return The linear SINR.
    double GetSinr() const
    {
        return signal / GetImpairment();
    }
};

/// Reception result of one stream in one slot.
struct Reception
{
    SinrTerms terms;          ///< Signal, interference and noise powers
    uint32_t probes{0};       ///< Number of probe symbols transmitted
    uint32_t symbolErrors{0}; ///< Number of probe symbols detected incorrectly
    /// Closed-form symbol error rate at this SINR; exact for Gaussian interference
    double serTheory{0};
};

/// Reception result of one layer at one frequency sample of a slot.
struct LayerReception
{
    Reception reception; ///< Powers and symbol errors
    /// Index of the allocation (downlink) or of the desired transmission (uplink)
    uint32_t source{0};
    uint32_t layer{0}; ///< Index among the receiver's layers
    uint32_t tone{0};  ///< Index of the channel's frequency sample
    uint32_t tones{1}; ///< Number of frequency samples of the channel
    double share{1};   ///< Fraction of the band that this reception represents
};

/// Argument of the trace Sinr, for each downlink layer, slot and frequency sample.
struct StreamRecord
{
    uint32_t user{0};    ///< User index, in order of installation
    uint32_t group{0};   ///< JSDM group of the user
    Reception reception; ///< Powers and symbol errors
    /// Age of the CSI from which the beam was computed; empty for a statistical beam
    std::optional<Time> csiAge;
    uint32_t subband{0};  ///< Index of the frequency sample, from the lowest frequency
    uint32_t subbands{1}; ///< Number of frequency samples in the band
    uint32_t layer{0};    ///< Index among the user's layers
    double share{1};      ///< Fraction of the band that this record represents
    /// Age of the CSI from which a half-duplex relay's beam was computed
    std::optional<Time> relayCsiAge{};
};

/// Argument of the trace Resources: the downlink resource usage of one slot.
struct ResourceRecord
{
    double used{0};   ///< Fraction of the band that carries at least one layer
    double layers{0}; ///< Number of layers, averaged over the entire band
    /// Fraction of the slot's resource elements used by control, CSI-RS, DMRS and signalling.
    double overhead{0};
};

/// Argument of the trace Block, for each transmission of a transport block.
struct BlockRecord
{
    uint32_t user{0}; ///< Index of the user that sends or receives the block
    Direction direction{Direction::DOWNLINK}; ///< Downlink or uplink
    uint32_t mcs{0};                          ///< Index for GetMcs()
    uint32_t bytes{0};                        ///< Payload size, in bytes
    /// Transmissions of the block including this one; 1 for the initial transmission
    uint32_t transmission{1};
    /// Whether decoding succeeded, after combining with earlier transmissions
    bool decoded{false};
    uint32_t layers{1}; ///< Number of layers that carry the block
};

/// An event of a CSI report. MADE is followed by exactly one of the other events.
enum class ReportEvent : uint8_t
{
    MADE,        ///< The encoder produced the report
    APPLIED,     ///< The decoder received the report without errors
    CORRUPTED,   ///< The decoder received the report with bit errors
    LOST,        ///< The report was dropped according to the attribute LossRate
    UNDECODABLE, ///< The uplink SINR was too low to decode the report
    SUPERSEDED,  ///< The report got no uplink resources before the next report was produced
    /// The outer precoder changed, or the user left, while the report was in flight
    OUTDATED,
};

/// Write the lower-case name of `event`.
std::ostream& operator<<(std::ostream& stream, ReportEvent event);

/// Argument of the trace Report.
struct ReportRecord
{
    uint32_t user{0};                     ///< Index of the reporting user
    ReportEvent event{ReportEvent::MADE}; ///< Event that occurred
    /// Payload size in bits: the feedback scheme's bits plus the quality bits
    uint32_t bits{0};
    Time measured; ///< Transmission time of the measured pilots
    /// Hop index: 1 for a relay's second hop, 2 for a relay link's direct path, otherwise 0
    uint32_t hop{0};
    /// Bits of the rank indicator and the subband CQIs, in addition to `bits`
    uint32_t cqiBits{0};
};

/// The point at which a CSI estimate is compared with the true channel.
enum class CsiMoment : uint8_t
{
    /// On reception of a report, for the decoder's estimate at the time of the report's pilots
    MADE,
    /// In a slot in which the user is scheduled, for the base station's current estimate
    USED,
};

/// Argument of the trace Csi. The reference is the noise-free channel over the user's ports.
struct CsiRecord
{
    uint32_t user{0};                  ///< Index of the user whose channel is estimated
    CsiMoment moment{CsiMoment::MADE}; ///< Point at which the estimate is compared
    Time age;                          ///< Time from the pilots to the reference channel
    double sgcs{0};                    ///< Squared generalised cosine similarity, as in Accuracy
    double nmse{1};                    ///< Normalised mean squared error, as in Accuracy
    uint32_t hop{0};                   ///< Hop index, as in ReportRecord
};

/// Argument of the trace Handover, for each change of a user's serving cell.
struct HandoverRecord
{
    uint32_t user{0};   ///< User index, in order of installation
    uint32_t from{0};   ///< Index of the source cell, in sector order
    uint32_t to{0};     ///< Index of the target cell, in sector order
    Time interruption;  ///< Time until the user is connected to the target cell
    bool failed{false}; ///< Whether the change is a recovery from a radio link failure
    /// Whether the user returns to its previous cell within HandoverSettings::PingPongTime
    bool pingPong{false};
};

/// Argument of the trace Repeat, for each downlink slot in which a repeater is active.
struct RepeaterRecord
{
    double gain;   ///< Linear power gain
    double output; ///< Output power including noise and echo, in W
    /// Receive beam w: the input is w^T times the antenna signals
    std::span<const std::complex<double>> donorBeam;
    /// Transmit beam v: the output is v times the amplified input
    std::span<const std::complex<double>> accessBeam;
};

/// The reason why a device dropped a packet.
enum class DropReason : uint8_t
{
    QUEUE_FULL,          ///< The queue was at QueueLimit
    LARGER_THAN_MTU,     ///< The packet exceeds the attribute Mtu
    UNKNOWN_DESTINATION, ///< No device of the cell has, or bridges to, the address
    HARQ_EXHAUSTED,      ///< A block with a segment of the packet failed MaxTransmissions times
    LINK_DOWN,           ///< The source or destination user has left the cell
};

/// Write a short description of `reason`.
std::ostream& operator<<(std::ostream& stream, DropReason reason);

} // namespace ns3::fddmimo

#endif // FDD_RECORDS_H
