// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SAMPLE_FILES_H
#define FDD_SAMPLE_FILES_H

#include "ns3/fdd-feedback-scheme.h"

namespace ns3::fddmimo
{

/// @return The mean of H^H H / receive antennas.
ComplexMatrix SampleCovariance(const ChannelSamples& samples);

/**
 * Write `samples` as a NumPy float32 array: one row per sample, with H in column-major order and
 * interleaved real and imaginary parts.
 */
void SaveSamples(const std::string& path, const ChannelSamples& samples);

/**
 * Read channels from a file written by SaveSamples(), or from a complex NpyArray with either one
 * row per sample (H in column-major order) or the shape samples x receive antennas x ports.
 *
 * @return The samples with the path loss removed, so that their entries have a mean power of 1.
 */
ChannelSamples LoadSamples(const std::string& path, Index receiveAntennaCount, Index portCount);

} // namespace ns3::fddmimo

#endif // FDD_SAMPLE_FILES_H
