// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-stats-helper.h"

#include "fdd-file-tracker.h"
#include "fdd-packet-tracker.h"
#include "fdd-transport-tap.h"

#include "ns3/application.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-report-settings.h"
#include "ns3/fdd-require.h"
#include "ns3/fdd-serving-net-device.h"
#include "ns3/fdd-units.h"
#include "ns3/mobility-model.h"
#include "ns3/node.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <netinet/in.h>
#include <utility>

namespace ns3::fddmimo
{

namespace
{

constexpr uint64_t STATE_SAMPLING_PERIOD_SLOTS = 16;

/// @return The counters of a user without traffic that was detached for `detachedSlotCount` slots.
UserCounters
MakeIdleCounters(uint64_t detachedSlotCount = 0)
{
    UserCounters counters;
    counters.detachedSlotCount = detachedSlotCount;
    counters.firstTrafficSlots = {NO_TRAFFIC, NO_TRAFFIC};
    return counters;
}

/// Record that a user has data in `direction` from slot `slotIndex` of the interval.
void
MarkTraffic(UserCounters& counters, Direction direction, uint64_t slotIndex)
{
    uint32_t& firstSlot = counters.firstTrafficSlots.at(static_cast<size_t>(direction));
    firstSlot = std::min<uint64_t>(firstSlot, slotIndex);
}

/// Call `visitPacket` with the tag and the latency in ms of each IP packet in `payload`.
template <typename Visitor>
void
ForEachPacket(const Packet& payload, const Visitor& visitPacket)
{
    // One read from a TCP socket may contain many segments, and IP fragmentation splits a packet's
    // tag.
    std::optional<uint64_t> previousSequenceNumber;
    for (ByteTagIterator tags = payload.GetByteTagIterator(); tags.HasNext();)
    {
        if (const auto item = tags.Next(); item.GetTypeId() == SendTimeTag::GetTypeId())
        {
            SendTimeTag tag;
            item.GetTag(tag);
            if (std::exchange(previousSequenceNumber, tag.sequenceNumber) != tag.sequenceNumber)
            {
                visitPacket(tag,
                            (Simulator::Now() - tag.sendTime).GetDouble() /
                                MilliSeconds(1).GetDouble());
            }
        }
    }
}

} // namespace

StatsCollector::StatsCollector(const NetDeviceContainer& devices,
                               const std::optional<Time>& configuredWarmUp,
                               Time interval)
    : m_servingDevice(devices.GetN() > 0
                          ? PeekPointer(DynamicCast<ServingNetDevice>(devices.Get(0)))
                          : nullptr),

