// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RADIO_FLAGS_H
#define FDD_RADIO_FLAGS_H

#include "fdd-flags.h"

namespace ns3::fddmimo
{

class CellHelper;
class RadioHelper;
class RelayHelper;

/**
 * The carrier, numerology, transmit power and layer flags at one point of a sweep. A member is
 * empty if its flag is unset; the helper then keeps its configured value.
 */
struct RadioFlags
{
    /// Add the radio flags to `flags`.
    static void AddTo(Flags& flags);

    /// Parse the flags and check their ranges. --tx-power and --snr are mutually exclusive.
    explicit RadioFlags(const Point& point);

    /// Apply the flags to a cell's medium and base stations. Call it after any preset.
    void ConfigureHelper(CellHelper& cell) const;

    /// Apply the flags to a relay link's medium and source. Call it after any preset.
    void ConfigureHelper(RelayHelper& link) const;

    /// Add the column fixed_layers if --layers is set. The column layers is the measured mean.
    void AddColumns(ResultRow& row) const;

    std::optional<double> bandwidthMhz;     ///< Value of --bandwidth, in MHz
    std::optional<double> carrierGhz;       ///< Value of --carrier, in GHz
    std::optional<double> uplinkCarrierGhz; ///< Value of --uplink-carrier, in GHz
    std::optional<double> spacingKhz;       ///< Value of --subcarrier-spacing, in kHz
    /// Value of --tx-power, in dBm; if set, the SNR must not be pinned
    std::optional<double> txPowerDbm;
    std::optional<uint32_t> subbandCount; ///< Value of --subbands
    std::optional<uint32_t> layerCount;   ///< Value of --layers

  private:
    /// Set the medium's carriers, bandwidth, slot duration and sub-bands.
    void ConfigureMedium(RadioHelper& helper) const;
};

} // namespace ns3::fddmimo

#endif // FDD_RADIO_FLAGS_H
