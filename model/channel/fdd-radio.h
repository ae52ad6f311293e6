// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_RADIO_H
#define FDD_RADIO_H

#include "fdd-geometry.h"

#include "ns3/mobility-model.h"

#include <optional>

namespace ns3::fddmimo
{

using RadioId = uint32_t; ///< Index of a radio in one medium
using LinkId = uint32_t;  ///< Index of a link in one medium

/// The band of a transmission.
enum class Direction : uint8_t
{
    DOWNLINK,
    UPLINK,
};

/// The antenna and RF parameters of a node.
struct Radio
{
    Ptr<MobilityModel> mobility; ///< Mobility model of the node
    AntennaArray array;          ///< Antenna array of the node
    double powerDbm{0};          ///< Total transmit power, in dBm
    double noiseFigureDb{0};     ///< Receiver noise figure, in dB
    /// Transmitter error vector magnitude, as a fraction of the signal amplitude
    double evm{0};
    double phaseDriftStdDev{0}; ///< Standard deviation of the oscillator phase after 1 ms, in rad
};

/// Link parameters that a controlled experiment fixes, independently of the node positions.
struct LinkPins
{
    std::optional<AngularSector> sector; ///< Fixed angular sector (centre and spread)
    /// Fixed ratio of total transmit power, after path loss, to the user's noise power, in dB
    std::optional<double> snrDb;
};

} // namespace ns3::fddmimo

#endif // FDD_RADIO_H