      m_intervalDuration(interval)
{
    Require(m_servingDevice && m_servingDevice->GetChannel()->GetNDevices() == devices.GetN(),
            "StatsHelper needs all the devices of one cell or relay link, in the order of "
            "installation");
    const Ptr<ReportSettings> reportSettings = m_servingDevice->GetReportSettings();
    const Time warmUp = configuredWarmUp.value_or(
        GetSettlingTime(reportSettings->period, reportSettings->delay, 36));
    m_startTime = Simulator::Now() + warmUp;
    const Time slotDuration = m_servingDevice->GetSlotDuration();

    Require(!warmUp.IsStrictlyNegative(),
            "the warm-up is ",
            warmUp.As(Time::MS),
            ", but must not be negative");
    Require(!interval.IsStrictlyNegative() && Rem(interval, slotDuration).IsZero(),
            "the interval is ",
            interval.As(Time::MS),
            ", but must be an integer number of slots of ",
            slotDuration.As(Time::MS));
    m_record.slotDuration = slotDuration;

    m_servingDevice->TraceConnectWithoutContext("Slot",
                                                MakeCallback(&StatsCollector::OnSlot, this));
    m_servingDevice->TraceConnectWithoutContext("Resources",
                                                MakeCallback(&StatsCollector::OnResources, this));
    m_servingDevice->TraceConnectWithoutContext("Design",
                                                MakeCallback(&StatsCollector::OnDesign, this));
    m_servingDevice->TraceConnectWithoutContext("Sinr",
                                                MakeCallback(&StatsCollector::OnStream, this));
    m_servingDevice->TraceConnectWithoutContext("Block",
                                                MakeCallback(&StatsCollector::OnBlock, this));
    m_servingDevice->TraceConnectWithoutContext("Report",
                                                MakeCallback(&StatsCollector::OnReport, this));
    m_servingDevice->TraceConnectWithoutContext("Csi", MakeCallback(&StatsCollector::OnCsi, this));
    m_servingDevice->TraceConnectWithoutContext("Drop",
                                                MakeCallback(&StatsCollector::OnDrop, this));
    m_isNetwork = m_servingDevice->TraceConnectWithoutContext(
        "Handover",
        MakeCallback(&StatsCollector::OnHandover, this));
    m_devices.Add(devices.Get(0));
    while (m_devices.GetN() < devices.GetN())
    {
        AddUser();
    }
    // The reverse direction of a relay link is the downlink of its second device.
    if (const auto destinationDevice =
            m_isNetwork ? nullptr : DynamicCast<ServingNetDevice>(devices.Get(1)))
    {
        destinationDevice->TraceConnectWithoutContext(
            "Block",
            MakeCallback(&StatsCollector::OnUplinkBlock, this));
    }
    Simulator::Schedule(warmUp, &StatsCollector::EndWarmUp, this);
    // This also keeps the collector alive for as long as the traces can fire.
    Simulator::ScheduleDestroy(&StatsCollector::ReleaseDevices, Ptr<StatsCollector>(this));
}

StatsCollector::~StatsCollector() = default;

void
StatsCollector::AddUser()
{
    const auto userIndex = static_cast<uint32_t>(m_diagnostics.size());
    const Ptr<NetDevice> device = m_servingDevice->GetChannel()->GetDevice(userIndex + 1);
    m_devices.Add(device);
    m_diagnostics.emplace_back().isAttached = !m_isNetwork;
    m_record.total.users.push_back(MakeIdleCounters(m_record.total.slotCount));
    for (IntervalRecord& intervalRecord : m_record.intervals)
    {
        intervalRecord.users.push_back(MakeIdleCounters(intervalRecord.slotCount));
    }
    PacketTracker::NodeTraces& packetTraces = PacketTracker::Get().TrackNode(device->GetNode());
    packetTraces.packetSent.ConnectWithoutContext(
        MakeCallback(&StatsCollector::OnSent, this, userIndex));
    packetTraces.packetLost.ConnectWithoutContext(
        MakeCallback(&StatsCollector::OnLost, this, userIndex));
    packetTraces.sourcedPacketLost.ConnectWithoutContext(
        MakeCallback(&StatsCollector::OnUplinkLost, this, userIndex));
    PacketTracker::DeviceTraces& uplinkTraces = PacketTracker::Get().TrackDevice(*device);
    uplinkTraces.dataSent.ConnectWithoutContext(
        Callback<void, uint8_t>([this, userIndex](uint8_t protocol) {
            RecordDataSent(userIndex, Direction::UPLINK, protocol == IPPROTO_TCP);
        }));
    uplinkTraces.payloadReceived.ConnectWithoutContext(
        MakeCallback(&StatsCollector::OnUplinkReceive, this, userIndex));
}

void
StatsCollector::EndWarmUp()
{
    m_isMeasuring = true;
    ConnectApplications();
    if (auto fileTracker = std::make_unique<FileTracker>(m_record, m_intervalDuration);
        fileTracker->ConnectToSource(m_servingDevice))
    {
        m_record.hasOneFilePerUser = fileTracker->HasOneFilePerUser();
        m_fileTracker = std::move(fileTracker);
    }
}

void
StatsCollector::ConnectApplications()
{
    for (auto userIndex = static_cast<uint32_t>(m_taps.size()); userIndex < m_diagnostics.size();
         ++userIndex)
    {
        const Ptr<NetDevice> device = m_devices.Get(userIndex + 1);
        m_userIndexByAddress[Mac48Address::ConvertFrom(device->GetAddress())] = userIndex;
        const Ptr<Node> node = device->GetNode();
        const Callback<void, Ptr<const Packet>, const Address&, const Address&> onApplicationRx(
            [this, userIndex](Ptr<const Packet> packet, const Address&, const Address&) {
                if (m_taps[userIndex])
                {
                    m_taps[userIndex]->DiscardPendingPayload();
                }
                OnReceive(userIndex, packet);
            });
        bool areAllTraced = m_diagnostics[userIndex].hasApplication = node->GetNApplications() > 0;
        for (uint32_t i = 0; i < node->GetNApplications(); ++i)
        {
            areAllTraced &= node->GetApplication(i)->TraceConnectWithoutContext("RxWithAddresses",
                                                                                onApplicationRx);
        }
        const auto onSocketRx = [this, userIndex](Ptr<const Packet> packet, const Address&) {
            OnReceive(userIndex, packet);
        };
        m_taps.push_back(areAllTraced ? nullptr : Create<TransportTap>(node, onSocketRx));
    }
}

void
StatsCollector::ReleaseDevices()
{
    m_devices = {};
    m_taps.clear();
    m_servingDevice = nullptr;
}

template <typename Update>
void
StatsCollector::UpdateCounters(const Update& update)
{
    const int64_t elapsedTimeSteps = (Simulator::Now() - m_startTime).GetTimeStep();
    if (elapsedTimeSteps < 0)
    {
        return;
    }
    update(m_record.total);
    if (!m_intervalDuration.IsZero())
    {
        const size_t intervalIndex = elapsedTimeSteps / m_intervalDuration.GetTimeStep();
        while (m_record.intervals.size() <= intervalIndex)
        {
            m_record.intervals.push_back(
                {0, std::vector(m_diagnostics.size(), MakeIdleCounters())});
        }
        update(m_record.intervals[intervalIndex]);
    }
}

void
StatsCollector::OnSlot(uint64_t /*slot*/)
{
    m_record.endTime = Simulator::Now() + m_record.slotDuration;
    while (m_devices.GetN() < m_servingDevice->GetChannel()->GetNDevices())
    {
        AddUser();
    }
    if (m_isMeasuring)
    {
        ConnectApplications();
    }
    for (uint32_t userIndex = m_record.initialPositions.size(); userIndex < m_diagnostics.size();
         ++userIndex)
    {
        m_record.initialPositions.push_back(
            StaticCast<FddNetDevice>(m_devices.Get(userIndex + 1))->GetMobility()->GetPosition());
    }
    const bool tracksAttachment = m_isNetwork || m_record.hasOneFilePerUser;
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        const bool isSamplingSlot = intervalRecord.slotCount++ % STATE_SAMPLING_PERIOD_SLOTS == 0;
        for (uint32_t userIndex = 0;
             (isSamplingSlot || tracksAttachment) && userIndex < m_diagnostics.size();
             ++userIndex)
        {
            UserCounters& counters = intervalRecord.users[userIndex];
            if (intervalRecord.slotCount == 1)
            {
                RecordPendingData(userIndex, counters);
            }
            if (tracksAttachment && !m_devices.Get(userIndex + 1)->IsLinkUp())
            {
                ++counters.detachedSlotCount;
                counters.cellIndex = -1;
            }
            else if (isSamplingSlot || counters.cellIndex < 0)
            {
                SampleUserState(userIndex, counters);
            }
        }
    });
}

