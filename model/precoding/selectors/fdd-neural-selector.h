// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NEURAL_SELECTOR_H
#define FDD_NEURAL_SELECTOR_H

#include "fdd-rate-features.h"

#include "ns3/fdd-weight-file.h"
#include "ns3/traced-callback.h"

#include <optional>

namespace ns3::fddmimo
{

/**
 * Selects dimensions for any cell with one small network. The network predicts a group's rate from
 * a GroupRateApproximation and the inter-group interference. Coordinate ascent then assigns each
 * group the dimension that maximises the predicted sum rate of that group and of the groups with
 * which it interferes. Outside the training range, SearchSelector is used instead.
 */
class NeuralSelector : public DimensionSelector
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    Dimensions Select(const DimensionProblem& problem) override;

    /// Signature of the trace LeftToSearch.
    using LeftToSearchCallback = void (*)(const std::string& reason);

    /// Purpose in the metadata of the weight file
    static constexpr const char* PURPOSE = "dimensions-general";

  private:
    /// The network and its training range.
    struct Model
    {
        Network network;              ///< Network that predicts ln(true rate / approximate rate)
        std::vector<double> bitRange; ///< Minimum and maximum number of feedback bits
        std::vector<double> gammaRangeDb; ///< Minimum and maximum SNR per stream, in dB
        double maxUserCount;              ///< Maximum number of users per group
        double maxDimension;              ///< Maximum dimension per group
    };

    /// @return A description of why `problem` is outside the training range, or an empty string.
    std::string FindRangeViolation(const DimensionProblem& problem) const;

    /// Select the best candidate of group `groupIndex`. @return Whether `choice` changed.
    bool OptimiseGroup(const CellRateApproximation& approximation,
                       double snr,
                       size_t groupIndex,
                       Index candidateCount,
                       CandidateIndices& choice);

    std::string m_weightsPath;    ///< Attribute Weights
    std::optional<Model> m_model; ///< Network and training range, loaded on first use
    Inference m_inference;        ///< Inference buffers of the network

    TracedCallback<const std::string&> m_searchFallbackTrace; ///< Trace source LeftToSearch
};

} // namespace ns3::fddmimo

#endif // FDD_NEURAL_SELECTOR_H
