// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-mobility-control.h"

#include "fdd-route-selection.h"

#include "ns3/fdd-require.h"
#include "ns3/fdd-units.h"
#include "ns3/log.h"
#include "ns3/simulator.h"

namespace ns3::fddmimo
{

NS_LOG_COMPONENT_DEFINE("FddMobilityControl");

MobilityControl::MobilityControl(RrcConnectionManager& connectionManager,
                                 Ptr<const HandoverSettings> settings,
                                 uint32_t selectableRelayCount,
                                 ObjectFactory algorithmFactory,
                                 HandoverCallback handoverCallback)
    : m_connectionManager(connectionManager),
      m_settings(settings),
      m_algorithmFactory(std::move(algorithmFactory)),
      m_handoverCallback(std::move(handoverCallback)),
      m_selectableRelayCount(selectableRelayCount),
      m_isMeasurementEnabled(selectableRelayCount > 0 || connectionManager.GetCells().size() > 1),
      m_nextMeasurementTime(Simulator::Now())
{
    for (const CellStack& cell : connectionManager.GetCells())
    {
        m_cells.push_back(&cell.phy);
    }
}

void
MobilityControl::AddRelay()
{
    Phy& phy = m_connectionManager.GetRelays()[m_relays.size()].phy;
    m_relayRadios.push_back(phy.GetId());
    MobilityState& relay = m_relays.emplace_back();
    if (m_isMeasurementEnabled)
    {
        relay.monitor.emplace(phy,
                              m_cells,
                              m_settings,
                              m_algorithmFactory.Create<HandoverAlgorithm>());
        relay.monitor->MeasureRsrps(true);
        relay.path.cell = relay.monitor->FindStrongestCell();
    }
}

void
MobilityControl::AddUser(std::optional<uint32_t> fixedRelay)
{
    const uint32_t userIndex = m_users.size();
    MobilityState& user = m_users.emplace_back();
    user.path.relay = user.fixedRelay = fixedRelay;
    if (!m_isMeasurementEnabled)
    {
        m_connectionManager.ConnectUser(userIndex, user.path);
    }
    else if (!fixedRelay)
    {
        user.monitor.emplace(m_connectionManager.GetUsers()[userIndex].phy,
                             m_cells,
                             m_settings,
                             m_algorithmFactory.Create<HandoverAlgorithm>());
    }
}

void
MobilityControl::RunSlot()
{
    const bool isMeasurementDue =
        m_isMeasurementEnabled && Simulator::Now() >= m_nextMeasurementTime;
    if (isMeasurementDue)
    {
        const Time slotDuration = m_cells[0]->GetFormat().duration;
        Require(m_settings->measurementPeriod >= slotDuration,
                "HandoverSettings::MeasurementPeriod is ",
                m_settings->measurementPeriod.As(Time::MS),
                ", but must be at least a slot of ",
                slotDuration.As(Time::MS));
        m_nextMeasurementTime += m_settings->measurementPeriod;
    }
    for (uint32_t relay = 0; m_isMeasurementEnabled && relay < m_relays.size(); ++relay)
    {
        UpdateRelay(relay, isMeasurementDue);
    }
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        m_connectionManager.SetConnected(user, m_connectionManager.GetUsers()[user].isAttached);
        if (m_isMeasurementEnabled)
        {
            UpdateUser(user, isMeasurementDue);
        }
    }
}

void
MobilityControl::PreparePathChange(MobilityState& state, const ServingPath& nextPath) const
{
    if (nextPath != state.path)
    {
        state.nextPath = nextPath;
        state.executionTime = Simulator::Now() + m_settings->preparationTime;
    }
}

std::optional<MobilityControl::PathChange>
MobilityControl::EvaluatePathChange(MobilityState& state, bool hasNewSample) const
{
    CellMonitor& monitor = state.monitor.value();
    const ServingPath& path = state.path;
    if (!path.relay && monitor.DetectLinkFailure(path.cell))
    {
        return PathChange{{monitor.SelectRecoveryCell()}, true};
    }
    if (hasNewSample && !state.nextPath && !path.relay)
    {
        PreparePathChange(state, {monitor.DecideHandover(path.cell).value_or(path.cell)});
    }
    if (!state.nextPath || Simulator::Now() < state.executionTime)
    {
        return {};
    }
    const ServingPath nextPath = *state.nextPath;
    if (nextPath.relay)
    {
        // The relay may have changed its cell during the preparation.
        return PathChange{{m_relays[*nextPath.relay].path.cell, nextPath.relay}, false};
    }
    return !path.relay && monitor.IsHandoverCommandLost(path.cell)
               ? PathChange{{monitor.SelectRecoveryCell()}, true}
               : PathChange{nextPath, false};
}

