// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_PAPER_SELECTOR_H
#define FDD_PAPER_SELECTOR_H

#include "fdd-dimension-selector.h"

#include "ns3/fdd-weight-file.h"

#include <array>
#include <optional>

namespace ns3::fddmimo
{

/// The cell of Kang et al., Section 6, and the ranges that its networks are trained on.
struct PaperCell
{
    static constexpr uint32_t ANTENNAS = 64; ///< Number of antennas M
    static constexpr uint32_t GROUPS = 3;    ///< Number of groups G
    static constexpr uint32_t USERS = 5;     ///< Number of users per group K_g
    /// Centre azimuth of each group, in degrees
    static constexpr std::array<double, GROUPS> CENTRES{-45, 0, 45};
    /// Range of the angular spread, in degrees
    static constexpr std::array<double, 2> SPREADS{8, 20};
    static constexpr std::array<double, 2> BITS{4, 12}; ///< Range of the feedback bits B
    /// Range of total transmit power over noise, in dB
    static constexpr std::array<double, 2> SNR_DB{-10, 30};
    /// Length of the input vector of eq. 33
    static constexpr Index INPUT_COUNT = (ANTENNAS + 1) * GROUPS + 2;

    /// @return The groups, with spreads drawn uniformly.
    static std::vector<PinnedGroup> DrawGroups(Random& random);

    /// @return Eq. 33: B, gamma in dB, and for each group K_g and its r_g eigenvalues, then zeros.
    static FloatVector ComputeInput(const CellStatistics& cell, double bits, double snr);
};

/// The networks of Kang et al., Section 5, one per group. Only the paper's cell is supported.
class PaperNeuralSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    /// Select the feasible dimension with the maximum predicted probability for each group.
    Dimensions Select(const DimensionProblem& problem) override;

    /// @return The name of a group's network in the weight file.
    static std::string GetNetworkName(uint32_t groupIndex);

    /// Purpose in the metadata of the weight file
    static constexpr const char* PURPOSE = "dimensions-paper";

  private:
    /// Throw InvalidSetting if `problem` is outside the ranges in the weight file.
    void CheckTrainingRange(const DimensionProblem& problem) const;

    std::string m_weightsPath;        ///< Attribute Weights
    std::optional<WeightFile> m_file; ///< Weight file, loaded on first use
    std::vector<Network> m_networks;  ///< Network of each group
    Inference m_inference;            ///< Inference buffers of the networks
};

} // namespace ns3::fddmimo

#endif // FDD_PAPER_SELECTOR_H
