// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_SINR_SAMPLER_H
#define FDD_SINR_SAMPLER_H

#include "ns3/fdd-groups.h"
#include "ns3/fdd-lanes.h"

#include <functional>
#include <numbers>

namespace ns3::fddmimo
{

/// The paper's model of the base station's CSI.
struct CsiModel
{
    /// Feedback bits of whitened RVQ; 0 for statistical beams, UNLIMITED_BITS for perfect CSI
    double bits{10};
    /// Correlation between the reported channel and the channel at transmission
    double correlation{1};
};

/// The candidate dimensions of each group, in ascending order.
using Candidates = std::vector<std::vector<uint32_t>>;

/// For each group, an index into its candidate dimensions.
using CandidateIndices = std::vector<uint32_t>;

/**
 * Samples the SINR terms of the paper's model (eq. 23), for LANES channel draws at a time.
 *
 * All candidates use the same channel and quantiser draws, and the terms are independent of the
 * SNR, so one batch is valid for every tuple of dimensions. A group's stream count is the minimum
 * of its user count and its smallest candidate.
 */
class SinrSampler
{
  public:
    /// Precompute the projections of each group's channel on the outer beams.
    SinrSampler(const CellStatistics& cell, const CsiModel& csi, Candidates candidates);

    /**
     * The received powers of each scheduled user, for streams of unit power. The layout is private
     * to the sampler.
     */
    using Terms = std::vector<Lanes>;

    /**
     * A function that computes a group's unit-norm beams from its users' whitened channels. Both
     * arrays are in user-major order.
     */
    using Precoding = std::function<
        void(size_t group, const ComplexLanes* whitenedChannels, ComplexLanes* beams)>;

    /// The working memory of one thread.
    struct Scratch
    {
        std::vector<ComplexLanes> fading; ///< Fading vector e of eq. 2, for every stream
        /// Every stream's channel on the current group's beams
        std::vector<ComplexLanes> effectiveChannels;
        /// Whitened channels of the current group at measurement time
        std::vector<ComplexLanes> reportedChannels;
        /// Gaussian directions of the quantisation errors
        std::vector<ComplexLanes> errorDirections;
        std::vector<Lanes> logErrors; ///< Logarithms of the quantisation errors
        /// Channel directions that the base station decodes
        std::vector<ComplexLanes> directions;
        std::vector<ComplexLanes> beams; ///< Inner precoder of the current group

        /**
         * Optional precoder that replaces the CSI model's quantiser. Each group must then have one
         * candidate.
         */
        Precoding precoding;
    };

    /// Draw one batch. The channels depend on the seed, and not on the candidates or the CSI model.
    void SampleBatch(uint64_t seed, Scratch& scratch, Terms& terms) const;

    /// The terms of eq. 23, in units of the noise power.
    struct Powers
    {
        Lanes signal;     ///< Power of the desired stream
        Lanes sameGroup;  ///< Same-group interference (SGI)
        Lanes interGroup; ///< Inter-group interference (IGI)

        /// @return log2(1 + SINR).
        Lanes GetRate() const
        {
            return (signal / (sameGroup + interGroup + 1.0F)).log1p() *
                   std::numbers::log2e_v<float>;
        }
    };

    /// @return The terms of one stream, at a linear SNR (total power over noise).
    Powers GetPowers(const Terms& terms,
                     const CandidateIndices& choice,
                     size_t streamIndex,
                     double snr) const;

    /// @return The sum over streams of log2(1 + SINR), in bit/s/Hz.
    Lanes GetSumRate(const Terms& terms, const CandidateIndices& choice, double snr) const;

    /// @return The number of simultaneously scheduled users.
    size_t GetStreamCount() const;

  private:
    /// The precomputed sampling data of one group.
    struct Group
    {
        std::vector<uint32_t> candidates; ///< Candidate dimensions
        std::vector<float> amplitudes;    ///< Square roots of the projected eigenvalues
        /// conj(T_c^H L) in row-major order, for each group c
        std::vector<std::vector<SplitComplex<float>>> beamProjections;
        size_t modeCount{0};        ///< Length of the fading vector e
        size_t streamCount{0};      ///< Number of simultaneously scheduled users
        size_t firstStreamIndex{0}; ///< Index of the group's first stream among all streams
        /// Offset in a stream's row of the interference terms that the group causes
        size_t firstTermIndex{0};
        double gain{1}; ///< Linear gain applied to the cell's SNR
    };

    /**
     * Fill `scratch.effectiveChannels` with every stream's channel on the beams of group
     * `groupIndex`.
     */
    void ProjectChannels(size_t groupIndex, Scratch& scratch) const;

    /// Fill `scratch.reportedChannels`, and draw the quantisation errors of `group`.
    void SampleMeasurements(const Group& group, uint64_t seed, Scratch& scratch) const;

    /// Fill `scratch.beams` for `group` with `dimension` outer beams.
    void ComputeInnerBeams(const Group& group, size_t dimension, Scratch& scratch) const;

    CsiModel m_csi;              ///< Model of the base station's CSI
    std::vector<Group> m_groups; ///< Data of each group, in the order of the cell's groups
    std::vector<uint32_t> m_groupIndexByStream; ///< Group index of each stream
    size_t m_maxModeCount{0}; ///< Maximum eigenmode count, the stride of Scratch::fading
    /// Number of interference terms, which precede the signal terms in a stream's row
    size_t m_interferenceTermCount{0};
    size_t m_rowLength{0}; ///< Number of terms per stream, the stride of Terms
};

} // namespace ns3::fddmimo

#endif // FDD_SINR_SAMPLER_H