Time
MobilityControl::GetInterruptionTime(const PathChange& change) const
{
    return change.isLinkFailure ? m_settings->recoveryTime : m_settings->interruptionTime;
}

void
MobilityControl::UpdateRelay(uint32_t relay, bool isMeasurementDue)
{
    MobilityState& state = m_relays[relay];
    CellMonitor& monitor = state.monitor.value();
    if (isMeasurementDue)
    {
        monitor.MeasureRsrps(false);
    }
    const std::optional<PathChange> change = Simulator::Now() < state.resumeTime
                                                 ? std::nullopt
                                                 : EvaluatePathChange(state, isMeasurementDue);
    if (!change)
    {
        return;
    }
    NS_LOG_INFO("relay " << relay << " hands over from cell " << state.path.cell << " to "
                         << change->path.cell);
    state.path = change->path;
    state.nextPath.reset();
    state.resumeTime = Simulator::Now() + GetInterruptionTime(*change);
    monitor.ResetTimers();
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        if (m_users[user].isAttached && m_users[user].path.relay == relay)
        {
            ExecutePathChange(user, {{change->path.cell, relay}, change->isLinkFailure});
        }
    }
}

void
MobilityControl::UpdateUser(uint32_t user, bool isMeasurementDue)
{
    MobilityState& state = m_users[user];
    const RrcConnectionManager::User& userState = m_connectionManager.GetUsers()[user];
    if (!userState.isConnected)
    {
        if (std::exchange(state.isAttached, false))
        {
            m_connectionManager.ReleaseUser(user);
            userState.phy.SuspendReception();
            state.nextPath.reset();
            state.lastHandover.reset();
            state.resumeTime = Time();
        }
        return;
    }
    if (state.monitor && (isMeasurementDue || !state.isAttached))
    {
        state.monitor->MeasureRsrps(!state.isAttached);
    }
    if (!state.isAttached)
    {
        state.path = state.fixedRelay
                         ? ServingPath{m_relays[*state.fixedRelay].path.cell, state.fixedRelay}
                         : SelectPath(user);
        state.isAttached = true;
        if (state.monitor)
        {
            state.monitor->ResetTimers();
        }
    }
    else if (userState.path && state.monitor)
    {
        if (isMeasurementDue && !state.nextPath)
        {
            PreparePathChange(state, SelectPath(user));
        }
        if (const std::optional<PathChange> change = EvaluatePathChange(state, isMeasurementDue))
        {
            ExecutePathChange(user, *change);
        }
    }
    const Time resumeTime = state.path.relay
                                ? Max(state.resumeTime, m_relays[*state.path.relay].resumeTime)
                                : state.resumeTime;
    if (!userState.path && Simulator::Now() >= resumeTime)
    {
        m_connectionManager.ConnectUser(user, state.path);
    }
}

void
MobilityControl::ExecutePathChange(uint32_t user, const PathChange& change)
{
    MobilityState& state = m_users[user];
    const Time now = Simulator::Now();
    const uint32_t sourceCell = std::exchange(state.path, change.path).cell;
    const uint32_t targetCell = change.path.cell;
    NS_LOG_INFO("user " << user << " moves from cell " << sourceCell << " to " << targetCell
                        << (change.path.relay ? ", through a relay" : "")
                        << (change.isLinkFailure ? ", after a radio link failure" : ""));
    m_connectionManager.ReleaseUser(user);
    state.nextPath.reset();
    if (state.monitor)
    {
        state.monitor->ResetTimers();
    }
    if (targetCell != sourceCell)
    {
        const bool isPingPong = !change.isLinkFailure && state.lastHandover &&
                                state.lastHandover->first == targetCell &&
                                now - state.lastHandover->second < m_settings->pingPongTime;
        state.lastHandover =
            change.isLinkFailure ? std::nullopt : std::optional(std::pair(sourceCell, now));
        state.resumeTime = now + GetInterruptionTime(change);
        m_handoverCallback({user,
                            sourceCell,
                            targetCell,
                            GetInterruptionTime(change),
                            change.isLinkFailure,
                            isPingPong});
    }
}

