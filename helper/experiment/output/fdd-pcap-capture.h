// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PCAP_CAPTURE_H
#define FDD_PCAP_CAPTURE_H

#include "fdd-output-file.h"

#include "ns3/net-device.h"
#include "ns3/pcap-file-wrapper.h"

namespace ns3::fddmimo
{

/**
 * The pcap file of one device. Unlike ns-3's PcapHelper, it reports write errors, and it replaces
 * an existing file only in CommitFile().
 */
class PcapCapture
{
  public:
    /// Open the file PREFIX-NODE-DEVICE.pcap, and connect to the trace Sniffer of `device`.
    PcapCapture(const std::string& prefix, Ptr<NetDevice> device);

    PcapCapture(const PcapCapture&) = delete;
    PcapCapture& operator=(const PcapCapture&) = delete;

    /// Disconnect from the device.
    ~PcapCapture();

    /// Flush and close the file. @throws InvalidSetting If a write fails.
    void CloseFile();

    /// Rename the closed file to its final path.
    void CommitFile();

  private:
    /// Append `frame` to the file.
    void WriteFrame(Ptr<const Packet> frame);

    /// If a write has failed, delete the truncated file and throw InvalidSetting.
    void CheckStream();

    Ptr<NetDevice> m_device;     ///< Device whose frames are captured
    std::string m_fileName;      ///< Final name of the file
    OutputFile m_output;         ///< Path that is written until CommitFile()
    Ptr<PcapFileWrapper> m_file; ///< Open pcap stream
};

} // namespace ns3::fddmimo

#endif // FDD_PCAP_CAPTURE_H