void
StatsCollector::SampleUserState(uint32_t userIndex, UserCounters& counters)
{
    const auto device = StaticCast<FddNetDevice>(m_devices.Get(userIndex + 1));
    const ServiceStatus service = m_servingDevice->GetServiceStatus(userIndex);
    counters.distance.Add(
        m_servingDevice->GetMedium()->GetLinks().GetDistance(service.siteMobility,
                                                             device->GetMobility()));
    counters.stateSampleCount += device->IsLinkUp();
    counters.relayedSampleCount += device->IsLinkUp() && service.isRelayed;
    counters.cellIndex = device->IsLinkUp() ? int64_t{service.cell} : -1;
    OutageDiagnostics& diagnostics = m_diagnostics[userIndex];
    diagnostics.snr = service.snr;
    diagnostics.isAttached = device->IsLinkUp();
    diagnostics.hasQueuedData = m_servingDevice->CountUndeliveredPackets(userIndex) > 0;
    diagnostics.isInRange = service.isInRange;
    diagnostics.isInterferenceLimited = service.isInterferenceLimited;
}

void
StatsCollector::RecordPendingData(uint32_t userIndex, UserCounters& counters) const
{
    const OutageDiagnostics& diagnostics = m_diagnostics[userIndex];
    const bool hasDownlinkQueue = m_servingDevice->CountUndeliveredPackets(userIndex) > 0;
    const bool hasUplinkQueue =
        StaticCast<FddNetDevice>(m_devices.Get(userIndex + 1))->CountUndeliveredPackets(0) > 0;
    // TCP also waits while an acknowledgement is queued or a retransmission timer runs.
    const bool isTcpWaiting =
        hasDownlinkQueue || hasUplinkQueue || diagnostics.isTcpRetransmissionPending;
    for (const auto& [direction, hasQueuedData] :
         {std::pair{Direction::DOWNLINK, diagnostics.hasDownlinkData && hasDownlinkQueue},
          {Direction::UPLINK, diagnostics.hasUplinkData && hasUplinkQueue}})
    {
        if (hasQueuedData ||
            (isTcpWaiting && diagnostics.hasTcpData.at(static_cast<size_t>(direction))))
        {
            MarkTraffic(counters, direction, 0);
        }
    }
}

