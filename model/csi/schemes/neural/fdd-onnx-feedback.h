// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONNX_FEEDBACK_H
#define FDD_ONNX_FEEDBACK_H

#include "fdd-model-input.h"
#include "fdd-warning.h"

#include "ns3/fdd-onnx-model.h"
#include "ns3/fdd-port-feedback.h"

namespace ns3::fddmimo
{

class OnnxDiagnosis;
struct OnnxModels;

/**
 * Feedback that uses the models encoder.onnx and decoder.onnx of a directory.
 *
 * The encoder maps each layer's ModelInput to a latent of any shape. Each latent entry is rounded
 * to the nearest of 2^b uniformly spaced levels from LatentMin to LatentMax, and only those bits
 * are sent. The decoder maps the quantised latent to a tensor in the input's representation, with
 * any scale and phase per subband. Additional inputs and outputs of either model are recurrent
 * state, which continues from acknowledged reports.
 */
class OnnxFeedback : public PortFeedback
{
  public:
    OnnxFeedback();

    /// @return The type's TypeId.
    static TypeId GetTypeId();

    std::unique_ptr<FeedbackEncoder> CreateEncoder(const FeedbackContext& context) override;
    std::unique_ptr<FeedbackDecoder> CreateDecoder(const FeedbackContext& context) override;

    /// @return False for models with state, because each layer needs a separate state.
    bool ServesLayers() const override;

    /// @return Whether the input is linear in the channel, which is true except for eigenvectors.
    bool HasMemory() const override;

    /// @return The values of Bits that the model's metadata lists, if any, in ascending order.
    std::vector<uint32_t> ListSizes() const;

    /// @return The number of subbands, if the shape of the encoder input fixes it.
    std::optional<uint32_t> GetSubbandCount() const;

    /// @return Whether the model's metadata fixes the bits per latent entry.
    bool HasOwnQuantiser() const;

  private:
    std::shared_ptr<const PortCodec> CreateCodec(const ArrayLayout& ports,
                                                 uint32_t subbandCount) const override;

    /// @return The models, which are loaded at the first call.
    const std::shared_ptr<const OnnxModels>& GetModels() const;

    /// @return The representation from the attribute Input, else from the metadata, else CHANNEL.
    ModelInput GetInput() const;

    std::string m_directory;                            ///< Attribute Weights
    std::string m_inputName;                            ///< Attribute Input
    uint32_t m_firstTap{0};                             ///< Attribute FirstTap
    uint32_t m_bitsPerEntry{0};                         ///< Attribute BitsPerEntry
    uint32_t m_bits{0};                                 ///< Attribute Bits
    double m_latentMin{0};                              ///< Attribute LatentMin
    double m_latentMax{0};                              ///< Attribute LatentMax
    bool m_isClipping{false};                           ///< Attribute Clip
    WarningTrace m_warningTrace;                        ///< Trace source Warning
    mutable std::shared_ptr<const OnnxModels> m_models; ///< Models, loaded on first use
    std::shared_ptr<OnnxDiagnosis> m_diagnosis;         ///< Model evaluation, shared by all links
};

} // namespace ns3::fddmimo

#endif // FDD_ONNX_FEEDBACK_H