ServingPath
MobilityControl::SelectPath(uint32_t user) const
{
    // The HandoverAlgorithm, not this function, selects among direct paths.
    const MobilityState& state = m_users[user];
    const bool isDirect = state.isAttached && !state.path.relay;
    ServingPath bestPath =
        isDirect ? state.path : ServingPath{state.monitor.value().FindStrongestCell()};
    const auto estimateBiasedRate = [&](const ServingPath& path) {
        return EstimateRate(
            user,
            path,
            state.isAttached && path == state.path ? FromDb(m_settings->relayHysteresisDb) : 1);
    };
    double maxRate = m_selectableRelayCount > 0 ? estimateBiasedRate(bestPath) : 0;
    for (uint32_t relay = 0; relay < m_selectableRelayCount; ++relay)
    {
        const ServingPath path{m_relays[relay].path.cell, relay};
        if (const double rate = estimateBiasedRate(path); rate > maxRate)
        {
            maxRate = rate;
            bestPath = path;
        }
    }
    return bestPath;
}

double
MobilityControl::EstimateSinr(const CellMonitor& monitor, const Phy& phy, uint32_t cell) const
{
    // Other cells are assumed to have the same load as this cell, and relays to cause no
    // interference.
    const CellLoad& load = m_connectionManager.GetCells()[cell].mac.GetLoad();
    const double signalPower = monitor.GetPower(m_cells[cell]->GetId());
    const double interferencePower =
        std::max(monitor.GetOtherPower(m_relayRadios) - signalPower, 0.0);
    return m_cells[cell]->GetAntennaCount() * phy.GetAntennaCount() * signalPower /
           load.GetLayersPerUsedBlock() /
           (load.usedFraction * interferencePower + phy.GetNoisePower());
}

double
MobilityControl::EstimateRate(uint32_t user, const ServingPath& path, double sinrBias) const
{
    const CellMonitor& monitor = m_users[user].monitor.value();
    const Phy& phy = m_connectionManager.GetUsers()[user].phy;
    const CellLoad& load = m_connectionManager.GetCells()[path.cell].mac.GetLoad();
    if (!path.relay)
    {
        return EstimateDirectRate(sinrBias * EstimateSinr(monitor, phy, path.cell), load);
    }
    const RrcConnectionManager::Relay& relay = m_connectionManager.GetRelays()[*path.relay];
    const CellMonitor& relayMonitor = m_relays[*path.relay].monitor.value();
    const double relayAntennaCount = relay.phy.GetAntennaCount();
    double signalPower =
        relayAntennaCount * phy.GetAntennaCount() * monitor.GetPower(relay.phy.GetId());
    double interferencePower = monitor.GetOtherPower(m_relayRadios);
    if (relay.repeater)
    {
        // A weak input does not drive a repeater to its maximum power, and the donor cell is not an
        // interferer.
        const RadioId donor = m_cells[path.cell]->GetId();
        const double inputPower = relayAntennaCount * m_cells[path.cell]->GetAntennaCount() *
                                  relayMonitor.GetPower(donor) / load.GetLayersPerUsedBlock();
        signalPower *=
            std::min(relay.repeater->GetMaxGain() * inputPower / relay.phy.GetPower(), 1.0);
        interferencePower = std::max(interferencePower - monitor.GetPower(donor), 0.0);
    }
    const auto otherUserCount = static_cast<uint32_t>(relay.userIndices.size() -
                                                      std::ranges::count(relay.userIndices, user));
    return EstimateRelayedRate(relay.mode,
                               sinrBias * EstimateSinr(relayMonitor, relay.phy, path.cell),
                               sinrBias * signalPower /
                                   (load.usedFraction * interferencePower + phy.GetNoisePower()),
                               load,
                               otherUserCount);
}

} // namespace ns3::fddmimo