void
StatsCollector::OnHandover(const HandoverRecord& record)
{
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        UserCounters& counters = intervalRecord.users[record.user];
        ++(record.failed ? counters.linkFailureCount : counters.handoverCount);
        counters.pingPongCount += record.pingPong;
        counters.cellIndex = record.to;
    });
}

void
StatsCollector::OnResources(const ResourceRecord& record)
{
    UpdateCounters(
        [&](IntervalRecord& intervalRecord) { intervalRecord.resources.Merge({1, record}); });
}

void
StatsCollector::OnDesign(const std::vector<uint32_t>& dimensions)
{
    m_record.dimensions = dimensions;
}

void
StatsCollector::OnStream(const StreamRecord& record)
{
    const Reception& reception = record.reception;
    for (const auto term : {&SinrTerms::signal,
                            &SinrTerms::sameGroup,
                            &SinrTerms::interGroup,
                            &SinrTerms::otherCell,
                            &SinrTerms::relayed,
                            &SinrTerms::thermal,
                            &SinrTerms::distortion})
    {
        m_diagnostics[record.user].sinrTermSums.*term += reception.terms.*term;
    }
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        UserCounters& counters = intervalRecord.users[record.user];
        counters.rateSum += std::log2(1 + reception.terms.GetSinr()) * record.share;
        counters.probeSymbolCount += reception.probes;
        counters.symbolErrorCount += reception.symbolErrors;
        counters.expectedSymbolErrors += reception.probes * reception.serTheory;
    });
}

void
StatsCollector::OnBlock(const BlockRecord& record)
{
    OutageDiagnostics& diagnostics = m_diagnostics[record.user];
    (record.direction == Direction::UPLINK ? diagnostics.uplinkDecodedBlockCount
                                           : diagnostics.decodedBlockCount) += record.decoded;
    diagnostics.measuredDecodedBlockCount +=
        record.direction == Direction::DOWNLINK && record.decoded && Simulator::Now() >= m_startTime
            ? 1
            : 0;
    if (record.direction == Direction::UPLINK)
    {
        ++diagnostics.uplinkTxCount;
        OnUplinkBlock(record);
    }
    else if (record.transmission == 1)
    {
        ++diagnostics.initialTxCount;
        UpdateCounters([&](IntervalRecord& intervalRecord) {
            ++intervalRecord.users[record.user].initialTxCount;
            intervalRecord.users[record.user].initialTxLayerCount += record.layers;
            intervalRecord.users[record.user].initialTxFailureCount += !record.decoded;
        });
    }
}

void
StatsCollector::OnUplinkBlock(const BlockRecord& record)
{
    if (record.transmission == 1)
    {
        UpdateCounters([&](IntervalRecord& intervalRecord) {
            ++intervalRecord.users[record.user].uplinkInitialTxCount;
            intervalRecord.users[record.user].uplinkInitialTxFailureCount += !record.decoded;
        });
    }
}

void
StatsCollector::OnReport(const ReportRecord& record)
{
    if (record.event == ReportEvent::MADE)
    {
        UpdateCounters([&](IntervalRecord& intervalRecord) {
            intervalRecord.users[record.user].feedbackBits += record.bits;
            intervalRecord.users[record.user].cqiBits += record.cqiBits;
            ++intervalRecord.users[record.user].reportCount;
        });
    }
}

void
StatsCollector::OnCsi(const CsiRecord& record)
{
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        CsiCounters& counters =
            intervalRecord.users[record.user].csi.at(static_cast<size_t>(record.moment));
        ++counters.recordCount;
        counters.sgcsSum += record.sgcs;
        counters.nmseSum += record.nmse;
    });
}

void
StatsCollector::OnDrop(Ptr<const Packet> packet, DropReason reason, Mac48Address nextHop)
{
    if (const auto userIt = m_userIndexByAddress.find(nextHop);
        userIt != m_userIndexByAddress.end())
    {
        ++m_diagnostics[userIt->second].dropCounts[reason];
        // PacketTracker counts the packets addressed to a user. Count the others, such as
        // broadcasts, here.
        if (SendTimeTag tag;
            !packet->FindFirstMatchingByteTag(tag) || tag.destinationNodeId == SendTimeTag::NO_NODE)
        {
            UpdateCounters([&](IntervalRecord& intervalRecord) {
                ++intervalRecord.users[userIt->second].dropCount;
            });
        }
    }
}

