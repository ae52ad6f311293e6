// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-file-source.h"

#include "fdd-traffic.h"

#include "ns3/arp-cache.h"
#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-net-device.h"
#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/simulator.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(FileTag);

TypeId
FileTag::GetTypeId()
{
    static TypeId tid = TypeId("ns3::fddmimo::FileTag")
                            .SetParent<Tag>()
                            .SetGroupName("FddMimo")
                            .AddConstructor<FileTag>();
    return tid;
}

TypeId
FileTag::GetInstanceTypeId() const
{
    return GetTypeId();
}

uint32_t
FileTag::GetSerializedSize() const
{
    return sizeof(fileId) + sizeof(payloadBytes);
}

void
FileTag::Serialize(TagBuffer buffer) const
{
    buffer.WriteU64(fileId);
    buffer.WriteU32(payloadBytes);
}

void
FileTag::Deserialize(TagBuffer buffer)
{
    fileId = buffer.ReadU64();
    payloadBytes = buffer.ReadU32();
}

void
FileTag::Print(std::ostream& stream) const
{
    stream << "file=" << fileId;
}

FileSource::FileSource(Settings settings, double userBps, int64_t firstStream)
    : FullBufferSource(std::move(settings))
{
    for (const Flow& flow : GetSettings().flows)
    {
        const auto interArrivalTime = CreateObjectWithAttributes<ExponentialRandomVariable>(
            "Mean",
            DoubleValue(8.0 * FTP_FILE_BYTES / userBps),
            "Bound",
            DoubleValue(0));
        interArrivalTime->SetStream(firstStream + flow.user->GetNode()->GetId());
        m_fileQueues.push_back({interArrivalTime});
    }
}

FileSource::FileSource(Settings settings, std::vector<Time> arrivalTimes)
    : FullBufferSource(std::move(settings)),
      m_arrivalTimes(std::move(arrivalTimes)),
      m_fileQueues(m_arrivalTimes.size())
{
    for (const Flow& flow : GetSettings().flows)
    {
        flow.user->SetAttribute("Attached", BooleanValue(false));
    }
}

bool
FileSource::HasOneFilePerUser() const
{
    return !m_arrivalTimes.empty();
}

bool
FileSource::IsFullBuffer() const
{
    return false;
}

void
FileSource::FillAllQueues()
{
    FullBufferSource::FillAllQueues();
    const auto& device = static_cast<const FddNetDevice&>(*GetSettings().device);
    for (uint32_t peerIndex = 0; peerIndex < m_arrivalTimes.size(); ++peerIndex)
    {
        const Ptr<NetDevice>& user = GetSettings().flows[peerIndex].user;
        if (user->IsLinkUp() && m_fileQueues[peerIndex].fileIds.empty() &&
            device.CountUndeliveredPackets(peerIndex) == 0 && !IsArpPending(peerIndex))
        {
            user->SetAttribute("Attached", BooleanValue(false));
        }
    }
}

void
FileSource::ConnectArrivalCallback(const ArrivalCallback& callback)
{
    m_arrivalTrace.ConnectWithoutContext(callback);
}

void
FileSource::StartApplication()
{
    FullBufferSource::StartApplication();
    for (uint32_t peerIndex = 0; peerIndex < m_fileQueues.size(); ++peerIndex)
    {
        ScheduleFileArrival(peerIndex);
    }
}

void
FileSource::ScheduleFileArrival(uint32_t peerIndex)
{
    const Time delay = HasOneFilePerUser()
                           ? m_arrivalTimes[peerIndex]
                           : Seconds(m_fileQueues[peerIndex].interArrivalTime->GetValue());
    Simulator::Schedule(delay, &FileSource::OnFileArrival, this, peerIndex);
}

void
FileSource::OnFileArrival(uint32_t peerIndex)
{
    m_fileQueues[peerIndex].fileIds.push_back(m_nextFileId);
    m_arrivalTrace(peerIndex, m_nextFileId++);
    if (HasOneFilePerUser())
    {
        // The link is up from the next slot, in which FillAllQueues() sends the first packets.
        GetSettings().flows[peerIndex].user->SetAttribute("Attached", BooleanValue(true));
        return;
    }
    FillQueue(peerIndex);
    ScheduleFileArrival(peerIndex);
}

bool
FileSource::IsArpPending(uint32_t peerIndex) const
{
    const auto ip = GetNode()->GetObject<Ipv4L3Protocol>();
    ArpCache::Entry* entry = ip->GetInterface(ip->GetInterfaceForDevice(GetSettings().device))
                                 ->GetArpCache()
                                 ->Lookup(GetSettings().flows[peerIndex].route->GetDestination());
    return entry != nullptr && entry->IsWaitReply();
}

Ptr<Packet>
FileSource::CreateNextPacket(uint32_t peerIndex)
{
    FileQueue& fileQueue = m_fileQueues[peerIndex];
    if (fileQueue.fileIds.empty() || IsArpPending(peerIndex))
    {
        return nullptr;
    }
    FileTag tag;
    tag.fileId = fileQueue.fileIds.front();
    tag.payloadBytes = std::min(GetSettings().packetBytes, FTP_FILE_BYTES - fileQueue.sentBytes);
    fileQueue.sentBytes += tag.payloadBytes;
    if (fileQueue.sentBytes == FTP_FILE_BYTES)
    {
        fileQueue.fileIds.pop_front();
        fileQueue.sentBytes = 0;
    }
    const Ptr<Packet> packet = Create<Packet>(tag.payloadBytes);
    packet->AddByteTag(tag);
    return packet;
}

} // namespace ns3::fddmimo
