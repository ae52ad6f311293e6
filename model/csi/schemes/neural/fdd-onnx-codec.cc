// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-onnx-codec.h"

#include "ns3/fdd-parse.h"
#include "ns3/fdd-random-arrays.h"
#include "ns3/fdd-require.h"

#include <algorithm>
#include <sstream>

namespace ns3::fddmimo
{

namespace
{

/// @return Zero tensors for inputs 1 to `stateCount` of `model`. A dynamic axis has size 1.
std::vector<Tensor>
MakeZeroState(const OnnxModel& model, size_t stateCount)
{
    std::vector<Tensor> state;
    for (std::vector<int64_t> shape : std::span(model.GetInputShapes()).subspan(1, stateCount))
    {
        double entryCount = 1;
        for (int64_t& axisSize : shape)
        {
            axisSize = axisSize < 0 ? 1 : axisSize;
            entryCount *= static_cast<double>(axisSize);
        }
        RequireInRange("the size of a model's state", entryCount, 1, 1e6, " entries");
        state.push_back({shape, std::vector<float>(static_cast<size_t>(entryCount))});
    }
    return state;
}

/// @return The comma-separated integers, each from 1 to `maxValue`, of the metadata entry `key`.
std::vector<uint32_t>
ReadIntegerList(const OnnxModels& models, const std::string& key, double maxValue)
{
    const std::string name = Concatenate(key, " of '", models.directory, "/encoder.onnx'");
    std::vector<uint32_t> values;
    std::istringstream list(models.encoder.GetMetadata(key));
    for (std::string item; std::getline(list, item, ',');)
    {
        const double value = ParseNumber(name, item);
        Require(value >= 1 && value <= maxValue && value == std::floor(value),
                name,
                " has ",
                item,
                ", but must contain integers from 1 to ",
                maxValue);
        values.push_back(static_cast<uint32_t>(value));
    }
    return values;
}

} // namespace

OnnxModels::OnnxModels(const std::string& path)
    : directory(path),
      encoder(path + "/encoder.onnx"),
      decoder(path + "/decoder.onnx")
{
    const size_t decoderStateCount = decoder.GetOutputCount() - 1;
    Require(decoder.GetInputShapes().size() == 1 + decoderStateCount,
            "'",
            directory,
            "/decoder.onnx' has ",
            decoder.GetInputShapes().size(),
            " inputs and ",
            1 + decoderStateCount,
            " outputs, but each state must be both an input and an output");
    const size_t inputCount = encoder.GetInputShapes().size();
    const size_t outputCount = encoder.GetOutputCount();
    Require(inputCount == outputCount || inputCount == outputCount + decoderStateCount,
            "'",
            directory,
            "/encoder.onnx' has ",
            inputCount,
            " inputs and ",
            outputCount,
            " outputs, but each state must be both an input and an output; the only additional "
            "inputs allowed are all of the decoder's states");
    initialState = {MakeZeroState(encoder, outputCount - 1),
                    MakeZeroState(decoder, decoderStateCount)};

    if (const std::string name = encoder.GetMetadata("fdd_mimo.input"); !name.empty())
    {
        input = ParseModelInput("fdd_mimo.input of '" + directory + "/encoder.onnx'", name);
    }
    const std::vector<uint32_t> bitWidths =
        ReadIntegerList(*this, "fdd_mimo.bits_per_entry", MAX_BITS_PER_ENTRY);
    Require(bitWidths.size() <= 1,
            "fdd_mimo.bits_per_entry of '",
            directory,
            "/encoder.onnx' must be a single integer");
    bitsPerEntry = bitWidths.empty() ? 0 : bitWidths[0];
    latentSizes = ReadIntegerList(*this, "fdd_mimo.latent_sizes", 1e5);
}

bool
OnnxModels::HasState() const
{
    return !initialState.encoder.empty() || !initialState.decoder.empty();
}

OnnxCodec::OnnxCodec(std::shared_ptr<const OnnxModels> models,
                     const InputFormat& inputFormat,
                     const LatentSettings& settings)
    : format(std::make_shared<InputFormat>(inputFormat)),
      state(models->initialState),
      m_models(std::move(models)),
      m_settings(settings)
{
    Random random;
    const auto drawChannel = [&] {
        return GaussianMatrix(random, format->GetPorts().GetAntennaCount(), format->GetSubbands());
    };
    const Tensor latent = RunEncoder(drawChannel())[0];
    m_latentShape = latent.shape;
    m_sentEntryCount = m_latentSize = latent.values.size();
    const auto entryCount = static_cast<double>(m_latentSize);
    const std::string& directory = m_models->directory;
    RequireInRange("the size of the latent of '" + directory + "'", entryCount, 1, 1e5, " entries");

    const uint32_t modelBitWidth = m_models->bitsPerEntry;
    uint32_t& bitWidth = m_settings.bitsPerEntry;
    Require(modelBitWidth == 0 || bitWidth == 0 || bitWidth == modelBitWidth,
            "OnnxFeedback::BitsPerEntry (latent-bits) is ",
            bitWidth,
            ", but the model in '",
            directory,
            "' is trained for ",
            modelBitWidth);
    bitWidth = modelBitWidth > 0 ? modelBitWidth : bitWidth > 0 ? bitWidth : DEFAULT_BITS_PER_ENTRY;
    if (const std::vector<uint32_t>& latentSizes = m_models->latentSizes; !latentSizes.empty())
    {
        RequireInRange("the largest of fdd_mimo.latent_sizes of '" + directory + "'",
                       std::ranges::max(latentSizes),
                       1,
                       entryCount);
        const auto computeBitDistance = [&](uint32_t size) {
            return std::abs(1.0 * size * bitWidth - settings.targetBits);
        };
        m_sentEntryCount = settings.targetBits == 0
                               ? latentSizes[0]
                               : std::ranges::min(latentSizes, {}, computeBitDistance);
    }
    else if (settings.targetBits > 0 && modelBitWidth == 0)
    {
        bitWidth =
            static_cast<uint32_t>(std::clamp<double>(std::round(settings.targetBits / entryCount),
                                                     1,
                                                     MAX_BITS_PER_ENTRY));
    }
    m_quantiserStep = (settings.maxLevel - settings.minLevel) / (std::exp2(bitWidth) - 1);
    for (int trial = 0; trial < 4; ++trial)
    {
        OnnxCodec::Decode(OnnxCodec::Encode(drawChannel()));
    }
}

std::vector<Tensor>
OnnxCodec::RunEncoder(const ComplexMatrix& channel) const
{
    std::vector<Tensor> inputs{format->ToTensor(channel)};
    inputs.append_range(state.encoder);
    if (inputs.size() < m_models->encoder.GetInputShapes().size())
    {
        inputs.append_range(state.decoder);
    }
    std::vector<Tensor> outputs = m_models->encoder.Run(inputs);
    CheckOutputs("encoder",
                 outputs,
                 m_latentSize > 0 ? m_latentShape : outputs[0].shape,
                 state.encoder);
    return outputs;
}

std::vector<Tensor>
OnnxCodec::RunDecoder(const Tensor& latent) const
{
    std::vector<Tensor> inputs{latent};
    inputs.append_range(state.decoder);
    std::vector<Tensor> outputs = m_models->decoder.Run(inputs);
    CheckOutputs("decoder", outputs, format->GetShape(), state.decoder);
    return outputs;
}

BitVector
OnnxCodec::Encode(const ComplexMatrix& channel) const
{
    const auto& [bitWidth, targetBits, minLevel, maxLevel, isClipping] = m_settings;
    const std::vector<Tensor> outputs = RunEncoder(channel);
    const double tolerance = 1e-4 * (maxLevel - minLevel);
    BitVector bits;
    for (const double value : std::span(outputs[0].values).first(m_sentEntryCount))
    {
        Require(
            isClipping || (value >= minLevel - tolerance && value <= maxLevel + tolerance),
            "the encoder in '",
            m_models->directory,
            "' returned ",
            value,
            ", but its latent must be from ",
            minLevel,
            " to ",
            maxLevel,
            "; end the encoder with tanh, or set OnnxFeedback::LatentMin and LatentMax, or Clip");
        bits.Append(
            std::lround((std::clamp(value, minLevel, maxLevel) - minLevel) / m_quantiserStep),
            bitWidth);
    }
    return bits;
}

Tensor
OnnxCodec::Dequantise(const BitVector& bits) const
{
    Tensor latent{m_latentShape, std::vector<float>(m_latentSize)};
    BitReader reader(bits);
    for (float& value : std::span(latent.values).first(m_sentEntryCount))
    {
        value = static_cast<float>(m_settings.minLevel +
                                   m_quantiserStep *
                                       static_cast<double>(reader.Next(m_settings.bitsPerEntry)));
    }
    return latent;
}

ComplexMatrix
OnnxCodec::Decode(const BitVector& bits) const
{
    return format->ToChannel(RunDecoder(Dequantise(bits))[0]);
}

size_t
OnnxCodec::GetBitCount() const
{
    return m_sentEntryCount * m_settings.bitsPerEntry;
}

size_t
OnnxCodec::GetSentEntryCount() const
{
    return m_sentEntryCount;
}

void
OnnxCodec::CheckOutputs(const char* modelName,
                        const std::vector<Tensor>& outputs,
                        const std::vector<int64_t>& firstOutputShape,
                        const std::vector<Tensor>& stateTensors) const
{
    for (size_t index = 0; index < outputs.size(); ++index)
    {
        const std::vector<int64_t>& shape =
            index == 0 ? firstOutputShape : stateTensors[index - 1].shape;
        if (outputs[index].shape != shape)
        {
            ThrowInvalidSetting(index == 0 ? "the output" : Concatenate("output ", index + 1),
                                " of '",
                                m_models->directory,
                                "/",
                                modelName,
                                ".onnx' has the shape ",
                                DescribeShape(outputs[index].shape),
                                ", but ",
                                DescribeShape(shape),
                                " is expected");
        }
        Require(std::ranges::all_of(outputs[index].values,
                                    [](float value) { return std::isfinite(value); }),
                "the ",
                modelName,
                " in '",
                m_models->directory,
                "' returned NaN or infinity");
    }
}

} // namespace ns3::fddmimo
