// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-full-buffer-source.h"

#include "ns3/fdd-net-device.h"
#include "ns3/fdd-packet-tracker.h"
#include "ns3/simulator.h"

#include <limits>

namespace ns3::fddmimo
{

FullBufferSource::FullBufferSource(Settings settings)
    : m_settings(std::move(settings))
{
}

void
FullBufferSource::StartApplication()
{
    m_udp = GetNode()->GetObject<UdpL4Protocol>();
    OnSlot();
}

void
FullBufferSource::DoDispose()
{
    m_settings = {};
    m_udp = nullptr;
    Application::DoDispose();
}

Ptr<Packet>
FullBufferSource::CreateNextPacket(uint32_t /*peer*/)
{
    return Create<Packet>(m_settings.packetBytes);
}

void
FullBufferSource::FillQueue(uint32_t peerIndex)
{
    const auto& device = static_cast<const FddNetDevice&>(*m_settings.device);
    const auto& [route, user] = m_settings.flows[peerIndex];
    // Also stop if a packet does not reach the queue, for example during ARP resolution.
    uint64_t previousCapacity = user->IsLinkUp() ? std::numeric_limits<uint64_t>::max() : 0;
    for (uint64_t freeCapacity = device.GetFreeQueueBytes(peerIndex);
         freeCapacity > 0 && freeCapacity < previousCapacity;
         freeCapacity = device.GetFreeQueueBytes(peerIndex))
    {
        previousCapacity = freeCapacity;
        const Ptr<Packet> packet = CreateNextPacket(peerIndex);
        if (!packet)
        {
            return;
        }
        m_udp->Send(packet,
                    route->GetSource(),
                    route->GetDestination(),
                    m_settings.port,
                    m_settings.port,
                    route);
    }
}

bool
FullBufferSource::IsFullBuffer() const
{
    return true;
}

void
FullBufferSource::FillAllQueues()
{
    for (uint32_t peerIndex = 0; peerIndex < m_settings.flows.size(); ++peerIndex)
    {
        FillQueue(peerIndex);
    }
}

void
FullBufferSource::OnSlot()
{
    PacketTracker::Get().SetFullBuffer(IsFullBuffer());
    FillAllQueues();
    PacketTracker::Get().SetFullBuffer(false);
    Simulator::Schedule(m_settings.slotDuration, &FullBufferSource::OnSlot, this);
}

} // namespace ns3::fddmimo
