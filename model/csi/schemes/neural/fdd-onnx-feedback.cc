// SPDX-License-Identifier: GPL-2.0-only

#include "fdd-onnx-feedback.h"

#include "fdd-onnx-diagnosis.h"
#include "fdd-onnx-state.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/fdd-attributes.h"
#include "ns3/fdd-require.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::fddmimo
{

NS_OBJECT_ENSURE_REGISTERED(OnnxFeedback);

OnnxFeedback::OnnxFeedback()
    : m_diagnosis(std::make_shared<OnnxDiagnosis>())
{
}

TypeId
OnnxFeedback::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::fddmimo::OnnxFeedback")
            .SetParent<PortFeedback>()
            .SetGroupName("FddMimo")
            .AddConstructor<OnnxFeedback>()
            .AddAttribute("Weights",
                          "Path of the directory that contains encoder.onnx and decoder.onnx.",
                          StringValue(""),
                          Fixed(MakeStringAccessor(&OnnxFeedback::m_directory)),
                          MakeStringChecker())
            .AddAttribute(
                "Input",
                "Input representation of the encoder: Channel, Eigenvectors or AngleDelay. If "
                "empty, it is read from the encoder's metadata, and defaults to Channel.",
                StringValue(""),
                Fixed(MakeStringAccessor(&OnnxFeedback::m_inputName)),
                MakeStringChecker())
            .AddAttribute("FirstTap",
                          "Zero-based column of the first path in an angle-delay image.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&OnnxFeedback::m_firstTap)),
                          MakeUintegerChecker<uint32_t>(0, 4095))
            .AddAttribute("BitsPerEntry",
                          "Number of bits per latent entry. If 0, it is read from the encoder's "
                          "metadata, and defaults to 3.",
                          UintegerValue(0),
                          Fixed(MakeUintegerAccessor(&OnnxFeedback::m_bitsPerEntry)),
                          MakeUintegerChecker<uint32_t>(0, MAX_BITS_PER_ENTRY))
            .AddAttribute(
                "Bits",
                "Target number of bits per layer, or 0 for none. It selects the nearest latent "
                "size that the model lists or, if the model lists none, the nearest BitsPerEntry.",
                UintegerValue(0),
                Fixed(MakeUintegerAccessor(&OnnxFeedback::m_bits)),
                MakeUintegerChecker<uint32_t>(0, 10000000))
            .AddAttribute("LatentMin",
                          "Minimum quantiser level, in the units of the latent.",
                          DoubleValue(-1),
                          Fixed(MakeDoubleAccessor(&OnnxFeedback::m_latentMin)),
                          MakeDoubleChecker<double>(-1e12, 1e12))
            .AddAttribute("LatentMax",
                          "Maximum quantiser level, in the units of the latent.",
                          DoubleValue(1),
                          Fixed(MakeDoubleAccessor(&OnnxFeedback::m_latentMax)),
                          MakeDoubleChecker<double>(-1e12, 1e12))
            .AddAttribute("Clip",
                          "Whether a latent entry outside LatentMin to LatentMax is clipped. If "
                          "false, it is an error.",
                          BooleanValue(false),
                          Fixed(MakeBooleanAccessor(&OnnxFeedback::m_isClipping)),
                          MakeBooleanChecker())
            .AddTraceSource(
                "Warning",
                "Warning, with the likely cause, that the model's SGCS is far below the baseline "
                "for its number of bits. Without a sink, the warning is written to standard error.",
                MakeTraceSourceAccessor(&OnnxFeedback::m_warningTrace),
                "ns3::fddmimo::WarningCallback");
    return tid;
}

const std::shared_ptr<const OnnxModels>&
OnnxFeedback::GetModels() const
{
    Require(!m_directory.empty() || !OnnxModel::IsAvailable(),
            "onnx feedback needs a directory with encoder.onnx and decoder.onnx; set "
            "OnnxFeedback::Weights (weights)");
    if (!m_models || m_models->directory != m_directory)
    {
        m_models = std::make_shared<OnnxModels>(m_directory);
    }
    return m_models;
}

ModelInput
OnnxFeedback::GetInput() const
{
    const std::optional<ModelInput> metadataInput = GetModels()->input;
    if (m_inputName.empty())
    {
        return metadataInput.value_or(ModelInput::CHANNEL);
    }
    const ModelInput input = ParseModelInput("OnnxFeedback::Input", m_inputName);
    const ModelInput expectedInput = metadataInput.value_or(input);
    Require(input == expectedInput,
            "OnnxFeedback::Input is ",
            m_inputName,
            ", but the model in '",
            m_directory,
            "' declares the input ",
            MODEL_INPUT_NAMES.at(static_cast<size_t>(expectedInput)));
    return input;
}