void
StatsCollector::RecordDataSent(uint32_t userIndex, Direction direction, bool isTcp)
{
    OutageDiagnostics& diagnostics = m_diagnostics[userIndex];
    (direction == Direction::UPLINK ? diagnostics.hasUplinkData : diagnostics.hasDownlinkData) =
        true;
    diagnostics.hasTcpData.at(static_cast<size_t>(direction)) |= isTcp;
    diagnostics.isTcpRetransmissionPending &= !isTcp;
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        MarkTraffic(intervalRecord.users[userIndex], direction, intervalRecord.slotCount);
    });
}

void
StatsCollector::OnSent(uint32_t userIndex, const SendTimeTag& tag)
{
    if (tag.hasData)
    {
        RecordDataSent(userIndex, Direction::DOWNLINK, tag.isTcp);
    }
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        m_diagnostics[userIndex].hasMeasuredDownlinkPacket = true;
        intervalRecord.users[userIndex].offeredPacketCount += tag.isTrackedDatagram;
        intervalRecord.users[userIndex].queuedPacketCount += tag.isTrackedDatagram;
    });
}

void
StatsCollector::OnLost(uint32_t userIndex, const SendTimeTag& tag, const Packet& packet)
{
    if (m_fileTracker)
    {
        m_fileTracker->RecordPacketOutcome(packet, false);
    }
    m_diagnostics[userIndex].isTcpRetransmissionPending |= tag.isTcp;
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        ++intervalRecord.users[userIndex].dropCount;
        intervalRecord.users[userIndex].queuedPacketCount -= tag.isTrackedDatagram;
        MarkTraffic(intervalRecord.users[userIndex],
                    Direction::DOWNLINK,
                    tag.hasData ? 0 : NO_TRAFFIC);
    });
}

void
StatsCollector::OnUplinkLost(uint32_t userIndex, const SendTimeTag& tag)
{
    m_diagnostics[userIndex].isTcpRetransmissionPending |= tag.isTcp;
    if (tag.hasData && m_diagnostics[userIndex].hasUplinkData)
    {
        UpdateCounters([&](IntervalRecord& intervalRecord) {
            ++intervalRecord.users[userIndex].uplinkDropCount;
            MarkTraffic(intervalRecord.users[userIndex], Direction::UPLINK, 0);
        });
    }
}

void
StatsCollector::OnReceive(uint32_t userIndex, Ptr<const Packet> packet)
{
    if (m_fileTracker)
    {
        m_fileTracker->RecordPacketOutcome(*packet, true);
    }
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        UserCounters& counters = intervalRecord.users[userIndex];
        counters.rxBytes += packet->GetSize();
        ForEachPacket(*packet, [&](const SendTimeTag& tag, double latencyMs) {
            counters.queuedPacketCount -= tag.isTrackedDatagram;
            ++counters.rxPacketCount;
            if (!tag.isFullBuffer)
            {
                counters.latency.AddSample(latencyMs);
            }
        });
    });
}

void
StatsCollector::OnUplinkReceive(uint32_t userIndex, Ptr<const Packet> packet)
{
    UpdateCounters([&](IntervalRecord& intervalRecord) {
        UserCounters& counters = intervalRecord.users[userIndex];
        counters.uplinkBytes += packet->GetSize();
        ForEachPacket(*packet, [&](const SendTimeTag& tag, double latencyMs) {
            if (!tag.isFullBuffer)
            {
                counters.uplinkLatency.Add(latencyMs);
            }
        });
    });
}

Metrics
StatsCollector::GetMetrics(const Selection& selection) const
{
    return Summarise({&m_record, 1}, selection);
}

const RunRecord&
StatsCollector::GetRecord() const
{
    return m_record;
}

RunRecord
MergeCellRecords(const std::vector<Ptr<StatsCollector>>& cells)
{
    Require(!cells.empty(), "cells is empty, but there must be at least one cell to merge");
    RunRecord record = cells[0]->GetRecord();
    for (size_t cellIndex = 1; cellIndex < cells.size(); ++cellIndex)
    {
        record.AddUsers(cells[cellIndex]->GetRecord());
    }
    return record;
}

Time
GetSettlingTime(Time period, Time delay, uint32_t reportCount)
{
    return Max(MilliSeconds(200), reportCount * period + 4 * delay);
}

void
StatsHelper::SetWarmUp(Time warmUp)
{
    m_warmUp = warmUp;
}

void
StatsHelper::SetInterval(Time interval)
{
    m_intervalDuration = interval;
}

Ptr<StatsCollector>
StatsHelper::Install(const NetDeviceContainer& devices) const
{
    return Create<StatsCollector>(devices, m_warmUp, m_intervalDuration);
}

} // namespace ns3::fddmimo
