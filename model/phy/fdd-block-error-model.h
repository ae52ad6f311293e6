// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_BLOCK_ERROR_MODEL_H
#define FDD_BLOCK_ERROR_MODEL_H

#include "fdd-mcs.h"
#include "fdd-records.h"

#include "ns3/object.h"

#include <vector>

namespace ns3::fddmimo
{

/// SINR of a subset of a transport block's resource elements.
struct WeightedSinr
{
    double sinr;   ///< Linear SINR
    double weight; ///< Weight, proportional to the number of resource elements in the subset
};

/**
 * @return The SINRs of `receptions`, weighted by their band fractions. The span is valid until the
 *     next call on this thread.
 */
std::span<const WeightedSinr> ComputeWeightedSinrs(std::span<const LayerReception> receptions);

/// Extension point: the error probability of a transport block.
class BlockErrorModel : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * @param sinr Linear SINR, summed over the block's transmissions.
     * @param mcs Modulation and coding scheme of the block.
     * @param bitCount Number of information bits in the block.
     * @return The block error probability, which must not increase with `sinr`.
     */
    virtual double GetErrorProbability(double sinr, const Mcs& mcs, double bitCount) const = 0;

    /**
     * @return The linear SINR of a flat channel with the same error probability as `weightedSinrs`.
     *     The default implementation preserves the mean of log2(1 + SINR).
     */
    virtual double GetEffectiveSinr(std::span<const WeightedSinr> weightedSinrs,
                                    const Mcs& mcs) const;

    /// @return The result of GetErrorProbability(); throws if it is outside [0, 1].
    double GetCheckedProbability(double sinr, const Mcs& mcs, double bitCount) const;

    /// @return The linear SINR at which the error probability is `targetProbability`.
    double GetRequiredSinr(double targetProbability, const Mcs& mcs, double bitCount) const;
};

/**
 * Error model of NR's LDPC codes, using the normal approximation of Polyanskiy, Poor and Verdu.
 *
 * A code block of k bits in n symbols fails with probability Q((n I - k + log2(n) / 2) / sqrt(n
 * V)). I and V are the mean and variance of the constellation's information density, at an SINR
 * reduced by 0.7 + 0.52 (bits per symbol - 1) (1 - code rate)^2 dB, a gap fitted to Sionna's
 * decoder. A transport block is segmented into code blocks of at most 8448 bits, and fails if any
 * code block fails.
 */
class LdpcErrorModel : public BlockErrorModel
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    double GetErrorProbability(double sinr, const Mcs& mcs, double bitCount) const override;

    /**
     * @return The linear SINR whose mutual information I, for the block's constellation, equals the
     *     mean I of `weightedSinrs` (MIESM).
     */
    double GetEffectiveSinr(std::span<const WeightedSinr> weightedSinrs,
                            const Mcs& mcs) const override;
};

} // namespace ns3::fddmimo

#endif // FDD_BLOCK_ERROR_MODEL_H
