// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_FILE_FADING_H
#define FDD_FILE_FADING_H

#include "fdd-fading-model.h"

#include "ns3/node.h"

#include <set>

namespace ns3::fddmimo
{

class ChannelFile;

/**
 * Replays the channels of a .npy file, such as Sionna RT's cfr or a measurement.
 *
 * The file is a complex array of users x user antennas x base stations x array antennas x times x
 * frequencies, and its values include the path gain. Base stations and users are indexed in
 * installation order, each base station needs a separate node, and node positions are ignored. A
 * file with one time sample is a static channel. Array antennas are in Sionna's order: by
 * polarisation, then column, then row.
 *
 * A cell's relays use the last base station indices and the last user indices, in order of node ID.
 * With relays, a relay or a user may use only the first antennas of the file's antenna axis.
 */
class FileFading : public FadingModel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    FileFading();
    ~FileFading() override;

    /**
     * Register the node `relay` as a relay, before its first link is created. CellHelper calls
     * this.
     */
    void AddRelay(const Node& relay);

    /**
     * Assign the file's next user index to the user on `node`, even if its first link is created
     * after those of other users. CellHelper calls this.
     */
    void AddUser(Ptr<Node> node);

    /**
     * @return A loss model with each link's mean gain over the last 200 ms, or over the file's
     *     first 200 ms before that time.
     */
    Ptr<PropagationLossModel> Start(double frequencyHz, uint64_t seed) override;

    void CheckDuration(Time endTime) const override;
    ArrayLayout GetLayout(uint32_t antennaCount) const override;
    std::optional<uint32_t> GetSubbands() const override;
    bool IsSelective() const override;
    ArrayCalibration GetCalibration(const AntennaArray& array) const override;
    bool IsThreadSafe() const override;
    std::unique_ptr<FadingLink> CreateLink(const LinkSetup& setup) override;

  private:
    class FileLossModel;

    /// @return The channel file named by the attribute Path.
    std::shared_ptr<const ChannelFile> OpenFile() const;

    /**
     * @return The layout of `antennaCount` antennas. The attribute Rows applies only to the file's
     *     full array.
     */
    ArrayLayout ComputeGridLayout(uint32_t antennaCount) const;

    std::string m_path;       ///< Attribute Path: path of the downlink file
    std::string m_uplinkPath; ///< Attribute UplinkPath: path of the uplink file, or empty
    Time m_samplePeriod;      ///< Attribute Step: interval between time samples
    /// Attribute Subbands: number of report subbands; 0 for automatic
    uint32_t m_subbandCount{0};
    uint32_t m_rowCount{0};         ///< Attribute Rows: number of array rows; 0 for automatic
    bool m_isDualPolarised{false};  ///< Attribute DualPolarised
    Ptr<FileLossModel> m_lossModel; ///< Loss model created by the latest Start() call
    std::shared_ptr<std::set<uint32_t>> m_relayNodeIds; ///< Node IDs of the registered relays
    /// Users registered by AddUser() that have no file index yet
    std::shared_ptr<std::vector<Ptr<Node>>> m_pendingUsers;
};

} // namespace ns3::fddmimo

#endif // FDD_FILE_FADING_H
