// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_DIMENSION_SELECTOR_H
#define FDD_DIMENSION_SELECTOR_H

#include "fdd-sinr-sampler.h"

#include "ns3/object.h"

#include <string>

namespace ns3::fddmimo
{

/**
 * A function that returns the expected error variance of a group's CSI reports on ports with
 * `variances`.
 */
using ErrorPredictor = std::function<double(const UserGroup& group, const RealVector& variances)>;

/// The input of a DimensionSelector.
struct DimensionProblem
{
    const CellStatistics& cell; ///< The groups and their outer beams
    CsiModel csi;               ///< Model of the base station's CSI
    double snr{100};            ///< Linear ratio of total transmit power to noise power
    uint64_t seed{0};           ///< Random seed for a Monte Carlo selector
    uint32_t threads{1};        ///< Number of threads that the selector may use; 0 for all cores
    /// CSI error predictor of the feedback scheme; set in a packet-level cell
    ErrorPredictor predictError{};
};

/// Extension point that selects each group's dimension from long-term statistics.
class DimensionSelector : public Object
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// @return The dimension of each group, at most the maximum of CellStatistics::GetRange().
    virtual Dimensions Select(const DimensionProblem& problem) = 0;

    /**
     * @return Whether Select() must be called again when the users' Doppler shifts change. The
     *     default is false.
     */
    virtual bool DependsOnDoppler() const;
};

/// Selects the dimensions that its attributes specify.
class FixedSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;

  private:
    uint32_t m_dimension{0};     ///< Attribute Dimension
    std::string m_dimensionList; ///< Attribute Dimensions
};

/// Selects the maximum feasible dimension of each group.
class FullRankSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;
};

} // namespace ns3::fddmimo

#endif // FDD_DIMENSION_SELECTOR_H
