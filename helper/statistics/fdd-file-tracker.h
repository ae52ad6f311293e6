// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FILE_TRACKER_H
#define FDD_FILE_TRACKER_H

#include "fdd-metrics.h"

#include "ns3/net-device.h"
#include "ns3/packet.h"

#include <map>

namespace ns3::fddmimo
{

/**
 * Tracks each file of a cell's FileSource from its arrival until all its bytes are received or
 * lost.
 */
class FileTracker
{
  public:
    /**
     * Store subsequent file arrivals in `record`, whose time series has intervals of
     * `intervalDuration`.
     */
    FileTracker(RunRecord& record, Time intervalDuration);

    /// Connect to the FileSource of `device`. @return Whether the device has a FileSource.
    bool ConnectToSource(Ptr<NetDevice> device);

    /// @return Whether the source attaches each user only for its one file.
    bool HasOneFilePerUser() const
    {
        return m_hasOneFilePerUser;
    }

    /**
     * Record that `packet` was received or lost. A packet that belongs to no pending file is
     * ignored.
     */
    void RecordPacketOutcome(const Packet& packet, bool isReceived);

  private:
    /// A file with bytes that are neither received nor lost.
    struct PendingFile
    {
        size_t recordIndex;    ///< Index of the file in RunRecord::files
        uint32_t pendingBytes; ///< Number of bytes that are neither received nor lost
    };

    /// Start tracking file `fileId` of user `userIndex`.
    void OnFileArrival(uint32_t userIndex, uint64_t fileId);

    RunRecord& m_record;     ///< Record that stores the files
    Time m_startTime;        ///< Start time of the measurement
    Time m_intervalDuration; ///< Interval of the time series; 0 if there is none
    std::map<uint64_t, PendingFile> m_pendingFiles; ///< Pending files, keyed by FileTag::fileId
    bool m_hasOneFilePerUser{false};                ///< See HasOneFilePerUser()
};

} // namespace ns3::fddmimo

#endif // FDD_FILE_TRACKER_H
