// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_NEURAL_FEEDBACK_H
#define FDD_NEURAL_FEEDBACK_H

#include "fdd-hop-networks.h"
#include "fdd-warning.h"

#include <set>

namespace ns3::fddmimo
{

/**
 * Learned feedback in which B bits select a beam.
 *
 * Without a weight file, the encoder and the decoder compute their beams from the link's statistics
 * with ComputeConditionedBeams(), and the receiver searches them like a codebook. With a weight
 * file, a network at the receiver maps raw pilots to the bits, and a network at the transmitter
 * maps the bits to a beam; the quality field carries the pilot power in excess of the noise. A link
 * of a different shape is then rejected, and a different covariance or SNR causes a warning.
 */
class NeuralFeedback : public FeedbackScheme
{
  public:
    /// @return The type's TypeId.
    static TypeId GetTypeId();

    bool IsQuickToRenew() const override
    {
        return true;
    }

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;
    double GetNominalBits() const override;

    /// Use the networks in `file` instead of those of the attribute Weights.
    void SetNetworks(const WeightFile& file);

    /// @return The weight file's networks for `context`, or null if there is no weight file.
    std::shared_ptr<const HopNetworks> GetNetworks(const FeedbackContext& context);

  private:
    uint32_t m_bits{0};               ///< Attribute Bits
    std::string m_weightsPath;        ///< Attribute Weights
    std::optional<WeightFile> m_file; ///< Weight file, loaded on first use
    /// Networks of each hop in the weight file
    std::shared_ptr<const std::vector<HopNetworks>> m_hops;
    /// Warnings already emitted, truncated before their first number
    std::set<std::string> m_emittedWarnings;
    WarningTrace m_warningTrace; ///< Trace source Warning
};

} // namespace ns3::fddmimo

#endif // FDD_NEURAL_FEEDBACK_H
