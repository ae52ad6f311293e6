// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ACCURACY_H
#define FDD_ACCURACY_H

#include "ns3/fdd-matrix.h"

namespace ns3::fddmimo
{

/// Accuracy of a channel estimate. Both metrics are invariant to the phase of each sub-band.
struct Accuracy
{
    /// Squared generalised cosine similarity |e^H h|^2 / (|e|^2 |h|^2), as a mean over sub-bands
    /// and the estimate's layers.
    double sgcs{0};
    /**
     * Normalised mean squared error (linear): the sum of |h - e|^2 divided by the sum of |h|^2,
     * with the phase of e optimised in each sub-band.
     */
    double nmse{1};
};

/**
 * @return The accuracy of `scale` x `estimate` relative to `channel`. A sub-band in which the
 *     estimate or the channel is zero has an SGCS of 0.
 */
Accuracy MeasureAccuracy(const SubbandChannels& estimate,
                         const SubbandChannels& channel,
                         double scale = 1);

/// @return For each sub-band, the row sqrt(gain) c^H of the beam c with the highest gain |H c|^2.
SubbandChannels ReduceToDominantBeams(SubbandChannels channels);

} // namespace ns3::fddmimo

#endif // FDD_ACCURACY_H
