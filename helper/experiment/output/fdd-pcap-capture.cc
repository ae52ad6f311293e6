// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-pcap-capture.h"

#include "ns3/fdd-require.h"
#include "ns3/simulator.h"
#include "ns3/trace-helper.h"

#include <cstring>

namespace ns3::fddmimo
{

PcapCapture::PcapCapture(const std::string& prefix, Ptr<NetDevice> device)
    : m_device(device),
      m_fileName(PcapHelper().GetFilenameFromDevice(prefix, device)),
      m_output(m_fileName),
      m_file(CreateObject<PcapFileWrapper>())
{
    constexpr uint32_t ETHERNET_LINK_TYPE = 1;
    m_file->Open(m_output.GetPath(), std::ios::out);
    CheckStream();
    m_file->Init(ETHERNET_LINK_TYPE);
    device->TraceConnectWithoutContext("Sniffer", MakeCallback(&PcapCapture::WriteFrame, this));
}

PcapCapture::~PcapCapture()
{
    m_device->TraceDisconnectWithoutContext("Sniffer",
                                            MakeCallback(&PcapCapture::WriteFrame, this));
}

void
PcapCapture::WriteFrame(Ptr<const Packet> frame)
{
    m_file->Write(Simulator::Now(), frame);
    CheckStream();
}

void
PcapCapture::CloseFile()
{
    m_file->Close();
    CheckStream();
}

void
PcapCapture::CommitFile()
{
    m_output.CommitFile();
}

void
PcapCapture::CheckStream()
{
    if (m_file->Fail())
    {
        const std::string errorText = std::strerror(errno);
        m_output.DiscardFile();
        ThrowInvalidSetting("--pcap cannot write '", m_fileName, "': ", errorText);
    }
}

} // namespace ns3::fddmimo
