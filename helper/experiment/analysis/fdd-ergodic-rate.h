// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ERGODIC_RATE_H
#define FDD_ERGODIC_RATE_H

#include "ns3/fdd-sinr-sampler.h"
#include "ns3/fdd-statistics.h"

#include <functional>

namespace ns3::fddmimo
{

class FeedbackScheme;

/// The settings of a Monte Carlo run.
struct MonteCarlo
{
    uint64_t draws{10000}; ///< Number of draws of all channels, from 2 to 1e10
    uint64_t seed{0};      ///< Random seed; equal seeds give equal channels
    /// Number of threads, or 0 for all cores; it does not affect the result
    uint32_t threads{1};

    /// Optional callback that receives the completed fraction, on the calling thread.
    std::function<void(double)> progress{};
};

/// The averages of a Monte Carlo run.
struct ErgodicRate
{
    Estimate sumRate; ///< Mean sum rate, in bit/s/Hz
    double signal{0}; ///< Mean desired signal power per stream, relative to the noise power
    /// Mean intra-group interference per stream, relative to the noise power
    double sameGroup{0};
    /// Mean inter-group interference per stream, relative to the noise power
    double interGroup{0};
    /// Number of simultaneously scheduled users: the sum of min(K_g, s_g)
    uint32_t streams{0};
};

/**
 * Evaluate the mean sum rate of the paper's model (eq. 24): equal power, and ZF in each group.
 *
 * @param cell The groups and their outer beams.
 * @param dimensions The dimension s_g of each group.
 * @param csi The model of the base station's CSI.
 * @param snr Linear ratio of total transmit power to noise power.
 * @param monteCarlo The sampling settings.
 * @param scheme If not null, its encoders and decoders replace the quantiser of `csi`.
 * @return The rate, with its confidence interval and the mean SINR terms.
 */
ErgodicRate EvaluateErgodicRate(const CellStatistics& cell,
                                const Dimensions& dimensions,
                                const CsiModel& csi,
                                double snr,
                                const MonteCarlo& monteCarlo,
                                FeedbackScheme* scheme = nullptr);

} // namespace ns3::fddmimo

#endif // FDD_ERGODIC_RATE_H
