// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_CHANNEL_FLAGS_H
#define FDD_CHANNEL_FLAGS_H

#include "fdd-flags.h"

#include "ns3/fdd-cell-scenario.h"

namespace ns3::fddmimo
{

class ChannelFile;

/// The fading model and antenna port flags of a cell at one point of a sweep.
struct ChannelFlags
{
    /// Channel types that a program accepts.
    enum ChannelTypes : uint8_t
    {
        MODELS, ///< The one-ring, exponential and 3GPP models
        ANY,    ///< All models, or a channel file
    };

    /// Add the channel flags to `flags`, with `defaultChannel` as the default of --channel.
    static void AddTo(Flags& flags,
                      const std::string& defaultChannel,
                      ChannelTypes channelTypes = ANY);

    /// Parse and validate the channel flags of `point`.
    explicit ChannelFlags(const Point& point);

    /// Apply the fading model, the port count and a channel file's antenna counts to `cell`.
    void Configure(CellHelper& cell) const;

    /// Apply the base station height and a channel file's node counts to `scenario`.
    void Place(CellScenario& scenario) const;

    /// @return The time of a channel file's last sample; empty for a static channel or a model.
    std::optional<Time> GetFileEnd() const;

    /// @return The 3GPP layout for this channel, with `cellCount` cells.
    HexagonalLayout GetLayout(uint32_t cellCount) const;

    /// Value of --channel; "file" for a channel file, or "given" if Medium::Fading is set
    std::string name;
    std::optional<uint32_t> ports;           ///< Value of --ports, if set
    std::shared_ptr<const ChannelFile> file; ///< Channel file named by --channel, or null
    double mastHeight;                       ///< Base station height for this channel, in m

  private:
    /// Open the file of --channel, and validate the other flags against it.
    void ReadFileFlags(const Point& point);

    /// @return ThreeGppFading::Scenario for this channel, or UMa for any other.
    std::string GetScenario() const;

    std::string m_path;         ///< Path of the channel file
    std::string m_uplinkPath;   ///< Value of --uplink-channel
    Time m_sampleInterval;      ///< Value of --channel-step
    uint32_t m_subbandCount{0}; ///< Value of --subbands for a channel file, or 0
};

} // namespace ns3::fddmimo

#endif // FDD_CHANNEL_FLAGS_H
