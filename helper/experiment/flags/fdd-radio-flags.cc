// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-radio-flags.h"

#include "ns3/double.h"
#include "ns3/fdd-cell-helper.h"
#include "ns3/fdd-defaults.h"
#include "ns3/fdd-medium.h"
#include "ns3/fdd-relay-helper.h"
#include "ns3/fdd-require.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <array>
#include <format>

namespace ns3::fddmimo
{

namespace
{

/// One of NR's subcarrier spacings, and its channel bandwidths (TS 38.101-1 and -2, Table 5.3.2-1).
struct Numerology
{
    double spacingKhz;      ///< Subcarrier spacing, in kHz
    double minBandwidthMhz; ///< Minimum channel bandwidth, in MHz
    double maxBandwidthMhz; ///< Maximum channel bandwidth, in MHz
};

constexpr std::array<Numerology, 4> NUMEROLOGIES{
    {{15, 3, 50}, {30, 5, 100}, {60, 10, 200}, {120, 50, 400}}};

/// @return The numerology with `spacingKhz`, or else the lowest one that allows `bandwidthMhz`.
Numerology
SelectNumerology(std::optional<double> spacingKhz, double bandwidthMhz)
{
    const auto numerologyIt = std::ranges::find_if(NUMEROLOGIES, [&](const Numerology& numerology) {
        return spacingKhz ? numerology.spacingKhz == *spacingKhz
                          : bandwidthMhz <= numerology.maxBandwidthMhz;
    });
    Require(numerologyIt != NUMEROLOGIES.end(),
            std::format("--subcarrier-spacing is {} kHz, but must be 15, 30, 60 or 120",
                        spacingKhz.value_or(0)));
    Require(bandwidthMhz >= numerologyIt->minBandwidthMhz &&
                bandwidthMhz <= numerologyIt->maxBandwidthMhz,
            std::format("--subcarrier-spacing is {} kHz, for which NR allows {} to {} MHz, but "
                        "--bandwidth is {} MHz; change one of them",
                        numerologyIt->spacingKhz,
                        numerologyIt->minBandwidthMhz,
                        numerologyIt->maxBandwidthMhz,
                        bandwidthMhz));
    return *numerologyIt;
}

/// @return The value of `flag`, which must be from `min` to `max`; empty if the flag is unset.
std::optional<double>
ReadOptionalNumber(const Point& point,
                   const std::string& flag,
                   double min,
                   double max,
                   const char* unit)
{
    if (!point.IsGiven(flag))
    {
        return std::nullopt;
    }
    RequireInRange("--" + flag, point.GetNumber(flag), min, max, unit);
    return point.GetNumber(flag);
}

/// @return The value of `flag`, an integer from 1 to `max`; empty if the flag is unset.
std::optional<uint32_t>
ReadOptionalCount(const Point& point, const std::string& flag, uint32_t max)
{
    return point.IsGiven(flag) ? std::optional<uint32_t>(point.GetCount(flag, 1, max))
                               : std::nullopt;
}

} // namespace

void
RadioFlags::AddTo(Flags& flags)
{
    flags.AddNumber(
        "bandwidth",
        "Channel bandwidth per direction, in MHz; default: 20, unless the scenario sets it",
        "",
        "mhz");
    flags.AddNumber("carrier",
                    "Downlink carrier frequency, in GHz; default: 2, unless the scenario sets it",
                    "",
                    "ghz");
    flags.AddNumber("uplink-carrier",
                    "Uplink carrier frequency, in GHz; default: 90% of --carrier",
                    "",
                    "ghz");
    flags.AddNumber("subcarrier-spacing",
                    "Subcarrier spacing, in kHz: 15, 30, 60 or 120; default: the lowest that NR "
                    "allows for --bandwidth",
                    "",
                    "khz");
    flags.AddNumber("tx-power",
                    "Total transmit power of each base station, or of a relay link's source, in "
                    "dBm; the path loss then determines the SNR, so it excludes --snr",
                    "",
                    "dbm");
    flags.AddNumber("subbands",
                    "Number of CSI report sub-bands on a frequency-selective channel; default: "
                    "derived from the bandwidth");
    flags.AddSweep("layers",
                   "Exact number of layers on each allocated resource-block group of a cell; "
                   "default: selected by the scheduler");
}

RadioFlags::RadioFlags(const Point& point)
    : bandwidthMhz(ReadOptionalNumber(point, "bandwidth", 3, 400, " MHz")),
      carrierGhz(ReadOptionalNumber(point, "carrier", 0.1, 100, " GHz")),
      uplinkCarrierGhz(ReadOptionalNumber(point, "uplink-carrier", 0.1, 100, " GHz")),
      spacingKhz(ReadOptionalNumber(point, "subcarrier-spacing", 15, 120, " kHz")),
      txPowerDbm(ReadOptionalNumber(point, "tx-power", -100, 100, " dBm")),
      subbandCount(ReadOptionalCount(point, "subbands", MAX_SUBBANDS)),
      layerCount(ReadOptionalCount(point, "layers", MAX_ANTENNAS))
{
    Require(!txPowerDbm || !point.IsGiven("snr"),
            "--snr fixes the SNR at any transmit power, so --tx-power would have no effect; set "
            "only one of them");
}

void
RadioFlags::ConfigureMedium(RadioHelper& helper) const
{
    const auto setFrequency =
        [&](const char* attribute, std::optional<double> value, double unitHz) {
            if (value)
            {
                helper.SetMediumAttribute(attribute, DoubleValue(std::round(*value * unitHz)));
            }
        };
    setFrequency("Bandwidth", bandwidthMhz, 1e6);
    setFrequency("Frequency", carrierGhz, 1e9);
    setFrequency("UplinkFrequency", uplinkCarrierGhz, 1e9);
    if (spacingKhz || (bandwidthMhz && !GetChangedDefault("ns3::fddmimo::Medium::SlotDuration")))
    {
        DoubleValue bandwidthHz;
        helper.CreateMedium()->GetAttribute("Bandwidth", bandwidthHz);
        const Numerology numerology = SelectNumerology(spacingKhz, bandwidthHz.Get() / 1e6);
        helper.SetMediumAttribute(
            "SlotDuration",
            TimeValue(MicroSeconds(std::lround(15e3 / numerology.spacingKhz))));
    }
    if (subbandCount)
    {
        helper.SetMediumAttribute("Subbands", UintegerValue(*subbandCount));
        const uint32_t resourceBlockCount = helper.CreateMedium()->GetFormat().resourceBlockCount;
        Require(*subbandCount <= resourceBlockCount,
                std::format("--subbands is {}, but the band has only {} resource blocks",
                            *subbandCount,
                            resourceBlockCount));
    }
}

void
RadioFlags::ConfigureHelper(CellHelper& cell) const
{
    ConfigureMedium(cell);
    if (txPowerDbm)
    {
        cell.SetBaseStationAttribute("TxPower", DoubleValue(*txPowerDbm));
    }
    if (layerCount)
    {
        cell.SetMediumAttribute("Layers", UintegerValue(*layerCount));
    }
}

void
RadioFlags::ConfigureHelper(RelayHelper& link) const
{
    Require(
        layerCount.value_or(1) == 1,
        std::format("--layers is {}, but a relay link carries one layer", layerCount.value_or(1)));
    ConfigureMedium(link);
    if (txPowerDbm)
    {
        link.SetSourceAttribute("TxPower", DoubleValue(*txPowerDbm));
    }
}

void
RadioFlags::AddColumns(ResultRow& row) const
{
    if (layerCount)
    {
        row.Setting("fixed_layers", *layerCount);
    }
}

} // namespace ns3::fddmimo
