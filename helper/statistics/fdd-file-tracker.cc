// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-file-tracker.h"

#include "ns3/fdd-file-source.h"
#include "ns3/fdd-traffic.h"
#include "ns3/simulator.h"

namespace ns3::fddmimo
{

FileTracker::FileTracker(RunRecord& record, Time intervalDuration)
    : m_record(record),
      m_startTime(Simulator::Now()),
      m_intervalDuration(intervalDuration)
{
}

bool
FileTracker::ConnectToSource(Ptr<NetDevice> device)
{
    // The sectors of a site share a node, and each has its own source.
    const Ptr<Node> node = device->GetNode();
    for (uint32_t i = 0; i < node->GetNApplications(); ++i)
    {
        const auto source = DynamicCast<FileSource>(node->GetApplication(i));
        if (source && source->GetSettings().device == device)
        {
            source->ConnectArrivalCallback(MakeCallback(&FileTracker::OnFileArrival, this));
            m_hasOneFilePerUser = source->HasOneFilePerUser();
            return true;
        }
    }
    return false;
}

void
FileTracker::OnFileArrival(uint32_t userIndex, uint64_t fileId)
{
    const Time now = Simulator::Now();
    m_pendingFiles[fileId] = {m_record.files.size(), FTP_FILE_BYTES};
    m_record.files.push_back(
        {.userIndex = userIndex,
         .intervalIndex = m_intervalDuration.IsZero()
                              ? 0
                              : static_cast<uint32_t>(Div(now - m_startTime, m_intervalDuration)),
         .arrivalTime = now});
}

void
FileTracker::RecordPacketOutcome(const Packet& packet, bool isReceived)
{
    FileTag tag;
    const auto pendingIt = packet.FindFirstMatchingByteTag(tag) ? m_pendingFiles.find(tag.fileId)
                                                                : m_pendingFiles.end();
    if (pendingIt == m_pendingFiles.end())
    {
        return;
    }
    auto& [recordIndex, pendingBytes] = pendingIt->second;
    FileRecord& file = m_record.files[recordIndex];
    file.rxBytes += isReceived ? tag.payloadBytes : 0;
    pendingBytes -= tag.payloadBytes;
    if (pendingBytes == 0)
    {
        file.endTime = Simulator::Now();
        m_pendingFiles.erase(pendingIt);
    }
}

} // namespace ns3::fddmimo
