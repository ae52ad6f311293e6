// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_USER_MAC_H
#define FDD_USER_MAC_H

#include "fdd-mac-components.h"
#include "fdd-mac-messages.h"

#include "ns3/fdd-csi-reporter.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * The MAC of a user, or of a relay link's destination. It reports CSI, receives the downlink, and
 * transmits on uplink grants.
 */
class UserMac : public SlotListener
{
  public:
    /// The last hop of a route to the user.
    struct LastHop
    {
        std::shared_ptr<CsiLink> link{}; ///< Radio link; null if the route does not exist
        HopControl::RxEnd control{};     ///< Channel for the user's blocks on the link
        CsiComponents components{};      ///< CSI components of the link's transmitter
    };

    /**
     * @param phy The user's radio. It and the RLC entities must outlive this object.
     * @param rlcSender Source of the uplink bytes, if the cell has an uplink.
     * @param rlcReceiver Destination of the downlink bytes.
     * @param components Models and settings of the cell.
     * @param seed Seed of the downlink block errors.
     */
    UserMac(Phy& phy,

            RlcSender& rlcSender,
            RlcReceiver& rlcReceiver,
            const MacComponents& components,
            uint64_t seed);

    /// @return The channels to the network.
    const Connection& GetConnection() const
    {
        return m_connection;
    }

    /**
     * Set the last hop of each route, indexed by Route, before the phase SIGNAL. HARQ is
     * re-established, and decoded data is preserved.
     */
    void SetRoutes(std::array<LastHop, 2> lastHops);

    /// Set whether the user is connected. A disconnected user drops its packets.
    void SetConnected(bool isConnected)
    {
        m_isConnected = isConnected;
    }

    void RunPhase(SlotPhase phase, uint64_t slot) override;
    std::optional<RadioId> GetCell(SlotPhase phase) const override;

  private:
    /// Measure CSI-RS, and update the buffer status for `slot`.
    void RunReportPhase(uint64_t slot);

    /**
     * Send the HARQ state and buffer status on which the grant for `slot` was based, K2 slots
     * earlier.
     */
    void SendBufferStatusReport(uint64_t slot);

    /// Send the CSI reports that have a grant, within the radio's power budget.
    void SendReports();

    /// Send a block with a buffer status report, if there is a grant for the slot.
    void SendBlock(uint64_t slot);

    /// Receive the PDSCH of `dci`, and trace it with `tracer`.
    void ReceiveDownlink(const DownlinkDci& dci, const LinkTracer& tracer, uint64_t slot);

    Phy& m_phy;                         ///< The user's radio
    Connection m_connection;            ///< Channels to the network
    GrantControl::RxEnd m_grantControl; ///< The user's end of Connection::grants
    bool m_isConnected{true};           ///< Value from SetConnected()
    bool m_hasUsedRelay{false};         ///< Whether the MAC listens to the phase SEND_TO_RELAY
    BufferStatusReport m_bufferStatus;  ///< Buffer status report of this slot
    std::array<LastHop, 2> m_lastHops;  ///< Last hop of each route
    /// CSI reporter of each route's last hop
    std::array<std::optional<CsiReporter>, 2> m_reporters;
    std::optional<HarqSender> m_harqSender; ///< Uplink HARQ sender, if the cell has an uplink
    HarqReceiver m_harqReceiver;            ///< Downlink HARQ receiver
    const RlcSender& m_rlcSender;           ///< Uplink RLC queue
    uint32_t m_grantDelaySlots;             ///< Attribute LinkControl::GrantDelay
    /**
     * Pending scheduling requests: the first slot in which each can be granted, and the end offset
     * of the queue
     */
    std::deque<std::pair<uint64_t, uint64_t>> m_pendingSchedulingRequests;
    uint32_t m_puschSlotOffset; ///< K2, the number of slots from a grant to its PUSCH
    /**
     * Buffer status reports that are not yet effective: the first slot whose PUSCH can depend on
     * each, and whether bytes remained in the queue.
     */
    std::deque<std::pair<uint64_t, bool>> m_pendingBsrs;
    bool m_bsrShowsData{false}; ///< Whether the latest effective buffer status report is not zero
    uint64_t m_reportedQueueEnd{0}; ///< End offset of the queue, as reported to the base station
    double m_powerBudget{1};        ///< Fraction of the radio's power that remains in this slot
    Transmission m_transmission;    ///< Transmission of the latest uplink block
    /// Scratch buffer: receptions of one downlink block
    std::vector<LayerReception> m_receptions;
};

} // namespace ns3::fddmimo

#endif // FDD_USER_MAC_H
