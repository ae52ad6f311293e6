// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_MOBILITY_CONTROL_H
#define FDD_MOBILITY_CONTROL_H

#include "fdd-cell-monitor.h"
#include "fdd-rrc-connection-manager.h"

#include "ns3/object-factory.h"

#include <deque>

namespace ns3::fddmimo
{

/**
 * Selects the serving cell and relay of each user from measurements, and times each path change.
 *
 * A relay hands over like a user, and its users change cell with it. With one cell and no
 * selectable relay, no measurements are made, and a user keeps its path even while it is detached.
 */
class MobilityControl
{
  public:
    /// Callback for each handover and each radio link failure.
    using HandoverCallback = std::function<void(const HandoverRecord&)>;

    /**
     * @param connectionManager Manager of the cells' links, which must outlive this object.
     * @param settings Settings of the measurements; may be null with one cell and no selectable
     * relay.
     * @param selectableRelayCount Number of relays, from index 0, that any user may select.
     * @param algorithmFactory Factory of the HandoverAlgorithm of each user and relay.
     * @param handoverCallback Called for each change of a user's cell.
     */
    MobilityControl(RrcConnectionManager& connectionManager,
                    Ptr<const HandoverSettings> settings,
                    uint32_t selectableRelayCount,
                    ObjectFactory algorithmFactory,
                    HandoverCallback handoverCallback);

    /// Attach the connection manager's next relay to its strongest cell.
    void AddRelay();

    /// Add the connection manager's next user, with the index of the relay that it must use, if
    /// any.
    void AddUser(std::optional<uint32_t> fixedRelay);

    /// Attach and detach users, and run the measurements and path changes that are due.
    void RunSlot();

    /// @return The current path of `user`, or the target path during a handover.
    const ServingPath& GetPath(uint32_t user) const
    {
        return m_users.at(user).path;
    }

  private:
    /// The mobility state of a user or a relay.
    struct MobilityState
    {
        /// Cell measurements; present if they are needed to select a path
        std::optional<CellMonitor> monitor{};
        /// Index of the relay that a user must use, if any
        std::optional<uint32_t> fixedRelay{};
        bool isAttached{false}; ///< Whether the user is attached to the network
        ServingPath path{};     ///< Current path, or the target path during an interruption
        Time resumeTime{};      ///< End time of the latest interruption
        std::optional<ServingPath> nextPath{}; ///< Target path during handover preparation
        Time executionTime{};                  ///< End time of the handover preparation
        /// Source cell and time of the last handover
        std::optional<std::pair<uint32_t, Time>> lastHandover{};
    };

    /// A path change to execute in the current slot.
    struct PathChange
    {
        ServingPath path;   ///< Target path
        bool isLinkFailure; ///< Whether the change is caused by a radio link failure
    };

    /// Run the measurements and handover of `relay`.
    void UpdateRelay(uint32_t relay, bool isMeasurementDue);

    /// Run the attachment, detachment, measurements and path changes of `user`.
    void UpdateUser(uint32_t user, bool isMeasurementDue);

    /// Start preparing a change to `nextPath`, unless that is the current path.
    void PreparePathChange(MobilityState& state, const ServingPath& nextPath) const;

    /**
     * Run link monitoring and, if `hasNewSample`, the handover decision.
     * @return The path change that is due, if any.
     */
    std::optional<PathChange> EvaluatePathChange(MobilityState& state, bool hasNewSample) const;

    /// Release the path of `user` and set its new path, with an interruption if the cell changes.
    void ExecutePathChange(uint32_t user, const PathChange& change);

    /// @return The interruption time of a cell change.
    Time GetInterruptionTime(const PathChange& change) const;

    /**
     * @return The path with the highest estimated rate, with hysteresis in favour of the current
     *     path.
     */
    ServingPath SelectPath(uint32_t user) const;

    /// @return The expected linear SINR of a beam from `cell` at the radio `phy`.
    double EstimateSinr(const CellMonitor& monitor, const Phy& phy, uint32_t cell) const;

    /**
     * @return The expected bits per symbol of `user` on `path`, with each SINR scaled by
     *     `sinrBias`.
     */
    double EstimateRate(uint32_t user, const ServingPath& path, double sinrBias) const;

    RrcConnectionManager& m_connectionManager; ///< Manager that executes the path changes
    std::vector<const Phy*> m_cells;           ///< Radios of the cells
    Ptr<const HandoverSettings> m_settings;    ///< Handover settings of all cells
    ObjectFactory m_algorithmFactory;          ///< Factory of the handover algorithms
    HandoverCallback m_handoverCallback;       ///< Callback for each cell change
    uint32_t m_selectableRelayCount;    ///< Number of relays, from index 0, that users may select
    bool m_isMeasurementEnabled;        ///< Whether there are several cells or any selectable relay
    std::vector<RadioId> m_relayRadios; ///< Radio IDs, by relay index
    std::deque<MobilityState> m_relays; ///< Mobility states, by RrcConnectionManager's relay index
    std::deque<MobilityState> m_users;  ///< Mobility states, by RrcConnectionManager's user index
    Time m_nextMeasurementTime;         ///< Time of the next measurement
};

} // namespace ns3::fddmimo

#endif // FDD_MOBILITY_CONTROL_H
