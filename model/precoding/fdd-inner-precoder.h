// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_INNER_PRECODER_H
#define FDD_INNER_PRECODER_H

#include "ns3/fdd-lanes.h"
#include "ns3/object.h"

#include <optional>
#include <span>
#include <vector>

namespace ns3::fddmimo
{

/// Extension point: computes the beams of one group's scheduled users from their channel estimates.
class InnerPrecoder : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /**
     * Compute the beams. They must depend only on the arguments, because results are cached.
     *
     * @param estimates Channel estimates h, one nonzero column per user (s x K, K <= s). For a user
     *     without a report, the column is an eigenmode of its covariance.
     * @param impairments For each user, the error variance per entry, plus the noise divided by the
     *     group's transmit power.
     * @param beams Output: one unit-norm column per user (s x K).
     */
    virtual void Precode(const Eigen::Ref<const ComplexMatrix>& estimates,
                         std::span<const double> impairments,
                         Eigen::Ref<ComplexMatrix> beams) = 0;

    /// @return Whether a statistical beam replaces an unreliable estimate. The default is false.
    virtual bool UsesStatistics() const;

    /**
     * Declare that the beams are the normalised columns of H (H^H H + D)^-1, so that a scheduler
     * can predict the SINRs of a set without computing its beams.
     *
     * @param userCount Number of scheduled users, K.
     * @param impairment Impairment of one user; see Precode().
     * @return That user's entry of the diagonal loading D. The default is empty, which means that
     *     the beams do not have this form.
     */
    virtual std::optional<double> GetLoading(size_t userCount, double impairment) const;
};

/// Zero forcing (Kang et al., eq. 21). Users who report the same direction share one beam.
class ZeroForcingPrecoder : public InnerPrecoder
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    void Precode(const Eigen::Ref<const ComplexMatrix>& estimates,
                 std::span<const double> impairments,
                 Eigen::Ref<ComplexMatrix> beams) override;

    std::optional<double> GetLoading(size_t userCount, double impairment) const override;

  private:
    /// Scratch buffer for H stacked above D^(1/2)
    std::vector<SplitComplex<double>> m_directions;
    std::vector<SplitComplex<double>> m_beams; ///< Scratch buffer for the unnormalised beams
};

/**
 * Regularised zero forcing, which limits the depth of nulls to the level of noise and estimation
 * error.
 */
class RegularisedPrecoder : public InnerPrecoder
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    void Precode(const Eigen::Ref<const ComplexMatrix>& estimates,
                 std::span<const double> impairments,
                 Eigen::Ref<ComplexMatrix> beams) override;
    bool UsesStatistics() const override;
    std::optional<double> GetLoading(size_t userCount, double impairment) const override;
};

} // namespace ns3::fddmimo

#endif // FDD_INNER_PRECODER_H
