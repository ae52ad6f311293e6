// SPDX-License-Identifier: GPL-2.0-only

#ifndef FDD_ONNX_CODEC_H
#define FDD_ONNX_CODEC_H

#include "fdd-model-input.h"

#include "ns3/fdd-onnx-model.h"
#include "ns3/fdd-port-codec.h"

#include <optional>

namespace ns3::fddmimo
{

constexpr uint32_t MAX_BITS_PER_ENTRY = 16; ///< Maximum number of bits per latent entry.
/// Bits per latent entry if neither an attribute nor the model specifies them.
constexpr uint32_t DEFAULT_BITS_PER_ENTRY = 3;

/// The recurrent state that the two models carry from one report to a later one.
struct OnnxState
{
    /// State tensors of the encoder: its outputs after the first
    std::vector<Tensor> encoder;
    /// State tensors of the decoder: its outputs after the first
    std::vector<Tensor> decoder;
};

/// The encoder and decoder models of one directory, and the settings in the encoder's metadata.
struct OnnxModels
{
    /**
     * Load the models in directory `path`. It throws InvalidSetting if their state inputs and
     * outputs do not match.
     */
    explicit OnnxModels(const std::string& path);

    std::string directory; ///< Model directory, for error messages
    OnnxModel encoder;     ///< Encoder model, which runs at the user
    /// Decoder model, which runs at the base station, and at the user for its CQI
    OnnxModel decoder;
    OnnxState initialState;          ///< Initial state, all zeros
    std::optional<ModelInput> input; ///< Value of the metadata fdd_mimo.input, if present
    uint32_t bitsPerEntry{0};        ///< Value of the metadata fdd_mimo.bits_per_entry, or 0
    /// Permitted numbers of sent entries, from the metadata fdd_mimo.latent_sizes
    std::vector<uint32_t> latentSizes;

    /// @return Whether the encoder or the decoder has state.
    bool HasState() const;
};

/// The quantiser settings of a latent, from the attributes of OnnxFeedback.
struct LatentSettings
{
    uint32_t bitsPerEntry; ///< Bits per latent entry; 0 selects the default
    uint32_t targetBits;   ///< Target number of bits per layer; 0 for no target
    double minLevel;       ///< Minimum quantiser level
    double maxLevel;       ///< Maximum quantiser level
    bool isClipping;       ///< Whether an out-of-range entry is clipped instead of rejected
};

/// The two models and the quantiser between them, with one state. Copies share the models.
class OnnxCodec : public PortCodec
{
  public:
    /// Validate the models on random channels, and throw InvalidSetting if an output is invalid.
    OnnxCodec(std::shared_ptr<const OnnxModels> models,
              const InputFormat& inputFormat,
              const LatentSettings& settings);

    BitVector Encode(const ComplexMatrix& channel) const override;
    ComplexMatrix Decode(const BitVector& bits) const override;

    /// @return The encoder's latent, followed by its next state.
    std::vector<Tensor> RunEncoder(const ComplexMatrix& channel) const;

    /// @return The decoder's output, followed by its next state.
    std::vector<Tensor> RunDecoder(const Tensor& latent) const;

    /// @return The dequantised latent for `bits`. Entries that are not sent are 0.
    Tensor Dequantise(const BitVector& bits) const;

    /// @return The number of bits of a report.
    size_t GetBitCount() const;

    /// @return The number of leading latent entries that are sent.
    size_t GetSentEntryCount() const;

    /// Format of the encoder input and the decoder output
    std::shared_ptr<const InputFormat> format;
    OnnxState state; ///< State from which each model run starts

  private:
    /**
     * Throw InvalidSetting unless `outputs` are finite and have the shapes of `firstOutputShape`
     * and `stateTensors`.
     */
    void CheckOutputs(const char* modelName,
                      const std::vector<Tensor>& outputs,
                      const std::vector<int64_t>& firstOutputShape,
                      const std::vector<Tensor>& stateTensors) const;

    std::shared_ptr<const OnnxModels> m_models; ///< Encoder and decoder models
    LatentSettings m_settings;          ///< Quantiser settings, with `bitsPerEntry` resolved
    std::vector<int64_t> m_latentShape; ///< Shape of the latent in the first encoder run
    size_t m_latentSize{0};             ///< Number of entries of the latent
    size_t m_sentEntryCount{0};         ///< Number of leading latent entries that are sent
    double m_quantiserStep{0};          ///< Spacing of the quantiser levels
};

} // namespace ns3::fddmimo

#endif // FDD_ONNX_CODEC_H