std::shared_ptr<const PortCodec>
OnnxFeedback::CreateCodec(const ArrayLayout& ports, uint32_t subbandCount) const
{
    RequireInRange("OnnxFeedback::LatentMax minus LatentMin",
                   m_latentMax - m_latentMin,
                   1e-6,
                   1e12);
    const std::vector<int64_t>& declaredShape = GetModels()->encoder.GetInputShapes()[0];
    const bool hasFixedColumns = declaredShape.size() == 4 &&
                                 declaredShape[2] == ports.GetAntennaCount() &&
                                 declaredShape[3] > 0;
    const auto columnCount = static_cast<uint32_t>(
        hasFixedColumns ? std::min<int64_t>(declaredShape[3], UINT32_MAX) : CSINET_DELAY_TAP_COUNT);
    Require(m_firstTap == 0 || GetInput() == ModelInput::ANGLE_DELAY,
            "OnnxFeedback::FirstTap is ",
            m_firstTap,
            ", but only the Input AngleDelay has taps");
    const InputFormat format(GetInput(), ports, subbandCount, {columnCount, m_firstTap});
    if (hasFixedColumns && format.GetShape()[3] != columnCount)
    {
        ThrowInvalidSetting(
            "the input of '",
            m_directory,
            "/encoder.onnx' has the shape ",
            DescribeShape(declaredShape),
            ", but ",
            DescribeShape(format.GetShape()),
            " is expected; configure the channel with ",
            columnCount,
            " sub-bands, or set OnnxFeedback::Input=AngleDelay if these are delay taps");
    }
    return std::make_shared<OnnxCodec>(
        GetModels(),
        format,
        LatentSettings{m_bitsPerEntry, m_bits, m_latentMin, m_latentMax, m_isClipping});
}

std::unique_ptr<FeedbackEncoder>
OnnxFeedback::CreateEncoder(const FeedbackContext& context)
{
    if (!context.layout)
    {
        return PortFeedback::CreateEncoder(context); // Throws the error for a missing layout
    }
    const auto observeChannel = [self = Ptr(this)](const OnnxCodec& codec,
                                                   const ComplexMatrix& channel) {
        if (const std::optional<std::string> warning =
                self->m_diagnosis->AddChannel(codec, channel))
        {
            EmitWarning(self->m_warningTrace,
                        "the model in '" + self->m_directory + "' " + *warning);
        }
    };
    return MakeOnnxEncoder(
        dynamic_cast<const OnnxCodec&>(*GetCodec(*context.layout, context.subbands)),
        context,
        observeChannel);
}

std::unique_ptr<FeedbackDecoder>
OnnxFeedback::CreateDecoder(const FeedbackContext& context)
{
    if (!context.layout || !GetModels()->HasState())
    {
        return PortFeedback::CreateDecoder(context);
    }
    return MakeOnnxDecoder(
        dynamic_cast<const OnnxCodec&>(*GetCodec(*context.layout, context.subbands)),
        context);
}

bool
OnnxFeedback::ServesLayers() const
{
    return !GetModels()->HasState();
}

bool
OnnxFeedback::HasMemory() const
{
    return GetInput() != ModelInput::EIGENVECTORS;
}

std::vector<uint32_t>
OnnxFeedback::ListSizes() const
{
    const OnnxModels& models = *GetModels();
    const uint32_t bitWidth = models.bitsPerEntry > 0 ? models.bitsPerEntry
                              : m_bitsPerEntry > 0    ? m_bitsPerEntry
                                                      : DEFAULT_BITS_PER_ENTRY;
    std::vector<uint32_t> sizes = models.latentSizes;
    std::ranges::sort(sizes);
    std::ranges::for_each(sizes, [bitWidth](uint32_t& size) { size *= bitWidth; });
    return sizes;
}

std::optional<uint32_t>
OnnxFeedback::GetSubbandCount() const
{
    const std::vector<int64_t>& shape = GetModels()->encoder.GetInputShapes()[0];
    const bool isFixed = GetInput() != ModelInput::ANGLE_DELAY && shape.size() == 4 &&
                         shape[3] > 0 && shape[3] <= MAX_SUBBANDS;
    return isFixed ? std::optional<uint32_t>(shape[3]) : std::nullopt;
}

bool
OnnxFeedback::HasOwnQuantiser() const
{
    return GetModels()->bitsPerEntry > 0;
}

} // namespace ns3::fddmimo
