// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PACKET_FLAGS_H
#define FDD_PACKET_FLAGS_H

#include "fdd-flags.h"

#include "ns3/fdd-radio-helper.h"
#include "ns3/fdd-scenario.h"

namespace ns3::fddmimo
{

/// The flag values common to all packet-level examples at one point of a sweep.
struct PacketFlags
{
    /// Flag defaults that differ between programs.
    struct Defaults
    {
        std::string speed{"3"};     ///< Default of --speed
        std::string duration{"2s"}; ///< Default of --duration
        std::string traffic{"udp"}; ///< Default of --traffic
        std::string interval{};     ///< Default of --interval
    };

    /// Add the packet-level flags to `flags`.
    static void AddTo(Flags& flags, const Defaults& defaults);

    /// Parse and validate the packet-level flags of `point`.
    explicit PacketFlags(const Point& point);

    /**
     * Apply the channel statistics source, report delay and period, probe modulation and maximum
     * rank to `helper`.
     */
    void Configure(RadioHelper& helper) const;

    /// Apply the settings of the RadioHelper overload and the user antenna count to `cell`.
    void Configure(CellHelper& cell) const;

    /// Apply the speed, traffic and timing settings to `scenario`.
    void Configure(Scenario& scenario) const;

    std::string preset;           ///< Value of --preset
    std::string statisticsSource; ///< Value of --statistics, or the preset's default
    /// Value of --speed; empty if a trace or the scenario sets it
    std::optional<double> speedKmh;
    Time delay;             ///< Value of --delay
    Time period;            ///< Value of --period
    Time duration;          ///< Value of --duration
    uint32_t runCount;      ///< Value of --runs
    Traffic traffic;        ///< Traffic from --traffic, --direction, --load and --packet-size
    Time warmUp;            ///< Value of --warm-up
    bool perUser;           ///< Whether --per-user is set
    bool perRun;            ///< Whether --per-run is set
    bool hasBaseline;       ///< Whether --baseline is set
    Time interval;          ///< Value of --interval, or 0 if unset
    std::string modulation; ///< Value of --modulation
    std::string pcapPrefix; ///< File prefix from --pcap, or empty
    /// Value of --user-antennas or its attribute, if set
    std::optional<uint32_t> userAntennas;
    std::optional<uint32_t> maxRank;         ///< Value of --max-rank, if set
    std::optional<uint32_t> tcpSegmentBytes; ///< Value of --packet-size, if set with TCP
};

} // namespace ns3::fddmimo

#endif // FDD_PACKET_FLAGS_H
