// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RELAY_MAC_H
#define FDD_RELAY_MAC_H

#include "fdd-relay-messages.h"

#include "ns3/fdd-beamformer.h"
#include "ns3/fdd-csi-collector.h"
#include "ns3/fdd-csi-reporter.h"
#include "ns3/fdd-mac-components.h"
#include "ns3/fdd-mac-messages.h"

#include <list>

namespace ns3::fddmimo
{

/**
 * The MAC of a half-duplex relay on one band. It forwards a signal in the slot after receiving it,
 * and queues no packets.
 *
 * The base station treats the relay as one user. The relay computes its beams from its users' CSI
 * reports. Each frequency range carries one layer, for one user.
 */
class RelayMac : public SlotListener
{
  public:
    /**
     * @param phy The relay's radio, which must outlive this object.
     * @param forwarding Mode and gain control.
     * @param components Models and settings of the hops to the users.
     * @param makeBeamformer Beamformer factory for those hops, called once.
     * @param seed Seed of the CSI trackers of those hops.
     */
    RelayMac(Phy& phy,
             const ForwardingSettings& forwarding,
             const MacComponents& components,
             const BeamformerFactory& makeBeamformer,
             uint64_t seed);

    /// @return The CSI components of the hops to the users.
    const CsiComponents& GetComponents() const
    {
        return m_components;
    }

    /// Connect to a base station over `link`, with that cell's CSI `components`.
    void ConnectDonor(std::shared_ptr<CsiLink> link,
                      RelayControl::RxEnd control,
                      const CsiComponents& components);

    /// Release the link to the base station, after the last user is removed.
    void ReleaseDonor();

    /// Start forwarding between the channels `firstHop` and `secondHop`, to the receiver of `link`.
    void AddUser(std::shared_ptr<CsiLink> link,
                 HopControl::RxEnd firstHop,
                 HopControl::TxEnd secondHop);

    /// Stop forwarding to the user with radio ID `radio`.
    void RemoveUser(RadioId radio);

    /// Set whether the user with radio ID `radio` is connected.
    void SetConnected(RadioId radio, bool isConnected);

    void RunPhase(SlotPhase phase, uint64_t slot) override;

  private:
    /// The state of one user of the relay.
    struct User
    {
        RadioId radio;               ///< Radio ID of the user
        CsiTracker& tracker;         ///< CSI tracker of the link to the user
        uint32_t linkIndex;          ///< Index of `tracker` in the collector
        HopControl::RxEnd firstHop;  ///< Channel for the user's blocks to the base station
        HopControl::TxEnd secondHop; ///< Channel for the user's blocks to the user
        std::optional<DownlinkDci> receivedDci{}; ///< DCI of the block received in the last slot
        /// Allocations that forward that block, without beams
        std::vector<Transmission::Allocation> downlinkAllocations{};
        Transmission uplinkTransmission{}; ///< Transmission that forwards the user's uplink block
    };

    /// @return The user with radio ID `radio`, which must exist.
    std::list<User>::iterator FindUser(RadioId radio);

    /// Create the relay's CSI report, which may depend on its users' reports.
    void CreateReport();

    /// Send the RelayStatus of this slot.
    void SendStatus();

    /// @return The expected linear SINR at each user that reports CSI, over the entire band.
    std::map<RadioId, double> ComputeExpectedSinrs();

    /// Transmit the signals received in the previous slot.
    void ForwardDownlink();

    /**
     * Send the relay's CSI report if it has a grant, and start the transmissions that forward the
     * users' uplinks.
     */
    void SendUplink();

    /// Receive the uplink of `user`, and amplify or decode it.
    void ReceiveUplink(User& user);

    /// Receive the PDSCH of `dci` for `user`, and amplify or decode it.
    void ReceiveDownlink(User& user, const DownlinkDci& dci, uint64_t slot);

    Phy& m_phy;                           ///< The relay's radio
    CsiComponents m_components;           ///< CSI components of the hops to the users
    ForwardingSettings m_forwarding;      ///< Mode and gain control
    std::shared_ptr<CsiLink> m_donorLink; ///< Link from the base station; null without users
    RelayControl::RxEnd m_control;        ///< Messages to and from the base station
    double m_grantedReportFraction{0}; ///< Fraction of the band for the users' reports in this slot

    std::optional<CsiReporter> m_reporter;    ///< CSI reporter of the first hop
    CsiCollector m_collector;                 ///< CSI collector of the hops to the users
    std::unique_ptr<Beamformer> m_beamformer; ///< Beamformer of the hops to the users
    std::list<User> m_users;                  ///< Users, in the order of addition
    Transmission m_transmission;              ///< Forwarded downlink transmission
    std::vector<LayerReception> m_receptions; ///< Scratch buffer: receptions of one block
    std::vector<double> m_snrs;               ///< Scratch buffer: linear SNRs from the beamformer
    double m_meanGain{0};        ///< Measured mean gain of the first hop, for a fixed relay gain
    double m_gainSampleCount{0}; ///< Number of blocks in `m_meanGain`
};

} // namespace ns3::fddmimo

#endif // FDD_RELAY_MAC_H
