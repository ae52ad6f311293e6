// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FILE_SOURCE_H
#define FDD_FILE_SOURCE_H

#include "fdd-full-buffer-source.h"

#include "ns3/random-variable-stream.h"
#include "ns3/tag.h"
#include "ns3/traced-callback.h"

#include <deque>

namespace ns3::fddmimo
{

/// A byte tag that identifies the file to which a payload belongs.
class FileTag : public Tag
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    TypeId GetInstanceTypeId() const override;
    uint32_t GetSerializedSize() const override;
    void Serialize(TagBuffer buffer) const override;
    void Deserialize(TagBuffer buffer) override;
    void Print(std::ostream& stream) const override;

    uint64_t fileId{0}; ///< Sequence number of the file within its FileSource
    /// Payload size in bytes, excluding any headers that a lost packet carries
    uint32_t payloadBytes{0};
};

/**
 * The FTP traffic of TR 36.814 and TR 36.872: files of FTP_FILE_BYTES for the peers of a device.
 *
 * In model 3, each of K users has a Poisson arrival process of rate lambda / K, and its files are
 * sent in order. In model 1, each user has one file: the user attaches when the file arrives, and
 * detaches when the file is delivered.
 */
class FileSource : public FullBufferSource
{
  public:
    /// Signature of the file arrival callback. Its arguments are the user index and the file ID.
    using ArrivalCallback = Callback<void, uint32_t, uint64_t>;

    /**
     * Construct a model 3 source that offers each user `userBps` > 0 bit/s. A user's random stream
     * is `firstStream` plus its node ID.
     */
    FileSource(Settings settings, double userBps, int64_t firstStream);

    /**
     * Construct a model 1 source. Each user is detached until its entry of `arrivalTimes`, which is
     * relative to the application start.
     */
    FileSource(Settings settings, std::vector<Time> arrivalTimes);

    /// @return Whether each user is attached only for its one file, as in model 1.
    bool HasOneFilePerUser() const;

    /// Invoke `callback` on each subsequent file arrival, before any packet of the file is sent.
    void ConnectArrivalCallback(const ArrivalCallback& callback);

  private:
    /// The pending files of one user.
    struct FileQueue
    {
        /// Time between file arrivals in s; null in model 1
        Ptr<ExponentialRandomVariable> interArrivalTime;
        /// IDs of the files not yet completely sent, oldest first
        std::deque<uint64_t> fileIds{};
        uint32_t sentBytes{0}; ///< Bytes of the oldest file that have been sent
    };

    void StartApplication() override;
    bool IsFullBuffer() const override;
    void FillAllQueues() override;
    Ptr<Packet> CreateNextPacket(uint32_t peerIndex) override;

    /// Schedule the next file arrival of user `peerIndex`.
    void ScheduleFileArrival(uint32_t peerIndex);

    /// Enqueue a new file for user `peerIndex`.
    void OnFileArrival(uint32_t peerIndex);

    /**
     * @return Whether ARP is resolving the peer's address, during which it queues only a few
     *     packets and drops the others.
     */
    bool IsArpPending(uint32_t peerIndex) const;

    /// File arrival time of each peer in model 1; empty in model 3
    std::vector<Time> m_arrivalTimes;
    std::vector<FileQueue> m_fileQueues;               ///< Pending files of each peer
    uint64_t m_nextFileId{0};                          ///< ID of the next file that arrives
    TracedCallback<uint32_t, uint64_t> m_arrivalTrace; ///< Trace fired on each file arrival
};

} // namespace ns3::fddmimo

#endif // FDD_FILE_SOURCE_H
